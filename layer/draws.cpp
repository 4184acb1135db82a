// Follows the state that a command buffer sets, and binds the variants that it calls for just before each draw.
// Any earlier, we would compile for combinations that nothing is drawn with.
#include <bit>

#include "graphics_pipeline.hpp"
#include "shader_objects.hpp"

namespace dragoman {

// The application uses a command buffer on one thread at a time, so this needs no lock.
struct Recording {
    VkCommandPool pool{};
    bool is_secondary = false;

    DrawState draw;
    std::array<VkFormat, 32> attachments{};
    VkPipeline pipeline{};        // that the application has bound
    VkPipeline bound_pipeline{};  // that the driver has
    BoundShaders shaders{};
    BoundShaders bound_shaders{};
    bool has_state = false;  // vertex input or a topology has been set
    bool records_feedback = false;
    bool has_changed = false;       // since the last draw
    VkResult failure = VK_SUCCESS;  // once a draw is left out, so are all later ones

    void set_colours(const VkRenderingAttachmentLocationInfoKHR* locations) {
        draw.colours = colour_formats(attachments, locations);
    }
};

namespace {

// Passes a command on, and lets `note` change the recording.
template <auto next, class Note, class... Arguments>
void follow(VkCommandBuffer commands, Note note, Arguments... arguments) {
    const auto device = device_of(commands);
    if (const auto recording = device->recordings.find(commands)) {
        note(*recording, *device);
        recording->has_changed = true;
    }
    (device->next.*next)(commands, arguments...);
}

// False for a combination that has been refused before.
bool bind_variants(Device& device, VkCommandBuffer commands, Recording& recording) {
    if (recording.pipeline) {
        const auto pipeline = device.pipelines.find(recording.pipeline);
        VkPipeline chosen = pipeline ? pipeline->for_draw(recording.draw) : recording.pipeline;
        if (!chosen || chosen == recording.bound_pipeline) return chosen != VK_NULL_HANDLE;
        if (recording.records_feedback)
            fail(
                "a guest needs another variant for the vertex input or topology that was set during transform "
                "feedback, when no pipeline may be bound");
        device.next.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, recording.bound_pipeline = chosen);
        return true;
    }
    const std::optional<BoundShaders> chosen = shaders_for_draw(device, recording.shaders, recording.draw);
    for (size_t index = 0; chosen && index < chosen->size(); ++index) {
        const auto stage = static_cast<VkShaderStageFlagBits>(1U << index);
        VkShaderEXT shader = (*chosen)[index];
        if (std::exchange(recording.bound_shaders[index], shader) != shader)
            device.next.CmdBindShadersEXT(commands, 1, &stage, &shader);
    }
    return chosen.has_value();
}

// A draw cannot fail, so a refusal leaves it out and fails vkEndCommandBuffer.
bool prepare_draw(Device& device, VkCommandBuffer commands) {
    const auto recording = device.recordings.find(commands);
    if (!recording) return true;
    if (std::exchange(recording->has_changed, false) && recording->failure == VK_SUCCESS)
        recording->failure = guarded(*device.instance, VK_ERROR_INVALID_SHADER_NV, [&] {
            return bind_variants(device, commands, *recording) ? VK_SUCCESS : VK_ERROR_INVALID_SHADER_NV;
        });
    return recording->failure == VK_SUCCESS;
}

// The arguments follow from the type of the pointer that this is assigned to.
template <auto next, class... Arguments>
VKAPI_ATTR void VKAPI_CALL draw(VkCommandBuffer commands, Arguments... arguments) {
    const auto device = device_of(commands);
    if (prepare_draw(*device, commands)) (device->next.*next)(commands, arguments...);
}

template <auto next>
void begin_rendering(VkCommandBuffer commands, const VkRenderingInfo* info) {
    const auto note = [&](Recording& recording, const Device& device) {
        recording.attachments = {};
        for (size_t index = 0; index < std::min<size_t>(info->colorAttachmentCount, recording.attachments.size());
             ++index)
            recording.attachments[index] = device.image_views.find(info->pColorAttachments[index].imageView);
        recording.set_colours(nullptr);
    };
    follow<next>(commands, note, info);
}

template <auto next>
void set_locations(VkCommandBuffer commands, const VkRenderingAttachmentLocationInfoKHR* locations) {
    follow<next>(commands, [&](Recording& recording, const Device&) { recording.set_colours(locations); }, locations);
}

template <auto next>
void set_topology(VkCommandBuffer commands, VkPrimitiveTopology topology) {
    const auto note = [&](Recording& recording, const Device&) {
        recording.has_state = true;
        recording.draw.topology = topology;
    };
    follow<next>(commands, note, topology);
}

void inherit_attachments(Recording& recording, const VkCommandBufferInheritanceInfo& inherited) {
    const auto* rendering = find_in<VkCommandBufferInheritanceRenderingInfo>(
        inherited.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    if (!rendering || inherited.renderPass) return;
    std::copy_n(rendering->pColorAttachmentFormats,
                std::min(rendering->colorAttachmentCount, size32(recording.attachments)),
                recording.attachments.begin());
    recording.set_colours(find_in<VkRenderingAttachmentLocationInfoKHR>(
        inherited.pNext, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR));
}

using Next = Device::Next;

}  // namespace

#define DEFINE(name) const PFN_vk##name hooks::name = draw<&Next::name>;
DRAGOMAN_DRAW_HOOKS(DEFINE)
#undef DEFINE

VkResult hooks::AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                       VkCommandBuffer* buffers) {
    const auto device = device_of(handle);
    return guarded(*device->instance, VK_ERROR_UNKNOWN, [&] {
        check(device->next.AllocateCommandBuffers(handle, info, buffers));
        const bool is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
        for (VkCommandBuffer commands : std::span(buffers, info->commandBufferCount))
            device->recordings.put(commands, std::make_shared<Recording>(Recording{info->commandPool, is_secondary}));
        return VK_SUCCESS;
    });
}

