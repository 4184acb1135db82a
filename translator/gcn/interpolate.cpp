// A pixel shader's attributes. The guest computes P0 + I * P10 + J * P20; the host interpolates by itself, so the way
// that I and J were made has to become a qualifier.
#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

using ir::Interpolation;

class Attribute {
public:
    explicit Attribute(Lifter& lifter)
        : l(lifter),
          b(lifter.b),
          channel(field(l.in->bits, 8, 2)),
          control(l.shader.registers[Register::input_cntl + field(l.in->bits, 10, 5)]) {
        if (l.shader.stage != Stage::fragment || l.in->bit(15))
            l.refuse("only a pixel shader has attributes, and 32 of them");
    }

    // If it is the same all over the primitive.
    Ref fixed();
    Ref input(Interpolation interpolation, ir::Sampling sampling = ir::Sampling::centre);
    Ref at(Ref i, Ref j);

private:
    // The attribute is affine in I and J. So what is done to both alike can be done to it, as long as the weights of
    // the points add up to 1; a difference of points has the weight 0.
    struct Term {
        Ref value;
        int weight = 0;
    };
    Term substitute(Value i, Value j, unsigned depth);
    Term substitute_phi(Value i, Value j, unsigned depth);
    bool is_point_coordinate() const { return field(control, 17, 1); }

    Lifter& l;
    ir::Builder& b;
    uint32_t channel;
    uint32_t control;
    uint32_t steps = 512;
};

Ref Attribute::fixed() {
    if (is_point_coordinate()) return channel < 2 ? Ref{} : b.f32(channel == 3 ? 1 : 0);
    if (field(control, 5, 1)) return b.f32(static_cast<float>(field(control, channel == 3 ? 8 : 9, 1)));
    return field(control, 10, 1) ? input(Interpolation::flat) : Ref{};
}

Ref Attribute::input(Interpolation interpolation, ir::Sampling sampling) {
    if (is_point_coordinate()) return b.input(ir::Builtin::PointCoord)[channel];
    const uint32_t location = field(control, 0, 5);
    const bool is_split = field(l.plan.split_locations, location, 1);
    auto& id = l.inputs[5 * location + (is_split ? 1 + channel : 0)];
    if (!id)
        id = l.program.add(ir::Varying{.location = location,
                                       .component = is_split ? channel : 0,
                                       .type = ir::vector_of(Type::b32, is_split ? 1 : 4),
                                       .interpolation = interpolation,
                                       .sampling = is_split ? ir::Sampling::centre : sampling});
    const ir::Varying varying = l.program.varyings[*id];
    if (varying.interpolation == interpolation && varying.sampling == sampling) return b.input(*id)[channel];
    if (!is_split) {
        l.plan.split_locations |= 1U << location;
        throw Lifter::Again{};
    }
    if (varying.interpolation != interpolation) l.refuse("one channel of an attribute is interpolated in two ways");
    if (sampling == ir::Sampling::centroid) return b.emit(Op::AtCentroid, Type::b32, {Value{}}, *id);
    return b.emit(Op::AtSample, Type::b32, {Value{}, b.input(ir::Builtin::SampleId)}, *id);
}

Attribute::Term Attribute::substitute_phi(Value i, Value j, unsigned depth) {
    const BlockId here = b.block();
    const BlockId block = l.program[i].block;
    if (l.program[j].block != block || l.flow.blocks[block].is_header) return {};
    const Ref phi = b.phi(Type::b32, block);
    for (size_t edge = 0; edge < l.program[phi].count; ++edge) {
        b.move_to(l.program.blocks[block].predecessors[edge]);
        const Term term = substitute(l.arg(i, edge), l.arg(j, edge), depth);
        b.move_to(here);
        if (!term.value || term.weight != 1) return {};
        l.program.operands(l.program[phi])[edge] = term.value;
    }
    return {phi, 1};
}

