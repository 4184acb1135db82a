#include "gcn/lift/descriptors.hpp"

#include <algorithm>

#include "lower/dynamic_shared.hpp"
#include "lower/free_bindings.hpp"
#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

using ir::ResourceKind;

constexpr uint32_t most_scratch_bytes = 1U << 18;
constexpr uint32_t most_lds_bytes = 1U << 16;
constexpr uint32_t user_data_bytes = 64;
constexpr uint32_t gds_binding = 512;  // in set 0

ResourceKind resource_kind(Kind kind) {
    return kind == Kind::sampled_image   ? ResourceKind::texture
           : kind == Kind::storage_image ? ResourceKind::image
           : kind == Kind::sampler       ? ResourceKind::sampler
                                         : ResourceKind::storage_buffer;
}

}  // namespace

std::optional<uint32_t> Descriptors::number_of(const Entry& entry) const {
    if (entry.binding) return entry.binding;
    const std::optional<uint32_t> of_slot = module_.resources.binding_of(entry.place, entry.kind);
    return of_slot ? std::optional(own_set_.first_binding + *of_slot) : std::nullopt;
}

Descriptors::Binding& Descriptors::binding_of(const Entry& entry) {
    Binding*& own = by_entry_[&entry];
    if (own) return *own;
    const std::optional<uint32_t> number = number_of(entry);
    Binding*& shared = number ? by_number_[{set_of(entry), *number}] : own;
    if (!shared) shared = &bindings_.emplace_back(Binding{&entry});
    if (resource_kind(shared->entry->kind) != resource_kind(entry.kind) || shared->entry->count != entry.count ||
        shared->entry->views != entry.views)
        fail("set {}, binding {} is given to two resources of different kinds", set_of(entry), number.value_or(0));
    return *(own = shared);
}

void Descriptors::note_use(const Entry& entry, HandleUse use) {
    Binding& binding = binding_of(entry);
    binding.by_vector |= use.by_vector;
    binding.is_written |= writes_memory(use.action);
    binding.has_atomics |= is_atomic(use.action);
    if (use.has_level) by_level_.insert(entry.place);
}

const Entry& Descriptors::made_by_code(const Entry& entry) {
    const auto [known, is_new] = made_by_code_.try_emplace({entry.place, entry.kind, entry.words}, entry);
    if (is_new)
        by_entry_[&known->second] = &bindings_.emplace_back(Binding{.entry = &known->second, .is_made_by_code = true});
    return known->second;
}

GuestResource Descriptors::guest_of(const Entry& entry) const {
    const auto first_kind = static_cast<uint8_t>(GuestResource::Kind::buffer);
    GuestResource guest{.kind = static_cast<GuestResource::Kind>(first_kind + static_cast<uint8_t>(entry.kind)),
                        .stride = entry.stride};
    if (entry.place != in_the_code) guest.at = module_.resources.steps_to(entry.place);
    return guest;
}

ir::Resource Descriptors::declare(const Binding& binding, const ir::ImageType& image) const {
    const Entry& entry = *binding.entry;
    GuestResource guest = guest_of(entry);
    if (binding.is_made_by_code) guest.words.assign(entry.words.begin(), entry.words.begin() + entry.size);
    const ResourceKind kind = resource_kind(entry.kind);
    return {.kind = kind,
            .set = set_of(entry),
            .binding = number_of(entry).value_or(0),
            .image = image,
            // The scalar cache does not see what the shader writes.
            .is_constant = kind == ResourceKind::storage_buffer && !binding.by_vector,
            .guest = std::move(guest)};
}

Ref Descriptors::of_entry(Builder& b, const Entry& entry, Ref element, const ir::ImageType& image) {
    return element_of(b, entry, entry.count, element, image);
}

Ref Descriptors::element_of(Builder& b, const Entry& entry, uint32_t count, Ref element, const ir::ImageType& image) {
    Binding& binding = binding_of(entry);
    binding.first_use = std::min(binding.first_use, b.origin);
    const auto has_view = [&](uint32_t resource) { return b.program.resources[resource].image == image; };
    const auto known = std::ranges::find_if(binding.resources, has_view);
    const uint32_t resource = known != binding.resources.end()
                                  ? *known
                                  : binding.resources.emplace_back(b.program.add(declare(binding, image)));
    b.program.resources[resource].count = count;
    if (count == 1) return b.descriptor(resource);
    return b.descriptor(resource, element.with(Op::UMin, count - 1), element.constant() ? 0 : ir::flag::non_uniform);
}

uint32_t Descriptors::size_of(ResourceKind kind) const {
    const Registers& registers = shader_.registers;
    if (kind == ResourceKind::push_constants)
        return shader_.user_data ? 4 * field(registers[Register::rsrc2], 1, 5) : user_data_bytes;
    if (kind == ResourceKind::uniform_buffer) return (shader_.kernel->argument_bytes + 15) & ~15U;
    if (kind == ResourceKind::global) return 0;
    const bool is_lds = kind == ResourceKind::shared;
    if (is_lds && shader_.stage != Stage::compute) return 0;
    const uint32_t size = is_lds ? shader_.lds_bytes.value_or(512 * field(registers[Register::rsrc2], 15, 9))
                          : registers.has(Register::tmpring_size)
                              ? 16 * field(registers[Register::tmpring_size], 12, 13)
                              : scratch_bytes;
    if (const uint32_t most = is_lds ? most_lds_bytes : most_scratch_bytes; size > most)
        fail("{} bytes of {} are more than the limit of {}", size, is_lds ? "LDS" : "scratch", most);
    return (size + 7) & ~7U;
}

