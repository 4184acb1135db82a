// A pixel shader's attributes. The guest computes P0 + I * P10 + J * P20, where P0 is the first vertex's value and the
// other two are differences from it. A shader is translated in one of two ways:
//
// - By qualifiers: the host interpolates, and the way that I and J were made says how. Any host can do this.
// - By hand: the same sum, from the host's barycentrics and the values at the three vertices. This takes any code, and
//   gives equal values exactly, which Vulkan does not promise.
#pragma once

#include "gcn/lift/substitution.hpp"

namespace dragoman::gcn {

class Attributes {
public:
    explicit Attributes(const Shader& shader) : shader_(shader) {}

    // `which` is an attribute's number, times 4, plus a channel. None unless it is the same all over the primitive.
    Ref fixed(Builder& b, uint32_t which);
    Ref at_first_vertex(Builder& b, uint32_t which) { return placeholder(b, Guest::flat, {}, which); }
    // P10 or P20.
    Ref slope(Builder& b, uint32_t which, bool along_j);
    Ref partial(Ref i, uint32_t which) { return placeholder(*i.builder, Guest::partial, {i}, which); }
    Ref interpolated(Ref sum, Ref j, uint32_t which) {
        return placeholder(*j.builder, Guest::interpolated, {sum, j}, which);
    }

    // In a simplified program, replaces what those above have left.
    void lower(Builder& b, const Host& host);

private:
    static constexpr uint32_t channels = 4 * 32;

    struct Location {
        std::optional<Qualifier> qualifier;
        std::array<std::optional<ir::Interpolation>, 4> interpolations;  // by channel
        bool is_split = false;   // it has several qualifiers, so each channel is a varying of its own
        bool is_sloped = false;  // the code needs more than its first vertex
        std::array<std::optional<uint32_t>, 4> varyings;  // by channel; only the first unless it is split
    };
    // The first thing that qualifiers cannot express.
    struct Obstacle {
        uint32_t origin;
        std::string_view what;
    };

    uint32_t control(uint32_t which) const { return shader_.registers[Register::input_cntl + which / 4]; }
    bool is_point_coordinate(uint32_t which) const { return field(control(which), 17, 1); }
    // P10 and P20 are then the other two vertices' own values.
    bool is_passed_through(uint32_t which) const { return field(control(which), 5, 1) && field(control(which), 10, 1); }
    // DEFAULT_VAL, with a bit for each channel that is 1.
    uint32_t default_ones(uint32_t which) const {
        return 7 * field(control(which), 9, 1) | field(control(which), 8, 1) << 3;
    }
    Location& location_of(uint32_t which) { return locations_[field(control(which), 0, 5)]; }
    Ref placeholder(Builder& b, Guest kind, std::initializer_list<Value> operands, uint32_t which);

    void survey(Ref value);
    void note(Ref value, Qualifier qualifier);
    void note_obstacle(Ref value, std::string_view what);

    Ref input(Builder& b, uint32_t which, Qualifier qualifier);
    Ref by_qualifier(Ref value);
    Ref parameter(Builder& b, uint32_t which, uint32_t vertex);
    Ref by_hand(Ref value);

    const Shader& shader_;
    std::array<Location, 32> locations_;
    std::optional<Obstacle> obstacle_;
    bool has_placeholders_ = false;
};

}  // namespace dragoman::gcn
