#include "dxil/decoder/bitstream.hpp"

#include <algorithm>
#include <bit>

namespace dragoman::dxil {
namespace {

enum : uint32_t { end_block, enter_block, define_abbreviation_id };
constexpr size_t padding = 256;       // more than 31 numbers of nine chunks take
constexpr uint32_t most_fields = 32;  // of an abbreviation, whose literals cost a record no bits
constexpr uint32_t most_shared_abbreviations = 1024;
constexpr uint32_t widest_abbreviation_number = 8;
constexpr uint32_t set_block_id = 1;
constexpr char char6_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

}  // namespace

void corrupt(std::string_view what) { fail("the bitcode is corrupt: {}", what); }

// A local copy of the position, which stays in a register. Once it is past the block's end, loads read at that end, so
// one check after each record is enough.
struct Bitstream::Cursor::Bits {
    const uint8_t* bytes;
    uint64_t end;
    uint64_t position;

    uint64_t peek() const { return Cursor::peek(bytes, std::min(position, end)); }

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

    uint64_t scalar(const Field& field) {
        if (field.encoding == Encoding::vbr) return vbr(field.width);
        const uint64_t value = fixed(field.width) | field.literal;
        return field.encoding == Encoding::char6 ? static_cast<uint8_t>(char6_letters[value]) : value;
    }

