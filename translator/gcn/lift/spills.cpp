#include "gcn/lift/spills.hpp"

namespace dragoman::gcn {
namespace {

constexpr size_t most_slots = 4096;

}  // namespace

// How sure it is that the instruction means the slot's address; 0 if it does not.
int Spills::likeness(const Slot& slot, const Instruction& in, Ref offset) {
    if (slot.address && offset.constant()) return slot.address == offset.constant() ? 3 : 0;
    if (BufferFields(*slot.first).offset != BufferFields(in).offset) return 0;
    if (slot.first->source[2] == in.source[2]) return 2;
    // A large offset is added up in any free SGPR.
    return in.row().action == Action::load && slot.first->result == in.result ? 1 : 0;
}

std::optional<Spills::Match> Spills::lift(Operands& l, Ref offset) {
    const Instruction& in = *l.in;
    const uint32_t context = l.flow.blocks[l.b.block()].context;
    const bool saves = in.row().action == Action::store;
    std::optional<uint32_t> slot;
    int best = 0;
    for (auto [at, end] = by_context_.equal_range(context); at != end; ++at)
        if (const int alike = likeness(slots_[at->second], in, offset);
            alike > std::exchange(best, std::max(alike, best)))
            slot = at->second;
    // Only round a loop can a save come before it that has not been seen.
    if (!slot && !saves && l.program.loops().loop_of[l.b.block()] == 0) return {};
    if (!slot) {
        if (slots_.size() == most_slots)
            l.refuse("whole VGPRs are spilled to more than the limit of {} places", most_slots);
        slot = by_context_.emplace(context, size32(slots_))->second;
        slots_.push_back({context, &in, offset.constant()});
    }
    const uint32_t contents = variable::first_spill + 2 * *slot;
    const uint32_t address = contents + 1;
    if (saves) {
        l.b.write(contents, l.read(in.result));
        l.set(address, offset);
        return Match{*slot, offset};
    }
    l.write(in.result, l.b.read(contents, Type::b32));
    return Match{*slot, l.get(address, Type::b32)};
}

void Spills::check(uint32_t slot, Ref offset, Ref saved_at) {
    const auto address = offset.constant();
    if ((saved_at != offset && !offset.builder->program.is(saved_at, Op::Undef)) ||
        (address && by_address_.try_emplace({slots_[slot].context, *address}, slot).first->second != slot))
        fail("a VGPR is saved or restored with all lanes on, and the other of the two cannot be told");
}

}  // namespace dragoman::gcn
