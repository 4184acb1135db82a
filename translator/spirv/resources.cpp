// Declares resources, each when it is first used.
#include <algorithm>

#include "spirv/emitter.hpp"

namespace dragoman::spirv {
namespace {

using namespace ir;

spv::ImageFormat image_format(const TexelFormat& format) {
    struct Formats {
        std::array<uint8_t, 4> bits;
        // For unorm, snorm, uint, sint and float.
        std::array<spv::ImageFormat, 5> formats;
    };
    using enum spv::ImageFormat;
    constexpr spv::ImageFormat none = ImageFormatUnknown;
    static constexpr std::array rows = std::to_array<Formats>({
        {{8}, {ImageFormatR8, ImageFormatR8Snorm, ImageFormatR8ui, ImageFormatR8i}},
        {{8, 8}, {ImageFormatRg8, ImageFormatRg8Snorm, ImageFormatRg8ui, ImageFormatRg8i}},
        {{8, 8, 8, 8}, {ImageFormatRgba8, ImageFormatRgba8Snorm, ImageFormatRgba8ui, ImageFormatRgba8i}},
        {{16}, {ImageFormatR16, ImageFormatR16Snorm, ImageFormatR16ui, ImageFormatR16i, ImageFormatR16f}},
        {{16, 16}, {ImageFormatRg16, ImageFormatRg16Snorm, ImageFormatRg16ui, ImageFormatRg16i, ImageFormatRg16f}},
        {{16, 16, 16, 16},
         {ImageFormatRgba16, ImageFormatRgba16Snorm, ImageFormatRgba16ui, ImageFormatRgba16i, ImageFormatRgba16f}},
        {{32}, {none, none, ImageFormatR32ui, ImageFormatR32i, ImageFormatR32f}},
        {{32, 32}, {none, none, ImageFormatRg32ui, ImageFormatRg32i, ImageFormatRg32f}},
        {{32, 32, 32, 32}, {none, none, ImageFormatRgba32ui, ImageFormatRgba32i, ImageFormatRgba32f}},
        {{64}, {none, none, ImageFormatR64ui, ImageFormatR64i}},
        {{10, 10, 10, 2}, {ImageFormatRgb10A2, none, ImageFormatRgb10a2ui}},
        {{11, 11, 10}, {none, none, none, none, ImageFormatR11fG11fB10f}},
    });
    static constexpr std::array columns{Encoding::unorm, Encoding::snorm, Encoding::uint, Encoding::sint,
                                        Encoding::floating};
    const auto* const row = std::ranges::find(rows, format.bits, &Formats::bits);
    const auto* const column = std::ranges::find(columns, format.encoding);
    if (row == rows.end() || column == columns.end() || format.blue_first) return none;
    return row->formats[static_cast<size_t>(column - columns.begin())];
}

// An index of which only the top few bits are known to be 0 says nothing of the part in use.
uint32_t bytes_in_use(const Resource& resource, uint64_t reach) {
    constexpr uint64_t most_known = 1 << 24;
    if (resource.kind == ResourceKind::uniform_buffer) reach = std::min<uint64_t>(reach, 16 * resource.length(16));
    return reach <= most_known ? static_cast<uint32_t>(reach) : 0;
}

// By DescriptorType: for an index that is not constant, and for one that is not uniform either.
constexpr std::array<std::pair<spv::Capability, spv::Capability>, 8> array_indexing{{
    {spv::CapabilitySampledImageArrayDynamicIndexing, spv::CapabilitySampledImageArrayNonUniformIndexing},
    {spv::CapabilitySampledImageArrayDynamicIndexing, spv::CapabilitySampledImageArrayNonUniformIndexing},
    {spv::CapabilitySampledImageArrayDynamicIndexing, spv::CapabilitySampledImageArrayNonUniformIndexing},
    {spv::CapabilityStorageImageArrayDynamicIndexing, spv::CapabilityStorageImageArrayNonUniformIndexing},
    {spv::CapabilityUniformTexelBufferArrayDynamicIndexing, spv::CapabilityUniformTexelBufferArrayNonUniformIndexing},
    {spv::CapabilityStorageTexelBufferArrayDynamicIndexing, spv::CapabilityStorageTexelBufferArrayNonUniformIndexing},
    {spv::CapabilityUniformBufferArrayDynamicIndexing, spv::CapabilityUniformBufferArrayNonUniformIndexing},
    {spv::CapabilityStorageBufferArrayDynamicIndexing, spv::CapabilityStorageBufferArrayNonUniformIndexing},
}};

}  // namespace

spv::StorageClass Emitter::storage_of(ResourceKind kind) {
    switch (kind) {
        case ResourceKind::uniform_buffer: return spv::StorageClassUniform;
        case ResourceKind::storage_buffer: return spv::StorageClassStorageBuffer;
        case ResourceKind::push_constants: return spv::StorageClassPushConstant;
        case ResourceKind::shader_record: return spv::StorageClassShaderRecordBufferKHR;
        case ResourceKind::constant_data:
        case ResourceKind::ray_query:
        case ResourceKind::scratch: return spv::StorageClassPrivate;
        case ResourceKind::shared: return spv::StorageClassWorkgroup;
        case ResourceKind::global: return spv::StorageClassPhysicalStorageBuffer;
        case ResourceKind::task_payload: return spv::StorageClassTaskPayloadWorkgroupEXT;
        case ResourceKind::ray_payload: return spv::StorageClassRayPayloadKHR;
        case ResourceKind::incoming_ray_payload: return spv::StorageClassIncomingRayPayloadKHR;
        case ResourceKind::callable_data: return spv::StorageClassCallableDataKHR;
        case ResourceKind::incoming_callable_data: return spv::StorageClassIncomingCallableDataKHR;
        case ResourceKind::hit_attributes: return spv::StorageClassHitAttributeKHR;
        default: return spv::StorageClassUniformConstant;
    }
}

Id Emitter::add_variable(spv::StorageClass storage, Id type, Id initializer) {
    const std::array<Word, 2> operands{storage, initializer};
    const Id variable =
        module.global(spv::OpVariable, module.pointer(storage, type), std::span(operands).first(initializer ? 2 : 1));
    if (module.host.spirv_version >= 0x10400 || storage == spv::StorageClassInput || storage == spv::StorageClassOutput)
        entry_interface.push_back(variable);
    return variable;
}

Id Emitter::image_type(const Resource& resource) {
    const ImageType& image = resource.image;
    const bool is_storage = resource.kind == ResourceKind::image;
    if (image.dim == Dim::d1) module.need(is_storage ? spv::CapabilityImage1D : spv::CapabilitySampled1D);
    if (image.dim == Dim::buffer) module.need(is_storage ? spv::CapabilityImageBuffer : spv::CapabilitySampledBuffer);
    if (image.dim == Dim::cube && image.arrayed)
        module.need(is_storage ? spv::CapabilityImageCubeArray : spv::CapabilitySampledCubeArray);
    if (is_storage && image.multisampled) module.need(spv::CapabilityStorageImageMultisample);
    if (is_storage && image.multisampled && image.arrayed) module.need(spv::CapabilityImageMSArray);
    if (image.scalar == Type::b64) module.need(spv::CapabilityInt64ImageEXT);
    const spv::ImageFormat format = is_storage ? image_format(image.format) : spv::ImageFormatUnknown;
    if (format != spv::ImageFormatUnknown) module.need(spv::CapabilityStorageImageExtendedFormats);
    static constexpr std::array dims{spv::Dim1D, spv::Dim2D, spv::Dim3D, spv::DimCube, spv::DimBuffer};
    return module.type(spv::OpTypeImage, {module.type(image.scalar, image.number), dims[static_cast<size_t>(image.dim)],
                                          0, image.arrayed, image.multisampled, is_storage ? 2U : 1U, format});
}

void Emitter::need_format(Value image, spv::Capability without) {
    if (image_format(program.resource_of(image).image.format) == spv::ImageFormatUnknown) module.need(without);
}

Number Emitter::contents_of(uint32_t index, Type view) const {
    return number(scalar_of(view) == Type::b32 && typing.is_float_resource(index));
}

Id Emitter::descriptor_type(uint32_t index, Type view) {
    const Resource& resource = program.resources[index];
    const Number contents = contents_of(index, view);
    const uint32_t element_size = width(view) / 8 * components(view);
    const auto element = [&] { return module.type(view, contents); };
    const uint32_t elements = resource.length(element_size);
    switch (resource.kind) {
        case ResourceKind::uniform_buffer:
            return module.block(module.array(module.type(vector_of(Type::b32, 4), contents), resource.length(16), 16),
                                0);
        case ResourceKind::storage_buffer:
            if (view == Type::b16) module.need(spv::CapabilityStorageBuffer16BitAccess);
            return module.block(module.array(element(), 0, element_size), 0);
        case ResourceKind::shader_record:
        case ResourceKind::push_constants: return module.block(module.array(element(), elements, 4), resource.binding);
        case ResourceKind::sampler: return module.type(spv::OpTypeSampler, {});
        case ResourceKind::acceleration_structure: return module.type(spv::OpTypeAccelerationStructureKHR, {});
        case ResourceKind::ray_query: return module.type(spv::OpTypeRayQueryKHR, {});
        case ResourceKind::texture:
        case ResourceKind::image:
        case ResourceKind::combined: {
            const Id image = resources[index].image_type = image_type(resource);
            const bool has_sampler = type_of_descriptor(resource) == DescriptorType::combined_image_sampler;
            return has_sampler ? module.type(spv::OpTypeSampledImage, {image}) : image;
        }
        default:
            return resource.dynamic_parts != 0 ? dynamic_array(resource, element(), element_size)
                                               : module.array(element(), elements);
    }
}

// A storage buffer has a variable for each view: numbers of 16, 32 or 64 bits, and vectors of two or four words.
Id Emitter::variable_of(uint32_t index, Type view) {
    Declared& declared = resources[index];
    Id& variable = declared.variables[components(view) > 1 ? 2 + components(view) / 2 : width(view) / 32];
    if (variable) return variable;
    const Resource& resource = program.resources[index];
    Id type = declared.type = descriptor_type(index, view);
    if (resource.count == 0) module.need(spv::CapabilityRuntimeDescriptorArray);
    if (resource.count != 1) type = module.array(type, resource.count);

    Id contents = 0;
    if (!resource.data.empty() && std::ranges::max(resource.data) == 0) {
        contents = module.global(spv::OpConstantNull, type, {});
    } else if (!resource.data.empty()) {
        std::vector<uint32_t> words = resource.data;
        words.resize(std::max<size_t>(words.size(), (resource.size + 3) / 4));
        std::vector<std::pair<uint32_t, Id>> distinct;
        for (const uint32_t word : words) distinct.emplace_back(word, 0);
        std::ranges::sort(distinct);
        for (uint32_t& word : words) {
            Id& constant = std::ranges::lower_bound(distinct, word, {}, &std::pair<uint32_t, Id>::first)->second;
            if (!constant) constant = module.constant(Type::b32, number(typing.is_float_resource(index)), word);
            word = constant;
        }
        contents = module.global(spv::OpConstantComposite, type, words);
    }
    variable = add_variable(storage_of(resource.kind), type, contents);
    if (!is_bound(resource)) return variable;
    module.host.limits.require(Limit::maxBoundDescriptorSets, uint64_t{resource.set} + 1);
    module.decorate(variable, spv::DecorationDescriptorSet, {resource.set});
    module.decorate(variable, spv::DecorationBinding, {resource.binding});
    return variable;
}

Emitter::Operands Emitter::descriptor_chain(Value descriptor, Type view) {
    const Inst& inst = program[descriptor];
    Operands chain{variable_of(inst.imm, view)};
    if (program.resources[inst.imm].count == 1) return chain;
    chain.add(as_uint(inst.args[0]));
    const auto type = static_cast<size_t>(type_of_descriptor(program.resources[inst.imm]));
    if (program.is(inst.args[0], Op::Const) || type >= array_indexing.size() || !is_bound(program.resources[inst.imm]))
        return chain;
    module.need(array_indexing[type].first);
    if (inst.flags & flag::non_uniform) module.need(array_indexing[type].second);
    return chain;
}

Id Emitter::descriptor_pointer(Value descriptor, Type view) {
    const Operands chain = descriptor_chain(descriptor, view);
    if (chain.count == 1) return chain.words[0];
    const uint32_t index = program[descriptor].imm;
    const Id type = module.pointer(storage_of(program.resources[index].kind), descriptor_type(index, view));
    return compute(spv::OpAccessChain, type, chain);
}

void Emitter::mark_non_uniform(Value descriptor, Id result) {
    const Inst& inst = program[descriptor];
    if (!(inst.flags & flag::non_uniform) || !inst.args[0] || program.is(inst.args[0], Op::Const)) return;
    module.need(spv::CapabilityShaderNonUniform);
    module.decorate(result, spv::DecorationNonUniform);
}

// Asks for the robustness of a host to which check_bounds() has left this access's check.
void Emitter::count_on_robustness(Value descriptor) {
    const Resource& resource = program.resource_of(descriptor);
    const bool is_buffer = resource.kind <= ResourceKind::storage_buffer || resource.image.dim == Dim::buffer;
    if (!is_bound(resource) || program[current].is_in_bounds()) return;
    const Feature feature = is_buffer ? Feature::robustBufferAccess2 : Feature::robustImageAccess2;
    if (resource.kind == ResourceKind::storage_buffer ? host_checks_storage(program.resources, module.host)
                                                      : module.host.has(feature))
        return module.need(feature);
    if (has_unknown_length(resource, module.host) && module.host.has(Feature::robustBufferAccess))
        module.need(Feature::robustBufferAccess);
}

void Emitter::note_write(Value descriptor) {
    resources[program[descriptor].imm].written = true;
    const Resource& resource = program.resource_of(descriptor);
    if (!is_bound(resource) && resource.kind != ResourceKind::global) return;
    if (program.stage == Stage::fragment) module.need(Feature::fragmentStoresAndAtomics);
    if (program.stage < Stage::fragment) module.need(Feature::vertexPipelineStoresAndAtomics);
}

void Emitter::finish_resources() {
    for (size_t i = 0; i < resources.size(); ++i) {
        const Declared& declared = resources[i];
        const Resource& resource = program.resources[i];
        if (!declared.type) continue;
        if (resource.kind == ResourceKind::push_constants) {
            reflection.push_constant_offset = resource.binding;
            reflection.push_constant_size = resource.size;
        }
        if (resource.kind == ResourceKind::shared)
            reflection.shared_bytes += resource.dynamic_parts != 0 ? resource.size : 4 * resource.length(4);
        if (!is_bound(resource)) continue;
        const auto same = std::ranges::find_if(reflection.descriptors, [&](const Reflection::Descriptor& other) {
            return other.set == resource.set && other.binding == resource.binding &&
                   other.type == type_of_descriptor(resource);
        });
        const uint32_t bytes = bytes_in_use(resource, declared.reach);
        const bool is_read =
            declared.read || (resource.kind != ResourceKind::storage_buffer && resource.kind != ResourceKind::image);
        if (same != reflection.descriptors.end()) {
            same->written |= declared.written;
            same->read |= is_read;
            same->compared |= declared.compared;
            same->bytes = bytes != 0 && same->bytes != 0 ? std::max(same->bytes, bytes) : 0;
        } else {
            reflection.descriptors.push_back({type_of_descriptor(resource), resource.set, resource.binding,
                                              resource.count, declared.written, bytes, resource.guest, is_read,
                                              resource.image.view(), resource.image.number, resource.image.multisampled,
                                              declared.compared});
        }
        if (resource.kind != ResourceKind::storage_buffer && resource.kind != ResourceKind::image) continue;
        const bool has_several_views = std::ranges::count(declared.variables, 0U) + 1 < std::ssize(declared.variables);
        for (const Id variable : declared.variables) {
            if (!variable) continue;
            // Drivers take NonWritable to mean that the contents do not change.
            if (!declared.written && !resource.aliased) module.decorate(variable, spv::DecorationNonWritable);
            if (resource.kind == ResourceKind::image && !declared.read)
                module.decorate(variable, spv::DecorationNonReadable);
            if (resource.aliased || (declared.written && has_several_views))
                module.decorate(variable, spv::DecorationAliased);
            if (resource.coherent) module.decorate(variable, spv::DecorationCoherent);
        }
    }
}

}  // namespace dragoman::spirv
