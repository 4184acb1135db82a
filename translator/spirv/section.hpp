// A run of SPIR-V instructions.
#pragma once

#include <cstring>
#include <initializer_list>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman::spirv {

using Id = uint32_t;
using Word = uint32_t;
using Words = std::initializer_list<Word>;

class Section {
public:
    void put(spv::Op op, Words operands, std::span<const Word> more = {}) {
        Word* at = start(op, operands.size() + more.size());
        for (const Word word : operands) *at++ = word;
        for (const Word word : more) *at++ = word;
    }

    void put(spv::Op op, Words before, std::string_view text, std::span<const Word> after = {}) {
        std::vector<Word> rest(text.size() / 4 + 1);
        std::memcpy(rest.data(), text.data(), text.size());
        rest.insert(rest.end(), after.begin(), after.end());
        put(op, before, rest);
    }

    // The place for the operands of a new instruction.
    Word* start(spv::Op op, size_t operands) {
        if (operands >= 0xffff) fail("an instruction needs {} words, and SPIR-V allows 65535", operands + 1);
        if (size_ + operands >= words_.size()) words_.resize(2 * (size_ + operands) + 256);
        Word* at = &words_[size_];
        size_ += operands + 1;
        *at = static_cast<Word>(operands + 1) << 16 | op;
        return at + 1;
    }

    void reserve(size_t words) { words_.resize(std::max(words_.size(), size_ + words)); }
    std::span<const Word> words() const { return {words_.data(), size_}; }

private:
    std::vector<Word> words_;
    size_t size_ = 0;
};

}  // namespace dragoman::spirv
