// A stage's results. They are variables until a vertex is complete, but for tess control, whose lanes share them.
#include <algorithm>

#include "maxwell/lifter.hpp"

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

void Lifter::start_outputs() {
    if (shader.stage >= Stage::fragment) return;
    for (uint32_t word = attribute::primitive_id; word < attribute::end; ++word)
        outputs[word] =
            shader.header.writes(word) && (word < attribute::position || attribute::is_in_vector(word) ||
                                           attribute::is_distance(word) || word == attribute::viewport_mask);
    for (const uint32_t word : shader.passthrough.value_or(std::vector<uint32_t>{})) outputs[word] = true;
    if (shader.point_size) outputs[attribute::point_size] = true;
    if (findings.viewports != Findings::Viewports::first) outputs[attribute::viewport] = true;
    // Only a geometry shader passes a primitive's number on, and only the last stage before rasterization its layer.
    if (shader.stage != Stage::geometry) outputs[attribute::primitive_id] = false;
    if (shader.stage == Stage::tess_control)
        outputs[attribute::layer] = outputs[attribute::viewport] = outputs[attribute::viewport_mask] = false;
    for (uint32_t word = attribute::position; word < attribute::end; ++word) {
        if (!outputs[word] || !attribute::is_in_vector(word)) continue;
        const attribute::Vector whole = attribute::vector_of(word);
        for (uint32_t i = 0; i < whole.count; ++i) outputs[whole.first + i] = true;
    }

    for (uint32_t word = attribute::primitive_id; word < attribute::end; ++word) {
        if (!outputs[word]) continue;
        if (shader.stage != Stage::tess_control) {
            b.write(first_output + word, word == attribute::point_size      ? b.f32(shader.point_size.value_or(1))
                                         : word == attribute::viewport_mask ? b.u32(1)
                                                                            : default_attribute(word));
        } else if (attribute::is_in_vector(word) && attribute::vector_of(word).first == word) {
            const uint32_t varying = home_of(word, true, false).varying;
            const uint32_t count = components(program.varyings[varying].type);
            if (shader.header.writes(word) && shader.header.writes(word + count - 1)) continue;
            const std::array<Value, 4> unwritten{zero, zero, zero, b.f32(1)};
            const Ref vertex = b.input(Builtin::InvocationId);
            b.output(varying, b.vector(std::span(unwritten).first(count)), vertex);
        }
    }
    if (!shader.feedback.empty()) plan_feedback();
}

Ref Lifter::read_output(uint32_t word, Ref vertex) {
    const bool patch = bit(31);
    if (!patch && !(outputs[word] && shader.header.writes(word))) return default_attribute(word);
    if (shader.stage != Stage::tess_control) return b.read(first_output + word, Type::b32);
    const Home home = home_of(word, true, patch);
    return b.emit(Op::LoadOutput, program.varyings[home.varying].type, {patch ? Value{} : vertex, home.element},
                  home.varying)[home.component];
}

// The hardware drops what the header does not list.
void Lifter::write_output(uint32_t word, Ref value) {
    const bool patch = bit(31);
    if (!patch && !shader.header.writes(word)) return;
    if (!patch && !outputs[word] && (word < attribute::position || word == attribute::viewport_mask)) return;
    if (!patch && word == attribute::viewport_mask) {
        note_viewport_mask(value);
        return b.write(first_output + word, value);
    }
    const Home home = home_of(word, true, patch);
    if (shader.stage != Stage::tess_control) return b.write(first_output + word, value);
    const Value vertex = patch ? Value{} : b.input(Builtin::InvocationId);
    b.output(home.varying, value, vertex, home.element, b.u32(home.component));
}

void Lifter::store_attribute() {
    require_stage(bit(31) ? shader.stage == Stage::tess_control : shader.stage < Stage::fragment);
    const Ref address = reg(8) + at.attribute_offset();
    for (uint32_t i = 0; i <= bits(47, 2); ++i) {
        const Ref value = get(bits(0, 8) + i);
        each_attribute(address + 4 * i, true, bit(31), [&](uint32_t word) {
            write_output(word, value);
            return Ref{};
        });
    }
}

// The mask sends a primitive to each viewport whose bit it has, and Vulkan to one only. A passthrough geometry shader
// can be run once for each. Elsewhere, the mask has to be seen to have one bit at most.
void Lifter::note_viewport_mask(Ref mask) {
    using enum Findings::Viewports;
    const auto needed = (program[mask].nonzero_bits & all_viewports) <= 1 ? first
                        : has_one_bit(program, mask)                      ? any_one
                                                                          : several;
    const bool stores_to_memory = shader.header.bits(16, 1);
    if (needed == several && (!shader.passthrough || stores_to_memory || !shader.feedback.empty()))
        refuse("its viewport mask may have several bits, and Vulkan sends a primitive to one viewport");
    is_outdated |= needed > findings.viewports;
    findings.viewports = std::max(findings.viewports, needed);
}

// The bit of it that this invocation serves.
Ref Lifter::viewport_mask() {
    const Ref mask = b.read(first_output + attribute::viewport_mask, Type::b32) & all_viewports;
    if (findings.viewports != Findings::Viewports::several) return mask;
    program.modes.invocations = std::popcount(all_viewports);
    return mask & b.u32(1) << b.input(Builtin::InvocationId);
}

