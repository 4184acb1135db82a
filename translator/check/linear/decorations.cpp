// Decorations are only gathered here. Whether they suit their target is checked where that is defined.
#include "check/linear/module.hpp"

namespace dragoman::check {
namespace {

struct Known {
    Word decoration;
    Decorations::Name name;
    Word capability = spv::CapabilityShader;
};

constexpr std::array known_decorations = std::to_array<Known>({
    {spv::DecorationLocation, Decorations::location},
    {spv::DecorationDescriptorSet, Decorations::set},
    {spv::DecorationBinding, Decorations::binding},
    {spv::DecorationBuiltIn, Decorations::builtin},
    {spv::DecorationBlock, Decorations::block},
    {spv::DecorationOffset, Decorations::offset},
    {spv::DecorationArrayStride, Decorations::array_stride},
    {spv::DecorationComponent, Decorations::component},
    {spv::DecorationIndex, Decorations::index},
    {spv::DecorationSpecId, Decorations::spec_id},
    {spv::DecorationFlat, Decorations::flat},
    {spv::DecorationNoPerspective, Decorations::no_perspective},
    {spv::DecorationCentroid, Decorations::centroid},
    {spv::DecorationInvariant, Decorations::invariant},
    {spv::DecorationVolatile, Decorations::volatile_},
    {spv::DecorationNonWritable, Decorations::non_writable},
    {spv::DecorationNonReadable, Decorations::non_readable},
    {spv::DecorationCoherent, Decorations::coherent},
    {spv::DecorationAliased, Decorations::aliased},
    {spv::DecorationSample, Decorations::sample, spv::CapabilitySampleRateShading},
    {spv::DecorationPatch, Decorations::patch, spv::CapabilityTessellation},
    {spv::DecorationStream, Decorations::stream, spv::CapabilityGeometryStreams},
    {spv::DecorationXfbBuffer, Decorations::xfb_buffer, spv::CapabilityTransformFeedback},
    {spv::DecorationXfbStride, Decorations::xfb_stride, spv::CapabilityTransformFeedback},
    {spv::DecorationPerPrimitiveEXT, Decorations::per_primitive, spv::CapabilityMeshShadingEXT},
    {spv::DecorationPerVertexKHR, Decorations::per_vertex, spv::CapabilityFragmentBarycentricKHR},
});

// For a decoration that only an instruction's result can have, its bit in Definition::marks. For another, 0.
uint8_t mark_of(const Module& module, Word decoration) {
    switch (decoration) {
        case spv::DecorationNoContraction: return 1;
        case spv::DecorationRelaxedPrecision: return 2;
        case spv::DecorationNonUniform: expect(module.has(spv::CapabilityShaderNonUniform)); return 4;
        default: return 0;
    }
}

void add_decoration(Module& module, Definition& target, Word decoration, bool is_for_member, Operands& in) {
    const auto* const row = std::ranges::find(known_decorations, decoration, &Known::decoration);
    expect(row != known_decorations.end() && module.has(row->capability));
    if (target.detail == 0) {
        target.detail = static_cast<Word>(module.decorations.size());
        module.decorations.push_back({});
        ++module.unclaimed;
    }
    Decorations& all = module.decorations[target.detail];
    const uint32_t bit = 1U << row->name;
    expect(!((all.own | all.of_member) & bit));
    (is_for_member ? all.of_member : all.own) |= bit;
    if (row->name < all.operands.size()) all.operands[row->name] = in.next();
}

}  // namespace

void read_decorations(Module& module, Reader& reader) {
    const auto decorate = [&](Operands& in) {
        Definition& target = module[in.next()];
        const Word decoration = in.next();
        const uint8_t mark = mark_of(module, decoration);
        if (mark == 0) return add_decoration(module, target, decoration, false, in);
        expect(!(target.marks & mark));
        module.unclaimed += target.marks == 0;
        target.marks |= mark;
    };
    const auto decorate_member = [&](Operands& in) {
        Definition& target = module[in.next()];
        expect(in.next() == 0);
        add_decoration(module, target, in.next(), true, in);
    };
    do reader.accept_all(spv::OpDecorate, decorate);
    while (reader.accept(spv::OpMemberDecorate, decorate_member));
}

}  // namespace dragoman::check
