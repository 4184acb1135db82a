// bench [BENCHMARK OPTIONS] [FILE...]
//
// Times the calls for each shader, whose folder names its guest, and ends with a table. Without files it takes the
// game-sized shaders of tests/fixtures/scenes.
#include <benchmark/benchmark.h>

#include <cmath>
#include <filesystem>
#include <thread>

#include "cache/cache.hpp"
#include "cache/files.hpp"
#include "check/validate.hpp"
#include "container/magic.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using Shaders = std::map<std::string, Blob>;  // by "guest/name"

Shaders read_shaders(std::vector<std::filesystem::path> paths) {
    constexpr size_t game_sized = 3000;
    if (paths.empty())
        for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("tests/fixtures/scenes")))
            if (entry.is_regular_file() && entry.file_size() >= game_sized) paths.push_back(entry.path());
    Shaders shaders;
    for (const std::filesystem::path& path : paths)
        if (Blob code = read_file(path); identify(code) != Format::unknown)
            shaders.emplace(path.parent_path().filename() / path.stem(), std::move(code));
    return shaders;
}

std::unique_ptr<Gpu> open_device(const std::string& memory_cache, const std::string& disk_cache, bool layer = true) {
    const Setting memory("DRAGOMAN_MEMORY_CACHE_MB", memory_cache);
    const Setting disk("DRAGOMAN_DISK_CACHE", disk_cache);
    const Setting verify("DRAGOMAN_VERIFY", "0");
    return std::make_unique<Gpu>(Gpu::Options{.layer = layer, .validate = false});
}

benchmark::internal::Benchmark* add(const std::string& name, const std::function<void()>& work) {
    const auto run = [work](benchmark::State& state) {
        work();  // fills the caches
        for (auto turn : state) work();
    };
    return benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMicrosecond);
}

void create(Gpu& on, const Blob& code) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                        reinterpret_cast<const uint32_t*>(code.data())};
    VkShaderModule module{};
    if (const VkResult result = vkCreateShaderModule(on.device, &info, nullptr, &module)) on.check(result);
    vkDestroyShaderModule(on.device, module, nullptr);
}

void add_creation(const std::string& name, Gpu& on, Blob code) {
    add(name, [&on, bytes = std::move(code)] { create(on, bytes); });
}

// Each thread does the work on all of a guest's shaders. They differ in their padding, so that no thread waits for
// another's result.
void add_threads(const std::string& name, const std::string& guest, const Shaders& shaders,
                 const std::function<void(const Blob&)>& work) {
    for (const size_t count : {1U, 2U}) {
        std::vector<std::vector<Blob>> shares(count);
        for (size_t thread = 0; thread < count; ++thread)
            for (const auto& [path, code] : shaders)
                if (path.starts_with(guest)) shares[thread].emplace_back(code).resize(code.size() + 4 * thread);
        if (shares[0].empty()) return;
        add(fmt::format("{}_{}/{}/all", name, count, guest),
            [shares, work] {
                std::vector<std::jthread> threads;
                threads.reserve(shares.size());
                for (const std::vector<Blob>& share : shares)
                    threads.emplace_back([&] {
                        for (const Blob& code : share) work(code);
                    });
            })
            ->UseRealTime()
            ->MinTime(0.3);
    }
}

class Summary : public benchmark::ConsoleReporter {
public:
    Summary() : ConsoleReporter(OO_None) {}

    void ReportRuns(const std::vector<Run>& runs) override {
        ConsoleReporter::ReportRuns(runs);
        for (const Run& run : runs) {
            if (run.run_type != Run::RT_Iteration) continue;
            double& best = times_.try_emplace(run.run_name.function_name, INFINITY).first->second;
            best =
                std::min(best, run.run_name.time_type.empty() ? run.GetAdjustedCPUTime() : run.GetAdjustedRealTime());
        }
    }

