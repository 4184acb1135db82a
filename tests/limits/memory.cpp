// Memory stays within its budget, and running out of it is an error that the application can go on from.
#include <dragoman.h>

#include "cache/cache.hpp"
#include "support/samples.hpp"
#include "support/trials.hpp"

namespace {

// Of the allocations of at least that size, the one fails that brings the countdown to zero.
thread_local size_t least_size = 0;
thread_local uint64_t countdown = 0;

}  // namespace

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void* operator new(size_t size) {
    void* const memory = countdown != 0 && size >= least_size && --countdown == 0 ? nullptr : std::malloc(size);
    return memory ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
#endif

namespace dragoman::test {
namespace {

class Memory : public testing::Test {
    void SetUp() override {
        if (is_sanitized) GTEST_SKIP() << "the sanitizers have their own allocator";
    }
};

// Fails each allocation in turn. `attempt` gives the module, or nothing for a lack of memory.
void fail_each(size_t least, const std::function<std::vector<uint32_t>()>& attempt) {
    const std::vector<uint32_t> whole = attempt();
    ASSERT_FALSE(whole.empty());
    least_size = least;
    uint64_t failures = 0;
    for (uint64_t failing = 1; countdown == 0; ++failing) {
        countdown = failing;
        const std::vector<uint32_t> spirv = attempt();
        const uint64_t left = std::exchange(countdown, 0);
        if (spirv.empty() && left == 0)
            ++failures;
        else
            EXPECT_EQ(spirv, whole) << "allocation " << failing;
        countdown = left;
    }
    countdown = 0;
    EXPECT_GT(failures, 3U);
}

TEST_F(Memory, AnyAllocationOfATranslationMayFail) {
    for (const Sample& sample : samples) {
        const Blob code = sample.code("taa.frag");
        fail_each(0, [&]() -> std::vector<uint32_t> {
            try {
                return ShaderCache({.validation = Validation::none}).get({code}, Target()).shader->translation.spirv;
            } catch (const std::bad_alloc&) {
                return {};
            }
        });
    }
}

// With validation, whose small allocations are too many to try.
TEST_F(Memory, TheLibraryReportsALackOfIt) {
    for (const Sample& sample : samples) {
        const Blob code = sample.code("taa.frag");
        fail_each(2048, [&] {
            const DragomanTranslateInfo info{.struct_size = sizeof info, .code = code.data(), .code_size = code.size()};
            const DragomanShader* shader = nullptr;
            const DragomanResult result = dragoman_translate(&info, &shader);
            const uint64_t left = std::exchange(countdown, 0);
            EXPECT_EQ(result, shader ? DRAGOMAN_SUCCESS : DRAGOMAN_ERROR_OUT_OF_MEMORY);
            std::vector<uint32_t> spirv;
            if (shader) spirv.assign(shader->spirv, shader->spirv + shader->spirv_size / 4);
            dragoman_destroy_shader(shader);
            countdown = left;
            return spirv;
        });
    }
}

TEST_F(Memory, ALackOfItIsOutOfHostMemory) {
    Blob code = maxwell_sample.code();
    code.resize(64 << 20);
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                        reinterpret_cast<const uint32_t*>(code.data())};
    VkShaderModule module{};
    VkDevice device = gpu().device;
    {
        const MemoryCap cap(16 << 20);
        EXPECT_EQ(vkCreateShaderModule(device, &info, nullptr, &module), VK_ERROR_OUT_OF_HOST_MEMORY);
    }
    Job job;
    job.shader(Stage::compute, code);
    maxwell_sample.check(job);
}

// Each is the same kernel with its results at another binding, so both its key and its module differ.
TEST_F(Memory, ManyModulesStayWithinTheBudgetAndLeaveNothing) {
    const Setting budget("DRAGOMAN_MEMORY_CACHE_MB", "1");
    const Blob code = bare_loops();
    uint32_t binding = 1000;
    const auto peak_of = [&](uint64_t modules) {
        Gpu own({.validate = false});
        const size_t before = heap();
        size_t peak = before;
        for (uint64_t i = 0; i < modules; ++i) {
            VkShaderModule module{};
            own.check(own.create_module(envelope(as_json(bare_loops_state(++binding)), code), module));
            vkDestroyShaderModule(own.device, module, nullptr);
            own.take_messages();
            if (i % 64 == 0) peak = std::max(peak, heap());
        }
        return peak - before;
    };
    peak_of(10);  // libraries keep what they set up once
    const size_t before = heap();
    peak_of(10);
    const auto of_an_instance = static_cast<int64_t>(heap() - before);
    const size_t peak = peak_of(rounds(2000));
    const int64_t left = static_cast<int64_t>(heap() - before) - 2 * of_an_instance;
    fmt::print("{} modules: the heap grew by at most {} bytes, and {} were left\n", rounds(2000), peak, left);
    EXPECT_THAT(peak, testing::AllOf(testing::Gt(1U << 19), testing::Lt((1U << 20) + (64U << 10))));
    EXPECT_LT(left, 16 << 10);  // the allocator holds back a few blocks of each size
}

}  // namespace
}  // namespace dragoman::test
