// A job's shaders and pipelines.
#include "support/job.hpp"

#include "api/bridge.hpp"

namespace dragoman::test {
namespace {

const Blob& covering_triangle() {
    static const Blob code = glsl(Stage::vertex, R"(
        layout(location = 0) out vec4 place;
        void main() {
            place = vec4(2 * (gl_VertexIndex & 1), gl_VertexIndex & 2, 0, 1);
            gl_Position = vec4(2 * place.xy - 1, 0, 1);
        })");
    return code;
}

}  // namespace

VkShaderStageFlagBits flag_of(Stage stage) { return static_cast<VkShaderStageFlagBits>(stage_flag(stage)); }

Job::~Job() {
    for (; !cleanup_.empty(); cleanup_.pop_back()) cleanup_.back()();
}

void Job::shader(Stage stage, Bytes code, std::string entry) {
    VkShaderModule module{};
    gpu_.check(gpu_.create_module(code, module));
    modules_[stage] = {own(module, vkDestroyShaderModule), std::move(entry)};
}

void Job::push(uint32_t offset, Bytes data) {
    if (offset + data.size() > push_.size()) fail("push constants end at {}", push_.size());
    std::ranges::copy(data, push_.begin() + offset);
}

std::vector<VkPipelineShaderStageCreateInfo> Job::stages(bool compute) {
    constant_entries_.clear();
    for (uint32_t id = 0; id < constants_.size(); ++id) constant_entries_.push_back({id, 4 * id, 4});
    specialization_ = {size32(constants_), constant_entries_.data(), 4 * constants_.size(), constants_.data()};
    std::vector<VkPipelineShaderStageCreateInfo> infos;
    for (const auto& [stage, module] : modules_)
        if ((stage == Stage::compute) == compute)
            infos.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, flag_of(stage),
                             module.handle, module.entry.c_str(), &specialization_});
    return infos;
}

Job::Pipeline Job::compute_pipeline() {
    const Bound bound = make_layout();
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stages(true).at(0),
                                     bound.layout};
    VkPipeline pipeline = create_compute ? create_compute(info) : VK_NULL_HANDLE;
    if (!pipeline) gpu_.check(vkCreateComputePipelines(gpu_.device, nullptr, 1, &info, nullptr, &pipeline));
    return {own(pipeline, vkDestroyPipeline), bound};
}

void Job::dispatch(Pipeline& pipeline, uint32_t x, uint32_t y, uint32_t z) {
    write_sets(pipeline.bound);
    gpu_.submit([&](VkCommandBuffer commands) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
        bind_sets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.bound);
        vkCmdDispatch(commands, x, y, z);
    });
}

void Job::dispatch(uint32_t x, uint32_t y, uint32_t z) {
    Pipeline pipeline = compute_pipeline();
    dispatch(pipeline, x, y, z);
}

// The size and the samples that the attachments share, and the layers that all of them have.
ImageInfo Job::framebuffer() const {
    if (!depth_ && colours_.empty()) return {};
    const ImageInfo& first = colours_.empty() ? depth_->info : colours_[0].info;
    ImageInfo shared{
        .extent = first.extent, .layers = (depth_ ? depth_->info : first).layers, .samples = first.samples};
    for (const Image& colour : colours_) shared.layers = std::min(shared.layers, colour.info.layers);
    return shared;
}

Job::Pipeline Job::graphics_pipeline(const Draw& what) {
    const Bound bound = make_layout();
    const ImageInfo frame = framebuffer();
    const VkExtent2D extent{frame.extent.width, frame.extent.height};
    std::vector<VkVertexInputBindingDescription> streams;
    std::vector<VkVertexInputAttributeDescription> inputs;
    for (const Attribute& attribute : attributes_) {
        inputs.push_back({attribute.location, size32(streams), attribute.format});
        streams.push_back({size32(streams), attribute.stride,
                           attribute.per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
    }
    std::vector<VkFormat> formats;
    for (const Image& colour : colours_) formats.push_back(colour.info.format);
    const std::vector<VkPipelineColorBlendAttachmentState> writes(formats.size(), {.colorWriteMask = 15});
    const VkRect2D area{{}, extent};
    const VkViewport viewport{0, 0, static_cast<float>(extent.width), static_cast<float>(extent.height), 0, 1};

    const VkPipelineRenderingCreateInfo rendering{
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,  nullptr, 0, size32(formats), formats.data(),
        depth_ ? depth_->info.format : VK_FORMAT_UNDEFINED};
    const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                     nullptr,
                                                     0,
                                                     size32(streams),
                                                     streams.data(),
                                                     size32(inputs),
                                                     inputs.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = what.topology};
    const VkPipelineTessellationStateCreateInfo patches{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = what.patch};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = frame.samples};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = depth_.has_value(),
        .depthWriteEnable = depth_.has_value(),
        .depthCompareOp = VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = size32(writes),
                                                    .pAttachments = writes.data()};
    const auto shaders = stages(false);
    VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                      &rendering,
                                      0,
                                      size32(shaders),
                                      shaders.data(),
                                      &input,
                                      &assembly,
                                      &patches,
                                      &view,
                                      &raster,
                                      &multisample,
                                      &depth,
                                      &blend,
                                      nullptr,
                                      bound.layout};
    if (render_pass) {
        info.pNext = nullptr;
        info.renderPass = render_pass->renderPass;
    }
    VkPipeline pipeline = create_graphics ? create_graphics(info) : VK_NULL_HANDLE;
    if (!pipeline) gpu_.check(vkCreateGraphicsPipelines(gpu_.device, nullptr, 1, &info, nullptr, &pipeline));
    return {own(pipeline, vkDestroyPipeline), bound};
}

