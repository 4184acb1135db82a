#include "support/samples.hpp"

#include "cache/files.hpp"

namespace dragoman::test {
namespace {

constexpr uint32_t first_seed = 1000;
constexpr uint32_t invocations = 64;

}  // namespace

std::string Sample::path(std::string_view shader) const {
    return source_path(fmt::format("tests/fixtures/scenes/{}/{}.{}", guest, shader, suffix));
}

Blob Sample::code(std::string_view shader) const { return read_file(path(shader)); }

Buffer Sample::bind(Job& job) const {
    std::vector<uint32_t> seeds;
    while (seeds.size() < invocations) seeds.push_back(first_seed + size32(seeds));
    job.storage(0, input_binding, blob(seeds));
    return job.storage(0, 257, Blob(8 * seeds.size()));
}

void Sample::check(Job& job) const {
    const Buffer results = bind(job);
    job.dispatch();
    EXPECT_EQ(results.read<uint32_t>(), loop_results()) << guest;
}

std::vector<uint32_t> loop_results() {
    std::vector<uint32_t> results;
    for (uint32_t seed = first_seed; seed < first_seed + invocations; ++seed) {
        uint32_t x = seed;
        uint32_t steps = 0;
        uint32_t trace = 1;
        do {
            ++steps;
            if (x % 4 == 0) {
                x /= 4;
                continue;
            }
            trace = trace * 31 + x % 256;
            do {
                x /= 2;
                steps += 256;
            } while (x % 2 != 0);
        } while (x > 40);
        results.insert(results.end(), {steps, trace});
    }
    return results;
}

Blob bare_loops() {
    const Blob file = maxwell_sample.code();
    return blob(std::span(file).subspan(read<uint32_t>(file, 8, "the control section's size")));
}

std::map<std::string, std::string> bare_loops_state(uint32_t output_binding) {
    const auto buffer = [](uint32_t offset, uint32_t binding) {
        return fmt::format(R"({{"kind": "storage", "bank": 0, "offset": {}, "set": 0, "binding": {}}})", offset,
                           binding);
    };
    return {{"isa", R"("maxwell")"},
            {"stage", R"("compute")"},
            {"block", "[64, 1, 1]"},
            {"resources", fmt::format("[{}, {}]", buffer(0x140, 256), buffer(0x150, output_binding))}};
}

std::string as_json(const std::map<std::string, std::string>& state) {
    std::string text;
    for (const auto& [key, value] : state) text += fmt::format("{}\"{}\": {}", text.empty() ? "" : ", ", key, value);
    return "{" + text + "}";
}

Blob run_kernel(const std::string& file, const std::string& entry, uint32_t value) {
    Job job;
    job.shader(Stage::compute, fixture(file), entry);
    job.specialize({2, 1, 1});
    const Buffer output = job.buffer(Blob(20));
    job.uniform(0, 0, blob({output.address, uint64_t{value}}));
    job.dispatch(2);
    return output.read<uint8_t>();
}

size_t count(std::string_view text, std::string_view part) {
    size_t found = 0;
    for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++found;
    return found;
}

}  // namespace dragoman::test
