// Large and deep programs are translated, or refused by a limit's name, with little stack and memory.
#include "shaders.hpp"
#include "support/trials.hpp"

namespace dragoman::test {
namespace {

using testing::HasSubstr;

// `{0}` is the number of the turn, and `{1}` that of the next.
std::string each(int count, std::string_view pattern) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
    return text;
}

std::string outcome(const std::string& body, const std::string& before = "") {
    return confined(Compute{body, before}.code());
}

TEST(DxilLimits, ALongChainOfValues) {
    EXPECT_EQ(outcome("%v0 i32 add %a %b;" + each(5000, "%v{1} i32 mul %v{0} %b;") + "put 0 %v5000"), "translated");
}

TEST(DxilLimits, DeepSelections) {
    for (const int depth : {100, 1000})
        EXPECT_EQ(outcome(each(depth, "%c{0} i1 icmp ne %a {0}; br %c{0} in{0} out{0}; in{0}:;") +
                          fmt::format("br out{};", depth) + each(depth, "out{1}:; put 0 {0}; br out{0};") + "out0:"),
                  "translated");
}

TEST(DxilLimits, DeepTypes) {
    EXPECT_THAT(outcome(fmt::format("%p *{}i32{} alloca", repeated("[1 ", 1000), repeated("]", 1000))),
                testing::AnyOf("translated", HasSubstr("deep")));
}

TEST(DxilLimits, ALargeTable) {
    const auto with = [](int words) {
        return outcome(
            fmt::format("%p *i32 getelementptr [{} i32] @table 0 %a; %r i32 load %p; put 0 %r", words),
            fmt::format("global @table constant [{0} i32] [{0} i32]:{{ {1}}}", words, repeated("7 ", words)));
    };
    EXPECT_EQ(with(65'000), "translated");
    EXPECT_THAT(with(66'000), HasSubstr("SPIR-V allows 65535"));
}

TEST(DxilLimits, DeepCalls) {
    const std::string functions =
        "function @f0 void ( ); Barrier 9; ret;" + each(70, "function @f{1} void ( ); call @f{0}; ret;");
    EXPECT_EQ(outcome("call @f60", functions), "translated");
    EXPECT_THAT(outcome("call @f70", functions), HasSubstr("deeper than 64"));
}

TEST(DxilLimits, CallsThatDouble) {
    EXPECT_THAT(outcome("call @f40", "function @f0 void ( ); Barrier 9; ret;" +
                                         each(40, "function @f{1} void ( ); call @f{0}; call @f{0}; ret;")),
                HasSubstr("limit"));
}

}  // namespace
}  // namespace dragoman::test
