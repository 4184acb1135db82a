// Memory by 64-bit address: scalar loads and FLAT. The high word says which memory it is.
#include <algorithm>

#include "gcn/lifter.hpp"
#include "ir/trace.hpp"
#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

using ir::ResourceKind;

constexpr std::array apertures{aperture::image, aperture::arguments, aperture::packet,
                               aperture::lds,   aperture::scratch,   aperture::queue};

uint32_t encode(Access how) {
    return static_cast<uint32_t>(how.action) | uint32_t{how.bytes} << 8 | uint32_t{how.coherent} << 16 |
           uint32_t{how.unaligned} << 17;
}

Access decode(uint32_t bits) {
    return {static_cast<Action>(bits & 0xff), static_cast<uint8_t>(bits >> 8), field(bits, 16, 1) != 0,
            field(bits, 17, 1) != 0};
}

bool is_access(const ir::Inst& inst) {
    return (inst.op == Op::GuestRead || inst.op == Op::GuestEffect) &&
           (inst.imm & 0xff) == static_cast<uint32_t>(Guest::access);
}

// A word of what an HSA driver would supply: the hidden arguments, the dispatch packet or the queue.
Ref supplied_word(Lifter& l, uint32_t which, Ref offset) {
    ir::Builder& b = l.b;
    const auto size = [&](unsigned i) { return b.input(ir::Builtin::WorkgroupSize)[i]; };
    const auto groups = [&](unsigned i) { return b.input(ir::Builtin::NumWorkgroups)[i]; };
    Ref result = b.u32(0);
    const auto at = [&](uint32_t place, auto value) {
        if (const Ref hit = (offset >> 2).eq(place / 4); hit != ir::no) result = hit.select(value(), result);
    };
    const auto sizes_at = [&](uint32_t place) {
        at(place, [&] { return size(0).with(Op::Or, size(1) << 16); });
        at(place + 4, [&] { return size(2); });
    };
    const auto threads = [&](unsigned i) { return size(i).with(Op::IMul, groups(i)); };
    const auto dimensions = [&] {
        const Ref flat = threads(1).ugt(1).select(2, 1);
        return threads(2).ugt(1).select(3, flat);
    };
    if (which == aperture::queue) {
        at(64, [&] { return l.aperture(aperture::lds); });
        at(68, [&] { return l.aperture(aperture::scratch); });
    } else if (which == aperture::packet) {
        constexpr uint32_t kernel_dispatch = 2;
        at(0, [&] { return dimensions() << 16 | kernel_dispatch; });
        sizes_at(4);
        for (unsigned i = 0; i < 3; ++i) at(12 + 4 * i, [&] { return threads(i); });
        at(24, [&] { return b.u32(l.size_of(ResourceKind::scratch)); });
        at(28, [&] { return b.u32(l.size_of(ResourceKind::shared)); });
    } else {
        const uint32_t given = l.shader.kernel->argument_bytes;
        const uint32_t hidden = (given + 7) & ~7U;
        for (unsigned i = 0; i < 3; ++i) at(hidden + 4 * i, [&] { return groups(i); });
        sizes_at(hidden + 12);
        at(hidden + 64, dimensions);
        at(hidden + 192, [&] { return l.aperture(aperture::scratch); });
        at(hidden + 196, [&] { return l.aperture(aperture::lds); });
        if (const Ref is_given = offset.ult((given + 3) & ~3U); is_given != ir::no) {
            const Ref arguments = l.unbound(ResourceKind::uniform_buffer);
            result = is_given.select(ir::load(b, arguments, is_given.select(offset, 0)), result);
        }
    }
    return result;
}

Words read_supplied(Lifter& l, uint32_t which, Ref offset, Access how) {
    Words words;
    const Ref first = (offset & 3) << 3;
    for (uint32_t i = 0; 4 * i < how.bytes; ++i) {
        words[i] = supplied_word(l, which, offset + 4 * i);
        if (first.constant() != 0) words[i] = funnel(supplied_word(l, which, offset + (4 * i + 4)), words[i], first);
    }
    if (how.bytes < 4) words[0] = words[0] & low_mask(8 * how.bytes);
    return words;
}

