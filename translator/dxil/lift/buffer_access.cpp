#include "dxil/lift/buffer_access.hpp"

#include "lower/memory.hpp"

namespace dragoman::dxil {

using Kind = ir::ResourceKind;

BufferAccess BufferAccess::untyped(Lifter& l, const Slot& handle, Use use, size_t first) {
    const ResourceType& type = l.bindings.type(handle);
    if (!is_untyped(type.shape)) fail("the resource is not a raw or structured buffer");
    const Memory memory = l.bindings.memory(handle, use);
    Ref index = l.word(first);
    if (type.shape == Shape::raw_buffer) return {l, memory, index};
    if (type.size == 0) fail("a structured buffer has no stride");
    const Ref within = l.given(first + 1) ? l.word(first + 1) : l.b.u32(0);
    if (memory.kind == Kind::global) {
        const Ref start = index * type.size;
        BufferAccess access(l, memory, within.constant() ? start : start + within);
        access.fixed_offset_ = static_cast<uint32_t>(within.constant().value_or(0));
        return access;
    }
    // An index past the end must not wrap around into the buffer.
    index = index.with(Op::UMin, std::max(static_cast<uint32_t>((uint64_t{1} << 32) / type.size - 1), 1U));
    if (memory.base || type.size % 4 != 0) return {l, memory, index * type.size + within};
    BufferAccess access(l, memory, within);
    access.element_ = index;
    access.words_each_ = type.size / 4;
    return access;
}

// Minimum precision takes 32 bits.
unsigned BufferAccess::size_of(const Type& type) const {
    const bool is_narrow = type.bits == 16 && l_.shader.program.native_16_bits;
    return type.bits == 64 ? 8 : is_narrow ? 2 : 4;
}

// How many of the words that `mask` names can move as one vector, or 0. In a storage buffer it lies within an element,
// so it is as much in or out of range as each of them.
unsigned BufferAccess::vector_length(const Type& type, uint32_t first, uint32_t mask) const {
    if (type.bits != 32 || std::popcount(mask) < 2) return 0;
    if (memory_.kind == Kind::global) return static_cast<unsigned>(std::bit_width(mask));
    const std::optional<uint64_t> offset = offset_.constant();
    if (!element_ || !offset) return 0;
    const unsigned length = mask == 3 ? 2 : 4;
    const uint64_t word = *offset / 4 + first;
    return *offset % 4 == 0 && words_each_ % length == 0 && word % length == 0 && word < words_each_ ? length : 0;
}

// What is outside a view is sent outside its descriptor.
Ref BufferAccess::address(uint32_t byte) {
    constexpr uint32_t outside = ~7U;
    if (memory_.kind == Kind::global) return memory_.base + offset_.resize(b64) + (uint64_t{fixed_offset_} + byte);
    Ref offset = offset_ + byte;
    if (element_) offset = element_ * (4 * words_each_) + offset;
    if (!memory_.base) return offset;
    const Ref moved = memory_.base + offset;
    return memory_.size && memory_.kind == Kind::storage_buffer ? offset.ult(memory_.size).select(moved, outside)
                                                                : moved;
}

// In units of `size` bytes. All that is constant is added last, so that accesses share the rest.
Ref BufferAccess::position(uint32_t byte, unsigned size) {
    // The lowest bits of a word's offset do not count.
    if (memory_.kind == Kind::global)
        return memory_.base + (offset_ & ~(std::min(size, 4U) - 1)).resize(b64) + (uint64_t{fixed_offset_} + byte);
    const auto shift = static_cast<unsigned>(std::countr_zero(size));
    if (memory_.base) return address(byte) >> shift;
    const Ref within = byte % size == 0 ? (offset_ >> shift) + byte / size : (offset_ + byte) >> shift;
    return element_ ? element_ * (words_each_ * 4 / size) + within : within;
}

Ref BufferAccess::load_word(uint32_t byte) {
    if (memory_.kind == Kind::storage_buffer || memory_.kind == Kind::global)
        return l_.b.emit(Op::Load, b32, {memory_.descriptor, position(byte, 4)});
    const Ref inside = memory_.size ? (offset_ + byte).ult(memory_.size) : l_.b.boolean(true);
    return inside == ir::no ? l_.b.u32(0) : inside.select(ir::load(l_.b, memory_.descriptor, address(byte)), 0);
}

Ref BufferAccess::load(const Type& type, uint32_t index) {
    const unsigned size = size_of(type);
    const uint32_t byte = index * size;
    if (size == 2 && (memory_.kind == Kind::storage_buffer || memory_.kind == Kind::global))
        return l_.b.emit(Op::Load, b16, {memory_.descriptor, position(byte, 2)});
    const Ref low = load_word(byte);
    if (size == 8) return l_.b.pack(low, load_word(byte + 4));
    if (size == 4) return l_.narrow(low, type);
    return (low >> ((offset_ + byte) & 2) * 8).resize(b16);
}

BufferAccess::Four BufferAccess::load(const Type& type, uint32_t first, uint32_t mask) {
    const unsigned length = vector_length(type, first, mask);
    const Ref whole = length != 0 ? l_.b.emit(Op::Load, ir::vector_of(b32, length),
                                              {memory_.descriptor, position(4 * first, 4 * length)}, 0, vector_flags_)
                                  : Ref{};
    Four values;
    for (uint32_t i = 0; i < 4; ++i)
        if (field(mask, i, 1)) values[i] = whole ? whole[i] : load(type, first + i);
    return values;
}

void BufferAccess::store_at(uint32_t byte, Ref value) {
    const unsigned size = ir::width(value.type()) / 8 * ir::components(value.type());
    l_.b.emit(Op::Store, ir::Type::none, {memory_.descriptor, position(byte, size), value});
}

void BufferAccess::store(const Type& type, uint32_t first, const Four& values) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < 4; ++i) mask |= values[i] ? 1U << i : 0;
    if (const unsigned length = vector_length(type, first, mask); length != 0 && mask == low_mask(length))
        return store_at(4 * first, l_.b.vector(std::span(values).first(length)));
    const unsigned size = size_of(type);
    for (uint32_t i = 0; i < 4; ++i) {
        if (!values[i]) continue;
        const Ref value = l_.b.ref(values[i]);
        const uint32_t byte = (first + i) * size;
        store_at(byte, size == 2 ? value : size == 8 ? value.half(0) : l_.widen(value, type, false));
        if (size == 8) store_at(byte + 4, value.half(1));
    }
}

Ref BufferAccess::atomic(ir::AtomicOp op, Ref value, ir::Value comparand) {
    return ir::atomic(l_.b, memory_.descriptor, address(0), op, value, comparand);
}

}  // namespace dragoman::dxil
