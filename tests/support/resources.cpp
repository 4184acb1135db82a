// A job's buffers, images and descriptors.
#include "support/job.hpp"

namespace dragoman::test {
namespace {

bool is_depth(VkFormat format) { return format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT; }

VkImageAspectFlags aspect_of(VkFormat format) {
    return is_depth(format) ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkBufferImageCopy region_of(const ImageInfo& info, uint32_t level) {
    const auto shrink = [&](uint32_t size) { return std::max(size >> level, 1U); };
    return {.imageSubresource = {aspect_of(info.format), level, 0, info.layers},
            .imageExtent = {shrink(info.extent.width), shrink(info.extent.height), shrink(info.extent.depth)}};
}

size_t size_of(VkFormat format, const VkBufferImageCopy& region) {
    const auto [width, height, depth] = region.imageExtent;
    return size_t{texel_size(format)} * width * height * depth * region.imageSubresource.layerCount;
}

size_t size_of(const ImageInfo& info, uint32_t level) { return size_of(info.format, region_of(info, level)); }

// Every use that the format has.
VkImageUsageFlags usage_of(const Gpu& gpu, const ImageInfo& info) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(gpu.physical, info.format, &properties);
    const VkFlags has = properties.optimalTilingFeatures;
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (has & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT) usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    if (has & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (has & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT) usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    if (has & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT) usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return usage;
}

VkImageType type_of(VkImageViewType view) {
    if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY) return VK_IMAGE_TYPE_1D;
    return view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

VkResult bind_first_tile(const Gpu& gpu, VkImage image, VkDeviceMemory memory) {
    uint32_t count = 1;
    VkSparseImageMemoryRequirements needs{};
    vkGetImageSparseMemoryRequirements(gpu.device, image, &count, &needs);
    const VkSparseImageMemoryBind tile{.subresource = {VK_IMAGE_ASPECT_COLOR_BIT},
                                       .extent = needs.formatProperties.imageGranularity,
                                       .memory = memory};
    const VkSparseImageMemoryBindInfo of_image{image, 1, &tile};
    const VkBindSparseInfo info{
        .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .imageBindCount = 1, .pImageBinds = &of_image};
    VkQueue queue{};
    vkGetDeviceQueue(gpu.device, 0, 0, &queue);
    const VkResult result = vkQueueBindSparse(queue, 1, &info, VK_NULL_HANDLE);
    return result == VK_SUCCESS ? vkQueueWaitIdle(queue) : result;
}

}  // namespace

uint32_t texel_size(VkFormat format) {
    // The last format of each run of one size.
    constexpr std::pair<VkFormat, uint32_t> runs[]{{VK_FORMAT_R4G4_UNORM_PACK8, 1},
                                                   {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2},
                                                   {VK_FORMAT_R8_SRGB, 1},
                                                   {VK_FORMAT_R8G8_SRGB, 2},
                                                   {VK_FORMAT_B8G8R8_SRGB, 3},
                                                   {VK_FORMAT_A2B10G10R10_SINT_PACK32, 4},
                                                   {VK_FORMAT_R16_SFLOAT, 2},
                                                   {VK_FORMAT_R16G16_SFLOAT, 4},
                                                   {VK_FORMAT_R16G16B16_SFLOAT, 6},
                                                   {VK_FORMAT_R16G16B16A16_SFLOAT, 8},
                                                   {VK_FORMAT_R32_SFLOAT, 4},
                                                   {VK_FORMAT_R32G32_SFLOAT, 8},
                                                   {VK_FORMAT_R32G32B32_SFLOAT, 12},
                                                   {VK_FORMAT_R32G32B32A32_SFLOAT, 16},
                                                   {VK_FORMAT_R64_SFLOAT, 8},
                                                   {VK_FORMAT_R64G64_SFLOAT, 16},
                                                   {VK_FORMAT_R64G64B64_SFLOAT, 24},
                                                   {VK_FORMAT_R64G64B64A64_SFLOAT, 32},
                                                   {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 4},
                                                   {VK_FORMAT_D16_UNORM, 2},
                                                   {VK_FORMAT_D32_SFLOAT, 4}};
    for (const auto& [last, size] : runs)
        if (format <= last) return size;
    fail("the tests do not know the size of format {}", static_cast<int>(format));
}

size_t byte_size(const ImageInfo& info) {
    size_t size = 0;
    for (uint32_t level = 0; level < info.levels; ++level) size += size_of(info, level);
    return size;
}

Buffer Job::buffer(Bytes data, VkBufferUsageFlags more) {
    VkBufferUsageFlags usage = more | ((VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT << 1) - 1);
    if (gpu_.v12.bufferDeviceAddress) usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    Buffer buffer{
        make(vkCreateBuffer, vkDestroyBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, data.size(), usage})};
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu_.device, buffer.handle, &needs);
    VkDeviceMemory memory = own(gpu_.allocate(needs, true), vkFreeMemory);
    gpu_.check(vkBindBufferMemory(gpu_.device, buffer.handle, memory, 0));
    void* mapped = nullptr;
    gpu_.check(vkMapMemory(gpu_.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    buffer.bytes = {static_cast<uint8_t*>(mapped), data.size()};
    std::ranges::copy(data, buffer.bytes.begin());
    const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer.handle};
    if (gpu_.v12.bufferDeviceAddress) buffer.address = vkGetBufferDeviceAddress(gpu_.device, &which);
    return buffer;
}

Image Job::image(const ImageInfo& info) {
    const bool cube = info.type == VK_IMAGE_VIEW_TYPE_CUBE || info.type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    const VkFlags flags = cube             ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT
                          : info.is_sparse ? VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT
                                           : 0;
    Image image{.info = info};
    image.handle =
        make(vkCreateImage, vkDestroyImage,
             {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, nullptr, flags, type_of(info.type), info.format, info.extent,
              info.levels, info.layers, info.samples, VK_IMAGE_TILING_OPTIMAL, usage_of(gpu_, info)});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu_.device, image.handle, &needs);
    VkDeviceMemory memory = own(gpu_.allocate(needs, false), vkFreeMemory);
    gpu_.check(info.is_sparse ? bind_first_tile(gpu_, image.handle, memory)
                              : vkBindImageMemory(gpu_.device, image.handle, memory, 0));
    const VkImageSubresourceRange whole{aspect_of(info.format), 0, info.levels, 0, info.layers};
    image.view =
        make(vkCreateImageView, vkDestroyImageView,
             {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image.handle, info.type, info.format, {}, whole});

