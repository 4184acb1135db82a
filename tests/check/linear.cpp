#include "check/linear.hpp"

#include <filesystem>
#include <set>

#include "cache/files.hpp"
#include "check/validate.hpp"
#include "damage.hpp"
#include "support/blobs.hpp"

namespace dragoman::test {
namespace {

const std::vector<Spirv>& fixtures() {
    static const std::vector<Spirv> all = [] {
        const std::set<std::filesystem::path> paths{
            std::filesystem::recursive_directory_iterator(source_path("tests/fixtures")), {}};
        std::vector<Spirv> modules;
        for (const std::filesystem::path& path : paths)
            if (is_regular_file(path))
                for (Spirv& module : modules_for_many_hosts(read_file(path))) modules.push_back(std::move(module));
        return modules;
    }();
    return all;
}

TEST(LinearChecker, DecidesWhatTheEmitterWrites) {
    ASSERT_GT(fixtures().size(), 150);
    for (const Spirv& module : fixtures())
        if (const auto doubt = find_doubt(module)) ADD_FAILURE() << doubt->file_name() << ':' << doubt->line();
}

TEST(LinearChecker, DoubtsEveryTruncation) {
    const Spirv& module = *std::ranges::min_element(fixtures(), {}, &Spirv::size);
    for (size_t size = 0; size < module.size(); ++size)
        EXPECT_TRUE(find_doubt(Spirv(module.data(), module.data() + size))) << size;
}

// A compute shader around these blocks. %yes is a condition, and %one a number.
Spirv with_blocks(const std::string& blocks) {
    return assemble_spirv(R"(OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %yes = OpConstantTrue %bool
        %one = OpConstant %uint 1
        %function = OpTypeFunction %void
        %main = OpFunction %void None %function
        %entry = OpLabel
        )" + blocks + "\nOpFunctionEnd");
}

bool is_valid(const Spirv& module) try {
    validate(module, Validation::full);
    return true;
} catch (const Error&) {
    return false;
}

// `then` and `otherwise` end the arms, and `after` is the merge block's code.
Spirv selection(const std::string& then, const std::string& otherwise, const std::string& after) {
    return with_blocks(
        "OpSelectionMerge %merge None OpBranchConditional %yes %then %else\n"
        "%then = OpLabel %x = OpIAdd %uint %one %one " +
        then + "\n%else = OpLabel " + otherwise + "\n%merge = OpLabel " + after + "\nOpReturn");
}

TEST(LinearChecker, KnowsWhichBlocksDominate) {
    const std::string join = "OpBranch %merge", use = "%y = OpIAdd %uint %x %x";
    const std::vector<std::pair<Spirv, bool>> modules{
        {selection(join, "OpReturn", use), true},
        {selection(join, join, use), false},
        {selection(join, use + " " + join, ""), false},
        {selection(join, join, "%y = OpPhi %uint %x %then %one %else"), true},
        {selection(join, join, "%y = OpPhi %uint %x %then %x %else"), false},
        {selection(join, join, "%y = OpPhi %uint %x %then %x %then"), false},
        {selection(join, join, "%y = OpPhi %uint %x %then"), false},
    };
    for (const auto& [module, valid] : modules) {
        EXPECT_EQ(is_valid(module), valid) << disassemble_spirv(module);
        EXPECT_EQ(!find_doubt(module), valid) << disassemble_spirv(module);
    }
}

TEST(LinearChecker, KnowsTheWaysOutOfAConstruct) {
    const auto leaving_to = [](const std::string& target) {
        return with_blocks(R"(OpBranch %outer
            %outer = OpLabel OpLoopMerge %outer_merge %outer_continue None OpBranch %inner
            %inner = OpLabel OpLoopMerge %inner_merge %inner_continue None OpBranch %body
            %body = OpLabel OpBranchConditional %yes )" +
                           target + R"( %rest
            %rest = OpLabel OpBranch %inner_continue
            %inner_continue = OpLabel OpBranch %inner
            %inner_merge = OpLabel OpBranch %outer_continue
            %outer_continue = OpLabel OpBranch %outer
            %outer_merge = OpLabel OpReturn)");
    };
    for (const std::string target : {"%inner_merge", "%inner_continue"})
        EXPECT_FALSE(find_doubt(leaving_to(target))) << target;
    for (const std::string target : {"%outer_merge", "%outer_continue", "%outer", "%inner", "%body", "%entry"}) {
        EXPECT_FALSE(is_valid(leaving_to(target))) << target;
        EXPECT_TRUE(find_doubt(leaving_to(target))) << target;
    }
}

TEST(Validation, LeavesToSpirvToolsWhatTheCheckerDoesNotKnow) {
    const Spirv unknown = with_blocks("%x = OpSNegate %uint %one OpReturn");
    EXPECT_TRUE(find_doubt(unknown));
    EXPECT_NO_THROW(validate(unknown, Validation::linear));
    EXPECT_THAT([] { validate(with_blocks("%x = OpIAdd %uint %one %yes OpReturn"), Validation::linear); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("OpIAdd")));
}

}  // namespace
}  // namespace dragoman::test
