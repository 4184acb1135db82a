#include "gcn/lift/attributes.hpp"

namespace dragoman::gcn {
namespace {

using ir::Interpolation;

constexpr std::string_view foreign_weights = "I and J are not the hardware's, nor an offset from them";

bool is_attribute(Ref value) {
    return is(value, Guest::flat) || is(value, Guest::slope) || is(value, Guest::partial) ||
           is(value, Guest::interpolated);
}

// The I of the v_interp_p1_f32 that a v_interp_p2_f32 completes. None if it adds to something else.
Ref i_of(Ref interpolated) {
    Builder& b = *interpolated.builder;
    const Ref partial = b.ref(b.program.resolve(arg(interpolated, 0)));
    return is(partial, Guest::partial) && detail(partial) == detail(interpolated) ? arg(partial, 0) : Ref{};
}

}  // namespace

Ref Attributes::placeholder(Builder& b, Guest kind, std::initializer_list<Value> operands, uint32_t which) {
    has_placeholders_ = true;
    return guest_value(b, kind, operands, which);
}

Ref Attributes::fixed(Builder& b, uint32_t which) {
    const uint32_t channel = which % 4;
    if (is_point_coordinate(which)) return channel < 2 ? Ref{} : b.f32(channel == 3 ? 1 : 0);
    if (is_passed_through(which)) return {};
    if (field(control(which), 5, 1)) return b.f32(static_cast<float>(field(default_ones(which), channel, 1)));
    return field(control(which), 10, 1) ? at_first_vertex(b, which) : Ref{};
}

Ref Attributes::slope(Builder& b, uint32_t which, bool along_j) {
    if (is_point_coordinate(which)) fail("Vulkan has no vertices for a point's own coordinates");
    return placeholder(b, Guest::slope, {}, which + (along_j ? channels : 0));
}

void Attributes::note_obstacle(Ref value, std::string_view what) {
    if (!obstacle_) obstacle_ = Obstacle{inst_of(value).origin, what};
}

void Attributes::note(Ref value, Qualifier qualifier) {
    Location& location = location_of(detail(value));
    location.is_split |= std::exchange(location.qualifier, qualifier).value_or(qualifier) != qualifier;
    const Interpolation way = qualifier.interpolation;
    if (std::exchange(location.interpolations[detail(value) % 4], way).value_or(way) != way)
        note_obstacle(value, "one channel of an attribute is interpolated in two ways");
}

// Notes what an instruction asks of the attributes.
void Attributes::survey(Ref value) {
    if (!is_attribute(value)) return;
    const uint32_t which = detail(value) % channels;
    if (is_point_coordinate(which)) return;
    if (is(value, Guest::flat)) return note(value, {Interpolation::flat});
    location_of(which).is_sloped = true;
    if (is(value, Guest::slope) || is_passed_through(which))
        return note_obstacle(value, "the code reads an attribute at each vertex");
    if (!is(value, Guest::interpolated)) return;
    const Ref i = i_of(value);
    if (!i) return note_obstacle(value, "the result does not hold what v_interp_p1_f32 gave for this attribute");
    if (!can_substitute(i, arg(value, 1), [&](Qualifier qualifier) { note(value, qualifier); }))
        note_obstacle(value, foreign_weights);
}

Ref Attributes::input(Builder& b, uint32_t which, Qualifier qualifier) {
    const uint32_t channel = which % 4;
    if (is_point_coordinate(which)) return b.input(ir::Builtin::PointCoord)[channel];
    Location& location = location_of(which);
    auto& id = location.varyings[location.is_split ? channel : 0];
    if (!id)
        id = b.program.add(ir::Varying{.location = field(control(which), 0, 5),
                                       .component = location.is_split ? channel : 0,
                                       .type = ir::vector_of(Type::b32, location.is_split ? 1 : 4),
                                       .interpolation = qualifier.interpolation,
                                       .sampling = location.is_split ? ir::Sampling::centre : qualifier.sampling,
                                       .default_ones = default_ones(which)});
    const ir::Varying varying = b.program.varyings[*id];
    if (Qualifier{varying.interpolation, varying.sampling} == qualifier) return b.input(*id)[channel];
    if (varying.interpolation != qualifier.interpolation || !location.is_split)
        fail_at(b.origin, "one channel of an attribute is interpolated in two ways");
    if (qualifier.sampling == ir::Sampling::centroid) return b.emit(Op::AtCentroid, Type::b32, {Value{}}, *id);
    return b.emit(Op::AtSample, Type::b32, {Value{}, b.input(ir::Builtin::SampleId)}, *id);
}

Ref Attributes::by_qualifier(Ref value) {
    Builder& b = *value.builder;
    if (is(value, Guest::flat)) return input(b, detail(value), {Interpolation::flat});
    if (!is(value, Guest::interpolated)) return value;
    const Ref i = i_of(value);
    const Ref result =
        i ? substitute(i, arg(value, 1), [&](Qualifier qualifier) { return input(b, detail(value), qualifier); }) : i;
    if (!result) fail_at(b.origin, "{}", foreign_weights);
    return result;
}

// P0, P10 or P20.
Ref Attributes::parameter(Builder& b, uint32_t which, uint32_t vertex) {
    auto& id = location_of(which).varyings[0];
    if (!id)
        id = b.program.add(ir::Varying{.location = field(control(which), 0, 5),
                                       .type = ir::vector_of(Type::b32, 4),
                                       .vertices = 3,
                                       .default_ones = default_ones(which)});
    const Ref own = b.input(*id, b.u32(vertex))[which % 4];
    if (vertex == 0 || is_passed_through(which)) return own;
    return b(Op::FSub, {own, b.input(*id, b.u32(0))[which % 4]}, ir::flag::any_denormals);
}

// The host may not reorder these sums, or it could weigh each vertex again.
Ref Attributes::by_hand(Ref value) {
    Builder& b = *value.builder;
    const uint32_t which = detail(value) % channels;
    if (is_point_coordinate(which) || !location_of(which).is_sloped) return by_qualifier(value);
    if (is(value, Guest::flat)) return parameter(b, which, 0);
    if (is(value, Guest::slope)) return parameter(b, which, 1 + detail(value) / channels);
    if (is(value, Guest::partial))
        return b(Op::FFma, {arg(value, 0), parameter(b, which, 1), parameter(b, which, 0)}, ir::flag::any_denormals);
    return b(Op::FFma, {arg(value, 1), parameter(b, which, 2), arg(value, 0)}, ir::flag::any_denormals);
}

void Attributes::lower(Builder& b, const Host& host) {
    if (!has_placeholders_) return;
    const ir::Program& program = b.program;
    const auto is_partial = [&](Value operand) { return is(program[program.resolve(operand)], Guest::partial); };
    for (const BlockId block : program.order)
        for (const Value value : program.each(program.blocks[block].body)) {
            const ir::Inst& inst = program[value];
            // A select may only be what a write under EXEC leaves of the register.
            if (inst.op != Op::Select && !is(inst, Guest::interpolated) &&
                std::ranges::any_of(program.operands(inst), is_partial))
                note_obstacle(b.ref(value), "the code computes with half an interpolation");
            if (inst.op == Op::GuestValue) survey(b.ref(value));
        }
    const bool has_barycentrics = host.has(Feature::fragmentShaderBarycentric);
    if (obstacle_ && !has_barycentrics)
        fail_at(obstacle_->origin, "{}, so it needs fragmentShaderBarycentric, which the device lacks",
                obstacle_->what);
    const bool is_by_hand = has_barycentrics && (obstacle_ || !host.has(Trait::interpolates_differences));
    b.replace_all({Op::GuestValue}, [&](Value given) -> Value {
        const Ref value = b.ref(given);
        return !is_attribute(value) ? value : is_by_hand ? by_hand(value) : by_qualifier(value);
    });
}

}  // namespace dragoman::gcn
