// The device that a module is made for.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>

namespace dragoman {

enum class Feature : uint8_t {
#define FEATURE(name) name,
#define EXTENSION(name) name,
#include "base/features.inc"
#undef EXTENSION
#undef FEATURE
    count
};

std::string_view name_of(Feature feature);

struct Features : std::bitset<static_cast<size_t>(Feature::count)> {
    bool has(Feature feature) const { return (*this)[static_cast<size_t>(feature)]; }
    void add(Feature feature) { (*this)[static_cast<size_t>(feature)] = true; }
    void remove(Feature feature) { (*this)[static_cast<size_t>(feature)] = false; }
};

// MaximallyReconvergesKHR, which is newer than Debian 12's SPIR-V headers and tools.
inline constexpr uint32_t maximal_reconvergence_mode = 6023;

// When to spend instructions on single rounding and on denormals that the host does not give by itself.
enum class ExactFloats : uint8_t { kernels, always, never };

// The defaults describe a capable desktop GPU, for translating without a device.
struct Host {
    Features features = usual_features();
    uint32_t spirv_version = 0x10500;  // 1.3 to 1.5, as in a module's header
    uint32_t subgroup_size = 32;
    uint32_t min_subgroup_size = 32;
    uint32_t max_subgroup_size = 32;
    uint32_t subgroup_stages = ~0U;  // a bit for each Stage that has subgroup operations
    uint32_t descriptor_sets = 32;
    bool fuses_fma = true;         // Fma rounds once
    uint32_t kept_denormals = 64;  // the widths, ored, whose denormals survive without a float control
    ExactFloats exact_floats = ExactFloats::kernels;

    bool has(Feature feature) const { return features.has(feature); }
    // The nearest that a compute pipeline can have.
    uint32_t subgroup_size_near(uint32_t lanes) const;
    // All but the float controls and maximal reconvergence, which would make a module less portable for no need.
    static Features usual_features();
};

}  // namespace dragoman
