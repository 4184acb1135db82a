// Finds how much of the guest's memory a program takes: up to its footer, or as far as its branches lead.
#include <map>

#include "gcn/decoder/isa.hpp"
#include "gcn/files/module.hpp"
#include "gcn/gcn.hpp"

namespace dragoman::gcn {
namespace {

bool reach_footer(const ReadMemory& read, CodePart& part) {
    if (!part.extend(read, 8) || dragoman::read<uint32_t>(part.bytes, 0, "code") != orbis_first_instruction)
        return false;
    const uint64_t stated = 8 * (uint64_t{dragoman::read<uint32_t>(part.bytes, 4, "code")} + 1);
    for (uint64_t slack = 0; slack <= orbis_footer_slack && part.extend(read, stated + slack + footer_bytes);
         slack += 4)
        if (const auto footer = find_orbis_footer(part.bytes); footer && part.extend(read, *footer + footer_bytes)) {
            part.bytes.resize(*footer + footer_bytes);
            return true;
        }
    return false;
}

// What is wrong with the code is left for the translation to report.
void follow_branches(const ReadMemory& read, CodePart& part) {
    std::map<uint32_t, uint32_t> addresses;  // by SGPR: what s_getpc_b64 gave, and the literals that were added
    uint32_t furthest = 0;
    for (uint32_t offset = 0; part.extend(read, offset + 4);) {
        std::optional<Instruction> in = decode(part.bytes, offset);
        if (!in && part.extend(read, offset + 8)) in = decode(part.bytes, offset);
        if (!in) return;
        offset = in->next();
        if (in->name == Name::s_getpc_b64) addresses[in->result] = offset;
        for (size_t i = 0; i < 2 && in->name == Name::s_add_u32; ++i)
            if (addresses.contains(in->source[i]) && in->source[1 - i] == operand::literal)
                addresses[in->result] = addresses[in->source[i]] + in->literal;
        const auto goes_to = [&](uint32_t target) {
            furthest = target < INT32_MAX ? std::max(furthest, target) : furthest;
        };
        if (is_conditional(in->name) || in->name == Name::s_branch) goes_to(in->target());
        if (is_indirect(in->name) && addresses.contains(in->source[0])) goes_to(addresses[in->source[0]]);
        if (!falls_through(in->name) && in->name != Name::s_swappc_b64 && offset > furthest) return;
    }
}

}  // namespace

CodePart gather_code(const ReadMemory& read, uint64_t address) {
    CodePart part{address};
    if (reach_footer(read, part)) return part;
    part.bytes.clear();
    follow_branches(read, part);
    return part;
}

}  // namespace dragoman::gcn
