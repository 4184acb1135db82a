// From model 6.9, most operations on numbers take vectors too, of up to 1024 members.
#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {

// The operands' slots hold each of their members in turn.
void lift_members(Lifter& l, void (*lift)(Lifter&)) {
    struct Whole {
        uint32_t operand;
        Slot slot;
    };
    const uint32_t length = l.result_type().leaves;
    std::vector<Whole> vectors;
    for (const uint32_t operand : l.operands) {
        if (l.module.type_of(operand).kind != Type::Kind::vector) continue;
        if (l.module.type_of(operand).leaves != length) Lifter::mistyped();
        vectors.push_back({operand, l.get(operand, Slot::Kind::aggregate)});
    }
    const Slot result = l.new_aggregate(length);
    l.is_on_members = true;
    for (uint32_t member = 0; member < length; ++member) {
        for (const auto& [operand, slot] : vectors)
            l.slot_of(operand) = {.kind = Slot::Kind::scalar, .value = l.use(l.leaves[slot.object + member])};
        lift(l);
        l.leaves[result.object + member] = l.scalar(l.instruction->result);
    }
    l.is_on_members = false;
    for (const auto& [operand, slot] : vectors) l.slot_of(operand) = slot;
    l.give(result);
}

}  // namespace dragoman::dxil
