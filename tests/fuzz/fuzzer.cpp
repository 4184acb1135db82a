// libFuzzer's side. It tries shaders, or with FUZZ_RECORDS set the disk cache's records.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "damage.hpp"
#include "targets.hpp"

using namespace dragoman;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static const auto attempt = std::getenv("FUZZ_RECORDS") ? fuzz::try_record : fuzz::try_shader;
    const std::string fault = attempt({data, size});
    if (fault.empty()) return 0;
    std::fprintf(stderr, "FAULT: %s\n", fault.c_str());
    std::abort();
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor, size_t donor_size,
                                 uint8_t* result, size_t room, unsigned seed) {
    std::mt19937_64 random(seed);
    const std::vector<uint8_t> blob = fuzz::damaged({data, size}, {donor, donor_size}, random);
    return static_cast<size_t>(std::copy_n(blob.begin(), std::min(blob.size(), room), result) - result);
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
    return seed % 2 == 0 ? LLVMFuzzerMutate(data, size, room)
                         : LLVMFuzzerCustomCrossOver(data, size, data, size, data, room, seed);
}
}
// NOLINTEND(readability-identifier-naming)
