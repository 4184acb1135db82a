// LLVM's bitstream: nested blocks of records, each a code and a list of numbers.
#pragma once

#include <span>

#include "base/bytes.hpp"
#include "base/pod_vector.hpp"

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
        uint64_t literal = 0;
        uint64_t mask = 0;  // of its width
        uint32_t more = 0;  // of a vbr: the bit that says that another chunk follows
        uint8_t width = 0;
        Encoding encoding{};
    };
    struct Abbreviation {
        uint32_t block;
        uint32_t first;  // in fields_
        uint16_t count;
        bool is_short;  // it is a code and numbers, which one load holds if no vbr has more than two chunks
    };

    PodVector<uint8_t> bytes_;  // with zeros behind, for loads that pass the end before that is noticed
    PodVector<Field> fields_;
    PodVector<Abbreviation> shared_;
    PodVector<uint64_t> operands_;
};

// Reads one block from start to end.
class Bitstream::Cursor {
public:
    enum class Item : uint8_t { end, record, block };

    Cursor(Bitstream& stream, const Block& block);
    // Moves to `record`, or past `block`.
    Item next() {
        const uint64_t word = peek(bytes_, position_);
        const uint64_t id = word & ~(~uint64_t{0} << width_);
        position_ += width_;
        if (id == plain_record) return read_usual_plain(word >> width_);
        if (id - first_abbreviation >= abbreviation_count_ ||
            !read_short(abbreviations_[id - first_abbreviation], word >> width_))
            return read_other(id);
        return Item::record;
    }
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
    static constexpr uint32_t plain_record = 3;
    static constexpr uint32_t first_abbreviation = 4;
    struct Bits;

    // At least 57 bits.
    static uint64_t peek(const uint8_t* bytes, uint64_t position) {
        uint64_t word;
        std::memcpy(&word, bytes + (position >> 3), sizeof word);
        return word >> (position & 7);
    }

    void define_abbreviation();
    void read_block_header();
    void read_plain();
    Item read_usual_plain(uint64_t word);
    bool read_short(const Abbreviation& abbreviation, uint64_t word);
    void read_abbreviated(const Abbreviation& abbreviation);
    Item read_other(uint64_t id);
    uint64_t* room_for(uint64_t kept, uint64_t more, uint64_t position);
    Bits bits() const;

    Bitstream& stream_;
    const uint8_t* bytes_;
    uint64_t position_;  // between records, not past the end
    uint64_t end_;
    uint32_t width_;
    uint32_t abbreviation_count_ = 0;
    Abbreviation abbreviations_[most_abbreviations];
};

inline bool Bitstream::Cursor::read_short(const Abbreviation& abbreviation, uint64_t word) {
    if (!abbreviation.is_short) return false;
    const Field* field = &stream_.fields_[abbreviation.first];
    uint64_t* out = stream_.operands_.data();
    record = {static_cast<uint32_t>(field->literal), abbreviation.count - 1U, out};
    uint64_t position = position_;
    for (const Field* const last = field + abbreviation.count; ++field != last;) {
        uint64_t value = word & field->mask;
        if (value & field->more) {
            word >>= field->width;
            position += field->width;
            if (word & field->more) return false;
            value += ((word & field->mask) - 1) * field->more;
        }
        word >>= field->width;
        position += field->width;
        *out++ = value;
    }
    if (position > end_) return false;
    position_ = position;
    return true;
}

}  // namespace dragoman::dxil
