#include "shader_objects.hpp"

#include <algorithm>

#include "container/magic.hpp"
#include "identifiers.hpp"
#include "shaders.hpp"
#include "sweeper.hpp"

namespace dragoman {
namespace {

// Our binary of a guest that adapts is its envelope, since the driver's could have no variants.
Code code_of(Device& device, const VkShaderCreateInfoEXT& info) {
    const bool is_binary = info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT;
    const Bytes bytes(static_cast<const uint8_t*>(info.pCode), info.codeSize);
    if (is_binary && identify(bytes) != Format::envelope) return {nullptr, recall_own_code(device, bytes)};
    return translate_code(device, device.shader_object_target, info.pCode, info.codeSize,
                          is_binary ? nullptr : info.pNext);
}

// A guest that does not adapt is, to its neighbours, like the application's own code.
OwnWords words_of(const StageCode& code) {
    if (code.variant) return {code.variant, &code.variant->translation.spirv};
    return code.own ? code.own->words : nullptr;
}

// A create-info as the next layer is to see it, with what it points to.
struct Edited {
    Edited(const Device& device, const VkShaderCreateInfoEXT& given, const StageCode& code)
        : info(given), chain(given.pNext) {
        hide_extension(chain);
        fit_to_device(
            device, code, info.pSpecializationInfo, chain, info.flags,
            {VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT, VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT});
        info.pNext = chain.head();
        if (!code.guest && info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) return;  // it has its point size already
        const std::span<const uint32_t> spirv = spirv_for(code, storage);
        if (spirv.empty()) return;
        info.codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
        info.pCode = spirv.data();
        info.codeSize = spirv.size_bytes();
    }

    VkShaderCreateInfoEXT info;
    Chain chain;
    std::vector<uint32_t> storage;
};

}  // namespace

class ShaderObject {
public:
    ShaderObject(Device& device, const VkShaderCreateInfoEXT& info)
        : code(make_stage_code(device, device.shader_object_target, code_of(device, info), info.stage, info.pName,
                               info.pSpecializationInfo)),
          adapts(code.adapts() ||
                 (code.is_linked_by_semantics() && !(info.flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT))),
          device_(device),
          saved_(device) {
        // The polygon mode is not known, so any last stage may draw points.
        choose_variants(device, device.shader_object_target, {&code, 1}, {.may_fill_with_points = true});
        if (!adapts) return;
        if (info.flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT)
            fail("shader {} depends on the state of each draw, so the device cannot bind it by itself",
                 code.guest->name.text());
        info_ = saved_.save(info);
        info_.flags &= ~VkFlags{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT};
    }
    ShaderObject(const ShaderObject&) = delete;
    ShaderObject& operator=(const ShaderObject&) = delete;
    ~ShaderObject() {
        for (const auto& [name, variant] : variants_) device_.next.DestroyShaderEXT(device_.handle, variant, nullptr);
    }

    // The one that the application has is `usual`.
    VkShaderEXT variant_for(const StageCode& chosen, VkShaderEXT usual) {
        if (!adapts || chosen.variant->name == code.variant->name) return usual;
        const std::lock_guard lock(variants_mutex_);
        VkShaderEXT& variant = variants_[chosen.variant->name];
        if (variant) return variant;
        const Edited edited(device_, info_, chosen);
        check(device_.next.CreateShadersEXT(device_.handle, 1, &edited.info, nullptr, &variant));
        return variant;
    }

    StageCode code;
    const bool adapts;
    const uint64_t serial = next_serial++;  // unlike a handle, never used again

    // What was chosen for the draws in which this was the last shader that adapts.
    using DrawKey = std::pair<DrawState, std::array<uint64_t, BoundShaders().size()>>;
    struct Choice {
        std::optional<BoundShaders> shaders;                // none if they were refused
        std::vector<std::weak_ptr<ShaderObject>> made_for;  // with one of these gone, no draw has this key again
    };
    std::mutex draws_mutex;
    std::map<DrawKey, Choice> by_draw;

    void remember(const DrawKey& key, Choice choice) {
        by_draw[key] = std::move(choice);
        sweeper_.sweep(by_draw, [](const auto& each) {
            return std::ranges::any_of(each.second.made_for, &std::weak_ptr<ShaderObject>::expired);
        });
    }

private:
    static inline std::atomic<uint64_t> next_serial = 1;

