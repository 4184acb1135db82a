// A structure for each instruction, with its fields.
#pragma once

#include "maxwell/decoder/memory_fields.hpp"

namespace dragoman::maxwell {

namespace op {
#define ROW(name, encodings, support, why, ...) \
    struct name : AllFields {                   \
        using AllFields::AllFields;             \
        __VA_ARGS__                             \
    };
#include "maxwell/decoder/instructions.inc"
}  // namespace op

// With all inlined, nothing is left of the printing, nor of the fields that the caller does not read.
template <class Structure>
[[gnu::flatten]] inline Structure fields_of(const Instruction& instruction) {
    return Structure(instruction);
}

}  // namespace dragoman::maxwell
