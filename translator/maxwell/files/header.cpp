#include "maxwell/files/shader.hpp"

namespace dragoman::maxwell {
namespace {

Header header_of(Bytes program, Stage stage) {
    const auto header = read<Header>(program, 0, "the program header");
    const uint32_t type = header.type();
    if (type != static_cast<uint32_t>(stage) + 1)
        fail("the program header has type {} at offset 0x1, which is not that of a {} shader", type,
             stage_names[static_cast<size_t>(stage)]);
    return header;
}

void note_local_memory(Shader& shader, const Header& header) {
    shader.local_size = std::max(shader.local_size, header.bits(32, 24));
    shader.high_local_size = std::max(shader.high_local_size, header.bits(64, 24));
}

}  // namespace

Interpolated Header::interpolation(uint32_t word) const {
    // These have one bit each, which says no more than that they are read.
    if (attribute::is_distance(word) || word == attribute::fog) return Interpolated::perspective;
    const uint32_t first = attribute::is_generic(word)  ? 192 + 2 * (word - attribute::generic)
                           : attribute::is_colour(word) ? 448 + 2 * ((word - attribute::colour) % 8)
                                                        : 480 + 2 * (word - attribute::texture_coordinate);
    return static_cast<Interpolated>(bits(first, 2));
}

bool Shader::reads(uint32_t word) const {
    if (stage != Stage::fragment) return word < 240 && header.input_bits(word, 1);
    if (attribute::is_distance(word) || word == attribute::fog) return header.bits(464 + word - attribute::distance, 1);
    return attribute::has_location(word) && header.interpolation(word) != Interpolated::unused;
}

Interpolated Shader::interpolation(uint32_t word) const {
    const Interpolated stated = header.interpolation(word);
    return has_flat_colours && attribute::is_colour(word) && stated != Interpolated::unused ? Interpolated::flat
                                                                                            : stated;
}

Stage stage_in_header(Bytes program) {
    return static_cast<Stage>(read<Header>(program, 0, "the program header").type() - 1);
}

void read_program(Shader& shader, Bytes program) {
    const bool has_header = shader.stage != Stage::compute;
    if (has_header) shader.header = header_of(program, shader.stage);
    shader.code = program.subspan(has_header ? sizeof(Header) : 0);
    if (!has_header) return;
    const Header& header = shader.header;
    note_local_memory(shader, header);
    ir::Modes& modes = shader.modes;
    const uint32_t threads = header.bits(88, 8);
    if (shader.stage == Stage::tess_control) {
        if (threads < 1 || threads > 32)
            fail("the program header gives {} output vertices at offset 0xb, not 1 to 32", threads);
        modes.output_vertices = threads;
    }
    if (shader.stage != Stage::geometry || header.is_passthrough()) return;
    const uint32_t topology = header.bits(120, 4);
    if (topology != 1 && topology != 6 && topology != 7)
        fail("the program header has the unknown topology {} at offset 0xf", topology);
    modes.output_primitive = topology == 1   ? ir::Primitive::points
                             : topology == 6 ? ir::Primitive::lines
                                             : ir::Primitive::triangles;
    modes.output_vertices = header.bits(128, 12);
    modes.invocations = std::max(threads, 1U);
}

void add_prologue(Shader& shader, Bytes program, uint32_t distance) {
    if (shader.stage != Stage::vertex) fail("only a vertex shader can have a VertexA program");
    const Header header = header_of(program, shader.stage);
    note_local_memory(shader, header);
    for (size_t word = 5; word < header.words.size(); ++word) shader.header.words[word] |= header.words[word];
    shader.prologue = add_segment(shader, program.subspan(sizeof header), distance);
}

}  // namespace dragoman::maxwell
