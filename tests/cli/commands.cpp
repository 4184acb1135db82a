#include <nlohmann/json.hpp>

#include "command.hpp"

namespace dragoman::test {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(Command, TranslateWritesAModuleThatRuns) {
    for (const Sample& sample : samples) {
        output({"translate", sample.path(), "-o", folder / "out.spv", "--verify"});
        Job job;
        job.shader(Stage::compute, read_file(folder / "out.spv"));
        sample.check(job);
    }
}

TEST_F(Command, FailuresNameTheirCauseAndWriteNothing) {
    write_file(folder / "short", std::span<const uint8_t>(maxwell_sample.code()).first(100));
    EXPECT_THAT(complaint({"translate", folder / "short", "-o", folder / "out.spv"}), HasSubstr("truncated"));
    EXPECT_THAT(complaint({"translate", folder / "none", "-o", folder / "out.spv"}), HasSubstr("No such file"));
    EXPECT_THAT(complaint({"info", folder.path()}), HasSubstr("Is a directory"));
    EXPECT_THAT(complaint({"translate", maxwell_sample.path(), "-o", "/dev/full"}), HasSubstr("No space left"));
    EXPECT_THAT(complaint({"warm", folder / "none"}), HasSubstr("error"));
    EXPECT_THAT(folder.files(".spv"), testing::IsEmpty());
}

TEST_F(Command, DisassemblePrintsOffsetsAndInstructions) {
    EXPECT_THAT(output({"disassemble", maxwell_sample.path()}), ContainsRegex("\n0[0-9a-f]{3} +EXIT"));
    EXPECT_THAT(output({"disassemble", gcn_sample.path()}), ContainsRegex("\n0[0-9a-f]{3} +s_endpgm"));
    EXPECT_THAT(output({"disassemble", dxil_sample.path()}), ContainsRegex("\n0[0-9a-f]{3} +ret"));
}

TEST_F(Command, IrPrintsAfterAnyPass) {
    EXPECT_THAT(output({"ir", maxwell_sample.path()}),
                AllOf(HasSubstr("; after lift"), HasSubstr("; after structurize")));
    EXPECT_THAT(output({"ir", maxwell_sample.path(), "--after", "structurize"}),
                AllOf(HasSubstr(" continue="), Not(HasSubstr("; after lift"))));
    EXPECT_THAT(complaint({"ir", maxwell_sample.path(), "--after", "polish"}), HasSubstr("these did: lift"));
}

TEST_F(Command, InfoGivesReflectionAsTextOrJson) {
    EXPECT_THAT(output({"info", dxil_sample.path()}),
                AllOf(HasSubstr("64 x 1 x 1"), HasSubstr("set 0, binding 257: storage_buffer, written")));
    const Json info = Json::parse(output({"info", "--json", maxwell_sample.path("gold-ring.frag")}));
    EXPECT_EQ(info["hash"], hash_of(maxwell_sample.code("gold-ring.frag")).text());
    const Json& entry = info["entry_points"][0];
    EXPECT_EQ(entry["stage"], "fragment");
    EXPECT_EQ(entry["descriptors"],
              R"([{"set": 1, "binding": 0, "type": "uniform_buffer", "count": 1, "read": true,
        "written": false, "bytes": 96, "guest": {"kind": "uniform", "bank": 2}}])"_json);
    EXPECT_EQ(entry["outputs"][0]["components"], 4);
}

TEST_F(Command, WrapMakesAnEnvelopeThatTheLayerTakes) {
    auto state = bare_loops_state();
    state.erase("isa");
    write_file(folder / "code", bare_loops());
    write_file(folder / "state.json", blob("\xEF\xBB\xBF" + as_json(state) + "\r\n"));
    EXPECT_THAT(complaint({"wrap", folder / "code", "--state", folder / "state.json", "-o", folder / "out"}),
                HasSubstr("\"isa\""));
    output({"wrap", folder / "code", "--state", folder / "state.json", "--isa", "maxwell", "-o", folder / "out"});
    Job job;
    job.shader(Stage::compute, read_file(folder / "out"));
    maxwell_sample.check(job);
}

TEST_F(Command, ExplainWritesOnePageAndTheGraphs) {
    for (const Sample& sample : samples) {
        const std::string input = folder / "<img src=x>@IR@";
        write_file(input, sample.code());
        output({"explain", input, "-o", folder / "page.html"});
        const std::string page = text_of("page.html");
        EXPECT_EQ(count(page, "<svg"), 2U);
        EXPECT_THAT(page, AllOf(HasSubstr("&lt;img src=x&gt;@IR@"), Not(HasSubstr("<img")), Not(HasSubstr(" src=\""))));
        EXPECT_THAT(text_of("page.before.dot"), Not(HasSubstr("dotted")));
        EXPECT_EQ(count(text_of("page.after.dot"), "dotted"), 2U) << "a continue target for each of the two loops";

        // The last store's line of the guest's is on a line of the IR and on one of the guest's listing.
        const size_t store = page.rfind("<div data-line=", page.rfind(">OpStore"));
        const std::string mark = page.substr(store, page.find('>', store) - store);
        EXPECT_THAT(page, ContainsRegex(mark + " data-block=after[^\n]*Store"));
        EXPECT_THAT(page, ContainsRegex(mark + ">[0-9a-f]{4} [^\n]*(STG|[sS]tore)"));
    }
}

TEST_F(Command, RunSetsTheOrderOfLayersAndPassesArgumentsOn) {
    const Setting layers("VK_INSTANCE_LAYERS", "VK_LAYER_DRAGOMAN_guest_shaders:VK_LAYER_other");
    const Setting off("DRAGOMAN_DISABLE", "1");
    const Ran ran =
        run_command({"run", "--validate", "--renderdoc", "--", "sh", "-c",
                     R"(echo "$VK_INSTANCE_LAYERS $DRAGOMAN_ENABLE$DRAGOMAN_DISABLE $ENABLE_VULKAN_RENDERDOC_CAPTURE"
                                 printf '<%s>' "$@"; exit 7)",
                     "sh", "--help", "a b", "[x,y]", "", "--", "info"});
    EXPECT_EQ(ran.text, "VK_LAYER_KHRONOS_validation:VK_LAYER_other 1 1\n<--help><a b><[x,y]><><--><info>");
    EXPECT_EQ(ran.status, 7);
    EXPECT_EQ(output({"run", "--validate", "echo", "--renderdoc", "--"}), "--renderdoc --\n");
    EXPECT_THAT(complaint({"run", "--", folder / "none"}), HasSubstr("cannot start"));
}

}  // namespace
}  // namespace dragoman::test
