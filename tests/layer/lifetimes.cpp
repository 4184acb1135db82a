// What the layer notes about a shader does not pile up once the shader is gone.
#include "mocked.hpp"
#include "support/trials.hpp"
#include "ways.hpp"

namespace dragoman::test {
namespace {

class Lifetimes : public Mocked {
protected:
    void SetUp() override {
        if (is_sanitized) GTEST_SKIP() << "the sanitizers have their own allocator";
    }

    // The first rounds let the allocator and the driver set up what they keep.
    static void expect_no_growth(const std::function<void()>& round) {
        for (int count = 0; count < 100; ++count) round();
        const size_t before = heap();
        for (int count = 0; count < 1000; ++count) round();
        EXPECT_LT(heap(), before + (32 << 10));
    }
};

TEST_F(Lifetimes, AnIdentifierLeavesNothingOnceTheCacheHasLostItsGuest) {
    const char* const extension = VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME;
    mock.pretended = {extension};
    const Setting budget("DRAGOMAN_MEMORY_CACHE_MB", "0");
    Gpu own({.validate = false, .device = enabling({extension})});
    const auto identify =
        own.function<PFN_vkGetShaderModuleCreateInfoIdentifierEXT>("vkGetShaderModuleCreateInfoIdentifierEXT");
    const Blob loops = bare_loops();
    uint32_t binding = 1000;
    expect_no_growth([&] {
        const Blob code = envelope(as_json(bare_loops_state(++binding)), loops);
        const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                            reinterpret_cast<const uint32_t*>(code.data())};
        VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
        identify(own.device, &info, &identifier);
        EXPECT_NE(identifier.identifierSize, 0U) << own.take_messages();
        own.take_messages();
    });
}

TEST_F(Lifetimes, AShaderObjectForgetsTheDestroyedOnesThatItWasDrawnWith) {
    NEEDS(is_possible(Way::shader_objects));
    Gpu::Options options = options_for(Way::shader_objects);
    options.validate = false;  // the draws are only recorded, and have no state but their shaders
    Gpu own(options);
    const auto destroy = own.function<PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT");
    const auto bind = own.function<PFN_vkCmdBindShadersEXT>("vkCmdBindShadersEXT");
    const auto create = [&](VkShaderStageFlagBits stage, const Blob& code) {
        const VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                         .stage = stage,
                                         .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                         .codeSize = code.size(),
                                         .pCode = code.data(),
                                         .pName = "main"};
        VkShaderEXT shader{};
        own.check(own.function<PFN_vkCreateShadersEXT>("vkCreateShadersEXT")(own.device, 1, &info, nullptr, &shader));
        return shader;
    };
    constexpr std::array stages{VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT};
    const Blob vertex = maxwell_sample.code("tint.vert");
    VkShaderEXT lasting = create(stages[1], maxwell_sample.code("tint.frag"));
    expect_no_growth([&] {
        const std::array shaders{create(stages[0], vertex), lasting};
        {
            Job job(own);
            const VkCommandBufferAllocateInfo one{
                VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                job.make(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
                VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
            VkCommandBuffer commands{};
            own.check(vkAllocateCommandBuffers(own.device, &one, &commands));
            const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
            own.check(vkBeginCommandBuffer(commands, &begin));
            bind(commands, size32(stages), stages.data(), shaders.data());
            vkCmdDraw(commands, 3, 1, 0, 0);
            own.check(vkEndCommandBuffer(commands));
        }
        destroy(own.device, shaders[0], nullptr);
        own.take_messages();
    });
    destroy(own.device, lasting, nullptr);
}

}  // namespace
}  // namespace dragoman::test
