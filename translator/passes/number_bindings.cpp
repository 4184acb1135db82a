#include <algorithm>

#include "lower/free_bindings.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void number_bindings(Program& program, const Numbering& numbering) {
    const std::vector<bool> is_used = find_used_resources(program);
    const auto is_ours = [](const Resource* resource) { return resource->binding == BlockPlace::numbered; };
    std::vector<Resource*> resources;
    for (size_t i = 0; i < is_used.size(); ++i) {
        Resource& resource = program.resources[i];
        // Heaps and our own blocks are where the caller has put them, if it has.
        if (is_used[i] && is_bound(resource) && (resource.guest.kind > GuestResource::Kind::heap || is_ours(&resource)))
            resources.push_back(&resource);
    }
    const auto rank = [&](const Resource* resource) {
        return std::ranges::find(numbering.order, type_of_descriptor(*resource)) - numbering.order.begin();
    };
    std::ranges::stable_sort(resources, [&](const Resource* x, const Resource* y) {
        if (rank(x) != rank(y)) return rank(x) < rank(y);
        if (is_ours(x) != is_ours(y)) return is_ours(x);
        return std::tie(x->guest.word, x->guest.sampler, x->guest.at) <
               std::tie(y->guest.word, y->guest.sampler, y->guest.at);
    });
    // Several views of one resource keep sharing their binding.
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> numbers;
    for (Resource* const resource : resources) {
        const uint32_t next = numbering.first + size32(numbers);
        if (is_ours(resource)) program.values_place = {numbering.set, next, program.values_place.offset};
        resource->binding = numbers.try_emplace({resource->set, resource->binding}, next).first->second;
        resource->set = numbering.set;
    }
}

}  // namespace dragoman::passes
