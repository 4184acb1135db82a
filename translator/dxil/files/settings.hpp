// What an envelope says about a DXIL shader.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "dxil/files/program.hpp"
#include "dxil/files/root_signature.hpp"
#include "state/source.hpp"

namespace dragoman::dxil {

struct Placement {
    enum class Kind : uint8_t { bound, push, address, table };

    Kind kind{};
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t byte = 0;              // in the root data: of the constants, the address or the table's index
    uint32_t offset = 0;            // in the table
    std::optional<uint32_t> words;  // of constants
    bool is_local = false;          // the root data are the shader record
};

// One entry point to make of a library's shader.
struct Export {
    std::string_view name;
    std::string_view new_name;
    std::optional<RootLayout> local_root;
};

// A range's ResourceClass, or for its counter the number after those.
constexpr uint32_t register_class(const Range& range, bool of_counter) {
    constexpr uint32_t counter_class = 4;
    return of_counter ? counter_class : static_cast<uint32_t>(range.type.kind);
}

struct Settings {
    struct Resource {
        uint32_t kind;  // as register_class() gives it
        uint32_t space;
        uint32_t first;
        std::optional<uint32_t> count;  // of the registers whose ranges it places; 0 for all from the first on
        Placement place;
    };
    struct Varying {
        std::string_view semantic;
        std::optional<uint32_t> location;
        std::optional<uint32_t> component;
        uint32_t components;  // at least
        std::optional<Number> number;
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

    explicit Settings(const Source& source);

    // The envelope's place for a range or its counter.
    std::optional<Placement> place_of(const Range& range, bool of_counter) const;

    BindingModel model;
    std::vector<Resource> resources;
    std::optional<RootLayout> root;
    std::optional<RootLayout> local_root;  // for the exports that have none of their own
    uint32_t descriptor_size = 1;          // by which a shader record's table counts
    std::optional<std::vector<Export>> exports;
    std::vector<Varying> inputs;
    std::vector<Varying> outputs;
    std::vector<Capture> stream_output;
    bool dual_source_blending;
    uint32_t sample_count = 1;
};

// Where a root signature has all of a range's registers, for a stage that it shows them to.
std::optional<Placement> place_in(const RootLayout& layout, const Range& range, Stage stage);

// Semantics are the same in either case.
constexpr char capital(char letter) {
    return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}
// The row of the element that a semantic with its index names, if it names one.
std::optional<uint32_t> row_named(const Element& element, std::string_view semantic);

}  // namespace dragoman::dxil
