#include "wave.hpp"

#include <algorithm>

#include "cache/files.hpp"
#include "container/elf.hpp"

namespace dragoman::test {

Blob assemble(std::string text) {
    std::ranges::replace(text, ';', '\n');
    const Folder folder;
    write_file(folder / "code.s", bytes_of(text + "\ns_endpgm\n"));
    const Ran ran = shell(
        fmt::format("$(command -v llvm-mc-19 || echo llvm-mc) -triple=amdgcn -mcpu=bonaire -filetype=obj {} -o {}",
                    test::quoted(folder / "code.s"), test::quoted(folder / "code.o")));
    if (ran.status != 0) fail("{}", ran.text);
    const Blob object = read_file(folder / "code.o");
    return blob(Elf(object).find(".text")->bytes);
}

Blob enveloped(std::string_view stage, const std::string& text, std::string_view registers,
               std::string_view resources) {
    return envelope(fmt::format(R"({{"isa": "gcn", "stage": "{}", "registers": {{{}}}, "resources": [{}]}})", stage,
                                registers, resources),
                    assemble(text));
}

Blob Wave::code() const {
    constexpr uint32_t rsrc2 = 16 << 1 | 1 << 7 | 2 << 15;
    return enveloped("compute", "s_mov_b32 m0, -1;" + text,
                     fmt::format(R"("COMPUTE_PGM_RSRC1": {}, "COMPUTE_PGM_RSRC2": {}, "COMPUTE_NUM_THREAD_X": {},
                                    "COMPUTE_NUM_THREAD_Y": 1, "COMPUTE_NUM_THREAD_Z": 1{})",
                                 rsrc1, rsrc2, threads, registers),
                     R"({"kind": "buffer", "at": [0], "set": 0, "binding": 0},
                        {"kind": "buffer", "at": [4], "set": 0, "binding": 1})" +
                         resources);
}

Words Wave::run(const Words& input, size_t output_words, const std::function<void(Job&)>& bind) const {
    Job job;
    job.shader(Stage::compute, code());
    job.storage(0, 0, blob(input.empty() ? Words{0} : input));
    const Buffer output = job.storage(0, 1, Blob(4 * output_words));
    if (bind) bind(job);
    job.dispatch();
    return output.read<uint32_t>();
}

void check(const std::vector<Case>& cases, Wave wave, const std::function<void(Job&)>& bind) {
    // The drivers' compile time grows faster than a shader does.
    constexpr size_t at_once = 24;
    const std::string prologue = wave.text;
    for (size_t first = 0; first < cases.size(); first += at_once) {
        const auto batch = std::span(cases).subspan(first, std::min(at_once, cases.size() - first));
        Words input;
        wave.text = prologue + ";";
        for (size_t i = 0; i < batch.size(); ++i) {
            input.insert(input.end(), batch[i].inputs.begin(), batch[i].inputs.end());
            input.resize(8 * (i + 1));
            wave.text += fmt::format("s_buffer_load_dwordx8 s[20:27], s[0:3], {};", 8 * i);
            for (int k = 0; k < 8; ++k) wave.text += fmt::format("v_mov_b32 v{}, s{};", k, 20 + k);
            wave.text += batch[i].text + ";";
            for (size_t k = 0; k < batch[i].expected.size(); ++k)
                wave.text += fmt::format("buffer_store_dword v{}, off, s[4:7], 0 offset:{};", 8 + k, 32 * i + 4 * k);
        }
        const Words output = wave.run(input, 8 * batch.size(), bind);
        for (size_t i = 0; i < batch.size(); ++i)
            for (size_t k = 0; k < batch[i].expected.size(); ++k) {
                const uint32_t got = output[8 * i + k];
                const uint32_t wanted = batch[i].expected[k];
                EXPECT_LE(std::max(got, wanted) - std::min(got, wanted), batch[i].ulps)
                    << fmt::format("{}\nv{} is {:#x}, not {:#x}, for ", batch[i].text, 8 + k, got, wanted)
                    << testing::PrintToString(batch[i].inputs);
            }
    }
}

std::string spirv_text(Bytes code) {
    const Folder folder;
    write_file(folder / "in", code);
    const Ran ran = shell(fmt::format("{0} translate {1} -o {2} --verify && spirv-dis {2}",
                                      test::quoted(build_path("bin/dragoman")), test::quoted(folder / "in"),
                                      test::quoted(folder / "out")));
    if (ran.status != 0) fail("{}", ran.text);
    return ran.text;
}

}  // namespace dragoman::test
