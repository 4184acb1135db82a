#include "maxwell/lift/outputs.hpp"

#include <algorithm>

namespace dragoman::maxwell {
namespace {

using namespace ir;

constexpr uint32_t all_viewports = 0xffff;

// Whether the way in which the value is made shows that it has one bit at most.
bool has_one_bit(const Program& program, Value value, unsigned depth = 0) {
    const Inst& inst = program[value];
    if (std::popcount(inst.nonzero_bits) <= 1) return true;
    if (depth == 4) return false;
    const auto args = program.operands(inst);
    const auto holds = [&](Value arg) { return arg && has_one_bit(program, arg, depth + 1); };
    switch (inst.op) {
        case Op::Shl:
        case Op::Shr: return holds(args[0]);
        case Op::And: return std::ranges::any_of(args, holds);
        case Op::Select: return std::ranges::all_of(args.subspan(1), holds);
        case Op::Phi: return args.size() <= 16 && std::ranges::all_of(args, holds);
        default: return false;
    }
}

}  // namespace

void Outputs::start() {
    for (uint32_t word = attribute::primitive_id; word < attribute::end; ++word) {
        if (!varyings.outputs[word]) continue;
        if (shader.stage != Stage::tess_control) {
            b.write(variable::first_output + word, word == attribute::point_size ? b.f32(shader.point_size.value_or(1))
                                                   : word == attribute::viewport_mask
                                                       ? b.u32(1)
                                                       : varyings.default_attribute(word));
        } else if (attribute::is_in_vector(word) && attribute::vector_of(word).first == word) {
            const uint32_t varying = varyings.home_of(word, true, false).varying;
            const uint32_t count = components(b.program.varyings[varying].type);
            if (shader.header.writes(word) && shader.header.writes(word + count - 1)) continue;
            const std::array<Value, 4> unwritten{l.zero, l.zero, l.zero, b.f32(1)};
            const Ref vertex = b.input(Builtin::InvocationId);
            b.output(varying, b.vector(std::span(unwritten).first(count)), vertex);
        }
    }
    spare_outputs = plan_spare_outputs(b.program, shader, varyings, host);
}

Ref Outputs::read(uint32_t word, Ref vertex, bool patch) {
    if (!patch && !(varyings.outputs[word] && shader.header.writes(word))) return varyings.default_attribute(word);
    if (shader.stage != Stage::tess_control) return b.read(variable::first_output + word, Type::b32);
    const Varyings::Home home = varyings.home_of(word, true, patch);
    return b.emit(Op::LoadOutput, b.program.varyings[home.varying].type, {patch ? Value{} : vertex, home.element},
                  home.varying)[home.component];
}

// The hardware drops what the header does not list.
void Outputs::write(uint32_t word, Ref value, bool patch) {
    if (!patch && !shader.header.writes(word)) return;
    if (!patch && !varyings.outputs[word] && (word < attribute::position || word == attribute::viewport_mask)) return;
    if (!patch && word == attribute::viewport_mask) {
        note_viewport_mask(value);
        return b.write(variable::first_output + word, value);
    }
    const Varyings::Home home = varyings.home_of(word, true, patch);
    if (shader.stage != Stage::tess_control) return b.write(variable::first_output + word, value);
    const Value vertex = patch ? Value{} : b.input(Builtin::InvocationId);
    b.output(home.varying, value, vertex, home.element, b.u32(home.component));
}

Ref Outputs::get(uint32_t word) {
    if (!varyings.outputs[word]) return l.zero;
    const Ref value = b.read(variable::first_output + word, Type::b32);
    return shader.clamps_colours && attribute::is_colour(word) ? b(Op::FSaturate, {value}) : value;
}

Ref Outputs::for_target(uint32_t location, Ref channel) {
    if (!field(shader.saturated_targets, location, 1) || shader.outputs[location] != Number::floating) return channel;
    if (!field(shader.signed_targets, location, 1)) return b(Op::FSaturate, {channel});
    return channel.with(Op::FMax, b.f32(-1)).with(Op::FMin, b.f32(1));
}

// The mask sends a primitive to each viewport whose bit it has, and Vulkan to one only. A passthrough geometry shader
// can be run once for each. Elsewhere, the mask has to be seen to have one bit at most.
void Outputs::note_viewport_mask(Ref mask) {
    using enum Viewports;
    const auto needed = (b.program[mask].nonzero_bits & all_viewports) <= 1 ? first
                        : has_one_bit(b.program, mask)                      ? any_one
                                                                            : several;
    const bool stores_to_memory = shader.header.bits(16, 1);
    if (needed == several && (!shader.passthrough || stores_to_memory || !shader.feedback.empty()))
        l.refuse("its viewport mask may have several bits, and Vulkan sends a primitive to one viewport");
    viewports = std::max(viewports, needed);
}

// The bit of the viewport mask that this invocation serves.
Ref Outputs::viewport_mask() {
    return guest_value(b, Guest::own_viewports, Type::b32, {get(attribute::viewport_mask) & all_viewports});
}

Value Outputs::lower_viewport(Builder& later, const Inst& placeholder) const {
    const Ref mask = later.ref(placeholder.args[0]);
    const bool runs_for_each = viewports == Viewports::several;
    if (runs_for_each) later.program.modes.invocations = std::popcount(all_viewports);
    switch (static_cast<Guest>(placeholder.imm)) {
        case Guest::own_viewports:
            return runs_for_each ? mask & later.u32(1) << later.input(Builtin::InvocationId) : mask;
        case Guest::serves_viewport: return runs_for_each ? mask.ne(0) : yes;
        default:
            if (viewports != Viewports::first || varyings.outputs[attribute::viewport])
                later.output(later.program.builtin(Builtin::ViewportIndex, true),
                             later(Op::LowestBit, {mask}).with(Op::SMax, 0));
            return {};
    }
}

void Outputs::store_spare_outputs(uint32_t stream) {
    for (const auto& [words, varying] : spare_outputs) {
        if (b.program.varyings[varying].stream != stream) continue;
        std::array<Value, 4> parts;
        for (uint32_t i = 0; i < words.count; ++i)
            parts[i] =
                varyings.outputs[words.first + i] ? get(words.first + i) : varyings.default_attribute(words.first + i);
        b.output(varying, b.vector(std::span(parts).first(words.count)));
    }
}

void Outputs::store_vertex(uint32_t stream) {
    store_spare_outputs(stream);
    if (stream != 0) return;
    const Ref mask = varyings.outputs[attribute::viewport_mask] ? viewport_mask() : Ref{};
    if (mask) b.emit(Op::GuestEffect, Type::none, {mask}, static_cast<uint32_t>(Guest::store_viewport));
    // Distances are an array, which has to be written up to the last that is in use.
    uint32_t distances_end = attribute::distance + 8;
    while (distances_end > attribute::distance && !varyings.outputs[distances_end - 1]) --distances_end;
    for (uint32_t word = attribute::primitive_id; word < attribute::viewport_mask; ++word) {
        if (word == attribute::viewport && mask) continue;
        const bool is_vector = attribute::is_in_vector(word);
        if (attribute::is_distance(word) ? word >= distances_end : !varyings.outputs[word]) continue;
        if (is_vector && attribute::vector_of(word).first != word) continue;
        const Varyings::Home home = varyings.home_of(word, true, false);
        if (!is_vector) {
            const bool is_off =
                attribute::is_distance(word) && !field(shader.enabled_distances(), word - attribute::distance, 1);
            b.output(home.varying, is_off ? l.zero : get(word), {}, home.element);
            continue;
        }
        const uint32_t count = components(b.program.varyings[home.varying].type);
        std::array<Value, 4> parts;
        for (uint32_t i = 0; i < count; ++i) parts[i] = get(word + i);
        if (word == attribute::position && shader.converts_depth)
            parts[2] = b(Op::FMul, {b(Op::FAdd, {parts[2], parts[3]}), b.f32(0.5F)});
        // Clipping leaves nothing of a primitive whose w is negative.
        if (word == attribute::position && mask) parts[3] = mask.eq(0).select(b.f32(-1), parts[3]);
        b.output(home.varying, b.vector(std::span(parts).first(count)));
    }
}

// The program has run once for the primitive, and its vertices go on with what it wrote.
void Outputs::pass_through() {
    const Primitive primitive = shader.modes.input_primitive;
    if (has_placeholders()) b.set_guard(guest_value(b, Guest::serves_viewport, Type::b1, {viewport_mask()}));
    for (uint32_t i = 0; i < shader.modes.output_vertices; ++i) {
        const Ref vertex = b.u32(primitive == Primitive::lines_adjacency       ? i + 1
                                 : primitive == Primitive::triangles_adjacency ? 2 * i
                                                                               : i);
        for (const uint32_t word : shader.passthrough.value_or(std::vector<uint32_t>{}))
            if (!shader.header.writes(word) || word >= attribute::position)
                b.write(variable::first_output + word, inputs.read(word, vertex));
        store_vertex(0);
        b.emit(Op::EmitVertex, Type::none);
    }
    b.set_guard(yes);
}

void Outputs::store_fragment() {
    const Header& header = shader.header;
    const auto target = [&](uint32_t location) {
        const auto found = std::ranges::find_if(b.program.varyings, [&](const Varying& one) {
            return one.output && one.builtin == Builtin::none && one.location == location;
        });
        if (found != b.program.varyings.end()) return static_cast<uint32_t>(found - b.program.varyings.begin());
        return b.program.add({.output = true,
                              .location = location,
                              .number = shader.outputs[location],
                              .type = vector_of(Type::b32, 4)});
    };
    if (shader.alpha_relation != 15) {
        const Ref alpha = header.writes_target(0) ? for_target(0, l.get(3)) : b.f32(1);
        const Ref reference = shader.run_time.fixed_function ? b.run_time({RunTimeValue::Kind::alpha_reference})
                                                             : b.f32(shader.alpha_reference);
        b.set_guard(~b.fcmp(shader.alpha_relation, alpha, reference));
        b.emit(Op::Demote, Type::none);
        b.set_guard(yes);
    }
    uint32_t next = 0;
    for (uint32_t location = 0; location < 8; ++location) {
        if (!header.writes_target(location)) continue;
        const bool goes_to_all = !header.has_several_targets();
        for (uint32_t to = location; goes_to_all ? location == 0 && to < shader.colour_targets : to == location; ++to) {
            std::array<Value, 4> colour;
            for (uint32_t i = 0; i < 4; ++i) colour[i] = for_target(to, l.get(next + i));
            b.output(target(to), b.vector(colour));
        }
        next += 4;
    }
    if (header.bits(608, 1)) b.output(b.program.builtin(Builtin::SampleMask, true), l.get(next), {}, l.zero);
    if (header.bits(609, 1)) b.output(b.program.builtin(Builtin::FragDepth, true), l.get(next + 1));
}

void Outputs::finish() {
    if (shader.stage == Stage::vertex || shader.stage == Stage::tess_eval) store_vertex(0);
    if (shader.stage == Stage::fragment) store_fragment();
    if (shader.passthrough) pass_through();
}

}  // namespace dragoman::maxwell
