#include "resources/choices.hpp"

#include <algorithm>

#include "resources/mirror.hpp"
#include "resources/peel.hpp"

namespace dragoman::resources {
namespace {

using namespace ir;

constexpr size_t most_alternatives = 1024;
constexpr unsigned deepest_table = 32;

// Runs `work`, and gives an error that names no instruction this one.
template <class Work>
void blaming(const Inst& inst, const Work& work) {
    const uint32_t offset = inst.origin;
    try {
        work();
    } catch (const Error& error) {
        throw Error(error.what(), error.offset.value_or(offset));
    }
}

}  // namespace

Choices::Choices(Builder& b, Binder& binder)
    : b_(b),
      program_(b.program),
      binder_(binder),
      order_(b.program),
      loads_([this](Value load) { return places_of(load); }),
      tracer_(b.program, order_, loads_) {
    std::vector<Value> accesses;
    std::vector<Value> indexed_words;
    std::vector<Value> effects;
    for (const BlockId block : program_.order)
        for (const Value value : program_.each(program_.blocks[block].body)) {
            const Inst& inst = program_[value];
            if (inst.is_pure()) continue;
            if (inst.op == Op::RawLoad || inst.op == Op::RawRead || inst.op == Op::RawWrite) accesses.push_back(value);
            if (inst.op == Op::TableWord && !program_.is(inst.args[0], Op::Const)) indexed_words.push_back(value);
            if (inst.op == Op::RawWrite || inst.op == Op::Store || inst.op == Op::Atomic) effects.push_back(value);
        }
    for (const Value access : accesses)
        for (size_t handle = 0; handle < count_handles(program_, program_[access]); ++handle) choose(access, handle);
    for (const Value word : indexed_words) {
        const Inst& inst = program_[word];
        const SplitOffset offset = split_offset(program_, inst.args[0]);
        blaming(inst, [&] {
            binder_.bind_indexed(word, {{inst.imm, offset.constant}, offset.rest}, {program_, inst.block});
        });
    }
    if (untraced_.empty() && !binder_.wants_all_escapes()) return;
    for (const Value effect : effects)
        for (const Value operand : program_.operands(program_[effect]))
            if (!program_.is(operand, Op::RawHandle)) untraced_.push_back(operand);
    find_escapes(std::move(untraced_));
}

const Choice& Choices::choose(Value access, size_t which) {
    if (const auto known = by_access_.find(2 * access.id + which); known != by_access_.end()) return *known->second;
    const Value handle = program_.operand(access, which);
    const Choice* choice = by_handle_.contains(handle.id) ? by_handle_[handle.id] : nullptr;
    if (!choice)
        blaming(program_[access], [&] {
            const Trace trace = tracer_.trace(handle, access);
            // The branches that lead to the access say nothing of an index that has come through a choice.
            const BlockId block = trace.nodes.size() == 1 ? program_[access].block : flow::nowhere;
            choice = &choices_.emplace_back(bind(trace, program_[handle].imm, block));
            const auto is_untraced = [](const Choice::Alternative& one) { return one.candidate.is_untraced; };
            if (std::ranges::any_of(choice->alternatives, is_untraced)) untraced_.push_back(handle);
            if (!trace.depends_on_access && !choice->index) by_handle_[handle.id] = choice;
        });
    by_access_[2 * access.id + which] = choice;
    return *choice;
}

Choice Choices::bind(const Trace& trace, uint32_t kind, BlockId block) {
    using Candidates = std::vector<Candidate>;
    const auto are_same = [](const Candidate& x, const Candidate& y) {
        return x.id == y.id && x.at == y.at && !x.index == !y.index;
    };
    std::vector<Candidates> distinct;
    std::map<uint32_t, std::pair<uint32_t, Value>> of_leaf;  // its number and its index
    Choice choice;
    bool has_index = false;
    for (const uint32_t leaf : trace.leaves) {
        const Origin origin = trace.nodes[leaf].words;
        // The hardware may do anything with a handle that was never written.
        if (origin[0].is_undefined && origin[0].term_count == 0 && trace.leaves.size() > 1) continue;
        Candidates found;
        binder_.bind(kind, origin, {program_, block}, found);
        const auto same = std::ranges::find_if(
            distinct, [&](const Candidates& other) { return std::ranges::equal(found, other, are_same); });
        const auto number = static_cast<uint32_t>(same - distinct.begin());
        const Value index = found.empty() ? Value{} : found[0].index;
        of_leaf[leaf] = {number, index};
        has_index |= static_cast<bool>(index);
        if (same != distinct.end()) continue;
        choice.may_be_none |= found.empty() || found[0].at;
        for (const Candidate& candidate : found) choice.alternatives.push_back({candidate, number});
        if (choice.alternatives.size() > most_alternatives)
            fail("a resource is chosen among more than the limit of {}", most_alternatives);
        distinct.push_back(std::move(found));
    }
    if (distinct.size() > 1)
        choice.selector =
            mirror(b_, order_, loads_, trace, [&](uint32_t leaf) -> Value { return b_.u32(of_leaf[leaf].first); });
    if (has_index)
        choice.index = mirror(b_, order_, loads_, trace, [&](uint32_t leaf) -> Value {
            return of_leaf[leaf].second ? of_leaf[leaf].second : b_.u32(0);
        });
    return choice;
}

std::span<const LoadedFrom> Choices::places_of(Value load) {
    // Until it is known, it is nothing: a load that leads back to itself walks a list.
    const auto [known, is_new] = loaded_from_.try_emplace(load.id);
    std::vector<LoadedFrom>& result = known->second;
    if (!is_new || depth_ == deepest_table) return result;
    ++depth_;
    const Choice& choice = choose(load, 0);
    --depth_;

    Value last = load;
    const auto compute = [&](Op op, Value x, Value y) {
        if (!x || !y) return x ? x : y;
        const Inst inst{.op = op,
                        .type = info(op).result == 'b' || op == Op::And ? Type::b1 : Type::b32,
                        .imm = op == Op::ICmp ? uint32_t{equal} : 0};
        return last = program_.insert_after(last, inst, std::array{x, y});
    };
    const Value pointer = program_.operand(program_[load].args[0], 0);
    const SplitOffset offset = split_offset(program_, program_[load].args[1]);
    std::vector<LoadedFrom> places;
    for (const Choice::Alternative& one : choice.alternatives) {
        const std::optional<Contents> contents = binder_.contents_of(one.candidate.id);
        if (!contents) return result;
        const Value moved = contents->base ? compute(Op::ISub, pointer, b_.u32(*contents->base)) : Value{};
        places.push_back(
            {{contents->start.table, contents->start.offset + offset.constant}, compute(Op::IAdd, moved, offset.rest)});
    }
    for (size_t i = 0; i < places.size(); ++i) {
        const auto& [candidate, number] = choice.alternatives[i];
        const Value is_way = choice.selector ? compute(Op::ICmp, choice.selector, b_.u32(number)) : Value{};
        const Value is_element = candidate.at ? compute(Op::ICmp, choice.index, b_.u32(*candidate.at)) : Value{};
        places[i].when = compute(Op::And, is_way, is_element);
    }
    return result = std::move(places);
}

// Backwards from these values through all that computes with numbers.
void Choices::find_escapes(std::vector<Value> sources) {
    std::vector<bool> is_seen(program_.insts.size());
    while (!sources.empty()) {
        const Value value = sources.back();
        sources.pop_back();
        if (!value || value.id >= is_seen.size() || is_seen[value.id]) continue;
        is_seen[value.id] = true;
        const Inst inst = program_[value];
        const auto note = [&](Place place, Value index) {
            blaming(inst, [&] { binder_.note_escape({.all_terms{Term{place, index}}, .term_count = 1}); });
        };
        if (inst.op == Op::Const) {
            binder_.note_escape({.constant = static_cast<uint32_t>(inst.constant())});
        } else if (inst.op == Op::TableWord) {
            const SplitOffset offset = split_offset(program_, inst.args[0]);
            note({inst.imm, offset.constant}, offset.rest);
        } else if (inst.op == Op::RawResult) {
            if (!program_.is(inst.args[0], Op::RawLoad)) continue;
            for (const LoadedFrom& from : places_of(inst.args[0]))
                note({from.start.table, from.start.offset + 4 * inst.imm}, from.index);
        } else if (inst.type != Type::b1 && (inst.is_pure() || moves_between_lanes(inst.op)) &&
                   !info(inst.op).is_float) {
            const auto operands = program_.operands(program_[value]);
            sources.insert(sources.end(), operands.begin(), operands.end());
        }
    }
}

}  // namespace dragoman::resources
