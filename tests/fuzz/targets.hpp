// What the fuzzers run. Each gives a description of the fault that it saw, or nothing.
#pragma once

#include <string>

#include "base/bytes.hpp"

namespace dragoman::fuzz {

// Whether a refusal blames Dragoman and not the blob.
bool is_our_fault(std::string_view error, Bytes blob);

// Disassembles, translates and validates. The last byte chooses the host, unless the blob is a dump that names one.
std::string try_shader(Bytes blob);

// Reads the bytes as a disk cache's record: as they are, and then with the checksum put right.
std::string try_record(Bytes record);

// Lays out a root signature, which may be in an envelope with the keys that say where things go.
std::string try_signature(Bytes blob);

// Reads SPIR-V as the linear checker does, and as the layer reads the application's own.
std::string try_spirv(Bytes blob);

// Reads the IR's text. What is accepted has to be printed in a way that is accepted again.
std::string try_ir(Bytes text);

// Reads a vk_layer_settings.txt.
std::string try_settings(Bytes text);

// Opens an envelope's code as an emulator does, and finds variants for a guest's state that is made up from the blob's
// last word. Of the envelope's keys, only `isa` and `stage` count.
std::string try_program(Bytes blob);

}  // namespace dragoman::fuzz
