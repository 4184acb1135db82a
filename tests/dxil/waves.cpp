// Which lanes take part in wave and quad operations.
#include "shaders.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::Each;

// The word of each thread's four.
Words column(const Words& words, size_t which) {
    Words result;
    for (size_t at = which; at < words.size(); at += 4) result.push_back(words[at]);
    return result;
}

// The pixels of the first quad, which one triangle covers, run the body. Each has 16 bytes to put its results in.
Words draw_quad(const std::string& body, const std::optional<Host>& host = {}) {
    Job job;
    job.shader(Stage::vertex, glsl(Stage::vertex, R"(
        void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 1 : -1, gl_VertexIndex == 2 ? 1 : -1, 0, 1); })"));
    const Blob code = pixel_shader(R"(
        %either i32 or %x %y; %inside i1 icmp ult %either 2; br %inside quad outside; outside:; ret
        quad:; %row i32 shl %y 1; %i i32 add %row %x; %base i32 shl %i 4;)" +
                                   body);
    job.shader(Stage::fragment, host ? blob(translate(code, *host).spirv) : code);
    const Buffer out = job.storage(0, 256, Blob(64));
    job.target({.extent = {8, 8, 1}});
    job.draw();
    return out.read<uint32_t>();
}

TEST(DxilWaves, AnOperationOnABreakPathStaysInItsLoop) {
    const Compute by_key{.body = R"(
        %zero *i32 getelementptr [1 i32] @dx.break.cond 0 0; %held i32 load %zero; %always i1 icmp eq %held 0
        br loop
        loop:; %first i32 WaveReadLaneFirst %a; %mine i1 icmp eq %first %a; br %mine turn again
        turn:; %sum i32 WaveActiveOp %b i8:0 i8:1; put 0 %sum; br %always end again
        again:; br loop
        end:)",
                         .before = "global @dx.break.cond constant [1 i32] [1 i32]:zero",
                         .threads = "4 1 1"};
    EXPECT_EQ(column(by_key.run({7, 1, 0, 0, 8, 10, 0, 0, 7, 100, 0, 0, 8, 1000, 0, 0}), 0),
              (Words{101, 1010, 101, 1010}));
}

TEST(DxilWaves, PrefixesStayWithinTheirPartition) {
    // Without it a driver need not rejoin the lanes between one loop and the next, and lavapipe 22 gets this wrong.
    NEEDS(gpu().has("VK_KHR_shader_maximal_reconvergence"));
    const Compute partitions{.body = R"(
        %mask {i32 i32 i32 i32} WaveMatch %a; %m i32 extractvalue %mask 0
        %product i32 WaveMultiPrefixOp %b %m 0 0 0 i8:4 i8:1; %count i32 WaveMultiPrefixBitCount i1:1 %m 0 0 0
        put 0 %m; put 4 %product; put 8 %count)",
                             .threads = "4 1 1"};
    EXPECT_EQ(partitions.run({7, 2, 0, 0, 8, 3, 0, 0, 7, 5, 0, 0, 7, 11, 0, 0}),
              (Words{13, 1, 0, 0, 2, 1, 0, 0, 13, 2, 1, 0, 13, 10, 2, 0}));
}

TEST(DxilWaves, AWaveHasTheSizeThatTheShaderStates) {
    constexpr uint32_t threads = 45;
    for (const auto& [properties, lanes] :
         {std::pair("11 { 4 }", 4U), {"11 { 32 }", 32}, {"11 { 128 }", 128}, {"23 { 16 16 0 }", 16}}) {
        // The odd threads count their wave's lanes, add them up, and give the sum so far as a float.
        const Compute odd{.body = R"(
            %low i32 and %a 1; %odd i1 icmp ne %low 0; br %odd sum end
            sum:; %count i32 WaveGetLaneCount; %total i32 WaveActiveOp %a i8:0 i8:1; %real f32 uitofp %a
            %before f32 WavePrefixOp %real i8:0 i8:0; %below i32 WavePrefixBitCount i1:1
            put 0 %count; put 4 %total; put 8 %before; put 12 %below; br end
            end:)",
                          .threads = "9 5 1",
                          .properties = properties};
        Words input(size_t{4} * threads);
        Words expected = input;
        for (size_t thread = 1; thread < threads; thread += 2) {
            uint32_t total = 0;
            for (size_t other = thread / lanes * lanes + 1; other < threads && other / lanes == thread / lanes;
                 other += 2) {
                if (other == thread) expected[4 * thread + 2] = bits(static_cast<float>(total));
                total += static_cast<uint32_t>(other);
            }
            input[4 * thread] = static_cast<uint32_t>(thread);
            expected[4 * thread] = lanes;
            expected[4 * thread + 1] = total;
            expected[4 * thread + 3] = static_cast<uint32_t>(thread) % lanes / 2;
        }
        EXPECT_EQ(odd.run(input), expected) << properties;
    }
    EXPECT_THAT(refusal(Compute{.properties = "11 { 24 }"}.code()), testing::HasSubstr("a wave size is 24"));
}

