// The expansion: each access is built once for each resource that it may reach, under the condition that it does.
#include "resources/resolve.hpp"

#include "resources/choices.hpp"

namespace dragoman::resources {
namespace {

using namespace ir;

constexpr size_t most_combinations = 4096;

class Expander {
public:
    Expander(Builder& builder, Binder& guest)
        : b(builder), program(builder.program), binder(guest), choices(b, guest) {}

    void run() {
        b.replace_all({Op::TableWord, Op::RawLoad, Op::RawRead, Op::RawWrite, Op::RawResult},
                      [&](Value value) { return expand(value); });
        program.expansions.clear();
    }

private:
    Value expand(Value value) try {
        const Inst inst = program[value];
        if (inst.op == Op::TableWord) return binder.expand_word(b, value);
        if (inst.op != Op::RawResult) return expand_access(value);
        // An access is replaced by the place of its results.
        const uint64_t first = program.constant(inst.args[0]).value_or(results.size());
        const Value result = first < results.size() ? results[first + inst.imm] : Value{};
        return result ? result : b.constant(inst.type, 0);
    } catch (const Error& error) {
        throw Error(error.what(), error.offset.value_or(b.origin));
    }

    Value expand_access(Value value) {
        access = value;
        handle_count = count_handles(program, program[access]);
        operands.clear();
        for (const Value operand : program.unguarded(program[access]).subspan(handle_count))
            operands.push_back(b.ref(operand));
        combinations = 0;
        const Results made = b.guard() == no ? Results{} : bind_handle(0);
        const uint32_t first = size32(results);
        for (const Ref result : made) results.push_back(result);
        return b.u32(first);
    }

    // With the handles before this one bound.
    Results bind_handle(size_t which) {
        if (which == handle_count) {
            if (++combinations > most_combinations)
                fail("the resources are chosen among more than the limit of {} pairs", most_combinations);
            return program.expansions[program[access].imm](b, std::span(bound).first(handle_count), operands);
        }
        const Choice& choice = choices.of(access, which);
        const Ref index = b.ref(program.resolve(choice.index));
        const auto with = [&](size_t alternative) {
            const Candidate& candidate = choice.alternatives[alternative].candidate;
            bound[which] = {candidate.id, candidate.index && !candidate.at ? index : Ref{},
                            program.operand(access, which)};
            return bind_handle(which + 1);
        };
        if (choice.alternatives.size() == 1 && !choice.may_be_none) return with(0);
        std::vector<Ref> conditions;
        for (const auto& [candidate, number] : choice.alternatives) {
            const Ref is_way = choice.selector ? b.ref(program.resolve(choice.selector)).eq(number) : b.boolean(true);
            conditions.push_back(candidate.at ? is_way & index.eq(*candidate.at) : is_way);
        }
        return for_each_case(b, conditions, choice.may_be_none, with);
    }

    Builder& b;
    Program& program;
    Binder& binder;
    const Choices choices;
    PodVector<Value> results;
    // The access in hand.
    Value access;
    size_t handle_count = 0;
    std::vector<Ref> operands;
    std::array<Bound, 2> bound;
    size_t combinations = 0;
};

}  // namespace

void resolve(Builder& b, Binder& binder) { Expander(b, binder).run(); }

}  // namespace dragoman::resources
