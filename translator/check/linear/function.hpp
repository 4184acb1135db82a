// Checks one function. Each of function.cpp, arithmetic.cpp, memory.cpp, images.cpp and stages.cpp has a family of its
// instructions.
#pragma once

#include "check/linear/flow.hpp"

namespace dragoman::check {

class Function {
public:
    Function(Module& module, const EntryPoint& entry, Reader& reader)
        : module_(module), entry_(entry), reader_(reader), flow_(module) {}

    void check();

private:
    struct Phi {
        Scope scope;
        const Type* type;
        std::span<const Word> pairs;
    };

    // These read the operands of the instruction at hand, and give their types.
    const Type& result();
    const Type& result(Holds kind);
    const Type& operand() { return *module_.value(in_.next()).type; }
    void operand(const Type& type) { expect(&operand() == &type); }
    void operand(Holds kind, unsigned width, unsigned components = 1) { expect(operand().is(kind, width, components)); }
    const Type& pointer();
    const Type& opaque(spv::Op op);
    Word number() { return module_.number(in_.next()); }

    void need(Word capability) const { expect(module_.has(capability)); }
    void only_in(uint32_t stages) const { expect(entry_.stage & stages); }
    void need_derivatives() const { expect(entry_.stage == stage::fragment || entry_.has_derivatives); }

    // function.cpp
    Word next_instruction();
    void finish_instruction();
    void check_block(bool is_first);
    void check_exit(Word opcode);
    void check_switch();

    // Each family's function says whether the instruction was its own.
    bool arithmetic(Word opcode);
    void alike(Holds kind, unsigned operands);
    void comparison(Holds kind, unsigned operands);
    void conversion(Holds to, Holds from);
    void bit_field(unsigned values, unsigned scalars);
    void bitcast();
    void composite_extract();
    void extended();
    void interpolation(Word function);

    bool memory(Word opcode);
    void access_chain();
    void memory_access(const Type& pointer);
    void atomic(Word opcode);
    Word memory_scope();
    void barrier(bool waits);

    bool image(Word opcode);
    struct Access;
    void image_access(const Access& access);
    void image_operands(const Access& access, const Type::Image& image);
    void image_query(Word opcode);
    void texel_pointer();

    bool subgroup(Word opcode);
    bool of_one_stage(Word opcode);
    bool ray_query(Word opcode);
    void ray();
    void variable_of(std::initializer_list<spv::StorageClass> classes);

    Module& module_;
    const EntryPoint& entry_;
    Reader& reader_;
    Flow flow_;
    PodVector<Phi> phis_;
    // Of the instruction at hand.
    Operands in_;
    Id result_ = 0;
    const Type* result_type_ = nullptr;
};

inline const Type& Function::result() {
    result_type_ = &module_.type(in_.next());
    result_ = in_.next();
    return *result_type_;
}

inline const Type& Function::result(Holds kind) {
    const Type& type = result();
    expect(type.holds & kind);
    return type;
}

}  // namespace dragoman::check
