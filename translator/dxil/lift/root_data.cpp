#include "dxil/lift/root_data.hpp"

#include "lower/memory.hpp"

namespace dragoman::dxil {

using ir::Ref;
using Kind = ir::ResourceKind;

BlockPlace RootData::global_place() const {
    return settings_.root ? settings_.root->place : settings_.model.root_data.value_or(BlockPlace{});
}

Memory RootData::bytes_at(const Placement& place, uint32_t count) {
    const BlockPlace where = place.is_local ? BlockPlace{} : global_place();
    uint32_t& resource = place.is_local ? record_ : global_;
    if (resource == none) {
        ir::Resource block = ir::block_resource(where, settings_.root && !place.is_local ? settings_.root->size : 0);
        if (place.is_local) {
            block.kind = Kind::shader_record;
        } else if (block.kind == Kind::push_constants && !settings_.root) {
            // They start at the first byte that the envelope names.
            uint32_t first = place.byte;
            for (const Settings::Resource& listed : settings_.resources)
                if (listed.place.kind != Placement::Kind::bound) first = std::min(first, listed.place.byte);
            block.binding += first;
        }
        resource = b.program.add(std::move(block));
    }
    ir::Resource& block = b.program.resources[resource];
    const uint32_t start = where.offset + place.byte - (block.kind == Kind::push_constants ? block.binding : 0);
    block.size = std::max(block.size, start + count);
    return {b.descriptor(resource), block.kind, b.u32(start)};
}

Ref RootData::word(const Placement& place, uint32_t index) {
    const Memory memory = bytes_at(place, 4 * (index + 1));
    return ir::load(b, memory.descriptor, memory.base + 4 * index);
}

Ref RootData::address(const Placement& place) {
    const Ref low = word(place, 0);
    return b.pack(low, word(place, 1));
}

Ref RootData::table_start(const Placement& place) {
    return word(place, 0).with(ir::Op::UDiv, place.is_local ? settings_.descriptor_size : 1);
}

// A root signature may give a buffer fewer constants than it declares. Without one we cannot tell how many, so past the
// push constants that every device has, only what the code reads is declared.
Memory RootData::constants(const Placement& place, uint32_t declared, std::optional<uint32_t> reach) {
    constexpr uint32_t on_any_device = 128;
    if (place.words) {
        Memory memory = bytes_at(place, 4 * *place.words);
        memory.size = b.u32(4 * *place.words);
        return memory;
    }
    const uint32_t first = global_place().offset + place.byte;
    if (global_place().set != BlockPlace::pushed || first + declared <= on_any_device) return bytes_at(place, declared);
    if (reach) return bytes_at(place, std::min(*reach, declared));
    const auto limit = static_cast<uint32_t>(host_.limits[Limit::maxPushConstantsSize]);
    if (first + declared <= limit || first >= limit) return bytes_at(place, declared);
    return bytes_at(place, (first < on_any_device ? on_any_device : limit) - first);
}

Ref RootData::view_word(Ref heap_index, Views::Word which) {
    const auto [set, binding] = settings_.model.views.place;
    if (views_ == none)
        views_ = b.program.add(
            ir::Resource{.kind = Kind::storage_buffer, .set = set, .binding = binding, .is_constant = true});
    return b.emit(ir::Op::Load, ir::Type::b32,
                  {b.descriptor(views_), heap_index * uint32_t{Views::words_each} + uint32_t{which}});
}

Ref RootData::view_address(Ref heap_index) {
    const Ref low = view_word(heap_index, Views::address);
    return b.pack(low, view_word(heap_index, Views::address_high));
}

}  // namespace dragoman::dxil
