// The kinds of fault that the fuzzers have found. Those that need an assembler are with their guest's tests.
#include "ir/bdd.hpp"
#include "ir/builder.hpp"
#include "support/samples.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Findings, AFeatureThatTheVersionOfSpirvCannotExpress) {
    const Blob code = fixture("dxil/per-primitive.ms.dxil");
    EXPECT_THAT([&] { translate(code, {.spirv_version = 0x10300}); },
                ThrowsMessage<Error>(HasSubstr("needs meshShader with SPIR-V 1.4")));
}

TEST(Findings, AMissingOperand) {
    EXPECT_THAT([] { return ir::Ref() + 1; }, ThrowsMessage<Error>(HasSubstr("internal: an operand is missing")));
}

TEST(Findings, AFormulaThatIsTooDeepLeavesNoNodeBehind) {
    ir::Bdd bdd;
    ir::Bdd::Node all = ir::Bdd::always;
    for (uint32_t number = 1; number <= 128; ++number) all = bdd.both(bdd.variable(number), all);
    const ir::Bdd::Node one_more = bdd.variable(129);
    EXPECT_THROW(bdd.both(one_more, all), ir::Bdd::TooLarge);
    EXPECT_THROW(bdd.both(one_more, all), ir::Bdd::TooLarge);
    EXPECT_EQ(bdd.both(all, bdd.negation(bdd.variable(1))), ir::Bdd::never);
}

TEST(Findings, AZeroInAnEntryPointsName) {
    Blob code = fixture("gcn/kernels.hsaco");
    constexpr std::string_view key = "\xa5.name";
    // After the key, one byte gives the length.
    code.at(as_text(code).rfind(key) + key.size() + 2) = 0;
    EXPECT_THAT(refusal(code), HasSubstr("name holds a zero byte"));
}

}  // namespace
}  // namespace dragoman::test
