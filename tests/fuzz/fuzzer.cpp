// libFuzzer's side. FUZZ_TARGET names what it tries; by default, shaders.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cache/setting_sources.hpp"
#include "damage.hpp"
#include "targets.hpp"

using namespace dragoman;

namespace {

struct FuzzTarget {
    std::string_view name;
    std::string (*attempt)(Bytes);
    std::vector<uint8_t> (*damaged)(Bytes, Bytes donor, std::mt19937_64&) = fuzz::damaged;
};

const FuzzTarget& chosen_target() {
    static constexpr std::array others{FuzzTarget{"records", fuzz::try_record},
                                       FuzzTarget{"signatures", fuzz::try_signature},
                                       FuzzTarget{"programs", fuzz::try_program},
                                       FuzzTarget{"spirv", fuzz::try_spirv},
                                       FuzzTarget{"ir", fuzz::try_ir, fuzz::damaged_text},
                                       FuzzTarget{"settings", fuzz::try_settings, fuzz::damaged_text}};
    static constexpr FuzzTarget shaders{"", fuzz::try_shader};
    static const auto* const named = std::ranges::find(others, environment_variable("FUZZ_TARGET"), &FuzzTarget::name);
    return named == others.end() ? shaders : *named;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const std::string fault = chosen_target().attempt({data, size});
    if (fault.empty()) return 0;
    std::fprintf(stderr, "FAULT: %s\n", fault.c_str());
    std::abort();
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor, size_t donor_size,
                                 uint8_t* result, size_t room, unsigned seed) {
    std::mt19937_64 random(seed);
    const std::vector<uint8_t> blob = chosen_target().damaged({data, size}, {donor, donor_size}, random);
    return static_cast<size_t>(std::copy_n(blob.begin(), std::min(blob.size(), room), result) - result);
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
    return seed % 2 == 0 ? LLVMFuzzerMutate(data, size, room)
                         : LLVMFuzzerCustomCrossOver(data, size, data, size, data, room, seed);
}
}
// NOLINTEND(readability-identifier-naming)
