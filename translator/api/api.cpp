#include <algorithm>

#include "api/bridge.hpp"

struct DragomanCache : dragoman::ShaderCache {
    using ShaderCache::ShaderCache;
};

namespace dragoman {
namespace {

// A caller's structure at our size. Members that it lacks are zero; those that we lack have to be.
template <class T>
std::optional<T> adopt(const T* theirs) {
    if (!theirs || theirs->struct_size <= sizeof(size_t)) return {};
    const Bytes bytes(reinterpret_cast<const uint8_t*>(theirs), theirs->struct_size);
    const size_t shared = std::min(bytes.size(), sizeof(T));
    if (std::ranges::any_of(bytes.subspan(shared), std::identity())) return {};
    T ours{};
    std::memcpy(&ours, theirs, shared);
    return ours;
}

Host to_host(const DragomanHost& from) {
    Host host;
    if (from.features) {
        host.features.reset();
        host.traits.reset();
        for (const char* name : std::span(from.features, from.feature_count)) host.add(name);
    }
    if (from.descriptor_sets) host.limits[Limit::maxBoundDescriptorSets] = from.descriptor_sets;
    for (const auto& [name, value] : std::span(from.limits, from.limit_count))
        if (const auto limit = named<Limit>(name)) host.limits[*limit] = value;
    const auto given = [](uint32_t value, uint32_t otherwise) { return value ? value : otherwise; };
    host.spirv_version = std::min(given(from.spirv_version, host.spirv_version), host.spirv_version);
    host.subgroup_size = given(from.subgroup_size, host.subgroup_size);
    host.min_subgroup_size = given(from.min_subgroup_size, host.subgroup_size);
    host.max_subgroup_size = given(from.max_subgroup_size, host.subgroup_size);
    host.subgroup_stages = given(stage_bits(from.subgroup_stages), host.subgroup_stages);
    host.fuses_fma = !from.splits_fma;
    host.kept_denormals = (from.flushes_float16_denormals ? 0U : 16U) | (from.keeps_float32_denormals ? 32U : 0U) |
                          (from.flushes_float64_denormals ? 0U : 64U);
    host.exact_floats = static_cast<ExactFloats>(from.exact_floats);
    return host;
}

}  // namespace
}  // namespace dragoman

using namespace dragoman;

const char* dragoman_version() { return DRAGOMAN_VERSION; }

DragomanResult dragoman_translate(const DragomanTranslateInfo* info, const DragomanShader** shader) try {
    if (shader) *shader = nullptr;
    const auto asked = adopt(info);
    if (!shader || !asked) return DRAGOMAN_ERROR_INVALID_ARGUMENT;
    const auto host = adopt(asked->host);
    if (asked->host && (!host || host->exact_floats > DRAGOMAN_EXACT_FLOATS_NEVER))
        return DRAGOMAN_ERROR_INVALID_ARGUMENT;

    Request request = make_request(asked->code, asked->code_size, asked->state, asked->ask, asked->user);
    request.takes_dumped_host = !host;
    static const Target desktop;
    const Target usual = host ? Target(to_host(*host)) : desktop;
    const Target target = asked->debug_info ? Target(usual.host(), true) : usual;
    *shader =
        new ShaderView((asked->cache ? asked->cache->get(request, target) : ShaderCache().get(request, target)).shader);
    return (*shader)->error ? DRAGOMAN_ERROR_REFUSED : DRAGOMAN_SUCCESS;
} catch (const Error&) {
    return DRAGOMAN_ERROR_INVALID_ARGUMENT;
} catch (...) {
    return DRAGOMAN_ERROR_OUT_OF_MEMORY;
}

void dragoman_destroy_shader(const DragomanShader* shader) { delete static_cast<const ShaderView*>(shader); }

DragomanResult dragoman_create_cache(const DragomanCacheInfo* info, DragomanCache** cache) try {
    if (cache) *cache = nullptr;
    const auto asked = adopt(info);
    if (!cache || !asked) return DRAGOMAN_ERROR_INVALID_ARGUMENT;
    *cache = new DragomanCache(CacheSettings{asked->memory_bytes, asked->disk_folder ? asked->disk_folder : "",
                                             asked->disk_bytes, !asked->skip_validation});
    return DRAGOMAN_SUCCESS;
} catch (...) {
    return DRAGOMAN_ERROR_OUT_OF_MEMORY;
}

void dragoman_destroy_cache(DragomanCache* cache) { delete cache; }
