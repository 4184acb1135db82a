#include "identifiers.hpp"

#include "shaders.hpp"

namespace dragoman {
namespace {

// An identifier is this, and then the hash of the guest's envelope.
constexpr std::string_view tag = "Dragoman's guest";
static_assert(tag.size() + sizeof(Hash) <= VK_MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT);

// For a later process. If it cannot be stored, that one has to hand the code over.
void store_unless_there(const Device& device, Hash key, const std::vector<uint8_t>& record) {
    const DiskCache& disk = device.instance->cache.disk();
    if (disk.load_bytes(key) != record) disk.store_bytes(key, record);
}

void identify_guest(Device& device, const ShaderPtr& shader, VkShaderModuleIdentifierEXT& identifier) {
    const std::vector<uint8_t> envelope = shader->input.envelope();
    const Hash key = hash_of(envelope);
    device.identified.take(key);  // which may have expired
    device.identified.put(key, shader);
    device.identified.sweep([](const auto& guest) { return guest.expired(); });
    store_unless_there(device, key, envelope);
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

Bytes bytes_in(const VkShaderModuleIdentifierEXT& identifier) {
    return {identifier.identifier, identifier.identifierSize};
}

// What is kept of a module depends on the device.
Hash own_code_key(const Device& device, Bytes name) {
    return hash_of(name).then(device.facts.must_size_points ? "whole code" : "declarations");
}

}  // namespace

Code identified_code(Device& device, Bytes identifier) {
    if (identifier.size() != tag.size() + sizeof(Hash) || !as_text(identifier).starts_with(tag))
        return {nullptr, recall_own_code(device, identifier)};
    const auto key = read<Hash>(identifier, tag.size(), "the identifier");
    if (ShaderPtr shader = device.identified.find(key).lock()) return {std::move(shader)};
    const std::vector<uint8_t> envelope = device.instance->cache.disk().load_bytes(key);
    if (hash_of(envelope) != key) throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
    return translate_code(device, device.pipeline_target, envelope.data(), envelope.size(), nullptr);
}

// On disk, the words follow a checksum.
void remember_own_code(Device& device, Bytes name, const OwnWords& words) {
    if (!words || name.empty()) return;
    const Hash key = own_code_key(device, name);
    if (device.named_own_code.find(key)) return;
    device.named_own_code.put(key, words);
    const Hash checksum = key.then(hash_of(bytes_of(*words)));
    std::vector<uint8_t> record;
    for (const Bytes part : {bytes_of(std::span(&checksum, 1)), bytes_of(*words)})
        record.insert(record.end(), part.begin(), part.end());
    store_unless_there(device, key, record);
}

OwnWords recall_own_code(Device& device, Bytes name) {
    const Hash key = own_code_key(device, name);
    if (OwnWords words = device.named_own_code.find(key)) return words;
    const std::vector<uint8_t> record = device.instance->cache.disk().load_bytes(key);
    if (record.size() <= sizeof(Hash)) return {};
    const Bytes bytes = Bytes(record).subspan(sizeof(Hash));
    if (read<Hash>(record, 0, "the checksum") != key.then(hash_of(bytes))) return {};
    const auto words = std::make_shared<std::vector<uint32_t>>(bytes.size() / 4);
    std::memcpy(words->data(), bytes.data(), 4 * words->size());
    return words;
}

void hooks::GetShaderModuleIdentifierEXT(VkDevice handle, VkShaderModule module,
                                         VkShaderModuleIdentifierEXT* identifier) {
    const auto device = device_of(handle);
    answer(*device, *identifier, [&] {
        const Code code = device->modules.find(module);
        if (code.guest) return identify_guest(*device, code.guest, *identifier);
        device->next.GetShaderModuleIdentifierEXT(handle, module, identifier);
        remember_own_code(*device, bytes_in(*identifier), code.own);
    });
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
        remember_own_code(*device, bytes_in(*identifier), code.own);
    });
}

}  // namespace dragoman
