#include "maxwell/lift/descriptors.hpp"

#include <algorithm>

#include "lower/dynamic_shared.hpp"
#include "lower/free_bindings.hpp"

namespace dragoman::maxwell {

using namespace ir;

template <class Make>
uint32_t Descriptors::declare(Builder& b, Declared wanted, const Make& make) {
    for (const Declared& known : declared_)
        if (known.slot == wanted.slot && known.key == wanted.key && known.kind == wanted.kind &&
            known.image == wanted.image)
            return known.resource;
    Resource resource = make();
    resource.kind = wanted.kind;
    resource.image = wanted.image;
    wanted.resource = b.program.add(std::move(resource));
    return declared_.emplace_back(wanted).resource;
}

void Descriptors::describe_handle(const Slot& slot, const Term& texture, const Term* sampler) {
    auto& [first, second] = handles_.try_emplace(&slot).first->second;
    first.mask = texture.mask;
    if (sampler)
        second = {sampler->place.table, sampler->place.offset, static_cast<uint32_t>(sampler->shift),
                  sampler->mask | ~(~0U << sampler->shift)};
}

GuestResource Descriptors::guest_of(const Slot& slot) const {
    using enum GuestResource::Kind;
    GuestResource guest{.kind = std::array{uniform, storage, texture, image}[static_cast<size_t>(slot.kind)],
                        .stride = slot.count > 1 ? slot.stride : 0};
    if (slot.sampler) guest.sampler = {slot.sampler->table, slot.sampler->offset};
    if (const auto made = handles_.find(&slot); made != handles_.end()) {
        guest.word = made->second.first;
        if (made->second.second.bank != GuestResource::absent) guest.sampler = made->second.second;
    }
    guest.word.bank = slot.place.table;
    guest.word.offset = slot.is_whole_bank ? GuestResource::absent : slot.place.offset;
    return guest;
}

Ref Descriptors::of_slot(Builder& b, const Slot& slot, Ref element, const ImageType& image) {
    static constexpr std::array kinds{ResourceKind::uniform_buffer, ResourceKind::storage_buffer,
                                      ResourceKind::combined, ResourceKind::image};
    const uint32_t resource = declare(b, {&slot, nullptr, kinds[static_cast<size_t>(slot.kind)], image}, [&] {
        const auto [set, binding] = slot.bound.value_or(SetAndBinding{});
        return Resource{
            .set = set, .binding = binding, .count = slot.count, .size = bank_size, .guest = guest_of(slot)};
    });
    return slot.count == 1 ? b.descriptor(resource) : b.descriptor(resource, element, flag::non_uniform);
}

Ref Descriptors::in_heap(Builder& b, ResourceKind kind, Ref index, const ImageType& image) {
    const bool of_texels = image.dim == Dim::buffer;
    const Heap heap = kind == ResourceKind::sampler ? Heap::sampler
                      : kind == ResourceKind::image ? (of_texels ? Heap::storage_texel_buffer : Heap::storage_image)
                                                    : (of_texels ? Heap::uniform_texel_buffer : Heap::sampled_image);
    const uint32_t resource = declare(b, {nullptr, nullptr, kind, image}, [&] {
        const auto [set, binding] = slots_.heaps()[heap];
        return Resource{.set = set, .binding = binding, .count = 0, .guest{GuestResource::Kind::heap}};
    });
    // A sample is taken even where its guard is false, and the handle may be anything there.
    return b.descriptor(resource, b.guard().select(index, 0), flag::non_uniform);
}

Ref Descriptors::of_constants(Builder& b, const void* key, Bytes bytes) {
    return b.descriptor(declare(b, {nullptr, key, ResourceKind::constant_data}, [&] {
        std::vector<uint32_t> words((std::min<size_t>(bytes.size(), bank_size) + 3) / 4);
        std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), 4 * words.size()));
        return Resource{.data = std::move(words)};
    }));
}

Ref Descriptors::unbound(Builder& b, ResourceKind kind) {
    const uint32_t size = kind == ResourceKind::shared    ? shader_.shared_size
                          : kind == ResourceKind::scratch ? shader_.local_size + shader_.high_local_size
                                                          : 1;
    if (kind == ResourceKind::shared && shader_.has_dynamic_shared)
        return b.descriptor(declare(b, {.kind = kind}, [&] { return Resource{.size = size, .dynamic_parts = 1}; }));
    if (size == 0 && kind == ResourceKind::shared && shader_.driver == Driver::cuda)
        fail_at(b.origin, "the file gives the kernel no shared memory: the state needs \"shared_size\"");
    return size == 0 ? Ref{} : b.descriptor(declare(b, {.kind = kind}, [&] { return Resource{.size = size}; }));
}

void Descriptors::expect_dynamic_shared(Builder& b) {
    constexpr uint32_t most_for_a_block = 48 << 10;
    const Ref memory = unbound(b, ResourceKind::shared);
    share_out_the_rest(b.program.resources[b.program[memory].imm], host_, most_for_a_block);
}

Ref Descriptors::shared_size(Builder& b) {
    if (!shader_.has_dynamic_shared) return b.u32(shader_.shared_size);
    unbound(b, ResourceKind::shared);
    return part_size(b, 0) + shader_.shared_size;
}

Ref Descriptors::kernel_arguments(Builder& b) {
    return b.descriptor(
        declare(b, {.kind = ResourceKind::uniform_buffer}, [&] { return Resource{.size = shader_.arguments_size}; }));
}

void Descriptors::bind_found(Program& program) const {
    std::vector<const Declared*> found;
    for (const Declared& one : declared_)
        if (one.slot && !one.slot->bound) found.push_back(&one);
    if (found.empty()) return;
    const std::vector<bool> is_used = find_used_resources(program);
    std::erase_if(found, [&](const Declared* one) { return !is_used[one->resource]; });
    // Banks come first, so that each can have the binding of its own number.
    std::ranges::stable_sort(found, {}, [](const Declared* one) {
        return std::tuple(!one->slot->is_whole_bank, one->slot->place, one->slot->sampler);
    });

    const SetAndBinding start = in_stages_set(shader_.stage, host_, 0);
    FreeBindings free;
    for (const Slot& slot : slots_.all())
        if (slot.bound && slot.bound->set == start.set) free.reserve(slot.bound->binding);
    for (const Declared& one : declared_)
        if (!one.slot && program.resources[one.resource].set == start.set &&
            (one.kind == ResourceKind::uniform_buffer || program.resources[one.resource].count == 0))
            free.reserve(program.resources[one.resource].binding);
    if (const auto& block = shader_.run_time.place; block && block->set == start.set) free.reserve(block->binding);
    std::map<const Slot*, uint32_t> bindings;
    for (const Declared* one : found) {
        const Slot& slot = *one->slot;
        const auto [known, is_new] = bindings.try_emplace(&slot);
        if (is_new)
            known->second =
                free.take(start.binding + (slot.is_whole_bank ? slot.place.table : first_binding(slot.kind)));
        program.resources[one->resource].set = start.set;
        program.resources[one->resource].binding = known->second;
    }
}

}  // namespace dragoman::maxwell
