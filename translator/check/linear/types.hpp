// The declarations of types.
#pragma once

#include "check/linear/module.hpp"

namespace dragoman::check {

class TypeReader {
public:
    explicit TypeReader(Module& module) : module_(module) {}

    void read(Word opcode, Operands& in);

private:
    Type scalar(spv::Op op, Operands& in) const;
    Type image(Operands& in) const;
    Type array(spv::Op op, const Decorations& decorations, Operands& in) const;
    Type structure(const Decorations& decorations, Operands& in) const;
    Type pointer(Operands& in) const;
    Type without_decorations(spv::Op op, Operands& in) const;

    Module& module_;
    PodVector<const Type*> unique_;  // those that may be declared only once
};

}  // namespace dragoman::check
