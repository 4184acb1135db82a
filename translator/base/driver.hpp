// What Vulkan does not say about a driver, and we know.
#pragma once

#include "base/host.hpp"

namespace dragoman {

struct HostDriver {
    bool runs_on_cpu = false;
    uint32_t vendor = 0;  // Vulkan's vendorID
    uint32_t major_version = 0;
};

// Sets how the host rounds, which denormals it keeps, and its faults.
void add_known_traits(Host& host, const HostDriver& driver);

}  // namespace dragoman
