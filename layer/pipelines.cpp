// The routes for code besides modules: chained into a pipeline's stage, and shader objects.
#include <dragoman_vulkan.h>

#include <algorithm>
#include <list>

#include "shaders.hpp"
#include "variants.hpp"

namespace dragoman {
namespace {

using StageInfo = VkPipelineShaderStageCreateInfo;

std::span<const StageInfo> stages_of(const VkComputePipelineCreateInfo& info) { return {&info.stage, 1}; }
std::span<const StageInfo> stages_of(const VkGraphicsPipelineCreateInfo& info) {
    return {info.pStages, has_stages(info) ? info.stageCount : 0};
}
std::span<const StageInfo> stages_of(const auto& info) { return {info.pStages, info.stageCount}; }

void set_stages(VkComputePipelineCreateInfo& info, const StageInfo* stages) { info.stage = *stages; }
void set_stages(auto& info, const StageInfo* stages) { info.pStages = stages; }

// Asks for the subgroups that the entry point was made for, in place of any that the application asked for.
void fit_subgroups(const Shader& shader, const char* name, Chain& chain, VkFlags& flags, VkFlags varying,
                   VkFlags full) {
    const auto& entries = shader.translation.entry_points;
    const auto entry = std::ranges::find(entries, name, &Reflection::name);
    if (entry == entries.end() || entry->waves.subgroup_size == 0) return;
    constexpr VkStructureType required = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
    flags = (flags & ~(varying | full)) | (entry->waves.full_subgroups ? full : 0);
    if (entry->features.has(Feature::subgroupSizeControl))
        static_cast<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(chain.edit(required))->requiredSubgroupSize =
            entry->waves.subgroup_size;
}

// Rewrites create-infos, and owns what they then point to.
class Editor {
public:
    explicit Editor(Device& device) : device_(device) {}
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() {
        for (VkShaderModule module : modules_) device_.next.DestroyShaderModule(device_.handle, module, nullptr);
    }

    bool has_edited() const { return edited_; }

    template <class Info>
    VkResult edit(Info& info) {
        const std::span<const StageInfo> given = stages_of(info);
        std::vector<Link> links;
        for (const StageInfo& stage : given) links.push_back({stage.stage, shader_of(stage)});
        const bool ordinary = std::ranges::none_of(links, [](const Link& link) { return link.shader != nullptr; });
        if (ordinary && std::ranges::none_of(given, [](const StageInfo& stage) { return find_in(stage.pNext, ours); }))
            return VK_SUCCESS;
        if constexpr (std::is_same_v<Info, VkGraphicsPipelineCreateInfo>)
            choose_variants(device_, links, read_fixed_state(device_, info));

        std::vector<StageInfo>& stages = stages_.emplace_back(given.begin(), given.end());
        for (size_t index = 0; index < stages.size(); ++index)
            if (const VkResult result = use(stages[index], links[index].shader); result != VK_SUCCESS) return result;
        set_stages(info, stages.data());
        return VK_SUCCESS;
    }

private:
    static constexpr VkStructureType ours = VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN;
    static constexpr VkStructureType chained_code = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;

    ShaderPtr shader_of(const StageInfo& stage) const {
        if (stage.module) return device_.modules.find(stage.module);
        const auto* code = find_in<VkShaderModuleCreateInfo>(stage.pNext, chained_code);
        return code ? translate_code(device_, code->pCode, code->codeSize, stage.pNext) : nullptr;
    }

    // Through a module of our own even where the code was chained, since RenderDoc crashes on that.
    VkResult use(StageInfo& stage, const ShaderPtr& shader) {
        Chain& chain = chains_.emplace_back(stage.pNext);
        chain.remove(ours);
        const VkFlags flags = stage.flags;
        if (shader) {
            chain.remove(chained_code);
            fit_subgroups(*shader, stage.pName, chain, stage.flags,
                          VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
                          VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT);
        }
        edited_ |= std::exchange(stage.pNext, chain.head()) != chain.head() || stage.flags != flags;
        if (!shader || shader == device_.modules.find(stage.module)) return VK_SUCCESS;
        edited_ = true;
        const VkShaderModuleCreateInfo info = module_info(*shader);
        VkShaderModule& module = modules_.emplace_back();
        const VkResult result = device_.next.CreateShaderModule(device_.handle, &info, nullptr, &module);
        stage.module = module = result == VK_SUCCESS ? module : VK_NULL_HANDLE;
        return result;
    }

