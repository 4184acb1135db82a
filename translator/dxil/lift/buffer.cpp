// Constant, raw, structured and typed buffers, and atomic operations on any UAV.
#include "dxil/lift/lifter.hpp"
#include "lower/memory.hpp"

namespace dragoman::dxil {
namespace {

using Kind = ir::ResourceKind;

bool is_untyped(Shape shape) { return shape == Shape::raw_buffer || shape == Shape::structured_buffer; }

// A run of bytes in a buffer.
class Access {
public:
    Access(Lifter& l, const Memory& memory, Ref offset) : l_(l), memory_(memory), offset_(offset) {}

    // Of a raw or structured buffer, whose index and offset are two operands in a row.
    static Access untyped(Lifter& l, const Slot& handle, Use use, size_t first) {
        const ResourceType& type = l.bindings.type(handle);
        if (!is_untyped(type.shape)) fail("the resource is not a raw or structured buffer");
        const Memory memory = l.bindings.memory(handle, use);
        Ref index = l.word(first);
        if (type.shape == Shape::raw_buffer) return {l, memory, index};
        if (type.size == 0) fail("a structured buffer has no stride");
        const Ref within = l.given(first + 1) ? l.word(first + 1) : l.b.u32(0);
        // An index past the end must not wrap around into the buffer.
        const uint32_t last = std::max(static_cast<uint32_t>((uint64_t{1} << 32) / type.size - 1), 1U);
        if (memory.kind != Kind::global) index = index.with(Op::UMin, last);
        if (memory.kind == Kind::global || type.size % 4 != 0) return {l, memory, index * type.size + within};
        Access access(l, memory, within);
        access.element_ = index;
        access.words_each_ = type.size / 4;
        return access;
    }

    // Minimum precision takes 32 bits.
    unsigned size_of(const Type& type) const {
        const bool is_narrow = type.bits == 16 && l_.shader.program.native_16_bits;
        return type.bits == 64 ? 8 : is_narrow ? 2 : 4;
    }

    Ref load(const Type& type, uint32_t index) {
        const unsigned size = size_of(type);
        const uint32_t byte = index * size;
        if (size == 2 && memory_.kind != Kind::uniform_buffer && memory_.kind != Kind::push_constants)
            return l_.b.emit(Op::Load, b16, {memory_.descriptor, position(byte, 2)});
        const Ref low = load_word(byte);
        if (size == 8) return l_.b.pack(low, load_word(byte + 4));
        if (size == 4) return l_.narrow(low, type);
        return (low >> ((offset_ + byte) & 2) * 8).resize(b16);
    }

    void store(const Type& type, uint32_t index, Ref value) {
        const unsigned size = size_of(type);
        const uint32_t byte = index * size;
        if (size == 2) {
            l_.b.emit(Op::Store, ir::Type::none, {memory_.descriptor, position(byte, 2), value});
            return;
        }
        store_word(byte, size == 8 ? value.half(0) : l_.widen(value, type, false));
        if (size == 8) store_word(byte + 4, value.half(1));
    }

    // How many of the words that `mask` names can move as one vector, or 0. It lies within an element, so it is as
    // much in or out of range as each of them.
    unsigned vector_length(const Type& type, uint32_t mask, bool exactly) const {
        if (type.bits != 32 || !element_ || std::popcount(mask) < 2 || !offset_.constant()) return 0;
        const unsigned length = mask == 3 ? 2 : 4;
        const uint64_t first = *offset_.constant();
        const bool aligned = words_each_ % length == 0 && first % (4 * length) == 0 && first / 4 < words_each_;
        return aligned && (!exactly || mask == low_mask(length)) ? length : 0;
    }

    Ref load_vector(unsigned length) {
        return l_.b.emit(Op::Load, ir::vector_of(b32, length), {memory_.descriptor, position(0, 4 * length)});
    }

