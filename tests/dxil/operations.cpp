// Operations and instructions that the suites never execute, or not at their edges.
#include "shaders.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

constexpr uint32_t ones = ~0U;
constexpr const char* wide = "%lo i64 zext %a; %h i64 zext %b; %hi i64 shl %h i64:32; %w i64 or %lo %hi;";
constexpr const char* pair = "; %p i32 extractvalue %r 0; %q i32 extractvalue %r 1; put 0 %p; put 4 %q";

struct Case {
    const char* name;
    std::string body;
    Words inputs;  // four for each thread
    Words expected;
    std::string before;
};

void PrintTo(const Case& tested, std::ostream* out) { *out << tested.name; }

const std::vector<Case> cases{
    {"signed_product",
     std::string("%r {i32 i32} IMul %a %b") + pair,
     {-3U, 0x40000000, 0, 0},
     {ones, 0x40000000, 0, 0}},
    {"unsigned_product", std::string("%r {i32 i32} UMul %a %b") + pair, {-3U, 4, 0, 0}, {3, -12U, 0, 0}},
    {"quotient_and_remainder",
     std::string("%r {i32 i32} UDiv %a %b") + pair,
     {17, 5, 0, 0, 9, 0, 0, 0},
     {3, 2, 0, 0, ones, ones, 0, 0}},
    {"signed_division_never_traps",
     "%q i32 sdiv %a %b; %r i32 srem %a %b; put 0 %q; put 4 %r",
     {-7U, 2, 0, 0, 9, 0, 0, 0, 0x80000000, ones, 0, 0, 5, ones, 0, 0},
     {-3U, ones, 0, 0, ones, ones, 0, 0, 0x80000000, 0, 0, 0, -5U, 0, 0, 0}},
    {"borrow",
     "%r {i32 i1} USubb %a %b; %p i32 extractvalue %r 0; %f i1 extractvalue %r 1; %q i32 zext %f; put 0 %p; put 4 %q",
     {3, 5, 0, 0, 5, 5, 0, 0},
     {-2U, 1, 0, 0, 0, 0, 0, 0}},
    {"fields_are_masked_and_end_with_the_word",
     "%u i32 Ubfe %a %b %c; %s i32 Ibfe %a %b %c; %n i32 Bfi %a %b %c %d; put 0 %u; put 4 %s; put 8 %n",
     {36, 40, 0xf9f, 0, 16, 28, 0x9000000a, 1, 32, 4, ones, 7},
     {15, ones, 0xf00, 0, 9, -7U, 0xa0000001, 0, 0, 0, 7, 0}},
    {"scans_of_64_bits",
     std::string(wide) + "%l i32 FirstbitLo %w; %t i32 FirstbitHi %w; %s i32 FirstbitSHi %w; %n i32 Countbits %w;"
                         "put 0 %l; put 4 %t; put 8 %s; put 12 %n",
     {0, 0x110, 0, 0, 0, 0, 0, 0, 0xfffffff0, ones, 0, 0},
     {36, 23, 23, 2, ones, ones, ones, 0, 4, 0, 60, 60}},
    {"scans_of_16_bits",
     "%n i16 trunc %a; %t i32 FirstbitHi %n; %s i32 FirstbitSHi %n; %r i16 Bfrev %n; %z i32 zext %r; put 0 %t; put 4 "
     "%s; put 8 %z",
     {0x1fff0, 0, 0, 0},
     {0, 12, 0x0fff, 0}},
    {"reversal_of_64_bits",
     std::string(wide) + "%r i64 Bfrev %w; put 0 %r i64",
     {1, 6, 0, 0},
     {0x60000000, 0x80000000, 0, 0}},
    {"wide_shifts_and_division",
     std::string(wide) +
         "%n i64 zext %c; %s i64 lshr %w %n; %z i64 zext %d; %q i64 udiv %w %z; put 0 %s i64; put 8 %q i64",
     {0, 8, 64 + 33, 0},
     {4, 0, ones, ones}},
    {"classes_of_floats",
     "%x f32 bitcast %a; %n i1 IsNormal %x; %f i1 IsInf %x; %p i32 zext %n; %q i32 zext %f; put 0 %p; put 4 %q",
     {0x007fffff, 0, 0, 0, 0x80800000, 0, 0, 0, 0xff800000, 0, 0, 0},
     {0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0}},
    {"doubles_saturate",
     "%x f64 MakeDouble %a %b; %s i32 LegacyDoubleToSInt32 %x; %u i32 LegacyDoubleToUInt32 %x; %f f32 "
     "LegacyDoubleToFloat %x;"
     "put 0 %s; put 4 %u; put 8 %f f32",
     {0, 0xc2000000, 0, 0},
     {0x80000000, 0, bits(-8589934592.0F), 0}},
    {"packing",
     "%t i32 Pack4x8 i8:0 %a %b %c %d; %u i32 Pack4x8 i8:1 %a %b %c %d; %s i32 Pack4x8 i8:2 %a %b %c %d;"
     "%r {i32 i32 i32 i32} Unpack4x8 i8:1 %s; %e i32 extractvalue %r 1; put 0 %t; put 4 %u; put 8 %s; put 12 %e",
     {300, -200U, 5, -1U},
     {0xff05382c, 0x000500ff, 0xff05807f, -128U}},
    {"dot_of_halves",
     "%x i16 trunc %a; %h f16 bitcast %x; %r f32 Dot2AddHalf 1.0 %h f16:0x4000 f16:0x4200 %h; put 0 %r f32",
     {0x3800, 0, 0, 0},
     {bits(3.5F), 0, 0, 0}},
    {"precise_is_not_fused",
     "%x f32 bitcast %a; %z f32 bitcast %b; %p f32 fmul %x %x precise; %r f32 fadd %p %z precise; put 0 %r f32",
     {0x3f800800, 0xbf801000, 0, 0},
     {0, 0, 0, 0}},
    {"booleans",
     "%p i1 trunc %a; %q i1 trunc %b; %s i1 add %p %q; %l i1 icmp slt %p %q; %f f32 sitofp %p; %x i32 sext %s; %y i32 "
     "zext %l;"
     "put 0 %x; put 4 %y; put 8 %f f32",
     {3, 2, 0, 0, 1, 1, 0, 0},
     {ones, 1, bits(-1), 0, 0, 0, bits(-1), 0}},
    {"switch_on_64_bits",
     std::string(wide) + "switch %w end i64:1 one i64:0x100000001 two; one:; br end; two:; br end; end:;"
                         "%r i32 phi 5 entry 6 one 7 two; put 0 %r",
     {1, 0, 0, 0, 1, 1, 0, 0, 1, 2, 0, 0},
     {6, 0, 0, 0, 7, 0, 0, 0, 5, 0, 0, 0}},
    {"phis_of_a_block_act_at_once",
     "br loop; loop:; %x i32 phi %a entry %y loop; %y i32 phi %b entry %x loop; %n i32 phi 0 entry %m loop;"
     "%m i32 add %n 1; %go i1 icmp ult %m %c; br %go loop end; end:; put 0 %x; put 4 %y",
     {1, 2, 2, 0, 1, 2, 3, 0},
     {2, 1, 0, 0, 1, 2, 0, 0}},
    {"irreducible_cycle",
     "%odd i1 trunc %a; br %odd left right; left:; %x i32 phi %a entry %v right; %u i32 mul %x 3; br right;"
     "right:; %y i32 phi %a entry %u left; %v i32 add %y 1; %go i1 icmp ult %v 20; br %go left end; end:; put 0 %v",
     {1, 0, 0, 0, 2, 0, 0, 0},
     {40, 0, 0, 0, 31, 0, 0, 0}},
    {"vectors",
     "%v <2 i32> insertelement <2 i32>:{ 7 8 } %a 1; %w <3 i32> shufflevector %v <2 i32>:{ 20 30 } <3 i32>:{ 3 1 0 };"
     "%s <3 i32> add %w <3 i32>:{ 1 2 3 }; %r i32 extractelement %s %b; put 0 %r",
     {40, 0, 0, 0, 40, 1, 0, 0, 40, 2, 0, 0},
     {31, 0, 0, 0, 42, 0, 0, 0, 10, 0, 0, 0}},
    {"tables_of_structures_read_zero_past_their_end",
     "%p *i64 getelementptr [2 {i16 i64}] @table 0 %a 1; %r i64 load %p; put 0 %r i64",
     {1, 0, 0, 0, 2, 0, 0, 0},
     {4, 5, 0, 0, 0, 0, 0, 0},
     "global @table constant [2 {i16 i64}] [2 {i16 i64}]:{ {i16 i64}:zero {i16 i64}:{ i16:3 i64:0x500000004 } }"},
    {"pointers_through_phis",
     "%p *i32 getelementptr [3 i32] @cells 0 0; br loop; loop:; %q *i32 phi %p entry %n loop; %v i32 load %q;"
     "%n *i32 getelementptr i32 %q 1; %go i1 icmp ult %v %a; br %go loop end; end:; store %q %b;"
     "%last *i32 getelementptr i32 %p 2; %r i32 load %last; put 0 %v; put 4 %r",
     {15, 1, 0, 0, 25, 2, 0, 0},
     {20, 30, 0, 0, 30, 2, 0, 0},
     "global @cells static [3 i32] [3 i32]:{ 10 20 30 }"},
    {"functions_are_inlined_at_each_call",
     "%p *i32 alloca; store %p 0; %x i32 call @larger %a %b %p; %y i32 call @larger %x %c %p; %n i32 load %p; put 0 "
     "%y; put 4 %n",
     {1, 9, 3, 0, 1, 2, 3, 0},
     {9, 1, 0, 0, 3, 2, 0, 0},
     "function @larger i32 ( %x i32 %y i32 %count *i32 ); %l i1 icmp ult %x %y; br %l second first; first:; ret %x;"
     "second:; %n i32 load %count; %m i32 add %n 1; store %count %m; ret %y"},
    {"groupshared_halves",
     "%p *i16 getelementptr [8 i16] @halves 0 %i; %h i16 trunc %a; store %p %h; BarrierByMemoryType 2 3;"
     "%j i32 xor %i 1; %q *i16 getelementptr [8 i16] @halves 0 %j; %v i16 load %q; %r i32 zext %v; put 0 %r",
     {0x10005, 0, 0, 0, 6, 0, 0, 0},
     {6, 0, 0, 0, 5, 0, 0, 0},
     "global @halves shared [8 i16]"},
    {"groupshared_atomics_of_64_bits",
     std::string(wide) +
         "store @sum i64:0; Barrier 9; %old i64 atomicrmw add @sum %w; Barrier 9; %r i64 load @sum; put 0 %r i64",
     {ones, 1, 0, 0, 2, 3, 0, 0},
     {1, 5, 0, 0, 1, 5, 0, 0},
     "global @sum shared i64"},
};

