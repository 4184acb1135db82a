// Plain SPIR-V through the layer, which also tries each part of the tests' harness.
#include "support/job.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;

TEST(PassThrough, ComputeShaderReadsEveryKindOfResource) {
    Job job;
    job.shader(Stage::compute, glsl(Stage::compute, R"(
        #extension GL_EXT_buffer_reference : require
        layout(constant_id = 0) const uint special = 0;
        layout(buffer_reference) buffer Far { float value; };
        layout(push_constant) uniform Push { Far far; };
        layout(binding = 0) uniform In { float value; } constants[2];
        layout(binding = 1) uniform sampler2DArray picture;
        layout(binding = 2) uniform samplerBuffer texels;
        layout(set = 2, binding = 256) buffer Out { float results[]; };
        layout(set = 2, binding = 512, r32ui) uniform writeonly uimage3D volume;
        void main() {
            results[0] = special;
            results[1] = far.value;
            results[2] = constants[1].value;
            results[3] = textureLod(picture, vec3(0, 0, 1), 1).x;
            results[4] = texelFetch(texels, 1).x;
            imageStore(volume, ivec3(0, 0, 1), uvec4(6));
        })"));
    job.specialize({1});
    job.push(0, blob({job.buffer(blob({2.0F})).address}));
    job.uniform(0, 0, blob({0.0F}));
    job.uniform(0, 0, blob({3.0F}));
    job.texture(0, 1,
                {.format = VK_FORMAT_R32_SFLOAT,
                 .extent = {2, 1, 1},
                 .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                 .layers = 2,
                 .levels = 2,
                 .data = blob<float>({0, 0, 0, 0, 0, 4})});
    job.bind(0, 2, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, job.buffer(blob({0.0F, 5.0F})), VK_FORMAT_R32_SFLOAT);
    const Buffer out = job.storage(2, 256, Blob(20));
    const Image volume = job.storage_image(2, 512, {VK_FORMAT_R32_UINT, {1, 1, 2}, VK_IMAGE_VIEW_TYPE_3D});
    job.dispatch();
    EXPECT_THAT(out.read<float>(), ElementsAre(1, 2, 3, 4, 5));
    EXPECT_THAT(job.read<uint32_t>(volume), ElementsAre(0, 6));
}

TEST(PassThrough, DrawWritesColourAndDepth) {
    Job job;
    job.shader(Stage::fragment, glsl(Stage::fragment, R"(
        layout(location = 0) in vec4 place;
        layout(location = 0) out vec2 colour;
        void main() { colour = place.xy; gl_FragDepth = place.x; })"));
    const Image colour = job.target({VK_FORMAT_R32G32_SFLOAT, {2, 1, 1}});
    const Image depth = job.target({VK_FORMAT_D32_SFLOAT, {2, 1, 1}});
    job.draw();
    EXPECT_THAT(job.read<float>(colour), ElementsAre(0.25, 0.5, 0.75, 0.5));
    EXPECT_THAT(job.read<float>(depth), ElementsAre(0.25, 0.75));
}

}  // namespace
}  // namespace dragoman::test
