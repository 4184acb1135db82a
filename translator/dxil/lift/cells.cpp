#include "dxil/lift/cells.hpp"

#include "lower/memory.hpp"

namespace dragoman::dxil {

Cells::Cells(Lifter& l, const Slot& pointer)
    : b_(l.b), object_(l.objects[pointer.object]), index_(l.use(pointer.value)) {
    if (object_.resource == none) Lifter::mistyped();
    memory_ = b_.descriptor(object_.resource);
}

// A cast pointer may read floats as integers, or two words as one number, but not cut numbers apart.
void Cells::check(ir::Type type) const {
    const bool fits = object_.cell != b32 ? type == object_.cell
                      : type == b64       ? (object_.widths & 64) || object_.widths == 32
                      : type == b32       ? object_.widths != 64
                                          : (object_.widths & ir::width(type)) != 0;
    if (!fits) fail("a variable is accessed with another width than it was declared with");
}

Ref Cells::load_cell() {
    if (kind() == ir::ResourceKind::constant_data) return ir::load(b_, memory_, advance() << 2);
    return b_.emit(Op::Load, object_.cell, {memory_, advance()});
}

Ref Cells::load_packed(ir::Type type, uint32_t byte) {
    if (lies_apart(type)) return b_.emit(Op::Load, b64, {b_.descriptor(object_.wide_resource), wide_index(byte)});
    const Ref low = ir::load(b_, memory_, index_ + byte, type == b16 ? 2 : 4);
    if (type == b64) return b_.pack(low, ir::load(b_, memory_, index_ + (byte + 4)));
    return type == b1 ? low.ne(0) : low.resize(type);
}

Ref Cells::load(ir::Type type, uint32_t byte) {
    check(type);
    if (object_.is_packed) return load_packed(type, byte);
    const Ref low = load_cell();
    if (type == object_.cell) return low;
    if (type == b64) return b_.pack(low, load_cell());
    return type == b1 ? low.ne(0) : low.resize(type);
}

void Cells::store_packed(Ref value, uint32_t byte) {
    const ir::Type type = value.type();
    if (lies_apart(type)) {
        b_.emit(Op::Store, ir::Type::none, {b_.descriptor(object_.wide_resource), wide_index(byte), value});
        return;
    }
    const Ref low = type == b64 ? value.half(0) : value.resize(b32);
    ir::store(b_, memory_, index_ + byte, low, type == b16 ? 2 : 4);
    if (type != b64) return;
    const Ref high = value.half(1);
    ir::store(b_, memory_, index_ + (byte + 4), high);
}

void Cells::store(Ref value, uint32_t byte) {
    check(value.type());
    if (kind() == ir::ResourceKind::constant_data) fail("a constant cannot be written");
    if (object_.is_packed) return store_packed(value, byte);
    if (value.type() == object_.cell) return store_cell(value);
    if (value.type() != b64) return store_cell(value.resize(b32));
    store_cell(value.half(0));
    store_cell(value.half(1));
}

Ref Cells::atomic(ir::AtomicOp op, Ref value, ir::Value comparand) {
    const ir::Type type = value.type();
    if (kind() != ir::ResourceKind::shared && kind() != ir::ResourceKind::task_payload)
        fail("an atomic operation needs groupshared memory");
    if (lies_apart(type))
        return b_.emit(Op::Atomic, type, {b_.descriptor(object_.wide_resource), wide_index(0), value, comparand},
                       static_cast<uint32_t>(op));
    if (type != object_.cell || type == b16) fail("the variable has no numbers of this width for an atomic operation");
    return b_.emit(Op::Atomic, type, {memory_, object_.is_packed ? index_ >> 2 : index_, value, comparand},
                   static_cast<uint32_t>(op));
}

}  // namespace dragoman::dxil
