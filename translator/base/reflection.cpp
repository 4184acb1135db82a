#include "base/reflection.hpp"

#include <fmt/format.h>

namespace dragoman {

std::string Waves::describe() const {
    std::string text(form_names[static_cast<size_t>(form)]);
    if (lanes) text += fmt::format(", {} lanes", lanes);
    if (subgroup_size) text += fmt::format(" on {}subgroups of {}", full_subgroups ? "full " : "", subgroup_size);
    return text;
}

uint32_t stage_flag(Stage stage) {
    switch (stage) {
        case Stage::intersection: return 0x1000;
        case Stage::any_hit: return 0x200;
        case Stage::closest_hit: return 0x400;
        case Stage::miss: return 0x800;
        default: return 1U << static_cast<unsigned>(stage);
    }
}

uint32_t stage_bits(uint32_t flags) {
    uint32_t bits = 0;
    for (size_t stage = 0; stage < stage_names.size(); ++stage)
        if (flags & stage_flag(static_cast<Stage>(stage))) bits |= 1U << stage;
    return bits;
}

}  // namespace dragoman
