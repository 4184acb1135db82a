#include "support/gpu.hpp"

#include <cstdlib>
#include "base/driver.hpp"

namespace dragoman::test {
namespace {

template <class T, class List>
std::vector<T> enumerate(List&& list) {
    uint32_t count = 0;
    list(&count, nullptr);
    std::vector<T> items(count);
    list(&count, items.data());
    return items;
}

// Ends the shared device before the layers' own static objects go.
struct Shared : testing::Environment {
    void TearDown() override { device.reset(); }
    std::unique_ptr<Gpu> device;
};
Shared* const shared = static_cast<Shared*>(testing::AddGlobalTestEnvironment(new Shared));

}  // namespace

Gpu::Gpu(const Options& options) : on_error_(options.on_error) {
    create_instance(options);
    choose_physical_device();
    create_device(options);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    check(vkCreateCommandPool(device, &pool, nullptr, &pool_));
}

Gpu::~Gpu() {
    vkDestroyCommandPool(device, pool_, nullptr);
    vkDestroyDevice(device, nullptr);
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger_, nullptr);
    vkDestroyInstance(instance, nullptr);
}

VkBool32 Gpu::on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                         const VkDebugUtilsMessengerCallbackDataEXT* message, void* self) {
    const std::string_view id = message->pMessageIdName ? message->pMessageIdName : "";
    Gpu& gpu = *static_cast<Gpu*>(self);
    const std::lock_guard lock(gpu.mutex_);
    if (gpu.on_error_) {
        if (severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT)
            gpu.on_error_(id == "Dragoman", message->pMessage);
    } else if (id == "Dragoman") {
        gpu.messages_ += std::string(message->pMessage) + '\n';
    } else if (types & VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT &&
               severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT && !id.ends_with("OutputNotConsumed")) {
        ADD_FAILURE() << message->pMessage;
    }
    return VK_FALSE;
}

void Gpu::create_instance(const Options& options) {
    setenv("XDG_CONFIG_DIRS", (options.prefix + "/share/dragoman").c_str(), 1);
    setenv("DRAGOMAN_ENABLE", options.layer ? "1" : "0", 1);
    setenv("DRAGOMAN_DISK_CACHE", "0", 0);
    setenv("DRAGOMAN_VERIFY", "1", 0);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    setenv("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0", 0);

    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = options.api_version};
    const char* const layer = "VK_LAYER_KHRONOS_validation";
    const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    options.instance_chain,
                                    0,
                                    options.api_version ? &application : nullptr,
                                    options.validate,
                                    &layer,
                                    1,
                                    &extension};
    check(vkCreateInstance(&info, nullptr, &instance));
    const VkDebugUtilsMessengerCreateInfoEXT listen{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_message,
        .pUserData = this};
    check(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &listen, nullptr, &messenger_));
}

// Lavapipe where there is one, so that results are the same everywhere. VK_DRIVER_FILES chooses another.
void Gpu::choose_physical_device() {
    for (VkPhysicalDevice candidate :
         enumerate<VkPhysicalDevice>(std::bind_front(vkEnumeratePhysicalDevices, instance))) {
        vkGetPhysicalDeviceProperties(physical = candidate, &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) break;
    }
    if (!physical) fail("there is no Vulkan device");
    for (const auto& extension :
         enumerate<VkExtensionProperties>(std::bind_front(vkEnumerateDeviceExtensionProperties, physical, nullptr)))
        extensions_.insert(extension.extensionName);
}

