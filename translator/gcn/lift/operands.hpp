// An instruction's operands: registers and constants by their codes, and the modifiers around them.
#pragma once

#include "gcn/lift/register_file.hpp"

namespace dragoman::gcn {

// The MODE register. It is not an SSA value, since the float operations that are built depend on it.
class FloatMode {
public:
    static constexpr unsigned dx10_clamp_bit = 8, ieee_bit = 9;

    FloatMode() = default;  // known only at run time
    explicit FloatMode(uint32_t bits);

    bool operator==(const FloatMode& other) const { return bits_ == other.bits_; }
    const std::optional<uint32_t>& bits() const { return bits_; }
    Flags flags(Type type) const { return flags_[type == Type::b64]; }
    // Whether denormals are flushed from sources and results alike, so that `flags` says it all.
    bool is_plain() const { return is_plain_; }

private:
    std::optional<uint32_t> bits_;
    std::array<Flags, 2> flags_{};  // for 32 and for 64 bits
    bool is_plain_ = false;
};

class Operands : public RegisterFile {
public:
    using RegisterFile::RegisterFile;

    const Instruction* in = nullptr;
    FloatMode float_mode;
    bool is_high_half = false;        // of a packed instruction: the one that is being worked out
    std::function<Ref()> lds_direct;  // reads the operand of that name

    template <class... Arguments>
    [[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        throw_error(b.origin, text_of_format(format), fmt::make_format_args(arguments...));
    }

    // Goes on to an instruction. For a vector one, EXEC becomes the builder's guard.
    void begin(const Instruction& next) {
        in = &next;
        b.origin = next.offset;
        b.set_guard(next.row().is_vector ? running().own : ir::yes);
        is_plain_ = next.row().has_only_words && !next.is_modified() && float_mode.is_plain();
    }

    Ref read(uint32_t code) { return is_vgpr(code) ? vgpr(code) : read_scalar(code); }
    Pair read_pair(uint32_t code, bool is_signed = false);
    void write(uint32_t code, Value value) { is_vgpr(code) ? set_vgpr(code, value) : write_scalar(code, value); }
    void write(uint32_t code, Pair value);

    // 64 bits as a mask.
    Holds holds_at(uint32_t code) const;
    Mask read_mask(uint32_t code) { return is_pair(code) ? mask(code) : mask_of(read_pair(code)); }
    Ref read_own_bit(uint32_t code) { return is_pair(code) ? own_bit(code) : read_mask(code).own; }
    // Whether any of the bits is set.
    Ref any(uint32_t code);
    void write(uint32_t code, Mask value);
    // A bit for each lane that runs the instruction, and 0 for the others.
    void write_mask(uint32_t code, Ref truth);
    // The same for the carry of x + y, or the borrow of x - y.
    void write_carry(uint32_t code, Ref x, Ref y, bool is_borrow);

    // The sources and the result, as the instruction's shape says, with their modifiers. The handlers see a half as a
    // 32-bit float, and a 16-bit integer extended to 32 bits.
    Ref src(size_t index) { return is_plain_ ? read(in->source[index]) : modified_source(index); }
    Pair src_pair(size_t index, bool is_signed = false) { return read_pair(in->source[index], is_signed); }
    void put(Ref value) { is_plain_ ? write(in->result, value) : put_modified(value); }
    void put(Pair value) { write(in->result, value); }
    // What put() would write, in the low bits.
    Ref result_bits(Ref value);

    uint32_t mode() const;
    Flags float_flags(Type type) const {
        if (!float_mode.bits()) mode();  // which refuses
        return float_mode.flags(type);
    }

    // For 32-bit operations that stand for those on halves, which share their mode with doubles.
    Flags half_flags() const {
        return static_cast<Flags>((float_flags(Type::b32) & ir::flag::flush) |
                                  (float_flags(Type::b64) & ir::flag::rounding));
    }

    static bool is_vgpr(uint32_t code) { return code - operand::v0 < 256; }
    static bool is_pair(uint32_t code) {
        return code % 2 == 0 && code != operand::m0 && operand::is_scalar_register(code);
    }

private:
    Ref read_scalar(uint32_t code);
    void write_scalar(uint32_t code, Value value);
    Ref modified_source(size_t index);
    Ref source_bits(size_t index, char letter);
    Ref half_as_float(Ref bits);
    Ref with_output_modifiers(Ref value, uint32_t denormals, Flags flags);
    void put_modified(Ref value);
    bool may_be_skipped() const { return flow.may_skip && in->row().is_vector; }

    bool is_plain_ = false;  // the operands are words as the registers hold them
};

}  // namespace dragoman::gcn
