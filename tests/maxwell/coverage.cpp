// The coverage table in the manual is made from the instruction table.
#include <set>

#include "maxwell/isa.hpp"
#include "support/gpu.hpp"

namespace dragoman::maxwell {
namespace {

std::string coverage_table() {
    std::set<std::string_view> translated;
    std::string others;
    for (const Row& row : rows().subspan(1)) {
        if (row.support == Support::translated) {
            translated.insert(row.mnemonic());
        } else {
            const std::string_view name = row.name == "VOTE_vtg"   ? "VOTE.VTG"
                                          : row.name == "SUATOM_p" ? "SUATOM, sparse"
                                                                   : row.mnemonic();
            others +=
                fmt::format("| {} | {} | {} |\n", name, row.support == Support::ignored ? "no-op" : "refused", row.why);
        }
    }
    std::string names;
    for (const std::string_view name : translated) names += fmt::format("{} ", name);
    return fmt::format("| instructions | status | why |\n| --- | --- | --- |\n| {}| translated ({}) | |\n{}", names,
                       translated.size(), others);
}

TEST(MaxwellManual, HasTheCoverageOfTheInstructionTable) {
    const test::Blob page = test::fixture("../../docs/maxwell.md");
    EXPECT_NE(as_text(page).find(coverage_table()), std::string::npos) << "docs/maxwell.md should have:\n"
                                                                       << coverage_table();
}

}  // namespace
}  // namespace dragoman::maxwell
