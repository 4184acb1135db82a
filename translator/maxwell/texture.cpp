// Texture instructions. Their operands come in this order, each only if the instruction has it:
//   first registers:   layer, coordinates            TXD: handle, coordinates, layer and offsets
//   second registers:  handle, level or bias, offsets, reference or sample        TXD: the gradients
#include <algorithm>

#include "lower/floats.hpp"
#include "lower/formats.hpp"
#include "maxwell/coordinates.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {

enum class Job : uint8_t { sample, gradients, fetch, gather, level };

namespace {

using namespace ir;

enum Level : uint32_t { automatic, first_level, biased, given };

// By an instruction's three bits.
ImageType shape_from(uint32_t code) {
    return {.dim = std::array{Dim::d1, Dim::d2, Dim::d3, Dim::cube}[code / 2], .arrayed = code % 2 == 1};
}

std::array<uint32_t, 8> run_from(uint32_t first) {
    std::array<uint32_t, 8> numbers{};
    for (uint32_t i = 0; i < numbers.size(); ++i) numbers[i] = first + i;
    return numbers;
}

// The channels of TEXS and TLDS, with one destination and with two.
constexpr std::array<uint32_t, 8> narrow_masks{1, 2, 4, 8, 3, 9, 10, 12};
constexpr std::array<uint32_t, 5> wide_masks{7, 11, 13, 14, 15};

}  // namespace

struct Lifter::Texturing {
    Job job;
    ImageType shape;
    uint32_t level = automatic;
    uint32_t offsets = 0;  // words of them
    bool compares = false;
    bool clamps = false;  // the level; for a fetch, the coordinates
    uint32_t component = 0;
    bool is_bindless = false;
    bool asks_residency = false;

    Ref handle;
    Ref layer;
    std::array<Ref, 3> coordinates;  // as many as the shape has
    std::array<Ref, 2> offset_words;
    ImageAccess access;
};

// The state's word comes first, then that of the first instruction that has one.
ImageType Lifter::shape_of(Slot& slot, std::optional<ImageType> used) {
    if (used && (!slot.shape || (used->multisampled && !slot.shape->multisampled))) {
        const ImageType guessed = slot.shape.value_or(ImageType{});
        if (!slot.shape) slot.shape = used;
        slot.shape->multisampled = used->multisampled;
        is_outdated |= *slot.shape != guessed && std::ranges::find(guessed_shapes, &slot) != guessed_shapes.end();
    }
    if (!used) guessed_shapes.push_back(&slot);
    ImageType shape = used && !slot.has_fixed_shape ? *used : slot.shape.value_or(ImageType{});
    if (used) shape.multisampled = used->multisampled;
    if (shape.multisampled && shape.dim != Dim::d2) refuse("only a 2D texture has samples");
    if (shape.dim == Dim::d3 && shape.arrayed) refuse("Vulkan has no arrays of 3D textures");
    shape.number = slot.format ? number_of(slot.format->encoding) : Number::floating;
    return shape;
}

// As many as the image has. Those that the instruction lacks are 0.
Ref Lifter::coordinates_for(const ImageType& image, std::span<const Ref> given, Ref layer) {
    std::array<Value, 4> parts{zero, zero, zero, zero};
    const unsigned count = dimensions(image.dim);
    std::copy_n(given.begin(), std::min<size_t>(count, given.size()), parts.begin());
    if (layer) parts[count] = layer;
    return b.vector(std::span(parts).first(count + (image.arrayed ? 1 : 0)));
}

