// Cubins, as ptxas writes them.
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;

std::vector<uint32_t> words_from(const std::string& entry, uint32_t value) {
    return elements<uint32_t>(run_kernel("maxwell/kernels.cubin", entry, value));
}

TEST(MaxwellKernels, GetTheirArgumentsConstantsMemoriesAndGrid) {
    NEEDS(gpu().v12.bufferDeviceAddress && gpu().v10.shaderInt64);
    EXPECT_THAT(words_from("calls", 1), ElementsAre(1 + 3, 2 * 2 + 5, 3 + 7, 4 * 4 + 2, 0));
    EXPECT_THAT(words_from("spaces", 10), ElementsAre(110, 100, 230, 220, 0));
    EXPECT_THAT(words_from("sizes", 50), ElementsAre(100, 101, 102, 103, 0));
}

}  // namespace
}  // namespace dragoman::test
