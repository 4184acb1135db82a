// Code that is chained into a pipeline's stage, or made a shader object.
#include "device/newer_vulkan.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

VkShaderModuleCreateInfo chained(const Blob& code) {
    return {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
            reinterpret_cast<const uint32_t*>(code.data())};
}

VkPipelineShaderStageCreateInfo stage_with(Stage stage, const VkShaderModuleCreateInfo& code) {
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &code, 0, flag_of(stage), VK_NULL_HANDLE, "main"};
}

const Blob& idle() {
    static const Blob code = glsl(Stage::compute, "void main() {}");
    return code;
}

TEST(Chained, IntoAComputePipeline) {
    for (const Sample& sample : samples) {
        const Blob code = sample.code();
        const VkShaderModuleCreateInfo info = chained(code);
        Job job;
        job.shader(Stage::compute, idle());
        job.create_compute = [&](VkComputePipelineCreateInfo& pipeline) {
            pipeline.stage = stage_with(Stage::compute, info);
            return VkPipeline{};
        };
        sample.check(job);
    }
}

TEST(Chained, ARefusalCostsOnlyItsOwnPipeline) {
    const Blob good = maxwell_sample.code();
    const Blob bad = blob(std::span(good).first(64));
    const std::array codes{chained(bad), chained(good), chained(good)};
    Job job;
    job.shader(Stage::compute, idle());
    job.create_compute = [&](const VkComputePipelineCreateInfo& pipeline) {
        std::array infos{pipeline, pipeline, pipeline};
        for (size_t index = 0; index < infos.size(); ++index)
            infos[index].stage = stage_with(Stage::compute, codes[index]);
        infos[1].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
        infos[2].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
        infos[2].basePipelineIndex = 1;
        std::array<VkPipeline, 3> made{};
        EXPECT_EQ(vkCreateComputePipelines(gpu().device, nullptr, 3, infos.data(), nullptr, made.data()),
                  VK_ERROR_INVALID_SHADER_NV);
        EXPECT_THAT(gpu().take_messages(), HasSubstr("truncated"));
        EXPECT_THAT(made, ElementsAre(nullptr, testing::NotNull(), testing::NotNull()));
        vkDestroyPipeline(gpu().device, made[1], nullptr);
        return made[2];
    };
    maxwell_sample.check(job);
}

class ChainedGraphics : public testing::Test {
protected:
    void expect_tint() {
        job.attribute(0, VK_FORMAT_R32G32_SFLOAT, blob<float>({-1, -1, 3, -1, -1, 3}));
        job.attribute(1, VK_FORMAT_R32G32B32A32_SFLOAT, blob<float>({1, 2, 3, 4}), true);
        const Image colour = job.target();
        job.draw();
        EXPECT_THAT(job.read<float>(colour), ElementsAre(1, 2, 3, 4));
    }

    Blob vertex = maxwell_sample.code("tint.vert");
    Blob fragment = maxwell_sample.code("tint.frag");
    std::array<VkShaderModuleCreateInfo, 2> codes{chained(vertex), chained(fragment)};
    std::array<VkPipelineShaderStageCreateInfo, 2> stages{stage_with(Stage::vertex, codes[0]),
                                                          stage_with(Stage::fragment, codes[1])};
    Job job;
};

TEST_F(ChainedGraphics, IntoAWholePipeline) {
    job.create_graphics = [&](VkGraphicsPipelineCreateInfo& pipeline) {
        pipeline.stageCount = 2;
        pipeline.pStages = stages.data();
        return VkPipeline{};
    };
    expect_tint();
}

TEST_F(ChainedGraphics, IntoLibraries) {
    NEEDS(gpu().has(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME));
    const auto create = [](const VkGraphicsPipelineCreateInfo& info) {
        VkPipeline pipeline{};
        gpu().check(vkCreateGraphicsPipelines(gpu().device, nullptr, 1, &info, nullptr, &pipeline));
        return pipeline;
    };
    job.create_graphics = [&](const VkGraphicsPipelineCreateInfo& whole) {
        std::array<VkPipeline, 2> libraries{};
        for (uint32_t half = 0; half < 2; ++half) {
            // Vertex input with the stages before rasterization, then the fragment shader with its output.
            const VkGraphicsPipelineLibraryCreateInfoEXT parts{
                VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                half == 1 ? const_cast<void*>(whole.pNext) : nullptr, 3U << 2 * half};
            VkGraphicsPipelineCreateInfo info = whole;
            info.pNext = &parts;
            info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
            info.stageCount = 1;
            info.pStages = &stages[half];
            libraries[half] = create(info);
            job.at_end([library = libraries[half]] { vkDestroyPipeline(gpu().device, library, nullptr); });
        }
        const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 2,
                                                    libraries.data()};
        return create({.sType = whole.sType, .pNext = &linked, .layout = whole.layout});
    };
    expect_tint();
}

TEST(ShaderObjects, TakeGuestCodeAndPassBinariesOn) {
    const char* const extension = "VK_EXT_shader_object";
    NEEDS(gpu().has(extension));
    const VkPhysicalDeviceShaderObjectFeaturesEXT feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                                          nullptr, VK_TRUE};
    // Debian 12's validation layer crashes on shader objects.
    Gpu own({.validate = false, .device = [&](VkDeviceCreateInfo& info) {
                 info.pNext = &feature;
                 info.enabledExtensionCount = 1;
                 info.ppEnabledExtensionNames = &extension;
             }});
    const auto create = own.function<PFN_vkCreateShadersEXT>("vkCreateShadersEXT");
    const auto destroy = own.function<PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT");
    const auto save = own.function<PFN_vkGetShaderBinaryDataEXT>("vkGetShaderBinaryDataEXT");
    const auto bind = own.function<PFN_vkCmdBindShadersEXT>("vkCmdBindShadersEXT");

    for (const Sample& sample : samples) {
        Job job(own);
        const Buffer results = sample.bind(job);
        const Job::Bound bound = job.make_sets();
        const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, 128};
        Blob code = sample.code();
        VkShaderCreateInfoEXT info{VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                   nullptr,
                                   0,
                                   VK_SHADER_STAGE_COMPUTE_BIT,
                                   0,
                                   VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                   8,
                                   code.data(),
                                   "main",
                                   1,
                                   bound.set_layouts.data(),
                                   1,
                                   &range};
        VkShaderEXT shader{};
        EXPECT_EQ(create(own.device, 1, &info, nullptr, &shader), VK_ERROR_INITIALIZATION_FAILED);
        info.codeSize = code.size();
        for (int round = 0; round < 2; ++round) {
            own.check(create(own.device, 1, &info, nullptr, &shader));
            std::ranges::fill(results.bytes, 0);
            own.submit([&](VkCommandBuffer commands) {
                bind(commands, 1, &info.stage, &shader);
                job.bind_sets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bound);
                vkCmdDispatch(commands, 1, 1, 1);
            });
            EXPECT_EQ(results.read<uint32_t>(), loop_results()) << sample;
            own.check(save(own.device, shader, &info.codeSize, nullptr));
            code.resize(info.codeSize);
            own.check(save(own.device, shader, &info.codeSize, code.data()));
            info.pCode = code.data();
            info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
            destroy(own.device, shader, nullptr);
        }
    }
}

}  // namespace
}  // namespace dragoman::test
