// For the tests that try random programs, and programs at the limits.
#pragma once

#include <functional>
#include <random>

#include "check/validate.hpp"
#include "support/blobs.hpp"

namespace dragoman::test {

// TEST_ROUNDS, if it is set.
uint64_t rounds(uint64_t usual);

// Gives the same numbers in every run; TEST_SEED chooses others.
class Dice {
public:
    Dice();

    size_t below(size_t count) { return engine() % count; }
    // Mostly one of those that algebra has rules for.
    uint32_t word();
    std::vector<uint32_t> words(size_t count);
    // Makes each `<a|b|c>` one of its choices, each `?` a digit below 8, and each `#` a word.
    std::string fill(std::string_view pattern);

    std::mt19937_64 engine;
};

// Runs the shader as translated with all optimisations, with none, and for a device without 16-bit and 64-bit integers.
void expect_same_bits(Bytes code, const std::function<std::vector<uint32_t>(const Blob& spirv)>& run);

// The same for one workgroup that reads one storage buffer of set 0, and writes another of the same size.
void expect_same_bits(Bytes code, const std::vector<uint32_t>& input, uint32_t input_binding, uint32_t output_binding);

// The bytes that the process has allocated and not freed.
size_t heap();

// Lets the process take only so many more bytes of address space, for as long as this lives.
class MemoryCap {
public:
    explicit MemoryCap(uint64_t more);
    MemoryCap(const MemoryCap&) = delete;
    MemoryCap& operator=(const MemoryCap&) = delete;
    ~MemoryCap();

private:
    uint64_t old_;
};

// The sanitizers bring their own allocator, and need more stack and address space.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

// Translates and validates with 256 KiB of stack and 1 GiB of memory. Gives the refusal, or "translated". The
// validator's time grows with the square of the blocks, so the deepest programs go without it.
std::string confined(Bytes code, Validation validation = Validation::full);

std::string repeated(std::string_view text, size_t times);

}  // namespace dragoman::test