    Device& device_;
    std::list<std::vector<StageInfo>> stages_;
    std::list<Chain> chains_;
    std::vector<VkShaderModule> modules_;
    bool edited_ = false;
};

// A refused shader costs only its own pipeline, as Vulkan has it. `down` is told whether anything was edited.
template <class Info, class Down>
VkResult create_pipelines(VkDevice handle, std::span<const Info> infos, VkPipeline* pipelines, Down&& down) {
    const auto device = devices().find(dispatch_key(handle));
    std::fill_n(pipelines, infos.size(), VkPipeline{});
    return guarded(*device->instance, VK_ERROR_INVALID_SHADER_NV, [&] {
        Editor editor(*device);
        std::vector<Info> accepted;
        std::vector<int32_t> places;  // of each create-info among the accepted, or -1
        VkResult failure = VK_SUCCESS;
        for (Info info : infos) {
            VkResult result = guarded(*device->instance, VK_ERROR_INVALID_SHADER_NV, [&] { return editor.edit(info); });
            const auto base = static_cast<size_t>(info.basePipelineIndex);
            if (pipeline_flags(info) & VK_PIPELINE_CREATE_DERIVATIVE_BIT && base < places.size()) {
                info.basePipelineIndex = places[base];
                if (places[base] < 0) result = failure;
            }
            places.push_back(result == VK_SUCCESS ? static_cast<int32_t>(accepted.size()) : -1);
            if (result == VK_SUCCESS) {
                accepted.push_back(info);
                continue;
            }
            failure = result;
            if (pipeline_flags(info) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
        }
        if (failure == VK_SUCCESS && !editor.has_edited()) return down(*device, infos, pipelines, false);

        std::vector<VkPipeline> made(accepted.size());
        const VkResult result =
            made.empty() ? failure : down(*device, std::span<const Info>(accepted), made.data(), true);
        for (size_t index = 0; index < places.size(); ++index)
            if (places[index] >= 0) pipelines[index] = made[static_cast<size_t>(places[index])];
        return failure == VK_SUCCESS ? result : failure;
    });
}

template <auto next, class Info>
VkResult create_cached(VkDevice handle, VkPipelineCache cache, std::span<const Info> all,
                       const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    return create_pipelines(handle, all, pipelines, [&](Device& device, auto infos, VkPipeline* made, bool) {
        return (device.next.*next)(handle, cache, size32(infos), infos.data(), allocator, made);
    });
}

using Next = decltype(Device::next);

}  // namespace

VkResult hooks::CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                       VkPipeline* pipelines) {
    return create_cached<&Next::CreateComputePipelines>(handle, cache, std::span(infos, count), allocator, pipelines);
}

VkResult hooks::CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo* infos,
                                        const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    return create_cached<&Next::CreateGraphicsPipelines>(handle, cache, std::span(infos, count), allocator, pipelines);
}

VkResult hooks::CreateRayTracingPipelinesNV(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                            const VkRayTracingPipelineCreateInfoNV* infos,
                                            const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    return create_cached<&Next::CreateRayTracingPipelinesNV>(handle, cache, std::span(infos, count), allocator,
                                                             pipelines);
}

VkResult hooks::CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache,
                                             uint32_t count, const VkRayTracingPipelineCreateInfoKHR* all,
                                             const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    const auto down = [&](Device& device, auto infos, VkPipeline* made, bool edited) {
        // Our copies end with this call, so the work cannot be deferred.
        const VkResult result = device.next.CreateRayTracingPipelinesKHR(
            handle, edited ? VK_NULL_HANDLE : operation, cache, size32(infos), infos.data(), allocator, made);
        return edited && operation && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
    };
    return create_pipelines(handle, std::span(all, count), pipelines, down);
}

VkResult hooks::CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* given,
                                 const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
    const auto device = devices().find(dispatch_key(handle));
    std::fill_n(shaders, count, VkShaderEXT{});
    return guarded(*device->instance, VK_ERROR_INITIALIZATION_FAILED, [&] {
        std::vector<VkShaderCreateInfoEXT> infos(given, given + count);
        std::vector<Link> links;
        std::list<Chain> chains;
        bool linked = true;
        for (VkShaderCreateInfoEXT& info : infos) {
            const bool binary = info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT;
            links.push_back(
                {info.stage, binary ? nullptr : translate_code(*device, info.pCode, info.codeSize, info.pNext)});
            chains.emplace_back(info.pNext).remove(VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN);
            if (const ShaderPtr& shader = links.back().shader)
                fit_subgroups(*shader, info.pName, chains.back(), info.flags,
                              VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT,
                              VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT);
            info.pNext = chains.back().head();
            linked = linked && info.flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
        }
        if (linked) choose_variants(*device, links, {});
        for (size_t index = 0; index < count; ++index) {
            if (!links[index].shader) continue;
            const VkShaderModuleCreateInfo code = module_info(*links[index].shader);
            infos[index].pCode = code.pCode;
            infos[index].codeSize = code.codeSize;
        }
        return device->next.CreateShadersEXT(handle, count, infos.data(), allocator, shaders);
    });
}

}  // namespace dragoman
