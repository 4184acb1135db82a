// Transform feedback: see Captured.
#include <algorithm>

#include "maxwell/lift/outputs.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

Limit output_limit(Stage stage) {
    return stage == Stage::vertex      ? Limit::maxVertexOutputComponents
           : stage == Stage::tess_eval ? Limit::maxTessellationEvaluationOutputComponents
                                       : Limit::maxGeometryOutputComponents;
}

}  // namespace

std::vector<Captured> plan_feedback(Program& program, const Shader& shader, Varyings& varyings, const Host& host) {
    std::vector<Captured> captured;
    // Built-ins count against the device's limit too: the position, four words before it, and the distances.
    bool has_distances = false;
    for (uint32_t i = 0; i < 8; ++i) has_distances |= varyings.outputs[attribute::distance + i];
    const auto room = static_cast<uint32_t>(host.limits[output_limit(shader.stage)]) / 4;
    const uint32_t builtins = has_distances ? 4 : 2;
    // From the highest down, where the next stage is least likely to read an input that nothing should write.
    uint32_t location = std::clamp(room, builtins, 32 + builtins) - builtins;
    const uint32_t taken = varyings.vertex_locations(true);

    for (const Feedback& entry : shader.feedback)
        for (uint32_t done = 0; done < entry.count; done += 4) {
            const attribute::Vector words{entry.first + done, std::min(entry.count - done, 4U)};
            const Varying::Feedback place{entry.place.buffer, entry.place.offset + 4 * done, entry.place.stride};
            if (entry.stream == 0 && varyings.outputs[words.first] && attribute::has_location(words.first)) {
                const Varyings::Home home = varyings.home_of(words.first, true, false);
                Varying& varying = program.varyings[home.varying];
                if (home.component == 0 && components(varying.type) == words.count && !varying.feedback) {
                    varying.feedback = place;
                    continue;
                }
            }
            do {
                if (location-- == 0)
                    fail("transform feedback and the outputs together pass the device's {}",
                         name_of(output_limit(shader.stage)));
            } while (taken >> location & 1);
            const uint32_t varying = program.add({.output = true,
                                                  .location = location,
                                                  .type = vector_of(Type::b32, words.count),
                                                  .stream = entry.stream,
                                                  .feedback = place});
            captured.push_back({words, varying});
        }
    return captured;
}

}  // namespace dragoman::maxwell
