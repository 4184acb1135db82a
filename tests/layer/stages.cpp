// What the layer checks in a stage, and what it hands down with one.
#include <dragoman_vulkan.h>

#include "check/validate.hpp"
#include "container/magic.hpp"
#include "mocked.hpp"
#include "ways.hpp"

namespace dragoman::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(EntryPoints, AWrongNameOrStageIsRefusedWithThoseThatThereAre) {
    Job job;
    job.shader(Stage::compute, maxwell_sample.code(), "start\n");
    EXPECT_THAT([&] { job.dispatch(); },
                ThrowsMessage<Error>(HasSubstr(R"(no compute entry point "start\x0a": it has compute "main")")));
    job.shader(Stage::compute, fixture("gcn/kernels.hsaco"));
    EXPECT_THAT([&] { job.dispatch(); }, ThrowsMessage<Error>(HasSubstr(R"(compute "calls")")));
    for (const Sample& sample : samples) {
        job.shader(Stage::fragment, sample.code("screen.vert"));
        EXPECT_THAT([&] { job.draw(); },
                    ThrowsMessage<Error>(HasSubstr(R"(no fragment entry point "main": it has vertex "main")")));
    }
}

// Empty if a pipeline was made.
std::string workgroup_refusal(const std::string& file, const std::string& kernel, std::vector<uint32_t> size) try {
    // Older validation layers misread a workgroup that is given by IDs.
    Gpu own({.validate = false});
    Job job(own);
    job.shader(Stage::compute, fixture(file), kernel);
    job.specialize(std::move(size));
    job.uniform(0, 0, Blob(16));
    job.compute_pipeline();
    return "";
} catch (const Error& error) {
    return error.what();
}

TEST(Workgroups, OfAKernelStayWithinTheDevicesLimits) {
    NEEDS(gpu().v12.bufferDeviceAddress);
    const uint32_t most = gpu().properties.limits.maxComputeWorkGroupInvocations;
    const auto refusal_of = std::bind_front(workgroup_refusal, "maxwell/kernels.cubin", "calls");
    using Size = std::vector<uint32_t>;
    EXPECT_EQ(refusal_of(Size{most / 2, 2}), "");
    EXPECT_THAT(refusal_of(Size{most / 2 + 1, 2}),
                AllOf(HasSubstr("maxComputeWorkGroupInvocations"), HasSubstr("calls")));
    EXPECT_THAT(refusal_of(Size{1U << 31, 1U << 31, 4}), HasSubstr("maxComputeWorkGroupInvocations"));
    EXPECT_THAT(refusal_of(Size{4, 0, 1}), HasSubstr("4 x 0 x 1 is empty"));
}

TEST(Workgroups, CountTheHostsInvocationsWhereThoseRunSeveralLanes) {
    NEEDS(gpu().v12.bufferDeviceAddress && gpu().subgroup_size <= 16);
    const uint32_t most = gpu().properties.limits.maxComputeWorkGroupInvocations;
    const uint32_t threads = most / gpu().subgroup_size * 64;
    EXPECT_EQ(workgroup_refusal("gcn/waves.hsaco", "count_lanes", {most, 2}), "");
    EXPECT_THAT(workgroup_refusal("gcn/waves.hsaco", "count_lanes", {threads + 1}),
                HasSubstr("maxComputeWorkGroupInvocations"));
}

class Stages : public Mocked {
protected:
    // Runs loops.comp in a pipeline that `edit` has changed.
    static void run(Gpu& on, const std::function<void(VkComputePipelineCreateInfo&)>& edit = {}) {
        Job job(on);
        job.shader(Stage::compute, dxil_sample.code());
        job.create_compute = [&](VkComputePipelineCreateInfo& info) {
            if (edit) edit(info);
            return VkPipeline{};
        };
        dxil_sample.check(job);
    }

    static Gpu::Options unvalidated(std::vector<const char*> extensions, const void* features = nullptr) {
        return {.validate = false, .device = enabling(std::move(extensions), features)};
    }
};

using RobustnessInfo = VkPipelineRobustnessCreateInfoEXT;
constexpr auto robustness_type = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
constexpr auto robust_buffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT;
constexpr auto default_buffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT;
constexpr auto unchecked_buffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
constexpr auto unchecked_images = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT;
constexpr RobustnessInfo nothing_robust{robustness_type,   nullptr,           unchecked_buffers,
                                        unchecked_buffers, unchecked_buffers, unchecked_images};

class Robustness : public Stages {
protected:
    Robustness() { mock.pretended = {VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME}; }

