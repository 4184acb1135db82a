// The instructions that take a V#: MUBUF, MTBUF and s_buffer_load.

#include "gcn/lift/buffer_descriptor.hpp"
#include "gcn/lift/channels.hpp"
#include "gcn/lift/fetch.hpp"
#include "gcn/lift/lifter.hpp"
#include "lower/formats.hpp"
#include "lower/lanes.hpp"

namespace dragoman::gcn {
namespace {

// Loads or stores one texel's words.
using Reach = std::function<Words(Access how, const Words& data)>;

Access access_of(const Instruction& in) { return {in.row().action, bytes_of(in.row().shape[0]), BufferFields(in).glc}; }

uint32_t formats_of_instruction(const Instruction& in) {
    return channels_in_order | BufferFields(in).number_format << 12 | BufferFields(in).data_format << 15;
}

// A channel that the format lacks is 0 out of range, like the others.
Words loaded_channels(uint32_t formats, Words channels, Ref inside) {
    const ir::TexelFormat format = texel_format(field(formats, 15, 4), field(formats, 12, 3));
    for (uint32_t i = 0; i < 4; ++i)
        if (format.bits[i] == 0) channels[i] = inside.select(channels[i], 0);
    return select_channels(formats, channels, ir::number_of(format.encoding));
}

// `formats` is as a V#'s last word has them. `inside` tells, after a load, whether it was within range.
Words formatted(Builder& b, const Instruction& in, uint32_t formats, const Words& data, const Reach& reach,
                const Ref& inside) {
    const Action action = in.row().action;
    // No format is how a buffer is left unbound.
    if (field(formats, 15, 4) == 0) return {b.u32(0), b.u32(0), b.u32(0), b.u32(0)};
    const ir::TexelFormat format = texel_format(field(formats, 15, 4), field(formats, 12, 3));
    // An element need only be aligned as its channels are, unless they are packed into a word.
    const bool may_be_unaligned = (format.bits[0] == 8 || format.bits[0] == 16) && format.bits[1] != 0;
    const Access how{action, static_cast<uint8_t>(ir::texel_bits(format) / 8), BufferFields(in).glc, may_be_unaligned};
    if (action == Action::store) {
        const auto given = static_cast<uint32_t>(low_mask(in.row().result_words));
        return reach(how, ir::encode_texel(format, place_channels(b, formats, data, given)));
    }
    const Words channels = ir::decode_texel(format, reach(how, {}));
    return loaded_channels(formats, channels, inside);
}

// The operands are the data, the index, the offset and the scalar offset. With addr64, the two in the middle are the
// halves of one offset.
Words expand_vector_access(Builder& b, Tables& tables, const Instruction& in, const ir::Bound& bound,
                           std::span<const Ref> operands) {
    Buffer buffer(b, tables, bound);
    const auto reach = [&](Access how, const Words& data) {
        return BufferFields(in).addr64 ? buffer.access_64({operands[4], operands[5]}, how, data)
                                       : buffer.access(operands[4], operands[5], operands[6], how, data);
    };
    if (in.row().family != Family::formatted) return reach(access_of(in), words_from(operands));
    const uint32_t formats = in.row().encoding == Encoding::mtbuf ? formats_of_instruction(in) : buffer.formats();
    if (tables.module.fetches_attributes && !BufferFields(in).addr64 && buffer.is_plain_stream())
        if (const auto channels = fetch_as_attribute(tables, *tables.target(bound).entry, formats, operands[4],
                                                     operands[5] + operands[6]))
            return loaded_channels(formats, *channels, b.boolean(true));
    return formatted(b, in, formats, words_from(operands), reach, buffer.inside);
}

std::array<Value, 4> read_descriptor(Lifter& l, uint32_t code) {
    return {l.read(code), l.read(code + 1), l.read(code + 2), l.read(code + 3)};
}

// False unless the instruction saves or restores a VGPR with all lanes on.
bool lift_spill(Lifter& l) {
    const Instruction& in = *l.in;
    const BufferFields fields(in);
    if (!l.flow.parks_lanes || (in.name != Name::buffer_load_dword && in.name != Name::buffer_store_dword) ||
        fields.offen || fields.idxen || fields.addr64 || fields.lds ||
        l.mask(operand::exec).idle.constant() != UINT64_MAX)
        return false;
    const std::array<Value, 4> words = read_descriptor(l, in.source[1]);
    if (!l.shader.kernel && !field(l.program.constant(words[3]).value_or(0), adds_lane_bit, 1)) return false;
    const Ref offset = (l.read(in.source[2]) >> 6) + fields.offset;
    const std::optional<Spills::Match> match = l.spills.lift(l, offset);
    if (!match) return false;
    const auto check = [&l, slot = match->slot](Builder& b, std::span<const ir::Bound> bound,
                                                std::span<const Ref> operands) {
        if (!Buffer(b, l.tables, bound[0]).is_scratch())
            fail("with all lanes on, only scratch can be addressed by lane");
        l.spills.check(slot, operands[0], operands[1]);
        return ir::Results{};
    };
    ir::RawAccess(l.b, Op::RawWrite,
                  std::array<Value, 3>{raw_handle(l.b, {.what = HandleUse::buffer}, words), offset, match->saved_at},
                  check);
    return true;
}

Words vector_access(Lifter& l, const Words& data) {
    const Instruction& in = *l.in;
    const BufferFields fields(in);
    const Access how = access_of(in);
    const std::array<Value, 4> words = read_descriptor(l, in.source[1]);
    const Ref scalar = l.read(in.source[2]);
    Pair place;
    if (fields.addr64) {
        const Pair address = l.read_pair(in.source[0]);
        place = add(address, {scalar + fields.offset, l.b.u32(0)});
        // Without an address of its own, the V# leaves the VGPRs to say what memory it is.
        const bool is_flat = l.shader.kernel || (l.program.constant(words[0]) && l.program.constant(words[1]));
        if (is_flat && in.row().family != Family::formatted)
            return flat_access(l, add({l.b.ref(words[0]), l.b.ref(words[1]) & 0xffff}, place), how, data);
    } else {
        place.low = fields.idxen ? l.read(in.source[0]) : l.b.u32(0);
        place.high = (fields.offen ? l.read(in.source[0] + uint32_t{fields.idxen}) : l.b.u32(0)) + fields.offset;
    }
    const auto expand = [&tables = l.tables, &in](Builder& b, std::span<const ir::Bound> bound,
                                                  std::span<const Ref> operands) {
        return results_of(expand_vector_access(b, tables, in, bound[0], operands));
    };
    const Ref handle = raw_handle(l.b, {HandleUse::buffer, how.action, true}, words);
    const std::array<Value, 8> operands{handle, data[0], data[1], data[2], data[3], place.low, place.high, scalar};
    const ir::RawAccess raw(l.b, writes_memory(how.action) ? Op::RawWrite : Op::RawRead, operands, expand);
    Words result;
    for (uint32_t i = 0; i < how.words() && how.action != Action::store; ++i) result[i] = raw.result(i);
    return result;
}

ir::Results expand_scalar_load(Builder& b, Tables& tables, const ir::Bound& bound, Ref offset, uint32_t count) {
    ir::Results words;
    Buffer(b, tables, bound).load(offset, std::span(words).first(count));
    const Target& target = tables.target(bound);
    if (!target.place || !tables.module.resources.is_pointer(*target.place)) return words;
    // The buffer holds descriptors too.
    const uint32_t table = tables.module.resources.table_at(*target.place);
    const ir::SplitOffset split = ir::split_offset(b.program, offset);
    for (uint32_t i = 0; i < count; ++i) {
        const Place place{table, target.moved.value_or(0) + split.constant + 4 * i};
        if (const Ref described = tables.described_word(b, place, split.rest || !target.moved, true))
            words[i] = described;
    }
    return words;
}

}  // namespace

void load_scalar_buffer(Lifter& l, Ref offset) {
    const uint32_t count = l.in->row().result_words;
    const auto expand = [&tables = l.tables, count](Builder& b, std::span<const ir::Bound> bound,
                                                    std::span<const Ref> operands) {
        return expand_scalar_load(b, tables, bound[0], operands[0], count);
    };
    const Ref handle = raw_handle(l.b, {.what = HandleUse::buffer}, read_descriptor(l, l.in->source[0]));
    const ir::RawAccess raw(l.b, Op::RawLoad, std::array<Value, 2>{handle, offset}, expand);
    for (uint32_t i = 0; i < count; ++i) l.write(l.in->result + i, raw.result(i));
}

void lift_buffer(Lifter& l) {
    if (lift_spill(l)) return;
    const Instruction& in = *l.in;
    const OpcodeInfo& row = in.row();
    const BufferFields fields(in);
    const Access how = access_of(in);
    const Words result = vector_access(l, l.read_data(in.result, how));
    if (fields.lds) {
        if (writes_memory(row.action) || how.bytes > 4) l.refuse("only a load of one word can go to LDS");
        const Ref value = row.action == Action::load_signed ? result[0].field(0, 8 * how.bytes, true) : result[0];
        const Ref base = (l.read(operand::m0) & 0xffff) + fields.offset;
        const Ref address = base + (ir::wave_lane(l.b) << 2);
        const Ref lds = lds_of(l);
        access(lds, address, l.tables.descriptors.lds_size(l.b), {Action::store, 4}, {value});
        return;
    }
    if (!writes_memory(row.action) || fields.glc) l.write_result(how, result);
    // Buffers are resident throughout.
    if (fields.tfe && !writes_memory(row.action)) l.write(in.result + words_of(row.shape[0]), l.b.u32(0));
}

}  // namespace dragoman::gcn
