// Storage images. .P moves a texel's channels, and .D its raw bits, which are packed and unpacked here by its format.
#include "lower/formats.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// Without a format in the state, raw words are 32-bit channels.
TexelFormat words_format(uint32_t size) {
    if (size < 4) return {{static_cast<uint8_t>(size < 2 ? 8 : 16)}, Encoding::uint};
    return {size == 4   ? std::array<uint8_t, 4>{32}
            : size == 5 ? std::array<uint8_t, 4>{32, 32}
                        : std::array<uint8_t, 4>{32, 32, 32, 32}};
}

}  // namespace

struct Lifter::Surface {
    Ref image;
    Ref coordinates;
    TexelFormat format;
};

// `usual` has the size of a raw access, and stands in for a format that the state does not give.
Lifter::Words Lifter::at_surface(bool is_bound, bool by_bytes, const TexelFormat& usual,
                                 const std::function<Words(const Surface&)>& access) {
    const uint32_t kind = bits(33, 3);
    const ImageType used{.dim = std::array{Dim::d1, Dim::buffer, Dim::d1, Dim::d2, Dim::d2, Dim::d3}[kind],
                         .arrayed = kind == 2 || kind == 4};
    std::vector<Ref> given;
    for (uint32_t i = 0; i < dimensions(used.dim); ++i) given.push_back(get(bits(8, 8) + i));
    const Ref layer = used.arrayed ? get(bits(8, 8) + size32(given)) & 0xffff : Ref{};
    if (by_bytes) given[0] = given[0].sar(std::countr_zero(texel_bits(usual) / 8));
    return for_each(images_named(is_bound ? Ref{} : reg(39), bits(36, 13)), [&](const Candidate& one) {
        if (one.slot->kind != SlotKind::image) refuse("its handle is a texture's, not an image's");
        ImageType image = shape_of(*one.slot, used);
        const TexelFormat format = one.slot->format.value_or(usual);
        if (usual.known() && texel_bits(format) != texel_bits(usual))
            refuse("it moves {} raw bits, and a texel of the image's format has {}", texel_bits(usual),
                   texel_bits(format));
        const bool is_atomic = at.opcode != Opcode::SULD && at.opcode != Opcode::SUST;
        if (is_atomic && format.bits[1] != 0) refuse("Vulkan has atomics only on images of one channel");
        if (one.slot->format || is_atomic) image.format = format;
        image.number = number_of(format.encoding);
        image.scalar = format.bits[0] == 64 ? Type::b64 : Type::b32;
        if (image.scalar == Type::b64 && !is_atomic) refuse("an image of 64-bit channels takes atomics only");

        std::vector<Ref> place = given;
        // A cube's faces, and a volume's slices, are its layers.
        const bool has_depth = image.dim == Dim::cube || image.dim == Dim::d3;
        if (has_depth && layer) place.push_back(layer);
        Ref coordinates =
            coordinates_for(has_depth ? ImageType{.dim = Dim::d3} : image, place, has_depth ? Ref{} : layer);
        const Ref descriptor = descriptor_of(*one.slot, one.index, image);
        if (bits(49, 2) == 1) {
            // Without .IGN or .TRAP, coordinates are clamped.
            const Ref size = image_size(b, descriptor);
            place.clear();
            for (unsigned i = 0; i < components(coordinates.type()); ++i) {
                const bool is_face = image.dim == Dim::cube && i == 2;
                const Ref end = !is_face ? size[i] : image.arrayed ? size[i] * 6 : b.u32(6);
                place.push_back(coordinates[i].with(Op::SMin, end - 1).with(Op::SMax, 0));
            }
            coordinates = b.vector(std::vector<Value>(place.begin(), place.end()));
        }
        return access({descriptor, coordinates, format});
    });
}