// Which apertures each value can have been made from. One that is stored, or goes where it cannot be followed, may
// come back in any address of unknown make.
class Reach {
public:
    explicit Reach(Lifter& lifter)
        : l(lifter), tracer(l.program, [](const ir::Inst& inst) {
              return inst.op == Op::GuestValue && (inst.imm & 0xff) == static_cast<uint32_t>(Guest::aperture);
          }) {
        if (l.module.has_pointers) escaped = 1;
        for (const BlockId block : l.program.order)
            for (const Value value : l.program.each(l.program.blocks[block].body)) {
                const ir::Inst& inst = l.program[value];
                if (inst.op == Op::ICmp || (inst.op != Op::ISub && !tracer(value).marked.empty())) continue;
                const auto args = l.program.operands(inst);
                for (const Value part : args.subspan(is_access(inst) ? 2 : 0)) escaped |= marked(part);
            }
    }

    // A bit for each aperture, and the next for the device's memory.
    uint32_t operator()(Value high) const {
        const bool is_open = tracer(high).other || tracer(high).marked.empty();
        return marked(high) | (is_open ? escaped | 1U << apertures.size() : 0);
    }

private:
    uint32_t marked(Value value) const {
        uint32_t bits = 0;
        for (const Value mark : tracer(value).marked)
            bits |= 1U << (std::ranges::find(apertures, l.detail(mark)) - apertures.begin());
        return bits;
    }

    Lifter& l;
    ir::Tracer tracer;
    uint32_t escaped = 0;
};

}  // namespace

Ref Lifter::aperture(uint32_t which) {
    return shader.kernel && !is_lowering_ ? guest(Guest::aperture, Type::b32, {}, which) : b.u32(which);
}

// Whether it is what s_getpc_b64 gave, with a carry added or a V#'s stride beside it.
bool Lifter::is_in_image(Value high, unsigned depth) {
    const ir::Inst inst = program[high];
    if (inst.op == Op::Const) return (inst.constant() & 0xffff) + 1 - aperture::image <= 2;
    if (is(high, Guest::aperture)) return detail(high) == aperture::image;
    if (depth > 6) return false;
    if (inst.op == Op::Select) return is_in_image(inst.args[1], depth + 1) && is_in_image(inst.args[2], depth + 1);
    if (inst.op != Op::IAdd && inst.op != Op::Or && inst.op != Op::And) return false;
    return is_in_image(inst.args[0], depth + 1) || is_in_image(inst.args[1], depth + 1);
}

Words Lifter::access_aperture(uint32_t which, Pair address, Access how, const Words& data) {
    switch (which) {
        case aperture::image: return access_image(address.low, how);
        case aperture::lds:
        case aperture::scratch: {
            const ResourceKind kind = which == aperture::lds ? ResourceKind::shared : ResourceKind::scratch;
            how.unaligned = false;
            return access(unbound(kind), address.low, b.u32(size_of(kind)), how, data);
        }
        case aperture::arguments:
        case aperture::packet:
        case aperture::queue: return read_supplied(*this, which, address.low, how);
        default:
            how.unaligned &= (program[address.low].nonzero_bits & 3) != 0;
            const Ref anywhere = unbound(ResourceKind::global);
            return access(anywhere, address.packed(), {}, how, data);
    }
}

Words Lifter::access_address(Pair address, Access how, const Words& data) {
    if (!shader.kernel) {
        if (is_in_image(address.high)) return access_image(address.low, how);
        const std::vector<Origin> origins = trace(address.low);
        const auto is_bound = [&](const Origin& origin) { return entry_at(origin, Kind::memory) != nullptr; };
        if (origins.empty() || !std::ranges::all_of(origins, is_bound)) return access_aperture(0, address, how, data);
        return for_each(origins, [&](const Origin& origin) {
            const Ref memory = bind(origin, Kind::memory).descriptor;
            const Ref from_start = distance(address.low, origin);
            return access(memory, from_start, b.emit(Op::BufferWords, Type::b32, {memory}) << 2, how, data);
        });
    }
    if (is(address.high, Guest::aperture)) return access_aperture(detail(address.high), address, how, data);
    // The rest has to wait until the loops are closed.
    has_addresses_ = true;
    const uint32_t count = (how.bytes + 3U) / 4;
    const Ref result =
        b.emit(how.action < Action::store ? Op::GuestRead : Op::GuestEffect, ir::vector_of(Type::b32, count),
               {address.low, address.high, data[0], data[1], data[2], data[3]}, tag(Guest::access, encode(how)));
    Words words;
    for (uint32_t i = 0; i < count && how.action != Action::store; ++i) words[i] = result[i];
    return words;
}

