// Our reflection as the structures of dragoman.h.
#include <algorithm>
#include <bit>
#include <deque>

#include "api/bridge.hpp"
#include "api/root_layouts.hpp"

namespace dragoman {
namespace {

class EntryPointView : public DragomanEntryPoint {
public:
    explicit EntryPointView(const Reflection& from);
    EntryPointView(const EntryPointView&) = delete;
    EntryPointView& operator=(const EntryPointView&) = delete;

private:
    DragomanGuestResource& keep(const GuestResource& guest);
    void add_descriptors(const Reflection& from);
    void add_interface(const Reflection& from);
    void add_values(const Reflection& from);
    void add_direct3d(const Direct3D& from);

    std::deque<DragomanGuestResource> guests_;
    std::vector<DragomanDescriptor> descriptors_;
    std::vector<const DragomanGuestResource*> guests_of_descriptors_;
    std::vector<DragomanLocation> inputs_;
    std::vector<DragomanLocation> outputs_;
    std::vector<const char*> features_;
    std::vector<const char*> builtin_inputs_;
    std::vector<const char*> builtin_outputs_;
    std::vector<DragomanAttribute> attributes_;
    std::vector<DragomanSemantic> semantics_;
    std::optional<RootLayoutView> root_layout_;
    std::optional<RootLayoutView> local_root_layout_;
    std::vector<DragomanValue> values_;
    std::vector<DragomanDynamicShared> dynamic_shared_;
};

// Fills one of the C structure's arrays.
template <class From, class To, class Convert>
void convert(const std::vector<From>& from, std::vector<To>& storage, const To*& items, uint32_t& count,
             const Convert& to_c) {
    for (const From& item : from) storage.push_back(to_c(item));
    items = storage.data();
    count = size32(storage);
}

// The texts that we keep all end with a zero.
const char* as_c_text(std::string_view text) { return text.data(); }

DragomanLocation as_c_location(const Reflection::Location& at) {
    return {at.location, at.component, at.components, static_cast<DragomanNumber>(at.number), at.patch};
}

EntryPointView::EntryPointView(const Reflection& from) : DragomanEntryPoint{sizeof(DragomanEntryPoint)} {
    name = from.name.c_str();
    stage = static_cast<DragomanStage>(stage_flag(from.stage));
    std::ranges::copy(from.workgroup_size, workgroup_size);
    push_constant_offset = from.push_constant_offset;
    push_constant_size = from.push_constant_size;
    shared_bytes = from.shared_bytes;
    convert(from.dynamic_shared, dynamic_shared_, dynamic_shared, dynamic_shared_count, [](const DynamicShared& one) {
        return DragomanDynamicShared{one.constant, one.default_bytes, one.argument};
    });
    convert(names_of(from.features), features_, features, feature_count, as_c_text);
    wave_form = static_cast<DragomanWaveForm>(from.waves.form);
    wave_size = from.waves.lanes;
    subgroup_size = from.waves.subgroup_size;
    full_subgroups = from.waves.full_subgroups;
    add_descriptors(from);
    add_interface(from);
    add_values(from);
    add_direct3d(from.direct3d);
}

void EntryPointView::add_direct3d(const Direct3D& from) {
    convert(from.semantics, semantics_, semantics, semantic_count, [](const Semantic& one) {
        const DragomanLocation at = as_c_location({one.location, one.component, one.components, one.number, one.patch});
        return DragomanSemantic{one.name.c_str(), at, one.output, one.per_primitive};
    });
    for (const RootLayout& layout : from.root_layouts)
        if (layout.is_local)
            local_root_layout = &local_root_layout_.emplace(layout);
        else
            root_layout = &root_layout_.emplace(layout);
}

DragomanGuestResource& EntryPointView::keep(const GuestResource& guest) {
    const auto& [kind, word, sampler, stride, at, words, space, first_register] = guest;
    return guests_.emplace_back(DragomanGuestResource{.struct_size = sizeof(DragomanGuestResource),
                                                      .kind = static_cast<DragomanGuestKind>(kind),
                                                      .stride = stride,
                                                      .word = std::bit_cast<DragomanBankWord>(word),
                                                      .sampler = std::bit_cast<DragomanBankWord>(sampler),
                                                      .space = space,
                                                      .first_register = first_register,
                                                      .at_count = size32(at),
                                                      .word_count = size32(words),
                                                      .at = at.data(),
                                                      .words = words.data()});
}

void EntryPointView::add_descriptors(const Reflection& from) {
    convert(from.descriptors, descriptors_, descriptors, descriptor_count, [&](const Reflection::Descriptor& one) {
        DragomanGuestResource& guest = keep(one.guest);
        guest.bytes = one.bytes;
        guest.read = one.read;
        guest.compared = one.compared;
        guest.multisampled = one.multisampled;
        guest.view = static_cast<DragomanView>(one.view);
        guest.number = static_cast<DragomanNumber>(one.number);
        guests_of_descriptors_.push_back(&guest);
        const auto type = one.type == DescriptorType::acceleration_structure
                              ? DRAGOMAN_DESCRIPTOR_ACCELERATION_STRUCTURE
                              : static_cast<DragomanDescriptorType>(one.type);
        return DragomanDescriptor{type, one.set, one.binding, one.count, one.written};
    });
    guest_resources = guests_of_descriptors_.data();
}

void EntryPointView::add_interface(const Reflection& from) {
    convert(from.inputs, inputs_, inputs, input_count, as_c_location);
    convert(from.outputs, outputs_, outputs, output_count, as_c_location);
    for (const Reflection::Location& at : from.outputs)
        if (at.location < 32 && !at.is_spare)
            written_components[at.location / 8] |= static_cast<uint32_t>(low_mask(at.components))
                                                   << (at.location % 8 * 4 + at.component);
    convert(from.builtin_inputs, builtin_inputs_, builtin_inputs, builtin_input_count, as_c_text);
    convert(from.builtin_outputs, builtin_outputs_, builtin_outputs, builtin_output_count, as_c_text);
    clip_distances = from.clip_distances;
    cull_distances = from.cull_distances;
    off_distances = from.off_distances.bits;
    std::ranges::copy(from.off_distances.locations, off_distance_locations);
    convert(from.attributes, attributes_, attributes, attribute_count, [&](const FetchedAttribute& one) {
        return DragomanAttribute{one.location, one.format, one.offset, one.per_instance, &keep(one.guest)};
    });
}

void EntryPointView::add_values(const Reflection& from) {
    // The caller knows a value's resource by the pointer that its descriptor has.
    const auto guest_of = [&](const GuestResource& guest) -> const DragomanGuestResource* {
        if (guest.kind == GuestResource::Kind::none) return nullptr;
        const auto bound = std::ranges::find(from.descriptors, guest, &Reflection::Descriptor::guest);
        return bound == from.descriptors.end() ? &keep(guest) : guest_resources[bound - from.descriptors.begin()];
    };
    convert(from.values, values_, values, value_count, [&](const RunTimeValue& one) {
        return DragomanValue{static_cast<DragomanValueKind>(one.kind), one.index, one.offset, one.count,
                             guest_of(one.guest)};
    });
    values_place = to_c(from.values_place);
    values_size = from.values_size;
    buffer_alignment = from.buffer_alignment;
}

class ShaderView : public DragomanShader {
public:
    explicit ShaderView(const CachedShader& shader)
        : DragomanShader{sizeof(DragomanShader)}, hash_(shader.name.text()) {
        hash = hash_.c_str();
        if (!shader.error.empty()) {
            error = shader.error.c_str();
            return;
        }
        spirv = shader.translation.spirv.data();
        spirv_size = bytes_of(shader.translation.spirv).size();
        convert(shader.translation.entry_points, pointers_, entry_points, entry_point_count,
                [&](const Reflection& from) { return &entries_.emplace_back(from); });
        variable_bytes = shader.translation.memory.bytes;
        convert(shader.translation.memory.variables, variables_, variables, variable_count,
                [](const ModuleVariable& one) {
                    return DragomanVariable{one.name.c_str(), one.offset,
                                            one.size,         one.is_constant,
                                            one.is_built_in,  one.data.empty() ? nullptr : one.data.data()};
                });
        convert(shader.translation.refused, refusals_, refusals, refusal_count,
                [](const RefusedEntryPoint& one) { return DragomanRefusal{one.name.c_str(), one.error.c_str()}; });
    }
    ShaderView(const ShaderView&) = delete;
    ShaderView& operator=(const ShaderView&) = delete;

private:
    std::string hash_;
    std::deque<EntryPointView> entries_;
    std::vector<const DragomanEntryPoint*> pointers_;
    std::vector<DragomanRefusal> refusals_;
    std::vector<DragomanVariable> variables_;
};

}  // namespace

const DragomanShader& view_of(const CachedShader& shader) { return shader.view.get<ShaderView>(shader); }

}  // namespace dragoman
