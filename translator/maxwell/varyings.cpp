// Which varying holds each attribute. Stages are translated one at a time, so a Location follows from the attribute's
// address alone.
#include <algorithm>

#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// Vulkan counts per-patch and per-vertex Locations together, and neither stage knows how many the other has of the
// latter. Devices have room for 30 of the former.
constexpr uint32_t last_patch_location = 29;

uint32_t location_of(const Shader& shader, uint32_t word, bool patch) {
    if (patch && word >= attribute::patch_generic) return last_patch_location - (word - attribute::patch_generic) / 4;
    if (attribute::is_generic(word)) return (word - attribute::generic) / 4;
    return shader.locations.at(patch ? attribute::patch_data : attribute::vector_of(word).first);
}

// The components around `word` that a fragment shader interpolates alike: all of them, unless it has several modes.
attribute::Vector run_around(const Shader& shader, attribute::Vector whole, uint32_t word) {
    const Interpolated mode = shader.interpolation(word);
    bool is_mixed = false;
    for (uint32_t other = whole.first; other < whole.first + whole.count; ++other)
        is_mixed |= shader.interpolation(other) != mode && shader.interpolation(other) != Interpolated::unused;
    if (!is_mixed) return whole;
    attribute::Vector run{word, 1};
    while (run.first > whole.first && shader.interpolation(run.first - 1) == mode) run = {run.first - 1, run.count + 1};
    while (run.first + run.count < whole.first + whole.count && shader.interpolation(run.first + run.count) == mode)
        ++run.count;
    return run;
}

}  // namespace

Lifter::Home Lifter::located_home(uint32_t word, bool output, bool patch) {
    const attribute::Vector whole = attribute::vector_of(word);
    const bool is_interpolated = shader.stage == Stage::fragment;
    const attribute::Vector part = is_interpolated ? run_around(shader, whole, word) : whole;
    const uint32_t component = word - part.first;
    uint8_t& used = findings.components[part.first << 2 | uint32_t{output} << 1 | patch];
    used = std::max(used, static_cast<uint8_t>(component + 1));

    const uint32_t location = location_of(shader, word, patch);
    for (const Located& other : located) {
        const Varying& known = program.varyings[other.varying];
        if (known.output != output || known.location != location) continue;
        // An index may seem to reach two of a patch's inputs at one Location, but tess control can have written only
        // one.
        if (known.patch != patch || (other.vector != whole.first && (output || !patch)))
            refuse(
                "the {} attribute at {:#x} and the {} one at {:#x} meet at Location {}: the state's \"locations\" "
                "can move one that is not generic",
                patch ? "per-patch" : "per-vertex", 4 * whole.first, known.patch ? "per-patch" : "per-vertex",
                4 * other.vector, location);
        if (known.component == part.first - whole.first) return {other.varying, {}, component};
    }
    const Interpolated mode = is_interpolated ? shader.interpolation(word) : Interpolated::unused;
    const uint32_t varying =
        program.add({.output = output,
                     .location = location,
                     .component = part.first - whole.first,
                     .number = shader.stage == Stage::vertex && !output ? shader.inputs[location] : Number::floating,
                     .type = vector_of(Type::b32, findings.is_crowded && !is_interpolated ? used : part.count),
                     .interpolation = mode == Interpolated::flat     ? Interpolation::flat
                                      : mode == Interpolated::linear ? Interpolation::linear
                                                                     : Interpolation::smooth,
                     .patch = patch});
    located.push_back({whole.first, varying});
    return {varying, {}, component};
}

// With the built-ins, so many whole vectors would pass the 128 components that devices have.
bool Lifter::is_crowded() const {
    const auto written = static_cast<size_t>(
        std::ranges::count_if(located, [&](const Located& one) { return program.varyings[one.varying].output; }));
    return std::max(written, shader.stage == Stage::vertex ? 0 : located.size() - written) >= 30;
}

