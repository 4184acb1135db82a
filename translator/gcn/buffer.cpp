// Memory through a V#: MUBUF, MTBUF and s_buffer_load.
#include <algorithm>

#include "gcn/lifter.hpp"
#include "lower/formats.hpp"

namespace dragoman::gcn {
namespace {

using ir::ResourceKind;

// One V#, as the registers hold it.
class Buffer {
public:
    // Without an origin, the code has made it from an address.
    Buffer(Lifter& lifter, uint32_t first, const Origin* from);

    bool is_scratch() const { return kind == Kind::scratch; }
    Ref stride() const { return words[1].field(16, 14); }
    uint32_t formats() const;
    // If scalar loads from it can be made once for all.
    std::optional<Constants> constants() const;
    // With no index, `offset` is checked against the whole size.
    Words access(Ref index, Ref offset, Ref scalar_offset, Access how, const Words& data = {});
    Words access_64(Pair offset, Access how, const Words& data);
    void note_vector_access() const {
        if (bound.descriptor) l.program.resources[l.program[bound.descriptor].imm].is_constant = false;
    }
    // Whether the last access began within range.
    Ref inside;

private:
    Ref size() const { return words[2] * stride().with(Op::UMax, 1); }
    Words reach(Ref offset, Ref limit, Access how, const Words& data);
    Words access_scratch(Ref offset, Access how, const Words& data);
    Ref swizzled(Ref index, Ref offset) const;

