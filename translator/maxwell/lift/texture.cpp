// Texture instructions. Their operands come in this order, each only if the instruction has it:
//   first registers:   layer, coordinates            TXD: handle, coordinates, layer and offsets
//   second registers:  handle, level or bias, offsets, reference or sample        TXD: the gradients
#include <algorithm>

#include "lower/floats.hpp"
#include "maxwell/lift/coordinates.hpp"
#include "maxwell/lift/images.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// What one instruction asks of a texture.
struct Lookup {
    enum Job : uint8_t { sample, gradients, fetch, gather, level };

    Job job;
    TextureMode mode;
    TextureOperands operands;
    bool is_bindless = false;
    uint32_t component = 0;

    ImageType shape() const {
        const auto code = static_cast<size_t>(operands.shape);
        return {std::array{Dim::d1, Dim::d2, Dim::d3, Dim::cube}[code / 2], code % 2 == 1, mode.multisampled};
    }
};

// Where its values stand among the operands of the raw access.
namespace at {
enum : size_t { layer, coordinates, offset_words = 4, reference = 6, lod, bias, dx, dy, min_lod, sample, count };
}
using Values = std::array<Ref, at::count>;

// Takes registers off the front of a list of their numbers.
struct RegisterRun {
    Lifter& l;
    std::span<const uint32_t> numbers;

    Ref next() {
        const Ref value = l.get(numbers[0]);
        numbers = numbers.subspan(1);
        return value;
    }
};

Values read_values(Lifter& l, const Lookup& lookup, RegisterRun first, RegisterRun second) {
    Builder& b = l.b;
    const TextureMode& mode = lookup.mode;
    const ImageType shape = lookup.shape();
    const unsigned count = dimensions(shape.dim);
    const bool has_gradients = lookup.job == Lookup::gradients;
    const bool clamps_level = mode.clamps && lookup.job != Lookup::fetch;
    Values values;
    Ref extra = !has_gradients && (shape.arrayed || clamps_level) ? first.next() : Ref{};
    for (unsigned i = 0; i < count; ++i) values[at::coordinates + i] = first.next();
    if (has_gradients) {
        if (shape.arrayed || mode.offset_words || clamps_level) extra = first.next();
        if (mode.offset_words) values[at::offset_words] = extra >> (clamps_level ? 12 : 16);
        std::array<std::array<Value, 3>, 2> slopes;
        for (unsigned i = 0; i < 2 * count; ++i) slopes[i % 2][i / 2] = second.next();
        values[at::dx] = b.vector(std::span(slopes[0]).first(count));
        values[at::dy] = b.vector(std::span(slopes[1]).first(count));
    } else {
        if (mode.level == Level::biased) values[at::bias] = second.next();
        if (mode.level == Level::given) values[at::lod] = second.next();
        // Without derivatives the first level is read, whatever the bias.
        if (l.shader.stage != Stage::fragment) values[at::bias] = {};
        for (uint32_t i = 0; i < mode.offset_words; ++i) values[at::offset_words + i] = second.next();
        if (mode.compares) values[at::reference] = second.next();
        if (shape.multisampled) values[at::sample] = second.next();
    }
    if (mode.level == Level::first) values[at::lod] = l.zero;
    if (shape.arrayed) values[at::layer] = extra & (has_gradients && clamps_level ? 0xfff : 0xffff);
    // In 256ths of a level.
    if (clamps_level)
        values[at::min_lod] = b(Op::FMul, {b(Op::UToF, {extra.field(has_gradients ? 20 : 16, 12)}), b.f32(1.0F / 256)});
    return values;
}

// One lookup in one texture.
class Texturing {
public:
    Texturing(Builder& builder, const Lookup& asked, std::span<const Ref> given)
        : b(builder), lookup(asked), values(given), count(dimensions(asked.shape().dim)) {
        std::copy_n(&values[at::coordinates], count, own_coordinates.begin());
        access = {.reference = values[at::reference],
                  .lod = values[at::lod],
                  .bias = values[at::bias],
                  .dx = values[at::dx],
                  .dy = values[at::dy],
                  .min_lod = values[at::min_lod],
                  .sample = values[at::sample]};
    }

