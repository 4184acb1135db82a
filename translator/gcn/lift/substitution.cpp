#include "gcn/lift/substitution.hpp"

namespace dragoman::gcn {
namespace {

// Of an I as the hardware gives it.
std::optional<Qualifier> qualifier_of(Ref barycentric) {
    constexpr std::array samplings{ir::Sampling::sample, ir::Sampling::centre, ir::Sampling::centroid};
    const uint32_t bit = detail(barycentric) / 4;
    if (!is(barycentric, Guest::barycentric) || detail(barycentric) % 4 != 0 || bit % 4 == 3) return {};
    return Qualifier{bit < 4 ? ir::Interpolation::smooth : ir::Interpolation::linear, samplings[bit % 4]};
}

class Substitution {
public:
    struct Term {
        Ref value;  // if nothing is built, any value stands for success
        int weight = 0;
    };

    Substitution(Builder& builder, const std::function<Ref(Qualifier)>& attribute, bool is_building)
        : b(builder), input(attribute), builds(is_building) {}

    Ref at(Ref i, Ref j) {
        const Term term = of(i, j, 0);
        return term.weight == 1 ? term.value : Ref{};
    }

private:
    Term of(Ref i, Ref j, unsigned depth);
    Term of_phi(Ref i, Ref j, unsigned depth);

    Builder& b;
    const std::function<Ref(Qualifier)>& input;
    bool builds;
    unsigned steps = 512;
};

Substitution::Term Substitution::of_phi(Ref i, Ref j, unsigned depth) {
    const BlockId block = inst_of(i).block;
    if (inst_of(j).block != block || b.program.is_loop_header(block)) return {};
    const Ref phi = builds ? b.phi(Type::b32, block) : i;
    for (size_t edge = 0; edge < inst_of(phi).count; ++edge) {
        const Builder::Detour detour(b, b.program.blocks[block].predecessors[edge]);
        const Term term = of(arg(i, edge), arg(j, edge), depth);
        if (!term.value || term.weight != 1) return {};
        if (builds) b.program.operands(b.program[phi])[edge] = term.value;
    }
    return {phi, 1};
}

Substitution::Term Substitution::of(Ref i, Ref j, unsigned depth) {
    i = b.ref(b.program.resolve(i));
    j = b.ref(b.program.resolve(j));
    const ir::Inst first = inst_of(i);
    const ir::Inst second = inst_of(j);
    if (first.op != second.op || ++depth > 32 || steps == 0) return {};
    --steps;
    if (const auto qualifier = qualifier_of(i))
        return is(j, Guest::barycentric) && detail(j) == detail(i) + 1 ? Term{input(*qualifier), 1} : Term{};
    const auto part = [&](size_t of_i, size_t of_j) { return of(arg(i, of_i), arg(j, of_j), depth); };
    const auto same = [&](std::initializer_list<Value> args) {
        return builds ? b.emit(first.op, Type::b32, args, first.imm, first.flags) : i;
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
        case Op::FFma:
            for (size_t pair = 0; pair < 4; ++pair) {
                const Value factor = first.args[pair / 2];
                const Term x = factor == second.args[pair % 2] ? part(1 - pair / 2, 1 - pair % 2) : Term{};
                if (!x.value || x.weight != 0) continue;
                if (first.op == Op::FMul) return {same({x.value, factor}), 0};
                const Term addend = part(2, 2);
                return addend.value ? Term{same({x.value, factor, addend.value}), addend.weight} : addend;
            }
            return {};
        default: {
            if (first.imm != second.imm || (first.op != Op::Derivative && !is(i, Guest::quad))) return {};
            const Term x = part(0, 0);
            return x.value ? Term{same({x.value}), first.op == Op::Derivative ? 0 : x.weight} : x;
        }
    }
}

}  // namespace

bool can_substitute(Ref i, Ref j, const std::function<void(Qualifier)>& note) {
    const std::function<Ref(Qualifier)> input = [&](Qualifier qualifier) {
        note(qualifier);
        return i;
    };
    return static_cast<bool>(Substitution(*i.builder, input, false).at(i, j));
}

Ref substitute(Ref i, Ref j, const std::function<Ref(Qualifier)>& input) {
    return Substitution(*i.builder, input, true).at(i, j);
}

}  // namespace dragoman::gcn
