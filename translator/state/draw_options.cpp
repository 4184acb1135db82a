#include "state/draw_options.hpp"

#include <bit>

#include "base/error.hpp"

namespace dragoman {
namespace {

constexpr uint32_t last_block_offset = 65536 - 64;

Floats4 read_floats(const Node& list) {
    const std::vector<Node> items = list.items();
    if (items.size() != 4) fail("the state's \"{}\" needs four numbers, not {}", list.path(), items.size());
    Floats4 floats{};
    for (size_t i = 0; i < 4; ++i) floats[i] = items[i].f32();
    return floats;
}

Numbering read_numbering(const Node& given) {
    given.allow({"set", "first", "order"});
    Numbering numbering{given["set"].u32(0), given["first"].u32(0)};
    for (const Node& type : given["order"].items())
        numbering.order.push_back(static_cast<DescriptorType>(type.choice(descriptor_names)));
    return numbering;
}

}  // namespace

BlockPlace read_block_place(const Node& given, bool may_be_numbered) {
    const bool is_pushed = !given["set"] && !given["binding"];
    const Node offset = given[is_pushed ? "push" : "offset"];
    const uint32_t byte = offset || is_pushed ? offset.within(0, last_block_offset) : 0;
    if (byte % 4 != 0) fail("the state's \"{}\" starts at byte {}, which is no multiple of 4", given.path(), byte);
    if (is_pushed) return {.offset = byte};
    const Node binding = given["binding"];
    return {given["set"].within(0, BlockPlace::pushed - 1),
            may_be_numbered && !binding ? BlockPlace::numbered : binding.within(0, BlockPlace::numbered - 1), byte};
}

RunTime read_run_time(const GuestState& state) {
    const Node given = state.stated("run_time");
    if (!given) return {};
    given.allow({"push", "set", "binding", "offset", "buffers", "scale", "fixed_function", "alignment"});
    RunTime run_time{read_block_place(given, true), given["buffers"].flag(), given["scale"].flag(),
                     given["fixed_function"].flag()};
    run_time.alignment = given["alignment"].u32(run_time.alignment);
    if (!std::has_single_bit(run_time.alignment))
        fail("the state's \"alignment\" must be a power of two, not {}", run_time.alignment);
    return run_time;
}

DrawOptions read_draw_options(GuestState& state, Stage stage) {
    DrawOptions draw{.run_time = read_run_time(state), .has_shared_buffer = state.stated("shared_buffer").flag()};
    if (const Node bindings = state.get("bindings")) draw.numbering = read_numbering(bindings);
    if (draw.run_time.place && draw.run_time.place->binding == BlockPlace::numbered && !draw.numbering)
        fail("the buffer of \"run_time\" has no binding, and the state has no \"bindings\" to number it by");
    if (stage == Stage::fragment) draw.dual_source_blending = state.get("dual_source_blending").flag();
    if (stage != Stage::vertex && stage != Stage::tess_eval && stage != Stage::geometry) return draw;
    if (const Node viewport = state.get("viewport")) draw.viewport = read_floats(viewport);
    for (const Node& plane : state.get("clip_planes").items()) {
        plane.allow({"index", "plane"});
        draw.clip_planes[plane["index"].within(0, 7)] = read_floats(plane["plane"]);
    }
    return draw;
}

uint32_t read_table_length(const GuestState& state) {
    const Node length = state.stated("table_length");
    return length ? length.within(0, 256) : 0;
}

}  // namespace dragoman
