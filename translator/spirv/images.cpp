#include "lower/images.hpp"
#include "spirv/emitter.hpp"

namespace dragoman::spirv {
namespace {

using namespace ir;
namespace at = image_operand;

// The plain instruction, and the one that also gives a residency code.
std::pair<spv::Op, spv::Op> opcodes(Op op, bool compares) {
    switch (op) {
        case Op::Sample:
            return compares ? std::pair(spv::OpImageSampleDrefImplicitLod, spv::OpImageSparseSampleDrefImplicitLod)
                            : std::pair(spv::OpImageSampleImplicitLod, spv::OpImageSparseSampleImplicitLod);
        case Op::SampleLod:
            return compares ? std::pair(spv::OpImageSampleDrefExplicitLod, spv::OpImageSparseSampleDrefExplicitLod)
                            : std::pair(spv::OpImageSampleExplicitLod, spv::OpImageSparseSampleExplicitLod);
        case Op::Gather:
            return compares ? std::pair(spv::OpImageDrefGather, spv::OpImageSparseDrefGather)
                            : std::pair(spv::OpImageGather, spv::OpImageSparseGather);
        case Op::Fetch: return {spv::OpImageFetch, spv::OpImageSparseFetch};
        default: return {spv::OpImageRead, spv::OpImageSparseRead};
    }
}

}  // namespace

Id Emitter::load_descriptor(Value descriptor) {
    Id& loaded = reusable({descriptor.id}, 0, false);
    if (loaded) return loaded;
    const Id pointer = descriptor_pointer(descriptor);
    loaded = compute(spv::OpLoad, resources[program[descriptor].imm].type, {pointer});
    mark_non_uniform(descriptor, loaded);
    return loaded;
}

Id Emitter::image_of(Value image) {
    const Id loaded = load_descriptor(image);
    const Declared& declared = resources[program[image].imm];
    if (declared.type == declared.image_type) return loaded;
    const Id plain = compute(spv::OpImage, declared.image_type, {loaded});
    mark_non_uniform(image, plain);
    return plain;
}

Id Emitter::sampled_image(Value image, Value sampler) {
    if (!sampler) return load_descriptor(image);
    if (const Id known = reusable({image.id, sampler.id}, 1 + program[sampler].imm, false)) return known;
    const Operands both{image_of(image), load_descriptor(sampler)};
    const Id result = compute(spv::OpSampledImage,
                              module.type(spv::OpTypeSampledImage, {resources[program[image].imm].image_type}), both);
    mark_non_uniform(
        program[image].flags & flag::non_uniform && !program.constant(program[image].args[0]) ? image : sampler,
        result);
    return reusable({image.id, sampler.id}, 1 + program[sampler].imm, false) = result;
}

// 0 if it is not constant.
Id Emitter::constant_offset(Value offset) {
    const Inst& inst = program[offset];
    if (inst.op == Op::Const) return module.constant(Type::b32, Number::sint, inst.constant());
    if (inst.op != Op::Vector) return 0;
    Operands parts;
    for (const Value part : program.operands(inst)) {
        if (!program.is(part, Op::Const)) return 0;
        parts.add(constant_offset(part));
    }
    return module.global(spv::OpConstantComposite, module.type(inst.type, Number::sint), parts);
}

void Emitter::emit_access(const Inst& inst, std::span<const Value> args) {
    for (const Value used : {args[at::image], args[at::sampler]})
        if (used && args[at::reference]) resources[program[used].imm].compared = true;
    const bool by_texel = inst.op == Op::Fetch || inst.op == Op::ImageRead;
    const ImageType& image = program.resource_of(args[at::image]).image;
    if (by_texel) count_on_robustness(args[at::image]);
    if (inst.op == Op::ImageRead) {
        resources[program[args[at::image]].imm].read = true;
        need_format(args[at::image], spv::CapabilityStorageImageReadWithoutFormat);
    }
    Operands operands{by_texel ? image_of(args[at::image]) : sampled_image(args[at::image], args[at::sampler]),
                      id(args[at::coordinates], !by_texel)};
    if (args[at::reference]) {
        operands.add(as_float(args[at::reference]));
    } else if (inst.op == Op::Gather) {
        operands.add(module.u32(inst.imm));
    }
    const size_t mask_at = operands.count;
    operands.add(0);
    const auto option = [&](spv::ImageOperandsMask bit, Id value) {
        operands.words[mask_at] |= bit;
        operands.add(value);
    };
    if (args[at::bias]) option(spv::ImageOperandsBiasMask, as_float(args[at::bias]));
    if (args[at::lod]) option(spv::ImageOperandsLodMask, id(args[at::lod], !by_texel));
    if (args[at::dx]) option(spv::ImageOperandsGradMask, as_float(args[at::dx]));
    if (args[at::dy]) operands.add(as_float(args[at::dy]));
    if (const Id fixed = args[at::offset] ? constant_offset(args[at::offset]) : 0) {
        option(spv::ImageOperandsConstOffsetMask, fixed);
    } else if (args[at::offset]) {
        module.need(spv::CapabilityImageGatherExtended);
        option(spv::ImageOperandsOffsetMask, as(args[at::offset], Number::sint));
    }
    if (args[at::sample]) option(spv::ImageOperandsSampleMask, as_uint(args[at::sample]));
    if (args[at::min_lod]) {
        module.need(spv::CapabilityMinLod);
        option(spv::ImageOperandsMinLodMask, as_float(args[at::min_lod]));
    }
    if (operands.words[mask_at] == 0) --operands.count;

    const auto [plain, sparse] = opcodes(inst.op, static_cast<bool>(args[at::reference]));
    if (!(inst.flags & flag::residency)) return define_as(image.number, plain, operands);
    module.need(spv::CapabilitySparseResidency);
    const bool is_scalar = args[at::reference] && inst.op != Op::Gather;
    const Id texel = module.type(vector_of(image.scalar, is_scalar ? 1 : 4), image.number);
    define(spv::OpCompositeExtract,
           {compute(sparse, module.type(spv::OpTypeStruct, {module.uint_type(), texel}), operands), 0});
}

bool Emitter::emit_image(const Inst& inst, std::span<const Value> args) {
    const auto query = [&](spv::Op op, const Operands& operands) {
        module.need(spv::CapabilityImageQuery);
        define(op, operands);
    };
    switch (inst.op) {
        case Op::Sample:
        case Op::SampleLod:
        case Op::Gather:
        case Op::Fetch:
        case Op::ImageRead: emit_access(inst, args); break;
        case Op::ImageWrite: {
            note_write(args[0]);
            count_on_robustness(args[0]);
            need_format(args[0], spv::CapabilityStorageImageWriteWithoutFormat);
            Operands operands{image_of(args[0]), as_uint(args[1]),
                              as(args[3], program.resource_of(args[0]).image.number)};
            if (args[2]) {
                operands.add(spv::ImageOperandsSampleMask);
                operands.add(as_uint(args[2]));
            }
            code.put(spv::OpImageWrite, {}, operands);
            break;
        }
        case Op::ImageAtomic: {
            note_write(args[0]);
            count_on_robustness(args[0]);
            const Id image = descriptor_pointer(args[0]);
            resources[program[args[0]].imm].read = true;
            const Number contents = program.resource_of(args[0]).image.number;
            const Id pointer = module.pointer(spv::StorageClassImage, module.type(inst.type, contents));
            const Id texel = compute(spv::OpImageTexelPointer, pointer,
                                     {image, as_uint(args[1]), args[2] ? as_uint(args[2]) : module.u32(0)});
            mark_non_uniform(args[0], image);
            mark_non_uniform(args[0], texel);
            emit_atomic(inst, texel, spv::ScopeDevice, contents, args.subspan(3));
            break;
        }
        case Op::ImageSize:
            if (args[1]) {
                query(spv::OpImageQuerySizeLod, {image_of(args[0]), as_uint(args[1])});
            } else {
                query(spv::OpImageQuerySize, {image_of(args[0])});
            }
            break;
        case Op::ImageLevels: query(spv::OpImageQueryLevels, {image_of(args[0])}); break;
        case Op::ImageSamples: query(spv::OpImageQuerySamples, {image_of(args[0])}); break;
        case Op::ImageLod: query(spv::OpImageQueryLod, {sampled_image(args[0], args[1]), as_float(args[2])}); break;
        default: return false;
    }
    return true;
}

}  // namespace dragoman::spirv
