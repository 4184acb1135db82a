#include "shaders.hpp"

#include <dragoman_vulkan.h>

#include "api/bridge.hpp"
#include "chain.hpp"
#include "container/magic.hpp"
#include "debugging.hpp"

namespace dragoman {
namespace {

constexpr VkStructureType guest_info_type = VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN;

void report(Instance& instance, const Outcome& outcome) {
    const Shader& shader = *outcome.shader;
    if (!outcome.disk_error.empty() && !instance.warned_of_disk.test_and_set())
        instance.messages.send(Level::warning, fmt::format("shader {} is not in the disk cache: {}", shader.name.text(),
                                                           outcome.disk_error));
    const Level level = outcome.origin == Outcome::memory ? Level::debug : Level::info;
    if (!shader.error.empty() || !instance.messages.wants(level)) return;
    std::string how = outcome.origin == Outcome::memory ? "from the memory cache" : "from the disk cache";
    if (outcome.origin == Outcome::translator) {
        how = fmt::format("translated in {:.2f} ms", outcome.translation_ms);
        if (shader.validated) how += fmt::format(", validated in {:.2f} ms", outcome.validation_ms);
    }
    const auto& entries = shader.translation.entry_points;
    for (const Reflection& entry : entries)
        if (entry.waves.form != Waves::Form::none)
            how += fmt::format("; waves of {}: {}", printable(entry.name), entry.waves.describe());
    const std::string_view stage = entries.size() == 1 ? stage_names[static_cast<size_t>(entries[0].stage)] : "library";
    instance.messages.send(level, fmt::format("shader {} ({}, {} bytes to {} of SPIR-V): {}", shader.name.text(), stage,
                                              shader.input.blob.size(), module_info(shader).codeSize, how));
}

ShaderPtr obtain(Device& device, const Request& request) {
    Instance& instance = *device.instance;
    const Outcome outcome = instance.cache.get(request, device.target);
    report(instance, outcome);
    if (outcome.origin != Outcome::memory) dump(device, *outcome.shader, request.blob);
    return replace(instance, outcome.shader);
}

ShaderPtr unless_refused(ShaderPtr shader) {
    if (!shader->error.empty()) fail("shader {}: {}", shader->name.text(), shader->error);
    return shader;
}

// Calls `down` with the create-info that the next layer is to see.
template <class Down>
VkResult with_spirv(Device& device, const VkShaderModuleCreateInfo& info, Down&& down) {
    return guarded(*device.instance, VK_ERROR_INVALID_SHADER_NV, [&] {
        const ShaderPtr shader = translate_code(device, info.pCode, info.codeSize, info.pNext);
        Chain chain(info.pNext);
        chain.remove(guest_info_type);
        VkShaderModuleCreateInfo edited = shader ? module_info(*shader) : info;
        edited.pNext = chain.head();
        return down(edited, shader);
    });
}

}  // namespace

ShaderPtr translate_code(Device& device, const void* code, size_t size, const void* chain) {
    const auto* given = find_in<VkGuestShaderCreateInfoDRAGOMAN>(chain, guest_info_type);
    const auto guest = given ? *given : VkGuestShaderCreateInfoDRAGOMAN{};
    const Request request = make_request(code, size, guest.pState, guest.pfnAsk, guest.pUserData);
    const Format format = identify(request.blob);
    const bool may_be_glsl = format == Format::unknown && !given && device.target.host().has(Feature::NV_glsl_shader);
    if (format == Format::spirv || may_be_glsl) return {};

    ShaderPtr shader = obtain(device, request);
    if (guest.pfnReflect) {
        const ShaderView view(shader);
        guest.pfnReflect(guest.pUserData, &view);
    }
    return unless_refused(std::move(shader));
}

ShaderPtr translate_variant(Device& device, const ShaderPtr& shader, std::string_view state) {
    const std::vector<uint8_t> envelope = shader->input.envelope(nullptr, state);
    return envelope == shader->input.envelope() ? shader : unless_refused(obtain(device, {envelope}));
}

VkShaderModuleCreateInfo module_info(const Shader& shader) {
    const std::vector<uint32_t>& spirv = shader.translation.spirv;
    return {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, bytes_of(spirv).size(), spirv.data()};
}

VkResult hooks::CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                   const VkAllocationCallbacks* allocator, VkShaderModule* module) {
    const auto device = devices().find(dispatch_key(handle));
    *module = VK_NULL_HANDLE;
    return with_spirv(*device, *info, [&](const VkShaderModuleCreateInfo& edited, const ShaderPtr& shader) {
        const VkResult result = device->next.CreateShaderModule(handle, &edited, allocator, module);
        if (result == VK_SUCCESS && shader) device->modules.put(*module, shader);
        return result;
    });
}

void hooks::DestroyShaderModule(VkDevice handle, VkShaderModule module, const VkAllocationCallbacks* allocator) {
    const auto device = devices().find(dispatch_key(handle));
    device->modules.take(module);
    device->next.DestroyShaderModule(handle, module, allocator);
}

void hooks::GetShaderModuleCreateInfoIdentifierEXT(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                                   VkShaderModuleIdentifierEXT* identifier) {
    const auto device = devices().find(dispatch_key(handle));
    identifier->identifierSize = 0;
    with_spirv(*device, *info, [&](const VkShaderModuleCreateInfo& edited, const ShaderPtr&) {
        device->next.GetShaderModuleCreateInfoIdentifierEXT(handle, &edited, identifier);
        return VK_SUCCESS;
    });
}

}  // namespace dragoman
