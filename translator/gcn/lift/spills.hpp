// A function that parks scalars in a VGPR's lanes saves that VGPR to scratch with all lanes on, and restores it before
// it returns. Scratch has no room for the lanes that no invocation runs, and the return address among them has to stay
// known. So such a word of scratch is an SSA variable.
#pragma once

#include <map>

#include "gcn/lift/operands.hpp"

namespace dragoman::gcn {

class Spills {
public:
    // Its address is not known while it is lifted. So a restore is matched with a save by their fields, and check()
    // sees to it later that this was right.
    struct Match {
        uint32_t slot;
        Ref saved_at;
    };

    // Of an instruction on one word at `offset`. None if it is no spill; otherwise this does its work.
    std::optional<Match> lift(Operands& l, Ref offset);
    void check(uint32_t slot, Ref offset, Ref saved_at);

private:
    struct Slot {
        uint32_t context;
        const Instruction* first;
        std::optional<uint64_t> address;
    };

    static int likeness(const Slot& slot, const Instruction& in, Ref offset);

    std::vector<Slot> slots_;
    std::multimap<uint32_t, uint32_t> by_context_;
    std::map<std::pair<uint32_t, uint64_t>, uint32_t> by_address_;  // with the context
};

}  // namespace dragoman::gcn
