// SPIR-V of the application's own, as far as the guests beside it depend on it.
#pragma once

#include <map>

#include "base/reflection.hpp"
#include "layer.hpp"

namespace dragoman {

// A module's entry points and varyings; the whole module if we may have to give its points a size; null if it has no
// stage with varyings.
OwnWords keep_own_code(std::span<const uint32_t> module, bool must_size_points);

// The 32-bit constants, by their IDs.
using Specialization = std::map<uint32_t, uint32_t>;
Specialization read_specialization(const VkSpecializationInfo* info);

struct OwnStage {
    OwnWords words;
    VkShaderStageFlagBits stage{};
    std::string entry;
    Specialization constants;
};

struct Varyings {
    std::vector<Reflection::Location> list;
    std::vector<uint32_t> not_32_bits;  // Locations
};

// An Error if they cannot be told.
Varyings read_varyings(const OwnStage& own, bool outputs);

// Gives triangles also for an entry point that declares no primitive.
OutputPrimitive read_output_primitive(std::span<const uint32_t> module, VkShaderStageFlagBits stage,
                                      std::string_view entry);

}  // namespace dragoman
