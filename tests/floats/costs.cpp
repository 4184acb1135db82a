// Which values are made exact, and what a host pays that has the means itself.
#include <cfenv>
#include <regex>

#include "check/validate.hpp"
#include "formula.hpp"
#include "lower/floats.hpp"
#include "lower/memory.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using namespace ir;

Host with(Host host, std::initializer_list<Feature> features) {
    for (const Feature feature : features) host.features.add(feature);
    return host;
}

// Like a phone's: no doubles, no denormals and no fused multiply-add.
Host phone() {
    Host host{.traits = {}, .fuses_fma = false, .kept_denormals = 0};
    host.features.remove(Feature::shaderFloat64);
    return with(host, {Feature::robustBufferAccess2, Feature::robustImageAccess2});
}

// A vertex shader that does something with a multiply-add of its inputs.
Translation vertex_shader(const Host& host, const std::function<void(Builder&, Ref)>& use) {
    return translate_built(Stage::vertex, host, [&](Builder& b) {
        const Ref in = b.input(b.program.add(Varying{.type = vector_of(Type::b32, 3)}));
        use(b, b(Op::FFma, {in[0], in[1], in[2]}));
    });
}

void put_varying(Builder& b, Ref value) { b.output(b.program.add(Varying{.output = true}), value); }

Ref memory(Builder& b, ResourceKind kind) { return b.descriptor(b.program.add({.kind = kind, .size = 64})); }

bool is_emulated(const std::function<void(Builder&, Ref)>& use) {
    return occurrences(vertex_shader(phone(), use), "DontFlatten") != 0;
}

TEST(Exactness, IsForWhatIsKeptOrReadAsBits) {
    EXPECT_TRUE(is_emulated([](Builder& b, Ref x) { store(b, memory(b, ResourceKind::storage_buffer), b.u32(0), x); }));
    EXPECT_TRUE(is_emulated([](Builder& b, Ref x) { put_varying(b, to_half(x)); }));
    EXPECT_TRUE(is_emulated([](Builder& b, Ref x) { put_varying(b, to_integer(x, Type::b32, true)); }));
    EXPECT_TRUE(is_emulated([](Builder& b, Ref x) { put_varying(b, b(Op::UToF, {x & 0xff})); }));
    EXPECT_TRUE(is_emulated([](Builder& b, Ref x) {
        put_varying(b, load(b, memory(b, ResourceKind::uniform_buffer), to_integer(x, Type::b32, false) << 4));
    }));
    EXPECT_TRUE(is_emulated([](Builder& b, Ref x) {
        b.output(b.program.add(Varying{.output = true, .feedback = Varying::Feedback{0, 0, 4}}), x);
    }));
    EXPECT_TRUE(is_emulated([](Builder& b, Ref x) {
        b.set_guard(b.fcmp(less, x, b.f32(1)));
        store(b, memory(b, ResourceKind::storage_buffer), b.u32(0), b.u32(1));
    }));
}

TEST(Exactness, IsNotForColours) {
    EXPECT_FALSE(is_emulated(put_varying));
    EXPECT_FALSE(is_emulated([](Builder& b, Ref x) { put_varying(b, x ^ 0x80000000); }));
    EXPECT_FALSE(is_emulated([](Builder& b, Ref x) { put_varying(b, b.fcmp(less, x, b.f32(1)).select(x, b.f32(2))); }));
    EXPECT_FALSE(
        is_emulated([](Builder& b, Ref x) { put_varying(b, b(Op::UToF, {to_integer(x, Type::b32, true) * 7919})); }));
}

TEST(Exactness, IsFollowedThroughLocalMemory) {
    for (const bool is_kept : {false, true})
        EXPECT_EQ(is_emulated([&](Builder& b, Ref x) {
                      const Ref local = memory(b, ResourceKind::scratch);
                      store(b, local, b.u32(0), x);
                      const Ref back = load(b, local, b.input(Builtin::VertexIndex) & 12);
                      if (is_kept) store(b, memory(b, ResourceKind::storage_buffer), b.u32(0), back);
                      put_varying(b, back);
                  }),
                  is_kept);
}