    Device& device_;
    SavedInfo saved_;
    VkShaderCreateInfoEXT info_{};
    std::mutex variants_mutex_;
    std::unordered_map<Hash, VkShaderEXT, Hash::Bucket> variants_;
    Sweeper sweeper_;
};

std::optional<BoundShaders> shaders_for_draw(Device& device, const BoundShaders& bound, const DrawState& draw) {
    std::array<std::shared_ptr<ShaderObject>, BoundShaders().size()> objects;
    ShaderObject::DrawKey key{draw, {}};
    ShaderObject* last_adapting = nullptr;
    for (size_t index = 0; index < bound.size(); ++index) {
        if (!bound[index] || !(objects[index] = device.shader_objects.find(bound[index]))) continue;
        key.second[index] = objects[index]->serial;
        if (objects[index]->adapts) last_adapting = objects[index].get();
    }
    if (!last_adapting) return bound;
    const std::lock_guard lock(last_adapting->draws_mutex);
    if (const auto known = last_adapting->by_draw.find(key); known != last_adapting->by_draw.end())
        return known->second.shaders;

    FixedState fixed{.attributes = draw.attributes, .colours = draw.colours, .topology = draw.topology};
    std::vector<StageCode> stages;
    std::vector<std::weak_ptr<ShaderObject>> made_for;
    for (const auto& object : objects) {
        if (!object) continue;
        stages.push_back(object->code);
        made_for.emplace_back(object);
        fixed.stages |= object->code.stage;
    }
    try {
        choose_variants(device, device.shader_object_target, stages, fixed);
    } catch (const Error&) {
        last_adapting->remember(key, {std::nullopt, made_for});
        throw;
    }
    BoundShaders chosen = bound;
    for (const StageCode& code : stages) {
        const auto index = static_cast<size_t>(std::countr_zero<VkFlags>(code.stage));
        chosen[index] = objects[index]->variant_for(code, bound[index]);
    }
    last_adapting->remember(key, {chosen, std::move(made_for)});
    return chosen;
}

VkResult hooks::CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* given,
                                 const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
    const auto device = device_of(handle);
    std::fill_n(shaders, count, VkShaderEXT{});
    return guarded(*device->instance, VK_ERROR_INITIALIZATION_FAILED, [&] {
        std::vector<std::shared_ptr<ShaderObject>> objects;
        std::list<Edited> storage;
        std::vector<VkShaderCreateInfoEXT> infos;
        for (const VkShaderCreateInfoEXT& info : std::span(given, count)) {
            objects.push_back(std::make_shared<ShaderObject>(*device, info));
            infos.push_back(storage.emplace_back(*device, info, objects.back()->code).info);
        }
        // Linked shaders can only be bound together, and a draw may need a variant of one of them.
        if (std::ranges::any_of(objects, [](const auto& object) { return object->adapts; }))
            for (VkShaderCreateInfoEXT& info : infos) info.flags &= ~VkFlags{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT};
        const VkResult result = device->next.CreateShadersEXT(handle, count, infos.data(), allocator, shaders);
        for (size_t index = 0; index < count; ++index)
            if (shaders[index]) device->shader_objects.put(shaders[index], objects[index]);
        return result;
    });
}

void hooks::DestroyShaderEXT(VkDevice handle, VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    device->shader_objects.take(shader);
    device->next.DestroyShaderEXT(handle, shader, allocator);
}

VkResult hooks::GetShaderBinaryDataEXT(VkDevice handle, VkShaderEXT shader, size_t* size, void* data) {
    const auto device = device_of(handle);
    const auto object = device->shader_objects.find(shader);
    return guarded(*device->instance, VK_ERROR_UNKNOWN, [&] {
        if (!object || !object->adapts) {
            check(device->next.GetShaderBinaryDataEXT(handle, shader, size, data));
            if (object && data)
                remember_own_code(*device, {static_cast<const uint8_t*>(data), *size}, words_of(object->code));
            return VK_SUCCESS;
        }
        const std::vector<uint8_t> envelope = object->code.guest->input.envelope();
        const bool fits = !data || *size >= envelope.size();
        *size = fits ? envelope.size() : 0;
        if (data) std::memcpy(data, envelope.data(), *size);
        return fits ? VK_SUCCESS : VK_INCOMPLETE;
    });
}

// Only a colour attachment's view says what numbers a fragment shader writes.
VkResult hooks::CreateImageView(VkDevice handle, const VkImageViewCreateInfo* info,
                                const VkAllocationCallbacks* allocator, VkImageView* view) {
    const auto device = device_of(handle);
    return guarded(*device->instance, VK_ERROR_UNKNOWN, [&] {
        const VkResult result = device->next.CreateImageView(handle, info, allocator, view);
        if (result == VK_SUCCESS) device->image_views.put(*view, info->format);
        return result;
    });
}

void hooks::DestroyImageView(VkDevice handle, VkImageView view, const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    device->image_views.take(view);
    device->next.DestroyImageView(handle, view, allocator);
}

}  // namespace dragoman
