// The numbers that a pointer leads to.
#pragma once

#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {

class Cells {
public:
    Cells(Lifter& l, const Slot& pointer);

    // A load or a store moves on to the next number. In a packed object, `byte` says how far that is from the pointer.
    Ref load(ir::Type type, uint32_t byte = 0);
    void store(Ref value, uint32_t byte = 0);

    Ref atomic(ir::AtomicOp op, Ref value, ir::Value comparand = {});

private:
    ir::ResourceKind kind() const { return b_.program.resources[object_.resource].kind; }
    void check(ir::Type type) const;
    Ref advance() { return passed_++ == 0 ? index_ : index_ + (passed_ - 1); }
    Ref load_cell();
    void store_cell(Ref value) { b_.emit(Op::Store, ir::Type::none, {memory_, advance(), value}); }

    bool lies_apart(ir::Type type) const { return type == b64 && object_.wide_resource != none; }
    Ref wide_index(uint32_t byte) const { return (index_ + (byte - object_.first_wide_byte)) >> 3; }
    Ref load_packed(ir::Type type, uint32_t byte);
    void store_packed(Ref value, uint32_t byte);

    ir::Builder& b_;
    Object object_;
    Ref index_;
    uint32_t passed_ = 0;
    ir::Value memory_;
};

}  // namespace dragoman::dxil
