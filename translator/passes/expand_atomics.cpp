// Makes a compare-and-swap loop of each atomic operation that Vulkan lacks. Also lets helper lanes out of the guest's
// own loops, and widens shared memory that 64-bit atomics act on, since Vulkan cannot view it under two types.
#include "lower/memory.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

// Repeats `exchange(expected, update(expected))` until it finds what it expected, and gives that.
template <class Exchange, class Update>
Ref swap_until_done(Builder& b, Type type, Exchange exchange, Update update) {
    Program& program = b.program;
    const Ref guard = b.guard();
    const BlockId tail = b.split_by_loop();
    const Ref expected = b.phi(type, b.block());
    const Ref found = exchange(expected, update(expected));
    const Ref zero = b.constant(type, 0);
    program[expected].args = {zero, found};
    const Ref succeeded = found.eq(expected);
    b.set_condition(~guard | succeeded);
    b.move_to(tail);
    return found;
}

class Expander {
public:
    explicit Expander(Builder& builder) : b(builder), program(builder.program), is_wide(program.resources.size()) {}

    void run() {
        bool needed = false;
        for (const Inst& inst : program.insts) {
            if (inst.op != Op::Atomic && inst.op != Op::ImageAtomic) continue;
            const auto op = static_cast<AtomicOp>(inst.imm);
            needed |= op > AtomicOp::compare_exchange || (op >= AtomicOp::exchange && program.stage == Stage::fragment);
            const Value memory = program.resolve(program.operands(inst)[0]);
            if (inst.type == Type::b64 && program.resource_of(memory).kind == ResourceKind::shared)
                needed = is_wide[program[memory].imm] = true;
        }
        if (needed) b.rewrite([&](Value value) { return visit(value); });
    }

private:
    Value visit(Value value) {
        const Inst inst = program[value];
        if (inst.op != Op::Atomic && inst.op != Op::ImageAtomic && inst.op != Op::Load && inst.op != Op::Store)
            return value;
        const auto all = program.unguarded(inst);
        std::vector<Value> args(all.begin(), all.end());
        const Type type = element_type(program, inst);
        if (type != Type::b64 && is_wide[program[args[0]].imm]) return in_half(inst, args);
        const auto op = static_cast<AtomicOp>(inst.imm);
        if (inst.op == Op::Load || inst.op == Op::Store || op < AtomicOp::exchange) return value;
        if (op <= AtomicOp::compare_exchange) {
            if (program.stage != Stage::fragment) return value;
            const Ref old = b.emit(inst.op, inst.type, args, inst.imm);
            return for_helpers(old, op == AtomicOp::exchange ? b.constant(inst.type, 0) : args.back());
        }
        const Ref operand = b.ref(args.end()[-2]);
        const Value comparand = args.back();
        const auto exchange = [&](Ref expected, Ref desired) {
            args.end()[-2] = desired;
            args.back() = expected;
            return for_helpers(b.emit(inst.op, inst.type, args, static_cast<uint32_t>(AtomicOp::compare_exchange)),
                               expected);
        };
        return swap_until_done(b, inst.type, exchange,
                               [&](Ref old) { return combine(b, op, old, operand, comparand, inst.own_flags()); });
    }

    // A helper lane's atomics do nothing and give any value. It is told that it succeeded, or it would retry for ever.
    Ref for_helpers(Ref old, Value success) {
        if (program.stage != Stage::fragment) return old;
        const Ref guard = b.guard();
        b.set_guard(yes);
        const Ref is_helper = b.emit(Op::IsHelper, Type::b1);
        b.set_guard(guard);
        return is_helper.select(success, old);
    }

    Value in_half(const Inst& inst, std::span<const Value> args) {
        const Ref index = b.ref(args[1]) >> 1;
        const Ref is_high = (b.ref(args[1]) & 1).ne(0);
        const auto own = [&](Ref both) {
            const Ref high = both.half(1);
            return is_high.select(high, both.half(0));
        };
        const auto with = [&](Ref both, Ref word) {
            const Ref low = is_high.select(both.half(0), word);
            return b.pack(low, is_high.select(word, both.half(1)));
        };
        const auto atomic = [&](AtomicOp op, Value operand, Value comparand = {}) {
            return b.emit(Op::Atomic, Type::b64, {args[0], index, operand, comparand}, static_cast<uint32_t>(op));
        };
        if (inst.op == Op::Load) return own(b.emit(Op::Load, Type::b64, {args[0], index}, 0, inst.own_flags()));
        const Ref operand = b.ref(args[2]);
        if (inst.op == Op::Store) {
            atomic(AtomicOp::bit_and, with(b.u64(~uint64_t{0}), operand));
            atomic(AtomicOp::bit_or, with(b.u64(0), operand));
            return {};
        }
        const auto exchange = [&](Ref expected, Ref desired) {
            return atomic(AtomicOp::compare_exchange, desired, expected);
        };
        return own(swap_until_done(b, Type::b64, exchange, [&](Ref both) {
            return with(both,
                        combine(b, static_cast<AtomicOp>(inst.imm), own(both), operand, args[3], inst.own_flags()));
        }));
    }

    Builder& b;
    Program& program;
    std::vector<bool> is_wide;  // by resource
};

}  // namespace

void expand_atomics(Builder& b) {
    if (const OpSummary& summary = b.program.summary(); summary.has(Op::Atomic) || summary.has(Op::ImageAtomic))
        Expander(b).run();
}

}  // namespace dragoman::passes
