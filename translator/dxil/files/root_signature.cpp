#include "dxil/files/root_signature.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "dxil/dxil.hpp"
#include "dxil/files/program.hpp"

namespace dragoman::dxil {
namespace {

enum Version : uint32_t { version_1_0 = 1, version_1_1, version_1_2 };

// Direct3D's own limits.
constexpr uint32_t most_global_bytes = 256, most_local_bytes = 4096 - 32, most_samplers = 2032;
constexpr uint32_t most_root_ranges = 1 << 16;
constexpr SetAndBinding root_buffer{0, 649};

struct Header {
    uint32_t version, parameter_count, parameters, sampler_count, samplers, flags;
};
struct SerializedParameter {
    RootLayout::ParameterType type;
    uint32_t visibility;
    uint32_t contents;
};
struct SerializedSampler {
    uint32_t filter;
    std::array<uint32_t, 3> address_modes;
    uint32_t bias, anisotropy, comparison, border, min_lod, max_lod, first_register, space, visibility;
};

class RootSignatureReader {
public:
    RootSignatureReader(Bytes part, bool is_local)
        : part_(part), header_(read<Header>(part, 0, "the root signature's header")) {
        if (header_.version < version_1_0 || header_.version > version_1_2)
            fail("this is no root signature of version 1.0 to 1.2: its first word is {:#x}", header_.version);
        layout_.flags = header_.flags;
        layout_.is_local = is_local || header_.flags & root_flag::local;
    }

    RootLayout run(const BindingModel& model) {
        const uint32_t most_bytes = layout_.is_local ? most_local_bytes : most_global_bytes;
        for (uint64_t i = 0; i < header_.parameter_count; ++i) {
            add(read<SerializedParameter>(part_, header_.parameters + i * sizeof(SerializedParameter),
                                          "a root parameter"));
            if (layout_.size > most_bytes)
                fail("the root signature's arguments pass Direct3D's limit of {} bytes", most_bytes);
        }
        if (header_.sampler_count > most_samplers)
            fail("the root signature has more than {} static samplers", most_samplers);
        const auto [set, first] = layout_.is_local ? model.local_static_samplers : model.static_samplers;
        for (uint32_t i = 0; i < header_.sampler_count; ++i) layout_.samplers.push_back(sampler(i, {set, first + i}));
        return std::move(layout_);
    }

private:
    uint32_t word(uint64_t offset, uint32_t index) const {
        return read<uint32_t>(part_, offset + uint64_t{4} * index, "a part of the root signature");
    }

    uint32_t stages_of(uint32_t visibility) const {
        // All, and then vertex, hull, domain, geometry, pixel, amplification and mesh, as VkShaderStageFlags.
        constexpr std::array visible{0x3fffU, 0x1U, 0x2U, 0x4U, 0x8U, 0x10U, 0x40U, 0x80U};
        if (visibility >= visible.size()) fail("the root signature has the unknown visibility {}", visibility);
        const uint32_t denied = field(header_.flags, 1, 5) | field(header_.flags, 8, 2) << 6;
        return visible[visibility] & ~denied;
    }

    void add(const SerializedParameter& given) {
        if (given.type > RootLayout::read_write)
            fail("the root signature has a parameter of the unknown type {}", uint32_t{given.type});
        RootLayout::Parameter parameter{given.type, stages_of(given.visibility), layout_.size, 8,
                                        size32(layout_.ranges)};
        if (given.type == RootLayout::table) {
            add_ranges(word(given.contents, 0), word(given.contents, 1));
            if (!layout_.is_local) parameter.size = 4;
        } else {
            const ResourceClass kind = given.type == RootLayout::read_only    ? ResourceClass::srv
                                       : given.type == RootLayout::read_write ? ResourceClass::uav
                                                                              : ResourceClass::constants;
            layout_.ranges.push_back(
                {static_cast<uint32_t>(kind), word(given.contents, 1), word(given.contents, 0), 1});
        }
        if (given.type == RootLayout::constants)
            parameter.size = 4 * std::min(word(given.contents, 2), most_local_bytes);
        else if (layout_.is_local)
            parameter.offset += parameter.offset % 8;  // as in Direct3D's shader records
        parameter.range_count = size32(layout_.ranges) - parameter.first_range;
        layout_.size = parameter.offset + parameter.size;
        layout_.parameters.push_back(parameter);
        if (layout_.ranges.size() + layout_.parameters.size() > most_root_ranges)
            fail("the root signature has more than {} parameters and ranges", most_root_ranges);
    }

    void add_ranges(uint32_t count, uint64_t offset) {
        constexpr uint32_t unbounded = ~0U, appended = ~0U;
        const uint32_t words = header_.version == version_1_0 ? 5 : 6;  // the flags, which say nothing to a shader
        uint64_t next = 0;
        for (uint32_t i = 0; i < std::min(count, most_root_ranges); ++i, offset += uint64_t{4} * words) {
            const uint32_t type = word(offset, 0), length = word(offset, 1), place = word(offset, words - 1);
            if (type > static_cast<uint32_t>(ResourceClass::sampler) || length == 0)
                fail("the root signature has a range that is empty, or of an unknown type");
            if (place != appended) next = place;
            if (next >= appended) fail("the root signature appends a range to one that is unbounded");
            layout_.ranges.push_back({type, word(offset, 3), word(offset, 2), length == unbounded ? 0 : length,
                                      static_cast<uint32_t>(next)});
            next += length;
        }
    }

