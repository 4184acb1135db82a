#include "gcn/files/patch_layout.hpp"

#include "base/error.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t most_locations = 32;

std::optional<RecordPlace> read_place(const Node& list) {
    constexpr uint32_t most = 1 << 24;
    if (!list) return {};
    const std::vector<Node> items = list.items();
    if (items.size() != 3) fail("the state's \"{}\" needs a base and two strides", list.path());
    const RecordPlace place{items[0].within(0, most), items[1].within(0, most), items[2].within(16, most)};
    if ((place.base | place.point | place.attribute) % 4 != 0)
        fail("the state's \"{}\" must have multiples of 4", list.path());
    return place;
}

RecordLayout read_record(const Node& given) {
    if (!given) return {};
    given.allow({"size", "lds", "offchip"});
    const RecordLayout record{given["size"].within(0, 16 * most_locations), read_place(given["lds"]),
                              read_place(given["offchip"])};
    if (record.size % 4 != 0)
        fail("the size of the state's \"{}\" is {}, which is no multiple of 4", given.path(), record.size);
    return record;
}

}  // namespace

PatchLayout read_patch_layout(const Node& given) {
    if (!given) fail("the stages of tessellation need the state's \"patch_layout\"");
    given.allow({"input", "output", "patch"});
    PatchLayout layout{read_record(given["input"]), {}, read_record(given["patch"])};
    if (given["output"]) layout.output = read_record(given["output"]);
    if (layout.output.value_or(layout.input).locations() + layout.patch.locations() > most_locations)
        fail("a patch's output point and its constants together pass the limit of {} bytes", 16 * most_locations);
    return layout;
}

}  // namespace dragoman::gcn