void Lifter::read_operands(Texturing& job, std::span<const uint32_t> first, std::span<const uint32_t> second) {
    const auto next = [&](std::span<const uint32_t>& from) {
        const Ref value = get(from[0]);
        from = from.subspan(1);
        return value;
    };
    const unsigned count = dimensions(job.shape.dim);
    const bool has_gradients = job.job == Job::gradients;
    const bool clamps_level = job.clamps && job.job != Job::fetch;
    if (job.is_bindless) job.handle = next(has_gradients ? first : second);
    Ref extra = !has_gradients && (job.shape.arrayed || clamps_level) ? next(first) : Ref{};
    for (unsigned i = 0; i < count; ++i) job.coordinates[i] = next(first);
    if (has_gradients) {
        if (job.shape.arrayed || job.offsets || clamps_level) extra = next(first);
        if (job.offsets) job.offset_words[0] = extra >> (clamps_level ? 12 : 16);
        std::array<std::array<Value, 3>, 2> slopes;
        for (unsigned i = 0; i < 2 * count; ++i) slopes[i % 2][i / 2] = next(second);
        job.access.dx = b.vector(std::span(slopes[0]).first(count));
        job.access.dy = b.vector(std::span(slopes[1]).first(count));
    } else {
        if (job.level >= biased) (job.level == biased ? job.access.bias : job.access.lod) = next(second);
        // Without derivatives the first level is read, whatever the bias.
        if (shader.stage != Stage::fragment) job.access.bias = {};
        for (uint32_t i = 0; i < job.offsets; ++i) job.offset_words[i] = next(second);
        if (job.compares) job.access.reference = next(second);
        if (job.shape.multisampled) job.access.sample = next(second);
    }
    if (job.level == first_level) job.access.lod = zero;
    if (job.shape.arrayed) job.layer = extra & (has_gradients && clamps_level ? 0xfff : 0xffff);
    // In 256ths of a level.
    if (clamps_level)
        job.access.min_lod = b(Op::FMul, {b(Op::UToF, {extra.field(has_gradients ? 20 : 16, 12)}), b.f32(1.0F / 256)});
}

// The four channels, and whether a texel was not resident.
Lifter::Words Lifter::texture_from(const Texturing& job, const Candidate& candidate) {
    if (candidate.slot->kind != SlotKind::texture) refuse("its handle is an image's, not a texture's");
    const ImageType image = shape_of(*candidate.slot, job.shape);
    const bool by_texel = job.job == Job::fetch;
    // Array or not makes no difference to the sampler, but it gives zeros for another dimension than the texture's.
    if (!by_texel && job.shape.dim != (image.dim == Dim::buffer ? Dim::d1 : image.dim))
        return {zero, zero, zero, zero, b.boolean(false)};
    if (by_texel ? image.dim == Dim::cube : image.dim == Dim::buffer)
        refuse("a texture of this type cannot be read in this way");
    if (job.job == Job::gather && image.dim != Dim::d2 && image.dim != Dim::cube)
        refuse("only 2D and cube textures can be gathered");
    if (job.compares && (image.dim == Dim::d3 || image.number != Number::floating))
        refuse("this texture cannot be compared with");
    ImageAccess access = job.access;
    access.image = descriptor_of(*candidate.slot, candidate.index, image);
    const unsigned count = dimensions(job.shape.dim);
    std::array<Ref, 3> own = job.coordinates;
    const std::span<Ref> coordinates(own.data(), count);
    const ImageType flat{.dim = image.dim};
    const bool counts_texels = !by_texel && !candidate.slot->is_normalized && image.dim != Dim::cube;
    if (job.job == Job::gather) {
        centre_footprint(b, access.image, coordinates, counts_texels);
    } else if (counts_texels) {
        normalize(b, access, coordinates);
    }
    if (job.job == Job::level) {
        const Ref levels =
            b.emit(Op::ImageLod, vector_of(Type::b32, 2), {access.image, {}, coordinates_for(flat, coordinates, {})});
        const auto fixed = [&](Ref level) {
            return to_integer(b(Op::FMul, {level, b.f32(256)}), Type::b32, true)
                .with(Op::SMin, 0x7fff)
                .with(Op::SMax, -0x8000);
        };
        return {fixed(levels[1]), fixed(levels[0]), zero, zero};
    }
    // Gathers have a byte for each offset, the others four bits.
    const auto offset_from = [&](Ref word, uint32_t first) -> Value {
        if (image.dim == Dim::cube) return {};
        const bool is_wide = job.job == Job::gather;
        std::array<Ref, 3> parts;
        for (uint32_t i = 0; i < count; ++i)
            parts[i] = word.field(first + i * (is_wide ? 8 : 4), is_wide ? 6 : 4, true);
        return coordinates_for(flat, std::span(parts).first(count), {});
    };
    if (job.offsets == 1) access.offset = offset_from(job.offset_words[0], 0);
    if (by_texel && job.clamps) {
        const Ref size = image_size(b, access.image, access.lod);
        for (unsigned i = 0; i < std::min<size_t>(coordinates.size(), dimensions(image.dim)); ++i) {
            const Ref moved = access.offset ? coordinates[i] + b.ref(access.offset)[i] : coordinates[i];
            coordinates[i] = moved.with(Op::SMin, size[i] - 1).with(Op::SMax, 0);
        }
        access.offset = {};
    }
    access.coordinates =
        coordinates_for(image, coordinates, job.layer && !by_texel ? b(Op::UToF, {job.layer}) : job.layer);

    const auto read = [&](Flags flags) {
        if (job.job == Job::gather) return ir::gather(b, access, job.component, flags);
        return by_texel ? ir::fetch(b, access, flags) : ir::sample(b, access, shader.stage == Stage::fragment, flags);
    };
    Words words{zero, zero, zero, zero, b.boolean(false)};
    Ref texel;
    for (uint32_t i = 0; i < 4; ++i) {
        // With an offset for each, every texel is the one at the origin of its own footprint, which is the last.
        if (job.offsets == 2) access.offset = offset_from(job.offset_words[i / 2], 16 * (i % 2));
        if (i == 0 || job.offsets == 2) {
            texel = read(0);
            if (job.asks_residency) words[4] = words[4] | ~b(Op::Resident, {read(flag::residency)});
        }
        words[i] = texel[job.offsets == 2 ? 3 : i];
    }
    if (job.compares && job.job != Job::gather) words[3] = b.f32(1);
    return words;
}

