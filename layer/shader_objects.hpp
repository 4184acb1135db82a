// VK_EXT_shader_object. All state around such a shader is set at the draw, so that is where its variants are chosen.
#pragma once

#include "saved_info.hpp"

namespace dragoman {

// What is bound to each stage. A stage's index is that of its bit in VkShaderStageFlags.
using BoundShaders = std::array<VkShaderEXT, 8>;

// The shaders to draw with in place of those that are bound. A refusal is an Error the first time, and nothing after.
std::optional<BoundShaders> shaders_for_draw(Device& device, const BoundShaders& bound, const DrawState& draw);

}  // namespace dragoman
