#include "identifiers.hpp"

#include "shaders.hpp"

namespace dragoman {
namespace {

// An identifier is this, and then the hash of the guest's envelope.
constexpr std::string_view tag = "Dragoman's guest";
static_assert(tag.size() + sizeof(Hash) <= VK_MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT);

void identify_guest(Device& device, const ShaderPtr& shader, VkShaderModuleIdentifierEXT& identifier) {
    const std::vector<uint8_t> envelope = shader->input.envelope();
    const Hash key = hash_of(envelope);
    device.identified.put(key, shader);
    // For a later process. If it cannot be stored, that one is asked for the code.
    const DiskCache& disk = device.instance->cache.disk();
    if (disk.load_bytes(key) != envelope) disk.store_bytes(key, envelope);
    identifier.identifierSize = tag.size() + sizeof key;
    std::memcpy(identifier.identifier, tag.data(), tag.size());
    std::memcpy(identifier.identifier + tag.size(), &key, sizeof key);
}

// Leaves the identifier empty if `work` fails.
template <class Work>
void answer(Device& device, VkShaderModuleIdentifierEXT& identifier, Work work) {
    identifier.identifierSize = 0;
    guarded(*device.instance, VK_ERROR_INVALID_SHADER_NV, [&] {
        work();
        return VK_SUCCESS;
    });
}

}  // namespace

ShaderPtr identified_guest(Device& device, const VkPipelineShaderStageModuleIdentifierCreateInfoEXT& identifier) {
    const Bytes bytes(identifier.pIdentifier, identifier.identifierSize);
    if (bytes.size() != tag.size() + sizeof(Hash) || !as_text(bytes).starts_with(tag)) return {};
    const auto key = read<Hash>(bytes, tag.size(), "the identifier");
    if (ShaderPtr shader = device.identified.find(key).lock()) return shader;
    const std::vector<uint8_t> envelope = device.instance->cache.disk().load_bytes(key);
    if (hash_of(envelope) != key) throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
    return translate_code(device, device.pipeline_target, envelope.data(), envelope.size(), nullptr).guest;
}

void hooks::GetShaderModuleIdentifierEXT(VkDevice handle, VkShaderModule module,
                                         VkShaderModuleIdentifierEXT* identifier) {
    const auto device = device_of(handle);
    const ShaderPtr guest = device->modules.find(module).guest;
    if (!guest) return device->next.GetShaderModuleIdentifierEXT(handle, module, identifier);
    answer(*device, *identifier, [&] { identify_guest(*device, guest, *identifier); });
}

void hooks::GetShaderModuleCreateInfoIdentifierEXT(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                                   VkShaderModuleIdentifierEXT* identifier) {
    const auto device = device_of(handle);
    answer(*device, *identifier, [&] {
        const Code code = translate_code(*device, device->pipeline_target, info->pCode, info->codeSize, info->pNext);
        if (code.guest) return identify_guest(*device, code.guest, *identifier);
        Chain chain(info->pNext);
        hide_extension(chain);
        VkShaderModuleCreateInfo edited = *info;
        edited.pNext = chain.head();
        device->next.GetShaderModuleCreateInfoIdentifierEXT(handle, &edited, identifier);
    });
}

}  // namespace dragoman
