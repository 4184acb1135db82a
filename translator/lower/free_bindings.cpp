#include "lower/free_bindings.hpp"

namespace dragoman::ir {

std::vector<bool> find_used_resources(const Program& program) {
    std::vector<bool> is_used(program.resources.size());
    for (const Inst& inst : program.insts)
        if (inst.op == Op::Descriptor && inst.uses != 0) is_used[inst.imm] = true;
    return is_used;
}

}  // namespace dragoman::ir
