#include "base/driver.hpp"

namespace dragoman {

void add_known_traits(Host& host, const HostDriver& driver) {
    // GPUs round a multiply-add once and keep the denormals of doubles, which is what a Host says by itself.
    if (!driver.runs_on_cpu) return;
    const bool is_lavapipe = driver.vendor == 0x10005;
    const bool is_old_lavapipe = is_lavapipe && driver.major_version < 23;
    const bool is_swiftshader = driver.vendor == 0x1ae0;
    host.fuses_fma = is_lavapipe && driver.major_version >= 24;
    host.kept_denormals = is_old_lavapipe ? 32 | 64 : 0;
    if (is_old_lavapipe || is_swiftshader) host.features.add(Feature::FAULT_losesLoopValues);
    if (is_lavapipe) host.features.add(Feature::FAULT_waitsAtLesserBarriers);
}

}  // namespace dragoman
