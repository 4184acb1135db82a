// However the application creates its device, shaders get their features and it keeps its own. Lavapipe runs code whose
// features are off, so it is the validation layer that judges.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <thread>

#include "../gcn/wave.hpp"
#include "mocked.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Needs features of Vulkan 1.0, 1.1, 1.2 and 1.3.
void run_demanding_shaders(Gpu& on) {
    static const Blob compute = glsl(Stage::compute, R"(
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) buffer Data { uint64_t wide; float16_t narrow; };
        void main() { wide = uint64_t(double(narrow * narrow)) << 40; })");
    static const Blob fragment = glsl(Stage::fragment, R"(
        #extension GL_EXT_demote_to_helper_invocation : require
        void main() { demote; })");
    Job job(on);
    job.shader(Stage::fragment, fragment);
    job.shader(Stage::compute, compute);
    constexpr uint64_t half_three = 0x4200;
    const Buffer data = job.storage(0, 0, blob<uint64_t>({0, half_three}));
    job.dispatch();
    EXPECT_EQ(data.read<uint64_t>()[0], uint64_t{9} << 40);

    for (const Sample& sample : samples) {
        Job guest(on);
        guest.shader(Stage::compute, sample.code());
        sample.check(guest);
    }
}

void expect_timeline_semaphores(const Gpu& on) {
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    VkSemaphore semaphore{};
    EXPECT_EQ(vkCreateSemaphore(on.device, &info, nullptr, &semaphore), VK_SUCCESS);
    vkDestroySemaphore(on.device, semaphore, nullptr);
}

void expect_anisotropy(const Gpu& on) {
    const VkSamplerCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .anisotropyEnable = VK_TRUE, .maxAnisotropy = 2};
    VkSampler sampler{};
    EXPECT_EQ(vkCreateSampler(on.device, &info, nullptr, &sampler), VK_SUCCESS);
    vkDestroySampler(on.device, sampler, nullptr);
}

// Chains structures at the very end of a page that is read-only, and that no other page follows.
class SealedChain {
public:
    template <class... Structures>
    explicit SealedChain(Structures... last_to_first) {
        (prepend(last_to_first), ...);
        mprotect(pages_, page, PROT_READ);
        mprotect(pages_ + page, page, PROT_NONE);
    }
    SealedChain(const SealedChain&) = delete;
    ~SealedChain() { munmap(pages_, 2 * page); }

    void* head = nullptr;

private:
    template <class Structure>
    void prepend(Structure structure) {
        if (head) structure.pNext = head;
        head = new ((head ? static_cast<char*>(head) : pages_ + page) - sizeof structure) Structure(structure);
    }

    const size_t page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    char* pages_ =
        static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

class Features : public testing::Test {
    void SetUp() override { NEEDS(gpu().v10.shaderFloat64 && gpu().v12.shaderFloat16); }
};

TEST_F(Features, AreAddedForAVulkan10ApplicationThatAsksForNothing) {
    for (const uint32_t version : {0U, VK_API_VERSION_1_0}) {
        Gpu bare({.api_version = version, .device = [](VkDeviceCreateInfo&) {}});
        run_demanding_shaders(bare);
    }
}

TEST_F(Features, AreAddedToEnabledFeatures) {
    static constexpr VkPhysicalDeviceFeatures asked{.samplerAnisotropy = VK_TRUE};
    Gpu own({.device = [](VkDeviceCreateInfo& info) { info.pEnabledFeatures = &asked; }});
    run_demanding_shaders(own);
    expect_anisotropy(own);
}

TEST_F(Features, AreAddedToTheStructuresOfEachVersion) {
    const SealedChain chain(
        VkPhysicalDeviceVulkan13Features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES},
        VkPhysicalDeviceVulkan12Features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                         .timelineSemaphore = VK_TRUE},
        VkPhysicalDeviceVulkan11Features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES},
        VkPhysicalDeviceFeatures2{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, {.samplerAnisotropy = VK_TRUE}});
    Gpu own({.device = [&](VkDeviceCreateInfo& info) { info.pNext = chain.head; }});
    run_demanding_shaders(own);
    expect_timeline_semaphores(own);
    expect_anisotropy(own);
}

TEST_F(Features, AreMergedWithOlderStructuresAndExtensions) {
    const SealedChain chain(
        VkPhysicalDevice16BitStorageFeatures{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES},
        VkPhysicalDeviceShaderFloat16Int8Features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES},
        VkPhysicalDeviceTimelineSemaphoreFeatures{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
                                                  nullptr, VK_TRUE},
        // One that the layer has no use for, in front of those that it changes.
        VkPhysicalDevicePrivateDataFeatures{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES, nullptr, VK_TRUE});
    const std::array extensions{VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME, VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
                                VK_EXT_PRIVATE_DATA_EXTENSION_NAME, VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME};
    Gpu own({.api_version = VK_API_VERSION_1_1, .device = [&](VkDeviceCreateInfo& info) {
                 info.pNext = chain.head;
                 info.enabledExtensionCount = size32(extensions);
                 info.ppEnabledExtensionNames = extensions.data();
             }});
    run_demanding_shaders(own);
    expect_timeline_semaphores(own);
    const VkPrivateDataSlotCreateInfo info{VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
    VkPrivateDataSlot slot{};
    EXPECT_EQ(
        own.function<PFN_vkCreatePrivateDataSlot>("vkCreatePrivateDataSlotEXT")(own.device, &info, nullptr, &slot),
        VK_SUCCESS);
    own.function<PFN_vkDestroyPrivateDataSlot>("vkDestroyPrivateDataSlotEXT")(own.device, slot, nullptr);
}

