#include "check/effort.hpp"

#include <spirv/unified1/spirv.hpp>
#include <unordered_map>
#include <vector>

namespace dragoman {

// The validator walks up the dominator tree from each block, several times for each construct around it, and from an
// instruction to its operands. The weights are measured on SPIRV-Tools 2023.1.
uint64_t validation_effort(std::span<const uint32_t> spirv) {
    constexpr uint64_t weight_of_construct = 32;
    std::unordered_map<uint32_t, uint64_t> depths;  // by label
    std::vector<uint32_t> merges;                   // of the constructs that are open
    uint64_t depth = 0;
    uint64_t steps = 0;
    const auto reach = [&](uint32_t label) { depths.try_emplace(label, depth + 1); };
    for (size_t at = 5, size = 0; at < spirv.size(); at += size) {
        size = spirv[at] >> 16;
        if (size == 0 || size > spirv.size() - at) break;
        steps += depth;
        if (size < 2) continue;
        const auto operands = spirv.subspan(at + 1, size - 1);
        switch (spirv[at] & 0xffff) {
            case spv::OpLabel:
                depth = depths[operands[0]];
                if (!merges.empty() && merges.back() == operands[0]) merges.pop_back();
                steps += weight_of_construct * merges.size() * depth;
                break;
            case spv::OpLoopMerge:
            case spv::OpSelectionMerge: merges.push_back(operands[0]); [[fallthrough]];
            case spv::OpBranch: reach(operands[0]); break;
            case spv::OpBranchConditional:
                for (const uint32_t label : operands.subspan(1)) reach(label);
                break;
            case spv::OpSwitch:
                for (size_t i = 1; i < operands.size(); i += 2) reach(operands[i]);
                break;
            default: break;
        }
    }
    return steps / weight_of_construct;
}

}  // namespace dragoman
