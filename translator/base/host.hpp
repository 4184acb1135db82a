// The device that a module is made for.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace dragoman {

enum class Feature : uint8_t {
#define FEATURE(name) name,
#define EXTENSION(name) name,
#include "base/features.inc"
#undef EXTENSION
#undef FEATURE
    count
};

enum class Trait : uint8_t {
#define TRAIT(name, ...) name,
#include "base/traits.inc"
#undef TRAIT
    count
};

enum class Limit : uint8_t {
#define LIMIT(name, ...) name,
#include "base/limits.inc"
#undef LIMIT
    count
};

std::string_view name_of(Feature feature);
std::string_view name_of(Trait trait);
std::string_view name_of(Limit limit);

// The Feature, Trait or Limit with this name.
template <class Enum>
std::optional<Enum> named(std::string_view name) {
    for (size_t index = 0; index < static_cast<size_t>(Enum::count); ++index)
        if (name_of(static_cast<Enum>(index)) == name) return static_cast<Enum>(index);
    return {};
}

template <class Enum>
struct EnumSet : std::bitset<static_cast<size_t>(Enum::count)> {
    bool has(Enum member) const { return (*this)[static_cast<size_t>(member)]; }
    void add(Enum member) { (*this)[static_cast<size_t>(member)] = true; }
    void remove(Enum member) { (*this)[static_cast<size_t>(member)] = false; }
};
using Features = EnumSet<Feature>;
using Traits = EnumSet<Trait>;

template <class Enum>
std::vector<std::string_view> names_of(const EnumSet<Enum>& set) {
    std::vector<std::string_view> names;
    for (size_t index = 0; index < set.size(); ++index)
        if (set[index]) names.push_back(name_of(static_cast<Enum>(index)));
    return names;
}

class Limits {
public:
    int64_t operator[](Limit limit) const { return values_[static_cast<size_t>(limit)]; }
    int64_t& operator[](Limit limit) { return values_[static_cast<size_t>(limit)]; }
    // Refuses the shader, by the limit's name, if it needs more.
    void require(Limit limit, uint64_t needed) const;

private:
    std::array<int64_t, static_cast<size_t>(Limit::count)> values_{
#define LIMIT(name, usual, ...) usual,
#include "base/limits.inc"
#undef LIMIT
    };
};

// Parts of SPIR-V that are newer than Debian 12's headers and tools.
inline constexpr uint32_t maximal_reconvergence_mode = 6023;  // MaximallyReconvergesKHR
inline constexpr uint32_t fma_capability = 6030;              // FMAKHR
inline constexpr uint32_t fma_opcode = 4427;                  // OpFmaKHR

// For which values to spend instructions on single rounding and on denormals that the host does not give by itself.
enum class ExactFloats : uint8_t { data, always, never };

// The defaults describe a capable desktop GPU, for translating without a device.
struct Host {
    Features features = usual_features();
    Traits traits = usual_traits();
    Limits limits;
    uint32_t spirv_version = 0x10500;  // 1.3 to 1.5, as in a module's header
    uint32_t subgroup_size = 32;
    uint32_t min_subgroup_size = 32;
    uint32_t max_subgroup_size = 32;
    uint32_t subgroup_stages = ~0U;     // a bit for each Stage that has subgroup operations
    bool fuses_fma = true;              // Fma rounds once
    uint32_t kept_denormals = 16 | 64;  // the widths, ored, whose denormals survive without a float control
    ExactFloats exact_floats = ExactFloats::data;

    bool has(Feature feature) const { return features.has(feature); }
    bool has(Trait trait) const { return traits.has(trait); }
    // Callers give features and traits in one list of names. Gives false for one that we do not know.
    bool add(std::string_view name);
    // Refuses a compute shader's workgroup that passes a limit. `lanes` is the subgroup size that it asks for, or 0.
    void require_workgroup(const std::array<uint64_t, 3>& size, uint32_t lanes) const;
    // The nearest that a compute pipeline can have.
    uint32_t subgroup_size_near(uint32_t lanes) const;
    // All but those that would make a module less portable for no need, or that a pipeline has to ask for.
    static Features usual_features();
    static Traits usual_traits();
};

}  // namespace dragoman
