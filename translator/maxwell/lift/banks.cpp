// The words of the banks.
#include "maxwell/lift/banks.hpp"

#include <algorithm>

#include "lower/memory.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// deko3d's table of sample offsets, which it leaves at zero.
bool is_sample_table(const Shader& shader, Place place) {
    return shader.driver == Driver::deko3d && shader.stage == Stage::fragment && place.table == 0 &&
           place.offset - 0x830 < 256;
}

Ref undescribed(Builder& b, uint32_t bank, Ref offset) {
    return guest_value(b, Guest::undescribed, Type::b32, {b.u32(bank), offset});
}

}  // namespace

Ref Banks::read(Builder& b, Place place) {
    if (place.table >= bank_count) fail_at(b.origin, "there is no constant bank {}", place.table);
    if (place.offset >= bank_size) return b.u32(0);
    named_banks_ |= 1U << place.table;
    if (!slots_.is_plain(place.table)) {
        if (const BuiltinWord* word = slots_.builtin_at(place)) {
            const uint32_t side =
                word->builtin == Builtin::WorkgroupSize ? shader_.modes.workgroup_size[word->component] : 0;
            return side != 0 ? b.u32(side) : b.input(word->builtin)[word->component];
        }
        if (const Constants* constants = slots_.constants_at(place)) return b.u32(constants->word_at(place.offset));
    }
    return b.emit(Op::TableWord, Type::b32, {b.u32(place.offset)}, place.table);
}

Ref Banks::read(Builder& b, uint32_t bank, Ref offset, bool if_bound) {
    const auto known = offset.constant();
    if (bank >= bank_count || (known && !if_bound))
        return read(b, {bank, static_cast<uint32_t>(known.value_or(0)) & ~3U});
    if (!if_bound) named_banks_ |= 1U << bank;
    return b.emit(Op::TableWord, Type::b32, {offset}, bank + (if_bound ? optional_bank : 0));
}

bool Banks::lists_any(uint32_t banks, uint32_t offset) {
    bool is_listed = false;
    for (uint32_t bank = 0; bank < bank_count; ++bank) {
        if (!(banks >> bank & 1)) continue;
        slots_.ask({bank, offset & (bank_size - 4)});
        is_listed |= slots_.is_listed(bank) || (shader_.driver == Driver::none &&
                                                std::ranges::count(shader_.constants, bank, &Constants::bank) != 0);
    }
    return is_listed;
}

void Banks::note_branch(const Program& program, Value target, unsigned depth) {
    const Inst& inst = program[target];
    if (inst.op == Op::TableWord) {
        const SplitOffset offset = split_offset(program, inst.args[0]);
        const Place place{inst.imm % optional_bank, offset.constant};
        return offset.rest ? void(branch_tables_.insert(place)) : slots_.fix_word(place);
    }
    if (depth == 6 || !inst.is_pure() || inst.type == Type::b1 || inst.count > 3) return;
    for (const Value part : program.operands(inst))
        if (part) note_branch(program, part, depth + 1);
}

const Slot* Banks::slot_at(Place place) {
    if (const Slot* described = slots_.is_plain(place.table) ? nullptr : slots_.at(place)) return described;
    if (!(banks_with_buffers_ >> place.table & 1)) return nullptr;
    const Slot* of_size = nullptr;
    for (const Slot& slot : found_) {
        if (!slot.is_buffer() || !slot.covers(place)) continue;
        if (slot.word_at(place) < 2) return &slot;
        of_size = &slot;
    }
    // Only a driver's own bank is known to have a buffer's size after its address.
    return place.table == 0 ? of_size : nullptr;
}

// None for a bank that a file's driver fills, and that is therefore never bound.
Ref Banks::bank_descriptor(Builder& b, uint32_t bank) {
    const Slot*& slot = whole_banks_[bank];
    if (!slot) slot = slots_.whole_bank(bank);
    const bool is_filled_by_host = shader_.cubin && bank == constant_bank && shader_.cubin->has_host_constants();
    if (!slot && (shader_.driver == Driver::none || is_filled_by_host))
        slot = &found({.place{bank, 0}, .is_whole_bank = true});
    return slot ? descriptors_.of_slot(b, *slot, {}) : Ref{};
}