    std::vector<VkBufferImageCopy> regions;
    size_t size = 0;
    for (uint32_t level = 0; level < info.levels; size += size_of(info, level++))
        regions.emplace_back(region_of(info, level)).bufferOffset = size;
    if (!info.data.empty() && info.data.size() != size)
        fail("the image takes {} bytes, not {}", size, info.data.size());
    VkBuffer staging = info.data.empty() ? VK_NULL_HANDLE : buffer(info.data).handle;
    gpu_.submit([&](VkCommandBuffer commands) {
        constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
        const VkImageMemoryBarrier start{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .newLayout = general,
                                         .image = image.handle,
                                         .subresourceRange = whole};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr,
                             0, nullptr, 1, &start);
        const VkClearColorValue black{};
        const VkClearDepthStencilValue far{1};
        if (staging)
            vkCmdCopyBufferToImage(commands, staging, image.handle, general, size32(regions), regions.data());
        else if (is_depth(info.format))
            vkCmdClearDepthStencilImage(commands, image.handle, general, &far, 1, &whole);
        else
            vkCmdClearColorImage(commands, image.handle, general, &black, 1, &whole);
    });
    return image;
}

void Job::fill(const Image& image, Bytes texel) {
    Blob texels(size_of(image.info, 0));
    for (size_t at = 0; at < texels.size() && !texel.empty(); ++at) texels[at] = texel[at % texel.size()];
    VkBuffer staging = buffer(texels).handle;
    const VkBufferImageCopy region = region_of(image.info, 0);
    gpu_.submit([&](VkCommandBuffer commands) {
        vkCmdCopyBufferToImage(commands, staging, image.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    });
}

Blob Job::download(const Image& image, uint32_t level) { return download(image, region_of(image.info, level)); }

Blob Job::download(const Image& image, VkRect2D area) {
    return download(image, VkBufferImageCopy{.imageSubresource = {aspect_of(image.info.format), 0, 0, 1},
                                             .imageOffset = {area.offset.x, area.offset.y, 0},
                                             .imageExtent = {area.extent.width, area.extent.height, 1}});
}

Blob Job::download(const Image& image, const VkBufferImageCopy& region) {
    const Buffer into = buffer(Blob(size_of(image.info.format, region)));
    gpu_.submit([&](VkCommandBuffer commands) {
        vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, into.handle, 1, &region);
    });
    return blob(into.bytes);
}

VkSampler Job::sampler(const SamplerInfo& info) {
    return make(vkCreateSampler, vkDestroySampler,
                {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                 .magFilter = info.filter,
                 .minFilter = info.filter,
                 .mipmapMode = info.mip,
                 .addressModeU = info.address,
                 .addressModeV = info.address,
                 .addressModeW = info.address,
                 .compareEnable = info.compare.has_value(),
                 .compareOp = info.compare.value_or(VK_COMPARE_OP_NEVER),
                 .maxLod = VK_LOD_CLAMP_NONE});
}

VkBufferView Job::texel_view(const VkDescriptorBufferInfo& range, VkFormat format) {
    return make(
        vkCreateBufferView, vkDestroyBufferView,
        {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, range.buffer, format, range.offset, range.range});
}

