#include "api/bridge.hpp"

#include <bit>

namespace dragoman {
namespace {

DragomanDescriptor to_c(const Reflection::Descriptor& descriptor) {
    const auto type = descriptor.type == DescriptorType::acceleration_structure
                          ? DRAGOMAN_DESCRIPTOR_ACCELERATION_STRUCTURE
                          : static_cast<DragomanDescriptorType>(descriptor.type);
    return {type, descriptor.set, descriptor.binding, descriptor.count, descriptor.written};
}

DragomanGuestResource guest_of(const Reflection::Descriptor& descriptor) {
    const auto& [kind, word, sampler, stride, at, words, space, first_register] = descriptor.guest;
    return {sizeof(DragomanGuestResource),
            static_cast<DragomanGuestKind>(kind),
            descriptor.bytes,
            stride,
            std::bit_cast<DragomanBankWord>(word),
            std::bit_cast<DragomanBankWord>(sampler),
            space,
            first_register,
            size32(at),
            size32(words),
            at.data(),
            words.data()};
}

DragomanLocation to_c(const Reflection::Location& at) {
    return {at.location, at.component, at.components, static_cast<DragomanNumber>(at.number), at.patch};
}

const char* to_c(std::string_view literal) { return literal.data(); }

template <class From, class To>
void convert(const std::vector<From>& from, std::vector<To>& storage, const To*& items, uint32_t& count) {
    for (const From& item : from) storage.push_back(to_c(item));
    items = storage.data();
    count = size32(storage);
}

}  // namespace

ShaderView::ShaderView(ShaderPtr shader)
    : DragomanShader{sizeof(DragomanShader)}, shader_(std::move(shader)), hash_(shader_->name.text()) {
    hash = hash_.c_str();
    if (!shader_->error.empty()) {
        error = shader_->error.c_str();
        return;
    }
    const Translation& translation = shader_->translation;
    entries_.reserve(translation.entry_points.size());
    for (const Reflection& from : translation.entry_points) {
        EntryPoint& entry = entries_.emplace_back();
        entry.struct_size = sizeof(DragomanEntryPoint);
        entry.name = from.name.c_str();
        entry.stage = stage_flag(from.stage);
        std::ranges::copy(from.workgroup_size, entry.workgroup_size);
        entry.push_constant_offset = from.push_constant_offset;
        entry.push_constant_size = from.push_constant_size;
        convert(from.descriptors, entry.descriptor_list, entry.descriptors, entry.descriptor_count);
        for (const Reflection::Descriptor& descriptor : from.descriptors)
            entry.guest_list.push_back(guest_of(descriptor));
        for (const DragomanGuestResource& guest : entry.guest_list) entry.guest_pointers.push_back(&guest);
        entry.guest_resources = entry.guest_pointers.data();
        convert(from.inputs, entry.input_list, entry.inputs, entry.input_count);
        convert(from.outputs, entry.output_list, entry.outputs, entry.output_count);
        convert(names_of(from.features), entry.feature_list, entry.features, entry.feature_count);
        entry.wave_form = static_cast<DragomanWaveForm>(from.waves.form);
        entry.wave_size = from.waves.lanes;
        entry.subgroup_size = from.waves.subgroup_size;
        entry.full_subgroups = from.waves.full_subgroups;
        pointers_.push_back(&entry);
    }
    spirv = translation.spirv.data();
    spirv_size = bytes_of(translation.spirv).size();
    entry_point_count = size32(pointers_);
    entry_points = pointers_.data();
}

Request make_request(const void* code, size_t size, const char* state, DragomanAsk ask, void* user) {
    Request request{{static_cast<const uint8_t*>(code), code ? size : 0}, state ? state : ""};
    if (ask)
        request.oracle = [ask, user](std::string_view key, std::string_view question) -> std::string {
            const char* answer = ask(user, std::string(key).c_str(), std::string(question).c_str());
            return answer ? answer : "";
        };
    return request;
}

DragomanStage stage_flag(Stage stage) {
    switch (stage) {
        case Stage::intersection: return DRAGOMAN_STAGE_INTERSECTION;
        case Stage::any_hit: return DRAGOMAN_STAGE_ANY_HIT;
        case Stage::closest_hit: return DRAGOMAN_STAGE_CLOSEST_HIT;
        case Stage::miss: return DRAGOMAN_STAGE_MISS;
        default: return static_cast<DragomanStage>(1U << static_cast<unsigned>(stage));
    }
}

uint32_t stage_bits(uint32_t flags) {
    uint32_t bits = 0;
    for (size_t stage = 0; stage < stage_names.size(); ++stage)
        if (flags & stage_flag(static_cast<Stage>(stage))) bits |= 1U << stage;
    return bits;
}

}  // namespace dragoman
