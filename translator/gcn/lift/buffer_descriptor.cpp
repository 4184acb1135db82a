#include "gcn/lift/buffer_descriptor.hpp"

#include "gcn/lift/addresses.hpp"
#include "lower/lanes.hpp"

namespace dragoman::gcn {

Buffer::Buffer(Builder& builder, Tables& its_tables, const ir::Bound& bound)
    : b(builder), tables(its_tables), target(tables.target(bound)), entry(target.entry) {
    words[0] = tables.moved(b, bound);
    if (is_scratch() || is_a_ring()) return;
    if (entry && entry->kind == Kind::constants) {
        memory = tables.descriptors.constants(b, *entry);
        words = {words[0], b.u32(0), b.u32(4 * size32(entry->contents)), b.u32(0)};
        has_stride = false;
        return;
    }
    if (entry) {
        memory = tables.descriptor(b, bound, *entry);
        words[0] = words[0] + tables.misalignment(b, *entry, tables.element(b, bound, *entry));
    }
    for (size_t i = 1; i < words.size(); ++i) words[i] = word(bound, i);
}

// What the state does not give and the code does not set is that of a raw buffer as large as the bound range.
Ref Buffer::word(const ir::Bound& bound, size_t index) {
    constexpr uint32_t stride_bits = 0x3fff0000;
    const Bits bits = target.words[index];
    const uint32_t needed = index == 1 && entry ? 0xffff0000 : ~0U;
    if ((needed & ~bits.known) == 0) return b.u32(bits.value & needed);
    if (index == 2 && bits.own == ~0U && entry->kind == Kind::buffer) {
        if (has_stride && tables.module.run_time.buffers)
            return tables.records(b, *entry, tables.element(b, bound, *entry));
        is_whole_range = !has_stride;
        return bound_bytes(memory);
    }
    if (index == 2 || (needed & ~(bits.known | bits.own)) != 0) return arg(b.ref(bound.handle), index);
    if (index == 1) has_stride = (stride_bits & ~bits.known) == 0 || (bits.value & stride_bits) != 0;
    return b.u32(bits.value & needed);
}

uint32_t Buffer::formats() const {
    constexpr uint32_t format_bits = 0x7ffff;
    constexpr uint32_t four_floats = 0x77fac;
    if (is_a_ring()) return four_floats;
    const uint32_t untold = target.words[3].own & ~target.words[3].known & format_bits;
    const std::optional<uint32_t> asked = untold != 0 ? tables.emulator.bits_of(*entry, 3, untold) : 0;
    if (!words[3] || !words[3].constant() || !asked)
        fail("the V#'s format is not known: the resource needs its \"words\"");
    return static_cast<uint32_t>(*words[3].constant()) | *asked;
}

bool Buffer::is_plain_stream() const {
    constexpr uint32_t swizzle_bit = 1U << 31;
    return entry && entry->kind == Kind::buffer && entry->count == 1 && !tables.descriptors.is_written(*entry) &&
           target.moved == 0 && (target.words[1].own >> 16 & target.words[2].own) == 0xffff && has_stride &&
           stride().constant() > 0 && (words[1] & swizzle_bit).constant() == 0 &&
           (words[3] & 1U << adds_lane_bit).constant() == 0;
}

Ref Buffer::swizzled(Ref index, Ref offset) const {
    const Ref element = words[3].field(19, 2) + 1;
    const Ref run = words[3].field(21, 2) + 3;
    const Ref within = offset.field(0, element);
    const Ref row = (index >> run).with(Op::IMul, stride()).with(Op::IAdd, offset - within);
    const Ref lane = index.field(0, run) << element;
    return (row << run) + lane + within;
}

Words Buffer::reach(Ref offset, Ref limit, Access how, const Words& data) {
    if (!entry) return reach_address(offset, limit, how, data);
    return gcn::access(memory, offset, limit, how, data, words[0]);
}

Words Buffer::reach_address(Ref offset, Ref limit, Access how, const Words& data) {
    Words result;
    const Ref guard = b.guard();
    const auto base = words[0].constant();
    const auto records = words[2].constant();
    std::optional<Module::Range> range;
    if (base && records && stride().constant()) {
        const uint64_t end = *base + *records * std::max<uint64_t>(*stride().constant(), 1);
        range = Module::Range{static_cast<uint32_t>(*base), static_cast<uint32_t>(std::min<uint64_t>(end, UINT32_MAX))};
    }
    const Access part =
        is_atomic(how.action) ? how : Access{how.action, std::min<uint8_t>(how.bytes, 4), how.coherent, how.unaligned};
    for (uint32_t i = 0; part.bytes * i < how.bytes; ++i) {
        const Ref at = offset + 4 * i;
        const Ref fits = limit ? at.ult(limit) : b.boolean(true);
        b.set_guard(guard & fits);
        const Words own = target.aperture == aperture::image
                              ? access_code(tables, words[0] + at, part, range)
                              : access_address(tables, target, ir::add({words[0], words[1] & 0xffff}, {at, b.u32(0)}),
                                               part, i ? Words{data[i]} : data);
        for (size_t k = 0; k < part.words() && own[k]; ++k)
            result[i + k] = fits == ir::no ? b.u32(0) : fits.select(own[k], 0);
    }
    b.set_guard(guard);
    return result;
}

void Buffer::load(Ref offset, std::span<Ref> result) {
    if (is_scratch() || is_a_ring()) fail("scratch and the rings cannot be read by a scalar load");
    const Ref bytes = size();
    if (entry && entry->kind != Kind::constants && entry->count == 1 && offset.constant() && words[0].constant() == 0 &&
        (bytes.constant() || is_whole_range) && !tables.descriptors.is_written(*entry))
        return tables.hoisted.load(memory, bytes.constant(), *offset.constant(), result);
    const Access how{Action::load, static_cast<uint8_t>(4 * std::min<size_t>(result.size(), 4))};
    for (uint32_t first = 0; first < result.size(); first += 4)
        std::ranges::copy_n(reach(offset + 4 * first, bytes, how, {}).begin(), how.words(), &result[first]);
}

Words Buffer::access(Ref index, Ref offset, Ref scalar_offset, Access how, const Words& data) {
    inside = b.boolean(true);
    if (is_scratch()) {
        if (index.constant() != 0) fail("scratch cannot be addressed by index");
        const Ref for_the_wave = scalar_offset + words[0];
        const Ref scratch = tables.descriptors.unbound(b, ir::ResourceKind::scratch);
        return gcn::access(scratch, offset + (for_the_wave >> 6),
                           b.u32(tables.descriptors.size_of(ir::ResourceKind::scratch)), how, data);
    }
    if (is_a_ring()) {
        if (index.constant() != 0) fail("a ring cannot be addressed by index");
        return tables.rings.access(*entry, words[0], offset + scalar_offset, how, data);
    }
    if (how.action == Action::store && tables.stream_out.is_on() && tables.stream_out.is_tagged(offset + scalar_offset))
        return access_words(offset + scalar_offset + index, how, data, {},
                            [&](Ref at, Ref value) { tables.stream_out.store(at, value); });
    if (entry && entry->kind == Kind::constants && writes_memory(how.action))
        fail("it stores to a buffer that the state lists as \"constants\"");
    if (index.constant() != 0 && !has_stride) fail("the V#'s stride is not known: the resource needs its \"words\"");
    if (const Ref adds_lane = words[3].field(adds_lane_bit, 1).ne(0); adds_lane != ir::no)
        index = index + adds_lane.select(ir::wave_lane(b), 0);
    const Ref is_indexed = stride().ne(0);
    const Ref is_swizzled = words[1].slt(0) & is_indexed;
    const auto address = [&](Ref at) {
        const Ref plain = index * stride() + at;
        return (is_swizzled == ir::no ? plain : is_swizzled.select(swizzled(index, at), plain)) + scalar_offset;
    };
    const Ref limit = is_indexed == ir::yes ? Ref{} : is_indexed.select(~0U, words[2]);
    const Ref is_record = (~is_indexed).with(Op::Or, index.ult(words[2]));
    // The bound range holds a record, and so this access at its start.
    if (!limit && entry && is_swizzled == ir::no && words[2].constant() > 0 && stride().constant() >= how.bytes) {
        inside = is_record;
        return access_if(inside, memory, address(offset) + words[0], how, data);
    }
    const Ref guard = b.guard();
    b.set_guard(guard & is_record);
    Words result;
    if (is_swizzled == ir::no || how.bytes <= 4 || is_atomic(how.action)) {
        result = reach(address(offset), limit, how, data);
    } else {
        for (uint32_t i = 0; 4 * i < how.bytes; ++i)
            result[i] = reach(address(offset + 4 * i), limit, {how.action, 4, how.coherent}, {data[i]})[0];
    }
    b.set_guard(guard);
    for (Ref& word : result) word = !word ? word : is_record == ir::no ? b.u32(0) : is_record.select(word, 0);
    inside = limit ? is_record & address(offset).ult(limit) : is_record;
    return result;
}

Words Buffer::access_64(Pair offset, Access how, const Words& data) {
    inside = b.boolean(true);
    if (entry && entry->kind >= Kind::scratch)
        fail("a \"{}\" cannot be addressed with 64 bits", kind_names[static_cast<size_t>(entry->kind)]);
    if (entry) return reach(offset.low, {}, how, data);
    return access_address(tables, target, ir::add({words[0], words[1] & 0xffff}, offset), how, data);
}

}  // namespace dragoman::gcn