Ref Banks::buffer_word(Builder& b, const Slot& slot, uint32_t word, Ref from_place) {
    const RunTime& run_time = shader_.run_time;
    if (word == 0 && !run_time.buffers) return b.u32(0);
    if (word == 1) return (from_place >> 2) + (tag_of(slot.place) - 1);
    const Ref element = from_place.with(Op::UDiv, slot.stride);
    if (run_time.buffers) {
        const GuestResource guest = descriptors_.guest_of(slot);
        if (word == 0) return misalignment(b, guest, slot.count, element, run_time.alignment);
        return b.run_time({.kind = RunTimeValue::Kind::buffer_size, .guest = guest, .count = slot.count}, element);
    }
    const Ref descriptor = descriptors_.of_slot(b, slot, element);
    return b.emit(Op::BufferWords, Type::b32, {descriptor}) << 2;
}

Ref Banks::fixed_word(Builder& b, Place place) {
    if (place.offset >= bank_size || is_sample_table(shader_, place)) return b.u32(0);
    if (const Slot* slot = slot_at(place); slot && slot->is_buffer())
        return buffer_word(b, *slot, slot->word_at(place), b.u32(place.offset - slot->place.offset));
    if (const Ref word = shader_.driver == Driver::cuda && place.table == 0 ? kernel_word(b, place.offset) : Ref{})
        return word;
    const Ref buffer = bank_descriptor(b, place.table);
    if (!buffer) return undescribed(b, place.table, b.u32(place.offset));
    return b.emit(Op::LoadRow, vector_of(Type::b32, 4), {buffer, b.u32(place.offset / 16)})[place.offset / 4 % 4];
}

// None if the code does not bound the index.
std::vector<uint32_t> Banks::offsets_of(const Term& term, const PossibleValues& values) {
    std::vector<uint32_t> offsets;
    for (const uint64_t index : values(term.index).value_or(std::vector<uint64_t>{}))
        offsets.push_back(term.place.offset + static_cast<uint32_t>(index));
    std::ranges::sort(offsets);
    return offsets;
}

void Banks::bind_indexed(Value word, const Term& term, const PossibleValues& values) {
    const uint32_t bank = term.place.table % optional_bank;
    if (shader_.cubin && bank == constant_bank) shader_.cubin->variables.note_escape(shader_.cubin->from_constants);
    if (branch_tables_.contains({bank, term.place.offset}))
        for (const uint32_t offset : offsets_of(term, values)) slots_.fix_word({bank, offset & ~3U});
    if (slots_.is_plain(bank) && !(banks_with_buffers_ >> bank & 1)) return;
    const Slot* const first = slot_at({bank, term.place.offset & (bank_size - 4)});
    if (first && first->count > 1) return;
    IndexedRead read{offsets_of(term, values)};
    std::erase_if(read.offsets, [](uint32_t offset) { return offset >= bank_size; });
    const auto is_constant = [&](uint32_t offset) { return slots_.constants_at({bank, offset & ~3U}) != nullptr; };
    if (!read.offsets.empty() && std::ranges::all_of(read.offsets, is_constant)) {
        const uint32_t start = read.offsets[0] & ~3U;
        read.constants.resize((read.offsets.back() | 3) + 1 - start);
        for (const uint32_t offset : read.offsets) {
            const uint32_t bits = slots_.constants_at({bank, offset & ~3U})->word_at(offset & ~3U);
            std::memcpy(&read.constants[(offset & ~3U) - start], &bits, sizeof bits);
        }
    } else if (read.offsets.empty() && first && first->is_buffer()) {
        for (const Slot& slot : slots_.all())
            if (slot.source == Slot::Source::listed && slot.kind == first->kind && slot.place.table == bank &&
                !slot.is_whole_bank)
                read.offsets.push_back(slot.place.offset + 4 * first->word_at(term.place));
    } else {
        std::erase_if(read.offsets, [&](uint32_t offset) {
            const Slot* const slot = slot_at({bank, offset & ~3U});
            return !slot || !slot->is_buffer();
        });
    }
    if (!read.offsets.empty()) indexed_reads_.emplace(word, std::move(read));
}

