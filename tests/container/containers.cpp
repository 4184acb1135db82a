#include "container/elf.hpp"
#include "container/magic.hpp"
#include "state/envelope.hpp"
#include "state/json.hpp"
#include "state/state.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using namespace std::literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

Blob elf(uint8_t machine) {
    Blob file = blob("\177ELF"sv);
    file.resize(64);
    file[18] = machine;
    return file;
}

Blob dxbc(std::string_view part) {
    Blob file = blob<uint32_t>({0x43425844, 0, 0, 0, 0, 1, 44, 1, 36, 0, 0});
    std::ranges::copy(part, &file[36]);
    return file;
}

// All sections and symbols have the same name, which fills section 0. Section 1 holds the symbols.
Blob elf_with_one_name(size_t length, uint16_t sections, size_t symbols) {
    const size_t symbols_at = sizeof(Elf64_Ehdr) + length;
    const Elf64_Ehdr header{.e_ident{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                            .e_shoff = symbols_at + symbols * sizeof(Elf64_Sym),
                            .e_shnum = sections};
    std::vector<Elf64_Shdr> table(sections);
    table[0] = {.sh_type = SHT_STRTAB, .sh_offset = sizeof header, .sh_size = length};
    table[1] = {.sh_type = SHT_SYMTAB, .sh_offset = symbols_at, .sh_size = symbols * sizeof(Elf64_Sym)};
    Blob file = blob({header});
    file.resize(symbols_at, 'x');
    file.resize(header.e_shoff);
    std::ranges::copy(bytes_of(table), std::back_inserter(file));
    return file;
}

TEST(ElfFile, LimitsTheLengthOfAllNamesTogether) {
    const auto last_name_length = [](uint16_t sections, size_t symbols) {
        const Blob file = elf_with_one_name(1 << 20, sections, symbols);
        const Elf parsed(file);
        return parsed.symbols(parsed.sections[1]).back().name.size();
    };
    const auto is_refused = ThrowsMessage<Error>(HasSubstr("names together pass the limit"));
    EXPECT_EQ(last_name_length(256, 256), 1U << 20);
    EXPECT_THAT([&] { last_name_length(257, 1); }, is_refused);
    EXPECT_THAT([&] { last_name_length(2, 257); }, is_refused);
}

TEST(Magic, KnowsEachContainer) {
    EXPECT_EQ(identify(blob<uint32_t>({0x07230203})), Format::spirv);
    EXPECT_EQ(identify(maxwell_sample.code()), Format::dksh);
    EXPECT_EQ(identify(gcn_sample.code()), Format::envelope);
    EXPECT_EQ(identify(dxil_sample.code()), Format::dxil);
    EXPECT_EQ(identify(elf(190)), Format::cubin);
    EXPECT_EQ(identify(elf(224)), Format::hsa);
    EXPECT_EQ(identify(blob("Shdr"sv)), Format::orbis);
    EXPECT_EQ(identify(blob(std::string(36, 'x') + "Shdr")), Format::orbis);
    EXPECT_EQ(identify(blob("\xFF\x03\xEB\xBE\1\0\0\0________OrbShdr"sv)), Format::orbis);
}

TEST(Magic, LeavesADamagedContainerToItsReader) {
    const Blob whole = dxbc("DXIL");
    for (size_t size = 4; size <= whole.size(); ++size) EXPECT_EQ(identify(std::span(whole).first(size)), Format::dxil);
}

TEST(Magic, SaysWhatForeignBytesAre) {
    const std::pair<Blob, std::string> cases[]{
        {{}, "too short"},
        {dxbc("SHEX"), "Direct3D 11"},
        {blob<uint32_t>({0xFFFF0300, 0}), "Direct3D 9"},
        {elf(62), "another processor (machine 62)"},
        {blob("\177ELF\2\1\1\0"sv), "truncated at offset 0x8"},
        {blob("\xEF\xBB\xBF#version 450\r\nvoid main() {}\0\0"sv), "GLSL text"},
        {blob<uint32_t>({0x03022307}), "big-endian"},
        {blob<uint32_t>({0xBEEB03FF, 0xFFFFFFFF}), "no OrbShdr footer at offset 0x800000000"},
        {Blob(64), "all zeros"},
        {bare_loops(), "needs an envelope"}};
    for (const auto& [bytes, words] : cases) {
        EXPECT_EQ(identify(bytes), Format::unknown) << words;
        EXPECT_THAT(describe_foreign(bytes), HasSubstr(words));
    }
}

TEST(Envelope, IsPaddedAndOpensAgain) {
    const Blob code{1, 2, 3, 4, 5};
    Blob wrapped = envelope("{}", code);
    EXPECT_EQ(wrapped, blob("DRGM\1\0\0\0\4\0\0\0\5\0\0\0{}  \1\2\3\4\5\0\0\0"sv));
    wrapped.resize(100, 0xAA);
    EXPECT_EQ(open_envelope(wrapped).state, "{}  ");
    EXPECT_EQ(blob(open_envelope(wrapped).code), code);
}

TEST(Envelope, NamesWhatIsWrongAndWhere) {
    Blob wrapped = envelope("{}", Blob(8));
    const auto opening = [&](size_t size) { return [&, size] { open_envelope(std::span(wrapped).first(size)); }; };
    EXPECT_THAT(opening(12), ThrowsMessage<Error>(HasSubstr("header takes 16 bytes at offset 0x0")));
    EXPECT_THAT(opening(18), ThrowsMessage<Error>(HasSubstr("state takes 4 bytes at offset 0x10")));
    EXPECT_THAT(opening(24), ThrowsMessage<Error>(HasSubstr("code takes 8 bytes at offset 0x14")));
    wrapped[4] = 2;
    EXPECT_THAT(opening(28), ThrowsMessage<Error>(HasSubstr("version, at offset 0x4, is 2")));
}

TEST(State, ReadsNestedValuesAndTheLastOfARepeatedKey) {
    const Stated stated(
        "\xEF\xBB\xBF"
        R"({"b": 1, "a": {"z": [[], {"x": [1, 2]}, "t\u00e9"], "": true, "z2": -0.5, "": false}, "b": 7})");
    GuestState state(stated, {});
    EXPECT_EQ(state.get("b").u32(), 7U);
    EXPECT_FALSE(state.get("x"));
    const std::vector<Node> members = state.get("a").members();
    ASSERT_EQ(members.size(), 3U);
    EXPECT_FALSE(members[0].flag());
    EXPECT_EQ(members[2].number(), -0.5);
    const std::vector<Node> items = members[1].items();
    ASSERT_EQ(items.size(), 3U);
    EXPECT_TRUE(items[0].items().empty());
    EXPECT_EQ(items[1]["x"].items().at(1).u32(), 2U);
    EXPECT_EQ(items[2].text(), "t\xC3\xA9");
    EXPECT_THAT([&] { members[2].u32(); }, ThrowsMessage<Error>(HasSubstr("\"a.z2\" must be a whole number")));
    EXPECT_THAT([] { Stated{"[]"}; }, ThrowsMessage<Error>(HasSubstr("must be a JSON object, not array")));
    EXPECT_THAT([] { Stated{"{} x"}; }, ThrowsMessage<Error>(HasSubstr("not JSON, at offset 3")));
}

TEST(State, HasOneSpelling) {
    const char* const text = R"({"b": [1.0, 2e3, -0.0, 0.1, null, {}], "a": 1, "a": {"y": "\u00e9\n", "x": true}})";
    EXPECT_EQ(json::object(json::members_of(text)), R"({"a":{"x":true,"y":"é\n"},"b":[1,2000,-0.0,0.1,null,{}]})");
}

TEST(State, RefusesNestingThatWouldExhaustTheStack) {
    const std::string deep = "{\"a\":" + std::string(200'000, '[') + std::string(200'000, ']') + "}";
    EXPECT_THAT([&] { Stated{deep}; }, ThrowsMessage<Error>(HasSubstr("nested more than 64 deep")));
}

}  // namespace
}  // namespace dragoman::test
