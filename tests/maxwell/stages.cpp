// The graphics stages, and the envelope's keys for them.
#include "graphics.hpp"

namespace dragoman::maxwell {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;

std::vector<float> fragment(std::string_view keys, std::string_view text, uint32_t width = 1) {
    test::Job job;
    job.shader(Stage::fragment,
               shader(Stage::fragment, keys, with_header(Stage::fragment, {own_colours, colour_0, {192, 0xaa}}, text)));
    return drawn(job, {}, {.extent{width, 1, 1}});
}

TEST(MaxwellStages, ConvertsAPixelsPlaceToIntegers) {
    const std::string_view text = R"(IPA.PASS R4, a[0x70], RZ; F2I.S32.F32.TRUNC R0, R4; F2I.U32.F32.CEIL R1, R4;
        F2I.U32.F32.TRUNC R2, -R4; F2I.S32.F32.FLOOR R3, -R4;
        I2F.F32.S32 R0, R0; I2F.F32.S32 R1, R1; I2F.F32.S32 R2, R2; I2F.F32.S32 R3, R3; EXIT;)";
    EXPECT_THAT(fragment("", text, 2), ElementsAre(0, 1, 0, -1, 1, 2, 0, -2));
}

TEST(MaxwellStages, RefusesToReadLanesThatANarrowHostCannotHave) {
    NEEDS(test::gpu().subgroup_size <= 16);
    const std::string text = "IPA.PASS R4, a[0x70], RZ; SHFL.BFLY PT, R0, R4, 16, 0x1f;";
    EXPECT_THAT(test::refusal(shader(Stage::fragment, "",
                                     with_header(Stage::fragment, {own_colours, colour_0, {188, 15}}, text + "EXIT;"))),
                testing::AllOf(HasSubstr("SHFL.BFLY"), HasSubstr("needs a full wave of 32 lanes")));
}

TEST(MaxwellStages, VertexARunsBeforeVertexB) {
    Blob code = with_header(Stage::vertex, {{writes(0x80), 3}},
                            "ALD.O R0, a[0x7c]; FADD R0, R0, R0; MOV32I R1, 0x40400000; AST.64 a[0x80], R0; EXIT;");
    const size_t start = code.size();
    const Blob first = with_header(Stage::vertex, {{writes(0x70), 15}}, std::string(covering) + "EXIT;");
    code.insert(code.end(), first.begin(), first.end());
    test::Job job;
    job.shader(Stage::vertex, shader(Stage::vertex, fmt::format(R"("vertex_a": {})", start), code));
    job.shader(Stage::fragment, showing_location_0());
    EXPECT_THAT(drawn(job), ElementsAre(2, 3, 0, 1));
}

TEST(MaxwellStages, ConvertsDepthAndReadsBuiltInsFromABank) {
    test::Job job;
    const Blob code = with_header(Stage::vertex, {{writes(0x70), 0x1f}},
                                  std::string(covering) + "I2F.F32.U32 R0, c[3][8]; AST a[0x80], R0; EXIT;");
    job.shader(
        Stage::vertex,
        shader(Stage::vertex,
               R"("depth_range": "minus_one_to_one", "builtins": [{"name": "base_instance", "bank": 3, "offset": 8}])",
               code));
    job.shader(Stage::fragment, showing_location_0());
    const test::Image depth = job.target({.format = VK_FORMAT_D32_SFLOAT});
    EXPECT_THAT(drawn(job, {.first_instance = 5}), ElementsAre(5, 0, 0, 1));
    EXPECT_THAT(job.read<float>(depth), ElementsAre(0.5F));
}

TEST(MaxwellStages, GivesPointsTheStatesSize) {
    test::Job job;
    job.shader(Stage::vertex, shader(Stage::vertex, R"("point_size": 4)",
                                     with_header(Stage::vertex, {{writes(0x70), 0xff}}, "EXIT;")));
    job.shader(Stage::fragment, showing_location_0());
    const std::vector<float> texels =
        drawn(job, {.vertices = 1, .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST}, {.extent{8, 8, 1}});
    EXPECT_EQ(std::ranges::count(texels, 1.0F), 16);
}

TEST(MaxwellStages, PassesAPrimitiveThroughToALayer) {
    NEEDS(test::gpu().v10.geometryShader);
    test::Job job;
    const Blob code = with_header(Stage::geometry, {{24, 1}, {reads(0x70), 0xff}, {writes(0x64), 1}},
                                  "MOV R0, 1; AST a[0x64], R0; EXIT;");
    job.shader(Stage::geometry, shader(Stage::geometry, "", code));
    job.shader(Stage::fragment, showing_location_0());
    EXPECT_THAT(drawn(job, {}, {.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 2}),
                ElementsAre(0, 0, 0, 0, FloatEq(0.5F), FloatEq(0.5F), 0, 1));
}

TEST(MaxwellStages, RefusesPatchAndVertexAttributesAtOneLocation) {
    const Blob code =
        with_header(Stage::tess_control, {{88, 3}, {writes(0x250), 15}}, "AST a[0x250], RZ; AST.P a[0x20], RZ; EXIT;");
    EXPECT_THAT(test::refusal(shader(Stage::tess_control, "", code)), testing::HasSubstr("meet at Location 29"));
}

