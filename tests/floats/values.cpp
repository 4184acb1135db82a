// Every emulation against the processor's own IEEE arithmetic, on operands chosen to be hard.
#include <cfenv>

#include "formula.hpp"
#include "lower/floats.hpp"
#include "support/trials.hpp"

namespace dragoman::test {
namespace {

using namespace ir;

template <class Float>
struct Layout {
    static constexpr bool is_double = sizeof(Float) == 8;
    static constexpr Type type = is_double ? Type::b64 : Type::b32;
    using Bits = std::conditional_t<is_double, uint64_t, uint32_t>;

    static Float real(uint64_t bits) { return std::bit_cast<Float>(static_cast<Bits>(bits)); }
    static uint64_t bits(Float number) { return std::bit_cast<Bits>(number); }
};

// With few digits set, or few clear, so that results fall on and beside the midpoints.
template <class Float>
Float hard_number(Dice& dice, int exponent) {
    constexpr unsigned digits = std::numeric_limits<Float>::digits - 1;
    uint64_t fraction = dice.engine();
    if (dice.below(2) == 0) fraction = uint64_t{1} << dice.below(digits) | uint64_t{1} << dice.below(digits);
    if (dice.below(4) == 0) fraction = ~fraction;
    if (dice.below(8) == 0) fraction = 0;
    const Float mantissa = 1 + std::ldexp(static_cast<Float>(fraction & low_mask(digits)), -static_cast<int>(digits));
    return std::ldexp(dice.below(2) ? mantissa : -mantissa, exponent);
}

template <class Float>
std::vector<Triple> hard_triples(size_t count) {
    using Limits = std::numeric_limits<Float>;
    const auto bits = Layout<Float>::bits;
    const std::array<Float, 7> edges{
        0, Limits::denorm_min(), Limits::min(), 1, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
    std::vector<Triple> triples;
    for (const Float x : edges)
        for (const Float y : edges)
            for (const Float z : edges)
                for (const int signs : {0, 1, 2, 3})
                    triples.push_back({bits(signs & 1 ? -x : x), bits(y), bits(signs & 2 ? -z : z)});
    Dice dice;
    const auto near = [&](int centre, size_t spread) {
        return centre + static_cast<int>(dice.below(2 * spread + 1) - spread);
    };
    while (triples.size() < count) {
        const std::array centres{0, 0, Limits::min_exponent, Limits::min_exponent - Limits::digits / 2,
                                 Limits::max_exponent};
        const int product = near(centres[dice.below(centres.size())], dice.below(2) ? 3 : 30);
        const int first =
            dice.below(3) == 0 ? near(product, 2) : near(product / 2, dice.below(2) ? 4 : Limits::max_exponent / 2);
        const Float x = hard_number<Float>(dice, first);
        const Float y = hard_number<Float>(dice, product - first);
        Float z = hard_number<Float>(dice, near(product, dice.below(2) ? 2 : 3 * Limits::digits));
        if (dice.below(6) == 0) z = -(x * y);
        triples.push_back({bits(x), bits(y), bits(z)});
    }
    return triples;
}

template <class Float>
Float flushed(Float x, Flags flags) {
    return flags & flag::flush && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(Float{0}, x) : x;
}

// The tests are not optimised, so the compiler moves nothing out of the mode.
template <class Work>
auto rounded(Flags flags, Work work) {
    std::fesetround(std::array{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}[flags & flag::rounding]);
    const volatile auto result = work();
    std::fesetround(FE_TONEAREST);
    return result;
}

template <class Float, class Result = Float>
void expect_values(const Formula& formula, const auto& model, uint64_t ulps = 0) {
    const std::vector<Triple> inputs = hard_triples<Float>(rounds(20'000));
    for (const Host& host : hosts_to_try()) {
        const std::vector<uint64_t> results = run_formula(Layout<Float>::type, host, formula, inputs);
        size_t faults = 0;
        for (size_t i = 0; i < inputs.size() && faults < 4; ++i) {
            const auto [x, y, z] = inputs[i];
            const Result expected = model(Layout<Float>::real(x), Layout<Float>::real(y), Layout<Float>::real(z));
            const uint64_t bits = Layout<Result>::bits(expected);
            if (std::isnan(expected) ? std::isnan(Layout<Result>::real(results[i]))
                                     : std::max(bits, results[i]) - std::min(bits, results[i]) <= ulps)
                continue;
            ++faults;
            ADD_FAILURE() << fmt::format("of {:#x}, {:#x}, {:#x}: {:#x}, not {:#x}; the host {}", x, y, z, results[i],
                                         bits, host.kept_denormals ? "as it is" : "made poor");
        }
    }
}

template <class Float>
void expect_arithmetic(Flags flags) {
    const auto in = [=](Float x) { return flushed(x, flags); };
    const auto out = [=](auto work) { return flushed<Float>(rounded(flags, work), flags); };
    const auto add = [=](Float x, Float y) { return out([=, p = in(x), q = in(y)] { return p + q; }); };
    const auto multiply = [=](Float x, Float y) { return out([=, p = in(x), q = in(y)] { return p * q; }); };
    const auto fma = [=](Float x, Float y, Float z) {
        return out([=, p = in(x), q = in(y), r = in(z)] { return std::fma(p, q, r); });
    };
    const auto build = [=](Op op, std::initializer_list<Value> args, Ref any) {
        return (*any.builder)(op, args, flags);
    };
    expect_values<Float>([=](Ref x, Ref, Ref z) { return build(Op::FSub, {x, z}, x); },
                         [=](Float x, Float, Float z) { return add(x, -z); });
    expect_values<Float>([=](Ref x, Ref y, Ref) { return build(Op::FMul, {x, y}, x); },
                         [=](Float x, Float y, Float) { return multiply(x, y); });
    expect_values<Float>([=](Ref x, Ref y, Ref z) { return build(Op::FFma, {x, y, z}, x); }, fma);
    // Several steps in one region, with other operations between them.
    expect_values<Float>(
        [=](Ref x, Ref y, Ref z) {
            Builder& b = *x.builder;
            const Ref product = build(Op::FMul, {x, y}, x);
            const Ref residual = build(Op::FFma, {x, y, b(Op::FNeg, {product})}, x);
            const Ref chosen = b.fcmp(less, residual, b.float_constant(x.type(), 0)).select(product, z);
            const Ref third = build(Op::FMul, {chosen, b.float_constant(x.type(), 0.3125)}, x);
            return build(Op::FAdd, {third, residual}, x);
        },
        [=](Float x, Float y, Float z) {
            const Float product = multiply(x, y);
            const Float residual = fma(x, y, -product);
            return add(multiply(residual < 0 ? product : z, Float{0.3125}), residual);
        });
}

class EachRounding : public testing::TestWithParam<Flags> {};
INSTANTIATE_TEST_SUITE_P(Floats, EachRounding, testing::Values(0, flag::down, flag::up, flag::to_zero));

TEST_P(EachRounding, KeepsDenormals) { expect_arithmetic<float>(GetParam()); }

TEST_P(EachRounding, FlushesDenormals) { expect_arithmetic<float>(GetParam() | flag::flush); }

TEST_P(EachRounding, OfDoubles) { expect_arithmetic<double>(GetParam()); }

TEST_P(EachRounding, NarrowsDoubles) {
    const Flags flags = GetParam();
    // The scale brings a double's denormals, and a float's, among the operands.
    for (const double scale : {1.0, 0x1p-135})
        expect_values<double, float>(
            [=](Ref x, Ref, Ref) {
                Builder& b = *x.builder;
                return b.emit(Op::FConvert, Type::b32, {b(Op::FMul, {x, b.float_constant(Type::b64, scale)})}, 0,
                              flags);
            },
            [=](double x, double, double) {
                return rounded(flags, [scaled = x * scale] { return static_cast<float>(scaled); });
            });
}

TEST_P(EachRounding, MakesHalves) {
    const Flags flags = GetParam();
    expect_values<float>(
        [=](Ref x, Ref y, Ref) { return from_half(to_half((*x.builder)(Op::FMul, {x, y}), flags)); },
        [=](float x, float y, float) {
            return rounded(flags, [product = x * y] { return static_cast<float>(static_cast<_Float16>(product)); });
        });
}

TEST(Floats, ThoseThatReachOnlyColoursStillRoundInTheRightDirection) {
    Host host = hosts_to_try().back();
    host.exact_floats = ExactFloats::never;
    const auto bits = Layout<float>::bits;
    const Formula product = [](Ref x, Ref y, Ref) { return (*x.builder)(Op::FMul, {x, y}, flag::to_zero); };
    EXPECT_THAT(
        run_formula(Type::b32, host, product,
                    {{bits(1.5F), 0x3f800001}, {bits(-3e38F), bits(2)}, {bits(INFINITY), bits(2)}, {0, bits(-2)}}),
        testing::ElementsAre(0x3fc00001, 0xff7fffff, 0x7f800000, 0x80000000));
}

template <class Float>
void expect_edges(Flags flags) {
    const auto in = [=](Float x) { return flushed(x, flags); };
    const auto unary = [=](Op op) { return [=](Ref, Ref, Ref z) { return (*z.builder)(op, {z}, flags); }; };
    const auto binary = [=](Op op) { return [=](Ref x, Ref, Ref z) { return (*z.builder)(op, {x, z}, flags); }; };
    const auto is_less = [](Float p, Float q) { return p < q || (p == q && std::signbit(p)); };
    expect_values<Float>(binary(Op::FMin), [=](Float x, Float, Float z) {
        return std::isnan(z) || is_less(in(x), in(z)) ? in(x) : in(z);
    });
    expect_values<Float>(binary(Op::FMax), [=](Float x, Float, Float z) {
        return std::isnan(z) || is_less(in(z), in(x)) ? in(x) : in(z);
    });
    expect_values<Float>(unary(Op::FSaturate),
                         [=](Float, Float, Float z) { return in(z) > 0 ? std::min<Float>(z, 1) : 0; });
    expect_values<Float>(unary(Op::FFloor), [=](Float, Float, Float z) { return std::floor(in(z)); });
    expect_values<Float>(unary(Op::FCeil), [=](Float, Float, Float z) { return std::ceil(in(z)); });
    expect_values<Float>(unary(Op::FRound), [=](Float, Float, Float z) { return std::nearbyint(z); });
    expect_values<Float>(unary(Op::FSqrt), [=](Float, Float, Float z) { return std::sqrt(in(z)); }, 3);
    expect_values<Float>([=](Ref x, Ref, Ref z) { return x.builder->fcmp(less, x, z, flags).select(x, z); },
                         [=](Float x, Float, Float z) { return in(x) < in(z) ? x : z; });
    // A driver may take this for its operand.
    expect_values<Float>(
        [=](Ref, Ref, Ref z) { return (*z.builder)(Op::FMul, {z, z.builder->float_constant(z.type(), 1)}, flags); },
        [=](Float, Float, Float z) { return in(z); });
}

TEST(Floats, ComparisonsAndRootsSeeDenormals) {
    expect_edges<float>(0);
    expect_edges<double>(0);
}

TEST(Floats, ComparisonsAndRootsFlushDenormals) { expect_edges<float>(flag::flush); }

TEST(Floats, DenormalsAreDividedWidenedAndNegated) {
    expect_values<float>([](Ref x, Ref, Ref z) { return (*x.builder)(Op::FDiv, {z, x}); },
                         [](float x, float, float z) { return z / x; }, 3);
    expect_values<float, double>([](Ref, Ref, Ref z) { return z.builder->emit(Op::FConvert, Type::b64, {z}); },
                                 [](float, float, float z) { return double{z}; });
    expect_values<float>([](Ref, Ref, Ref z) { return (*z.builder)(Op::FNeg, {z}); },
                         [](float, float, float z) { return -z; });
}

TEST(Floats, HalvesAreFusedAndKeepDenormals) {
    const auto real = [](uint64_t bits) { return double{std::bit_cast<_Float16>(static_cast<uint16_t>(bits))}; };
    Dice dice;
    std::vector<Triple> inputs(rounds(50'000));
    // Few digits make for ties, and a small addend breaks them.
    for (Triple& input : inputs)
        input = {dice.engine() & 0xffff, dice.engine() & 0xff01, dice.engine() & (dice.below(2) ? 0x8003 : 0xffff)};
    for (const Host& host : hosts_to_try()) {
        const auto results =
            run_formula(Type::b16, host, [](Ref x, Ref y, Ref z) { return (*x.builder)(Op::FFma, {x, y, z}); }, inputs);
        for (size_t i = 0; i < inputs.size(); ++i) {
            const auto [x, y, z] = inputs[i];
            const auto expected = static_cast<_Float16>(std::fmal(real(x), real(y), real(z)));
            if (std::isnan(double{expected}) && std::isnan(real(results[i]))) continue;
            ASSERT_EQ(results[i], std::bit_cast<uint16_t>(expected)) << fmt::format("of {:#x}, {:#x}, {:#x}", x, y, z);
        }
    }
}

}  // namespace
}  // namespace dragoman::test
