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
