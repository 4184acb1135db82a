// As much of a Vulkan application as `doctor` needs. Failure is an Error.
#pragma once

#include "device/physical.hpp"

namespace dragoman::cli {

class Loader {
public:
    Loader();

    uint32_t version() const;
    std::vector<std::string> layers() const;  // that it finds

    template <class Function>
    Function function(VkInstance instance, const char* name) const {
        return reinterpret_cast<Function>(find(instance, name));
    }

    const PFN_vkGetInstanceProcAddr find;
};

class LoaderInstance {
public:
    // `layer` is enabled by name, if it is given.
    LoaderInstance(const Loader& loader, const char* layer);
    LoaderInstance(const LoaderInstance&) = delete;
    LoaderInstance& operator=(const LoaderInstance&) = delete;
    ~LoaderInstance();

    std::vector<VkPhysicalDevice> devices() const;  // at least one
    std::vector<std::string> active_layers() const;
    const DeviceQueries& queries() const { return queries_; }

    template <class Function>
    Function function(const char* name) const {
        return loader_.function<Function>(handle_, name);
    }

private:
    const Loader& loader_;
    VkInstance handle_{};
    DeviceQueries queries_;
};

// With one queue, and nothing enabled.
class LoaderDevice {
public:
    LoaderDevice(const LoaderInstance& instance, VkPhysicalDevice physical);
    LoaderDevice(const LoaderDevice&) = delete;
    LoaderDevice& operator=(const LoaderDevice&) = delete;
    ~LoaderDevice();

    VkDevice handle() const { return handle_; }

    template <class Function>
    Function function(const char* name) const {
        return reinterpret_cast<Function>(find_(handle_, name));
    }

private:
    PFN_vkGetDeviceProcAddr find_;
    VkDevice handle_{};
};

}  // namespace dragoman::cli
