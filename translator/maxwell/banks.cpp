// Reads from the constant banks, and the way back from a handle or an address to its resource.
//
// A handle or an address in a bank reads as its slot's tag, behind Op::Opaque so that it can be told from other
// numbers.
#include <algorithm>

#include "lower/formats.hpp"
#include "lower/memory.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// deko3d's table of sample offsets, which it leaves at zero.
bool is_sample_table(const Shader& shader, uint32_t bank, uint32_t offset) {
    return shader.driver == Driver::deko3d && shader.stage == Stage::fragment && bank == 0 && offset - 0x830 < 256;
}

// Collects the tags that a value is made of. False if the search meets a choice, which needs data flow.
bool find_tags(const Program& program, Value value, std::set<uint32_t>& tags, unsigned depth) {
    const Inst& inst = program[value];
    if (inst.op == Op::Opaque) tags.insert(static_cast<uint32_t>(program[inst.args[0]].constant()));
    if (inst.op == Op::Opaque || inst.op == Op::Const) return true;
    if (depth == 4 || (inst.op != Op::IAdd && inst.op != Op::Or)) return false;
    const bool first = find_tags(program, inst.args[0], tags, depth + 1);
    const bool second = find_tags(program, inst.args[1], tags, depth + 1);
    // What is added to a tag is an offset.
    return (first && second) || (inst.op == Op::IAdd && !tags.empty());
}

}  // namespace

Ref Lifter::descriptor_of(const Slot& slot, Ref index, const ImageType& image) {
    static constexpr std::array kinds{ResourceKind::uniform_buffer, ResourceKind::storage_buffer,
                                      ResourceKind::combined, ResourceKind::image};
    const auto found =
        std::ranges::find_if(declared, [&](const Declared& one) { return one.source == &slot && one.image == image; });
    const auto resource = static_cast<uint32_t>(found - declared.begin());
    if (found == declared.end()) {
        const ResourceKind kind = kinds[static_cast<size_t>(slot.kind)];
        declared.push_back({&slot, kind, image});
        program.add({.kind = kind,
                     .set = slot.set,
                     .binding = slot.binding,
                     .count = slot.count,
                     .size = bank_size,
                     .image = image});
    }
    return slot.count == 1 ? b.descriptor(resource) : b.descriptor(resource, index, flag::non_uniform);
}

// None if the bank is no uniform buffer.
Ref Lifter::bank_descriptor(uint32_t bank) {
    if (bank_resources[bank] != 0) return b.descriptor(bank_resources[bank] - 1);
    const Slot* slot = slots.whole_bank(bank);
    if (!slot) return {};
    const Ref descriptor = descriptor_of(*slot, zero);
    bank_resources[bank] = program[descriptor].imm + 1;
    return descriptor;
}

Ref Lifter::constants_descriptor(const Constants& constants) {
    const auto found = std::ranges::find(declared, constants.bytes.data(), &Declared::source);
    if (found != declared.end()) return b.descriptor(static_cast<uint32_t>(found - declared.begin()));
    std::vector<uint32_t> words((std::min<size_t>(constants.bytes.size(), bank_size) + 3) / 4);
    std::memcpy(words.data(), constants.bytes.data(), std::min(constants.bytes.size(), 4 * words.size()));
    declared.push_back({constants.bytes.data(), ResourceKind::constant_data, {}});
    return b.descriptor(program.add({.kind = ResourceKind::constant_data, .data = std::move(words)}));
}

Ref Lifter::slot_word(Slot& slot, uint32_t word, Ref index) {
    if (slot.is_buffer() && word == 0) return zero;
    if (word == 2) return b.emit(Op::BufferWords, Type::b32, {descriptor_of(slot, index)}) << 2;
    slot.is_read = true;
    return b(Op::Opaque, {b.u32(slot.tag)}) + index;
}

// What a CUDA driver puts before the arguments.
Ref Lifter::kernel_word(uint32_t offset) {
    if (offset - shader.arguments_offset < shader.arguments_size)
        return load(b, kernel_arguments(), b.u32(offset - shader.arguments_offset));
    if (offset == 0 || offset == 4) return b.u32(offset == 0 ? shared_window : local_window);
    return offset == 0x20 ? b.u32(shader.local_size) : Ref{};
}

