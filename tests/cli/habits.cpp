// What people expect of any command.
#include <filesystem>

#include "command.hpp"

namespace dragoman::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(Command, ADashIsAStandardStream) {
    write_file(folder / "in", maxwell_sample.code());
    succeeded(typed(
        "dragoman translate in -o file.spv && dragoman wrap - -o - < in | dragoman translate - -o - > piped.spv"));
    EXPECT_EQ(text_of("piped.spv"), text_of("file.spv"));
    EXPECT_THAT(succeeded(typed("dragoman explain - -o - < in")), testing::EndsWith("</html>\n"));
    EXPECT_THAT(succeeded(typed(R"(echo '{"host": {"subgroup_size": "0x40"}}' | dragoman info in --state -)")),
                HasSubstr("compute"));
    EXPECT_EQ(folder.files("").size(), 3U);
    EXPECT_THAT(failed(typed("dragoman translate in -o - > /dev/full")), HasSubstr("No space left"));
    EXPECT_THAT(failed(typed("dragoman info - --isa gcn < /dev/zero")),
                HasSubstr("standard input: the code is larger"));
}

TEST_F(Command, NoInputIsOverwritten) {
    write_file(folder / "in.spv", maxwell_sample.code());
    succeeded(typed("ln in.spv hard && ln -s in.spv soft && echo {} > state"));
    for (const char* line :
         {"translate in.spv -o in.spv", "translate in.spv -o ./hard", "wrap in.spv -o soft", "explain soft -o in.spv",
          "translate - -o hard < in.spv", "translate in.spv -o .", "wrap in.spv --state state -o state"})
        EXPECT_THAT(failed(typed(fmt::format("dragoman {}", line))), HasSubstr("would overwrite an input")) << line;
    EXPECT_EQ(read_file(folder / "in.spv"), maxwell_sample.code());
    EXPECT_EQ(text_of("state"), "{}\n");
}

TEST_F(Command, AFolderIsTranslatedWithASummaryOfCauses) {
    for (const Sample& sample : samples)
        publish_file(folder / fmt::format("in/{0}/a.comp.{1}", sample.guest, sample.suffix), sample.code());
    write_file(folder / "in/notes.txt", blob(std::string("no shader")));
    for (const size_t size : {100U, 120U})
        write_file(folder / fmt::format("in/cut\n{}", size),
                   std::span<const uint8_t>(maxwell_sample.code()).first(size));
    write_file(folder / "in/unknown", envelope(R"({"isa": "z80"})", {}));

    const std::string text = failed(typed("dragoman translate in -o 'out put'"));
    EXPECT_THAT(text, HasSubstr("] 6/6\n"));
    EXPECT_THAT(text, ContainsRegex("3 translated into out put, 3 refused, 1 passed over as no shaders\n"
                                    " +2  truncated[^\n]*\\(as in in/cut.x0a100\\)\n +1  [^\n]*z80"));
    for (const Sample& sample : samples) {
        Job job;
        job.shader(Stage::compute, read_file(folder / fmt::format("out put/{}/a.comp.spv", sample.guest)));
        sample.check(job);
    }
}

TEST_F(Command, FilesOfOneNameGetAModuleEach) {
    for (const char* name : {"a/x.dksh", "b/x.dksh", "b/x.bin", "b/y.dksh"})
        publish_file(folder / name, maxwell_sample.code());
    succeeded(typed("dragoman translate a/x.dksh b/* ./b/y.dksh -o out -j 3"));
    EXPECT_EQ(succeeded(typed("find out -type f | LC_ALL=C sort")),
              "out/a/x.dksh.spv\nout/b/x.dksh.spv\nout/x.bin.spv\nout/y.spv\n");
    EXPECT_THAT(failed(typed("dragoman translate b/* -o a/x.dksh")), HasSubstr("need a folder"));
    EXPECT_THAT(failed(typed("dragoman translate out -o again")), HasSubstr("none of the 4 files"));
}