Ref Banks::indexed_word(Builder& b, Value word, uint32_t bank) {
    const Ref offset = b.ref(b.program[word].args[0]);
    const Place start{bank, split_offset(b.program, offset).constant & (bank_size - 4)};
    const auto planned = indexed_reads_.find(word);
    if (planned != indexed_reads_.end() && !planned->second.constants.empty()) {
        const IndexedRead& read = planned->second;
        const Ref table = descriptors_.of_constants(b, &read, read.constants);
        return load(b, table, offset - (read.offsets[0] & ~3U));
    }
    if (shader_.driver == Driver::cuda && bank == 0) {
        const Ref arguments = descriptors_.kernel_arguments(b);
        return load(b, arguments, offset - shader_.arguments_offset);
    }
    if (is_sample_table(shader_, start) && !slots_.constants_at(start)) return b.u32(0);
    if (const Slot* array = slot_at(start); array && array->is_buffer() && array->count > 1)
        return buffer_word(b, *array, array->word_at(start), offset - array->place.offset);
    if (planned != indexed_reads_.end()) {
        Ref value;
        for (const uint32_t place : planned->second.offsets) {
            const Ref other = fixed_word(b, {bank, place & ~3U});
            value = value ? offset.eq(place).select(other, value) : other;
        }
        return value;
    }
    // A bank that the state fills with constants is no uniform buffer unless it says so.
    const auto is_stated_here = [&](const Constants& part) { return part.bank == bank && !part.is_answer; };
    const bool is_buffer = slots_.whole_bank(bank) || std::ranges::none_of(shader_.constants, is_stated_here) ||
                           (shader_.cubin && bank == constant_bank && may_read_host_constants(offset));
    const Ref buffer = is_buffer ? bank_descriptor(b, bank) : Ref{};
    Ref value = buffer ? load(b, buffer, offset) : Ref{};
    for (const Constants& part : shader_.constants) {
        if (part.bank != bank || part.bytes.empty()) continue;
        const Ref within = offset - part.offset;
        const Ref own = load(b, descriptors_.of_constants(b, part.bytes.data(), part.bytes), within);
        value = value ? within.ult(part.bytes.size()).select(own, value) : own;
    }
    return value ? value : undescribed(b, bank, offset);
}

Value Banks::expand_word(Builder& b, Value word) {
    const Inst inst = b.program[word];
    const uint32_t bank = inst.imm % optional_bank;
    if (inst.imm >= optional_bank && !is_bound(bank)) return b.u32(0);
    const auto offset = b.program.constant(inst.args[0]);
    if (!offset) return indexed_word(b, word, bank);
    // Its offset may have become known only now.
    const Place place{bank, static_cast<uint32_t>(*offset) & ~3U};
    const bool is_known = !slots_.is_plain(bank) &&
                          (slots_.builtin_at(place) || (place.offset < bank_size && slots_.constants_at(place)));
    return is_known ? read(b, place) : fixed_word(b, place);
}

void Banks::check(const Program& program) const {
    for (const auto& [banks, origin] : choices_)
        if ((banks & named_banks_) == 0)
            fail_at(origin,
                    "it chooses a uniform buffer at run time: the state needs to list those that are bound in "
                    "\"resources\"");
    if (shader_.driver == Driver::none) return;
    for (const Inst& inst : program.insts) {
        if (inst.op != Op::GuestValue || inst.uses == 0) continue;
        const uint64_t bank = program[inst.args[0]].constant();
        if (const auto offset = program.constant(inst.args[1]))
            fail_at(inst.origin,
                    "the code computes with c[{:#x}][{:#x}], which has no value here: the state needs it in "
                    "\"resources\" or \"constants\"",
                    bank, *offset);
        fail_at(inst.origin,
                "nothing describes constant bank {:#x}: the state needs it in \"resources\" or \"constants\"", bank);
    }
}

}  // namespace dragoman::maxwell
