#include <dragoman.h>

#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Owned = std::unique_ptr<const DragomanShader, decltype(&dragoman_destroy_shader)>;

Owned translate(Bytes code, DragomanTranslateInfo info = {}, DragomanResult expected = DRAGOMAN_SUCCESS) {
    info.struct_size = info.struct_size ? info.struct_size : sizeof info;
    info.code = code.data();
    info.code_size = code.size();
    const DragomanShader* shader = nullptr;
    EXPECT_EQ(dragoman_translate(&info, &shader), expected) << (shader && shader->error ? shader->error : "");
    return {shader, dragoman_destroy_shader};
}

Bytes spirv_of(const Owned& shader) { return {reinterpret_cast<const uint8_t*>(shader->spirv), shader->spirv_size}; }

TEST(Api, GivesCodeThatRunsAndReflectionThatFits) {
    for (const Sample& sample : samples) {
        const Owned shader = translate(sample.code());
        ASSERT_EQ(shader->entry_point_count, 1U);
        const DragomanEntryPoint& entry = *shader->entry_points[0];
        EXPECT_STREQ(entry.name, "main");
        EXPECT_EQ(entry.stage, DRAGOMAN_STAGE_COMPUTE);
        EXPECT_THAT(entry.workgroup_size, ElementsAre(64, 1, 1));
        std::map<uint32_t, uint32_t> written;
        for (const DragomanDescriptor& descriptor : std::span(entry.descriptors, entry.descriptor_count)) {
            EXPECT_EQ(descriptor.type, DRAGOMAN_DESCRIPTOR_STORAGE_BUFFER);
            written[descriptor.binding] = descriptor.written;
        }
        EXPECT_EQ(written, (std::map<uint32_t, uint32_t>{{sample.input_binding, 0}, {257, 1}}));
        Job job;
        job.shader(Stage::compute, spirv_of(shader));
        sample.check(job);
    }
}

TEST(Api, ReflectsInputsAndOutputs) {
    const Owned shader = translate(maxwell_sample.code("integer.vert"), {.state = R"({"inputs": {"3": "uint"}})"});
    const DragomanEntryPoint& entry = *shader->entry_points[0];
    EXPECT_EQ(entry.stage, DRAGOMAN_STAGE_VERTEX);
    std::map<uint32_t, DragomanNumber> inputs;
    for (const DragomanLocation& at : std::span(entry.inputs, entry.input_count)) inputs[at.location] = at.number;
    EXPECT_EQ(inputs.size(), 4U);
    EXPECT_EQ(inputs[0], DRAGOMAN_NUMBER_FLOAT);
    EXPECT_EQ(inputs[3], DRAGOMAN_NUMBER_UINT);
    std::set<uint32_t> outputs;
    for (const DragomanLocation& at : std::span(entry.outputs, entry.output_count)) outputs.insert(at.location);
    EXPECT_THAT(outputs, ElementsAre(0, 1));
}

TEST(Api, CallbacksGiveWhatAnEnvelopeWould) {
    auto state = bare_loops_state();
    const DragomanAsk ask = [](void* user, const char* key, const char*) -> const char* {
        const auto& known = *static_cast<decltype(state)*>(user);
        return known.contains(key) ? known.at(key).c_str() : nullptr;
    };
    const Owned asked = translate(bare_loops(), {.ask = ask, .user = &state});
    EXPECT_EQ(blob(spirv_of(asked)), blob(spirv_of(translate(envelope(as_json(state), bare_loops())))));
    state["block"] = "[64,";
    EXPECT_THAT(translate(bare_loops(), {.ask = ask, .user = &state}, DRAGOMAN_ERROR_REFUSED)->error,
                HasSubstr("the answer for \"block\" is not JSON"));
}

TEST(Api, TranslatesForTheHostThatItIsTold) {
    const Blob code = maxwell_sample.code("tint.frag");
    DragomanHost host{.struct_size = sizeof host, .spirv_version = 0x10300};
    EXPECT_EQ(translate(code, {.host = &host})->spirv[1], 0x10300U);
    const DragomanHost impossible{.struct_size = sizeof host, .subgroup_size = 48};
    translate(code, {.host = &impossible}, DRAGOMAN_ERROR_INVALID_ARGUMENT);
    const DragomanHost ancient{.struct_size = sizeof host, .spirv_version = 0x10000};
    EXPECT_THAT(translate(code, {.host = &ancient}, DRAGOMAN_ERROR_REFUSED)->error, HasSubstr("Vulkan 1.1"));
    host.descriptor_sets = 1;
    EXPECT_THAT(translate(maxwell_sample.code("taa.frag"), {.host = &host}, DRAGOMAN_ERROR_REFUSED)->error,
                HasSubstr("set"));
}

