// Ray queries and a ray tracing pipeline. Rays go along z from (x, 0.25, 0), one for each x of 0.25, 2.25, 4.25
// and 6.25.
#include "root_signature.hpp"

// CALL(vkName)(arguments)
#define CALL(name) gpu().function<PFN_##name>(#name)

namespace dragoman::test {
namespace {

using testing::ElementsAre;

// Instance 0, with the id 70, is a triangle at z = 2 that the first ray meets. Instance 1 is the same triangle moved by
// (2, 0, 1), and not opaque. Instance 2, of the second hit group, is a box around the third ray. The fourth meets
// nothing.
class DxilRays : public testing::Test {
protected:
    void SetUp() override {
        NEEDS(gpu().has(VK_KHR_RAY_QUERY_EXTENSION_NAME) && gpu().has(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME));
        VkAccelerationStructureGeometryDataKHR data{};
        data.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                          .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                          .vertexData = {input(blob<float>({0, 0, 2, 0.5, 0, 2, 0, 1, 2}))},
                          .vertexStride = 12,
                          .maxVertex = 2,
                          .indexType = VK_INDEX_TYPE_NONE_KHR};
        const VkDeviceAddress triangle = build(VK_GEOMETRY_TYPE_TRIANGLES_KHR, data, 1);
        data.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                      nullptr,
                      {input(blob<float>({0, 0, 4, 1, 1, 6}))},
                      24};
        const VkDeviceAddress box = build(VK_GEOMETRY_TYPE_AABBS_KHR, data, 1);
        const std::vector<VkAccelerationStructureInstanceKHR> instances{
            {{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
             70,
             0xff,
             0,
             VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR,
             triangle},
            {{{{1, 0, 0, 2}, {0, 1, 0, 0}, {0, 0, 1, 1}}}, 71, 0xff, 0, 0, triangle},
            {{{{1, 0, 0, 4}, {0, 1, 0, 0}, {0, 0, 1, 0}}}, 72, 0xff, 1, 0, box}};
        data.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                          nullptr,
                          VK_FALSE,
                          {input(blob(instances))}};
        address = build(VK_GEOMETRY_TYPE_INSTANCES_KHR, data, 3);
        out = job.storage(0, 256, Blob(64));
    }

    // Runs a pipeline of the six shaders. The one that generates rays has those bytes in its record.
    void trace(Bytes code, Bytes record = {});

    VkDeviceAddress input(Bytes data) {
        return job.buffer(data, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR).address;
    }

    static VkDeviceAddress aligned(VkDeviceAddress at) { return (at + 255) & ~VkDeviceAddress{255}; }

    VkDeviceAddress build(VkGeometryTypeKHR type, const VkAccelerationStructureGeometryDataKHR& data, uint32_t count) {
        const VkAccelerationStructureGeometryKHR geometry{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                                          nullptr, type, data};
        VkAccelerationStructureBuildGeometryInfoKHR info{
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
            .type = type == VK_GEOMETRY_TYPE_INSTANCES_KHR ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                                                           : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
            .geometryCount = 1,
            .pGeometries = &geometry};
        VkAccelerationStructureBuildSizesInfoKHR sizes{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
        CALL(vkGetAccelerationStructureBuildSizesKHR)(gpu().device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                      &info, &count, &sizes);
        const VkAccelerationStructureCreateInfoKHR create{
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
            .buffer = job.buffer(Blob(sizes.accelerationStructureSize),
                                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR)
                          .handle,
            .size = sizes.accelerationStructureSize,
            .type = info.type};
        gpu().check(CALL(vkCreateAccelerationStructureKHR)(gpu().device, &create, nullptr, &scene));
        job.at_end([made = scene] { CALL(vkDestroyAccelerationStructureKHR)(gpu().device, made, nullptr); });
        info.dstAccelerationStructure = scene;
        info.scratchData.deviceAddress = aligned(job.buffer(Blob(sizes.buildScratchSize + 256)).address);
        const VkAccelerationStructureBuildRangeInfoKHR range{count};
        const auto* const ranges = &range;
        gpu().submit(
            [&](VkCommandBuffer commands) { CALL(vkCmdBuildAccelerationStructuresKHR)(commands, 1, &info, &ranges); });
        const VkAccelerationStructureDeviceAddressInfoKHR which{
            VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, scene};
        return CALL(vkGetAccelerationStructureDeviceAddressKHR)(gpu().device, &which);
    }

    Job job;
    Buffer out;
    VkAccelerationStructureKHR scene{};
    VkDeviceAddress address = 0;
};

const std::string origin = "; %base i32 shl %i 4; %f f32 uitofp %i; %x f32 FMad %f 2.0 0.25;";

// The second query, which skips boxes by its declared flags, runs while the first holds its result.
const std::string query = R"(
    function @main void ( )
    %scene Handle CreateHandle i8:0 0 0 i1:0; %out Handle CreateHandle i8:1 0 0 i1:0; %i i32 ThreadId 0)" +
                          origin + R"(
    %q i32 AllocateRayQuery 0; RayQuery_TraceRayInline %q %scene 0 255 %x 0.25 0.0 0.0 0.0 0.0 1.0 100.0; br next
    next:; %more i1 RayQuery_Proceed %q; br %more candidate end
    candidate:; %kind i32 RayQuery_CandidateType %q; %boxed i1 icmp eq %kind 1; br %boxed box triangle
    box:; RayQuery_CommitProceduralPrimitiveHit %q 5.0; br next
    triangle:; RayQuery_CommitNonOpaqueTriangleHit %q; br next
    end:; %o i32 AllocateRayQuery 0x201; RayQuery_TraceRayInline %o %scene 0 255 %x 0.25 0.0 0.0 0.0 0.0 1.0 100.0
    %done i1 RayQuery_Proceed %o; %other i32 RayQuery_CommittedStatus %o; %tens i32 mul %other 10
    %status i32 RayQuery_CommittedStatus %q; %both i32 add %tens %status; %s f32 uitofp %both; put 0 %s f32
    %missed i1 icmp eq %status 0; br %missed leave hit
    hit:; %t f32 RayQuery_CommittedRayT %q; %id i32 RayQuery_CommittedInstanceID %q; %n f32 uitofp %id
    %moved f32 RayQuery_CommittedObjectToWorld3x4 %q 0 i8:3; put 4 %t f32; put 8 %n f32; put 12 %moved f32; br leave
    leave:; ret
    meta dx.entryPoints { @main "main" null null { 4 { 4 1 1 } } }
    )" + resources(srv(0, acceleration), uav(0));
