// Sets of values, worked out backwards from the one in question.
#include <algorithm>
#include <numeric>

#include "ir/possible_values.hpp"

namespace dragoman::ir {
namespace {

constexpr size_t most_search_steps = size_t{1} << 26;

using Set = std::optional<std::vector<uint64_t>>;

class Search {
public:
    Search(const Program& searched, size_t most) : program(searched), limit(most) {}

    Set values(Value value, BlockId block, unsigned depth) {
        value = program.resolve(value);
        if (const auto bits = program.constant(value)) return std::vector{*bits};
        const Type type = program[value].type;
        if (depth > 24 || budget == 0 || components(type) != 1 || width(type) == 0) return {};
        --budget;
        spend(1);
        Set result = by_operation(value, block, depth + 1);
        const Range range = range_of(value, block);
        if (!result && range.most - range.least < limit) {
            result.emplace(range.least <= range.most ? range.most - range.least + 1 : 0);
            std::iota(result->begin(), result->end(), range.least);
        } else if (!result && type == Type::b32 && size_t{1} << std::popcount(program[value].nonzero_bits) <= limit) {
            result.emplace(1);
            for (uint32_t bits = program[value].nonzero_bits; bits != 0;
                 bits = (bits - 1) & program[value].nonzero_bits)
                result->push_back(bits);
        }
        if (!result) return {};
        spend(result->size());
        std::erase_if(*result, [&](uint64_t bits) { return bits < range.least || bits > range.most; });
        std::ranges::sort(*result);
        result->erase(std::unique(result->begin(), result->end()), result->end());
        return result->size() <= limit ? result : Set{};
    }

private:
    struct Range {
        uint64_t least;
        uint64_t most;
        bool not_negative = false;
        uint64_t most_signed = ~uint64_t{0};  // holds if it is not negative
    };

    // Each search is bounded, but a small program can call for very many.
    void spend(size_t steps) const {
        if ((program.search_steps += steps) > most_search_steps)
            fail("working out the values of indices and targets passes the limit of {} steps", most_search_steps);
    }

    void narrow(Range& range, Value value, Value condition, bool truth, unsigned depth) const {
        spend(1);
        const Inst& test = program[program.resolve(condition)];
        if (depth > 8) return;
        if (test.op == Op::Not) return narrow(range, value, test.args[0], !truth, depth + 1);
        if (test.op == (truth ? Op::And : Op::Or))
            for (size_t i = 0; i < 2; ++i) narrow(range, value, test.args[i], truth, depth + 1);
        const auto bound = test.op == Op::ICmp && test.args[0] == value ? program.constant(test.args[1]) : std::nullopt;
        if (!bound) return;
        const uint32_t holds = truth ? test.imm : ~test.imm;
        const uint64_t strictly = holds & equal ? 0 : 1;
        const int64_t signed_bound = sign_extend(*bound, width(program[value].type));
        if (!(test.imm & is_signed)) {
            if (!(holds & greater)) range.most = std::min(range.most, *bound - strictly);
            if (!(holds & less)) range.least = std::max(range.least, *bound + strictly);
            return;
        }
        if (!(holds & greater) && signed_bound >= 0) range.most_signed = std::min(range.most_signed, *bound - strictly);
        if (!(holds & less) && signed_bound >= -static_cast<int64_t>(strictly)) {
            range.not_negative = true;
            range.least = std::max(range.least, static_cast<uint64_t>(signed_bound) + strictly);
        }
    }

