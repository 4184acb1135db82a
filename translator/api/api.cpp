// Translating a blob.
#include "api/targets.hpp"

namespace dragoman {
namespace {

// What the caller destroys.
struct OwnedShader : DragomanShader {
    explicit OwnedShader(ShaderPtr shader) : DragomanShader(view_of(*shader)), kept(std::move(shader)) {}

    ShaderPtr kept;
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