Lifter::Words Lifter::texture(const Texturing& job) {
    return for_each(images_named(job.handle, bits(36, 13)),
                    [&](const Candidate& one) { return texture_from(job, one); });
}

void Lifter::masked_result(const Words& words) {
    uint32_t number = bits(0, 8);
    for (uint32_t i = 0; i < 4; ++i)
        if (bit(31 + i)) put(number++, words[i]);
}

void Lifter::texture_long(Texturing job, bool is_bindless) {
    job.is_bindless = is_bindless;
    job.asks_residency = job.job != Job::level && bits(51, 3) != pt;
    read_operands(job, run_from(bits(8, 8)), run_from(bits(20, 8)));
    const Words words = texture(job);
    masked_result(words);
    if (job.asks_residency) set_predicate(51, words[4]);
}

// The short forms spread up to four operands over two pairs of registers, and the results likewise.
void Lifter::texture_short(Texturing job, bool packs) {
    const uint32_t leading = dimensions(job.shape.dim) + job.shape.arrayed;
    const uint32_t count = leading + (job.level >= biased) + job.offsets + job.compares + job.shape.multisampled;
    const bool starts_alone = count <= 2 || (job.job == Job::fetch && job.shape.arrayed);
    const uint32_t first = bits(8, 8);
    const uint32_t second = bits(20, 8);
    const auto numbers =
        starts_alone ? std::array{first, second, second + 1, rz} : std::array{first, first + 1, second, second + 1};
    read_operands(job, numbers, std::span(numbers).subspan(leading));
    const Words words = texture(job);

    const uint32_t mask = job.job == Job::gather ? 15
                          : bits(28, 8) == rz    ? narrow_masks[bits(50, 3)]
                                                 : wide_masks[bits(50, 3)];
    std::array<Ref, 4> results{zero, zero, zero, zero};
    uint32_t taken = 0;
    for (uint32_t i = 0; i < 4; ++i)
        if (mask >> i & 1) results[taken++] = words[i];
    for (uint32_t i = 0; i < taken; i += packs ? 2 : 1) {
        const uint32_t pair = bits(i < 2 ? 0 : 28, 8);
        if (!packs) put(pair + i % 2, results[i]);
        if (packs) put(pair, packed_halves(results[i], results[i + 1]));
    }
}

void Lifter::sample() {
    const bool is_bindless = at.opcode == Opcode::TEX_b;
    // .LBA and .LLA differ from .LB and .LL only in how anisotropy is found.
    texture_long({.job = Job::sample,
                  .shape = shape_from(bits(28, 3)),
                  .level = bits(is_bindless ? 37 : 55, 2),
                  .offsets = bits(is_bindless ? 36 : 54, 1),
                  .compares = bit(50),
                  .clamps = bit(is_bindless ? 40 : 58)},
                 is_bindless);
}

