// The coverage table in the manual is made from the instruction table.
#include <fmt/ranges.h>

#include <set>

#include "maxwell/decoder/isa.hpp"
#include "support/gpu.hpp"

namespace dragoman::maxwell {
namespace {

std::string coverage_table() {
    std::set<std::string_view> translated;
    std::set<std::string> others;
    for (const OpcodeInfo& row : opcodes().subspan(1)) {
        if (row.support == Support::translated || row.support == Support::control) {
            translated.insert(row.mnemonic());
        } else {
            const std::string_view name = row.name == "VOTE_vtg"        ? "VOTE.VTG"
                                          : row.name == "SUATOM_sparse" ? "SUATOM, sparse"
                                                                        : row.mnemonic();
            others.insert(fmt::format("| {} | {} | {} |\n", name, row.support == Support::ignored ? "no-op" : "refused",
                                      row.why));
        }
    }
    std::string names;
    for (const std::string_view name : translated) names += fmt::format("{} ", name);
    return fmt::format("| instructions | status | why |\n| --- | --- | --- |\n| {}| translated ({}) | |\n{}", names,
                       translated.size(), fmt::join(others, ""));
}

TEST(MaxwellManual, HasTheCoverageOfTheInstructionTable) {
    const test::Blob page = test::fixture("../../docs/reference/maxwell.md");
    EXPECT_NE(as_text(page).find(coverage_table()), std::string::npos) << "docs/reference/maxwell.md should have:\n"
                                                                       << coverage_table();
}

}  // namespace
}  // namespace dragoman::maxwell
