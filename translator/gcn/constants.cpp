// Scalar loads at fixed offsets from buffers that the shader does not write. Each is made once, and before any loop.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {

Ref Lifter::fetch_constant(uint32_t resource, uint32_t offset, Fetch how) {
    const BlockId here = b.block();
    Value& known = constants_[uint64_t{resource} << 32 | offset | static_cast<uint32_t>(how)];
    if (known && program.dominators.dominates(program[known].block, here)) return b.ref(known);
    const Ref guard = b.guard();
    if (const uint32_t loop = flow.blocks[here].loop; loop != flow::nowhere && !flow.is_irreducible)
        b.move_to(program.dominators.parent(flow.loops[flow.loops[loop].outermost].header));
    b.set_guard(ir::yes);
    const Ref memory = b.descriptor(resource);
    if (how == Fetch::checked_word) {
        known = access(memory, b.u32(offset), b.emit(Op::BufferWords, Type::b32, {memory}) << 2, {Action::load, 4})[0];
    } else {
        const unsigned words = how == Fetch::row ? 4 : 1;
        known = b.emit(Op::Load, ir::vector_of(Type::b32, words), {memory, b.u32(offset / 4 / words)}, 0,
                       ir::flag::in_bounds);
    }
    b.set_guard(guard);
    b.move_to(here);
    return b.ref(known);
}

void Lifter::load_constants(const Constants& buffer, uint64_t offset, std::span<Ref> words) {
    Ref row;
    for (Ref& word : words) {
        const auto at = static_cast<uint32_t>(offset);
        if (offset >= std::min<uint64_t>(buffer.size.value_or(UINT32_MAX), UINT32_MAX)) {
            word = b.u32(0);
        } else if (buffer.size > (offset | 15)) {
            if (!row || at % 16 == 0) row = fetch_constant(buffer.resource, at & ~15U, Fetch::row);
            const BlockId here = b.block();
            b.move_to(program[row].block);
            word = row[at / 4 % 4];
            b.move_to(here);
        } else {
            word = fetch_constant(buffer.resource, at, buffer.size ? Fetch::word : Fetch::checked_word);
        }
        offset += 4;
    }
}

bool Lifter::writes_constants() const {
    return !is_written_.empty() && std::ranges::any_of(constants_, [&](const auto& loaded) {
        const uint64_t resource = loaded.first >> 32;
        return resource < is_written_.size() && is_written_[resource];
    });
}

}  // namespace dragoman::gcn
