#include "graphics_pipeline.hpp"

#include <algorithm>

namespace dragoman {
namespace {

std::vector<std::string> names_of(std::span<const StageCode> stages) {
    std::vector<std::string> names;
    for (const StageCode& code : stages) names.push_back(code.variant ? code.variant->name.text() : "");
    return names;
}

bool has_only_an_identifier(const StageInfo& stage) {
    const auto* identifier = find_in<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
        stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    return identifier && identifier->identifierSize != 0;
}

}  // namespace

GraphicsPipeline::GraphicsPipeline(Device& device, const VkGraphicsPipelineCreateInfo& info)
    : device_(device), is_library_(pipeline_flags(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR), saved_(device) {
    bool has_unseen_stage = false;
    for (const StageInfo& stage : stages_of(info)) {
        stages_.push_back(read_stage(device, stage));
        has_unseen_stage |= !stages_.back().guest && !stages_.back().own && has_only_an_identifier(stage);
    }
    for (VkPipeline handle : libraries_of(info)) {
        const auto& library = libraries_.emplace_back(device.pipelines.find(handle));
        if (!library) continue;
        stages_.insert(stages_.end(), library->stages_.begin(), library->stages_.end());
        fixed_.merge(library->fixed_);
    }
    fixed_ = read_fixed_state(device, info, fixed_);
    // A guest has to see the varyings of its neighbours.
    if (has_unseen_stage && std::ranges::any_of(stages_, &StageCode::adapts))
        throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
    choose_variants(device, device.pipeline_target, stages_, fixed_);

    for (const StageCode& code : stages_) {
        depends_on_attributes_ |= !is_library_ && depends_on_attributes(code, fixed_);
        depends_on_topology_ |= !is_library_ && depends_on_topology(code, fixed_);
    }
    if (depends_on_topology_ && !device.facts.watches_draws) {
        // Each other class of topology has forms with and without adjacency.
        if (fixed_.topology != VK_PRIMITIVE_TOPOLOGY_POINT_LIST)
            fail(
                "a Maxwell geometry shader with a dynamic topology needs the key \"primitive\", or a device with "
                "VK_EXT_extended_dynamic_state enabled");
        depends_on_topology_ = false;
    }
    constexpr VkFlags64 indirect =
        VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV | VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT;
    if (depends_on_draw() && pipeline_flags(info) & indirect)
        fail("a pipeline that the device binds by itself cannot leave a guest's vertex input or topology to the draw");
    // DXIL depends on nothing but the stage before, which only a library can lack.
    may_have_variants_ = (is_needed_later() && std::ranges::any_of(stages_, &StageCode::adapts)) ||
                         (is_library_ && std::ranges::any_of(stages_, &StageCode::is_linked_by_semantics));
    if (may_have_variants_) save(info);
}

GraphicsPipeline::~GraphicsPipeline() {
    for (const auto& [names, variant] : variants_) device_.next.DestroyPipeline(device_.handle, variant, nullptr);
}

// Most pipelines never need a variant, so one that cannot be saved is refused only when it does.
void GraphicsPipeline::save(const VkGraphicsPipelineCreateInfo& info) {
    try {
        info_ = saved_.save(info, stages_, fixed_);
    } catch (const Error& error) {
        why_not_saved_ = error.what();
    }
}

void GraphicsPipeline::edit(VkGraphicsPipelineCreateInfo& info, std::span<const StageCode> chosen,
                            StageEditor& editor) const {
    info.pStages = editor.edit(stages_of(info), chosen, info.pNext);
    std::vector<VkPipeline> handles(libraries_of(info).begin(), libraries_of(info).end());
    for (size_t index = 0; index < handles.size(); ++index)
        if (libraries_[index] && libraries_[index]->may_have_variants_)
            handles[index] = libraries_[index]->with_stages(chosen);
    editor.link(info, std::move(handles));
}

VkPipeline GraphicsPipeline::with_stages(std::span<const StageCode> all) {
    std::vector<StageCode> chosen;
    for (const StageCode& code : stages_) chosen.push_back(*std::ranges::find(all, code.stage, &StageCode::stage));
    const std::vector<std::string> names = names_of(chosen);
    if (names == names_of(stages_)) return handle_;

    const std::lock_guard lock(mutex_);
    VkPipeline& variant = variants_[names];
    if (variant) return variant;
    if (!why_not_saved_.empty())
        fail("a guest's stage needs a variant for this state, and its pipeline cannot be made again: {}",
             why_not_saved_);
    StageEditor editor(device_);
    VkGraphicsPipelineCreateInfo info = info_;
    edit(info, chosen, editor);
    check(device_.next.CreateGraphicsPipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &variant));
    return variant;
}

VkPipeline GraphicsPipeline::for_draw(const DrawState& draw) {
    DrawState key;
    if (depends_on_attributes_) key.attributes = draw.attributes;
    if (depends_on_topology_) key.topology = draw.topology;
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = by_draw_.try_emplace(key);
    if (!is_new) return entry->second;

    FixedState fixed = fixed_;
    if (depends_on_attributes_) fixed.attributes = draw.attributes;
    if (depends_on_topology_) fixed.topology = draw.topology;
    std::vector<StageCode> chosen = stages_;
    try {
        choose_variants(device_, device_.pipeline_target, chosen, fixed);
        return entry->second = with_stages(chosen);
    } catch (const Error&) {
        throw;
    } catch (...) {
        by_draw_.erase(entry);  // a lack of memory may pass
        throw;
    }
}

}  // namespace dragoman
