// What must make no difference to a module. scripts/same-bytes compares compilers.
#include <future>
#include <regex>

#include <nlohmann/json.hpp>
#include "cache/cache.hpp"
#include "cache/files.hpp"
#include "state/envelope.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using Json = nlohmann::json;
std::vector<uint32_t> spirv_of(Bytes code) {
    const ShaderPtr shader = ShaderCache({.validation = Validation::none}).get({code}, Target()).shader;
    EXPECT_EQ(shader->error, "");
    return shader->translation.spirv;
}

TEST(SameBytes, OnEveryThreadAndInEveryRun) {
    const Folder folder;
    for (const Sample& sample : samples)
        for (const char* shader : {"uber-shader.frag", "bvh-ray-tracing.comp", "terrain.vert"}) {
            const Blob code = sample.code(shader);
            std::array<std::future<std::vector<uint32_t>>, 4> threads;
            for (auto& thread : threads) thread = std::async(std::launch::async, [&] { return spirv_of(code); });
            // Another process has other addresses, and this setting fills the memory that it allocates.
            const Setting noise("MALLOC_PERTURB_", "165");
            ASSERT_EQ(run_command({"translate", sample.path(shader), "-o", folder / "out", "--no-validate"}).status, 0);
            for (auto& thread : threads)
                EXPECT_EQ(blob(thread.get()), read_file(folder / "out")) << sample.path(shader);
        }
}

TEST(SameBytes, HoweverTheStateIsWritten) {
    for (const Blob& clean : {gcn_sample.code("taa.frag"), envelope(as_json(bare_loops_state()), bare_loops())}) {
        const auto [state, code] = open_envelope(clean);
        const Json json = Json::parse(state);
        const std::string spaced = json.dump(3, '\t');
        std::string backwards;
        for (auto at = json.rbegin(); at != json.rend(); ++at)
            backwards += fmt::format(R"({} "{}" :{})", backwards.empty() ? '{' : ',', at.key(), at->dump());
        const auto replaced = [&](const char* what, const char* with) {
            return std::regex_replace(spaced, std::regex(what), with);
        };
        for (const std::string& text :
             {"\xEF\xBB\xBF" + spaced, replaced("\n", "\r\n") + "\r\n", "\n  " + backwards + "}",
              spaced + std::string(5, '\0'), replaced("stage", "st\\u0061ge"), replaced("([0-9]),", "$1.0,")})
            EXPECT_EQ(spirv_of(envelope(text, code)), spirv_of(clean)) << text;
    }
}

TEST(SameBytes, WhateverFollowsTheBlob) {
    for (const Blob& clean :
         {maxwell_sample.code(), gcn_sample.code(), dxil_sample.code(), fixture("gcn/kernels.hsaco")})
        for (const std::string& tail : {std::string(1, '\0'), std::string(4096, '\0'), std::string("\r\n"),
                                        std::string(77, '\xff'), std::string(as_text(clean))}) {
            const Blob longer = blob(std::string(as_text(clean)) + tail);
            EXPECT_EQ(spirv_of(longer), spirv_of(clean));
            if (as_text(clean).starts_with("DRGM")) continue;
            EXPECT_EQ(spirv_of(envelope("{}", longer)), spirv_of(clean));
        }
}

}  // namespace
}  // namespace dragoman::test
