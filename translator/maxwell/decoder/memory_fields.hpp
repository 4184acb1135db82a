// The fields that several instructions on memory, images, attributes and control flow have.
#pragma once

#include <bit>

#include "maxwell/decoder/arithmetic_fields.hpp"

namespace dragoman::maxwell {

// Of what one access moves.
struct Size {
    uint32_t bytes = 4;
    bool is_signed = false;

    uint32_t words() const { return (bytes + 3) / 4; }
};

enum class AtomicName : uint8_t { add, min, max, inc, dec, and_, or_, xor_, exch, safeadd = 10, cas = 15 };
// The last two are for images, and take their sign from the format.
enum class AtomicType : uint8_t { u32, s32, u64, f32, f16x2, s64, sd32, sd64 };

constexpr bool is_wide(AtomicType type) {
    return type == AtomicType::u64 || type == AtomicType::s64 || type == AtomicType::sd64;
}

// The first registers of an atomic's operands.
struct AtomicOperands {
    uint32_t value = rz;
    uint32_t comparand = rz;
};

// In the order of the three bits that a texture instruction has for it.
enum class Shape : uint8_t { d1, d1_array, d2, d2_array, d3, d3_array, cube, cube_array };
enum class Level : uint8_t { automatic, first, biased, given };

// What a texture instruction does besides reading at its coordinates.
struct TextureMode {
    Level level = Level::automatic;
    uint32_t offset_words = 0;
    bool compares = false;
    bool multisampled = false;
    bool clamps = false;  // the level; for a fetch, the coordinates
};

struct TextureOperands {
    uint32_t fault = pt;  // the predicate that says whether a texel was not resident
    uint32_t to = rz;
    uint32_t to_second = rz;  // the short forms spread their results over two pairs
    uint32_t first = rz;      // the operands lie in two runs of registers
    uint32_t second = rz;
    uint32_t handle_word = 0;  // in the texture bank, unless it is bindless
    Shape shape = Shape::d2;
    uint32_t channels = 15;
};

// TEXS and TLDS have one field for their mode and their shape.
struct ShortForm {
    const char* name = nullptr;
    Shape shape{};
    TextureMode mode;
};

enum class SurfaceShape : uint8_t { d1, buffer, d1_array, d2, d2_array, d3 };

struct SurfaceMode {
    bool is_raw = false;    // .D moves a texel's bits, and .P its channels
    bool by_bytes = false;  // the first coordinate
    SurfaceShape shape{};
};

// Where a branch leads: to a constant plus perhaps a register, or to the word of a bank that those name.
struct Target {
    bool is_absolute = false;  // in the code region; else from the next instruction
    bool is_in_bank = false;
    bool is_indirect = false;
    BankAddress place;
};

class AllFields : public ArithmeticFields {
public:
    using ArithmeticFields::ArithmeticFields;

protected:
    // The arguments are the names of the codes 4, 6 and 7, which differ between instructions.
    Size size(unsigned at, const char* of_word = "", const char* seventh = ".128", const char* eighth = nullptr) {
        const uint32_t code = choice(at, 3, {".U8", ".S8", ".U16", ".S16", of_word, ".64", seventh, eighth});
        return code < 4 ? Size{1 + code / 2, code % 2 == 1} : Size{code == 4 ? 4U : code == 5 ? 8U : 16U};
    }
    Size global_size(unsigned at) { return size(at, "", ".128", ".U.128"); }
    // .CG, and .CV or .WT, go past the cache that other processors do not see.
    bool coherent_load(unsigned at) { return choice(at, 2, {"", ".CG", ".CI", ".CV"}) % 2 == 1; }
    bool coherent_store(unsigned at) { return choice(at, 2, {"", ".CG", ".CS", ".WT"}) % 2 == 1; }
    // The predicate that says whether the memory was not resident. Its number is inverted.
    uint32_t fault_dest(unsigned at) const { return printed({bits(at, 3) ^ pt}).number; }
    uint32_t fault_dest_unless_pt(unsigned at) const { return bits(at, 3) == 0 ? pt : fault_dest(at); }
    uint32_t cache_operation(const char* query) {
        return choice(0, 4, {query, ".PF1", ".PF1.5", ".PF2", ".WB", ".IV", ".IVALL", ".RS", nullptr, ".RSLB"});
    }
    Address cache_address(uint32_t operation, unsigned count) {
        constexpr uint32_t invalidate_all = 6;
        if (operation != invalidate_all) return address(22, count, 4);
        require(bits(8, 8) == rz && bits(22, count) == 0);
        return {};
    }

