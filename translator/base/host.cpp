#include "base/host.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"

namespace dragoman {

std::string_view name_of(Feature feature) {
    static constexpr std::array names{
#define FEATURE(name) #name,
#define EXTENSION(name) "VK_" #name,
#include "base/features.inc"
#undef EXTENSION
#undef FEATURE
    };
    return names[static_cast<size_t>(feature)];
}

std::string_view name_of(Trait trait) {
    static constexpr std::array names{
#define TRAIT(name, text) text,
#include "base/traits.inc"
#undef TRAIT
    };
    return names[static_cast<size_t>(trait)];
}

std::string_view name_of(Limit limit) {
    static constexpr std::array names{
#define LIMIT(name, ...) #name,
#include "base/limits.inc"
#undef LIMIT
    };
    return names[static_cast<size_t>(limit)];
}

void Limits::require(Limit limit, uint64_t needed) const {
    if (std::cmp_greater(needed, (*this)[limit]))
        fail("the shader needs a {} of {}, and the device has only {}", name_of(limit), needed, (*this)[limit]);
}

bool Host::add(std::string_view name) {
    const auto feature = named<Feature>(name);
    const auto trait = named<Trait>(name);
    if (feature) features.add(*feature);
    if (trait) traits.add(*trait);
    return feature || trait;
}

void Host::require_workgroup(const std::array<uint64_t, 3>& size, uint32_t lanes) const {
    const uint64_t count = std::min<uint64_t>(size[0] * size[1], UINT32_MAX) * size[2];
    limits.require(Limit::maxComputeWorkGroupInvocations, count);
    limits.require(Limit::maxComputeWorkGroupSizeX, size[0]);
    limits.require(Limit::maxComputeWorkGroupSizeY, size[1]);
    limits.require(Limit::maxComputeWorkGroupSizeZ, size[2]);
    if (lanes != 0 && min_subgroup_size != max_subgroup_size && has(Feature::subgroupSizeControl))
        limits.require(Limit::maxComputeWorkgroupSubgroups, (count + lanes - 1) / lanes);
}

uint32_t Host::subgroup_size_near(uint32_t lanes) const {
    if (!has(Feature::subgroupSizeControl)) return subgroup_size;
    return std::max(min_subgroup_size, std::min(lanes, max_subgroup_size));
}

Features Host::usual_features() {
    Features features;
    features.set();
    using enum Feature;
    for (const Feature rare :
         {shaderDenormPreserveFloat16, shaderDenormPreserveFloat32, shaderDenormPreserveFloat64,
          shaderDenormFlushToZeroFloat16, shaderDenormFlushToZeroFloat32, shaderDenormFlushToZeroFloat64,
          shaderRoundingModeRTZFloat16, shaderRoundingModeRTZFloat32, shaderRoundingModeRTZFloat64, shaderFmaFloat16,
          shaderFmaFloat32, shaderFmaFloat64, shaderMaximalReconvergence, robustBufferAccess, robustBufferAccess2,
          robustImageAccess2})
        features.remove(rare);
    return features;
}

Traits Host::usual_traits() {
    Traits traits;
    traits.add(Trait::flushes_denormals);
    traits.add(Trait::orders_zeros);
    traits.add(Trait::interpolates_differences);
    return traits;
}

}  // namespace dragoman