Attribute::Term Attribute::substitute(Value i, Value j, unsigned depth) {
    const ir::Inst first = l.program[i];
    const ir::Inst second = l.program[j];
    if (first.op != second.op || ++depth > 32 || steps == 0) return {};
    --steps;
    if (l.is(i, Guest::barycentric) && l.is(j, Guest::barycentric)) {
        constexpr std::array samplings{ir::Sampling::sample, ir::Sampling::centre, ir::Sampling::centroid};
        const uint32_t bit = l.detail(i) / 4;
        if (l.detail(i) % 4 != 0 || l.detail(j) != l.detail(i) + 1 || bit % 4 == 3) return {};
        return {input(bit < 4 ? Interpolation::smooth : Interpolation::linear, samplings[bit % 4]), 1};
    }
    const auto part = [&](size_t of_i, size_t of_j) { return substitute(first.args[of_i], second.args[of_j], depth); };
    const auto same = [&](std::initializer_list<Value> args) {
        return b.emit(first.op, Type::b32, args, first.imm, first.flags);
    };
    switch (first.op) {
        case Op::Undef: return {b.ref(i), 1};
        case Op::Phi: return substitute_phi(i, j, depth);
        case Op::Select: {
            const Term x = first.args[0] == second.args[0] ? part(1, 1) : Term{};
            const Term y = x.value ? part(2, 2) : x;
            return y.value && x.weight == y.weight ? Term{same({first.args[0], x.value, y.value}), x.weight} : Term{};
        }
        case Op::FAdd:
        case Op::FSub:
            for (size_t crossed = 0; crossed < (first.op == Op::FAdd ? 2U : 1U); ++crossed) {
                const Term x = part(0, crossed);
                const Term y = x.value ? part(1, 1 - crossed) : x;
                if (y.value)
                    return {same({x.value, y.value}), first.op == Op::FAdd ? x.weight + y.weight : x.weight - y.weight};
            }
            return {};
        case Op::FMul:
            for (size_t pair = 0; pair < 4; ++pair) {
                const Value factor = first.args[pair / 2];
                const Term x = factor == second.args[pair % 2] ? part(1 - pair / 2, 1 - pair % 2) : Term{};
                if (x.value && x.weight == 0) return {same({x.value, factor}), 0};
            }
            return {};
        default: {
            if (first.imm != second.imm || (first.op != Op::Derivative && !l.is(i, Guest::quad))) return {};
            const Term x = part(0, 0);
            return x.value ? Term{same({x.value}), first.op == Op::Derivative ? 0 : x.weight} : x;
        }
    }
}

Ref Attribute::at(Ref i, Ref j) {
    if (const Ref value = fixed()) return value;
    const Term term = substitute(i, j, 0);
    if (!term.value || term.weight != 1) l.refuse("I and J are not the hardware's, nor an offset from them");
    return term.value;
}

}  // namespace

void lift_interpolate(Lifter& l) {
    const Instruction& in = *l.in;
    Attribute attribute(l);
    const uint32_t which = field(in.bits, 8, 8);
    if (in.name == Name::v_interp_p1_f32) {
        const Ref value = attribute.fixed();
        return l.put(value ? value : l.guest(Guest::partial, Type::b32, {l.src(0)}, which));
    }
    if (in.name == Name::v_interp_p2_f32) {
        const Ref partial = l.read(in.result);
        if (attribute.fixed()) return;
        if (!l.is(partial, Guest::partial) || l.detail(partial) != which)
            l.refuse("the result does not hold what v_interp_p1_f32 gave for this attribute");
        return l.put(attribute.at(l.arg(partial, 0), l.src(0)));
    }
    constexpr uint32_t first_vertex = 2;
    const Ref value = attribute.fixed();
    if (field(in.bits, 0, 8) == first_vertex) return l.put(value ? value : attribute.input(Interpolation::flat));
    if (!value) l.refuse("the differences between an attribute's vertices are not supported");
    l.put(l.b.u32(0));
}

}  // namespace dragoman::gcn
