// The words of a module, read from first to last. Whatever is not as expected throws a Doubt.
#pragma once

#include <cstdint>
#include <cstring>
#include <source_location>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <utility>

namespace dragoman::check {

using Word = uint32_t;
using Id = uint32_t;

inline constexpr size_t header_words = 5;

struct Doubt {
    std::source_location rule;
};

[[noreturn, gnu::cold]] inline void doubt(std::source_location rule = std::source_location::current()) {
    throw Doubt{rule};
}

inline void expect(bool holds, std::source_location rule = std::source_location::current()) {
    if (!holds) [[unlikely]]
        doubt(rule);
}

// Those of one instruction that have not been read yet.
class Operands {
public:
    Operands() = default;
    Operands(const Word* first, const Word* end) : next_(first), end_(end) {}

    bool is_done() const { return next_ == end_; }
    size_t size() const { return static_cast<size_t>(end_ - next_); }
    Word next() {
        expect(!is_done());
        return *next_++;
    }
    std::span<const Word> rest() { return {std::exchange(next_, end_), end_}; }
    std::string_view string() {
        const auto* const text = reinterpret_cast<const char*>(next_);
        const size_t length = strnlen(text, 4 * size());
        expect(length < 4 * size());
        next_ += length / 4 + 1;
        return {text, length};
    }

private:
    const Word* next_ = nullptr;
    const Word* end_ = nullptr;
};

class Reader {
public:
    explicit Reader(std::span<const Word> words) : next_(words.data()), end_(words.data() + words.size()) {}

    bool is_done() const { return next_ == end_; }
    // Of the next instruction.
    Word opcode() const {
        expect(!is_done());
        return *next_ & spv::OpCodeMask;
    }
    // Steps over the instruction whose opcode was just asked for.
    Operands take() {
        const size_t size = *next_ >> spv::WordCountShift;
        expect(size - 1 < static_cast<size_t>(end_ - next_));
        next_ += size;
        return {next_ - size + 1, next_};
    }
    // Has `read` use up the operands of the next instruction, if that is an `op`.
    template <class Read>
    bool accept(spv::Op op, Read read) {
        if (opcode() != op) return false;
        Operands operands = take();
        read(operands);
        expect(operands.is_done());
        return true;
    }
    template <class Read>
    void accept_all(spv::Op op, Read read) {
        while (accept(op, read)) continue;
    }

private:
    const Word* next_;
    const Word* end_;
};

}  // namespace dragoman::check
