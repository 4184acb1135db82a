// Root signatures, the layouts that follow from them, and the rest of a runtime's binding model.
#include "root_signature.hpp"

#include "check/validate.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using enum RootSignature::Class;
using enum RootLayout::ParameterType;

constexpr uint32_t all_stages = 0x3fff, pixel_only = 5;

TEST(DxilRootSignatures, EveryVersionGivesItsLayout) {
    for (const uint32_t version : {1U, 2U, 3U}) {
        const RootSignature signature{{{constants, 2, 3},
                                       {.type = table,
                                        .ranges{{t, 4, 2}, {u, 0, 1, 7}, {b, 5, RootSignature::unbounded}},
                                        .visibility = pixel_only},
                                       {read_only, 9}},
                                      {{0xd4, 1, 4, 5, bits(-0.5F), 8, 4, 2, bits(1.0F), bits(6.0F), 3, 10, 0, 3}},
                                      0,
                                      version};
        const RootLayout layout =
            lay_out_root_signature(signature.serialized(), R"({"static_samplers": {"set": 1, "binding": 4}})", {});
        EXPECT_EQ(layout.size, 24);
        EXPECT_THAT(layout.parameters, ElementsAre(FieldsAre(constants, all_stages, 0, 12, 0, 1),
                                                   FieldsAre(table, VK_SHADER_STAGE_FRAGMENT_BIT, 12, 4, 1, 3),
                                                   FieldsAre(read_only, all_stages, 16, 8, 4, 1)));
        EXPECT_THAT(layout.ranges,
                    ElementsAre(FieldsAre(b, 0, 2, 1, 0), FieldsAre(t, 0, 4, 2, 0), FieldsAre(u, 0, 0, 1, 7),
                                FieldsAre(b, 0, 5, 0, 8), FieldsAre(t, 0, 9, 1, 0)));
        const uint32_t border = version == 3 ? VK_BORDER_COLOR_INT_OPAQUE_WHITE : VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
        EXPECT_THAT(elements<uint32_t>(blob(layout.samplers)),
                    ElementsAre(10, 3, all_stages, 1, 4, VK_FILTER_LINEAR, VK_FILTER_LINEAR,
                                VK_SAMPLER_MIPMAP_MODE_NEAREST, VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
                                bits(-0.5F), bits(8.0F), 1, VK_COMPARE_OP_LESS_OR_EQUAL, bits(1.0F), bits(6.0F), border,
                                version == 3, VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE));
        Words bindings;
        for (const RootLayout::Binding& one : layout.bindings) bindings.push_back(one.binding);
        EXPECT_THAT(bindings, ElementsAre(640, 641, 642, 643, 644, 645, 647, 648, 4));
    }
}

TEST(DxilRootSignatures, AShaderRecordAlignsWhatIsNoConstant) {
    const RootSignature local{
        {{constants, 0, 1}, {.type = table, .ranges{{s, 0}}}, {constants, 1, 1}, {read_write}}, {}, 0x80};
    Words offsets;
    for (const RootLayout::Parameter& one : lay_out_root_signature(local.serialized(), "{}", {}).parameters)
        offsets.push_back(one.offset);
    EXPECT_THAT(offsets, ElementsAre(0, 8, 16, 24));
}

// The constant buffer declares eight words. Thread i gives %a times its second, and the first of row i.
const Compute scaled{.body = R"(
    %k Handle CreateHandle i8:2 0 0 i1:0; %row {i32 i32 i32 i32} CBufferLoadLegacy %k 0; %x i32 extractvalue %row 1
    %own {i32 i32 i32 i32} CBufferLoadLegacy %k %i; %y i32 extractvalue %own 0; %r i32 mul %a %x
    RawBufferStore %out %base i32:undef %r %y %c i32:undef i8:7 4)",
                     .threads = "2 1 1",
                     .all_resources = resources(srv(0), uav(0), cbuffer(0, 32))};

TEST(DxilRootSignatures, ArgumentsLieInPushConstantsOrInABuffer) {
    NEEDS(gpu().v12.bufferDeviceAddress);
    const RootSignature signature{{{constants, 0, 3}, {read_only}, {read_write}}};
    for (const bool is_buffer : {false, true}) {
        Job job;
        job.shader(Stage::compute,
                   signature.around(scaled.code(), is_buffer ? R"(, "root_data": {"set": 1, "binding": 5, "offset": 4})"
                                                             : R"(, "root_data": {"push": 4})"));
        const Buffer out = job.buffer(Blob(32));
        Words arguments{0, 7, 100, 0};
        for (const uint32_t word :
             elements<uint32_t>(blob({job.buffer(blob({1, 0, 5, 0, 2, 0, 6, 0})).address, out.address})))
            arguments.push_back(word);
        if (is_buffer) job.uniform(1, 5, blob(arguments));
        if (!is_buffer) job.push(0, blob(arguments));
        job.dispatch();
        // The second row is past the three constants, so it is not what lies there.
        EXPECT_THAT(out.read<uint32_t>(), ElementsAre(100, 7, 5, 0, 200, 0, 6, 0));
    }
}