void Lifter::load_surface() {
    const bool is_raw = bit(52);
    const Words words = at_surface(
        bit(51), is_raw && bit(23), is_raw ? words_format(bits(20, 3)) : TexelFormat{}, [&](const Surface& at_texel) {
            if (bit(24)) program.resources[program[at_texel.image].imm].coherent = true;
            const ImageAccess access{.image = at_texel.image, .coordinates = at_texel.coordinates};
            const Ref texel = ir::fetch(b, access);
            const Ref is_absent = bits(30, 3) != 0 ? ~b(Op::Resident, {ir::fetch(b, access, flag::residency)}) : Ref{};
            std::array parts{texel[0], texel[1], texel[2], texel[3]};
            if (is_raw) parts = encode_texel(at_texel.format, parts);
            return Words{parts[0], parts[1], parts[2], parts[3], is_absent};
        });
    report_fault(30, words[4]);
    if (is_raw) return loaded(words, bits(20, 3));
    for (uint32_t i = 0, number = bits(0, 8); i < 4; ++i)
        if (bit(20 + i)) put(number++, words[i]);
}

void Lifter::store_surface() {
    const bool is_raw = bit(52);
    std::array<Ref, 4> data;
    for (uint32_t i = 0, number = bits(0, 8); i < 4; ++i) data[i] = is_raw || bit(20 + i) ? get(number++) : zero;
    at_surface(
        bit(51), is_raw && bit(23), is_raw ? words_format(bits(20, 3)) : TexelFormat{}, [&](const Surface& at_texel) {
            if (bit(24)) program.resources[program[at_texel.image].imm].coherent = true;
            const std::array parts = is_raw ? decode_texel(at_texel.format, data) : data;
            b.emit(Op::ImageWrite, Type::none,
                   {at_texel.image, at_texel.coordinates, {}, b.vector({parts[0], parts[1], parts[2], parts[3]})});
            return Words{};
        });
}

void Lifter::atomic_surface() {
    const bool reduces = at.opcode == Opcode::SURED;
    const bool swaps = at.opcode == Opcode::SUATOM_cas || at.opcode == Opcode::SUATOM_cas_b;
    const bool has_own_type = at.opcode == Opcode::SUATOM || at.opcode == Opcode::SUATOM_cas;
    const bool is_raw = has_own_type || bit(52);
    // .P leaves the type to the image, as .SD32 does.
    const uint32_t type = is_raw ? bits(reduces ? 20 : has_own_type ? 51 : 36, 3) : 6;
    if (swaps && bits(30, 3) != 0) refuse("Vulkan's atomics do not report residency");
    // .SD32 and .SD64 take their sign from the image.
    const auto kind_for = [&](bool is_signed) {
        return atomic_kind(swaps     ? 15
                           : reduces ? bits(24, 3)
                                     : bits(29, 4),
                           type == 6   ? is_signed
                           : type == 7 ? (is_signed ? 5 : 2)
                                       : type);
    };
    const bool is_wide = kind_for(false).is_wide;
    const TexelFormat usual{{static_cast<uint8_t>(is_wide ? 64 : 32)},
                            type == 1 || type == 5 ? Encoding::sint : Encoding::uint};
    const Words old =
        at_surface(has_own_type || bit(51), is_raw && bit(reduces ? 23 : 28), usual, [&](const Surface& at_texel) {
            const AtomicKind kind = kind_for(at_texel.format.encoding == Encoding::sint);
            if (at_texel.format.encoding == Encoding::floating && kind.op != AtomicOp::exchange)
                refuse("Vulkan's images of floats take no atomic but exchange");
            const auto [value, comparand] = atomic_operands(kind, bits(reduces ? 0 : 20, 8));
            const Ref found =
                b.emit(Op::ImageAtomic, value.type(), {at_texel.image, at_texel.coordinates, {}, value, comparand},
                       static_cast<uint32_t>(kind.op), kind.flags);
            return is_wide ? Words{found.half(0), found.half(1)} : Words{found};
        });
    if (!reduces) loaded(old, is_wide ? 5 : 4);
}

}  // namespace dragoman::maxwell
