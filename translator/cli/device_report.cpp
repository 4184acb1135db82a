#include "device_report.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "device/plan.hpp"

namespace dragoman::cli {
namespace {

// A kind of shader that users will know, and the features without which it is refused.
struct Ability {
    std::string_view name;
    std::vector<Feature> needs;
};

std::vector<Ability> abilities() {
    using enum Feature;
    return {{"geometry shaders", {geometryShader}},
            {"tessellation", {tessellationShader}},
            {"transform feedback", {transformFeedback}},
            {"stores in vertex and fragment shaders", {vertexPipelineStoresAndAtomics, fragmentStoresAndAtomics}},
            {"votes and shuffles",
             {VK_SUBGROUP_FEATURE_VOTE_BIT, VK_SUBGROUP_FEATURE_BALLOT_BIT, VK_SUBGROUP_FEATURE_SHUFFLE_BIT}},
            {"doubles", {shaderFloat64}},
            {"64-bit atomics", {shaderBufferInt64Atomics, shaderSharedInt64Atomics}},
            {"16-bit buffers", {storageBuffer16BitAccess}},
            {"pointers, as in kernels", {bufferDeviceAddress}},
            {"descriptor heaps", {runtimeDescriptorArray}},
            {"sparse residency", {shaderResourceResidency}},
            {"barycentrics", {fragmentShaderBarycentric}},
            {"ordered pixel accesses", {fragmentShaderPixelInterlock}},
            {"stencil export", {EXT_shader_stencil_export}},
            {"mesh shaders", {meshShader, taskShader}},
            {"ray queries", {rayQuery}},
            {"ray tracing pipelines", {rayTracingPipeline}}};
}

void print_abilities(const Host& host) {
    std::vector<std::string> can, cannot;
    for (const auto& [name, needs] : abilities()) {
        std::vector<std::string_view> lacking;
        for (const Feature feature : needs)
            if (!host.has(feature)) lacking.push_back(name_of(feature));
        if (lacking.empty())
            can.emplace_back(name);
        else
            cannot.push_back(fmt::format("{}, for lack of {}", name, fmt::join(lacking, " and ")));
    }
    fmt::print("  It can run vertex, fragment and compute shaders of all guests{}{}.\n",
               can.empty() ? "" : ", and: ", fmt::join(can, "; "));
    for (const std::string& text : cannot) fmt::print("  It cannot run {}.\n", text);
}

void print_waves(const Host& host) {
    for (const auto& [guest, lanes] : {std::pair{"Maxwell", 32U}, {"GCN", 64U}}) {
        const uint32_t width = host.subgroup_size_near(lanes);
        fmt::print("  {}'s waves of {} lanes are {} subgroups of {}.\n", guest, lanes,
                   width < lanes ? "put together, where that matters, from" : "run on", width);
    }
}

}  // namespace

std::string version_text(uint32_t version) {
    return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                       VK_API_VERSION_PATCH(version));
}

bool report_device(const PhysicalDevice& physical) {
    VkPhysicalDeviceProperties properties;
    physical.vk.GetPhysicalDeviceProperties(physical.handle, &properties);
    fmt::print("Device {}, with Vulkan {}\n", printable(properties.deviceName), version_text(properties.apiVersion));
    if (properties.apiVersion < VK_API_VERSION_1_1) {
        fmt::print("  It cannot run any guest's shader, for lack of Vulkan 1.1.\n");
        return false;
    }
    const VkDeviceCreateInfo nothing_enabled{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
    const Host host = DevicePlan(physical, nothing_enabled, DevicePlan::Additions::all).pipeline_host();
    print_abilities(host);
    print_waves(host);
    fmt::print("  A workgroup may have {} threads and {} bytes of shared memory.\n",
               host.limits[Limit::maxComputeWorkGroupInvocations], host.limits[Limit::maxComputeSharedMemorySize]);
    if (host.traits.any()) fmt::print("  Known of its driver: {}.\n", fmt::join(names_of(host.traits), ", "));
    return true;
}

}  // namespace dragoman::cli
