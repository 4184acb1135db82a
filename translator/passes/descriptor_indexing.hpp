// The features that a host needs in order to index an array of descriptors.
#pragma once

#include "base/host.hpp"
#include "ir/interface.hpp"

namespace dragoman::passes {

struct IndexingFeatures {
    Feature dynamic;      // for an index that is not constant
    Feature non_uniform;  // for one that differs between lanes, too
};

inline IndexingFeatures indexing_features(const ir::Resource& resource) {
    using enum Feature;
    switch (ir::type_of_descriptor(resource)) {
        case DescriptorType::uniform_buffer:
            return {shaderUniformBufferArrayDynamicIndexing, shaderUniformBufferArrayNonUniformIndexing};
        case DescriptorType::storage_buffer:
            return {shaderStorageBufferArrayDynamicIndexing, shaderStorageBufferArrayNonUniformIndexing};
        case DescriptorType::uniform_texel_buffer:
            return {shaderUniformTexelBufferArrayDynamicIndexing, shaderUniformTexelBufferArrayNonUniformIndexing};
        case DescriptorType::storage_texel_buffer:
            return {shaderStorageTexelBufferArrayDynamicIndexing, shaderStorageTexelBufferArrayNonUniformIndexing};
        case DescriptorType::storage_image:
            return {shaderStorageImageArrayDynamicIndexing, shaderStorageImageArrayNonUniformIndexing};
        default: return {shaderSampledImageArrayDynamicIndexing, shaderSampledImageArrayNonUniformIndexing};
    }
}

}  // namespace dragoman::passes
