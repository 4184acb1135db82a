// A pixel shader's exports, and the pixels that they leave alive.
#include <cmath>

#include "gcn/lift/channels.hpp"
#include "gcn/lift/lifter.hpp"
#include "lower/floats.hpp"
#include "lower/formats.hpp"

namespace dragoman::gcn {
namespace {

using ir::Builtin;

enum ColourFormat : uint32_t { nothing, red, red_green, red_alpha, half, unorm16, snorm16, uint16, sint16, all_four };

// What a float is after it was packed into a half toward zero.
Ref cut_to_half(Ref x) {
    Builder& b = *x.builder;
    constexpr Flags any = ir::flag::relaxed;
    if (x.constant()) return ir::from_half(ir::to_half(x, ir::flag::to_zero));
    // The bits of a saturated value already lie in the range.
    const bool is_bounded = b.program.is(x, Op::FSaturate);
    const Ref bounded = is_bounded ? x : b(Op::FMin, {b(Op::FMax, {x, b.f32(-65504)}, any), b.f32(65504)}, any);
    // A half has eleven bits, and none below 2^-24. No step rounds.
    const Ref scaled = b(Op::FMul, {bounded & 0xffffe000, b.f32(0x1p24F)}, any);
    const Ref finite = b(Op::FMul, {b(Op::FTrunc, {scaled}, any), b.f32(0x1p-24F)}, any);
    return is_bounded ? finite : b.fcmp(ir::less, b(Op::FAbs, {x}), b.f32(INFINITY), ir::flag::flush).select(finite, x);
}

// For each channel of a colour target, the export's channel that COMP_SWAP puts there. Four channels in the alternate
// order are BGRA, which is the attachment's format. What the target lacks stays in place, as blending may read alpha.
std::array<uint32_t, 4> swapped_channels(uint32_t colour_info) {
    constexpr std::array<std::array<std::string_view, 4>, 4> orders{{// standard, alternate, and each reversed
                                                                     {"r", "g", "b", "a"},
                                                                     {"rg", "ra", "gr", "ar"},
                                                                     {"rgb", "rga", "bgr", "agr"},
                                                                     {"rgba", "rgba", "abgr", "argb"}}};
    const std::string_view order = orders[colour_channels(field(colour_info, 2, 5)) - 1][field(colour_info, 11, 2)];
    std::array<uint32_t, 4> sources{0, 1, 2, 3};
    for (size_t i = 0; i < order.size(); ++i)
        sources[i] = static_cast<uint32_t>(std::string_view("rgba").find(order[i]));
    return sources;
}

class Export {
public:
    explicit Export(Lifter& lifter) : l(lifter), b(lifter.b), fields(*l.in), registers(l.shader.registers) {}

    void pixel();

private:
    Ref channel(uint32_t index, uint32_t format = half);
    void builtin(Builtin which, Value value, Value element = {}) {
        b.output(l.program.builtin(which, true), value, {}, element);
    }
    void located(uint32_t location, Number number, uint32_t format);
    void colour();

    Lifter& l;
    Builder& b;
    ExportFields fields;
    const Registers& registers;
};

Ref Export::channel(uint32_t index, uint32_t format) {
    if (!fields.has(index)) return index == 3 && format != uint16 && format != sint16 ? b.f32(1) : b.u32(0);
    const Ref word = l.read(fields.source(index));
    if (!fields.compressed) return word;
    if (format == half && is(word, Guest::halves)) return cut_to_half(arg(word, index % 2));
    constexpr std::array encodings{ir::Encoding::floating, ir::Encoding::unorm, ir::Encoding::snorm, ir::Encoding::uint,
                                   ir::Encoding::sint};
    return ir::decode_channel(word, 16 * (index % 2), 16, encodings[format - half]);
}

void Export::located(uint32_t location, Number number, uint32_t format) {
    const auto sources = swapped_channels(registers[Register::color_info + location]);
    std::array<Value, 4> channels;
    for (uint32_t i = 0; i < 4; ++i) channels[i] = channel(sources[i], format);
    const Ref value = b.vector(channels);
    auto& id = l.outputs[location];
    const bool is_first = !id;
    if (is_first)
        id = l.program.add(ir::Varying{.output = true, .location = location, .number = number, .type = value.type()});
    if (fields.enabled == 15 || is_first) {
        b.output(*id, value);
    } else {
        for (uint32_t i = 0; i < 4; ++i)
            if (fields.has(sources[i])) b.output(*id, value[i], {}, {}, b.u32(i));
    }
}

void Export::colour() {
    const bool follows = l.shader.formats_follow_exports && !registers.has(Register::col_format);
    const uint32_t formats =
        follows ? 0x11111111U * (fields.compressed ? half : all_four) : registers[Register::col_format];
    const uint32_t format = field(formats, 4 * fields.target, 4);
    if (format == nothing) return;
    if (format > all_four || fields.compressed != (format >= half && format <= sint16))
        l.refuse("SPI_SHADER_COL_FORMAT gives this export the format {}, which it does not have", format);
    uint32_t location = fields.target;
    if (const uint32_t mask = registers[Register::shader_mask]) {
        uint32_t before = 0;
        for (uint32_t i = 0; i < fields.target; ++i) before += field(formats, 4 * i, 4) != nothing;
        for (location = 0; location < 8 && !(field(mask, 4 * location, 4) && before-- == 0);) ++location;
        if (location == 8) return;
    }
    const uint32_t target_number = field(registers[Register::color_info + location], 8, 3);
    const Number number = format == uint16 || target_number == uint_format   ? Number::uint
                          : format == sint16 || target_number == sint_format ? Number::sint
                                                                             : Number::floating;
    if (format < half) fields.enabled &= format == red ? 1U : format == red_green ? 3U : 9U;
    located(location, number, fields.compressed ? format : number == Number::floating ? half : uint16);
}

void Export::pixel() {
    if (fields.valid_mask) l.set(variable::alive, b.guard() | b.ref(l.helper));
    const Ref guard = b.guard();
    if (guard == ir::no || fields.target == ExportFields::null || fields.enabled == 0) return;
    if (fields.target > ExportFields::null) l.refuse("a pixel shader has no such export");
    if (fields.target < ExportFields::depth) return colour();
    const uint32_t control = registers[Register::shader_control];
    const auto enables = [&](uint32_t bit) {
        return field(control, bit, 1) || !registers.has(Register::shader_control);
    };
    if (fields.has(0) && enables(0) && !fields.compressed) builtin(Builtin::FragDepth, channel(0));
    // Packed, the stencil value is in the first word's bits 16 to 23, and the sample mask in the second's low half.
    if (fields.has(1) && enables(1)) builtin(Builtin::FragStencilRefEXT, channel(1, uint16) & 0xff);
    if (fields.has(2) && enables(8)) builtin(Builtin::SampleMask, channel(2, uint16), b.u32(0));
}

}  // namespace

void lift_export(Lifter& l) {
    if (l.shader.stage == Stage::compute) l.refuse("a compute shader has no exports");
    if (l.shader.stage == Stage::fragment) return Export(l).pixel();
    if (ExportFields(*l.in).target != ExportFields::null) export_vertex(l);
}

void end_wave(Lifter& l) {
    if (l.shader.stage != Stage::fragment) return;
    l.b.set_guard(~l.b.ref(l.b.known(l.get(variable::alive, Type::b1))));
    l.b.emit(Op::Demote, Type::none);
}

}  // namespace dragoman::gcn
