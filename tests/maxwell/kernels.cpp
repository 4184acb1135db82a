// Cubins, as ptxas writes them.
#include "support/job.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;

// Two blocks of two threads.
std::vector<uint32_t> run_kernel(const std::string& entry, uint32_t argument) {
    Job job;
    job.shader(Stage::compute, fixture("maxwell/kernels.cubin"), entry);
    job.specialize({2, 1, 1});
    const Buffer output = job.buffer(Blob(20));
    job.uniform(0, 0, blob({output.address, uint64_t{argument}}));
    job.dispatch(2);
    return output.read<uint32_t>();
}

TEST(MaxwellKernels, GetTheirArgumentsConstantsMemoriesAndGrid) {
    NEEDS(gpu().v12.bufferDeviceAddress && gpu().v10.shaderInt64);
    EXPECT_THAT(run_kernel("calls", 1), ElementsAre(1 + 3, 2 * 2 + 5, 3 + 7, 4 * 4 + 2, 0));
    EXPECT_THAT(run_kernel("spaces", 10), ElementsAre(110, 100, 230, 220, 0));
    EXPECT_THAT(run_kernel("sizes", 50), ElementsAre(100, 101, 102, 103, 0));
}

}  // namespace
}  // namespace dragoman::test
