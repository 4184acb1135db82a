#include "dxil/bitstream.hpp"

#include <algorithm>

namespace dragoman::dxil {
namespace {

enum : uint32_t { end_block, enter_block, define_abbreviation_id, plain_record, first_abbreviation };
constexpr uint32_t most_fields = 32;  // of an abbreviation, whose literals cost a record no bits
constexpr uint32_t most_shared_abbreviations = 1024;
constexpr uint32_t set_block_id = 1;
constexpr char char6_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

}  // namespace

void corrupt(std::string_view what) { fail("the bitcode is corrupt: {}", what); }

// A local copy of the position, which stays in a register. Past the end it reads zeros, so that one check after each
// record is enough.
struct Bitstream::Cursor::Bits {
    const uint8_t* bytes;
    uint64_t size;
    uint64_t position;

    // At least 57 bits.
    uint64_t peek() const {
        uint64_t word;
        std::memcpy(&word, bytes + std::min(position >> 3, size), sizeof word);
        return word >> (position & 7);
    }

    uint64_t fixed(uint64_t width) {
        const uint64_t value = peek() & ~(~uint64_t{0} << width);
        position += width;
        return value;
    }

    uint64_t vbr(uint64_t width) {
        const uint64_t more = uint64_t{1} << (width - 1);
        uint64_t chunk = fixed(width);
        uint64_t value = chunk & (more - 1);
        for (uint64_t shift = width - 1; chunk & more; shift += width - 1) {
            if (shift >= 64) corrupt("a number has more than 64 bits");
            chunk = fixed(width);
            value |= (chunk & (more - 1)) << shift;
        }
        return value;
    }

    uint64_t vbr6() {
        const uint64_t word = peek();
        if (!(word & 0x20)) {
            position += 6;
            return word & 0x1f;
        }
        if (!(word & 0x800)) {
            position += 12;
            return (word & 0x1f) | (word >> 1 & 0x3e0);
        }
        return vbr(6);
    }

