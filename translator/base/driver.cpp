#include "base/driver.hpp"

#include <algorithm>
#include <charconv>

namespace dragoman {
namespace {

// The values of VkDriverId.
enum class Driver : uint8_t {
    unknown = 0,
    amd = 1,
    amdvlk = 2,
    radv = 3,
    nvidia = 4,
    intel = 5,
    anv = 6,
    mali = 9,
    swiftshader = 10,
    lavapipe = 13,
    moltenvk = 14,
    panvk = 20,
    nvk = 24,
    honeykrisp = 26,
    kosmickrisp = 28,
};

// Vulkan 1.1 has no driver ID. The software drivers can still be told by their vendor, and must be, for their faults.
Driver driver_of(const DriverIdentity& identity) {
    if (identity.vendor_id == 0x10005 && identity.driver_id == 0) return Driver::lavapipe;
    if (identity.vendor_id == 0x1ae0 && identity.driver_id == 0) return Driver::swiftshader;
    return identity.driver_id <= UINT8_MAX ? static_cast<Driver>(identity.driver_id) : Driver::unknown;
}

// From "Mesa 24.2.8 ...", since lavapipe's driverVersion is 0.0.1 up to 25.0.
unsigned mesa_release(std::string_view info) {
    constexpr std::string_view prefix = "Mesa ";
    unsigned release = 0;
    if (info.starts_with(prefix)) std::from_chars(info.data() + prefix.size(), info.data() + info.size(), release);
    return release;
}

// Such chips have a multiply-add that rounds twice, which RADV uses for Fma. The name ends in "(RADV CHIP)".
bool is_before_rdna2(std::string_view device_name) {
    static constexpr std::array chips{"TAHITI", "PITCAIRN", "VERDE",   "OLAND", "HAINAN",  "BONAIRE",
                                      "KAVERI", "KABINI",   "HAWAII",  "TONGA", "ICELAND", "FIJI",
                                      "STONEY", "CARRIZO",  "POLARIS", "VEGA",  "RAVEN",   "RENOIR",
                                      "MI100",  "MI200",    "NAVI1",   "GFX9",  "GFX101"};
    const size_t at = device_name.rfind("RADV ");
    if (at == std::string_view::npos) return true;
    return std::ranges::any_of(
        chips, [&](std::string_view chip) { return device_name.substr(at).find(chip) != std::string_view::npos; });
}

void describe_lavapipe(Host& host, unsigned release) {
    host.traits.add(Trait::waits_at_lesser_barriers);
    host.traits.add(Trait::misrounds_doubles);
    host.traits.add(Trait::splits_half_fma);
    host.fuses_fma = release >= 26;
    // The releases between these two have not been seen, so they get the faults of both and the virtues of neither.
    host.kept_denormals = release == 22 ? 16 | 32 | 64 : 16;
    if (release == 22) host.traits.add(Trait::checks_uniform_buffers);
    if (release != 22) host.traits.add(Trait::loads_for_idle_lanes);
    if (release < 26) host.traits.add(Trait::loses_loop_values);
    if (release >= 26) host.traits.add(Trait::flushes_denormals);
}

}  // namespace

void add_known_traits(Host& host, const DriverIdentity& identity) {
    host.traits.reset();
    host.fuses_fma = false;
    host.kept_denormals = 64;  // no GPU with doubles flushes them unasked
    switch (driver_of(identity)) {
        case Driver::lavapipe: return describe_lavapipe(host, mesa_release(identity.driver_info));
        case Driver::swiftshader:
            host.kept_denormals = 0;
            host.traits.add(Trait::cannot_measure_arrayed_buffers);
            return host.traits.add(Trait::loses_loop_values);
        case Driver::radv:
            host.fuses_fma = !is_before_rdna2(identity.device_name);
            host.kept_denormals = 16 | 64;
            [[fallthrough]];
        case Driver::amd:
        case Driver::amdvlk:
            host.traits.add(Trait::interpolates_differences);
            host.traits.add(Trait::orders_zeros);
            return host.traits.add(Trait::fuses_double_fma);
        case Driver::nvidia:
        case Driver::nvk:
            // NVIDIA's own has no mode for 32-bit denormals.
            host.traits.add(driver_of(identity) == Driver::nvk ? Trait::splits_robust_loads : Trait::flushes_denormals);
            host.traits.add(Trait::orders_zeros);
            [[fallthrough]];
        case Driver::intel:
        case Driver::anv:
        case Driver::mali:
        case Driver::panvk:
        case Driver::moltenvk:
        case Driver::honeykrisp:
        case Driver::kosmickrisp: host.fuses_fma = true; break;
        default: break;  // Adreno's multiply-add, for one, rounds twice
    }
}

}  // namespace dragoman
