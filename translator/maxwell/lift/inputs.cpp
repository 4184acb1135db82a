#include "maxwell/lift/inputs.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

bool is_reciprocal_of(const Program& program, Value factor, Value inverse) {
    const Inst& inst = program[factor];
    return inst.op == Op::FDiv && program.constant(inst.args[0]) == 0x3f800000 &&
           program.resolve(inst.args[1]) == inverse;
}

Ref multiplied_out(Ref value, Ref inverse, Ref factor) {
    Builder& b = *value.builder;
    if (is_reciprocal_of(b.program, factor, inverse)) return value;
    const Ref divided = b(Op::FMul, {value, inverse}, flag::flush);
    return factor.constant() == 0x3f800000 ? divided : b(Op::FMul, {divided, factor}, flag::flush);
}

}  // namespace

Ref Inputs::read(uint32_t word, Ref vertex) {
    const Stage stage = shader.stage;
    if (word == attribute::vertex_id || word == attribute::instance_id) {
        varyings.require_stage(stage == Stage::vertex);
        if (word == attribute::vertex_id) return b.input(Builtin::VertexIndex);
        const Ref index = b.input(Builtin::InstanceIndex);
        return index - b.input(Builtin::BaseInstance);
    }
    if (word - attribute::tess_coordinate < 2) {
        varyings.require_stage(stage == Stage::tess_eval);
        return b.input(Builtin::TessCoord)[word % 4];
    }
    if (word == attribute::layer || word == attribute::viewport) varyings.require_stage(stage == Stage::fragment);
    if (word == attribute::point_size) varyings.require_stage(stage != Stage::fragment);
    varyings.require_stage(attribute::has_location(word) || stage != Stage::vertex);
    if (varyings.is_unwritten(word)) return varyings.default_attribute(word);
    const Varyings::Home home = varyings.home_of(word, false, false);
    return b.input(home.varying, b.program.varyings[home.varying].vertices ? vertex : Value{},
                   home.element)[home.component];
}

Ref Inputs::read_patch(uint32_t word) {
    const Varyings::Home home = varyings.home_of(word, false, true);
    return b.input(home.varying, {}, home.element)[home.component];
}

// For a value that is linear on the screen: what it is at an offset from where it was taken.
Ref Inputs::moved_by(Ref value, Value offset) {
    const Ref centre = value;
    for (uint32_t axis = 0; offset && axis < 2; ++axis)
        value = b(Op::FFma, {b.emit(Op::Derivative, Type::b32, {centre}, 2 | axis), b.ref(offset)[axis], value},
                  flag::relaxed);
    return value;
}

// The hardware gives value / w, which the code multiplies by w. The host has done both.
Ref Inputs::without_perspective(Ref value, Ref inverse, Ref factor) {
    if (factor.constant() || is_reciprocal_of(b.program, factor, inverse))
        return multiplied_out(value, inverse, factor);
    // In a loop, the factor may still be a phi.
    has_placeholders_ = true;
    return guest_value(b, Guest::perspective, Type::b32, {value, inverse, factor});
}

Ref Inputs::lower_perspective(Builder& b, const Inst& placeholder) {
    return multiplied_out(b.ref(placeholder.args[0]), b.ref(placeholder.args[1]), b.ref(placeholder.args[2]));
}

// An input that has a Location, or is a distance, as the host interpolates it.
Ref Inputs::at_place(uint32_t word, bool at_centroid, Value offset) {
    const Interpolated mode = shader.interpolation(word);
    if (mode == Interpolated::unused || varyings.is_unwritten(word)) return varyings.default_attribute(word);
    if (mode == Interpolated::flat || !(at_centroid || offset)) return read(word, {});
    const Varyings::Home home = varyings.home_of(word, false, false);
    const Type type = b.program.varyings[home.varying].type;
    return (offset ? b.emit(Op::AtOffset, type, {home.element, offset}, home.varying)
                   : b.emit(Op::AtCentroid, type, {home.element}, home.varying))[home.component];
}

Ref Inputs::interpolated(uint32_t word, const op::IPA& in, Ref factor, Value offset) {
    const auto multiplied_by_factor = [&](Ref value) {
        return factor ? b(Op::FMul, {value, factor}, flag::flush) : value;
    };
    if (word == attribute::front_face) return b.input(Builtin::FrontFacing).select(~0U, 0);
    if (word - attribute::point_coordinate < 2) return moved_by(b.input(Builtin::PointCoord)[word % 4], offset);
    if (attribute::is_position(word)) {
        const Ref centre = read(word, {});
        const bool is_place = offset && word % 4 < 2;
        return multiplied_by_factor(is_place ? b(Op::FAdd, {centre, b.ref(offset)[word % 4]})
                                             : moved_by(centre, offset));
    }
    if (!attribute::has_location(word) && !attribute::is_distance(word)) return read(word, {});

    Ref value = at_place(word, in.where == op::IPA::centroid, offset);
    if (shader.is_two_sided && word >= attribute::colour && word < attribute::back_colour) {
        const Ref back =
            at_place(word - attribute::colour + attribute::back_colour, in.where == op::IPA::centroid, offset);
        value = b.input(Builtin::FrontFacing).select(value, back);
    }
    const Interpolated mode =
        in.how == op::IPA::by_shade_model ? shader.interpolation(word) : shader.header.interpolation(word);
    if (mode == Interpolated::perspective && in.how != op::IPA::constant) {
        const Ref inverse_w = moved_by(b.input(Builtin::FragCoord)[3], offset);
        return without_perspective(value, inverse_w, factor ? factor : b.f32(1));
    }
    // A flat value may be an integer, and the multiplier is for the perspective that it does not have.
    return mode == Interpolated::linear ? multiplied_by_factor(value) : value;
}

}  // namespace dragoman::maxwell
