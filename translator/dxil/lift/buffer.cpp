// Constant, raw, structured and typed buffers, and atomic operations on any UAV.
#include "dxil/lift/buffer_access.hpp"
#include "lower/memory.hpp"

namespace dragoman::dxil {
namespace {

using Kind = ir::ResourceKind;

// For reading that many bytes at the second operand, which counts in `unit`.
Memory constants(Lifter& l, uint32_t unit, uint32_t bytes) {
    const Slot handle = l.bindings.handle(0);
    if (l.bindings.type(handle).shape != Shape::constant_buffer) fail("the resource is not a constant buffer");
    const std::optional<uint64_t> start = l.word(1).constant();
    const auto reach =
        static_cast<uint32_t>(std::min<uint64_t>((start.value_or(0) * unit + bytes + 3) & ~uint64_t{3}, none));
    return l.bindings.memory(handle, Use::read, start ? std::optional(reach) : std::nullopt);
}

uint32_t wanted_members(const Lifter& l, uint32_t count) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < count; ++i) mask |= l.wants(i) ? 1U << i : 0;
    return mask;
}

void load_row(Lifter& l) {
    const Type& type = l.overload();
    const uint32_t count = l.result_type().leaves;
    if (count != 2 && count != 4 && count != 8) Lifter::mistyped();
    const uint32_t wanted = wanted_members(l, count);
    const Memory memory = constants(l, 16, static_cast<uint32_t>(std::bit_width(wanted)) * 16 / count);
    std::array<ir::Value, 8> members;
    const Ref index = l.word(1);
    if (!memory.base) {
        const Ref row = l.b.emit(Op::LoadRow, ir::vector_of(b32, 4), {memory.descriptor, index});
        for (uint32_t i = 0; i < count; ++i) {
            if (!field(wanted, i, 1)) continue;
            if (count == 4) members[i] = l.narrow(row[i], type);
            if (count == 8) members[i] = (row[i / 2] >> i % 2 * 16).resize(b16);
            if (count != 2) continue;
            const Ref low = row[2 * i];
            members[i] = l.b.pack(low, row[2 * i + 1]);
        }
    } else {
        BufferAccess access = BufferAccess::row(l, memory, index);
        for (uint32_t first = 0; first < count; first += 4)
            std::ranges::copy(access.load(type, first, field(wanted, first, 4)), &members[first]);
    }
    l.give(std::span(members).first(count));
}

void load(Lifter& l) {
    const Slot handle = l.bindings.handle(0);
    if (is_texel_buffer(l.bindings.type(handle).shape)) return load_texel(l, handle, l.word(1));
    const uint32_t mask = l.opcode == Opcode::RawBufferLoad ? l.literal(3) : 15;
    const Type& type = l.overload();
    const uint32_t wanted = wanted_members(l, 4);
    std::array<ir::Value, 5> members;
    std::ranges::copy(BufferAccess::untyped(l, handle, Use::read, 1).load(type, 0, wanted & mask), members.begin());
    for (uint32_t i = 0; i < 4; ++i)
        if (field(wanted & ~mask, i, 1)) members[i] = l.b.undef(l.scalar_type(type));
    if (l.wants(4)) members[4] = l.b.u32(1);  // fully mapped
    l.give(members);
}

void store(Lifter& l) {
    constexpr size_t first_value = 3;
    const Slot handle = l.bindings.handle(0);
    if (l.bindings.type(handle).shape == Shape::typed_buffer) return store_texel(l, handle, l.word(1), first_value);
    const uint32_t mask = l.literal(7, 15);
    const Type& type = l.module.type_of(l.operands[first_value]);
    BufferAccess::Four values;
    for (uint32_t i = 0; i < 4; ++i)
        if (field(mask, i, 1) && l.given(first_value + i))
            values[i] = l.typed(l.number(first_value + i), l.scalar_type(type));
    BufferAccess::untyped(l, handle, Use::write, 1).store(type, 0, values);
}

// Its result is the vector and whether that is mapped.
void load_vector(Lifter& l) {
    const Type& type = l.overload();
    const uint32_t length = l.result_type().leaves - 1;
    l.spend(length);
    BufferAccess access = BufferAccess::untyped(l, l.bindings.handle(0), Use::read, 1);
    std::vector<ir::Value> members;
    for (uint32_t first = 0; first < length; first += 4) {
        const uint32_t count = std::min(length - first, 4U);
        const BufferAccess::Four four = access.load(type, first, static_cast<uint32_t>(low_mask(count)));
        members.insert(members.end(), four.begin(), four.begin() + count);
    }
    members.push_back(l.b.u32(1));
    l.give(members);
}

void store_vector(Lifter& l) {
    const uint32_t vector = l.operands[3];
    const Type& type = l.module.number_type(vector);
    const uint32_t length = l.module.type_of(vector).leaves;
    l.spend(length);
    BufferAccess access = BufferAccess::untyped(l, l.bindings.handle(0), Use::write, 1);
    for (uint32_t first = 0; first < length; first += 4) {
        BufferAccess::Four values;
        for (uint32_t i = 0; i < std::min(length - first, 4U); ++i)
            values[i] = l.typed(l.leaf(vector, first + i), l.scalar_type(type));
        access.store(type, first, values);
    }
}

// An increment gives the old count, a decrement the new one. A view without a counter has the address 0.
void update_counter(Lifter& l) {
    const bool up = sign_extend(l.literal(1), 8) > 0;
    const Memory counter = l.bindings.counter(l.bindings.handle(0));
    const Ref is_there = counter.kind == Kind::global ? counter.base.ne(0) : l.b.boolean(true);
    l.b.set_guard(is_there);
    const Ref old = ir::atomic(l.b, counter.descriptor, counter.base, ir::AtomicOp::add, l.b.u32(up ? 1 : none));
    l.b.set_guard(ir::yes);
    l.give(is_there.select(up ? old : old - 1, 0));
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
        old = BufferAccess::untyped(l, handle, Use::atomic, first).atomic(op, value, comparand);
    } else {
        const Ref coordinates = l.bindings.texel_index(handle, l.words(first, coordinate_count(type.shape)));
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
            const Memory memory = constants(l, 1, l.result_type().bytes);
            return l.give(BufferAccess(l, memory, l.word(1)).load(l.result_type(), 0));
        }
        case Opcode::BufferLoad:
        case Opcode::RawBufferLoad: return load(l);
        case Opcode::BufferStore:
        case Opcode::RawBufferStore: return store(l);
        case Opcode::RawBufferVectorLoad: return load_vector(l);
        case Opcode::RawBufferVectorStore: return store_vector(l);
        case Opcode::BufferUpdateCounter: return update_counter(l);
        default: return atomic(l);
    }
}

}  // namespace dragoman::dxil