const std::vector<float> queried{11, 2, 70, 0, 11, 3, 71, 2, 2, 5, 72, 4, 0, 0, 0, 0};

TEST_F(DxilRays, AQueryFindsTrianglesAndBoxes) {
    job.shader(Stage::compute, shader(ShaderKind::compute, query));
    job.bind(0, 128, scene);
    job.dispatch();
    EXPECT_EQ(out.read<float>(), queried);
}

TEST_F(DxilRays, TheSceneMayBeARootDescriptor) {
    job.shader(Stage::compute, envelope(R"({"resources": [{"class": "t", "register": 0, "address": 0}]})",
                                        shader(ShaderKind::compute, query)));
    job.push(0, blob({address}));
    job.dispatch();
    EXPECT_EQ(out.read<float>(), queried);
}

// The payload is four floats, of which the last counts the shaders that have had it.
const std::string library = R"(
    global @scene constant {i32}; global @buffer constant {i32}
    function @count void ( %payload *{<4 f32>} )
    %p *f32 getelementptr {<4 f32>} %payload 0 0 3; %n f32 load %p; %m f32 fadd %n 1.0; store %p %m; ret

    function @generate void ( )
    %s {i32} load @scene; %scene Handle CreateHandleForLib %s; %b {i32} load @buffer; %out Handle CreateHandleForLib %b
    %i i32 DispatchRaysIndex i8:0)" +
                            origin +
                            R"(
    %payload *{<4 f32>} alloca; store %payload {<4 f32>}:zero
    TraceRay %scene 0 255 0 1 0 %x 0.25 0.0 0.0 0.0 0.0 1.0 100.0 %payload
    %all {<4 f32>} load %payload; %v0 f32 extractvalue %all 0 0; %v1 f32 extractvalue %all 0 1
    %v2 f32 extractvalue %all 0 2; %v3 f32 extractvalue %all 0 3
    put 0 %v0 f32; put 4 %v1 f32; put 8 %v2 f32; put 12 %v3 f32; ret

    function @miss void ( %payload *{<4 f32>} )
    %p *f32 getelementptr {<4 f32>} %payload 0 0 0; %x f32 WorldRayOrigin i8:0; store %p %x; CallShader 0 %payload; ret

    function @callable void ( %data *{<4 f32>} )
    %p *f32 getelementptr {<4 f32>} %data 0 0 1; store %p -1.0; call @count %data; ret

    function @closest void ( %payload *{<4 f32>} %attributes *{f32 f32} )
    %a *f32 getelementptr {f32 f32} %attributes 0 0; %u f32 load %a; %t f32 RayTCurrent; %z f32 ObjectToWorld 0 i8:3
    %p *f32 getelementptr {<4 f32>} %payload 0 0 0; %q *f32 getelementptr f32 %p 1; %r *f32 getelementptr f32 %p 2
    store %p %u; store %q %t; store %r %z; call @count %payload; ret

    function @any void ( %payload *{<4 f32>} %attributes *{f32 f32} )
    call @count %payload; %id i32 InstanceID; %seen i1 icmp eq %id 71; br %seen ignore accept
    ignore:; IgnoreHit; unreachable
    accept:; AcceptHitAndEndSearch; unreachable

    function @intersect void ( )
    %attributes *{f32 f32} alloca; store %attributes {f32 f32}:{ 9.0 0.0 }; %taken i1 ReportHit 4.5 3 %attributes; ret

    meta dx.entryPoints { null "" null null null } { @generate "generate" null null { 8 7 } } { @miss "miss" null null { 8 11 } } )"
                            R"({ @callable "callable" null null { 8 12 } } { @closest "closest" null null { 8 10 } } )"
                            R"({ @any "any" null null { 8 9 } } { @intersect "intersect" null null { 8 8 } }
    )" + resources(srv(0, acceleration, 0, "@scene"), uav(0, raw_buffer, 0, "@buffer"));

