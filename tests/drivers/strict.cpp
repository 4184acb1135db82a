// The strict driver has to spoil what is undefined and nothing else, or passing on it would show nothing.
#include "support/job.hpp"

namespace dragoman::test {
namespace {

TEST(StrictDriver, SpoilsUndefinedResults) {
    Job job;
    job.shader(Stage::compute, glsl(Stage::compute, R"(
        layout(local_size_x = 2) in;
        struct Row { uint shifted, divided, field, converted; };
        layout(binding = 0) buffer Rows { Row rows[]; };
        void main() {
            Row row = rows[gl_LocalInvocationIndex];
            rows[gl_LocalInvocationIndex] = Row(1u << row.shifted, 12u / row.divided,
                bitfieldExtract(~0u, 28, int(row.field)), uint(uintBitsToFloat(row.converted)));
        })"));
    const Buffer rows = job.storage(0, 0, blob({31U, 4U, 4U, bits(7.5F), 32U, 0U, 5U, bits(-1.0F)}));
    job.dispatch();
    constexpr uint32_t spoiled = 0x4badc0dd;
    EXPECT_THAT(rows.read<uint32_t>(), testing::ElementsAre(1U << 31, 3, 15, 7, spoiled, spoiled, spoiled, spoiled));
}

}  // namespace
}  // namespace dragoman::test