    AtomicName atomic_name(unsigned at, unsigned count, const char* tenth = nullptr) {
        return choice<AtomicName>(
            at, count, {".ADD", ".MIN", ".MAX", ".INC", ".DEC", ".AND", ".OR", ".XOR", ".EXCH", nullptr, tenth});
    }
    AtomicType atomic_type(unsigned at, bool is_of_image = false) {
        return choice<AtomicType>(at, 3,
                                  {"", ".S32", ".U64", ".F32.FTZ.RN", ".F16x2.FTZ.RN", ".S64",
                                   is_of_image ? ".SD32" : nullptr, is_of_image ? ".SD64" : nullptr});
    }
    AtomicType swap_type(unsigned at) { return flag(at, ".64") ? AtomicType::u64 : AtomicType::u32; }
    // The sparse form has no room for an offset.
    Address atomic_address() {
        if (!is(Form::sparse)) return address(28, 20);
        require(bits(8, 8) != rz);
        return bracketed({bits(8, 8)});
    }
    // The comparand and the value lie one after the other, unless the mode makes one of them 0.
    AtomicOperands swap_operands(unsigned mode_at, AtomicType type) {
        enum Mode : uint32_t { both, zero_value, zero_comparand };
        const uint32_t mode = bits(mode_at, 2);
        const uint32_t first = bits(20, 8);
        const uint32_t next = first + (is_wide(type) ? 2 : 1);
        require(mode == zero_value || (mode == both && next < rz) || (mode == zero_comparand && first != rz));
        const uint32_t comparand = source({.value = mode == zero_comparand ? rz : first}).value;
        return {source({.value = mode == both ? next : mode == zero_value ? rz : first}).value, comparand};
    }

    // Textures. The bindless forms have some of their modifiers 18 bits lower.
    bool bindless_mark() const {
        literal(is(Form::bindless) ? ".B" : "");
        return is(Form::bindless);
    }
    unsigned relocated(unsigned at) const { return is(Form::bindless) ? at - 18 : at; }
    // .LBA and .LLA differ from .LB and .LL only in how anisotropy is found.
    Level level(unsigned at) {
        return static_cast<Level>(choice(at, 3, {"", ".LZ", ".LB", ".LL", nullptr, nullptr, ".LBA", ".LLA"}) % 4);
    }
    uint32_t component(unsigned at) { return choice(at, 2, {".R", ".G", ".B", ".A"}); }
    // .NDV and .NODEP only tell the hardware what it need not wait for.
    Mark hints(bool has_ndv = true) {
        if (has_ndv) flag(35, ".NDV");
        flag(49, ".NODEP");
        return {};
    }
    uint32_t handle_word() const {
        return is(Form::bindless) ? immediate(0, Notation::unsigned_).value : number(36, 13);
    }
    Shape shape(uint32_t code) {
        return static_cast<Shape>(
            keyword(code, {"1D", "ARRAY_1D", "2D", "ARRAY_2D", "3D", "ARRAY_3D", "CUBE", "ARRAY_CUBE"}));
    }
    uint32_t channel_mask(uint32_t to) {
        const uint32_t mask = number(31, 4);
        writes(to, static_cast<uint32_t>(std::popcount(mask)));
        return mask;
    }
    enum class SecondRun : uint8_t { absent, optional, present };
    TextureOperands texture_operands(SecondRun second, bool has_fault = true) {
        TextureOperands all{
            .fault = has_fault ? predicate_dest_unless_pt(51) : pt, .to = reg(0).value, .first = reg(8).value};
        if (second != SecondRun::absent)
            all.second = (second == SecondRun::present ? reg(20) : reg_unless_rz(20)).value;
        all.handle_word = handle_word();
        all.shape = shape(bits(28, 3));
        all.channels = channel_mask(all.to);
        return all;
    }
    ShortForm short_form(std::initializer_list<ShortForm> forms) {
        const uint32_t index = bits(53, 4);
        const ShortForm chosen = index < forms.size() ? forms.begin()[index] : ShortForm{};
        chosen.name ? literal(chosen.name) : require(false);
        return chosen;
    }
    TextureOperands short_registers(SecondRun second) {
        const uint32_t to_second = dest(28, 2).reg;
        return {.to = dest(0, 2).reg,
                .to_second = to_second,
                .first = reg(8).value,
                .second = (second == SecondRun::present ? reg(20) : reg_unless_rz(20)).value,
                .handle_word = handle_word()};
    }
    TextureOperands short_operands(Shape its_shape) {
        static constexpr std::array<uint8_t, 8> narrow{1, 2, 4, 8, 3, 9, 10, 12};
        static constexpr std::array<uint8_t, 8> wide{7, 11, 13, 14, 15};
        TextureOperands all = short_registers(SecondRun::optional);
        all.shape = shape(static_cast<uint32_t>(its_shape));
        all.channels = (all.to_second == rz ? narrow : wide)[bits(50, 3)];
        keyword("");
        channel_names(all.channels);
        return all;
    }
    void channel_names(uint32_t mask) {
        named(mask,
              {nullptr, "R", "G", "RG", "B", "RB", "GB", "RGB", "A", "RA", "GA", "RGA", "BA", "RBA", "GBA", "RGBA"});
    }
    uint32_t texture_query() {
        const uint32_t query = bits(22, 6);
        keyword("");
        if (query < 6)
            return named(query, {nullptr, "TEX_HEADER_DIMENSION", "TEX_HEADER_TEXTURE_TYPE", nullptr, nullptr,
                                 "TEX_HEADER_SAMPLER_POS"});
        require(query % 2 == 0);
        if (query >= 16 && query < 24)
            named(query / 2 - 8,
                  {"TEX_SAMPLER_FILTER", "TEX_SAMPLER_LOD", "TEX_SAMPLER_WRAP", "TEX_SAMPLER_BORDER_COLOR"});
        else
            append([&] { return std::to_string(query / 2); });
        return query;
    }

