// What stages hand to each other and to the hardware around them.
#include "dxil/files/settings.hpp"
#include "shaders.hpp"

namespace dragoman::test {
namespace {

using testing::Each;
using testing::ElementsAre;

std::string entry(const std::vector<Element>& inputs, const std::vector<Element>& outputs,
                  const std::string& properties = "null") {
    return fmt::format("\nmeta dx.entryPoints {{ @main \"main\" {{ {} {} null }} null {} }}", signature(inputs),
                       signature(outputs), properties);
}

std::string store(uint32_t element, std::initializer_list<const char*> columns) {
    std::string text;
    for (const char* const& value : columns)
        text += fmt::format("\nStoreOutput {} 0 i8:{} {}", element, &value - columns.begin(), value);
    return text;
}

// A triangle over the whole target, as output 0.
const std::string covering = R"(
    function @main void ( )
    %id i32 LoadInput 0 0 i8:0 i32:undef; %is1 i1 icmp eq %id 1; %is2 i1 icmp eq %id 2
    %x f32 select %is1 3.0 -1.0; %y f32 select %is2 3.0 -1.0)" +
                             store(0, {"%x", "%y", "0.0", "1.0"});
const Element vertex_id{"SV_VertexID", 1, type_uint, 1};
const Element position{"SV_Position", 3};
const Element target{"SV_Target", 16};

TEST(DxilStages, FloatsAndIntegersShareARowAndUnwrittenOutputsLink) {
    const std::vector<Element> passed{
        position, {"F", 0, type_float, 1, 1, 1}, {"N", 0, type_uint, 1, 1, 1, 0, 1}, {"IDLE", 0, type_float, 4, 2}};
    Job job;
    job.shader(Stage::vertex, shader(ShaderKind::vertex, covering + store(1, {"2.5"}) + store(2, {"7"}) + "\nret" +
                                                             entry({vertex_id}, passed)));
    job.shader(Stage::fragment, shader(ShaderKind::pixel, R"(
        function @main void ( )
        %f f32 LoadInput 1 0 i8:0 i32:undef; %n i32 LoadInput 2 0 i8:0 i32:undef; %idle f32 LoadInput 3 0 i8:0 i32:undef
        %g f32 uitofp %n)" + store(0, {"%f", "%g", "%idle", "0.0"}) +
                                                              "\nret" + entry(passed, {target})));
    const Image image = job.target();
    job.draw();
    EXPECT_THAT(job.read<float>(image), ElementsAre(2.5, 7, testing::_, 0));
}

// The array starts in the third column, and the pixel shader chooses its row at run time.
TEST(DxilStages, APixelShaderReadsAPackedArrayAndPartOfAVector) {
    const Element taps{"TAP", 0, type_float, 1, 1, 2, 0, 2, 2};
    Job job;
    job.shader(Stage::vertex,
               shader(ShaderKind::vertex, covering + store(1, {"1.0", "9.0"}) +
                                              "\nStoreOutput 2 0 i8:0 5.0; StoreOutput 2 1 i8:0 6.0; ret" +
                                              entry({vertex_id}, {position, {"ROW", 0, type_float, 2, 1}, taps})));
    job.shader(Stage::fragment,
               shader(ShaderKind::pixel, R"(
        function @main void ( )
        %f f32 LoadInput 1 0 i8:0 i32:undef; %g f32 fadd %f 0.5; %n i32 fptoui %g; %tap f32 LoadInput 2 %n i8:0 i32:undef)" +
                                             store(0, {"%tap", "%tap", "%tap", "%tap"}) + "\nret" +
                                             entry({position, {"ROW", 0, type_float, 1, 1}, taps}, {target})));
    const Image image = job.target();
    job.draw();
    EXPECT_THAT(job.read<float>(image), Each(testing::FloatEq(6)));
}

