// The instruction set. The order of the rows does not matter.
//
//   INSTRUCTION(name, encodings, fields)     has a handler, lift(Lifter&, const op::name&)
//   CONTROL(name, encodings, fields)         is followed by flow.cpp
//   IGNORED(name, encodings, why, fields)    does nothing that a shader can see
//   REFUSED(name, encodings, why, fields)
//
// The encodings are explained in decode.cpp. The fields are the members of the structure op::name, in the order of
// nvdisasm's text: see fields.hpp. A number in them is a bit of the word.
// clang-format off

#define INSTRUCTION(name, encodings, ...) ROW(name, encodings, translated, "", __VA_ARGS__)
#define CONTROL(name, encodings, ...) ROW(name, encodings, control, "", __VA_ARGS__)
#define IGNORED(name, encodings, why, ...) ROW(name, encodings, ignored, why, __VA_ARGS__)
#define REFUSED(name, encodings, why, ...) ROW(name, encodings, refused, why, __VA_ARGS__)

#include "maxwell/decoder/instructions/floats.inc"
#include "maxwell/decoder/instructions/integers.inc"
#include "maxwell/decoder/instructions/memory.inc"
#include "maxwell/decoder/instructions/control.inc"

#undef INSTRUCTION
#undef CONTROL
#undef IGNORED
#undef REFUSED
#undef ROW