TEST_F(Command, AMisspeltWordGetsASuggestion) {
    EXPECT_THAT(complaint({"transalte", "x"}), HasSubstr(R"("transalte"; did you mean "translate"?)"));
    EXPECT_THAT(complaint({"translate", "x", "--ouput=y"}), HasSubstr(R"("ouput"; did you mean "output"?)"));
    EXPECT_THAT(complaint({"info", maxwell_sample.path(), "--stage", "fragmnet"}),
                HasSubstr(R"(did you mean "fragment"?)"));
    EXPECT_THAT(complaint({}), HasSubstr("doctor"));
    write_file(folder / "state",
               blob(std::string(R"({"host": {"features": ["shaderInt46"], "limits": {"maxClipDistance": 8}}})")));
    EXPECT_THAT(output({"info", dxil_sample.path(), "--state", folder / "state"}),
                AllOf(ContainsRegex("shaderInt46.*\"shaderInt64\""), HasSubstr("\"maxClipDistances\"?")));
}

TEST_F(Command, AnErrorNamesTheFileAndTheEntry) {
    write_file(folder / "in", dxil_sample.code());
    write_file(folder / "state",
               blob(std::string(R"({"resources": [{"class": "t", "register": 0, "set": 0, "binding": 0},
                                                      {"class": "t", "register": 1, "set": 0, "binding": "x"}]})")));
    EXPECT_THAT(failed(typed("dragoman info in --state state")),
                ContainsRegex("in with state: .*\"resources.1..binding\""));
    EXPECT_THAT(failed(typed("echo { > broken && dragoman info in --state broken")),
                HasSubstr("error: broken: the state is not JSON"));
    EXPECT_THAT(failed(typed(": > empty && dragoman disassemble empty")), HasSubstr("error: empty: "));
}

TEST_F(Command, DoctorSaysWhetherTheLayerIsFoundAndWhereItStands) {
    // The system's drivers without its layers, since ours may be installed there.
    std::filesystem::create_directories(folder / "drivers/vulkan");
    std::filesystem::create_directory_symlink("/usr/share/vulkan/icd.d", folder / "drivers/vulkan/icd.d");
    const auto doctor = [&](std::string_view variables) {
        return typed(fmt::format(
            "env -u DRAGOMAN_ENABLE -u VK_ADD_LAYER_PATH XDG_CONFIG_DIRS=/none XDG_DATA_DIRS=\"$PWD/drivers\" "
            "XDG_CACHE_HOME=\"$PWD\" DRAGOMAN_DISK_CACHE= DRAGOMAN_DUMP=dumps {} dragoman doctor",
            variables));
    };
    EXPECT_THAT(failed(doctor("")), AllOf(HasSubstr("does not find"), HasSubstr("XDG_DATA_DIRS=" + build_path("share")),
                                          HasSubstr("It can run vertex")));
    const std::string found = fmt::format("XDG_DATA_DIRS={}:/usr/share", test::quoted(build_path("share")));
    EXPECT_THAT(succeeded(doctor(found)), AllOf(HasSubstr("It is off"), HasSubstr("DRAGOMAN_DUMP=dumps"),
                                                HasSubstr("shader was translated"), Not(HasSubstr("Problem"))));
    EXPECT_THAT(
        succeeded(doctor(found + " VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_DRAGOMAN_guest_shaders")),
        AllOf(HasSubstr("It is turned on"), ContainsRegex("Order: [^\n]*guest_shaders > [^\n]*validation")));
    EXPECT_THAT(failed(doctor(found + " VK_DRIVER_FILES=/none")), HasSubstr("no Vulkan driver"));
    EXPECT_FALSE(std::filesystem::exists(folder / "dumps"));
    EXPECT_FALSE(std::filesystem::exists(folder / "dragoman"));
}

}  // namespace
}  // namespace dragoman::test
