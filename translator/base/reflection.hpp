// What an application has to know about a translated module.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/host.hpp"

namespace dragoman {

enum class Stage : uint8_t {
    vertex,
    tess_control,
    tess_eval,
    geometry,
    fragment,
    compute,
    task,
    mesh,
    ray_generation,
    intersection,
    any_hit,
    closest_hit,
    miss,
    callable
};
inline constexpr std::array<std::string_view, 14> stage_names{
    "vertex", "tess_control",   "tess_eval",    "geometry", "fragment",    "compute", "task",
    "mesh",   "ray_generation", "intersection", "any_hit",  "closest_hit", "miss",    "callable"};

// The first eight are in the order of VkDescriptorType.
enum class DescriptorType : uint8_t {
    sampler,
    combined_image_sampler,
    sampled_image,
    storage_image,
    uniform_texel_buffer,
    storage_texel_buffer,
    uniform_buffer,
    storage_buffer,
    acceleration_structure
};

// How bits are read where Vulkan wants to know: at a stage's edge and in an image.
enum class Number : uint8_t { real, uint, sint };

struct Reflection {
    struct Descriptor {
        DescriptorType type;
        uint32_t set;
        uint32_t binding;
        uint32_t count;  // 0 for a runtime array
        bool written;
    };
    struct Location {
        uint32_t location;
        uint32_t component;
        uint32_t components;
        Number number;
        bool patch;
    };

    std::string name;
    Stage stage{};
    std::vector<Descriptor> descriptors;
    uint32_t push_constant_offset = 0;
    uint32_t push_constant_size = 0;
    std::vector<Location> inputs;
    std::vector<Location> outputs;
    std::array<uint32_t, 3> workgroup_size{};  // 0 where specialization constants give it
    Features features;
};

}  // namespace dragoman
