// GCN's topics: its registers, and what its user SGPRs lead to.

#include "api/emulator/topics.hpp"

namespace dragoman::emulator {
namespace {

// Of a number format, only whether it is one of the two for integers matters.
uint32_t integer_or_0(uint32_t number_format) { return number_format - 4 < 2 ? number_format : 0; }

void read_register(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.hardware_register(asking.query.at[0]) & asking.query.mask;
}

// The layout matters only for the orders of channels that the shader has to apply itself: all but the standard one and
// BGRA.
void read_colour_target(const Asking& asking, uint32_t* reply) {
    constexpr uint32_t layout_and_swap = 0x187c;
    const uint32_t info = asking.draw.hardware_register(asking.query.at[0]);
    const uint32_t swap = field(info, 11, 2);
    const bool is_applied = swap >= 2 || (swap == 1 && colour_channels(field(info, 2, 5)) < 4);
    reply[0] = integer_or_0(field(info, 8, 3)) << 8 | (is_applied ? info & layout_and_swap : 0);
}

void read_buffer(const Asking& asking, uint32_t* reply) {
    asking.draw.read_table(DRAGOMAN_PURPOSE_DESCRIPTOR, asking.query.at, {reply, 4});
    for (size_t i = 0; i < 4; ++i) reply[i] &= buffer_summary[i];
    if (asking.options.has(DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS)) reply[2] = 0;
}

void read_sampler(const Asking& asking, uint32_t* reply) {
    asking.draw.read_table(DRAGOMAN_PURPOSE_DESCRIPTOR, asking.query.at, {reply, 1});
    reply[0] &= sampler_summary[0];
}

// The type, the number format, and whether a cube is an array. All are 0 for a slot that holds no image.
void read_image(const Asking& asking, uint32_t* reply) {
    constexpr uint32_t first_type = 8, cube = 11;
    std::array<uint32_t, 8> words;
    asking.draw.read_table(DRAGOMAN_PURPOSE_DESCRIPTOR, asking.query.at, words);
    const uint32_t type = field(words[3], 28, 4);
    const bool is_cube_array = type == cube && field(words[5], 13, 13) > field(words[5], 0, 13) + 5;
    reply[0] = type < first_type ? 0 : type | integer_or_0(field(words[1], 26, 4)) << 4 | uint32_t{is_cube_array} << 8;
}

std::string spell_image(const Query&, const ProgramOptions&, Reply reply) {
    constexpr uint32_t two_cubes = 11 << 13;
    return fmt::format("[0,{},0,{},0,{}]", field(reply[0], 4, 4) << 26, reply[0] << 28,
                       field(reply[0], 8, 1) * two_cubes);
}

void read_table_word(const Asking& asking, uint32_t* reply) {
    asking.draw.read_table(DRAGOMAN_PURPOSE_DESCRIPTOR, asking.query.at, {reply, 1});
    reply[0] &= asking.query.mask;
}

// Games make fetch shaders as they go, so the code itself is the reply, after a word that says whether there is any.
uint32_t measure_fetch_shader(const Asking& asking) {
    const ReadMemory read = code_reader(asking.draw.reader.read_memory, asking.draw.reader.user);
    const uint64_t address = asking.draw.address_at(asking.query.at);
    const size_t size = address ? gather_code(Isa::gcn, Stage::vertex, read, address, 0).parts[0].bytes.size() : 0;
    return 1 + std::max(static_cast<uint32_t>(size / 4), 1U);
}

void read_fetch_shader(const Asking& asking, uint32_t* reply) {
    const std::span code(reply + 1, asking.query.words - 1);
    const uint64_t address = asking.draw.address_at(asking.query.at);
    reply[0] = address != 0 && asking.draw.read_memory(DRAGOMAN_PURPOSE_CODE, address, code);
    if (!reply[0]) std::ranges::fill(code, 0);
}

std::string spell_fetch_shader(const Query& query, const ProgramOptions& options, Reply reply) {
    return reply[0] ? as_list(query, options, reply.subspan(1)) : "";
}

// A distance that the shader exports stands in for its plane. The reply is a bit for each of the others, and their
// values.
constexpr uint32_t clip_planes = 6;

void read_clip_planes(const Asking& asking, uint32_t* reply) {
    constexpr uint32_t clip_control = 0xa204, output_control = 0xa207, clip_disable = 1 << 16;
    const Draw& draw = asking.draw;
    const uint32_t control = draw.reader.has_next_stage ? 0 : draw.hardware_register(clip_control);
    reply[0] = control & clip_disable ? 0 : field(control, 0, clip_planes);
    if (reply[0] != 0) reply[0] &= ~draw.hardware_register(output_control);
    for (uint32_t i = 0; i + 1 < asking.query.words; ++i)
        reply[1 + i] = field(reply[0], i / 4, 1) ? draw.hardware_register(first_clip_plane + i) : 0;
}

uint32_t measure_clip_planes(const Asking& asking) {
    uint32_t enabled = 0;
    read_clip_planes(asking, &enabled);
    return enabled == 0 || asking.options.has(DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION) ? 1 : 1 + 4 * clip_planes;
}

std::string spell_clip_planes(const Query&, const ProgramOptions&, Reply reply) {
    std::vector<std::string> items;
    for (uint32_t i = 0; i < clip_planes; ++i)
        if (field(reply[0], i, 1))
            items.push_back(
                json::object({{"index", std::to_string(i)},
                              {"plane", reply.size() == 1 ? "[0,0,0,0]" : spell_floats(reply.subspan(1 + 4 * i, 4))}}));
    return json::list(items);
}

void read_is_factor_ring(const Asking& asking, uint32_t* reply) {
    constexpr uint32_t factor_base = 0xc250;  // VGT_TF_MEMORY_BASE
    reply[0] = asking.draw.address_at(asking.query.at) == uint64_t{asking.draw.hardware_register(factor_base)} << 8;
}

// The reply is whether there are any, and then the words that the layout follows from.
void read_patch_constants(const Asking& asking, uint32_t* reply) {
    const uint32_t* const words = asking.draw.reader.patch_constants;
    *reply++ = words != nullptr;
    for (const size_t index : {0U, 1U, 3U, 4U, 5U}) *reply++ = words ? words[index] : 0;
}

std::string spell_patch_layout(const Query&, const ProgramOptions&, Reply reply) {
    if (!reply[0]) return {};
    const uint32_t input_size = reply[1], output_size = reply[2], output_base = reply[3], patch_size = reply[4],
                   patch_base = reply[5];
    const auto record = [](uint32_t size, uint32_t base, uint32_t stride) {
        return fmt::format(R"({{"size":{},"lds":[{},{},16]}})", size, base, stride);
    };
    json::Members layout{{"input", record(input_size, 0, input_size)}, {"patch", record(patch_size, patch_base, 0)}};
    if (output_base != 0 || output_size != input_size) layout["output"] = record(output_size, output_base, output_size);
    return json::object(layout);
}

// The Locations of the stage before, its numbers of clip and cull distances, and whether it chooses a layer or a
// viewport.
void read_rectangles(const Asking& asking, uint32_t* reply) {
    std::fill_n(reply, 4, 0);
    const DragomanEntryPoint* const previous = asking.draw.reader.previous;
    if (!previous) return;
    for (const DragomanLocation& at : std::span(previous->outputs, previous->output_count))
        reply[0] |= 1U << at.location % 32;
    reply[1] = previous->clip_distances;
    reply[2] = previous->cull_distances;
    for (const std::string_view name : std::span(previous->builtin_outputs, previous->builtin_output_count))
        reply[3] |= name == "Layer" || name == "ViewportIndex";
}

std::string spell_rectangles(const Query&, const ProgramOptions&, Reply reply) {
    return fmt::format(R"({{"locations":{},"clip_distances":{},"cull_distances":{},"layered":{}}})",
                       spell_bits(reply.first(1)), reply[1], reply[2], reply[3] != 0);
}

}  // namespace

std::span<const Topic> gcn_topics() {
    static constexpr std::array topics{
        Topic{"register", "CB_COLOR_INFO", any_stage, 1, read_colour_target, as_number},
        Topic{"register", "", any_stage, 1, read_register, as_number},
        Topic{"descriptor", "buffer", any_stage, 4, read_buffer, as_list},
        Topic{"descriptor", "sampler", any_stage, 1, read_sampler, as_list},
        Topic{"descriptor", "", any_stage, 1, read_image, spell_image},
        Topic{"word", "descriptor", any_stage, 1, read_table_word, as_number},
        Topic{"fetch_shader", "code", any_stage, 1, read_fetch_shader, spell_fetch_shader, measure_fetch_shader},
        Topic{"clip_planes", "", last_stages, 1, read_clip_planes, spell_clip_planes, measure_clip_planes},
        Topic{"factor_ring", "", any_stage, 1, read_is_factor_ring, as_flag},
        Topic{"patch_layout", "", any_stage, 6, read_patch_constants, spell_patch_layout},
        Topic{"rectangles", "", any_stage, 4, read_rectangles, spell_rectangles},
    };
    return topics;
}

}  // namespace dragoman::emulator
