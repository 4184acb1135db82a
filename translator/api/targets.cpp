#include "api/targets.hpp"

namespace dragoman {
namespace {

ExactFloats to_exact_floats(const DragomanExactFloats& given) {
    const uint32_t choice = number_in(given);
    if (choice > DRAGOMAN_EXACT_FLOATS_NEVER) fail("exact_floats cannot be {}", choice);
    return static_cast<ExactFloats>(choice);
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
    host.exact_floats = to_exact_floats(from.exact_floats);
    return host;
}

auto numbers_of(const DragomanHost& host) {
    const auto& [size, features, feature_count, version, lanes, least, most, stages, sets, splits, keeps_32, flushes_64,
                 exact, limits, limit_count, flushes_16] = host;
    return std::tuple(features != nullptr, feature_count, version, lanes, least, most, stages, sets, splits, keeps_32,
                      flushes_64, number_in(exact), limit_count, flushes_16);
}

}  // namespace

DescribedHost::DescribedHost(const DragomanHost& host) : target(to_host(host)), numbers_(host) {
    if (host.features) features_.assign(host.features, host.features + host.feature_count);
    for (const auto& [name, value] : std::span(host.limits, host.limit_count)) limits_.emplace_back(name, value);
}

bool DescribedHost::is_described_by(const DragomanHost& host) const {
    if (numbers_of(host) != numbers_of(numbers_)) return false;
    for (const char* const* theirs = host.features; const std::string& ours : features_)
        if (std::strcmp(ours.c_str(), *theirs++) != 0) return false;
    return std::ranges::equal(
        limits_, std::span(host.limits, host.limit_count), [](const auto& ours, const DragomanLimit& theirs) {
            return ours.second == theirs.value && std::strcmp(ours.first.c_str(), theirs.name) == 0;
        });
}

const Target& desktop_target() {
    static const Target desktop;
    return desktop;
}

}  // namespace dragoman

using namespace dragoman;

std::shared_ptr<const DescribedHost> DragomanCache::describe(const DragomanHost& host) {
    const std::lock_guard lock(mutex_);
    if (!last_host_ || !last_host_->is_described_by(host)) last_host_ = std::make_shared<DescribedHost>(host);
    return last_host_;
}

DragomanResult dragoman_create_target(const DragomanHost* host, DragomanTarget** target) {
    return hand_out(
        target, [&] { return new DragomanTarget{host ? Target(to_host(adopt(host, "the host"))) : desktop_target()}; });
}

DragomanResult dragoman_create_device_target(const DragomanDeviceInfo* info, DragomanTarget** target) {
    return hand_out(target, [&] {
        const auto given = adopt(info, "the device's info");
        if (!given.get_instance_proc_addr || !given.instance || !given.physical_device || !given.create_info)
            fail("the device's info needs get_instance_proc_addr, instance, physical_device and create_info");
        auto made = std::make_unique<DragomanTarget>();
        made->queries = {given.get_instance_proc_addr, given.instance, given.api_version};
        made->plan = std::make_unique<DevicePlan>(
            PhysicalDevice{made->queries, given.physical_device}, *given.create_info,
            given.add_features ? DevicePlan::Additions::harmless : DevicePlan::Additions::none);
        Host host = made->plan->host();
        host.exact_floats = to_exact_floats(given.exact_floats);
        made->target = Target(host);
        return made.release();
    });
}

const VkDeviceCreateInfo* dragoman_get_device_create_info(const DragomanTarget* target) {
    return target && target->plan ? &target->plan->info() : nullptr;
}

void dragoman_destroy_target(DragomanTarget* target) { delete target; }

DragomanResult dragoman_create_cache(const DragomanCacheInfo* info, DragomanCache** cache) {
    return hand_out(cache, [&] {
        const auto given = adopt(info, "the cache's info");
        return new DragomanCache(CacheSettings{given.memory_bytes ? given.memory_bytes : default_memory_bytes,
                                               given.disk_folder ? given.disk_folder : "",
                                               given.disk_bytes ? given.disk_bytes : default_disk_bytes,
                                               given.skip_validation ? Validation::none : Validation::linear});
    });
}

void dragoman_destroy_cache(DragomanCache* cache) { delete cache; }
