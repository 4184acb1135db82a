// The functions that we take over. Those that the chain lacks, we lack too.
#pragma once

#include <type_traits>

#include "device/newer_vulkan.hpp"

#define DRAGOMAN_INSTANCE_HOOKS(X)        \
    X(DestroyInstance)                    \
    X(CreateDevice)                       \
    X(EnumerateDeviceExtensionProperties) \
    X(CreateDebugUtilsMessengerEXT)       \
    X(DestroyDebugUtilsMessengerEXT)
#define DRAGOMAN_DEVICE_HOOKS(X)              \
    X(DestroyDevice)                          \
    X(CreateShaderModule)                     \
    X(DestroyShaderModule)                    \
    X(GetShaderModuleIdentifierEXT)           \
    X(GetShaderModuleCreateInfoIdentifierEXT) \
    X(CreateComputePipelines)                 \
    X(CreateGraphicsPipelines)                \
    X(CreateRayTracingPipelinesKHR)           \
    X(CreateRayTracingPipelinesNV)            \
    X(DestroyPipeline)                        \
    X(DestroyPipelineLayout)                  \
    X(GetPipelineKeyKHR)                      \
    X(CreatePipelineBinariesKHR)              \
    X(CreateRenderPass)                       \
    X(CreateRenderPass2)                      \
    X(CreateRenderPass2KHR)                   \
    X(DestroyRenderPass)
// Only on a device with shader objects.
#define DRAGOMAN_SHADER_OBJECT_HOOKS(X)   \
    X(CreateShadersEXT)                   \
    X(DestroyShaderEXT)                   \
    X(GetShaderBinaryDataEXT)             \
    X(DestroyDescriptorSetLayout)         \
    X(CreateImageView)                    \
    X(DestroyImageView)                   \
    X(CmdBindShadersEXT)                  \
    X(CmdBeginRendering)                  \
    X(CmdBeginRenderingKHR)               \
    X(CmdSetRenderingAttachmentLocations) \
    X(CmdSetRenderingAttachmentLocationsKHR)
// These two lists only on a device whose draws we watch.
#define DRAGOMAN_COMMAND_HOOKS(X)   \
    X(AllocateCommandBuffers)       \
    X(FreeCommandBuffers)           \
    X(DestroyCommandPool)           \
    X(BeginCommandBuffer)           \
    X(EndCommandBuffer)             \
    X(CmdBeginTransformFeedbackEXT) \
    X(CmdEndTransformFeedbackEXT)   \
    X(CmdBindPipeline)              \
    X(CmdSetVertexInputEXT)         \
    X(CmdSetPrimitiveTopology)      \
    X(CmdSetPrimitiveTopologyEXT)
#define DRAGOMAN_DRAW_HOOKS(X)          \
    X(CmdDraw)                          \
    X(CmdDrawIndexed)                   \
    X(CmdDrawIndirect)                  \
    X(CmdDrawIndexedIndirect)           \
    X(CmdDrawIndirectCount)             \
    X(CmdDrawIndirectCountKHR)          \
    X(CmdDrawIndirectCountAMD)          \
    X(CmdDrawIndexedIndirectCount)      \
    X(CmdDrawIndexedIndirectCountKHR)   \
    X(CmdDrawIndexedIndirectCountAMD)   \
    X(CmdDrawIndirectByteCountEXT)      \
    X(CmdDrawMultiEXT)                  \
    X(CmdDrawMultiIndexedEXT)           \
    X(CmdDrawMeshTasksEXT)              \
    X(CmdDrawMeshTasksIndirectEXT)      \
    X(CmdDrawMeshTasksIndirectCountEXT) \
    X(CmdDrawMeshTasksNV)               \
    X(CmdDrawMeshTasksIndirectNV)       \
    X(CmdDrawMeshTasksIndirectCountNV)  \
    X(CmdExecuteGeneratedCommandsEXT)   \
    X(CmdExecuteGeneratedCommandsNV)

namespace dragoman::hooks {

#define DRAGOMAN_DECLARE(name) std::remove_pointer_t<PFN_vk##name> name;
DRAGOMAN_DECLARE(CreateInstance)
DRAGOMAN_INSTANCE_HOOKS(DRAGOMAN_DECLARE)
DRAGOMAN_DEVICE_HOOKS(DRAGOMAN_DECLARE)
DRAGOMAN_SHADER_OBJECT_HOOKS(DRAGOMAN_DECLARE)
DRAGOMAN_COMMAND_HOOKS(DRAGOMAN_DECLARE)
#undef DRAGOMAN_DECLARE

// The draws' hooks are all made from one template.
#define DRAGOMAN_DECLARE(name) extern const PFN_vk##name name;
DRAGOMAN_DRAW_HOOKS(DRAGOMAN_DECLARE)
#undef DRAGOMAN_DECLARE

}  // namespace dragoman::hooks
