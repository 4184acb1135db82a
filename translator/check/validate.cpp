#include "check/validate.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include "base/error.hpp"
#include "base/host.hpp"
#include "check/effort.hpp"
#include "check/linear.hpp"

namespace dragoman {
namespace {

spv_target_env environment_of(uint32_t version) {
    if (version >= 0x10600) return SPV_ENV_VULKAN_1_3;
    if (version >= 0x10500) return SPV_ENV_VULKAN_1_2;
    if (version >= 0x10400) return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
    return version >= 0x10100 ? SPV_ENV_VULKAN_1_1 : SPV_ENV_VULKAN_1_0;
}

// Keeps the first complaint.
struct Tools : spvtools::SpirvTools {
    explicit Tools(uint32_t version) : SpirvTools(environment_of(version)) {
        SetMessageConsumer([this](spv_message_level_t level, const char*, const spv_position_t& at, const char* text) {
            if (level > SPV_MSG_ERROR || !complaint.empty()) return;
            complaint = text;
            complaint.erase(complaint.find_last_not_of(" \n") + 1);
            line = at.line + 1;
        });
    }
    explicit Tools(std::span<const uint32_t> spirv) : Tools(spirv.size() > 1 ? spirv[1] : 0) {}

    std::string complaint;
    size_t line = 0;
};

// The module as tools can read it that are older than maximal reconvergence and OpFmaKHR. The rules of the one are the
// structurizer's anyway, and those of the other are the rules of GLSL.std.450's Fma.
std::span<const uint32_t> for_older_tools(std::span<const uint32_t> spirv, std::vector<uint32_t>& copy) {
    constexpr size_t header = 5;
    const auto first_word = [](spv::Op op, uint32_t length) { return length << 16 | op; };
    size_t kept = 0;
    uint32_t glsl = 0;
    bool has_fma = false;
    for (size_t at = header, length = 0; at + 2 < spirv.size(); at += length) {
        length = std::clamp<size_t>(spirv[at] >> 16, 1, spirv.size() - at);
        const std::span<const uint32_t> words = spirv.subspan(at, length);
        const auto drop = [&] {
            copy.insert(copy.end(), &spirv[kept], &spirv[at]);
            kept = at + length;
        };
        if ((words[0] & 0xffff) == spv::OpFunction && !has_fma) break;
        if ((words[0] & 0xffff) == spv::OpExtInstImport) glsl = spirv[at + 1];
        if (words[0] == first_word(spv::OpExecutionMode, 3) && words[2] == maximal_reconvergence_mode) drop();
        if (words[0] == first_word(spv::OpCapability, 2) && words[1] == fma_capability) {
            has_fma = true;
            drop();
        }
        if (words[0] == (6 << 16 | fma_opcode) && length == 6) {
            drop();
            copy.insert(copy.end(), {first_word(spv::OpExtInst, 8), words[1], words[2], glsl, GLSLstd450Fma, words[3],
                                     words[4], words[5]});
        }
    }
    if (kept == 0) return spirv;
    copy.insert(copy.end(), spirv.begin() + static_cast<ptrdiff_t>(kept), spirv.end());
    return copy;
}

}  // namespace

void validate(std::span<const uint32_t> spirv, Validation validation) {
    if (validation == Validation::none || (validation == Validation::linear && !find_doubt(spirv))) return;
    constexpr uint64_t most_effort = 1 << 26;
    if (const uint64_t effort = validation_effort(spirv); effort > most_effort) {
        if (!find_doubt(spirv)) return;
        fail("validating so many nested branches would take {} steps, past the limit of {}", effort, most_effort);
    }
    std::vector<uint32_t> copy;
    spirv = for_older_tools(spirv, copy);
    Tools tools(spirv);
    spvtools::ValidatorOptions options;
    options.SetAllowLocalSizeId(true);  // the emitter has asked the device for maintenance4
    options.SetFriendlyNames(false);    // naming every id would double the time
    if (!tools.Validate(spirv.data(), spirv.size(), options)) fail("the SPIR-V is not valid: {}", tools.complaint);
}

std::string disassemble_spirv(std::span<const uint32_t> spirv) {
    std::vector<uint32_t> copy;
    spirv = for_older_tools(spirv, copy);
    Tools tools(spirv);
    std::string text;
    if (!tools.Disassemble(spirv.data(), spirv.size(), &text)) fail("the SPIR-V cannot be read: {}", tools.complaint);
    return text;
}

std::vector<uint32_t> assemble_spirv(std::string_view text, uint32_t version) {
    constexpr std::string_view stated = "; Version: 1.";
    if (const size_t at = text.find(stated); at != std::string_view::npos && at + stated.size() < text.size())
        version = 0x10000U | static_cast<uint32_t>(text[at + stated.size()] & 0xF) << 8;
    Tools tools(version);
    std::vector<uint32_t> spirv;
    if (!tools.Assemble(text.data(), text.size(), &spirv)) fail("line {}: {}", tools.line, tools.complaint);
    return spirv;
}

}  // namespace dragoman
