#include <algorithm>

#include "dxil/lift/lifter.hpp"
#include "lower/memory.hpp"

namespace dragoman::dxil {
namespace {

using Kind = ir::ResourceKind;

constexpr uint32_t largest_constant_buffer = 65536;
constexpr uint32_t last_register = none - 1024;
// By ResourceClass, and then for counters.
constexpr std::array<uint32_t, 5> first_bindings{128, 256, 0, 384, 512};
constexpr std::array<std::string_view, 5> register_names{"t", "u", "b", "s", "the counter of u"};

Heap heap_of(const ir::Resource& resource) {
    const bool of_texels = resource.image.dim == ir::Dim::buffer;
    switch (resource.kind) {
        case Kind::uniform_buffer: return Heap::uniform_buffer;
        case Kind::storage_buffer: return Heap::storage_buffer;
        case Kind::sampler: return Heap::sampler;
        case Kind::texture: return of_texels ? Heap::uniform_texel_buffer : Heap::sampled_image;
        case Kind::image: return of_texels ? Heap::storage_texel_buffer : Heap::storage_image;
        default: return Heap::acceleration_structure;
    }
}

GuestResource guest_of(const Range& range, bool of_counter) {
    using enum GuestResource::Kind;
    constexpr std::array by_class{t, u, b, s};
    return {.kind = of_counter ? counter : by_class[static_cast<size_t>(range.type.kind)],
            .space = range.space,
            .first_register = range.first};
}

ir::ImageType image_type(const ResourceType& type) {
    using enum Shape;
    ir::ImageType image;
    const Shape shape = type.shape;
    image.dim = shape == texture_1d || shape == texture_1d_array ? ir::Dim::d1
                : shape == texture_3d                            ? ir::Dim::d3
                : shape == cube || shape == cube_array           ? ir::Dim::cube
                : shape >= typed_buffer                          ? ir::Dim::buffer
                                                                 : ir::Dim::d2;
    image.arrayed = shape >= texture_1d_array && shape <= cube_array;
    image.multisampled = shape == texture_2d_ms || shape == texture_2d_ms_array;
    image.number = number_of(type.component);
    if (type.component == ComponentType::f64) image.number = Number::uint;  // DXC splits them into words
    return image;
}

}  // namespace

Placement Bindings::place_of(uint32_t range, bool of_counter) const {
    const Range& declared = l_.shader.program.ranges[range];
    if (const auto place = l_.shader.settings.place_of(declared, of_counter)) return *place;
    if (of_counter)
        if (const auto place = l_.shader.settings.place_of(declared, false);
            place && place->kind == Placement::Kind::table)
            return *place;
    if (declared.first > last_register) fail("a resource has no register, or one past the last binding");
    const size_t kind = of_counter ? Settings::counter_class : static_cast<size_t>(declared.type.kind);
    return {.set = declared.space, .binding = first_bindings[kind] + declared.first};
}

ir::Resource Bindings::describe(const Binding& binding) const {
    const ResourceType& type = binding.type;
    ir::Resource resource{.is_constant = type.kind != ResourceClass::uav,
                          .coherent = type.coherent || type.ordered,
                          .ordered = type.ordered};
    if (type.ordered && l_.entry.kind != ShaderKind::pixel) fail("only a pixel shader has rasterizer-ordered views");
    switch (type.shape) {
        case Shape::sampler: resource.kind = Kind::sampler; break;
        case Shape::raw_buffer:
        case Shape::structured_buffer: resource.kind = Kind::storage_buffer; break;
        case Shape::acceleration_structure: resource.kind = Kind::acceleration_structure; break;
        case Shape::constant_buffer:
            resource.kind = Kind::uniform_buffer;
            resource.size = type.size - 1 < largest_constant_buffer ? (type.size + 15) & ~15U : largest_constant_buffer;
            break;
        case Shape::feedback_2d:
        case Shape::feedback_2d_array: fail("{}", refusal(Family::feedback));
        default:
            resource.kind = type.kind == ResourceClass::uav ? Kind::image : Kind::texture;
            resource.image = image_type(type);
            if (resource.kind == Kind::image && resource.image.dim == ir::Dim::cube) fail("a cube cannot be a UAV");
    }
    return resource;
}

uint32_t Bindings::declare(ir::Resource resource, const Binding& binding, const Placement& place, bool of_counter) {
    const bool in_heap = binding.range == none || place.kind == Placement::Kind::table;
    const SetAndBinding heap = l_.shader.settings.heaps[of_counter ? Heap::counter : heap_of(resource)];
    const Placement at = in_heap ? Placement{.set = heap.set, .binding = heap.binding} : place;
    if (at.kind != Placement::Kind::bound)
        fail(
            "only a constant buffer can be in push constants, and only a raw, structured or constant buffer or an "
            "acceleration structure at an address");
    resource.set = at.set;
    resource.binding = at.binding;
    resource.count = in_heap ? 0 : binding.count;
    resource.guest = in_heap ? GuestResource{GuestResource::Kind::heap}
                             : guest_of(l_.shader.program.ranges[binding.range], of_counter);
    claims_.push_back({at.set, at.binding, in_heap ? none : binding.range, of_counter && !in_heap});
    return l_.b.program.add(std::move(resource));
}

// There is one block of push constants, from the first byte that the envelope names.
Ref Bindings::push_constants(uint32_t end) {
    if (push_constants_ == none) {
        uint32_t first = none;
        for (const Settings::Resource& resource : l_.shader.settings.resources)
            if (resource.place.kind != Placement::Kind::bound) first = std::min(first, resource.place.byte);
        push_constants_ = l_.b.program.add(ir::Resource{.kind = Kind::push_constants, .binding = first});
    }
    ir::Resource& block = l_.b.program.resources[push_constants_];
    block.size = std::max(block.size, end - block.binding);
    return l_.b.descriptor(push_constants_);
}

Ref Bindings::pushed_word(uint32_t byte) {
    const Ref block = push_constants(byte + 4);
    return ir::load(l_.b, block, l_.b.u32(byte - l_.b.program.resources[push_constants_].binding));
}

Ref Bindings::root_address(const Binding& binding) {
    if (binding.count != 1) fail("a root descriptor cannot be an array");
    const Ref low = pushed_word(binding.place.byte);
    return l_.b.pack(low, pushed_word(binding.place.byte + 4));
}

Ref Bindings::element(uint32_t resource, const Placement& place, const Slot& handle) {
    if (l_.b.program.resources[resource].count == 1) return l_.b.descriptor(resource);
    Ref index = l_.use(handle.value);
    if (place.kind == Placement::Kind::table) {
        index = index + place.offset;
        index = pushed_word(place.byte) + index;
    }
    return l_.b.descriptor(resource, index, handle.non_uniform ? ir::flag::non_uniform : 0);
}

Ref Bindings::descriptor(const Slot& handle, Use use) {
    Binding& binding = bindings_[handle.object];
    const ResourceType& type = binding.type;
    if ((use == Use::write || use == Use::atomic) && type.kind != ResourceClass::uav) fail("only a UAV can be written");
    binding.read |= use == Use::read;
    binding.written |= use == Use::write || use == Use::atomic;
    if (binding.place.kind == Placement::Kind::address && type.shape == Shape::acceleration_structure) {
        if (binding.resources[0] == none)
            binding.resources[0] = l_.b.program.add(ir::Resource{.kind = Kind::addressed_structure});
        return l_.b.descriptor(binding.resources[0], root_address(binding));
    }

    const bool is_image = type.kind == ResourceClass::uav && type.shape <= Shape::typed_buffer;
    const bool wide = is_image && (type.has_wide_atomics || (use == Use::atomic && l_.result_type().bits == 64));
    // DXC sets no flag for loads of one component, though games bind views of 8 and 16 bits for them too.
    const Host& host = l_.shader.host;
    const bool reads_any_format = l_.shader.container.loads_any_format ||
                                  host.has(Feature::shaderStorageImageReadWithoutFormat) ||
                                  host.has(Feature::VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT);
    const bool formatted = wide || (is_image && (use == Use::atomic || (use == Use::read && !reads_any_format)));
    // What one image of an array is used for says nothing of the formats of the others.
    const bool alone = binding.count == 1;
    uint32_t& resource = binding.resources[wide ? 3 : !formatted || alone ? 0 : use == Use::read ? 1 : 2];
    if (resource == none) resource = declare(describe(binding), binding, binding.place, false);
    if (formatted) {
        ir::ImageType& image = l_.b.program.resources[resource].image;
        if (image.number == Number::floating && (wide || use == Use::atomic)) image.number = Number::uint;
        image.scalar = wide ? b64 : b32;
        image.format = {.bits = {static_cast<uint8_t>(ir::width(image.scalar))},
                        .encoding = image.number == Number::floating ? ir::Encoding::floating
                                    : image.number == Number::sint   ? ir::Encoding::sint
                                                                     : ir::Encoding::uint};
    }
    return element(resource, binding.place, handle);
}

Memory Bindings::memory(const Slot& handle, Use use) {
    Binding& binding = bindings_[handle.object];
    const ResourceType& type = binding.type;
    const Placement& place = binding.place;
    if (place.kind == Placement::Kind::push && type.shape == Shape::constant_buffer && binding.count == 1) {
        const Ref block = push_constants(place.byte + ((std::clamp(type.size, 1U, largest_constant_buffer) + 3) & ~3U));
        return {block, Kind::push_constants, l_.b.u32(place.byte - l_.b.program.resources[push_constants_].binding)};
    }
    if (place.kind == Placement::Kind::address) {
        if (use == Use::measure) fail("a root descriptor has no size");
        if (type.ordered) fail("a rasterizer-ordered view cannot be a root descriptor");
        uint32_t& resource = global_memory_[type.coherent];
        if (resource == none)
            resource = l_.b.program.add(ir::Resource{.kind = Kind::global, .coherent = type.coherent});
        return {l_.b.descriptor(resource), Kind::global, root_address(binding)};
    }
    return {descriptor(handle, use),
            type.shape == Shape::constant_buffer ? Kind::uniform_buffer : Kind::storage_buffer};
}

Ref Bindings::counter(const Slot& handle) {
    Binding& binding = bindings_[handle.object];
    if (binding.type.kind != ResourceClass::uav) fail("only a UAV has a counter");
    const Placement place = binding.range == none ? Placement{} : place_of(binding.range, true);
    if (binding.counter == none) binding.counter = declare({.kind = Kind::storage_buffer}, binding, place, true);
    return element(binding.counter, place, handle);
}

void Bindings::finish() {
    std::vector<ir::Resource>& resources = l_.b.program.resources;
    for (const Binding& binding : bindings_)
        for (const uint32_t resource : binding.resources)
            if (fenced_ && resource != none && binding.type.kind == ResourceClass::uav &&
                (binding.range == none || (binding.read && binding.written)))
                resources[resource].coherent = true;
    if (fenced_ && global_memory_[0] != none) resources[global_memory_[0]].coherent = true;

    // A library may declare one register twice, and heaps may share a binding.
    const auto name = [&](const Claim& claim) -> std::string {
        if (claim.range == none) return "a heap";
        const Range& range = l_.shader.program.ranges[claim.range];
        const size_t kind = claim.of_counter ? Settings::counter_class : static_cast<size_t>(range.type.kind);
        return fmt::format("{}{} of space {}", register_names[kind], range.first, range.space);
    };
    const auto place = [](const Claim& claim) { return uint64_t{claim.set} << 32 | claim.binding; };
    std::ranges::sort(claims_, {}, place);
    for (size_t i = 1; i < claims_.size(); ++i)
        if (place(claims_[i - 1]) == place(claims_[i]) && name(claims_[i - 1]) != name(claims_[i]))
            fail("{} and {} meet at set {}, binding {}: move one with an envelope's \"resources\"",
                 name(claims_[i - 1]), name(claims_[i]), claims_[i].set, claims_[i].binding);
}

}  // namespace dragoman::dxil
