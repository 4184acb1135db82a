// Vulkan does not say which invocations of a workgroup with several rows share a subgroup, so it gets just one.
#include "waves/waves.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;

Ref size_along(Builder& b, unsigned axis) {
    const uint32_t known = b.program.modes.workgroup_size[axis];
    return known ? b.u32(known) : b.input(Builtin::WorkgroupSize)[axis];
}

Ref all_threads(Builder& b) {
    Ref count = size_along(b, 0);
    for (const unsigned axis : {1U, 2U}) count = count * size_along(b, axis);
    return count;
}

Ref thread_of(Builder& b, Ref lane) {
    const Modes& modes = b.program.modes;
    const uint32_t threads = thread_count(modes);
    if (threads != 0 && threads <= modes.waves.lanes) return lane;
    return b.input(Builtin::SubgroupId) * modes.waves.lanes | lane;
}

Ref place_of(Builder& b, Ref thread, bool is_global) {
    const uint32_t threads = thread_count(b.program.modes);
    std::array<Value, 3> place;
    uint64_t covered = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
        const Ref size = size_along(b, axis);
        const uint64_t known = size.constant().value_or(0);
        covered *= known;
        Ref own = thread;
        if (axis == 2 || (threads != 0 && covered == threads)) {
            thread = b.u32(0);
        } else if (std::has_single_bit(known)) {
            own = thread & (known - 1);
            thread = thread >> std::countr_zero(known);
        } else {
            own = thread.with(Op::URem, size);
            thread = thread.with(Op::UDiv, size);
        }
        place[axis] = is_global ? b.input(Builtin::WorkgroupId)[axis] * size + own : own;
    }
    return b.vector(place);
}

}  // namespace

Ref has_thread(Builder& b, Ref lane) {
    const uint32_t threads = thread_count(b.program.modes);
    if (threads != 0 && threads % b.program.modes.waves.lanes == 0) return b.boolean(true);
    const Ref thread = thread_of(b, lane);
    return thread.ult(all_threads(b));
}

// The first subgroup is full unless it is the only one, and each other starts after so many full ones.
void measure_subgroup(Builder& b) {
    Program& program = b.program;
    Ref size;
    b.rewrite([&](Value value) -> Value {
        if (!size) {  // at the shader's start, where all lanes are on
            const Ref guard = b.guard();
            const BlockId here = b.block();
            b.move_to(0);
            b.set_guard(yes);
            const Ref lanes = b.emit(Op::Ballot, vector_of(Type::b32, 4), {yes});
            Ref count = b.u32(0);
            for (unsigned word = 0; word < 4; ++word) count = count + b(Op::BitCount, {lanes[word]});
            const Ref reported = b.input(Builtin::SubgroupSize);
            const Ref of_first = count.eq(thread_count(program.modes)).select(reported, count);
            const Ref thread = b.input(Builtin::LocalInvocationIndex);
            const Ref start = thread - b.input(Builtin::SubgroupLocalInvocationId);
            const Ref number = b.input(Builtin::SubgroupId);
            const Ref of_later = start.with(Op::UDiv, number.with(Op::UMax, 1));
            size = number.eq(0).select(of_first, of_later);
            b.move_to(here);
            b.set_guard(guard);
        }
        return reads_builtin(program, value, Builtin::SubgroupSize) ? size : value;
    });
}

void lay_out(Builder& b, bool by_subgroup) {
    Program& program = b.program;
    const auto thread = [&] {
        return by_subgroup ? thread_of(b, b.emit(Op::LaneId, Type::b32)) : b.input(Builtin::LocalInvocationIndex);
    };
    b.rewrite([&](Value value) -> Value {
        if (program.is(value, Op::HasThread) && !by_subgroup) {
            const Ref own = thread();
            return own.ult(all_threads(b));
        }
        switch (program.is(value, Op::LoadInput) ? program.varyings[program[value].imm].builtin : Builtin::none) {
            case Builtin::LocalInvocationIndex: return thread();
            case Builtin::LocalInvocationId: return place_of(b, thread(), false);
            case Builtin::GlobalInvocationId: return place_of(b, thread(), true);
            default: return b.refold(value);
        }
    });
}

}  // namespace dragoman::waves
