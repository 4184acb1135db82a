#include <algorithm>

#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

using Kind = ir::ResourceKind;

constexpr uint32_t largest_constant_buffer = 65536;
constexpr uint32_t last_register = none - 1024;
// By register_class().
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
    constexpr std::array by_class{t, u, b, s, counter};
    return {.kind = by_class[register_class(range, of_counter)], .space = range.space, .first_register = range.first};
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
    image.multisampled = is_multisampled(shape);
    image.number = number_of(type.component);
    if (type.component == ComponentType::f64) image.number = Number::uint;  // DXC splits them into words
    return image;
}

}  // namespace

Bindings::Bindings(Lifter& lifter) : l_(lifter), root_data_(lifter.b, lifter.shader.settings, lifter.shader.host) {}

// A space that the device has no set for goes into set 0. The stages of a pipeline cannot agree on a numbering, so they
// take turns: each has its own binding for a resource that they share.
Placement Bindings::default_place(uint32_t range, bool of_counter) const {
    constexpr uint32_t first_moved = 4096, stages = 8;
    const std::vector<Range>& ranges = l_.shader.program.ranges;
    const auto is_moved = [&](const Range& one) {
        return one.space >= l_.shader.host.limits[Limit::maxBoundDescriptorSets];
    };
    const Range& declared = ranges[range];
    if (is_moved(declared)) {
        const auto before = static_cast<uint32_t>(std::count_if(ranges.begin(), ranges.begin() + range, is_moved));
        const Stage stage = l_.b.program.stage <= Stage::mesh ? l_.b.program.stage : Stage::compute;
        return {.binding = first_moved + stages * (2 * before + uint32_t{of_counter}) + static_cast<uint32_t>(stage)};
    }
    if (declared.first > last_register) fail("a resource has no register, or one past the last binding");
    return {.set = declared.space, .binding = first_bindings[register_class(declared, of_counter)] + declared.first};
}

Placement Bindings::place_of(uint32_t range, bool of_counter) const {
    const Settings& settings = l_.shader.settings;
    const Range& declared = l_.shader.program.ranges[range];
    if (const auto listed = settings.place_of(declared, of_counter)) return *listed;
    const Stage stage = l_.b.program.stage;
    std::optional<Placement> place = of_counter ? settings.place_of(declared, false) : std::nullopt;
    if (!place && l_.shader.local_root) place = place_in(*l_.shader.local_root, declared, stage);
    if (!place && settings.root) place = place_in(*settings.root, declared, stage);
    if (place && (!of_counter || place->kind == Placement::Kind::table)) return *place;
    if (settings.root || l_.shader.local_root)
        fail("the root signature does not give a {} shader {}{}{} of space {}", stage_names[static_cast<size_t>(stage)],
             declared.count > 1 && declared.count != none ? fmt::format("{} registers from ", declared.count) : "",
             register_names[register_class(declared, of_counter)], declared.first, declared.space);
    return default_place(range, of_counter);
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
            if (resource.kind == Kind::image && type.shape == Shape::texture_buffer) fail("a tbuffer cannot be a UAV");
    }
    return resource;
}

