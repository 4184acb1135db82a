#include "gcn/lift/operands.hpp"

#include "gcn/lift/sub_dwords.hpp"
#include "lower/floats.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t flushes_results = 1, flushes_sources = 2, keeps_denormals = 3;

double inline_float(uint32_t code) {
    if (code == operand::inverse_two_pi) return 0x1.45f306dc9c882p-3;
    static constexpr std::array sizes{0.5, 1.0, 2.0, 4.0};
    return sizes[(code - operand::one_half) / 2] * (code % 2 ? -1 : 1);
}

// Halves have the mode of doubles.
uint32_t denormal_mode(uint32_t mode, Type type) { return field(mode, type == Type::b32 ? 4 : 6, 2); }

template <bool IsBorrow>
Ref carry_of(Ref x, Ref y, Ref guard) {
    return (IsBorrow ? ir::subtract_borrowing : ir::add_carrying)(x, y, x.builder->boolean(false)).carry & guard;
}

}  // namespace

FloatMode::FloatMode(uint32_t bits) : bits_(bits), is_plain_(true) {
    constexpr std::array<Flags, 4> roundings{0, ir::flag::up, ir::flag::down, ir::flag::to_zero};
    for (const Type type : {Type::b32, Type::b64}) {
        const uint32_t denormals = denormal_mode(bits, type);
        is_plain_ &= denormals != flushes_results && denormals != flushes_sources;
        flags_[type == Type::b64] =
            roundings[field(bits, type == Type::b64 ? 2 : 0, 2)] | (denormals == 0 ? ir::flag::flush : 0);
    }
}

Ref Operands::read_scalar(uint32_t code) {
    using namespace operand;
    if (is_scalar_register(code)) return sgpr(code);
    if (code == literal) return b.u32(in->literal);
    if (code >= zero && code <= last_positive) return b.u32(code - zero);
    if (code > last_positive && code <= last_negative) return b.u32(last_positive - code);
    if (is_inline_float(code)) return b.f32(static_cast<float>(inline_float(code)));
    if (code == vccz || code == execz) return any(code == vccz ? vcc : exec).select(0, 1);
    if (code == operand::scc) return scc().select(1, 0);
    if (code == operand::lds_direct && in->row().is_vector) return lds_direct();
    if (code >= end) refuse("the operand runs past v255");
    refuse("{}", code < m0 ? "the trap handler's registers are not supported" : "an operand is reserved");
}

Pair Operands::read_pair(uint32_t code, bool is_signed) {
    using namespace operand;
    if (is_inline_float(code)) {
        const auto bits = std::bit_cast<uint64_t>(inline_float(code));
        return {b.u32(static_cast<uint32_t>(bits)), b.u32(static_cast<uint32_t>(bits >> 32))};
    }
    const Ref low = read(code);
    if (code < zero || code >= v0) return {low, read(code + 1)};
    return {low, is_signed || code <= last_negative ? low.sar(31) : b.u32(0)};
}

void Operands::write_scalar(uint32_t code, Value value) {
    if (code >= operand::end) refuse("the result runs past v255");
    if (!operand::is_scalar_register(code))
        refuse("{}", code < operand::m0 ? "the trap handler's registers are not supported"
                                        : "the result's register is reserved");
    if (may_be_skipped()) {
        const Ref old = sgpr(code);
        value = skips().select(old, value);
    }
    set_sgpr(code, value);
}

void Operands::write(uint32_t code, Pair value) {
    write(code, value.low);
    write(code + 1, value.high);
}

Holds Operands::holds_at(uint32_t code) const {
    constexpr uint32_t all_ones = operand::last_positive + 1;
    return is_pair(code) ? holds(code) : Holds{.integer = code != operand::zero && code != all_ones};
}

Ref Operands::any(uint32_t code) {
    if (!holds_at(code).mask) return read_pair(code).is_not_zero();
    const Mask bits = mask(code);
    return holds(code).integer && !bits.idle.constant() ? mask_words(bits).is_not_zero() : any_of(bits);
}

void Operands::write(uint32_t code, Mask value) {
    if (!is_pair(code)) return write(code, mask_words(value));
    if (may_be_skipped()) {
        const Mask old = mask(code);
        const Ref skipped = skips();
        value = {skipped.select(old.own, value.own), skipped.select(old.idle, value.idle)};
    }
    set_mask(code, value);
}

void Operands::write_mask(uint32_t code, Ref truth) {
    const Ref on = running().idle;
    const Ref own = b.guard() == ir::yes ? truth : truth & b.guard();
    write(code, Mask{own, on.constant() == 0 ? on : b.emit(Op::IdleResults, Type::b64) & on});
}

void Operands::write_carry(uint32_t code, Ref x, Ref y, bool is_borrow) {
    const auto make = is_borrow ? carry_of<true> : carry_of<false>;
    if (!is_pair(code) || may_be_skipped() || running().idle.constant() != 0)
        return write_mask(code, make(x, y, b.boolean(true)));
    set_mask(code, {make, x, y, b.guard()}, running().idle);
}

uint32_t Operands::mode() const {
    if (!float_mode.bits()) refuse("the float mode depends on values known only at run time");
    return *float_mode.bits();
}

