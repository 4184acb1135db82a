// One case on a device. tests/cases/README.md has the format.
#pragma once

#include <nlohmann/json.hpp>

#include "support/job.hpp"

namespace dragoman::test {

using Json = nlohmann::json;

enum class Mode : uint8_t {
    run,         // gives `read`, the bytes for each `expect` step, and `pipeline_us` and `run_us`
    compile,     // makes the pipelines and nothing else, for a device that cannot run them
    statistics,  // the same, and gives `statistics`
};

// Throws Error if a Vulkan call fails or the case makes no sense.
Json run_case(Gpu& gpu, const Json& test, Mode mode);

// What the driver's compiler says of a pipeline that was made to capture it: figures by name, for each stage.
Json statistics_of(Gpu& gpu, VkPipeline pipeline);

}  // namespace dragoman::test
