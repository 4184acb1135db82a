// Turns reads and writes of variables into values: Braun et al., "Simple and Efficient Construction of Static Single
// Assignment Form". Blocks are filled in reverse postorder, so only loop headers are ever incomplete. The phis that
// turn out to be needless there are left to simplify(), unless a forecast keeps them from being made.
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
    // Of the first variables, those that some code may write.
    using Set = std::bitset<256>;

    explicit Variables(Builder& builder) : builder_(builder) {}

    // Makes the value that a ticket stands for, of pure operations. It reads no variable.
    std::function<Value(uint32_t ticket)> redeem;

    Value read(uint32_t variable, Type type, BlockId block) {
        const Value value = peek(variable, block);
        return is_made(value) ? value : search(variable, type, block);
    }
    void write(uint32_t variable, BlockId block, Value value) { cells_[row_of(variable) + block] = value; }
    // The value is only made, at the end of this block, if something reads it.
    void write_ticket(uint32_t variable, BlockId block, uint32_t ticket) {
        write(variable, block, {ticket | ticket_bit});
    }
    // What the block has written last, if that is a ticket and has not been read.
    std::optional<uint32_t> ticket(uint32_t variable, BlockId block) const {
        const Value value = peek(variable, block);
        return value.id & ticket_bit ? std::optional(value.id ^ ticket_bit) : std::nullopt;
    }

    // By block. A loop gets no phi for a variable that none of its blocks is expected to write.
    void forecast(std::span<const Set> writes);
    bool has_forecast() const { return !loop_writes_.empty(); }
    // False if the forecast was wrong in a way that matters, and the program with it.
    bool finish();

private:
    static constexpr uint32_t ticket_bit = 1U << 31;
    // A phi that lacks its operands, or the value that a loop is taken to leave alone.
    struct Open {
        uint32_t variable;
        BlockId header;
        Value value;
        bool is_phi;
    };

    static bool is_made(Value value) { return static_cast<int32_t>(value.id) > 0; }
    Value peek(uint32_t variable, BlockId block) const {
        return variable < rows_.size() ? cells_[rows_[variable] + block] : Value{};
    }
    uint32_t row_of(uint32_t variable) {
        return variable < rows_.size() && rows_[variable] != 0 ? rows_[variable] : declare(variable);
    }
    uint32_t declare(uint32_t variable);
    Value search(uint32_t variable, Type type, BlockId block);
    Value join(uint32_t variable, Type type, BlockId block, const Value* values);
    Value redeemed(Value ticket, BlockId block);

    Builder& builder_;
    PodVector<Value>
        cells_;  // a row for each variable, with its value at the end of each block; the first row is empty
    PodVector<uint32_t> rows_;        // by variable: where it starts
    PodVector<BlockId> only_source_;  // by block, or `nowhere`
    PodVector<uint32_t> loop_of_;     // by header, in loop_writes_
    PodVector<Set> loop_writes_;
    PodVector<Open> open_;
    PodVector<BlockId> stack_;
};

}  // namespace dragoman::ir
