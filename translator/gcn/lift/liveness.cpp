// A backward dataflow analysis, repeated until nothing changes. A boolean that is made of others stands for its
// formula. Any other is a variable, which can have either value before the instruction that computes it.
#include "gcn/lift/liveness.hpp"

#include <algorithm>
#include <set>

#include "ir/bdd.hpp"

namespace dragoman::gcn {
namespace {

using ir::Bdd;
using ir::BlockId;
using ir::Op;
using ir::Value;

class ConditionalLiveness {
public:
    ConditionalLiveness(const ir::Program& analysed, Op sought, Uses counted)
        : program(analysed), source_op(sought), uses(counted), is_tainted(analysed.insts.size()) {}

    std::optional<uint32_t> run() try {
        find_tainted();
        std::vector<Live> at_exit(program.blocks.size());
        for (bool changed = true; changed && !found;) {
            changed = false;
            for (auto id = program.order.rbegin(); id != program.order.rend(); ++id) {
                const Live live = through_body(*id, at_exit[*id]);
                const auto& sources = program.blocks[*id].predecessors;
                for (size_t edge = 0; edge < sources.size(); ++edge)
                    changed |= along_edge(live, *id, edge, at_exit[sources[edge]]);
            }
        }
        return found;
    } catch (const Bdd::TooLarge&) {
        return user;
    }

private:
    struct Key {
        uint32_t value;
        bool is_only_exported;

        auto operator<=>(const Key&) const = default;
    };
    struct Demand {
        Bdd::Node when = Bdd::never;
        uint32_t user = 0;  // the offset of an effect that it leads to
    };
    using Live = std::map<Key, Demand>;

    bool is_source(Value value) const { return program.is(value, source_op); }

    // Only what is made from a source, on some path, needs following.
    void find_tainted() {
        const auto tainted = [&](Value value) { return is_tainted[value.id] != 0; };
        const auto spread = [&](Value value) {
            if (tainted(value)) return false;
            is_tainted[value.id] = is_source(value) || std::ranges::any_of(program.operands(program[value]), tainted);
            return tainted(value);
        };
        // Only a loop's phis can have missed something.
        for (bool has_grown = true; std::exchange(has_grown, false);) {
            bdd.spend(size32(program.insts));
            for (const BlockId id : program.order) {
                for (const Value phi : program.each(program.blocks[id].phis)) spread(phi);
                for (const Value value : program.each(program.blocks[id].body)) {
                    if (program.is(value, Op::StoreOutput)) exports.insert(program[value].origin);
                    spread(value);
                }
            }
            for (const BlockId id : program.order)
                for (const Value phi : program.each(program.blocks[id].phis)) has_grown |= spread(phi);
        }
    }

    Bdd::Node formula(Value value, unsigned depth = 0) {
        if (program.is(value, Op::Const)) return value == ir::yes ? Bdd::always : Bdd::never;
        if (const auto known = formulas.find(value.id); known != formulas.end()) return known->second;
        const ir::Inst& inst = program[value];
        const Op op = depth < 64 ? inst.op : Op::Opaque;
        std::array<Bdd::Node, 3> parts{};
        if (op == Op::Not || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Select || op == Op::Any)
            for (size_t i = 0; i < inst.count; ++i) parts[i] = formula(inst.args[i], depth + 1);
        const Bdd::Node made = combined(op, value, parts);
        return formulas[value.id] = made;
    }

    Bdd::Node combined(Op op, Value value, std::array<Bdd::Node, 3> parts) {
        const auto [x, y, z] = parts;
        switch (op) {
            case Op::Not: return bdd.negation(x);
            case Op::And: return bdd.both(x, y);
            case Op::Or: return bdd.either(x, y);
            case Op::Xor: return bdd.select(x, bdd.negation(y), y);
            case Op::Select: return bdd.select(x, y, z);
            default: break;
        }
        variables.insert(value.id);
        const Bdd::Node own = bdd.variable(value.id);
        // In this lane, or else in another.
        if (op == Op::Any) return bdd.either(program[value].flags & ir::flag::guarded ? bdd.both(x, y) : x, own);
        return own;
    }

    bool add(Live& live, Value value, bool is_only_exported, Demand demand) {
        if (!is_tainted[value.id] || demand.when == Bdd::never) return false;
        Demand& known = live[{value.id, is_only_exported}];
        const Demand before = known;
        known = {bdd.either(before.when, demand.when), before.when == Bdd::never ? demand.user : before.user};
        return known.when != before.when;
    }

