#include "maxwell/lift/spare_outputs.hpp"

#include <algorithm>

#include "lower/stages.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

class Planner {
public:
    Planner(Program& lifted, const Shader& guest, Varyings& homes, const Host& target)
        : program(lifted),
          shader(guest),
          varyings(homes),
          host(target),
          spare(shader.stage, host, varyings.vertex_locations(true), written_distances() != 0) {}

    // An entry of the state that is just one varying marks that varying, and needs no other.
    void add_feedback(const Feedback& entry) {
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
            add(words, {.location = spare.take_for_feedback(), .stream = entry.stream, .feedback = place});
        }
    }

    // Few fragment shaders read these. So where there is no room, it is such a one that is refused, and not this stage.
    void add_off_distances() {
        OffDistances& off = program.modes.off_distances;
        off.bits = written_distances() & ~shader.enabled_distances();
        if (off.bits == 0 || !all_vertices_have_room_for(off.bits)) return;
        for (uint32_t distance = 0; distance < 8; ++distance) {
            if (!field(off.bits, distance, 1)) continue;
            uint32_t& location = off.locations[distance / 4];
            if (location == OffDistances::no_room) location = spare.take().value_or(OffDistances::no_room);
            if (location != OffDistances::no_room)
                add({attribute::distance + distance, 1}, {.location = location, .component = distance % 4});
        }
    }

    std::vector<SpareOutput> outputs;

private:
    uint32_t written_distances() const {
        uint32_t written = 0;
        for (uint32_t i = 0; i < 8; ++i) written |= uint32_t{varyings.outputs[attribute::distance + i]} << i;
        return written;
    }

    // A geometry shader also has a limit on all its vertices together.
    bool all_vertices_have_room_for(uint32_t distances) const {
        if (shader.stage != Stage::geometry) return true;
        // The built-in arrays go up to the last distance, whether those before it are written or not.
        const uint32_t written = written_distances();
        const int added = std::popcount(distances) + static_cast<int>(std::bit_width(written)) - std::popcount(written);
        int64_t words = static_cast<int64_t>(varyings.outputs.count()) + added;
        for (const SpareOutput& output : outputs) words += output.words.count;
        return words * shader.modes.output_vertices <= host.limits[Limit::maxGeometryTotalOutputComponents];
    }

    void add(attribute::Vector words, Varying varying) {
        varying.output = varying.is_spare = true;
        varying.type = vector_of(Type::b32, words.count);
        outputs.push_back({words, program.add(varying)});
    }

    Program& program;
    const Shader& shader;
    Varyings& varyings;
    const Host& host;
    SpareLocations spare;
};

}  // namespace

std::vector<SpareOutput> plan_spare_outputs(Program& program, const Shader& shader, Varyings& varyings,
                                            const Host& host) {
    if (shader.feedback.empty() && shader.enabled_distances() == 0xff) return {};
    Planner planner(program, shader, varyings, host);
    for (const Feedback& entry : shader.feedback) planner.add_feedback(entry);
    planner.add_off_distances();
    return std::move(planner.outputs);
}

}  // namespace dragoman::maxwell
