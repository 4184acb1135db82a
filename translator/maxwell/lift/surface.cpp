// Storage images. .P moves a texel's channels, and .D its raw bits, which are packed and unpacked here by its format.
#include "lower/formats.hpp"
#include "lower/images.hpp"
#include "maxwell/lift/images.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// Without a format in the state, raw words are 32-bit channels.
TexelFormat raw_format(Size size) {
    if (size.bytes < 4) return {{static_cast<uint8_t>(8 * size.bytes)}, ir::Encoding::uint};
    TexelFormat format;
    std::fill_n(format.bits.begin(), size.words(), 32);
    return format;
}

// What one instruction asks of an image.
struct SurfaceUse {
    ImageType shape;
    TexelFormat usual;  // has the size of a raw access, and stands in for a format that the state does not give
    bool clamps;
    bool is_atomic = false;
    bool is_coherent = false;
};

struct Texel {
    Ref image;
    Ref coordinates;
    TexelFormat format;
};

Ref clamped_to(Builder& b, Ref descriptor, const ImageType& image, Ref coordinates) {
    const Ref size = image_size(b, descriptor);
    std::vector<Value> place;
    for (unsigned i = 0; i < components(coordinates.type()); ++i) {
        const bool is_face = image.dim == Dim::cube && i == 2;
        const Ref end = !is_face ? size[i] : image.arrayed ? size[i] * 6 : b.u32(6);
        place.push_back(coordinates[i].with(Op::SMin, end - 1).with(Op::SMax, 0));
    }
    return b.vector(place);
}

// `given` is the layer and then the coordinates.
Texel find_texel(Builder& b, Descriptors& descriptors, const Image& surface, const SurfaceUse& use,
                 std::span<const Ref> given) {
    if (surface.slot && surface.slot->kind != SlotKind::image) fail("its handle is a texture's, not an image's");
    const std::optional<TexelFormat> stated = surface.slot ? surface.slot->format : std::nullopt;
    ImageType image = type_of(b, surface, use.shape);
    const TexelFormat format = stated.value_or(use.usual);
    if (use.usual.known() && texel_bits(format) != texel_bits(use.usual))
        fail("it moves {} raw bits, and a texel of the image's format has {}", texel_bits(use.usual),
             texel_bits(format));
    if (use.is_atomic && format.bits[1] != 0) fail("Vulkan has atomics only on images of one channel");
    if (stated || use.is_atomic) image.format = format;
    image.number = number_of(format.encoding);
    image.scalar = format.bits[0] == 64 ? Type::b64 : Type::b32;
    if (image.scalar == Type::b64 && !use.is_atomic) fail("an image of 64-bit channels takes atomics only");

    const Ref layer = given[0];
    std::vector<Ref> place(given.begin() + 1, given.begin() + 1 + dimensions(use.shape.dim));
    // A cube's faces, and a volume's slices, are its layers.
    const bool has_depth = image.dim == Dim::cube || image.dim == Dim::d3;
    if (has_depth && layer) place.push_back(layer);
    const Ref coordinates =
        coordinates_for(b, has_depth ? ImageType{Dim::d3} : image, place, has_depth ? Ref{} : layer);
    const Ref descriptor = surface.slot
                               ? descriptors.of_slot(b, *surface.slot, surface.index, image)
                               : descriptors.in_heap(b, ResourceKind::image, texture_index(surface.index), image);
    b.program.resources[b.program[descriptor].imm].coherent |= use.is_coherent;
    return {descriptor, use.clamps ? clamped_to(b, descriptor, image, coordinates) : coordinates, format};
}

using TexelAccess = std::function<Results(Builder& b, const Texel& texel, std::span<const Ref> data)>;

template <class Fields>
RawAccess at_texel(Lifter& l, const Fields& in, Op op, SurfaceUse use, const std::array<Ref, 4>& data,
                   TexelAccess access) {
    static constexpr std::array dims{Dim::d1, Dim::buffer, Dim::d1, Dim::d2, Dim::d2, Dim::d3};
    use.shape = {dims[static_cast<size_t>(in.mode.shape)],
                 in.mode.shape == SurfaceShape::d1_array || in.mode.shape == SurfaceShape::d2_array};
    use.clamps = in.clamps;
    const uint32_t count = dimensions(use.shape.dim);
    const bool is_bound = in.handle.kind == Input::Kind::immediate;
    // The handle, the layer, three coordinates and the data.
    std::array<Value, 9> operands{
        image_handle(l, {HandleUse::surface, use.shape}, is_bound ? Ref{} : l.bits(in.handle), in.handle.value)};
    for (uint32_t i = 0; i < count; ++i) operands[2 + i] = l.get(in.coordinates + i);
    if (use.shape.arrayed) operands[1] = l.get(in.coordinates + count) & 0xffff;
    if (in.mode.by_bytes) operands[2] = l.b.ref(operands[2]).sar(std::countr_zero(texel_bits(use.usual) / 8));
    std::ranges::copy(data, operands.begin() + 5);
    return {
        l.b, op, operands,
        [use, access = std::move(access), &l](Builder& b, std::span<const Bound> bound, std::span<const Ref> given) {
            return access(b, find_texel(b, l.descriptors, l.banks.image_of(b, bound[0]), use, given), given.subspan(4));
        }};
}

