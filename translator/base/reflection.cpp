#include "base/reflection.hpp"

#include <fmt/core.h>

namespace dragoman {

std::string Waves::describe() const {
    std::string text(form_names[static_cast<size_t>(form)]);
    if (lanes) text += fmt::format(", {} lanes", lanes);
    if (subgroup_size) text += fmt::format(" on {}subgroups of {}", full_subgroups ? "full " : "", subgroup_size);
    return text;
}

}  // namespace dragoman