    Results run(Descriptors& descriptors, Slots& slots, const Image& texture) {
        if (texture.slot && texture.slot->kind != SlotKind::texture) fail("its handle is an image's, not a texture's");
        image = type_of(b, texture, lookup.shape());
        // Array or not makes no difference to the sampler, but it gives zeros for another dimension than the texture's.
        if (!by_texel() && lookup.shape().dim != (image.dim == Dim::buffer ? Dim::d1 : image.dim)) return zeros();
        check_type();
        if (texture.slot) {
            access.image = descriptors.of_slot(b, *texture.slot, texture.index, image);
        } else {
            access.image = descriptors.in_heap(b, ResourceKind::texture, texture_index(texture.index), image);
            if (!by_texel())
                access.sampler = descriptors.in_heap(b, ResourceKind::sampler, sampler_index(texture.index));
        }
        const bool counts_texels =
            !by_texel() && texture.slot && !texture.slot->is_normalized && image.dim != Dim::cube;
        if (lookup.job == Lookup::gather) {
            centre_footprint(b, access.image, coordinates(), counts_texels);
        } else if (counts_texels) {
            normalize(b, access, coordinates());
        }
        if (lookup.job == Lookup::level) return levels();
        const bool is_one_comparison = lookup.mode.compares && lookup.job != Lookup::gather;
        return is_one_comparison ? swizzled(texels(), slots, texture) : texels();
    }

private:
    bool by_texel() const { return lookup.job == Lookup::fetch; }
    std::span<Ref> coordinates() { return {own_coordinates.data(), count}; }
    Results zeros() const { return {{b.u32(0), b.u32(0), b.u32(0), b.u32(0), b.boolean(false)}}; }

    void check_type() const {
        if (by_texel() ? image.dim == Dim::cube : image.dim == Dim::buffer)
            fail("a texture of this type cannot be read in this way");
        if (lookup.job == Lookup::gather && image.dim != Dim::d2 && image.dim != Dim::cube)
            fail("only 2D and cube textures can be gathered");
        if (lookup.mode.compares && (image.dim == Dim::d3 || image.number != Number::floating))
            fail("this texture cannot be compared with");
    }

    // Unclamped and then clamped, in 256ths.
    Results levels() {
        const Ref both = b.emit(Op::ImageLod, vector_of(Type::b32, 2),
                                {access.image, access.sampler, coordinates_for(b, {image.dim}, coordinates(), {})});
        const auto fixed = [&](Ref level) {
            const Ref whole = to_integer(b(Op::FMul, {level, b.f32(256)}), Type::b32, true);
            return whole.with(Op::SMin, 0x7fff).with(Op::SMax, -0x8000);
        };
        return {{fixed(both[1]), fixed(both[0])}};
    }

    // Gathers have a byte for each offset, the others four bits.
    Value offset_from(Ref word, uint32_t first) const {
        if (image.dim == Dim::cube) return {};
        const bool is_wide = lookup.job == Lookup::gather;
        std::array<Ref, 3> parts;
        for (uint32_t i = 0; i < count; ++i)
            parts[i] = word.field(first + i * (is_wide ? 8 : 4), is_wide ? 6 : 4, true);
        return coordinates_for(b, {image.dim}, std::span(parts).first(count), {});
    }

    void clamp_to_edge() {
        const Ref size = image_size(b, access.image, access.lod);
        for (unsigned i = 0; i < std::min(count, dimensions(image.dim)); ++i) {
            Ref& coordinate = own_coordinates[i];
            const Ref moved = access.offset ? coordinate + b.ref(access.offset)[i] : coordinate;
            coordinate = moved.with(Op::SMin, size[i] - 1).with(Op::SMax, 0);
        }
        access.offset = {};
    }

    Ref read(Flags flags) {
        if (lookup.job == Lookup::gather) return ir::gather(b, access, lookup.component, flags);
        return by_texel() ? ir::fetch(b, access, flags)
                          : ir::sample(b, access, b.program.stage == Stage::fragment, flags);
    }

    Results texels() {
        if (lookup.mode.offset_words == 1) access.offset = offset_from(values[at::offset_words], 0);
        if (by_texel() && lookup.mode.clamps) clamp_to_edge();
        const Ref layer = values[at::layer];
        access.coordinates =
            coordinates_for(b, image, coordinates(), layer && !by_texel() ? b(Op::UToF, {layer}) : layer);
        // With an offset for each, every texel is the one at the origin of its own footprint, which is the last.
        const bool has_four_offsets = lookup.mode.offset_words == 2;
        Results words = zeros();
        Ref texel;
        for (uint32_t i = 0; i < 4; ++i) {
            if (has_four_offsets) access.offset = offset_from(values[at::offset_words + i / 2], 16 * (i % 2));
            if (i == 0 || has_four_offsets) {
                texel = read(0);
                if (lookup.operands.fault != pt)
                    words[fault_result] = words[fault_result] | ~b(Op::Resident, {read(flag::residency)});
            }
            words[i] = texel[has_four_offsets ? 3 : i];
        }
        return words;
    }

