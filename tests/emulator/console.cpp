#include "console.hpp"

namespace dragoman::test {
namespace {

Console& console_of(void* user) { return *static_cast<Console*>(user); }

uint32_t read_memory(void* user, DragomanPurpose purpose, uint64_t address, void* bytes, size_t size) {
    if (address > Console::memory_size || size > Console::memory_size - address) return 0;
    console_of(user).reads.emplace_back(purpose, address);
    std::memcpy(bytes, &console_of(user).memory.bytes[address], size);
    return 1;
}

uint32_t read_bank(void* user, DragomanPurpose purpose, uint32_t bank, uint32_t offset) {
    uint32_t word = 0;
    read_memory(user, purpose, Console::bank_address(bank) + offset, &word, sizeof word);
    return word;
}

uint32_t describe_texture(void* user, DragomanPurpose, uint32_t handle, DragomanTexture* texture) {
    const auto image = console_of(user).images.find(handle & 0xfffff);
    if (image == console_of(user).images.end()) return 0;
    *texture = {static_cast<DragomanView>(image->second.info.type), image->second.info.format};
    std::ranges::copy(console_of(user).swizzles[image->first], texture->swizzle);
    return 1;
}

uint32_t read_register(void* user, uint32_t address) { return console_of(user).registers[address]; }

// The shared device has all its features on.
DragomanTarget* target_of_device() {
    const Gpu& device = gpu();
    VkPhysicalDeviceVulkan13Features v13 = device.v13;
    VkPhysicalDeviceVulkan12Features v12 = device.v12;
    VkPhysicalDeviceVulkan11Features v11 = device.v11;
    VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, .transformFeedback = VK_TRUE};
    const char* const extension = VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME;
    const bool has_feedback = device.has(extension);
    v13.pNext = has_feedback ? &feedback : nullptr;
    v12.pNext = &v13;
    v11.pNext = &v12;
    const VkDeviceCreateInfo create{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &v11,
                                    .enabledExtensionCount = has_feedback ? 1U : 0U,
                                    .ppEnabledExtensionNames = &extension,
                                    .pEnabledFeatures = &device.v10};
    const DragomanDeviceInfo info{sizeof info,        vkGetInstanceProcAddr, device.instance,
                                  VK_API_VERSION_1_3, device.physical,       &create};
    DragomanTarget* target = nullptr;
    if (dragoman_create_device_target(&info, &target) != DRAGOMAN_SUCCESS) fail("{}", dragoman_get_error());
    return target;
}

}  // namespace

Console::Console() : memory(job.buffer(Blob(memory_size))), target_(target_of_device(), dragoman_destroy_target) {
    reader = {sizeof reader, this, &maxwell, read_bank, describe_texture, user_data.data(), read_register, read_memory};
    samplers[0] = job.sampler();
}

uint32_t Console::put(uint32_t address, Bytes bytes) {
    std::ranges::copy(bytes, memory.bytes.subspan(address, bytes.size()).begin());
    return address;
}

Words Console::words_at(uint32_t address, size_t count) const {
    return elements<uint32_t>(memory.bytes.subspan(address, 4 * count));
}

DragomanProgramInfo Console::info_for(DragomanIsa isa, Stage stage, Bytes code, DragomanProgramInfo info) {
    info.struct_size = sizeof info;
    info.isa = isa;
    info.stage = static_cast<DragomanStage>(stage_flag(stage));
    info.read_memory = read_memory;
    info.user = this;
    info.address = put(info.address ? static_cast<uint32_t>(info.address) : next_code_ += 0x4000, code);
    if (!info.target) info.target = target_.get();
    if (!info.values_place.is_buffer) info.values_place.offset = stage == Stage::fragment ? 64 : 0;
    return info;
}

Program Console::open(DragomanIsa isa, Stage stage, Bytes code, DragomanProgramInfo info) {
    info = info_for(isa, stage, code, info);
    DragomanProgram* program = nullptr;
    if (dragoman_open_program(&info, &program) != DRAGOMAN_SUCCESS) fail("{}", dragoman_get_error());
    return {program, dragoman_close_program};
}

const DragomanShader& Console::find(const Program& program) {
    const DragomanShader* shader = nullptr;
    if (dragoman_find_variant(program.get(), &reader, &shader) != DRAGOMAN_SUCCESS)
        fail("{}", shader ? shader->error : dragoman_get_error());
    return *shader;
}

Descriptor Console::descriptor_for(const DragomanDescriptor& descriptor, const DragomanGuestResource& guest,
                                   uint32_t element) {
    std::array<uint32_t, 8> words{};
    EXPECT_EQ(dragoman_read_resource(&guest, element, &reader, words.data()), DRAGOMAN_SUCCESS);
    const auto type = static_cast<VkDescriptorType>(descriptor.type);
    const auto range = [&](uint32_t address, uint32_t size) {
        return Descriptor{type, {memory.handle, address & ~255U, std::max(address % 256 + size, 4U)}};
    };
    switch (guest.kind) {
        case DRAGOMAN_GUEST_MAXWELL_UNIFORM: return range(bank_address(guest.word.bank), 0x1000);
        case DRAGOMAN_GUEST_MAXWELL_STORAGE: return range(words[0], words[2]);
        case DRAGOMAN_GUEST_GCN_BUFFER: return range(words[0], words[2] * std::max(field(words[1], 16, 14), 1U));
        case DRAGOMAN_GUEST_GCN_MEMORY: return range(words[0], guest.bytes ? guest.bytes : 256);
        case DRAGOMAN_GUEST_GCN_SAMPLER: return {type, {}, {samplers[0]}};
        case DRAGOMAN_GUEST_SHARED_MEMORY:
            return {type, {job.buffer(Blob(4 * size_t{guest.stride})).handle, 0, VK_WHOLE_SIZE}};
        default: {
            const auto image = images.find(words[0] & 0xfffff);
            const VkImageView view = (image == images.end() ? images.begin() : image)->second.view;
            return {type, {}, {samplers.at(words[0] >> 20), view, VK_IMAGE_LAYOUT_GENERAL}};
        }
    }
}

void Console::bind(const DragomanEntryPoint& entry) {
    Blob values(entry.values_size);
    EXPECT_EQ(dragoman_fill_values(&entry, &reader, values.data()), DRAGOMAN_SUCCESS);
    if (!entry.values_place.is_buffer) job.push(entry.values_place.offset, values);
    for (uint32_t i = 0; i < entry.descriptor_count; ++i) {
        const DragomanDescriptor& descriptor = entry.descriptors[i];
        const DragomanGuestResource& guest = *entry.guest_resources[i];
        if (guest.kind == DRAGOMAN_GUEST_NONE) {
            values.insert(values.begin(), entry.values_place.offset, 0);
            values.resize(values.size() + 16);
            job.uniform(descriptor.set, descriptor.binding, values);
            continue;
        }
        for (uint32_t element = 0; element < descriptor.count; ++element)
            job.bind(descriptor.set, descriptor.binding, element, descriptor_for(descriptor, guest, element));
    }
}

const DragomanEntryPoint& Console::use(const Program& program) {
    const DragomanShader& shader = find(program);
    const DragomanEntryPoint& entry = *shader.entry_points[0];
    job.shader(static_cast<Stage>(std::countr_zero(stage_bits(entry.stage))),
               bytes_of(std::span(shader.spirv, shader.spirv_size / 4)));
    bind(entry);
    return entry;
}

}  // namespace dragoman::test
