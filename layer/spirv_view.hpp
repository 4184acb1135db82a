// The instructions of a module that nobody has validated.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

namespace dragoman {

inline constexpr size_t spirv_header_words = 5;

struct SpirvInstruction {
    std::span<const uint32_t> words;

    spv::Op op() const { return static_cast<spv::Op>(words[0] & spv::OpCodeMask); }
    // Operand 1 follows the opcode. One that is missing is 0.
    uint32_t operator[](size_t index) const { return index < words.size() ? words[index] : 0; }
};

// Calls `bool visit(SpirvInstruction)` until it returns false, or an instruction does not fit.
template <class Visit>
void each_instruction(std::span<const uint32_t> module, Visit visit) {
    for (size_t at = spirv_header_words; at < module.size();) {
        const size_t length = module[at] >> spv::WordCountShift;
        if (length == 0 || length > module.size() - at || !visit(SpirvInstruction{module.subspan(at, length)})) return;
        at += length;
    }
}

// An OpEntryPoint, taken apart.
struct SpirvEntryPoint {
    explicit SpirvEntryPoint(SpirvInstruction instruction) : function(instruction[2]) {
        switch (instruction[1]) {
            case spv::ExecutionModelVertex: stage = VK_SHADER_STAGE_VERTEX_BIT; break;
            case spv::ExecutionModelTessellationControl: stage = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT; break;
            case spv::ExecutionModelTessellationEvaluation: stage = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT; break;
            case spv::ExecutionModelGeometry: stage = VK_SHADER_STAGE_GEOMETRY_BIT; break;
            case spv::ExecutionModelFragment: stage = VK_SHADER_STAGE_FRAGMENT_BIT; break;
            case spv::ExecutionModelMeshNV:
            case spv::ExecutionModelMeshEXT: stage = VK_SHADER_STAGE_MESH_BIT_EXT; break;
            default: break;
        }
        const auto after = [](std::span<const uint32_t> words, size_t count) {
            return words.subspan(std::min(count, words.size()));
        };
        const std::span<const uint32_t> rest = after(instruction.words, 3);
        name = {reinterpret_cast<const char*>(rest.data()), rest.size_bytes()};
        name = name.substr(0, name.find('\0'));
        interface = after(rest, name.size() / 4 + 1);
    }

    VkShaderStageFlags stage = 0;  // 0 for one that has no varyings
    uint32_t function;
    std::string_view name;
    std::span<const uint32_t> interface;
};

}  // namespace dragoman