TEST(DxilWaves, ARangeOfSizesGivesTheNearestToTheHosts) {
    const Compute counts{.body = "%count i32 WaveGetLaneCount; put 0 %count", .properties = "23 { 16 64 0 }"};
    EXPECT_EQ(counts.run({0}), Words{std::clamp(gpu().subgroup_size, 16U, 64U)});
}

TEST(DxilWaves, QuadsOfAComputeShaderAreSquare) {
    const Compute squares{.body = R"(
        %below i32 QuadOp %i i8:1; %f f32 uitofp %i; %square f32 fmul %f %f
        %fine f32 DerivFineX %square; %coarse f32 DerivCoarseY %square; %p i32 fptoui %fine; %q i32 fptoui %coarse
        %is i1 icmp eq %i 6; %any i1 QuadVote %is i8:0; %v i32 zext %any
        put 0 %below; put 4 %p; put 8 %q; put 12 %v)",
                          .threads = "4 2 1"};
    const Words results = squares.run(Words(32));
    EXPECT_EQ(column(results, 0), (Words{4, 5, 6, 7, 0, 1, 2, 3}));
    EXPECT_EQ(column(results, 1), (Words{1, 1, 5, 5, 9, 9, 13, 13}));
    EXPECT_EQ(column(results, 2), (Words{16, 16, 32, 32, 16, 16, 32, 32}));
    EXPECT_EQ(column(results, 3), (Words{0, 0, 1, 1, 0, 0, 1, 1}));
}

TEST(DxilWaves, ADiscardedLaneFeedsDerivativesAndStoresNothing) {
    const Words results = draw_quad(R"(
        %gone i1 icmp eq %i 1; Discard %gone
        %f f32 uitofp %i; %square f32 fmul %f %f; %step f32 DerivFineX %square; %r i32 fptoui %step; put 0 %r)");
    EXPECT_EQ(column(results, 0), (Words{1, 0, 5, 5}));
}

TEST(DxilWaves, HelpersTakeNoPart) {
    const Words results = draw_quad(R"(
        %gone i1 icmp eq %i 0; Discard %gone; %n i32 add %i 10
        %sum i32 WaveActiveOp %n i8:0 i8:1; %first i32 WaveReadLaneFirst %n; %count i32 WaveAllBitCount i1:1
        %lead i1 WaveIsFirstLane; %l i32 zext %lead; put 0 %sum; put 4 %first; put 8 %count; put 12 %l)");
    EXPECT_EQ(results, (Words{0, 0, 0, 0, 36, 11, 3, 1, 36, 11, 3, 0, 36, 11, 3, 0}));
}

// No other lane has the helper's key, so it is left alone in the loop.
TEST(DxilWaves, AWaterfallLoopEndsForHelpers) {
    const Words results = draw_quad(R"(
        %gone i1 icmp eq %i 0; Discard %gone; br loop
        loop:; %round i32 phi 1 quad %next loop; %next i32 add %round 1
        %first i32 WaveReadLaneFirst %i; %mine i1 icmp eq %first %i; br %mine end loop
        end:; %across i32 QuadOp %round i8:0; put 0 %round; put 4 %across)");
    EXPECT_EQ(column(results, 0), (Words{0, 1, 2, 3}));
    EXPECT_THAT(results[5], testing::AnyOf(4U, 0U)) << "the helper leaves in round 4, unless the driver stops it";
}

TEST(DxilWaves, AHelperLeavesALoopThatRetriesAnAtomic) {
    const Words results = draw_quad(R"(
        %gone i1 icmp eq %i 0; Discard %gone; br loop
        loop:; %round i32 phi 1 quad %next loop; %next i32 add %round 1; %expected i32 sub 3 %round
        %old i32 AtomicCompareExchange %out %base i32:undef i32:undef %expected 9
        %done i1 icmp eq %old %expected; br %done end loop
        end:; %across i32 QuadOp %round i8:0; put 4 %across)");
    EXPECT_EQ(results, (Words{0, 0, 0, 0, 9, 1, 0, 0, 9, 3, 0, 0, 9, 3, 0, 0}));
}

