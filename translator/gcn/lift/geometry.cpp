#include "gcn/lift/geometry.hpp"

#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t cut_bit = 1U << 31;
// The copy shader's addresses count rows of 16 lanes.
constexpr unsigned row_shift = 4;

Primitive input_primitive(const Shader& shader) {
    using enum Primitive;
    if (!shader.registers.has(Register::primitive)) return shader.primitive.value_or(triangles);
    switch (const uint32_t type = field(shader.registers[Register::primitive], 0, 6)) {
        case 1: return points;
        case 2:
        case 3:
        case 18: return lines;  // the last is a loop
        case 4:
        case 5:
        case 6: return triangles;
        case 9:
            return std::array{points, lines,
                              triangles}[std::min(field(shader.registers[Register::tessellator], 5, 3), 2U)];
        case 10:
        case 11: return lines_adjacency;
        case 12:
        case 13: return triangles_adjacency;
        default: fail("a geometry shader cannot take the VGT_PRIMITIVE_TYPE {} in Vulkan", type);
    }
}

bool has_strips(const Lifter& l) { return l.program.modes.output_primitive != Primitive::points; }

// The word that says whether a vertex starts a new strip.
Ref place_of_cut(const Lifter& l, Ref stream, Ref vertex) {
    return (stream * l.program.modes.output_vertices + vertex) << 2;
}

// The vertex that the copy shader has come to. The streams' vertices are copied one stream after the other.
struct Copied {
    explicit Copied(Lifter& l) : stream(l.b.u32(0)), vertex(l.get(variable::copied, Type::b32)), start(l.b.u32(0)) {
        Ref before = l.b.u32(0);
        const Ref all = vertex;
        for (uint32_t i = 0; i < l.tables.stream_out.count_streams(); ++i) {
            if (i != 0) {
                const Ref is_earlier = all.ult(before);
                stream = is_earlier.select(stream, i);
                vertex = is_earlier.select(vertex, all - before);
                start = is_earlier.select(start, l.shader.registers[Register::stream_start_1 + (i - 1)]);
            }
            before = before + (l.get(variable::first_emitted + i, Type::b32) & ~cut_bit);
        }
        is_there = all.ult(before);
    }

    Ref stream;
    Ref vertex;  // in its stream
    Ref start;   // of the stream's words
    Ref is_there;
};

void on_stream(Lifter& l, Op op, Ref stream, Ref condition) {
    for (uint32_t i = 0; i < l.tables.stream_out.count_streams(); ++i) {
        l.b.set_guard(condition & stream.eq(i));
        l.b.emit(op, Type::none, {}, i);
        l.b.set_guard(ir::yes);
    }
}

void start_copy(Lifter& l) {
    Builder& b = l.b;
    const Copied copied(l);
    if (has_strips(l)) {
        const Ref place = place_of_cut(l, copied.stream, copied.vertex);
        const Ref cut = ir::load(b, b.descriptor(l.cuts), place);
        on_stream(l, Op::EndPrimitive, copied.stream, cut.ne(0));
    }
    uint32_t sgpr = 0;
    for (; sgpr < field(l.shader.registers[Register::copy_rsrc2], 1, 5); ++sgpr)
        l.set_sgpr(sgpr, guest_value(b, Guest::copy_data, {}));
    for (const Ref word : l.tables.stream_out.sgprs(copied.stream)) l.set_sgpr(sgpr++, word);
    l.set_vgpr(operand::v0, (copied.start + copied.vertex) << row_shift);
    start_running(l, l.shader.registers[Register::copy_rsrc1], b.boolean(true));
    size_points(l);
}