    // The host gives a comparison's result alone, and the guest in the channels that the texture's swizzle names.
    Results swizzled(Results words, Slots& slots, const Image& texture) const {
        const std::array<Ref, 3> sources{words[0], b.f32(0), b.f32(1)};
        const ComparedChannels first = texture.slot ? slots.compared_channels(*texture.slot, 0) : usual_comparison;
        for (uint32_t i = 0; i < 4; ++i) words[i] = sources[static_cast<size_t>(first[i])];
        for (uint32_t element = 1; texture.slot && element < texture.slot->count; ++element) {
            const ComparedChannels own = slots.compared_channels(*texture.slot, element);
            for (uint32_t i = 0; i < 4; ++i)
                if (own[i] != first[i])
                    words[i] = texture.index.eq(element).select(sources[static_cast<size_t>(own[i])], words[i]);
        }
        return words;
    }

    Builder& b;
    const Lookup& lookup;
    std::span<const Ref> values;
    unsigned count;  // of the instruction's coordinates
    std::array<Ref, 3> own_coordinates;
    ImageType image;
    ImageAccess access;
};

RawAccess look_up(Lifter& l, const Lookup& lookup, RegisterRun first, RegisterRun second) {
    const Ref given = lookup.is_bindless ? (lookup.job == Lookup::gradients ? first : second).next() : Ref{};
    const HandleUse use{lookup.job == Lookup::fetch ? HandleUse::fetched : HandleUse::sampled, lookup.shape()};
    std::array<Value, 1 + at::count> operands{image_handle(l, use, given, lookup.operands.handle_word)};
    std::ranges::copy(read_values(l, lookup, first, second), operands.begin() + 1);
    return {l.b, Op::RawRead, operands,
            [lookup, &l](Builder& b, std::span<const Bound> bound, std::span<const Ref> values) {
                return Texturing(b, lookup, values).run(l.descriptors, l.banks.slots(), l.banks.image_of(b, bound[0]));
            }};
}

void lift_long(Lifter& l, const Lookup& lookup) {
    const TextureOperands& in = lookup.operands;
    std::array<std::array<uint32_t, 8>, 2> numbers{};
    for (uint32_t i = 0; i < 8; ++i) {
        numbers[0][i] = in.first + i;
        numbers[1][i] = in.second + i;
    }
    const RawAccess access = look_up(l, lookup, {l, numbers[0]}, {l, numbers[1]});
    set_channels(l, in.to, in.channels, access);
    if (in.fault != pt) l.set_predicate(in.fault, access.result(fault_result, Type::b1));
}

// The short forms spread up to four operands over two pairs of registers, and the results likewise.
void lift_short(Lifter& l, const Lookup& lookup, bool gives_halves) {
    const TextureOperands& in = lookup.operands;
    const TextureMode& mode = lookup.mode;
    const ImageType shape = lookup.shape();
    const uint32_t leading = dimensions(shape.dim) + shape.arrayed;
    const uint32_t count =
        leading + (mode.level == Level::given) + mode.offset_words + mode.compares + mode.multisampled;
    const bool starts_alone = count <= 2 || (lookup.job == Lookup::fetch && shape.arrayed);
    const auto numbers = starts_alone ? std::array{in.first, in.second, in.second + 1, rz}
                                      : std::array{in.first, in.first + 1, in.second, in.second + 1};
    const RawAccess access = look_up(l, lookup, {l, numbers}, {l, std::span(numbers).subspan(leading)});

    std::array<Ref, 4> results{l.zero, l.zero, l.zero, l.zero};
    uint32_t taken = 0;
    for (uint32_t i = 0; i < 4; ++i)
        if (in.channels >> i & 1) results[taken++] = access.result(i);
    for (uint32_t i = 0; i < taken; i += gives_halves ? 2 : 1) {
        const uint32_t pair = i < 2 ? in.to : in.to_second;
        gives_halves ? l.set(pair, packed_halves(results[i], results[i + 1])) : l.set(pair + i % 2, results[i]);
    }
}

