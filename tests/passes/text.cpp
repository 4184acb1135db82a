#include "text.hpp"

#include <regex>

#include "ir/text/text.hpp"

namespace dragoman::test {
namespace {

// Numbers what the pattern's second group matches, in the order in which each first appears.
std::string renumbered(const std::string& text, const std::regex& pattern) {
    std::map<std::string, size_t> numbers;
    std::string result;
    auto rest = text.begin();
    for (std::smatch match; std::regex_search(rest, text.end(), match, pattern); rest = match[0].second) {
        const size_t number = numbers.try_emplace(match[2], numbers.size()).first->second;
        result += fmt::format("{}{}{}", match.prefix().str(), match.str(1), number);
    }
    return result.append(rest, text.end());
}

std::string canonical(const ir::Program& program) {
    static const std::regex hints("  [0-9a-f]{4}(?=  )| within 0x[0-9a-f]+| guarded_work=\\w+");
    static const std::regex values("(%)([0-9]+)");
    static const std::regex blocks("(\\bB|merge=|continue=)([0-9]+)");
    return renumbered(renumbered(std::regex_replace(ir::print(program), hints, ""), values), blocks);
}

}  // namespace

void expect_rewrite(const Pass& pass, std::string_view before, std::string_view after) {
    const auto program = ir::parse(before);
    ir::Builder b(*program);
    pass(b);
    ir::verify(*program);
    if (std::ranges::all_of(program->blocks, [](const ir::Block& block) { return block.merge == flow::nowhere; }))
        passes::eliminate_dead_code(*program);
    const std::string got = canonical(*program);
    EXPECT_TRUE(got == canonical(*ir::parse(after))) << "it gives\n" << got;
}

Pass on_host(void (*pass)(ir::Builder&, const Host&), std::initializer_list<Feature> without) {
    Host host;
    for (const Feature feature : without) host.features.remove(feature);
    return [pass, host](ir::Builder& b) { pass(b, host); };
}

}  // namespace dragoman::test
