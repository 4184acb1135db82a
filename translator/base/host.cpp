#include "base/host.hpp"

#include <algorithm>
#include <array>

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

uint32_t Host::subgroup_size_near(uint32_t lanes) const {
    if (!has(Feature::subgroupSizeControl)) return subgroup_size;
    return std::max(min_subgroup_size, std::min(lanes, max_subgroup_size));
}

Features Host::usual_features() {
    Features features;
    features.set();
    for (const Feature rare :
         {Feature::shaderDenormPreserveFloat32, Feature::shaderDenormFlushToZeroFloat32,
          Feature::shaderDenormPreserveFloat64, Feature::shaderMaximalReconvergence, Feature::FAULT_losesLoopValues,
          Feature::FAULT_waitsAtLesserBarriers, Feature::FAULT_misreadsWorkgroupIds})
        features.remove(rare);
    return features;
}

}  // namespace dragoman