    void Finalize() override {
        fmt::print("\n| µs, geometric mean of the best times | Maxwell | GCN | DXIL |\n| --- | --- | --- | --- |\n");
        for (const char* what :
             {"translate", "validate", "validate_fully", "create_first", "create_from_disk", "create_again", "hit"})
            print_row(what, [&](const std::string& guest) { return mean(what, guest); });
        print_row("what the layer adds to a hit on a small shader",
                  [&](const std::string& guest) { return mean("small_again", guest) - mean("small_as_spirv", guest); });
        print_row("hashing that shader", [&](const std::string& guest) { return mean("small_hash", guest); });
        for (const std::string what : {"translate", "create_first"})
            print_row(what + ": two threads' work over one's", [&](const std::string& guest) {
                return 2 * mean(what + "_1", guest) / mean(what + "_2", guest);
            });
        fmt::print("\nThe layer adds {:.2f} µs to creating and destroying an ordinary module.\n",
                   mean("spirv", "with_layer") - mean("spirv", "without_layer"));
    }

private:
    double mean(const std::string& what, const std::string& guest) const {
        double logarithms = 0;
        double count = 0;
        for (const auto& [name, time] : times_) {
            if (!name.starts_with(fmt::format("{}/{}", what, guest))) continue;
            logarithms += std::log(time);
            ++count;
        }
        return std::exp(logarithms / count);
    }

    static void print_row(const std::string& label, const std::function<double(const std::string&)>& figure) {
        fmt::print("| {} |", label);
        for (const Sample& sample : samples) {
            const double value = figure(sample.guest);
            fmt::print(" {} |", std::isnan(value) ? "" : fmt::format("{:.{}f}", value, value < 10 ? 2 : 0));
        }
        fmt::print("\n");
    }

    std::map<std::string, double> times_;  // the best of the repetitions
};

}  // namespace
}  // namespace dragoman::test

int main(int count, char** arguments) {
    using namespace dragoman;
    using namespace dragoman::test;
    benchmark::Initialize(&count, arguments);
    const Shaders shaders = read_shaders({arguments + 1, arguments + count});

    const Folder folder;
    const auto uncached = open_device("0", "0");
    const auto from_memory = open_device("128", "0");
    const auto from_disk = open_device("0", folder.path());
    const auto without_layer = open_device("0", "0", false);
    ShaderCache cache({.memory_bytes = 1 << 27});
    const Target target;
    for (const auto& [name, code] : shaders) {
        add("translate/" + name, [&blob = code] { benchmark::DoNotOptimize(translate(blob, {})); });
        const std::vector<uint32_t> spirv = translate(code, {}).spirv;
        add("validate/" + name, [spirv] { validate(spirv, Validation::linear); });
        add("validate_fully/" + name, [spirv] { validate(spirv, Validation::full); });
        add_creation("create_first/" + name, *uncached, code);
        add_creation("create_from_disk/" + name, *from_disk, code);
        add_creation("create_again/" + name, *from_memory, code);
        add("hit/" + name, [&, &blob = code] { benchmark::DoNotOptimize(cache.get({blob}, target)); });
    }
    for (const Sample& sample : samples) {
        // Beside a larger one, the driver's own time would drown the layer's.
        const Blob small = sample.code("screen.vert");
        add_creation("small_again/" + sample.guest, *from_memory, small);
        add_creation("small_as_spirv/" + sample.guest, *without_layer, blob(translate(small, {}).spirv));
        add("small_hash/" + sample.guest, [small] { benchmark::DoNotOptimize(hash_of(small)); });
        add_threads("translate", sample.guest, shaders, [](const Blob& code) {
            for (int turn = 0; turn < 8; ++turn) benchmark::DoNotOptimize(translate(code, {}));
        });
        add_threads("create_first", sample.guest, shaders, [&](const Blob& code) { create(*uncached, code); });
    }
    const Blob ordinary = glsl(Stage::compute, "void main() {}");
    add_creation("spirv/with_layer", *from_memory, ordinary);
    add_creation("spirv/without_layer", *without_layer, ordinary);
    Summary summary;
    benchmark::RunSpecifiedBenchmarks(&summary);
}
