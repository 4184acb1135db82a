// Files of which only some kernels translate, and those that hold code for several GPUs.
#include <dragoman.h>

#include "check/validate.hpp"
#include "launch.hpp"

namespace dragoman::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

auto refused(const std::string& name, const std::string& why) {
    return AllOf(Field(&RefusedEntryPoint::name, name), Field(&RefusedEntryPoint::error, HasSubstr(why)));
}

TEST_F(Kernels, OnlyAPipelineForARefusedOneFails) {
    Launcher library(fixture(cubin));
    EXPECT_THAT(library.translation.refused,
                testing::UnorderedElementsAre(refused("prints", "vprintf"), refused("allocates", "local_size")));
    EXPECT_THAT([&] { library.run("prints"); }, throws("vprintf"));
    EXPECT_THAT(translate(fixture(code_object), {}).refused,
                ElementsAre(refused("takes_words", "T#"), refused("asks_format", "format")));
}

TEST(KernelFiles, OneThatTheEmitterRefusesLeavesNothingInTheModule) {
    Host host;
    host.limits[Limit::maxPerStageDescriptorSampledImages] = 0;
    const Translation translation = translate(fixture(code_object), host);
    EXPECT_THAT(translation.refused, testing::Contains(refused("mirrors", "maxPerStageDescriptorSampledImages")));
    EXPECT_THAT(as_text(bytes_of(translation.spirv)), testing::Not(HasSubstr("mirrors")));
    EXPECT_NO_THROW(validate(translation.spirv));
}

TEST(KernelFiles, TheLibrarySaysTheSameFromTheDiskCache) {
    const Folder folder;
    const Blob file = fixture(code_object);
    for (int round = 0; round < 2; ++round) {
        const DragomanCacheInfo settings{.struct_size = sizeof settings, .disk_folder = folder.path().c_str()};
        DragomanTranslateInfo info{.struct_size = sizeof info, .code = file.data(), .code_size = file.size()};
        ASSERT_EQ(dragoman_create_cache(&settings, &info.cache), DRAGOMAN_SUCCESS);
        const DragomanShader* shader = nullptr;
        ASSERT_EQ(dragoman_translate(&info, &shader), DRAGOMAN_SUCCESS);
        ASSERT_EQ(shader->refusal_count, 2);
        EXPECT_STREQ(shader->refusals[1].name, "asks_format");
        ASSERT_EQ(shader->variable_count, 3);
        const DragomanVariable& counter = shader->variables[1];
        EXPECT_STREQ(counter.name, "counter");
        EXPECT_THAT(elements<uint32_t>({static_cast<const uint8_t*>(counter.data), counter.size}), ElementsAre(7));
        EXPECT_GE(shader->variable_bytes, 420);
        const DragomanEntryPoint& swaps = *shader->entry_points[3];
        ASSERT_EQ(swaps.dynamic_shared_count, 2);
        EXPECT_EQ(swaps.dynamic_shared[1].constant_id, 4);
        dragoman_destroy_shader(shader);
        dragoman_destroy_cache(info.cache);
    }
}

TEST_F(Kernels, AFailedAssertionEndsItsThread) {
    EXPECT_THAT(Launcher(fixture(cubin)).run("asserts", 3), ElementsAre(1, 1, 1, 0));
}

TEST_F(Kernels, ComeOutOfAFatBinary) {
    for (const std::string compression : {"none", "speed", "size"}) {
        Blob file = fixture("maxwell/library-" + compression + ".fatbin");
        file.resize(file.size() + 64);
        EXPECT_THAT(Launcher(file).run("reads", 2), ElementsAre(12, 13, 10, 11)) << compression;
    }
}

TEST(KernelFiles, ABundleGivesWhatItsCodeObjectDoes) {
    for (const char* name : {"gcn/kernels.bundle", "gcn/kernels-compressed.bundle"}) {
        Blob file = fixture(name);
        file.resize(file.size() + 64);
        EXPECT_EQ(translate(file, {}).spirv, translate(fixture("gcn/kernels.hsaco"), {}).spirv) << name;
    }
}

TEST(KernelFiles, AnArchiveForOtherGpusSaysWhich) {
    Blob bundle = fixture("gcn/kernels.bundle");
    bundle[as_text(bundle).find("gfx700") + 3] = '9';
    EXPECT_THAT([&] { translate(bundle, {}); }, throws("amdhsa--gfx900"));
    Blob fat_binary = fixture("maxwell/library-none.fatbin");
    constexpr size_t first_sm = 44;
    fat_binary[first_sm] = 75;
    EXPECT_THAT([&] { translate(fat_binary, {}); }, throws("sm_75"));
}

TEST(KernelFiles, ATruncatedArchiveIsRefused) {
    for (const char* name : {"gcn/kernels.bundle", "gcn/kernels-compressed.bundle", "maxwell/library-size.fatbin"}) {
        Blob file = fixture(name);
        file.resize(file.size() / 2);
        EXPECT_THAT([&] { translate(file, {}); }, throws("truncated")) << name;
    }
}

}  // namespace
}  // namespace dragoman::test
