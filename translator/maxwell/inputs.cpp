// Reading attributes.
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {

using namespace ir;

Ref Lifter::read_attribute(uint32_t word, Ref vertex) {
    const Stage stage = shader.stage;
    if (word == attribute::vertex_id || word == attribute::instance_id) {
        require_stage(stage == Stage::vertex);
        if (word == attribute::vertex_id) return b.input(Builtin::VertexIndex);
        const Ref index = b.input(Builtin::InstanceIndex);
        return index - b.input(Builtin::BaseInstance);
    }
    if (word - attribute::tess_coordinate < 2) {
        require_stage(stage == Stage::tess_eval);
        return b.input(Builtin::TessCoord)[word % 4];
    }
    if (word == attribute::layer || word == attribute::viewport) require_stage(stage == Stage::fragment);
    if (word == attribute::point_size) require_stage(stage != Stage::fragment);
    require_stage(attribute::has_location(word) || stage != Stage::vertex);
    if (is_unwritten(word)) return default_attribute(word);
    const Home home = home_of(word, false, false);
    return b.input(home.varying, program.varyings[home.varying].vertices ? vertex : Value{},
                   home.element)[home.component];
}

Ref Lifter::each_attribute(Ref address, bool output, bool patch, const std::function<Ref(uint32_t)>& visit) {
    if (const auto known = address.constant()) {
        if (*known >= 4 * attribute::end) refuse("there is no attribute at {:#x}", *known);
        return visit(static_cast<uint32_t>(*known / 4));
    }
    const std::bitset<attribute::end> in_use = attributes_in_use(output, patch);
    // Taking the constant off again shows which bits the index can have.
    const Inst sum = program[address];
    const uint32_t base = sum.op == Op::IAdd && program.is(sum.args[1], Op::Const)
                              ? static_cast<uint32_t>(program[sum.args[1]].constant())
                              : 0;
    const Ref index = address - base;
    const Ref guard = b.guard();
    Ref value = zero;
    for (uint32_t word = 0; word < attribute::end; ++word) {
        const Ref chosen = in_use[word] ? index.eq(4 * word - base) : b.boolean(false);
        if (chosen == no) continue;
        b.set_guard(guard & chosen);
        const Ref found = visit(word);
        b.set_guard(guard);
        if (found) value = chosen.select(found, value);
    }
    return value;
}

void Lifter::load_attribute() {
    require_stage(shader.stage < Stage::fragment);
    const bool patch = bit(31);
    const bool of_outputs = bit(32) && shader.stage != Stage::tess_eval;
    require_stage(!patch || shader.stage == (of_outputs ? Stage::tess_control : Stage::tess_eval));
    const Ref address = reg(8) + at.attribute_offset();
    const Ref vertex = reg(39);
    for (uint32_t i = 0; i <= bits(47, 2); ++i)
        put(bits(0, 8) + i, each_attribute(address + 4 * i, of_outputs, patch, [&](uint32_t word) {
                if (of_outputs) return read_output(word, vertex);
                if (!patch) return read_attribute(word, vertex);
                const Home home = home_of(word, false, true);
                return b.input(home.varying, {}, home.element)[home.component];
            }));
}

// A physical address is the attribute's own here, and a vertex's handle its number.
void Lifter::attribute_address() {
    result(reg(8) + at.attribute_offset());
    set_predicate(44, yes);
}

void Lifter::vertex_handle() {
    if (bits(31, 4) != 0 || bits(47, 2) != 0)
        refuse("it reads the hardware's stage buffer, whose layout the host does not have");
    result(reg(8));
}

// For a value that is linear on the screen: what it is at an offset from where it was taken.
Ref Lifter::moved_by(Ref value, Value offset) {
    const Ref centre = value;
    for (uint32_t axis = 0; offset && axis < 2; ++axis)
        value = b(Op::FFma, {b.emit(Op::Derivative, Type::b32, {centre}, 2 | axis), b.ref(offset)[axis], value},
                  flag::relaxed);
    return value;
}

// What the hardware interpolates at 0x7c.
Ref Lifter::inverse_w(Value offset) { return moved_by(b.input(Builtin::FragCoord)[3], offset); }

// The hardware gives value / w, which the code multiplies by w. The host has done both.
Ref Lifter::without_perspective(Ref value, Ref inverse, Ref factor, bool is_final) {
    const Inst& inst = program[factor];
    const bool is_reciprocal = inst.op == Op::FDiv && program.constant(inst.args[0]) == 0x3f800000;
    if (is_reciprocal && program.resolve(inst.args[1]) == inverse) return value;
    // In a loop, the factor is still a phi.
    if (!is_final && inst.op != Op::Const) {
        has_placeholders = true;
        return b.emit(Op::GuestValue, Type::b32, {value, inverse, factor}, perspective);
    }
    const Ref divided = b(Op::FMul, {value, inverse}, flag::flush);
    return factor.constant() == 0x3f800000 ? divided : b(Op::FMul, {divided, factor}, flag::flush);
}

// An input that has a Location, or is a distance, as the host interpolates it.
Ref Lifter::at_place(uint32_t word, bool at_centroid, Value offset) {
    const Interpolated mode = shader.interpolation(word);
    if (mode == Interpolated::unused || is_unwritten(word)) return default_attribute(word);
    if (mode == Interpolated::flat || !(at_centroid || offset)) return read_attribute(word, {});
    const Home home = home_of(word, false, false);
    const Type type = program.varyings[home.varying].type;
    return (offset ? b.emit(Op::AtOffset, type, {home.element, offset}, home.varying)
                   : b.emit(Op::AtCentroid, type, {home.element}, home.varying))[home.component];
}

Ref Lifter::interpolated(uint32_t word) {
    enum Where : uint32_t { usual, centroid, at_offset };
    enum How : uint32_t { pass, multiply, constant, by_shade_model };
    const uint32_t where = bits(52, 2);
    const uint32_t how = bits(54, 2);
    Value offset;
    if (where == at_offset && (reg(39) != zero || shader.modes.per_sample)) {
        // In 4096ths of a pixel. Code may keep other data above the 12 bits of each half.
        const Ref packed = reg(39);
        const auto part = [&](uint32_t first) {
            return b(Op::FMul, {b(Op::SToF, {packed.field(first, 12, true)}), b.f32(1.0F / 4096)}, flag::relaxed);
        };
        offset = b.vector({part(0), part(16)});
    }
    const bool multiplies = how == multiply || how == by_shade_model;
    const Ref factor = multiplies ? reg(20) : b.f32(1);
    const auto multiplied_by_factor = [&](Ref value) {
        return multiplies ? b(Op::FMul, {value, factor}, flag::flush) : value;
    };

    if (word == attribute::front_face) return b.input(Builtin::FrontFacing).select(~0U, 0);
    if (word - attribute::point_coordinate < 2) return moved_by(b.input(Builtin::PointCoord)[word % 4], offset);
    if (attribute::is_position(word)) {
        const Ref centre = read_attribute(word, {});
        const bool is_place = offset && word % 4 < 2;
        return multiplied_by_factor(is_place ? b(Op::FAdd, {centre, b.ref(offset)[word % 4]})
                                             : moved_by(centre, offset));
    }
    if (!attribute::has_location(word) && !attribute::is_distance(word)) return read_attribute(word, {});

    Ref value = at_place(word, where == centroid, offset);
    if (shader.is_two_sided && word >= attribute::colour && word < attribute::back_colour) {
        const Ref back = at_place(word - attribute::colour + attribute::back_colour, where == centroid, offset);
        value = b.input(Builtin::FrontFacing).select(value, back);
    }
    const Interpolated mode = how == by_shade_model ? shader.interpolation(word) : shader.header.interpolation(word);
    if (mode == Interpolated::perspective && how != constant)
        return without_perspective(value, inverse_w(offset), factor, false);
    // A flat value may be an integer, and the multiplier is for the perspective that it does not have.
    return mode == Interpolated::linear ? multiplied_by_factor(value) : value;
}

void Lifter::interpolate() {
    require_stage(shader.stage == Stage::fragment);
    const Ref address = bit(38) ? reg(8) : b.u32(bits(28, 10));
    float_result(each_attribute(address, false, false, [&](uint32_t word) { return interpolated(word); }), bit(51),
                 false);
}

void Lifter::load_pixel() {
    require_stage(shader.stage == Stage::fragment);
    const auto coverage = [&] { return b.input(program.builtin(Builtin::SampleMask), {}, zero); };
    const Ref sample = reg(8) + at.signed_bits(20, 8);
    Ref truth = b.boolean(true);
    switch (bits(31, 3)) {
        case 1: result(coverage()); break;
        case 2:
            truth = (coverage() >> sample & 1).ne(0);
            result(truth.select(~0U, 0));
            break;
        case 5:
            // Without per-sample invocation, an invocation has no sample of its own.
            truth = b.boolean(shader.modes.per_sample);
            result(shader.modes.per_sample ? b.input(Builtin::SampleId) : zero);
            break;
        default: refuse("Vulkan does not show a shader the number or the positions of the samples");
    }
    set_predicate(45, truth);
}

}  // namespace dragoman::maxwell