Ref Lifter::kernel_arguments() {
    const Ref descriptor = unbound(ResourceKind::uniform_buffer);
    program.resources[program[descriptor].imm].size = shader.arguments_size;
    return descriptor;
}

Ref Lifter::read_bank(Place place) {
    BankWord& recent = recent_words[(place.offset / 4 + 11 * place.bank) % recent_words.size()];
    if (recent.place == place && recent.value && program.dominators.dominates(program[recent.value].block, b.block()))
        return b.ref(recent.value);
    const Ref value = bank_word(place);
    // Only the size of a buffer in an array is read under the guard.
    if (b.guard() == yes || slots.is_plain(place.bank)) recent = {place, value};
    return value;
}

Ref Lifter::bank_word(Place place) {
    if (place.bank >= bank_count) refuse("there is no constant bank {}", place.bank);
    if (place.offset >= bank_size) return zero;
    if (!slots.is_plain(place.bank)) {
        if (const BuiltinWord* word = slots.builtin_at(place)) {
            const uint32_t side =
                word->builtin == Builtin::WorkgroupSize ? shader.modes.workgroup_size[word->component] : 0;
            return side != 0 ? b.u32(side) : b.input(word->builtin)[word->component];
        }
        if (const Constants* constants = slots.constants_at(place))
            return load(b, constants_descriptor(*constants), b.u32(place.offset - constants->offset));
        if (Slot* slot = slots.at(place)) {
            const uint32_t distance = place.offset - slot->place.offset;
            return slot_word(*slot, distance % slot->stride / 4, b.u32(distance / slot->stride));
        }
        if (const Slot* slot = slots.sampler_at(place)) return b(Op::Opaque, {b.u32(slot->sampler_tag)});
        if (const Ref word = shader.driver == Driver::cuda && place.bank == 0 ? kernel_word(place.offset) : Ref{})
            return word;
        if (is_sample_table(shader, place.bank, place.offset)) return zero;
    }
    const Ref buffer = bank_descriptor(place.bank);
    if (!buffer)
        refuse("nothing describes c[{:#x}][{:#x}]: the state needs it in \"resources\" or \"constants\"", place.bank,
               place.offset);
    return b.emit(Op::LoadRow, vector_of(Type::b32, 4), {buffer, b.u32(place.offset / 16)})[place.offset / 4 % 4];
}

// The word that holds the byte at `offset`. `base`, the part of it that the instruction holds, says which table it
// means.
Ref Lifter::read_bank(uint32_t bank, Ref offset, uint32_t base) {
    if (const auto known = offset.constant(); known || bank >= bank_count)
        return read_bank({bank, static_cast<uint32_t>(known.value_or(0)) & ~3U});
    if (shader.driver == Driver::cuda && bank == 0) {
        const Ref arguments = kernel_arguments();
        return load(b, arguments, offset - shader.arguments_offset);
    }
    const Constants* constants = slots.constants_at({bank, base & ~3U});
    if (!constants && slots.at({bank, base & ~3U})) return read_table(bank, offset, base);
    if (!constants && is_sample_table(shader, bank, base)) return zero;
    const Ref buffer = bank_descriptor(bank);
    Ref value = buffer ? load(b, buffer, offset) : Ref{};
    for (const Constants& part : shader.constants) {
        if (part.bank != bank || part.bytes.empty()) continue;
        const Ref within = offset - part.offset;
        const Ref word = load(b, constants_descriptor(part), within);
        value = value ? within.ult(part.bytes.size()).select(word, value) : word;
    }
    if (!value)
        refuse("nothing describes constant bank {:#x}: the state needs it in \"resources\" or \"constants\"", bank);
    return value;
}

