#include "runner/run.hpp"

namespace dragoman::test {
namespace {

Json figures_of(Gpu& gpu, VkPipeline pipeline, uint32_t executable) {
    const VkPipelineExecutableInfoKHR which{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline,
                                            executable};
    const auto get = gpu.function<PFN_vkGetPipelineExecutableStatisticsKHR>("vkGetPipelineExecutableStatisticsKHR");
    uint32_t count = 0;
    gpu.check(get(gpu.device, &which, &count, nullptr));
    std::vector all(count, VkPipelineExecutableStatisticKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    gpu.check(get(gpu.device, &which, &count, all.data()));
    Json figures = Json::object();
    for (const auto& statistic : all)
        if (statistic.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
            figures[statistic.name] = statistic.value.u64;
    return figures;
}

}  // namespace

Json statistics_of(Gpu& gpu, VkPipeline pipeline) {
    const VkPipelineInfoKHR which{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline};
    const auto get = gpu.function<PFN_vkGetPipelineExecutablePropertiesKHR>("vkGetPipelineExecutablePropertiesKHR");
    if (!get) fail("the device lacks " VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    uint32_t count = 0;
    gpu.check(get(gpu.device, &which, &count, nullptr));
    std::vector all(count, VkPipelineExecutablePropertiesKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR});
    gpu.check(get(gpu.device, &which, &count, all.data()));
    Json by_stage = Json::object();
    for (uint32_t executable = 0; executable < count; ++executable)
        for (size_t stage = 0; stage < stage_names.size(); ++stage)
            // A stage's first executable counts. Later ones are variants, such as Turnip's for binning.
            if (all[executable].stages & flag_of(static_cast<Stage>(stage)))
                by_stage.emplace(stage_names[stage], figures_of(gpu, pipeline, executable));
    return by_stage;
}

}  // namespace dragoman::test
