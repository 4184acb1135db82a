// Short, seeded rounds of damage. TEST_ROUNDS, TEST_SEED and FUZZ_FILES (a folder of shaders) make other rounds of
// them. What is found is kept in build/findings, and so is the blob that was tried last, in case of a crash.
#include <filesystem>

#include <regex>

#include "cache/cache.hpp"
#include "cache/files.hpp"
#include "cache/record.hpp"
#include "container/magic.hpp"
#include "damage.hpp"
#include "support/gpu.hpp"
#include "support/trials.hpp"
#include "targets.hpp"

namespace dragoman::test {
namespace {

std::vector<Blob> shaders() {
    const char* const folder = std::getenv("FUZZ_FILES");
    std::set<std::string> paths;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(folder ? folder : source_path("tests/fixtures")))
        if (entry.is_regular_file()) paths.insert(entry.path());
    std::vector<Blob> all;
    for (const std::string& path : paths)
        if (Blob blob = read_file(path); identify(blob) > Format::spirv) all.push_back(std::move(blob));
    return all;
}

template <class Attempt>
void try_damaged(const std::vector<Blob>& seeds, uint64_t usual, Attempt attempt) {
    ASSERT_FALSE(seeds.empty());
    std::mt19937_64 random = Dice().engine;
    const std::string folder = build_path("findings");
    std::filesystem::create_directories(folder);
    std::set<std::string> kinds;
    for (uint64_t left = rounds(usual); left > 0; --left) {
        // Neighbours are mostly of one guest.
        const size_t index = random() % seeds.size();
        const Blob& donor = seeds[(index + random() % (seeds.size() / 8 + 1)) % seeds.size()];
        const Blob blob = fuzz::damaged(seeds[index], donor, random);
        write_file(folder + "/last", blob);
        const std::string fault = attempt(blob);
        if (fault.empty()) continue;
        const std::string cause = fault.substr(0, fault.find('\n'));
        if (!kinds.insert(std::regex_replace(cause, std::regex("^.*internal|shader [0-9a-f]+|[0-9]"), "")).second)
            continue;
        const std::string path = folder + "/" + hash_of(blob).text().substr(0, 8);
        write_file(path, blob);
        ADD_FAILURE() << path << ": " << fault;
    }
}

TEST(Damaged, ShadersGiveAValidModuleOrARefusal) { try_damaged(shaders(), 1500, fuzz::try_shader); }

TEST(Damaged, ShadersHarmNoApplication) {
    std::array<uint32_t, 2> outcomes{};
    try_damaged(shaders(), 500, [&](const Blob& blob) {
        const std::string reason = refusal(blob);
        ++outcomes[reason.empty()];
        return fuzz::is_our_fault(reason, blob) ? reason : "";
    });
    fmt::print("{} refused, {} made into modules\n", outcomes[0], outcomes[1]);
    EXPECT_THAT(outcomes, testing::Each(testing::Gt(0U)));
}

// With FUZZ_RECORDS, a folder, the undamaged records are left there for libFuzzer.
TEST(Damaged, RecordsAreReadOrMissed) {
    std::vector<Blob> records;
    for (const Blob& blob : shaders()) {
        CachedShader shader = *ShaderCache().get({blob}, Target()).shader;
        shader.input.answers = {{"resources", R"({"at": [2]})", "[]"}};
        shader.translation.spirv.resize(16);
        records.push_back(write_record({}, shader));
        if (const char* const folder = std::getenv("FUZZ_RECORDS"))
            publish_file(fmt::format("{}/{}", folder, shader.name.text()), records.back());
    }
    try_damaged(records, 3000, fuzz::try_record);
}

}  // namespace
}  // namespace dragoman::test
