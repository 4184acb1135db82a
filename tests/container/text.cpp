#include "base/base64.hpp"
#include "base/spelling.hpp"
#include "state/state.hpp"
#include "support/gpu.hpp"

namespace dragoman::test {
namespace {

template <class Read>
std::string error_of(const Read& read) try {
    read();
    return "no error";
} catch (const Error& error) {
    return error.what();
}

TEST(Base64, AgreesWithTheSystemsTool) {
    for (const std::string text :
         {"", "?", "~~", "\x7f>?", "shader", "a longer text, for which the tool breaks its line at the 76th column"}) {
        const std::string theirs = shell(fmt::format("printf %s {} | base64", test::quoted(text))).text;
        EXPECT_EQ(from_base64(theirs), blob(text));
        std::string unbroken = theirs;
        std::erase(unbroken, '\n');
        EXPECT_EQ(to_base64(blob(text)), unbroken);
    }
    EXPECT_EQ(to_base64(Blob{0xfb, 0xff, 0xbf}), "+/+/");
    EXPECT_EQ(from_base64("fn4"), blob(std::string("~~")));
    for (const char* wrong : {"f", "fn4=fn4=", "fn-4", "fn\xff"}) EXPECT_EQ(from_base64(wrong), std::nullopt) << wrong;
}

TEST(Spelling, OnlyACloseWordIsSuggested) {
    constexpr std::array<std::string_view, 3> known{"translate", "info", "ir"};
    for (const char* word : {"transalte", "Translate", "tranlate", "translates"})
        EXPECT_EQ(suggestion(word, known), "; did you mean \"translate\"?");
    EXPECT_EQ(suggestion("inof", known), "; did you mean \"info\"?");
    EXPECT_EQ(suggestion("compile", known), "");
}

TEST(State, ANumberMayBeHexadecimalText) {
    const Stated state(R"({"a": "0x1F", "b": "0XffffFFFF", "c": "0x100000000", "d": "0x", "e": "31", "f": "0x1G"})");
    EXPECT_EQ(state["a"].u32(), 31U);
    EXPECT_EQ(state["b"].u32(), UINT32_MAX);
    EXPECT_THAT(error_of([&] { state["a"].within(0, 30); }), testing::HasSubstr("from 0 to 30"));
    for (const char* key : {"c", "d", "e", "f"})
        EXPECT_THAT(error_of([&] { state[key].u32(); }), testing::HasSubstr("whole number"));
    EXPECT_THAT(error_of([] { Stated(R"({"a": 0x1F})"); }), testing::HasSubstr("needs quotes"));
}

TEST(State, AnErrorHasThePathOfTheEntry) {
    const Stated state(R"({"list": [{"at": [1]}, {"at": [2, "x"], "bnding": 0}]})");
    const Node second = state["list"].items()[1];
    EXPECT_THAT(error_of([&] { second["at"].items()[1].u32(); }), testing::HasSubstr("\"list[1].at[1]\" must be"));
    EXPECT_THAT(error_of([&] { second["set"].u32(); }), testing::HasSubstr("lacks \"list[1].set\""));
    EXPECT_EQ(error_of([&] { second.allow({"at", "binding"}); }),
              R"(unknown key "bnding" in the state's "list[1]"; did you mean "binding"?)");

    const Stated nothing;
    GuestState asked(nothing, [](std::string_view, std::string_view) { return "[1, true]"; });
    EXPECT_THAT(error_of([&] { asked.get("block").items()[1].u32(); }), testing::HasSubstr("\"block[1]\" must be"));
}

}  // namespace
}  // namespace dragoman::test