    // When an instruction's result depends on an operand.
    Bdd::Node reads(const ir::Inst& inst, size_t index) {
        if (inst.op == Op::Select && index > 0)
            return index == 1 ? formula(inst.args[0]) : bdd.negation(formula(inst.args[0]));
        if (inst.type != ir::Type::b1 || (inst.op != Op::And && inst.op != Op::Or)) return Bdd::always;
        const Value other = inst.args[1 - index];
        if (is_tainted[other.id]) return Bdd::always;
        return inst.op == Op::And ? formula(other) : bdd.negation(formula(other));
    }

    void demand_operands(Live& live, const ir::Inst& inst, bool is_only_exported, Demand demand) {
        const bool is_across = inst.effect() == ir::Effect::lanes || inst.effect() == ir::Effect::derivative;
        if (uses == Uses::all && is_across) demand.when = Bdd::always;
        if (uses == Uses::computed && inst.op == Op::Shuffle) return void(add(live, inst.args[1], false, demand));
        // What an export makes of a register, to convert it, has the export's offset.
        const bool only_moves = inst.op == Op::Select || exports.contains(inst.origin);
        const auto args = program.operands(inst);
        for (size_t i = 0; i < args.size(); ++i) {
            if (!is_tainted[args[i].id]) continue;
            const Bdd::Node when = bdd.both(demand.when, reads(inst, i));
            add(live, args[i], is_only_exported && only_moves, {when, demand.user});
        }
    }

    void demand_effect(Live& live, const ir::Inst& inst) {
        const Value guard = program.guard_of(inst);
        const bool is_colour = inst.op == Op::StoreOutput && program.varyings[inst.imm].builtin == ir::Builtin::none;
        user = inst.origin;
        add(live, guard, false, {Bdd::always, user});
        for (const Value arg : program.unguarded(inst))
            if (is_tainted[arg.id]) add(live, arg, is_colour && uses == Uses::computed, {formula(guard), user});
    }

    Live through_body(BlockId id, Live live) {
        const ir::Block& block = program.blocks[id];
        if (block.is_conditional()) add(live, block.condition, false, {Bdd::always, program[block.condition].origin});
        std::vector<Value> body;
        for (const Value value : program.each(block.body))
            if (is_tainted[value.id] || program[value].type == ir::Type::b1) body.push_back(value);
        for (; !body.empty(); body.pop_back()) {
            const Value value = body.back();
            const ir::Inst& inst = program[value];
            bdd.spend();
            if (variables.contains(value.id))
                for (auto& [key, demand] : live) demand.when = bdd.exists(value.id, demand.when);
            if (!is_tainted[value.id]) continue;
            for (const bool is_only_exported : {false, true}) {
                const auto entry = live.extract({value.id, is_only_exported});
                if (entry && !is_source(value)) demand_operands(live, inst, is_only_exported, entry.mapped());
                if (entry && is_source(value) && !is_only_exported) found = entry.mapped().user;
            }
            if (inst.has_side_effect()) demand_effect(live, inst);
        }
        return live;
    }

    // Adds to what is live at the end of a predecessor, and says whether that grew.
    bool along_edge(const Live& live, BlockId id, size_t edge, Live& into) {
        if (live.empty()) return false;
        const ir::Block& source = program.blocks[program.blocks[id].predecessors[edge]];
        Bdd::Node taken = Bdd::always;
        if (source.exit == ir::Exit::branch && source.successors[0] != source.successors[1])
            taken = source.successors[0] == id ? formula(source.condition) : bdd.negation(formula(source.condition));
        std::map<uint32_t, Bdd::Node> incoming;
        for (const Value phi : program.each(program.blocks[id].phis))
            if (variables.contains(phi.id)) incoming[phi.id] = formula(program.operand(phi, edge));
        bool grew = false;
        for (const auto& [key, demand] : live) {
            const Value value{key.value};
            const bool is_phi = program.is(value, Op::Phi) && program[value].block == id;
            const Bdd::Node when = bdd.both(bdd.substitute(demand.when, incoming), taken);
            grew |= add(into, is_phi ? program.operand(value, edge) : value, key.is_only_exported, {when, demand.user});
        }
        return grew;
    }

    const ir::Program& program;
    Op source_op;
    Uses uses;
    Bdd bdd;
    std::vector<uint8_t> is_tainted;
    std::set<uint32_t> exports;  // their offsets
    std::map<uint32_t, Bdd::Node> formulas;
    std::set<uint32_t> variables;
    uint32_t user = 0;  // the offset of the effect that was looked at last
    std::optional<uint32_t> found;
};

}  // namespace

std::optional<uint32_t> find_use(const ir::Program& program, Op source, Uses uses) {
    return ConditionalLiveness(program, source, uses).run();
}

}  // namespace dragoman::gcn
