// The C API's objects that say what to translate for, and where to keep it.
#pragma once

#include <dragoman_vulkan.h>

#include "api/bridge.hpp"
#include "device/plan.hpp"

struct DragomanTarget {
    dragoman::Target target;
    // For one that was made from a device.
    dragoman::DeviceQueries queries;
    std::unique_ptr<const dragoman::DevicePlan> plan;
};

namespace dragoman {

// A DragomanHost and the Target made from it. Making one costs many times more than a cache hit, so the description is
// kept to compare the next call's with.
class DescribedHost {
public:
    // An Error for a host that cannot exist.
    explicit DescribedHost(const DragomanHost& host);

    bool is_described_by(const DragomanHost& host) const;

    const Target target;

private:
    DragomanHost numbers_;  // its pointers only tell whether there is a list
    std::vector<std::string> features_;
    std::vector<std::pair<std::string, int64_t>> limits_;
};

// For a caller that gives neither a host nor a target.
const Target& desktop_target();

}  // namespace dragoman

struct DragomanCache : dragoman::ShaderCache {
    using ShaderCache::ShaderCache;

    // The last one is remembered.
    std::shared_ptr<const dragoman::DescribedHost> describe(const DragomanHost& host);

private:
    std::mutex mutex_;
    std::shared_ptr<const dragoman::DescribedHost> last_host_;
};
