// Transform feedback: see Captured.
#include <algorithm>

#include "lower/stages.hpp"
#include "maxwell/lift/outputs.hpp"

namespace dragoman::maxwell {

using namespace ir;

std::vector<Captured> plan_feedback(Program& program, const Shader& shader, Varyings& varyings, const Host& host) {
    std::vector<Captured> captured;
    bool has_distances = false;
    for (uint32_t i = 0; i < 8; ++i) has_distances |= varyings.outputs[attribute::distance + i];
    SpareLocations spare(shader.stage, host, varyings.vertex_locations(true), has_distances);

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
            const uint32_t varying = program.add({.output = true,
                                                  .location = spare.take(),
                                                  .type = vector_of(Type::b32, words.count),
                                                  .stream = entry.stream,
                                                  .feedback = place});
            captured.push_back({words, varying});
        }
    return captured;
}

}  // namespace dragoman::maxwell
