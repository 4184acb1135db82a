#include "gcn/lift/access.hpp"

#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

// The data is the value and then the comparand.
Words atomic(Ref memory, Ref offset, Access how, const Words& data) {
    Builder& b = *memory.builder;
    const bool wide = how.bytes == 8;
    Ref value = wide ? b.pack(data[0], data[1]) : data[0];
    const Ref comparand = !has_comparand(how.action) ? Ref{} : wide ? b.pack(data[2], data[3]) : data[1];
    if (how.action == Action::sub) value = -value;
    const Ref old = ir::atomic(b, memory, offset, atomic_op(how.action), value, comparand);
    return wide ? Words{old.half(0), old.half(1)} : Words{old};
}

}  // namespace

ir::AtomicOp atomic_op(Action action) {
    using ir::AtomicOp;
    constexpr std::array ops{AtomicOp::exchange,
                             AtomicOp::compare_exchange,
                             AtomicOp::add,
                             AtomicOp::add,
                             AtomicOp::smin,
                             AtomicOp::umin,
                             AtomicOp::smax,
                             AtomicOp::umax,
                             AtomicOp::bit_and,
                             AtomicOp::bit_or,
                             AtomicOp::bit_xor,
                             AtomicOp::reverse_subtract,
                             AtomicOp::increment,
                             AtomicOp::decrement,
                             AtomicOp::compare_exchange_float,
                             AtomicOp::fmin,
                             AtomicOp::fmax,
                             AtomicOp::clear_and_set,
                             AtomicOp::wrap};
    return ops[static_cast<size_t>(action) - static_cast<size_t>(Action::swap)];
}

Words access(Ref memory, Ref offset, Ref limit, Access how, const Words& data, Ref base) {
    const uint32_t count = how.words();
    Words result;
    // Each word is inside or outside by itself, but those of an aligned access are all alike.
    const uint32_t low_bits = std::bit_ceil(uint32_t{how.bytes}) - 1;
    if (limit && !is_atomic(how.action) && count > 1 &&
        ((inst_of(offset).nonzero_bits | inst_of(limit).nonzero_bits) & low_bits) != 0) {
        for (uint32_t i = 0; i < count; ++i)
            result[i] =
                access(memory, offset + 4 * i, limit, {how.action, 4, how.coherent, how.unaligned}, {data[i]}, base)[0];
        return result;
    }
    const Ref inside = limit ? offset.ult(limit) : memory.builder->boolean(true);
    return access_if(inside, memory, base ? offset + base : offset, how, data);
}

Words access_if(Ref inside, Ref memory, Ref offset, Access how, const Words& data) {
    Builder& b = *memory.builder;
    const uint32_t count = how.words();
    const Flags flags = how.coherent ? ir::flag::coherent : 0;
    const Ref guard = b.guard();
    Words result;
    if (inside == ir::no) {
        result.fill(b.u32(0));
    } else if (!writes_memory(how.action)) {
        // A load that is out of range reads the start in its place, which costs less than a branch.
        const auto words = std::span(result).first(count);
        const Ref at = inside.select(offset, 0);
        if (how.unaligned)
            ir::load_unaligned(b, memory, at, how.bytes, words, flags);
        else if (how.bytes < 4)
            result[0] = ir::load(b, memory, at, how.bytes, flags);
        else
            ir::load_words(b, memory, at, words, flags);
    } else {
        b.set_guard(guard & inside);
        if (how.action != Action::store)
            result = atomic(memory, offset, how, data);
        else if (how.unaligned)
            ir::store_unaligned(b, memory, offset, how.bytes, std::span(data).first(count), flags);
        else if (how.bytes < 4)
            ir::store(b, memory, offset, data[0], how.bytes, flags);
        else
            ir::store_words(b, memory, offset, std::span(data).first(count), flags);
        b.set_guard(guard);
    }
    for (uint32_t i = 0; i < count && how.action != Action::store; ++i) result[i] = inside.select(result[i], 0);
    return result;
}

}  // namespace dragoman::gcn
