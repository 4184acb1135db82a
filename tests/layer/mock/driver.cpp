#include <dlfcn.h>
#include <vulkan/vk_icd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>

#include "device/chain.hpp"
#include "mock.hpp"

Mock dragoman_mock;

namespace {

using dragoman::find_in;

Mock& mock = dragoman_mock;
std::map<std::string, PFN_vkVoidFunction, std::less<>> real_functions;
#define REAL(name) reinterpret_cast<PFN_vk##name>(real_functions.at("vk" #name))

struct Module {
    std::vector<uint32_t> code;
    int objects = 0;
};
std::map<VkShaderModule, Module> modules;

template <class T>
T* writable(const void* chain, VkStructureType type) {
    return const_cast<T*>(find_in<T>(chain, type));
}

bool pretends(std::string_view extension) { return std::ranges::count(mock.pretended, extension) != 0; }

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char* layer, uint32_t* count,
                                            VkExtensionProperties* out) {
    std::vector<VkExtensionProperties> list(1000);
    auto real_count = static_cast<uint32_t>(list.size());
    REAL(EnumerateDeviceExtensionProperties)(physical, layer, &real_count, list.data());
    list.resize(real_count);
    std::erase_if(list, [](const auto& each) { return pretends(each.extensionName); });
    for (const std::string& name : mock.pretended) name.copy(list.emplace_back().extensionName, name.size());
    *count = static_cast<uint32_t>(out ? std::min<size_t>(*count, list.size()) : list.size());
    if (out) std::copy_n(list.begin(), *count, out);
    return VK_SUCCESS;
}

void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
    REAL(GetPhysicalDeviceProperties)(physical, properties);
    properties->apiVersion = std::min(properties->apiVersion, mock.api_version);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* all) {
    REAL(GetPhysicalDeviceProperties2)(physical, all);
    all->properties.apiVersion = std::min(all->properties.apiVersion, mock.api_version);
    if (auto* indexing = writable<VkPhysicalDeviceDescriptorIndexingProperties>(
            all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES))
        indexing->robustBufferAccessUpdateAfterBind = !mock.lacks_robustness_after_bind;
}

VkPhysicalDevicePipelineRobustnessFeaturesEXT* pretended_robustness(const void* chain) {
    return writable<VkPhysicalDevicePipelineRobustnessFeaturesEXT>(
        pretends(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME) ? chain : nullptr,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT);
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* all) {
    REAL(GetPhysicalDeviceFeatures2)(physical, all);
    if (auto* future = writable<Mock::FutureFeatures>(all, Mock::future_type))
        std::ranges::fill(future->members, VK_TRUE);
    if (auto* robustness = pretended_robustness(all)) robustness->pipelineRobustness = VK_TRUE;
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
    std::vector<const char*> names(given->ppEnabledExtensionNames,
                                   given->ppEnabledExtensionNames + given->enabledExtensionCount);
    if (mock.refuses_extensions && !names.empty()) return VK_ERROR_EXTENSION_NOT_PRESENT;
    mock.enabled.assign(names.begin(), names.end());
    if (const auto* future = find_in<Mock::FutureFeatures>(given, Mock::future_type)) mock.future_features = *future;
    const auto* all = find_in<VkPhysicalDeviceFeatures2>(given, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures* const features = all ? &all->features : given->pEnabledFeatures;
    mock.is_robust_everywhere = features && features->robustBufferAccess;

    std::erase_if(names, pretends);
    if (auto* robustness = pretended_robustness(given)) robustness->pipelineRobustness = VK_FALSE;
    VkDeviceCreateInfo info = *given;
    info.enabledExtensionCount = static_cast<uint32_t>(names.size());
    info.ppEnabledExtensionNames = names.data();
    return REAL(CreateDevice)(physical, &info, allocator, device);
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkShaderModule* handle) {
    const std::vector<uint32_t> code(info->pCode, info->pCode + info->codeSize / 4);
    const auto equal = std::ranges::find_if(modules, [&](const auto& each) { return each.second.code == code; });
    if (mock.shares_modules && equal != modules.end())
        *handle = equal->first;
    else if (const VkResult result = REAL(CreateShaderModule)(device, info, allocator, handle); result != VK_SUCCESS)
        return result;
    modules[*handle].code = code;
    ++modules[*handle].objects;
    return VK_SUCCESS;
}

void DestroyShaderModule(VkDevice device, VkShaderModule handle, const VkAllocationCallbacks* allocator) {
    if (!handle || --modules.at(handle).objects > 0) return;
    modules.erase(handle);
    REAL(DestroyShaderModule)(device, handle, allocator);
}

// Whether it has code.
bool note(const VkPipelineShaderStageCreateInfo& stage) {
    Mock::Stage& seen = mock.stages.emplace_back();
    if (stage.module) seen.code = modules.at(stage.module).code;
    if (const auto* robustness = find_in<VkPipelineRobustnessCreateInfoEXT>(
            stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT))
        seen.robustness = *robustness;
    return stage.module != VK_NULL_HANDLE;
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                VkPipeline* pipelines) {
    // As if its cache held every pipeline, but none by an identifier alone.
    std::vector<VkComputePipelineCreateInfo> cached(infos, infos + count);
    for (VkComputePipelineCreateInfo& info : cached) {
        if (!note(info.stage)) return VK_PIPELINE_COMPILE_REQUIRED;
        info.flags &= ~VkFlags{VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT};
    }
    mock.living_pipelines += static_cast<int>(count);
    return REAL(CreateComputePipelines)(device, cache, count, cached.data(), allocator, pipelines);
}

VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                 VkPipeline* pipelines) {
    for (const VkGraphicsPipelineCreateInfo& info : std::span(infos, count))
        for (const VkPipelineShaderStageCreateInfo& stage : std::span(info.pStages, info.stageCount)) note(stage);
    mock.graphics_pipelines += static_cast<int>(count);
    mock.living_pipelines += static_cast<int>(count);
    return REAL(CreateGraphicsPipelines)(device, cache, count, infos, allocator, pipelines);
}

