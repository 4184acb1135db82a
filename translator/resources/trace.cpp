#include "resources/trace.hpp"

#include <algorithm>
#include <set>

#include "ir/possible_values.hpp"
#include "resources/peel.hpp"

namespace dragoman::resources {
namespace {

using namespace ir;
using Words = std::vector<Word>;

constexpr size_t most_nodes = 8192;
// Past this many, conditions are no longer gathered on the way, so that ways which meet again share their nodes.
constexpr size_t most_exact_nodes = 256;

bool is_open(const Term& term) { return term.place.table == open_choice; }

// Whether two origins can only differ in how far the code has moved an address.
bool have_same_sources(const Words& x, const Words& y) {
    return std::ranges::equal(x, y, [](const Word& p, const Word& q) {
        if (!std::ranges::equal(p.terms(), q.terms())) return false;
        return p.term_count != 0 ? p.is_sum || q.is_sum || p == q
                                 : (p.unknown_bits != 0 && q.unknown_bits != 0) || p == q;
    });
}

// Where one way moves an address by an unknown amount, the ways that move it by a known one need no choice of their
// own.
Trace with_moves_merged(Trace trace) {
    std::map<decltype(Word::all_terms), Word> moved;
    for (const uint32_t leaf : trace.leaves)
        for (const Word& word : trace.nodes[leaf].words)
            if (word.is_sum && word.unknown_bits != 0 && word.term_count != 0)
                moved.try_emplace(word.all_terms, word).first->second.unknown_bits |= word.unknown_bits;
    for (const uint32_t leaf : trace.leaves)
        for (Word& word : trace.nodes[leaf].words)
            if (const auto same = moved.find(word.all_terms);
                same != moved.end() && word.constant == same->second.constant && !word.has_product &&
                (word.is_sum || word.unknown_bits == 0))
                word = same->second;
    for (size_t i = 0; i < trace.nodes[0].words.size() && !moved.empty(); ++i) {
        const bool is_any_moved = std::ranges::any_of(trace.leaves, [&](uint32_t leaf) {
            return trace.nodes[leaf].words[i].is_sum && trace.nodes[leaf].words[i].unknown_bits != 0;
        });
        for (const uint32_t leaf : trace.leaves) trace.nodes[leaf].words[i].meets_moved = is_any_moved;
    }
    return trace;
}

}  // namespace

// One search, breadth first. With `conditions`, it leaves out the sides of choices that cannot lead to the access.
class Tracer::Walk {
public:
    Walk(Tracer& owner, Conditions* known) : tracer(owner), program(owner.program_), conditions(known) {}

    Trace run(Words root, Conditions::Formula holds) {
        node_for(std::move(root), holds, TraceNode::never);
        for (uint32_t next = 0; next < trace.nodes.size(); ++next) split(next);
        return with_moves_merged(std::move(trace));
    }

private:
    struct Way {
        Conditions::Formula holds;
        uint32_t parent;
    };

    // A pointer that a loop advances would give a new node for each iteration. If the way here has passed the same
    // words with another addend, the difference counts as unknown.
    void widen(Words& words, uint32_t parent) const {
        for (; parent != TraceNode::never; parent = ways[parent].parent) {
            const Words& before = trace.nodes[parent].words;
            const auto have_same_terms = [](const Word& p, const Word& q) { return p.all_terms == q.all_terms; };
            if (!std::ranges::equal(words, before, have_same_terms)) continue;
            for (size_t i = 0; i < words.size(); ++i) {
                if (!words[i].is_sum || words[i].constant == before[i].constant) continue;
                words[i].constant = before[i].constant;
                words[i].unknown_bits |= inexact;
            }
            return;
        }
    }

    uint32_t node_for(Words words, Conditions::Formula holds, uint32_t parent) {
        if (conditions && !conditions->may_hold(holds)) return TraceNode::never;
        if (!latest_choice(words) || trace.nodes.size() > most_exact_nodes) holds = Bdd::always;
        if (parent != TraceNode::never && program.is(trace.nodes[parent].choice, Op::Phi) &&
            program.loops().loop_of[program[trace.nodes[parent].choice].block] != 0)
            widen(words, parent);
        const auto [known, is_new] = numbers.try_emplace({words, holds}, size32(trace.nodes));
        if (is_new) {
            if (trace.nodes.size() == most_nodes) throw TooComplex{};
            trace.nodes.push_back({std::move(words)});
            ways.push_back({holds, parent});
        }
        return known->second;
    }

    Value instruction_of(const Term& open) const {
        return program.is(open.index, Op::RawResult) ? program[open.index].args[0] : open.index;
    }

