// Short, seeded rounds of damage. TEST_ROUNDS, TEST_SEED and FUZZ_FILES (a folder of shaders) make other rounds of
// them. What is found is kept in build/findings, and so is the blob that was tried last, in case of a crash. With
// FUZZ_SEEDS, a folder, the undamaged inputs are left there for libFuzzer.
#include <filesystem>
#include <regex>

#include "../dxil/root_signature.hpp"
#include "cache/cache.hpp"
#include "cache/files.hpp"
#include "cache/record.hpp"
#include "container/magic.hpp"
#include "damage.hpp"
#include "state/envelope.hpp"
#include "support/gpu.hpp"
#include "support/samples.hpp"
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
void try_damaged(const std::vector<Blob>& seeds, uint64_t usual, Attempt attempt,
                 decltype(fuzz::damaged) damaged = fuzz::damaged) {
    ASSERT_FALSE(seeds.empty());
    if (const char* const corpus = std::getenv("FUZZ_SEEDS"))
        for (const Blob& seed : seeds) publish_file(fmt::format("{}/{}", corpus, hash_of(seed).text()), seed);
    std::mt19937_64 random = Dice().engine;
    const std::string folder = build_path("findings");
    std::filesystem::create_directories(folder);
    std::set<std::string> kinds;
    for (uint64_t left = rounds(usual); left > 0; --left) {
        // Neighbours are mostly of one guest.
        const size_t index = random() % seeds.size();
        const Blob& donor = seeds[(index + random() % (seeds.size() / 8 + 1)) % seeds.size()];
        const Blob blob = damaged(seeds[index], donor, random);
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

TEST(Damaged, RecordsAreReadOrMissed) {
    std::vector<Blob> records;
    for (const Blob& blob : shaders()) {
        CachedShader shader = *ShaderCache().get({blob}, Target()).shader;
        shader.input.answers = {{"resources", R"({"at": [2]})", "[]"}};
        shader.translation.spirv.resize(16);
        records.push_back(write_record({}, shader));
    }
    try_damaged(records, 3000, fuzz::try_record);
}

TEST(Damaged, SignaturesAreLaidOutOrRefused) {
    using enum RootSignature::Class;
    using enum RootLayout::ParameterType;
    std::vector<Blob> signatures;
    for (const uint32_t version : {1U, 2U, 3U})
        for (const uint32_t flags : {0U, 0x80U, 0xc00U}) {  // global, local, and with heaps that are indexed directly
            const RootSignature signature{
                {{constants, 2, 3},
                 {.type = table, .ranges{{t, 4, 2}, {u, 0, 1, 7}, {b, 5, RootSignature::unbounded}}},
                 {.type = table, .ranges{{s, 0}}},
                 {read_only, 1}},
                {{0xd4, 1, 4, 5, 0, 8, 4, 2, 0, bits(6.0F), 3, 10, 0, 3}},
                flags,
                version};
            signatures.push_back(signature.serialized());
            signatures.push_back(envelope(
                R"({"heaps": {"sampler": {"set": 2, "binding": 0}}, "static_samplers": {"set": 1, "binding": 4}})",
                signature.serialized()));
        }
    try_damaged(signatures, 3000, fuzz::try_signature);
}

TEST(Damaged, ProgramsGiveAValidVariantOrARefusal) {
    std::vector<Blob> programs{envelope(R"({"isa": "maxwell", "stage": "compute"})", bare_loops())};
    for (Blob& blob : shaders())
        if (identify(blob) == Format::envelope) programs.push_back(std::move(blob));
    try_damaged(programs, 500, fuzz::try_program);
}

TEST(Damaged, SpirvIsReadWithinItsBounds) {
    constexpr std::string_view varyings = R"(
        layout(constant_id = 0) const int count = 2;
        struct Pair { mat2 turn; dvec3 far; };
        layout(location = 0) in Given { vec2 place[count]; layout(location = 4, component = 1) flat int index; } given[];
        layout(location = 0) out Pair pair;)";
    std::vector<Blob> modules{
        glsl(Stage::geometry, fmt::format("layout(points) in; layout(points, max_vertices = 1) out; {} void main() {{ "
                                          "pair.turn[0] = given[0].place[0]; gl_Position = vec4(1); EmitVertex(); }}",
                                          varyings)),
        glsl(Stage::tess_eval, fmt::format("layout(isolines, point_mode) in; layout(location = 8) patch in vec4 all; "
                                           "{} void main() {{ pair.turn[0] = given[0].place[0] + all.xy; }}",
                                           varyings))};
    for (const Blob& code : shaders())
        modules.push_back(blob(ShaderCache().get({code}, Target()).shader->translation.spirv));
    try_damaged(modules, 3000, fuzz::try_spirv);
}

TEST(Damaged, IrIsReadOrRefused) {
    constexpr size_t longest = 8 << 10;
    std::vector<Blob> texts;
    const auto keep = [&](std::string_view pass, const std::string& text) {
        if (text.size() <= longest && (pass == "lift" || pass == "structurize")) texts.push_back(blob(text));
    };
    for (const Blob& code : shaders()) try {
            translate(code, {}, {.print = keep});
        } catch (const Error&) {
            continue;  // it needs another host
        }
    try_damaged(texts, 3000, fuzz::try_ir, fuzz::damaged_text);
}

TEST(Damaged, SettingsAreReadOrIgnored) {
    std::string text = "\xEF\xBB\xBF# A comment\r\nkhronos_validation.debug_action = 1\n";
    for (const char* line : {"log = info # and a comment", "validate = full", "exact_floats = always",
                             "memory_cache_mb = 64", "disk_cache = \"a folder\"", "dump = off", "debug_info = true"})
        text += fmt::format("dragoman_guest_shaders.{}\n", line);
    try_damaged({blob(text)}, 3000, fuzz::try_settings, fuzz::damaged_text);
}

}  // namespace
}  // namespace dragoman::test
