#include "direct3d.hpp"

#include <bit>
#include <span>

namespace dragoman::cli {
namespace {

using Ordered = nlohmann::ordered_json;

Ordered json_of(const RootLayout::Parameter& parameter, const RootLayout& layout) {
    constexpr std::array types{"table", "constants", "cbv", "srv", "uav"};
    constexpr std::array classes{"t", "u", "b", "s"};
    Ordered object{{"type", types.at(parameter.type)},
                   {"stages", parameter.stages},
                   {"offset", parameter.offset},
                   {"size", parameter.size}};
    for (const RootLayout::Range& range :
         std::span(layout.ranges).subspan(parameter.first_range, parameter.range_count))
        object["ranges"].push_back({{"class", classes.at(range.type)},
                                    {"space", range.space},
                                    {"register", range.first_register},
                                    {"count", range.count},
                                    {"offset", range.offset}});
    return object;
}

Ordered json_of(const RootLayout::Sampler& one) {
    const auto number = [](uint32_t bits) { return std::bit_cast<float>(bits); };
    return {{"space", one.space},
            {"register", one.first_register},
            {"set", one.set},
            {"binding", one.binding},
            {"magFilter", one.mag_filter},
            {"minFilter", one.min_filter},
            {"mipmapMode", one.mipmap_mode},
            {"addressModes", {one.address_u, one.address_v, one.address_w}},
            {"mipLodBias", number(one.mip_lod_bias)},
            {"maxAnisotropy", number(one.max_anisotropy)},
            {"compareEnable", one.compare_enable},
            {"compareOp", one.compare_op},
            {"minLod", number(one.min_lod)},
            {"maxLod", number(one.max_lod)},
            {"borderColor", one.border_color},
            {"unnormalizedCoordinates", one.unnormalized_coordinates},
            {"reductionMode", one.reduction_mode}};
}

Ordered json_of(const RootLayout& layout) {
    const auto [set, binding, offset] = layout.place;
    Ordered object{{"size", layout.size}};
    if (!layout.is_local)
        object["root_data"] = set == BlockPlace::pushed
                                  ? Ordered{{"push", offset}}
                                  : Ordered{{"set", set}, {"binding", binding}, {"offset", offset}};
    for (const RootLayout::Parameter& parameter : layout.parameters)
        object["parameters"].push_back(json_of(parameter, layout));
    for (const RootLayout::Sampler& sampler : layout.samplers) object["static_samplers"].push_back(json_of(sampler));
    for (const RootLayout::Binding& one : layout.bindings) {
        const std::string_view type = descriptor_names[std::min<size_t>(one.type, descriptor_names.size() - 1)];
        object["bindings"].push_back(
            {{"set", one.set}, {"binding", one.binding}, {"type", type}, {"count", one.count}});
    }
    return object;
}

}  // namespace

Ordered describe_direct3d(const Direct3D& direct3d) {
    Ordered object = Ordered::object();
    for (const Semantic& one : direct3d.semantics)
        object["semantics"].push_back({{"name", one.name},
                                       {"output", one.output},
                                       {"location", one.location},
                                       {"component", one.component},
                                       {"components", one.components},
                                       {"type", number_names.at(static_cast<size_t>(one.number))},
                                       {"patch", one.patch},
                                       {"per_primitive", one.per_primitive}});
    for (const RootLayout& layout : direct3d.root_layouts)
        object[layout.is_local ? "local_root_layout" : "root_layout"] = json_of(layout);
    return object;
}

}  // namespace dragoman::cli
