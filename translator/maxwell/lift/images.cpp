#include "maxwell/lift/images.hpp"

#include "lower/formats.hpp"
#include "lower/images.hpp"

namespace dragoman::maxwell {

using namespace ir;

Ref image_handle(Lifter& l, HandleUse use, Ref given, uint32_t word) {
    // It names the slot even where the state also has constants for that word.
    const Value handle = given ? given : l.b.emit(Op::TableWord, Type::b32, {l.b.u32(4 * word)}, l.shader.texture_bank);
    return raw_handle(l.b, use.encoded(), {&handle, 1});
}

ImageType type_of(const Builder& b, const Image& image, std::optional<ImageType> used) {
    const std::optional<ImageType> stated = image.slot ? image.slot->shape : std::nullopt;
    ImageType type = stated ? *stated : used ? *used : image.first_shape.value_or(ImageType{});
    type.multisampled = (used ? used : image.first_shape).value_or(ImageType{}).multisampled;
    if (type.multisampled && type.dim != Dim::d2) fail_at(b.origin, "only a 2D texture has samples");
    if (type.dim == Dim::d3 && type.arrayed) fail_at(b.origin, "Vulkan has no arrays of 3D textures");
    type.number = image.slot && image.slot->format ? number_of(image.slot->format->encoding) : Number::floating;
    return type;
}

Ref coordinates_for(Builder& b, const ImageType& image, std::span<const Ref> given, Ref layer) {
    std::array<Value, 4> parts;
    parts.fill(b.u32(0));
    const unsigned count = dimensions(image.dim);
    std::copy_n(given.begin(), std::min<size_t>(count, given.size()), parts.begin());
    if (layer) parts[count] = layer;
    return b.vector(std::span(parts).first(count + (image.arrayed ? 1 : 0)));
}

void set_channels(Lifter& l, uint32_t first, uint32_t channels, const RawAccess& access) {
    for (uint32_t i = 0; i < 4; ++i)
        if (channels >> i & 1) l.set(first++, access.result(i));
}

}  // namespace dragoman::maxwell
