// Turns reads and writes of variables into values: Braun et al., "Simple and Efficient Construction of Static Single
// Assignment Form". Blocks are filled in reverse postorder, so only loop headers are ever incomplete. The phis that
// turn out to be needless there are left to simplify(), unless a forecast keeps them from being made.
//
// Most flags, and most values that a guarded write leaves in the other lanes, are never read. So a variable can hold
// two things that are not values yet, and become one, at the end of their block, when something reads them:
// - a lazy value, which the front end makes on demand;
// - a guarded write, which becomes a select between the new value and what the variable held before.
#pragma once

#include <bitset>
#include <functional>

#include "ir/program.hpp"

namespace dragoman::ir {

class Builder;

// Its operands are all absent.
Value add_phi(Program& program, BlockId block, Type type, uint32_t origin);

class Variables {
public:
    // Of the first variables. The others get a phi in every loop that reads them.
    using Set = std::bitset<576>;

    explicit Variables(Builder& builder) : builder_(builder) {}

    // Makes a lazy value at the end of the builder's block, which is the one that wrote it.
    std::function<Value(uint32_t lazy, uint32_t variable)> force;
    // Those that the guest holds once for a whole wave. Their phis get flag::uniform.
    Set uniform;

    // At the end of the block, or as far as it is filled.
    Value read(uint32_t variable, Type type, BlockId block) {
        const Value value = peek(variable, block);
        return is_made(value) ? value : search(variable, type, block);
    }
    // The same in the builder's block, but right only where its guard holds.
    Value read_guarded(uint32_t variable, Type type, BlockId block) {
        const Value value = peek(variable, block);
        return is_made(value) ? value : look_through_writes(variable, type, block);
    }
    void write(uint32_t variable, BlockId block, Value value) {
        if (!is_foreseen(variable, block)) refuse_write();
        cells_[row_of(variable) + block] = value;
    }
    void write_guarded(uint32_t variable, BlockId block, Value value, Value guard);
    void write_lazy(uint32_t variable, BlockId block, uint32_t lazy) { write(variable, block, {lazy | lazy_tag}); }
    // What the block has written last, if that is lazy and has not been read.
    std::optional<uint32_t> lazy(uint32_t variable, BlockId block) const {
        const Value value = peek(variable, block);
        return (value.id & tag_bits) == lazy_tag ? std::optional(value.id & ~tag_bits) : std::nullopt;
    }

    // All that each block may write. A loop gets no phi for a variable that none of its blocks does.
    void forecast(std::span<const Set> writes);
    // Completes the phis of loops.
    void finish();

private:
    // A cell with one of these tags holds a number instead of a value.
    static constexpr uint32_t tag_bits = 3U << 30, lazy_tag = 2U << 30, guarded_tag = 3U << 30;

    struct GuardedWrite {
        Value guard;
        Value value;
        Value before;  // a cell; empty for what the variable holds at the start of the block
        uint32_t origin;
    };
    // A phi that lacks its operands.
    struct Open {
        uint32_t variable;
        BlockId header;
        Value value;
    };

    static bool is_made(Value cell) { return static_cast<int32_t>(cell.id) > 0; }
    bool is_uniform(uint32_t variable) const { return variable < uniform.size() && uniform[variable]; }
    const GuardedWrite* guarded_write(Value cell) const {
        return (cell.id & tag_bits) == guarded_tag ? &guarded_writes_[cell.id & ~tag_bits] : nullptr;
    }
    Value peek(uint32_t variable, BlockId block) const {
        return variable < rows_.size() ? cells_[rows_[variable] + block] : Value{};
    }
    uint32_t row_of(uint32_t variable) {
        return variable < rows_.size() && rows_[variable] != 0 ? rows_[variable] : declare(variable);
    }
    bool is_foreseen(uint32_t variable, BlockId block) const {
        return !loop_of_ || variable >= Set().size() || loop_writes_[loop_of_[block]][variable];
    }
    [[noreturn]] void refuse_write() const;
    uint32_t declare(uint32_t variable);
    Value look_through_writes(uint32_t variable, Type type, BlockId block);
    Value search(uint32_t variable, Type type, BlockId block);
    Value make(uint32_t variable, Type type, BlockId block);
    Value at_entry(uint32_t variable, Type type, BlockId block);
    Value join(uint32_t variable, Type type, BlockId block);
    Value new_phi(uint32_t variable, Type type, BlockId block);

    Builder& builder_;
    PodVector<Value> cells_;    // a row for each variable, with what it holds after each block; the first row is empty
    PodVector<uint32_t> rows_;  // by variable: where it starts
    PodVector<GuardedWrite> guarded_writes_;
    PodVector<BlockId> only_source_;     // by block, or `nowhere`
    PodVector<Set> loop_writes_;         // by loop
    const uint32_t* loop_of_ = nullptr;  // by block, if there is a forecast
    PodVector<Open> open_;
    PodVector<BlockId> stack_;
    PodVector<Value> scratch_;
};

}  // namespace dragoman::ir
