// Workgroups whose size, or that of their shared memory, is given by specialization constants.
#include <algorithm>

#include "spirv/emitter.hpp"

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

Id Emitter::specialization(uint32_t number, uint32_t default_value) {
    const auto known = std::ranges::find(specialized, number, &std::pair<uint32_t, Id>::first);
    if (known != specialized.end()) return known->second;
    const Id made = module.global(spv::OpSpecConstant, module.uint_type(), {default_value});
    module.decorate(made, spv::DecorationSpecId, {number});
    return specialized.emplace_back(number, made).second;
}

void Emitter::declare_dynamic_shared() {
    for (const ir::Resource& shared : program.resources)
        for (uint32_t part = 0; part < shared.dynamic_parts; ++part) {
            const uint32_t argument = part < shared.guest.at.size() ? shared.guest.at[part] : GuestResource::absent;
            reflection.dynamic_shared.push_back({DynamicShared::first_constant + part, shared.part_bytes, argument});
            specialization(DynamicShared::first_constant + part, shared.part_bytes);
        }
}

// As long as ir::shared_size() says, but never empty.
Id Emitter::dynamic_array(const ir::Resource& shared, Id element, uint32_t element_bytes) {
    const Id word = module.uint_type();
    const auto with = [&](Id x, Word op, Id y) { return module.global(spv::OpSpecConstantOp, word, {op, x, y}); };
    const auto aligned = [&](Id bytes, uint32_t step) {
        const Id sum = with(bytes, spv::OpIAdd, module.u32(step - 1));
        return with(sum, spv::OpBitwiseAnd, module.u32(~(step - 1)));
    };
    Id end = module.u32(shared.size);
    for (uint32_t part = 0; part < shared.dynamic_parts; ++part) {
        const Id start = aligned(end, DynamicShared::alignment);
        end = with(start, spv::OpIAdd, specialization(DynamicShared::first_constant + part, shared.part_bytes));
    }
    const Id bytes = aligned(end, 8);
    const Id length = with(bytes, spv::OpUDiv, module.u32(element_bytes));
    const Id truth = module.type(ir::Type::b1, Number::uint);
    const Id is_empty = module.global(spv::OpSpecConstantOp, truth, {spv::OpIEqual, length, module.u32(0)});
    const Id some = module.global(spv::OpSpecConstantOp, word, {spv::OpSelect, is_empty, module.u32(1), length});
    return module.type(spv::OpTypeArray, {element, some});
}

}  // namespace dragoman::spirv