void Lifter::sample_short() {
    const uint32_t form = bits(53, 4);
    const auto among = [&](uint32_t forms) { return (forms >> form & 1) != 0; };
    texture_short({.job = Job::sample,
                   .shape = shape_from(form == 0   ? 0
                                       : form < 7  ? 2
                                       : form < 10 ? 3
                                       : form < 12 ? 4
                                                   : 6),
                   .level = among(0b00'1011'0100'0101)   ? first_level
                            : among(0b10'0000'0010'1000) ? given
                                                         : automatic,
                   .compares = among(0b10'0111'0000)},
                  !bit(59));
}

void Lifter::fetch() {
    Texturing job{.job = Job::fetch,
                  .shape = shape_from(bits(28, 3)),
                  .level = bit(55) ? given : first_level,
                  .offsets = bits(35, 1),
                  .clamps = bit(54)};
    job.shape.multisampled = bit(50);
    texture_long(job, at.opcode == Opcode::TLD_b);
}

void Lifter::fetch_short() {
    const uint32_t form = bits(53, 4);
    Texturing job{.job = Job::fetch,
                  .shape = shape_from(form < 2    ? 0
                                      : form == 7 ? 4
                                      : form == 8 ? 3
                                                  : 2),
                  .level = form == 1 || form == 5 || form == 12 ? given : first_level,
                  .offsets = form == 4 || form == 12};
    job.shape.multisampled = form == 6;
    texture_short(job, !bit(59));
}

void Lifter::gather() {
    const bool is_bindless = at.opcode == Opcode::TLD4_b;
    texture_long({.job = Job::gather,
                  .shape = shape_from(bits(28, 3)),
                  .offsets = bits(is_bindless ? 36 : 54, 2),
                  .compares = bit(50),
                  .component = bits(is_bindless ? 38 : 56, 2)},
                 is_bindless);
}

void Lifter::gather_short() {
    texture_short({.job = Job::gather, .offsets = bits(51, 1), .compares = bit(50), .component = bits(52, 2)}, bit(55));
}

void Lifter::sample_gradients() {
    texture_long({.job = Job::gradients, .shape = shape_from(bits(28, 3)), .offsets = bits(35, 1), .clamps = bit(50)},
                 at.opcode == Opcode::TXD_b);
}

void Lifter::query_level() {
    require_stage(shader.stage == Stage::fragment);
    if (bits(33, 2) != 0) refuse("Vulkan gives no axis or degree of anisotropy");
    texture_long({.job = Job::level, .shape = shape_from(bits(28, 3))}, at.opcode == Opcode::TMML_b);
}

void Lifter::query_texture() {
    constexpr uint32_t of_size = 1;
    constexpr uint32_t of_type = 2;
    const bool is_bindless = at.opcode == Opcode::TXQ_b;
    const uint32_t query = bits(22, 6);
    if (query != of_size && !(query == of_type && bits(31, 4) == 4))
        refuse("Vulkan shows a texture's size, levels and samples only");
    const Ref handle = is_bindless ? reg(8) : Ref{};
    masked_result(for_each(images_named(handle, bits(36, 13)), [&](const Candidate& one) -> Words {
        const ImageType many_samples{.arrayed = one.slot->shape && one.slot->shape->arrayed, .multisampled = true};
        ImageType image = shape_of(*one.slot, query == of_type ? std::optional(many_samples) : std::nullopt);
        const bool is_storage = one.slot->kind == SlotKind::image;
        if (is_storage) image.format = one.slot->format.value_or(TexelFormat{});
        const Ref descriptor = descriptor_of(*one.slot, one.index, image);
        if (query == of_type) return {zero, zero, b.emit(Op::ImageSamples, Type::b32, {descriptor}), zero};
        const bool has_levels = !is_storage && image.dim != Dim::buffer && !image.multisampled;
        const Ref levels = has_levels ? b.emit(Op::ImageLevels, Type::b32, {descriptor}) : b.u32(1);
        const Ref level = has_levels ? get(bits(8, 8) + (is_bindless ? 1 : 0)) : zero;
        // A side that the texture lacks is 0, and so are all sides past its last level.
        const Ref exists = level == zero ? b.boolean(true) : level.ult(levels);
        const Ref size = image_size(b, descriptor, exists.select(level, 0));
        Words words{zero, zero, zero, levels};
        for (unsigned i = 0; i < components(size.type()); ++i) words[i] = exists.select(size[i], 0);
        // To the guest, a cube that is stored to is an array of faces.
        if (is_storage && image.dim == Dim::cube) words[2] = image.arrayed ? words[2] * 6 : b.u32(6);
        return words;
    }));
}

}  // namespace dragoman::maxwell
