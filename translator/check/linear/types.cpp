#include "check/linear/types.hpp"

#include <bit>

namespace dragoman::check {
namespace {

// Of a number or a vector in a buffer. Three components are aligned as four.
uint32_t size_in_buffer(const Type& type) { return type.width / 8U * std::bit_ceil(type.components); }

// The formats are numbered by what they hold.
bool suits(Word format, const Type& texel) {
    if (format == spv::ImageFormatR64ui) return texel.is(uints, 64);
    if (format == spv::ImageFormatR64i) return texel.is(sints, 64);
    return format <= spv::ImageFormatR8ui && texel.is(format < spv::ImageFormatRgba32i    ? floats
                                                      : format < spv::ImageFormatRgba32ui ? sints
                                                                                          : uints,
                                                      32);
}

}  // namespace

Type TypeReader::scalar(spv::Op op, Operands& in) const {
    const Word width = in.next();
    const bool is_float = op == spv::OpTypeFloat;
    expect(width == 32 || (width == 16 && module_.has(is_float ? spv::CapabilityFloat16 : spv::CapabilityInt16)) ||
           (width == 64 && module_.has(is_float ? spv::CapabilityFloat64 : spv::CapabilityInt64)));
    const Word is_signed = is_float ? 0 : in.next();
    expect(is_signed <= 1);
    return {op, is_float ? floats : is_signed ? sints : uints, static_cast<uint8_t>(width), 1};
}

Type TypeReader::image(Operands& in) const {
    const Type& texel = module_.type(in.next());
    expect(texel.is(numbers, 32) || (texel.is(integers, 64) && module_.has(spv::CapabilityInt64ImageEXT)));
    const Word dim = in.next(), depth = in.next(), arrayed = in.next(), multisampled = in.next(), sampled = in.next(),
               format = in.next();
    expect(depth == 0 && arrayed <= 1 && multisampled <= 1 && (sampled == 1 || sampled == 2));
    const bool is_storage = sampled == 2;
    const auto has_either = [&](Word for_storage, Word for_sampling) {
        return module_.has(is_storage ? for_storage : for_sampling);
    };
    expect(!multisampled || dim == spv::Dim2D);
    switch (dim) {
        case spv::Dim1D: expect(has_either(spv::CapabilityImage1D, spv::CapabilitySampled1D)); break;
        case spv::Dim2D:
            if (is_storage && multisampled)
                expect(module_.has(spv::CapabilityStorageImageMultisample) &&
                       (!arrayed || module_.has(spv::CapabilityImageMSArray)));
            break;
        case spv::Dim3D: expect(!arrayed); break;
        case spv::DimCube:
            expect(!arrayed || has_either(spv::CapabilityImageCubeArray, spv::CapabilitySampledCubeArray));
            break;
        case spv::DimBuffer:
            expect(!arrayed && has_either(spv::CapabilityImageBuffer, spv::CapabilitySampledBuffer));
            break;
        default: doubt();
    }
    if (format != spv::ImageFormatUnknown)
        expect(is_storage && suits(format, texel) && module_.has(spv::CapabilityStorageImageExtendedFormats));
    return {.op = spv::OpTypeImage,
            .element = &texel,
            .image{static_cast<spv::Dim>(dim), arrayed != 0, multisampled != 0, is_storage, format}};
}

Type TypeReader::array(spv::Op op, const Decorations& decorations, Operands& in) const {
    constexpr uint32_t longest = 1 << 26;
    expect(decorations.has_only(Decorations::bits({Decorations::array_stride})));
    const Type& element = module_.type(in.next());
    Type type{.op = op, .element = &element, .stride = decorations[Decorations::array_stride]};
    bool is_specialized = false;
    if (op == spv::OpTypeArray) {
        const Id length = in.next();
        is_specialized = module_.value(length).kind == Definition::specialized;
        if (!is_specialized) type.length = module_.number(length);
        expect(is_specialized ? module_[length].type->is(uints, 32) : type.length >= 1 && type.length <= longest);
    }
    if (decorations.has(Decorations::array_stride)) {
        expect(element.holds & numbers && type.stride == size_in_buffer(element) && !is_specialized);
    } else if (element.is_array()) {
        expect(element.length != 0 && element.stride == 0 && element.element->holds && type.length != 0);
    } else {
        const bool is_opaque = element.op == spv::OpTypeImage || element.op == spv::OpTypeSampler ||
                               element.op == spv::OpTypeSampledImage ||
                               element.op == spv::OpTypeAccelerationStructureKHR ||
                               element.op == spv::OpTypeRayQueryKHR;
        expect(element.holds || (!is_specialized && (is_opaque || element.is_block || element.is_builtin)));
    }
    return type;
}

Type TypeReader::structure(const Decorations& decorations, Operands& in) const {
    using enum Decorations::Name;
    const Type& member = module_.type(in.next());
    Type type{.op = spv::OpTypeStruct, .element = &member};
    if (decorations.has_only(0)) {
        type.second = &module_.type(in.next());
        expect(member.holds & numbers && type.second->holds & numbers);
        return type;
    }
    expect(decorations.own == Decorations::bits({block}));
    if (decorations.of_member == Decorations::bits({builtin, per_primitive})) {
        expect(decorations[builtin] == spv::BuiltInPrimitiveShadingRateKHR && member.is(integers, 32) &&
               module_.has(spv::CapabilityFragmentShadingRateKHR));
        type.is_builtin = true;
        return type;
    }
    constexpr uint32_t largest_offset = 1 << 20;
    expect((decorations.of_member & ~Decorations::bits({non_writable, coherent})) == Decorations::bits({offset}));
    expect(member.holds & numbers || member.stride != 0);
    type.is_block = true;
    type.offset = decorations[offset];
    expect(type.offset <= largest_offset &&
           type.offset % (member.stride ? member.stride : size_in_buffer(member)) == 0);
    return type;
}

Type TypeReader::pointer(Operands& in) const {
    const Word storage = in.next();
    const Type& pointee = module_.type(in.next());
    expect(pointee.op != spv::OpTypeVoid && pointee.op != spv::OpTypeFunction && pointee.op != spv::OpTypePointer &&
           !pointee.second);
    const auto with = [&](Word capability, uint32_t stages) {
        expect(module_.has(capability));
        return stages;
    };
    const auto for_rays = [&](uint32_t stages) { return with(spv::CapabilityRayTracingKHR, stages); };
    const uint32_t stages = [&] {
        constexpr uint32_t tracing = stage::ray_generation | stage::closest_hit | stage::miss;
        switch (storage) {
            case spv::StorageClassInput:
            case spv::StorageClassFunction:
            case spv::StorageClassPrivate:
            case spv::StorageClassUniform:
            case spv::StorageClassUniformConstant:
            case spv::StorageClassStorageBuffer:
            case spv::StorageClassPushConstant:
            case spv::StorageClassImage: return stage::all;
            case spv::StorageClassOutput: return stage::graphics & ~stage::task;
            case spv::StorageClassWorkgroup: return stage::workgroups;
            case spv::StorageClassPhysicalStorageBuffer:
                expect(module_.has_addresses &&
                       (pointee.holds & numbers || (pointee.is_block && pointee.element->holds)));
                return stage::all;
            case spv::StorageClassTaskPayloadWorkgroupEXT:
                return with(spv::CapabilityMeshShadingEXT, stage::task | stage::mesh);
            case spv::StorageClassRayPayloadKHR: return for_rays(tracing);
            case spv::StorageClassIncomingRayPayloadKHR:
                return for_rays(stage::any_hit | stage::closest_hit | stage::miss);
            case spv::StorageClassCallableDataKHR: return for_rays(tracing | stage::callable);
            case spv::StorageClassIncomingCallableDataKHR: return for_rays(stage::callable);
            case spv::StorageClassHitAttributeKHR: return for_rays(stage::hits);
            case spv::StorageClassShaderRecordBufferKHR: return for_rays(stage::rays);
            default: doubt();
        }
    }();
    return {.op = spv::OpTypePointer,
            .element = &pointee,
            .storage = static_cast<spv::StorageClass>(storage),
            .stages = stages};
}

Type TypeReader::without_decorations(spv::Op op, Operands& in) const {
    const auto count = [&] {
        const Word word = in.next();
        expect(word >= 2 && word <= 4);
        return static_cast<uint8_t>(word);
    };
    switch (op) {
        case spv::OpTypeVoid:
        case spv::OpTypeSampler: return {op};
        case spv::OpTypeBool: return {op, bools, 1, 1};
        case spv::OpTypeInt:
        case spv::OpTypeFloat: return scalar(op, in);
        case spv::OpTypeImage: return image(in);
        case spv::OpTypePointer: return pointer(in);
        case spv::OpTypeVector: {
            const Type& component = module_.type(in.next());
            expect(component.is_scalar(data));
            return {op, component.holds, component.width, count(), &component};
        }
        case spv::OpTypeMatrix: {
            const Type& column = module_.type(in.next());
            expect(column.is(floats, 32, 3));
            return {.op = op, .element = &column, .length = count()};
        }
        case spv::OpTypeSampledImage: {
            const Type& image = module_.type(in.next());
            expect(image.op == spv::OpTypeImage && !image.image.is_storage && image.image.dim != spv::DimBuffer);
            return {.op = op, .element = &image};
        }
        case spv::OpTypeFunction: expect(module_.type(in.next()).op == spv::OpTypeVoid); return {op};
        case spv::OpTypeRayQueryKHR: expect(module_.has(spv::CapabilityRayQueryKHR)); return {op};
        case spv::OpTypeAccelerationStructureKHR:
            expect(module_.has(spv::CapabilityRayQueryKHR) || module_.has(spv::CapabilityRayTracingKHR));
            return {op};
        default: doubt();
    }
}

void TypeReader::read(Word opcode, Operands& in) {
    const auto op = static_cast<spv::Op>(opcode);
    const Id id = in.next();
    expect(module_[id].kind == Definition::none);
    const Decorations& decorations = module_.decorations_of(module_[id]);
    const bool is_array = op == spv::OpTypeArray || op == spv::OpTypeRuntimeArray;
    const bool is_aggregate = is_array || op == spv::OpTypeStruct;
    expect(is_aggregate || decorations.has_only(0));
    const Type& type = module_.types.emplace_back(is_array       ? array(op, decorations, in)
                                                  : is_aggregate ? structure(decorations, in)
                                                                 : without_decorations(op, in));
    module_.define(id, Definition::type_name).type = &type;
    if (is_aggregate || op == spv::OpTypePointer) return;
    // There are only so many of these, so the search is no threat to linear time.
    for (const Type* other : unique_) expect(other->op != op || *other != type);
    unique_.push_back(&type);
}

}  // namespace dragoman::check