// The part of its register that a source of up to 32 bits names, in the low bits.
Ref Operands::source_bits(size_t index, char letter) {
    const uint32_t code = in->source[index];
    Ref word = read(code);
    // For an operand that is a half, an inline float is one, with zeros above it.
    if (operand::is_inline_float(code) && (letter == 'h' || letter == 'H')) word = ir::to_half(word);
    if (in->sdwa) {
        const SdwaFields fields(*in);
        return part_of(word, fields.source[index], fields.is_signed[index]);
    }
    return is_16_bits(letter) ? half_of(word, (is_high_half ? in->op_sel_hi : in->op_sel) >> index & 1) : word;
}

Ref Operands::half_as_float(Ref bits) {
    const uint32_t denormals = denormal_mode(mode(), Type::b16);
    const bool flushes = denormals != keeps_denormals && denormals != flushes_results;
    const Ref value = ir::from_half(flushes || in->name == Name::v_mad_f16 ? flush_half(bits) : bits);
    const Action action = in->row().action;
    if (!field(mode(), FloatMode::ieee_bit, 1) || (action != Action::fmin && action != Action::fmax)) return value;
    // These tell a signalling NaN from a quiet one, which the host's conversion need not.
    const Ref nan = bits << 13 | 0x7f800000;
    return (bits & 0x7fff).ugt(0x7c00).select(nan & 0x7fffffff, value);
}

Ref Operands::modified_source(size_t index) {
    const uint32_t code = in->source[index];
    char letter = in->row().shape[index + 1];
    if (letter == 'k') return b.u32(static_cast<uint32_t>(sign_extend(in->bits, 16)));
    if (letter == 'x') letter = in->op_sel_hi >> index & 1 ? 'H' : 'f';
    Ref value = letter != 'd'              ? source_bits(index, letter)
                : code == operand::literal ? b.u64(uint64_t{in->literal} << 32)
                                           : read_pair(code).packed();
    if (is_short_integer(letter)) return letter == 'i' ? value.field(0, 16, true) : value & 0xffff;
    if (letter == 'h') value = ir::from_half(value);
    if (letter == 'H') value = half_as_float(value);
    const bool is_float = letter == 'f' || letter == 'd' || letter == 'h' || letter == 'H';
    if (in->abs >> index & 1) value = is_float ? b(Op::FAbs, {value}) : value & 0x7fffffff;
    if ((is_high_half ? in->neg_hi : in->neg) >> index & 1)
        value = is_float ? b(Op::FNeg, {value}) : value ^ 0x80000000;
    if (!is_float || in->name == Name::v_cndmask_b32 || denormal_mode(mode(), value.type()) != flushes_sources)
        return value;
    return ir::flush_denormal(value);
}

Ref Operands::with_output_modifiers(Ref value, uint32_t denormals, Flags flags) {
    const uint32_t bits = mode();
    // The hardware ignores the output modifier in IEEE mode, and where results keep their denormals.
    if (in->omod && !field(bits, FloatMode::ieee_bit, 1) && denormals != keeps_denormals &&
        denormals != flushes_sources) {
        constexpr std::array factors{1.0, 2.0, 4.0, 0.5};
        value = b(Op::FMul, {value, b.float_constant(value.type(), factors[in->omod])}, flags);
    }
    if (denormals == flushes_results) value = ir::flush_denormal(value);
    if (!in->clamp) return value;
    const Ref clamped = b(Op::FSaturate, {value}, flags & ir::flag::flush);
    return field(bits, FloatMode::dx10_clamp_bit, 1) ? clamped : ir::is_nan(value).select(value, clamped);
}

Ref Operands::result_bits(Ref value) {
    const char letter = in->row().shape[0];
    if (letter == 'H') {
        const uint32_t denormals = denormal_mode(mode(), Type::b16);
        const Ref bits = ir::to_half(with_output_modifiers(value, denormals, half_flags()), half_flags());
        const bool flushes = denormals != keeps_denormals && denormals != flushes_sources;
        return flushes || in->name == Name::v_mad_f16 ? flush_half(bits) : bits;
    }
    // A move has no type, and with an output modifier it is a float's.
    const bool moves_float =
        (in->clamp || in->omod) && (in->name == Name::v_mov_b32 || in->name == Name::v_cndmask_b32);
    if (letter != 'f' && letter != 'd' && letter != 'h' && !moves_float) return value;
    const Flags flags = float_flags(value.type());
    value = with_output_modifiers(value, denormal_mode(mode(), value.type()), flags);
    return letter == 'h' ? ir::to_half(value, flags) : value;
}

void Operands::put_modified(Ref value) {
    const char letter = in->row().shape[0];
    value = result_bits(value);
    if (letter == 'd') return put(Pair{value.half(0), value.half(1)});
    const bool is_high = in->op_sel >> Instruction::result_bit & 1;
    if (in->sdwa) {
        const SdwaFields fields(*in);
        value = with_part(fields.rest == SdwaFields::preserved ? read(in->result) : b.u32(0), fields.result, value,
                          fields.rest == SdwaFields::sign_extended);
    } else if (is_high || (is_16_bits(letter) && letter != 'h')) {
        // The Pro's 16-bit results leave the other half as it is. GFX7's one conversion to a half clears it.
        value = with_half(read(in->result), is_high, value);
    }
    write(in->result, value);
}

}  // namespace dragoman::gcn
