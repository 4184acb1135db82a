// What Vulkan does not say about a driver, and we know.
#pragma once

#include "base/host.hpp"

namespace dragoman {

// As Vulkan reports it.
struct DriverIdentity {
    uint32_t driver_id = 0;  // a VkDriverId; 0 where the device does not tell
    uint32_t vendor_id = 0;
    std::string_view device_name;
    std::string_view driver_info;
};

// Sets the host's traits, how it rounds and which denormals it keeps. Of a driver that we do not know, we assume no
// virtue and no fault.
void add_known_traits(Host& host, const DriverIdentity& identity);

}  // namespace dragoman
