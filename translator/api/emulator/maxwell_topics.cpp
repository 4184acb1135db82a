// Maxwell's topics: its banks, its textures and the engine's registers.
#include <bit>

#include "api/bridge.hpp"
#include "api/emulator/topics.hpp"
#include "base/pipeline_state.hpp"
#include "device/vulkan_facts.hpp"
#include "state/pipeline.hpp"

namespace dragoman::emulator {
namespace {

using State = DragomanMaxwellState;

template <uint32_t State::* member>
void read_number(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.maxwell.*member;
}

template <uint32_t State::* member>
void read_flag(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.maxwell.*member != 0;
}

// A value that the translation does not know is spelled as its number, which it then refuses by the key's name.
std::string name_among(std::span<const std::string_view> names, uint32_t value) {
    return value < names.size() ? json::string(names[value]) : std::to_string(value);
}

// The reply starts with 0 for no texture, or with one more than its view, however large that number is.
// Of a texture, only the kind of its numbers matters. A storage image's texels may be converted by the shader.
template <DragomanPurpose purpose>
void read_view(const Asking& asking, uint32_t* reply) {
    static constexpr std::array plain_formats{VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32_UINT, VK_FORMAT_R32_SINT};
    const DragomanReader& reader = asking.draw.reader;
    const uint32_t handle = asking.draw.bank_word(purpose, asking.query.at[0], asking.query.at[1]);
    DragomanTexture texture{};
    const bool is_there = reader.describe_texture(reader.user, purpose, handle, &texture) != 0;
    const uint32_t plain = plain_formats[static_cast<size_t>(number_of_format(texture.format))];
    reply[0] = is_there ? 1 + std::min(number_in(texture.view), ~1U) : 0;
    reply[1] = !is_there ? 0 : purpose == DRAGOMAN_PURPOSE_IMAGE ? texture.format : plain;
    reply[2] = is_there && texture.unnormalized && purpose == DRAGOMAN_PURPOSE_TEXTURE;
}

std::string spell_view(const Query&, const ProgramOptions&, Reply reply) {
    if (reply[0] == 0) return {};
    json::Members members{{"type", name_among(view_names, reply[0] - 1)}, {"normalized", reply[2] ? "false" : "true"}};
    if (reply[1] != VK_FORMAT_UNDEFINED) members["format"] = json::string(name_of_format(reply[1]));
    return json::object(members);
}

// The reply has a Compared for each channel.
void read_compared(const Asking& asking, uint32_t* reply) {
    const DragomanReader& reader = asking.draw.reader;
    const uint32_t handle = asking.draw.bank_word(DRAGOMAN_PURPOSE_TEXTURE, asking.query.at[0], asking.query.at[1]);
    DragomanTexture texture{};
    if (!reader.describe_texture(reader.user, DRAGOMAN_PURPOSE_TEXTURE, handle, &texture)) texture = {};
    if (std::ranges::none_of(texture.swizzle, std::identity())) texture.swizzle[3] = VK_COMPONENT_SWIZZLE_ONE;
    for (const uint32_t source : texture.swizzle)
        *reply++ = static_cast<uint32_t>(source == VK_COMPONENT_SWIZZLE_ZERO  ? Compared::zero
                                         : source == VK_COMPONENT_SWIZZLE_ONE ? Compared::one
                                                                              : Compared::result);
}

std::string spell_compared(const Query&, const ProgramOptions&, Reply reply) {
    std::vector<std::string> channels;
    for (const uint32_t source : reply) channels.push_back(name_among(compared_names, source));
    return json::list(channels);
}

void read_branch_word(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.bank_word(DRAGOMAN_PURPOSE_BRANCH, asking.query.at[0], asking.query.at[1]);
}

void read_bound_bank(const Asking& asking, uint32_t* reply) {
    reply[0] = field(asking.draw.maxwell.bound_banks, asking.query.at[0], 1);
}

void read_block(const Asking& asking, uint32_t* reply) { std::ranges::copy(asking.draw.maxwell.block, reply); }

template <uint32_t State::* uint, uint32_t State::* sint>
void read_types(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.maxwell.*uint & asking.query.mask;
    reply[1] = asking.draw.maxwell.*sint & asking.query.mask;
}

std::string spell_types(const Query&, const ProgramOptions&, Reply reply) {
    json::Members types;
    for (uint32_t location = 0; location < 32; ++location)
        if (field(reply[0] | reply[1], location, 1))
            types[std::to_string(location)] = json::string(field(reply[0], location, 1) ? "uint" : "sint");
    return json::object(types);
}

void read_absent(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.maxwell.absent_inputs & asking.query.mask;
}

std::string spell_absent(const Query&, const ProgramOptions&, Reply reply) {
    std::array<uint32_t, 4> components{};
    for (uint32_t location = 0; location < 32; ++location)
        components[location / 8] |= 15 * field(reply[0], location, 1) << location % 8 * 4;
    return spell_bits(components);
}

void read_draw_parameters(const Asking& asking, uint32_t* reply) {
    for (const DragomanBankWord& word : asking.draw.maxwell.draw_parameters) {
        *reply++ = word.mask ? 1 + word.bank : 0;
        *reply++ = word.mask ? word.offset : 0;
    }
}

std::string spell_draw_parameters(const Query&, const ProgramOptions&, Reply reply) {
    std::vector<std::string> items;
    for (const char* name : {"base_vertex", "base_instance", "draw_index"}) {
        if (reply[0] != 0)
            items.push_back(fmt::format(R"({{"name":"{}","bank":{},"offset":{}}})", name, reply[0] - 1, reply[1]));
        reply = reply.subspan(2);
    }
    return json::list(items);
}

void read_tessellation(const Asking& asking, uint32_t* reply) {
    const State& state = asking.draw.maxwell;
    std::ranges::copy(std::array{state.domain, state.spacing, state.tessellated}, reply);
}

std::string spell_tessellation(const Query&, const ProgramOptions&, Reply reply) {
    static constexpr std::array<std::string_view, 3> domains{"isolines", "triangles", "quads"};
    static constexpr std::array<std::string_view, 3> spacings{"equal", "fractional_odd", "fractional_even"};
    static constexpr std::array<std::string_view, 4> outputs{"points", "lines", "cw", "ccw"};
    return json::object({{"domain", name_among(domains, reply[0])},
                         {"spacing", name_among(spacings, reply[1])},
                         {"output", name_among(outputs, reply[2])}});
}

void read_primitive(const Asking& asking, uint32_t* reply) { reply[0] = number_in(asking.draw.maxwell.primitive); }

std::string spell_primitive(const Query&, const ProgramOptions&, Reply reply) {
    return name_among(primitive_names, reply[0]);
}

void read_passthrough(const Asking& asking, uint32_t* reply) {
    std::ranges::copy(asking.draw.maxwell.passthrough, reply);
}

std::string spell_passthrough(const Query&, const ProgramOptions&, Reply reply) {
    return std::ranges::any_of(reply, std::identity()) ? spell_bits(reply, 4) : "";
}

// A later stage may read the distances that do not clip.
void read_clip_distances(const Asking& asking, uint32_t* reply) {
    reply[0] = (asking.draw.reader.has_next_stage ? ~0U : asking.draw.maxwell.clip_distances) & asking.query.mask;
}

void read_cull_distances(const Asking& asking, uint32_t* reply) {
    // The arrays have elements for the distances before the last that is in use, too.
    const auto counting = static_cast<uint32_t>(low_mask(std::bit_width(asking.query.mask & 0xff)));
    reply[0] = asking.draw.maxwell.cull_distances & asking.draw.maxwell.clip_distances & counting;
}

// Without the stage before, there is no telling where they are.
void read_off_distances(const Asking& asking, uint32_t* reply) {
    const DragomanEntryPoint* const previous = asking.draw.reader.previous;
    reply[0] = (previous ? previous->off_distances : ~asking.draw.maxwell.clip_distances) & asking.query.mask;
    for (uint32_t half = 0; half < 2; ++half)
        reply[1 + half] =
            previous && field(reply[0], 4 * half, 4) ? previous->off_distance_locations[half] : DRAGOMAN_ABSENT;
}

std::string spell_off_distances(const Query&, const ProgramOptions&, Reply reply) {
    static_assert(OffDistances::no_room == DRAGOMAN_ABSENT);
    if (reply[0] == 0) return {};
    return to_json(OffDistances{.bits = reply[0], .locations{reply[1], reply[2]}});
}

void read_colour_clamp(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.maxwell.clamps_colours && !asking.draw.reader.has_next_stage;
}

// The register has four bits for each target. The question has one for each that is written.
void read_saturate(const Asking& asking, uint32_t* reply) {
    const uint32_t given = asking.draw.maxwell.saturate;
    reply[0] = reply[1] = 0;
    for (uint32_t target = 0; target < 8 && given != 0; ++target) {
        const uint32_t clamps = field(given, 4 * target, 1) & field(asking.query.mask, target, 1);
        reply[0] |= clamps << target;
        reply[1] |= (clamps & field(given, 4 * target + 1, 1)) << target;
    }
}

std::string spell_saturate(const Query&, const ProgramOptions&, Reply reply) {
    return reply[0] ? fmt::format(R"({{"targets":{},"signed":{}}})", reply[0], reply[1]) : "";
}

void read_depth_range(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.maxwell.depth_minus_one_to_one && !asking.draw.reader.has_next_stage;
}

std::string spell_depth_range(const Query&, const ProgramOptions&, Reply reply) {
    return reply[0] ? json::string("minus_one_to_one") : "";
}

void read_point_size(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.reader.has_next_stage ? 0 : std::bit_cast<uint32_t>(asking.draw.maxwell.point_size);
}

std::string spell_point_size(const Query&, const ProgramOptions&, Reply reply) {
    return reply[0] ? spell_float(reply[0]) : "";
}

// The reply is the number of entries, and then the entries.
constexpr uint32_t feedback_words = sizeof(DragomanFeedback) / 4;

uint32_t count_feedback(const Draw& draw) {
    constexpr uint32_t most = 512;
    return draw.reader.has_next_stage || !draw.maxwell.feedback ? 0 : std::min(draw.maxwell.feedback_count, most);
}

uint32_t measure_feedback(const Asking& asking) { return 1 + feedback_words * count_feedback(asking.draw); }

void read_feedback(const Asking& asking, uint32_t* reply) {
    std::fill_n(reply, asking.query.words, 0);
    reply[0] = count_feedback(asking.draw);
    if (reply[0] != 0 && asking.query.words == measure_feedback(asking))
        std::memcpy(reply + 1, asking.draw.maxwell.feedback, reply[0] * sizeof(DragomanFeedback));
}

std::string spell_feedback(const Query&, const ProgramOptions&, Reply reply) {
    std::vector<std::string> items;
    for (reply = reply.subspan(1); !reply.empty(); reply = reply.subspan(feedback_words))
        items.push_back(
            fmt::format(R"({{"address":{},"components":{},"buffer":{},"offset":{},"stride":{},"stream":{}}})", reply[0],
                        reply[1], reply[2], reply[3], reply[4], reply[5]));
    return json::list(items);
}

std::string spell_y_direction(const Query&, const ProgramOptions&, Reply reply) { return reply[0] ? "-1" : ""; }

std::string unless_zero(const Query&, const ProgramOptions&, Reply reply) {
    return reply[0] ? std::to_string(reply[0]) : "";
}

void read_alpha_test(const Asking& asking, uint32_t* reply) {
    const State& state = asking.draw.maxwell;
    reply[0] = state.alpha_test ? state.alpha_compare : uint32_t{VK_COMPARE_OP_ALWAYS};
    const bool is_built_in =
        reply[0] != VK_COMPARE_OP_ALWAYS && !asking.options.has(DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION);
    reply[1] = is_built_in ? std::bit_cast<uint32_t>(state.alpha_reference) : 0;
}

std::string spell_alpha_test(const Query&, const ProgramOptions&, Reply reply) {
    if (reply[0] == VK_COMPARE_OP_ALWAYS) return {};
    return json::object({{"compare", name_among(compare_names, reply[0])}, {"reference", spell_float(reply[1])}});
}

}  // namespace

std::span<const Topic> maxwell_topics() {
    constexpr uint32_t vertex = DRAGOMAN_STAGE_VERTEX, fragment = DRAGOMAN_STAGE_FRAGMENT,
                       compute = DRAGOMAN_STAGE_COMPUTE;
    static constexpr std::array topics{
        Topic{"view", "texture", any_stage, 3, read_view<DRAGOMAN_PURPOSE_TEXTURE>, spell_view},
        Topic{"view", "image", any_stage, 3, read_view<DRAGOMAN_PURPOSE_IMAGE>, spell_view},
        Topic{"compared", "texture", any_stage, 4, read_compared, spell_compared},
        Topic{"word", "branch", any_stage, 1, read_branch_word, as_number},
        Topic{"bank", "data", any_stage, 1, read_bound_bank, as_flag},
        Topic{"texture_bank", "", any_stage, 1, read_number<&State::texture_bank>, as_number},
        Topic{"block", "", compute, 3, read_block, as_list},
        Topic{"shared_size", "", compute, 1, read_number<&State::shared_size>, as_number},
        Topic{"local_size", "", compute, 1, read_number<&State::local_size>, as_number},
        Topic{"inputs", "", vertex, 2, read_types<&State::uint_inputs, &State::sint_inputs>, spell_types},
        Topic{"outputs", "", fragment, 2, read_types<&State::uint_outputs, &State::sint_outputs>, spell_types},
        Topic{"unwritten", "", vertex, 1, read_absent, spell_absent},
        Topic{"builtins", "", vertex, 6, read_draw_parameters, spell_draw_parameters},
        Topic{"tessellation", "", any_stage, 3, read_tessellation, spell_tessellation},
        Topic{"primitive", "", any_stage, 1, read_primitive, spell_primitive},
        Topic{"passthrough", "", any_stage, 8, read_passthrough, spell_passthrough},
        Topic{"clip_distances", "", last_stages, 1, read_clip_distances, as_number},
        Topic{"cull_distances", "", any_stage, 1, read_cull_distances, as_number},
        Topic{"off_distances", "", fragment, 3, read_off_distances, spell_off_distances},
        Topic{"clamps_colours", "", last_stages, 1, read_colour_clamp, as_flag},
        Topic{"saturate", "", fragment, 2, read_saturate, spell_saturate},
        Topic{"depth_range", "", last_stages, 1, read_depth_range, spell_depth_range},
        Topic{"point_size", "", last_stages, 1, read_point_size, spell_point_size},
        Topic{"transform_feedback", "", last_stages, 1, read_feedback, spell_feedback, measure_feedback},
        Topic{"y_direction", "", any_stage, 1, read_flag<&State::flips_y>, spell_y_direction},
        Topic{"early_fragment_tests", "", fragment, 1, read_flag<&State::early_fragment_tests>, as_flag},
        Topic{"post_depth_coverage", "", fragment, 1, read_flag<&State::post_depth_coverage>, as_flag},
        Topic{"per_sample", "", fragment, 1, read_flag<&State::per_sample>, as_flag},
        Topic{"flat_colours", "", fragment, 1, read_flag<&State::flat_colours>, as_flag},
        Topic{"two_sided", "", fragment, 1, read_flag<&State::two_sided>, as_flag},
        Topic{"colour_targets", "", fragment, 1, read_number<&State::colour_targets>, unless_zero},
        Topic{"alpha_test", "", fragment, 2, read_alpha_test, spell_alpha_test},
    };
    return topics;
}

}  // namespace dragoman::emulator
