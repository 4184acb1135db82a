// A deep copy of a create-info, from which a variant is made after the application's call has returned.
#pragma once

#include <forward_list>

#include "stages.hpp"

namespace dragoman {

// Owns what the copy points to, and keeps the objects that it names alive. A guest's code is left out.
// Saving is an Error if the create-info holds a structure that cannot be copied.
class SavedInfo {
public:
    explicit SavedInfo(Device& device) : device_(device) {}
    SavedInfo(const SavedInfo&) = delete;
    SavedInfo& operator=(const SavedInfo&) = delete;

    // `codes` starts with those of the create-info's stages, and `fixed` includes its libraries' state.
    VkGraphicsPipelineCreateInfo save(const VkGraphicsPipelineCreateInfo& info, std::span<const StageCode> codes,
                                      const FixedState& fixed);
    VkShaderCreateInfoEXT save(const VkShaderCreateInfoEXT& info);

private:
    void* copy_bytes(const void* from, size_t size);
    template <class T>
    T* copy(const T* from, size_t count = 1) {
        return static_cast<T*>(copy_bytes(from, count * sizeof(T)));
    }
    const char* copy_text(const char* text);
    const void* copy_chain(const void* head);
    bool copy_specially(VkBaseOutStructure& node);
    void forget_ignored(VkBaseOutStructure& node) const;
    const VkSpecializationInfo* copy_specialization(const VkSpecializationInfo* from);
    const StageInfo* copy_stages(std::span<const StageInfo> stages, std::span<const StageCode> codes);
    template <class Handle>
    void keep(KeptObjects::Destroy<Handle> destroy, Handle handle) {
        if (handle) holds_.push_back(device_.kept.keep(destroy, handle));
    }

    Device& device_;
    std::forward_list<std::vector<std::byte>> blocks_;
    std::vector<KeptObjects::Hold> holds_;
    const VkGraphicsPipelineCreateInfo* pipeline_ = nullptr;  // while it is being saved
    bool uses_colour_formats_ = false;
};

}  // namespace dragoman
