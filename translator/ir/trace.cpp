#include "ir/trace.hpp"

#include <algorithm>
#include <map>

namespace dragoman::ir {
namespace {

// The operands that a result is one of, or none.
std::span<const Value> alternatives(const Program& program, const Inst& inst) {
    const auto args = program.operands(inst);
    switch (inst.op) {
        case Op::Phi: return args;
        case Op::Select: return args.subspan(1, 2);
        case Op::Shuffle:
        case Op::ReadFirst:
        case Op::QuadSwap:
        case Op::QuadBroadcast: return args.first(1);
        default: return {};
    }
}

// The operands that a result is made of, or none.
std::span<const Value> ingredients(const Program& program, const Inst& inst) {
    const auto args = program.operands(inst);
    switch (inst.op) {
        case Op::IAdd:
        case Op::And:
        case Op::Or:
        case Op::Pack: return args;
        case Op::Insert: return args.first(2);
        case Op::ISub:
        case Op::UField:
        case Op::Unpack:
        case Op::Extract: return args.first(1);
        default: return {};
    }
}

}  // namespace

Tracer::Tracer(const Program& program, std::function<bool(const Inst&)> is_marked)
    : sets_{{}, {{}, true}}, set_of_(program.insts.size(), 1) {
    // Set 0 is where every instruction starts: nothing has reached it yet. Sets only grow.
    std::map<std::pair<std::vector<uint32_t>, bool>, uint32_t> numbers{{{{}, false}, 0}, {{{}, true}, 1}};
    const auto number_of = [&](std::vector<uint32_t> ids, bool other) {
        std::ranges::sort(ids);
        ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
        const auto [at, is_new] = numbers.try_emplace({ids, other}, size32(sets_));
        if (is_new) {
            constexpr size_t most = 1024;
            if (ids.size() > most) fail("a handle or address is chosen among more than {} resources", most);
            sets_.push_back({{}, other});
            for (const uint32_t id : ids) sets_.back().marked.push_back({id});
        }
        return at->second;
    };
    const auto join = [&](uint32_t a, uint32_t b, bool other) {
        if (a == b || b <= 1) {
            if (sets_[a].other == other) return a;
        } else if (a <= 1 && sets_[b].other == other) {
            return b;
        }
        std::vector<uint32_t> ids;
        for (const uint32_t set : {a, b})
            for (const Value value : sets_[set].marked) ids.push_back(value.id);
        return number_of(std::move(ids), other);
    };

    std::vector<Value> flowing;
    for (uint32_t id = 1; id < program.insts.size(); ++id)
        if (program.is({id}, Op::Undef)) set_of_[id] = 0;
    for (const BlockId id : program.order)
        for (const List& list : {program.blocks[id].phis, program.blocks[id].body})
            for (const Value value : program.each(list)) {
                const Inst& inst = program[value];
                if (is_marked(inst)) {
                    set_of_[value.id] = number_of({value.id}, false);
                } else if (!alternatives(program, inst).empty() || !ingredients(program, inst).empty()) {
                    set_of_[value.id] = 0;
                    flowing.push_back(value);
                }
            }
    // Each round carries the marks across one more back edge.
    constexpr int most_rounds = 200;
    for (int round = 0, changed = 1; std::exchange(changed, 0); ++round) {
        if (round == most_rounds) fail("a handle or address passes through more than {} loops", most_rounds);
        for (const Value value : flowing) {
            uint32_t set = set_of_[value.id];
            for (const Value arg : alternatives(program, program[value]))
                set = join(set, set_of_[arg.id], sets_[set].other || sets_[set_of_[arg.id]].other);
            const auto parts = ingredients(program, program[value]);
            const bool other = std::ranges::all_of(parts, [&](Value arg) { return sets_[set_of_[arg.id]].other; });
            for (const Value arg : parts) set = join(set, set_of_[arg.id], other);
            changed |= std::exchange(set_of_[value.id], set) != set;
        }
    }
}

}  // namespace dragoman::ir
