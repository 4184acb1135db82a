// Which varying holds each attribute. Stages are translated one at a time, so a Location follows from the attribute's
// address alone.
#pragma once

#include <bitset>

#include "maxwell/lift/descriptors.hpp"

namespace dragoman::maxwell {

using AttributeSet = std::bitset<attribute::end>;

class Varyings {
public:
    Varyings(Builder& builder, const Shader& lifted);

    // The varying that holds an attribute, and where in it.
    struct Home {
        uint32_t varying = 0;
        Value element;
        uint32_t component = 0;
    };
    Home home_of(uint32_t word, bool output, bool patch);
    // Calls `visit` for each attribute that the address may be, under that condition, and selects among the results.
    Ref each_attribute(Ref address, bool output, bool patch, const std::function<Ref(uint32_t)>& visit);

    // In a program without dead code: cuts the vectors of a stage that has very many down to what the code uses.
    void trim() const;
    Ref default_attribute(uint32_t word) const;
    bool is_unwritten(uint32_t word) const;
    // The Locations that hold a vertex's inputs or outputs, a bit each.
    uint32_t vertex_locations(bool output) const;
    void require_stage(bool holds) const;

    // The attributes that the stage puts out for each vertex, in whole vectors.
    const AttributeSet outputs;

private:
    struct Located {
        uint32_t vector;  // the first word of the attribute that it holds, or holds a part of
        uint32_t varying;
    };

    Home located_home(uint32_t word, bool output, bool patch);
    Home off_distance_home(uint32_t distance);
    Home distance_home(uint32_t word, bool output);
    uint32_t components_of(attribute::Vector whole, bool output) const;
    AttributeSet attributes_in_use(bool output, bool patch) const;

    Builder& b;
    ir::Program& program;
    const Shader& shader;
    std::vector<Located> located;
    std::array<uint32_t, 4> distance_counts{};  // clip and cull, of inputs and of outputs
    std::array<std::optional<uint32_t>, 8> off_distance_inputs;
};

}  // namespace dragoman::maxwell
