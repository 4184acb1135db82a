// Writes LLVM's bitstream, and the container around it.
#pragma once

#include <vector>

#include "dxil/files/container.hpp"

namespace dragoman::test {

using Numbers = std::vector<uint64_t>;

// Records are never abbreviated.
class Writer {
public:
    void record(uint64_t code, const Numbers& operands) {
        fixed(3, 2);
        vbr(code, 6);
        vbr(operands.size(), 6);
        for (const uint64_t operand : operands) vbr(operand, 6);
    }

    void block(uint64_t id, Writer contents) {
        contents.fixed(0, 2);
        contents.align();
        fixed(1, 2);
        vbr(id, 8);
        vbr(2, 4);
        align();
        fixed(contents.bytes.size() / 4, 32);
        append(contents.bytes);
    }

    void append(Bytes more) {
        bytes.insert(bytes.end(), more.begin(), more.end());
        bits_ = 8 * bytes.size();
    }

    void words(const Numbers& numbers) {
        for (const uint64_t number : numbers) fixed(number, 32);
    }

    void fixed(uint64_t value, unsigned width) {
        for (unsigned bit = 0; bit < width; ++bit, ++bits_) {
            if (bits_ % 8 == 0) bytes.push_back(0);
            bytes.back() |= static_cast<uint8_t>((value >> bit & 1) << bits_ % 8);
        }
    }

    std::vector<uint8_t> bytes;

private:
    void vbr(uint64_t value, unsigned width) {
        const uint64_t more = uint64_t{1} << (width - 1);
        for (; value >= more; value >>= width - 1) fixed(value | more, width);
        fixed(value, width);
    }
    void align() { fixed(0, static_cast<unsigned>(-bits_ % 32)); }

    size_t bits_ = 0;
};

inline uint32_t four_letters(std::string_view name) {
    return read<uint32_t>({reinterpret_cast<const uint8_t*>(name.data()), name.size()}, 0, "a name");
}

// A DXBC container of one part.
inline std::vector<uint8_t> container(std::string_view part, Bytes contents) {
    Writer file;
    file.words({four_letters("DXBC"), 0, 0, 0, 0, 1, 44 + contents.size(), 1, 36, four_letters(part), contents.size()});
    file.append(contents);
    return file.bytes;
}

inline std::vector<uint8_t> program_container(dxil::ShaderKind kind, uint32_t minor, Bytes bitcode) {
    Writer part;
    const uint32_t version = static_cast<uint32_t>(kind) << 16 | 0x60 | minor;
    part.words({version, bitcode.size() / 4 + 6, four_letters("DXIL"), 0x100 | minor, 16, bitcode.size()});
    part.append(bitcode);
    return container("DXIL", part.bytes);
}

}  // namespace dragoman::test