TEST_F(Features, AreAddedInASandbox) {
    const auto sandboxed = [] {
        sock_filter rules[]{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
        const sock_fprog program{std::size(rules), rules};
        ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) | prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
        const VkPhysicalDeviceVulkan12Features asked{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
        Gpu own({.device = enabling({}, &asked)});
        run_demanding_shaders(own);
    };
    // A filter holds for the thread that sets it.
    std::thread(sandboxed).join();
}

TEST_F(Features, TheMemoryModelGetsItsDeviceScope) {
    NEEDS(gpu().v12.vulkanMemoryModelDeviceScope);
    const VkPhysicalDeviceVulkanMemoryModelFeatures asked{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, nullptr, VK_TRUE};
    Gpu own({.device = enabling({}, &asked)});
    Job job(own);
    job.shader(Stage::compute, Wave{"v_mov_b32 v1, 3; buffer_atomic_add v1, off, s[4:7], 0", 5}.code());
    const Buffer sum = job.storage(0, 1, Blob(4));
    job.dispatch();
    EXPECT_THAT(sum.read<uint32_t>(), ElementsAre(15));
}

TEST_F(Features, BringNoCommandsThatTheApplicationDidNotAskFor) {
    const char* const feedback = VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME;
    NEEDS(gpu().has(feedback));
    EXPECT_EQ(Gpu({.device = enabling({})}).function<void*>("vkCmdBeginTransformFeedbackEXT"), nullptr);
    EXPECT_NE(Gpu({.device = enabling({feedback})}).function<void*>("vkCmdBeginTransformFeedbackEXT"), nullptr);
}

using OtherDrivers = Mocked;

TEST_F(OtherDrivers, Vulkan11GetsItsFeaturesAsExtensions) {
    mock.api_version = VK_API_VERSION_1_1;
    Gpu own({.api_version = VK_API_VERSION_1_1, .device = enabling({})});
    run_demanding_shaders(own);
    for (const char* name : {"VK_KHR_shader_float_controls", "VK_KHR_spirv_1_4", "VK_KHR_buffer_device_address",
                             "VK_EXT_descriptor_indexing", "VK_EXT_shader_viewport_index_layer"})
        EXPECT_EQ(std::ranges::count(mock.enabled, name), own.has(name)) << name;

    Job job(own);
    job.shader(Stage::compute, fixture("maxwell/kernels.cubin"), "calls");
    job.uniform(0, 0, Blob(16));
    job.compute_pipeline();
    constexpr uint32_t exports_layer = 1 << 18 | 1 << 21;
    job.shader(Stage::vertex, enveloped("vertex", "exp pos0 v0, v0, v0, v0; exp pos1 off, off, v0, off done",
                                        fmt::format(R"("PA_CL_VS_OUT_CNTL": {})", exports_layer)));
    EXPECT_EQ(count(own.take_messages(), "translated in"), samples.size() + 2);
}

TEST_F(OtherDrivers, ADeviceIsTriedAgainWithoutOurAdditions) {
    mock.refuses_extensions = true;
    Gpu own({.device = enabling({})});
    EXPECT_THAT(own.take_messages(), HasSubstr("the driver refuses the features that we add"));
    Job job(own);
    job.shader(Stage::compute, maxwell_sample.code());
    maxwell_sample.check(job);
    EXPECT_THAT([&] { job.shader(Stage::compute, fixture("maxwell/kernels.cubin")); },
                testing::ThrowsMessage<Error>(HasSubstr("which the device lacks")));
}

bool takes_kernels(Gpu& on) {
    VkShaderModule module{};
    const VkResult result = on.create_module(fixture("maxwell/kernels.cubin"), module);
    vkDestroyShaderModule(on.device, module, nullptr);
    return result == VK_SUCCESS;
}

TEST_F(OtherDrivers, ANewerFeatureStructureIsCopiedWholeAndNoFurther) {
    VkPhysicalDeviceVulkan12Features behind{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    const SealedChain chain(Mock::FutureFeatures{.pNext = &behind, .members{VK_TRUE, VK_FALSE, VK_TRUE}});
    Gpu own({.validate = false, .device = enabling({}, chain.head)});
    EXPECT_TRUE(takes_kernels(own));
    EXPECT_THAT(mock.future_features.value().members, ElementsAre(VK_TRUE, VK_FALSE, VK_TRUE));
}

TEST_F(OtherDrivers, WhatLiesBehindAStructureThatNobodyKnowsStaysAsItIs) {
    for (const VkBool32 has_addresses : {VK_FALSE, VK_TRUE}) {
        VkPhysicalDeviceVulkan12Features behind{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                .bufferDeviceAddress = has_addresses};
        const SealedChain chain(Mock::FutureFeatures{VkStructureType(Mock::future_type + 1), &behind});
        Gpu own({.validate = false, .device = enabling({}, chain.head)});
        EXPECT_THAT(own.take_messages(), HasSubstr("has to come last"));
        EXPECT_EQ(takes_kernels(own), has_addresses);
    }
}

}  // namespace
}  // namespace dragoman::test