ir::Resource Descriptors::lds() const {
    ir::Resource lds{.kind = ResourceKind::shared, .size = size_of(ResourceKind::shared)};
    if (!shader_.kernel) return lds;
    lds.dynamic_parts = shader_.kernel->dynamic_lds_parts;
    lds.guest.at = shader_.kernel->lds_pointers;
    if (shader_.kernel->expects_dynamic_lds) ir::share_out_the_rest(lds, host_, most_lds_bytes);
    return lds;
}

Ref Descriptors::lds_size(Builder& b) {
    return ir::shared_size(b, b.program.resource_of(unbound(b, ResourceKind::shared)));
}

Ref Descriptors::lds_part(Builder& b, uint32_t part) {
    return ir::part_start(b, b.program.resource_of(unbound(b, ResourceKind::shared)), part);
}

Ref Descriptors::unbound(Builder& b, ResourceKind kind) {
    const auto [known, is_new] = unbound_.try_emplace(kind, size32(b.program.resources));
    const BlockPlace usual{.offset = shader_.stage == Stage::fragment ? user_data_bytes : 0};
    if (is_new)
        b.program.add(kind == ResourceKind::push_constants
                          ? ir::block_resource(shader_.user_data.value_or(usual), size_of(kind))
                      : kind == ResourceKind::shared ? lds()
                                                     : ir::Resource{.kind = kind, .size = size_of(kind)});
    return b.descriptor(known->second);
}

Ref Descriptors::gds(Builder& b) {
    if (!gds_)
        gds_ = b.program.add(ir::Resource{.kind = ResourceKind::storage_buffer,
                                          .binding = gds_binding,
                                          .coherent = true,
                                          .guest{GuestResource::Kind::gds}});
    return b.descriptor(*gds_);
}

Ref Descriptors::constants(Builder& b, const Entry& entry) {
    const auto [known, is_new] = constants_.try_emplace(&entry, size32(b.program.resources));
    if (is_new)
        b.program.add(ir::Resource{
            .kind = ResourceKind::constant_data, .size = 4 * size32(entry.contents), .data = entry.contents});
    return b.descriptor(known->second);
}

Ref Descriptors::window(Builder& b, Module::Range range, uint32_t step) {
    const auto [known, is_new] = windows_.try_emplace({range.first, range.end, step}, size32(b.program.resources));
    if (!is_new) return b.descriptor(known->second);
    std::vector<uint32_t> words;
    for (uint64_t from = range.first; from < range.end; from += step)
        words.push_back(module_.read(from, static_cast<uint32_t>(std::min<uint64_t>(4, module_.image.size() - from))));
    if ((window_bytes_ += 4 * words.size()) > most_image_bytes)
        fail("the constants that the code can reach are more than the limit of {} bytes", most_image_bytes);
    return b.descriptor(b.program.add(
        ir::Resource{.kind = ResourceKind::constant_data, .size = 4 * size32(words), .data = std::move(words)}));
}

// As the usage slots have them, and then the samplers that are in the code.
uint32_t Descriptors::first_binding(const Binding& binding) {
    constexpr uint32_t constants = 0, read_only = 128, read_write = 256, samplers = 384, own_samplers = 640;
    switch (binding.entry->kind) {
        case Kind::sampler: return binding.entry->place == in_the_code ? own_samplers : samplers;
        case Kind::sampled_image: return read_only;
        case Kind::storage_image: return read_write;
        default: return binding.is_written ? read_write : binding.by_vector ? read_only : constants;
    }
}

void Descriptors::bind_found(ir::Program& program, const std::function<const Entry*(const Entry&)>& listed) const {
    std::vector<const Binding*> found;
    for (const Binding& binding : bindings_)
        if (!binding.resources.empty() && (binding.is_made_by_code || !number_of(*binding.entry)))
            found.push_back(&binding);
    if (found.empty()) return;
    const auto place = [&](const Binding& binding, uint32_t set, uint32_t number) {
        for (const uint32_t resource : binding.resources) {
            program.resources[resource].set = set;
            program.resources[resource].binding = number;
        }
    };
    const std::vector<bool> is_used = ir::find_used_resources(program);
    std::erase_if(found, [&](const Binding* binding) {
        if (std::ranges::none_of(binding->resources, [&](uint32_t resource) { return is_used[resource]; })) return true;
        const Entry* const entry = binding->is_made_by_code ? nullptr : listed(*binding->entry);
        if (entry && entry->binding) place(*binding, set_of(*entry), *entry->binding);
        return entry && entry->binding;
    });
    std::ranges::stable_sort(found, {}, [&](const Binding* binding) {
        const Place at = binding->entry->place;
        return std::pair(at == in_the_code ? std::vector<uint32_t>{} : module_.resources.steps_to(at),
                         binding->first_use);
    });

    std::map<uint32_t, ir::FreeBindings> free;  // by set
    for (const Entry& entry : module_.resources.entries())
        if (const auto number = number_of(entry)) free[set_of(entry)].reserve(*number);
    for (const uint32_t number : module_.resources.slot_bindings())
        free[own_set_.set].reserve(own_set_.first_binding + number);
    if (gds_) free[0].reserve(gds_binding);
    for (const std::optional<BlockPlace>& block : {shader_.user_data, module_.run_time.place})
        if (block) free[block->set].reserve(block->binding);
    for (const Binding* binding : found) {
        const uint32_t set = set_of(*binding->entry);
        place(*binding, set, free[set].take(own_set_.first_binding + first_binding(*binding)));
    }
}

}  // namespace dragoman::gcn
