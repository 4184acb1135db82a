// The function's blocks: their phis, their order and their exits.
#include "check/linear/function.hpp"

namespace dragoman::check {

namespace {

// Most instructions give what they take: the result and all operands have one type.
struct Alike {
    Holds kind = nothing;
    uint8_t operands = 0;
};
constexpr auto alike_by_opcode = [] {
    std::array<Alike, 256> table{};
    const auto add = [&](Alike row, std::initializer_list<spv::Op> ops) {
        for (const spv::Op op : ops) table[op] = row;
    };
    add({floats, 2}, {spv::OpFAdd, spv::OpFSub, spv::OpFMul, spv::OpFDiv, spv::OpFRem});
    add({floats, 1}, {spv::OpFNegate});
    add({uints, 2}, {spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpUDiv, spv::OpSDiv, spv::OpUMod, spv::OpBitwiseAnd,
                     spv::OpBitwiseOr, spv::OpBitwiseXor});
    add({uints, 1}, {spv::OpNot});
    add({bools, 2}, {spv::OpLogicalAnd, spv::OpLogicalOr, spv::OpLogicalNotEqual});
    add({bools, 1}, {spv::OpLogicalNot});
    add({data, 1}, {spv::OpCopyObject});
    return table;
}();

}  // namespace

inline Word Function::next_instruction() {
    const Word opcode = reader_.opcode();
    in_ = reader_.take();
    return opcode;
}

// The result is defined only now, so that it cannot be an operand too.
inline void Function::finish_instruction() {
    expect(in_.is_done());
    if (!result_type_) return;
    Definition& made = module_[result_];
    expect(made.kind == Definition::none && made.detail == 0);
    module_.unclaimed -= made.marks != 0;
    made.kind = Definition::result;
    made.type = std::exchange(result_type_, nullptr);
    made.scope = flow_.scope();
}

void Function::check() {
    expect(next_instruction() == spv::OpFunction && module_.type(in_.next()).op == spv::OpTypeVoid);
    expect(in_.next() == entry_.function && in_.next() == spv::FunctionControlMaskNone);
    expect(module_.type(in_.next()).op == spv::OpTypeFunction && in_.is_done());
    bool is_first = true;
    while (reader_.accept(spv::OpLabel, [&](Operands& in) { flow_.label(in.next()); }))
        check_block(std::exchange(is_first, false));
    expect(!is_first && next_instruction() == spv::OpFunctionEnd && in_.is_done());
    flow_.finish();
    for (const auto& [scope, type, pairs] : phis_) flow_.check_phi(scope, *type, pairs);
}

void Function::check_block(bool is_first) {
    constexpr size_t most_variables = 524287;
    Word opcode = next_instruction();
    for (size_t count = 1; is_first && opcode == spv::OpVariable; opcode = next_instruction()) {
        const Type& type = result();
        expect(type.op == spv::OpTypePointer && type.storage == spv::StorageClassFunction && type.element->holds);
        expect(in_.next() == spv::StorageClassFunction && module_[result_].marks == 0 && count++ <= most_variables);
        finish_instruction();
    }
    for (; opcode == spv::OpPhi; opcode = next_instruction()) {
        phis_.push_back({flow_.scope(), &result(data), in_.rest()});
        finish_instruction();
    }
    for (;; opcode = next_instruction()) {
        if (const Alike row = alike_by_opcode[opcode < alike_by_opcode.size() ? opcode : 0]; row.operands != 0) {
            const Type& type = result(row.kind);
            operand(type);
            if (row.operands == 2) operand(type);
        } else if (!(arithmetic(opcode) || memory(opcode) || image(opcode) || subgroup(opcode) ||
                     of_one_stage(opcode) || ray_query(opcode))) {
            break;
        }
        finish_instruction();
    }
    check_exit(opcode);
    expect(in_.is_done());
}

void Function::check_switch() {
    constexpr size_t most_cases = 16383;
    operand(uints, 32);
    flow_.switch_case(in_.next());
    std::vector<Word> values;
    while (!in_.is_done()) {
        values.push_back(in_.next());
        flow_.switch_case(in_.next());
    }
    std::ranges::sort(values);
    expect(values.size() <= most_cases && std::ranges::adjacent_find(values) == values.end());
}

void Function::check_exit(Word opcode) {
    if (opcode == spv::OpSelectionMerge) {
        const Id merge = in_.next();
        expect(in_.next() <= spv::SelectionControlDontFlattenMask && in_.is_done());
        opcode = next_instruction();
        flow_.selection_merge(merge, opcode == spv::OpSwitch);
        if (opcode == spv::OpSwitch) return check_switch();
        expect(opcode == spv::OpBranchConditional);
    } else if (opcode == spv::OpLoopMerge) {
        const Id merge = in_.next();
        flow_.loop_merge(merge, in_.next());
        expect(in_.next() <= spv::LoopControlDontUnrollMask && in_.is_done());
        opcode = next_instruction();
        expect(opcode == spv::OpBranch || opcode == spv::OpBranchConditional);
    }
    switch (opcode) {
        case spv::OpBranch: return flow_.branch(in_.next());
        case spv::OpBranchConditional: {
            operand(bools, 1);
            const Id if_true = in_.next();
            return flow_.conditional_branch(if_true, in_.next());
        }
        case spv::OpReturn:
        case spv::OpUnreachable: break;
        case spv::OpKill: only_in(stage::fragment); break;
        case spv::OpIgnoreIntersectionKHR:
        case spv::OpTerminateRayKHR: only_in(stage::any_hit); break;
        case spv::OpEmitMeshTasksEXT:
            only_in(stage::task);
            for (unsigned axis = 0; axis < 3; ++axis) operand(uints, 32);
            if (!in_.is_done()) variable_of({spv::StorageClassTaskPayloadWorkgroupEXT});
            break;
        default: doubt();
    }
    flow_.leave_function();
}

}  // namespace dragoman::check
