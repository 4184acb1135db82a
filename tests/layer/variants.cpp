// Guests in pipelines that differ from what a lone shader assumes, however those are put together.
#include "../gcn/orbis.hpp"
#include "mocked.hpp"
#include "ways.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Blob triangle = blob<float>({-1, -1, 3, -1, -1, 3});

// As Maxwell's tint.vert and tint.frag: Location 0 is the position, and Location 1 goes to the colour, bit for bit.
Blob gcn_vertex() {
    const Blob code =
        orbis_code("s_swappc_b64 s[0:1], s[0:1]; exp pos0 v4, v5, v6, v7 done; exp param0 v8, v9, v10, v11", 1,
                   {0x12, 0x17 | 2 << 16});
    return with_header(
        code, 1, {0x2c0000, 4 << 1, 0, 4, 0, 2, 0x12, 0x17 | 2 << 16, 0 | 4 << 8 | 4 << 16, 1 | 8 << 8 | 4 << 16}, 2);
}

Blob gcn_pixel() {
    return enveloped(
        "fragment",
        "s_mov_b32 m0, s0; v_interp_mov_f32 v2, p0, attr0.x; v_interp_mov_f32 v3, p0, attr0.y;"
        "v_interp_mov_f32 v4, p0, attr0.z; v_interp_mov_f32 v5, p0, attr0.w; exp mrt0 v2, v3, v4, v5 done vm",
        R"("SPI_PS_INPUT_ENA": 2, "SPI_PS_INPUT_CNTL_0": 256, "SPI_SHADER_COL_FORMAT": 9)");  // it defaults to 0, 0, 0,
                                                                                              // 1
}

struct Tint {
    std::string guest;
    Blob vertex;
    Blob fragment;
};

const std::array<Tint, 2>& tints() {
    static const std::array both{Tint{"maxwell", maxwell_sample.code("tint.vert"), maxwell_sample.code("tint.frag")},
                                 Tint{"gcn", gcn_vertex(), gcn_pixel()}};
    return both;
}

Blob own_vertex(const std::string& outputs, const std::string& code) {
    return glsl(Stage::vertex, "layout(location = 0) in vec4 position;" + outputs +
                                   "void main() { gl_Position = position;" + code + "}");
}

class EachWay : public testing::TestWithParam<Way> {
protected:
    void SetUp() override { NEEDS(is_possible(GetParam())); }

    // Draws a triangle over one pixel.
    template <class Channel>
    std::vector<Channel> pixel(const Blob& vertex, const Blob& fragment, VkFormat target,
                               const std::function<void(Scene&)>& more = {}) {
        Scene fresh(device, GetParam());
        fresh.shader(Stage::vertex, vertex);
        fresh.shader(Stage::fragment, fragment);
        fresh.attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
        const Image colour = fresh.job.target({target});
        if (more) more(fresh);
        fresh.draw();
        return fresh.job.read<Channel>(colour);
    }

    std::array<Image, 3> set_up_integers(std::array<size_t, 3> order = {0, 1, 2}) {
        scene.shader(Stage::vertex, maxwell_sample.code("integer.vert"));
        scene.shader(Stage::fragment, maxwell_sample.code("integer.frag"));
        scene.attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
        scene.attribute(1, VK_FORMAT_R16G16B16A16_SINT, blob<int16_t>({-80, 16, 24, 0}), true);
        scene.attribute(2, VK_FORMAT_R8G8_UINT, Blob{40, 200}, true);
        scene.attribute(3, VK_FORMAT_R32_UINT, blob<uint32_t>({0xFFC00001}), true);
        constexpr std::array formats{VK_FORMAT_R32G32B32A32_SINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R32_UINT};
        std::array<Image, 3> targets;
        for (const size_t location : order) targets[location] = job.target({formats[location], {2, 1, 1}});
        return targets;
    }

    void expect_integers(const std::array<Image, 3>& targets) {
        EXPECT_THAT(job.read<int32_t>(targets[0]), ElementsAre(-10, 2, 3, -11, -11, 2, 2, -11));
        EXPECT_THAT(job.read<uint16_t>(targets[1]), ElementsAre(0, 0, 5, 0));
        EXPECT_THAT(job.read<uint32_t>(targets[2]), testing::Each(0xFFC00001));
    }