void Gpu::create_device(const Options& options) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
    if (options.device) {
        options.device(info);
        check(vkCreateDevice(physical, &info, nullptr, &device));
        return;
    }
    if (properties.apiVersion < VK_API_VERSION_1_3) fail("{} lacks Vulkan 1.3", properties.deviceName);
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    const auto chain = [&](auto& features) { features.pNext = std::exchange(all.pNext, &features); };
    std::vector<const char*> extensions;
    const auto enable = [&](const char* name, auto&... features) {
        if (!has(name)) return;
        extensions.push_back(name);
        (chain(features), ...);
    };
    VkPhysicalDeviceMeshShaderFeaturesEXT mesh{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
    VkPhysicalDeviceRobustness2FeaturesEXT robust{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT};
    VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT};
    chain(v11);
    chain(v12);
    chain(v13);
    enable(VK_EXT_MESH_SHADER_EXTENSION_NAME, mesh);
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
    enable(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, statistics);
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR};
    if (!options.bare) {
        enable(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, robust);
        enable(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
        enable(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, libraries);
        enable(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, feedback);
        enable(VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME);
        enable(VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, structures);
        enable(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, rays);
    }
    vkGetPhysicalDeviceFeatures2(physical, &all);
    mesh.primitiveFragmentShadingRateMeshShader = VK_FALSE;
    if (options.bare) {
        all.features = {.imageCubeArray = all.features.imageCubeArray,
                        .geometryShader = all.features.geometryShader,
                        .tessellationShader = all.features.tessellationShader};
        v11 = {.sType = v11.sType, .pNext = v11.pNext};
        v12 = {.sType = v12.sType, .pNext = v12.pNext, .bufferDeviceAddress = v12.bufferDeviceAddress};
        v13 = {.sType = v13.sType, .pNext = v13.pNext, .dynamicRendering = VK_TRUE};
    }
    v10 = all.features;
    info.pNext = &all;
    info.enabledExtensionCount = size32(extensions);
    info.ppEnabledExtensionNames = extensions.data();
    check(vkCreateDevice(physical, &info, nullptr, &device));

    VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    vkGetPhysicalDeviceProperties2(physical, &query);
    subgroup_size = subgroups.subgroupSize;
}

std::string Gpu::take_messages() {
    const std::lock_guard lock(mutex_);
    return std::exchange(messages_, {});
}

void Gpu::check(VkResult result) {
    if (result != VK_SUCCESS) fail("a Vulkan call returned {}\n{}", static_cast<int>(result), take_messages());
}

VkResult Gpu::create_module(Bytes code, VkShaderModule& module, const void* chain) const {
    std::vector<uint32_t> words((code.size() + 3) / 4);
    std::ranges::copy(code, reinterpret_cast<uint8_t*>(words.data()));
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, chain, 0, 4 * words.size(),
                                        words.data()};
    return vkCreateShaderModule(device, &info, nullptr, &module);
}

void Gpu::submit(const std::function<void(VkCommandBuffer)>& record) {
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands{};
    check(vkAllocateCommandBuffers(device, &one, &commands));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin));
    record(commands);
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0,
                         nullptr);
    check(vkEndCommandBuffer(commands));
    VkQueue queue{};
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue));
    vkFreeCommandBuffers(device, pool_, 1, &commands);
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, bool for_buffer) {
    const VkFlags wanted = for_buffer ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted) ++kind;
    const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    for_buffer && v12.bufferDeviceAddress ? &addressed : nullptr, needs.size, kind};
    VkDeviceMemory memory{};
    check(vkAllocateMemory(device, &info, nullptr, &memory));
    return memory;
}

Host host_of(const Gpu& device) {
    Host host;
    host.subgroup_size = host.min_subgroup_size = host.max_subgroup_size = device.subgroup_size;
    if (!device.has("VK_KHR_fragment_shader_barycentric")) host.features.remove(Feature::fragmentShaderBarycentric);
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vkGetPhysicalDeviceProperties2(device.physical, &all);
    add_known_traits(host, {driver.driverID, all.properties.vendorID, all.properties.deviceName, driver.driverInfo});
    return host;
}

Gpu& gpu() {
    if (!shared->device) shared->device = std::make_unique<Gpu>();
    return *shared->device;
}

std::string refusal(Bytes code) {
    gpu().take_messages();
    VkShaderModule module{};
    const VkResult result = gpu().create_module(code, module);
    vkDestroyShaderModule(gpu().device, module, nullptr);
    if (result == VK_SUCCESS) return {};
    EXPECT_EQ(result, VK_ERROR_INVALID_SHADER_NV);
    return gpu().take_messages();
}

}  // namespace dragoman::test