template <class Fields>
RawAccess image_atomic(Lifter& l, const Fields& in) {
    const uint32_t first = in.data.value;
    const AtomicOperands registers =
        in.name == AtomicName::cas ? AtomicOperands{first + (is_wide(in.type) ? 2 : 1), first} : AtomicOperands{first};
    const auto [value, comparand] = atomic_operands(l, in.name, in.type, registers);
    const bool has_sign = in.type == AtomicType::s32 || in.type == AtomicType::s64;
    const TexelFormat usual{{static_cast<uint8_t>(is_wide(in.type) ? 64 : 32)},
                            has_sign ? ir::Encoding::sint : ir::Encoding::uint};
    return at_texel(l, in, Op::RawWrite, {.usual = usual, .is_atomic = true}, {value, comparand},
                    [name = in.name, given = in.type](Builder& b, const Texel& texel, std::span<const Ref> data) {
                        using enum AtomicType;
                        const bool is_signed = texel.format.encoding == ir::Encoding::sint;
                        const AtomicType type = given == sd32   ? (is_signed ? s32 : u32)
                                                : given == sd64 ? (is_signed ? s64 : u64)
                                                                : given;
                        const Atomic how = atomic_of(b, name, type);
                        if (texel.format.encoding == ir::Encoding::floating && how.op != AtomicOp::exchange)
                            fail("Vulkan's images of floats take no atomic but exchange");
                        return words_of(b.emit(Op::ImageAtomic, data[0].type(),
                                               {texel.image, texel.coordinates, {}, data[0], data[1]},
                                               static_cast<uint32_t>(how.op), how.flags));
                    });
}

}  // namespace

void lift(Lifter& l, const op::SULD& in) {
    const bool is_raw = in.mode.is_raw;
    const RawAccess access = at_texel(
        l, in, Op::RawRead, {.usual = is_raw ? raw_format(in.moved) : TexelFormat{}, .is_coherent = in.is_coherent}, {},
        [is_raw, asks = in.fault != pt](Builder& b, const Texel& texel, std::span<const Ref>) {
            const ImageAccess place{.image = texel.image, .coordinates = texel.coordinates};
            const Ref channels = ir::fetch(b, place);
            const Ref is_absent = asks ? ~b(Op::Resident, {ir::fetch(b, place, flag::residency)}) : Ref{};
            std::array parts{channels[0], channels[1], channels[2], channels[3]};
            if (is_raw) parts = encode_texel(texel.format, parts);
            return Results{{parts[0], parts[1], parts[2], parts[3], is_absent}};
        });
    if (in.fault != pt) l.set_predicate(in.fault, access.result(fault_result, Type::b1));
    is_raw ? set_loaded(l, in.to, in.moved, results_of(access, in.moved.words()))
           : set_channels(l, in.to.reg, in.channels, access);
}

void lift(Lifter& l, const op::SUST& in) {
    const bool is_raw = in.mode.is_raw;
    std::array<Ref, 4> data;
    for (uint32_t i = 0, number = in.data.value; i < 4; ++i) data[i] = in.channels >> i & 1 ? l.get(number++) : l.zero;
    at_texel(l, in, Op::RawWrite,
             {.usual = is_raw ? raw_format(in.moved) : TexelFormat{}, .is_coherent = in.is_coherent}, data,
             [is_raw](Builder& b, const Texel& texel, std::span<const Ref> given) {
                 std::array parts{given[0], given[1], given[2], given[3]};
                 if (is_raw) parts = decode_texel(texel.format, parts);
                 b.emit(Op::ImageWrite, Type::none,
                        {texel.image, texel.coordinates, {}, b.vector({parts[0], parts[1], parts[2], parts[3]})});
                 return Results{};
             });
}

void lift(Lifter& l, const op::SURED& in) { image_atomic(l, in); }

void lift(Lifter& l, const op::SUATOM& in) {
    if (in.fault != pt) l.refuse("Vulkan's atomics do not report residency");
    set_loaded(l, in.to, size_of(in.type), results_of(image_atomic(l, in), size_of(in.type).words()));
}

}  // namespace dragoman::maxwell