// Else a pass that only draws depth would disagree with one that also keeps the value.
TEST(Exactness, LeavesThePositionAsOtherShadersComputeIt) {
    const auto shader = [&](bool keeps) {
        return vertex_shader(phone(), [&](Builder& b, Ref x) {
            b.output(b.program.builtin(Builtin::Position, true), b.vector({x, x, x, x}));
            if (keeps) store(b, memory(b, ResourceKind::storage_buffer), b.u32(0), x);
        });
    };
    const auto makes_position = [](const Translation& translation) {
        const std::string code = disassemble_spirv(translation.spirv);
        std::smatch found;
        std::regex_search(code, found, std::regex(R"(OpCompositeConstruct %v4float (%\w+))"));
        return count(code, found.str(1) + " = OpExtInst %float") == 1;
    };
    EXPECT_TRUE(makes_position(shader(false)));
    EXPECT_TRUE(makes_position(shader(true)));
    EXPECT_NE(occurrences(shader(true), "DontFlatten"), 0);
}

const Host desktop = with({}, {Feature::robustBufferAccess2});

// What the formula adds to the kernel around it.
size_t instructions(Type type, const Host& host, const Formula& formula) {
    const auto body = [&](const Formula& of) {
        const std::string code = disassemble_spirv(translate_formula(type, host, of).spirv);
        const std::string_view function = std::string_view(code).substr(code.find("OpFunction "));
        return count(function, "\n") - count(function, "OpBitcast");
    };
    return body(formula) + 2 - body([](Ref x, Ref y, Ref z) { return x ^ y ^ z; });
}

Formula fma_with(Flags flags) {
    return [=](Ref x, Ref y, Ref z) { return (*x.builder)(Op::FFma, {x, y, z}, flags); };
}

TEST(FloatControls, MakeAnExactOperationOneInstruction) {
    using enum Feature;
    EXPECT_EQ(instructions(Type::b32, desktop, fma_with(flag::flush)), 1);
    EXPECT_EQ(instructions(Type::b32, with(desktop, {shaderDenormPreserveFloat32}), fma_with(0)), 1);
    EXPECT_EQ(instructions(Type::b32, with(desktop, {shaderDenormPreserveFloat32, shaderRoundingModeRTZFloat32}),
                           fma_with(flag::to_zero)),
              1);
    EXPECT_EQ(instructions(Type::b64, desktop, fma_with(0)), 1);
}

TEST(FloatControls, TheFusedInstructionServesAHostThatSplitsFma) {
    const Host host = with(phone(), {Feature::shaderFmaFloat32, Feature::shaderDenormFlushToZeroFloat32});
    const Translation kernel = translate_formula(Type::b32, host, fma_with(flag::flush));
    EXPECT_EQ(std::ranges::count(kernel.spirv, 6 << 16 | fma_opcode), 1);
    EXPECT_EQ(occurrences(kernel, "DontFlatten"), 0);
    // It may be the slower one.
    EXPECT_EQ(std::ranges::count(vertex_shader(host, put_varying).spirv, 6 << 16 | fma_opcode), 0);
}

TEST(FloatControls, HalvesGetTheirModes) {
    Host host = with(phone(), {Feature::shaderDenormPreserveFloat16, Feature::shaderRoundingModeRTZFloat16});
    const Formula sum = [](Ref x, Ref y, Ref) { return (*x.builder)(Op::FAdd, {x, y}); };
    EXPECT_EQ(occurrences(translate_formula(Type::b16, host, sum), "DenormPreserve 16"), 1);

    const Formula cut = [](Ref x, Ref y, Ref) {
        return to_half((*x.builder)(Op::FAdd, {x, y}, flag::relaxed), flag::to_zero);
    };
    EXPECT_EQ(occurrences(translate_formula(Type::b32, host, cut), "RoundingModeRTZ 16"), 1);
    // Where the widths share one mode, it would change the sum too.
    host.limits[Limit::roundingModeIndependence] = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    EXPECT_EQ(occurrences(translate_formula(Type::b32, host, cut), "RoundingModeRTZ"), 0);
}