    // Whether the last stage asks for the size of a buffer, as a check of ours does.
    bool checks_by_itself() const { return count(disassemble_spirv(mock.stages.back().code), "OpArrayLength") != 0; }
};

TEST_F(Robustness, IsAskedForTheGuestsStageAlone) {
    Gpu own(unvalidated({}));
    run(own);
    EXPECT_FALSE(mock.is_robust_everywhere);
    EXPECT_FALSE(checks_by_itself());
    EXPECT_EQ(mock.stages.back().robustness.value().storageBuffers, robust_buffers);

    Job job(own);
    job.shader(Stage::compute,
               glsl(Stage::compute, "layout(binding = 0) buffer B { uint x[]; }; void main() { x[x[0]] = 1; }"));
    job.storage(0, 0, Blob(4));
    job.dispatch();
    EXPECT_FALSE(mock.stages.back().robustness);
}

TEST_F(Robustness, OverridesOnlyThePartOfTheApplicationsChoiceThatTheGuestReliesOn) {
    Gpu own(unvalidated({}));
    for (const bool on_stage : {false, true}) {
        run(own,
            [&](VkComputePipelineCreateInfo& info) { (on_stage ? info.stage.pNext : info.pNext) = &nothing_robust; });
        const RobustnessInfo seen = mock.stages.back().robustness.value();
        EXPECT_EQ(seen.storageBuffers, robust_buffers);
        EXPECT_EQ(seen.vertexInputs, unchecked_buffers);
        EXPECT_EQ(seen.images, unchecked_images);
    }
}

TEST_F(Robustness, OfTheDeviceServesUnlessThePipelineTurnsItOff) {
    Gpu own({.validate = false});
    run(own);
    EXPECT_FALSE(checks_by_itself());
    EXPECT_FALSE(mock.stages.back().robustness);
    run(own, [](VkComputePipelineCreateInfo& info) { info.pNext = &nothing_robust; });
    EXPECT_EQ(mock.stages.back().robustness.value().storageBuffers, default_buffers);
}

TEST_F(Robustness, IsLeftToTheShaderWhereUpdatesAfterBindExcludeIt) {
    NEEDS(real.v12.descriptorBindingStorageBufferUpdateAfterBind);
    mock.lacks_robustness_after_bind = true;
    const VkPhysicalDeviceVulkan12Features asked{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                 .descriptorBindingStorageBufferUpdateAfterBind = VK_TRUE};
    Gpu own(unvalidated({}, &asked));
    run(own);
    EXPECT_TRUE(checks_by_itself());
    EXPECT_FALSE(mock.stages.back().robustness);
}

TEST_F(Robustness, IsLeftToTheShaderInAShaderObject) {
    NEEDS(real.has("VK_EXT_shader_object"));
    Gpu own(options_for(Way::shader_objects));
    const Blob code = dxil_sample.code();
    bool is_robust = true;
    const DragomanReflect reflect = [](void* result, const DragomanShader* shader) {
        const DragomanEntryPoint& entry = *shader->entry_points[0];
        *static_cast<bool*>(result) = std::count(entry.features, entry.features + entry.feature_count,
                                                 std::string_view("robustBufferAccess2")) != 0;
    };
    const VkGuestShaderCreateInfoDRAGOMAN guest{
        .sType = VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN, .pfnReflect = reflect, .pUserData = &is_robust};
    Job job(own);
    dxil_sample.bind(job);
    const Job::Bound bound = job.make_sets();
    const VkShaderCreateInfoEXT info{VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                     &guest,
                                     0,
                                     VK_SHADER_STAGE_COMPUTE_BIT,
                                     0,
                                     VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                     code.size(),
                                     code.data(),
                                     "main",
                                     1,
                                     bound.set_layouts.data()};
    VkShaderEXT shader{};
    own.check(own.function<PFN_vkCreateShadersEXT>("vkCreateShadersEXT")(own.device, 1, &info, nullptr, &shader));
    own.function<PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT")(own.device, shader, nullptr);
    EXPECT_FALSE(is_robust);

    VkShaderModule module{};
    own.check(own.create_module(code, module, &guest));
    vkDestroyShaderModule(own.device, module, nullptr);
    EXPECT_TRUE(is_robust);
}

TEST_F(Stages, AModuleOutlivesAnEqualOneThatSharesItsHandle) {
    mock.shares_modules = true;
    Gpu own({.validate = false});
    Job job(own);
    job.shader(Stage::compute, maxwell_sample.code(), "other");
    Job(own).shader(Stage::compute, maxwell_sample.code());
    EXPECT_THAT([&] { job.dispatch(); }, ThrowsMessage<Error>(HasSubstr("no compute entry point")));
}

