// Model 6.9's vectors, and what else a host may do faster.
#include "check/validate.hpp"
#include "shaders.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Its one thread has the first seven words of its input in %v.
Words on_seven(const std::string& type, const std::string& body, const Words& input) {
    return Compute{
        .body = fmt::format(
            "%all {{<7 {0}> i32}} RawBufferVectorLoad %in 0 i32:undef 4; %v <7 {0}> extractvalue %all 0; {1}", type,
            body),
        .threads = "1 1 1"}
        .run(input);
}

TEST(DxilVectors, OperationsTakeEachMember) {
    EXPECT_THAT(
        on_seven("i32", "%n <7 i32> Countbits %v; %m <7 i32> UMad %n %v %n; RawBufferVectorStore %out 4 i32:undef %m 4",
                 {0, 1, 2, 3, 4, 7, 8, 9}),
        ElementsAre(0, 0, 2, 3, 8, 5, 24, 9));
    EXPECT_THAT(on_seven("f32",
                         "%n <7 i1> IsInf %v; %w <7 f32> FAbs %v; %m <7 f32> select %n %v %w; RawBufferVectorStore "
                         "%out 0 i32:undef %m 4",
                         {bits(-1.0F), 0xff800000, bits(2.0F), 0, 0, 0, bits(-3.0F)}),
                ElementsAre(bits(1.0F), 0xff800000, bits(2.0F), 0, 0, 0, bits(3.0F)));
}

TEST(DxilVectors, AreReduced) {
    EXPECT_THAT(on_seven("i32", "%x i32 VectorReduceAnd %v; %y i32 VectorReduceOr %v; put 0 %x; put 4 %y",
                         {3, 7, 3, 11, 3, 3, 19}),
                ElementsAre(3, 31, 0, 0, 0, 0, 0));
    EXPECT_EQ(on_seven("f32", "%x f32 FDot %v %v; put 0 %x f32", {bits(1.0F), bits(2.0F), 0, 0, 0, 0, bits(3.0F)})[0],
              bits(14.0F));
}

TEST(DxilVectors, CrossLanes) {
    const Compute sums{.body = R"(
        %all {<2 i32> i32} RawBufferVectorLoad %in %base i32:undef 4; %v <2 i32> extractvalue %all 0
        %sum <2 i32> WaveActiveOp %v i8:0 i8:1; RawBufferVectorStore %out %base i32:undef %sum 4
        %same {i32 i32 i32 i32} WaveMatch %v; %mask i32 extractvalue %same 0; put 8 %mask)",
                       .threads = "3 1 1"};
    EXPECT_THAT(sums.run({1, 10, 0, 0, 1, 20, 0, 0, 1, 10, 0, 0}), ElementsAre(3, 40, 5, 0, 3, 40, 2, 0, 3, 40, 5, 0));
}

std::string text_of(const Compute& shader, const Host& host = {}) {
    return disassemble_spirv(translate(shader.code(), host, {.verify = true}).spirv);
}

TEST(DxilSpeed, BytesAreMultipliedByTheHostsInstruction) {
    const Compute dots{.body = "%x i32 Dot4AddI8Packed %a %b %c; %y i32 Dot4AddU8Packed %a %b %c; put 0 %x; put 4 %y",
                       .threads = "1 1 1"};
    EXPECT_THAT(dots.run({1000, 0x0102ff04, 0x05060708, 0}),
                ElementsAre(1000 + 5 + 12 - 7 + 32, 1000 + 5 + 12 + 255 * 7 + 32, 0, 0));
    EXPECT_THAT(text_of(dots), HasSubstr("OpSDot"));
    Host older;
    older.features.remove(Feature::shaderIntegerDotProduct);
    EXPECT_THAT(text_of(dots, older), testing::Not(HasSubstr("Dot")));
}

TEST(DxilSpeed, MinimumPrecisionIsRelaxedUnlessItIsPrecise) {
    const auto product = [](std::string_view precise) {
        return Compute{
            .body = fmt::format("%h f16 uitofp %a; %m f16 fmul %h %h {}; %r f32 fpext %m; put 0 %r f32", precise),
            .native_16_bits = false};
    };
    EXPECT_THAT(text_of(product("")), HasSubstr("RelaxedPrecision"));
    EXPECT_THAT(text_of(product("precise")), testing::Not(HasSubstr("RelaxedPrecision")));
}

TEST(DxilVectors, AreListedWithTheirMembersArithmetic) {
    const std::vector<Listing> listings = disassemble(
        Compute{"%f <2 f32> fdiv <2 f32>:undef <2 f32>:undef; %n <2 i32> sdiv <2 i32>:undef <2 i32>:undef"}.code());
    std::string text;
    for (const auto& line : listings.at(0).lines) text += line.text + '\n';
    EXPECT_THAT(text, HasSubstr("= fdiv <2 x float>"));
    EXPECT_THAT(text, HasSubstr("= sdiv <2 x i32>"));
}

}  // namespace
}  // namespace dragoman::test
