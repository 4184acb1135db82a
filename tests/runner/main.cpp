// An ordinary Vulkan application that runs cases. It prints a line that describes the device, and then answers each
// line of its input, a case, with a line of what came of it. scripts/runner.py judges the answers, and starts this
// program again when a driver has crashed or hung it.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "runner/names.hpp"
#include "runner/run.hpp"

namespace dragoman::test {
namespace {

// Errors, by who reported them.
struct Reports {
    std::vector<std::string> ours;
    std::vector<std::string> others;  // the validation layer's, the loader's and the driver's
};

Json describe(const Gpu& gpu) {
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vkGetPhysicalDeviceProperties2(gpu.physical, &all);
    return {{"device", all.properties.deviceName}, {"driver", driver.driverInfo}};
}

Json answer_to(Gpu& gpu, const std::string& line, Mode mode, Reports& reports) {
    reports = {};
    Json answer;
    try {
        const Json test = Json::parse(line);
        for (const std::string& need : test.value("needs", std::vector<std::string>()))
            if (!offers(gpu, need)) return {{"lacks", need}};
        answer = run_case(gpu, test, mode);
    } catch (const std::exception& error) {
        answer["stopped"] = error.what();
    }
    answer["refusals"] = reports.ours;
    answer["errors"] = reports.others;
    return answer;
}

void serve(Gpu::Options options, Mode mode) {
    // Layers and drivers print to the standard output, so the answers get a descriptor of their own.
    FILE* const answers = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const auto send = [&](const Json& answer) {
        fmt::print(answers, "{}\n", answer.dump(-1, ' ', false, Json::error_handler_t::replace));
        std::fflush(answers);
    };
    Reports reports;
    options.on_error = [&](bool is_ours, std::string text) {
        if (!is_ours) fmt::print(stderr, "{}\n", text);  // all that is left of it if the driver then crashes
        (is_ours ? reports.ours : reports.others).push_back(std::move(text));
    };
    Gpu gpu(options);
    send(describe(gpu));
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);) send(answer_to(gpu, line, mode, reports));
}

}  // namespace
}  // namespace dragoman::test

int main(int count, char** arguments) try {
    using namespace dragoman::test;
    Gpu::Options options;
    Mode mode = Mode::run;
    const std::map<std::string, Mode> modes{
        {"run", Mode::run}, {"compile", Mode::compile}, {"statistics", Mode::statistics}};
    CLI::App app("Runs the cases on its input");
    app.add_option("--mode", mode)->transform(CLI::CheckedTransformer(modes));
    app.add_option("--prefix", options.prefix, "The build or installation whose layer is used");
    app.add_option("--validate", options.validate, "Whether the validation layer is below");
    app.add_option("--bare", options.bare, "Whether the features that shaders need are left to the layer");
    CLI11_PARSE(app, count, arguments);
    serve(options, mode);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
