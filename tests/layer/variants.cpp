// Plain DKSH files in pipelines that differ from what a lone shader assumes.
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;

const Blob triangle = blob<float>({-1, -1, 3, -1, -1, 3});

class IntegerFormats : public testing::Test {
protected:
    IntegerFormats() {
        job.shader(Stage::vertex, maxwell_sample.code("integer.vert"));
        job.shader(Stage::fragment, maxwell_sample.code("integer.frag"));
        job.attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
        job.attribute(1, VK_FORMAT_R16G16B16A16_SINT, blob<int16_t>({-80, 16, 24, 0}), true);
        job.attribute(2, VK_FORMAT_R8G8_UINT, Blob{40, 200}, true);
        job.attribute(3, VK_FORMAT_R32_UINT, blob<uint32_t>({0xFFC00001}), true);
    }

    Job job;
    Image first = job.target({VK_FORMAT_R32G32B32A32_SINT, {2, 1, 1}});
    Image second = job.target({VK_FORMAT_R16G16_UINT, {2, 1, 1}});
    Image third = job.target({VK_FORMAT_R32_UINT, {2, 1, 1}});

    void expect_results() {
        EXPECT_THAT(job.read<int32_t>(first), ElementsAre(-10, 2, 3, -11, -11, 2, 2, -11));
        EXPECT_THAT(job.read<uint16_t>(second), ElementsAre(0, 0, 5, 0));
        EXPECT_THAT(job.read<uint32_t>(third), testing::Each(0xFFC00001));
    }
};

TEST_F(IntegerFormats, ComeFromVertexInputAndRendering) {
    job.draw();
    expect_results();
    gpu().take_messages();
    job.draw();
    EXPECT_EQ(gpu().take_messages(), "") << "the variants were translated again";
}

TEST_F(IntegerFormats, ComeFromARenderPass) {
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
    job.draw();
    expect_results();
}

TEST(Variants, UnwrittenInputsReadZeroZeroZeroOne) {
    Job job;
    job.shader(Stage::vertex, maxwell_sample.code("screen.vert"));  // writes x and y of Location 0
    job.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
    job.attribute(0, VK_FORMAT_R32G32_SFLOAT, blob<float>({-1, -3, 3, 1, -1, 1}));
    const Image colour = job.target();
    job.draw();
    EXPECT_THAT(job.read<float>(colour), ElementsAre(0, -1, 0, 1));
}

TEST(Variants, AMissingAttributeReadsZeroZeroZeroOne) {
    Job job;
    job.shader(Stage::vertex, maxwell_sample.code("tint.vert"));
    job.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
    job.attribute(0, VK_FORMAT_R32G32_SFLOAT, triangle);
    const Image colour = job.target();
    job.draw();
    EXPECT_THAT(job.read<float>(colour), ElementsAre(0, 0, 0, 1));
}

TEST(Variants, PointsGetASize) {
    Job job;
    job.shader(Stage::vertex, maxwell_sample.code("tint.vert"));
    job.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
    job.attribute(0, VK_FORMAT_R32G32_SFLOAT, blob<float>({0, 0}));
    job.attribute(1, VK_FORMAT_R32_SFLOAT, blob<float>({5}));
    const Image colour = job.target({VK_FORMAT_R32_SFLOAT, {3, 1, 1}});
    job.draw({1, VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
    EXPECT_THAT(job.read<float>(colour), ElementsAre(0, 5, 0));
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

TEST(Variants, AGeometryShaderTakesThePipelinesPrimitive) {
    NEEDS(gpu().v10.geometryShader);
    for (const Draw& draw : {Draw{1, VK_PRIMITIVE_TOPOLOGY_POINT_LIST}, Draw{2, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP},
                             Draw{3}, Draw{4, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY},
                             Draw{6, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY}}) {
        Job job;
        job.shader(Stage::vertex, maxwell_sample.code("tint.vert"));
        job.shader(Stage::geometry, emit_vertex(draw.vertices - 1));
        job.shader(Stage::fragment, maxwell_sample.code("tint.frag"));
        job.attribute(0, VK_FORMAT_R32_SFLOAT, Blob(24));
        job.attribute(1, VK_FORMAT_R32_SFLOAT, blob<float>({1, 2, 3, 4, 5, 6}));
        const Image colour = job.target({VK_FORMAT_R32_SFLOAT});
        job.draw(draw);
        EXPECT_THAT(job.read<float>(colour), ElementsAre(draw.vertices));
    }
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
