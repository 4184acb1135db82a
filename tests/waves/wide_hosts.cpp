// No driver here runs 32 or 64 lanes, but RADV's null device compiles for both, and says for which it did.
#include <filesystem>

#include "programs.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

constexpr const char* radv = "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json";

class WideHosts : public testing::Test {
protected:
    void SetUp() override {
        NEEDS(std::filesystem::exists(radv));
        const Setting driver("VK_DRIVER_FILES", radv);
        const Setting chip("RADV_FORCE_FAMILY", "navi21");
        const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, nullptr, VK_TRUE};
        const char* const extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
        device.emplace(Gpu::Options{.device = [&](VkDeviceCreateInfo& info) {
            info.pNext = &feature;
            info.enabledExtensionCount = 1;
            info.ppEnabledExtensionNames = &extension;
        }});
    }

    // The subgroup size that the driver compiled for.
    uint32_t compile(Bytes code, uint32_t asked, std::initializer_list<uint32_t> buffers) {
        Job job(*device);
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        for (const uint32_t binding : buffers)
            bindings.push_back({binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL});
        VkDescriptorSetLayout set = job.make(
            vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
            {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, size32(bindings), bindings.data()});
        const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, asked};
        VkComputePipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                   asked ? &size : nullptr,
                   0,
                   VK_SHADER_STAGE_COMPUTE_BIT,
                   {},
                   "main"},
            .layout = job.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                               {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set})};
        device->check(device->create_module(code, info.stage.module));
        VkPipelineInfoKHR made{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR};
        device->check(vkCreateComputePipelines(device->device, nullptr, 1, &info, nullptr, &made.pipeline));
        VkPipelineExecutablePropertiesKHR executable{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
        uint32_t count = 1;
        device->function<PFN_vkGetPipelineExecutablePropertiesKHR>("vkGetPipelineExecutablePropertiesKHR")(
            device->device, &made, &count, &executable);
        vkDestroyPipeline(device->device, made.pipeline, nullptr);
        vkDestroyShaderModule(device->device, info.stage.module, nullptr);
        return executable.subgroupSize;
    }

    std::optional<Gpu> device;
};

TEST_F(WideHosts, CompileEveryForm) {
    for (const uint32_t size : {32U, 64U})
        for (const uint32_t lanes : {16U, 32U, 64U})
            for (uint32_t seed = 0; seed < 4; ++seed)
                EXPECT_EQ(
                    compile(blob(WaveProgram(seed, lanes, {})
                                     .translate(
                                         {.subgroup_size = size, .min_subgroup_size = size, .max_subgroup_size = size})
                                     .spirv),
                            size, {0}),
                    size);
}

TEST_F(WideHosts, AreAskedForTheGuestsWidth) {
    // S2R R0, SR_TID.X; SHL R0, R0, 2; VOTE.ANY R1, PT, PT; STS [R0], R1; EXIT
    const std::vector<uint64_t> words{0, 0xf0c8000002170000, 0x3848000000270000, 0x50d9e38000070001,
                                      0, 0xef5c000000070001, 0xe30000000007000f};
    const Blob vote =
        envelope(R"({"isa": "maxwell", "stage": "compute", "block": [96, 1, 1], "shared_size": 384})", blob(words));
    EXPECT_EQ(compile(vote, 0, {}), 32U);
    EXPECT_THAT(device->take_messages(),
                testing::HasSubstr("waves of main: subgroup, 32 lanes on full subgroups of 32"));
    EXPECT_EQ(compile(vote, 64, {}), 32U);
    // A shader that has no use for its waves is left to the driver and the application.
    EXPECT_EQ(compile(maxwell_sample.code(), 0, {256, 257}), 64U);
    EXPECT_EQ(compile(maxwell_sample.code(), 32, {256, 257}), 32U);
}

}  // namespace
}  // namespace dragoman::test
