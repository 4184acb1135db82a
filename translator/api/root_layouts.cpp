#include "api/root_layouts.hpp"

#include <bit>

#include "base/bytes.hpp"

namespace dragoman {
namespace {

template <class From, class To>
void copy_words(const std::vector<From>& from, std::vector<To>& storage, const To*& items, uint32_t& count) {
    for (const From& item : from) storage.push_back(std::bit_cast<To>(item));
    items = storage.data();
    count = size32(storage);
}

}  // namespace

DragomanBlockPlace to_c(const BlockPlace& place) {
    const auto [set, binding, offset] = place;
    return set == BlockPlace::pushed ? DragomanBlockPlace{.offset = offset}
                                     : DragomanBlockPlace{1, set, binding, offset};
}

RootLayoutView::RootLayoutView(const RootLayout& from)
    : DragomanRootLayout{sizeof(DragomanRootLayout), from.flags, to_c(from.place), from.size} {
    copy_words(from.parameters, parameters_, parameters, parameter_count);
    copy_words(from.ranges, ranges_, ranges, range_count);
    copy_words(from.samplers, samplers_, samplers, sampler_count);
    copy_words(from.bindings, bindings_, bindings, binding_count);
}

}  // namespace dragoman