void Job::bind(uint32_t set, uint32_t binding, VkDescriptorType type, const Buffer& buffer, VkFormat format) {
    Descriptor& descriptor =
        descriptors_[set][binding].emplace_back(Descriptor{type, {buffer.handle, 0, VK_WHOLE_SIZE}});
    if (format != VK_FORMAT_UNDEFINED) descriptor.texels = texel_view(descriptor.buffer, format);
}

void Job::bind(uint32_t set, uint32_t binding, uint32_t element, const Descriptor& descriptor) {
    std::vector<Descriptor>& array = descriptors_[set][binding];
    if (array.size() <= element) array.resize(element + 1, {descriptor.type});
    array[element] = descriptor;
}

void Job::bind(uint32_t set, uint32_t binding, VkDescriptorType type, const Image& image, VkSampler sampler) {
    descriptors_[set][binding].push_back({type, {}, {sampler, image.view, VK_IMAGE_LAYOUT_GENERAL}});
}

void Job::bind(uint32_t set, uint32_t binding, VkSampler sampler) {
    bind(set, binding, VK_DESCRIPTOR_TYPE_SAMPLER, Image{}, sampler);
}

void Job::bind(uint32_t set, uint32_t binding, VkAccelerationStructureKHR structure) {
    descriptors_[set][binding].push_back(
        {.type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, .structure = structure});
}

Buffer Job::uniform(uint32_t set, uint32_t binding, Bytes data) {
    const Buffer made = buffer(data);
    bind(set, binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, made);
    return made;
}

Buffer Job::storage(uint32_t set, uint32_t binding, Bytes data) {
    const Buffer made = buffer(data);
    bind(set, binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, made);
    return made;
}

Image Job::texture(uint32_t set, uint32_t binding, const ImageInfo& info, const SamplerInfo& with) {
    Image made = image(info);
    bind(set, binding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, made, sampler(with));
    return made;
}

Image Job::sampled_image(uint32_t set, uint32_t binding, const ImageInfo& info) {
    Image made = image(info);
    bind(set, binding, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, made);
    return made;
}

Image Job::storage_image(uint32_t set, uint32_t binding, const ImageInfo& info) {
    Image made = image(info);
    bind(set, binding, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, made);
    return made;
}

void Job::attribute(uint32_t location, VkFormat format, Bytes data, bool per_instance) {
    attribute({location, format, per_instance, buffer(data).handle, 0, texel_size(format)});
}

Image Job::attach(const Image& image) {
    return is_depth(image.info.format) ? depth_.emplace(image) : colours_.emplace_back(image);
}

Job::Bound Job::make_layout() {
    Bound bound;
    const uint32_t set_count = descriptors_.empty() ? 0 : descriptors_.rbegin()->first + 1;
    for (uint32_t set = 0; set < set_count; ++set) {
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        for (const auto& [binding, array] : descriptors_[set])
            bindings.push_back({binding, array[0].type, size32(array), VK_SHADER_STAGE_ALL});
        bound.set_layouts.push_back(
            make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, size32(bindings), bindings.data()}));
    }
    const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, size32(push_)};
    bound.layout = make(
        vkCreatePipelineLayout, vkDestroyPipelineLayout,
        {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, set_count, bound.set_layouts.data(), 1, &range});
    return bound;
}

// Makes the sets that `bound` does not have yet.
void Job::write_sets(Bound& bound) {
    for (uint32_t set = size32(bound.sets); set < bound.set_layouts.size(); ++set) {
        std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};  // a pool cannot be empty
        for (const auto& [binding, array] : descriptors_[set]) sizes.push_back({array[0].type, size32(array)});
        VkDescriptorPool pool =
            make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, size32(sizes), sizes.data()});
        const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                              &bound.set_layouts[set]};
        gpu_.check(vkAllocateDescriptorSets(gpu_.device, &one, &bound.sets.emplace_back()));
        for (const auto& [binding, array] : descriptors_[set])
            for (uint32_t element = 0; element < array.size(); ++element) {
                const auto& [type, buffer, image, texels, structure] = array[element];
                if (!buffer.buffer && !image.imageView && !image.sampler && !structure) continue;
                const VkWriteDescriptorSetAccelerationStructureKHR scene{
                    VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &structure};
                const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                                 structure ? &scene : nullptr,
                                                 bound.sets.back(),
                                                 binding,
                                                 element,
                                                 1,
                                                 type,
                                                 &image,
                                                 &buffer,
                                                 &texels};
                vkUpdateDescriptorSets(gpu_.device, 1, &write, 0, nullptr);
            }
    }
}

Job::Bound Job::make_sets() {
    Bound bound = make_layout();
    write_sets(bound);
    return bound;
}

void Job::bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point, const Bound& bound) const {
    if (!bound.sets.empty())
        vkCmdBindDescriptorSets(commands, point, bound.layout, 0, size32(bound.sets), bound.sets.data(), 0, nullptr);
    vkCmdPushConstants(commands, bound.layout, VK_SHADER_STAGE_ALL, 0, size32(push_), push_.data());
}

}  // namespace dragoman::test