    Value latest_choice(const Words& words) const {
        Value latest;
        for (const Word& word : words)
            for (const Term& term : word.terms())
                if (is_open(term) && (!latest || tracer.order_.is_before(latest, instruction_of(term))))
                    latest = instruction_of(term);
        return latest;
    }

    // Whether the two always take the same side.
    bool choose_alike(Value choice, Value other) const {
        const Inst& x = program[choice];
        const Inst& y = program[other];
        if (choice == other || x.op != y.op) return choice == other;
        if (x.op == Op::Select) return x.args[0] == y.args[0];
        if (x.op == Op::Phi) return x.block == y.block;
        return moves_between_lanes(x.op) && x.block == y.block && x.imm == y.imm && x.args[1] == y.args[1] &&
               x.args[2] == y.args[2];
    }

    // The words with each term that the choice decides taken out, and handed to `replace` with a Peeler for its word.
    template <class Replace>
    Words with_side(const Words& words, Value choice, const Replace& replace) const {
        Words side = words;
        for (size_t i = 0; i < words.size(); ++i) {
            side[i].all_terms = {};
            side[i].term_count = 0;
            Peeler peeler(program, tracer.loads_, side[i]);
            for (const Term& term : words[i].terms()) {
                if (is_open(term) && choose_alike(choice, instruction_of(term))) {
                    replace(peeler, term, side[i]);
                } else {
                    peeler.add(term);
                }
            }
        }
        return side;
    }

    Words with_operand(const Words& words, Value choice, size_t operand) const {
        return with_side(words, choice, [&](Peeler& peeler, const Term& term, Word&) {
            peeler.peel(program.operand(term.index, operand), term.shift, term.mask);
        });
    }

    // Beyond a lane or memory, the other words would have to be the other lane's or the store's too.
    bool carries_all(const Words& words, Value choice) const {
        return program.is(choice, Op::Uniform) || std::ranges::all_of(words, [&](const Word& word) {
                   return std::ranges::all_of(word.terms(), [&](const Term& term) {
                       return !term.index || (is_open(term) && choose_alike(choice, instruction_of(term)));
                   });
               });
    }

    Conditions::Formula on_edge(Conditions::Formula holds, BlockId from, BlockId to) const {
        if (!conditions) return Bdd::always;
        // What was known is of a later iteration.
        return conditions->both(program.is_back_edge(from, to) ? Bdd::always : holds, conditions->on_edge(from, to));
    }

    void split(uint32_t id) {
        Words words = trace.nodes[id].words;
        Value choice = latest_choice(words);
        while (choice && (program.is(choice, Op::Load) || moves_between_lanes(program[choice].op)) &&
               !carries_all(words, choice)) {
            words =
                with_side(words, choice, [](Peeler&, const Term& term, Word& word) { word.unknown_bits |= term.mask; });
            choice = latest_choice(words);
        }
        trace.nodes[id].choice = choice;
        if (!choice) {
            trace.nodes[id].words = std::move(words);
            return trace.leaves.push_back(id);
        }
        const Inst inst = program[choice];
        const Conditions::Formula holds = ways[id].holds;
        const auto add = [&](Words side, Conditions::Formula there) {
            const uint32_t child = node_for(std::move(side), there, id);
            trace.nodes[id].children.push_back(child);
        };
        if (inst.op == Op::Select) {
            const Conditions::Formula test = conditions ? conditions->of(inst.args[0]) : Bdd::always;
            add(with_operand(words, choice, 1), conditions ? conditions->both(holds, test) : test);
            add(with_operand(words, choice, 2),
                conditions ? conditions->both(holds, conditions->negation(test)) : test);
        } else if (inst.op == Op::Phi) {
            for (size_t edge = 0; edge < inst.count; ++edge)
                add(with_operand(words, choice, edge),
                    on_edge(holds, program.blocks[inst.block].predecessors[edge], inst.block));
        } else if (inst.op == Op::RawLoad) {
            for (const LoadedFrom& from : tracer.loads_(choice))
                add(with_side(words, choice,
                              [&](Peeler& peeler, const Term& term, Word&) {
                                  const uint32_t offset = from.start.offset + 4 * program[term.index].imm;
                                  peeler.add({{from.start.table, offset}, from.index, term.shift, term.mask});
                              }),
                    holds);
        } else if (inst.op == Op::Load) {
            const std::vector<Value> stores = trace.nodes[id].stores = tracer.stores_reaching(choice);
            for (const Value store : stores)
                add(with_side(words, choice,
                              [&](Peeler& peeler, const Term& term, Word& word) {
                                  word.is_doubtful |= stores.size() > 1;
                                  peeler.peel(program.operand(store, 2), term.shift, term.mask);
                              }),
                    Bdd::always);
        } else {
            add(with_operand(words, choice, 0), Bdd::always);
        }
    }

