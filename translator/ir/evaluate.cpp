// The last column of the table of operations.
#include <cmath>
#include <limits>

#include "ir/builder.hpp"

namespace dragoman::ir {
namespace {

using Result = std::optional<uint64_t>;

// The operands as unsigned (a to d) and signed numbers (sa, sb) of w bits, and as floats (x, y).
struct Constants {
    const Inst& inst;
    uint64_t a, b, c, d;
    unsigned w;
    int64_t sa = sign_extend(a, w);
    int64_t sb = sign_extend(b, w);
    uint32_t imm = inst.imm;
    static constexpr Result never{};

    static uint64_t bits(int64_t number) { return static_cast<uint64_t>(number); }
    static uint64_t mask(uint64_t count) { return low_mask(static_cast<unsigned>(count)); }
    static uint64_t highest(uint64_t number) { return bits(63 - std::countl_zero(number)); }
    static Result only(bool holds, Result result) { return holds ? result : never; }
    uint64_t sign() const { return uint64_t{1} << (w - 1); }

    uint64_t reversed() const {
        uint64_t result = 0;
        for (unsigned bit = 0; bit < w; ++bit) result = result << 1 | (a >> bit & 1);
        return result;
    }

    template <class T>
    uint64_t relation(T left, T right) const {
        const uint32_t outcome = left < right ? less : left == right ? equal : left > right ? greater : unordered;
        return (imm & outcome) != 0;
    }

    double as_float(uint64_t operand) const {
        return w == 64 ? std::bit_cast<double>(operand) : std::bit_cast<float>(static_cast<uint32_t>(operand));
    }
    double x() const { return as_float(a); }
    double y() const { return as_float(b); }

    // The C library may give either zero. Here -0 is the lesser.
    double minimum() const { return x() == y() ? as_float(a | b) : std::fmin(x(), y()); }
    double maximum() const { return x() == y() ? as_float(a & b) : std::fmax(x(), y()); }
    // No half and no denormal: neither the flags nor the application's own float mode can matter.
    bool plain() const {
        const auto is_denormal = [&](uint64_t operand) { return (operand & ~sign()) - 1 < mask(w == 64 ? 52 : 23); };
        return w != 16 && (info(inst.op).operand(0) != 'f' || !(is_denormal(a) || is_denormal(b)));
    }

    // A double has over twice a float's digits, so rounding through it changes no sum, product or quotient.
    Result rounded(double number) const {
        const bool is_exact_zero = number == 0 && (w == 32 || a == 0);
        if (!plain() || inst.flags & flag::rounding || inst.type == Type::b16) return never;
        if (inst.type == Type::b64)
            return only(std::isnormal(number) || is_exact_zero, std::bit_cast<uint64_t>(number));
        const double size = std::fabs(number);
        if (!is_exact_zero && !(size >= std::numeric_limits<float>::min() && size <= std::numeric_limits<float>::max()))
            return never;
        return std::bit_cast<uint32_t>(static_cast<float>(number));
    }

    // x toward zero, as an integer.
    Result whole() const {
        return w != 16 && std::fabs(x()) < 0x1p63 ? Result(bits(static_cast<int64_t>(x()))) : never;
    }

    Result value() const {
        switch (inst.op) {
#define OP(name, signature, effect, family, immediate, flags, ...) \
    case Op::name: return __VA_ARGS__;
#include "ir/ops.inc"  // NOLINT(bugprone-branch-clone)
#undef OP
        }
        return never;
    }
};

}  // namespace

std::optional<uint64_t> evaluate(const Inst& inst, Type operand_type, std::span<const uint64_t> operands) {
    if (width(operand_type) == 0 || components(inst.type) != 1) return {};
    const auto at = [&](size_t index) { return index < operands.size() ? operands[index] : 0; };
    const Result result = Constants{inst, at(0), at(1), at(2), at(3), width(operand_type)}.value();
    return result ? Result(*result & low_mask(width(inst.type))) : result;
}

}  // namespace dragoman::ir