TEST(DxilWaves, AQuadIsTheWaveWherePixelsHaveNoSubgroups) {
    Host host = host_of(gpu());
    host.subgroup_stages = 1U << static_cast<unsigned>(Stage::compute);
    // All 32 bits cross the quad, NaNs' too.
    const auto word = [](uint32_t lane) { return 0xffc00001 + 0x7654321 * lane; };
    const Words moved = draw_quad(R"(
        %step i32 mul %i 124076833; %n i32 add %step 4290772993
        %across i32 QuadOp %n i8:0; %diagonal i32 QuadOp %n i8:2; %third i32 QuadReadLaneAt %n 2
        %back i32 sub 3 %i; %chosen i32 WaveReadLaneAt %n %back; put 0 %across; put 4 %diagonal; put 8 %third; put 12 %chosen)",
                                  host);
    for (uint32_t lane = 0; lane < 4; ++lane)
        EXPECT_THAT(std::span(moved).subspan(4 * lane, 4),
                    testing::ElementsAre(word(lane ^ 1), word(lane ^ 3), word(2), word(3 - lane)));

    // Lane 0 is a helper, and lane 2 takes another way.
    const Words summed = draw_quad(R"(
        %gone i1 icmp eq %i 0; Discard %gone; %n i32 add %i 10; %apart i1 icmp eq %i 2; br %apart end together
        together:; %sum i32 WaveActiveOp %n i8:0 i8:1; %before i32 WavePrefixOp %n i8:0 i8:1
        %first i32 WaveReadLaneFirst %n; %count i32 WaveAllBitCount i1:1
        put 0 %sum; put 4 %before; put 8 %first; put 12 %count; br end
        end:;)",
                                   host);
    EXPECT_EQ(summed, (Words{0, 0, 0, 0, 24, 0, 11, 2, 0, 0, 0, 0, 24, 11, 11, 2}));

    const Words rounds = draw_quad(R"(
        br loop; loop:; %round i32 phi 1 quad %next loop; %next i32 add %round 1
        %first i32 WaveReadLaneFirst %i; %mine i1 icmp eq %first %i; br %mine end loop
        end:; %across i32 QuadOp %round i8:0; put 0 %round; put 4 %across)",
                                   host);
    EXPECT_EQ(rounds, (Words{1, 2, 0, 0, 2, 1, 0, 0, 3, 4, 0, 0, 4, 3, 0, 0}));
}

Words run_for(const Compute& compute, const Host& host, size_t threads) {
    Job job;
    job.shader(Stage::compute, blob(translate(compute.code(), host).spirv));
    job.storage(0, 128, Blob(16 * threads));
    const Buffer out = job.storage(0, 256, Blob(16 * threads));
    job.dispatch();
    return out.read<uint32_t>();
}

TEST(DxilWaves, ShufflesStandInForQuadOperations) {
    Host host = host_of(gpu());
    host.features.remove(Feature::VK_SUBGROUP_FEATURE_QUAD_BIT);
    const Words results =
        run_for({.body = "%p i32 QuadOp %i i8:1; %q i32 QuadReadLaneAt %i 3; put 0 %p; put 4 %q"}, host, 8);
    EXPECT_EQ(column(results, 0), (Words{2, 3, 0, 1, 6, 7, 4, 5}));
    EXPECT_EQ(column(results, 1), (Words{3, 3, 3, 3, 7, 7, 7, 7}));
}

// A driver with several sizes may report another than it runs.
TEST(DxilWaves, TheCountOfLanesIsThatOfTheWavesThatRun) {
    const Compute counts{.body = "%count i32 WaveGetLaneCount; put 0 %count", .threads = "70 1 1"};
    Host host{.subgroup_size = 32, .min_subgroup_size = 8, .max_subgroup_size = 32};
    const Reflection asked = translate(counts.code(), host).entry_points[0];
    EXPECT_EQ(asked.waves.subgroup_size, 32U);
    EXPECT_TRUE(asked.features.has(Feature::subgroupSizeControl));

    // Where no size can be asked for, the shader looks at its lanes.
    host.features.remove(Feature::subgroupSizeControl);
    EXPECT_TRUE(translate(counts.code(), host).entry_points[0].features.has(Feature::VK_SUBGROUP_FEATURE_BALLOT_BIT));
    EXPECT_THAT(column(run_for(counts, host, 70), 0), Each(gpu().subgroup_size));
}

// However many vertices share a wave, these hold.
TEST(DxilWaves, AVertexShaderHasWavesOnAnyHost) {
    NEEDS(gpu().v10.vertexPipelineStoresAndAtomics);
    Job job;
    job.shader(Stage::vertex,
               shader(ShaderKind::vertex,
                      R"(
        function @main void ( )
        %out Handle CreateHandle i8:1 0 0 i1:0; %i i32 LoadInput 0 0 i8:0 i32:undef; %base i32 shl %i 2
        %sum i32 WaveActiveOp 5 i8:0 i8:1; %count i32 WaveAllBitCount i1:1; %each i32 udiv %sum %count
        %before i32 WavePrefixOp 1 i8:0 i8:1; %lanes i32 WavePrefixBitCount i1:1; %zero i32 sub %before %lanes
        %r i32 add %each %zero; put 0 %r; ret
        )" + resources("", uav(0)) +
                          fmt::format(R"(meta dx.entryPoints {{ @main "main" {{ {} null null }} null null }})",
                                      signature({{"SV_VertexID", 1, type_uint, 1}}))));
    job.shader(Stage::fragment, glsl(Stage::fragment, "layout(location = 0) out vec4 c; void main() { c = vec4(0); }"));
    const Buffer out = job.storage(0, 256, Blob(12));
    job.target();
    job.draw();
    EXPECT_THAT(out.read<uint32_t>(), Each(5U));
}

}  // namespace
}  // namespace dragoman::test
