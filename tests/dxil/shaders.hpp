// The metadata and the first lines that the tests' shaders have in common.
#pragma once

#include "assembler.hpp"
#include "support/job.hpp"

namespace dragoman::test {

using Words = std::vector<uint32_t>;
using dxil::ShaderKind;

// Numbers of shapes and component types.
enum : uint32_t {
    texture_2d = 2,
    texture_2d_ms = 3,
    typed_buffer = 10,
    raw_buffer = 11,
    structured_buffer = 12,
    acceleration = 16
};
enum : uint32_t { type_uint = 5, type_float = 9 };

// A resource of space 0 whose id is its register. `tag` is the component type, or a structure's stride.
std::string srv(uint32_t id, uint32_t shape = raw_buffer, uint32_t tag = 0, const std::string& symbol = "null");
std::string uav(uint32_t id, uint32_t shape = raw_buffer, uint32_t tag = 0, const std::string& symbol = "null",
                uint32_t count = 1, bool ordered = false);
std::string cbuffer(uint32_t id, uint32_t size);
std::string sampler(uint32_t id);
std::string resources(const std::string& srvs, const std::string& uavs, const std::string& cbuffers = "",
                      const std::string& samplers = "");

struct Element {
    std::string semantic;
    uint32_t system_value = 0;
    uint32_t type = type_float;
    uint32_t columns = 4;
    int row = 0;
    uint32_t interpolation = 2;
    uint32_t index = 0;
    uint32_t column = 0;
    uint32_t rows = 1;
};
std::string signature(const std::vector<Element>& elements);

// In these texts `Handle` stands for a handle's type, and `Four<T>` for what a load gives. `put OFFSET VALUE` stores a
// value in the raw buffer %out, at the byte %base + OFFSET.
Blob shader(ShaderKind kind, const std::string& text, uint32_t minor = 8);

// Each thread %i has the words %a, %b, %c and %d, which are 16 bytes of t0, and 16 bytes of u0 to put its results in.
struct Compute {
    std::string body;
    std::string before;  // globals and functions
    std::string threads = "8 1 1";
    std::string all_resources = resources(srv(0), uav(0));
    std::string attribute;
    bool native_16_bits = true;
    std::string properties;  // more tags, each with its value

    Blob code() const;
    // Gives as many words as it takes. The thread's first word of four is its %a.
    Words run(Words inputs, Job& job) const;
    Words run(Words inputs) const {
        Job job;
        return run(std::move(inputs), job);
    }
};

// It has one target of four floats, and its position as input 0. u0 is %out.
Blob pixel_shader(const std::string& body, const std::string& all_resources = resources("", uav(0)),
                  const std::string& attribute = "");

}  // namespace dragoman::test
