// LLVM's bitstream: nested blocks of records, each a code and a list of numbers.
#pragma once

#include <span>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman::dxil {

[[noreturn]] void corrupt(std::string_view what);

// Good until the next record is read.
struct Record {
    uint32_t code = 0;
    uint32_t size = 0;
    const uint64_t* operands = nullptr;

    uint64_t operator[](uint32_t index) const {
        if (index >= size) [[unlikely]]
            corrupt("a record is too short");
        return operands[index];
    }
    std::span<const uint64_t> from(uint32_t index) const {
        if (index > size) corrupt("a record is too short");
        return {operands + index, size - index};
    }
};

class Bitstream {
public:
    // Where a block lies. It can be read at any later time, or never.
    struct Block {
        uint32_t id = 0;
        uint32_t width = 0;  // of the abbreviation numbers in it
        uint64_t start = 0;
        uint64_t end = 0;
    };
    class Cursor;

    explicit Bitstream(Bytes bytes);
    Block whole() const;
    // Takes in the abbreviations that a BLOCKINFO block gives to others.
    void read_block_info(const Block& block);

private:
    enum class Encoding : uint8_t { literal, fixed, vbr, array, char6 };
    struct Field {
        Encoding encoding;
        uint64_t value;  // the literal, or the width
    };
    struct Abbreviation {
        uint32_t block;
        uint32_t first;  // in fields_
        uint32_t count;
    };

    std::vector<uint8_t> bytes_;  // with zeros behind, so that eight can be loaded from anywhere
    std::vector<Field> fields_;
    std::vector<Abbreviation> shared_;
    std::vector<uint64_t> operands_;
};

// Reads one block from start to end.
class Bitstream::Cursor {
public:
    enum class Item : uint8_t { end, record, block };

    Cursor(Bitstream& stream, const Block& block);
    // Moves to `record`, or past `block`.
    Item next();
    // Moves to `record`, past any blocks; false at the end.
    bool next_record() {
        Item item = next();
        while (item == Item::block) item = next();
        return item == Item::record;
    }

    Record record;
    Block block;

private:
    friend Bitstream;
    static constexpr uint32_t most_abbreviations = 128;
    struct Bits;

    void define_abbreviation();
    void read_block_header();
    void read_plain();
    void read_abbreviated(const Abbreviation& abbreviation);
    uint64_t* room_for(uint64_t kept, uint64_t more, uint64_t position);
    Bits bits() const;

    Bitstream& stream_;
    uint64_t position_;
    uint64_t end_;
    uint32_t width_;
    uint32_t abbreviation_count_ = 0;
    Abbreviation abbreviations_[most_abbreviations];
};

}  // namespace dragoman::dxil
