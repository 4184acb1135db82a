// Attributes on their way from stage to stage: fixed-function ones, a patch's, interpolation, viewports and feedback.
#include <nlohmann/json.hpp>

#include "cache/files.hpp"
#include "graphics.hpp"
#include "translate/translate.hpp"

namespace dragoman::maxwell {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;
using Fields = std::initializer_list<std::pair<uint32_t, uint32_t>>;

constexpr std::pair<uint32_t, uint32_t> position{writes(0x70), 15};
// R0 to R3 become 1, 2, 3 and 4, and R11 the vertex's number as a float.
constexpr std::string_view counting =
    "MOV32I R0, 0x3f800000; FADD R1, R0, R0; FADD R2, R1, R0; FADD R3, R2, R0; I2F.F32.U32 R11, R8;";
// R8 becomes w.
constexpr std::string_view find_w = "IPA.PASS R8, a[0x7c], RZ; MUFU.RCP R8, R8;";

Blob vertex(Fields fields, std::string_view text, std::string_view keys = "") {
    return shader(Stage::vertex, keys,
                  with_header(Stage::vertex, fields, fmt::format("{} {} {} EXIT;", covering, counting, text)));
}

Blob fragment(Fields fields, std::string_view text, std::string_view keys = "") {
    return shader(Stage::fragment, keys,
                  with_header(Stage::fragment, fields, fmt::format("{} {} EXIT;", find_w, text)));
}

std::vector<float> pixel(const Blob& first, const Blob& last) {
    test::Job job;
    job.shader(Stage::vertex, first);
    job.shader(Stage::fragment, last);
    return drawn(job);
}

auto is_about(std::vector<float> values) { return Pointwise(FloatNear(1e-4F), values); }

TEST(MaxwellAttributes, FixedFunctionOnesReachTheFragmentShader) {
    const Blob first =
        vertex({position, {writes(0x80), 1}, {writes(0x290), 3}, {writes(0x2e8), 1}, {writes(0x390), 15}},
               "AST a[0x80], R3; AST.64 a[0x290], R0; AST a[0x2e8], R2; AST.128 a[0x390], R0;");
    const Fields inputs{own_colours, colour_0, {192, 2}, {456, 0xaa}, {474, 1}, {480, 0xaa}, {552, 0xff}};
    EXPECT_THAT(pixel(first, fragment(inputs,
                                      "IPA.SC R0, a[0x294], R8; IPA R1, a[0x2e8], R8;"
                                      "IPA.PASS R2, a[0x39c], RZ; IPA R3, a[0x80], R8;")),
                is_about({2, 3, 4, 4}));
    // What nothing wrote, and an index that is only known at run time.
    EXPECT_THAT(pixel(first, fragment(inputs,
                                      "IPA R0, a[0x29c], R8; IPA R1, a[0x300], R8; IPA R2, a[0x30c], R8;"
                                      "F2I.U32.F32 R4, R8; ISCADD R4, R4, 0x394, 2; IPA.IDX.PASS R3, a[R4], RZ, PT;")),
                is_about({1, 0, 1, 3}));
}

TEST(MaxwellAttributes, FixedFunctionOnesPassThroughAGeometryShader) {
    NEEDS(test::gpu().v10.geometryShader);
    test::Job job;
    job.attribute(19, VK_FORMAT_R32_SFLOAT, test::blob({7.0F, 7.0F, 7.0F}));
    job.shader(Stage::vertex, vertex({position, {writes(0x2e8), 1}}, "ALD R0, a[0x300]; AST a[0x2e8], R0;",
                                     R"("locations": [{"address": 744, "location": 1}])"));
    job.shader(Stage::geometry, shader(Stage::geometry, R"("locations": [{"address": 744, "location": 1}])",
                                       with_header(Stage::geometry, {{24, 1}, {reads(0x2e8), 1}}, "EXIT;")));
    job.shader(Stage::fragment, test::glsl(Stage::fragment,
                                           "layout(location = 1) in float v; layout(location = 0) out vec4 c;"
                                           "void main() { c = vec4(v); }"));
    EXPECT_THAT(drawn(job), is_about({7, 7, 7, 7}));
}

TEST(MaxwellAttributes, ColoursFollowTheFaceAndTheShadeModel) {
    const auto red = [](std::string_view flip, std::string_view keys) {
        return pixel(vertex({position, {writes(0x280), 1}, {writes(0x2a0), 1}},
                            fmt::format("{} AST a[0x280], R11; FADD R11, R11, 8; AST a[0x2a0], R11;", flip)),
                     fragment({own_colours, colour_0, {448, 2}}, "IPA.SC R0, a[0x280], R8;", keys))[0];
    };
    const std::string_view flip = "AST a[0x70], R5; AST a[0x74], R4;";
    EXPECT_NEAR(red("", ""), 0.75F, 1e-4F);
    EXPECT_NEAR(red("", R"("two_sided": true)"), 8.75F, 1e-4F);
    EXPECT_NEAR(red(flip, R"("two_sided": true)"), 0.75F, 1e-4F);
    EXPECT_EQ(red("", R"("two_sided": true, "flat_colours": true)"), 8);
}

TEST(MaxwellAttributes, TwoAtOneLocationAreRefused) {
    EXPECT_THAT(test::refusal(
                    vertex({position, {writes(0x200), 1}, {writes(0x280), 1}}, "AST a[0x200], R0; AST a[0x280], R0;")),
                AllOf(HasSubstr("meet at Location 24"), HasSubstr("\"locations\"")));
}

TEST(MaxwellAttributes, EachComponentHasItsOwnInterpolation) {
    // The second vertex has w = 2, and the others 1.
    const Blob first = vertex({position, {writes(0x80), 15}},
                              "@P0 FADD R4, R4, R4; @P0 FADD R5, R5, R5; @P0 FADD R7, R7, R7; AST.128 a[0x70], R4;"
                              "SEL R0, R3, R0, P0; MOV R1, R0; MOV R2, R0; MOV R3, R0; AST.128 a[0x80], R0;");
    EXPECT_THAT(pixel(first, fragment({own_colours, colour_0, {192, 0b11'10'10'01}},
                                      "IPA.CONSTANT R0, a[0x80], RZ; IPA R1, a[0x84], R8; IPA R2, a[0x88], R8;"
                                      "IPA.PASS R3, a[0x8c], RZ;")),
                is_about({1, 1.25F / 0.875F, 1.25F / 0.875F, 1.75F}));
}

TEST(MaxwellAttributes, AnOffsetHasTwelveBits) {
    NEEDS(test::gpu().v10.sampleRateShading && test::gpu().v10.shaderClipDistance);
    // A quarter of a pixel right and up, where x and the depth run from 0 to 1 over two pixels and the distance is x
    // + 1.
    const Blob first =
        vertex({position, {writes(0x80), 1}, {writes(0x2c0), 1}},
               "SEL R6, R0, RZ, P0; AST a[0x78], R6; AST a[0x80], R6; FADD R6, R6, 1; AST a[0x2c0], R6;");
    EXPECT_THAT(
        pixel(
            first,
            fragment({own_colours, colour_0, {192, 3}, {464, 1}},
                     "MOV32I R9, 0x5c00a400; IPA.PASS.OFFSET R0, a[0x80], RZ, R9; IPA.PASS.OFFSET R1, a[0x74], RZ, R9;"
                     "IPA.PASS.OFFSET R2, a[0x78], RZ, R9; IPA.PASS.OFFSET R3, a[0x2c0], RZ, R9;")),
        is_about({0.375F, 0.25F, 0.375F, 1.375F}));
}

TEST(MaxwellAttributes, APatchHasDataRightAfterItsLevels) {
    NEEDS(test::gpu().v10.tessellationShader);
    test::Job job;
    job.shader(Stage::vertex, vertex({position}, ""));
    job.shader(
        Stage::tess_control,
        shader(Stage::tess_control, "",
               with_header(Stage::tess_control, {{56, 9}, {88, 1}, {writes(0x280), 1}},
                           fmt::format(R"({} MOV R4, R0; MOV R5, R0; AST.P.64 a[RZ], R4; AST.P.64 a[8], R4; MOV R6, R1;
                                                 MOV R7, R2; AST.P.128 a[0x10], R4; AST.P a[0x20], R3; AST a[0x280], R0; EXIT;)",
                                       counting))));
    job.shader(
        Stage::tess_eval,
        shader(Stage::tess_eval, R"("tessellation": {"domain": "quads", "spacing": "equal", "output": "ccw"})",
               with_header(Stage::tess_eval, {{reads(0x280), 1}, {writes(0x70), 0xff}},
                           R"(ALD.O.64 R4, a[0x2f0]; MOV32I R9, 0xbf800000; FFMA R4, R4, 2, R9; FFMA R5, R5, 2, R9;
                                     AST.64 a[0x70], R4; ALD R8, a[0x60]; ALD.P.64 R0, a[R8+0x18]; ALD.P R2, a[0x20];
                                     ALD R3, a[0x280]; AST.128 a[0x80], R0; EXIT;)")));
    job.shader(Stage::fragment, showing_location_0());
    EXPECT_THAT(drawn(job, {.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST}), is_about({2, 3, 4, 1}));
}

TEST(MaxwellAttributes, AnArrayCanFillMostOfAPatch) {
    NEEDS(test::gpu().v10.tessellationShader);
    // Element 15 of 20 lies at the Location that the two words after the levels have in a smaller patch.
    test::Job job;
    job.shader(Stage::vertex, vertex({position}, ""));
    job.shader(Stage::tess_control,
               shader(Stage::tess_control, "",
                      with_header(Stage::tess_control, {{56, 88}, {88, 1}},
                                  fmt::format(R"({} MOV R4, R0; MOV R5, R0; AST.P.64 a[RZ], R4; AST.P.64 a[8], R4;
                                      AST.P.64 a[0x10], R4; ALD R8, a[0x60]; IADD R8, R8, 15; SHL R8, R8, 4;
                                      AST.P.128 a[R8+0x20], R0; EXIT;)",
                                              counting))));
    job.shader(
        Stage::tess_eval,
        shader(Stage::tess_eval, R"("tessellation": {"domain": "quads", "spacing": "equal", "output": "ccw"})",
               with_header(Stage::tess_eval, {{writes(0x70), 0xff}},
                           R"(ALD.O.64 R4, a[0x2f0]; MOV32I R9, 0xbf800000; FFMA R4, R4, 2, R9; FFMA R5, R5, 2, R9;
                              AST.64 a[0x70], R4; ALD.P.128 R0, a[0x110]; AST.128 a[0x80], R0; EXIT;)")));
    job.shader(Stage::fragment, showing_location_0());
    EXPECT_THAT(drawn(job, {.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST}), is_about({1, 2, 3, 4}));
}

TEST(MaxwellAttributes, AGenericOneCanMoveButNotAsAVertexAttribute) {
    test::Job job;
    job.attribute(3, VK_FORMAT_R32_SFLOAT, test::blob({7.0F, 7.0F, 7.0F}));
    job.shader(Stage::vertex, vertex({position, {writes(0xb0), 1}}, "ALD R0, a[0xb0]; AST a[0xb0], R0;",
                                     R"("locations": [{"address": 176, "location": 0}])"));
    job.shader(Stage::fragment, showing_location_0());
    EXPECT_THAT(drawn(job), is_about({7, 0, 0, 1}));
}

TEST(MaxwellAttributes, AVertexShaderChoosesTheLayer) {
    NEEDS(test::gpu().v12.shaderOutputLayer);
    test::Job job;
    job.shader(Stage::vertex, vertex({position, {writes(0x64), 1}, {writes(0x80), 15}},
                                     "AST.128 a[0x80], R0; MOV R0, 1; AST a[0x64], R0;"));
    job.shader(Stage::fragment, showing_location_0());
    EXPECT_THAT(drawn(job, {}, {.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 2}), is_about({0, 0, 0, 0, 1, 2, 3, 4}));
}

// Each of three viewports is one pixel. Gives which of them were drawn, a bit each.
uint32_t viewports_drawn(test::Job& job, uint32_t instance) {
    const std::array<VkViewport, 3> viewports{{{0, 0, 1, 1, 0, 1}, {1, 0, 1, 1, 0, 1}, {2, 0, 1, 1, 0, 1}}};
    const std::array<VkRect2D, 3> scissors{{{{0, 0}, {1, 1}}, {{1, 0}, {1, 1}}, {{2, 0}, {1, 1}}}};
    const VkPipelineViewportStateCreateInfo state{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 3, viewports.data(), 3, scissors.data()};
    job.create_graphics = [&](VkGraphicsPipelineCreateInfo& info) {
        info.pViewportState = &state;
        VkPipeline pipeline{};
        test::gpu().check(vkCreateGraphicsPipelines(test::gpu().device, {}, 1, &info, nullptr, &pipeline));
        return pipeline;
    };
    job.shader(Stage::fragment, fragment({own_colours, colour_0}, "MOV32I R0, 0x3f800000;"));
    const std::vector<float> texels = drawn(job, {.first_instance = instance}, {.extent{3, 1, 1}});
    return static_cast<uint32_t>(texels[0] + 2 * texels[4] + 4 * texels[8]);
}

constexpr std::string_view instance_in_bank = R"("builtins": [{"name": "base_instance", "bank": 3, "offset": 0}])";

TEST(MaxwellViewports, AMaskOfOneBitOrNoneIsExact) {
    NEEDS(test::gpu().v10.multiViewport && test::gpu().v12.shaderOutputViewportIndex);
    const auto drawn_with = [](std::string_view mask, uint32_t instance) {
        test::Job job;
        job.shader(Stage::vertex,
                   vertex({position, {writes(0x3a0), 1}}, fmt::format("{} AST a[0x3a0], R0;", mask), instance_in_bank));
        return viewports_drawn(job, instance);
    };
    EXPECT_EQ(drawn_with("MOV R0, RZ;", 0), 0U);
    EXPECT_EQ(drawn_with("MOV R0, 4;", 0), 4U);
    for (const uint32_t instance : {0U, 1U, 16U})
        EXPECT_EQ(drawn_with("MOV R0, 1; SHL R0, R0, c[3][0];", instance), 1U << instance & 7);
    EXPECT_THAT(test::refusal(vertex({position, {writes(0x3a0), 1}}, "AST a[0x3a0], R8;")),
                AllOf(HasSubstr("AST a[0x3a0]"), HasSubstr("several bits")));
}

TEST(MaxwellViewports, APassthroughShaderReachesSeveral) {
    NEEDS(test::gpu().v10.multiViewport && test::gpu().v10.geometryShader);
    for (const uint32_t mask : {0U, 5U, 6U}) {
        test::Job job;
        job.shader(Stage::vertex,
                   vertex({position, {writes(0x80), 1}}, "MOV R0, c[3][0]; AST a[0x80], R0;", instance_in_bank));
        job.shader(Stage::geometry, shader(Stage::geometry, "",
                                           with_header(Stage::geometry, {{24, 1}, {writes(0x3a0), 1}},
                                                       "ALD R0, a[0x80]; AST a[0x3a0], R0; EXIT;")));
        EXPECT_EQ(viewports_drawn(job, mask), mask);
    }
}

TEST(MaxwellFeedback, TakesLocationsThatTheDeviceHas) {
    const Blob code = vertex({position, {writes(0x80), 0xff}}, "AST.128 a[0x80], R0;", R"("transform_feedback": [
        {"address": 112, "components": 4, "buffer": 0, "offset": 0, "stride": 64},
        {"address": 128, "components": 6, "buffer": 0, "offset": 16, "stride": 64}])");
    Host host;
    host.limits[Limit::maxVertexOutputComponents] = 64;
    std::vector<uint32_t> locations;
    const Translation translation = translate(code, host);
    for (const auto& output : translation.entry_points[0].outputs) locations.push_back(output.location);
    EXPECT_THAT(locations, testing::UnorderedElementsAre(0, 1, 12, 13));
}

TEST(MaxwellFeedback, StreamsAreThoseThatTheCodeEmitsTo) {
    const Blob code =
        with_header(Stage::geometry, {{28, 15}, {120, 1}, {128, 1}, position}, "OUT.EMIT RZ, RZ, RZ; EXIT;");
    const Translation translation = translate(shader(Stage::geometry, "", code), {});
    EXPECT_FALSE(translation.entry_points[0].features.has(Feature::geometryStreams));
}

// It writes -1 and 3 to distances 1 and 2, of which none is enabled.
Blob with_off_distances() {
    return vertex({position, {writes(0x2c0), 6}}, "AST a[0x2c4], R9; AST a[0x2c8], R10;", R"("clip_distances": 0)");
}

TEST(MaxwellDistances, TheCommandSaysWhereThoseThatAreOffGo) {
    const test::Folder folder;
    write_file(folder / "vertex", with_off_distances());
    const auto info = nlohmann::json::parse(test::run_command({"info", "--json", folder / "vertex"}).text);
    const std::string keys = R"("off_distances": )" + info["entry_points"][0].at("off_distances").dump();
    EXPECT_THAT(pixel(with_off_distances(),
                      fragment({own_colours, colour_0, {464, 6}},
                               "IPA R0, a[0x2c4], R8; IPA R1, a[0x2c8], R8; MOV R2, RZ; MOV R3, RZ;", keys)),
                is_about({-1, 3, 0, 0}));
}

TEST(MaxwellDistances, OneThatIsOffIsNotTheAttributeWhoseLocationItTakes) {
    const uint32_t taken = translate(with_off_distances(), {}).entry_points[0].off_distances.locations[0];
    const std::string text = fmt::format("IPA R0, a[{:#x}], R8; IPA R1, a[{:#x}], R8; MOV R2, RZ; MOV R3, RZ;",
                                         0x84 + 16 * taken, 0x88 + 16 * taken);
    EXPECT_THAT(pixel(with_off_distances(), fragment({own_colours, colour_0, {194 + 8 * taken, 0b10'10}}, text)),
                Each(0));
}

// Each answer is part of a variant's key, so a needless question makes needless variants.
TEST(MaxwellDistances, OnlyAShaderThatHasThemAsksWhichCull) {
    const auto questions = [](Fields fields) {
        std::vector<std::string> asked;
        const auto oracle = [&](std::string_view key, std::string_view question) {
            if (key == "cull_from") asked.emplace_back(question);
            return std::string();
        };
        translate(fragment(fields, "", R"("by_use": true)"), {}, {.oracle = oracle});
        return asked;
    };
    constexpr std::pair<uint32_t, uint32_t> reads_distance_4{468, 1};
    EXPECT_THAT(questions({colour_0}), testing::IsEmpty());
    EXPECT_THAT(questions({colour_0, reads_distance_4}), ElementsAre(HasSubstr(R"("mask":16)")));
}

}  // namespace
}  // namespace dragoman::maxwell
