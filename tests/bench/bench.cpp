// Times each game-sized shader of tests/fixtures/scenes, and ends with the ratios between the times.
#include <benchmark/benchmark.h>

#include <cmath>
#include <filesystem>

#include "cache/files.hpp"
#include "container/magic.hpp"
#include "support/samples.hpp"
#include "translate/translate.hpp"
#include "validate/validate.hpp"

namespace dragoman::test {
namespace {

// By "guest/name".
std::map<std::string, Blob> game_sized_shaders() {
    constexpr size_t smallest = 3000;
    std::map<std::string, Blob> shaders;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("tests/fixtures/scenes"))) {
        if (!entry.is_regular_file() || entry.file_size() < smallest) continue;
        Blob code = read_file(entry.path());
        const std::filesystem::path name = entry.path().parent_path().filename() / entry.path().stem();
        if (identify(code) != Format::unknown) shaders.emplace(name, std::move(code));
    }
    return shaders;
}

std::unique_ptr<Gpu> open_device(const std::string& memory_cache, const std::string& disk_cache, bool layer = true) {
    const Setting memory("DRAGOMAN_MEMORY_CACHE_MB", memory_cache);
    const Setting disk("DRAGOMAN_DISK_CACHE", disk_cache);
    const Setting verify("DRAGOMAN_VERIFY", "0");
    return std::make_unique<Gpu>(Gpu::Options{.layer = layer, .validate = false});
}

void add(const std::string& name, const std::function<void()>& work) {
    benchmark::RegisterBenchmark(name.c_str(), [work](benchmark::State& state) {
        work();  // fills the caches
        for (auto turn : state) work();
    })->Unit(benchmark::kMicrosecond);
}

void add_creation(const std::string& name, Gpu& on, const Blob& code) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                        reinterpret_cast<const uint32_t*>(code.data())};
    add(name, [&on, info] {
        VkShaderModule module{};
        if (const VkResult result = vkCreateShaderModule(on.device, &info, nullptr, &module)) on.check(result);
        vkDestroyShaderModule(on.device, module, nullptr);
    });
}

class Ratios : public benchmark::ConsoleReporter {
public:
    Ratios() : ConsoleReporter(OO_None) {}

    void ReportRuns(const std::vector<Run>& runs) override {
        ConsoleReporter::ReportRuns(runs);
        for (const Run& run : runs) {
            if (run.run_type != Run::RT_Iteration) continue;
            double& best = times_.try_emplace(run.run_name.function_name, INFINITY).first->second;
            best = std::min(best, run.GetAdjustedCPUTime());
        }
    }

    void Finalize() override {
        for (const Sample& sample : samples) {
            fmt::print("\n{}: geometric mean (least to most)\n", sample.guest);
            print(sample.guest, "validate", "translate");
            print(sample.guest, "create_first", "create_again");
            print(sample.guest, "create_first", "create_from_disk");
        }
        if (times_.contains("spirv/with_layer") && times_.contains("spirv/without_layer"))
            fmt::print("\nThe layer adds {:.3f} us to creating and destroying an ordinary module.\n",
                       times_["spirv/with_layer"] - times_["spirv/without_layer"]);
    }

private:
    void print(const std::string& guest, const std::string& slower, const std::string& faster) const {
        std::multiset<double> ratios;
        double logarithms = 0;
        for (const auto& [name, time] : times_) {
            if (!name.starts_with(slower + "/" + guest)) continue;
            const auto other = times_.find(faster + name.substr(slower.size()));
            if (other != times_.end()) logarithms += std::log(*ratios.insert(time / other->second));
        }
        if (ratios.empty()) return;
        fmt::print("  {:<12} / {:<16} {:6.1f}  ({:.1f} to {:.1f})\n", slower, faster,
                   std::exp(logarithms / static_cast<double>(ratios.size())), *ratios.begin(), *ratios.rbegin());
    }

    std::map<std::string, double> times_;  // the best of the repetitions
};

}  // namespace
}  // namespace dragoman::test

int main(int count, char** arguments) {
    using namespace dragoman;
    using namespace dragoman::test;
    benchmark::Initialize(&count, arguments);
    if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 1;

    const Folder folder;
    const auto uncached = open_device("0", "0");
    const auto from_memory = open_device("128", "0");
    const auto from_disk = open_device("0", folder.path());
    const auto without_layer = open_device("0", "0", false);
    const auto shaders = game_sized_shaders();
    for (const auto& [name, code] : shaders) {
        add("translate/" + name, [&blob = code] { benchmark::DoNotOptimize(translate(blob, {})); });
        add("validate/" + name, [spirv = translate(code, {}).spirv] { validate(spirv); });
        add_creation("create_first/" + name, *uncached, code);
        add_creation("create_again/" + name, *from_memory, code);
        add_creation("create_from_disk/" + name, *from_disk, code);
    }
    const Blob ordinary = glsl(Stage::compute, "void main() {}");
    add_creation("spirv/with_layer", *from_memory, ordinary);
    add_creation("spirv/without_layer", *without_layer, ordinary);
    Ratios ratios;
    benchmark::RunSpecifiedBenchmarks(&ratios);
}
