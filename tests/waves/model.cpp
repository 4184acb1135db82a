// A wave runs each statement for all its active lanes at once, and its lanes rejoin after each construct.
#include <map>

#include "programs.hpp"

namespace dragoman::test {
namespace {

using enum Statement::Kind;
using Mask = uint64_t;
using Words = std::vector<uint32_t>;

class Wave {
public:
    Wave(const WaveProgram& source, Words& all, uint32_t first_thread)
        : lanes(source.lanes),
          count(std::min(lanes, source.threads - first_thread)),
          first(first_thread),
          words(&all) {}

    void run(const Statement& s) { running = run(s, running, 0); }

private:
    uint32_t& variable(uint32_t lane, uint32_t which) const {
        return (*words)[(first + lane) * WaveProgram::variables + which];
    }

    template <class Test>
    Mask where(Mask active, Test test) const {
        Mask mask = 0;
        for (uint32_t lane = 0; lane < count; ++lane)
            if (active >> lane & 1 && test(lane)) mask |= Mask{1} << lane;
        return mask;
    }

    Mask condition(const Statement& s, Mask active, uint32_t round) const {
        return where(active, [&](uint32_t lane) {
            return ((s.is_uniform ? round : variable(lane, s.y) >> 7) + s.number) % 3 == 0;
        });
    }

    Mask run(const std::vector<Statement>& body, Mask active, uint32_t round) {
        for (const Statement& s : body) active = run(s, active, round);
        return active;
    }

    // Gives the lanes that go on to the next statement.
    Mask run(const Statement& s, Mask active, uint32_t round) {
        switch (s.kind) {
            case predicated:
            case branch: {
                const Mask taken = condition(s, active, round);
                const Mask after = run(s.body, taken, round);
                return after | run(s.otherwise, active & ~taken, round);
            }
            case loop: return run_loop(s, active);
            case break_loop: broken |= active; return 0;
            case continue_loop: continued |= active; return 0;
            case leave: return 0;
            default: break;
        }
        Words results(count);
        if (s.kind == write_and_read) write_cells(s, active);
        where(active, [&](uint32_t lane) { return results[lane] = result(s, active, lane); });
        if (s.kind == read_and_write) write_cells(s, active);
        where(active,
              [&](uint32_t lane) { return variable(lane, s.x) = variable(lane, s.x) * 747796405 + results[lane]; });
        return active;
    }

    Mask run_loop(const Statement& s, Mask active) {
        const Mask outer_broken = std::exchange(broken, 0);
        const Mask outer_continued = continued;
        Words rounds(count);
        where(active, [&](uint32_t lane) {
            return rounds[lane] = 1 + (s.is_uniform ? s.number : variable(lane, s.y) >> 9) % 3;
        });
        for (uint32_t round = 0; active; ++round) {
            continued = 0;
            active = run(s.body, active, round);
            active |= continued;
            const Mask done = where(active, [&](uint32_t lane) { return round + 1 == rounds[lane]; });
            broken |= done;
            active &= ~done;
        }
        continued = outer_continued;
        return std::exchange(broken, outer_broken);
    }

    void write_cells(const Statement& s, Mask active) {
        where(active, [&](uint32_t lane) { return cells[{s.id, lane}] = variable(lane, s.y); });
    }

    uint32_t result(const Statement& s, Mask active, uint32_t lane) {
        const uint32_t y = variable(lane, s.y);
        const auto from = [&](uint32_t other) {
            return active >> other % lanes & 1 ? variable(other % lanes, s.y) : 0;
        };
        const Mask odd = where(active, [&](uint32_t other) { return variable(other, s.y) & 64; });
        const auto lowest = static_cast<uint32_t>(std::countr_zero(active));
        switch (s.kind) {
            case private_array: {
                arrays[{lane, y >> 5 & 3}] = y;
                return arrays[{lane, y >> 11 & 3}];
            }
            case near_shuffle: return from(lane ^ s.number % 4);
            case write_and_read:
            case read_and_write: return cells[{s.id, (lane + s.number) % lanes}];
            case ballot: return static_cast<uint32_t>(odd) + 3 * static_cast<uint32_t>(odd >> 32);
            case vote: {
                const Mask rare = where(active, [&](uint32_t other) { return variable(other, s.y) % 16 == 0; });
                return (rare != 0) + 2 * (odd == active) + 4 * (lane == lowest);
            }
            case first_lane: return from(lowest);
            case read_lane: return from(s.number % 2 ? s.number / 2 : from(lowest) >> 8);
            case fixed_shuffle:
                return from(std::array{lane ^ s.number >> 2, lane + (s.number >> 2), lane & s.number >> 2,
                                       lane * 5}[s.number % 4]);
            case any_shuffle: return from(y >> 8);
            case reduce: {
                const uint32_t end = std::array{lanes, lane + 1, lane}[s.number % 3];
                uint32_t sum = 0;
                for (uint32_t other = 0; other < end; ++other)
                    sum = s.number & 8 ? std::max(sum, from(other)) : sum + from(other);
                return sum;
            }
            default: return (y >> 3) + lane;
        }
    }

    uint32_t lanes;
    uint32_t count;
    uint32_t first;
    Words* words;
    Mask running = low_mask(count);
    Mask broken = 0;
    Mask continued = 0;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> cells;   // by statement and lane
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> arrays;  // by lane and element
};

}  // namespace

Words WaveProgram::model(const Words& input) const {
    Words words = input;
    std::vector<Wave> waves;
    for (uint32_t first = 0; first < threads; first += lanes) waves.emplace_back(*this, words, first);
    for (const Statement& s : body) {
        const Words before = words;
        for (uint32_t thread = 0; s.kind == barrier && thread < threads; ++thread)
            words[thread * variables + s.x] += before[(thread + s.number) % threads * variables + s.y];
        for (Wave& wave : waves)
            if (s.kind != barrier) wave.run(s);
    }
    return words;
}

}  // namespace dragoman::test
