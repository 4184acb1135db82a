// Sampling, gathering, loading, storing and measuring textures.
#include <utility>

#include "dxil/lift/lifter.hpp"
#include "lower/images.hpp"
#include "lower/memory.hpp"

namespace dragoman::dxil {
namespace {

// Where the operands that follow the offsets stand, or 0.
struct Layout {
    uint8_t reference = 0;
    uint8_t lod = 0;
    uint8_t bias = 0;
    uint8_t gradients = 0;
    uint8_t min_lod = 0;
};

Layout layout_of(Opcode opcode) {
    switch (opcode) {
        case Opcode::Sample: return {.min_lod = 9};
        case Opcode::SampleBias: return {.bias = 9, .min_lod = 10};
        case Opcode::SampleLevel: return {.lod = 9};
        case Opcode::SampleGrad: return {.gradients = 9, .min_lod = 15};
        case Opcode::SampleCmp: return {.reference = 9, .min_lod = 10};
        case Opcode::SampleCmpLevel: return {.reference = 9, .lod = 10};
        case Opcode::SampleCmpGrad: return {.reference = 9, .gradients = 10, .min_lod = 16};
        case Opcode::SampleCmpBias: return {.reference = 9, .bias = 10, .min_lod = 11};
        default: return {.reference = 9};
    }
}

// Only so many of an offset's bits count.
constexpr unsigned offset_bits = 4;
constexpr unsigned gather_offset_bits = 6;

// Absent if all are zero.
ir::Value offsets(Lifter& l, size_t first, ir::Dim dim, unsigned bits) {
    if (dim == ir::Dim::cube) return {};
    std::array<ir::Value, 3> parts;
    bool any = false;
    for (unsigned i = 0; i < ir::dimensions(dim); ++i) {
        const bool is_zero = !l.given(first + i) || l.word(first + i).constant() == 0;
        parts[i] = is_zero ? l.b.u32(0) : l.word(first + i).field(0, bits, true);
        any |= !is_zero;
    }
    return any ? l.b.vector(std::span(parts).first(ir::dimensions(dim))) : ir::Value{};
}

// The texture, the sampler and the coordinates, which all filtering operations begin with.
ir::ImageAccess filtered(Lifter& l, bool with_layer = true) {
    const Slot texture = l.bindings.handle(0);
    const Slot sampler = l.bindings.handle(1);
    const ResourceType& type = l.bindings.type(texture);
    if (type.kind != ResourceClass::srv || type.shape > Shape::cube_array || is_multisampled(type.shape) ||
        l.bindings.type(sampler).shape != Shape::sampler)
        fail("the operation needs a texture with one sample to a texel, and a sampler");
    ir::ImageAccess access{l.bindings.descriptor(texture, Use::read), l.bindings.descriptor(sampler, Use::read)};
    access.coordinates =
        l.words(2, coordinate_count(type.shape) - (!with_layer && type.shape >= Shape::texture_1d_array));
    return access;
}

// `read(flags)` gives the texel, or the code that says whether it is resident.
template <class Read>
void give_texel(Lifter& l, const Read& read) {
    const Type& type = l.overload();
    std::array<ir::Value, 5> members;
    const Ref texel = read(ir::Flags{});
    for (uint32_t i = 0; i < 4; ++i)
        if (l.wants(i))
            members[i] = l.narrow(ir::scalar_of(texel.type()) == b64 ? texel[i / 2].half(i % 2) : texel[i], type);
    if (l.wants(4)) members[4] = l.b(Op::Resident, {read(ir::flag::residency)}).resize(b32);
    l.give(members);
}

void lift_sample(Lifter& l) {
    ir::Builder& b = l.b;
    ir::ImageAccess access = filtered(l);
    const ir::ImageType image = b.program.resource_of(access.image).image;
    const unsigned dimensions = ir::dimensions(image.dim);
    const Layout at = layout_of(l.opcode);
    access.offset = offsets(l, 6, image.dim, offset_bits);
    if (at.reference && (image.dim == ir::Dim::d3 || image.number != Number::floating))
        fail("a comparison needs a texture of floats that is no volume");
    if (at.reference) access.reference = l.word(at.reference);
    if (at.lod) access.lod = l.word(at.lod);
    if (l.opcode == Opcode::SampleCmpLevelZero) access.lod = b.f32(0);
    if (at.bias) access.bias = l.word(at.bias);
    if (at.min_lod && l.given(at.min_lod) && l.word(at.min_lod).constant() != 0) access.min_lod = l.word(at.min_lod);
    if (at.gradients) {
        access.dx = l.words(at.gradients, dimensions);
        access.dy = l.words(at.gradients + 3U, dimensions);
    } else if (!access.lod && l.entry.kind != ShaderKind::pixel) {
        const ir::Value scale = access.bias ? b(Op::FExp2, {std::exchange(access.bias, {})}) : ir::Value{};
        for (const bool along_y : {false, true}) {
            std::array<ir::Value, 3> parts;
            for (unsigned i = 0; i < dimensions; ++i) {
                parts[i] = derivative(l, l.word(2 + i), along_y, false);
                if (scale) parts[i] = b(Op::FMul, {parts[i], scale}, ir::flag::relaxed);
            }
            (along_y ? access.dy : access.dx) = b.vector(std::span(parts).first(dimensions));
        }
    }
    give_texel(l, [&](ir::Flags flags) { return ir::sample(b, access, true, flags); });
}

void lift_gather(Lifter& l) {
    ir::ImageAccess access = filtered(l);
    const ir::ImageType image = l.b.program.resource_of(access.image).image;
    if (image.dim != ir::Dim::d2 && image.dim != ir::Dim::cube)
        fail("only flat textures and cubes can be gathered from");
    access.offset = offsets(l, 6, image.dim, gather_offset_bits);
    if (l.opcode == Opcode::TextureGatherCmp) {
        if (image.number != Number::floating) fail("a comparison needs a texture of floats");
        access.reference = l.word(9);
    }
    const uint32_t channel = l.opcode == Opcode::TextureGatherRaw ? 0 : l.literal(8, 3);
    if (l.overload().bits != 64)
        return give_texel(l, [&](ir::Flags flags) { return ir::gather(l.b, access, channel, flags); });
    // Raw texels of 64 bits are viewed as two words.
    const std::array halves{ir::gather(l.b, access, 0), ir::gather(l.b, access, 1)};
    std::array<ir::Value, 5> members;
    for (uint32_t i = 0; i < 4; ++i) {
        const Ref low = halves[0][i];
        members[i] = l.b.pack(low, halves[1][i]);
    }
    if (l.wants(4)) members[4] = l.b(Op::Resident, {ir::gather(l.b, access, 0, ir::flag::residency)}).resize(b32);
    l.give(members);
}

void lift_texel_load(Lifter& l) {
    const Slot handle = l.bindings.handle(0);
    const Shape shape = l.bindings.type(handle).shape;
    if (shape == Shape::cube || shape >= Shape::cube_array) fail("the resource is no texture that can be loaded from");
    const unsigned count = coordinate_count(shape);
    std::array<ir::Value, 3> parts;
    for (unsigned i = 0; i < count; ++i) {
        const bool moved = i < count - (shape >= Shape::texture_1d_array) && l.given(5 + i);
        const Ref coordinate = l.word(2 + i);
        parts[i] = moved ? coordinate + l.word(5 + i).field(0, offset_bits, true) : coordinate;
    }
    const Ref coordinates = l.b.vector(std::span(parts).first(count));
    const Ref level = l.given(1) ? l.word(1) : l.b.u32(0);
    is_multisampled(shape) ? load_texel(l, handle, coordinates, {}, level) : load_texel(l, handle, coordinates, level);
}

// A buffer of halves may end in the middle of a word.
Ref size_of_buffer(Lifter& l, const Slot& handle) {
    const Memory memory = l.bindings.memory(handle, Use::measure);
    if (memory.size) return memory.size;
    const bool counts_halves = l.bindings.type(handle).size % 4 != 0;
    return l.b.emit(Op::BufferWords, b32, {memory.descriptor}, counts_halves ? static_cast<uint32_t>(b16) : 0)
           << (counts_halves ? 1 : 2);
}

void lift_dimensions(Lifter& l) {
    ir::Builder& b = l.b;
    const Slot handle = l.bindings.handle(0);
    const ResourceType& type = l.bindings.type(handle);
    const Ref zero = b.u32(0);
    std::array<ir::Value, 4> members{zero, zero, zero, zero};
    if (is_untyped(type.shape)) {
        const Ref bytes = size_of_buffer(l, handle);
        members[0] = type.shape == Shape::raw_buffer ? bytes : divide_unsigned(Op::UDiv, bytes, b.u32(type.size));
        return l.give(members);
    }
    if (const Ref texels = l.bindings.texel_count(handle)) return l.give({texels, zero, zero, zero});
    coordinate_count(type.shape);  // refuses what is no texture or typed buffer
    const Ref image = l.bindings.descriptor(handle, Use::measure);
    const bool has_levels =
        type.kind == ResourceClass::srv && type.shape <= Shape::cube_array && !is_multisampled(type.shape);
    const Ref level = has_levels && l.given(1) ? l.word(1) : zero;
    members[3] = has_levels                    ? b.emit(Op::ImageLevels, b32, {image})
                 : is_multisampled(type.shape) ? b.emit(Op::ImageSamples, b32, {image})
                                               : b.u32(1);
    // A level that does not exist has no size.
    const Ref exists = level == zero ? b.boolean(true) : level.ult(members[3]);
    const Ref size = ir::image_size(b, image, level);
    for (unsigned i = 0; i < ir::components(size.type()); ++i) members[i] = exists.select(size[i], zero);
    l.give(members);
}

void lift_level_of_detail(Lifter& l) {
    const ir::ImageAccess access = filtered(l, false);
    l.b.program.modes.derivative_groups = l.entry.kind != ShaderKind::pixel;
    if (l.entry.kind != ShaderKind::pixel &&
        (l.entry.kind != ShaderKind::compute || l.entry.threads[0] * l.entry.threads[1] * l.entry.threads[2] % 4 != 0))
        fail("Vulkan finds a level of detail only in pixel shaders, and in compute shaders made of whole quads");
    const Ref levels =
        l.b.emit(Op::ImageLod, ir::vector_of(b32, 2), {access.image, access.sampler, access.coordinates});
    l.give(levels[l.literal(5) ? 0 : 1]);
}

}  // namespace

unsigned coordinate_count(Shape shape) {
    constexpr uint8_t counts[] = {0, 1, 2, 2, 3, 3, 2, 3, 3, 4, 1};
    if (shape == Shape::texture_buffer) return 1;
    if (shape > Shape::typed_buffer) fail("the resource is not a texture or a typed buffer");
    return counts[static_cast<size_t>(shape)];
}

void load_texel(Lifter& l, const Slot& handle, Ref coordinates, ir::Value level, ir::Value sample) {
    l.result_type();  // refuses a call without a result
    const ir::ImageAccess access{
        .image = l.bindings.descriptor(
            l.plan.extracted[l.instruction->result] & 2 ? l.bindings.with_two_words(handle) : handle, Use::read),
        .coordinates = l.bindings.texel_index(handle, coordinates),
        .lod = level,
        .sample = sample};
    give_texel(l, [&](ir::Flags flags) { return ir::fetch(l.b, access, flags); });
}

void store_texel(Lifter& l, const Slot& handle, Ref coordinates, size_t first, ir::Value sample) {
    // For a texel of one word, DXC repeats it.
    const bool has_two_words = l.given(first + 1) && l.operands[first] != l.operands[first + 1];
    const Ref image = l.bindings.descriptor(has_two_words ? l.bindings.with_two_words(handle) : handle, Use::write);
    const bool is_signed = l.b.program.resource_of(image).image.number == Number::sint;
    std::array<ir::Value, 4> parts;
    for (size_t i = 0; i < parts.size(); ++i)
        parts[i] = l.widen(l.number(first + i), l.module.type_of(l.operands[first + i]), is_signed);
    if (l.b.program.resource_of(image).image.scalar == b64) parts.fill(l.b.pack(parts[0], parts[1]));
    l.b.emit(Op::ImageWrite, ir::Type::none,
             {image, l.bindings.texel_index(handle, coordinates), sample, l.b.vector(parts)});
}

// The standard patterns, which Direct3D and Vulkan share, in sixteenths of a pixel from its centre.
std::array<ir::Value, 2> sample_position(Lifter& l, Ref count, Ref index) {
    // Those for n samples start at position n.
    static constexpr int8_t patterns[32][2] = {
        {0, 0},   {0, 0},  {4, 4},   {-4, -4}, {-2, -6}, {6, -2}, {-6, 2},  {2, 6},  {1, -3}, {-1, 3},  {5, 1},
        {-3, -5}, {-5, 5}, {-7, -1}, {3, 7},   {7, -7},  {1, 1},  {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5},
        {5, 3},   {3, -5}, {-2, 6},  {0, -7},  {-4, -6}, {-6, 4}, {-8, 0},  {7, -4}, {6, 7},  {-7, -8}};
    if (l.sample_patterns == none) {
        ir::Resource table{.kind = ir::ResourceKind::constant_data, .size = 4 * sizeof patterns};
        for (const auto& position : patterns)
            for (const int8_t sixteenths : position) table.data.push_back(std::bit_cast<uint32_t>(sixteenths / 16.0F));
        l.sample_patterns = l.b.program.add(std::move(table));
    }
    const Ref table = l.b.descriptor(l.sample_patterns);
    const Ref exists = index.ult(count);
    const Ref offset = exists.select(count + index, 0) << 3;
    return {ir::load(l.b, table, offset), ir::load(l.b, table, offset + 4)};
}

void lift_texture(Lifter& l) {
    switch (l.opcode) {
        case Opcode::TextureLoad: return lift_texel_load(l);
        case Opcode::TextureStore:
        case Opcode::TextureStoreSample: {
            const Slot handle = l.bindings.handle(0);
            const Shape shape = l.bindings.type(handle).shape;
            const ir::Value sample = !is_multisampled(shape)                  ? ir::Value{}
                                     : l.opcode == Opcode::TextureStoreSample ? l.word(9)
                                                                              : l.b.u32(0);
            return store_texel(l, handle, l.words(1, coordinate_count(shape)), 4, sample);
        }
        case Opcode::CheckAccessFullyMapped: return l.give(l.word(0).ne(0));
        case Opcode::GetDimensions: return lift_dimensions(l);
        case Opcode::TextureGather:
        case Opcode::TextureGatherCmp:
        case Opcode::TextureGatherRaw: return lift_gather(l);
        case Opcode::CalculateLOD: return lift_level_of_detail(l);
        case Opcode::Texture2DMSGetSamplePosition: {
            const Slot handle = l.bindings.handle(0);
            if (!is_multisampled(l.bindings.type(handle).shape)) fail("the texture is not multisampled");
            const Ref count = l.b.emit(Op::ImageSamples, b32, {l.bindings.descriptor(handle, Use::measure)});
            return l.give(sample_position(l, count, l.word(1)));
        }
        default: return lift_sample(l);
    }
}

}  // namespace dragoman::dxil
