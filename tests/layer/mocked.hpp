// For tests on the mock driver.
#pragma once

#include <dlfcn.h>

#include "mock/mock.hpp"
#include "support/samples.hpp"

namespace dragoman::test {

// Each Gpu that such a test makes is the mock's. The shared one is not.
class Mocked : public testing::Test {
protected:
    Mocked() { mock = {}; }

    Gpu& real = gpu();
    Mock& mock = *static_cast<Mock*>(
        dlsym(dlopen(build_path("tests/layer/libmock_driver.so").c_str(), RTLD_NOW), "dragoman_mock"));

private:
    Setting driver_{"VK_DRIVER_FILES", build_path("tests/layer/mock.json")};
};

// For Gpu::Options::device.
inline auto enabling(std::vector<const char*> extensions, const void* features = nullptr) {
    return [extensions = std::move(extensions), features](VkDeviceCreateInfo& info) {
        info.pNext = features;
        info.enabledExtensionCount = size32(extensions);
        info.ppEnabledExtensionNames = extensions.data();
    };
}

}  // namespace dragoman::test
