// A thread's registers, predicates and condition code as SSA variables, and operands in terms of them.
#pragma once

#include "maxwell/decoder/arithmetic_fields.hpp"
#include "maxwell/lift/banks.hpp"

namespace dragoman::maxwell {

// The variables after the 256 registers.
namespace variable {
enum : uint32_t {
    first_predicate = 256,
    zero_flag = first_predicate + 7,
    sign_flag,
    carry_flag,
    overflow_flag,
    barrier_count,
    barrier_truth,
    first_output,  // by attribute
};
}

class Registers {
public:
    Registers(Builder& builder, Banks& its_banks) : b(builder), banks(its_banks), zero(builder.u32(0)) {}

    Builder& b;
    Banks& banks;
    const Ref zero;

    template <class... Arguments>
    [[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        throw_error(b.origin, text_of_format(format), fmt::make_format_args(arguments...));
    }

    Ref get(uint32_t number) { return number >= rz ? zero : b.read(number, Type::b32); }
    void set(uint32_t number, Value value) {
        if (number < rz) b.write(number, value);
    }
    Ref get_pair(uint32_t number);
    void set_pair(uint32_t number, Ref value);

    // An operand's bits, without its signs.
    Ref bits(const Input& source) { return source.kind == Input::Kind::reg ? get(source.value) : other_bits(source); }
    Ref bits_of_pair(const Input& source);
    // With its `~`. A `-` is left to the sum that it is in.
    Ref integer(const Input& source) { return source.signs.inverted ? ~bits(source) : bits(source); }
    Ref integer(const Part& part);
    Ref with_signs(Ref number, Signs signs) {
        if (signs.absolute) number = b(Op::FAbs, {number});
        return signs.negated ? b(Op::FNeg, {number}) : number;
    }
    Ref float32(const Input& source) { return with_signs(bits(source), source.signs); }
    Ref float64(const Input& source) { return with_signs(bits_of_pair(source), source.signs); }
    Ref sum_of(Address address) { return get(address.reg) + address.offset; }

    Ref get(Predicate predicate);
    void set_predicate(uint32_t number, Value value) {
        if (number != pt) b.write(variable::first_predicate + number, value);
    }

    Ref flag(uint32_t which) { return b.read(which, Type::b1); }
    void set_flags(Value is_zero, Value is_negative, Value carry = ir::no, Value overflow = ir::no);
    Ref test_flags(uint32_t test);

    // Each writes the result, and the condition code if the instruction has .CC. With `extends`, the result is the
    // high part of a longer one.
    void set_integer(Dest to, Ref value, bool extends = false);
    void set_float(Dest to, Ref value, bool saturates = false) {
        if (saturates || to.sets_flags || value.type() == Type::b64) return set_rare_float(to, value, saturates);
        set(to.reg, value);
    }

private:
    Ref other_bits(const Input& source);
    void set_rare_float(Dest to, Ref value, bool saturates);
};

inline Flags float_flags(Denormal denormals, Round round = Round::nearest) {
    return static_cast<Flags>(static_cast<Flags>(round) | (denormals == Denormal::keep ? 0 : ir::flag::flush));
}

inline Ref combined(Ref left, Ref right, Logic how) {
    if (how == Logic::and_ && right == ir::yes) return left;
    return how == Logic::pass_b ? right
                                : left.with(std::array{Op::And, Op::Or, Op::Xor}[static_cast<size_t>(how)], right);
}

}  // namespace dragoman::maxwell
