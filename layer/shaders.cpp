#include "shaders.hpp"

#include <dragoman_vulkan.h>

#include <algorithm>

#include "api/bridge.hpp"
#include "container/magic.hpp"
#include "debugging.hpp"
#include "own_code.hpp"
#include "state/pipeline.hpp"

namespace dragoman {
namespace {

constexpr VkStructureType guest_info_type = VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN;

void report(Instance& instance, const Outcome& outcome) {
    const CachedShader& shader = *outcome.shader;
    if (!outcome.disk_error.empty() && !instance.warned_of_disk.test_and_set())
        instance.messages.send(Level::warning, fmt::format("shader {} is not in the disk cache: {}", shader.name.text(),
                                                           outcome.disk_error));
    const Level level = outcome.origin == Outcome::memory ? Level::debug : Level::info;
    if (!shader.error.empty() || !instance.messages.wants(level)) return;
    std::string how = outcome.origin == Outcome::memory ? "from the memory cache" : "from the disk cache";
    if (outcome.origin == Outcome::translator) {
        how = fmt::format("translated in {:.2f} ms", outcome.translation_ms);
        if (shader.validation != Validation::none)
            how += fmt::format(", validated in {:.2f} ms", outcome.validation_ms);
    }
    const auto& entries = shader.translation.entry_points;
    for (const Reflection& entry : entries)
        if (entry.waves.form != Waves::Form::none)
            how += fmt::format("; waves of {}: {}", printable(entry.name), entry.waves.describe());
    for (const RefusedEntryPoint& one : shader.translation.refused) how += fmt::format("; left out: {}", one.error);
    const std::string_view stage = entries.size() == 1 ? stage_names[static_cast<size_t>(entries[0].stage)] : "library";
    instance.messages.send(level,
                           fmt::format("shader {} ({}, {} bytes to {} of SPIR-V): {}", shader.name.text(), stage,
                                       shader.input.blob.size(), bytes_of(shader.translation.spirv).size(), how));
}

// Some validation layers hold the shared memory of all of a module's entry points together against the limit.
bool is_crowded(const Translation& translation, const Host& host) {
    uint64_t bytes = 0;
    for (const Reflection& entry : translation.entry_points) {
        bytes += entry.shared_bytes;
        for (const DynamicShared& part : entry.dynamic_shared) bytes += part.default_bytes;
    }
    return translation.entry_points.size() > 1 &&
           std::cmp_greater(bytes, host.limits[Limit::maxComputeSharedMemorySize]);
}

ShaderPtr unless_refused(ShaderPtr shader) {
    if (!shader->error.empty()) fail("shader {}: {}", shader->name.text(), shader->error);
    return shader;
}

}  // namespace

ShaderPtr obtain(Device& device, const Target& target, const Request& request) {
    Instance& instance = *device.instance;
    const Outcome outcome = instance.cache.get(request, target);
    report(instance, outcome);
    if (outcome.origin != Outcome::memory) dump(instance, target, *outcome.shader, request.blob);
    return replace(instance, outcome.shader);
}

Code translate_code(Device& device, const Target& target, const void* code, size_t size, const void* chain) {
    const auto* given = find_in<VkGuestShaderCreateInfoDRAGOMAN>(chain, guest_info_type);
    const auto guest = given ? *given : VkGuestShaderCreateInfoDRAGOMAN{};
    const Request request = make_request(code, size, guest.pState, guest.pfnAsk, guest.pUserData);
    const Format format = identify(request.blob);
    if (format == Format::spirv)
        return {nullptr, keep_own_code({static_cast<const uint32_t*>(code), size / 4}, device.facts.must_size_points)};
    if (format == Format::unknown && !given && target.host().has(Feature::NV_glsl_shader)) return {};

    ShaderPtr shader = obtain(device, target, request);
    if (guest.pfnReflect) guest.pfnReflect(guest.pUserData, &view_of(*shader));
    return {unless_refused(std::move(shader))};
}

// A variant is an envelope of its own, so that it can be named, dumped and replaced as any shader is.
ShaderPtr translate_variant(Device& device, const Target& target, const ShaderPtr& shader, const PipelineState& state) {
    json::Members keys = keys_of(state);
    std::erase_if(keys, [&](const auto& member) { return shader->input.has(member.first); });
    if (keys.empty()) return shader;
    const std::vector<uint8_t> envelope = shader->input.envelope(nullptr, keys);
    return unless_refused(obtain(device, target, {envelope}));
}

void hide_extension(Chain& chain) {
    if (chain.can_change(guest_info_type)) chain.remove(guest_info_type);
}

VkShaderModuleCreateInfo module_info(std::span<const uint32_t> spirv) {
    return {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size_bytes(), spirv.data()};
}

const Reflection* find_entry(const CachedShader& shader, VkShaderStageFlagBits stage, std::string_view name) {
    for (const Reflection& entry : shader.translation.entry_points)
        if (entry.name == name && static_cast<VkShaderStageFlagBits>(stage_flag(entry.stage)) == stage) return &entry;
    return nullptr;
}

ShaderPtr with_entry(Device& device, const Target& target, const ShaderPtr& file, VkShaderStageFlagBits stage,
                     std::string_view name) {
    if (file->replaced) return file;
    // It may have been refused only for the company of the others. If not, alone it gives its own error.
    const bool is_refused = std::ranges::count(file->translation.refused, name, &RefusedEntryPoint::name) != 0;
    const bool is_there = find_entry(*file, stage, name) != nullptr;
    if ((is_there ? is_crowded(file->translation, target.host()) : is_refused) && !file->input.has("entry")) {
        const std::vector<uint8_t> envelope = file->input.envelope(nullptr, {{"entry", json::string(name)}});
        return with_entry(device, target, unless_refused(obtain(device, target, {envelope})), stage, name);
    }
    if (is_there) return file;
    const CachedShader& shader = *file;
    constexpr size_t most_listed = 8;
    const auto& entries = shader.translation.entry_points;
    std::string list;
    for (const Reflection& entry : std::span(entries).first(std::min(entries.size(), most_listed)))
        list += fmt::format("{}{} \"{}\"", list.empty() ? "" : ", ", stage_names[static_cast<size_t>(entry.stage)],
                            printable(entry.name));
    if (entries.size() > most_listed) list += fmt::format(" and {} more", entries.size() - most_listed);
    const auto index = static_cast<size_t>(std::countr_zero(stage_bits(stage)));
    fail("shader {} has no {} entry point \"{}\": it has {}", shader.name.text(),
         index < stage_names.size() ? stage_names[index] : "such", printable(name), list);
}

VkResult hooks::CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                   const VkAllocationCallbacks* allocator, VkShaderModule* module) {
    const auto device = device_of(handle);
    *module = VK_NULL_HANDLE;
    return guarded(*device->instance, VK_ERROR_INVALID_SHADER_NV, [&] {
        const Code code = translate_code(*device, device->pipeline_target, info->pCode, info->codeSize, info->pNext);
        Chain chain(info->pNext);
        hide_extension(chain);
        VkShaderModuleCreateInfo edited = code.guest ? module_info(code.guest->translation.spirv) : *info;
        edited.pNext = chain.head();
        const VkResult result = device->next.CreateShaderModule(handle, &edited, allocator, module);
        if (result == VK_SUCCESS) device->modules.put(*module, code);
        return result;
    });
}

void hooks::DestroyShaderModule(VkDevice handle, VkShaderModule module, const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    device->modules.take(module);
    device->kept.release(device->next.DestroyShaderModule, handle, module, allocator);
}

}  // namespace dragoman
