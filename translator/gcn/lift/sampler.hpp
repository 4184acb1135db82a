// One S#, bound. The application's VkSampler stands for most of it.
#pragma once

#include "gcn/lift/tables.hpp"

namespace dragoman::gcn {

class Sampler {
public:
    struct Filters {
        bool magnifies_linearly;
        bool minifies_linearly;
        bool blends_levels;
    };
    struct LevelRange {
        float bias;
        float least;
        float most;
    };

    Sampler(Builder& b, Tables& tables, const ir::Bound& bound);

    // For what the shader has to filter by itself. To ask makes these bits part of an emulator's variant.
    Filters filters() const;
    LevelRange level_range() const;

    Ref descriptor;
    // No VkSampler does these two, so the shader does.
    bool is_in_texels;
    bool forces_degamma;
    // Only of a kernel's, which may be known only at run time.
    Ref counts_texels;
    Ref is_nearest;

private:
    const Emulator& emulator;
    const Entry* entry;
};

}  // namespace dragoman::gcn
