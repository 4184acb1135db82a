#include "gcn/lift/hoisted_loads.hpp"

namespace dragoman::gcn {
namespace {

// The block itself, or the last one above it that is in no loop.
BlockId outside_loops(const ir::Program& program, BlockId block) {
    const flow::Loops& nest = program.loops();
    while (nest.loop_of[block] != 0) block = program.dominators.parent(block);
    return block;
}

}  // namespace

Ref HoistedLoads::fetch(Ref memory, uint32_t offset, Fetch how) {
    Builder& b = *memory.builder;
    const uint32_t resource = inst_of(memory).imm;
    Value& known = made_[uint64_t{resource} << 32 | offset | static_cast<uint32_t>(how)];
    if (known && b.program.dominators.dominates(b.program[known].block, b.block())) return b.ref(known);
    const Builder::Detour detour(b, outside_loops(b.program, b.block()));
    memory = b.descriptor(resource);
    const unsigned words = how == Fetch::row ? 4 : 1;
    known = how == Fetch::checked_word ? access(memory, b.u32(offset), bound_bytes(memory), {Action::load, 4})[0]
                                       : b.emit(Op::Load, ir::vector_of(Type::b32, words),
                                                {memory, b.u32(offset / 4 / words)}, 0, ir::flag::in_bounds);
    return b.ref(known);
}

void HoistedLoads::load(Ref memory, std::optional<uint64_t> size, uint64_t offset, std::span<Ref> words) {
    Builder& b = *memory.builder;
    Ref row;
    for (Ref& word : words) {
        const auto at = static_cast<uint32_t>(offset);
        if (offset >= std::min<uint64_t>(size.value_or(UINT32_MAX), UINT32_MAX)) {
            word = b.u32(0);
        } else if (size > (offset | 15)) {
            if (!row || at % 16 == 0) row = fetch(memory, at & ~15U, Fetch::row);
            const Builder::Detour detour(b, inst_of(row).block);
            word = row[at / 4 % 4];
        } else {
            word = fetch(memory, at, size ? Fetch::word : Fetch::checked_word);
        }
        offset += 4;
    }
}

}  // namespace dragoman::gcn
