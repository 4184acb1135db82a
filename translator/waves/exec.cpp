// The first lifting takes each invocation for a wave of its own. That gives the guest's results as long as no lane can
// tell, which is what is checked here. What it could tell by is still in the program as an operation on masks.
#include "waves/exec.hpp"

#include <algorithm>

#include "lower/lanes.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;

// In derivatives, which every host has, and not in subgroup operations, which some lack.
Ref any_in_quad(Builder& b, Ref truth) {
    constexpr uint32_t fine = 2;
    for (uint32_t axis = 0; axis < 2; ++axis) {
        const Ref change = b.emit(Op::Derivative, Type::b32, {truth.select(b.f32(1), b.f32(0))}, fine | axis);
        truth = truth | b.fcmp(less | greater, change, b.f32(0), flag::relaxed);
    }
    return truth;
}

Ref mask_word(Builder& b, Ref own, Ref idle, uint32_t which) {
    const bool is_whole = b.program.modes.exec_form != ExecForm::one_lane;
    const auto bits = [&](Ref truth) {
        if (truth == no || (!is_whole && which == 1)) return b.u32(0);
        return is_whole ? b.emit(Op::Ballot, vector_of(Type::b32, 4), {truth})[which] : truth.select(1, 0);
    };
    const Ref running = bits(own);
    return idle.constant() == 0 ? running : running | (idle & ~bits(b.boolean(true)));
}

Ref own_bit(Builder& b, Ref low, Ref high) {
    const Ref lane = wave_lane(b);
    const Ref word = lane.ult(32).select(low, high);
    return (word >> (lane & 31) & 1).ne(0);
}

}  // namespace

Masks::Masks(const Program& program) : program_(program), form_(program.modes.exec_form) {
    if (program.modes.wave_size != 64) return;
    for (const BlockId id : program.order) {
        for (const Value phi : program.each(program.blocks[id].phis))
            if (program[phi].flags & flag::uniform) judge(phi);
        for (const Value value : program.each(program.blocks[id].body))
            if (program[value].family() == Family::mask) judge(value);
    }
    std::ranges::sort(uniform_);
    if (looks_at_others_ && form_ == ExecForm::one_lane) form_ = ExecForm::whole_wave;
    // A workgroup's waves are cut from its threads, so the last may well have idle lanes.
    if (form_ == ExecForm::whole_wave && (looks_at_idle_ || program.stage == Stage::compute))
        form_ = ExecForm::all_lanes;
}

bool Masks::varies(Value value, BlockId block) const {
    if (!divergence_) divergence_.emplace(program_, Divergence::Among::together);
    return divergence_->varies_in(value, block);
}

// Whether a lane's number comes from searching a mask, in which only this lane can be on.
bool Masks::is_own_lane(Value lane, unsigned depth) const {
    const Inst& inst = program_[lane];
    if (inst.op == Op::MaskWord) return program_.constant(inst.args[1]) == 0;
    if (depth > 8 || inst.op == Op::Phi || !inst.is_pure() || inst.count == 0) return false;
    return std::ranges::all_of(program_.operands(inst), [&](Value part) {
        return program_.is(part, Op::Const) || is_own_lane(part, depth + 1);
    });
}

void Masks::judge(Value value) {
    const Inst& inst = program_[value];
    const bool are_fixed = program_.modes.has_fixed_lanes;
    const bool is_first_form = form_ == ExecForm::one_lane;
    const bool in_quads = are_fixed && program_.stage != Stage::compute;
    has_masks_ |= inst.op != Op::Phi;
    switch (inst.op) {
        case Op::Phi: looks_at_others_ |= is_first_form && varies(value, inst.block); break;
        case Op::Uniform: looks_at_others_ |= are_fixed && inst.imm == 0 && varies(inst.args[0], inst.block); break;
        case Op::MaskWord: looks_at_others_ |= are_fixed; break;
        case Op::OwnBit: looks_at_others_ |= in_quads; break;
        case Op::WriteLane:
            looks_at_others_ |= in_quads;
            looks_at_idle_ = true;
            break;
        case Op::IdleResults: looks_at_others_ = looks_at_idle_ = true; break;
        case Op::IdleLanesOn:
            if (program_.constant(inst.args[0]) == 0) break;
            looks_at_others_ |= inst.imm != 0;
            looks_at_idle_ = true;
            break;
        case Op::ReadLane: {
            if (!is_first_form && inst.imm == 0 && !varies(inst.args[0], inst.block)) return uniform_.push_back(value);
            const auto lane = program_.constant(inst.args[1]);
            looks_at_others_ |= are_fixed || inst.imm != 0 || (lane ? *lane != 0 : !is_own_lane(inst.args[1]));
            looks_at_idle_ |= lane || inst.imm != 0;
            break;
        }
        case Op::Vote:
        case Op::QuadAny:
            if (!are_fixed && is_first_form && inst.op == Op::Vote) break;
            if (!varies(inst.args[0], inst.block)) {
                uniform_.push_back(value);
            } else {
                looks_at_others_ |= inst.op == Op::Vote;
            }
            break;
        default: break;
    }
}

Value Masks::lowered(Builder& b, Value value) const {
    const Inst inst = program_[value];
    const Ref x = b.ref(inst.args[0]);
    const Ref y = b.ref(inst.args[1]);
    const bool is_whole = form_ != ExecForm::one_lane;
    if (std::ranges::binary_search(uniform_, value)) return x;
    switch (inst.op) {
        case Op::MaskWord: return mask_word(b, x, y, inst.imm);
        case Op::OwnBit: return own_bit(b, x, y);
        case Op::IdleBits: return b.pack(x, y);
        case Op::IdleResults: return b.constant(inst.type, 0);
        case Op::IdleLanesOn: return {};
        case Op::Vote: return is_whole ? b(Op::Any, {x}) : x;
        case Op::QuadAny: return x.constant() ? x : any_in_quad(b, x);
        case Op::ReadLane: return is_whole ? b(Op::Shuffle, {x, y}) : x;
        case Op::WriteLane: return wave_lane(b).eq(inst.imm).select(y, x);
        default: return x;
    }
}

bool Masks::lower(Builder& b) const {
    if (!has_masks_) return false;
    using enum Op;
    b.replace_all({MaskWord, OwnBit, IdleBits, IdleResults, IdleLanesOn, Vote, QuadAny, Uniform, ReadLane, WriteLane},
                  [&](Value value) { return lowered(b, value); });
    return true;
}

}  // namespace dragoman::waves
