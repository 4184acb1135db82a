#include "gcn/lift/sampler.hpp"

namespace dragoman::gcn {

Sampler::Sampler(Builder& b, Tables& tables, const ir::Bound& bound) : emulator(tables.emulator) {
    constexpr uint32_t unnormalized = 1 << 15, force_degamma = 1 << 20;
    const Bits first = tables.target(bound).words[0];
    const auto word = arg(b.ref(bound.handle), 0).constant();
    is_in_texels = (word.value_or(first.value) & unnormalized) != 0;
    forces_degamma = (word.value_or(first.value) & force_degamma) != 0;
    const uint32_t done_by_shader = (word ? ~0U : first.known) & (unnormalized | force_degamma);
    entry = &tables.as_changed(b, bound, harmless_sampler_bits | done_by_shader);
    descriptor = tables.descriptor(b, bound, *entry);
    if (!tables.shader.kernel) return;
    constexpr uint32_t magnifies_linearly = 1 << 20;
    counts_texels = (arg(b.ref(bound.handle), 0) & unnormalized).ne(0);
    is_nearest = (arg(b.ref(bound.handle), 2) & magnifies_linearly).eq(0);
}

// Of XY_MAG_FILTER and XY_MIN_FILTER the low bit is for linear, and of MIP_FILTER the high one.
Sampler::Filters Sampler::filters() const {
    constexpr uint32_t magnified = 1 << 20, minified = 1 << 22, levels = 1 << 27;
    const uint32_t linear = emulator.bits_of(*entry, 2, magnified | minified | levels).value_or(0);
    return {(linear & magnified) != 0, (linear & minified) != 0, (linear & levels) != 0};
}

// MIN_LOD, MAX_LOD and LOD_BIAS have eight bits of fraction. With no MIP_FILTER there is only the first level.
Sampler::LevelRange Sampler::level_range() const {
    constexpr uint32_t both_clamps = 0xffffff, lod_bias = 0x3fff, mip_filter = 3 << 26;
    constexpr float unit = 256, last_level = 15;
    const std::optional<uint32_t> clamps = emulator.bits_of(*entry, 1, both_clamps);
    const std::optional<uint32_t> filter = emulator.bits_of(*entry, 2, lod_bias | mip_filter);
    if (!clamps || !filter) return {0, 0, last_level};
    const float bias = static_cast<float>(sign_extend(*filter & lod_bias, 14)) / unit;
    // Just above 0, so that the image can still count as minified.
    if ((*filter & mip_filter) == 0) return {bias, 0, 0x1p-16F};
    return {bias, static_cast<float>(field(*clamps, 0, 12)) / unit, static_cast<float>(field(*clamps, 12, 12)) / unit};
}

}  // namespace dragoman::gcn
