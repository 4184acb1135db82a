// Whenever LaneOffsets says that two indices cannot collide, trying them thread by thread has to agree.
#include "waves/lane_offsets.hpp"

#include <gmock/gmock.h>

#include "ir/builder.hpp"
#include "ir/text/text.hpp"
#include "support/trials.hpp"

namespace dragoman::test {
namespace {

using ir::Ref;

constexpr uint32_t lanes = 8, threads = 16;

// What an index can depend on. `noise` is another number for each thread and each access.
struct Inputs {
    uint32_t thread, group, noise;
};

struct Expression {
    Ref value;
    std::function<uint32_t(Inputs)> model;
};

Expression random_expression(ir::Builder& b, Dice& dice, unsigned depth) {
    const auto small = static_cast<uint32_t>(dice.below(6));
    if (depth == 0) switch (dice.below(8)) {
            case 0: return {b.u32(3 * small), [=](Inputs) { return 3 * small; }};
            case 1:
            case 2: return {b.input(ir::Builtin::WorkgroupId)[0], [](Inputs in) { return in.group; }};
            case 3:
                return {b.emit(ir::Op::Clock, ir::vector_of(ir::Type::b32, 2))[0] << small,
                        [=](Inputs in) { return in.noise << small; }};
            default: return {b.input(ir::Builtin::LocalInvocationIndex), [](Inputs in) { return in.thread; }};
        }
    const Expression x = random_expression(b, dice, depth - 1);
    const Expression y = random_expression(b, dice, static_cast<unsigned>(dice.below(depth)));
    const uint32_t mask = dice.below(2) ? (4U << small) - 1 : ~0U << small;
    switch (dice.below(9)) {
        case 0: return {x.value - y.value, [=](Inputs in) { return x.model(in) - y.model(in); }};
        case 1: return {x.value | y.value, [=](Inputs in) { return x.model(in) | y.model(in); }};
        case 2: return {x.value * (small + 2), [=](Inputs in) { return x.model(in) * (small + 2); }};
        case 3: return {x.value << small, [=](Inputs in) { return x.model(in) << small; }};
        case 4: return {x.value >> small / 2, [=](Inputs in) { return x.model(in) >> small / 2; }};
        case 5: return {x.value & mask, [=](Inputs in) { return x.model(in) & mask; }};
        default: return {x.value + y.value, [=](Inputs in) { return x.model(in) + y.model(in); }};
    }
}

TEST(LaneOffsets, NeverMissACollision) {
    Dice dice;
    uint64_t cleared = 0;
    for (uint64_t round = 0; round < rounds(4000); ++round) {
        ir::Program program;
        program.stage = Stage::compute;
        program.modes.workgroup_size = {threads, 1, 1};
        program.modes.wave_size = lanes;
        program.add_block();
        ir::Builder b(program);
        b.enter(0);
        const Expression x = random_expression(b, dice, 3);
        const Expression y = dice.below(2) ? x : random_expression(b, dice, 2);
        const auto distance = static_cast<uint32_t>(dice.below(2) * dice.below(12));
        if (waves::LaneOffsets(program, {}).may_collide({x.value}, distance, {y.value})) continue;
        ++cleared;
        for (const uint32_t group : {0U, 1U, 2U, 3U, 7U, ~0U, 0x7ffffffdU, dice.word()})
            for (uint32_t first = 0; first < threads; ++first)
                for (uint32_t second = first & ~(lanes - 1); second <= (first | (lanes - 1)); ++second) {
                    const uint32_t cell = x.model({first, group, static_cast<uint32_t>(dice.below(4))}) + distance;
                    const uint32_t other = y.model({second, group, static_cast<uint32_t>(dice.below(4))});
                    ASSERT_TRUE(first == second || cell != other)
                        << fmt::format("%{} + {} in thread {} is %{} in thread {} of group {}\n{}", x.value.id,
                                       distance, first, y.value.id, second, group, ir::print(program));
                }
    }
    EXPECT_GT(cleared, rounds(4000) / 10);
}

}  // namespace
}  // namespace dragoman::test