Lifter::Home Lifter::distance_home(uint32_t word, bool output) {
    const bool culls = word - attribute::distance >= shader.cull_from;
    const uint32_t first = attribute::distance + (culls ? shader.cull_from : 0);
    const uint32_t varying = program.builtin(culls ? Builtin::CullDistance : Builtin::ClipDistance, output);
    uint32_t count = word - first + 1;
    for (uint32_t other = word; other < attribute::distance + (culls ? 8 : shader.cull_from); ++other)
        if (output ? outputs[other] : shader.reads(other)) count = other - first + 1;
    uint32_t& known = distance_counts[uint32_t{output} << 1 | culls];
    program.varyings[varying].elements = known = std::max(known, count);
    return {varying, b.u32(word - first), 0};
}

Lifter::Home Lifter::home_of(uint32_t word, bool output, bool patch) {
    if (patch) {
        if (word >= attribute::patch_end) refuse("there is no per-patch attribute at {:#x}", 4 * word);
        if (word >= attribute::patch_data) return located_home(word, output, true);
        return {
            program.builtin(word < attribute::inner_levels ? Builtin::TessLevelOuter : Builtin::TessLevelInner, output),
            b.u32(word % 4), 0};
    }
    Home home;
    if (attribute::has_location(word)) {
        home = located_home(word, output, false);
    } else if (attribute::is_position(word)) {
        home = {program.builtin(shader.stage == Stage::fragment ? Builtin::FragCoord : Builtin::Position, output),
                {},
                word % 4};
    } else if (attribute::is_distance(word)) {
        home = distance_home(word, output);
    } else if (word >= attribute::primitive_id && word <= attribute::point_size) {
        static constexpr std::array builtins{Builtin::PrimitiveId, Builtin::Layer, Builtin::ViewportIndex,
                                             Builtin::PointSize};
        home = {program.builtin(builtins[word % 4], output), {}, 0};
    } else {
        refuse("Vulkan has no {} like the attribute at {:#x}", output ? "output" : "input", 4 * word);
    }
    const bool per_vertex =
        output ? shader.stage == Stage::tess_control : shader.stage > Stage::vertex && shader.stage < Stage::fragment;
    if (per_vertex && word != attribute::primitive_id)
        program.varyings[home.varying].vertices = output ? shader.modes.output_vertices
                                                  : shader.stage == Stage::geometry
                                                      ? vertices_of(shader.modes.input_primitive)
                                                      : 32;
    return home;
}

Ref Lifter::default_attribute(uint32_t word) {
    return word % 4 == 3 && attribute::is_in_vector(word) ? b.f32(1) : zero;
}

bool Lifter::is_unwritten(uint32_t word) const {
    if (!attribute::has_location(word)) return false;
    return shader.unwritten[4 * location_of(shader, word, false) + word - attribute::vector_of(word).first];
}

// The Locations that hold a vertex's inputs or outputs, a bit each.
uint32_t Lifter::vertex_locations(bool output) const {
    uint32_t taken = 0;
    for (uint32_t word = attribute::generic; word < attribute::end; ++word)
        if (attribute::has_location(word) && (output ? outputs[word] : shader.reads(word)))
            taken |= 1U << location_of(shader, word, false);
    return taken;
}

// The attributes that an index can reach.
std::bitset<attribute::end> Lifter::attributes_in_use(bool output, bool patch) const {
    std::bitset<attribute::end> used;
    if (!patch) {
        for (uint32_t word = attribute::position; word < attribute::end; ++word)
            used[word] = (attribute::is_in_vector(word) || attribute::is_distance(word)) &&
                         (output ? shader.header.writes(word) : shader.reads(word));
        return used;
    }
    // No header lists a patch's inputs, but they cannot lie where its vertices' do.
    const uint32_t taken = output ? 0 : vertex_locations(false);
    const uint32_t end = output ? std::min(shader.header.bits(56, 8), attribute::patch_end) : attribute::patch_end;
    for (uint32_t word = 0; word < end; ++word)
        used[word] = word < attribute::patch_data || !(taken >> location_of(shader, word, true) & 1);
    return used;
}

}  // namespace dragoman::maxwell
