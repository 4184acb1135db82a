// Conversions between floats and integers, and packing.
#include "gcn/lift/lifter.hpp"
#include "lower/floats.hpp"
#include "lower/formats.hpp"

namespace dragoman::gcn {
namespace {

Ref pack_16(Ref x, Ref y, ir::Encoding encoding) {
    const Ref low = ir::encode_channel(x, 16, encoding);
    return low | ir::encode_channel(y, 16, encoding) << 16;
}

Ref insert_byte(Ref x, Ref which, Ref word, Flags flags) {
    const Ref byte = ir::to_integer(ir::round_whole(x, flags), Type::b32, false).with(Op::UMin, 255);
    return word.insert(byte, (which & 3) << 3, 8);
}

Ref converted(Lifter& l) {
    Builder& b = l.b;
    const Instruction& in = *l.in;
    const Ref x = l.src(0);
    const Ref y = in.row().shape[2] ? l.src(1) : Ref{};
    const Flags flags = l.float_flags(Type::b32);
    const Flags exact = flags & ir::flag::flush;
    switch (in.name) {
        case Name::v_cvt_i32_f32:
        case Name::v_cvt_i32_f64: return ir::to_integer(x, Type::b32, true);
        case Name::v_cvt_u32_f32:
        case Name::v_cvt_u32_f64: return ir::to_integer(x, Type::b32, false);
        case Name::v_cvt_flr_i32_f32: return ir::to_integer(b(Op::FFloor, {x}, exact), Type::b32, true);
        case Name::v_cvt_rpi_i32_f32: {
            // Adding the half first would round.
            const Ref floor = b(Op::FFloor, {x}, exact);
            const Ref goes_up = b.fcmp(ir::greater | ir::equal, b(Op::FSub, {x, floor}, exact), b.f32(0.5F), exact);
            const Ref whole = ir::to_integer(floor, Type::b32, true);
            return whole + goes_up.select(1, 0);
        }
        case Name::v_cvt_f32_i32: return b(Op::SToF, {x}, flags);
        case Name::v_cvt_f32_u32: return b(Op::UToF, {x}, flags);
        case Name::v_cvt_f64_i32: return b.emit(Op::SToF, Type::b64, {x});
        case Name::v_cvt_f64_u32: return b.emit(Op::UToF, Type::b64, {x});
        case Name::v_cvt_f32_f64: return b.emit(Op::FConvert, Type::b32, {x}, 0, flags);
        case Name::v_cvt_f64_f32: return b.emit(Op::FConvert, Type::b64, {x}, 0, exact);
        // Their operands are converted as they are read and written.
        case Name::v_cvt_f16_f32:
        case Name::v_cvt_f32_f16: return x;
        case Name::v_cvt_off_f32_i4:
            return b(Op::FMul, {b(Op::SToF, {x.field(0, 4, true)}, exact), b.f32(0.0625F)}, exact);
        case Name::v_cvt_pkrtz_f16_f32:
            if (in.clamp || in.omod) l.refuse("what an output modifier does to a pair of halves is not known");
            return guest_value(l.b, Guest::halves, {x, y});
        case Name::v_cvt_pknorm_i16_f32: return pack_16(x, y, ir::Encoding::snorm);
        case Name::v_cvt_pknorm_u16_f32: return pack_16(x, y, ir::Encoding::unorm);
        case Name::v_cvt_pk_i16_i32: return pack_16(x, y, ir::Encoding::sint);
        case Name::v_cvt_pk_u16_u32: return pack_16(x, y, ir::Encoding::uint);
        case Name::v_cvt_pk_u8_f32: return insert_byte(x, y, l.src(2), flags);
        case Name::v_cvt_pkaccum_u8_f32: return insert_byte(x, y, l.read(in.result), flags);
        default: {
            const uint32_t byte = static_cast<uint32_t>(in.name) - static_cast<uint32_t>(Name::v_cvt_f32_ubyte0);
            return b(Op::UToF, {x.field(8 * byte, 8)}, exact);
        }
    }
}

}  // namespace

void lift_convert(Lifter& l) { l.put(converted(l)); }

}  // namespace dragoman::gcn
