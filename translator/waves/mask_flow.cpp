// The blocks are put one after the other, each under a mask of the lanes that have come to it. They stand in the
// structurizer's order, so lanes rejoin where they do on a host that runs the wave itself. Only two kinds of branch are
// left: a loop goes round while any lane does, and a long arm is skipped if no lane takes it.
#include <algorithm>
#include <map>

#include "flow/placement.hpp"
#include "lower/lanes.hpp"
#include "waves/waves.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;
using flow::nowhere;

constexpr uint32_t worth_skipping = 16;  // instructions

std::vector<flow::Traits> traits_of(const Program& program) {
    std::vector<flow::Traits> all(program.blocks.size());
    for (const BlockId id : program.order) {
        all[id].pending_joins = program.blocks[id].pending_joins;
        for (const Value value : program.each(program.blocks[id].body))
            all[id].crosses_lanes |= crosses_lanes(program[value]);
    }
    return all;
}

struct Step {
    enum Kind : uint8_t { arrive, skip, run, go_round, rejoin } kind;
    uint32_t item;
    BlockId next = nowhere;  // the new block that follows, if the step ends one
};

// The order of the items, and the new graph.
class Planner {
public:
    Planner(Program& target, const flow::Placement& placement, std::span<const Block> blocks)
        : program(target), p(placement), old(blocks), weight(p.items.size()), pending(p.items.size()) {}

    std::vector<Step> run() {
        for (size_t rank = p.tree.order().size(); rank-- > 0;) {
            const uint32_t item = p.tree.order()[rank];
            weight[item] += p.headed_by(item) ? worth_skipping : 0;
            for ([[maybe_unused]] const Value value : program.each(p.headed_by(item) ? List{} : old[item].body))
                ++weight[item];
            if (item != 0) weight[p.items[item].parent] += weight[item];
        }
        program.add_block();
        std::vector<Step> steps;
        for (work = {{Step::arrive, 0}}; !work.empty();) {
            Step& step = steps.emplace_back(work.back());
            work.pop_back();
            if (step.kind == Step::arrive) unfold(step.item);
            connect(step);
        }
        return steps;
    }

private:
    // Last first, as the children are listed.
    void unfold(uint32_t item) {
        const uint32_t parent = p.items[item].parent;
        const uint32_t loop = p.headed_by(item);
        const bool skips = weight[item] >= worth_skipping && p.items[item].edges_in == 1 && parent < p.blocks &&
                           old[parent].is_conditional();
        const auto add_children = [&](bool inside) {
            for (uint32_t child = p.items[item].first_child; child != nowhere; child = p.items[child].next_sibling)
                if ((loop != 0 && p.items[child].home == loop) == inside) work.push_back({Step::arrive, child});
        };
        if (skips) work.push_back({Step::rejoin, item});
        add_children(false);
        if (loop) work.push_back({Step::go_round, item});
        add_children(true);
        work.push_back({Step::run, item});
        if (skips) work.push_back({Step::skip, item});
    }

    void connect(Step& step) {
        if (step.kind == Step::arrive || (step.kind == Step::run && !p.headed_by(step.item))) return;
        step.next = step.kind == Step::rejoin ? pending[step.item].rejoin : program.add_block();
        program.blocks[at].exit = step.kind == Step::skip || step.kind == Step::go_round ? Exit::branch : Exit::jump;
        if (step.kind == Step::run) pending[step.item].header = step.next;
        if (step.kind == Step::go_round) program.link(at, pending[step.item].header);
        program.link(at, step.next);
        if (step.kind == Step::skip) program.link(at, pending[step.item].rejoin = program.add_block());
        at = step.next;
    }

    struct Pending {
        BlockId header = nowhere;
        BlockId rejoin = nowhere;
    };

    Program& program;
    const flow::Placement& p;
    std::span<const Block> old;
    std::vector<uint32_t> weight;  // of an item and all below it
    std::vector<Pending> pending;
    std::vector<Step> work;
    BlockId at = 0;
};

