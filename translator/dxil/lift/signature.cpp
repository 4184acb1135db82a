// Reads and writes signature elements.
#include <algorithm>

#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {

using ir::Builtin;

// The operands of all these operations begin with the element, the row and the column.
const Signatures::Port& Signatures::port(Side side) const {
    const std::vector<Port>& ports = ports_[static_cast<size_t>(side)];
    const uint32_t id = l_.literal(0);
    if (id >= ports.size()) fail("the signature has no element {}", id);
    if (ports[id].varying == none && ports[id].element->start_row == none)
        fail("the element {} has no place in its signature", printable(ports[id].element->semantic));
    l_.literal(2, ports[id].element->columns - 1);
    return ports[id];
}

Ref Signatures::row(const Port& of) const {
    if (of.element->rows == 1) return l_.b.u32(0);
    const Ref index = l_.word(1);
    if (index.constant() >= of.element->rows) fail("the element has no such row");
    return index;
}

// `where` is an operation's own operand: the sample or the offset.
Ref Signatures::read(const Port& from, Op op, ir::Value vertex, Ref index, uint32_t column, ir::Value where) {
    ir::Builder& b = l_.b;
    if (from.is_split) {
        Ref chosen;
        for (uint32_t each = 0; each < from.element->rows; ++each) {
            if (index.constant().value_or(each) != each) continue;
            const Ref value = read({from.element, from.varying + each}, op, vertex, index, column, where);
            chosen = chosen ? index.eq(each).select(value, chosen) : value;
        }
        return chosen;
    }
    const ir::Varying& varying = b.program.varyings[from.varying];
    const Builtin builtin = varying.builtin;
    const ir::Type type = varying.type;
    if (varying.vertices == 0) vertex = {};
    const ir::Value element = from.first != none      ? index * from.element->columns + (from.first + column)
                              : varying.elements != 0 ? index
                                                      : ir::Value{};
    const Ref whole = op == Op::AtCentroid ? b.emit(op, type, {element}, from.varying)
                      : where              ? b.emit(op, type, {element, where}, from.varying)
                                           : b.emit(op, type, {vertex, element}, from.varying);
    const bool is_moved = builtin == Builtin::FragCoord && l_.position_at_centroid;
    const Ref value = (is_moved ? b.ref(l_.position_at_centroid) : whole)[column];
    switch (builtin) {
        case Builtin::VertexIndex: return value - b.input(Builtin::BaseVertex);
        case Builtin::InstanceIndex: return value - b.input(Builtin::BaseInstance);
        case Builtin::FragCoord: return column == 3 ? b(Op::FDiv, {b.f32(1), value}, ir::flag::relaxed) : value;
        default: return value.resize(b32);
    }
}

void Signatures::load(Side side, ir::Value vertex) {
    const Port& from = port(side);
    if (is_output(side)) flush();
    if (!vertex) vertex = l_.b.u32(0);
    const Ref value = read(from, is_output(side) ? Op::LoadOutput : Op::LoadInput, vertex, row(from), l_.literal(2));
    l_.give(l_.narrow(value, l_.result_type()));
}

void Signatures::interpolate() {
    ir::Builder& b = l_.b;
    const Port& from = port(Side::input);
    const ir::Varying& varying = b.program.varyings[from.varying];
    if (varying.interpolation == ir::Interpolation::flat || varying.number != Number::floating || varying.vertices != 0)
        return load(Side::input, {});
    if (varying.builtin == Builtin::FragCoord) fail("Vulkan cannot evaluate the position at another place");
    Op op = Op::AtCentroid;
    ir::Value where;
    if (l_.opcode == Opcode::EvalSampleIndex) {
        op = Op::AtSample;
        where = l_.word(3);
    } else if (l_.opcode == Opcode::EvalSnapped) {
        const auto offset = [&](size_t index) {
            return b(Op::FMul, {b(Op::SToF, {l_.word(index).field(0, 4, true)}), b.f32(1.0F / 16)}, ir::flag::relaxed);
        };
        op = Op::AtOffset;
        where = b.vector({offset(3), offset(4)});
    }
    l_.give(l_.narrow(read(from, op, {}, row(from), l_.literal(2), where), l_.result_type()));
}

