// The layer has a C++ runtime of its own, so this counts at malloc(), which the sanitizers take over.
#include "cache/cache.hpp"
#include "support/samples.hpp"

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {
thread_local size_t allocations = 0;
}  // namespace

extern "C" void* __libc_malloc(size_t size);  // NOLINT(*-reserved-identifier, *-identifier-naming)

extern "C" [[gnu::visibility("default")]] void* malloc(size_t size) noexcept {
    ++allocations;
    return __libc_malloc(size);
}

namespace dragoman::test {
namespace {

size_t allocations_of_creating(Gpu& on, Bytes code) {
    const size_t before = allocations;
    VkShaderModule module{};
    on.check(on.create_module(code, module));
    vkDestroyShaderModule(on.device, module, nullptr);
    return allocations - before;
}

TEST(MemoryCache, AHitAllocatesNothing) {
    Gpu layered({.validate = false});
    Gpu plain({.layer = false, .validate = false});
    for (const Sample& sample : samples) {
        const Blob code = sample.code();
        const size_t by_the_driver = allocations_of_creating(plain, blob(translate(code, {}).spirv));
        EXPECT_GT(allocations_of_creating(layered, code), by_the_driver + 100) << sample;
        EXPECT_EQ(allocations_of_creating(layered, code), by_the_driver) << sample;
    }
}

}  // namespace
}  // namespace dragoman::test

#endif
