// One entry point in SSA form.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "flow/loops.hpp"
#include "ir/cse_table.hpp"
#include "ir/inst.hpp"
#include "ir/interface.hpp"
#include "ir/op_summary.hpp"

namespace dragoman::ir {

// Of one program, and of a module's programs together.
inline constexpr size_t most_operations = size_t{1} << 21;

enum class Exit : uint8_t {
    return_,      // the invocation ends
    unreachable,  // no invocation gets here
    jump,
    branch,   // to the first successor where the condition is true, else to the second
    switch_,  // to successor 1 + n where the condition equals case n, else to the first
};

enum class Hint : uint8_t { none, flatten, branch, unroll, loop };

// Instructions, linked by Inst::next.
struct List {
    Value first;
    Value last;
};

struct Block {
    List phis;
    List body;
    Exit exit = Exit::return_;
    Value condition;
    std::vector<BlockId> successors;
    std::vector<BlockId> predecessors;  // each once
    std::vector<uint32_t> cases;
    Hint hint = Hint::none;  // for its branch, or for the loop that it jumps back to
    // For a guest that says where its lanes rejoin: how many such points are pending on entry.
    uint32_t pending_joins = 0;
    uint32_t guarded_work = 0;  // a measure of what the builder put here under guards

    bool is_conditional() const { return exit == Exit::branch || exit == Exit::switch_; }

    // Set by the structurizer. A loop's header has both.
    BlockId merge = flow::nowhere;
    BlockId continue_target = flow::nowhere;
};

// A guest's instruction in one chain of calls, which the front end names by a hash.
struct Site {
    uint64_t context;
    uint32_t offset;

    auto operator<=>(const Site&) const = default;
};

// The targets that an indirect branch was lifted with. An IndirectTarget instruction has them checked.
struct IndirectBranch {
    Site site;
    std::vector<uint32_t> targets;  // sorted
};

class Builder;
struct Bound;
struct Ref;
struct Results;
// Builds a raw access, for one resource of each of its handles: see ir/binder.hpp.
using Expansion = std::function<Results(Builder& b, std::span<const Bound> bound, std::span<const Ref> operands)>;

class Program {
public:
    Program();

    std::string name = "main";
    Stage stage{};
    Modes modes;
    std::vector<Resource> resources;
    std::vector<Varying> varyings;
    std::vector<RunTimeValue> values;
    BlockPlace values_place;
    std::vector<FetchedAttribute> attributes;

    // A front end's, until resources::resolve() has run.
    std::vector<IndirectBranch> indirect_branches;
    std::vector<Expansion> expansions;

    bool optimises = true;  // else only what a front end depends on is folded, to have a result to compare with
    mutable size_t search_steps = 0;  // that possible_values() has taken

    PodVector<Inst> insts;
    PodVector<Value> pool;
    std::vector<Block> blocks;  // the first is the entry, and has no predecessor
    flow::Graph edges;          // as of the last analyse()
    flow::Dominators dominators;
    std::vector<BlockId> order;   // of the reachable blocks, each after those that dominate it
    std::vector<Type> variables;  // the structurizer's
    bool is_dirty = false;        // a value was replaced since simplify() last ran

    // The builders' memory. An instruction is only shared in the epoch in which it was made or rewritten: each
    // builder and each rewrite starts a new one.
    CseTable shared;
    CseTable constants;
    std::array<Value, 64> small_numbers{};
    uint8_t epoch = 0;
    uint32_t lane_steps = 0;  // that folding has spent on finding what was written to a lane

    // Makes room for about that many instructions.
    void expect(size_t instructions);

    // A reference lasts until the next instruction is made.
    Inst& operator[](Value value) { return insts[value.id]; }
    const Inst& operator[](Value value) const { return insts[value.id]; }

