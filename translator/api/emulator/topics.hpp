// What a translation can ask of a reader. Each topic answers one key of the state in two steps:
//
//     the reader  -- read -->  a reply of a few words  -- spell -->  JSON
//
// The reply holds only the bits that matter, and the JSON follows from it alone. So equal replies mean the same
// translation, and a draw whose variant is known takes only the first step.
#pragma once

#include "api/emulator/draw.hpp"

namespace dragoman::emulator {

// What is fixed when a program is opened.
struct ProgramOptions {
    Isa isa{};
    Stage stage{};
    uint32_t flags = 0;
    uint32_t set = 0;
    std::vector<DescriptorType> order;

    bool has(DragomanProgramFlags flag) const { return (flags & flag) != 0; }
};

struct Topic;

// One question, ready to be put to a reader.
struct Query {
    const Topic* topic;
    std::vector<uint32_t> at;
    uint32_t mask;
    uint32_t words;  // of the reply

    bool operator==(const Query&) const = default;
};

struct Asking {
    const Query& query;
    const ProgramOptions& options;
    const Draw& draw;
};

using Reply = std::span<const uint32_t>;

struct Topic {
    std::string_view key;
    std::string_view use;  // empty for any
    uint32_t stages;       // DragomanStage bits; for other stages there is no answer
    uint32_t words;
    // Writes all the words of the reply.
    void (*read)(const Asking& asking, uint32_t* reply);
    // Empty for no answer.
    std::string (*spell)(const Query& query, const ProgramOptions& options, Reply reply);
    // For a list: how many words its reply takes now. The reply has to show when that is no longer so.
    uint32_t (*measure)(const Asking& asking) = nullptr;
};

inline constexpr uint32_t any_stage = ~0U;
inline constexpr uint32_t last_stages = DRAGOMAN_STAGE_VERTEX | DRAGOMAN_STAGE_TESS_EVAL | DRAGOMAN_STAGE_GEOMETRY;

std::span<const Topic> common_topics();
std::span<const Topic> maxwell_topics();
std::span<const Topic> gcn_topics();

// Ways to spell a reply.
std::string as_number(const Query&, const ProgramOptions&, Reply reply);
std::string as_flag(const Query&, const ProgramOptions&, Reply reply);
std::string as_list(const Query&, const ProgramOptions&, Reply reply);
// From the bits of floats.
std::string spell_float(uint32_t bits);
std::string spell_floats(Reply bits);
// The numbers of the bits that are set, times `step`.
std::string spell_bits(Reply bits, uint32_t step = 1);

}  // namespace dragoman::emulator
