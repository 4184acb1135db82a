// Variables in the forms that compilers give them.
#include "shaders.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;

TEST(DxilVariables, AnImmediateConstantBufferIsATable) {
    const Compute lookup{.body = "%p *f32 getelementptr [2 f32] @icb 0 %a; %x f32 load %p; put 0 %x f32",
                         .before = "global @icb immediate [2 f32] [2 f32]:{1.5 2.5}",
                         .threads = "1 1 1"};
    EXPECT_EQ(lookup.run({1})[0], bits(2.5F));
}

// The steps of a sum over 32 words, all in the first 16 threads and with no barrier.
TEST(DxilVariables, ASmallGroupSharesMemoryInStep) {
    std::string steps;
    for (uint32_t step = 16; step != 0; step /= 2)
        steps += fmt::format(
            "%j{0} i32 add %i {0}; %p{0} *i32 getelementptr [32 i32] @cells 0 %j{0}; %x{0} i32 load %p{0}; %y{0} i32 "
            "load %own;"
            "%s{0} i32 add %x{0} %y{0}; store %own %s{0};",
            step);
    const Compute sum{.body =
                          "%own *i32 getelementptr [32 i32] @cells 0 %i; store %own %i; %low i1 icmp ult %i 16; br "
                          "%low add end; add:;" +
                          steps + "put 0 %s1; br end; end:",
                      .before = "global @cells shared [32 i32]",
                      .threads = "32 1 1"};
    EXPECT_EQ(sum.run({0})[0], 31 * 32 / 2);
}

// Each thread writes its own half of a word, and adds to a number of 64 bits and to one of 32.
TEST(DxilVariables, AStructureOfAllWidthsTakesAtomics) {
    NEEDS(gpu().v12.shaderSharedInt64Atomics);
    const Compute mixed{.body = R"(
        %half *i16 getelementptr {[2 i16] i64 i32} @all 0 0 %i; %wide *i64 getelementptr {[2 i16] i64 i32} @all 0 1
        %word *i32 getelementptr {[2 i16] i64 i32} @all 0 2; %h i16 trunc %a; store %half %h; store %wide i64:0; store %word 0; Barrier 9
        %o i64 atomicrmw add %wide i64:0x80000000; %q i32 atomicrmw add %word 3; Barrier 9
        %j i32 xor %i 1; %other *i16 getelementptr {[2 i16] i64 i32} @all 0 0 %j; %x i16 load %other; %y i32 zext %x
        %w i64 load %wide; %z i32 load %word; put 0 %y; put 4 %z; put 8 %w i64)",
                        .before = "global @all shared {[2 i16] i64 i32}",
                        .threads = "2 1 1"};
    EXPECT_THAT(mixed.run({7, 0, 0, 0, 9, 0, 0, 0}), ElementsAre(9, 6, 0, 1, 7, 6, 0, 1));
}

}  // namespace
}  // namespace dragoman::test
