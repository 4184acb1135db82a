// Registers, constants, and the modifiers around an instruction's operands.
#include "gcn/lifter.hpp"
#include "lower/floats.hpp"

namespace dragoman::gcn {
namespace {

constexpr unsigned dx10_clamp_bit = 8, ieee_bit = 9;
constexpr uint32_t flushes_results = 1, flushes_sources = 2, keeps_denormals = 3;

double inline_float(uint32_t code) {
    static constexpr std::array sizes{0.5, 1.0, 2.0, 4.0};
    return sizes[(code - operand::one_half) / 2] * (code % 2 ? -1 : 1);
}

uint32_t denormal_mode(uint32_t mode, Type type) { return field(mode, type == Type::b64 ? 6 : 4, 2); }

}  // namespace

Ref Lifter::scc() { return state_[slot::scc] ? b.ref(b.known(force(state_[slot::scc]))) : b.undef(Type::b1); }

Value Lifter::read_any(uint32_t code) {
    using namespace operand;
    if (code == literal) return b.u32(in->literal);
    if (code >= v0) {
        if (code >= end) refuse("the operand runs past v255");
        const Value value = get(slot::of(code));
        return is_merged(value) ? narrow(value, b.guard()) : value;
    }
    if (is_scalar_register(code)) return get(code);
    if (code >= zero && code <= last_positive) return b.u32(code - zero);
    if (code > last_positive && code <= last_negative) return b.u32(last_positive - code);
    if (code >= one_half && code <= minus_four) return b.f32(static_cast<float>(inline_float(code)));
    if (code == vccz || code == execz) return any(read_pair(code == vccz ? vcc : operand::exec)).select(0, 1);
    if (code == operand::scc) return scc().select(1, 0);
    if (code == lds_direct && in->row().encoding >= Encoding::vop2) return read_lds_direct(*this);
    refuse("{}", code < m0 ? "the trap handler's registers are not supported" : "an operand is reserved");
}

Ref Lifter::read_whole(uint32_t code) {
    if (code < operand::v0 || code >= operand::end) return read(code);
    Value value = get(slot::of(code));
    while (program.is(value, Op::Select) && is(arg(value, 0), Guest::quad_any) &&
           (implies(b.guard(), arg(value, 0), true) || implies(b.guard(), arg(arg(value, 0), 0), true)))
        value = arg(value, 1);
    return b.ref(value);
}

Pair Lifter::read_pair(uint32_t code, bool is_signed) {
    using namespace operand;
    if (code >= one_half && code <= minus_four)
        return {b.u32(0), b.u32(static_cast<uint32_t>(std::bit_cast<uint64_t>(inline_float(code)) >> 32))};
    const Ref low = read(code);
    if (code < zero || code >= v0) return {low, read(code + 1)};
    return {low, is_signed || code <= last_negative ? low.sar(31) : b.u32(0)};
}

void Lifter::write_any(uint32_t code, Value value) {
    if (code >= operand::v0) {
        if (code >= operand::end) refuse("the result runs past v255");
        const uint32_t where = slot::of(code);
        if (b.guard() == ir::yes) return set(where, value);
        const Value old = get(where);
        return set(where, b.select(b.guard(), value, program.is(old, Op::Phi) ? narrow(old, ~b.guard()) : old));
    }
    if (!operand::is_scalar_register(code))
        refuse("{}", code < operand::m0 ? "the trap handler's registers are not supported"
                                        : "the result's register is reserved");
    const bool may_skip = state_[slot::vskip] != ir::no && in->row().encoding >= Encoding::vop2;
    if (may_skip) {
        const Ref skips = get(slot::vskip);
        const Ref old = get(code);
        value = b.select(skips, old, force(value));
    }
    state_[code] = value;
}

void Lifter::write(uint32_t code, Pair value) {
    write(code, value.low);
    write(code + 1, value.high);
}

uint32_t Lifter::mode() {
    const auto bits = get(slot::mode).constant();
    if (!bits) refuse("the float mode depends on values known only at run time");
    return static_cast<uint32_t>(*bits);
}

void Lifter::note_mode() {
    constexpr std::array<Flags, 4> roundings{0, ir::flag::up, ir::flag::down, ir::flag::to_zero};
    const auto bits = get(slot::mode).constant();
    mode_ = {.of = state_[slot::mode], .is_known = bits.has_value(), .flushes_one_side = !bits};
    for (const Type type : {Type::b32, Type::b64}) {
        const uint32_t denormals = denormal_mode(static_cast<uint32_t>(bits.value_or(0)), type);
        mode_.flushes_one_side |= denormals == flushes_results || denormals == flushes_sources;
        mode_.flags[type == Type::b64] =
            roundings[field(bits.value_or(0), type == Type::b64 ? 2 : 0, 2)] | (denormals == 0 ? ir::flag::flush : 0);
    }
}

Ref Lifter::modified_source(size_t index) {
    const uint32_t code = in->source[index];
    const char letter = in->row().shape[index + 1];
    if (letter == 'k') return b.u32(static_cast<uint32_t>(sign_extend(in->bits, 16)));
    if (letter != 'f' && letter != 'd' && letter != 'h') return read(code);
    Ref value = letter != 'd'              ? read(code)
                : code == operand::literal ? b.u64(uint64_t{in->literal} << 32)
                                           : read_pair(code).packed();
    if (letter == 'h') value = code >= operand::one_half && code <= operand::minus_four ? value : ir::from_half(value);
    if (in->abs >> index & 1) value = b(Op::FAbs, {value});
    if (in->neg >> index & 1) value = b(Op::FNeg, {value});
    if (in->name == Name::v_cndmask_b32 || denormal_mode(mode(), value.type()) != flushes_sources) return value;
    return ir::flush_denormal(value);
}

void Lifter::put_modified(Ref value) {
    const char letter = in->row().shape[0];
    if (letter == 'f' || letter == 'd' || letter == 'h') {
        const uint32_t bits = mode();
        const Type type = value.type();
        const uint32_t denormals = denormal_mode(bits, type);
        // The hardware ignores the output modifier in IEEE mode, and where results keep their denormals.
        if (in->omod && !field(bits, ieee_bit, 1) && denormals != keeps_denormals && denormals != flushes_sources) {
            constexpr std::array factors{1.0, 2.0, 4.0, 0.5};
            value = b(Op::FMul, {value, b.float_constant(type, factors[in->omod])}, float_flags(type));
        }
        if (denormals == flushes_results) value = ir::flush_denormal(value);
        if (in->clamp) {
            const Ref clamped = b(Op::FSaturate, {value}, float_flags(type) & ir::flag::flush);
            value = field(bits, dx10_clamp_bit, 1) ? clamped : ir::is_nan(value).select(value, clamped);
        }
        if (letter == 'h') value = ir::to_half(value, float_flags(Type::b32));
        if (letter == 'd') return put(Pair{value.half(0), value.half(1)});
    }
    write(in->result, value);
}

}  // namespace dragoman::gcn
