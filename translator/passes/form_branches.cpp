// Within a block, a value that only guarded instructions or one side of a select use is needed only under that
// condition. Runs of instructions with the same condition go under a branch, if they hold a guarded one or enough work,
// and the selects on it become phis.
#include <algorithm>

#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

// What a branch is worth, in plain instructions.
constexpr uint32_t branch_cost = 16;

// A boolean with its negation taken off.
struct Condition {
    Value value;
    bool truth = true;

    bool operator==(const Condition&) const = default;
};
constexpr Condition always{yes};

class Former {
public:
    explicit Former(Builder& builder) : b(builder), program(builder.program), states(program.insts.size()) {}

    void run() {
        for (const BlockId id : program.order)
            if (program.blocks[id].guarded_work >= branch_cost) find_needs(id);
        b.rewrite_blocks([&](BlockId id) {
            if (program.blocks[id].guarded_work < branch_cost) return;
            for (Value value = std::exchange(program.blocks[id].body, {}).first, next; value; value = next) {
                next = program[value].next;
                take(value);
            }
            close();
        });
    }

private:
    enum class Place : uint8_t { waiting, settled, inside, after };
    struct State {
        Condition need;
        uint32_t uses = 0;  // in its block; later, in its run
        Place place = Place::settled;
    };

    Condition condition(Value value, bool truth) const {
        return program.is(value, Op::Not) ? Condition{program[value].args[0], !truth} : Condition{value, truth};
    }
    static bool is_movable(const Inst& inst) {
        return !(inst.flags & flag::guarded) && (inst.effect() <= Effect::commutes || inst.effect() == Effect::lookup);
    }

    void find_needs(BlockId id) {
        body.clear();
        for (const Value value : program.each(program.blocks[id].body)) {
            body.push_back(value);
            states[value.id] = {.place = Place::waiting};
        }
        for (auto at = body.rbegin(); at != body.rend(); ++at) {
            const Inst& inst = program[*at];
            State& state = states[at->id];
            // A descriptor is no value that a phi could carry out of a branch.
            if (!is_movable(inst) || state.uses != inst.uses || inst.op == Op::Descriptor)
                state.need = condition(program.guard_of(inst), true);
            const auto args = program.operands(inst);
            for (size_t i = 0; i < args.size(); ++i) {
                Condition need = inst.flags & flag::guarded && i + 1 == args.size() ? always : state.need;
                if (inst.op == Op::Select && need == always && i > 0) need = condition(args[0], i == 1);
                if (program[args[i]].block != id) continue;
                State& used = states[args[i].id];
                used.need = used.uses++ == 0 || used.need == need ? need : always;
            }
        }
    }

    bool uses(const Inst& inst, Place place) const {
        return std::ranges::any_of(program.operands(inst), [&](Value arg) { return states[arg.id].place == place; });
    }

    void put(Value value) {
        program.append(program.blocks[b.block()].body, b.block(), value);
        states[value.id].place = Place::settled;
    }

    void take(Value value) {
        const Inst inst = program[value];
        const Condition need = states[value.id].need;  // a copy, as closing a run grows `states`
        if (!inside.empty()) {
            if (need == open && !uses(inst, Place::after)) return enter(value);
            if (need == always && is_movable(inst)) {
                if (!uses(inst, Place::inside) && !uses(inst, Place::after)) return put(value);
                states[value.id].place = Place::after;
                return after.push_back(value);
            }
            close();
        }
        if (need == always || states[need.value.id].place != Place::settled) return put(value);
        open = need;
        enter(value);
    }

    void enter(Value value) {
        const Inst& inst = program[value];
        work += inst.flags & flag::guarded ? branch_cost : inst.effect() == Effect::lookup ? 4 : 1;
        states[value.id].place = Place::inside;
        inside.push_back(value);
    }

    void close() {
        if (work >= branch_cost) {
            branch();
        } else {
            for (const Value value : inside) put(value);
            for (const Value value : after) put(value);
        }
        inside.clear();
        after.clear();
        work = 0;
    }