// The builder's variables are, for each old block, the lanes on their way to it, and after those the phis and the
// values that lanes take out of loops.
class Masker {
public:
    explicit Masker(Program& target)
        : program(target),
          p(target.graph(), target.dominators, traits_of(target)),
          order(target.order.begin(), target.order.end()),
          old(std::exchange(target.blocks, {})),
          values(target.insts.size()),
          items(p.items.size()),
          steps(Planner(target, p, old).run()),
          b(target) {}

    void run() {
        find_variables();
        b.enter(0);
        for (const Step& step : steps) {
            b.set_guard(yes);
            const uint32_t loop = p.headed_by(step.item);
            if (step.kind == Step::arrive) arrive(step.item);
            if (step.kind == Step::skip) b.set_condition(b(Op::Any, {items[step.item].mask}));
            if (step.kind == Step::go_round) {
                b.set_condition(b(Op::Any, {waiting_at(loop)}));
                open_edges -= p.items[step.item].edges_back;
            }
            if (step.kind == Step::run) expect_children(step.item, false);
            if (step.next != nowhere) b.enter(step.next);
            if (step.kind == Step::run) loop ? expect_children(step.item, true) : run(step.item);
        }
        b.finish();
    }

private:
    struct Known {
        Value made;
        uint32_t variable = nowhere;
    };
    struct Item {
        Value mask;
        uint32_t open_edges = 0;
    };

    bool is_leaf(Value value) const { return program.is(value, Op::Const) || program.is(value, Op::Undef); }

    // Whether the value of the last time that its block ran is the one for each lane that now runs `user`.
    bool is_current(Value value, BlockId user) const {
        const BlockId maker = program[value].block;
        uint32_t loop = p.items[user].home;
        while (loop != 0 && loop != p.items[maker].home) loop = p.items[p.header_of(loop)].home;
        return loop == p.items[maker].home && p.tree.dominates(maker, user);
    }

    // A descriptor cannot be kept in a variable, so each user makes its own.
    void find_variables() {
        uint32_t variables = p.blocks;
        const auto note = [&](Value value, BlockId user) {
            if (program.is(value, Op::Descriptor)) value = program[value].args[0];
            if (!is_leaf(value) && !is_current(value, user) && values[value.id].variable == nowhere)
                values[value.id].variable = variables++;
        };
        for (const BlockId id : order) {
            for (const Value phi : program.each(old[id].phis))
                for (size_t i = 0; i < program[phi].count; ++i) note(program.operand(phi, i), old[id].predecessors[i]);
            for (const Value value : program.each(old[id].body))
                for (const Value arg : program.operands(program[value])) note(arg, id);
            note(old[id].condition, id);
        }
        incoming.resize(p.blocks);
        for (const BlockId id : order) {
            incoming[id] = variables;
            for ([[maybe_unused]] const Value phi : program.each(old[id].phis)) ++variables;
        }
    }

    Ref use(Value value, BlockId user) {
        const Inst inst = program[value];
        if (inst.op == Op::Const) return b.constant(inst.type, inst.constant());
        if (inst.op == Op::Undef) return b.ref(value);
        if (inst.op == Op::Descriptor) return b.descriptor(inst.imm, use(inst.args[0], user), inst.flags);
        return is_current(value, user) ? b.ref(values[value.id].made) : b.read(values[value.id].variable, inst.type);
    }

    void define(Value value, Value made) {
        values[value.id].made = made;
        if (values[value.id].variable != nowhere) b.write(values[value.id].variable, made);
    }

    Ref waiting_at(uint32_t loop) {
        Ref mask = b.boolean(false);
        for (const BlockId entry : p.nest.loops[loop].entries) mask = mask | b.read(entry, Type::b1);
        return mask;
    }

    void expect(BlockId block) {
        b.write(block, no);
        uint32_t variable = incoming[block];
        for (const Value phi : program.each(old[block].phis)) b.write(variable++, b.undef(program[phi].type));
    }