TEST(DxilStages, AGeometryShaderReadsTheLayerThatAVertexShaderChose) {
    NEEDS(gpu().v10.geometryShader && gpu().v12.shaderOutputLayer);
    const std::vector<Element> passed{position, {"SV_RenderTargetArrayIndex", 4, type_uint, 1, 1, 1}};
    std::string geometry = "function @main void ( )";
    for (int corner = 0; corner < 3; ++corner)
        geometry += fmt::format(R"(
            %x{0} f32 LoadInput 0 0 i8:0 {0}; %y{0} f32 LoadInput 0 0 i8:1 {0}; %n{0} i32 LoadInput 1 0 i8:0 {0}; %f{0} f32 uitofp %n{0}
            StoreOutput 0 0 i8:0 %x{0}; StoreOutput 0 0 i8:1 %y{0}; StoreOutput 0 0 i8:2 0.0; StoreOutput 0 0 i8:3 1.0
            StoreOutput 1 0 i8:0 %f{0}; EmitStream i8:0)",
                                corner);
    Job job;
    job.shader(Stage::vertex,
               shader(ShaderKind::vertex, covering + store(1, {"6"}) + "\nret" + entry({vertex_id}, passed)));
    job.shader(Stage::geometry, shader(ShaderKind::geometry, geometry + "\nret" +
                                                                 entry(passed, {position, {"N", 0, type_float, 1, 1}},
                                                                       "{ 1 { 3 3 1 5 1 } }")));
    job.shader(Stage::fragment,
               glsl(Stage::fragment,
                    "layout(location = 1) in float n; layout(location = 0) out vec4 c; void main() { c = vec4(n); }"));
    const Image image = job.target();
    job.draw();
    EXPECT_THAT(job.read<float>(image), Each(6));
}

// The hull shader's patch constants and control points reach the pixels, and a factor of 0 drops the second patch.
TEST(DxilStages, AHullShaderRunsBothItsFunctions) {
    NEEDS(gpu().v10.tessellationShader);
    const std::vector<Element> points{{"PLACE", 0, type_float, 2}, {"WEIGHT", 0, type_float, 1, 0, 2, 0, 2}};
    Job job;
    job.shader(Stage::vertex,
               glsl(Stage::vertex, "layout(location = 0) out uint n; void main() { n = 5 * gl_VertexIndex; }"));
    job.shader(Stage::tess_control, fixture("dxil/tessellation.hs.dxil"));
    job.shader(
        Stage::tess_eval,
        shader(ShaderKind::domain,
               R"(
        function @main void ( )
        %u f32 DomainLocation i8:1; %v f32 DomainLocation i8:2; %far f32 LoadInput 0 0 i8:0 1
        %twice f32 fadd %far %far; %x f32 FMad %u %twice -1.0; %y f32 FMad %v %twice -1.0
        %weight f32 LoadInput 1 0 i8:0 1; %extra f32 LoadPatchConstant 0 1 i8:1; %sum f32 FMad %weight 10.0 %extra)" +
                   store(0, {"%x", "%y", "0.0", "1.0"}) + store(1, {"%sum"}) +
                   fmt::format("\nret\nmeta dx.entryPoints {{ @main \"main\" {{ {} {} {} }} null {{ 2 {{ 2 3 }} }} }}",
                               signature(points), signature({position, {"SUM", 0, type_float, 1, 1}}),
                               signature({{.semantic = "EXTRA", .columns = 2, .rows = 2}}))));
    job.shader(Stage::fragment,
               glsl(Stage::fragment,
                    "layout(location = 1) in float n; layout(location = 0) out vec4 c; void main() { c = vec4(n); }"));
    const Image image = job.target();
    job.draw({.vertices = 4, .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, .patch = 2});
    EXPECT_THAT(job.read<float>(image), Each(testing::FloatNear(55, 0.01F)));
}

TEST(DxilStages, TheSecondTargetIsTheSecondSourceOfBlending) {
    NEEDS(gpu().v10.dualSrcBlend);
    Job job;
    job.shader(Stage::fragment,
               envelope(R"({"dual_source_blending": true})",
                        shader(ShaderKind::pixel, "function @main void ( )" + store(0, {"1.0", "1.0", "1.0", "1.0"}) +
                                                      store(1, {"0.2", "0.4", "0.6", "0.8"}) + "\nret" +
                                                      entry({}, {target, {"SV_Target", 16, type_float, 4, 1, 0, 1}}))));
    job.create_graphics = [](VkGraphicsPipelineCreateInfo& info) {
        const VkPipelineColorBlendAttachmentState weighted{.blendEnable = VK_TRUE,
                                                           .srcColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR,
                                                           .srcAlphaBlendFactor = VK_BLEND_FACTOR_SRC1_ALPHA,
                                                           .colorWriteMask = 15};
        VkPipelineColorBlendStateCreateInfo blending = *info.pColorBlendState;
        blending.pAttachments = &weighted;
        info.pColorBlendState = &blending;
        VkPipeline pipeline{};
        gpu().check(vkCreateGraphicsPipelines(gpu().device, {}, 1, &info, nullptr, &pipeline));
        return pipeline;
    };
    const Image image = job.target({.format = VK_FORMAT_R8G8B8A8_UNORM});
    job.draw();
    EXPECT_THAT(job.read<uint8_t>(image), ElementsAre(51, 102, 153, 204));
}

