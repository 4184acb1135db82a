// A stage's results. They are variables until a vertex is complete, but for tess control, whose lanes share them.
#include <algorithm>

#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {

using namespace ir;

void Lifter::start_outputs() {
    if (shader.stage >= Stage::fragment) return;
    for (uint32_t word = attribute::primitive_id; word < attribute::distance + 8; ++word)
        outputs[word] = shader.header.writes(word) && (word < attribute::generic_end || word >= attribute::distance);
    for (const uint32_t word : shader.passthrough.value_or(std::vector<uint32_t>{})) outputs[word] = true;
    // Only a geometry shader passes a primitive's number on, and only the last stage before rasterization its layer.
    if (shader.stage != Stage::geometry) outputs[attribute::primitive_id] = false;
    if (shader.stage == Stage::tess_control) outputs[attribute::layer] = outputs[attribute::viewport] = false;
    for (uint32_t first = attribute::position; first < attribute::generic_end; first += 4)
        if (outputs[first] || outputs[first + 1] || outputs[first + 2] || outputs[first + 3])
            for (uint32_t word = first; word < first + 4; ++word) outputs[word] = true;
    if (shader.point_size) outputs[attribute::point_size] = true;

    for (uint32_t word = attribute::primitive_id; word < attribute::distance + 8; ++word) {
        if (!outputs[word] || (shader.stage == Stage::tess_control && word % 4 != 0)) continue;
        if (shader.stage != Stage::tess_control) {
            b.write(first_output + word,
                    word == attribute::point_size ? b.f32(shader.point_size.value_or(1)) : default_attribute(word));
        } else if (word >= attribute::position && word < attribute::generic_end) {
            const uint32_t varying = home_of(word, true, false).varying;
            const uint32_t count = components(program.varyings[varying].type);
            if (shader.header.writes(word) && shader.header.writes(word + count - 1)) continue;
            const std::array<Value, 4> unwritten{zero, zero, zero, b.f32(1)};
            const Ref vertex = b.input(Builtin::InvocationId);
            b.output(varying, b.vector(std::span(unwritten).first(count)), vertex);
        }
    }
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
    if (!patch && !outputs[word] && word < attribute::generic_end) return;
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

// Transform feedback gets outputs of its own, at the Locations that are free.
void Lifter::store_feedback(uint32_t stream) {
    size_t index = 0;
    uint32_t location = 32;
    for (const Feedback& entry : shader.feedback)
        for (uint32_t done = 0; done < entry.count; done += 4, ++index) {
            do {
                if (location-- == 0) refuse("transform feedback and the outputs together need more than 32 Locations");
            } while (outputs[attribute::generic + 4 * location]);
            const uint32_t count = std::min(entry.count - done, 4U);
            if (index == feedback_varyings.size())
                feedback_varyings.push_back(
                    program.add({.output = true,
                                 .location = location,
                                 .type = vector_of(Type::b32, count),
                                 .stream = entry.stream,
                                 .feedback{{entry.place.buffer, entry.place.offset + 4 * done, entry.place.stride}}}));
            if (entry.stream != stream) continue;
            std::array<Value, 4> parts;
            for (uint32_t i = 0, word = entry.first + done; i < count; ++i, ++word)
                parts[i] = outputs[word] ? b.read(first_output + word, Type::b32) : default_attribute(word);
            b.output(feedback_varyings[index], b.vector(std::span(parts).first(count)));
        }
}

void Lifter::store_vertex(uint32_t stream) {
    store_feedback(stream);
    const auto output = [&](uint32_t word) { return b.read(first_output + word, Type::b32); };
    for (uint32_t word = attribute::primitive_id; stream == 0 && word < attribute::distance + 8; ++word) {
        const bool is_vector = word >= attribute::position && word < attribute::generic_end;
        const bool is_gap = word >= attribute::distance && (outputs >> word).any();
        if (!(outputs[word] || is_gap) || (is_vector && word % 4 != 0)) continue;
        const Home home = home_of(word, true, false);
        if (!is_vector) {
            b.output(home.varying, outputs[word] ? output(word) : zero, {}, home.element);
            continue;
        }
        std::array<Value, 4> parts{output(word), output(word + 1), output(word + 2), output(word + 3)};
        if (word == attribute::position && shader.converts_depth)
            parts[2] = b(Op::FMul, {b(Op::FAdd, {parts[2], parts[3]}), b.f32(0.5F)});
        b.output(home.varying, b.vector(std::span(parts).first(components(program.varyings[home.varying].type))));
    }
}

void Lifter::emit_vertex() {
    require_stage(shader.stage == Stage::geometry);
    const Ref chosen = integer_b() & 3;
    const Ref guard = b.guard();
    // Compilers set all of the header's bits for streams, so only the code tells which are in use. Lines and
    // triangles have one stream.
    const uint32_t streams = shader.passthrough ? 0 : shader.modes.output_primitive == Primitive::points ? 4 : 1;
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
