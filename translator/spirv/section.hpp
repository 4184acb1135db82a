// A run of SPIR-V instructions.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

#include "base/bytes.hpp"

namespace dragoman::spirv {

using Id = uint32_t;
using Word = uint32_t;
using Words = std::initializer_list<Word>;

class Section {
public:
    [[gnu::always_inline]] void put(spv::Op op, Words operands, std::span<const Word> more = {}) {
        Word* at = start(op, operands.size() + more.size());
#pragma GCC unroll 6
        for (const Word word : operands) *at++ = word;
        for (const Word word : more) *at++ = word;
    }

    void put(spv::Op op, Words before, std::string_view text, std::span<const Word> after = {}) {
        const size_t words = text.size() / 4 + 1;
        Word* const at = std::ranges::copy(before, start(op, before.size() + words + after.size())).out;
        at[words - 1] = 0;
        std::copy(text.begin(), text.end(), reinterpret_cast<char*>(at));
        std::ranges::copy(after, at + words);
    }

    // The place for the operands of a new instruction.
    [[gnu::always_inline]] Word* start(spv::Op op, size_t operands) {
        if (operands >= 0xffff || static_cast<size_t>(end_ - next_) <= operands) [[unlikely]]
            reserve_instruction(operands + 1);
        Word* at = next_;
        next_ += operands + 1;
        *at = static_cast<Word>(operands + 1) << 16 | op;
        return at + 1;
    }

    void reserve(size_t more) {
        const std::span<const Word> old = words();
        auto larger = std::make_unique_for_overwrite<Word[]>(old.size() + more);
        next_ = std::copy(old.begin(), old.end(), larger.get());
        end_ = next_ + more;
        words_ = std::move(larger);
    }
    std::span<const Word> words() const { return {words_.get(), next_}; }

private:
    [[gnu::noinline]] void reserve_instruction(size_t size) {
        if (size > 0xffff) fail("an instruction needs {} words, and SPIR-V allows 65535", size);
        reserve(words().size() + size + 240);
    }

    std::unique_ptr<Word[]> words_;
    Word* next_ = nullptr;
    Word* end_ = nullptr;
};

}  // namespace dragoman::spirv
