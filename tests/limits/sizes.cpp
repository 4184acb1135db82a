// The limits that hold for every guest.
#include "support/samples.hpp"
#include "support/trials.hpp"

namespace dragoman::test {
namespace {

using testing::HasSubstr;

TEST(Limits, EveryFixtureNeedsLittleStack) {
    for (const Sample& sample : samples)
        for (const char* shader : {"uber-shader.frag", "bvh-ray-tracing.comp", "terrain.vert"})
            EXPECT_EQ(confined(sample.code(shader)), "translated");
    EXPECT_EQ(confined(fixture("gcn/kernels.hsaco")), "translated");
}

TEST(Limits, OfBytes) {
    Blob code = dxil_sample.code();
    code.resize(64 << 20);
    EXPECT_EQ(confined(code), "translated");
    code.resize(code.size() + 4);
    EXPECT_THAT(confined(code), HasSubstr("limit of 67108864 bytes"));
}

TEST(Limits, OfTheState) {
    const auto with = [](const std::string& state) { return confined(envelope(state, dxil_sample.code())); };
    EXPECT_EQ(with("{}" + std::string((16 << 20) - 2, ' ')), "translated");
    EXPECT_THAT(with("{}" + std::string(16 << 20, ' ')), HasSubstr("limit of 16777216 bytes"));
    EXPECT_THAT(with(std::string(1 << 20, '[') + std::string(1 << 20, ']')), HasSubstr("nested more than 64 deep"));
}

}  // namespace
}  // namespace dragoman::test
