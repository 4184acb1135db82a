// The coverage table in the manual is made from the table of operations.
#include <gmock/gmock.h>

#include <array>

#include "dxil/decoder/operations.hpp"
#include "support/blobs.hpp"

namespace dragoman::dxil {
namespace {

std::string coverage_table() {
    constexpr std::array families{"floats",
                                  "integers and bits",
                                  "handles",
                                  "buffers and atomics",
                                  "textures",
                                  "signatures",
                                  "stages",
                                  "waves and quads",
                                  "ray queries",
                                  "ray tracing",
                                  "temporary registers",
                                  "sampler feedback",
                                  "work graphs",
                                  "hit objects"};
    std::string table = "| family | translated | refused | operations |\n| --- | --- | --- | --- |\n";
    std::array<int, 2> totals{};
    for (size_t family = 0; family < families.size(); ++family) {
        std::array<int, 2> counts{};
        const bool refused = !refusal(static_cast<Family>(family)).empty();
        std::string names;
        for (const Operation& operation : operations()) {
            if (operation.name.empty() || static_cast<size_t>(operation.family) != family) continue;
            names += fmt::format("{}{}", names.empty() ? "" : ", ",
                                 operation.name.substr(operation.name.starts_with("RayQuery_") ? 9 : 0));
            ++counts[refused];
            ++totals[refused];
        }
        table += fmt::format("| {} | {} | {} | {} |\n", families[family], counts[0], counts[1], names);
    }
    return table + fmt::format("| all | {} | {} | |\n", totals[0], totals[1]);
}

TEST(DxilManual, HasTheCoverageTable) {
    const test::Blob page = test::fixture("../../docs/reference/dxil.md");
    EXPECT_NE(as_text(page).find(coverage_table()), std::string::npos) << "docs/reference/dxil.md should have:\n"
                                                                       << coverage_table();
}

}  // namespace
}  // namespace dragoman::dxil
