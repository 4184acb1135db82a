// One float operation in terms of what the host's unit does.
#pragma once

#include "lower/exact_floats/soft_float.hpp"
#include "lower/exact_floats/units.hpp"

namespace dragoman::floats {

// An instruction's operands, as they are being built again.
using Operands = std::span<const Value>;

class Lowering {
public:
    Lowering(ir::Builder& builder, const Host& target, const Units& chosen, const Grains& known)
        : b(builder), program(builder.program), host(target), units(chosen), grains(known) {}

    // A quick test that most instructions fail: whether needs_region() or lower() may have anything to do for it.
    bool may_change(const ir::Inst& inst, bool exact) const {
        if (!ir::info(inst.op).is_float) return false;
        return exact || inst.flags & ir::flag::rounding || inst.op == ir::Op::ToHalf || inst.type == Type::b64;
    }

    // Whether it is a sum or a product that the host can get wrong for some operands, and that a Region has to take.
    bool needs_region(const ir::Inst& inst) const;
    // The terms of such an operation, flushed as the guest would.
    MultiplyAdd terms_of(const ir::Inst& inst, Operands operands);

    // Any other operation. Gives none where the host's own is right. What is known of the operands is taken from
    // `inst`.
    Value lower(const ir::Inst& inst, Operands operands, bool exact);

    Ref as_it_is(const ir::Inst& inst, Operands operands) {
        return b.emit(inst.op, inst.type, operands, inst.imm, inst.flags);
    }

private:
    bool flushes_by_hand(const ir::Inst& inst, Type type) const;
    bool may_be_folded_away(const ir::Inst& inst) const;
    Value flushed(const ir::Inst& inst, Operands operands, size_t index);
    Value lower_flushed(const ir::Inst& inst, Operands operands, bool exact);
    Value lower_halves(const ir::Inst& inst, Operands operands);
    Value convert(const ir::Inst& inst, Ref x, bool exact);
    Ref round_to_half(Ref x, Flags flags);
    Ref unpack_halves(Ref word);

    ir::Builder& b;
    ir::Program& program;
    const Host& host;
    const Units& units;
    const Grains& grains;
};

}  // namespace dragoman::floats