    void store_vector(Ref value) {
        l_.b.emit(Op::Store, ir::Type::none,
                  {memory_.descriptor, position(0, 4 * ir::components(value.type())), value});
    }

    Ref atomic(ir::AtomicOp op, Ref value, ir::Value comparand) {
        return ir::atomic(l_.b, memory_.descriptor, address(0), op, value, comparand);
    }

private:
    Ref address(uint32_t byte) {
        Ref offset = offset_ + byte;
        if (element_) offset = element_ * (4 * words_each_) + offset;
        return memory_.base ? memory_.base + offset.resize(memory_.base.type()) : offset;
    }

    // In units of `size` bytes. All that is constant is added last, so that accesses share the rest.
    Ref position(uint32_t byte, unsigned size) {
        if (memory_.kind == Kind::global) return address(byte);
        const auto shift = static_cast<unsigned>(std::countr_zero(size));
        const Ref within = byte % size == 0 ? (offset_ >> shift) + byte / size : (offset_ + byte) >> shift;
        return element_ ? element_ * (words_each_ * 4 / size) + within : within;
    }

    Ref load_word(uint32_t byte) {
        if (memory_.kind != Kind::storage_buffer) return ir::load(l_.b, memory_.descriptor, address(byte));
        return l_.b.emit(Op::Load, b32, {memory_.descriptor, position(byte, 4)});
    }

    void store_word(uint32_t byte, Ref value) {
        if (memory_.kind != Kind::storage_buffer) return ir::store(l_.b, memory_.descriptor, address(byte), value);
        l_.b.emit(Op::Store, ir::Type::none, {memory_.descriptor, position(byte, 4), value});
    }

