// Runs shaders, a guest's or plain SPIR-V, and reads back what they wrote. A failed call throws the layer's message.
//
//     Job job;
//     job.shader(Stage::compute, fixture("maxwell/double.dksh"));
//     job.uniform(0, 0, blob({1.0F, 2.0F}));
//     const Buffer out = job.storage(0, 256, Blob(8));
//     job.dispatch();
//     EXPECT_THAT(out.read<float>(), ElementsAre(2, 4));
#pragma once

#include <map>

#include "support/gpu.hpp"

namespace dragoman::test {

struct Buffer {
    VkBuffer handle{};
    std::span<uint8_t> bytes;  // mapped: write to it between runs
    VkDeviceAddress address = 0;

    template <class T>
    std::vector<T> read() const {
        return elements<T>(bytes);
    }
};

struct ImageInfo {
    VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
    VkExtent3D extent{1, 1, 1};
    VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
    uint32_t layers = 1;  // counts a cube's faces
    uint32_t levels = 1;
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
    Blob data;               // tightly packed, level by level. Without it, colours are 0 and depths 1
    bool is_sparse = false;  // then only its first tile has memory
};

// Two tiles of 32-bit floats side by side. The first is all 5, and the second is not resident.
inline constexpr uint32_t sparse_tile = 128;
inline ImageInfo half_resident() {
    return {.format = VK_FORMAT_R32_SFLOAT,
            .extent{2 * sparse_tile, sparse_tile, 1},
            .data = blob(std::vector<float>(size_t{2} * sparse_tile * sparse_tile, 5)),
            .is_sparse = true};
}

struct Image {
    VkImage handle{};
    VkImageView view{};
    ImageInfo info;
};

struct SamplerInfo {
    VkFilter filter = VK_FILTER_NEAREST;
    VkSamplerMipmapMode mip = VK_SAMPLER_MIPMAP_MODE_NEAREST;
    VkSamplerAddressMode address = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    std::optional<VkCompareOp> compare;
};

struct Draw {
    uint32_t vertices = 3;
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    uint32_t instances = 1;
    uint32_t first_vertex = 0;
    uint32_t first_instance = 0;
    uint32_t patch = 3;  // control points
};

// Of the handles, those that the type uses.
struct Descriptor {
    VkDescriptorType type{};
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
    VkBufferView texels{};
    VkAccelerationStructureKHR structure{};
};

struct Attribute {
    uint32_t location = 0;
    VkFormat format{};
    bool per_instance = false;
    VkBuffer buffer{};
    VkDeviceSize offset = 0;
    uint32_t stride = 0;
};

VkShaderStageFlagBits flag_of(Stage stage);

class Job {
public:
    explicit Job(Gpu& on = gpu()) : gpu_(on) {}
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    // Replaces the stage's shader, if it had one.
    void shader(Stage stage, Bytes code, std::string entry = "main");
    // The values of specialization constants 0, 1, 2 and so on.
    void specialize(std::vector<uint32_t> values) { constants_ = std::move(values); }
    void push(uint32_t offset, Bytes data);

    // With every use of Vulkan 1.0's, an address, and `more`.
    Buffer buffer(Bytes data, VkBufferUsageFlags more = 0);
    Image image(const ImageInfo& info);
    VkSampler sampler(const SamplerInfo& info = {});
    VkBufferView texel_view(const VkDescriptorBufferInfo& range, VkFormat format);
    // Sets every texel of the first level.
    void fill(const Image& image, Bytes texel);
    // A part of the first level and layer.
    Blob download(const Image& image, VkRect2D area);
    // All layers of a level.
    template <class T>
    std::vector<T> read(const Image& image, uint32_t level = 0) {
        return elements<T>(download(image, level));
    }

    // Binding to one place again makes an array. A format is for texel buffers; a sampler makes an image combined.
    void bind(uint32_t set, uint32_t binding, VkDescriptorType type, const Buffer& buffer, VkFormat format = {});
    void bind(uint32_t set, uint32_t binding, VkDescriptorType type, const Image& image, VkSampler sampler = {});
    void bind(uint32_t set, uint32_t binding, VkSampler sampler);
    void bind(uint32_t set, uint32_t binding, VkAccelerationStructureKHR structure);
    // Elements of the array that are left out stay unwritten.
    void bind(uint32_t set, uint32_t binding, uint32_t element, const Descriptor& descriptor);
    // These make a resource and bind it.
    Buffer uniform(uint32_t set, uint32_t binding, Bytes data);
    Buffer storage(uint32_t set, uint32_t binding, Bytes data);
    Image texture(uint32_t set, uint32_t binding, const ImageInfo& info, const SamplerInfo& with = {});
    Image sampled_image(uint32_t set, uint32_t binding, const ImageInfo& info);
    Image storage_image(uint32_t set, uint32_t binding, const ImageInfo& info);