    Lifter& l;
    ir::Builder& b;
    const Origin* origin;
    Kind kind = Kind::buffer;
    Bound bound{};
    Words words;
    bool is_described = true;
    bool is_whole_range = false;
};

Buffer::Buffer(Lifter& lifter, uint32_t first, const Origin* from) : l(lifter), b(lifter.b), origin(from) {
    for (uint32_t i = 0; i < 4; ++i) words[i] = l.read(first + i);
    if (!origin) return;
    kind = l.kind_at(*origin, {Kind::buffer, Kind::scratch, Kind::memory});
    if (is_scratch()) return;
    bound = l.bind(*origin, kind);
    if (const uint32_t* given = bound.words()) {
        // Chosen among several, a word is no constant, but each choice's is.
        for (const size_t i : {1U, 3U})
            if (origin->when != ir::yes && !words[i].constant()) words[i] = b.u32(given[i]);
        return;
    }
    // What the state does not give and the code does not set is that of a raw buffer as large as the bound range.
    const auto is_loaded = [&](size_t i) { return !words[i].constant() && (i != 2 || !l.trace(words[i]).empty()); };
    is_described = !is_loaded(1);
    if (is_loaded(1)) words[1] = b.u32(0);
    is_whole_range = kind == Kind::buffer && is_loaded(2) && !is_described;
    if (kind == Kind::buffer && is_loaded(2)) words[2] = b.emit(Op::BufferWords, Type::b32, {bound.descriptor}) << 2;
    if (is_loaded(3)) words[3] = b.u32(0);
}

uint32_t Buffer::formats() const {
    const auto word = words[3].constant();
    if (!word || (*word == 0 && origin && !bound.words()))
        l.refuse("the V#'s format is not known: the resource needs its \"words\"");
    return static_cast<uint32_t>(*word);
}

std::optional<Constants> Buffer::constants() const {
    if (!origin || is_scratch() || l.plan.rereads_constants || l.program[bound.descriptor].args[0]) return {};
    const std::optional<uint64_t> bytes = size().constant();
    if (!(bytes || is_whole_range) || l.distance(words[0], *origin).constant() != 0) return {};
    return Constants{l.program[bound.descriptor].imm, bytes};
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
    if (origin) {
        const Ref moved = l.distance(words[0], *origin);
        const Ref start = offset + moved;
        return l.access(bound.descriptor, start, limit ? limit + moved : limit, how, data);
    }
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
        how.action >= Action::swap ? how : Access{how.action, std::min<uint8_t>(how.bytes, 4), how.coherent};
    for (uint32_t i = 0; part.bytes * i < how.bytes; ++i) {
        const Ref at = offset + 4 * i;
        const Ref fits = limit ? at.ult(limit) : b.boolean(true);
        b.set_guard(guard & fits);
        const Words own = l.is_in_image(words[1]) ? l.access_image(words[0] + at, part, range)
                                                  : l.access_address(add({words[0], words[1] & 0xffff}, {at, b.u32(0)}),
                                                                     part, i ? Words{data[i]} : data);
        for (size_t k = 0; k < 2 && own[k]; ++k) result[i + k] = fits == ir::no ? b.u32(0) : fits.select(own[k], 0);
    }
    b.set_guard(guard);
    return result;
}

// Code that parks scalars in a VGPR's lanes saves it with all lanes on. Such a word of scratch is kept as a register,
// since memory has no room for the lanes that no invocation holds.
Words Buffer::access_scratch(Ref offset, Access how, const Words& data) {
    if (l.flow.parks_lanes && how.bytes == 4 && how.action <= Action::store &&
        l.exec().idle.low.constant() == UINT32_MAX) {
        const auto address = offset.constant();
        l.spills_anywhere |= !address;
        if (l.spills_anywhere && !l.plan.spill_slots.empty())
            l.refuse("VGPRs are spilled both at fixed and at computed addresses");
        if (address) {
            constexpr size_t most_spills = 4096;
            auto& slots = l.plan.spill_slots;
            const uint32_t where =
                slots.try_emplace(static_cast<uint32_t>(*address), slot::spills + size32(slots)).first->second;
            if (slots.size() > most_spills)
                l.refuse("whole VGPRs are spilled to more than the limit of {} places", most_spills);
            if (how.action == Action::store) l.set(where, b.select(b.guard(), data[0], l.get(where)));
            return {l.get(where)};
        }
    }
    return l.access(l.unbound(ResourceKind::scratch), offset, b.u32(l.size_of(ResourceKind::scratch)), how, data);
}

Words Buffer::access(Ref index, Ref offset, Ref scalar_offset, Access how, const Words& data) {
    inside = b.boolean(true);
    if (is_scratch()) {
        if (!index) l.refuse("scratch cannot be read by a scalar load");
        if (index.constant() != 0) l.refuse("scratch cannot be addressed by index");
        const Ref for_the_wave = scalar_offset + l.distance(words[0], *origin);
        return access_scratch(offset + (for_the_wave >> 6), how, data);
    }
    const Ref has_stride = stride().ne(0);
    if (!index) {
        const std::optional<Constants> fixed = offset.constant() ? constants() : std::nullopt;
        if (!fixed) return reach(offset, size(), how, data);
        Words result;
        l.load_constants(*fixed, *offset.constant(), std::span(result).first(how.bytes / 4));
        return result;
    }
    if (index.constant() != 0 && !is_described)
        l.refuse("the V#'s stride is not known: the resource needs its \"words\"");
    if (const Ref adds_lane = words[3].field(23, 1).ne(0); adds_lane != ir::no)
        index = index + adds_lane.select(l.lane_id(), 0);
    const Ref is_swizzled = words[1].slt(0) & has_stride;
    const auto address = [&](Ref at) {
        const Ref plain = index * stride() + at;
        return (is_swizzled == ir::no ? plain : is_swizzled.select(swizzled(index, at), plain)) + scalar_offset;
    };
    const Ref limit = has_stride == ir::yes ? Ref{} : has_stride.select(~0U, words[2]);
    const Ref is_record = (~has_stride).with(Op::Or, index.ult(words[2]));
    // The bound range holds a record, and so this access at its start.
    if (!limit && origin && is_swizzled == ir::no && words[2].constant() > 0 && stride().constant() >= how.bytes) {
        inside = is_record;
        return l.access_if(inside, bound.descriptor, address(offset).with(Op::IAdd, l.distance(words[0], *origin)), how,
                           data);
    }
    const Ref guard = b.guard();
    b.set_guard(guard & is_record);
    Words result;
    if (is_swizzled == ir::no || how.bytes <= 4 || how.action >= Action::swap) {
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

// There is no range check in this mode.
Words Buffer::access_64(Pair offset, Access how, const Words& data) {
    inside = b.boolean(true);
    if (is_scratch()) l.refuse("scratch cannot be addressed with 64 bits");
    if (origin) return reach(offset.low, {}, how, data);
    return l.access_address(add({words[0], words[1] & 0xffff}, offset), how, data);
}

template <class Work>
Words with_buffer(Lifter& l, uint32_t first, bool may_be_an_address, Work work) {
    const std::vector<Origin> origins = l.trace(l.read(first));
    if (origins.empty()) {
        if (!may_be_an_address && !l.shader.kernel && !l.is_in_image(l.read(first + 1)))
            l.refuse("the V# cannot be traced to a user SGPR");
        Buffer buffer(l, first, nullptr);
        return work(buffer);
    }
    return l.for_each(origins, [&](const Origin& origin) {
        Buffer buffer(l, first, &origin);
        return work(buffer);
    });
}

std::optional<Constants> constants_at(Lifter& l, uint32_t first) {
    const std::array words{l.read(first).id, l.read(first + 1).id, l.read(first + 2).id, l.read(first + 3).id};
    const auto [at, is_new] = l.constant_buffers.try_emplace(words);
    if (!is_new) return at->second;
    const std::vector<Origin> origins = l.trace(l.read(first));
    if (origins.size() == 1) at->second = Buffer(l, first, origins.data()).constants();
    return at->second;
}

class VectorAccess {
public:
    explicit VectorAccess(Lifter& lifter) : l(lifter), in(*lifter.in), fields(in) {}

    Words plain(Buffer& buffer, Access how, const Words& data) const {
        const Ref scalar = l.read(in.source[2]);
        if (fields.addr64) {
            const Pair address = l.read_pair(in.source[0]);
            return buffer.access_64(add(address, {scalar + fields.offset, l.b.u32(0)}), how, data);
        }
        const Ref index = fields.idxen ? l.read(in.source[0]) : l.b.u32(0);
        const Ref offset = fields.offen ? l.read(in.source[0] + uint32_t{fields.idxen}) : l.b.u32(0);
        return buffer.access(index, offset + fields.offset, scalar, how, data);
    }
    Words formatted(Buffer& buffer, const Words& data) const;

private:
    Lifter& l;
    const Instruction& in;
    BufferFields fields;
};

Words VectorAccess::formatted(Buffer& buffer, const Words& data) const {
    constexpr uint32_t in_order = 07654;
    ir::Builder& b = l.b;
    const Action action = in.row().action;
    const uint32_t formats = in.row().encoding == Encoding::mtbuf
                                 ? in_order | fields.number_format << 12 | fields.data_format << 15
                                 : buffer.formats();
    // No format is how a buffer is left unbound.
    if (field(formats, 15, 4) == 0) return {b.u32(0), b.u32(0), b.u32(0), b.u32(0)};
    const ir::TexelFormat format = texel_format(l, field(formats, 15, 4), field(formats, 12, 3));
    const Access how{action, static_cast<uint8_t>(ir::texel_bits(format) / 8), fields.glc};
    if (action == Action::store) {
        Words channels{b.u32(0), b.u32(0), b.u32(0), b.u32(0)};
        for (uint32_t i = words_of(in.row().shape[0]); i-- > 0;)
            if (const uint32_t select = field(formats, 3 * i, 3); select >= 4) channels[select - 4] = data[i];
        return plain(buffer, how, ir::encode_texel(format, channels));
    }
    const Words channels = ir::decode_texel(format, plain(buffer, how, {}));
    const Ref one = ir::number_of(format.encoding) == Number::floating ? b.f32(1) : b.u32(1);
    Words result;
    for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t select = field(formats, 3 * i, 3);
        result[i] = select == 1 ? one : select < 4 ? b.u32(0) : channels[select - 4];
        if (select >= 4 && format.bits[select - 4] == 0) result[i] = buffer.inside.select(result[i], 0);
    }
    return result;
}

}  // namespace

ir::TexelFormat texel_format(Lifter& l, uint32_t data_format, uint32_t number_format) {
    // clang-format off
    constexpr std::array<std::array<uint8_t, 4>, 15> layouts{{
        {}, {8}, {16}, {8, 8}, {32}, {16, 16}, {11, 11, 10}, {10, 11, 11}, {2, 10, 10, 10}, {10, 10, 10, 2}, {8, 8, 8, 8},
        {32, 32}, {16, 16, 16, 16}, {32, 32, 32}, {32, 32, 32, 32}}};
    // clang-format on
    constexpr uint32_t real = 7, srgb = 9;
    const bool is_known = data_format != 0 && data_format < layouts.size() &&
                          (number_format < 6 || number_format == real || number_format == srgb);
    if (!is_known || (number_format == real &&
                      std::ranges::any_of(layouts[data_format], [](uint8_t bits) { return bits == 2 || bits == 8; })))
        l.refuse("data format {} with number format {} is not supported", data_format, number_format);
    return {layouts[data_format], number_format == real   ? ir::Encoding::floating
                                  : number_format == srgb ? ir::Encoding::srgb
                                                          : static_cast<ir::Encoding>(number_format)};
}

void load_scalar_buffer(Lifter& l, Ref offset) {
    const Instruction& in = *l.in;
    const uint32_t count = words_of(in.row().shape[0]);
    if (const auto fixed = offset.constant() ? constants_at(l, in.source[0]) : std::nullopt) {
        std::array<Ref, 16> words;
        l.load_constants(*fixed, *offset.constant(), std::span(words).first(count));
        for (uint32_t i = 0; i < count; ++i) l.write(in.result + i, words[i]);
        return;
    }
    const Access how{Action::load, static_cast<uint8_t>(4 * std::min(count, 4U))};
    // The result may overwrite the V#.
    std::array<Words, 4> parts;
    for (uint32_t part = 0; 4 * part < count; ++part)
        parts[part] = with_buffer(l, in.source[0], false, [&](Buffer& buffer) {
            return buffer.access({}, offset + 16 * part, l.b.u32(0), how);
        });
    for (uint32_t i = 0; i < count; ++i) l.write(in.result + i, parts[i / 4][i % 4]);
}

void lift_buffer(Lifter& l) {
    const Instruction& in = *l.in;
    const OpcodeInfo& row = in.row();
    const BufferFields fields(in);
    const Access how{row.action, bytes_of(row.shape[0]), fields.glc};
    const Words data = l.gather_data(in.result, how);
    const VectorAccess access(l);
    const Words result = with_buffer(l, in.source[1], fields.addr64, [&](Buffer& buffer) {
        buffer.note_vector_access();
        return row.family == Family::formatted ? access.formatted(buffer, data) : access.plain(buffer, how, data);
    });
    if (fields.lds) {
        if (row.action >= Action::store || how.bytes > 4) l.refuse("only a load of one word can go to LDS");
        const Ref value = row.action == Action::load_signed ? result[0].field(0, 8 * how.bytes, true) : result[0];
        const Ref base = (l.read(operand::m0) & 0xffff) + fields.offset;
        const Ref address = base + (l.lane_id() << 2);
        l.access(lds_of(l), address, l.b.u32(l.size_of(ResourceKind::shared)), {Action::store, 4}, {value});
        return;
    }
    if (row.action < Action::store || fields.glc) l.scatter_result(how, result);
    // Buffers are resident throughout.
    if (fields.tfe && row.action < Action::store) l.write(in.result + words_of(row.shape[0]), l.b.u32(0));
}

}  // namespace dragoman::gcn
