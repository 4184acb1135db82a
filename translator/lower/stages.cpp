#include "lower/stages.hpp"

#include "base/error.hpp"

namespace dragoman::ir {

// A device may have only four sets. Then the fifth stage's bindings follow those of the fourth.
StageSet set_of_stage(Stage stage, const Host& host) {
    const uint32_t set = std::array{0U, 3U, 4U, 2U, 1U, 0U}[static_cast<size_t>(stage)];
    return set == 4 && host.limits[Limit::maxBoundDescriptorSets] == 4 ? StageSet{3, 1024} : StageSet{set, 0};
}

SpareLocations::SpareLocations(Stage stage, const Host& host, uint32_t taken, bool has_distances)
    : limit_(stage == Stage::vertex      ? Limit::maxVertexOutputComponents
             : stage == Stage::tess_eval ? Limit::maxTessellationEvaluationOutputComponents
                                         : Limit::maxGeometryOutputComponents),
      taken_(taken) {
    // Built-ins count against the device's limit too: the position, four words before it, and the distances.
    const uint32_t builtins = has_distances ? 4 : 2;
    end_ = std::clamp(static_cast<uint32_t>(host.limits[limit_]) / 4, builtins, 32 + builtins) - builtins;
}

std::optional<uint32_t> SpareLocations::take() {
    while (end_ != 0)
        if (!(taken_ >> --end_ & 1)) return end_;
    return std::nullopt;
}

uint32_t SpareLocations::take_for_feedback() {
    if (const auto location = take()) return *location;
    fail("transform feedback and the outputs together pass the device's {}", name_of(limit_));
}

}  // namespace dragoman::ir
