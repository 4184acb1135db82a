#include "lower/exact_floats/grains.hpp"

#include <algorithm>

namespace dragoman::floats {
namespace {

using namespace ir;

constexpr int coarsest = 2000;

int grain_of_constant(Type type, uint64_t bits) {
    const Format format(type);
    const uint64_t size = bits & (format.sign - 1);
    if (size == 0 || size >= format.infinity) return coarsest;
    if (size < format.least_normal) return Grains::unknown;
    const int last_digit =
        static_cast<int>(size >> format.fraction_bits) - format.bias - static_cast<int>(format.fraction_bits);
    return last_digit + std::countr_zero(size | format.least_normal);
}

bool holds_floats(Type type) { return width(type) >= 16; }

}  // namespace

Value Grains::without_sign(Value value) const {
    value = program_.resolve(value);
    while (program_.is(value, Op::FNeg) || program_.is(value, Op::FAbs))
        value = program_.resolve(program_[value].args[0]);
    return value;
}

int Grains::operator[](Value value) const {
    value = without_sign(value);
    const Inst& inst = program_[value];
    if (inst.op == Op::Const || inst.op == Op::Undef)
        return holds_floats(inst.type) ? grain_of_constant(inst.type, inst.constant()) : unknown;
    return value.id < grains_.size() ? grains_[value.id] : unknown;
}

void Grains::set(Value value, int grain) {
    if (value.id >= grains_.size()) grains_.resize(program_.insts.size(), unknown);
    grains_[value.id] = static_cast<int16_t>(grain);
}

bool Grains::is_normal(Value value) const { return (*this)[value] != unknown; }

// Before any flushing.
int Grains::of_result(const Inst& inst) const {
    const auto of = [&](size_t operand) { return (*this)[inst.args[operand]]; };
    const auto of_product = [&] { return std::min(of(0), of(1)) <= flushed ? unknown : of(0) + of(1); };
    int grain = unknown;
    switch (inst.op) {
        case Op::Select: return std::min(of(1), of(2));
        case Op::FMin:
        case Op::FMax: return std::min(of(0), of(1));
        case Op::FSaturate: return std::min(of(0), 0);
        case Op::FRound:
        case Op::FFloor:
        case Op::FCeil:
        case Op::FTrunc:
        case Op::UToF:
        case Op::SToF: return 0;
        case Op::Extract: return program_.is(inst.args[0], Op::UnpackHalves) ? -24 : unknown;
        case Op::FConvert: {
            const Format from(program_[inst.args[0]].type);
            if (from.bits < width(inst.type)) return from.least_exponent - static_cast<int>(from.fraction_bits);
            grain = of(0);
            break;
        }
        case Op::FAdd:
        case Op::FSub: grain = std::min(of(0), of(1)); break;
        case Op::FMul: grain = of_product(); break;
        case Op::FFma: grain = std::min(of_product(), of(2)); break;
        default: return unknown;
    }
    return grain >= Format(inst.type).least_exponent ? std::min(grain, coarsest) : unknown;
}

void Grains::update(Value value) {
    const Inst& inst = program_[value];
    if (!holds_floats(inst.type)) return;
    const int grain = of_result(inst);
    set(value, grain == unknown && info(inst.op).result == 'f' && inst.flags & flag::flush ? flushed : grain);
}

bool Grains::meets_denormals(const Inst& inst) const {
    const auto args = program_.operands(inst);
    const bool takes_denormal = !std::ranges::all_of(args, [&](Value arg) { return is_normal(arg); });
    switch (inst.op) {
        case Op::FAdd:
        case Op::FSub:
        case Op::FMul:
        case Op::FFma:
        case Op::FConvert: return takes_denormal || of_result(inst) == unknown;
        case Op::FDiv:
        case Op::FRem:
        case Op::FExp2: return true;
        case Op::FCmp: {
            const auto is_large_constant = [&](Value arg) {
                const auto bits = program_.constant(program_.resolve(arg));
                const Format format(program_[arg].type);
                return bits && (*bits & (format.sign - 1)) >= format.least_normal;
            };
            const uint32_t order = inst.imm & (less | equal | greater);
            return takes_denormal && order != 0 && order != (less | equal | greater) &&
                   std::ranges::none_of(args, is_large_constant);
        }
        case Op::FMin:
        case Op::FMax:
        case Op::FSaturate:
        case Op::FFloor:
        case Op::FCeil:
        case Op::FFract:
        case Op::FSqrt:
        case Op::FRsqrt:
        case Op::FLog2:
        case Op::FSin:
        case Op::FTan:
        case Op::FAsin:
        case Op::FAtan:
        case Op::FSinh:
        case Op::FTanh: return takes_denormal;
        default: return false;
    }
}

}  // namespace dragoman::floats