    // No lane is on its way to them yet.
    void expect_children(uint32_t item, bool inside) {
        const uint32_t loop = p.headed_by(item);
        for (uint32_t child = p.items[item].first_child; child != nowhere; child = p.items[child].next_sibling) {
            if ((loop != 0 && p.items[child].home == loop) != inside) continue;
            if (p.headed_by(child))
                for (const BlockId entry : p.nest.loops[p.headed_by(child)].entries) expect(entry);
            else if (!p.nest.is_entry[child])
                expect(child);
        }
    }

    void arrive(uint32_t item) {
        const uint32_t parent = p.items[item].parent;
        const uint32_t loop = p.headed_by(item);
        const bool is_entry = !loop && p.nest.is_entry[item];
        if (!is_entry) open_edges -= p.items[item].edges_in;
        Value mask = item == 0 ? yes : loop ? waiting_at(loop) : b.read(item, Type::b1);
        if (is_entry) b.write(item, no);
        // If all the edges since its parent have led here, so have all the parent's lanes.
        if (item != 0 && open_edges == items[parent].open_edges && p.items[item].home == p.items[parent].home)
            mask = items[parent].mask;
        items[item] = {mask, open_edges};
    }

    void run(BlockId id) {
        const Ref mask = b.ref(items[id].mask);
        b.set_guard(mask);
        uint32_t variable = incoming[id];
        for (const Value phi : program.each(old[id].phis)) define(phi, b.read(variable++, program[phi].type));
        std::vector<Value> args;
        for (const Value value : program.each(old[id].body)) {
            const Inst inst = program[value];
            if (inst.op == Op::Descriptor) continue;
            b.origin = inst.origin;
            args.clear();
            for (size_t i = 0; i < inst.count; ++i) args.push_back(use(program.operand(value, i), id));
            if (inst.flags & flag::guarded) {
                b.set_guard(mask & args.back());
                args.pop_back();
            }
            const Value made = b.emit(inst.op, inst.type, args, inst.imm, inst.own_flags());
            b.set_guard(mask);
            define(value, made);
        }
        leave(id, mask);
    }

    void leave(BlockId id, Ref mask) {
        const Block& block = old[id];
        open_edges += block.exit == Exit::return_;
        const Ref condition = use(block.condition, id);
        std::map<BlockId, Ref> ways;
        Ref others = b.boolean(true);
        for (size_t side = block.successors.size(); side-- > 0;) {
            Ref taken = others;
            if (side > 0) {
                taken = block.exit == Exit::branch ? ~condition : condition.eq(block.cases[side - 1]);
                others = others & ~taken;
            }
            Ref& way = ways[block.successors[side]];
            way = way ? way | taken : taken;
        }
        for (const auto& [target, taken] : ways) send(id, target, mask & taken);
    }

    void send(BlockId from, BlockId to, Ref lanes) {
        ++open_edges;
        b.set_guard(yes);
        b.write(to, b.read(to, Type::b1) | lanes);
        // On a loop's only way round, there are no other lanes to keep values for, and a counter stays one number.
        const uint32_t loop = p.nest.loop_of[to];
        const bool is_alone = p.nest.is_entry[to] && p.items[from].home == loop &&
                              p.items[p.header_of(loop)].edges_back == 1 && p.nest.loops[loop].entries.size() == 1;
        const auto& sources = old[to].predecessors;
        const auto edge = static_cast<size_t>(std::ranges::find(sources, from) - sources.begin());
        uint32_t variable = incoming[to];
        b.set_guard(is_alone ? yes : lanes);
        for (const Value phi : program.each(old[to].phis)) b.write(variable++, use(program.operand(phi, edge), from));
    }

    Program& program;
    flow::Placement p;
    std::vector<BlockId> order;
    std::vector<Block> old;
    std::vector<Known> values;
    std::vector<Item> items;
    std::vector<uint32_t> incoming;  // by block, the variable of its first phi
    std::vector<Step> steps;
    Builder b;
    uint32_t open_edges = 0;  // that have been left by and not arrived by; the end of the shader is one
};

}  // namespace

void mask_flow(Program& program) { Masker(program).run(); }

}  // namespace dragoman::waves