void access_in_copy_shader(Lifter& l) {
    constexpr std::array formats_of_words{4U, 11U, 13U, 14U};
    Builder& b = l.b;
    const Instruction& in = *l.in;
    const BufferFields fields(in);
    const Access how{in.row().action, bytes_of(in.row().shape[0])};
    const bool converts =
        in.row().encoding == Encoding::mtbuf && std::ranges::count(formats_of_words, fields.data_format) == 0;
    if (converts || fields.addr64 || fields.lds) l.refuse("a copy shader can only move plain words");
    const Ref index = fields.idxen ? l.read(in.source[0]) : b.u32(0);
    Ref address = fields.offen ? l.read(in.source[0] + uint32_t{fields.idxen}) : b.u32(0);
    address = address + l.read(in.source[2]) + fields.offset;
    const auto load = [&](Ref at) {
        const Ref emitted = l.tables.rings.emitted_words(b);
        return ir::load(b, emitted, at >> row_shift);
    };
    // Without a V# there is no stride, so an index can only be stream-out's 0.
    const auto store = [&](Ref at, Ref value) {
        b.emit(Op::GuestEffect, Type::none, {at + index, value}, static_cast<uint32_t>(Guest::capture));
    };
    if (!writes_memory(how.action) && (fields.idxen || how.bytes > 4))
        l.refuse("a copy shader's ring has one word of a vertex in each row");
    l.write_result(how, access_words(address, how, l.read_data(in.result, how), load, store));
}

}  // namespace

void start_geometry(Lifter& l) {
    const Registers& registers = l.shader.registers;
    if (field(registers[Register::gs_mode], 21, 2) != 0)
        fail("on-chip geometry (bits 21 and 22 of VGT_GS_MODE) is not supported");
    const uint32_t strip = field(registers[Register::gs_primitive], 0, 6);
    if (strip > 2) fail("VGT_GS_OUT_PRIM_TYPE {} is not supported", strip);
    ir::Modes& modes = l.program.modes;
    modes.input_primitive = input_primitive(l.shader);
    modes.output_primitive = std::array{Primitive::points, Primitive::lines, Primitive::triangles}[strip];
    modes.output_vertices = field(registers[Register::gs_vertices], 0, 11);
    if (registers[Register::gs_instances] & 1)
        modes.invocations = std::max(field(registers[Register::gs_instances], 2, 7), 1U);
    const uint32_t streams = l.tables.stream_out.count_streams();
    modes.has_streams = streams > 1;
    l.cuts =
        l.program.add(ir::Resource{.kind = ir::ResourceKind::scratch, .size = 4 * streams * modes.output_vertices});
    for (uint32_t counter = variable::copied; counter < variable::first_own_bit; ++counter) l.set(counter, l.b.u32(0));
}

void lift_message(Lifter& l) {
    Builder& b = l.b;
    const Message message(*l.in);
    if (message.type == Message::interrupt) return;  // it tells the driver, which is not there
    if (l.shader.stage != Stage::geometry || l.shader.is_in_copy_shader(l.in->offset) ||
        message.type - Message::geometry > 1)
        l.refuse("this stage has no such message");
    const uint32_t counter = variable::first_emitted + message.stream;
    const Ref old = l.get(counter, Type::b32);
    const Ref is_on = l.own_bit(operand::exec);
    Ref next = old;
    if (message.emits) {
        const Ref count = old & ~cut_bit;
        const Ref has_room = count.ult(l.program.modes.output_vertices);
        b.set_guard(is_on & has_room);
        if (has_strips(l) && message.stream < l.tables.stream_out.count_streams()) {
            const Ref place = place_of_cut(l, b.u32(message.stream), count);
            const Ref cut = old & cut_bit;
            ir::store(b, b.descriptor(l.cuts), place, cut);
        }
        b.set_guard(ir::yes);
        next = has_room.select(count + 1, old);
    }
    if (message.cuts) next = next | cut_bit;
    l.set(counter, is_on.select(next, old));
}

void lift_copy_loop(Lifter& l, Flow::Role role) {
    if (role == Flow::Role::next_vertex) l.b.branch_on(Copied(l).is_there);
    if (role == Flow::Role::before_copy) start_copy(l);
    if (role != Flow::Role::after_copy) return;
    on_stream(l, Op::EmitVertex, Copied(l).stream, l.b.boolean(true));
    l.set(variable::copied, l.get(variable::copied, Type::b32) + 1);
}

bool lift_in_copy_shader(Lifter& l) {
    switch (l.in->row().family) {
        case Family::scalar_load:
            for (uint32_t i = 0; i < l.in->row().result_words; ++i)
                l.write(l.in->result + i, guest_value(l.b, Guest::copy_data, {}));
            return true;
        case Family::buffer:
        case Family::formatted: access_in_copy_shader(l); return true;
        default: return false;
    }
}

}  // namespace dragoman::gcn