TEST(DxilStages, TheSampleCountIsASpecializationConstant) {
    const Blob code = pixel_shader(R"(
        %n i32 RenderTargetGetSampleCount; %count f32 uitofp %n
        %p {f32 f32} RenderTargetGetSamplePosition 1; %px f32 extractvalue %p 0; %py f32 extractvalue %p 1
        %q {f32 f32} RenderTargetGetSamplePosition 4; %qx f32 extractvalue %q 0)" +
                                   store(0, {"%count", "%px", "%py", "%qx"}));
    Job job;
    job.shader(Stage::fragment, envelope(R"({"sample_count": 4})", code));
    const Image image = job.target();
    job.draw();
    EXPECT_THAT(job.read<float>(image), ElementsAre(4, 6 / 16.0, -2 / 16.0, 0));
    job.specialize({8});
    job.draw();
    EXPECT_THAT(job.read<float>(image), ElementsAre(8, -1 / 16.0, 3 / 16.0, -5 / 16.0));
}

TEST(DxilStages, ThePositionAtTheCentroidIsAtACoveredSample) {
    Job job;
    // It covers pixel (1, 2) and the left half of (2, 2), and its depth is x / 4. Clipping would cut it into several.
    job.shader(Stage::vertex, glsl(Stage::vertex, R"(
        void main() { gl_Position = gl_VertexIndex == 0 ? vec4(-1, 0, 0, 1) : vec4(0.25, gl_VertexIndex == 1 ? -1 : 1, 0.625, 1); })"));
    constexpr uint32_t noperspective_centroid = 5;
    const Blob code = shader(ShaderKind::pixel, R"(
        function @main void ( )
        entry:; %out Handle CreateHandle i8:1 0 0 i1:0
        %x f32 LoadInput 0 0 i8:0 i32:undef; %y f32 LoadInput 0 0 i8:1 i32:undef; %z f32 LoadInput 0 0 i8:2 i32:undef
        %column i32 fptoui %x; %row i32 fptoui %y; %first i32 mul %row 4; %pixel i32 add %first %column
        %base i32 mul %pixel 8; put 0 %x f32; put 4 %z f32; ret
        )" + resources("", uav(0)) + entry({{"SV_Position", 3, type_float, 4, 0, noperspective_centroid}}, {target}));
    job.shader(Stage::fragment, envelope(R"({"sample_count": 4})", code));
    const Buffer out = job.storage(0, 256, Blob(128));
    job.target({.format = VK_FORMAT_R8G8B8A8_UNORM, .extent{4, 4, 1}, .samples = VK_SAMPLE_COUNT_4_BIT});
    job.draw();
    const std::vector<float> pairs = out.read<float>();
    EXPECT_THAT(std::span(pairs).subspan(18, 4),
                testing::Pointwise(testing::FloatNear(1e-3F), {1.5F, 0.375F, 2.375F, 0.59375F}));
}

// The accesses are in a loop and under a branch, and the shader returns in two places.
TEST(DxilStages, OrderedViewsAreAccessedInTheOrderOfPrimitives) {
    NEEDS(gpu().has(VK_EXT_FRAGMENT_SHADER_INTERLOCK_EXTENSION_NAME));
    Job job;
    job.shader(Stage::vertex, glsl(Stage::vertex, R"(
        layout(location = 1) flat out uint n;
        void main() { n = gl_InstanceIndex; gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); })"));
    job.shader(Stage::fragment, shader(ShaderKind::pixel, R"(
        function @main void ( )
        entry:; %out Handle CreateHandle i8:1 0 0 i1:0; %n i32 LoadInput 0 0 i8:0 i32:undef; %base i32 add 0 0
        %skip i1 icmp eq %n 0; br %skip early loop
        early:; ret
        loop:; %k i32 phi 0 entry %next loop; %next i32 add %k 1
        %loaded Four<i32> RawBufferLoad %out 0 i32:undef i8:1 4; %old i32 extractvalue %loaded 0
        %moved i32 mul %old 10; %new i32 add %moved %n; put 0 %new; %go i1 icmp ult %next %n; br %go loop end
        end:; ret
        )" + resources("", uav(0, raw_buffer, 0, "null", 1, true)) +
                                                              entry({{"N", 0, type_uint, 1, 1, 1}}, {})));
    const Buffer out = job.storage(0, 256, Blob(4));
    job.target();
    job.draw({.instances = 4});
    EXPECT_THAT(out.read<uint32_t>(), ElementsAre(122333));
}

