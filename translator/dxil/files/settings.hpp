// What an envelope says about a DXIL shader.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "dxil/files/program.hpp"
#include "state/heaps.hpp"

namespace dragoman::dxil {

struct Placement {
    enum class Kind : uint8_t { bound, push, address, table };

    Kind kind{};
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t byte = 0;    // in the push constants: of the constants, the address or the table's index
    uint32_t offset = 0;  // in the table
};

struct Settings {
    static constexpr uint32_t counter_class = 4;  // follows ResourceClass

    struct Resource {
        uint32_t kind;
        uint32_t space;
        uint32_t first;
        std::optional<uint32_t> count;  // of the registers whose ranges it places; 0 for all from the first on
        Placement place;
    };
    struct Varying {
        std::string_view semantic;
        std::optional<uint32_t> location;
        std::optional<uint32_t> component;
        bool per_primitive;
    };
    struct Capture {
        std::string_view semantic;
        uint32_t stream;
        uint32_t component;
        uint32_t components;  // 0 for the rest
        uint32_t buffer;
        uint32_t offset;
        uint32_t stride;
    };

    explicit Settings(GuestState& state);

    // The envelope's place for a range or its counter.
    std::optional<Placement> place_of(const Range& range, bool of_counter) const;

    std::vector<Resource> resources;
    Heaps heaps;
    std::vector<Varying> inputs;
    std::vector<Varying> outputs;
    std::vector<Capture> stream_output;
    bool dual_source_blending;
    uint32_t sample_count = 1;
};

// The row of the element that a semantic with its index names, if it names one.
std::optional<uint32_t> row_named(const Element& element, std::string_view semantic);

}  // namespace dragoman::dxil
