// Raw accesses, and the guest's part in finding their resources. docs/internals/resource-pass.md tells more.
//
// A guest keeps handles, descriptors and addresses in tables: Maxwell in its constant banks, GCN in the user SGPRs and
// in what they point to. Its code loads those words, moves them about, and hands them to an access. A front end lifts
// just that:
//
//     %1 = TableWord<2> 0x20           the word at byte 0x20 of table 2
//     %2 = RawHandle<kind> %1          the words that name a resource
//     %3 = RawRead<n> %2, %s, %t       an access, whose meaning is Program::expansions[n]
//     %4 = RawResult<0> %3
//
// resources::resolve() traces each handle to its Origins, has the Binder say what they are, and calls the expansion
// once for each resource that the access may reach.
#pragma once

#include "ir/builder.hpp"
#include "ir/possible_values.hpp"

namespace dragoman::ir {

// A byte in one of the guest's tables. The numbers of the tables are the guest's own.
struct Place {
    uint32_t table = 0;
    uint32_t offset = 0;

    auto operator<=>(const Place&) const = default;
};

// A table's word as the code has shifted and masked it.
struct Term {
    Place place;
    Value index;        // bytes that are added to the place at run time, if any
    int32_t shift = 0;  // to the left
    uint32_t mask = ~0U;

    bool is_whole() const { return shift == 0 && mask == ~0U; }
    auto operator<=>(const Term&) const = default;
};

// What one word of a handle is made of: its terms, a constant and perhaps something unknown, ORed together or added.
struct Word {
    static constexpr size_t most_terms = 4;

    std::array<Term, most_terms> all_terms{};
    uint32_t term_count = 0;
    uint32_t constant = 0;
    uint32_t unknown_bits = 0;  // those that the unknown part may have
    bool is_sum = false;
    bool is_difference = false;  // the unknown part is subtracted, and so may cancel another
    bool has_product = false;    // some parts are ANDed instead, so they only tell which bits may be set
    bool is_undefined = false;   // it comes from a register that was never written
    bool is_doubtful = false;    // it is one of several stores to local memory, not all of which may reach the load
    bool meets_moved = false;    // on another way, this word of the handle has something unknown added

    std::span<const Term> terms() const { return std::span(all_terms).first(term_count); }
    auto operator<=>(const Word&) const = default;
};

// One way in which a handle can have been made, word by word.
using Origin = std::span<const Word>;

// A resource that an origin stands for.
struct Candidate {
    uint32_t id = 0;             // the binder's number for it
    Value index;                 // of the term that chooses among its elements, or among several candidates
    std::optional<uint32_t> at;  // it is meant only where the index has this value
    bool is_untraced = false;    // the handle may have come through memory: see Binder::note_escape()
};

// Where a RawLoad through a candidate reads: the table, and how far the code has moved the handle's first word.
struct Contents {
    Place start;
    // If the code has also moved it by an amount that is known only at run time: what the word is at `start`.
    std::optional<uint32_t> base;
};

// What an index can be at an access.
struct PossibleValues {
    const Program& program;
    BlockId block;  // `nowhere` for the index's own

    // All, if those are few and can be told.
    std::optional<std::vector<uint64_t>> operator()(Value index) const {
        constexpr size_t most = 4096;
        return possible_values(program, index, block == flow::nowhere ? program[index].block : block, most);
    }
    // What an index in bytes is seen to be a multiple of; at least a word.
    uint32_t step(Value index) const {
        const Inst& inst = program[index];
        const uint64_t factor = inst.op == Op::IMul ? program.constant(inst.args[1]).value_or(0) : 0;
        const uint32_t power = 1U << std::min(std::countr_zero(inst.nonzero_bits), 16);
        return std::max({static_cast<uint32_t>(factor), power, 4U});
    }
};

// Says what the guest's places are. All handles are bound before the first access is expanded. An Error that has no
// offset gets that of the access.
class Binder {
public:
    // Adds the candidates for one origin of a RawHandle of this kind. None means that the access does nothing there,
    // and gives zeros.
    virtual void bind(uint32_t kind, Origin origin, const PossibleValues& values,
                      std::vector<Candidate>& candidates) = 0;
    virtual std::optional<Contents> contents_of(uint32_t /*candidate*/) { return {}; }
    // Is shown each TableWord whose offset is known only at run time.
    virtual void bind_indexed(Value /*word*/, const Term&, const PossibleValues&) {}
    // If any candidate is untraced, this is shown the terms and constants that may be in its handle: those that the
    // code stores, or computes with in ways that are not followed.
    virtual void note_escape(const Word& word) = 0;
    // True to be shown those that the code stores even if nothing is untraced, since another program may load them.
    virtual bool wants_all_escapes() const { return false; }
    // What the code sees in place of a TableWord.
    virtual Value expand_word(Builder& b, Value word) = 0;

protected:
    ~Binder() = default;
};

inline Ref raw_handle(Builder& b, uint32_t kind, std::span<const Value> words) {
    return b.emit(Op::RawHandle, Type::descriptor, words, kind);
}

// An access that waits for its resources. Its operands are one or two handles, and then what the expansion needs.
class RawAccess {
public:
    RawAccess(Builder& b, Op op, std::span<const Value> operands, Expansion expansion)
        : access_(b.emit(op, Type::descriptor, operands, size32(b.program.expansions))) {
        b.program.expansions.push_back(std::move(expansion));
    }

    Ref result(uint32_t index, Type type = Type::b32) const {
        return access_.builder->emit(Op::RawResult, type, {access_}, index);
    }

private:
    Ref access_;
};

// An offset, as its constant part and the rest.
struct SplitOffset {
    uint32_t constant = 0;
    Value rest;
};
inline SplitOffset split_offset(const Program& program, Value offset) {
    const Inst& inst = program[offset];
    if (inst.op == Op::Const) return {static_cast<uint32_t>(inst.constant())};
    if (inst.op != Op::IAdd || !program.is(inst.args[1], Op::Const)) return {0, offset};
    return {static_cast<uint32_t>(program[inst.args[1]].constant()), inst.args[0]};
}

// The choice at run time: calls `Results work(size_t)` under each of the conditions, which exclude each other, and
// selects among the results. If none need hold, `otherwise_zero` must be set.
template <class Work>
Results for_each_case(Builder& b, std::span<const Ref> conditions, bool otherwise_zero, const Work& work) {
    const Ref guard = b.guard();
    Results joined;
    for (size_t which = 0; which < conditions.size(); ++which) {
        const Ref condition = conditions[which];
        if (condition == no) continue;
        b.set_guard(guard & condition);
        const Results own = work(which);
        b.set_guard(guard);
        for (size_t i = 0; i < own.size(); ++i) {
            if (!own[i]) continue;
            if (!joined[i] && otherwise_zero) joined[i] = b.constant(own[i].type(), 0);
            joined[i] = joined[i] ? condition.select(own[i], joined[i]) : own[i];
        }
    }
    return joined;
}

}  // namespace dragoman::ir