TEST(MaxwellStages, CapturesStreams) {
    NEEDS(test::gpu().has("VK_EXT_transform_feedback"));
    test::Job job;
    const Blob code = with_header(Stage::geometry, {{28, 3}, {120, 1}, {128, 2}, {writes(0x70), 0xff}},
                                  "MOV R0, 7; MOV R1, 8; AST.64 a[0x84], R0; OUT.EMIT RZ, RZ, 0; MOV R0, 9; AST "
                                  "a[0x84], R0; OUT.EMIT RZ, RZ, 1; EXIT;");
    job.shader(Stage::geometry, shader(Stage::geometry, R"("point_size": 1, "transform_feedback": [
        {"address": 132, "components": 2, "buffer": 0, "offset": 4, "stride": 12},
        {"address": 132, "components": 1, "buffer": 1, "offset": 0, "stride": 4, "stream": 1}])",
                                       code));
    job.shader(Stage::fragment, showing_location_0());
    job.shader(Stage::vertex, shader(Stage::vertex, "", with_header(Stage::vertex, {}, "EXIT;")));
    job.target();
    EXPECT_THAT(job.capture({}, {3, 1}), ElementsAre(ElementsAre(0, 7, 8), ElementsAre(9)));
}

TEST(MaxwellStages, TestsAlpha) {
    const std::string_view text = "IPA.PASS R3, a[0x70], RZ; S2R R0, SR_Y_DIRECTION; MOV R1, RZ; MOV R2, RZ; EXIT;";
    EXPECT_THAT(fragment(R"("alpha_test": {"compare": "greater", "reference": 1}, "y_direction": -1)", text, 2),
                ElementsAre(0, 0, 0, 0, -1, 0, 0, 1.5F));
}

TEST(MaxwellStages, KilledLanesStillFeedDerivatives) {
    const std::string_view text =
        R"(IPA.PASS R4, a[0x70], RZ; FADD RZ.CC, R4, -1; KIL CC.LT; FMUL R4, R4, R4; SHFL.BFLY PT, R5, R4, 1, 0x1c03;
        FSWZADD R0, R5, R4, PNNPPNNP; FSWZADD R1, R5, R4, ZPPPZPPP; S2R R2, SR_THREAD_KILL; MOV R3, RZ; MOV R3, R4, 2; EXIT;)";
    EXPECT_THAT(fragment("", text, 2), ElementsAre(0, 0, 0, 0, 2, 2.5F, 0, 2.25F));
}

TEST(MaxwellStages, CountsTheDivisionByWOnce) {
    test::Job job;
    job.shader(Stage::vertex, test::glsl(Stage::vertex, R"(layout(location = 0) out vec4 v;
        void main() { gl_Position = vec4(gl_VertexIndex % 2 * 16 - 4, gl_VertexIndex / 2 * 16 - 4, 0, 4); v = vec4(3); })"));
    const std::string_view text = R"(IPA.PASS R2, a[0x7c], RZ; MUFU.RCP R3, R2; MOV R4, 1; IPA.PASS R1, a[0x80], RZ;
        loop: IPA R0, a[0x80], R3; IADD R4.CC, R4, -1; BRA CC.GE, $loop; EXIT;)";
    job.shader(Stage::fragment,
               shader(Stage::fragment, "", with_header(Stage::fragment, {own_colours, colour_0, {192, 0xaa}}, text)));
    EXPECT_THAT(drawn(job), ElementsAre(FloatEq(3), FloatEq(0.75F), FloatEq(0.25F), FloatEq(4)));
}

TEST(MaxwellStages, TestsDepthBeforeAKillWhenAskedTo) {
    for (const bool early : {false, true}) {
        test::Job job;
        job.shader(Stage::fragment, shader(Stage::fragment, fmt::format(R"("early_fragment_tests": {})", early),
                                           with_header(Stage::fragment, {}, "KIL; EXIT;")));
        const test::Image depth = job.target({.format = VK_FORMAT_D32_SFLOAT});
        job.draw();
        EXPECT_EQ(job.read<float>(depth)[0] < 1, early);
    }
}

TEST(MaxwellStages, NamesWhatIsWrongWithTheState) {
    const Blob code = with_header(Stage::fragment, {}, "EXIT;");
    EXPECT_THAT(test::refusal(shader(Stage::fragment, R"("colour": 1)", code)), HasSubstr("unknown key \"colour\""));
    EXPECT_THAT(test::refusal(shader(Stage::fragment, R"("outputs": {"8": "uint"})", code)),
                HasSubstr("no Location below 8"));
    EXPECT_THAT(test::refusal(shader(Stage::vertex, "", code)), HasSubstr("not that of a vertex shader"));
    EXPECT_THAT(test::refusal(shader(Stage::compute, "", code)), HasSubstr("\"block\""));
    EXPECT_THAT(test::refusal(
                    shader(Stage::fragment, "", with_header(Stage::fragment, {}, "IPA.PASS R0, a[0x3b0], RZ; EXIT;"))),
                HasSubstr("no input like the attribute at 0x3b0"));
}

}  // namespace
}  // namespace dragoman::maxwell
