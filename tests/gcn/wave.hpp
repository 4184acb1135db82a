// Runs GCN assembly, which llvm-mc assembles, on the driver.
#pragma once

#include <bit>

#include "support/job.hpp"

namespace dragoman::test {

using Words = std::vector<uint32_t>;

constexpr uint32_t low(double number) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(number)); }
constexpr uint32_t high(double number) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(number) >> 32); }

// A semicolon ends a line, and s_endpgm is added.
Blob assemble(std::string text);
Blob enveloped(std::string_view stage, const std::string& text, std::string_view registers = "",
               std::string_view resources = "");

// A compute shader with a raw buffer to read in s[0:3], one to write in s[4:7], a table's address in s[8:9], and push
// constants in s10 to s15. It has 1024 bytes of LDS, and M0 is -1.
struct Wave {
    std::string text;
    uint32_t threads = 1;
    uint32_t rsrc1 = 0x2c0000;
    std::string resources;  // more of them, each after a comma
    std::string registers;

    Blob code() const;
    // The output is 0 at first.
    Words run(const Words& input, size_t output_words, const std::function<void(Job&)>& bind = {}) const;
};

// The inputs are in v0 on and in s20 on, and the results in v8 on.
struct Case {
    std::string text;
    Words inputs;
    Words expected;
    uint32_t ulps = 0;
};

// One thread runs them all, in order.
void check(const std::vector<Case>& cases, Wave wave = {}, const std::function<void(Job&)>& bind = {});

// The module's operations, by name.
std::string spirv_text(Bytes code);

}  // namespace dragoman::test
