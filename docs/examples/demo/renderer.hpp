// An ordinary Vulkan 1.0 renderer that draws one triangle over a picture, or patches. It knows nothing of Dragoman.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

struct Drawing {
    std::map<VkShaderStageFlagBits, std::vector<uint32_t>> code;
    std::span<const uint32_t> parameters;  // the fragment shader's, at set 1, binding 0
    bool storage_buffers_only;             // for the parameters, and for the vertices at set 0, binding 640
    uint32_t size;
    uint32_t patches = 0;  // of one point each, in place of the triangle
};

class Renderer {
public:
    // `listener` hears the layers' messages.
    explicit Renderer(std::function<void(const VkDebugUtilsMessengerCallbackDataEXT&)> listener);
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer();

    std::string device_name() const;
    bool can_tessellate() const;
    // Returns RGBA bytes.
    std::vector<uint8_t> draw(const Drawing& drawing);

private:
    struct Buffer {
        VkBuffer handle;
        uint8_t* bytes;
    };

    // Creates an object that lasts as long as the renderer.
    template <class Handle, class Info>
    Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info);
    VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted);
    Buffer make_buffer(size_t size, const void* contents);
    VkImage make_image(uint32_t size);
    VkRenderPass make_render_pass();
    VkDescriptorSet make_set(uint32_t binding, VkDescriptorType type, VkBuffer buffer, VkDescriptorSetLayout& layout);
    VkPipeline make_pipeline(const Drawing& drawing, VkPipelineLayout layout, VkRenderPass pass);
    void submit(const std::function<void(VkCommandBuffer)>& record);

    std::function<void(const VkDebugUtilsMessengerCallbackDataEXT&)> listener_;
    VkInstance instance_{};
    VkDebugUtilsMessengerEXT messenger_{};
    VkPhysicalDevice physical_{};
    VkDevice device_{};
    uint32_t queue_family_ = 0;
    std::vector<std::function<void()>> cleanup_;
};
