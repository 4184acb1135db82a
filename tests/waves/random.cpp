// Random programs give the model's results on the driver, for guests narrower and wider than it.
// --gtest_random_seed=N chooses other programs.
#include <map>
#include <random>

#include "check/validate.hpp"
#include "programs.hpp"
#include "support/job.hpp"

namespace dragoman::test {
namespace {

using Form = Waves::Form;
using testing::Contains;
using testing::Key;

// Gives how often each form was chosen.
std::map<Form, uint32_t> check(uint32_t lanes, uint32_t count, WaveProgram::Style style) {
    const auto first = static_cast<uint32_t>(GTEST_FLAG_GET(random_seed)) * 1000 + lanes * 100;
    std::map<Form, uint32_t> forms;
    for (uint32_t seed = first; seed < first + count; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}, {} lanes", seed, lanes));
        const WaveProgram source(seed, lanes, style);
        const Translation translation = source.translate(host_of(gpu()));
        ++forms[translation.entry_points[0].waves.form];

        std::vector<uint32_t> input(size_t{source.threads} * WaveProgram::variables);
        std::ranges::generate(input,
                              [random = std::mt19937(seed)]() mutable { return static_cast<uint32_t>(random()); });
        Job job;
        job.shader(Stage::compute, blob(translation.spirv));
        const Buffer data = job.storage(0, 0, blob(input));
        job.dispatch();
        EXPECT_EQ(data.read<uint32_t>(), source.model(input));
    }
    return forms;
}

TEST(Reconvergence, IsAskedForWhereTheHostHasIt) {
    const WaveProgram source(805, 32, {});
    Host host;
    const Translation without = source.translate(host);
    host.features.add(Feature::shaderMaximalReconvergence);
    const Translation with = source.translate(host);
    EXPECT_THAT(without.spirv, testing::Not(Contains(maximal_reconvergence_mode)));
    EXPECT_THAT(with.spirv, Contains(maximal_reconvergence_mode));
    EXPECT_TRUE(with.entry_points[0].features.has(Feature::shaderMaximalReconvergence));
    EXPECT_NO_THROW(validate(with.spirv));
}

TEST(RandomWaves, AreCutOutOfAWiderSubgroup) {
    NEEDS(gpu().subgroup_size > 4);
    EXPECT_THAT(check(4, 20, {}), Contains(Key(Form::split)));
}

TEST(RandomWaves, AreSubgroupsOfTheirOwnWidth) {
    NEEDS(gpu().subgroup_size <= 64);
    EXPECT_THAT(check(gpu().subgroup_size, 10, {}), Contains(Key(Form::subgroup)));
}

TEST(RandomWaves, AreEmulatedOnANarrowerSubgroup) {
    NEEDS(gpu().subgroup_size < 64);
    for (uint32_t lanes = 2 * gpu().subgroup_size; lanes <= 64; lanes *= 2)
        EXPECT_THAT(check(lanes, 32 * gpu().subgroup_size / lanes, {}), Contains(Key(Form::emulated)));
}

TEST(RandomWaves, KeepLockstepWithNoOperationAcrossLanes) {
    NEEDS(gpu().subgroup_size < 64);
    const uint32_t lanes = 2 * gpu().subgroup_size;
    EXPECT_THAT(check(lanes, 8, {.last_plain = Statement::read_and_write}), Contains(Key(Form::emulated)));
    const auto forms = check(lanes, 8, {.last_plain = Statement::read_and_write, .divergent_branches = false});
    EXPECT_THAT(forms, Contains(Key(Form::spread)));
    EXPECT_THAT(forms, testing::Not(Contains(Key(Form::emulated))));
}

}  // namespace
}  // namespace dragoman::test