// Width, height, depth or layers, and levels.
Results measure(Builder& b, Ref descriptor, Ref wanted_level) {
    const Resource& resource = b.program.resource_of(descriptor);
    const ImageType image = resource.image;
    const bool is_storage = resource.kind == ResourceKind::image;
    const bool has_levels = !is_storage && image.dim != Dim::buffer && !image.multisampled;
    const Ref levels = has_levels ? b.emit(Op::ImageLevels, Type::b32, {descriptor}) : b.u32(1);
    const Ref level = has_levels ? wanted_level : b.u32(0);
    // A side that the texture lacks is 0, and so are all sides past its last level.
    const Ref exists = level.constant() == 0 ? b.boolean(true) : level.ult(levels);
    const Ref size = image_size(b, descriptor, exists.select(level, 0));
    Results words{{b.u32(0), b.u32(0), b.u32(0), levels}};
    for (unsigned i = 0; i < components(size.type()); ++i) words[i] = exists.select(size[i], 0);
    // To the guest, a cube that is stored to is an array of faces.
    if (is_storage && image.dim == Dim::cube) words[2] = image.arrayed ? words[2] * 6 : b.u32(6);
    return words;
}

}  // namespace

void lift(Lifter& l, const op::TEX& in) {
    const TextureMode mode{
        .level = in.lod, .offset_words = in.has_offset, .compares = in.compares, .clamps = in.clamps};
    lift_long(l, {Lookup::sample, mode, in.operands, in.is_bindless});
}

void lift(Lifter& l, const op::TEXS& in) {
    lift_short(l, {Lookup::sample, in.kind.mode, in.operands}, !in.gives_floats);
}

void lift(Lifter& l, const op::TLD& in) {
    const TextureMode mode{.level = in.has_level ? Level::given : Level::first,
                           .offset_words = in.has_offset,
                           .multisampled = in.multisampled,
                           .clamps = in.clamps};
    lift_long(l, {Lookup::fetch, mode, in.operands, in.is_bindless});
}

void lift(Lifter& l, const op::TLDS& in) {
    lift_short(l, {Lookup::fetch, in.kind.mode, in.operands}, !in.gives_floats);
}

void lift(Lifter& l, const op::TLD4& in) {
    const TextureMode mode{.offset_words = in.offset_words, .compares = in.compares};
    lift_long(l, {Lookup::gather, mode, in.operands, in.is_bindless, in.channel});
}

void lift(Lifter& l, const op::TLD4S& in) {
    const TextureMode mode{.offset_words = in.has_offset, .compares = in.compares};
    lift_short(l, {Lookup::gather, mode, in.operands, false, in.channel}, in.gives_halves);
}

void lift(Lifter& l, const op::TXD& in) {
    lift_long(l,
              {Lookup::gradients, {.offset_words = in.has_offset, .clamps = in.clamps}, in.operands, in.is_bindless});
}

void lift(Lifter& l, const op::TMML& in) {
    l.require_stage(l.shader.stage == Stage::fragment);
    if (in.operands.channels > 3) l.refuse("Vulkan gives no axis or degree of anisotropy");
    lift_long(l, {Lookup::level, {}, in.operands, in.is_bindless});
}

void lift(Lifter& l, const op::TXQ& in) {
    constexpr uint32_t samples_channel = 4;
    const bool of_samples = in.query == op::TXQ::of_type && in.channels == samples_channel;
    if (in.query != op::TXQ::of_size && !of_samples) l.refuse("Vulkan shows a texture's size, levels and samples only");
    const Ref given = in.is_bindless ? l.get(in.first) : Ref{};
    const Ref handle = image_handle(l, {HandleUse::queried}, given, in.handle);
    const RawAccess access(
        l.b, Op::RawRead,
        std::array<Value, 2>{handle, of_samples ? l.zero : l.get(in.first + (in.is_bindless ? 1 : 0))},
        [of_samples, &l](Builder& b, std::span<const Bound> bound, std::span<const Ref> level) -> Results {
            const Image image = l.banks.image_of(b, bound[0]);
            ImageType type = type_of(b, image, {});
            type.multisampled |= of_samples;
            if (type.multisampled && type.dim != Dim::d2) fail("only a 2D texture has samples");
            if (image.slot && image.slot->kind == SlotKind::image)
                type.format = image.slot->format.value_or(TexelFormat{});
            const Ref descriptor =
                image.slot ? l.descriptors.of_slot(b, *image.slot, image.index, type)
                           : l.descriptors.in_heap(b, ResourceKind::texture, texture_index(image.index), type);
            if (!of_samples) return measure(b, descriptor, level[0]);
            return {{b.u32(0), b.u32(0), b.emit(Op::ImageSamples, Type::b32, {descriptor})}};
        });
    set_channels(l, in.to, in.channels, access);
}

}  // namespace dragoman::maxwell
