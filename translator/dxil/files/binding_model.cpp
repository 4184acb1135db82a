#include "dxil/files/binding_model.hpp"

#include "state/draw_options.hpp"

namespace dragoman::dxil {

SetAndBinding read_set_and_binding(const Node& given, SetAndBinding absent) {
    if (!given) return absent;
    given.allow({"set", "binding"});
    return {given["set"].u32(), given["binding"].within(0, 1U << 30)};
}

BindingModel::BindingModel(GuestState& state) : heaps(read_heaps(state.get("heaps"))) {
    if (const Node place = state.get("root_data")) {
        place.allow({"push", "set", "binding", "offset"});
        root_data = read_block_place(place);
    }
    if (const Node given = state.get("views")) {
        given.allow({"set", "binding", "offsets", "addresses"});
        views = {{given["set"].u32(views.place.set), given["binding"].u32(views.place.binding)},
                 given["offsets"].flag(),
                 given["addresses"].flag()};
    }
    static_samplers = read_set_and_binding(state.get("static_samplers"), static_samplers);
    local_static_samplers = read_set_and_binding(state.get("local_static_samplers"), local_static_samplers);
}

}  // namespace dragoman::dxil