TEST(FloatControls, EvenRelaxedArithmeticKeepsItsNaNs) {
    const Formula least = [](Ref x, Ref y, Ref) { return (*x.builder)(Op::FMin, {x, y}, flag::relaxed); };
    EXPECT_EQ(occurrences(translate_formula(Type::b32, desktop, least), "SignedZeroInfNanPreserve 32"), 1);
}

TEST(FloatEmulation, NeedsNoDoublesAndHoldsTheLongWayOnce) {
    const auto chain = [](int length) {
        return [=](Ref x, Ref y, Ref z) {
            for (int i = 0; i < length; ++i) z = (*x.builder)(Op::FFma, {x, y, z});
            return z;
        };
    };
    for (const Flags flags : {Flags{0}, flag::down, flag::to_zero})
        EXPECT_EQ(occurrences(translate_formula(Type::b32, phone(), fma_with(flags)), "Float64"), 0);
    EXPECT_LE(instructions(Type::b32, desktop, chain(16)), instructions(Type::b32, desktop, chain(2)) + 14 * 8);
}

TEST(FloatEmulation, IsLeftOutWhereNoDenormalCanArise) {
    const Formula scaled = [](Ref x, Ref y, Ref z) {
        Builder& b = *x.builder;
        return b(Op::FFma, {b(Op::UToF, {x ^ z}), b.f32(1.0F / 255), b(Op::SToF, {y})});
    };
    EXPECT_EQ(instructions(Type::b32, desktop, scaled), 4);
}

TEST(FloatEmulation, TheWorkaroundForDoublesIsForItsDriverAlone) {
    const Formula round = [](Ref x, Ref, Ref) { return (*x.builder)(Op::FRound, {x}); };
    Host host = desktop;
    EXPECT_EQ(occurrences(translate_formula(Type::b64, host, round), "RoundEven"), 1);
    host.traits.add(Trait::misrounds_doubles);
    EXPECT_EQ(occurrences(translate_formula(Type::b64, host, round), "RoundEven"), 0);
}

TEST(Floats, AreFoldedAlikeInEveryRoundingModeOfTheCaller) {
    // v_mov_b32 v0, 0.1; v_mul_f32 v0, 0.3, v0; buffer_store_dword v0, off, s[0:3], 0; s_endpgm
    const Blob code =
        envelope(R"({"isa": "gcn", "stage": "compute", "registers": {"COMPUTE_PGM_RSRC2": 8,
        "COMPUTE_NUM_THREAD_X": 1, "COMPUTE_NUM_THREAD_Y": 1, "COMPUTE_NUM_THREAD_Z": 1},
        "resources": [{"kind": "buffer", "at": [0], "set": 0, "binding": 0}]})",
                 blob<uint32_t>({0x7e0002ff, 0x3dcccccd, 0x100000ff, 0x3e99999a, 0xe0700000, 0x80000000, 0xbf810000}));
    const std::vector<uint32_t> nearest = translate(code, {}).spirv;
    EXPECT_EQ(std::ranges::count(nearest, std::bit_cast<uint32_t>(0.1F * 0.3F)), 1);
    for (const int mode : {FE_UPWARD, FE_TOWARDZERO}) {
        std::fesetround(mode);
        const std::vector<uint32_t> other = translate(code, {}).spirv;
        EXPECT_EQ(std::fegetround(), mode);
        std::fesetround(FE_TONEAREST);
        EXPECT_EQ(other, nearest);
    }
}

}  // namespace
}  // namespace dragoman::test