void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
    mock.living_pipelines -= pipeline != VK_NULL_HANDLE;
    REAL(DestroyPipeline)(device, pipeline, allocator);
}

void GetShaderModuleIdentifierEXT(VkDevice, VkShaderModule, VkShaderModuleIdentifierEXT* identifier) {
    identifier->identifierSize = 1;
}

void GetShaderModuleCreateInfoIdentifierEXT(VkDevice, const VkShaderModuleCreateInfo*,
                                            VkShaderModuleIdentifierEXT* identifier) {
    identifier->identifierSize = 1;
}

VkResult GetPipelineKeyKHR(VkDevice, const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR*) {
    note(static_cast<const VkComputePipelineCreateInfo*>(info->pNext)->stage);
    return VK_SUCCESS;
}

VkResult CreatePipelineBinariesKHR(VkDevice, const VkPipelineBinaryCreateInfoKHR*, const VkAllocationCallbacks*,
                                   VkPipelineBinaryHandlesInfoKHR*) {
    return VK_SUCCESS;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name);

PFN_vkVoidFunction wrapped(std::string_view name, PFN_vkVoidFunction real) {
    if (real) real_functions.emplace(name, real);
#define WRAP(function) \
    if (name == "vk" #function) return reinterpret_cast<PFN_vkVoidFunction>(function);
    WRAP(EnumerateDeviceExtensionProperties)
    WRAP(GetPhysicalDeviceProperties)
    WRAP(CreateDevice)
    WRAP(GetDeviceProcAddr)
    WRAP(CreateShaderModule)
    WRAP(DestroyShaderModule)
    WRAP(CreateComputePipelines)
    WRAP(CreateGraphicsPipelines)
    WRAP(DestroyPipeline)
    WRAP(GetShaderModuleIdentifierEXT)
    WRAP(GetShaderModuleCreateInfoIdentifierEXT)
    WRAP(GetPipelineKeyKHR)
    WRAP(CreatePipelineBinariesKHR)
    if (!real) return nullptr;
    WRAP(GetPhysicalDeviceProperties2)
    WRAP(GetPhysicalDeviceFeatures2)
    return real;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
    return wrapped(name, REAL(GetDeviceProcAddr)(device, name));
}

template <class Function>
Function of_lavapipe(const char* name) {
    static void* const library = dlopen("libvulkan_lvp.so", RTLD_NOW);
    return reinterpret_cast<Function>(library ? dlsym(library, name) : nullptr);
}

}  // namespace

extern "C" VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
    const auto negotiate = of_lavapipe<PFN_vk_icdNegotiateLoaderICDInterfaceVersion>(__func__);
    return negotiate ? negotiate(version) : VK_ERROR_INCOMPATIBLE_DRIVER;
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
    return wrapped(name, of_lavapipe<PFN_vk_icdGetInstanceProcAddr>(__func__)(instance, name));
}
