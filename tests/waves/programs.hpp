// Random programs with divergent control flow and operations across lanes, a plain model of how a wave runs them, and
// the same as SPIR-V.
#pragma once

#include "translate/translate.hpp"

namespace dragoman::test {

struct Statement {
    enum Kind : uint8_t {
        mix,
        private_array,
        near_shuffle,    // within a quad
        write_and_read,  // of shared memory, with no barrier
        read_and_write,
        ballot,
        vote,
        first_lane,
        read_lane,
        fixed_shuffle,
        any_shuffle,
        reduce,
        predicated,  // these three have a body
        branch,
        loop,
        break_loop,
        continue_loop,
        leave,
        barrier,  // with a word passed between waves
    };

    Kind kind{};
    uint32_t x = 0;  // the variable that it changes
    uint32_t y = 0;  // the one that it reads
    uint32_t number = 0;
    uint32_t id = 0;
    bool is_uniform = false;  // its condition is the same for the whole workgroup
    std::vector<Statement> body;
    std::vector<Statement> otherwise;
};

struct WaveProgram {
    static constexpr uint32_t variables = 4;
    struct Style {
        Statement::Kind last_plain = Statement::reduce;
        bool divergent_branches = true;
    };

    WaveProgram(uint32_t seed, uint32_t wave_size, Style style);

    // Each thread's variables, before and after.
    std::vector<uint32_t> model(const std::vector<uint32_t>& input) const;
    // There they are in the buffer at set 0, binding 0.
    Translation translate(const Host& host) const;

    uint32_t lanes;
    std::array<uint32_t, 3> size{};
    uint32_t threads = 0;
    uint32_t statements = 0;
    std::vector<Statement> body;
};

}  // namespace dragoman::test
