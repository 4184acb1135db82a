// Whether the values that some placeholders stand for can have any bearing on what a shader does.
//
// Ordinary liveness says yes far too often, because a write under EXEC keeps the register's old value in use:
//
//     a = c ? x : old        in the lanes where c holds
//     b = c ? a : y          in the others
//     store b                never stores `old`
//
// So each live value has the condition under which it is live, as a function of the shader's booleans.
#pragma once

#include "ir/program.hpp"

namespace dragoman::gcn {

enum class Uses : uint8_t {
    all,
    // Leaves out the two uses that compilers make of a register that holds nothing of the source program's: another
    // lane reads it, for a derivative or a reduction, or it is exported as a colour just as it is.
    computed,
};

// The offset of an instruction whose effect may depend on the result of a `source`; none if that is ruled out.
std::optional<uint32_t> find_use(const ir::Program& program, ir::Op source, Uses uses);

}  // namespace dragoman::gcn
