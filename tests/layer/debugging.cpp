// Dumps, replacements, debug info and the disk cache, through the layer and the command.
#include <dragoman_vulkan.h>

#include "cache/files.hpp"
#include "check/validate.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Runs each guest's sample, one from callbacks and a pipeline that needs a variant, in an instance of their own.
std::string run_application() {
    Gpu own;
    for (const Sample& sample : samples) {
        Job job(own);
        job.shader(Stage::compute, sample.code());
        sample.check(job);
    }
    Job job(own);
    job.shader(Stage::vertex, maxwell_sample.code("tint.vert"));
    job.attribute(0, VK_FORMAT_R32G32_SFLOAT, Blob(8));
    job.attribute(1, VK_FORMAT_R32G32_SFLOAT, Blob(8));
    job.draw({1, VK_PRIMITIVE_TOPOLOGY_POINT_LIST});

    const DragomanAsk ask = [](void*, const char* key, const char*) -> const char* {
        static const auto state = bare_loops_state();
        return state.contains(key) ? state.at(key).c_str() : nullptr;
    };
    const VkGuestShaderCreateInfoDRAGOMAN guest{.sType = VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN,
                                                .pfnAsk = ask};
    VkShaderModule module{};
    own.check(own.create_module(bare_loops(), module, &guest));
    vkDestroyShaderModule(own.device, module, nullptr);
    return own.take_messages();
}
constexpr size_t application_shaders = 6;

std::string with_suffix(const std::string& path, std::string_view suffix) {
    return path.substr(0, path.rfind('.')) + std::string(suffix);
}

std::vector<Blob> contents(const std::vector<std::string>& paths) {
    std::vector<Blob> all;
    for (const std::string& path : paths) all.push_back(read_file(path));
    return all;
}

class Dump : public testing::Test {
protected:
    Folder folder;
    Setting dump{"DRAGOMAN_DUMP", folder.path()};
};

TEST_F(Dump, TranslatesOfflineToTheSameBytes) {
    const Setting listing("DRAGOMAN_DEBUG_INFO", "1");
    const std::string log = run_application();
    ASSERT_EQ(folder.files(".drgm").size(), application_shaders);
    for (const std::string& path : folder.files(".drgm")) {
        EXPECT_THAT(log, HasSubstr("shader " + path.substr(folder.path().size() + 1, 32)));
        const Ran ran = run_command({"translate", path, "-o", folder / "offline"});
        ASSERT_EQ(ran.status, 0) << ran.text;
        EXPECT_EQ(read_file(folder / "offline"), read_file(with_suffix(path, ".spv")));
        EXPECT_EQ(run_command({"disassemble", path}).status, 0);
        EXPECT_EQ(refusal(read_file(path)), "") << "a dump is an envelope like any other";
    }
}

TEST_F(Dump, KeepsWhatWasRefused) {
    Gpu own;
    for (const Blob& code : {envelope(R"({"isa": "maxwell"})", bare_loops()), envelope("{", Blob(4)), Blob(8)}) {
        VkShaderModule module{};
        EXPECT_EQ(own.create_module(code, module), VK_ERROR_INVALID_SHADER_NV);
        const std::string message = own.take_messages();
        const std::string name = message.substr(std::size("shader"), 32);
        const std::string reason(as_text(read_file(folder / (name + ".error"))));
        EXPECT_THAT(message, testing::EndsWith(reason));
        EXPECT_THAT(run_command({"info", folder / (name + ".drgm")}).text, testing::EndsWith(reason));
    }
}

TEST_F(Dump, ASecondRunFindsAllOnDisk) {
    const Folder cache;
    const Setting disk("DRAGOMAN_DISK_CACHE", cache.path());
    EXPECT_EQ(count(run_application(), "translated in"), application_shaders);
    const Folder second;
    const Setting elsewhere("DRAGOMAN_DUMP", second.path());
    const std::string log = run_application();
    EXPECT_THAT(log, Not(HasSubstr("translated in")));
    EXPECT_EQ(count(log, "from the disk cache"), application_shaders);
    EXPECT_EQ(contents(second.files(".spv")), contents(folder.files(".spv")));
}

TEST_F(Dump, WarmsADiskCache) {
    run_application();
    write_file(folder / "damaged.drgm", Blob(8));
    const Folder cache;
    const Setting disk("DRAGOMAN_DISK_CACHE", cache.path());
    EXPECT_THAT(run_command({"warm", folder.path()}).text,
                AllOf(HasSubstr("#] 7/7"), HasSubstr("6 translated, 0 already"), HasSubstr("1 failed")));
    EXPECT_THAT(run_command({"warm", folder.path()}).text, HasSubstr("0 translated, 6 already"));
    EXPECT_EQ(count(run_application(), "from the disk cache"), application_shaders);
}

TEST_F(Dump, HasTheListingAsItsSourceWithDebugInfo) {
    const Setting listing("DRAGOMAN_DEBUG_INFO", "1");
    for (const Sample& sample : samples) {
        const Folder own_folder;
        const Setting elsewhere("DRAGOMAN_DUMP", own_folder.path());
        Gpu own;
        Job job(own);
        job.shader(Stage::compute, sample.code());
        sample.check(job);
        const Blob spirv = read_file(own_folder.files(".spv").at(0));
        EXPECT_THAT(std::string(as_text(spirv)), HasSubstr(run_command({"disassemble", sample.path()}).text));
        EXPECT_GT(count(disassemble_spirv(elements<uint32_t>(spirv)), "OpLine"), 5U);
    }
}

class Replace : public Dump {
protected:
    uint32_t first_result(Bytes shader) {
        Job job(own);
        job.shader(Stage::compute, shader);
        const Buffer results = maxwell_sample.bind(job);
        job.dispatch();
        return results.read<uint32_t>()[0];
    }

    Setting replace{"DRAGOMAN_REPLACE", folder.path()};
    Setting no_memory{"DRAGOMAN_MEMORY_CACHE_MB", "0"};
    Gpu own;
    Blob code = maxwell_sample.code();
    std::string stem = folder / hash_of(code).text();
    Blob edited = glsl(Stage::compute, "layout(binding = 257) buffer Out { uint word; }; void main() { word = 42; }");
};

TEST_F(Replace, TakesAnEditedDumpBackAndKeepsIt) {
    EXPECT_EQ(first_result(code), loop_results()[0]);
    write_file(stem + ".spv", edited);
    EXPECT_EQ(first_result(code), 42U);
    EXPECT_THAT(own.take_messages(), HasSubstr("is replaced by"));
    EXPECT_EQ(read_file(stem + ".spv"), edited);
}

TEST_F(Replace, TakesAssemblyAsAnEditorSavesIt) {
    const std::string text = disassemble_spirv(elements<uint32_t>(edited));
    std::string saved = "\xEF\xBB\xBF; Version: 1.3\r\n";
    for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    write_file(stem + ".spvasm", blob(saved));
    EXPECT_EQ(first_result(code), 42U) << own.take_messages();
}

TEST_F(Replace, StandsInForARefusedShader) {
    code.resize(64);
    write_file(folder / (hash_of(code).text() + ".spv"), edited);
    EXPECT_EQ(first_result(code), 42U);
}

TEST_F(Replace, WarnsOfAnInvalidModuleAndUsesTheTranslation) {
    write_file(stem + ".spv", std::span(edited).first(edited.size() - 4));
    EXPECT_EQ(first_result(code), loop_results()[0]);
    EXPECT_THAT(own.take_messages(), HasSubstr(".spv is ignored: the SPIR-V is not valid"));
}

}  // namespace
}  // namespace dragoman::test
