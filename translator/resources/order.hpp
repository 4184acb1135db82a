// Which of two instructions comes first. Few shaders need to know, so instructions are numbered on demand.
#pragma once

#include "ir/program.hpp"

namespace dragoman::resources {

class Order {
public:
    explicit Order(const ir::Program& program) : program_(program) {}

    // Of two that lie on one way through the program. A block's phis all come at once.
    bool is_before(ir::Value first, ir::Value second) const { return key(first) < key(second); }

private:
    std::pair<uint32_t, uint32_t> key(ir::Value value) const {
        const ir::Inst& inst = program_[value];
        if (inst.op != ir::Op::Phi && (value.id >= positions_.size() || positions_[value.id] == 0)) number(inst.block);
        return {program_.dominators.rank(inst.block), inst.op == ir::Op::Phi ? 0 : positions_[value.id]};
    }
    void number(ir::BlockId block) const {
        positions_.resize(program_.insts.size());
        uint32_t position = 0;
        for (const ir::Value value : program_.each(program_.blocks[block].body)) positions_[value.id] = ++position;
    }

    const ir::Program& program_;
    mutable PodVector<uint32_t> positions_;
};

}  // namespace dragoman::resources
