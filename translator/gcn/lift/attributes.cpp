#include "gcn/lift/attributes.hpp"

namespace dragoman::gcn {
namespace {

using ir::Interpolation;

constexpr unsigned most_steps = 512;

}  // namespace

// The attribute is affine in I and J. So what is done to both alike can be done to it, as long as the weights of the
// points add up to 1; a difference of points has the weight 0.
class Attributes::Substitution {
public:
    struct Term {
        Ref value;
        int weight = 0;
    };

    Substitution(Attributes& all, Builder& builder, uint32_t attribute)
        : attributes(all), b(builder), which(attribute) {}

    Term of(Ref i, Ref j, unsigned depth = 0);

private:
    Term of_phi(Ref i, Ref j, unsigned depth);

    Attributes& attributes;
    Builder& b;
    uint32_t which;
    unsigned steps = most_steps;
};

Attributes::Substitution::Term Attributes::Substitution::of_phi(Ref i, Ref j, unsigned depth) {
    const BlockId block = inst_of(i).block;
    if (inst_of(j).block != block || b.program.is_loop_header(block)) return {};
    const Ref phi = b.phi(Type::b32, block);
    for (size_t edge = 0; edge < inst_of(phi).count; ++edge) {
        const Builder::Detour detour(b, b.program.blocks[block].predecessors[edge]);
        const Term term = of(arg(i, edge), arg(j, edge), depth);
        if (!term.value || term.weight != 1) return {};
        b.program.operands(b.program[phi])[edge] = term.value;
    }
    return {phi, 1};
}

Attributes::Substitution::Term Attributes::Substitution::of(Ref i, Ref j, unsigned depth) {
    const ir::Inst first = inst_of(i);
    const ir::Inst second = inst_of(j);
    if (first.op != second.op || ++depth > 32 || steps == 0) return {};
    --steps;
    if (const auto qualifier = qualifier_of(i))
        return is(j, Guest::barycentric) && detail(j) == detail(i) + 1 ? Term{attributes.input(b, which, *qualifier), 1}
                                                                       : Term{};
    const auto part = [&](size_t of_i, size_t of_j) { return of(arg(i, of_i), arg(j, of_j), depth); };
    const auto same = [&](std::initializer_list<Value> args) {
        return b.emit(first.op, Type::b32, args, first.imm, first.flags);
    };
    switch (first.op) {
        case Op::Undef: return {i, 1};
        case Op::Phi: return of_phi(i, j, depth);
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
            if (first.imm != second.imm || (first.op != Op::Derivative && !is(i, Guest::quad))) return {};
            const Term x = part(0, 0);
            return x.value ? Term{same({x.value}), first.op == Op::Derivative ? 0 : x.weight} : x;
        }
    }
}

// Of an I as the hardware gives it.
std::optional<Attributes::Qualifier> Attributes::qualifier_of(Ref barycentric) {
    constexpr std::array samplings{ir::Sampling::sample, ir::Sampling::centre, ir::Sampling::centroid};
    const uint32_t bit = detail(barycentric) / 4;
    if (!is(barycentric, Guest::barycentric) || detail(barycentric) % 4 != 0 || bit % 4 == 3) return {};
    return Qualifier{bit < 4 ? Interpolation::smooth : Interpolation::linear, samplings[bit % 4]};
}

void Attributes::note(uint32_t which, Qualifier qualifier) {
    if (is_point_coordinate(which)) return;
    Location& location = location_of(which);
    location.is_split |= std::exchange(location.qualifier, qualifier).value_or(qualifier) != qualifier;
}

void Attributes::note_sources(uint32_t which, Ref i, unsigned& steps) {
    if (const auto qualifier = qualifier_of(i)) return note(which, *qualifier);
    const ir::Inst inst = inst_of(i);
    const bool passes_on = inst.op == Op::Select || inst.op == Op::FAdd || inst.op == Op::FSub || inst.op == Op::FMul ||
                           inst.op == Op::Derivative || is(i, Guest::quad) ||
                           (inst.op == Op::Phi && !i.builder->program.is_loop_header(inst.block));
    for (size_t index = 0; passes_on && index < inst.count && steps != 0; ++index)
        note_sources(which, arg(i, index), --steps);
}

Ref Attributes::at_first_vertex(Builder& b, uint32_t which) {
    note(which, {Interpolation::flat});
    has_flat_ = true;
    return guest_value(b, Guest::flat, {}, which);
}

Ref Attributes::fixed(Builder& b, uint32_t which) {
    const uint32_t channel = which % 4;
    if (is_point_coordinate(which)) return channel < 2 ? Ref{} : b.f32(channel == 3 ? 1 : 0);
    if (field(control(which), 5, 1)) return b.f32(static_cast<float>(field(control(which), channel == 3 ? 8 : 9, 1)));
    return field(control(which), 10, 1) ? at_first_vertex(b, which) : Ref{};
}

Ref Attributes::interpolated(Ref partial, Ref j, uint32_t which) {
    const Ref value = guest_value(*j.builder, Guest::interpolated, {partial, j}, which);
    interpolated_.push_back(value);
    return value;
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
                                       .sampling = location.is_split ? ir::Sampling::centre : qualifier.sampling});
    const ir::Varying varying = b.program.varyings[*id];
    if (Qualifier{varying.interpolation, varying.sampling} == qualifier) return b.input(*id)[channel];
    if (varying.interpolation != qualifier.interpolation || !location.is_split)
        fail_at(b.origin, "one channel of an attribute is interpolated in two ways");
    if (qualifier.sampling == ir::Sampling::centroid) return b.emit(Op::AtCentroid, Type::b32, {Value{}}, *id);
    return b.emit(Op::AtSample, Type::b32, {Value{}, b.input(ir::Builtin::SampleId)}, *id);
}

void Attributes::lower(Builder& b) {
    if (interpolated_.empty() && !has_flat_) return;
    for (const Value given : interpolated_) {
        const Ref value = b.ref(b.program.resolve(given));
        if (!is(value, Guest::interpolated)) continue;
        const Ref partial = b.ref(b.program.resolve(arg(value, 0)));
        unsigned steps = most_steps;
        if (is(partial, Guest::partial)) note_sources(detail(value), b.ref(b.program.resolve(arg(partial, 0))), steps);
    }
    b.replace_all({Op::GuestValue}, [&](Value given) -> Value {
        const Ref value = b.ref(given);
        if (is(value, Guest::flat)) return input(b, detail(value), {Interpolation::flat});
        if (!is(value, Guest::interpolated)) return value;
        const Ref partial = arg(value, 0);
        if (!is(partial, Guest::partial) || detail(partial) != detail(value))
            fail_at(b.origin, "the result does not hold what v_interp_p1_f32 gave for this attribute");
        const auto term = Substitution(*this, b, detail(value)).of(arg(partial, 0), arg(value, 1));
        if (!term.value || term.weight != 1)
            fail_at(b.origin, "I and J are not the hardware's, nor an offset from them");
        return term.value;
    });
}

}  // namespace dragoman::gcn
