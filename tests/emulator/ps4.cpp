// GCN programs that are opened by address, and read all their state through a reader.
#include <random>

#include "../gcn/orbis.hpp"
#include "console.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t results = 0x1000, table = 0x2000;
constexpr uint32_t four_floats = 0x77fac, two_floats = 0x5f22c, four_scaled_bytes = 0x53fac;
constexpr uint32_t image_2d = 9U << 28 | 0xfac;

class Ps4 : public testing::Test, public Console {
protected:
    Ps4() {
        for (const uint32_t rsrc1 : {0x2c0aU, 0x2c4aU, 0x2e12U}) {
            registers[rsrc1] = 0x2c0000;
            registers[rsrc1 + 1] = 16 << 1;
        }
        registers.insert({{0x2e07, 4}, {0x2e08, 1}, {0x2e09, 1}, {0xa1c5, 9}, {0xa08f, 15}});
        user_data = {results, 0, 256, four_floats, table};
    }

    // s[4:5] points to a table. v0 is the thread's number, and v1 its result.
    Program kernel(const std::string& text, DragomanProgramInfo info = {}) {
        return open(DRAGOMAN_ISA_GCN, Stage::compute,
                    assemble(text + ";v_lshlrev_b32 v0, 2, v0; buffer_store_dword v1, v0, s[0:3], 0 offen"), info);
    }
    Words run(const Program& program) {
        use(program);
        job.dispatch();
        return words_at(results, 4);
    }
    // Its fetch shader is at s[0:1], and has the position's V# from the table.
    Program fetching(DragomanProgramInfo info) {
        user_data[0] = put(0x3000, assemble("s_load_dwordx4 s[16:19], s[4:5], 0; buffer_load_format_xyzw v[4:7], v0, "
                                            "s[16:19], 0 idxen; s_setpc_b64 s[0:1]"));
        return open(DRAGOMAN_ISA_GCN, Stage::vertex,
                    assemble("s_swappc_b64 s[0:1], s[0:1]; exp pos0 v4, v5, v6, v7 done; exp param0 v4, v5, v6, v7"),
                    info);
    }
    Image show_location_0(uint32_t size) {
        job.shader(Stage::fragment, glsl(Stage::fragment,
                                         "layout(location = 0) in vec4 v; layout(location = 0) out float c; void "
                                         "main() { c = 2 + v.x + 4 * v.y; }"));
        return job.target({.format = VK_FORMAT_R32_SFLOAT, .extent{size, size, 1}});
    }
};

