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

// A boolean with its negation taken off, or none.
struct Condition {
    Value value;
    bool truth = false;

    bool operator==(const Condition&) const = default;
};
constexpr Condition always;

class Former {
public:
    explicit Former(Builder& builder) : b(builder), program(builder.program), states(program.insts.size(), {}) {}

    void run() {
        bool is_needed = false;
        for (const BlockId id : program.order) {
            uint32_t& guarded_work = program.blocks[id].guarded_work;
            if (guarded_work >= branch_cost && !find_needs(id)) guarded_work = 0;
            is_needed |= guarded_work >= branch_cost;
        }
        if (!is_needed) return;
        b.rewrite_blocks([&](BlockId id) {
            if (program.blocks[id].guarded_work < branch_cost) return;
            for (Value value = std::exchange(program.blocks[id].body, {}).first, next; value; value = next) {
                next = program[value].next;
                if (states[value.id].need.value || !inside.empty()) {
                    take(value);
                } else {
                    put(value);
                }
            }
            close();
        });
    }

private:
    enum class Position : uint8_t { settled, waiting, inside, after };
    struct State {
        Condition need;
        uint32_t uses = 0;  // under its need; later, in its run
        Position place = Position::settled;
        uint8_t work = 0;  // of a condition: what it is needed for, up to branch_cost
    };

    Condition condition(Value value, bool truth) const {
        if (value == yes) return always;
        return program.is(value, Op::Not) ? Condition{program[value].args[0], !truth} : Condition{value, truth};
    }
    static bool is_movable(const Inst& inst) {
        return !(inst.flags & flag::guarded) && (inst.is_pure() || inst.effect() == Effect::lookup);
    }

    static uint32_t work_of(const Inst& inst) {
        return inst.flags & flag::guarded ? branch_cost : inst.effect() == Effect::lookup ? 4 : 1;
    }

    void note_use(Value value, Condition need, BlockId id) {
        if (program[value].block != id) return;
        State& used = states[value.id];
        used.need = used.uses++ == 0 || used.need == need ? need : always;
    }

    // Whether any condition is worth a branch. A use that is not counted is one without a condition.
    bool find_needs(BlockId id) {
        body.clear();
        for (const Value value : program.each(program.blocks[id].body)) body.push_back(value);
        conditional.clear();
        bool is_worth = false;
        for (size_t at = body.size(); at-- > 0;) {
            const Inst& inst = program[body[at]];
            State& state = states[body[at].id];
            if (state.uses == 0 && inst.op != Op::Select && !(inst.flags & flag::guarded)) continue;
            // A descriptor is no value that a phi could carry out of a branch.
            if (state.uses != inst.uses || !is_movable(inst) || inst.op == Op::Descriptor)
                state.need = condition(program.guard_of(inst), true);
            if (state.need != always) {
                for (const Value arg : program.unguarded(inst)) note_use(arg, state.need, id);
                uint8_t& total = states[state.need.value.id].work;
                total = static_cast<uint8_t>(std::min(total + work_of(inst), branch_cost));
                is_worth |= total == branch_cost;
                conditional.push_back(body[at]);
            } else if (inst.op == Op::Select) {
                note_use(inst.args[1], condition(inst.args[0], true), id);
                note_use(inst.args[2], condition(inst.args[0], false), id);
            }
        }
        for (const Value value : conditional) {
            Condition& need = states[value.id].need;
            if (states[need.value.id].work < branch_cost) need = always;
            if (need != always && program[need.value].block == id && !program.is(need.value, Op::Phi))
                states[need.value.id].place = Position::waiting;
        }
        return is_worth;
    }

    bool uses(const Inst& inst, Position place) const {
        return std::ranges::any_of(program.operands(inst), [&](Value arg) { return states[arg.id].place == place; });
    }

    [[gnu::always_inline]] void put(Value value) {
        program.append(program.blocks[b.block()].body, b.block(), value);
        states[value.id].place = Position::settled;
    }

    void take(Value value) {
        const Inst& inst = program[value];
        const Condition need = states[value.id].need;  // a copy, as closing a run grows `states`
        if (!inside.empty()) {
            if (need == open && !uses(inst, Position::after)) return enter(value);
            if (need == always && is_movable(inst)) {
                if (!uses(inst, Position::inside) && !uses(inst, Position::after)) return put(value);
                states[value.id].place = Position::after;
                after.push_back(value);
                return;
            }
            close();
        }
        if (need == always || states[need.value.id].place != Position::settled) return put(value);
        open = need;
        enter(value);
    }

    void enter(Value value) {
        work += work_of(program[value]);
        states[value.id].place = Position::inside;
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
        size_t left = 0;
        for (const Value value : after)
            if (!make_phi(value, tail)) after[left++] = value;
        after.resize(left);
        for (const Value phi : program.each(program.blocks[tail].phis)) states[phi.id].place = Position::settled;
        // The users outside keep the value's name, which now is a phi, and those inside get a copy.
        for (const Value value : inside) {
            const Inst inst = program[value];
            Value kept = value;
            if (states[value.id].uses < inst.uses) {
                kept = program.make(inst, inst.count <= 3 ? std::span(inst.args).first(inst.count) : copy_of(inst));
                renamed.emplace_back(value, kept);
            }
            program.append(program.blocks[then].body, then, kept);
            states[value.id].place = Position::settled;
        }
        rename(then, tail);
        for (const Value value : after) put(value);
    }

    std::span<const Value> copy_of(const Inst& inst) {
        body.clear();
        body.append(program.operands(inst));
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
        if (inst.count < 3) inst.args[inst.count] = {};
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
        if (states[ran.id].place != Position::inside || states[skipped.id].place != Position::settled) return false;
        ++states[ran.id].uses;
        become_phi(value, skipped, ran, tail);
        return true;
    }

    Builder& b;
    Program& program;
    PodVector<State> states;  // by value
    PodVector<Value> body;
    PodVector<Value> conditional;
    Condition open;
    PodVector<Value> inside;
    PodVector<Value> after;
    std::vector<std::pair<Value, Value>> renamed;
    uint32_t work = 0;
};

}  // namespace

void form_branches(Builder& b) {
    const auto is_marked = [&](BlockId id) { return b.program.blocks[id].guarded_work >= branch_cost; };
    if (std::ranges::any_of(b.program.order, is_marked)) Former(b).run();
}

}  // namespace dragoman::passes