    RootLayout::Sampler sampler(uint32_t index, SetAndBinding place) const {
        enum Reduction : uint32_t { standard, comparison, minimum, maximum };
        constexpr uint32_t integer_border = 1, unnormalized = 2;
        constexpr std::array borders{0U, 2U, 4U, 3U, 5U};  // as VkBorderColor, in which the odd ones are integers
        const bool has_flags = header_.version >= version_1_2;
        const uint64_t offset = header_.samplers + uint64_t{index} * (sizeof(SerializedSampler) + (has_flags ? 4 : 0));
        const auto given = read<SerializedSampler>(part_, offset, "a static sampler");
        const uint32_t flags = has_flags ? word(offset + sizeof given, 0) : 0;
        const uint32_t reduction = field(given.filter, 7, 2);
        // Direct3D numbers its address modes and comparisons as Vulkan does, but from 1.
        const auto [u, v, w] = given.address_modes;
        if (std::max({u - 1, v - 1, w - 1}) > 4 || given.border >= borders.size() ||
            (reduction == comparison && given.comparison - 1 > 7))
            fail("the static sampler at s{} has an unknown address mode, border or comparison", given.first_register);
        return {.space = given.space,
                .first_register = given.first_register,
                .stages = stages_of(given.visibility),
                .set = place.set,
                .binding = place.binding,
                .mag_filter = field(given.filter, 2, 1),
                .min_filter = field(given.filter, 4, 1),
                .mipmap_mode = field(given.filter, 0, 1),
                .address_u = u - 1,
                .address_v = v - 1,
                .address_w = w - 1,
                .mip_lod_bias = given.bias,
                .max_anisotropy =
                    field(given.filter, 6, 1) ? std::bit_cast<uint32_t>(static_cast<float>(given.anisotropy)) : 0,
                .compare_enable = reduction == comparison,
                .compare_op = reduction == comparison ? given.comparison - 1 : 0,
                .min_lod = given.min_lod,
                .max_lod = given.max_lod,
                .border_color = borders[given.border] | (flags & integer_border),
                .unnormalized_coordinates = (flags & unnormalized) != 0,
                .reduction_mode = reduction >= minimum ? reduction - 1 : 0};
    }

    Bytes part_;
    Header header_;
    RootLayout layout_;
};

// A range does not say what its descriptors are, so it needs the heap of each type that they could be.
std::vector<RootLayout::Binding> bindings_of(const RootLayout& layout, const BindingModel& model, const Host& host) {
    constexpr uint32_t vulkans_acceleration_structure = 1000150000;
    std::set<std::array<uint32_t, 4>> all;
    const auto add = [&](SetAndBinding place, DescriptorType type, uint32_t count) {
        const uint32_t number = type == DescriptorType::acceleration_structure ? vulkans_acceleration_structure
                                                                               : static_cast<uint32_t>(type);
        all.insert({place.set, place.binding, number, count});
    };
    std::set<ResourceClass> classes;
    if (layout.flags & root_flag::indexes_resources)
        classes = {ResourceClass::srv, ResourceClass::uav, ResourceClass::constants};
    if (layout.flags & root_flag::indexes_samplers) classes.insert(ResourceClass::sampler);
    for (const RootLayout::Parameter& parameter : layout.parameters)
        for (uint32_t i = 0; i < parameter.range_count && parameter.type == RootLayout::table; ++i)
            classes.insert(static_cast<ResourceClass>(layout.ranges[parameter.first_range + i].type));

    const Views& views = model.views;
    const bool reads = classes.contains(ResourceClass::srv), writes = classes.contains(ResourceClass::uav);
    const auto heap = [&](bool is_needed, Heap which, DescriptorType type) {
        if (is_needed) add(model.heaps[which], type, 0);
    };
    heap(classes.contains(ResourceClass::constants), Heap::uniform_buffer, DescriptorType::uniform_buffer);
    heap(classes.contains(ResourceClass::sampler), Heap::sampler, DescriptorType::sampler);
    heap(reads, Heap::sampled_image, DescriptorType::sampled_image);
    heap(reads, Heap::uniform_texel_buffer, DescriptorType::uniform_texel_buffer);
    heap(reads || writes, Heap::storage_buffer, DescriptorType::storage_buffer);
    heap(writes, Heap::storage_image, DescriptorType::storage_image);
    heap(writes, Heap::storage_texel_buffer, DescriptorType::storage_texel_buffer);
    heap(writes && !views.has_addresses, Heap::counter, DescriptorType::storage_buffer);
    heap(reads && !views.has_addresses && host.has(Feature::accelerationStructure), Heap::acceleration_structure,
         DescriptorType::acceleration_structure);
    if ((reads || writes) && (views.has_offsets || views.has_addresses))
        add(views.place, DescriptorType::storage_buffer, 1);
    if (layout.place.set != BlockPlace::pushed)
        add({layout.place.set, layout.place.binding}, DescriptorType::uniform_buffer, 1);
    for (const RootLayout::Sampler& sampler : layout.samplers)
        add({sampler.set, sampler.binding}, DescriptorType::sampler, 1);

    std::vector<RootLayout::Binding> bindings;
    bindings.reserve(all.size());
    for (const auto [set, binding, type, count] : all) bindings.push_back({set, binding, type, count});
    return bindings;
}

}  // namespace

RootLayout read_root_signature(Bytes blob, bool is_local, const BindingModel& model, const Host& host) {
    RootLayout layout = RootSignatureReader(find_root_signature(blob), is_local).run(model);
    const bool fits = layout.size <= host.limits[Limit::maxPushConstantsSize];
    if (!layout.is_local)
        layout.place = model.root_data.value_or(fits ? BlockPlace{} : BlockPlace{root_buffer.set, root_buffer.binding});
    layout.bindings = bindings_of(layout, model, host);
    return layout;
}

RootLayout lay_out_root_signature(Bytes serialized, GuestState& state, const Host& host) {
    return read_root_signature(serialized, false, BindingModel(state), host);
}

}  // namespace dragoman::dxil