// Nothing is stated: the rings are told by the driver's table, and the patch's layout by its buffer of constants.
TEST_F(Ps4, AllFiveStagesAreReadFromTheGuest) {
    constexpr uint32_t drivers_table = 0x1a | 4 << 16, swizzled = 1U << 31, factors = 0x4000;
    constexpr std::array<uint32_t, 9> patch_constants{16, 16, 1, 0, 0, 48, 48};
    reader.patch_constants = patch_constants.data();
    put(table,
        blob(Words{factors, 0, 256, four_floats, 0x5000, swizzled, 256, four_floats, 0x5000, 0, 256, four_floats}));
    for (uint32_t rsrc1 = 0x2c8a; rsrc1 <= 0x2d4a; rsrc1 += 0x40) {
        registers[rsrc1] = 0x12c0000;
        registers[rsrc1 + 1] = 6 << 1;
    }
    // VGT_SHADER_STAGES_EN, LS_HS_CONFIG, TF_PARAM, TF_MEMORY_BASE, PRIMITIVE_TYPE and the GS's.
    registers.insert({{0xa2d5, 0xad},
                      {0xa2d6, 1 | 3 << 8 | 1 << 14},
                      {0xa2db, 1 | 2 << 5},
                      {0xc250, factors >> 8},
                      {0xc242, 9},
                      {0xa290, 3},
                      {0xa29b, 2},
                      {0xa2ce, 3},
                      {0xa2ab, 2},
                      {0xa2ac, 6}});
    const auto stage = [&](Stage which, uint32_t type, const std::string& text, DragomanProgramInfo info = {}) {
        return open(DRAGOMAN_ISA_GCN, which, orbis_code("s_mov_b32 m0, -1;" + text, type, {drivers_table}), info);
    };
    // The corners are (-1, -1), (3, -1) and (-1, 3).
    const Program local = stage(Stage::vertex, 3,
                                "v_lshlrev_b32 v1, 4, v1; v_and_b32 v2, 1, v0; v_lshrrev_b32 v3, 1, v0; v_mad_i32_i24 "
                                "v2, v2, 4, -1; v_mad_i32_i24 v3, v3, 4, -1;"
                                "v_cvt_f32_i32 v2, v2; v_cvt_f32_i32 v3, v3; ds_write_b64 v1, v[2:3]");
    const Program hull = stage(
        Stage::tess_control, 7,
        "s_load_dwordx4 s[8:11], s[4:5], 0; v_mov_b32 v4, 2.0; v_mov_b32 v5, v4; v_mov_b32 v6, v4; v_mov_b32 v7, v4;"
        "buffer_store_dwordx4 v[4:7], off, s[8:11], s6");
    std::string text = "s_load_dwordx4 s[8:11], s[4:5], 4; v_sub_f32 v3, 1.0, v0; v_sub_f32 v3, v3, v1;";
    for (uint32_t at = 0; at < 8; at += 4)
        text += fmt::format(
            "ds_read_b32 v4, v2 offset:{0}; ds_read_b32 v5, v2 offset:16+{0}; ds_read_b32 v6, v2 offset:32+{0}; "
            "v_mul_f32 v4, v4, v0;"
            "v_mac_f32 v4, v5, v1; v_mac_f32 v4, v6, v3; buffer_store_dword v4, off, s[8:11], s6 offset:{0};",
            at);
    const Program domain = stage(Stage::tess_eval, 9, text);
    text = "s_load_dwordx8 s[8:15], s[4:5], 4; v_mov_b32 v2, v3;";
    for (uint32_t vertex = 0; vertex < 3; ++vertex)
        text += fmt::format(
            "v_lshlrev_b32 v4, 2, v{0}; buffer_load_dword v5, v4, s[12:15], 0 offen; buffer_load_dword v6, v4, "
            "s[12:15], 0 offen offset:256;"
            "buffer_store_dword v5, off, s[8:11], s6 offset:4*{0}; buffer_store_dword v6, off, s[8:11], s6 "
            "offset:12+4*{0};"
            "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0);",
            vertex);
    const uint32_t copy =
        put(0x6000,
            assemble("v_lshlrev_b32 v0, 2, v0; buffer_load_dword v1, v0, s[0:3], 0 offen; buffer_load_dword v2, v0, "
                     "s[0:3], 0 offen offset:192;"
                     "v_mov_b32 v3, 1.0; v_mov_b32 v4, 0; exp pos0 v1, v2, v4, v3 done; exp param0 v1, v2, v4, v3"));
    const Program geometry = stage(Stage::geometry, 5, text, {.second_address = copy});
    for (const Program* program : {&local, &hull, &domain, &geometry}) EXPECT_EQ(use(*program).descriptor_count, 0);
    const Image target = show_location_0(2);
    job.draw({.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST});
    EXPECT_THAT(job.read<float>(target),
                testing::Pointwise(testing::FloatNear(0.02F), Floats{-0.5F, 0.5F, 3.5F, 4.5F}));
}