    Tracer& tracer;
    const Program& program;
    Conditions* conditions;
    Trace trace;
    std::vector<Way> ways;  // by node
    std::map<std::pair<Words, Conditions::Formula>, uint32_t> numbers;
};

// Backwards from the load, on each way up to a store that surely writes the same word.
std::vector<Value> Tracer::stores_reaching(Value load) {
    constexpr size_t most_words = 4096;
    if (!local_stores_) {
        local_stores_.emplace();
        for (const BlockId block : program_.order)
            for (const Value value : program_.each(program_.blocks[block].body))
                if (program_.is(value, Op::Store) &&
                    program_.resource_of(program_.operand(value, 0)).kind == ResourceKind::scratch)
                    local_stores_->emplace(block, value);
    }
    const Inst& loaded = program_[load];
    const auto wanted = possible_values(program_, loaded.args[1], loaded.block, most_words);
    const SplitOffset own = split_offset(program_, loaded.args[1]);
    const auto low_zeros = [&](Value rest) { return rest ? std::countr_zero(program_[rest].nonzero_bits) : 32; };
    const auto may_meet = [&](const Inst& store) {
        const SplitOffset other = split_offset(program_, program_.operands(store)[1]);
        if (std::countr_zero(own.constant - other.constant) < std::min(low_zeros(own.rest), low_zeros(other.rest)))
            return false;
        const auto written = possible_values(program_, program_.operands(store)[1], store.block, most_words);
        return !wanted || !written ||
               std::ranges::any_of(*written, [&](uint64_t word) { return std::ranges::binary_search(*wanted, word); });
    };
    std::set<Value> found;
    // Whether a way through the block goes on above it.
    const auto passes = [&](BlockId block, Value end) {
        const auto [first, last] = local_stores_->equal_range(block);
        for (auto it = std::reverse_iterator(last); it != std::reverse_iterator(first); ++it) {
            const Inst& store = program_[it->second];
            const auto args = program_.operands(store);
            if ((end && order_.is_before(end, it->second)) || program_[args[0]].imm != program_[loaded.args[0]].imm ||
                !may_meet(store))
                continue;
            // In an earlier iteration of a loop, the same instruction may have given another index.
            const SplitOffset other = split_offset(program_, args[1]);
            const bool has_same_base =
                other.rest == own.rest && (end || !own.rest || program_.loops().loop_of[program_[own.rest].block] == 0);
            if (has_same_base && other.constant != own.constant) continue;
            found.insert(it->second);
            if (has_same_base && program_.guard_of(store) == yes) return false;
        }
        return true;
    };
    std::vector<bool> is_seen(program_.blocks.size());
    std::vector<BlockId> above;
    if (passes(loaded.block, load)) above.push_back(loaded.block);
    while (!above.empty()) {
        const BlockId block = above.back();
        above.pop_back();
        for (const BlockId source : program_.blocks[block].predecessors) {
            if (!is_seen[source] && passes(source, {})) above.push_back(source);
            is_seen[source] = true;
        }
    }
    return {found.begin(), found.end()};
}

Trace Tracer::trace(Value handle, Value access) {
    Words root(program_[handle].count);
    Trace all;
    try {
        for (size_t i = 0; i < root.size(); ++i) Peeler(program_, loads_, root[i]).peel(program_.operand(handle, i));
        const auto has_choice = [](const Word& word) { return std::ranges::any_of(word.terms(), is_open); };
        if (std::ranges::none_of(root, has_choice)) return {{{std::move(root)}}, {0}};
        all = Walk(*this, nullptr).run(root, Bdd::always);
    } catch (const TooComplex&) {
        return {{{Words(root.size(), Word{.unknown_bits = ~0U})}}, {0}};
    }
    const auto is_like_first = [&](uint32_t leaf) {
        return have_same_sources(all.nodes[leaf].words, all.nodes[all.leaves[0]].words);
    };
    if (std::ranges::all_of(all.leaves, is_like_first)) return all;
    // Code makes a handle under one condition and uses it under another, which implies the first.
    try {
        if (!conditions_) conditions_.emplace(program_);
        const Conditions::Formula here = conditions_->in(program_[access].block);
        const Conditions::Formula runs = conditions_->both(here, conditions_->of(program_.guard_of(program_[access])));
        if (!conditions_->may_hold(runs)) return all;
        Trace some = Walk(*this, &*conditions_).run(std::move(root), runs);
        some.depends_on_access = true;
        return some;
    } catch (const Bdd::TooLarge&) {
        return all;
    } catch (const TooComplex&) {
        return all;
    }
}

}  // namespace dragoman::resources
