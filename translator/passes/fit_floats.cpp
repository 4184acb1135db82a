#include "ir/floats.hpp"
#include "passes/passes.hpp"
#include "passes/soft_float.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

// Whether the result depends on rounding or on denormals.
bool is_inexact(Op op, Flags flags) {
    return op >= Op::FAdd && op <= Op::SToF && op != Op::FNeg && op != Op::FAbs && !(flags & flag::relaxed);
}

// Of such an operation, the width of the floats that it takes. Else 0.
unsigned float_width(const Program& program, const Inst& inst) {
    if (!is_inexact(inst.op, inst.flags)) return 0;
    return width(info(inst.op).operand(0) == 'f' ? program[inst.args[0]].type : inst.type);
}

class Fitter {
public:
    Fitter(Builder& builder, const Host& target)
        : b(builder), program(builder.program), host(target), is_exact(wants_exact_floats(program, host)) {}

    void run() {
        survey();
        // One mode serves the whole program. Flushing by hand costs far less than keeping by hand.
        Modes& modes = program.modes;
        if (modes.any_denormals32) keeping &= ~32U;
        if (keeping & 32 && host.has(Feature::shaderDenormPreserveFloat32)) {
            modes.denormals32 = Denormals::keep;
        } else if (flushing & 32 && !(keeping & 32) && host.has(Feature::shaderDenormFlushToZeroFloat32)) {
            modes.denormals32 = Denormals::flush;
        }
        if (keeping & 64 && host.has(Feature::shaderDenormPreserveFloat64)) modes.denormals64 = Denormals::keep;
        kept = host.kept_denormals | (modes.denormals32 == Denormals::keep ? 32 : 0) |
               (modes.denormals64 == Denormals::keep ? 64 : 0);
        if (modes.any_denormals32) kept |= 32;
        if (needs_work) b.rewrite([&](Value value) { return visit(value); });
    }

private:
    void note(Op op, Flags flags, unsigned bits) {
        if (op < Op::UToF) (flags & flag::flush ? flushing : keeping) |= bits;
        needs_work |= is_exact || flags & flag::rounding || (op == Op::FRound && bits == 64);
    }

    void survey() {
        const Census& census = program.census();
        if (census.has(Type::b16) || census.has(Type::b64)) {
            for (const Inst& inst : program.insts)
                if (const unsigned bits = float_width(program, inst)) note(inst.op, inst.flags, bits);
            return;
        }
        for (auto number = static_cast<unsigned>(Op::FAdd); number <= static_cast<unsigned>(Op::SToF); ++number) {
            const auto op = static_cast<Op>(number);
            for (uint32_t sets = census.flag_sets(op); sets != 0; sets &= sets - 1)
                if (const auto flags = static_cast<Flags>(std::countr_zero(sets)); is_inexact(op, flags))
                    note(op, flags, 32);
        }
    }

    bool loses_denormals(unsigned bits) const { return is_exact && bits != 16 && !(kept & bits); }

    Ref flushed(Value value) {
        if (value.id < is_flushed.size() && is_flushed[value.id]) return b.ref(value);
        const Ref result = flush_denormal(b.ref(value));
        is_flushed.resize(program.insts.size());
        is_flushed[result.id] = true;
        return result;
    }

    Value visit(Value value) {
        Inst inst = program[value];
        const unsigned bits = float_width(program, inst);
        if (bits == 0 || components(program[inst.args[0]].type) > 1) return value;
        const bool asks_flush = inst.flags & flag::flush;
        const bool flushes =
            is_exact && asks_flush && bits != 16 && !(bits == 32 && program.modes.denormals32 == Denormals::flush);
        for (size_t i = 0; flushes && i < inst.count; ++i)
            if (info(inst.op).operand(i) == 'f') inst.args[i] = flushed(inst.args[i]);
        Value result = emulate(inst, bits, !asks_flush && loses_denormals(bits));
        if (!flushes) return result ? result : value;
        if (!result) result = b.emit(inst.op, inst.type, std::span(inst.args).first(inst.count), inst.imm, inst.flags);
        return inst.type == Type::b1 || inst.type == Type::b16 ? result : flushed(result);
    }

