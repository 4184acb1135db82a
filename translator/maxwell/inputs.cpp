// Reading attributes.
#include <algorithm>

#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

bool is_generic(uint32_t word) { return word >= attribute::generic && word < attribute::generic_end; }
bool is_distance(uint32_t word) { return word - attribute::distance < 8; }

// Vulkan counts per-patch and per-vertex Locations together, and neither stage knows how many the other has of the
// latter.
constexpr uint32_t last_patch_location = 29;

constexpr uint32_t flat_mode = 1, perspective_mode = 2, linear_mode = 3;

}  // namespace

// A Location is one vector, unless a fragment shader interpolates its components in different ways.
uint32_t Lifter::generic_varying(uint32_t word, bool output, bool patch) {
    const uint32_t first = word & ~3U;
    const bool is_interpolated = shader.stage == Stage::fragment;
    const uint32_t mode = is_interpolated ? shader.header.interpolation(word) : 0;
    bool is_whole = true;
    for (uint32_t other = first; is_interpolated && other < first + 4; ++other)
        is_whole &= shader.header.interpolation(other) == mode || shader.header.interpolation(other) == 0;
    const uint32_t key = (is_whole ? first : word) << 2 | uint32_t{output} << 1 | patch;
    uint8_t& used = findings.components[key];
    used = std::max(used, static_cast<uint8_t>(word % 4 + 1));
    if (const auto found = std::ranges::find(generics, key, &std::pair<uint32_t, uint32_t>::first);
        found != generics.end())
        return found->second;
    const uint32_t location =
        patch ? last_patch_location - (word - attribute::patch_generic) / 4 : (word - attribute::generic) / 4;
    for (const Varying& other : program.varyings)
        if (other.builtin == Builtin::none && other.output == output && other.location == location &&
            other.patch != patch)
            refuse("attributes of the patch and of its vertices meet at Location {}", location);
    const uint32_t varying =
        program.add({.output = output,
                     .location = location,
                     .component = is_whole ? 0 : word % 4,
                     .number = shader.stage == Stage::vertex && !output ? shader.inputs[location] : Number::real,
                     .type = vector_of(Type::b32, !is_whole                                 ? 1
                                                  : findings.is_crowded && !is_interpolated ? used
                                                                                            : 4),
                     .interpolation = mode == flat_mode     ? Interpolation::flat
                                      : mode == linear_mode ? Interpolation::linear
                                                            : Interpolation::smooth,
                     .patch = patch});
    generics.emplace_back(key, varying);
    return varying;
}

// With the built-ins, so many whole vectors would pass the 128 components that devices have.
bool Lifter::is_crowded() const {
    const auto written =
        static_cast<size_t>(std::ranges::count_if(generics, [](const auto& one) { return one.first & 2; }));
    return std::max(written, shader.stage == Stage::vertex ? 0 : generics.size() - written) >= 30;
}