    void attribute(uint32_t location, VkFormat format, Bytes data, bool per_instance = false);
    void attribute(const Attribute& input) { attributes_.push_back(input); }
    // The next colour attachment; with a depth format, the depth attachment (the test is `less`).
    Image target(const ImageInfo& info = {}) { return attach(image(info)); }
    Image attach(const Image& image);

    void dispatch(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1);
    // With no vertex shader, a triangle covers the target, and Location 0 is (u, v, 0, 1) with u and v from 0 to 1.
    // The viewport is the whole target; nothing is culled or blended.
    void draw(const Draw& what = {});
    // The same with transform feedback, into buffers of those numbers of words, which are 0 at first.
    std::vector<std::vector<uint32_t>> capture(const Draw& what, const std::vector<size_t>& sizes);
    void draw_mesh(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1);
    // With a pipeline for `what` bound, and commands of your own.
    void render(const Draw& what, const std::function<void(VkCommandBuffer)>& record);

    // For tests of other ways to make a pipeline. The layout is that of what is bound now.
    std::function<VkPipeline(VkComputePipelineCreateInfo&)> create_compute;
    std::function<VkPipeline(VkGraphicsPipelineCreateInfo&)> create_graphics;
    std::optional<VkRenderPassBeginInfo> render_pass;  // in place of dynamic rendering
    // Creates any Vulkan object, for as long as the job lasts.
    template <class Handle, class Info>
    Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info) {
        Handle handle{};
        gpu_.check(create(gpu_.device, &info, nullptr, &handle));
        return own(handle, destroy);
    }
    // Runs when the job ends, last first.
    void at_end(std::function<void()> action) { cleanup_.push_back(std::move(action)); }

    struct Bound {
        std::vector<VkDescriptorSetLayout> set_layouts;
        std::vector<VkDescriptorSet> sets;
        VkPipelineLayout layout{};
    };
    Bound make_sets();
    void bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point, const Bound& bound) const;

    // For a pipeline that runs many times, or never. Making one takes the resources' types and formats but not their
    // handles, so a device that cannot run anything will do.
    struct Pipeline {
        VkPipeline handle{};
        Bound bound;  // gets its sets at the first run
    };
    Pipeline compute_pipeline();
    Pipeline graphics_pipeline(const Draw& what);
    void dispatch(Pipeline& pipeline, uint32_t x, uint32_t y, uint32_t z);
    void render(Pipeline& pipeline, const std::function<void(VkCommandBuffer)>& record);

private:
    struct Module {
        VkShaderModule handle;
        std::string entry;
    };

    template <class Handle>
    Handle own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
        at_end([this, handle, destroy] { destroy(gpu_.device, handle, nullptr); });
        return handle;
    }

    Blob download(const Image& image, uint32_t level);
    std::vector<VkPipelineShaderStageCreateInfo> stages(bool compute);
    Blob download(const Image& image, const VkBufferImageCopy& region);
    Bound make_layout();
    void write_sets(Bound& bound);
    ImageInfo framebuffer() const;

    Gpu& gpu_;
    std::map<Stage, Module> modules_;
    std::vector<uint32_t> constants_;
    std::vector<VkSpecializationMapEntry> constant_entries_;
    VkSpecializationInfo specialization_{};
    std::array<uint8_t, 128> push_{};
    std::map<uint32_t, std::map<uint32_t, std::vector<Descriptor>>> descriptors_;
    std::vector<Attribute> attributes_;
    std::vector<Image> colours_;
    std::optional<Image> depth_;
    std::vector<std::function<void()>> cleanup_;
};

// Of an uncompressed format.
uint32_t texel_size(VkFormat format);
// Of all levels and layers, tightly packed.
size_t byte_size(const ImageInfo& info);

}  // namespace dragoman::test
