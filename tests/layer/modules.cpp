// vkCreateShaderModule: what is taken, what is refused, and our extension.
#include <dlfcn.h>
#include <dragoman_vulkan.h>

#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class EachGuest : public testing::TestWithParam<Sample> {};
INSTANTIATE_TEST_SUITE_P(, EachGuest, testing::ValuesIn(samples), testing::PrintToStringParamName());

TEST_P(EachGuest, RunsAndIsTranslatedOnce) {
    Gpu own;
    Job job(own);
    job.shader(Stage::compute, GetParam().code());
    job.shader(Stage::compute, GetParam().code());
    GetParam().check(job);
    EXPECT_EQ(count(own.take_messages(), "translated in"), 1U);
}

TEST_P(EachGuest, TrailingBytesChangeNothing) {
    Blob code = GetParam().code();
    code.resize(code.size() + 4093, 0xCD);
    Job job;
    job.shader(Stage::compute, code);
    GetParam().check(job);
}

TEST_P(EachGuest, ATruncatedFileIsRefusedAndTheNextWorks) {
    const Blob code = GetParam().code();
    for (const size_t size : {size_t{8}, size_t{40}, code.size() / 8 * 4})
        EXPECT_THAT(refusal(std::span(code).first(size)), AllOf(HasSubstr("truncated"), HasSubstr("offset")));
    Job job;
    job.shader(Stage::compute, code);
    GetParam().check(job);
}

TEST(Refusal, NamesTheCause) {
    const Blob code = maxwell_sample.code();
    EXPECT_THAT(refusal(blob(std::string("#version 450\nvoid main() {}"))), HasSubstr("GLSL text"));
    EXPECT_THAT(refusal(envelope(R"({"isa": maxwell})", code)), HasSubstr("not JSON, at offset 8"));
    EXPECT_THAT(refusal(envelope(R"({"isa": "maxwell", "colour": 1})", code)), HasSubstr("unknown key \"colour\""));
    EXPECT_THAT(refusal(envelope(R"({"isa": "gcn"})", code)), HasSubstr("the code is maxwell"));
    EXPECT_THAT(refusal(envelope("{\"\\u001b[2J\\n\": 1}", code)), HasSubstr("\\x1b[2J\\x0a"));
}

TEST(Refusal, NamesAnUnknownInstruction) {
    Blob code = bare_loops();
    std::fill_n(&code[0x18], 8, 0xFF);
    EXPECT_THAT(refusal(envelope(as_json(bare_loops_state()), code)),
                AllOf(HasSubstr("Maxwell"), HasSubstr("offset 0x18")));
}

struct Emulator {
    std::map<std::string, std::string> state = bare_loops_state();
    std::vector<uint32_t> bindings;
    std::string error;

    VkGuestShaderCreateInfoDRAGOMAN info() {
        const DragomanAsk ask = [](void* self, const char* key, const char*) -> const char* {
            const auto& known = static_cast<Emulator*>(self)->state;
            return known.contains(key) ? known.at(key).c_str() : nullptr;
        };
        const DragomanReflect reflect = [](void* user, const DragomanShader* shader) {
            Emulator& self = *static_cast<Emulator*>(user);
            self.error = shader->error ? shader->error : "";
            self.bindings.clear();
            for (const DragomanEntryPoint* entry : std::span(shader->entry_points, shader->entry_point_count))
                for (const DragomanDescriptor& each : std::span(entry->descriptors, entry->descriptor_count))
                    self.bindings.push_back(each.binding);
        };
        return {VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN, nullptr, nullptr, ask, reflect, this};
    }
};

TEST(Extension, AsksForStateAndReflectsOnEveryCreation) {
    const char* const name = VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME;
    Gpu own({.device = [&](VkDeviceCreateInfo& info) {
        info.enabledExtensionCount = 1;
        info.ppEnabledExtensionNames = &name;
    }});
    ASSERT_TRUE(own.has(name));
    Job job(own);
    job.shader(Stage::compute, glsl(Stage::compute, "void main() {}"));
    Emulator emulator;
    const auto guest = emulator.info();
    VkShaderModule module{};
    for (const uint32_t binding : {257U, 7U, 257U}) {
        emulator.state = bare_loops_state(binding);
        own.check(own.create_module(bare_loops(), module, &guest));
        job.at_end([&, module] { vkDestroyShaderModule(own.device, module, nullptr); });
        EXPECT_THAT(emulator.bindings, testing::UnorderedElementsAre(256, binding));
    }
    EXPECT_EQ(count(own.take_messages(), "translated in"), 2U);
    job.create_compute = [&](VkComputePipelineCreateInfo& info) {
        info.stage.module = module;
        return VkPipeline{};
    };
    maxwell_sample.check(job);

    emulator.state.erase("block");
    EXPECT_EQ(own.create_module(bare_loops(), module, &guest), VK_ERROR_INVALID_SHADER_NV);
    EXPECT_THAT(emulator.error, HasSubstr("block"));
}

TEST(Extension, IsHiddenFromTheLayersBelowForPlainSpirvToo) {
    Emulator emulator{.error = "not called"};
    const auto guest = emulator.info();
    VkShaderModule module{};
    EXPECT_EQ(gpu().create_module(glsl(Stage::compute, "void main() {}"), module, &guest), VK_SUCCESS);
    vkDestroyShaderModule(gpu().device, module, nullptr);
    EXPECT_EQ(emulator.error, "not called");
}

TEST(Dispatch, LeavesDrawsDispatchesAndSubmitsAlone) {
    const auto library_of = [](const char* function) {
        Dl_info found{};
        dladdr(gpu().function<void*>(function), &found);
        return std::string(found.dli_fname);
    };
    EXPECT_THAT(library_of("vkCreateShaderModule"), HasSubstr("VkLayer_dragoman"));
    for (const char* function : {"vkCmdDraw", "vkCmdDrawIndexed", "vkCmdDispatch", "vkCmdBindPipeline",
                                 "vkCmdBindDescriptorSets", "vkQueueSubmit", "vkQueueSubmit2"})
        EXPECT_THAT(library_of(function), Not(HasSubstr("VkLayer_dragoman"))) << function;
}

TEST(Dispatch, LacksWhatTheChainLacks) {
    EXPECT_EQ(gpu().function<void*>("vkCreateRayTracingPipelinesNV"), nullptr);
    EXPECT_EQ(gpu().function<void*>("vkNoSuchFunction"), nullptr);
}

}  // namespace
}  // namespace dragoman::test
