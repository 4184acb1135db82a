#include "gcn/lift/register_file.hpp"

#include <algorithm>

namespace dragoman::gcn {
namespace {

constexpr size_t most_lazies = size_t{1} << 22;

Ref mask_word(Mask mask, uint32_t which) {
    return mask.own.builder->emit(Op::MaskWord, Type::b32, {mask.own, mask.idle.half(which)}, which);
}

// Whether idle bits are 0, if those are that come round a loop or out of a lane.
bool seem_off(const ir::Program& program, Value idle, unsigned depth = 0) {
    const ir::Inst& inst = program[idle];
    const auto is_off = [&](Value part) { return !part || depth == 4 || seem_off(program, part, depth + 1); };
    switch (inst.op) {
        case Op::Const: return inst.constant() == 0;
        case Op::Undef: return true;
        case Op::IdleBits: return program.is(inst.args[0], Op::ReadLane);
        case Op::And: return is_off(inst.args[0]) || is_off(inst.args[1]);
        case Op::Select: return is_off(inst.args[1]) && is_off(inst.args[2]);
        case Op::Or:
        case Op::Xor:
        case Op::Phi: return inst.count > 4 || std::ranges::all_of(program.operands(inst), is_off);
        default: return false;
    }
}

// Round a loop, idle bits are a phi of zeros, which only a later pass can see. To spare all that follows the doubt,
// they are taken for zero here. If they are not, waves::Masks has the program lifted with all lanes running.
void assume_off(Ref idle) {
    Builder& b = *idle.builder;
    const Builder::Detour unguarded(b, b.block());
    b.emit(Op::IdleLanesOn, Type::none, {idle}, 1);
}

}  // namespace

Ref any_of(Mask mask) {
    if (!seem_off(mask.idle.builder->program, mask.idle)) return mask_words(mask).is_not_zero();
    if (!mask.idle.constant()) assume_off(mask.idle);
    return (*mask.own.builder)(Op::Vote, {mask.own});
}

Mask mask_of(Pair words) {
    Builder& b = *words.low.builder;
    return {b(Op::OwnBit, {words.low, words.high}), b.emit(Op::IdleBits, Type::b64, {words.low, words.high})};
}

Pair mask_words(Mask mask) { return {mask_word(mask, 0), mask_word(mask, 1)}; }

RegisterFile::RegisterFile(Builder& builder, const Flow& its_flow)
    : b(builder), program(builder.program), flow(its_flow), holds_after_(its_flow.blocks.size()) {
    lazies_.push_back({});
    b.variables.force = [this](uint32_t lazy, uint32_t variable) { return force(lazy, variable); };
    const bool has_loops = program.has_loops();
    if (has_loops) b.variables.forecast(forecast_writes(flow, program));
    // A workgroup's waves are a given, so a scalar there must not depend on the way that one lane took.
    if (program.stage != Stage::compute || program.modes.exec_form != ir::ExecForm::one_lane) return;
    b.variables.uniform = ir::Variables::Set().set() >> (b.variables.uniform.size() - variable::alive);
    watches_loops_ = has_loops;
}

void RegisterFile::enter_block() {
    holds_ = {};
    for (const BlockId source : program.blocks[b.block()].predecessors) {
        if (!program.has_edge(source, b.block())) continue;
        holds_.integers |= holds_after_[source].integers;
        holds_.masks |= holds_after_[source].masks;
    }
    running_ = {};
    assumed_off_ = {};
}

// Lanes leave a loop one by one, each with what the loop had written by then, where the wave has only the last value.
Ref RegisterFile::scalar(uint32_t variable, Type type) {
    const Ref value = get(variable, type);
    if (const ir::Inst& word = program[value]; word.op == Op::MaskWord && !program.modes.has_fixed_lanes)
        return b.emit(Op::MaskWord, type, {b.known(word.args[0]), word.args[1]}, word.imm);
    if (!watches_loops_ || program[value].count == 0 || program[value].family() == ir::Family::mask) return value;
    const flow::Loops& nest = program.loops();
    return nest.contains(nest.loop_of[program[value].block], b.block()) ? value : b.emit(Op::Uniform, type, {value});
}

Holds RegisterFile::holds_of(Value word, unsigned depth) const {
    const ir::Inst& inst = program[word];
    switch (inst.op) {
        case Op::Const: return {.integer = inst.constant() != 0 && inst.constant() != UINT32_MAX};
        case Op::MaskWord: return {.mask = true};
        case Op::Undef:
        case Op::ReadLane: return {};  // compilers park both kinds
        case Op::Select:
        case Op::Phi:
        case Op::Uniform: {
            if (depth == 3 || inst.count > 3) return {.integer = true};
            Holds all;
            for (const Value part : program.operands(inst).subspan(inst.op == Op::Select ? 1 : 0))
                if (part) all = all | holds_of(part, depth + 1);
            return all;
        }
        default: return {.integer = true};
    }
}

Holds RegisterFile::holds(uint32_t code) const {
    return {holds_.integers[code] || holds_.integers[code + 1], holds_.masks[code] || holds_.masks[code + 1]};
}

void RegisterFile::note(uint32_t code, Holds given) {
    holds_.integers[code] = given.integer;
    holds_.masks[code] = given.mask;
    if (code >= operand::exec) running_ = {};
}

void RegisterFile::set_sgpr(uint32_t code, Value value) {
    b.variables.write(code, b.block(), value);
    const bool wakes_idle_lanes = code >= operand::exec && program.constant(value).value_or(0) != 0;
    note(code, wakes_idle_lanes ? Holds{.integer = true} : holds_of(value));
    if (!has_mask_view(code)) return;
    b.variables.write_lazy(variable::first_own_bit + code / 2, b.block(), from_words);
    b.variables.write_lazy(variable::first_idle + code / 2, b.block(), from_words);
}

uint32_t RegisterFile::add_lazy(LazyBit bit, Value idle) {
    if (lazies_.size() == most_lazies)
        fail_at(b.origin, "the shader's flags are more than the limit of {}", most_lazies);
    lazies_.push_back({bit, idle, b.origin});
    return size32(lazies_) - 1;
}

Value RegisterFile::force(uint32_t lazy, uint32_t variable) {
    if (lazy == from_words) {
        const uint32_t code = 2 * ((variable - variable::first_own_bit) % 64);
        const std::array<Value, 2> words{get(code, Type::b32), get(code + 1, Type::b32)};
        return variable < variable::first_idle ? b.emit(Op::OwnBit, Type::b1, words)
                                               : b.emit(Op::IdleBits, Type::b64, words);
    }
    const auto [bit, idle, origin] = lazies_[lazy];
    b.origin = origin;
    const Ref truth = bit.make ? bit.make(b.ref(bit.x), b.ref(bit.y), b.ref(bit.z)) : b.ref(bit.x);
    return variable < variable::scc ? mask_word({truth, b.ref(idle)}, variable % 2) : truth;
}

void RegisterFile::set_mask(uint32_t code, LazyBit own, Ref idle) {
    const uint32_t lazy = add_lazy(own, idle);
    const bool wakes_idle_lanes = code == operand::exec && idle.constant().value_or(0) != 0;
    for (const uint32_t word : {code, code + 1}) {
        b.variables.write_lazy(word, b.block(), lazy);
        note(word, {.integer = wakes_idle_lanes, .mask = true});
    }
    if (!has_mask_view(code)) return;
    own.make ? b.variables.write_lazy(variable::first_own_bit + code / 2, b.block(), lazy)
             : set(variable::first_own_bit + code / 2, own.x);
    set(variable::first_idle + code / 2, idle);
}

void RegisterFile::add_mask_view(uint32_t code, Mask mask, Holds given) {
    set(variable::first_own_bit + code / 2, mask.own);
    set(variable::first_idle + code / 2, mask.idle);
    given.integer |= code == operand::exec && mask.idle.constant().value_or(0) != 0;
    note(code, given);
    note(code + 1, given);
}

Ref RegisterFile::own_bit(uint32_t code) {
    if (!has_mask_view(code)) return mask_of({sgpr(code), sgpr(code + 1)}).own;
    return b.ref(b.known(get(variable::first_own_bit + code / 2, Type::b1)));
}

Mask RegisterFile::mask(uint32_t code) {
    if (!has_mask_view(code)) return mask_of({sgpr(code), sgpr(code + 1)});
    const Mask mask{own_bit(code), get(variable::first_idle + code / 2, Type::b64)};
    if (code != operand::exec || mask.idle.constant() || holds(code).integer || !seem_off(program, mask.idle))
        return mask;
    if (std::exchange(assumed_off_, mask.idle) != mask.idle) assume_off(mask.idle);
    return {mask.own, b.u64(0)};
}

const Mask& RegisterFile::find_running() {
    const Builder::Detour unguarded(b, b.block());
    running_ = mask(operand::exec);
    if (flow.may_skip) running_.own = running_.own & ~skips();
    // In a workgroup, idle lanes run as soon as anything can tell.
    if (program.stage == Stage::compute || program.modes.runs_idle_lanes()) running_.idle = b.u64(0);
    if (program.modes.exec_form == ir::ExecForm::whole_wave && running_.idle.constant() != 0)
        b.emit(Op::IdleLanesOn, Type::none, {running_.idle});
    return running_;
}

}  // namespace dragoman::gcn