    // From clamps, and from the branches that lead to the block.
    Range range_of(Value value, BlockId block) const {
        const Inst& inst = program[value];
        Range range{0, inst.type == Type::b32 ? inst.nonzero_bits : low_mask(width(inst.type))};
        const uint64_t sign = uint64_t{1} << (width(inst.type) - 1);
        for (const Inst* clamp = &inst; clamp->op == Op::UMin || clamp->op == Op::SMin || clamp->op == Op::SMax;) {
            const uint64_t bound = program.constant(clamp->args[1]).value_or(sign);
            if (bound >= sign) break;
            // The signed clamps come in pairs.
            if (clamp->op == Op::SMax) range.not_negative = true;
            if (clamp->op == Op::SMax && clamp == &inst && bound != 0) break;
            if (clamp->op == Op::SMin) range.most_signed = std::min(range.most_signed, bound);
            if (clamp->op == Op::UMin) range.most = std::min(range.most, bound);
            if (clamp != &inst || clamp->op == Op::UMin) break;
            clamp = &program[clamp->args[0]];
        }
        for (unsigned steps = 0; block != 0 && steps < 256; block = program.dominators.parent(block), ++steps) {
            spend(1);
            const auto& sources = program.blocks[block].predecessors;
            const Block& source = program.blocks[sources[0]];
            if (sources.size() == 1 && source.exit == Exit::branch && source.successors[0] != source.successors[1])
                narrow(range, value, source.condition, source.successors[0] == block, 0);
        }
        if (range.not_negative || range.most < sign) range.most = std::min(range.most, range.most_signed);
        return range;
    }

    Set by_operation(Value value, BlockId block, unsigned depth) {
        const Inst& inst = program[value];
        const auto args = program.operands(inst);
        std::vector<uint64_t> result;
        if (inst.op == Op::Phi || inst.op == Op::Select) {
            // A phi that comes round to itself unchanged adds nothing; through arithmetic it could be anything.
            if (const auto open = std::ranges::find(path, value); open != path.end())
                return std::find(open, path.end(), Value{}) == path.end() ? Set(result) : Set{};
            path.push_back(value);
            bool known = true;
            const Set truths = inst.op == Op::Select ? values(args[0], block, depth) : Set{};
            for (size_t i = inst.op == Op::Select; i < args.size() && known; ++i) {
                spend(1);
                if (program.is(args[i], Op::Undef) || truths == std::vector<uint64_t>{i == 2}) continue;
                const Set part =
                    values(args[i], inst.op == Op::Phi ? program.blocks[inst.block].predecessors[i] : block, depth);
                known = part.has_value();
                if (part) result.insert(result.end(), part->begin(), part->end());
            }
            path.pop_back();
            return known ? Set(result) : Set{};
        }
        // Another lane may have come another way, so the branches that lead here say nothing of its value.
        if (inst.op == Op::Shuffle || inst.op == Op::ReadFirst || inst.op == Op::ReadLane || inst.op == Op::Uniform)
            return values(args[0], 0, depth);
        path.emplace_back();
        Set computed = inst.op == Op::LoadConstant ? from_table(inst, block, depth) : from_operands(inst, block, depth);
        path.pop_back();
        return computed;
    }

    Set from_table(const Inst& inst, BlockId block, unsigned depth) {
        const Resource& table = program.resource_of(inst.args[0]);
        Set result = table.kind == ResourceKind::constant_data ? values(inst.args[1], block, depth) : Set{};
        if (result)
            for (uint64_t& index : *result) index = index < table.data.size() ? table.data[index] : 0;
        return result;
    }

    Set from_operands(const Inst& inst, BlockId block, unsigned depth) {
        if (!inst.is_pure() || inst.count == 0 || inst.count > 3 || !inst.args[0]) return {};
        std::array<std::vector<uint64_t>, 3> sets{{{0}, {0}, {0}}};
        for (size_t i = 0; i < inst.count; ++i) {
            Set set = inst.args[i] ? values(inst.args[i], block, depth) : Set{};
            if (!set) return {};
            sets[i] = std::move(*set);
        }
        if (sets[0].size() * sets[1].size() * sets[2].size() > 4 * limit) return {};
        std::vector<uint64_t> result;
        for (const uint64_t a : sets[0])
            for (const uint64_t b : sets[1])
                for (const uint64_t c : sets[2]) {
                    const auto bits = evaluate(inst, program[inst.args[0]].type, std::array{a, b, c});
                    if (!bits) return {};
                    result.push_back(*bits);
                }
        return result;
    }

    const Program& program;
    size_t limit;
    unsigned budget = 2000;   // of instructions to look at
    std::vector<Value> path;  // the choices on the way here, and an absent value for each computation
};

}  // namespace

std::optional<std::vector<uint64_t>> possible_values(const Program& program, Value value, BlockId block, size_t limit) {
    return Search(program, limit).values(value, block, 0);
}

}  // namespace dragoman::ir
