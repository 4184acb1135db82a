#include "device/plan.hpp"

#include <dragoman_vulkan.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "base/bytes.hpp"
#include "device/properties.hpp"
#include "device/vulkan_facts.hpp"

namespace dragoman {

// A member of a feature structure.
struct SwitchLocation {
    VkStructureType type;
    size_t offset;
};

namespace {

constexpr uint32_t never = UINT32_MAX;  // as the version that takes an extension in
constexpr auto features_10 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
constexpr auto features_12 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;

const VkBool32& member(const void* structure, size_t offset) {
    return *reinterpret_cast<const VkBool32*>(static_cast<const char*>(structure) + offset);
}
VkBool32& member(void* structure, size_t offset) {
    return *reinterpret_cast<VkBool32*>(static_cast<char*>(structure) + offset);
}

}  // namespace

struct DevicePlan::Switch {
    std::optional<Feature> feature;
    uint32_t core;  // the version of Vulkan that has it without an extension
    const char* extension;
    std::optional<SwitchLocation> place;
    std::optional<SwitchLocation> gathered;  // its twin in VkPhysicalDeviceVulkan1xFeatures, which excludes the other

    std::optional<SwitchLocation> place_in(const Chain& chain) const {
        return gathered && find_in(chain.head(), gathered->type) ? gathered : place;
    }
};

namespace {

#include "device/switches.inc"

// With shader objects, each of these obliges the application to set more state before a draw.
constexpr std::array burdens{Feature::geometryShader,
                             Feature::tessellationShader,
                             Feature::taskShader,
                             Feature::meshShader,
                             Feature::transformFeedback,
                             Feature::geometryStreams,
                             Feature::primitiveFragmentShadingRate,
                             Feature::EXT_conservative_rasterization};

// A validation layer rejects features and modules that are newer than its headers. These first have them.
constexpr int headers_with_reconvergence = 276;
constexpr int headers_with_fma = 329;

int validation_headers(const PhysicalDevice& physical) {
    const auto version = physical.version_of_tool("Khronos Validation Layer");
    return version ? std::atoi(version->substr(version->rfind('.') + 1).c_str()) : INT_MAX;
}

}  // namespace

DevicePlan::DevicePlan(const PhysicalDevice& physical, const VkDeviceCreateInfo& asked, Additions additions)
    : physical_(physical),
      additions_(additions),
      validation_headers_(validation_headers(physical)),
      available_(physical.extensions()),
      info_(asked),
      chain_(asked.pNext, [this](VkStructureType type) { return measure_features(type); }) {
    for (const char* name : std::span(asked.ppEnabledExtensionNames, asked.enabledExtensionCount))
        if (std::string_view(name) != VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME) extensions_.push_back(name);
    const size_t asked_extensions = extensions_.size();
    if (asked.pEnabledFeatures) plain_features_.features = *asked.pEnabledFeatures;
    if (!find_in(asked.pNext, features_10)) info_.pEnabledFeatures = &plain_features_.features;

    VkPhysicalDeviceProperties properties;
    physical.vk.GetPhysicalDeviceProperties(physical.handle, &properties);
    version_ = std::min(properties.apiVersion, physical.vk.api_version);
    host_.features.reset();
    host_.spirv_version = 0x10000;
    if (enables(VK_NV_GLSL_SHADER_EXTENSION_NAME)) host_.features.add(Feature::NV_glsl_shader);
    facts_.has_shader_objects = enables("VK_EXT_shader_object");
    facts_.watches_draws = facts_.has_shader_objects || enables(VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME) ||
                           enables(VK_EXT_EXTENDED_DYNAMIC_STATE_EXTENSION_NAME) ||
                           enables(VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME);
    if (version_ >= VK_API_VERSION_1_1) choose_features();

    const std::span all(extensions_);
    facts_.hidden_commands = commands_only_of(all.subspan(asked_extensions), all.first(asked_extensions));
    info_.pNext = chain_.head();
    info_.enabledExtensionCount = size32(extensions_);
    info_.ppEnabledExtensionNames = extensions_.data();
}

Host DevicePlan::pipeline_host() const {
    Host host = host_;
    host.features |= robust_by_pipeline_;
    return host;
}

// The driver knows the size of a feature structure that is newer than we are: it writes 0 or 1 to each member.
size_t DevicePlan::measure_features(VkStructureType type) const {
    constexpr VkBool32 untouched = 0xCDCDCDCD;
    struct {
        VkBaseOutStructure base;
        std::array<VkBool32, 256> members;
    } unknown{{type}};
    unknown.members.fill(untouched);
    VkPhysicalDeviceFeatures2 query{features_10, &unknown};
    physical_.vk.GetPhysicalDeviceFeatures2(physical_.handle, &query);
    size_t count = unknown.members.size();
    while (count > 0 && unknown.members[count - 1] > VK_TRUE) --count;
    return count == 0 ? 0 : sizeof unknown.base + count * sizeof(VkBool32);
}

bool DevicePlan::enables(std::string_view extension) const {
    return std::ranges::find(extensions_, extension) != extensions_.end();
}

bool DevicePlan::can_enable(std::string_view extension) const {
    if (enables(extension)) return true;
    if (extension == VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME && !may_add(Feature::bufferDeviceAddress))
        return false;
    return lists(available_, extension) && std::ranges::all_of(dependencies, [&](const auto& each) {
               return each.extension != extension || version_ >= each.core || can_enable(each.needed);
           });
}

void DevicePlan::enable(const char* extension) {
    if (enables(extension)) return;
    extensions_.push_back(extension);
    for (const auto& each : dependencies)
        if (each.extension == extension && version_ < each.core) enable(each.needed);
}

bool DevicePlan::may_change(VkStructureType type) {
    if (chain_.can_change(type)) return true;
    is_obstructed_ = true;
    return false;
}

// Some features exist only in Vulkan 1.2's structure, which may not stand beside the older ones that it took in.
void DevicePlan::gather_vulkan_12() {
    if (!may_change(features_12)) return;
    if (!std::ranges::all_of(taken_into_12, [&](const auto& old) { return may_change(old.type); })) return;
    void* const all = chain_.edit(features_12);
    for (const auto& [type, first, count] : taken_into_12) {
        const void* const old = find_in(chain_.head(), type);
        if (!old) continue;
        for (size_t at = 0; at < count * sizeof(VkBool32); at += sizeof(VkBool32))
            member(all, first + at) |= member(old, sizeof(VkBaseInStructure) + at);
        chain_.remove(type);
    }
    for (const auto& [extension, offset] : implied_in_12)
        if (enables(extension)) member(all, offset) = VK_TRUE;
}

bool DevicePlan::may_add(Feature feature) const {
    if (facts_.has_shader_objects && std::ranges::count(burdens, feature) != 0) return false;
    switch (feature) {
        case Feature::shaderMaximalReconvergence: return validation_headers_ >= headers_with_reconvergence;
        case Feature::shaderFmaFloat16:
        case Feature::shaderFmaFloat32:
        case Feature::shaderFmaFloat64: return validation_headers_ >= headers_with_fma;
        case Feature::bufferDeviceAddress: return !enables(VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
        case Feature::primitiveFragmentShadingRate:
            return !enables(VK_NV_SHADING_RATE_IMAGE_EXTENSION_NAME) &&
                   !enables(VK_EXT_FRAGMENT_DENSITY_MAP_EXTENSION_NAME);
        // Vulkan 1.2's structure has two features in its place.
        case Feature::EXT_shader_viewport_index_layer: return !find_in(chain_.head(), features_12);
        // Without a stage that could use it, it would only be a risk to the application's points.
        case Feature::shaderTessellationAndGeometryPointSize:
            return additions_ == Additions::all &&
                   (host_.has(Feature::geometryShader) || host_.has(Feature::tessellationShader));
        default: return true;
    }
}

bool DevicePlan::device_has(const Switch& feature) const {
    if (version_ < feature.core && !(feature.extension && can_enable(feature.extension))) return false;
    // In the structure that will enable it: RenderDoc hides some features only in Vulkan 1.2's.
    const std::optional<SwitchLocation> place = feature.place_in(chain_);
    if (!place) return true;
    Chain query(nullptr);
    const void* const answer = query.edit(place->type);
    physical_.vk.GetPhysicalDeviceFeatures2(physical_.handle, &query.edit<VkPhysicalDeviceFeatures2>(features_10));
    return member(answer, place->offset) != VK_FALSE;
}

bool DevicePlan::is_on(const Switch& feature) const {
    if (version_ < feature.core && !(feature.extension && enables(feature.extension))) return false;
    const std::optional<SwitchLocation> place = feature.place_in(chain_);
    if (!place) return true;
    const void* structure = find_in(chain_.head(), place->type);
    if (!structure && place->type == features_10) structure = &plain_features_;
    return structure && member(structure, place->offset) != VK_FALSE;
}

// Gives whether it is on now.
bool DevicePlan::turn_on(const Switch& feature) {
    if (is_on(feature)) return true;
    if (additions_ == Additions::none || !device_has(feature)) return false;
    if (feature.feature && !may_add(*feature.feature)) return false;
    if (const std::optional<SwitchLocation> place = feature.place_in(chain_)) {
        const bool is_chained = find_in(chain_.head(), place->type) != nullptr;
        if (!may_change(place->type) || (place->type == features_12 && !is_chained)) return false;
        const bool is_plain = place->type == features_10 && !is_chained;
        member(is_plain ? &plain_features_ : chain_.edit(place->type), place->offset) = VK_TRUE;
    }
    if (version_ < feature.core) enable(feature.extension);
    return true;
}

void DevicePlan::choose_features() {
    if (version_ >= VK_API_VERSION_1_2 && additions_ != Additions::none) gather_vulkan_12();
    turn_on(float_controls);
    host_.spirv_version = version_ >= VK_API_VERSION_1_2 ? 0x10500 : turn_on(spirv_14) ? 0x10400 : 0x10300;

    // The float controls are properties, which count only with their extension.
    std::vector<VkExtensionProperties> usable = available_;
    if (!is_on(float_controls))
        std::erase_if(
            usable, [](const auto& each) { return std::string_view(each.extensionName) == float_controls.extension; });
    const bool sizes_subgroups = read_properties(host_, physical_, version_, usable);
    if (validation_headers_ < headers_with_reconvergence) host_.traits.add(Trait::misreads_workgroup_ids);

    for (const Switch& feature : switches) {
        const bool was_on = is_on(feature);
        if (!turn_on(feature)) continue;
        host_.features.add(*feature.feature);
        if (feature.feature == Feature::shaderTessellationAndGeometryPointSize)
            facts_.must_size_points = !was_on && !is_on(maintenance5);
    }
    if (!sizes_subgroups) host_.features.remove(Feature::subgroupSizeControl);
    // Our atomics and barriers have the device's scope, which is free to use only without that memory model.
    facts_.lacks_device_scope = is_on(memory_model) && !turn_on(device_scope);
    choose_robustness();
}

// Ranges count as rounded up to robustStorageBufferAccessSizeAlignment, which is at most a word, and to
// robustUniformBufferAccessSizeAlignment. A shader cannot ask for a uniform buffer's range, so a check of ours could be
// no tighter than either.
void DevicePlan::choose_robustness() {
    for (const Switch& kind : robustness) {
        if (is_on(kind)) facts_.robust_everywhere.add(*kind.feature);
        if (device_has(kind)) robust_by_pipeline_.add(*kind.feature);
    }
    host_.features |= facts_.robust_everywhere;

    for (const Switch& update : updates_after_bind) {
        if (!is_on(update)) continue;
        VkPhysicalDeviceDescriptorIndexingProperties indexing{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES};
        VkPhysicalDeviceProperties2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &indexing};
        physical_.vk.GetPhysicalDeviceProperties2(physical_.handle, &query);
        if (indexing.robustBufferAccessUpdateAfterBind) continue;
        robust_by_pipeline_.remove(*update.feature);
        if (update.feature == Feature::robustBufferAccess2) robust_by_pipeline_.remove(Feature::robustBufferAccess);
    }
    robust_by_pipeline_ &= ~facts_.robust_everywhere;
    if (robust_by_pipeline_.any() && (additions_ != Additions::all || !turn_on(pipeline_robustness)))
        robust_by_pipeline_.reset();
}

}  // namespace dragoman
