// The preset `threads` runs these under ThreadSanitizer.
#include <barrier>
#include <thread>

#include "support/samples.hpp"

namespace dragoman::test {
namespace {

constexpr size_t thread_count = 16;

template <class Work>
void on_threads(Work&& work) {
    std::barrier start(thread_count);
    std::vector<std::jthread> threads;
    for (size_t index = 0; index < thread_count; ++index)
        threads.emplace_back([&, index] {
            start.arrive_and_wait();
            work(index);
        });
}

std::vector<Blob> shaders() {
    std::vector<Blob> all;
    for (const Sample& sample : samples)
        for (const char* name : {"loops.comp", "taa.frag"}) all.push_back(sample.code(name));
    return all;
}

void create_and_destroy(const Gpu& on, Bytes code, VkResult expected = VK_SUCCESS) {
    VkShaderModule module{};
    EXPECT_EQ(on.create_module(code, module), expected);
    vkDestroyShaderModule(on.device, module, nullptr);
}

TEST(Threads, ShareOneTranslationOfEachShader) {
    Gpu own({.validate = false});
    const std::vector<Blob> all = shaders();
    on_threads([&](size_t) {
        for (const Blob& code : all) create_and_destroy(own, code);
    });
    EXPECT_EQ(count(own.take_messages(), "translated in"), all.size());
    for (const Sample& sample : samples) {
        Job job(own);
        job.shader(Stage::compute, sample.code());
        sample.check(job);
    }
}

TEST(Threads, UseSeveralInstancesAndOneDiskCacheWhileRefusalsComeBetween) {
    const Folder folder;
    const Setting disk("DRAGOMAN_DISK_CACHE", folder / "cache");
    const Setting dump("DRAGOMAN_DUMP", folder / "dump");
    const Setting memory("DRAGOMAN_MEMORY_CACHE_MB", "0");
    std::array<Gpu, 2> gpus{Gpu({.validate = false}), Gpu({.validate = false})};
    const std::vector<Blob> all = shaders();
    on_threads([&](size_t index) {
        for (size_t turn = 0; turn < all.size(); ++turn) {
            create_and_destroy(gpus[index % 2], all[(index + turn) % all.size()]);
            if (turn == index) create_and_destroy(gpus[index % 2], Blob(8), VK_ERROR_INVALID_SHADER_NV);
        }
    });
    for (Gpu& each : gpus) EXPECT_EQ(count(each.take_messages(), "all zeros"), all.size() / 2);
    EXPECT_EQ(folder.files(".shader").size(), all.size());
    EXPECT_EQ(folder.files(".spv").size(), all.size());
}

TEST(Threads, CreateDevicesWhileOthersTranslate) {
    const Gpu own({.validate = false});
    const Blob code = maxwell_sample.code();
    on_threads([&](size_t index) {
        if (index % 4 != 0) {
            for (int turn = 0; turn < 100; ++turn) create_and_destroy(own, code);
            return;
        }
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
        VkDevice device{};
        ASSERT_EQ(vkCreateDevice(own.physical, &info, nullptr, &device), VK_SUCCESS);
        const VkShaderModuleCreateInfo shader{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                              reinterpret_cast<const uint32_t*>(code.data())};
        VkShaderModule module{};
        EXPECT_EQ(vkCreateShaderModule(device, &shader, nullptr, &module), VK_SUCCESS);
        vkDestroyShaderModule(device, module, nullptr);
        vkDestroyDevice(device, nullptr);
    });
}

}  // namespace
}  // namespace dragoman::test