    [[gnu::always_inline]] uint64_t scalar(const Field& field) {
        if (field.encoding == Encoding::fixed) return fixed(field.value);
        if (field.encoding == Encoding::vbr) return field.value == 6 ? vbr6() : vbr(field.value);
        if (field.encoding == Encoding::literal) return field.value;
        return static_cast<uint8_t>(char6_letters[fixed(6)]);
    }
};

Bitstream::Bitstream(Bytes bytes) : operands_(4 * most_fields) {
    if (as_text(slice(bytes, 0, 4, "the bitcode's magic")) != "BC\xc0\xde") corrupt("it lacks LLVM's magic");
    bytes_.reserve(bytes.size() + sizeof(uint64_t));
    bytes_.assign(bytes.begin(), bytes.end());
    bytes_.resize(bytes.size() + sizeof(uint64_t));
    fields_.reserve(128);
    shared_.reserve(32);
}

Bitstream::Block Bitstream::whole() const {
    return {.id = ~0U, .width = 2, .start = 32, .end = 8 * (bytes_.size() - sizeof(uint64_t))};
}

void Bitstream::read_block_info(const Block& block) {
    Cursor cursor(*this, block);
    uint32_t subject = ~0U;
    for (bool more = true; more;) {
        cursor.abbreviation_count_ = 0;
        more = cursor.next_record();
        for (const Abbreviation& defined : std::span(cursor.abbreviations_, cursor.abbreviation_count_))
            shared_.push_back({subject, defined.first, defined.count});
        if (shared_.size() > most_shared_abbreviations) corrupt("there are too many abbreviations");
        if (more && cursor.record.code == set_block_id) subject = static_cast<uint32_t>(cursor.record[0]);
    }
}

Bitstream::Cursor::Cursor(Bitstream& stream, const Block& within)
    : stream_(stream), position_(within.start), end_(within.end), width_(within.width) {
    for (const Abbreviation& abbreviation : stream.shared_) {
        if (abbreviation.block != within.id) continue;
        if (abbreviation_count_ == most_abbreviations) corrupt("a block has too many abbreviations");
        abbreviations_[abbreviation_count_++] = abbreviation;
    }
}

Bitstream::Cursor::Bits Bitstream::Cursor::bits() const {
    return {stream_.bytes_.data(), stream_.bytes_.size() - sizeof(uint64_t), position_};
}

// Each of the `more` operands takes at least a bit, which bounds the memory that a record can ask for.
inline uint64_t* Bitstream::Cursor::room_for(uint64_t kept, uint64_t more, uint64_t position) {
    if (more > stream_.operands_.size() - kept) [[unlikely]] {
        if (position > end_ || more > end_ - position) corrupt("a record is longer than its block");
        stream_.operands_.resize(kept + more);
    }
    return stream_.operands_.data();
}

inline void Bitstream::Cursor::read_plain() {
    Bits in = bits();
    record.code = static_cast<uint32_t>(in.vbr6());
    const uint64_t count = in.vbr6();
    uint64_t* const operands = room_for(0, count, in.position);
    for (uint64_t i = 0; i < count; ++i) operands[i] = in.vbr6();
    record.operands = operands;
    record.size = static_cast<uint32_t>(count);
    position_ = in.position;
}

inline void Bitstream::Cursor::read_abbreviated(const Abbreviation& abbreviation) {
    Bits in = bits();
    const Field* field = &stream_.fields_[abbreviation.first];
    const Field* const last = field + abbreviation.count;
    uint64_t* operands = stream_.operands_.data();
    uint64_t count = 0;
    for (; field != last && field->encoding != Encoding::array; ++field) operands[count++] = in.scalar(*field);
    if (field != last) {
        const uint64_t length = in.vbr6();
        operands = room_for(count, length, in.position);
        const Field element = field[1];
        for (const uint64_t total = count + length; count < total; ++count) operands[count] = in.scalar(element);
    }
    if (count == 0) corrupt("a record has no code");
    record = {static_cast<uint32_t>(operands[0]), static_cast<uint32_t>(count - 1), operands + 1};
    position_ = in.position;
}

void Bitstream::Cursor::define_abbreviation() {
    Bits in = bits();
    const uint64_t count = in.vbr(5);
    if (count == 0 || count > most_fields) corrupt("an abbreviation has no fields, or too many");
    if (abbreviation_count_ == most_abbreviations) corrupt("a block has too many abbreviations");
    abbreviations_[abbreviation_count_++] = {0, size32(stream_.fields_), static_cast<uint32_t>(count)};
    for (uint64_t i = 0; i < count; ++i) {
        Field field{Encoding::literal, 0};
        if (in.fixed(1)) {
            field.value = in.vbr(8);
        } else {
            field.encoding = static_cast<Encoding>(in.fixed(3));
            if (field.encoding == Encoding::fixed || field.encoding == Encoding::vbr) {
                field.value = in.vbr(5);
                if (field.value > 32) corrupt("an abbreviation's field is too wide");
                if (field.value == 0) field.encoding = Encoding::literal;
            } else if (field.encoding != Encoding::char6 && (field.encoding != Encoding::array || i + 2 != count)) {
                corrupt("an abbreviation has a field of a kind that DXIL does not use");
            }
        }
        if (i > 0 && stream_.fields_.back().encoding == Encoding::array && field.encoding == Encoding::literal)
            corrupt("an abbreviation has an array of literals");
        stream_.fields_.push_back(field);
    }
    position_ = in.position;
}

void Bitstream::Cursor::read_block_header() {
    Bits in = bits();
    block.id = static_cast<uint32_t>(in.vbr(8));
    const uint64_t width = in.vbr(4);
    if (width < 2 || width > 32) corrupt("a block's abbreviation numbers have an impossible width");
    block.width = static_cast<uint32_t>(width);
    in.position = (in.position + 31) & ~uint64_t{31};
    const uint64_t words = in.fixed(32);
    block.start = in.position;
    block.end = position_ = in.position + 32 * words;
}

Bitstream::Cursor::Item Bitstream::Cursor::next() {
    for (;;) {
        Bits in = bits();
        const uint64_t id = in.fixed(width_);
        position_ = in.position;
        Item item = Item::record;
        if (id >= first_abbreviation) {
            if (id - first_abbreviation >= abbreviation_count_) corrupt("a record names an unknown abbreviation");
            read_abbreviated(abbreviations_[id - first_abbreviation]);
        } else if (id == plain_record) {
            read_plain();
        } else if (id == enter_block) {
            read_block_header();
            item = Item::block;
        } else if (id == end_block) {
            item = Item::end;
        } else {
            define_abbreviation();
        }
        if (position_ > end_) corrupt("a block ends too early");
        if (id != define_abbreviation_id) return item;
    }
}

}  // namespace dragoman::dxil