// to[n] = mul(m, from[n]), as DXC writes it.
TEST(DxilRootSignatures, RootDescriptorsMoveWholeVectors) {
    NEEDS(gpu().v12.bufferDeviceAddress);
    std::string text = R"(function @main void ( )
        %to Handle CreateHandle i8:1 0 0 i1:0; %from Handle CreateHandle i8:0 0 0 i1:0; %m Handle CreateHandle i8:2 0 0 i1:0
        %n i32 ThreadId 0; %v Four<f32> RawBufferLoad %from %n 0 i8:15 4;)";
    for (int column = 0; column < 4; ++column) {
        text +=
            fmt::format("%c{0} {{f32 f32 f32 f32}} CBufferLoadLegacy %m {0}; %v{0} f32 extractvalue %v {0};", column);
        for (int row = 0; row < 4; ++row)
            text += fmt::format("%m{0}{1} f32 extractvalue %c{0} {1};", column, row) +
                    (column == 0 ? fmt::format("%s0{0} f32 fmul %m0{0} %v0;", row)
                                 : fmt::format("%s{0}{1} f32 FMad %m{0}{1} %v{0} %s{2}{1};", column, row, column - 1));
    }
    text += "RawBufferStore %to %n 0 %s30 %s31 %s32 %s33 i8:15 4; ret\n" +
            resources(srv(0, structured_buffer, 16), uav(0, structured_buffer, 16), cbuffer(0, 64)) +
            R"(meta dx.entryPoints { @main "main" null null { 4 { 2 1 1 } } })";
    const Blob code =
        RootSignature{{{constant_buffer}, {read_only}, {read_write}}}.around(shader(ShaderKind::compute, text));
    const std::string spirv = disassemble_spirv(translate(code, {}).spirv);
    EXPECT_EQ(spirv.find("OpStore"), spirv.rfind("OpStore"));

    Job job;
    job.shader(Stage::compute, code);
    const Buffer out = job.buffer(Blob(32));
    job.push(0, blob({job.buffer(blob<float>({1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3, 0, 10, 20, 30, 1})).address,
                      job.buffer(blob<float>({1, 1, 1, 1, 2, 3, 4, 0})).address, out.address}));
    job.dispatch();
    EXPECT_THAT(out.read<float>(), ElementsAre(11, 22, 33, 1, 2, 6, 12, 0));
}

TEST(DxilRootSignatures, WhatDoesNotFitThePushConstantsGoesToABuffer) {
    Host host;
    host.limits[Limit::maxPushConstantsSize] = 128;
    const Reflection entry =
        translate(envelope(R"({"root_signature": "embedded"})", fixture("dxil/root-signature.cs.dxil")), host)
            .entry_points[0];
    ASSERT_EQ(entry.direct3d.root_layouts.size(), 1);
    EXPECT_THAT(entry.direct3d.root_layouts[0].bindings,
                ElementsAre(FieldsAre(0, 649, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1)));
    EXPECT_EQ(entry.descriptors.at(0).binding, 649);
    EXPECT_EQ(entry.push_constant_size, 0);
}

TEST(DxilRootSignatures, ViewsMayStartAnywhereAndKeepTheirCounterAtAnAddress) {
    NEEDS(gpu().v12.runtimeDescriptorArray && gpu().v12.bufferDeviceAddress);
    const Compute copy{.body = R"(
        %n i32 BufferUpdateCounter %out i8:1; %size {i32 i32 i32 i32} GetDimensions %in i32:undef; %bytes i32 extractvalue %size 0
        %list Handle CreateHandle i8:0 1 1 i1:0; %one Four<i32> BufferLoad %list 1 i32:undef; %two Four<i32> BufferLoad %list 2 i32:undef
        %x i32 extractvalue %one 0; %y i32 extractvalue %two 0
        put 0 %b; put 4 %d; put 8 %n; put 12 %bytes; put 16 %x; put 20 %y; put 24 99)",
                       .threads = "1 1 1",
                       .all_resources = resources(srv(0) + srv(1, typed_buffer, type_uint), uav(0))};
    Job job;
    job.shader(Stage::compute, RootSignature{{{.type = table, .ranges{{u, 0}, {t, 0, 2}}}}}.around(
                                   copy.code(), R"(, "views": {"offsets": true, "addresses": true})"));
    const Buffer data = job.storage(0, 643, blob({10, 11, 12, 13, 14, 15, 16, 17}));
    const Buffer out = job.storage(0, 643, blob(Words(8, 1)));
    job.bind(0, 643, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, data);
    for (int i = 0; i < 4; ++i) job.bind(0, 642, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, data, VK_FORMAT_R32_UINT);
    const Buffer counter = job.buffer(blob({40}));
    const Words address = elements<uint32_t>(blob({counter.address}));
    Words views(32);
    std::ranges::copy(Words{4, 24, 0, 0, address[0], address[1]}, &views[8]);
    std::ranges::copy(Words{4, 12}, &views[16]);
    std::ranges::copy(Words{0, 0, 5, 2}, &views[24]);
    job.storage(0, 650, blob(views));
    job.push(0, blob({1}));
    job.dispatch();
    EXPECT_THAT(out.read<uint32_t>(), ElementsAre(1, 12, 0, 40, 12, 16, 0, 1));
    EXPECT_THAT(counter.read<uint32_t>(), ElementsAre(41));
}

