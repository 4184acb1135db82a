#include "base/host.hpp"

#include <array>

namespace dragoman {

std::string_view name_of(Feature feature) {
    static constexpr std::array names{
#define FEATURE(name) #name,
#define EXTENSION(name) "VK_" #name,
#include "base/features.inc"
#undef EXTENSION
#undef FEATURE
    };
    return names[static_cast<size_t>(feature)];
}

Features Host::usual_features() {
    Features features;
    features.set();
    for (const Feature rare : {Feature::shaderDenormPreserveFloat32, Feature::shaderDenormFlushToZeroFloat32,
                               Feature::shaderDenormPreserveFloat64, Feature::shaderMaximalReconvergence})
        features.remove(rare);
    return features;
}

}  // namespace dragoman
