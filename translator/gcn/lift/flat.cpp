// The instructions that take an address: FLAT, and the scalar loads through a pointer.
#include "gcn/lift/addresses.hpp"
#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {
namespace {

// A table's words are a descriptor's or plain data, one by one.
ir::Results load_table(Builder& b, Tables& tables, const ir::Bound& bound, Ref offset, uint32_t count) {
    const uint32_t table = tables.module.resources.table_at(*tables.target(bound).place);
    const Ref moved = tables.moved(b, bound);
    // As the tracer has it, so that both mean the same words.
    const ir::SplitOffset split = ir::split_offset(b.program, offset);
    const uint32_t start = tables.target(bound).moved.value_or(0) + split.constant;
    const bool is_indexed = split.rest || !tables.target(bound).moved;
    ir::Results words;
    for (uint32_t i = 0; i < count; ++i) {
        words[i] = tables.described_word(b, {table, start + 4 * i}, is_indexed);
        if (!words[i]) words[i] = tables.plain_word(b, table, moved + offset + 4 * i);
    }
    return words;
}

ir::Results load_address(Builder& b, Tables& tables, const ir::Bound& bound, Ref offset, uint32_t count) {
    const Pair address{tables.moved(b, bound) & ~3U, arg(b.ref(bound.handle), 1)};
    const Access how{Action::load, static_cast<uint8_t>(4 * std::min(count, 4U))};
    ir::Results words;
    for (uint32_t first = 0; first < count; first += 4) {
        const Words part =
            access_address(tables, tables.target(bound), add(address, {offset + 4 * first, b.u32(0)}), how);
        std::ranges::copy(part, words.begin() + first);
    }
    return words;
}

// An immediate counts words, and a register bytes.
Ref scalar_offset(Lifter& l) {
    if (l.in->source[1] == operand::literal) return l.b.u32(l.in->literal << 2);
    const Ref given = l.read(l.in->source[1]);
    const ir::SplitOffset split = ir::split_offset(l.program, given);
    return split.rest && split.constant % 4 == 0 ? (l.b.ref(split.rest) & ~3U) + split.constant : given & ~3U;
}

// Words that may be those of a descriptor or of another pointer.
ir::RawAccess load_through(Lifter& l, Pair base, Ref offset, uint32_t count, bool is_by_lane = false) {
    const Ref handle = raw_handle(l.b, {.what = HandleUse::pointer, .is_by_lane = is_by_lane},
                                  std::array<Value, 2>{base.low, base.high});
    const auto expand = [&tables = l.tables, count](Builder& b, std::span<const ir::Bound> bound,
                                                    std::span<const Ref> operands) {
        return (tables.target(bound[0]).place ? load_table : load_address)(b, tables, bound[0], operands[0], count);
    };
    return {l.b, Op::RawLoad, std::array<Value, 2>{handle, offset}, expand};
}

}  // namespace

Words flat_access(Lifter& l, Pair address, Access how, const Words& data) {
    // Lanes that choose among images each load their own T#.
    if (how.action == Action::load && how.bytes >= 4 && l.tables.is_object_pointer(address.high)) {
        const ir::RawAccess raw = load_through(l, address, l.b.u32(0), how.words(), true);
        Words words;
        for (uint32_t i = 0; i < how.words(); ++i) words[i] = raw.result(i);
        return words;
    }
    // A kernel's pointers are not a table's, so the high word tells all.
    const bool is_generic = l.shader.kernel.has_value();
    const std::array<Value, 2> words{address.low, address.high};
    const Ref handle = raw_handle(l.b, {is_generic ? HandleUse::generic : HandleUse::flat, how.action, true},
                                  std::span(words).subspan(is_generic ? 1 : 0));
    const auto expand = [&tables = l.tables, how](Builder& b, std::span<const ir::Bound> bound,
                                                  std::span<const Ref> operands) {
        const Target& target = tables.target(bound[0]);
        const Words given = words_from(operands);
        if (target.entry) {
            const Ref memory = tables.descriptor(b, bound[0], *target.entry);
            const Ref start = tables.misalignment(b, *target.entry, tables.element(b, bound[0], *target.entry));
            const Ref offset = tables.moved(b, bound[0]) + start;
            return results_of(access(memory, offset, bound_bytes(memory), how, given));
        }
        if (target.place && tables.module.resources.is_pointer(*target.place))
            fail("the pointer at {} is the guest's, and needs a resource of kind \"memory\"",
                 tables.module.resources.path(*target.place));
        const Ref words = b.ref(bound[0].handle);
        const Pair whole = operands[4] ? Pair{operands[4], arg(words, 0)} : Pair{arg(words, 0), arg(words, 1)};
        return results_of(access_address(tables, target, whole, how, given));
    };
    const std::array<Value, 6> operands{handle, data[0], data[1], data[2], data[3], is_generic ? address.low : Ref{}};
    const ir::RawAccess raw(l.b, writes_memory(how.action) ? Op::RawWrite : Op::RawRead, operands, expand);
    Words result;
    for (uint32_t i = 0; i < how.words() && how.action != Action::store; ++i) result[i] = raw.result(i);
    return result;
}

void lift_flat(Lifter& l) {
    const Instruction& in = *l.in;
    const Action action = in.row().action;
    const bool glc = in.bit(flat_glc_bit);
    const Access how{action, bytes_of(in.row().shape[0]), glc, l.shader.kernel.has_value()};
    const Pair address = l.read_pair(in.source[0]);
    const Words result = flat_access(l, address, how, l.read_data(in.source[1], how));
    if (!writes_memory(action) || glc) l.write_result(how, result);
}

void lift_scalar_load(Lifter& l) {
    const Instruction& in = *l.in;
    const Ref offset = scalar_offset(l);
    if (in.row().shape[1] == 'Q') return load_scalar_buffer(l, offset);
    const uint32_t count = in.row().result_words;
    const ir::RawAccess raw = load_through(l, l.read_pair(in.source[0]), offset, count);
    for (uint32_t i = 0; i < count; ++i) l.write(in.result + i, raw.result(i));
}

}  // namespace dragoman::gcn
