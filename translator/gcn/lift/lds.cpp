// The local and the global data share.
#include "gcn/lift/lifter.hpp"
#include "gcn/lift/stage_lds.hpp"
#include "lower/lanes.hpp"

namespace dragoman::gcn {
namespace {

class Lds {
public:
    explicit Lds(Lifter& lifter)
        : l(lifter), b(lifter.b), in(*lifter.in), row(in.row()), offset(field(in.bits, 0, 16)), base(b.u32(0)) {
        const Ref m0 = l.read(operand::m0);
        if (in.bit(ds_gds_bit)) {
            memory = l.tables.descriptors.gds(b);
            base = m0 >> 16;
            limit = m0 & 0xffff;
        } else if (l.shader.stage == Stage::compute) {
            memory = lds_of(l);
            size = l.tables.descriptors.lds_size(l.b);
            limit = is(m0, Op::Undef) ? size : m0.with(Op::UMin, size);
        } else {
            l.has_stage_memory = true;
        }
    }

    void single();
    void pair();
    void from_memory();
    void count_lanes();
    void exchange_if();

private:
    Words access(Ref address, Access how, const Words& data = {}) {
        return memory ? gcn::access(memory, address, limit, how, data, base) : access_stage_lds(address, how, data);
    }

    Lifter& l;
    Builder& b;
    const Instruction& in;
    const OpcodeInfo& row;
    uint32_t offset;
    Ref base;
    Ref memory;  // none for LDS outside a compute shader
    Ref size;
    Ref limit;
};

void Lds::single() {
    const bool has_result = row.shape[0] != '-';
    const Access how{row.action, bytes_of(row.shape[has_result ? 0 : 1])};
    // Of two data, the comparand comes first.
    Words data;
    uint32_t count = 0;
    for (const size_t index : {2U, 1U})
        for (uint32_t i = 0; i < words_of(row.shape[index]); ++i) data[count++] = l.read(in.source[index] + i);
    const Words result = access(l.read(in.source[0]) + offset, how, data);
    if (has_result) l.write_result(how, result);
}

void Lds::pair() {
    const Access how{row.action,
                     static_cast<uint8_t>(row.shape[1] ? bytes_of(row.shape[1]) : bytes_of(row.shape[0]) / 2)};
    const uint32_t step = how.bytes * (row.family == Family::lds_pair64 ? 64U : 1U);
    std::array<Words, 2> results;
    for (uint32_t i = 0; i < 2; ++i) {
        const Words data = l.read_data(in.source[1 + i], how);
        results[i] = access(l.read(in.source[0]) + step * field(offset, 8 * i, 8), how, data);
    }
    const uint32_t words = how.bytes / 4U;
    for (uint32_t i = 0; i < words_of(row.shape[0]); ++i) l.write(in.result + i, results[i / words][i % words]);
}

// The src2 forms take their operand from a second address, whose distance in words the offset or the address holds.
void Lds::from_memory() {
    const auto bytes = static_cast<uint8_t>(row.opcode & 64 ? 8 : 4);
    const Ref given = l.read(in.source[0]);
    const bool is_in_address = field(offset, 15, 1);
    const Ref address = is_in_address ? given & 0x1ffff : given;
    const Ref words = is_in_address ? given.sar(17) : b.u32(offset).field(0, 15, true);
    access(address, {row.action, bytes}, access(address + (words << 2), {Action::load, bytes}));
}

// The wave adds or takes its number of running lanes at once, and each lane gets the old count.
void Lds::count_lanes() {
    if (!memory) l.refuse("outside a compute shader, only GDS has counters");
    const Ref count = count_bits(l.read_pair(operand::exec));
    const Ref guard = b.guard();
    b.set_guard(guard & read_first_lane(l, ir::wave_lane(l.b)).eq(ir::wave_lane(l.b)));
    const Ref old = gcn::access(memory, b.u32(offset), size, {row.action, 4}, {count}, base)[0];
    b.set_guard(guard);
    l.put(read_first_lane(l, old));
}

// Each word whose top bit is set is stored without it.
void Lds::exchange_if() {
    const Ref address = (l.read(in.source[0]) + offset) & ~7U;
    std::array<Ref, 2> old;
    for (uint32_t i = 0; i < 2; ++i) {
        const Ref data = l.read(in.source[1] + i);
        const Ref stores = data.slt(0);
        const Ref value = stores.select(data & 0x7fffffff, 0);
        const Ref mask = stores.select(~0U, 0);
        old[i] = access(address + 4 * i, {Action::mskor, 4}, {value, mask})[0];
    }
    l.put(Pair{old[0], old[1]});
}

}  // namespace

Ref lds_of(Lifter& l) {
    if (l.shader.stage != Stage::compute)
        l.refuse("outside a compute shader, only the instructions for LDS can reach it");
    return l.tables.descriptors.unbound(l.b, ir::ResourceKind::shared);
}

// M0 has the address, and in bits 16 to 18 the type: a byte, a half or a word, plus 4 if it is signed.
Ref read_lds_direct(Lifter& l) {
    const Ref m0 = l.read(operand::m0);
    const Ref address = m0 & 0xffff;
    const Ref lds = lds_of(l);
    const Ref word = access(lds, address, l.tables.descriptors.lds_size(l.b), {Action::load, 4})[0];
    const Ref bytes = l.b.u32(1) << m0.field(16, 2).with(Op::UMin, 2);
    const Ref first = (address & 3).with(Op::And, -bytes) << 3;
    const Ref extended = word.field(first, bytes << 3, true);
    const Ref plain = word.field(first, bytes << 3);
    return m0.field(18, 1).ne(0).select(extended, plain);
}

void lift_lds(Lifter& l) {
    const OpcodeInfo& row = l.in->row();
    Lds lds(l);
    if (row.family != Family::lds) return lds.pair();
    if (row.action == Action::condxchg) return lds.exchange_if();
    if (l.in->name == Name::ds_append || l.in->name == Name::ds_consume) return lds.count_lanes();
    if (row.shape[0] == '-' && !row.shape[1]) return lds.from_memory();
    lds.single();
}

}  // namespace dragoman::gcn
