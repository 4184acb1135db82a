// Which values are the same in all of a wave's lanes.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

// Nothing where it is as its operands are.
std::optional<bool> is_uniform_by_itself(const ir::Program& program, const ir::Inst& inst) {
    switch (inst.op) {
        case Op::LoadInput: {
            const ir::Builtin which = program.varyings[inst.imm].builtin;
            return which >= ir::Builtin::NumWorkgroups && which <= ir::Builtin::WorkgroupId;
        }
        case Op::Load:
            if (program.resource_of(inst.args[0]).kind != ir::ResourceKind::scratch) return {};
            return false;
        case Op::Phi:  // unless its note says so
        case Op::LaneId:
        case Op::HasThread:
        case Op::IsHelper:
        case Op::Atomic:
        case Op::ImageAtomic:
        case Op::GuestEffect: return false;
        case Op::GuestValue: break;
        default: return {};
    }
    switch (static_cast<Guest>(inst.imm & 0xff)) {
        case Guest::half:
        case Guest::vote:
        case Guest::wave_value:
        case Guest::lane:
        case Guest::word: return true;
        case Guest::lane_value:
        case Guest::parked:
        case Guest::barycentric:
        case Guest::partial: return false;
        default: return {};
    }
}

}  // namespace

// Whether it is the same in all the lanes that come here together.
bool Lifter::is_uniform(Value value) {
    if (const Note& known = note(value); known.uniform || known.varies) return known.uniform;
    judging_.push_back(value);
    while (!judging_.empty()) {
        const Value top = judging_.back();
        const ir::Inst& inst = program[top];
        const std::optional<bool> by_itself = is_uniform_by_itself(program, inst);
        bool uniform = by_itself.value_or(true);
        Value open;
        for (const Value part : program.operands(inst).first(by_itself ? 0 : inst.count)) {
            const Note& known = note(part);
            uniform &= !known.varies;
            if (part && !known.uniform) open = part;
        }
        if (uniform && open) {
            judging_.push_back(open);
            continue;
        }
        note(top).uniform = uniform;
        note(top).varies = !uniform;
        judging_.pop_back();
    }
    return note(value).uniform;
}

// Of the operand of `user`. It is, if nothing but uniform values flows into it, and all lanes come by the same ways.
bool Lifter::stays_uniform(Value user) {
    constexpr size_t most_values = 64;
    std::vector<Value> met{user};
    for (size_t next = 0; next < met.size(); ++next) {
        const ir::Inst& inst = program[met[next]];
        const bool is_logic = inst.op == Op::Select || (inst.op >= Op::And && inst.op <= Op::Not);
        if (next != 0 && (inst.type != Type::b1 || !(is_logic || note(met[next]).joins_evenly))) return false;
        const auto parts = program.operands(inst);
        Value comes_round;
        for (size_t index = 0; index < parts.size(); ++index) {
            const Value part = parts[index];
            if (inst.op == Op::Phi && is_back_edge(program.blocks[inst.block].predecessors[index], inst.block)) {
                if (comes_round && comes_round != part) return false;
                comes_round = part;
            }
            // Lanes may have left a loop in different turns.
            const uint32_t loop = flow.blocks[program[part].block].loop;
            if (loop != flow::nowhere && !flow.contains(loop, inst.block)) return false;
            if (!is_uniform(part) && std::ranges::find(met, part) == met.end()) met.push_back(part);
        }
        if (met.size() > most_values) return false;
    }
    return true;
}

}  // namespace dragoman::gcn
