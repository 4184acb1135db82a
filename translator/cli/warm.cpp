#include <atomic>

#include "batch.hpp"
#include "cache/settings.hpp"
#include "paths.hpp"

namespace dragoman::cli {

void warm(const Arguments& arguments) {
    Settings settings = read_settings();
    for (const std::string& complaint : settings.complaints) fmt::print(stderr, "dragoman: warning: {}\n", complaint);
    if (settings.cache.disk_folder.empty()) fail("the disk cache is turned off: see DRAGOMAN_DISK_CACHE");
    settings.cache.memory_bytes = 0;
    ShaderCache cache(settings.cache);

    const std::string& folder = arguments.inputs.at(0);
    if (!std::filesystem::is_directory(folder)) fail("{} is not a folder", shown(folder));
    std::vector<std::string> paths = files_under(folder);
    std::erase_if(paths, [](const std::string& path) { return !path.ends_with(".drgm"); });
    if (paths.empty()) fail("there are no dumps (*.drgm) in {}", shown(folder));

    std::atomic<size_t> translated = 0, present = 0;
    Batch batch;
    batch.run(paths, arguments.jobs, [&](size_t index) {
        const std::vector<uint8_t> blob = read_input(paths[index]);
        const auto target = open_input(blob).target;
        if (!target) fail("it is no dump: it has no \"host\" to say which device it is for");
        const Outcome outcome = cache.get({blob}, *target);
        if (const std::string error = outcome.shader->error + outcome.disk_error; !error.empty()) throw Error(error);
        ++(outcome.origin == Outcome::translator ? translated : present);
    });
    fmt::print("{} translated, {} already in {}, {} failed\n", translated.load(), present.load(),
               settings.cache.disk_folder, batch.failures());
    batch.print_causes();
    if (batch.failures() == paths.size()) fail("no dump could be used");
}

}  // namespace dragoman::cli
