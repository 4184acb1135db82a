#include "lower/memory.hpp"

#include "lower/floats.hpp"

namespace dragoman::ir {
namespace {

Ref element(Builder& b, Value memory, Ref offset, unsigned size) {
    if (b.program.resource_of(memory).kind != ResourceKind::global) return offset >> std::countr_zero(size);
    return offset & ~uint64_t{size - 1};
}

Ref later_word(Builder& b, Value memory, Ref offset, uint32_t count) {
    return element(b, memory, offset, 4) +
           (b.program.resource_of(memory).kind == ResourceKind::global ? 4 * count : count);
}

bool is_plain(ResourceKind kind) { return kind == ResourceKind::storage_buffer || kind >= ResourceKind::shared; }

// Where in its word an access of that size lies.
Ref first_bit(Ref offset, unsigned size) { return (offset.resize(Type::b32) & (4 - size)) << 3; }

Ref load_word(Builder& b, Value memory, Ref offset, Flags flags) {
    const Resource& resource = b.program.resource_of(memory);
    if (resource.kind == ResourceKind::uniform_buffer) {
        const Ref row = b.emit(Op::LoadRow, vector_of(Type::b32, 4), {memory, offset >> 4});
        // What is added in whole rows has no bearing on the component.
        const Inst& sum = b.program[offset];
        const bool by_rows = sum.op == Op::IAdd && (b.program[sum.args[0]].nonzero_bits & 15) == 0;
        return b.emit(Op::ExtractAt, Type::b32, {row, (by_rows ? b.ref(sum.args[1]) : offset).field(2, 2)});
    }
    const Ref index = element(b, memory, offset, 4);
    if (resource.kind == ResourceKind::push_constants || resource.kind == ResourceKind::shader_record)
        return b.emit(Op::LoadConstant, Type::b32, {memory, index});
    if (resource.kind != ResourceKind::constant_data) return b.emit(Op::Load, Type::b32, {memory, index}, 0, flags);
    if (resource.data.empty()) return b.u32(0);
    const Ref inside = index.ult(resource.data.size());
    return inside.select(b.emit(Op::LoadConstant, Type::b32, {memory, inside.select(index, 0)}), 0);
}

// Changes the bits of a word that `mask` has set.
void merge(Builder& b, Value memory, Ref offset, Ref bits, Ref mask) {
    // What a ray carries is one invocation's own, too.
    if (const ResourceKind kind = b.program.resource_of(memory).kind;
        kind == ResourceKind::scratch || kind >= ResourceKind::ray_payload) {
        // The old word is used once: before its first store, a driver may take it for another value at each use.
        const Ref old = load(b, memory, offset);
        const Ref kept = old & ~mask;
        const Ref word = kept | (bits & mask);
        return store(b, memory, offset, word);
    }
    // Other lanes may write the word's other bytes meanwhile. If several write these, the last And leaves what the Or
    // after it needs only when all write the same, which is all that a race promises.
    atomic(b, memory, offset, AtomicOp::bit_and, bits | ~mask);
    atomic(b, memory, offset, AtomicOp::bit_or, bits & mask);
}

Ref combine_halves(Builder& b, Op op, Ref old, Ref value) {
    const auto half = [&](unsigned i) { return to_half(b(op, {from_half(old, i), from_half(value, i)})); };
    const Ref low = half(0);
    return low | half(1) << 16;
}

}  // namespace

Ref load(Builder& b, Value memory, Ref offset, unsigned size, Flags flags) {
    const Ref word = load_word(b, memory, offset, flags);
    return size == 4 ? word : word.field(first_bit(offset, size), 8 * size);
}

void store(Builder& b, Value memory, Ref offset, Ref value, unsigned size, Flags flags) {
    if (size == 4) {
        b.emit(Op::Store, Type::none, {memory, element(b, memory, offset, 4), value}, 0, flags);
        return;
    }
    const Ref first = first_bit(offset, size);
    const Ref bits = value << first;
    merge(b, memory, offset, bits, b.constant(Type::b32, low_mask(8 * size)) << first);
}

void load_words(Builder& b, Value memory, Ref offset, std::span<Ref> words, Flags flags) {
    const ResourceKind kind = b.program.resource_of(memory).kind;
    for (uint32_t i = 0; i < words.size(); ++i)
        words[i] = is_plain(kind) ? b.emit(Op::Load, Type::b32, {memory, later_word(b, memory, offset, i)}, 0, flags)
                                  : load_word(b, memory, offset + 4 * i, flags);
}

void store_words(Builder& b, Value memory, Ref offset, std::span<const Ref> words, Flags flags) {
    for (uint32_t i = 0; i < words.size(); ++i)
        b.emit(Op::Store, Type::none, {memory, later_word(b, memory, offset, i), words[i]}, 0, flags);
}

void load_unaligned(Builder& b, Value memory, Ref offset, unsigned size, std::span<Ref> words, Flags flags) {
    const Ref first = first_bit(offset, 1);
    if (size == 1 || (first & (8 * size - 1)).constant() == 0) {
        if (size >= 4) return load_words(b, memory, offset, words, flags);
        words[0] = load(b, memory, offset, size, flags);
        return;
    }
    load_words(b, memory, offset, words, flags);
    // The word of the last byte: the same one again, unless the access crosses into the next.
    const Ref last = load_word(b, memory, offset + (size - 1), flags);
    for (size_t i = 0; i < words.size(); ++i) {
        const Ref high = (i + 1 < words.size() ? words[i + 1] : last) << 1 << (first ^ 31);
        words[i] = (words[i] >> first | high) & low_mask(8 * size);
    }
}

void store_unaligned(Builder& b, Value memory, Ref offset, unsigned size, std::span<const Ref> words, Flags flags) {
    const Ref first = first_bit(offset, 1);
    const Ref aligned = size == 1 ? b.boolean(true) : (first & (8 * size - 1)).eq(0);
    if (size < 4) {
        if (aligned == yes) return store(b, memory, offset, words[0], size, flags);
        for (unsigned byte = 0; byte < size; ++byte) {
            const Ref part = words[0] >> 8 * byte;
            store(b, memory, offset + byte, part, 1, flags);
        }
        return;
    }
    const Ref guard = b.guard();
    b.set_guard(guard & aligned);
    store_words(b, memory, offset, words, flags);
    b.set_guard(guard & ~aligned);
    if (aligned != yes) {
        const Ref back = b.u32(32) - first;
        const Ref upper = b.u32(~0U) << first;
        merge(b, memory, offset, words[0] << first, upper);
        for (uint32_t i = 1; i < words.size(); ++i) {
            const Ref low = words[i - 1] >> back;
            const Ref word = low | words[i] << first;
            store(b, memory, offset + 4 * i, word, 4, flags);
        }
        const Ref rest = words.back() >> back;
        const Ref lower = ~upper;
        merge(b, memory, offset + size, rest, lower);
    }
    b.set_guard(guard);
}

Ref atomic(Builder& b, Value memory, Ref offset, AtomicOp op, Ref value, Value comparand, Flags flags) {
    const Ref index = element(b, memory, offset, width(value.type()) / 8);
    if (b.program.resource_of(memory).kind != ResourceKind::scratch)
        return b.emit(Op::Atomic, value.type(), {memory, index, value, comparand}, static_cast<uint32_t>(op), flags);
    const bool wide = value.type() == Type::b64;
    const Ref low = load(b, memory, offset);
    const Ref old = wide ? b.pack(low, load(b, memory, offset + 4)) : low;
    const Ref next = combine(b, op, old, value, comparand, flags);
    store(b, memory, offset, wide ? next.half(0) : next);
    if (!wide) return old;
    const Ref high = next.half(1);
    store(b, memory, offset + 4, high);
    return old;
}

Ref combine(Builder& b, AtomicOp op, Ref old, Ref value, Value comparand, Flags flags) {
    switch (op) {
        case AtomicOp::add: return old + value;
        case AtomicOp::umin: return old.with(Op::UMin, value);
        case AtomicOp::smin: return old.with(Op::SMin, value);
        case AtomicOp::umax: return old.with(Op::UMax, value);
        case AtomicOp::smax: return old.with(Op::SMax, value);
        case AtomicOp::bit_and: return old & value;
        case AtomicOp::bit_or: return old | value;
        case AtomicOp::bit_xor: return old ^ value;
        case AtomicOp::exchange: return value;
        case AtomicOp::compare_exchange: return old.eq(comparand).select(value, old);
        case AtomicOp::increment: return old.ult(value).select(old + 1, 0);
        case AtomicOp::decrement: return (old - 1).with(Op::UMin, value);
        case AtomicOp::fadd: return b(Op::FAdd, {old, value}, flags);
        case AtomicOp::fmin: return b(Op::FMin, {old, value}, flags);
        case AtomicOp::fmax: return b(Op::FMax, {old, value}, flags);
        case AtomicOp::reverse_subtract: return value - old;
        case AtomicOp::clear_and_set: return (old & ~b.ref(comparand)) | value;
        case AtomicOp::wrap: return old + old.ult(comparand).select(value, -b.ref(comparand));
        case AtomicOp::compare_exchange_float: return b.fcmp(equal, old, comparand, flags).select(value, old);
        case AtomicOp::add_halves: return combine_halves(b, Op::FAdd, old, value);
        case AtomicOp::min_halves: return combine_halves(b, Op::FMin, old, value);
        case AtomicOp::max_halves: return combine_halves(b, Op::FMax, old, value);
    }
    return old;
}

Resource block_resource(const BlockPlace& place, uint32_t bytes) {
    if (place.set == BlockPlace::pushed)
        return {.kind = ResourceKind::push_constants, .binding = place.offset, .size = bytes};
    return {
        .kind = ResourceKind::uniform_buffer, .set = place.set, .binding = place.binding, .size = place.offset + bytes};
}

Ref misalignment(Builder& b, const GuestResource& buffer, uint32_t count, Ref element, uint32_t alignment) {
    return b.run_time({.kind = RunTimeValue::Kind::buffer_offset, .guest = buffer, .count = count}, element) &
           (alignment - 1);
}

}  // namespace dragoman::ir