    Gpu device{options_for(is_possible(GetParam()) ? GetParam() : Way::whole)};
    Scene scene{device, GetParam()};
    Job& job = scene.job;
};

INSTANTIATE_TEST_SUITE_P(, EachWay,
                         testing::Values(Way::whole, Way::dynamic, Way::libraries, Way::dynamic_libraries,
                                         Way::nested_libraries, Way::shader_objects, Way::linked_shader_objects,
                                         Way::shader_binaries),
                         [](const auto& each) { return way_names[static_cast<size_t>(each.param)]; });

TEST_P(EachWay, IntegerFormatsComeFromVertexInputAndRendering) {
    const auto targets = set_up_integers();
    scene.draw();
    expect_integers(targets);
    device.take_messages();
    scene.draw();
    EXPECT_EQ(device.take_messages(), "") << "the variants were translated again";
}

TEST_P(EachWay, IntegerFormatsComeFromARenderPass) {
    if (GetParam() >= Way::shader_objects) GTEST_SKIP() << "shader objects have no render passes";
    const auto [first, second, third] = set_up_integers();
    std::vector<VkAttachmentDescription> attachments;
    std::vector<VkImageView> views;
    for (const Image& image : {third, first, second}) {
        attachments.push_back({.format = image.info.format,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                               .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
        views.push_back(image.view);
    }
    const std::array<VkAttachmentReference, 3> colours{
        {{1, VK_IMAGE_LAYOUT_GENERAL}, {2, VK_IMAGE_LAYOUT_GENERAL}, {0, VK_IMAGE_LAYOUT_GENERAL}}};
    const VkSubpassDescription subpass{.colorAttachmentCount = 3, .pColorAttachments = colours.data()};
    VkRenderPass pass =
        job.make(vkCreateRenderPass, vkDestroyRenderPass,
                 {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 3, attachments.data(), 1, &subpass});
    VkFramebuffer frame =
        job.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                 {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 3, views.data(), 2, 1, 1});
    job.render_pass =
        VkRenderPassBeginInfo{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, frame, {{}, {2, 1}}};
    scene.draw();
    expect_integers({first, second, third});
}

TEST_P(EachWay, AttachmentsMayHaveOtherLocations) {
    NEEDS(gpu().has("VK_KHR_dynamic_rendering_local_read"));
    const auto targets = set_up_integers({2, 0, 1});
    scene.locations = {2, 0, 1};
    scene.draw();
    expect_integers(targets);
}

TEST_P(EachWay, IntegersPassThroughBothGuests) {
    for (const Tint& tint : tints())
        EXPECT_THAT(
            pixel<int16_t>(tint.vertex, tint.fragment, VK_FORMAT_R16G16B16A16_SINT,
                           [](Scene& each) { each.attribute(1, VK_FORMAT_R8G8_SINT, blob<int8_t>({-3, 7}), true); }),
            ElementsAre(-3, 7, 0, 1))
            << tint.guest;
}

// The vertex shader has a float and an integer in one row, and the pixel shader declares the float alone.
TEST_P(EachWay, DxilMayReadARowInPart) {
    EXPECT_THAT(pixel<float>(fixture("dxil/shared-row.vs.dxil"), fixture("dxil/shared-row.ps.dxil"),
                             VK_FORMAT_R32G32B32A32_SFLOAT),
                ElementsAre(2.5, 2.5, 2.5, 2.5));
}

TEST_P(EachWay, AMissingAttributeReadsZeroZeroZeroOne) {
    for (const Tint& tint : tints())
        EXPECT_THAT(pixel<float>(tint.vertex, tint.fragment, VK_FORMAT_R32G32B32A32_SFLOAT), ElementsAre(0, 0, 0, 1))
            << tint.guest;
}

TEST_P(EachWay, WhatAGuestLeavesUnwrittenReadsZeroZeroZeroOne) {
    const Blob position_alone =
        enveloped("vertex",
                  "v_and_b32 v1, 1, v0; v_and_b32 v2, 2, v0; v_cvt_f32_u32 v1, v1; v_cvt_f32_u32 v2, v2; v_mad_f32 v1, "
                  "v1, 4.0, -1.0;"
                  "v_mad_f32 v2, v2, 2.0, -1.0; v_mov_b32 v3, 1.0; exp pos0 v1, v2, v3, v3 done");
    for (const Tint& tint : tints())
        EXPECT_THAT(pixel<float>(position_alone, tint.fragment, VK_FORMAT_R32G32B32A32_SFLOAT), ElementsAre(0, 0, 0, 1))
            << tint.guest;
}

TEST_P(EachWay, AGuestReadsWhatTheApplicationsOwnStageWrites) {
    const std::pair<Blob, std::vector<float>> cases[]{
        {own_vertex("layout(location = 0) out vec2 a;", "a = vec2(2, 3);"), {2, 3, 0, 1}},
        {own_vertex("layout(location = 0, component = 1) out float a; layout(location = 0, component = 3) out float b;",
                    "a = 5; b = 6;"),
         {0, 5, 0, 6}},
        {own_vertex("layout(location = 1) out vec4 a[2];", "a[0] = a[1] = vec4(4);"), {0, 0, 0, 1}},
    };
    const Blob integers = own_vertex("layout(location = 0) flat out ivec3 a;", "a = ivec3(-1, 2, 0x7f800001);");
    for (const Tint& tint : tints()) {
        for (const auto& [vertex, expected] : cases)
            EXPECT_EQ(pixel<float>(vertex, tint.fragment, VK_FORMAT_R32G32B32A32_SFLOAT), expected) << tint.guest;
        EXPECT_THAT(pixel<int32_t>(integers, tint.fragment, VK_FORMAT_R32G32B32A32_SINT),
                    ElementsAre(-1, 2, 0x7f800001, 1));
    }
}

// Older validation layers compare whole types, and so reject these.
TEST(Variants, TheApplicationsOwnBlocksAndArraysAreReadByLocation) {
    Gpu device({.validate = false});
    const std::pair<Blob, std::vector<float>> cases[]{
        {own_vertex("layout(location = 0) out Block { vec3 a; mat2 b; };", "a = vec3(7, 8, 9);"), {7, 8, 9, 1}},
        {own_vertex("out Block { layout(location = 3) vec4 a; layout(location = 0) mat2 b; };", "b = mat2(4);"),
         {4, 0, 0, 1}},
        {own_vertex("layout(location = 0, component = 2) out float a[2];", "a[0] = 6;"), {0, 0, 6, 1}},
    };
    for (const auto& [vertex, expected] : cases) {
        Job job(device);
        job.shader(Stage::vertex, vertex);
        job.shader(Stage::fragment, tints()[0].fragment);
        job.attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
        const Image colour = job.target();
        job.draw();
        EXPECT_EQ(job.read<float>(colour), expected);
    }
}

TEST_P(EachWay, TheApplicationsOwnStageReadsAGuestsIntegers) {
    const Blob fragment = glsl(Stage::fragment, R"(
        layout(location = 0) flat in uvec4 given;
        layout(location = 0) out float colour;
        void main() { colour = given.x + given.y; })");
    for (const Tint& tint : tints())
        EXPECT_THAT(pixel<float>(tint.vertex, fragment, VK_FORMAT_R32_SFLOAT,
                                 [](Scene& each) { each.attribute(1, VK_FORMAT_R8G8_UINT, Blob{40, 200}, true); }),
                    ElementsAre(240))
            << tint.guest;
}

TEST_P(EachWay, DoublesCannotFeedAGuest) {
    NEEDS(gpu().v10.shaderFloat64);
    const Blob vertex = own_vertex("layout(location = 0) flat out dvec2 a;", "a = dvec2(1);");
    EXPECT_THAT([&] { pixel<float>(vertex, tints()[0].fragment, VK_FORMAT_R32_SFLOAT); },
                ThrowsMessage<Error>(HasSubstr("Location 0, where the pipeline has 16 or 64 bits")));
}

TEST_P(EachWay, PointsGetASize) {
    for (const Tint& tint : tints()) {
        Scene points(device, GetParam());
        points.shader(Stage::vertex, tint.vertex);
        points.shader(Stage::fragment, tint.fragment);
        points.attribute(0, VK_FORMAT_R32G32_SFLOAT, blob<float>({0, 0}));
        points.attribute(1, VK_FORMAT_R32_SFLOAT, blob<float>({5}));
        const Image colour = points.job.target({VK_FORMAT_R32_SFLOAT, {3, 1, 1}});
        points.draw({1, VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
        EXPECT_THAT(points.job.read<float>(colour), ElementsAre(0, 5, 0)) << tint.guest;
    }
}

// The device was made without shaderTessellationAndGeometryPointSize, so these are valid and their points have size 1.
TEST_P(EachWay, TheApplicationsOwnPointsKeepTheirSize) {
    const std::string emit = "layout(triangles) in; layout(points, max_vertices = 1) out;";
    const std::string at_centre = "gl_Position = vec4(0, 0, 0, 1);";
    const std::vector<std::map<Stage, std::string>> cases{
        {{Stage::geometry, emit + "void point() { EmitVertex(); } void main() {" + at_centre + "point(); }"}},
        {{Stage::geometry,
          emit + "out gl_PerVertex { vec4 gl_Position; }; void main() {" + at_centre + "EmitVertex(); }"}},
        {{Stage::tess_control, "layout(vertices = 1) out; void main() { gl_TessLevelOuter = float[](1, 1, 1, 1); }"},
         {Stage::tess_eval, "layout(isolines, point_mode) in; void main() {" + at_centre + "}"}},
    };
    for (const auto& stages : cases) {
        Scene points(device, GetParam());
        points.shader(Stage::vertex, glsl(Stage::vertex, "void main() { gl_Position = vec4(0); gl_PointSize = 3; }"));
        for (const auto& [stage, source] : stages) points.shader(stage, glsl(stage, source));
        points.shader(Stage::fragment,
                      glsl(Stage::fragment, "layout(location = 0) out float c; void main() { c = 5; }"));
        const Image colour = points.job.target({VK_FORMAT_R32_SFLOAT, {3, 1, 1}});
        points.draw({3, stages.contains(Stage::geometry) ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
                                                         : VK_PRIMITIVE_TOPOLOGY_PATCH_LIST});
        EXPECT_THAT(points.job.read<float>(colour), ElementsAre(0, 5, 0));
    }
}

// A geometry shader for the first primitive of a draw, which emits one of its vertices as a point.
Blob emit_vertex(uint64_t vertex) {
    std::array<uint32_t, 20> header{};
    const auto set = [&](unsigned bit, uint64_t value) {
        for (; value != 0; value >>= 1, ++bit) header[bit / 32] |= static_cast<uint32_t>(value & 1) << bit % 32;
    };
    set(0, 1);            // not a fragment shader's layout
    set(10, 4);           // geometry
    set(28, 1);           // stream 0
    set(88, 1);           // invocations
    set(120, 1);          // points
    set(128, 1);          // vertices
    set(160 + 28, 0xFF);  // reads position and Location 0
    set(400 + 28, 0xFF);  // and writes them

    const auto op = [](uint64_t code, uint64_t r0, uint64_t r8, uint64_t at_20, uint64_t at_39) {
        return code << 48 | at_39 << 39 | at_20 << 20 | 7 << 16 | r8 << 8 | r0;
    };
    constexpr uint64_t rz = 255;
    constexpr uint64_t four_words = 3 << 8;
    const std::array<uint64_t, 12> code{0,
                                        op(0x0100, 8, 0xF0, vertex, 0),           // MOV32I R8, vertex
                                        op(0xEFD0, 8, 8, 0, 0),                   // ISBERD R8, [R8]
                                        op(0xEFD8, 0, rz, 0x70, four_words | 8),  // ALD.128 R0, a[0x70], R8
                                        0,
                                        op(0xEFD8, 4, rz, 0x80, four_words | 8),  // ALD.128 R4, a[0x80], R8
                                        op(0x0100, 9, 0xF0, 0, 0),                // MOV32I R9, 0
                                        op(0xEFF0, 0, rz, 0x70, four_words | 9),  // AST.128 a[0x70], R0, R9
                                        0,
                                        op(0xEFF0, 4, rz, 0x80, four_words | 9),  // AST.128 a[0x80], R4, R9
                                        op(0xFBE0, 0, 9, rz, 1),                  // OUT.EMIT R0, R9, RZ
                                        op(0xE300, 15, 0, 0, 0)};                 // EXIT
    Blob program = blob(header);
    std::ranges::copy(bytes_of(code), std::back_inserter(program));
    return envelope(R"({"isa": "maxwell", "stage": "geometry"})", program);
}

Image set_up_geometry(Scene& scene, uint32_t vertex) {
    scene.shader(Stage::vertex, maxwell_sample.code("tint.vert"));
    scene.shader(Stage::geometry, emit_vertex(vertex));
    scene.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
    scene.attribute(0, VK_FORMAT_R32_SFLOAT, Blob(24));
    scene.attribute(1, VK_FORMAT_R32_SFLOAT, blob<float>({1, 2, 3, 4, 5, 6}));
    return scene.job.target({VK_FORMAT_R32_SFLOAT});
}

TEST_P(EachWay, AGeometryShaderTakesThePipelinesPrimitive) {
    for (const Draw& draw : {Draw{1, VK_PRIMITIVE_TOPOLOGY_POINT_LIST}, Draw{2, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP},
                             Draw{3}, Draw{4, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY},
                             Draw{6, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY}}) {
        Scene each(device, GetParam());
        const Image colour = set_up_geometry(each, draw.vertices - 1);
        each.draw(draw);
        EXPECT_THAT(each.job.read<float>(colour), ElementsAre(draw.vertices));
    }
}

TEST(Variants, FollowADynamicTopology) {
    NEEDS(is_possible(Way::dynamic));
    Gpu device(options_for(Way::dynamic));
    Scene scene(device, Way::dynamic);
    const Image colour = set_up_geometry(scene, 1);
    scene.draw({2, VK_PRIMITIVE_TOPOLOGY_LINE_LIST});
    scene.draw({4, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, 1, 2});
    EXPECT_THAT(scene.job.read<float>(colour), ElementsAre(4));
}

TEST(Variants, AreBoundBeforeTransformFeedbackBegins) {
    NEEDS(is_possible(Way::dynamic) && gpu().has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME));
    Gpu device(options_for(Way::dynamic));
    Scene scene(device, Way::dynamic);
    scene.shader(
        Stage::vertex,
        envelope(
            R"({"transform_feedback": [{"address": 128, "components": 1, "buffer": 0, "offset": 0, "stride": 4}]})",
            tints()[0].vertex));
    scene.shader(Stage::fragment, tints()[0].fragment);
    scene.attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
    scene.attribute(1, VK_FORMAT_R8_SINT, blob<int8_t>({-1, 2, -3}));
    scene.job.target();
    const Buffer captured = scene.job.buffer(Blob(12), VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
    scene.before_draw = [&](VkCommandBuffer commands) {
        const VkDeviceSize start = 0, size = 12;
        device.function<PFN_vkCmdBindTransformFeedbackBuffersEXT>("vkCmdBindTransformFeedbackBuffersEXT")(
            commands, 0, 1, &captured.handle, &start, &size);
        device.function<PFN_vkCmdBeginTransformFeedbackEXT>("vkCmdBeginTransformFeedbackEXT")(commands, 0, 0, nullptr,
                                                                                              nullptr);
    };
    scene.after_draw = [&](VkCommandBuffer commands) {
        device.function<PFN_vkCmdEndTransformFeedbackEXT>("vkCmdEndTransformFeedbackEXT")(commands, 0, 0, nullptr,
                                                                                          nullptr);
    };
    scene.draw();
    EXPECT_THAT(captured.read<int32_t>(), ElementsAre(-1, 2, -3));
}

TEST(Variants, ADynamicTopologyThatWeCannotFollowIsRefused) {
    Job job;
    job.shader(Stage::vertex, maxwell_sample.code("tint.vert"));
    job.shader(Stage::geometry, emit_vertex(0));
    const VkDynamicState state = VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY;
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1,
                                                   &state};
    job.create_graphics = [&](VkGraphicsPipelineCreateInfo& info) {
        info.pDynamicState = &dynamic;
        return VkPipeline{};
    };
    EXPECT_THAT([&] { job.draw(); }, ThrowsMessage<Error>(HasSubstr("needs the key \"primitive\"")));
}

using VariantCounts = Mocked;

TEST_F(VariantCounts, EachIsMadeOnceAndEndsWithItsPipeline) {
    for (const Way way : {Way::dynamic, Way::dynamic_libraries}) {
        Gpu device(options_for(way));
        std::optional<Scene> scene(std::in_place, device, way);
        scene->shader(Stage::vertex, tints()[0].vertex);
        scene->shader(Stage::fragment, glsl(Stage::fragment, R"(
            layout(location = 0) flat in vec4 given;
            layout(location = 0) out uint colour;
            void main() { colour = floatBitsToUint(given.x); })"));
        scene->attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
        const Image colour = scene->job.target({VK_FORMAT_R32_UINT});
        const auto expect = [&](VkFormat format, uint32_t result, int new_pipelines) {
            mock.graphics_pipelines = 0;
            scene->attribute(1, format, Blob{255, 0, 0, 0}, true);
            scene->draw();
            EXPECT_THAT(scene->job.read<uint32_t>(colour), ElementsAre(result)) << format;
            EXPECT_EQ(mock.graphics_pipelines, new_pipelines) << format;
        };
        const bool links = way == Way::dynamic_libraries;
        expect(VK_FORMAT_R8_UNORM, bits(1), links ? 5 : 1);
        expect(VK_FORMAT_R8_UINT, 255, links ? 2 : 1);
        expect(VK_FORMAT_R8_SINT, ~0U, links ? 2 : 1);
        expect(VK_FORMAT_R8G8B8A8_UINT, 255, 0);
        expect(VK_FORMAT_R8G8_UNORM, bits(1), 0);
        scene.reset();
        EXPECT_EQ(mock.living_pipelines, 0);
    }
}

TEST(Variants, AnEnvelopesInterfaceMustSuitThePipeline) {
    const Blob vertex = envelope(R"({"interface": {"inputs": {"1": "sint"}}})", tints()[1].vertex);
    const auto draw = [&](VkFormat format) {
        Job job;
        job.shader(Stage::vertex, vertex);
        job.shader(Stage::fragment, tints()[1].fragment);
        job.attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
        job.attribute(1, format, Blob{0xFF}, true);
        const Image colour = job.target({VK_FORMAT_R32_SINT});
        job.draw();
        return job.read<int32_t>(colour);
    };
    EXPECT_THAT(draw(VK_FORMAT_R8_SINT), ElementsAre(-1));
    EXPECT_THAT([&] { draw(VK_FORMAT_R8_UINT); }, ThrowsMessage<Error>(HasSubstr(R"(lacks {"inputs":{"1":"uint"}})")));
    EXPECT_THAT(refusal(envelope(R"({"interface": {"inputs": {"one": "sint"}}})", tints()[1].vertex)),
                HasSubstr("is no Location"));
}

TEST(Variants, AnEnvelopeHasTheLastWord) {
    Job job;
    job.shader(Stage::vertex, envelope(R"({"point_size": 3})", maxwell_sample.code("tint.vert")));
    job.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
    job.attribute(0, VK_FORMAT_R32G32_SFLOAT, blob<float>({0, 0}));
    job.attribute(1, VK_FORMAT_R32_SFLOAT, blob<float>({5}));
    const Image colour = job.target({VK_FORMAT_R32_SFLOAT, {5, 1, 1}});
    job.draw({1, VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
    EXPECT_THAT(job.read<float>(colour), ElementsAre(0, 5, 5, 5, 0));
}

}  // namespace
}  // namespace dragoman::test