class DxilOperation : public testing::TestWithParam<Case> {};

TEST_P(DxilOperation, GivesDirect3DsValues) {
    const Case& tested = GetParam();
    NEEDS(gpu().v10.shaderInt64 && gpu().v10.shaderFloat64 && gpu().v12.shaderFloat16 &&
          gpu().v12.shaderSharedInt64Atomics);
    EXPECT_EQ((Compute{tested.body, tested.before}.run(tested.inputs)), tested.expected);
}

INSTANTIATE_TEST_SUITE_P(, DxilOperation, testing::ValuesIn(cases), [](const auto& each) { return each.param.name; });

TEST(DxilFloats, MinimumPrecisionIsComputedIn32Bits) {
    const Compute halves{
        .body = "%x f32 bitcast %a; %h f16 fptrunc %x; %s f16 fadd %h f16:0x3e00; %r f32 fpext %s; put 0 %r f32",
        .native_16_bits = false};
    EXPECT_EQ(halves.run({bits(100000)}), Words{bits(100001.5F)});
}

TEST(DxilFloats, HalvesRoundTowardZero) {
    const Compute halves{.body = "%x f32 bitcast %a; %r i32 LegacyF32ToF16 %x; put 0 %r", .threads = "2 1 1"};
    Job job;
    job.shader(Stage::compute, halves.code());
    job.storage(0, 128, blob<float>({1.0009F, 0, 0, 0, 70000, 0, 0, 0}));
    const Buffer out = job.storage(0, 256, Blob(20));
    job.dispatch();
    EXPECT_EQ(out.read<uint32_t>(), (Words{0x3c00, 0, 0, 0, 0x7bff}));
}

TEST(DxilFloats, DenormalsAreFlushedWhereTheFunctionAsks) {
    const Compute product{.body = "%x f32 bitcast %a; %y f32 bitcast %b; %r f32 fmul %x %y; put 0 %r f32",
                          .attribute = "fp32-denorm-mode=ftz"};
    EXPECT_EQ(product.run({0x00400000, bits(4)}), (Words{0, 0}));
}

}  // namespace
}  // namespace dragoman::test
