// Workgroups whose size is given by specialization constants.
#include <algorithm>

#include "spirv/module.hpp"

namespace dragoman::spirv {

std::span<const Id, 3> Module::specialized_workgroup_size() {
    for (Word i = 0; i < 3 && !workgroup_size_[2]; ++i)
        decorate(workgroup_size_[i] = global(spv::OpSpecConstant, uint_type(), {1}), spv::DecorationSpecId, {i});
    return workgroup_size_;
}

std::array<Id, 3> Module::workgroup_of(WorkgroupRow row) {
    const auto given = specialized_workgroup_size();
    if (!row.threads) return workgroup_size_;
    Id length = given[0];
    for (const auto& [op, operand] : std::initializer_list<std::pair<Word, Id>>{{spv::OpIMul, given[1]},
                                                                                {spv::OpIMul, given[2]},
                                                                                {spv::OpIAdd, u32(row.threads - 1)},
                                                                                {spv::OpUDiv, u32(row.threads)},
                                                                                {spv::OpIMul, u32(row.invocations)}})
        length = global(spv::OpSpecConstantOp, uint_type(), {op, length, operand});
    return {length, u32(1), u32(1)};
}

// The built-in constant holds for all of a module's entry points. Where they differ, each needs a mode with ids.
void Module::declare_workgroups() {
    if (kernels_.empty()) return;
    const bool differ =
        std::ranges::any_of(kernels_, [&](const auto& each) { return each.second != kernels_[0].second; });
    if (differ) {
        need(Feature::maintenance4);
    } else {
        const Id vector = type(ir::vector_of(ir::Type::b32, 3), Number::uint);
        decorate(global(spv::OpSpecConstantComposite, vector, workgroup_of(kernels_[0].second)), spv::DecorationBuiltIn,
                 {spv::BuiltInWorkgroupSize});
    }
    for (const auto& [function, row] : kernels_)
        if (differ)
            modes.put(spv::OpExecutionModeId, {function, spv::ExecutionModeLocalSizeId}, workgroup_of(row));
        else
            modes.put(spv::OpExecutionMode, {function, spv::ExecutionModeLocalSize, 1, 1, 1});
}

}  // namespace dragoman::spirv
