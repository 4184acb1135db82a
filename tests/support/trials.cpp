#include "support/trials.hpp"

#include <gmock/gmock.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "cache/cache.hpp"
#include "support/job.hpp"

namespace dragoman::test {
namespace {

uint64_t number(const char* variable, uint64_t usual) {
    const char* const text = std::getenv(variable);
    return text ? std::stoull(text) : usual;
}

uint64_t swap_address_limit(uint64_t bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    const uint64_t old = std::exchange(limit.rlim_cur, bytes);
    if (!is_sanitized) setrlimit(RLIMIT_AS, &limit);
    return old;
}

uint64_t address_space() {
    uint64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * static_cast<uint64_t>(getpagesize());
}

}  // namespace

uint64_t rounds(uint64_t usual) { return number("TEST_ROUNDS", usual); }

Dice::Dice() : engine(number("TEST_SEED", 1)) {}

uint32_t Dice::word() {
    const uint32_t power = 1U << below(32);
    const auto small = static_cast<uint32_t>(below(34));
    const auto any = static_cast<uint32_t>(engine());
    return std::array{power, power - 1, 0 - power, small, small & 24, small & 1, 0xffffU, ~0U, any, any}[below(10)];
}

std::vector<uint32_t> Dice::words(size_t count) {
    std::vector<uint32_t> all(count);
    for (uint32_t& each : all) each = word();
    return all;
}

std::string Dice::fill(std::string_view pattern) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
        const char letter = pattern[at];
        if (letter != '<') {
            text += letter == '?'   ? std::to_string(below(8))
                    : letter == '#' ? std::to_string(word())
                                    : std::string(1, letter);
            continue;
        }
        std::vector<std::string_view> choices;
        while (pattern[at] != '>') {
            const size_t start = at + 1;
            at = pattern.find_first_of("|>", start);
            choices.push_back(pattern.substr(start, at - start));
        }
        text += fill(choices[below(choices.size())]);
    }
    return text;
}

void expect_same_bits(Bytes code, const std::function<std::vector<uint32_t>(const Blob& spirv)>& run) {
    Host host = host_of(gpu());
    const std::vector<uint32_t> plain = run(blob(translate(code, host, {.verify = true, .optimise = false}).spirv));
    EXPECT_EQ(run(blob(translate(code, host, {.verify = true}).spirv)), plain) << "with the optimisations";
    host.features.remove(Feature::shaderInt16);
    host.features.remove(Feature::shaderInt64);
    EXPECT_EQ(run(blob(translate(code, host, {.verify = true}).spirv)), plain) << "with 32-bit integers only";
}

void expect_same_bits(Bytes code, const std::vector<uint32_t>& input, uint32_t input_binding, uint32_t output_binding) {
    expect_same_bits(code, [&](const Blob& spirv) {
        Job job;
        job.shader(Stage::compute, spirv);
        job.storage(0, input_binding, blob(input));
        const Buffer output = job.storage(0, output_binding, Blob(4 * input.size()));
        job.dispatch();
        return output.read<uint32_t>();
    });
}

size_t heap() {
    const auto info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

MemoryCap::MemoryCap(uint64_t more) : old_(swap_address_limit(address_space() + more)) {}

MemoryCap::~MemoryCap() { swap_address_limit(old_); }

std::string confined(Bytes code, Validation validation) {
    struct Task {
        Bytes code;
        Validation validation;
        std::string result;
    } task{code, validation};
    const auto work = [](void* given) -> void* {
        auto& [bytes, how, result] = *static_cast<Task*>(given);
        try {
            const ShaderPtr shader = ShaderCache({.validation = how}).get({bytes}, Target()).shader;
            result = shader->error.empty() ? "translated" : shader->error;
        } catch (const std::bad_alloc&) {
            result = "out of memory";
        }
        return nullptr;
    };
    const MemoryCap cap(1 << 30);
    pthread_attr_t small{};
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, is_sanitized ? 4 << 20 : 256 << 10);
    pthread_t thread{};
    if (pthread_create(&thread, &small, work, &task) != 0) fail("cannot start a thread");
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&small);
    return task.result;
}

std::string repeated(std::string_view text, size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

}  // namespace dragoman::test