void DxilRays::trace(Bytes code, Bytes record) {
    VkShaderModule module{};
    gpu().check(gpu().create_module(code, module));
    job.at_end([module] { vkDestroyShaderModule(gpu().device, module, nullptr); });
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (const auto& [stage, name] : {std::pair(VK_SHADER_STAGE_RAYGEN_BIT_KHR, "generate"),
                                      {VK_SHADER_STAGE_MISS_BIT_KHR, "miss"},
                                      {VK_SHADER_STAGE_CALLABLE_BIT_KHR, "callable"},
                                      {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "closest"},
                                      {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, "any"},
                                      {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, "intersect"}})
        stages.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, name});
    const VkShaderModuleCreateInfo chained{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                           reinterpret_cast<const uint32_t*>(code.data())};
    for (VkPipelineShaderStageCreateInfo& stage : std::span(stages).last(3)) {
        stage.pNext = &chained;
        stage.module = VK_NULL_HANDLE;
    }
    constexpr uint32_t unused = VK_SHADER_UNUSED_KHR;
    constexpr VkStructureType group = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR;
    std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
    for (uint32_t general = 0; general < 3; ++general)
        groups.push_back(
            {group, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, general, unused, unused, unused});
    groups.push_back({group, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, unused, 3, 4, unused});
    groups.push_back({group, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR, unused, 3, 4, 5});

    job.bind(0, 128, scene);
    const Job::Bound bound = job.make_sets();
    const VkRayTracingPipelineCreateInfoKHR create{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                                   .stageCount = size32(stages),
                                                   .pStages = stages.data(),
                                                   .groupCount = size32(groups),
                                                   .pGroups = groups.data(),
                                                   .maxPipelineRayRecursionDepth = 1,
                                                   .layout = bound.layout};
    VkPipeline pipeline{};
    gpu().check(CALL(vkCreateRayTracingPipelinesKHR)(gpu().device, {}, {}, 1, &create, nullptr, &pipeline));
    job.at_end([pipeline] { vkDestroyPipeline(gpu().device, pipeline, nullptr); });

    constexpr size_t handle = 32;
    constexpr size_t stride = 256;
    const Buffer table = job.buffer(Blob(stride * (groups.size() + 1)), VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
    const VkDeviceAddress first = aligned(table.address);
    for (uint32_t i = 0; i < groups.size(); ++i)
        gpu().check(CALL(vkGetRayTracingShaderGroupHandlesKHR)(gpu().device, pipeline, i, 1, handle,
                                                               &table.bytes[first - table.address + i * stride]));
    std::ranges::copy(record, &table.bytes[first - table.address + handle]);
    const auto region = [&](size_t start, size_t count) {
        return VkStridedDeviceAddressRegionKHR{first + start * stride, stride, count * stride};
    };
    const std::array regions{region(0, 1), region(1, 1), region(3, 2), region(2, 1)};
    gpu().submit([&](VkCommandBuffer commands) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
        job.bind_sets(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, bound);
        CALL(vkCmdTraceRaysKHR)(commands, regions.data(), &regions[1], &regions[2], &regions[3], 4, 1, 1);
    });
}

const std::vector<float> traced{0.5, 2, 0, 1, 2.25, -1, 0, 2, 9, 4.5, 4, 2, 6.25, -1, 0, 1};

TEST_F(DxilRays, ALibraryIsAPipeline) {
    trace(shader(ShaderKind::library, library));
    EXPECT_EQ(out.read<float>(), traced);
}

TEST_F(DxilRays, AnExportIsRenamedAndFindsItsResourcesInItsRecord) {
    const RootSignature local{{{RootLayout::constants, 0, 1}, {RootLayout::read_only}, {RootLayout::read_write}}};
    std::string renamed = library;
    renamed.replace(renamed.find(R"("generate")"), 10, R"("primary")");
    const std::string state =
        fmt::format(R"({{"exports": [{{"name": "primary", "as": "generate", "local_root_signature": {}}},
        {{"name": "miss"}}, {{"name": "callable"}}, {{"name": "closest"}}, {{"name": "any"}}, {{"name": "intersect"}}]}})",
                    local.as_json());
    const Buffer other = job.buffer(Blob(64));
    trace(envelope(state, shader(ShaderKind::library, renamed)), blob<uint64_t>({0, address, other.address}));
    EXPECT_EQ(other.read<float>(), traced);
}

}  // namespace
}  // namespace dragoman::test
