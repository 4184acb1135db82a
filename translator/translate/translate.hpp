// Guest bytes to SPIR-V: a pure function of the bytes, the guest state and the host. Failure is an Error.
#pragma once

#include <functional>
#include <vector>

#include "base/bytes.hpp"
#include "base/host.hpp"
#include "base/listing.hpp"
#include "base/reflection.hpp"
#include "state/guest_code.hpp"
#include "state/state.hpp"

namespace dragoman {

struct Options {
    bool verify = false;      // check the IR after every pass, and that its text says all of it
    bool debug_info = false;  // embed the guest's listing as the module's source
    bool optimise = true;     // for tests, which compare the results with and without
    Oracle oracle;
    const Stated* stated = nullptr;  // the envelope's keys, from a caller that has parsed them already
    // Is given the IR as text after each pass, with the pass's name.
    std::function<void(std::string_view pass, const std::string& text)> print;
};

// An entry point that is left out of the module, while others of its file are in it.
struct RefusedEntryPoint {
    std::string name;
    std::string error;
};

struct Translation {
    std::vector<uint32_t> spirv;
    std::vector<Reflection> entry_points;
    Isa isa{};
    std::vector<RefusedEntryPoint> refused;
    ModuleMemory memory;
};

// Fails only if no entry point can be translated. The result is not validated: see check/validate.hpp.
Translation translate(Bytes blob, const Host& host, const Options& options = {});

std::vector<Listing> disassemble(Bytes blob);

// The part of a container that is its root signature. Anything else is taken for that part.
Bytes find_root_signature(Bytes blob);
// `state` has the keys that say where things go.
RootLayout lay_out_root_signature(Bytes serialized, std::string_view state, const Host& host);

// What control can reach from an address. Maxwell's absolute branches count from `region`.
GatheredCode gather_code(Isa isa, Stage stage, const ReadMemory& read, uint64_t address, uint64_t region);

}  // namespace dragoman
