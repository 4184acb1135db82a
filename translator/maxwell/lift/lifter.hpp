// What the handlers of instructions work with. Each other file of this folder that has no header holds a family of
// them.
#pragma once

#include "maxwell/decoder/instructions.hpp"
#include "maxwell/lift/half_products.hpp"
#include "maxwell/lift/inputs.hpp"
#include "maxwell/lift/outputs.hpp"

namespace dragoman::maxwell {

// An instruction's predicate is the builder's guard by the time that its handler is called.
struct Lifter : Registers {
    Lifter(Builder& builder, Banks& its_banks, Descriptors& its_descriptors, const Shader& lifted, const Host& host)
        : Registers(builder, its_banks),
          shader(lifted),
          descriptors(its_descriptors),
          varyings(builder, lifted),
          inputs(builder, lifted, varyings),
          outputs(*this, lifted, varyings, inputs, host),
          products(*this) {}

    void require_stage(bool holds) const { varyings.require_stage(holds); }

    const Shader& shader;
    Descriptors& descriptors;
    Varyings varyings;
    Inputs inputs;
    Outputs outputs;
    HalfProducts products;
    bool shares_memory = false;     // the code orders its accesses to buffers and images
    std::optional<uint32_t> tally;  // the resource that BAR.RED counts in
};

// Only those of the INSTRUCTION rows are defined.
#define ROW(name, ...) void lift(Lifter& l, const op::name& in);
#include "maxwell/decoder/instructions.inc"

// What several families share.
struct Addend {
    Ref value;
    bool negated = false;
};
struct SumOptions {
    bool plus_one = false;
    bool extends = false;
    bool sets_flags = false;
    bool saturates = false;
};
Ref sum(Registers& l, Addend x, Addend y, SumOptions options);
// The high word of the pair, shifted by less than 32.
Ref funnel_left(Ref low, Ref high, Ref count);
Ref quad_lane(Builder& b);
// Gives `half`, or the hardware's own NaN where `number` is a NaN. `half` is `number` rounded, or `number` itself.
Ref with_half_nan(Ref number, Ref half);
Ref packed_halves(Ref low, Ref high);

// Writes a comparison's result, and its opposite, each joined with the other predicate.
template <class Fields>
void set_predicates(Lifter& l, const Fields& in, Ref truth) {
    const Ref other = l.get(in.other);
    if (in.to_opposite != pt) l.set_predicate(in.to_opposite, combined(~truth, other, in.join));
    l.set_predicate(in.to, combined(truth, other, in.join));
}

}  // namespace dragoman::maxwell
