// However the application creates its device, shaders get their features and it keeps its own. Lavapipe runs code whose
// features are off, so it is the validation layer that judges.
#include <sys/mman.h>

#include "support/samples.hpp"

namespace dragoman::test {
namespace {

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
        structure.pNext = head;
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

}  // namespace
}  // namespace dragoman::test
