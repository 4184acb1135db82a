// VK_EXT_shader_module_identifier. A pipeline that names a guest by the driver's identifier would go down without its
// variant, subgroup size and robustness. So a guest gets an identifier of ours, by which we find its input again.
#pragma once

#include "layer.hpp"

namespace dragoman {

// Null for an identifier of the driver's. One of ours that the caches no longer hold is the Failure
// VK_PIPELINE_COMPILE_REQUIRED, on which the application hands the code over again.
ShaderPtr identified_guest(Device& device, const VkPipelineShaderStageModuleIdentifierCreateInfoEXT& identifier);

}  // namespace dragoman
