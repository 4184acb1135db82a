#include "state/heaps.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace dragoman {

Heaps read_heaps(const Node& given) {
    constexpr uint32_t first_binding = 640;
    static constexpr std::array<std::string_view, 9> names{"uniform_buffer", "sampled_image", "uniform_texel_buffer",
                                                           "storage_buffer", "storage_image", "storage_texel_buffer",
                                                           "sampler",        "counter",       "acceleration_structure"};
    Heaps heaps;
    for (uint32_t heap = 0; heap < names.size(); ++heap) heaps.all[heap].binding = first_binding + heap;
    for (const Node& node : given.members()) {
        const auto* const name = std::ranges::find(names, node.key());
        if (name == names.end()) fail("unknown key \"{}\" in the state's \"heaps\"", printable(node.key()));
        node.allow({"set", "binding"});
        heaps.all[static_cast<size_t>(name - names.begin())] = {node["set"].u32(), node["binding"].u32()};
    }
    return heaps;
}

}  // namespace dragoman
