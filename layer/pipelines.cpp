// Pipelines of every kind coming and going, and the keys and binaries of VK_KHR_pipeline_binary.
#include <algorithm>

#include "graphics_pipeline.hpp"

namespace dragoman {
namespace {

using Record = std::shared_ptr<GraphicsPipeline>;

// Each rewrites a create-info, and gives what is to be remembered of the pipeline, if anything.
Record edit(Device& device, VkGraphicsPipelineCreateInfo& info, StageEditor& editor) {
    const auto pipeline = std::make_shared<GraphicsPipeline>(device, info);
    pipeline->edit(info, editor);
    return pipeline->is_needed_later() ? pipeline : nullptr;
}

Record edit(Device& device, VkComputePipelineCreateInfo& info, StageEditor& editor) {
    const StageCode code = read_stage(device, info.stage);
    info.stage = *editor.edit({&info.stage, 1}, {&code, 1}, info.pNext);
    return {};
}

template <class RayTracingInfo>
Record edit(Device& device, RayTracingInfo& info, StageEditor& editor) {
    const std::span stages(info.pStages, info.stageCount);
    std::vector<StageCode> codes;
    for (const StageInfo& stage : stages) codes.push_back(read_stage(device, stage));
    info.pStages = editor.edit(stages, codes, info.pNext);
    return {};
}

// An error outranks VK_PIPELINE_COMPILE_REQUIRED, which outranks success.
VkResult worse(VkResult first, VkResult second) {
    return first == VK_SUCCESS || (first > 0 && second < 0) ? second : first;
}

// A refused shader costs only its own pipeline, as Vulkan has it. `down` is told whether anything was edited.
template <class Info, class Down>
VkResult create_pipelines(VkDevice handle, std::span<const Info> infos, VkPipeline* pipelines, Down&& down) {
    const auto device = device_of(handle);
    std::fill_n(pipelines, infos.size(), VkPipeline{});
    return guarded(*device->instance, VK_ERROR_INVALID_SHADER_NV, [&] {
        StageEditor editor(*device);
        std::vector<Info> accepted;
        std::vector<Record> records(infos.size());
        std::vector<int32_t> places;  // of each create-info among the accepted, or -1
        VkResult failure = VK_SUCCESS;
        for (Info info : infos) {
            VkResult result = guarded(*device->instance, VK_ERROR_INVALID_SHADER_NV, [&] {
                records[places.size()] = edit(*device, info, editor);
                return VK_SUCCESS;
            });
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
            failure = worse(failure, result);
            if (pipeline_flags(info) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
        }

        VkResult result = failure;
        if (failure == VK_SUCCESS && !editor.has_edited()) {
            result = down(*device, infos, pipelines, false);
        } else if (!accepted.empty()) {
            std::vector<VkPipeline> made(accepted.size());
            result = worse(failure, down(*device, std::span<const Info>(accepted), made.data(), true));
            for (size_t index = 0; index < places.size(); ++index)
                if (places[index] >= 0) pipelines[index] = made[static_cast<size_t>(places[index])];
        }
        for (size_t index = 0; index < records.size(); ++index) {
            if (!records[index] || !pipelines[index]) continue;
            records[index]->set_handle(pipelines[index]);
            device->pipelines.put(pipelines[index], records[index]);
        }
        return result;
    });
}

template <auto next, class Info>
VkResult create_cached(VkDevice handle, VkPipelineCache cache, std::span<const Info> all,
                       const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    return create_pipelines(handle, all, pipelines, [&](Device& device, auto infos, VkPipeline* made, bool) {
        return (device.next.*next)(handle, cache, size32(infos), infos.data(), allocator, made);
    });
}

// Calls `down(info, may_have_variants)` with what a creation of that pipeline would hand down.
template <class Down>
VkResult with_edited(Device& device, const VkPipelineCreateInfoKHR& wrapper, Down down) {
    const auto as = [&]<class Info>(const Info* given) {
        StageEditor editor(device);
        Info info = *given;
        const Record record = edit(device, info, editor);
        return down(VkPipelineCreateInfoKHR{wrapper.sType, &info}, record && record->may_have_variants());
    };
    switch (static_cast<const VkBaseInStructure*>(wrapper.pNext)->sType) {
        case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
            return as(static_cast<const VkGraphicsPipelineCreateInfo*>(wrapper.pNext));
        case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
            return as(static_cast<const VkComputePipelineCreateInfo*>(wrapper.pNext));
        case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
            return as(static_cast<const VkRayTracingPipelineCreateInfoKHR*>(wrapper.pNext));
        default: return down(wrapper, false);
    }
}

using Next = Device::Next;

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

void hooks::DestroyPipeline(VkDevice handle, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    const Record record = device->pipelines.take(pipeline);  // its libraries may go only after it
    device->kept.release(device->next.DestroyPipeline, handle, pipeline, allocator);
}

VkResult hooks::GetPipelineKeyKHR(VkDevice handle, const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key) {
    const auto device = device_of(handle);
    if (!info) return device->next.GetPipelineKeyKHR(handle, info, key);
    return guarded(*device->instance, VK_ERROR_INVALID_SHADER_NV, [&] {
        return with_edited(*device, *info, [&](const VkPipelineCreateInfoKHR& edited, bool) {
            return device->next.GetPipelineKeyKHR(handle, &edited, key);
        });
    });
}

// A pipeline that is made from binaries comes without its code, so it could have no variants.
VkResult hooks::CreatePipelineBinariesKHR(VkDevice handle, const VkPipelineBinaryCreateInfoKHR* info,
                                          const VkAllocationCallbacks* allocator,
                                          VkPipelineBinaryHandlesInfoKHR* binaries) {
    const auto device = device_of(handle);
    return guarded(*device->instance, VK_ERROR_INITIALIZATION_FAILED, [&] {
        if (const Record record = device->pipelines.find(info->pipeline); record && record->may_have_variants())
            fail("a pipeline whose guests depend on another library or on the draw has no binaries");
        if (!info->pPipelineCreateInfo)
            return device->next.CreatePipelineBinariesKHR(handle, info, allocator, binaries);
        return with_edited(
            *device, *info->pPipelineCreateInfo, [&](const VkPipelineCreateInfoKHR& pipeline, bool varies) {
                VkPipelineBinaryCreateInfoKHR edited = *info;
                edited.pPipelineCreateInfo = &pipeline;
                return varies ? VK_PIPELINE_BINARY_MISSING_KHR
                              : device->next.CreatePipelineBinariesKHR(handle, &edited, allocator, binaries);
            });
    });
}

}  // namespace dragoman
