// Maxwell programs that are opened by address, and read all their state through a reader.
#include <cmath>
#include <random>

#include "../maxwell/graphics.hpp"
#include "console.hpp"

namespace dragoman::test {
namespace {

using maxwell::colour_0;
using maxwell::own_colours;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t results = 0x1000;

class Switch : public testing::Test, public Console {
protected:
    void set_bank(uint32_t bank, uint32_t offset, const Words& words) { put(bank_address(bank) + offset, blob(words)); }
    void add_texture(uint32_t handle, const Floats& texels) {
        images[handle] =
            job.image({.format = VK_FORMAT_R32_SFLOAT, .extent{size32(texels), 1, 1}, .data = blob(texels)});
    }
    // R1 is the thread's number, and R0 its result.
    Program kernel(std::string_view body, DragomanProgramInfo info = {}) {
        maxwell.block[0] = 4;
        set_bank(0, 0x110, {results, 0, 256});
        const std::string text = fmt::format(
            "S2R R1, SR_TID.X; {} end: S2R R1, SR_TID.X; ISCADD R22.CC, R1, c[0][0x110], 2; IADD.X R23, RZ, "
            "c[0][0x114]; STG.E [R22], R0; EXIT; self: BRA $self;",
            body);
        return open(DRAGOMAN_ISA_MAXWELL, Stage::compute, maxwell::assemble(text), info);
    }
    Words run(const Program& program, uint32_t groups = 1) {
        use(program);
        job.dispatch(groups);
        return words_at(results, 4);
    }
    Program pixels(std::string_view text, DragomanProgramInfo info = {}) {
        return open(DRAGOMAN_ISA_MAXWELL, Stage::fragment,
                    maxwell::with_header(Stage::fragment, {own_colours, colour_0}, text), info);
    }
    Program vertices(std::string_view more, std::initializer_list<std::pair<uint32_t, uint32_t>> fields,
                     DragomanProgramInfo info = {}) {
        return open(DRAGOMAN_ISA_MAXWELL, Stage::vertex,
                    maxwell::with_header(Stage::vertex, fields, fmt::format("{} {} EXIT;", maxwell::covering, more)),
                    info);
    }
};

constexpr std::pair<uint32_t, uint32_t> position{maxwell::writes(0x70), 15}, vertex_id{maxwell::reads(0x2fc), 1};

TEST_F(Switch, AThousandDrawsWithMovingBuffersAndOtherFormatsAreOneVariant) {
    const Program program = pixels(
        "MOV R4, c[0][0x110]; MOV R5, c[0][0x114]; LDG.E R1, [R4+4]; I2F.F32.U32 R2, c[0][0x118]; TLD.LZ R3, RZ, 0x8, "
        "2D, 0x1; MOV R0, c[3][8]; EXIT;",
        {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS | DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION});
    add_texture(1, {0.5F});
    images[2] = job.image({.format = VK_FORMAT_R16_SFLOAT, .data = blob<uint16_t>({0x4000})});
    images[3] = job.image({.format = VK_FORMAT_R8G8B8A8_UNORM, .data = blob({0xffU})});
    const std::array texels{0.5F, 2.0F, 1.0F};
    const Image target = job.target();
    maxwell.alpha_test = 1;
    maxwell.alpha_compare = VK_COMPARE_OP_GREATER;
    std::mt19937 random(1);
    const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
    const DragomanShader* first = nullptr;
    Job::Pipeline pipeline;
    for (uint32_t draw = 0; draw < 1000; ++draw) {
        const uint32_t address = 4 * below(0x10000), size = 8 + 4 * below(100), texture = below(3);
        const auto number = static_cast<float>(draw);
        put(address, blob({-1.0F, number + 0.5F}));
        set_bank(0, 0x110, {address, 0, size, below(1000)});
        set_bank(2, 0x20, {1 + texture, below(1000)});
        set_bank(3, 4, {below(1000), bits(number)});
        maxwell.alpha_reference = static_cast<float>(below(100)) / 250;
        maxwell.uint_outputs = below(128) << 1;
        maxwell.flips_y = below(2);
        if (!first) {
            first = &find(program);
            use(program);
            job.draw();
            pipeline = job.graphics_pipeline({});
        }
        ASSERT_EQ(&find(program), first);
        bind(*first->entry_points[0]);
        pipeline.bound.sets.clear();
        job.render(pipeline, [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
        ASSERT_THAT(job.read<float>(target),
                    ElementsAre(number, number + 0.5F, static_cast<float>(size), texels[texture]));
    }
    images[4] = job.image({.format = VK_FORMAT_R32_UINT});
    set_bank(2, 0x20, {4});
    EXPECT_NE(&find(program), first);
}

TEST_F(Switch, AnAlphaReferenceNeedNotBeFinite) {
    const Program program = pixels("MOV32I R0, 0x3f800000; MOV R1, R0; MOV R2, R0; MOV R3, R0; EXIT;", {});
    const Image target = job.target();
    maxwell.alpha_test = 1;
    maxwell.alpha_compare = VK_COMPARE_OP_GREATER;
    for (const auto& [reference, pixel] : {std::pair{INFINITY, 0.0F}, {NAN, 0.0F}, {-INFINITY, 1.0F}}) {
        maxwell.alpha_reference = reference;
        use(program);
        job.draw();
        EXPECT_EQ(job.read<float>(target)[0], pixel) << reference;
    }
}

TEST_F(Switch, OnlyWhatTheCodeUsesIsReadAndItsPurposeIsTold) {
    const Program program = kernel("TLD.LZ R0, RZ, 0x9, 2D, 0x1; IADD R0, R0, c[3][0];");
    find(program);
    reads.clear();
    find(program);
    EXPECT_THAT(reads, ElementsAre(std::pair(DRAGOMAN_PURPOSE_TEXTURE, uint64_t{bank_address(2) + 0x24})));
}

TEST_F(Switch, AnIndexedReadOfABankHasAllItsWords) {
    set_bank(3, 16, {5, 6, 7, 8});
    EXPECT_THAT(run(kernel("SHL R1, R1, 2; LDC R0, c[3][R1+16];")), ElementsAre(5, 6, 7, 8));
}

TEST_F(Switch, AJumpTableIsPartOfTheKey) {
    const Program program =
        kernel("LOP.AND R1, R1, 1; SHL R1, R1, 2; LDC R1, c[1][R1]; BRX R1; MOV R0, 1; BRA $end; MOV R0, 2; BRA $end;");
    // The branch is at 0x30, and the two moves at 0x38 and 0x50.
    set_bank(1, 0, {0, 0x18});
    EXPECT_THAT(run(program), ElementsAre(1, 2, 1, 2));
    const DragomanShader* const first = &find(program);
    set_bank(1, 0, {0x18, 0});
    EXPECT_THAT(run(program), ElementsAre(2, 1, 2, 1));
    set_bank(1, 0, {0, 0x18, 99});
    EXPECT_EQ(&find(program), first);
}

TEST_F(Switch, AnOffsetCanLeadIntoTheNextBank) {
    maxwell.bound_banks = 1 << 3 | 1 << 4;
    set_bank(3, 0, {30});
    set_bank(4, 0, {40});
    EXPECT_THAT(run(kernel("SHL R1, R1, 16; LDC.IS R0, c[3][R1];")), ElementsAre(30, 40, 0, 0));
}

TEST_F(Switch, AnArrayOfSamplersHasTheLengthThatTheCallerGives) {
    for (uint32_t i = 0; i < 4; ++i) add_texture(1 + i, {static_cast<float>(10 + i)});
    set_bank(2, 0x20, {4, 3, 2, 1});
    set_bank(3, 0, {0, 1, 2, 3});
    EXPECT_THAT(
        run(kernel(
            "SHL R1, R1, 2; LDC R1, c[3][R1]; SHL R1, R1, 2; LDC R8, c[2][R1+0x20]; TLD.B.LZ R0, RZ, R8, 0x0, 2D, 0x1;",
            {.table_length = 4})),
        ElementsAre(bits(13), bits(12), bits(11), bits(10)));
}

TEST_F(Switch, OneTextureWithTwoSamplersIsTwoDescriptors) {
    add_texture(1, {2, 4});
    samplers[1] = job.sampler({.address = VK_SAMPLER_ADDRESS_MODE_REPEAT});
    set_bank(2, 0x20, {1, 0 << 20, 1 << 20});
    const auto sample = [](uint32_t into, uint32_t sampler) {
        return fmt::format("MOV R8, c[2][0x20]; LOP.OR R8, R8, c[2][{}]; TEX.B.LZ R{}, R2, R8, 0x0, 2D, 0x1;", sampler,
                           into);
    };
    EXPECT_EQ(run(kernel("MOV32I R2, 0x3fa00000; MOV R3, RZ;" + sample(4, 0x24) + sample(5, 0x28) +
                         "FFMA R0, R4, R4, R5;"))[0],
              bits(4 * 4 + 2));
}

TEST_F(Switch, AnAddressInAUniformBufferIsABuffer) {
    set_bank(5, 0x40, {put(0x2204, blob({7, 8, 9, 10})), 0, 16});
    EXPECT_THAT(run(kernel("ISCADD R4.CC, R1, c[5][0x40], 2; IADD.X R5, RZ, c[5][0x44]; LDG.E R0, [R4];",
                           {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS})),
                ElementsAre(7, 8, 9, 10));
}

TEST_F(Switch, CodeIsReadAsFarAsControlReachesLibrariesIncluded) {
    const Blob library = maxwell::assemble("MOV R0, 9; RET;");
    put(0x40000 + 0x800, library);
    const Program program = kernel("JCAL 0x808;", {.address = 0x40100, .code_region = 0x40000});
    EXPECT_THAT(run(program), testing::Each(9));
    std::array<DragomanRange, 2> ranges{};
    ASSERT_EQ(dragoman_get_code_ranges(program.get(), ranges.data(), 2), 2U);
    EXPECT_EQ(std::pair(ranges[0].address, ranges[0].size), std::pair(0x40100UL, 0x50UL));
    EXPECT_EQ(std::pair(ranges[1].address, ranges[1].size), std::pair(0x40800UL, 0x18UL));
}

TEST_F(Switch, TheSameCodeElsewhereIsTheSameShader) {
    const Program one = kernel("MOV R0, 1;");
    const Program other = kernel("MOV R0, 1;");
    EXPECT_STREQ(find(one).hash, find(other).hash);
}

TEST_F(Switch, ARefusalIsRemembered) {
    const Program program = kernel("S2R R0, SR_ORDERING_TICKET;");
    std::array<const DragomanShader*, 2> found{};
    for (const DragomanShader*& shader : found)
        EXPECT_EQ(dragoman_find_variant(program.get(), &reader, &shader), DRAGOMAN_ERROR_REFUSED);
    EXPECT_EQ(found[0], found[1]);
    EXPECT_THAT(found[0]->error, HasSubstr("SR_ORDERING_TICKET"));
    EXPECT_STREQ(dragoman_get_error(), found[0]->error);
    reader.read_bank = nullptr;
    EXPECT_EQ(dragoman_find_variant(program.get(), &reader, found.data()), DRAGOMAN_ERROR_INVALID_ARGUMENT);
    EXPECT_THAT(dragoman_get_error(), HasSubstr("read_bank"));
}

TEST_F(Switch, ANumberThatNoEnumeratorHasIsAnError) {
    static constexpr auto spoil = [](auto& enumeration) { std::memset(&enumeration, 0xff, sizeof enumeration); };
    const DragomanProgramInfo valid = info_for(DRAGOMAN_ISA_MAXWELL, Stage::compute, maxwell::assemble("EXIT;"));
    std::array infos{valid, valid};
    spoil(infos[0].isa);
    spoil(infos[1].stage);
    for (const DragomanProgramInfo& info : infos) {
        DragomanProgram* program = nullptr;
        EXPECT_EQ(dragoman_open_program(&info, &program), DRAGOMAN_ERROR_INVALID_ARGUMENT);
        EXPECT_THAT(dragoman_get_error(), HasSubstr("isa or stage"));
    }

    DragomanHost host{.struct_size = sizeof host};
    spoil(host.exact_floats);
    DragomanTarget* target = nullptr;
    EXPECT_EQ(dragoman_create_target(&host, &target), DRAGOMAN_ERROR_INVALID_ARGUMENT);
    EXPECT_THAT(dragoman_get_error(), HasSubstr("exact_floats"));

    reader.describe_texture = [](void*, DragomanPurpose, uint32_t, DragomanTexture* texture) {
        spoil(texture->view);
        return 1U;
    };
    EXPECT_THAT([&] { find(kernel("TLD.LZ R0, RZ, 0x8, 2D, 0x1;")); },
                testing::ThrowsMessage<Error>(HasSubstr("type")));
}

TEST_F(Switch, BindingsGoOnFromTheCallersFirstInItsOrder) {
    add_texture(1, {1});
    const std::array order{DRAGOMAN_DESCRIPTOR_STORAGE_BUFFER, DRAGOMAN_DESCRIPTOR_UNIFORM_BUFFER};
    reader.first_binding = 7;
    const Program program =
        kernel("TLD.LZ R0, RZ, 0x8, 2D, 0x1; IADD R0, R0, c[9][0]; IADD R0, R0, c[4][20]; MOV R7, c[5][0];",
               {.flags = DRAGOMAN_PROGRAM_NUMBER_BINDINGS, .set = 2, .order_count = 2, .order = order.data()});
    const DragomanEntryPoint& entry = *find(program).entry_points[0];
    std::vector<Words> listed;
    for (uint32_t i = 0; i < entry.descriptor_count; ++i) {
        const DragomanGuestResource& guest = *entry.guest_resources[i];
        listed.push_back({entry.descriptors[i].set, entry.descriptors[i].binding, guest.word.bank, guest.read});
    }
    EXPECT_THAT(listed, ElementsAre(Words{2, 7, 0, 0}, Words{2, 8, 4, 1}, Words{2, 9, 9, 1}, Words{2, 10, 2, 1}));
    EXPECT_EQ(entry.guest_resources[1]->bytes, 32U);
    EXPECT_EQ(entry.guest_resources[3]->view, DRAGOMAN_VIEW_2D);
}

TEST_F(Switch, TheBufferOfValuesCanBeNumberedWithTheBanks) {
    set_bank(4, 20, {30});
    reader.first_binding = 7;
    const std::array order{DRAGOMAN_DESCRIPTOR_STORAGE_BUFFER, DRAGOMAN_DESCRIPTOR_UNIFORM_BUFFER};
    DragomanProgramInfo info{.flags = DRAGOMAN_PROGRAM_NUMBER_BINDINGS | DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS,
                             .values_place{.is_buffer = 1, .binding = DRAGOMAN_ABSENT},
                             .order_count = 2,
                             .order = order.data()};
    const Program program = kernel("IADD R0, R1, c[4][20];", info);
    const DragomanEntryPoint& entry = *find(program).entry_points[0];
    ASSERT_EQ(entry.descriptor_count, 3U);
    EXPECT_EQ(entry.guest_resources[1]->kind, DRAGOMAN_GUEST_NONE);
    EXPECT_EQ(entry.descriptors[1].binding, 8U);
    EXPECT_EQ(entry.values_place.binding, 8U);
    EXPECT_THAT(run(program, 4), ElementsAre(30, 31, 32, 33));

    info.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS;
    EXPECT_THAT([&] { find(kernel("", info)); }, testing::ThrowsMessage<Error>(HasSubstr("has no binding")));
}

TEST_F(Switch, NoBankTakesTheBindingOfTheValues) {
    set_bank(4, 20, {30});
    const Program program = kernel("IADD R0, R1, c[4][20];", {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS,
                                                              .values_place{.is_buffer = 1, .binding = 4}});
    EXPECT_THAT(run(program, 4), ElementsAre(30, 31, 32, 33));
}

TEST_F(Switch, SharedMemoryThatTheDeviceLacksGoesToABuffer) {
    maxwell.shared_size = gpu().properties.limits.maxComputeSharedMemorySize + 4096;
    const std::string body =
        fmt::format("SHL R2, R1, 2; IADD R2, R2, {0}; STS [R2], R1; BAR.SYNC 0x0; LOP.XOR R2, R2, 12; LDS R0, [R2];",
                    maxwell.shared_size - 16);
    EXPECT_THAT(run(kernel(body, {.flags = DRAGOMAN_PROGRAM_SHARED_BUFFER}), 4), ElementsAre(3, 2, 1, 0));
    EXPECT_THAT([&] { find(kernel(body)); }, testing::ThrowsMessage<Error>(HasSubstr("maxComputeSharedMemorySize")));
}

TEST_F(Switch, AtTwiceTheResolutionCodeCountsTheGuestsPixels) {
    // The guest has a target of 2 by 1 and a texture of 2 by 1, which it copies.
    images[1] =
        job.image({.format = VK_FORMAT_R32_SFLOAT, .extent{4, 2, 1}, .data = blob(Floats{1, 2, 3, 4, 5, 6, 7, 8})});
    set_bank(2, 0x20, {1});
    reader.target_scale = 2;
    reader.image_scale = [](void*, const DragomanGuestResource*, uint32_t) { return 2.0F; };
    const Program program = pixels(
        "IPA.PASS R1, a[0x70], RZ; F2I.U32.F32.TRUNC R4, R1; MOV R5, RZ; TLD.LZ R0, R4, 0x8, 2D, 0x1;"
        "TXQ R2, RZ, TEX_HEADER_DIMENSION, 0x8, 0x3; I2F.F32.U32 R2, R2; I2F.F32.U32 R3, R3; EXIT;",
        {.flags = DRAGOMAN_PROGRAM_RUN_TIME_SCALE, .values_place{1, 0, 5, 32}});
    const DragomanEntryPoint& entry = use(program);
    const auto values = std::span(entry.values, entry.value_count);
    const auto scale = std::ranges::find(values, DRAGOMAN_VALUE_IMAGE_SCALE, &DragomanValue::kind);
    EXPECT_THAT(std::vector(entry.guest_resources, entry.guest_resources + entry.descriptor_count),
                testing::Contains(scale->guest));
    const Floats drawn = maxwell::drawn(job, {}, {.extent{4, 2, 1}});
    for (size_t i = 0; i < 8; ++i)
        EXPECT_THAT(std::span(drawn).subspan(4 * i, 4),
                    ElementsAre(i + 1, 0.25 + 0.5 * static_cast<double>(i % 4), 2, 1));
}

TEST_F(Switch, WhatTheStageBeforeDoesNotWriteIsItsDefault) {
    const Program first = vertices("", {position, vertex_id});
    reader.previous = &use(first);
    use(open(DRAGOMAN_ISA_MAXWELL, Stage::fragment,
             maxwell::with_header(Stage::fragment, {own_colours, colour_0, {192, 0x55}},
                                  "IPA.CONSTANT R0, a[0x80], RZ; IPA.CONSTANT R1, a[0x84], RZ; IPA.CONSTANT R2, "
                                  "a[0x88], RZ; IPA.CONSTANT R3, a[0x8c], RZ; EXIT;")));
    EXPECT_THAT(maxwell::drawn(job), ElementsAre(0, 0, 0, 1));
}

TEST_F(Switch, OnlyEnabledDistancesClip) {
    const Program program = vertices("AST a[0x2c4], R9;", {position, vertex_id, {maxwell::writes(0x2c4), 1}});
    job.shader(Stage::fragment, glsl(Stage::fragment, "layout(location = 0) out vec4 c; void main() { c = vec4(1); }"));
    const Image target = job.target();
    for (const uint32_t enabled : {2U, 1U}) {
        maxwell.clip_distances = enabled;
        use(program);
        job.draw();
        EXPECT_EQ(job.read<float>(target)[0], enabled == 2 ? 0 : 1);
    }
}

TEST_F(Switch, ADistanceThatIsOffStillReachesTheFragmentShader) {
    const Program first = vertices("MOV32I R0, 0xc0000000; AST a[0x2c4], R0; AST a[0x2c8], R10; AST a[0x2dc], R9;",
                                   {position, vertex_id, {maxwell::writes(0x2c0), 0x86}});
    // It also reads the generic attribute, never written, whose Location the distances take.
    const auto reading = [&](uint32_t generic) {
        const std::string text = fmt::format(
            "IPA.PASS R4, a[0x7c], RZ; MUFU.RCP R4, R4; IPA R0, a[0x2c4], R4; IPA R1, a[0x2c8], R4;"
            "IPA R2, a[0x2dc], R4; IPA R3, a[{:#x}], R4; EXIT;",
            0x84 + 16 * generic);
        return open(
            DRAGOMAN_ISA_MAXWELL, Stage::fragment,
            maxwell::with_header(Stage::fragment, {own_colours, colour_0, {464, 0x86}, {194 + 8 * generic, 2}}, text));
    };
    maxwell.clip_distances = 4;
    const DragomanEntryPoint& entry = use(first);
    EXPECT_EQ(entry.off_distances, 0x82U);
    const Program last = reading(entry.off_distance_locations[0]);
    EXPECT_THAT([&] { find(last); }, testing::ThrowsMessage<Error>(HasSubstr("distance 1, which is turned off")));
    reader.previous = &entry;
    use(last);
    EXPECT_THAT(maxwell::drawn(job), testing::Pointwise(testing::FloatNear(1e-4F), {-2.F, 3.F, -1.F, 0.F}));
}

TEST_F(Switch, WhatOnlyFeedbackCapturesIsNoAttributeOfTheGuests) {
    NEEDS(gpu().has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME));
    const DragomanFeedback part{.address = 0x84, .components = 1, .stride = 4};
    maxwell.feedback = &part;
    maxwell.feedback_count = 1;
    const Program program = vertices("AST a[0x84], R10;", {position, vertex_id, {maxwell::writes(0x84), 1}});
    const DragomanEntryPoint& entry = *find(program).entry_points[0];
    EXPECT_EQ(entry.output_count, 2U);
    EXPECT_THAT(entry.written_components, ElementsAre(15, 0, 0, 0));
}

TEST_F(Switch, ADistanceThatIsOffDoesNotPushAGeometryShaderPastItsLimit) {
    const auto location_with = [&](uint32_t vertices) {
        const Program program = open(
            DRAGOMAN_ISA_MAXWELL, Stage::geometry,
            maxwell::with_header(Stage::geometry, {position, {maxwell::writes(0x2c0), 15}, {120, 1}, {128, vertices}},
                                 "OUT.EMIT R0, RZ, RZ; EXIT;"));
        return find(program).entry_points[0]->off_distance_locations[0];
    };
    const uint32_t most = gpu().properties.limits.maxGeometryTotalOutputComponents;
    maxwell.clip_distances = 0;
    EXPECT_NE(location_with(most / 12), DRAGOMAN_ABSENT);
    EXPECT_EQ(location_with(most / 8), DRAGOMAN_ABSENT);
}

TEST_F(Switch, AnyDistanceCanCull) {
    NEEDS(gpu().v10.shaderCullDistance);
    // The first distance is negative at two corners of three, and so at the pixel. The second is positive.
    const Program program = vertices("FADD R0, R4, -2; AST a[0x2c0], R0; AST a[0x2c4], R10;",
                                     {position, vertex_id, {maxwell::writes(0x2c0), 3}});
    job.shader(Stage::fragment, glsl(Stage::fragment, "layout(location = 0) out vec4 c; void main() { c = vec4(1); }"));
    const Image target = job.target();
    maxwell.clip_distances = 3;
    for (const uint32_t culling : {2U, 1U}) {
        maxwell.cull_distances = culling;
        const DragomanEntryPoint& entry = use(program);
        EXPECT_EQ(entry.clip_distances, 1U);
        EXPECT_EQ(entry.cull_distances, 1U);
        job.draw();
        EXPECT_EQ(job.read<float>(target)[0], culling == 1 ? 1 : 0);
    }
    maxwell.clip_distances = 2;
    EXPECT_EQ(use(program).cull_distances, 0U);
}

TEST_F(Switch, TheLastGenericAttributeFitsBesideThePosition) {
    const Program first = vertices("AST a[0x270], R10;", {position, vertex_id, {maxwell::writes(0x270), 1}});
    reader.previous = &use(first);
    use(open(DRAGOMAN_ISA_MAXWELL, Stage::fragment,
             maxwell::with_header(Stage::fragment, {own_colours, colour_0, {192 + 8 * 31, 1}},
                                  "IPA.CONSTANT R0, a[0x270], RZ; EXIT;")));
    EXPECT_EQ(maxwell::drawn(job)[0], 3);
}

TEST_F(Switch, ColoursAreClampedBeforeTheyAreInterpolated) {
    // The corners have -1, 3 and -1, and the pixel is a quarter of the way to the second.
    const Program first = vertices("AST a[0x280], R4;", {position, vertex_id, {maxwell::writes(0x280), 1}});
    const Program last = open(
        DRAGOMAN_ISA_MAXWELL, Stage::fragment,
        maxwell::with_header(Stage::fragment, {own_colours, colour_0, {448, 3}}, "IPA.PASS R0, a[0x280], RZ; EXIT;"));
    const Image target = job.target();
    for (const uint32_t clamps : {0U, 1U}) {
        maxwell.clamps_colours = clamps;
        use(first);
        use(last);
        job.draw();
        EXPECT_NEAR(job.read<float>(target)[0], clamps ? 0.25 : 0, 1e-4);
    }
}

TEST_F(Switch, EachTargetIsSaturatedAsItsRegisterSays) {
    const Program program =
        open(DRAGOMAN_ISA_MAXWELL, Stage::fragment,
             maxwell::with_header(
                 Stage::fragment, {colour_0},
                 "MOV32I R0, 0xc0000000; MOV32I R1, 0xbf000000; FADD R2, -R1, RZ; FADD R3, -R0, RZ; EXIT;"));
    maxwell.colour_targets = 3;
    maxwell.saturate = 0x312;
    use(program);
    const std::array targets{job.target(), job.target(), job.target()};
    job.draw();
    EXPECT_THAT(job.read<float>(targets[0]), ElementsAre(-2, -0.5F, 0.5F, 2));
    EXPECT_THAT(job.read<float>(targets[1]), ElementsAre(0, 0, 0.5F, 1));
    EXPECT_THAT(job.read<float>(targets[2]), ElementsAre(-1, -0.5F, 0.5F, 1));
}

TEST_F(Switch, AComparisonIsSwizzledLikeATexel) {
    constexpr uint32_t zero = VK_COMPONENT_SWIZZLE_ZERO, one = VK_COMPONENT_SWIZZLE_ONE, red = VK_COMPONENT_SWIZZLE_R;
    images[1] = job.image({.format = VK_FORMAT_D32_SFLOAT, .data = blob({0.5F})});
    samplers[0] = job.sampler({.compare = VK_COMPARE_OP_LESS});
    set_bank(2, 0x20, {1});
    const Program program = pixels("MOV R4, c[3][0]; TEX.LZ.DC R0, RZ, R4, 0x8, 2D, 0xf; EXIT;");
    const Image target = job.target();
    const auto colour = [&](std::array<uint32_t, 4> swizzle, float reference) {
        swizzles[1] = swizzle;
        put(bank_address(3), blob({reference}));
        use(program);
        job.draw();
        return job.read<float>(target);
    };
    EXPECT_THAT(colour({}, 0.75F), ElementsAre(0, 0, 0, 1));
    EXPECT_THAT(colour({red, red, red, red}, 0.75F), ElementsAre(0, 0, 0, 0));
    EXPECT_THAT(colour({zero, one, zero, red}, 0.25F), ElementsAre(0, 1, 0, 1));

    // Without a comparison, the view does the swizzling.
    const Program plain = pixels("TEX.LZ R0, RZ, 0x8, 2D, 0xf; EXIT;");
    const DragomanShader* const first = &find(plain);
    swizzles[1] = {};
    EXPECT_EQ(&find(plain), first);
}

TEST_F(Switch, EachTextureOfAnArrayHasItsOwnSwizzleForAComparison) {
    constexpr uint32_t zero = VK_COMPONENT_SWIZZLE_ZERO, one = VK_COMPONENT_SWIZZLE_ONE, red = VK_COMPONENT_SWIZZLE_R;
    samplers[0] = job.sampler({.compare = VK_COMPARE_OP_LESS});
    // Against 0.5, the comparison holds for the first two.
    const std::array depths{0.75F, 0.75F, 0.25F, 0.25F};
    const std::array sources{red, zero, one, red};
    for (uint32_t i = 0; i < 4; ++i) {
        images[1 + i] = job.image({.format = VK_FORMAT_D32_SFLOAT, .data = blob({depths[i]})});
        swizzles[1 + i] = {sources[i], red, red, one};
    }
    set_bank(2, 0x20, {1, 2, 3, 4});
    EXPECT_THAT(run(kernel("SHL R1, R1, 2; LDC R8, c[2][R1+0x20]; MOV32I R9, 0x3f000000;"
                           "TEX.B.LZ.DC R0, RZ, R8, 0x0, 2D, 0x1;",
                           {.table_length = 4})),
                ElementsAre(bits(1), 0, bits(1), 0));
}

TEST_F(Switch, AViewportTransformThatIsOffIsUndoneAtRunTime) {
    const Program program = vertices("", {position, vertex_id}, {.flags = DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION});
    job.shader(Stage::fragment, glsl(Stage::fragment, "layout(location = 0) out vec4 c; void main() { c = vec4(1); }"));
    const Image target = job.target({.format = VK_FORMAT_R32_SFLOAT, .extent{2, 1, 1}});
    Floats viewport{1, 1, 1, 0};
    reader.viewport = viewport.data();
    const DragomanEntryPoint& entry = use(program);
    job.draw();
    EXPECT_THAT(job.read<float>(target), ElementsAre(0, 1));
    viewport[2] = 0;
    EXPECT_EQ(&use(program), &entry);
    job.draw();
    EXPECT_THAT(job.read<float>(target), ElementsAre(1, 1));
}

TEST_F(Switch, TheSecondColourCanBeASourceOfBlending) {
    NEEDS(gpu().v10.dualSrcBlend);
    reader.dual_source_blending = 1;
    use(open(DRAGOMAN_ISA_MAXWELL, Stage::fragment,
             maxwell::with_header(Stage::fragment, {own_colours, {576, 0xff}},
                                  "MOV32I R0, 0x40000000; MOV32I R4, 0x3e800000; EXIT;")));
    const VkPipelineColorBlendAttachmentState product{
        .blendEnable = VK_TRUE, .srcColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR, .colorWriteMask = 1};
    job.create_graphics = [&](VkGraphicsPipelineCreateInfo& info) {
        const_cast<VkPipelineColorBlendStateCreateInfo*>(info.pColorBlendState)->pAttachments = &product;
        return VkPipeline{};
    };
    EXPECT_EQ(maxwell::drawn(job)[0], 0.5F);
}

TEST_F(Switch, TheLayerOffersTheSame) {
    const DragomanProgramInfo info =
        info_for(DRAGOMAN_ISA_MAXWELL, Stage::compute,
                 maxwell::assemble("MOV R2, c[0][0x110]; MOV R3, c[0][0x114]; MOV R0, 5; STG.E [R2], R0; EXIT;"),
                 {.flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS});
    set_bank(0, 0x110, {results + 8, 0, 4});
    DragomanProgram* program = nullptr;
    ASSERT_EQ(
        gpu().function<PFN_vkOpenGuestProgramDRAGOMAN>("vkOpenGuestProgramDRAGOMAN")(gpu().device, &info, &program),
        DRAGOMAN_SUCCESS);
    const DragomanShader* shader = nullptr;
    ASSERT_EQ(gpu().function<PFN_vkFindGuestVariantDRAGOMAN>("vkFindGuestVariantDRAGOMAN")(program, &reader, &shader),
              DRAGOMAN_SUCCESS);
    EXPECT_THAT(gpu().take_messages(), HasSubstr(shader->hash));
    job.shader(Stage::compute, bytes_of(std::span(shader->spirv, shader->spirv_size / 4)));
    bind(*shader->entry_points[0]);
    job.dispatch();
    EXPECT_THAT(words_at(results, 3), ElementsAre(0, 0, 5));
    gpu().function<PFN_vkCloseGuestProgramDRAGOMAN>("vkCloseGuestProgramDRAGOMAN")(program);
}

}  // namespace
}  // namespace dragoman::test