TEST_F(Ps4, AThousandDrawsWithMovingBuffersAndOtherFormatsAreOneVariant) {
    const Program vertex = fetching({.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS});
    const Program pixel = open(DRAGOMAN_ISA_GCN, Stage::fragment,
                               assemble("s_load_dwordx4 s[16:19], s[4:5], 4; s_load_dwordx8 s[20:27], s[4:5], 8; "
                                        "s_load_dwordx4 s[28:31], s[4:5], 16; s_load_dword s32, s[4:5], 20;"
                                        "s_buffer_load_dword s33, s[16:19], 1; v_mov_b32 v0, s33; v_mov_b32 v4, s6; "
                                        "buffer_load_dword v1, v4, s[16:19], 0 idxen;"
                                        "v_mov_b32 v4, 0; v_mov_b32 v5, 0; image_sample_lz v2, v[4:5], s[20:27], "
                                        "s[28:31] dmask:1; v_mov_b32 v3, s32; exp mrt0 v0, v1, v2, v3 done vm"),
                               {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS});
    images[1] = job.image({.format = VK_FORMAT_R32_SFLOAT, .data = blob({0.5F})});
    images[2] = job.image({.format = VK_FORMAT_R16_SFLOAT, .data = blob<uint16_t>({0x4000})});
    images[3] = job.image({.format = VK_FORMAT_R8G8B8A8_UNORM, .data = blob({0xffU})});
    const std::array texels{0.5F, 2.0F, 1.0F};
    const std::array formats{7U << 26 | 4 << 20, 7U << 26 | 2 << 20, 10U << 20};
    const Image target = job.target();
    std::mt19937 random(2);
    const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
    std::array<const DragomanShader*, 2> first{};
    Job::Pipeline pipeline;
    for (uint32_t draw = 0; draw < 1000; ++draw) {
        const uint32_t records = 1 + below(4), texture = below(3), index = below(4);
        const auto number = static_cast<float>(draw);
        const uint32_t corners = put(0x10000 + 4 * below(0x1000), blob(Floats{-1, -1, 3, -1, -1, 3}));
        const uint32_t constants = put(0x20000 + 4 * below(0x1000), blob(Floats{1, number, 2, 0, 3, 0, 4, 0}));
        user_data[4] = put(0x30000 + 16 * below(0x1000), blob({corners,
                                                               8U << 16,
                                                               3 + below(9),
                                                               two_floats,
                                                               constants,
                                                               8U << 16,
                                                               records,
                                                               below(0x80000),
                                                               1 + texture,
                                                               formats[texture],
                                                               below(1 << 28),
                                                               image_2d | below(4) << 16,
                                                               below(99),
                                                               0U,
                                                               0U,
                                                               below(99),
                                                               below(1 << 12),
                                                               below(1 << 30),
                                                               below(1 << 30),
                                                               0U,
                                                               bits(-number)}));
        user_data[6] = index;
        user_data[7] = below(1000);
        registers[0xa31c] = below(2) * 7 << 8 | below(15) << 2;
        if (!first[0]) {
            first = {&find(vertex), &find(pixel)};
            use(vertex);
            use(pixel);
            pipeline = job.graphics_pipeline({});
        }
        ASSERT_THAT(first, ElementsAre(&find(vertex), &find(pixel)));
        for (const DragomanShader* shader : first) bind(*shader->entry_points[0]);
        pipeline.bound.sets.clear();
        job.render(pipeline, [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
        ASSERT_THAT(job.read<float>(target),
                    ElementsAre(number, index < records ? index + 1 : 0, texels[texture], -number));
    }
}

TEST_F(Ps4, TheWordAfterASamplerIsData) {
    images[1] = job.image({.format = VK_FORMAT_R32_SFLOAT, .data = blob({2.0F})});
    put(table, blob({1U, 0U, 0U, image_2d, 0U, 0U, 0U, 0U, 0U, 0U, 0U, 0U, bits(3)}));
    const Program program = kernel(
        "s_load_dwordx16 s[16:31], s[4:5], 0; v_mov_b32 v2, 0; v_mov_b32 v3, 0;"
        "image_sample_lz v1, v[2:3], s[16:23], s[24:27] dmask:1; v_mul_f32 v1, s28, v1");
    EXPECT_EQ(run(program)[0], bits(6));
    const DragomanShader* const first = &find(program);
    put(table + 48, blob({5.0F}));
    EXPECT_EQ(run(program)[0], bits(10));
    EXPECT_EQ(&find(program), first);
}

TEST_F(Ps4, NothingBeforeAMisalignedBufferIsReached) {
    put(table, blob({put(0x4008, blob({1, 2, 3, 4})) + 4, 0U, 8U, four_floats}));
    EXPECT_THAT(run(kernel("s_load_dwordx4 s[16:19], s[4:5], 0; v_lshlrev_b32 v1, 2, v0; v_add_i32 v1, vcc, -4, v1; "
                           "buffer_load_dword v1, v1, s[16:19], 0 offen",
                           {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS})),
                ElementsAre(0, 2, 3, 0));
}

TEST_F(Ps4, BitsThatTheCodeComputesWithArePartOfTheKey) {
    images[1] = job.image({});
    const Program program = kernel(
        "s_load_dwordx8 s[16:23], s[4:5], 0; v_mov_b32 v2, 0; v_mov_b32 v3, 0; image_load v1, v[2:3], s[16:23] dmask:1;"
        "v_add_i32 v1, vcc, s18, v1");
    for (const uint32_t size : {63U, 127U}) {
        put(table, blob({1U, 0U, size, image_2d}));
        EXPECT_EQ(run(program)[0], size);
    }
}

TEST_F(Ps4, AChangedDescriptorKeepsItsAddress) {
    images[7] = job.image({});
    put(table, blob({7U, 10U << 20 | 3, 63U, image_2d, 5U}));
    const Program program = kernel(
        "s_load_dwordx8 s[16:23], s[4:5], 0; s_or_b32 s19, s19, 0x1000; v_mov_b32 v2, 0; v_mov_b32 v3, 0; image_load "
        "v1, v[2:3], s[16:23] dmask:1");
    std::array<uint32_t, 8> words{};
    dragoman_read_resource(find(program).entry_points[0]->guest_resources[0], 0, &reader, words.data());
    EXPECT_THAT(words, ElementsAre(7, 10 << 20 | 3, 63, image_2d | 0x1000, 5, 0, 0, 0));
}

TEST_F(Ps4, AStorageImageThatIsAddressedByLevelHasAViewOfEach) {
    constexpr uint32_t levels_1_to_3 = 1 << 12 | 3 << 16;
    const Program program = kernel(
        "s_load_dwordx8 s[16:23], s[4:5], 0; v_mov_b32 v2, 0; v_mov_b32 v3, 0; v_mov_b32 v4, v0; image_store_mip v0, "
        "v[2:4], s[16:23] dmask:1");
    const auto variant = [&](uint32_t fourth_word) {
        put(table, blob({7U, 10U << 20, 63U, fourth_word}));
        return &find(program);
    };
    const DragomanShader* const shader = variant(image_2d | levels_1_to_3);
    const DragomanEntryPoint& entry = *shader->entry_points[0];
    const auto descriptors = std::span(entry.descriptors, entry.descriptor_count);
    const auto views = std::ranges::find(descriptors, 3U, &DragomanDescriptor::count);
    ASSERT_NE(views, descriptors.end());
    std::array<uint32_t, 8> words{};
    dragoman_read_resource(entry.guest_resources[views - descriptors.begin()], 2, &reader, words.data());
    EXPECT_EQ(words[3], image_2d | 3 << 12 | 3 << 16);
    // Of DST_SEL, only the stored channel's part counts.
    EXPECT_EQ(variant((image_2d ^ 010) | levels_1_to_3), shader);
    EXPECT_NE(variant((image_2d ^ 01) | levels_1_to_3), shader);
}

TEST_F(Ps4, ACubeThatIsSampledAndLoadedFromHasTwoViews) {
    put(table, blob({7U, 10U << 20, 63U, 11U << 28 | 0xfac, 0U, 5U << 13, 0U, 0U, 0U, 0U, 0U, 0U}));
    const Program program = kernel(
        "s_load_dwordx8 s[16:23], s[4:5], 0; s_load_dwordx4 s[24:27], s[4:5], 8; v_mov_b32 v2, 0; v_mov_b32 v3, 0;"
        "v_mov_b32 v4, 0; image_load v2, v[2:4], s[16:23] dmask:1 da;"
        "image_sample_lz v1, v[2:4], s[16:23], s[24:27] dmask:1");
    const DragomanEntryPoint& entry = *find(program).entry_points[0];
    std::vector<DragomanView> views;
    for (const DragomanGuestResource* guest : std::span(entry.guest_resources, entry.descriptor_count))
        if (guest->kind == DRAGOMAN_GUEST_GCN_SAMPLED_IMAGE) views.push_back(guest->view);
    EXPECT_THAT(views, testing::UnorderedElementsAre(DRAGOMAN_VIEW_CUBE, DRAGOMAN_VIEW_2D_ARRAY));
}

TEST_F(Ps4, AnEmptySlotAndANullTableBindNothing) {
    const Program program = kernel(
        "s_load_dwordx8 s[16:23], s[4:5], 0; v_mov_b32 v2, 0; v_mov_b32 v3, 0; image_load v1, v[2:3], s[16:23] "
        "dmask:1");
    const DragomanShader& empty = find(program);
    EXPECT_EQ(empty.entry_points[0]->descriptor_count, 1U);
    user_data[4] = 0;
    EXPECT_EQ(&find(program), &empty);
}

TEST_F(Ps4, ATableOfBuffersIsAnArrayWithASizeForEach) {
    Words descriptors;
    for (uint32_t i = 0; i < 3; ++i)
        descriptors.insert(descriptors.end(), {put(0x4004 + 0x110 * i, blob({10 * i + 1, 10 * i + 2, 10 * i + 3})),
                                               4U << 16, i + 1, four_floats});
    put(table, blob(descriptors));
    user_data[6] = 1;
    EXPECT_THAT(
        run(kernel(
            "s_lshl_b32 s6, s6, 4; s_load_dwordx4 s[16:19], s[4:5], s6; buffer_load_dword v1, v0, s[16:19], 0 idxen",
            {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS, .table_length = 3})),
        ElementsAre(11, 12, 0, 0));
}

TEST_F(Ps4, ConstantsAfterTheFooterAreReadAndWatched) {
    Blob code = orbis_code(
        "s_getpc_b64 s[8:9]; s_add_u32 s8, s8, 0x1f4; s_addc_u32 s9, s9, 0; s_mov_b32 s10, 16; s_mov_b32 s11, 0x77fac; "
        "v_lshlrev_b32 v0, 2, v0;"
        "buffer_load_dword v1, v0, s[8:11], 0 offen; buffer_store_dword v1, v0, s[0:3], 0 offen",
        4, {});
    const Program program =
        open(DRAGOMAN_ISA_GCN, Stage::compute, code, {.address = put(0x40000 + 0x200, blob({5, 6, 7, 8})) - 0x200});
    DragomanRange range{};
    dragoman_get_code_ranges(program.get(), &range, 1);
    EXPECT_EQ(range.size, code.size());
    EXPECT_THAT(run(program), ElementsAre(5, 6, 7, 8));
    dragoman_get_code_ranges(program.get(), &range, 1);
    EXPECT_EQ(range.size, 0x210U);
}

TEST_F(Ps4, AFetchShaderBecomesVertexAttributes) {
    const Blob corners = blob<int8_t>({-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1});
    put(table, blob({0x4000U, 4U << 16, 3U, four_scaled_bytes}));
    const Program program = fetching({.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS | DRAGOMAN_PROGRAM_FETCH_ATTRIBUTES});
    const DragomanEntryPoint& entry = use(program);
    EXPECT_EQ(entry.descriptor_count + entry.value_count, 0U);
    ASSERT_EQ(entry.attribute_count, 1U);
    EXPECT_EQ(entry.attributes[0].format, uint32_t{VK_FORMAT_R8G8B8A8_SSCALED});
    EXPECT_THAT(std::span(entry.attributes[0].guest->at, entry.attributes[0].guest->at_count), ElementsAre(4, 0));
    job.attribute(entry.attributes[0].location, VK_FORMAT_R8G8B8A8_SSCALED, corners);
    const Image target = show_location_0(1);
    job.draw();
    EXPECT_THAT(job.read<float>(target), ElementsAre(2));
}

TEST_F(Ps4, ClipPlanesComeFromTheRegisters) {
    put(table, blob({put(0x4000, blob(Floats{-1, -1, 3, -1, -1, 3})), 8U << 16, 3U, two_floats}));
    registers[0xa204] = 1 << 2;
    const Image target = show_location_0(2);
    for (const uint32_t flags : {0U, uint32_t{DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION}}) {
        const Program program = fetching({.flags = flags});
        std::set<const DragomanEntryPoint*> variants;
        for (const float x : {1.0F, -1.0F}) {
            registers[0xa16f + 8] = bits(x);
            variants.insert(&use(program));
            job.fill(target, blob({0.0F}));
            job.draw();
            EXPECT_THAT(job.read<float>(target),
                        x > 0 ? ElementsAre(0., 0.5, 0., 4.5) : ElementsAre(-0.5, 0., 3.5, 0.));
        }
        EXPECT_EQ(variants.size(), flags ? 1U : 2U);
    }
}

TEST_F(Ps4, ThreeCornersInAnyOrderAreARectangle) {
    const Program vertex = fetching({});
    const Program rectangles = open(DRAGOMAN_ISA_GCN, Stage::geometry, {}, {.flags = DRAGOMAN_PROGRAM_RECTANGLES});
    const Image target = show_location_0(2);
    std::array<std::array<float, 2>, 3> corners{{{-1, -1}, {-1, 1}, {1, -1}}};
    do {
        put(table, blob({put(0x4000, blob(corners)), 8U << 16, 3U, two_floats}));
        reader.previous = &use(vertex);
        use(rectangles);
        job.fill(target, blob({0.0F}));
        job.draw();
        EXPECT_THAT(job.read<float>(target), ElementsAre(-0.5, 0.5, 3.5, 4.5));
    } while (std::ranges::next_permutation(corners).found);
}

TEST_F(Ps4, AFlatAddressIsTheGuests) {
    user_data[6] = put(0x4004, blob({5, 6, 7, 8}));
    EXPECT_THAT(run(kernel("v_lshlrev_b32 v2, 2, v0; v_add_i32 v2, vcc, s6, v2; v_mov_b32 v3, s7; v_addc_u32 v3, vcc, "
                           "0, v3, vcc; flat_load_dword v1, v[2:3]",
                           {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS})),
                ElementsAre(5, 6, 7, 8));
    EXPECT_THAT([&] { find(kernel("buffer_load_dwordx2 v[2:3], off, s[0:3], 0; flat_load_dword v1, v[2:3]")); },
                testing::ThrowsMessage<Error>(HasSubstr("cannot be traced")));
}

}  // namespace
}  // namespace dragoman::test
