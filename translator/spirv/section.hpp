// A run of SPIR-V instructions.
#pragma once

#include <cstring>
#include <initializer_list>
#include <memory>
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
        reserve(words().size() + size + 256);
    }

    std::unique_ptr<Word[]> words_;
    Word* next_ = nullptr;
    Word* end_ = nullptr;
};

}  // namespace dragoman::spirv