    void branch() {
        const BlockId head = b.block();
        const BlockId tail = b.split();
        const BlockId then = program.add_block();
        program.blocks[then].exit = Exit::jump;
        program.blocks[then].pending_joins = program.blocks[head].pending_joins;
        program.blocks[head].exit = Exit::branch;
        program.blocks[head].condition = open.value;
        program.link(head, open.truth ? then : tail);
        program.link(head, open.truth ? tail : then);
        program.link(then, tail);

        for (const Value value : inside) states[value.id].uses = 0;
        for (const Value value : inside) {
            drop_guard(program[value]);
            for (const Value arg : program.operands(program[value])) ++states[arg.id].uses;
        }
        std::erase_if(after, [&](Value value) { return make_phi(value, tail); });
        for (const Value phi : program.each(program.blocks[tail].phis)) states[phi.id].place = Place::settled;
        // The users outside keep the value's name, which now is a phi, and those inside get a copy.
        for (const Value value : inside) {
            const Inst inst = program[value];
            Value kept = value;
            if (states[value.id].uses < inst.uses) {
                kept = program.make(inst, inst.count <= 3 ? std::span(inst.args).first(inst.count) : copy_of(inst));
                renamed.emplace_back(value, kept);
            }
            program.append(program.blocks[then].body, then, kept);
            states[value.id].place = Place::settled;
        }
        rename(then, tail);
        for (const Value value : after) put(value);
    }

    std::span<const Value> copy_of(const Inst& inst) {
        body.assign(program.operands(inst).begin(), program.operands(inst).end());
        return body;
    }

    void rename(BlockId then, BlockId tail) {
        if (renamed.empty()) return;
        for (const auto& [name, copy] : renamed) program.replace(name, copy);
        for (const List& list : {program.blocks[then].body, program.blocks[tail].phis})
            for (const Value value : program.each(list))
                for (Value& arg : program.operands(program[value])) arg = program.resolve(arg);
        for (const auto& [name, copy] : renamed) become_phi(name, b.undef(program[name].type), copy, tail);
        renamed.clear();
        states.resize(program.insts.size());
    }

    void drop_guard(Inst& inst) {
        if (!(inst.flags & flag::guarded)) return;
        if (Inst& guard = program[program.guard_of(inst)]; guard.op == Op::Not) --guard.uses;
        inst.flags &= static_cast<Flags>(~flag::guarded);
        if (--inst.count == 3) std::copy_n(&program.pool[inst.pool], 3, inst.args.begin());
    }

    void become_phi(Value value, Value skipped, Value ran, BlockId tail) {
        Inst& inst = program[value];
        inst = {.op = Op::Phi,
                .type = inst.type,
                .count = 2,
                .args{skipped, ran},
                .origin = inst.origin,
                .uses = inst.uses};
        program.append(program.blocks[tail].phis, tail, value);
    }

    bool make_phi(Value value, BlockId tail) {
        const Inst& inst = program[value];
        if (inst.op != Op::Select || inst.args[0] != open.value) return false;
        const Value ran = inst.args[open.truth ? 1 : 2];
        const Value skipped = inst.args[open.truth ? 2 : 1];
        if (states[ran.id].place != Place::inside || states[skipped.id].place != Place::settled) return false;
        ++states[ran.id].uses;
        become_phi(value, skipped, ran, tail);
        return true;
    }

    Builder& b;
    Program& program;
    std::vector<State> states;  // by value
    std::vector<Value> body;
    Condition open;
    std::vector<Value> inside;
    std::vector<Value> after;
    std::vector<std::pair<Value, Value>> renamed;
    uint32_t work = 0;
};

}  // namespace

void form_branches(Builder& b) {
    const auto is_marked = [&](BlockId id) { return b.program.blocks[id].guarded_work >= branch_cost; };
    if (std::ranges::any_of(b.program.order, is_marked)) Former(b).run();
}

}  // namespace dragoman::passes
