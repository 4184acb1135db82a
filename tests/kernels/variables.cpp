// Variables outside any function.
#include <cmath>

#include "launch.hpp"
#include "lower/module_variables.hpp"

namespace dragoman::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::SizeIs;

TEST_F(Kernels, AVariableThatNoKernelWritesNeedsNoBinding) {
    for (const char* file : {cubin, code_object}) {
        Launcher library(fixture(file));
        EXPECT_THAT(library.entry("reads").descriptors, SizeIs(1)) << file;
        EXPECT_TRUE(library.variable("table").is_built_in);
        EXPECT_THAT(library.run("reads", 1), ElementsAre(11, 12, 13, 10)) << file;
    }
}

TEST(ModuleVariables, APointerDoesNotMakeUsHoldAnyNumberOfZeros) {
    ir::ModuleVariables variables;
    variables.add("small", 0, 16, {});
    variables.add("huge", 16, 1 << 30, {});
    variables.store_pointer(8, 1, {});
    EXPECT_THAT([&] { variables.store_pointer(16, 1, {}); }, throws("variables that hold pointers"));
}

TEST_F(Kernels, SinfFindsItsTable) {
    Launcher library(fixture(cubin));
    for (const float x : {0.5F, 1e6F, -3e30F}) {
        const std::vector<uint32_t> sines = library.run("sines", bits(x));
        for (size_t i = 0; i < sines.size(); ++i)
            EXPECT_NEAR(std::bit_cast<float>(sines[i]), std::sin(double{x * static_cast<float>(1 + i)}), 3e-7) << x;
    }
}

TEST_F(Kernels, APointerInAVariableLeadsToAnother) {
    Launcher library(fixture(cubin));
    EXPECT_THAT(library.run("follows", 1), ElementsAre(3, 1, 4, 2));
}

TEST_F(Kernels, OneSeesWhatAnotherWroteToAVariable) {
    for (const char* file : {cubin, code_object}) {
        Launcher library(fixture(file));
        const Buffer variables = library.bind_variables("reports");
        library.run("counts", 5);
        EXPECT_THAT(library.run("reports"), Each(7 + 4 * 5)) << file;
        EXPECT_EQ(variables.read<uint32_t>()[library.variable("counter").offset / 4], 7 + 4 * 5) << file;
    }
}

TEST_F(Kernels, OneThatIsTranslatedAloneStillKnowsWhatTheOthersWrite) {
    for (const char* file : {cubin, code_object}) {
        const Launcher library(envelope(R"({"entry": "reports"})", fixture(file)));
        EXPECT_THAT(library.translation.entry_points, SizeIs(1));
        EXPECT_THAT(library.entry("reports").descriptors, SizeIs(2)) << file;
    }
}

TEST_F(Kernels, TheHostMayNameAVariableThatItWrites) {
    for (const char* file : {cubin, code_object}) {
        Launcher library(envelope(R"({"host_variables": ["table"]})", fixture(file)));
        library.bind_variables("reads").bytes[library.variable("table").offset] = 99;
        EXPECT_THAT(library.run("reads", 1), ElementsAre(11, 12, 13, 99)) << file;
        EXPECT_THAT([&] { translate(envelope(R"({"host_variables": ["tabel"]})", fixture(file)), {}); },
                    throws("tabel"));
    }
}

TEST_F(Kernels, OnlyAConstantWithoutAValueIsTheHostsToFill) {
    Launcher library(fixture(cubin));
    EXPECT_THAT(library.run("looks_up"), ElementsAre(2, 3, 5, 7));
    const ModuleVariable& weights = library.variable("weights");
    EXPECT_TRUE(weights.is_constant && !weights.is_built_in);
    const Buffer bank = library.uniform(0, 3, Blob(32));
    std::ranges::copy(blob({100U, 200U, 300U, 400U}), &bank.bytes[weights.offset]);
    EXPECT_THAT(library.run("weighs"), ElementsAre(103, 203, 303, 403));
}

TEST_F(Kernels, HipsConstantsAreTheHostsToFillToo) {
    Launcher library(fixture("gcn/library.bundle"));
    EXPECT_THAT(library.run("reads", 3), ElementsAre(13, 10, 11, 12));
    const Buffer variables = library.bind_variables("swaps");
    std::ranges::copy(blob({1U, 2U, 3U, 4U}), &variables.bytes[library.variable("weights").offset]);
    EXPECT_THAT(library.run("swaps", 500), ElementsAre(2, 1, 4, 3));
}

TEST_F(Kernels, ABankThatTheStateListsReplacesAllConstants) {
    Launcher library(
        envelope(R"({"resources": [{"kind": "uniform", "bank": 3, "set": 0, "binding": 1}]})", fixture(cubin)));
    const Buffer bank = library.uniform(0, 1, Blob(32));
    std::ranges::copy(blob({9U, 8U, 7U, 6U}), &bank.bytes[library.variable("primes").offset]);
    EXPECT_THAT(library.run("looks_up"), ElementsAre(9, 8, 7, 6));
}

}  // namespace
}  // namespace dragoman::test