void Job::render(const Draw& what, const std::function<void(VkCommandBuffer)>& record) {
    Pipeline pipeline = graphics_pipeline(what);
    render(pipeline, record);
}

void Job::render(Pipeline& pipeline, const std::function<void(VkCommandBuffer)>& record) {
    const ImageInfo frame = framebuffer();
    const VkRect2D area{{}, {frame.extent.width, frame.extent.height}};
    const auto attachment = [](const Image& image) {
        return VkRenderingAttachmentInfo{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, nullptr, image.view,
                                         VK_IMAGE_LAYOUT_GENERAL};
    };
    std::vector<VkRenderingAttachmentInfo> colours;
    for (const Image& colour : colours_) colours.push_back(attachment(colour));
    const auto depth = depth_ ? attachment(*depth_) : VkRenderingAttachmentInfo{};
    const VkRenderingInfo info{
        VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, area, frame.layers, 0, size32(colours), colours.data(),
        depth_ ? &depth : nullptr};

    write_sets(pipeline.bound);
    gpu_.submit([&](VkCommandBuffer commands) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.handle);
        bind_sets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.bound);
        for (uint32_t stream = 0; stream < attributes_.size(); ++stream)
            vkCmdBindVertexBuffers(commands, stream, 1, &attributes_[stream].buffer, &attributes_[stream].offset);
        render_pass ? vkCmdBeginRenderPass(commands, &*render_pass, VK_SUBPASS_CONTENTS_INLINE)
                    : vkCmdBeginRendering(commands, &info);
        record(commands);
        render_pass ? vkCmdEndRenderPass(commands) : vkCmdEndRendering(commands);
    });
}

void Job::draw(const Draw& what) {
    if (!modules_.contains(Stage::vertex)) shader(Stage::vertex, covering_triangle());
    render(what, [&](VkCommandBuffer commands) {
        vkCmdDraw(commands, what.vertices, what.instances, what.first_vertex, what.first_instance);
    });
}

std::vector<std::vector<uint32_t>> Job::capture(const Draw& what, const std::vector<size_t>& sizes) {
    std::vector<Buffer> buffers;
    buffers.reserve(sizes.size());
    for (const size_t words : sizes)
        buffers.push_back(buffer(Blob(4 * words), VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT));
    render(what, [&](VkCommandBuffer commands) {
        const auto bind_buffers =
            gpu_.function<PFN_vkCmdBindTransformFeedbackBuffersEXT>("vkCmdBindTransformFeedbackBuffersEXT");
        const auto begin = gpu_.function<PFN_vkCmdBeginTransformFeedbackEXT>("vkCmdBeginTransformFeedbackEXT");
        const auto end = gpu_.function<PFN_vkCmdEndTransformFeedbackEXT>("vkCmdEndTransformFeedbackEXT");
        const VkDeviceSize start = 0;
        for (uint32_t i = 0; i < buffers.size(); ++i) bind_buffers(commands, i, 1, &buffers[i].handle, &start, nullptr);
        begin(commands, 0, 0, nullptr, nullptr);
        vkCmdDraw(commands, what.vertices, what.instances, what.first_vertex, what.first_instance);
        end(commands, 0, 0, nullptr, nullptr);
    });
    std::vector<std::vector<uint32_t>> contents(buffers.size());
    std::ranges::transform(buffers, contents.begin(), &Buffer::read<uint32_t>);
    return contents;
}

void Job::draw_mesh(uint32_t x, uint32_t y, uint32_t z) {
    const auto draw_tasks = gpu_.function<PFN_vkCmdDrawMeshTasksEXT>("vkCmdDrawMeshTasksEXT");
    render({}, [&](VkCommandBuffer commands) { draw_tasks(commands, x, y, z); });
}

}  // namespace dragoman::test