    // Surfaces.
    SurfaceMode surface_mode(bool is_raw, unsigned by_bytes_at) {
        literal(is_raw ? ".D" : ".P");
        const bool by_bytes = is_raw && flag(by_bytes_at, ".BA");
        return {is_raw, by_bytes,
                choice<SurfaceShape>(33, 3, {".1D", ".1D_BUFFER", ".1D_ARRAY", ".2D", ".2D_ARRAY", ".3D"})};
    }
    uint32_t surface_channels() {
        const uint32_t mask = bits(20, 4);
        if (mask == 15) return mask;
        literal(".");
        channel_names(mask);
        return mask;
    }
    // Without .IGN or .TRAP, coordinates are clamped.
    bool surface_clamp() { return choice(49, 2, {".IGN", "", ".TRAP"}) == 1; }
    uint32_t surface_coordinates() const { return bracketed({bits(8, 8)}).reg; }
    // An immediate counts words of the texture bank.
    Input surface_handle(bool is_bound) const {
        return is_bound ? immediate(bits(36, 13), Notation::unsigned_) : reg(39);
    }

    // Attributes.
    bool per_patch() {
        const bool is_patch = flag(31, ".P");
        if (is_patch || bits(8, 8) == rz) return is_patch;
        require(bits(20, 11) == 0);
        literal(".PHYS");
        return false;
    }
    uint32_t attribute_count() { return 1 + choice(47, 2, {"", ".64", ".96", ".128"}); }
    Address attribute_address() const { return displaced(20, bits(8, 8) == rz ? 10 : 11); }

    Address fixed_attribute() const {
        const uint32_t offset = bits(28, 10);
        print([&] { return fmt::format("a[{:#x}]", offset); });
        return {rz, offset};
    }

    uint32_t special_register() const {
        const uint32_t number = bits(20, 8);
        print([&] { return special_register_text(number); });
        return number;
    }
    uint32_t bit_list(unsigned first, unsigned count) const {
        const uint32_t members = bits(first, count);
        if (members != 0) print([&] { return bit_list_text(members); });
        return members;
    }

    // Control flow.
    Target target(bool is_absolute = false, bool may_be_in_bank = true) const {
        if (may_be_in_bank && bit(5)) {
            const BankAddress place{bits(36, 5), {rz, signed_bits(20, 16)}};
            print([&] {
                return fmt::format("c[{:#x}][{}]", place.bank, number_text(place.address.offset, Notation::signed_));
            });
            return {is_absolute, true, true, place};
        }
        const uint32_t offset = is_absolute ? bits(20, 32) : signed_bits(20, 24);
        immediate(is_absolute ? offset : next_offset() + offset, is_absolute ? Notation::unsigned_ : Notation::signed_);
        return {is_absolute, false, false, {0, {rz, offset}}};
    }
    Target indirect_target(bool is_absolute) const {
        if (bit(5)) return {is_absolute, true, true, bank_address()};
        const Address sum{reg(8).value, signed_bits(20, is_absolute ? 32 : 24)};
        if (sum.offset != 0) append([&] { return ' ' + number_text(sum.offset, Notation::signed_); });
        return {is_absolute, false, true, {0, sum}};
    }
};

}  // namespace dragoman::maxwell
