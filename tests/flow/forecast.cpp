#include <gtest/gtest.h>

#include "ir/builder.hpp"

namespace dragoman::ir {
namespace {

// A loop that adds variable 1 to variable 0. Gives how many phis it got.
int phis_of_loop(Variables::Set expected) {
    Program program;
    for (int i = 0; i < 3; ++i) program.add_block();
    program.blocks[0].exit = Exit::jump;
    program.blocks[1].exit = Exit::branch;
    program.link(0, 1);
    program.link(1, 1);
    program.link(1, 2);
    Builder b(program);
    b.variables.forecast(std::array{Variables::Set(3), expected, Variables::Set()});
    b.enter(0);
    b.write(0, b.u32(0));
    b.write(1, b.u32(5));
    b.enter(1);
    const Ref before = b.read(0, Type::b32);
    b.write(0, before + b.read(1, Type::b32));
    b.set_condition(before.ult(20));
    b.finish();
    int count = 0;
    for ([[maybe_unused]] const Value phi : program.each(program.blocks[1].phis)) ++count;
    return count;
}

TEST(Forecast, SparesPhisAndIsChecked) {
    EXPECT_EQ(phis_of_loop(0b11), 2);
    EXPECT_EQ(phis_of_loop(0b01), 1);
    EXPECT_THROW(phis_of_loop(0b10), Error);
}

}  // namespace
}  // namespace dragoman::ir
