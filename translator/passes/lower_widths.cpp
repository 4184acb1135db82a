// On a host without them, a 64-bit value becomes two words and a 16-bit one the low half of a word. What has no cheap,
// exact form of that kind is left on the whole values, and the emitter then names the feature that it needs.
#include <algorithm>

#include "lower/floats.hpp"
#include "lower/memory.hpp"
#include "passes/passes.hpp"
#include "passes/word_pairs.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

class Lowering {
public:
    Lowering(Builder& builder, const Host& target) : b(builder), program(builder.program), host(target) {}

    bool is_lowered(Type type) const {
        if (type == Type::b64) return !host.has(Feature::shaderInt64);
        return type == Type::b16 && !(host.has(Feature::shaderInt16) && host.has(Feature::shaderFloat16));
    }

    void run() {
        std::vector<Value> phis;
        for (const BlockId id : program.order)
            for (const Value phi : program.each(program.blocks[id].phis))
                if (is_lowered(program[phi].type)) phis.push_back(phi);
        for (const Value phi : phis) {
            b.origin = program[phi].origin;
            const auto word = [&] { return b.phi(Type::b32, program[phi].block); };
            record(phi) = {{word(), program[phi].type == Type::b64 ? word() : Ref{}}};
        }
        b.rewrite([&](Value value) { return visit(value); });
        for (const Value phi : phis)
            for (uint32_t i = 0; i < program[phi].count; ++i) {
                const auto [low, high] = parts(program.operand(phi, i));
                const Pair own = parts(phi);
                program.operands(program[own.low])[i] = low;
                if (own.high) program.operands(program[own.high])[i] = high;
            }
    }

private:
    struct Record {
        Pair parts;
        bool stays = false;  // the value itself is still computed
    };

    Record& record(Value value) {
        if (value.id >= records.size()) records.resize(2 * program.insts.size());
        return records[value.id];
    }

    // Of a value of any width; one that is not lowered is its own low word.
    Pair parts(Value value) {
        const Inst inst = program[value];
        if (!is_lowered(inst.type)) return {b.ref(value)};
        if (inst.op != Op::Const && inst.op != Op::Undef) return record(value).parts;
        return {b.u32(inst.args[0].id), b.u32(inst.args[1].id)};
    }

    Value whole(Value value) {
        const Type type = program[value].type;
        if (!is_lowered(type) || !program[value].count || record(value).stays) return value;
        // Folding would make arithmetic on the whole value of that on its parts.
        const Ref low = b(Op::Opaque, {parts(value).low});
        if (type == Type::b64) return b.pack(low, parts(value).high);
        return host.has(Feature::shaderFloat16) ? low.half(0) : low.resize(type);
    }

    // The instructions that give lowered values are left where they are, for eliminate_dead_code().
    Value visit(Value value) {
        inst = program[value];
        const auto given = program.unguarded(program[value]);
        args.assign(given.begin(), given.end());
        inst.flags = inst.own_flags();
        const auto has = [&](Type type) {
            return is_lowered(type) && (inst.type == type || std::ranges::any_of(args, [&](Value arg) {
                                            return program[arg].type == type;
                                        }));
        };
        if (!has(Type::b16) && !has(Type::b64)) {
            const bool may_fold = inst.op == Op::Extract || (!args.empty() && program.is(args[0], Op::Const));
            return may_fold ? b.refold(value) : value;
        }
        Pair result = moved();
        if (!result.low) result = has(Type::b16) ? on_halves() : on_pairs();
        if (!result.low) return kept();
        if (!is_lowered(inst.type)) return result.low;
        record(value).parts = result;
        return value;
    }

    Ref again(Type type) { return b.emit(inst.op, type, args, inst.imm, inst.flags); }

    Value kept() {
        for (Value& arg : args) arg = whole(arg);
        const Ref made = again(inst.type);
        if (!is_lowered(inst.type) || record(made).stays) return made;
        Pair split;
        if (inst.type == Type::b64) {
            split = {made.half(0), made.half(1)};
        } else {
            split.low =
                host.has(Feature::shaderFloat16) ? b.pack(made, b.constant(Type::b16, 0)) : made.resize(Type::b32);
        }
        record(made) = {split, true};
        return made;
    }

