// Turns reads and writes of variables into values: Braun et al., "Simple and Efficient Construction of Static Single
// Assignment Form". Blocks are filled in reverse postorder, so only loop headers are ever incomplete. The phis that
// turn out to be needless there are left to simplify().
#pragma once

#include "ir/program.hpp"

namespace dragoman::ir {

class Builder;

// Its operands are all absent.
Value add_phi(Program& program, BlockId block, Type type, uint32_t origin);

class Variables {
public:
    explicit Variables(Builder& builder) : builder_(builder) {}

    Value read(uint32_t variable, Type type, BlockId block) {
        const Value value = values_of(variable)[block];
        return value ? value : search(variable, type, block);
    }
    void write(uint32_t variable, BlockId block, Value value) { values_of(variable)[block] = value; }
    void finish();

private:
    std::vector<Value>& values_of(uint32_t variable) {
        return variable < values_.size() && !values_[variable].empty() ? values_[variable] : declare(variable);
    }
    std::vector<Value>& declare(uint32_t variable);
    Value search(uint32_t variable, Type type, BlockId block);

    Builder& builder_;
    std::vector<std::vector<Value>> values_;  // by variable and block, at the block's end
    std::vector<std::pair<uint32_t, Value>> incomplete_;
    std::vector<BlockId> stack_;
    size_t cells_ = 0;
};

}  // namespace dragoman::ir
