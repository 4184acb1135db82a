// Calls, the wave's own registers, barriers, and moves relative to M0. Branches are in entry_point.cpp.
#include <algorithm>

#include "gcn/lift/geometry.hpp"

namespace dragoman::gcn {
namespace {

// What a fetch shader would do, from the host's vertex attributes.
void fetch_attributes(Lifter& l) {
    if (!l.shader.inputs) l.refuse("the call leads to {:#x}, where there is no code", attribute_fetch);
    l.b.set_guard(l.own_bit(operand::exec));
    for (const VertexInput& input : *l.shader.inputs) {
        if (input.semantic >= 32 || input.components > 4)
            l.refuse("a vertex input has the semantic {} and {} components", input.semantic, input.components);
        auto& varying = l.vertex_inputs[input.semantic];
        if (!varying)
            varying = l.program.add(ir::Varying{.location = input.semantic, .type = ir::vector_of(Type::b32, 4)});
        for (uint32_t i = 0; i < input.components; ++i) l.write(operand::v0 + input.vgpr + i, l.b.input(*varying)[i]);
    }
}

// A call through a pointer of the guest's goes to a fetch shader, which the state gives or the vertex attributes stand
// for.
Ref call_target(Lifter& l, Pair pointer) {
    if (l.shader.kernel || pointer.high.constant()) return pointer.low;
    const auto expand = [&tables = l.tables](Builder& b, std::span<const ir::Bound> bound, std::span<const Ref>) {
        const Target& target = tables.target(bound[0]);
        if (target.place && !target.entry && !tables.shader.inputs)
            fail("no \"code\" resource is listed at {}, and no header lists vertex inputs",
                 tables.module.resources.path(*target.place));
        if (target.place && !target.entry) return ir::Results{{b.u32(attribute_fetch)}};
        return ir::Results{{tables.moved(b, bound[0]) + (target.entry ? target.entry->words[0] : 0)}};
    };
    const Ref handle = raw_handle(l.b, {.what = HandleUse::code}, std::array<Value, 2>{pointer.low, pointer.high});
    return ir::RawAccess(l.b, Op::RawRead, std::array<Value, 1>{handle}, expand).result(0);
}

void move_hardware_register(Lifter& l) {
    constexpr uint32_t vskip = 1U << HardwareRegister::vskip_bit;
    const HardwareRegister named(*l.in);
    if (named.number != HardwareRegister::mode) l.refuse("of the hardware's registers, only MODE is supported");
    const Ref skipping = l.skips().select(vskip, 0);
    if (l.in->name == Name::s_getreg_b32) return l.put((skipping | l.mode()).field(named.first, named.count));
    const Ref given = l.src(1);
    if (named.holds_vskip()) l.set(variable::vskip, given.field(HardwareRegister::vskip_bit - named.first, 1).ne(0));
    const auto mask = static_cast<uint32_t>(low_mask(named.count) << named.first) & ~vskip;
    const std::optional<uint32_t> old = mask == ~vskip ? 0 : l.float_mode.bits();
    if (mask == 0) return;
    l.float_mode = old && given.constant()
                       ? FloatMode((*old & ~mask) | (static_cast<uint32_t>(*given.constant()) << named.first & mask))
                       : FloatMode();
}

// The registers that M0 can lead to from `first`, and for each, whether it does.
template <class Visit>
void each_relative(Lifter& l, uint32_t first, uint32_t step, Visit visit) {
    const Ref index = l.read(operand::m0);
    const bool is_vector = first >= operand::v0;
    const uint32_t end = is_vector ? operand::end : operand::sgprs;
    if (first >= end) l.refuse("only SGPRs and VGPRs can be addressed relative to M0");
    if (const auto known = index.constant()) {
        if (*known + step <= end - first) visit(first + static_cast<uint32_t>(*known), l.b.boolean(true));
        return;
    }
    const uint32_t rsrc1 = l.shader.registers[Register::rsrc1];
    const uint32_t given = is_vector ? operand::v0 + std::max(4 * field(rsrc1, 0, 6) + 4, l.flow.vgprs) : end;
    const uint32_t last = (l.shader.registers.has(Register::rsrc1) && field(rsrc1, 0, 6) ? given : end) - step;
    for (uint32_t code = first; code <= last; code += step)
        if (const Ref hit = index.eq(code - first); hit != ir::no) visit(code, hit);
}

}  // namespace

void lift_flow(Lifter& l) {
    const Instruction& in = *l.in;
    switch (in.name) {
        case Name::s_endpgm: return end_wave(l);
        case Name::s_cbranch_g_fork: l.jump_target = l.src_pair(1).low; return;
        case Name::s_setpc_b64: l.jump_target = l.src_pair(0).low; return;
        case Name::s_swappc_b64:
            l.jump_target = call_target(l, l.src_pair(0));
            if (std::ranges::count(l.flow.blocks[l.b.block()].targets, attribute_fetch) != 0) fetch_attributes(l);
            [[fallthrough]];
        case Name::s_getpc_b64: return l.put(Pair{l.b.u32(in.next()), l.b.u32(aperture::image)});
        // No debugger is attached, and a wave of one lane has nothing to join.
        default: return;
    }
}

void lift_system(Lifter& l) {
    constexpr uint32_t all_memory = ir::shared_memory | ir::buffers | ir::images;
    switch (l.in->name) {
        case Name::s_barrier:
            if (l.shader.stage == Stage::compute) l.b.emit(Op::Barrier, Type::none, {}, ir::wait | all_memory);
            return;
        case Name::buffer_wbinvl1:
        case Name::buffer_wbinvl1_vol:
            l.b.set_guard(ir::yes);
            l.b.emit(Op::Barrier, Type::none, {}, ir::buffers | ir::images | ir::device_wide);
            return;
        case Name::s_sendmsg: return lift_message(l);
        // Without a handler it does nothing. An HSA driver always installs one.
        case Name::s_trap:
            if (l.shader.kernel || field(l.shader.registers[Register::rsrc2], 6, 1))
                l.refuse("trap handlers are not supported");
            return;
        case Name::s_memtime: {
            const Ref time = l.b.emit(Op::Clock, ir::vector_of(Type::b32, 2));
            return l.put(Pair{time[0], time[1]});
        }
        case Name::s_setvskip: {
            const Ref bits = l.src(0);
            return l.set(variable::vskip, (bits >> (l.src(1) & 31) & 1).ne(0));
        }
        default: return move_hardware_register(l);
    }
}

// Out of range, a source is register 0 and a result is dropped.
void lift_relative(Lifter& l) {
    const Instruction& in = *l.in;
    const uint32_t words = words_of(in.row().shape[0]);
    std::array<Ref, 2> value;
    if (in.name == Name::s_movreld_b64) {
        const Pair pair = l.src_pair(0);
        value = {pair.low, pair.high};
    } else if (in.name == Name::s_movreld_b32 || in.name == Name::v_movreld_b32) {
        value[0] = l.src(0);
    } else {
        for (uint32_t i = 0; i < words; ++i) {
            value[i] = l.read((in.source[0] >= operand::v0 ? operand::v0 : 0U) + i);
            // The bits of a descriptor there need not be known, and no code is after them.
            if (is(value[i], Op::TableWord) && l.tables.module.resources.covering({0, 4 * i})) value[i] = l.b.u32(0);
        }
        each_relative(l, in.source[0], words, [&](uint32_t code, Ref hit) {
            for (uint32_t i = 0; i < words; ++i) value[i] = hit.select(l.read(code + i), value[i]);
        });
    }
    if (!writes_relative(in.name)) {
        for (uint32_t i = 0; i < words; ++i) l.write(in.result + i, value[i]);
        return;
    }
    each_relative(l, in.result, words, [&](uint32_t code, Ref hit) {
        for (uint32_t i = 0; i < words; ++i) l.write(code + i, hit.select(value[i], l.read(code + i)));
    });
}

}  // namespace dragoman::gcn