TEST(DxilStages, StreamOutputCapturesWholeElementsAndParts) {
    NEEDS(gpu().has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME));
    Job job;
    job.shader(Stage::vertex, envelope(R"({"stream_output": [
        {"semantic": "SV_POSITION0", "components": 2, "offset": 0, "stride": 20},
        {"semantic": "UV3", "offset": 8, "stride": 20},
        {"semantic": "UV3", "component": 1, "offset": 16, "stride": 20}]})",
                                       shader(ShaderKind::vertex,
                                              covering + store(1, {"5.0", "%x"}) + "\nret" +
                                                  entry({vertex_id}, {position, {"uv", 0, type_float, 2, 1, 2, 3}}))));
    job.shader(Stage::fragment, glsl(Stage::fragment, "layout(location = 0) out vec4 c; void main() { c = vec4(0); }"));
    job.target();
    EXPECT_THAT(elements<float>(blob(job.capture({}, {15})[0])),
                ElementsAre(-1, -1, 5, -1, -1, 3, -1, 5, 3, 3, -1, 3, 5, -1, -1));
}

TEST(DxilStages, APrivatePayloadIsTheFirstThreads) {
    NEEDS(gpu().has(VK_EXT_MESH_SHADER_EXTENSION_NAME));
    Job job;
    job.shader(Stage::task, shader(ShaderKind::amplification, R"(
        function @main void ( )
        %i i32 FlattenedThreadIdInGroup; %n i32 add %i 40; %payload *{f32 i32} alloca
        %p *i32 getelementptr {f32 i32} %payload 0 1; store %p %n; DispatchMesh 2 1 1 %payload; ret
        meta dx.entryPoints { @main "main" null null { 10 { { 4 1 1 } 8 } } })"));
    job.shader(Stage::mesh, shader(ShaderKind::mesh, R"(
        function @main void ( )
        %out Handle CreateHandle i8:1 0 0 i1:0; %group i32 GroupId 0; %base i32 shl %group 2
        %payload *{f32 i32} GetMeshPayload; %p *i32 getelementptr {f32 i32} %payload 0 1; %n i32 load %p
        %r i32 add %n %group; put 0 %r; SetMeshOutputCounts 0 0; ret
        meta dx.entryPoints { @main "main" null null { 9 { { 1 1 1 } 0 0 2 8 } } }
        )" + resources("", uav(0))));
    job.shader(Stage::fragment, glsl(Stage::fragment, "layout(location = 0) out vec4 c; void main() { c = vec4(0); }"));
    const Buffer out = job.storage(0, 256, Blob(12));
    job.target();
    job.draw_mesh();
    EXPECT_THAT(out.read<uint32_t>(), ElementsAre(40, 41, 0));
}

TEST(DxilSemantics, NameARowByTheirIndex) {
    const dxil::Element element{.semantic = "TEXCOORD", .rows = 2};
    EXPECT_EQ(dxil::row_named(element, "texcoord"), 0U);
    EXPECT_EQ(dxil::row_named(element, "TEXCOORD1"), 1U);
    EXPECT_EQ(dxil::row_named(element, "TEXCOORD2"), std::nullopt);
    EXPECT_EQ(dxil::row_named(element, "TEXCOORD4294967296"), std::nullopt);
}

}  // namespace
}  // namespace dragoman::test