uint32_t Bindings::declare(ir::Resource resource, const Binding& binding, const Placement& place, bool of_counter) {
    const bool in_heap = binding.range == none || place.kind == Placement::Kind::table;
    const SetAndBinding heap = l_.shader.settings.model.heaps[of_counter ? Heap::counter : heap_of(resource)];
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

Ref Bindings::root_address(const Binding& binding) {
    if (binding.count != 1) fail("a root descriptor cannot be an array");
    return root_data_.address(binding.place);
}

Ref Bindings::global_memory(const ResourceType& type) {
    const GlobalMemory which = type.kind != ResourceClass::uav ? read_only : type.coherent ? coherent : plain;
    if (global_memory_[which] == none)
        global_memory_[which] = l_.b.program.add(
            ir::Resource{.kind = Kind::global, .is_constant = which == read_only, .coherent = which == coherent});
    return l_.b.descriptor(global_memory_[which]);
}

Ref Bindings::heap_index(const Placement& place, const Slot& handle) {
    const Ref index = l_.use(handle.value);
    if (place.kind != Placement::Kind::table) return index;
    const Ref in_table = index + place.offset;
    return root_data_.table_start(place) + in_table;
}

Ref Bindings::element(uint32_t resource, const Placement& place, const Slot& handle) {
    if (l_.b.program.resources[resource].count == 1) return l_.b.descriptor(resource);
    return l_.b.descriptor(resource, heap_index(place, handle), handle.non_uniform ? ir::flag::non_uniform : 0);
}

bool Bindings::has_view(const Binding& binding, bool Views::* part) const {
    return l_.shader.settings.model.views.*part &&
           (binding.range == none || binding.place.kind == Placement::Kind::table);
}

Ref Bindings::texel_count(const Slot& handle) {
    const Binding& binding = bindings_[handle.object];
    return is_texel_buffer(binding.type.shape) && has_view(binding, &Views::has_offsets)
               ? root_data_.view_word(heap_index(binding.place, handle), Views::texels)
               : Ref{};
}

// What is outside the view is sent outside the descriptor.
Ref Bindings::texel_index(const Slot& handle, Ref index) {
    const Ref count = texel_count(handle);
    if (!count) return index;
    const Ref inside = index.ult(count);
    return inside.select(
        index + root_data_.view_word(heap_index(bindings_[handle.object].place, handle), Views::first_texel),
        INT32_MAX);
}

Ref Bindings::descriptor(const Slot& handle, Use use) {
    Binding& binding = bindings_[handle.object];
    const ResourceType& type = binding.type;
    if ((use == Use::write || use == Use::atomic) && type.kind != ResourceClass::uav) fail("only a UAV can be written");
    binding.read |= use == Use::read;
    binding.written |= use == Use::write || use == Use::atomic;
    const bool is_root = binding.place.kind == Placement::Kind::address;
    if (type.shape == Shape::acceleration_structure && (is_root || has_view(binding, &Views::has_addresses))) {
        if (binding.resources[0] == none)
            binding.resources[0] = l_.b.program.add(ir::Resource{.kind = Kind::addressed_structure});
        return l_.b.descriptor(binding.resources[0], is_root
                                                         ? root_address(binding)
                                                         : root_data_.view_address(heap_index(binding.place, handle)));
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

Memory Bindings::memory(const Slot& handle, Use use, std::optional<uint32_t> reach) {
    const Binding& binding = bindings_[handle.object];
    const ResourceType& type = binding.type;
    const Placement& place = binding.place;
    if (place.kind == Placement::Kind::push && type.shape == Shape::constant_buffer && binding.count == 1)
        return root_data_.constants(place, (std::clamp(type.size, 1U, largest_constant_buffer) + 3) & ~3U, reach);
    if (place.kind == Placement::Kind::address) {
        if (use == Use::measure) fail("a root descriptor has no size");
        if (type.ordered) fail("a rasterizer-ordered view cannot be a root descriptor");
        if (use != Use::read && type.kind != ResourceClass::uav) fail("only a UAV can be written");
        return {global_memory(type), Kind::global, root_address(binding)};
    }
    if (type.shape == Shape::constant_buffer) return {descriptor(handle, use), Kind::uniform_buffer};
    Memory memory{descriptor(handle, use), Kind::storage_buffer};
    if (!has_view(binding, &Views::has_offsets)) return memory;
    memory.base = root_data_.view_word(heap_index(place, handle), Views::first_byte);
    memory.size = root_data_.view_word(heap_index(place, handle), Views::bytes);
    return memory;
}

Memory Bindings::counter(const Slot& handle) {
    Binding& binding = bindings_[handle.object];
    if (binding.type.kind != ResourceClass::uav) fail("only a UAV has a counter");
    const Placement place = binding.range == none ? Placement{} : place_of(binding.range, true);
    if (has_view(binding, &Views::has_addresses) && place.kind == binding.place.kind)
        return {global_memory(binding.type), Kind::global, root_data_.view_address(heap_index(place, handle))};
    if (binding.counter == none) binding.counter = declare({.kind = Kind::storage_buffer}, binding, place, true);
    return {element(binding.counter, place, handle), Kind::storage_buffer, l_.b.u32(0)};
}

void Bindings::finish() {
    std::vector<ir::Resource>& resources = l_.b.program.resources;
    for (const Binding& binding : bindings_)
        for (const uint32_t resource : binding.resources)
            if (fenced_ && resource != none && binding.type.kind == ResourceClass::uav &&
                (binding.range == none || (binding.read && binding.written)))
                resources[resource].coherent = true;
    if (fenced_ && global_memory_[plain] != none) resources[global_memory_[plain]].coherent = true;

    // A library may declare one register twice, and heaps may share a binding.
    const auto name = [&](const Claim& claim) -> std::string {
        if (claim.range == none) return "a heap";
        const Range& range = l_.shader.program.ranges[claim.range];
        return fmt::format("{}{} of space {}", register_names[register_class(range, claim.of_counter)], range.first,
                           range.space);
    };
    const auto place = [](const Claim& claim) { return uint64_t{claim.set} << 32 | claim.binding; };
    std::ranges::sort(claims_, {}, place);
    for (size_t i = 1; i < claims_.size(); ++i)
        if (place(claims_[i - 1]) == place(claims_[i]) && name(claims_[i - 1]) != name(claims_[i]))
            fail("{} and {} meet at set {}, binding {}: move one with an envelope's \"resources\"",
                 name(claims_[i - 1]), name(claims_[i]), claims_[i].set, claims_[i].binding);
}

}  // namespace dragoman::dxil
