#include "stages.hpp"

#include <algorithm>

#include "identifiers.hpp"
#include "point_size.hpp"
#include "shaders.hpp"

namespace dragoman {
namespace {

constexpr VkStructureType chained_code = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;
constexpr VkStructureType identifier_type = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT;
constexpr VkStructureType robustness_type = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;

Code code_of(Device& device, const StageInfo& stage) {
    if (stage.module) return device.modules.find(stage.module);
    if (const auto* code = find_in<VkShaderModuleCreateInfo>(stage.pNext, chained_code))
        return translate_code(device, device.pipeline_target, code->pCode, code->codeSize, stage.pNext);
    const auto* identifier = find_in<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(stage.pNext, identifier_type);
    if (!identifier || identifier->identifierSize == 0) return {};
    return identified_code(device, {identifier->pIdentifier, identifier->identifierSize});
}

// A kernel's workgroup is specialization constants 0 to 2, which only we see.
void check_workgroup(const Host& host, const Reflection& kernel, const VkSpecializationInfo* info) {
    const Specialization constants = read_specialization(info);
    std::array<uint64_t, 3> size{};
    for (uint32_t axis = 0; axis < 3; ++axis) size[axis] = constants.contains(axis) ? constants.at(axis) : 1;
    const std::string given = fmt::format("a workgroup of {} x {} x {}", size[0], size[1], size[2]);
    constexpr uint64_t beyond_any_limit = 1 << 30;
    uint64_t count = std::min(std::min(size[0] * size[1], beyond_any_limit) * size[2], beyond_any_limit);
    if (count == 0) fail("{} is empty", given);
    if (kernel.row.threads != 0) {
        count = kernel.row.invocations_for(static_cast<uint32_t>(count));
        size = {count, 1, 1};
    }
    try {
        host.require_workgroup(size, kernel.waves.subgroup_size);
    } catch (const Error& error) {
        fail("with {}, {}", given, error.what());
    }
}

void check_dynamic_shared(const Host& host, const Reflection& kernel, const VkSpecializationInfo* info) {
    const Specialization constants = read_specialization(info);
    uint64_t bytes = kernel.shared_bytes;
    for (const DynamicShared& part : kernel.dynamic_shared)
        bytes = DynamicShared::aligned(bytes) +
                (constants.contains(part.constant) ? constants.at(part.constant) : part.default_bytes);
    host.limits.require(Limit::maxComputeSharedMemorySize, bytes);
}

bool writes_memory(const Reflection& entry) {
    return entry.features.has(Feature::bufferDeviceAddress) ||
           std::ranges::any_of(entry.descriptors, &Reflection::Descriptor::written);
}

// A stage's own structure replaces the pipeline's, so what the application chose for the rest is carried over.
void ask_for_robustness(const Device& device, const Features& needed, Chain& chain, const void* pipeline_chain) {
    using Robustness = VkPipelineRobustnessCreateInfoEXT;
    const Features& everywhere = device.facts.robust_everywhere;
    const bool gives_zeros = needed.has(Feature::robustBufferAccess2);
    const Feature for_buffers = gives_zeros ? Feature::robustBufferAccess2 : Feature::robustBufferAccess;
    const bool buffers = needed.has(for_buffers);
    const bool images = needed.has(Feature::robustImageAccess2);
    const bool asks_buffers = buffers && !everywhere.has(for_buffers);
    const bool asks_images = images && !everywhere.has(Feature::robustImageAccess2);
    const auto* theirs = find_in<Robustness>(chain.head(), robustness_type);
    if (!theirs) theirs = find_in<Robustness>(pipeline_chain, robustness_type);
    if (!asks_buffers && !asks_images && !(theirs && (buffers || images))) return;

    auto& ours = chain.edit<Robustness>(robustness_type);
    if (theirs)
        ours = {ours.sType,           ours.pNext,    theirs->storageBuffers, theirs->uniformBuffers,
                theirs->vertexInputs, theirs->images};
    if (buffers)
        ours.storageBuffers = ours.uniformBuffers =
            !asks_buffers ? VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT
            : gives_zeros ? VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT
                          : VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT;
    if (images)
        ours.images = asks_images ? VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2_EXT
                                  : VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DEVICE_DEFAULT_EXT;
}

}  // namespace

StageCode read_stage(Device& device, const StageInfo& stage) {
    return make_stage_code(device, device.pipeline_target, code_of(device, stage), stage.stage, stage.pName,
                           stage.pSpecializationInfo);
}

void remove_guest_code(Chain& chain) {
    hide_extension(chain);
    chain.remove(chained_code);
    chain.remove(identifier_type);
}

void fit_to_device(const Device& device, const StageCode& code, const VkSpecializationInfo* constants, Chain& chain,
                   VkFlags& flags, SubgroupFlags names) {
    const Reflection* const entry = code.variant ? find_entry(*code.variant, code.stage, code.entry) : nullptr;
    if (!entry) return;
    try {
        if (entry->stage == Stage::compute && entry->workgroup_size[0] == 0)
            check_workgroup(device.pipeline_target.host(), *entry, constants);
        if (!entry->dynamic_shared.empty()) check_dynamic_shared(device.pipeline_target.host(), *entry, constants);
        if (device.facts.lacks_device_scope && writes_memory(*entry))
            fail("it writes memory, which beside vulkanMemoryModel needs vulkanMemoryModelDeviceScope");
    } catch (const Error& error) {
        fail("shader {}, \"{}\": {}", code.variant->name.text(), printable(code.entry), error.what());
    }
    if (entry->waves.subgroup_size == 0) return;
    flags = (flags & ~(names.varying | names.full)) | (entry->waves.full_subgroups ? names.full : 0);
    constexpr VkStructureType required = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
    if (entry->features.has(Feature::subgroupSizeControl))
        chain.edit<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(required).requiredSubgroupSize =
            entry->waves.subgroup_size;
}

std::span<const uint32_t> spirv_for(const StageCode& code, std::vector<uint32_t>& storage) {
    if (code.variant) return code.variant->translation.spirv;
    if (code.own && code.sizes_points) storage = with_point_size(*code.own);
    return storage;
}

StageEditor::~StageEditor() {
    for (VkShaderModule module : modules_) device_.next.DestroyShaderModule(device_.handle, module, nullptr);
}

const StageInfo* StageEditor::edit(std::span<const StageInfo> given, std::span<const StageCode> codes,
                                   const void* pipeline_chain) {
    std::vector<StageInfo>& stages = stages_.emplace_back(given.begin(), given.end());
    bool differs = false;
    for (size_t index = 0; index < stages.size(); ++index) {
        StageInfo& stage = stages[index];
        edit(stage, codes[index], pipeline_chain);
        differs |= stage.pNext != given[index].pNext || stage.flags != given[index].flags ||
                   stage.module != given[index].module;
    }
    has_edited_ |= differs;
    return differs ? stages.data() : given.data();
}

void StageEditor::edit(StageInfo& stage, const StageCode& code, const void* pipeline_chain) {
    std::vector<uint32_t> storage;
    const std::span<const uint32_t> spirv = spirv_for(code, storage);
    Chain& chain = chains_.emplace_back(stage.pNext);
    spirv.empty() ? hide_extension(chain) : remove_guest_code(chain);
    fit_to_device(device_, code, stage.pSpecializationInfo, chain, stage.flags,
                  {VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
                   VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT});
    if (const Reflection* const entry = code.variant ? find_entry(*code.variant, code.stage, code.entry) : nullptr)
        ask_for_robustness(device_, entry->features, chain, pipeline_chain);
    stage.pNext = chain.head();
    if (spirv.empty() || (code.variant && code.variant == device_.modules.find(stage.module).guest)) return;

    // Through a module of our own even where the code was chained, since RenderDoc crashes on that.
    const VkShaderModuleCreateInfo info = module_info(spirv);
    modules_.reserve(modules_.size() + 1);
    check(device_.next.CreateShaderModule(device_.handle, &info, nullptr, &stage.module));
    modules_.push_back(stage.module);
}

void StageEditor::link(VkGraphicsPipelineCreateInfo& info, std::vector<VkPipeline> libraries) {
    if (std::ranges::equal(libraries, libraries_of(info))) return;
    Chain& chain = chains_.emplace_back(info.pNext);
    chain.edit<VkPipelineLibraryCreateInfoKHR>(VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR).pLibraries =
        libraries_.emplace_back(std::move(libraries)).data();
    info.pNext = chain.head();
    has_edited_ = true;
}

}  // namespace dragoman