// By access. Rewriting replaces values that the tracer knows, so all is asked beforehand.
std::unordered_map<uint32_t, uint32_t> Lifter::find_reaches() {
    std::unordered_map<uint32_t, uint32_t> reaches;
    if (!has_addresses_) return reaches;
    const Reach reach(*this);
    for (const BlockId block : program.order)
        for (const Value value : program.each(program.blocks[block].body))
            if (is_access(program[value])) reaches[value.id] = reach(arg(value, 1));
    return reaches;
}

Value Lifter::lower_access(Value value, uint32_t reach) {
    const Access how = decode(detail(value));
    const Pair address{arg(value, 0), arg(value, 1)};
    const Words data{arg(value, 2), arg(value, 3), arg(value, 4), arg(value, 5)};
    const Ref guard = b.guard();
    const uint32_t count = how.action == Action::store ? 0 : ir::components(program[value].type);
    std::array<Value, 4> result;
    Ref elsewhere = b.boolean(true);
    for (; reach != 0; reach &= reach - 1) {
        const auto index = static_cast<size_t>(std::countr_zero(reach));
        const uint32_t which = index < apertures.size() ? apertures[index] : 0;
        const Ref here = std::has_single_bit(reach) ? elsewhere : address.high.eq(which);
        elsewhere = elsewhere & ~here;
        b.set_guard(guard & here);
        const Words own = access_aperture(which, address, how, data);
        for (uint32_t i = 0; i < count; ++i) result[i] = result[i] ? here.select(own[i], result[i]) : own[i];
    }
    return count ? b.vector(std::span(result).first(count)) : Value{};
}

void lift_flat(Lifter& l) {
    const Instruction& in = *l.in;
    const Action action = in.row().action;
    const bool glc = in.bit(flat_glc_bit);
    const Access how{action, bytes_of(in.row().shape[0]), glc, l.shader.kernel.has_value()};
    const Pair address = l.read_pair(in.source[0]);
    const Words result = l.access_address(address, how, l.gather_data(in.source[1], how));
    if (action < Action::store || glc) l.scatter_result(how, result);
}

void lift_scalar_load(Lifter& l) {
    const Instruction& in = *l.in;
    ir::Builder& b = l.b;
    // An immediate counts words, and a register bytes.
    const Ref offset = in.source[1] == operand::literal ? b.u32(in.literal << 2) : l.read(in.source[1]) & ~3U;
    if (in.row().shape[1] == 'Q') return load_scalar_buffer(l, offset);
    const uint32_t count = words_of(in.row().shape[0]);
    const Pair base = l.read_pair(in.source[0]);
    const bool is_address = l.shader.kernel || l.is_in_image(base.high);
    const std::vector<Origin> origins = is_address ? std::vector<Origin>() : l.trace(base.low);
    if (!is_address && origins.empty()) l.refuse("the pointer cannot be traced to a user SGPR");
    for (uint32_t first = 0; first < count; first += 4) {
        const Access how{Action::load, static_cast<uint8_t>(4 * std::min(count, 4U))};
        const Ref part = offset + 4 * first;
        const auto from_table = [&](const Origin& origin) {
            if (origin.further) l.refuse("the pointer is loaded from a table at an index known only at run time");
            Ref further = l.distance(base.low, origin);
            uint32_t fixed = 0;
            Ref rest = b.u32(0);
            for (Ref term : {further, part}) {
                if (l.program.is(term, Op::And) && l.arg(term, 1).constant() == ~3U) term = l.arg(term, 0);
                const bool is_sum = l.program.is(term, Op::IAdd) && l.arg(term, 1).constant();
                fixed += static_cast<uint32_t>((is_sum ? l.arg(term, 1) : term).constant().value_or(0));
                if (!term.constant()) rest = rest + (is_sum ? l.arg(term, 0) : term);
            }
            further = rest.constant() ? Ref{} : rest;
            const uint32_t table = l.module.resources.table_at(origin.place);
            Words words;
            for (uint32_t i = 0; 4 * i < how.bytes; ++i)
                words[i] = l.table_word({table, (further ? fixed : fixed & ~3U) + 4 * i}, further);
            return words;
        };
        const Words words = is_address ? l.access_address(add({base.low & ~3U, base.high}, {part, b.u32(0)}), how)
                                       : l.for_each(origins, from_table);
        for (uint32_t i = 0; 4 * i < how.bytes; ++i) l.write(in.result + first + i, words[i]);
    }
}

}  // namespace dragoman::gcn
