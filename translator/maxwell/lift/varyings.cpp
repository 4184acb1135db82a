#include "maxwell/lift/varyings.hpp"

#include <algorithm>

namespace dragoman::maxwell {
namespace {

using namespace ir;

// Vulkan counts per-patch and per-vertex Locations together, and neither stage knows how many the other has of the
// latter. Devices have room for 30 of the former.
constexpr uint32_t last_patch_location = 29;

// With the built-ins, so many whole vectors would pass the 128 components that devices have.
constexpr int crowded = 30;

uint32_t location_of(const Shader& shader, uint32_t word, bool output, bool patch) {
    if (patch && word >= attribute::patch_generic) return last_patch_location - (word - attribute::patch_generic) / 4;
    if (patch) return shader.locations.at(attribute::patch_data);
    const auto placed = shader.locations.find(attribute::vector_of(word).first);
    // The application's vertex attributes have the guest's numbers.
    const bool is_fetched = shader.stage == Stage::vertex && !output && attribute::is_generic(word);
    return is_fetched || placed == shader.locations.end() ? (word - attribute::generic) / 4 : placed->second;
}

// The two words after a patch's levels share their Location with a generic attribute. An array that starts past them,
// in a patch that is long enough to have that attribute, does not reach back to them.
bool passes_over_patch_data(const Shader& shader, uint32_t base, const AttributeSet& in_use) {
    const uint32_t location = shader.locations.at(attribute::patch_data);
    return base / 4 >= attribute::patch_generic && base / 4 < attribute::patch_end && location <= last_patch_location &&
           in_use[attribute::patch_generic + 4 * (last_patch_location - location)];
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

AttributeSet outputs_of(const Shader& shader) {
    AttributeSet outputs;
    if (shader.stage == Stage::fragment || shader.stage == Stage::compute) return outputs;
    for (uint32_t word = attribute::primitive_id; word < attribute::end; ++word)
        outputs[word] =
            shader.header.writes(word) && (word < attribute::position || attribute::is_in_vector(word) ||
                                           attribute::is_distance(word) || word == attribute::viewport_mask);
    for (const uint32_t word : shader.passthrough.value_or(std::vector<uint32_t>{})) outputs[word] = true;
    if (shader.point_size) outputs[attribute::point_size] = true;
    // Only a geometry shader passes a primitive's number on, and only the last stage before rasterization its layer.
    if (shader.stage != Stage::geometry) outputs[attribute::primitive_id] = false;
    if (shader.stage == Stage::tess_control)
        outputs[attribute::layer] = outputs[attribute::viewport] = outputs[attribute::viewport_mask] = false;
    for (uint32_t word = attribute::position; word < attribute::end; ++word) {
        if (!outputs[word] || !attribute::is_in_vector(word)) continue;
        const attribute::Vector whole = attribute::vector_of(word);
        for (uint32_t i = 0; i < whole.count; ++i) outputs[whole.first + i] = true;
    }
    return outputs;
}

}  // namespace

Varyings::Varyings(Builder& builder, const Shader& lifted)
    : outputs(outputs_of(lifted)), b(builder), program(builder.program), shader(lifted) {}

void Varyings::require_stage(bool holds) const {
    if (!holds) fail_at(b.origin, "this has no meaning in a {} shader", stage_names[static_cast<size_t>(shader.stage)]);
}

Varyings::Home Varyings::located_home(uint32_t word, bool output, bool patch) {
    const attribute::Vector whole = attribute::vector_of(word);
    const bool is_interpolated = shader.stage == Stage::fragment;
    const attribute::Vector part = is_interpolated ? run_around(shader, whole, word) : whole;
    const uint32_t component = word - part.first;

    const uint32_t location = location_of(shader, word, output, patch);
    for (const Located& other : located) {
        const Varying& known = program.varyings[other.varying];
        if (known.output != output || known.location != location) continue;
        // An index may seem to reach two of a patch's inputs at one Location, but tess control can have written only
        // one.
        if (known.patch != patch || (other.vector != whole.first && (output || !patch)))
            fail_at(b.origin,
                    "the {} attribute at {:#x} and the {} one at {:#x} meet at Location {}: the state's \"locations\" "
                    "can move one",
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
                     .type = vector_of(Type::b32, is_interpolated || patch ? part.count : components_of(whole, output)),
                     .interpolation = mode == Interpolated::flat     ? Interpolation::flat
                                      : mode == Interpolated::linear ? Interpolation::linear
                                                                     : Interpolation::smooth,
                     .patch = patch});
    located.push_back({whole.first, varying});
    return {varying, {}, component};
}

// A crowded stage gets only the components that its header lists.
uint32_t Varyings::components_of(attribute::Vector whole, bool output) const {
    const int of_patch =
        shader.stage == Stage::tess_control ? std::max(static_cast<int>(shader.header.patch_words()) - 5, 0) / 4 : 0;
    const int input_count = shader.stage == Stage::vertex ? 0 : std::popcount(vertex_locations(false));
    if (std::max(std::popcount(vertex_locations(true)) + of_patch, input_count) < crowded) return whole.count;
    const auto is_listed = [&](uint32_t word) {
        const bool is_forwarded = shader.passthrough && std::ranges::count(*shader.passthrough, word) != 0;
        return is_forwarded || (output ? shader.header.writes(word) : shader.reads(word));
    };
    uint32_t count = whole.count;
    while (count > 1 && !is_listed(whole.first + count - 1)) --count;
    return count;
}

// A header lists whole vectors for an array that is indexed, and none of a patch's.
void Varyings::trim() const {
    const auto written =
        std::ranges::count_if(located, [&](const Located& one) { return program.varyings[one.varying].output; });
    if (shader.stage == Stage::vertex || shader.stage == Stage::fragment ||
        std::max(written, std::ssize(located) - written) < crowded)
        return;
    std::vector<uint32_t> used(program.varyings.size(), 2);
    const auto is_load = [&](Value value) {
        return program.is(value, Op::LoadInput) || program.is(value, Op::LoadOutput);
    };
    const auto note = [&](uint32_t varying, uint64_t component) {
        used[varying] = std::max(used[varying], static_cast<uint32_t>(component) + 1);
    };
    std::vector<Value> loads;
    for (const BlockId id : program.order)
        for (const List& list : {program.blocks[id].phis, program.blocks[id].body})
            for (const Value value : program.each(list)) {
                const Inst& inst = program[value];
                if (is_load(value)) loads.push_back(value);
                if (inst.op == Op::StoreOutput) note(inst.imm, program.constant(program.operand(value, 2)).value_or(3));
                for (const Value arg : program.operands(inst))
                    if (is_load(arg)) note(program[arg].imm, inst.op == Op::Extract ? inst.imm : 3);
            }
    for (const Located& one : located) {
        Type& type = program.varyings[one.varying].type;
        type = vector_of(Type::b32, std::min(components(type), used[one.varying]));
    }
    for (const Value load : loads) program[load].type = program.varyings[program[load].imm].type;
}

Varyings::Home Varyings::off_distance_home(uint32_t distance) {
    const uint32_t location = shader.off_distances.locations[distance / 4];
    if (location == OffDistances::no_room)
        fail_at(b.origin, "it reads distance {}, which is turned off, and no stage before has a Location for it",
                distance);
    std::optional<uint32_t>& varying = off_distance_inputs[distance];
    if (!varying) varying = program.add({.location = location, .component = distance % 4, .is_spare = true});
    return {*varying, {}, 0};
}

Varyings::Home Varyings::distance_home(uint32_t word, bool output) {
    const uint32_t own = word - attribute::distance;
    if (field(shader.off_distances.bits, own, 1)) return off_distance_home(own);
    const bool culls = field(shader.cull_distances, own, 1);
    // Those that clip and those that cull are an array each.
    const uint32_t alike = culls ? shader.cull_distances : ~shader.cull_distances;
    const auto element = [&](uint32_t distance) {
        return static_cast<uint32_t>(std::popcount(alike & low_mask(distance)));
    };
    uint32_t last = own;
    for (uint32_t other = own; other < 8; ++other) {
        const uint32_t its_word = attribute::distance + other;
        if (field(alike, other, 1) && (output ? outputs[its_word] : shader.reads(its_word))) last = other;
    }
    const uint32_t varying = program.builtin(culls ? Builtin::CullDistance : Builtin::ClipDistance, output);
    uint32_t& known = distance_counts[uint32_t{output} << 1 | culls];
    program.varyings[varying].elements = known = std::max(known, element(last) + 1);
    return {varying, b.u32(element(own)), 0};
}

Varyings::Home Varyings::home_of(uint32_t word, bool output, bool patch) {
    if (patch) {
        if (word >= attribute::patch_end) fail_at(b.origin, "there is no per-patch attribute at {:#x}", 4 * word);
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
        fail_at(b.origin, "Vulkan has no {} like the attribute at {:#x}", output ? "output" : "input", 4 * word);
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

Ref Varyings::default_attribute(uint32_t word) const {
    return word % 4 == 3 && attribute::is_in_vector(word) ? b.f32(1) : b.u32(0);
}

bool Varyings::is_unwritten(uint32_t word) const {
    if (!attribute::has_location(word)) return false;
    return shader.unwritten[4 * location_of(shader, word, false, false) + word - attribute::vector_of(word).first];
}

uint32_t Varyings::vertex_locations(bool output) const {
    uint32_t taken = 0;
    for (uint32_t word = attribute::generic; word < attribute::end; ++word)
        if (attribute::has_location(word) && (output ? outputs[word] : shader.reads(word)))
            taken |= 1U << location_of(shader, word, output, false);
    return taken;
}

// The attributes that an index can reach.
AttributeSet Varyings::attributes_in_use(bool output, bool patch) const {
    AttributeSet used;
    if (!patch) {
        for (uint32_t word = attribute::position; word < attribute::end; ++word)
            used[word] = (attribute::is_in_vector(word) || attribute::is_distance(word)) &&
                         (output ? shader.header.writes(word) : shader.reads(word));
        return used;
    }
    // No header lists a patch's inputs, but they cannot lie where its vertices' do.
    const uint32_t taken = output ? 0 : vertex_locations(false);
    const uint32_t end = output ? std::min(shader.header.patch_words(), attribute::patch_end) : attribute::patch_end;
    for (uint32_t word = 0; word < end; ++word)
        used[word] = word < attribute::patch_data || !(taken >> location_of(shader, word, output, true) & 1);
    return used;
}

Ref Varyings::each_attribute(Ref address, bool output, bool patch, const std::function<Ref(uint32_t)>& visit) {
    if (const auto known = address.constant()) {
        if (*known >= 4 * attribute::end) fail_at(b.origin, "there is no attribute at {:#x}", *known);
        return visit(static_cast<uint32_t>(*known / 4));
    }
    // Taking the constant off again shows which bits the index can have.
    const Inst sum = program[address];
    const uint32_t base = sum.op == Op::IAdd && program.is(sum.args[1], Op::Const)
                              ? static_cast<uint32_t>(program[sum.args[1]].constant())
                              : 0;
    const Ref index = address - base;
    AttributeSet in_use = attributes_in_use(output, patch);
    if (patch && output && passes_over_patch_data(shader, base, in_use))
        in_use[attribute::patch_data] = in_use[attribute::patch_data + 1] = false;
    const Ref guard = b.guard();
    Ref value = b.u32(0);
    for (uint32_t word = 0; word < attribute::end; ++word) {
        const Ref chosen = in_use[word] ? index.eq(4 * word - base) : b.boolean(false);
        if (chosen == no) continue;
        b.set_guard(guard & chosen);
        const Ref found = visit(word);
        b.set_guard(guard);
        if (found) value = chosen.select(found, value);
    }
    return value;
}

}  // namespace dragoman::maxwell