Lifter::Home Lifter::home_of(uint32_t word, bool output, bool patch) {
    if (patch) {
        if (word >= attribute::patch_generic && word < attribute::patch_end)
            return {generic_varying(word, output, true), {}, word % 4};
        if (word >= attribute::inner_levels + 2) refuse("there is no per-patch attribute at {:#x}", 4 * word);
        return {
            program.builtin(word < attribute::inner_levels ? Builtin::TessLevelOuter : Builtin::TessLevelInner, output),
            b.u32(word % 4), 0};
    }
    Home home{0, {}, word % 4};
    if (is_generic(word)) {
        home.varying = generic_varying(word, output, false);
    } else if (word / 4 == attribute::position / 4) {
        home.varying =
            program.builtin(shader.stage == Stage::fragment ? Builtin::FragCoord : Builtin::Position, output);
    } else if (is_distance(word)) {
        const bool culls = word - attribute::distance >= shader.cull_from;
        const uint32_t first = attribute::distance + (culls ? shader.cull_from : 0);
        home = {program.builtin(culls ? Builtin::CullDistance : Builtin::ClipDistance, output), b.u32(word - first), 0};
        uint32_t count = word - first + 1;
        for (uint32_t other = word; other < attribute::distance + (culls ? 8 : shader.cull_from); ++other) {
            const bool is_input = shader.stage == Stage::fragment
                                      ? shader.header.bits(464 + other - attribute::distance, 1) != 0
                                      : shader.header.reads(other);
            if (output ? outputs[other] : is_input) count = other - first + 1;
        }
        uint32_t& known = distance_counts[uint32_t{output} << 1 | culls];
        program.varyings[home.varying].elements = known = std::max(known, count);
    } else if (word >= attribute::primitive_id && word <= attribute::point_size) {
        static constexpr std::array builtins{Builtin::PrimitiveId, Builtin::Layer, Builtin::ViewportIndex,
                                             Builtin::PointSize};
        home = {program.builtin(builtins[word % 4], output), {}, 0};
    } else {
        refuse("the attribute at {:#x} is a fixed-function one, or none, and Vulkan has no place for it", 4 * word);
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
    return word % 4 == 3 && word >= attribute::position && word < attribute::generic_end ? b.f32(1) : zero;
}

Ref Lifter::read_attribute(uint32_t word, Ref vertex) {
    const Stage stage = shader.stage;
    if (word == attribute::vertex_id || word == attribute::instance_id) {
        require_stage(stage == Stage::vertex);
        if (word == attribute::vertex_id) return b.input(Builtin::VertexIndex);
        const Ref index = b.input(Builtin::InstanceIndex);
        return index - b.input(Builtin::BaseInstance);
    }
    if (word - attribute::tess_coordinate < 2) {
        require_stage(stage == Stage::tess_eval);
        return b.input(Builtin::TessCoord)[word % 4];
    }
    if (word == attribute::layer || word == attribute::viewport) require_stage(stage == Stage::fragment);
    if (word == attribute::point_size) require_stage(stage != Stage::fragment);
    require_stage(is_generic(word) || stage != Stage::vertex);
    if (is_generic(word) && shader.unwritten[word - attribute::generic]) return default_attribute(word);
    const Home home = home_of(word, false, false);
    return b.input(home.varying, program.varyings[home.varying].vertices ? vertex : Value{},
                   home.element)[home.component];
}

Ref Lifter::each_attribute(Ref address, bool output, bool patch, const std::function<Ref(uint32_t)>& visit) {
    if (const auto known = address.constant()) {
        if (*known >= 4 * attribute::end) refuse("there is no attribute at {:#x}", *known);
        return visit(static_cast<uint32_t>(*known / 4));
    }
    const auto is_in_use = [&](uint32_t word) {
        if (patch)
            return word < (output ? shader.header.bits(56, 8) : attribute::patch_end) && word / 2 != 3 &&
                   word < attribute::patch_end;
        if (shader.stage == Stage::fragment)
            return is_generic(word) ? shader.header.interpolation(word) != 0
                                    : is_distance(word) && shader.header.bits(464 + word % 8, 1);
        return (is_generic(word) || is_distance(word) || word / 4 == attribute::position / 4) &&
               (output ? shader.header.writes(word) : shader.header.reads(word));
    };
    // Taking the constant off again shows which bits the index can have.
    const Inst sum = program[address];
    const uint32_t base = sum.op == Op::IAdd && program.is(sum.args[1], Op::Const)
                              ? static_cast<uint32_t>(program[sum.args[1]].constant())
                              : 0;
    const Ref index = address - base;
    const Ref guard = b.guard();
    Ref value = zero;
    for (uint32_t word = 0; word < attribute::end; ++word) {
        const Ref chosen = is_in_use(word) ? index.eq(4 * word - base) : b.boolean(false);
        if (chosen == no) continue;
        b.set_guard(guard & chosen);
        const Ref found = visit(word);
        b.set_guard(guard);
        if (found) value = chosen.pick(found, value);
    }
    return value;
}

void Lifter::load_attribute() {
    require_stage(shader.stage < Stage::fragment);
    const bool patch = bit(31);
    const bool of_outputs = bit(32) && shader.stage != Stage::tess_eval;
    require_stage(!patch || shader.stage == (of_outputs ? Stage::tess_control : Stage::tess_eval));
    const Ref address = reg(8) + at.attribute_offset();
    const Ref vertex = reg(39);
    for (uint32_t i = 0; i <= bits(47, 2); ++i)
        put(bits(0, 8) + i, each_attribute(address + 4 * i, of_outputs, patch, [&](uint32_t word) {
                if (of_outputs) return read_output(word, vertex);
                if (!patch) return read_attribute(word, vertex);
                const Home home = home_of(word, false, true);
                return b.input(home.varying, {}, home.element)[home.component];
            }));
}

// A physical address is the attribute's own here, and a vertex's handle its number.
void Lifter::attribute_address() {
    result(reg(8) + at.attribute_offset());
    set_predicate(44, yes);
}

void Lifter::vertex_handle() {
    if (bits(31, 4) != 0 || bits(47, 2) != 0)
        refuse("it reads the hardware's stage buffer, whose layout the host does not have");
    result(reg(8));
}

// What the hardware interpolates at 0x7c. It is linear on the screen.
Ref Lifter::inverse_w(Value offset) {
    Ref value = b.input(Builtin::FragCoord)[3];
    const Ref centre = value;
    for (uint32_t axis = 0; offset && axis < 2; ++axis)
        value = b(Op::FFma, {b.emit(Op::Derivative, Type::b32, {centre}, 2 | axis), b.ref(offset)[axis], value},
                  flag::relaxed);
    return value;
}

// The hardware gives value / w, which the code multiplies by w. The host has done both.
Ref Lifter::without_perspective(Ref value, Ref inverse, Ref factor, bool is_final) {
    const Inst& inst = program[factor];
    const bool is_reciprocal = inst.op == Op::FDiv && program.constant(inst.args[0]) == 0x3f800000;
    if (is_reciprocal && program.resolve(inst.args[1]) == inverse) return value;
    // In a loop, the factor is still a phi.
    if (!is_final && inst.op != Op::Const) {
        has_placeholders = true;
        return b.emit(Op::GuestValue, Type::b32, {value, inverse, factor}, perspective);
    }
    const Ref divided = b(Op::FMul, {value, inverse}, flag::flush);
    return factor.constant() == 0x3f800000 ? divided : b(Op::FMul, {divided, factor}, flag::flush);
}

Ref Lifter::interpolated(uint32_t word) {
    const uint32_t where = bits(52, 2) == 2 && reg(39) == zero && !shader.modes.per_sample ? 0 : bits(52, 2);
    Value offset;
    if (where == 2) {
        const Ref packed = reg(39);
        const auto part = [&](uint32_t first) {
            return b(Op::FMul, {b(Op::SToF, {packed.field(first, 12, true)}), b.f32(1.0F / 4096)}, flag::relaxed);
        };
        offset = b.vector({part(0), part(16)});
    }
    const bool multiplies = bits(54, 2) == 1;
    const Ref factor = multiplies ? reg(20) : b.f32(1);
    const uint32_t mode = is_generic(word)    ? shader.header.interpolation(word)
                          : is_distance(word) ? perspective_mode
                                              : flat_mode;
    Ref value;
    if (word == attribute::front_face) {
        value = b.input(Builtin::FrontFacing).pick(~0U, 0);
    } else if (word - attribute::point_coordinate < 2) {
        value = b.input(Builtin::PointCoord)[word % 4];
    } else if (word == attribute::position + 3) {
        value = inverse_w(offset);
    } else if (mode == 0 || (is_generic(word) && shader.unwritten[word - attribute::generic])) {
        value = default_attribute(word);
    } else if (where == 0 || mode == flat_mode || is_distance(word)) {
        value = read_attribute(word, {});
        if (offset && word - attribute::position < 2) value = b(Op::FAdd, {value, b.ref(offset)[word % 4]});
    } else {
        const Home home = home_of(word, false, false);
        const Type type = program.varyings[home.varying].type;
        value = (offset ? b.emit(Op::AtOffset, type, {{}, offset}, home.varying)
                        : b.emit(Op::AtCentroid, type, {Value{}}, home.varying))[home.component];
    }
    if (mode == perspective_mode && bits(54, 2) != 2)
        return without_perspective(value, inverse_w(offset), factor, false);
    // A flat value may be an integer, and the multiplier is for the perspective that it does not have.
    return multiplies && (mode == linear_mode || word / 4 == attribute::position / 4)
               ? b(Op::FMul, {value, factor}, flag::flush)
               : value;
}

void Lifter::interpolate() {
    require_stage(shader.stage == Stage::fragment);
    const Ref address = bit(38) ? reg(8) : b.u32(bits(28, 10));
    float_result(each_attribute(address, false, false, [&](uint32_t word) { return interpolated(word); }), bit(51),
                 false);
}

void Lifter::load_pixel() {
    require_stage(shader.stage == Stage::fragment);
    const auto coverage = [&] { return b.input(program.builtin(Builtin::SampleMask), {}, zero); };
    const Ref sample = reg(8) + at.signed_bits(20, 8);
    Ref truth = b.boolean(true);
    switch (bits(31, 3)) {
        case 1: result(coverage()); break;
        case 2:
            truth = (coverage() >> sample & 1).ne(0);
            result(truth.pick(~0U, 0));
            break;
        case 5:
            // Without per-sample invocation, an invocation has no sample of its own.
            truth = b.boolean(shader.modes.per_sample);
            result(shader.modes.per_sample ? b.input(Builtin::SampleId) : zero);
            break;
        default: refuse("Vulkan does not show a shader the number or the positions of the samples");
    }
    set_predicate(45, truth);
}

}  // namespace dragoman::maxwell