TEST(DxilRootSignatures, AStaticSamplerHasABindingOfItsOwn) {
    const Blob code = pixel_shader(
        "%t Handle CreateHandle i8:0 0 0 i1:0; %s Handle CreateHandle i8:3 1 1 i1:0;"
        "%v Four<f32> Sample %t %s %fx %fy f32:undef f32:undef 0 0 i32:undef f32:undef; %r f32 extractvalue %v 0; "
        "StoreOutput 0 0 i8:0 %r",
        resources(srv(0, texture_2d, type_float), uav(0), "", sampler(1)));
    const auto at = [](uint32_t first) { return Words{0, 1, 1, 1, 0, 0, 0, 0, 0, 0, first, 0, pixel_only, 0}; };
    const RootSignature signature{{{.type = table, .ranges{{t, 0}, {u, 0}}}}, {at(0), at(1)}};
    Words bindings;
    const Translation translation = translate(signature.around(code), {});
    for (const Reflection::Descriptor& one : translation.entry_points[0].descriptors) bindings.push_back(one.binding);
    EXPECT_THAT(bindings, testing::UnorderedElementsAre(641, 657));
}

TEST(DxilRootSignatures, WhatIsNotCoveredIsRefused) {
    const auto refusal_under = [](const RootSignature& signature, Bytes code) {
        return refusal(signature.around(code));
    };
    EXPECT_THAT(refusal_under({{{read_only}, {read_write}}}, scaled.code()),
                HasSubstr("does not give a compute shader b0 of space 0"));
    EXPECT_THAT(refusal_under({{{read_only}, {read_write}, {.type = constant_buffer, .visibility = pixel_only}}},
                              scaled.code()),
                HasSubstr("b0 of space 0"));
    const Compute array{.all_resources = resources(srv(0), uav(0, raw_buffer, 0, "null", 4))};
    EXPECT_THAT(refusal_under({{{.type = table, .ranges{{t, 0}, {u, 0, 3}}}}}, array.code()),
                HasSubstr("4 registers from u0"));
    EXPECT_THAT(refusal_under({{{read_only}, {read_write}}}, Compute{"%n i32 BufferUpdateCounter %out i8:1"}.code()),
                HasSubstr("the counter of u0"));
    EXPECT_THAT(
        refusal_under({{{read_only}, {read_write}}}, Compute{"%h Handle CreateHandleFromHeap 0 i1:0 i1:0"}.code()),
        HasSubstr("index this heap"));
    EXPECT_THAT(refusal_under({{{constants, 0, 65}}}, scaled.code()), HasSubstr("limit of 256 bytes"));
    EXPECT_THAT(refusal(envelope(R"({"root_signature": "embedded"})", scaled.code())),
                HasSubstr("has no root signature"));
}

TEST(DxilRootSignatures, OneThatIsCutShortIsRefused) {
    const Blob whole = RootSignature{{{.type = table, .ranges{{t, 0}}}}, {Words(14, 1)}}.serialized();
    const Bytes part = find_root_signature(whole);
    for (size_t size = 0; size < part.size(); ++size)
        EXPECT_THROW(lay_out_root_signature(part.first(size), "{}", {}), Error) << size;
}

TEST(DxilRootSignatures, WithoutOneAHighSpaceIsMoved) {
    const Compute high{.body = "put 0 %a",
                       .threads = "1 1 1",
                       .all_resources = resources(R"({ 0 null "" 1000 0 1 11 0 null })", uav(0))};
    const Reflection entry = translate(high.code(), {}).entry_points[0];
    const Reflection::Descriptor& moved =
        *std::ranges::find(entry.descriptors, false, &Reflection::Descriptor::written);
    EXPECT_EQ(moved.guest.space, 1000);
    Job job;
    job.shader(Stage::compute, high.code());
    job.storage(moved.set, moved.binding, blob({5, 0, 0, 0}));
    const Buffer out = job.storage(0, 256, Blob(4));
    job.dispatch();
    EXPECT_THAT(out.read<uint32_t>(), ElementsAre(5));
}

}  // namespace
}  // namespace dragoman::test