    // None where the host's own operation is right.
    Value emulate(const Inst& inst, unsigned bits, bool by_hand) {
        const Flags rounding = inst.flags & flag::rounding;
        const Ref x = b.ref(inst.args[0]);
        const Ref y = b.ref(inst.args[1]);
        const auto fma = [&](Ref factor, Ref addend) -> Value {
            if (rounding == 0 && !by_hand && !(inst.op == Op::FFma && is_exact && !host.fuses_fma && bits != 16))
                return {};
            if (bits == 16) fail_at(inst.origin, "16-bit arithmetic can only round to nearest");
            return bits == 32 ? soft_fma32(x, factor, addend, rounding, by_hand)
                              : soft_fma64(x, factor, addend, rounding);
        };
        switch (inst.op) {
            case Op::FAdd: return fma({}, y);
            case Op::FSub: return fma({}, b(Op::FNeg, {y}));
            case Op::FMul: return fma(y, {});
            case Op::FFma: return fma(y, b.ref(inst.args[2]));
            case Op::FConvert:
                return convert(x, inst.type, rounding, !(inst.flags & flag::flush) && loses_denormals(32));
            case Op::UToF:
            case Op::SToF: return rounding ? integer_to_float(x, inst.op == Op::SToF, inst.type, rounding) : Value{};
            case Op::FRound: return bits == 64 ? round_double(x) : Value{};
            case Op::FTrunc:
            case Op::FFloor:
            case Op::FCeil:
                if (bits == 64 && is_exact) return cut_double(x, inst.op);
                [[fallthrough]];
            default: return by_hand ? with_denormals(inst, x, y) : Value{};
        }
    }

    Value convert(Ref x, Type to, Flags rounding, bool by_hand) {
        if (to == Type::b16)
            return rounding ? to_half(x.type() == Type::b64 ? narrow(x, rounding, false) : x, rounding).half(0)
                            : Value{};
        if (x.type() == Type::b16 || (rounding == 0 && !by_hand)) return {};
        return to == Type::b64 ? widen(x, by_hand) : narrow(x, rounding, by_hand);
    }

    // Lavapipe's RoundEven is wrong for doubles. From 2^52 on, all are whole.
    Ref round_double(Ref x) {
        const Ref limit = b.real(Type::b64, 0x1p52);
        const Ref size = b(Op::FAbs, {x});
        const Ref whole = b(Op::FSub, {b(Op::FAdd, {size, limit}), limit});
        const Ref high = whole.half(1);
        const Ref low = whole.half(0);
        const Ref rounded = b.pack(low, high | (x.half(1) & 0x80000000));
        return b.fcmp(less, size, limit).pick(rounded, x);
    }

    // Lavapipe's other roundings leave doubles above 2^24 as they are.
    Ref cut_double(Ref x, Op op) {
        const Ref exponent = x.half(1).field(20, 11);
        const Ref fraction = b.u64(low_mask(52)) >> (exponent - 1023).with(Op::UMin, 52);
        const Ref whole = x & ~exponent.ult(1023).pick(b.u64(low_mask(63)), fraction);
        if (op == Op::FTrunc) return whole;
        const Ref is_negative = x.half(1).slt(0);
        const Ref is_cut = whole.ne(x);
        const Ref moves = is_cut & (op == Op::FFloor ? is_negative : ~is_negative);
        return moves.pick(b(Op::FAdd, {whole, b.real(Type::b64, op == Op::FFloor ? -1 : 1)}), whole);
    }

    // The operations that only need to tell a denormal from zero and from another.
    Value with_denormals(const Inst& inst, Ref x, Ref y) {
        const bool is_double = x.type() == Type::b64;
        const uint64_t least_normal = uint64_t{1} << (is_double ? 52 : 23);
        const uint64_t size_mask = low_mask(is_double ? 63 : 31);
        const auto is_tiny = [&](Ref number) { return (number & size_mask).ult(least_normal); };
        // Makes a denormal one of the least normal numbers, in the same order.
        const auto raised = [&](Ref number, Ref when) {
            const Ref larger = number | least_normal;
            return (when & (number & size_mask).ne(0)).pick(larger, number);
        };
        const auto holds = [&](uint32_t relation, Ref left, Ref right) {
            const Ref left_is_tiny = is_tiny(left);
            const Ref both = left_is_tiny & is_tiny(right);
            const Ref first = raised(left, both);
            return b.fcmp(relation, first, raised(right, both));
        };
        switch (inst.op) {
            case Op::FCmp: return holds(inst.imm, x, y);
            case Op::FMin:
            case Op::FMax: {
                const Ref wins = holds(inst.op == Op::FMin ? less : greater, x, y);
                return (wins | is_nan(y)).pick(x, y);
            }
            case Op::FSaturate: {
                const Ref plain = b(Op::FSaturate, {x});
                return x.ult(least_normal).pick(x, plain);
            }
            case Op::FFloor:
            case Op::FCeil: return b(inst.op, {raised(x, is_tiny(x))});
            default: return {};
        }
    }

    Builder& b;
    Program& program;
    const Host& host;
    bool is_exact;
    unsigned keeping = 0;  // widths, ored
    unsigned flushing = 0;
    bool needs_work = false;
    unsigned kept = 0;             // the widths whose denormals the host keeps, ored
    std::vector<bool> is_flushed;  // by value
};

}  // namespace

void fit_floats(Builder& b, const Host& host) { Fitter(b, host).run(); }

}  // namespace dragoman::passes
