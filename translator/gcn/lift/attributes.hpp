// A pixel shader's attributes. The guest computes P0 + I * P10 + J * P20; the host interpolates by itself, so the way
// that I and J were made has to become a qualifier.
#pragma once

#include "gcn/lift/guest.hpp"

namespace dragoman::gcn {

class Attributes {
public:
    explicit Attributes(const Shader& shader) : shader_(shader) {}

    // `which` is an attribute's number, times 4, plus a channel. None unless it is the same all over the primitive.
    Ref fixed(Builder& b, uint32_t which);
    Ref at_first_vertex(Builder& b, uint32_t which);
    Ref interpolated(Ref partial, Ref j, uint32_t which);

    // In a simplified program, replaces what the three above have left.
    void lower(Builder& b);

private:
    struct Qualifier {
        ir::Interpolation interpolation;
        ir::Sampling sampling = ir::Sampling::centre;

        bool operator==(const Qualifier&) const = default;
    };
    struct Location {
        std::optional<Qualifier> qualifier;
        bool is_split = false;                            // it has several, so each channel is a varying of its own
        std::array<std::optional<uint32_t>, 4> varyings;  // by channel; only the first unless it is split
    };
    class Substitution;

    uint32_t control(uint32_t which) const { return shader_.registers[Register::input_cntl + which / 4]; }
    bool is_point_coordinate(uint32_t which) const { return field(control(which), 17, 1); }
    Location& location_of(uint32_t which) { return locations_[field(control(which), 0, 5)]; }
    static std::optional<Qualifier> qualifier_of(Ref barycentric);
    void note(uint32_t which, Qualifier qualifier);
    void note_sources(uint32_t which, Ref i, unsigned& steps);
    Ref input(Builder& b, uint32_t which, Qualifier qualifier);

    const Shader& shader_;
    std::array<Location, 32> locations_;
    std::vector<Value> interpolated_;
    bool has_flat_ = false;
};

}  // namespace dragoman::gcn