void Lifter::store_vertex(uint32_t stream) {
    store_feedback(stream);
    if (stream != 0) return;
    const Ref mask = outputs[attribute::viewport_mask] ? viewport_mask() : Ref{};
    const auto output = [&](uint32_t word) {
        if (word == attribute::viewport && mask) return b(Op::LowestBit, {mask}).with(Op::SMax, 0);
        return outputs[word] ? b.read(first_output + word, Type::b32) : zero;
    };
    // Distances are an array, which has to be written up to the last that is in use.
    uint32_t distances_end = attribute::distance + 8;
    while (distances_end > attribute::distance && !outputs[distances_end - 1]) --distances_end;
    for (uint32_t word = attribute::primitive_id; word < attribute::viewport_mask; ++word) {
        const bool is_vector = attribute::is_in_vector(word);
        if (attribute::is_distance(word) ? word >= distances_end : !outputs[word]) continue;
        if (is_vector && attribute::vector_of(word).first != word) continue;
        const Home home = home_of(word, true, false);
        if (!is_vector) {
            b.output(home.varying, output(word), {}, home.element);
            continue;
        }
        const uint32_t count = components(program.varyings[home.varying].type);
        std::array<Value, 4> parts;
        for (uint32_t i = 0; i < count; ++i) parts[i] = output(word + i);
        if (word == attribute::position && shader.converts_depth)
            parts[2] = b(Op::FMul, {b(Op::FAdd, {parts[2], parts[3]}), b.f32(0.5F)});
        // Clipping leaves nothing of a primitive whose w is negative.
        if (word == attribute::position && mask) parts[3] = mask.eq(0).select(b.f32(-1), parts[3]);
        b.output(home.varying, b.vector(std::span(parts).first(count)));
    }
}

void Lifter::emit_vertex() {
    require_stage(shader.stage == Stage::geometry);
    const Ref chosen = integer_b() & 3;
    const Ref guard = b.guard();
    // Compilers set all of the header's bits for streams, so only the code tells which are in use. Lines and
    // triangles have one stream.
    const uint32_t streams = shader.passthrough ? 0 : shader.modes.output_primitive == Primitive::points ? 4 : 1;
    if (streams == 1 && chosen != zero && std::ranges::any_of(shader.feedback, &Feedback::stream))
        refuse("only points can be captured from several streams");
    for (uint32_t stream = 0; stream < streams; ++stream) {
        b.set_guard(guard & chosen.eq(stream));
        if (b.guard() == no) continue;
        program.modes.has_streams |= stream != 0;
        if (bit(39)) {
            store_vertex(stream);
            b.emit(Op::EmitVertex, Type::none, {}, stream);
        }
        if (bit(40)) b.emit(Op::EndPrimitive, Type::none, {}, stream);
    }
    b.set_guard(guard);
    result(zero);
}

// The program has run once for the primitive, and its vertices go on with what it wrote.
void Lifter::pass_through() {
    const Primitive primitive = shader.modes.input_primitive;
    if (findings.viewports == Findings::Viewports::several) b.set_guard(viewport_mask().ne(0));
    for (uint32_t i = 0; i < shader.modes.output_vertices; ++i) {
        const Ref vertex = b.u32(primitive == Primitive::lines_adjacency       ? i + 1
                                 : primitive == Primitive::triangles_adjacency ? 2 * i
                                                                               : i);
        for (const uint32_t word : shader.passthrough.value_or(std::vector<uint32_t>{}))
            if (!shader.header.writes(word) || word >= attribute::position)
                b.write(first_output + word, read_attribute(word, vertex));
        store_vertex(0);
        b.emit(Op::EmitVertex, Type::none);
    }
    b.set_guard(yes);
}

void Lifter::store_fragment() {
    const Header& header = shader.header;
    const auto target = [&](uint32_t location) {
        const auto found = std::ranges::find_if(program.varyings, [&](const Varying& one) {
            return one.output && one.builtin == Builtin::none && one.location == location;
        });
        if (found != program.varyings.end()) return static_cast<uint32_t>(found - program.varyings.begin());
        return program.add({.output = true,
                            .location = location,
                            .number = shader.outputs[location],
                            .type = vector_of(Type::b32, 4)});
    };
    if (shader.alpha_relation != 15) {
        const Ref alpha = header.bits(576, 4) != 0 ? get(3) : b.f32(1);
        b.set_guard(~b.fcmp(shader.alpha_relation, alpha, b.f32(shader.alpha_reference)));
        b.emit(Op::Demote, Type::none);
        b.set_guard(yes);
    }
    uint32_t next = 0;
    for (uint32_t location = 0; location < 8; ++location) {
        if (header.bits(576 + 4 * location, 4) == 0) continue;
        const Ref colour = b.vector({get(next), get(next + 1), get(next + 2), get(next + 3)});
        next += 4;
        const bool goes_to_all = !header.bits(14, 1);
        for (uint32_t to = location; goes_to_all ? location == 0 && to < 8 : to == location; ++to)
            b.output(target(to), colour);
    }
    if (header.bits(608, 1)) b.output(program.builtin(Builtin::SampleMask, true), get(next), {}, zero);
    if (header.bits(609, 1)) b.output(program.builtin(Builtin::FragDepth, true), get(next + 1));
}

void Lifter::finish_outputs() {
    if (shader.stage == Stage::vertex || shader.stage == Stage::tess_eval) store_vertex(0);
    if (shader.stage == Stage::fragment) store_fragment();
    if (shader.passthrough) pass_through();
}

void Lifter::kill() {
    require_stage(shader.stage == Stage::fragment);
    b.set_guard(b.guard() & flags_test(bits(0, 5)));
    b.emit(Op::Demote, Type::none);
}

}  // namespace dragoman::maxwell