TEST_F(Stages, AnIdentifierLeadsBackToTheGuestInALaterProcess) {
    const char* const extension = VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME;
    mock.pretended = {extension};
    const Folder folder;
    const Setting disk("DRAGOMAN_DISK_CACHE", folder.path());
    VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT named{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr, 0, identifier.identifier};
    const auto by_identifier = [&](VkComputePipelineCreateInfo& info) {
        named.identifierSize = identifier.identifierSize;
        info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
        info.stage.module = VK_NULL_HANDLE;
        info.stage.pNext = &named;
    };
    const auto by_identifier_in_a_new_instance = [&] {
        Gpu later(unvalidated({extension}));
        Job job(later);
        job.shader(Stage::compute, glsl(Stage::compute, "void main() {}"));
        job.create_compute = [&](VkComputePipelineCreateInfo& info) {
            by_identifier(info);
            return VkPipeline{};
        };
        dxil_sample.check(job);
    };
    {
        Gpu first(unvalidated({extension}));
        run(first, [&](VkComputePipelineCreateInfo& info) {
            first.function<PFN_vkGetShaderModuleIdentifierEXT>("vkGetShaderModuleIdentifierEXT")(
                first.device, info.stage.module, &identifier);
            by_identifier(info);
        });
    }
    by_identifier_in_a_new_instance();
    EXPECT_EQ(mock.stages.at(1).code, mock.stages.at(0).code);
    for (const std::string& path : folder.files(".shader")) std::remove(path.c_str());
    EXPECT_THAT(by_identifier_in_a_new_instance,
                ThrowsMessage<Error>(HasSubstr(std::to_string(VK_PIPELINE_COMPILE_REQUIRED))));
}

TEST_F(Stages, AGuestsNeighbourHasToComeWithItsCodeOnce) {
    Job job(real);
    job.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
    const uint8_t unknown = 7;
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT named{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr, 1, &unknown};
    job.create_graphics = [&](VkGraphicsPipelineCreateInfo& info) {
        auto& vertex = const_cast<VkPipelineShaderStageCreateInfo&>(info.pStages[0]);
        vertex.module = VK_NULL_HANDLE;
        vertex.pNext = &named;
        info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
        return VkPipeline{};
    };
    EXPECT_THAT([&] { job.draw(); }, ThrowsMessage<Error>(HasSubstr(std::to_string(VK_PIPELINE_COMPILE_REQUIRED))));
}

TEST_F(Stages, APipelinesKeyIsThatOfItsTranslation) {
    mock.pretended = {"VK_KHR_pipeline_binary"};
    Gpu own(unvalidated({"VK_KHR_pipeline_binary"}));
    const Blob code = dxil_sample.code();
    const VkShaderModuleCreateInfo chained{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                           reinterpret_cast<const uint32_t*>(code.data())};
    run(own, [&](VkComputePipelineCreateInfo info) {
        info.stage.module = VK_NULL_HANDLE;
        info.stage.pNext = &chained;
        const VkPipelineCreateInfoKHR wrapper{VkStructureType(1000483007), &info};
        own.check(own.function<PFN_vkGetPipelineKeyKHR>("vkGetPipelineKeyKHR")(own.device, &wrapper, nullptr));
    });
    EXPECT_EQ(identify(bytes_of(mock.stages.at(0).code)), Format::spirv);
    EXPECT_EQ(mock.stages.at(0).code, mock.stages.at(1).code);
}

TEST_F(Stages, APipelineThatMayNeedVariantsHasNoBinaries) {
    Gpu own({.validate = false, .device = options_for(Way::dynamic).device});
    Job job(own);
    const VkDynamicState state = VK_DYNAMIC_STATE_VERTEX_INPUT_EXT;
    VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 0,
                                             &state};
    job.create_graphics = [&](VkGraphicsPipelineCreateInfo& info) {
        info.pDynamicState = &dynamic;
        return VkPipeline{};
    };
    job.shader(Stage::vertex, maxwell_sample.code("tint.vert"));
    job.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
    job.target();
    for (const VkResult expected : {VK_SUCCESS, VK_ERROR_INITIALIZATION_FAILED}) {
        const VkPipelineBinaryCreateInfoKHR info{.pipeline = job.graphics_pipeline({}).handle};
        EXPECT_EQ(own.function<PFN_vkCreatePipelineBinariesKHR>("vkCreatePipelineBinariesKHR")(own.device, &info,
                                                                                               nullptr, nullptr),
                  expected);
        ++dynamic.dynamicStateCount;
    }
}

}  // namespace
}  // namespace dragoman::test
