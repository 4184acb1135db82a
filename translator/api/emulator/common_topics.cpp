// The topics of both guests.
#include <fmt/ranges.h>
#include <cmath>

#include <bit>

#include "api/emulator/topics.hpp"

namespace dragoman::emulator {
namespace {

void read_bindings(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.options.has(DRAGOMAN_PROGRAM_NUMBER_BINDINGS) ? asking.draw.reader.first_binding : 0;
}

std::string spell_bindings(const Query&, const ProgramOptions& options, Reply reply) {
    if (!options.has(DRAGOMAN_PROGRAM_NUMBER_BINDINGS)) return {};
    std::vector<std::string> order;
    for (const DescriptorType type : options.order)
        order.push_back(json::string(descriptor_names[static_cast<size_t>(type)]));
    return fmt::format(R"({{"set":{},"first":{},"order":{}}})", options.set, reply[0], json::list(order));
}

void read_viewport(const Asking& asking, uint32_t* reply) {
    const DragomanReader& reader = asking.draw.reader;
    std::fill_n(reply, 5, 0);
    reply[0] = reader.viewport && !reader.has_next_stage;
    if (reply[0] && !asking.options.has(DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION))
        std::memcpy(reply + 1, reader.viewport, 4 * sizeof(float));
}

std::string spell_viewport(const Query&, const ProgramOptions&, Reply reply) {
    return reply[0] ? spell_floats(reply.subspan(1)) : "";
}

// The question has a bit for each component that the stage reads.
void read_unwritten(const Asking& asking, uint32_t* reply) {
    const DragomanEntryPoint* const previous = asking.draw.reader.previous;
    for (size_t i = 0; i < 4; ++i) reply[i] = previous ? asking.query.at[i] & ~previous->written_components[i] : 0;
}

std::string spell_interface(const Query&, const ProgramOptions&, Reply reply) {
    return std::ranges::any_of(reply, std::identity()) ? json::object({{"unwritten", spell_bits(reply)}}) : "";
}

void read_dual_source(const Asking& asking, uint32_t* reply) {
    reply[0] = asking.draw.reader.dual_source_blending != 0;
}

}  // namespace

std::span<const Topic> common_topics() {
    static constexpr std::array topics{
        Topic{"bindings", "", any_stage, 1, read_bindings, spell_bindings},
        Topic{"viewport", "", last_stages, 5, read_viewport, spell_viewport},
        Topic{"interface", "inputs", any_stage, 4, read_unwritten, spell_interface},
        Topic{"dual_source_blending", "", DRAGOMAN_STAGE_FRAGMENT, 1, read_dual_source, as_flag},
    };
    return topics;
}

std::string as_number(const Query&, const ProgramOptions&, Reply reply) { return std::to_string(reply[0]); }

std::string as_flag(const Query&, const ProgramOptions&, Reply reply) { return reply[0] ? "true" : ""; }

std::string as_list(const Query&, const ProgramOptions&, Reply reply) {
    return fmt::format("[{}]", fmt::join(reply, ","));
}

std::string spell_float(uint32_t bits) {
    const double number = std::bit_cast<float>(bits);
    if (std::isnan(number)) return R"("nan")";
    return std::isinf(number) ? fmt::format("\"{}\"", number) : fmt::format("{:.9e}", number);
}

std::string spell_floats(Reply bits) {
    std::vector<std::string> items;
    for (const uint32_t one : bits) items.push_back(spell_float(one));
    return json::list(items);
}

std::string spell_bits(Reply bits, uint32_t step) {
    std::vector<std::string> items;
    for (uint32_t bit = 0; bit < 32 * bits.size(); ++bit)
        if (bits[bit / 32] >> bit % 32 & 1) items.push_back(std::to_string(bit * step));
    return json::list(items);
}

}  // namespace dragoman::emulator