    // Takes as many numbers as it can from each load.
    void fixed_list(uint64_t* out, uint64_t count, const Field& field) {
        const uint64_t at_once = 57 / field.width;
        const unsigned width = field.width;
        const uint64_t mask = field.mask;
        for (uint64_t left = count; left > 0;) {
            const uint64_t taken = std::min(left, at_once);
            uint64_t word = peek();
            for (const uint64_t* const last = out + taken; out != last; word >>= width) *out++ = word & mask;
            position += taken * width;
            left -= taken;
        }
        if (field.encoding == Encoding::char6)
            for (uint64_t& letter : std::span(out - count, count)) letter = static_cast<uint8_t>(char6_letters[letter]);
    }
};

Bitstream::Bitstream(Bytes bytes) : operands_(4 * most_fields) {
    if (as_text(slice(bytes, 0, 4, "the bitcode's magic")) != "BC\xc0\xde") corrupt("it lacks LLVM's magic");
    bytes_.reserve(bytes.size() + padding);
    bytes_.append(bytes);
    bytes_.resize(bytes.size() + padding);
    fields_.reserve(128);
    shared_.reserve(32);
}

Bitstream::Block Bitstream::whole() const {
    return {.id = ~0U, .width = 2, .start = 32, .end = 8 * (bytes_.size() - padding)};
}

void Bitstream::read_block_info(const Block& block) {
    Cursor cursor(*this, block);
    uint32_t subject = ~0U;
    for (bool more = true; more;) {
        cursor.abbreviation_count_ = 0;
        more = cursor.next_record();
        for (const Abbreviation& defined : std::span(cursor.abbreviations_, cursor.abbreviation_count_))
            shared_.push_back({subject, defined.first, defined.count, defined.is_short});
        if (shared_.size() > most_shared_abbreviations) corrupt("there are too many abbreviations");
        if (more && cursor.record.code == set_block_id) subject = static_cast<uint32_t>(cursor.record[0]);
    }
}

Bitstream::Cursor::Cursor(Bitstream& stream, const Block& within)
    : stream_(stream), bytes_(stream.bytes_.data()), position_(within.start), end_(within.end), width_(within.width) {
    for (const Abbreviation& abbreviation : stream.shared_) {
        if (abbreviation.block != within.id) continue;
        if (abbreviation_count_ == most_abbreviations) corrupt("a block has too many abbreviations");
        abbreviations_[abbreviation_count_++] = abbreviation;
    }
}

Bitstream::Cursor::Bits Bitstream::Cursor::bits() const { return {bytes_, end_, position_}; }

// Each of the `more` operands takes at least a bit, which bounds the memory that a record can ask for.
inline uint64_t* Bitstream::Cursor::room_for(uint64_t kept, uint64_t more, uint64_t position) {
    if (more > stream_.operands_.size() - kept) [[unlikely]] {
        if (position > end_ || more > end_ - position) corrupt("a record is longer than its block");
        stream_.operands_.resize(kept + more);
    }
    return stream_.operands_.data();
}

void Bitstream::Cursor::read_plain() {
    Bits in = bits();
    record.code = static_cast<uint32_t>(in.vbr(6));
    const uint64_t count = in.vbr(6);
    uint64_t* const operands = room_for(0, count, in.position);
    for (uint64_t& operand : std::span(operands, count)) operand = in.vbr(6);
    record.operands = operands;
    record.size = static_cast<uint32_t>(count);
    position_ = in.position;
}

// The same, much faster, for a record of fewer than 32 operands.
Bitstream::Cursor::Item Bitstream::Cursor::read_usual_plain(uint64_t word) {
    uint64_t position = position_ + 12;
    uint64_t code = word & 0x1f;
    if (word & 0x20) {
        word >>= 6;
        code |= (word & 0x1f) << 5;
        position += 6;
    }
    if (word & 0x820) return read_other(plain_record);
    const uint64_t count = word >> 6 & 0x1f;
    const uint8_t* const bytes = bytes_;
    uint64_t* out = stream_.operands_.data();
    record = {static_cast<uint32_t>(code), static_cast<uint32_t>(count), out};
    for (const uint64_t* const last = out + count; out != last; ++out) {
        word = peek(bytes, position);
        uint64_t value = word & 0x1f;
        position += 6;
        for (unsigned shift = 5; word & 0x20; shift += 5, position += 6) {
            if (shift == 45) return read_other(plain_record);
            word >>= 6;
            value |= (word & 0x1f) << shift;
        }
        *out = value;
    }
    if (position > end_) return read_other(plain_record);
    position_ = position;
    return Item::record;
}

[[gnu::noinline]] void Bitstream::Cursor::read_abbreviated(const Abbreviation& abbreviation) {
    Bits in = bits();
    const Field* field = &stream_.fields_[abbreviation.first];
    const Field* const last = field + abbreviation.count;
    uint64_t* operands = stream_.operands_.data();
    uint64_t count = 0;
    for (; field != last && field->encoding != Encoding::array; ++field) operands[count++] = in.scalar(*field);
    if (field != last) {
        const uint64_t length = in.vbr(6);
        operands = room_for(count, length, in.position);
        const Field element = field[1];
        if (element.encoding != Encoding::vbr) in.fixed_list(operands + count, length, element);
        for (uint64_t i = 0; element.encoding == Encoding::vbr && i < length; ++i)
            operands[count + i] = in.vbr(element.width);
        count += length;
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
    const uint32_t first = size32(stream_.fields_);
    unsigned short_bits = widest_abbreviation_number;
    bool is_short = true;
    for (uint64_t i = 0; i < count; ++i) {
        Field field;
        if (in.fixed(1)) {
            field.literal = in.vbr(8);
        } else {
            field.encoding = static_cast<Encoding>(in.fixed(3));
            const bool has_width = field.encoding == Encoding::fixed || field.encoding == Encoding::vbr;
            if (!has_width && field.encoding != Encoding::char6 &&
                (field.encoding != Encoding::array || i + 2 != count))
                corrupt("an abbreviation has a field of a kind that DXIL does not use");
            const uint64_t width = has_width ? in.vbr(5) : 6;
            if (width > 32 || (width == 1 && field.encoding == Encoding::vbr))
                corrupt("an abbreviation's field has an impossible width");
            if (width == 0) field.encoding = Encoding::literal;
            field.width = static_cast<uint8_t>(width);
            field.mask = low_mask(field.width);
            if (field.encoding == Encoding::vbr) field.more = 1U << (width - 1);
        }
        if (i > 0 && stream_.fields_.back().encoding == Encoding::array && field.encoding == Encoding::literal)
            corrupt("an abbreviation has an array of literals");
        is_short &= i == 0 ? field.encoding == Encoding::literal
                           : field.encoding == Encoding::fixed || field.encoding == Encoding::vbr;
        short_bits += field.more ? 2 * field.width : field.width;
        stream_.fields_.push_back(field);
    }
    abbreviations_[abbreviation_count_++] = {0, first, static_cast<uint16_t>(count), is_short && short_bits <= 57};
    position_ = in.position;
}

void Bitstream::Cursor::read_block_header() {
    Bits in = bits();
    block.id = static_cast<uint32_t>(in.vbr(8));
    const uint64_t width = in.vbr(4);
    if (width < 2 || width > widest_abbreviation_number)
        corrupt("a block's abbreviation numbers have an impossible width");
    block.width = static_cast<uint32_t>(width);
    in.position = (in.position + 31) & ~uint64_t{31};
    const uint64_t words = in.fixed(32);
    block.start = in.position;
    block.end = position_ = in.position + 32 * words;
}

Bitstream::Cursor::Item Bitstream::Cursor::read_other(uint64_t id) {
    for (;;) {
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
        id = bits().fixed(width_);
        position_ += width_;
    }
}

}  // namespace dragoman::dxil
