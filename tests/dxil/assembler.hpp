// Writes DXIL from text, for what no fixture has. It checks nothing, so it can write bad modules too.
//
//     global @table constant [2 i32] [2 i32]:{5 7}      also `shared`, `static` and `immediate`, with or without
//     contents type struct.Name                                  an empty structure that has a name function @main void
//     ( %parameter *f32 ) key=value label: %sum i32 add %x 1                                 a result, its type, LLVM's
//     mnemonic, operands %id i32 ThreadId 0                                an operation, by its name in the table br
//     %condition then else                           an instruction without a result meta dx.entryPoints { @main "main"
//     null null { 4 { 8 1 1 } } }
//
// Types are i1 to i64, f16 to f64, void, *T, [N T], <N T> and { T... }. A number is an i32, or an f32 if it has a
// point; other constants are TYPE:NUMBER, TYPE:undef, TYPE:zero and TYPE:{ ... }. `precise` may end an instruction.
#pragma once

#include "support/blobs.hpp"
#include "writer.hpp"

namespace dragoman::test {

Blob assemble(dxil::ShaderKind kind, uint32_t minor, std::string_view text);

}  // namespace dragoman::test
