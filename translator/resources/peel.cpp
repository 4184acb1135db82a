#include "resources/peel.hpp"

#include <algorithm>

namespace dragoman::resources {
namespace {

using namespace ir;

constexpr unsigned deepest_expression = 64;
constexpr unsigned most_steps = 256;

uint32_t shifted(uint32_t bits, int32_t left) {
    return left <= -32 || left >= 32 ? 0 : left >= 0 ? bits << left : bits >> -left;
}

}  // namespace

void Peeler::add(const Term& term) {
    if (std::ranges::count(word_.terms(), term) != 0) {
        if (word_.is_sum) word_.unknown_bits |= inexact;
        return;
    }
    if (word_.term_count == Word::most_terms) throw TooComplex{};
    word_.all_terms[word_.term_count++] = term;
}

void Peeler::add_constant(uint32_t bits, uint32_t mask) {
    // Bits that are masked off a sum may have carried into the others.
    if (word_.is_sum && (bits & ~mask) != 0) word_.unknown_bits |= inexact;
    word_.constant = word_.is_sum ? word_.constant + (bits & mask) : word_.constant | (bits & mask);
}

bool Peeler::peel_sum(const Inst& inst, int32_t shift, uint32_t mask, unsigned depth) {
    if (shift != 0) return false;
    // The constant so far was ORed in, and is about to be taken for an addend.
    if (!std::exchange(word_.is_sum, true) && word_.constant != 0) word_.unknown_bits |= inexact;
    peel(inst.args[0], 0, mask, depth);
    if (inst.op == Op::IAdd) peel(inst.args[1], 0, mask, depth);
    word_.is_difference |= inst.op == Op::ISub && program_[inst.args[1]].nonzero_bits > 1;
    return inst.op == Op::IAdd;
}

// False if some or all of the value is unknown.
bool Peeler::peel_operation(Value value, int32_t shift, uint32_t mask, unsigned depth) {
    const Inst inst = program_[value];
    const auto number = [&](size_t index) { return program_.constant(program_.operand(value, index)).value_or(64); };
    const auto part = [&](Value operand, uint64_t left, uint64_t right, uint64_t kept) {
        const int32_t moved = static_cast<int32_t>(left) - static_cast<int32_t>(right);
        peel(operand, shift + moved, mask & shifted(static_cast<uint32_t>(kept), shift), depth);
        return true;
    };
    switch (inst.op) {
        case Op::And:
            if (program_.is(inst.args[1], Op::Const)) return part(inst.args[0], 0, 0, number(1));
            if (word_.is_sum) return false;
            word_.has_product = true;
            part(inst.args[1], 0, 0, ~0U);
            return part(inst.args[0], 0, 0, ~0U);
        case Op::Shl: return number(1) < 32 && part(inst.args[0], number(1), 0, ~0U << number(1));
        case Op::Shr: return number(1) < 32 && part(inst.args[0], 0, number(1), ~0U >> number(1));
        case Op::UField:
            return number(1) + number(2) <= 32 &&
                   part(inst.args[0], 0, number(1), low_mask(static_cast<unsigned>(number(2))));
        case Op::Insert: {
            if (number(2) + number(3) > 32) return false;
            const uint64_t field = low_mask(static_cast<unsigned>(number(3))) << number(2);
            part(program_.operand(value, 1), number(2), 0, field);
            return part(program_.operand(value, 0), 0, 0, ~field);
        }
        case Op::Or:
        case Op::Xor:
        case Op::IAdd: {
            const bool are_apart = (program_[inst.args[0]].nonzero_bits & program_[inst.args[1]].nonzero_bits) == 0;
            if (!are_apart && inst.op != Op::Or) return inst.op == Op::IAdd && peel_sum(inst, shift, mask, depth);
            if (!are_apart && word_.is_sum) word_.unknown_bits |= inexact;
            part(inst.args[1], 0, 0, ~0U);
            return part(inst.args[0], 0, 0, ~0U);
        }
        case Op::ISub: return peel_sum(inst, shift, mask, depth);
        default: return false;
    }
}

void Peeler::peel(Value value, int32_t shift, uint32_t mask, unsigned depth) {
    if (++steps_ > most_steps) throw TooComplex{};
    const Inst inst = program_[value];
    const uint32_t possible = shifted(inst.nonzero_bits, shift) & mask;
    if (inst.op == Op::Const) return add_constant(shifted(static_cast<uint32_t>(inst.constant()), shift), mask);
    if (possible == 0) return;
    // What is scaled or small in a sum is an offset. It need not be followed, as the code adds it at run time anyway.
    const bool is_offset = word_.is_sum && shift != 0;
    if (inst.op == Op::TableWord) {
        const SplitOffset offset = split_offset(program_, inst.args[0]);
        return add({{inst.imm, offset.constant}, offset.rest, shift, mask});
    }
    bool is_choice = inst.op == Op::Select || inst.op == Op::Phi || moves_between_lanes(inst.op) ||
                     (inst.op == Op::Load && program_.resource_of(inst.args[0]).kind == ResourceKind::scratch);
    if (inst.op == Op::RawResult && program_.is(inst.args[0], Op::RawLoad) && !is_offset) {
        const auto places = loads_(inst.args[0]);
        is_choice = !places.empty();
        if (is_choice && !places[0].when)
            return add({{places[0].start.table, places[0].start.offset + 4 * inst.imm}, places[0].index, shift, mask});
    }
    if (inst.op == Op::Undef) {
        word_.is_undefined = true;
    } else if (is_choice && !is_offset && !(word_.is_sum && possible == 1)) {
        add({{open_choice, 0}, value, shift, mask});
    } else if (is_choice || depth > deepest_expression || !peel_operation(value, shift, mask, depth + 1)) {
        word_.unknown_bits |= possible;
    }
}

}  // namespace dragoman::resources