    // With the guard, if there is one.
    std::span<Value> operands(Inst& inst) {
        return {inst.count <= 3 ? inst.args.data() : &pool[inst.pool], inst.count};
    }
    std::span<const Value> operands(const Inst& inst) const {
        return {inst.count <= 3 ? inst.args.data() : &pool[inst.pool], inst.count};
    }
    std::span<const Value> unguarded(const Inst& inst) const {
        return operands(inst).first(inst.count - (inst.flags & flag::guarded ? 1 : 0));
    }
    Value operand(Value value, size_t index) const { return operands((*this)[value])[index]; }
    Value guard_of(const Inst& inst) const { return inst.flags & flag::guarded ? operands(inst).back() : yes; }

    bool is(Value value, Op op) const { return (*this)[value].op == op; }
    std::optional<uint64_t> constant(Value value) const {
        return is(value, Op::Const) ? std::optional((*this)[value].constant()) : std::nullopt;
    }
    const Resource& resource_of(Value descriptor) const { return resources[(*this)[descriptor].imm]; }

    // What stands for the value now, if it was replaced.
    Value resolve(Value value) const {
        while (is(value, Op::Alias)) value = (*this)[value].args[0];
        return value;
    }
    // The caller takes `old` off its list.
    void replace(Value old, Value by);

    const OpSummary& summary() {
        summary_.update(insts);
        return summary_;
    }

    uint32_t add(Resource resource);
    uint32_t add(const Varying& varying);
    // Finds or adds it. The caller sets `vertices`, and the length of the distance arrays.
    uint32_t builtin(Builtin which, bool output = false);

    BlockId add_block();
    // All of a block's edges are added one after the other.
    void link(BlockId from, BlockId to);
    flow::Graph graph() const;
    // Brings `order` and `dominators` up to date, and forgets the edges from blocks that no longer lead here.
    void analyse();

    // As of the last analyse().
    const flow::Loops& loops() const {
        if (!loops_) loops_.emplace(edges, dominators);
        return *loops_;
    }
    // Whether an edge leads to a block that is no later in `order`.
    bool is_back_edge(BlockId from, BlockId to) const { return dominators.rank(from) >= dominators.rank(to); }
    bool is_loop_header(BlockId block) const {
        return std::ranges::any_of(blocks[block].predecessors, [&](BlockId from) { return is_back_edge(from, block); });
    }
    bool has_loops() const {
        return std::ranges::any_of(order, [&](BlockId id) { return is_loop_header(id); });
    }
    // False for a predecessor whose exit has been cut down to a jump elsewhere, or to nothing, since analyse().
    bool has_edge(BlockId from, BlockId to) const {
        const Block& block = blocks[from];
        return !block.successors.empty() && (block.exit != Exit::jump || block.successors[0] == to);
    }
    // Whether the value is defined on entry to the block.
    bool is_available(Value value, BlockId block) const {
        const Inst& inst = (*this)[value];
        return inst.op == Op::Const || (inst.block != block && dominators.dominates(inst.block, block));
    }

    // In no block, and as it is given.
    Value make(const Inst& inst, std::span<const Value> args);
    // The same for one that holds its operands already, or is about to be filled in.
    Value make(const Inst& inst) {
        const Value made = make_blank();
        (*this)[made] = inst;
        return made;
    }
    Value make_blank() {
        if (insts.size() == insts.capacity()) [[unlikely]]
            make_room();
        const Value made{size32(insts)};
        insts.extend(1);
        return made;
    }
    void append(List& list, BlockId block, Value value) {
        (list.last ? (*this)[list.last].next : list.first) = value;
        list.last = value;
        (*this)[value].next = {};
        (*this)[value].block = block;
    }

    // Puts a new instruction after another of a block's body, without folding it.
    Value insert_after(Value before, const Inst& inst, std::span<const Value> args);

    // for (const Value value : program.each(block.body))
    struct Range {
        const Program* program;
        Value at;

        Range begin() const { return *this; }
        static Value end() { return {}; }
        Value operator*() const { return at; }
        void operator++() { at = (*program)[at].next; }
        bool operator!=(Value other) const { return at != other; }
    };
    Range each(const List& list) const { return {this, list.first}; }

private:
    void make_room();

    OpSummary summary_;
    mutable std::optional<flow::Loops> loops_;
};

// Throws an Error unless the program is well formed.
void verify(const Program& program);

}  // namespace dragoman::ir