void hooks::FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
    const auto device = device_of(handle);
    for (VkCommandBuffer commands : std::span(buffers, count)) device->recordings.take(commands);
    device->next.FreeCommandBuffers(handle, pool, count, buffers);
}

void hooks::DestroyCommandPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    device->recordings.erase_if([&](const auto& recording) { return recording->pool == pool; });
    device->next.DestroyCommandPool(handle, pool, allocator);
}

VkResult hooks::BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
    const auto device = device_of(commands);
    if (const auto recording = device->recordings.find(commands)) {
        *recording = {recording->pool, recording->is_secondary};
        if (recording->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
            inherit_attachments(*recording, *info->pInheritanceInfo);
    }
    return device->next.BeginCommandBuffer(commands, info);
}

VkResult hooks::EndCommandBuffer(VkCommandBuffer commands) {
    const auto device = device_of(commands);
    const auto recording = device->recordings.find(commands);
    const VkResult result = device->next.EndCommandBuffer(commands);
    return result == VK_SUCCESS && recording ? recording->failure : result;
}

// This is the last chance to bind a pipeline for the draws that follow.
void hooks::CmdBeginTransformFeedbackEXT(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                         const VkBuffer* counters, const VkDeviceSize* offsets) {
    const auto note = [&](Recording& recording, Device& device) {
        if (recording.pipeline && recording.has_state) prepare_draw(device, commands);
        recording.records_feedback = true;
    };
    follow<&Next::CmdBeginTransformFeedbackEXT>(commands, note, first, count, counters, offsets);
}

void hooks::CmdEndTransformFeedbackEXT(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                       const VkBuffer* counters, const VkDeviceSize* offsets) {
    const auto note = [&](Recording& recording, const Device&) { recording.records_feedback = false; };
    follow<&Next::CmdEndTransformFeedbackEXT>(commands, note, first, count, counters, offsets);
}

void hooks::CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    const auto note = [&](Recording& recording, const Device&) {
        if (point != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
        recording.pipeline = recording.bound_pipeline = pipeline;
        recording.shaders = recording.bound_shaders = {};
    };
    follow<&Next::CmdBindPipeline>(commands, note, point, pipeline);
}

void hooks::CmdBindShadersEXT(VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits* stages,
                              const VkShaderEXT* shaders) {
    const auto note = [&](Recording& recording, const Device&) {
        for (size_t given = 0; given < count; ++given) {
            const auto index = static_cast<size_t>(std::countr_zero<VkFlags>(stages[given]));
            if (stages[given] == VK_SHADER_STAGE_COMPUTE_BIT || index >= recording.shaders.size()) continue;
            recording.shaders[index] = recording.bound_shaders[index] = shaders ? shaders[given] : VK_NULL_HANDLE;
            recording.pipeline = VK_NULL_HANDLE;
        }
    };
    follow<&Next::CmdBindShadersEXT>(commands, note, count, stages, shaders);
}

void hooks::CmdSetVertexInputEXT(VkCommandBuffer commands, uint32_t binding_count,
                                 const VkVertexInputBindingDescription2EXT* bindings, uint32_t count,
                                 const VkVertexInputAttributeDescription2EXT* attributes) {
    const auto note = [&](Recording& recording, const Device&) {
        recording.has_state = true;
        recording.draw.attributes = {};
        for (const auto& each : std::span(attributes, count)) recording.draw.attributes.add(each.location, each.format);
    };
    follow<&Next::CmdSetVertexInputEXT>(commands, note, binding_count, bindings, count, attributes);
}

void hooks::CmdSetPrimitiveTopology(VkCommandBuffer commands, VkPrimitiveTopology topology) {
    set_topology<&Next::CmdSetPrimitiveTopology>(commands, topology);
}

void hooks::CmdSetPrimitiveTopologyEXT(VkCommandBuffer commands, VkPrimitiveTopology topology) {
    set_topology<&Next::CmdSetPrimitiveTopologyEXT>(commands, topology);
}

void hooks::CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo* info) {
    begin_rendering<&Next::CmdBeginRendering>(commands, info);
}

void hooks::CmdBeginRenderingKHR(VkCommandBuffer commands, const VkRenderingInfo* info) {
    begin_rendering<&Next::CmdBeginRenderingKHR>(commands, info);
}

void hooks::CmdSetRenderingAttachmentLocations(VkCommandBuffer commands,
                                               const VkRenderingAttachmentLocationInfoKHR* info) {
    set_locations<&Next::CmdSetRenderingAttachmentLocations>(commands, info);
}

void hooks::CmdSetRenderingAttachmentLocationsKHR(VkCommandBuffer commands,
                                                  const VkRenderingAttachmentLocationInfoKHR* info) {
    set_locations<&Next::CmdSetRenderingAttachmentLocationsKHR>(commands, info);
}

}  // namespace dragoman
