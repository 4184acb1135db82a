#include "programs.hpp"

#include <random>

namespace dragoman::test {
namespace {

using enum Statement::Kind;

class Writer {
public:
    Writer(WaveProgram& target, uint32_t seed, WaveProgram::Style chosen)
        : program(target), random(seed), style(chosen) {}

    uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random() % limit); }

    std::vector<Statement> sequence(uint32_t length, uint32_t depth, bool in_loop) {
        std::vector<Statement> all;
        while (all.size() < length) all.push_back(statement(depth, in_loop));
        return all;
    }

private:
    Statement statement(uint32_t depth, bool in_loop) {
        Statement s = plain(depth);
        if (depth == 0 && !has_left && below(8) == 0) {
            s.kind = barrier;
        } else if (depth < 3 && below(5 + depth) < 2) {
            s.kind = std::array{predicated, branch, branch, loop}[below(4)];
            const bool may_leave = s.kind == branch && below(2) == 0;
            s.is_uniform = below(4) == 0 || !style.divergent_branches;
            if (s.kind == predicated) s.body = {plain(depth + 1)};
            if (s.kind != predicated) s.body = sequence(1 + below(3), depth + 1, in_loop || s.kind == loop);
            if (s.kind == branch) s.otherwise = sequence(below(3), depth + 1, in_loop);
            if (may_leave && (in_loop || below(3) == 0)) {
                s.body.push_back(
                    {.kind = in_loop ? std::array{break_loop, break_loop, continue_loop, leave}[below(4)] : leave});
                has_left |= s.body.back().kind == leave;
            }
        }
        return s;
    }

    Statement plain(uint32_t depth) {
        Statement s{.kind = static_cast<Statement::Kind>(below(style.last_plain + 1U))};
        s.x = below(WaveProgram::variables);
        s.y = below(WaveProgram::variables);
        s.number = below(1 << 24);
        s.id = program.statements++;
        // It does not ask which lanes are there, so all must be.
        if (s.kind == near_shuffle && (depth > 0 || has_left || program.threads % 4 != 0)) s.kind = mix;
        return s;
    }

    WaveProgram& program;
    std::mt19937 random;
    WaveProgram::Style style;
    bool has_left = false;
};

}  // namespace

WaveProgram::WaveProgram(uint32_t seed, uint32_t wave_size, Style style) : lanes(wave_size) {
    Writer writer(*this, seed, style);
    const std::array<std::array<uint32_t, 3>, 6> sizes{
        {{lanes, 1, 1}, {2 * lanes, 1, 1}, {lanes + 5, 1, 1}, {lanes / 2, 6, 1}, {5, 3, lanes / 4}, {lanes - 1, 1, 1}}};
    size = sizes[writer.below(sizes.size())];
    threads = size[0] * size[1] * size[2];
    body = writer.sequence(7, 0, false);
}

}  // namespace dragoman::test