    Lifter& l_;
    Memory memory_;
    Ref offset_;
    Ref element_;  // of a structured buffer whose stride is whole words; the offset is then within it
    uint32_t words_each_ = 0;
};

Memory constants(Lifter& l) {
    const Slot handle = l.bindings.handle(0);
    if (l.bindings.type(handle).shape != Shape::constant_buffer) fail("the resource is not a constant buffer");
    return l.bindings.memory(handle, Use::read);
}

void load_row(Lifter& l) {
    const Memory memory = constants(l);
    const Type& type = l.overload();
    const uint32_t count = l.result_type().leaves;
    if (count != 2 && count != 4 && count != 8) Lifter::mistyped();
    std::array<ir::Value, 8> members;
    const Ref index = l.word(1);
    if (memory.kind == Kind::uniform_buffer) {
        const Ref row = l.b.emit(Op::LoadRow, ir::vector_of(b32, 4), {memory.descriptor, index});
        for (uint32_t i = 0; i < count; ++i) {
            if (!l.wants(i)) continue;
            if (count == 4) members[i] = l.narrow(row[i], type);
            if (count == 8) members[i] = (row[i / 2] >> i % 2 * 16).resize(b16);
            if (count != 2) continue;
            const Ref low = row[2 * i];
            members[i] = l.b.pack(low, row[2 * i + 1]);
        }
    } else {
        Access access(l, memory, index << 4);
        for (uint32_t i = 0; i < count; ++i)
            if (l.wants(i)) members[i] = access.load(type, i);
    }
    l.give(std::span(members).first(count));
}

void load(Lifter& l) {
    const Slot handle = l.bindings.handle(0);
    if (const Shape shape = l.bindings.type(handle).shape;
        shape == Shape::typed_buffer || shape == Shape::texture_buffer)
        return load_texel(l, handle, l.word(1));
    Access access = Access::untyped(l, handle, Use::read, 1);
    const uint32_t mask = l.opcode == Opcode::RawBufferLoad ? l.literal(3) : 15;
    const Type& type = l.overload();
    std::array<ir::Value, 5> members;
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < 4; ++i) wanted |= l.wants(i) ? mask & 1U << i : 0;
    const unsigned length = access.vector_length(type, wanted, false);
    const Ref whole = length != 0 ? access.load_vector(length) : Ref{};
    for (uint32_t i = 0; i < 4; ++i)
        if (l.wants(i))
            members[i] = !(mask >> i & 1) ? l.b.undef(l.scalar_type(type)) : whole ? whole[i] : access.load(type, i);
    if (l.wants(4)) members[4] = l.b.u32(1);  // fully mapped
    l.give(members);
}

void store(Lifter& l) {
    constexpr size_t first_value = 3;
    const Slot handle = l.bindings.handle(0);
    if (l.bindings.type(handle).shape == Shape::typed_buffer) return store_texel(l, handle, l.word(1), first_value);
    Access access = Access::untyped(l, handle, Use::write, 1);
    const uint32_t mask = l.literal(7, 15);
    if (const unsigned length = access.vector_length(l.module.type_of(l.operands[first_value]), mask, true))
        return access.store_vector(l.words(first_value, length));
    for (uint32_t i = 0; i < 4; ++i)
        if (mask >> i & 1 && l.given(first_value + i))
            access.store(l.module.type_of(l.operands[first_value + i]), i, l.number(first_value + i));
}

void atomic(Lifter& l) {
    using ir::AtomicOp;
    constexpr AtomicOp ops[] = {AtomicOp::add,  AtomicOp::bit_and, AtomicOp::bit_or, AtomicOp::bit_xor, AtomicOp::smin,
                                AtomicOp::smax, AtomicOp::umin,    AtomicOp::umax,   AtomicOp::exchange};
    const bool compares = l.opcode == Opcode::AtomicCompareExchange;
    const AtomicOp op = compares ? AtomicOp::compare_exchange : ops[l.literal(1, size32(ops) - 1)];
    const size_t first = compares ? 1 : 2;
    const Ref value = l.arg(5, l.scalar_type(l.result_type()));
    if (value.type() != b32 && value.type() != b64) Lifter::mistyped();
    const ir::Value comparand = compares ? l.arg(4, value.type()) : ir::Value{};

    const Slot handle = l.bindings.handle(0);
    const ResourceType& type = l.bindings.type(handle);
    Ref old;
    if (is_untyped(type.shape)) {
        old = Access::untyped(l, handle, Use::atomic, first).atomic(op, value, comparand);
    } else {
        const Ref coordinates = l.words(first, coordinate_count(type.shape));
        const Ref image = l.bindings.descriptor(handle, Use::atomic);
        const ir::ImageType& texels = l.b.program.resource_of(image).image;
        if (texels.multisampled) fail("DXIL has no atomic operations on an image with several samples");
        l.typed(value, texels.scalar);
        old = l.b.emit(Op::ImageAtomic, value.type(), {image, coordinates, {}, value, comparand},
                       static_cast<uint32_t>(op));
    }
    l.give(old);
}

}  // namespace

void lift_buffer(Lifter& l) {
    switch (l.opcode) {
        case Opcode::CBufferLoadLegacy: return load_row(l);
        case Opcode::CBufferLoad: {
            const Memory memory = constants(l);
            return l.give(Access(l, memory, l.word(1)).load(l.result_type(), 0));
        }
        case Opcode::BufferLoad:
        case Opcode::RawBufferLoad: return load(l);
        case Opcode::BufferStore:
        case Opcode::RawBufferStore: return store(l);
        case Opcode::BufferUpdateCounter: {
            // An increment gives the old count, a decrement the new one.
            const bool up = sign_extend(l.literal(1), 8) > 0;
            const Ref counter = l.bindings.counter(l.bindings.handle(0));
            const Ref zero = l.b.u32(0);
            const Ref old = ir::atomic(l.b, counter, zero, ir::AtomicOp::add, l.b.u32(up ? 1 : none));
            return l.give(up ? old : old - 1);
        }
        default: return atomic(l);
    }
}

}  // namespace dragoman::dxil
