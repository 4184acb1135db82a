// Translating a blob, and laying a root signature out.
#include "api/root_layouts.hpp"
#include "api/targets.hpp"
#include "state/json.hpp"

namespace dragoman {
namespace {

// What the caller destroys.
struct OwnedShader : DragomanShader {
    explicit OwnedShader(ShaderPtr shader) : DragomanShader(view_of(*shader)), kept(std::move(shader)) {}

    ShaderPtr kept;
};

struct OwnedRootLayout : RootLayoutView {
    OwnedRootLayout(const RootLayout& layout, json::Members keys, Bytes signature)
        : RootLayoutView(layout), serialized_text(json::base64(signature)) {
        keys[layout.is_local ? "local_root_signature" : "root_signature"] = serialized_text;
        state_text = json::object(keys);
        state = state_text.c_str();
        serialized = serialized_text.c_str();
    }

    std::string serialized_text;
    std::string state_text;
};

ShaderPtr translate_with(DragomanCache& cache, const DragomanTranslateInfo& info) {
    if (info.host && info.target) fail("a translation takes a host or a target, not both");
    const auto described = info.host ? cache.describe(adopt(info.host, "the host")) : nullptr;
    const Target& target = described ? described->target : info.target ? info.target->target : desktop_target();
    Request request = make_request(info.code, info.code_size, info.state, info.ask, info.user);
    request.takes_dumped_host = !info.host && !info.target;
    return (info.debug_info ? cache.get(request, Target(target.host(), true)) : cache.get(request, target)).shader;
}

}  // namespace
}  // namespace dragoman

using namespace dragoman;

const char* dragoman_version() { return DRAGOMAN_VERSION; }

DragomanResult dragoman_translate(const DragomanTranslateInfo* info, const DragomanShader** shader) {
    return hand_out(shader, [&] {
        const auto given = adopt(info, "the translation's info");
        std::optional<DragomanCache> none;
        return new OwnedShader(translate_with(given.cache ? *given.cache : none.emplace(), given));
    });
}

void dragoman_destroy_shader(const DragomanShader* shader) { delete static_cast<const OwnedShader*>(shader); }

DragomanResult dragoman_create_root_layout(const DragomanTranslateInfo* info, const DragomanRootLayout** layout) {
    return hand_out(layout, [&] {
        const auto given = adopt(info, "the root signature's info");
        const Bytes code{&required(static_cast<const uint8_t*>(given.code), "the root signature"), given.code_size};
        const std::string_view state = given.state ? given.state : "{}";
        if (given.host && given.target) fail("a root layout takes a host or a target, not both");
        std::optional<DescribedHost> described;
        const Target& target = given.host     ? described.emplace(adopt(given.host, "the host")).target
                               : given.target ? given.target->target
                                              : desktop_target();
        const Bytes signature = find_root_signature(code);
        return new OwnedRootLayout(lay_out_root_signature(signature, state, target.host()), json::members_of(state),
                                   signature);
    });
}

void dragoman_destroy_root_layout(const DragomanRootLayout* layout) {
    delete static_cast<const OwnedRootLayout*>(layout);
}