    // Operations that only move bits. Here and below, no result means that there is no lowered form.
    Pair moved() {
        switch (inst.op) {
            case Op::Select:
            case Op::Opaque:
            case Op::QuadSwap:
            case Op::QuadBroadcast:
            case Op::ReadFirst:
            case Op::Shuffle: {
                const std::vector<Value> given = args;
                const auto on = [&](Ref Pair::* part) {
                    for (size_t i = 0; i < args.size(); ++i)
                        if (is_lowered(program[given[i]].type)) args[i] = parts(given[i]).*part;
                    return again(is_lowered(inst.type) ? Type::b32 : inst.type);
                };
                return {on(&Pair::low), inst.type == Type::b64 ? on(&Pair::high) : Ref{}};
            }
            case Op::Pack: {
                const Pair both{parts(args[0]).low, parts(args[1]).low};
                return inst.type == Type::b64 ? both : Pair{both.low | both.high << 16};
            }
            case Op::Unpack: return {b.vector({parts(args[0]).low, parts(args[0]).high})};
            case Op::Extract:
                if (!program.is(args[0], Op::Unpack)) return {};
                return {b.ref(program[args[0]].args[0]).field(16 * inst.imm, 16)};
            case Op::ZeroExtend:
            case Op::SignExtend: {
                const bool is_signed = inst.op == Op::SignExtend;
                const Ref word = integer(args[0], is_signed);
                if (inst.type == Type::b16) return {is_lowered(inst.type) ? word & 0xffff : word.resize(inst.type)};
                if (!is_lowered(inst.type)) return {word.resize(inst.type, is_signed)};
                return {word, is_signed ? word.sar(31) : b.u32(0)};
            }
            default: return {};
        }
    }

    // An integer's low word.
    Ref integer(Value value, bool is_signed) {
        const Ref word = parts(value).low.resize(Type::b32);
        return is_signed && program[value].type == Type::b16 ? word.field(0, 16, true) : word;
    }

    // A float has more than twice a half's digits, so rounding a second time gives what rounding once would.
    Pair on_halves() {
        if (inst.op == Op::FNeg) return {parts(args[0]).low ^ 0x8000};
        if (inst.op == Op::FAbs) return {parts(args[0]).low & 0x7fff};
        const auto is_other = [&](Type type) { return type == Type::b64 || components(type) > 1; };
        const bool is_arithmetic = info(inst.op).is_arithmetic && inst.op != Op::UMulHigh && inst.op != Op::SMulHigh;
        if (!is_arithmetic || is_other(inst.type) || is_other(program[args[0]].type)) return {};
        static constexpr std::array signed_ops{Op::SDiv, Op::SRem, Op::IAbs, Op::SMin, Op::SMax, Op::Sar, Op::SToF};
        const bool reads_signs = inst.op == Op::ICmp ? inst.imm & is_signed : std::ranges::count(signed_ops, inst.op);
        for (size_t i = 0; i < args.size(); ++i) {
            if (program[args[i]].type != Type::b16) continue;
            const bool is_float = info(inst.op).operand(i) == 'f';
            args[i] = is_float ? from_half(parts(args[i]).low) : integer(args[i], reads_signs);
        }
        const Ref word =
            inst.op == Op::FConvert ? b.ref(args[0]) : again(inst.type == Type::b16 ? Type::b32 : inst.type);
        if (inst.type != Type::b16) return {word};
        return {info(inst.op).result == 'f' ? to_half_by_hand(word) : word & 0xffff};
    }

    Pair on_pairs() {
        if (inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::Atomic) return in_memory();
        if (args.empty()) return {};
        const Pair x = parts(args[0]);
        if (inst.op == Op::UToF || inst.op == Op::SToF)
            return {inst.type == Type::b32 ? pair_to_float(x, inst.op == Op::SToF) : Ref{}};
        if (inst.op == Op::FToU || inst.op == Op::FToS)
            return program[args[0]].type == Type::b32 ? float_to_pair(x.low, inst.op == Op::FToS) : Pair{};
        if (!x.high) return {};
        const Pair y = args.size() > 1 ? parts(args[1]) : Pair{};
        return inst.op == Op::ICmp ? Pair{compare(inst.imm, x, y)} : compute_pair(inst.op, x, y);
    }

    // An address becomes a vector of its words.
    Pair in_memory() {
        const Pair place = parts(args[1]);
        const Type type = element_type(program, inst);
        if (type == Type::b64 && inst.op == Op::Atomic) return {};
        if (type != Type::b64) {
            args[1] = b.vector({place.low, place.high});
            return {again(inst.type)};
        }
        const Pair stored = inst.op == Op::Store ? parts(args[2]) : Pair{};
        const auto access = [&](uint32_t word, Ref value) {
            // A 64-bit access is aligned, so nothing carries.
            args[1] = place.high ? b.vector({place.low + 4 * word, place.high}) : place.low * 2 + word;
            if (value) args[2] = value;
            return again(value ? Type::none : Type::b32);
        };
        return {access(0, stored.low), access(1, stored.high)};
    }

    Builder& b;
    Program& program;
    const Host& host;
    std::vector<Record> records;  // by value
    // The instruction in hand, without its guard.
    Inst inst;
    std::vector<Value> args;
};

}  // namespace

void lower_widths(Builder& b, const Host& host) {
    Lowering lowering(b, host);
    const auto needs = [&](Type type) { return lowering.is_lowered(type) && b.program.summary().has(type); };
    if (needs(Type::b16) || needs(Type::b64)) lowering.run();
}

}  // namespace dragoman::passes
