// Instructions on images.
#include "check/linear/function.hpp"

namespace dragoman::check {

struct Function::Access {
    enum Kind : uint8_t { implicit_lod, explicit_lod, gather, fetch, read, write };

    Kind kind;
    bool compares = false;
    bool is_sparse = false;
};

namespace {

// Of a position or a direction within one layer.
unsigned axes_of(const Type::Image& image) {
    return image.dim == spv::Dim2D ? 2 : image.dim == spv::Dim3D || image.dim == spv::DimCube ? 3 : 1;
}

// Where a cube is not sampled, one coordinate gives both the face and the layer.
unsigned texel_coordinates_of(const Type::Image& image) {
    return image.dim == spv::DimCube ? 3 : axes_of(image) + image.arrayed;
}

bool has_levels(const Type::Image& image) {
    return !image.is_storage && !image.multisampled && image.dim != spv::DimBuffer;
}

}  // namespace

// A sampled image must be used in the block that made it. The emitter does the same for all descriptors.
const Type& Function::opaque(spv::Op op) {
    const Definition& found = module_.value(in_.next());
    expect(found.type->op == op && found.scope == flow_.scope());
    return *found.type;
}

void Function::image_operands(const Access& access, const Type::Image& image) {
    Word mask = in_.is_done() ? 0 : in_.next();
    // The operands follow in the order of their bits.
    const auto has = [&](Word bit) { return std::exchange(mask, mask & ~bit) & bit; };
    const bool has_bias = has(spv::ImageOperandsBiasMask);
    const bool has_lod = has(spv::ImageOperandsLodMask);
    const bool has_gradients = has(spv::ImageOperandsGradMask);
    expect(!has_bias || access.kind == Access::implicit_lod);
    expect(access.kind == Access::explicit_lod
               ? has_lod != has_gradients
               : !has_gradients && (!has_lod || (access.kind == Access::fetch && has_levels(image))));
    if (has_bias || has_lod) operand(access.kind == Access::fetch ? integers : floats, 32);
    for (unsigned i = 0; has_gradients && i < 2; ++i) operand(floats, 32, axes_of(image));

    const bool has_constant_offset = has(spv::ImageOperandsConstOffsetMask);
    if (has_constant_offset || has(spv::ImageOperandsOffsetMask)) {
        const Definition& offset = module_.value(in_.next());
        expect(access.kind <= Access::fetch && image.dim != spv::DimCube &&
               offset.type->is(integers, 32, axes_of(image)));
        expect(has_constant_offset ? offset.kind == Definition::constant
                                   : access.kind == Access::gather && module_.has(spv::CapabilityImageGatherExtended));
    }
    expect((has(spv::ImageOperandsSampleMask) != 0) == image.multisampled);
    if (image.multisampled) operand(integers, 32);
    if (has(spv::ImageOperandsMinLodMask)) {
        need(spv::CapabilityMinLod);
        expect(access.kind == Access::implicit_lod || has_gradients);
        operand(floats, 32);
    }
    expect(mask == 0);
}

void Function::image_access(const Access& access) {
    const Type* texel = access.kind == Access::write ? nullptr : &result();
    if (access.is_sparse) {
        need(spv::CapabilitySparseResidency);
        expect(texel->second && texel->element->is(integers, 32));
        texel = texel->second;
    }
    const bool is_sampled = access.kind <= Access::gather;
    const Type& type = is_sampled ? *opaque(spv::OpTypeSampledImage).element : opaque(spv::OpTypeImage);
    const Type::Image& image = type.image;
    if (is_sampled) {
        expect(!image.multisampled);
        operand(floats, 32, axes_of(image) + image.arrayed);
    } else {
        expect(image.is_storage ? access.kind != Access::fetch
                                : access.kind == Access::fetch && image.dim != spv::DimCube);
        operand(integers, 32, texel_coordinates_of(image));
    }
    if (access.kind == Access::implicit_lod) need_derivatives();
    if (access.kind == Access::gather) expect(image.dim == spv::Dim2D || image.dim == spv::DimCube);
    if (access.compares) {
        expect(image.dim != spv::Dim3D);
        operand(floats, 32);
    } else if (access.kind == Access::gather) {
        expect(number() < 4);
    }
    if (image.is_storage && image.format == spv::ImageFormatUnknown)
        need(access.kind == Access::read ? spv::CapabilityStorageImageReadWithoutFormat
                                         : spv::CapabilityStorageImageWriteWithoutFormat);
    if (!texel) texel = &operand();
    expect(&texel->scalar() == type.element &&
           texel->components == (access.compares && access.kind != Access::gather ? 1 : 4));
    image_operands(access, image);
}

void Function::image_query(Word opcode) {
    need(spv::CapabilityImageQuery);
    const Type& answer = result();
    if (opcode == spv::OpImageQueryLod) {
        need_derivatives();
        const Type::Image& image = opaque(spv::OpTypeSampledImage).element->image;
        expect(answer.is(floats, 32, 2) && has_levels(image));
        return operand(floats, 32, axes_of(image));
    }
    const Type::Image& image = opaque(spv::OpTypeImage).image;
    if (opcode == spv::OpImageQueryLevels) return expect(answer.is(integers, 32) && has_levels(image));
    if (opcode == spv::OpImageQuerySamples) return expect(answer.is(integers, 32) && image.multisampled);
    expect(answer.is(integers, 32, (image.dim == spv::DimCube ? 2 : axes_of(image)) + image.arrayed));
    expect(has_levels(image) == (opcode == spv::OpImageQuerySizeLod));
    if (has_levels(image)) operand(integers, 32);
}

void Function::texel_pointer() {
    const Type& made = result();
    const Type& type = *pointer().element;
    const Word format = type.image.format;
    expect(made.op == spv::OpTypePointer && made.storage == spv::StorageClassImage && made.element == type.element);
    expect(format == spv::ImageFormatR32ui || format == spv::ImageFormatR32i || format == spv::ImageFormatR32f ||
           format == spv::ImageFormatR64ui || format == spv::ImageFormatR64i);
    operand(integers, 32, texel_coordinates_of(type.image));
    type.image.multisampled ? operand(integers, 32) : expect(number() == 0);
}

bool Function::image(Word opcode) {
    using enum Access::Kind;
    switch (opcode) {
        case spv::OpSampledImage: {
            const Type& both = result();
            expect(both.op == spv::OpTypeSampledImage && both.element == &opaque(spv::OpTypeImage));
            opaque(spv::OpTypeSampler);
            break;
        }
        case spv::OpImage: {
            const Type& plain = result();
            expect(opaque(spv::OpTypeSampledImage).element == &plain);
            break;
        }
        case spv::OpImageSampleImplicitLod: image_access({implicit_lod}); break;
        case spv::OpImageSampleExplicitLod: image_access({explicit_lod}); break;
        case spv::OpImageSampleDrefImplicitLod: image_access({.kind = implicit_lod, .compares = true}); break;
        case spv::OpImageSampleDrefExplicitLod: image_access({.kind = explicit_lod, .compares = true}); break;
        case spv::OpImageGather: image_access({gather}); break;
        case spv::OpImageDrefGather: image_access({.kind = gather, .compares = true}); break;
        case spv::OpImageFetch: image_access({fetch}); break;
        case spv::OpImageRead: image_access({read}); break;
        case spv::OpImageSparseSampleImplicitLod: image_access({.kind = implicit_lod, .is_sparse = true}); break;
        case spv::OpImageSparseSampleExplicitLod: image_access({.kind = explicit_lod, .is_sparse = true}); break;
        case spv::OpImageSparseSampleDrefImplicitLod:
            image_access({.kind = implicit_lod, .compares = true, .is_sparse = true});
            break;
        case spv::OpImageSparseSampleDrefExplicitLod:
            image_access({.kind = explicit_lod, .compares = true, .is_sparse = true});
            break;
        case spv::OpImageSparseGather: image_access({.kind = gather, .is_sparse = true}); break;
        case spv::OpImageSparseDrefGather: image_access({.kind = gather, .compares = true, .is_sparse = true}); break;
        case spv::OpImageSparseFetch: image_access({.kind = fetch, .is_sparse = true}); break;
        case spv::OpImageSparseRead: image_access({.kind = read, .is_sparse = true}); break;
        case spv::OpImageWrite: image_access({write}); break;
        case spv::OpImageSparseTexelsResident:
            need(spv::CapabilitySparseResidency);
            expect(result().is_scalar(bools));
            operand(integers, 32);
            break;
        case spv::OpImageQuerySize:
        case spv::OpImageQuerySizeLod:
        case spv::OpImageQueryLevels:
        case spv::OpImageQuerySamples:
        case spv::OpImageQueryLod: image_query(opcode); break;
        case spv::OpImageTexelPointer: texel_pointer(); break;
        default: return false;
    }
    return true;
}

}  // namespace dragoman::check
