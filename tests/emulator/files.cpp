// The files in which people hold a console's shaders, made here around code of our own.
#include "../gcn/orbis.hpp"
#include "../maxwell/graphics.hpp"
#include "container/magic.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void write_at(Blob& file, size_t offset, Bytes bytes) {
    file.resize(std::max(file.size(), offset + bytes.size()));
    std::ranges::copy(bytes, &file[offset]);
}

// It gives the word at c[1][4] as red.
Blob program() {
    constexpr std::pair<uint32_t, uint32_t> version_3_for_pixels{0, 3 << 5 | 2};
    return maxwell::with_header(Stage::fragment, {version_3_for_pixels, maxwell::own_colours, maxwell::colour_0},
                                "MOV R0, c[1][4]; EXIT; self: BRA $self;");
}

Blob code_section() {
    Blob section = blob({nvn_code_magic});
    write_at(section, 0x30, program());
    write_at(section, 0x100, blob({1.0F, 7.0F}));
    section.resize(0x200);
    return section;
}

Blob control_section() {
    Blob section = blob({nvn_control_magic});
    write_at(section, 0x6f8, blob({size32(program()), 8U, 0x100U, 0x200U, 0x30U, 4U, 0U, 1U}));
    section.resize(0x800);
    return section;
}

Blob bnsh_file() {
    Blob file = blob(std::string_view("BNSH\0\0\0\0", 8));
    write_at(file, 0x16, blob<uint16_t>({0x60}));
    write_at(file, 0x60, bytes_of(std::string_view("grsc")));
    write_at(file, 0x7c, blob({2U, 0x100U, 0U}));
    write_at(file, 0x150, blob<uint64_t>({0x200}));              // the second variation's binary
    write_at(file, 0x200 + 8 + 8 * 4, blob<uint64_t>({0x300}));  // its fragment stage
    write_at(file, 0x308, blob<uint64_t>({0x400, 0x1000}));
    write_at(file, 0x400, control_section());
    write_at(file, 0x1000, code_section());
    return file;
}

float red_of(const Blob& file) {
    Job job;
    job.shader(Stage::fragment, file);
    return maxwell::drawn(job)[0];
}

TEST(ConsoleFiles, NvnSectionsAreKnownByTheirMagicInEitherOrder) {
    for (const Blob& file :
         {code_section(), joined({code_section(), control_section()}), joined({control_section(), code_section()})})
        EXPECT_EQ(red_of(file), 7);
    EXPECT_THAT(refusal(control_section()), HasSubstr("put the code section"));
}

TEST(ConsoleFiles, TheStateChoosesAVariationOfABnshFile) {
    EXPECT_EQ(red_of(envelope(R"({"variation": 1})", bnsh_file())), 7);
    EXPECT_THAT(refusal(bnsh_file()), HasSubstr("variation 0 of the BNSH file has only source code"));
    EXPECT_THAT(refusal(envelope(R"({"variation": 2})", bnsh_file())), HasSubstr("the BNSH file has 2"));
}

TEST(ConsoleFiles, ADumpWithItsHeaderSaysItsStage) {
    EXPECT_EQ(translate(envelope(R"({"isa": "maxwell"})", program()), {}).entry_points[0].stage, Stage::fragment);
    EXPECT_THAT(refusal(program()), HasSubstr("a Maxwell program with its header"));
}

TEST(ConsoleFiles, CodeWithoutAHeaderCanOnlyBeDisassembled) {
    const Blob dump = envelope(R"({"isa": "maxwell"})", maxwell::assemble("MOV R0, 5; EXIT;"));
    EXPECT_EQ(disassemble(dump)[0].lines[1].text, "EXIT");
    EXPECT_THAT(refusal(dump), HasSubstr("can only be disassembled"));
    EXPECT_EQ(disassemble(envelope(R"({"isa": "gcn"})", assemble("")))[0].lines[0].text, "s_endpgm");
}

TEST(ConsoleFiles, CachesAndArchivesAreNamed) {
    for (const auto& [magic, advice] :
         {std::pair("FSHA    ", "cut out the BNSH"), {"yuzucach", "yuzu's pipeline cache"}, {"TOCG    ", "Ryujinx"}})
        EXPECT_THAT(refusal(blob(std::string(magic))), HasSubstr(advice));
}

TEST(ConsoleFiles, APs4FooterMayBeALittleOffAndPigletsWrapperIsOpened) {
    const Blob code = orbis_code("v_mov_b32 v0, 4.0; exp mrt0 v0, v0, v0, v0 done vm", 0, {});
    for (const int off_by : {-2, 3}) {
        Blob moved = code;
        moved[4] = static_cast<uint8_t>(moved[4] + off_by);
        EXPECT_EQ(red_of(moved), 4);
    }
    EXPECT_EQ(
        red_of(joined({blob({piglet_magic, 0U, 0U, 8U}), blob(std::string("#version")), blob({size32(code)}), code})),
        4);
}

}  // namespace
}  // namespace dragoman::test
