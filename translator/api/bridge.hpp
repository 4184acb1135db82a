// Between our types and those of dragoman.h, for the library and the layer alike.
#pragma once

#include <dragoman.h>

#include "cache/cache.hpp"

namespace dragoman {

class ShaderView : public DragomanShader {
public:
    explicit ShaderView(ShaderPtr shader);
    ShaderView(const ShaderView&) = delete;
    ShaderView& operator=(const ShaderView&) = delete;

private:
    struct EntryPoint : DragomanEntryPoint {
        std::vector<DragomanDescriptor> descriptor_list;
        std::vector<DragomanGuestResource> guest_list;
        std::vector<const DragomanGuestResource*> guest_pointers;
        std::vector<DragomanLocation> input_list;
        std::vector<DragomanLocation> output_list;
        std::vector<const char*> feature_list;
    };

    ShaderPtr shader_;
    std::string hash_;
    std::vector<EntryPoint> entries_;
    std::vector<const DragomanEntryPoint*> pointers_;
};

// `state` and `ask` may be null.
Request make_request(const void* code, size_t size, const char* state, DragomanAsk ask, void* user);

DragomanStage stage_flag(Stage stage);

// From VkShaderStageFlags to Host::subgroup_stages.
uint32_t stage_bits(uint32_t flags);

}  // namespace dragoman