// A handle or an address at an index that is only known at run time.
Ref Lifter::read_table(uint32_t bank, Ref offset, uint32_t base) {
    Slot& first = *slots.at({bank, base & ~3U});
    const uint32_t word = (base - first.place.offset) % first.stride / 4;
    if (first.count > 1) return slot_word(first, word, (offset - first.place.offset).with(Op::UDiv, first.stride));
    ask(table_question, offset);
    const auto found = findings.table_reads.find(at.offset);
    if (found == findings.table_reads.end()) return b.emit(Op::GuestValue, Type::b32, {offset}, unknown);
    std::vector<uint32_t> offsets(found->second.begin(), found->second.end());
    std::erase_if(offsets, [&](uint32_t place) { return !slots.at({bank, place & ~3U}); });
    // If the code does not bound the index, it is one of the state's resources.
    if (found->second.empty()) {
        for (const Slot& slot : slots.all)
            if (slot.is_listed && slot.kind == first.kind && slot.place.bank == bank && !slot.is_whole_bank)
                offsets.push_back(slot.place.offset + 4 * word);
        if (offsets.empty())
            refuse(
                "the code does not bound its index into a table of resources: the state needs to list them in "
                "\"resources\"");
    }
    Ref value = read_bank({bank, base & ~3U});
    for (const uint32_t place : offsets) {
        const Ref other = read_bank({bank, place & ~3U});
        value = offset.eq(place).select(other, value);
    }
    return value;
}

std::optional<Findings::Tags> Lifter::trace(Ref handle) {
    Findings::Tags near;
    if (find_tags(program, handle, near.tags, 0) && !near.tags.empty()) return near;
    ask(handle_question, handle);
    const auto found = findings.handles.find(at.offset);
    return found == findings.handles.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Lifter::Candidate> Lifter::candidates(Ref handle, bool of_buffers) {
    const std::optional<Findings::Tags> traced = trace(handle);
    if (!traced) return {};
    std::vector<Candidate> all;
    const auto is_traced = [&](uint32_t tag) { return traced->tags.contains(tag); };
    const bool has_sampler =
        std::ranges::any_of(slots.all, [&](const Slot& slot) { return is_traced(slot.sampler_tag); });
    for (Slot& slot : slots.all) {
        if (slot.is_whole_bank || slot.is_buffer() != of_buffers) continue;
        // An address that went through memory may be any that the code has read.
        const bool may_be = (is_traced(slot.tag) && (!has_sampler || is_traced(slot.sampler_tag))) ||
                            (of_buffers && traced->other && slot.is_read);
        if (!may_be) continue;
        const Ref index = of_buffers || has_sampler ? handle - slot.handle() : (handle & 0xfffff) - slot.tag;
        // A host that cannot index descriptors gets a choice among the elements.
        const bool can_index = index.constant() || host.has(Feature::shaderSampledImageArrayNonUniformIndexing);
        for (uint32_t i = 0; !can_index && i < slot.count; ++i) all.push_back({&slot, b.u32(i), index.eq(i)});
        if (can_index) all.push_back({&slot, index, index.ult(slot.count)});
    }
    if (of_buffers && (traced->other || all.empty())) {
        Ref elsewhere = b.boolean(true);
        for (const Candidate& bound : all) elsewhere = elsewhere & ~bound.chosen;
        all.push_back({nullptr, zero, elsewhere});
    } else if (traced->other || all.empty()) {
        refuse("its handle does not come from a word of a bank that the state describes");
    }
    if (all.size() == 1) all[0].chosen = b.boolean(true);
    return all;
}

// By the handle if there is one, else by the immediate.
std::vector<Lifter::Candidate> Lifter::images_named(Ref handle, uint32_t immediate) {
    if (handle) return candidates(handle, false);
    const Place place{shader.texture_bank, 4 * immediate};
    Slot* slot = slots.at(place);
    if (!slot || slot->is_buffer())
        refuse("nothing describes the handle at c[{:#x}][{:#x}]: the state needs it in \"resources\"", place.bank,
               place.offset);
    return {{slot, b.u32((place.offset - slot->place.offset) / slot->stride), b.boolean(true)}};
}

Lifter::Words Lifter::for_each(std::span<const Candidate> all, const std::function<Words(const Candidate&)>& visit) {
    Words joined;
    if (all.empty()) {
        joined.fill(b.emit(Op::GuestValue, Type::b32, {}, unknown));
        joined[4] = joined[0].ne(0);
    }
    const Ref guard = b.guard();
    for (const Candidate& candidate : all) {
        b.set_guard(guard & candidate.chosen);
        const Words words = visit(candidate);
        b.set_guard(guard);
        for (size_t i = 0; i < words.size(); ++i)
            if (words[i]) joined[i] = joined[i] ? candidate.chosen.select(words[i], joined[i]) : words[i];
    }
    return joined;
}

}  // namespace dragoman::maxwell