TEST(Api, TakesOlderAndNewerStructures) {
    const Blob code = maxwell_sample.code();
    const Owned old = translate(code, {.struct_size = offsetof(DragomanTranslateInfo, state), .state = "not read"});
    EXPECT_EQ(old->error, nullptr);

    struct {
        DragomanTranslateInfo info;
        uint64_t later;
    } newer{{sizeof newer, code.data(), code.size()}, 0};
    const DragomanShader* shader = nullptr;
    EXPECT_EQ(dragoman_translate(&newer.info, &shader), DRAGOMAN_SUCCESS);
    dragoman_destroy_shader(shader);
    newer.later = 1;
    EXPECT_EQ(dragoman_translate(&newer.info, &shader), DRAGOMAN_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(shader, nullptr);
    EXPECT_EQ(dragoman_translate(nullptr, &shader), DRAGOMAN_ERROR_INVALID_ARGUMENT);
}

TEST(Api, ARefusalHasAReasonAndNoCode) {
    const Owned shader = translate(Blob(16), {}, DRAGOMAN_ERROR_REFUSED);
    EXPECT_STREQ(dragoman_get_error(), shader->error);
    EXPECT_THAT(shader->error, HasSubstr("all zeros"));
    EXPECT_EQ(shader->spirv, nullptr);
    EXPECT_EQ(shader->entry_point_count, 0U);
}

// One GCN thread, with a buffer in its first four user SGPRs that is bound at set 0, binding 0.
Owned translate_gcn(std::initializer_list<uint32_t> code) {
    return translate(blob(code), {.state = R"({"isa": "gcn", "stage": "compute", "registers": {"COMPUTE_PGM_RSRC2": 8,
        "COMPUTE_NUM_THREAD_X": 1, "COMPUTE_NUM_THREAD_Y": 1, "COMPUTE_NUM_THREAD_Z": 1},
        "resources": [{"kind": "buffer", "at": [0], "words": [0, 0, 16, "0x24fac"], "set": 0, "binding": 0}]})"});
}

TEST(Api, ABufferIsReadAlsoWhereItWasStoredToFirst) {
    const auto is_read = [](const Owned& shader) { return shader->entry_points[0]->guest_resources[0]->read != 0; };
    // buffer_store_dword v0, off, s[0:3], 0; s_endpgm
    EXPECT_FALSE(is_read(translate_gcn({0xe0700000, 0x80000000, 0xbf810000})));
    // The same with buffer_atomic_add v0, off, s[0:3], 0 after the store.
    EXPECT_TRUE(is_read(translate_gcn({0xe0700000, 0x80000000, 0xe0c80000, 0x80000000, 0xbf810000})));
}

TEST(Api, ConstantZerosAreOrderedInAMinimumAndAMaximum) {
    const Owned shader = translate_gcn({
        0x7e027081,              // v_bfrev_b32 v1, 1
        0x7e040280,              // v_mov_b32 v2, 0
        0x1e080501,              // v_min_f32 v4, v1, v2
        0x1e0a0302,              // v_min_f32 v5, v2, v1
        0x200c0501,              // v_max_f32 v6, v1, v2
        0x200e0302,              // v_max_f32 v7, v2, v1
        0xe0780000, 0x80000400,  // buffer_store_dwordx4 v[4:7], off, s[0:3], 0
        0xbf810000,              // s_endpgm
    });
    Job job;
    job.shader(Stage::compute, spirv_of(shader));
    const Buffer results = job.storage(0, 0, Blob(16, 0xff));
    job.dispatch();
    EXPECT_THAT(results.read<uint32_t>(), ElementsAre(bits(-0.0F), bits(-0.0F), bits(0.0F), bits(0.0F)));
}

TEST(Api, ShadersShareACacheAndOutliveIt) {
    const Folder folder;
    const DragomanCacheInfo info{sizeof info, 1 << 20, folder.path().c_str(), 1 << 20};
    DragomanCache* cache = nullptr;
    ASSERT_EQ(dragoman_create_cache(&info, &cache), DRAGOMAN_SUCCESS);
    const Owned first = translate(maxwell_sample.code(), {.cache = cache});
    const Owned again = translate(maxwell_sample.code(), {.cache = cache});
    dragoman_destroy_cache(cache);
    EXPECT_EQ(first->spirv, again->spirv);
    EXPECT_EQ(again->spirv[0], 0x07230203U);
    EXPECT_EQ(folder.files(".shader").size(), 1U);
}

}  // namespace
}  // namespace dragoman::test
