// Large and deep programs are translated, or refused by a limit's name, with little stack and memory.
#include "assembler.hpp"
#include "support/trials.hpp"

namespace dragoman::maxwell {
namespace {

using testing::HasSubstr;

// Builds a compute shader from groups of three instructions, which is much faster than assembling each.
class Groups {
public:
    Groups() { add("S2R R0, SR_TID.X; LDS R1, [R0]; NOP;"); }

    // The last instruction of each may be a branch; `target` is given the group's index, and says how far it goes.
    Groups& add(std::string_view text, int count = 1, const std::function<int(int)>& target = {}) {
        const std::vector<uint64_t> group = test::elements<uint64_t>(assemble(text));
        for (int index = 0; index < count; ++index) {
            words_.insert(words_.end(), group.begin(), group.begin() + 4);
            if (!target) continue;
            const auto distance = static_cast<uint64_t>(int64_t{32} * (target(index) - 1));
            words_.back() = (words_.back() & ~(low_mask(24) << 20)) | (distance & low_mask(24)) << 20;
        }
        return *this;
    }

    std::string outcome() {
        add("STS [R0], R1; NOP; EXIT;");
        return test::confined(shader(Stage::compute, R"("block": [8, 1, 1], "shared_size": 256)", test::blob(words_)));
    }

private:
    std::vector<uint64_t> words_;
};

constexpr const char* work = "IADD R1, R1, R0; SHL R2, R1, 3; LOP.XOR R1, R1, R2;";
constexpr const char* split = "IMUL R1, R1, R0; ISETP.LT.AND P0, PT, R1, R0, PT; @P0 BRA 8;";

TEST(MaxwellLimits, ALongChainOfValues) { EXPECT_EQ(Groups().add(work, 20'000).outcome(), "translated"); }

TEST(MaxwellLimits, DeepSelections) {
    for (const int depth : {100, 2'000, 10'000})
        EXPECT_EQ(Groups().add(split, depth, [&](int i) { return 2 * (depth - i); }).add(work, depth).outcome(),
                  "translated");
}

TEST(MaxwellLimits, DeepLoops) {
    EXPECT_EQ(Groups().add(work, 300).add(split, 300, [](int i) { return -1 - 2 * i; }).outcome(), "translated");
}

TEST(MaxwellLimits, TangledLoops) {
    EXPECT_EQ(Groups().add(split, 500, [](int i) { return i * 7919 % 500 - i; }).outcome(), "translated");
}

TEST(MaxwellLimits, TooManyInstructions) {
    EXPECT_THAT(Groups().add(work, 350'000).outcome(), HasSubstr("limit of 1048576"));
}

TEST(MaxwellLimits, TooManyBlocks) {
    EXPECT_THAT(Groups().add(split, 270'000, [](int) { return 1; }).outcome(), HasSubstr("limit of 262144 blocks"));
}

TEST(MaxwellLimits, TooMuchEmulation) {
    const char* const rounded = "DFMA.RM R0, R0, R2, R0; DFMA.RP R2, R0, R2, R0; DFMA.RZ R0, R0, R2, R2;";
    EXPECT_THAT(Groups().add("LDS.64 R2, [R0]; NOP; NOP;").add(rounded, 15'000).outcome(), HasSubstr("operations"));
}

// Each branch goes to the next group or the one after, by a bit that comes from thousands of values.
TEST(MaxwellLimits, BranchesWhoseTargetsAreHardToWorkOut) {
    const auto with_branches = [](int count) {
        return Groups()
            .add("LOP.AND R4, R1, 0xfff; NOP; NOP;")
            .add("IMUL R4, R4, 0x3779; LOP.XOR R4, R4, 0x1234; IADD R4, R4, 77;", 6)
            .add("SHR.U32 R4, R4, 20; LOP.AND R4, R4, 32; NOP;")
            .add("IADD R1, R1, R0; NOP; BRX R4;", count)
            .add(work)
            .outcome();
    };
    EXPECT_EQ(with_branches(8), "translated");
    EXPECT_THAT(with_branches(400), HasSubstr("passes the limit"));
}

TEST(MaxwellLimits, CallsThatDouble) {
    std::string text = "CAL $f0; EXIT;";
    for (int depth = 0; depth < 40; ++depth) text += fmt::format("f{0}: CAL $f{1}; CAL $f{1}; RET;", depth, depth + 1);
    EXPECT_THAT(test::confined(kernel(text + "f40: RET;")), HasSubstr("limit"));
}

TEST(MaxwellLimits, CallsThatRecurse) {
    EXPECT_THAT(test::confined(kernel("again: CAL $again;")), HasSubstr("recursive"));
}

}  // namespace
}  // namespace dragoman::maxwell