void Signatures::store(Side side, ir::Value vertex) {
    const Port& to = port(side);
    if (to.varying == none || !l_.given(3)) return;
    const Ref index = row(to);
    if (pending_.port != &to || pending_.vertex != vertex || pending_.row != index) {
        flush();
        pending_ = {&to, vertex, index};
    }
    Ref value = l_.widen(l_.arg(3), l_.module.type_of(l_.operands[3]), number_of(to.element->type) == Number::sint);
    const Builtin builtin = l_.b.program.varyings[to.varying].builtin;
    if ((builtin == Builtin::TessLevelOuter || builtin == Builtin::TessLevelInner) && l_.entry.max_tess_factor < 64) {
        const Ref most = l_.b.f32(l_.entry.max_tess_factor);
        value = l_.b.fcmp(ir::greater, value, most).select(most, value);
    }
    pending_.columns[l_.literal(2)] = value;
}

void Signatures::write(uint32_t varying, ir::Value vertex, ir::Value element, std::span<const ir::Value> columns) {
    ir::Builder& b = l_.b;
    const ir::Type type = b.program.varyings[varying].type;
    columns = columns.first(ir::components(type));
    if (std::ranges::count(columns, ir::Value{}) == 0)
        return b.output(varying, type == b1 ? b.ref(columns[0]).ne(0) : b.vector(columns), vertex, element);
    for (uint32_t column = 0; column < columns.size(); ++column)
        if (columns[column]) b.output(varying, columns[column], vertex, element, b.u32(column));
}

void Signatures::write_pending() {
    ir::Builder& b = l_.b;
    const auto [to, vertex, index, columns] = std::exchange(pending_, {});
    if (to->is_split) {
        for (uint32_t each = 0; each < to->element->rows; ++each) {
            b.set_guard(index.eq(each));
            write(to->varying + each, vertex, {}, columns);
            b.set_guard(ir::yes);
        }
    } else if (to->first == none) {
        write(to->varying, vertex, to->element->rows > 1 ? index : Ref{}, columns);
    } else {
        for (uint32_t column = 0; column < columns.size(); ++column)
            if (columns[column])
                b.output(to->varying, columns[column], vertex, index * to->element->columns + (to->first + column));
    }
    for (const Mirror& mirror : to->mirrors) {
        b.set_guard(index.eq(mirror.row));
        write(mirror.varying, vertex, {}, std::span(columns).subspan(mirror.first));
        b.set_guard(ir::yes);
    }
}

void Signatures::pass_through() {
    const Ref point = l_.b.input(Builtin::InvocationId);
    const auto& [inputs, outputs, patch] = ports_;
    for (size_t id = 0; id < outputs.size(); ++id) {
        const Element& element = *outputs[id].element;
        if (id >= inputs.size() || inputs[id].element->rows != element.rows ||
            inputs[id].element->columns != element.columns || inputs[id].varying == none || outputs[id].varying == none)
            fail("a hull shader without a function for its control points must have outputs like its inputs");
        for (uint32_t index = 0; index < element.rows; ++index) {
            pending_ = {&outputs[id], point, l_.b.u32(index)};
            for (uint32_t column = 0; column < element.columns; ++column)
                pending_.columns[column] = read(inputs[id], Op::LoadInput, point, pending_.row, column);
            flush();
        }
    }
}

void Signatures::lift() {
    const bool is_hull = l_.entry.kind == ShaderKind::hull;
    switch (l_.opcode) {
        case Opcode::LoadInput: return load(Side::input, l_.given(3) ? l_.word(3) : ir::Value{});
        case Opcode::LoadOutputControlPoint: return load(is_hull ? Side::output : Side::input, l_.word(3));
        case Opcode::LoadPatchConstant: return load(Side::patch, {});
        case Opcode::AttributeAtVertex:
            return load(Side::input,
                        l_.module.type_of(l_.operands[3]).bits == 8 ? l_.b.u32(l_.literal(3, 2)) : l_.word(3));
        case Opcode::StoreOutput: return store(Side::output, is_hull ? l_.b.input(Builtin::InvocationId) : ir::Value{});
        case Opcode::StorePatchConstant: return store(Side::patch, {});
        case Opcode::StoreVertexOutput: return store(Side::output, l_.word(4));
        case Opcode::StorePrimitiveOutput: return store(Side::patch, l_.word(4));
        default: return interpolate();
    }
}

}  // namespace dragoman::dxil
