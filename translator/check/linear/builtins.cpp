// Built-in variables, by the chapter of that name in Vulkan's specification.
#include "check/linear/module.hpp"

namespace dragoman::check {
namespace {

struct Shape {
    Holds holds;
    uint8_t components = 1;
    uint32_t length = 0;  // of an array or a matrix
};
constexpr uint32_t any_length = ~0U;

struct Builtin {
    Word builtin;
    Shape shape;
    uint32_t read_in;
    uint32_t written_in = 0;
    Word capability = spv::CapabilityShader;
};

constexpr uint32_t takes_vertices = stage::tessellation | stage::geometry;
constexpr uint32_t gives_vertices = stage::vertex | takes_vertices | stage::mesh;
constexpr uint32_t gives_primitives = gives_vertices & ~stage::tess_control;
constexpr uint32_t has_a_ray = stage::hits | stage::miss;

constexpr std::array known_builtins = std::to_array<Builtin>({
    {spv::BuiltInPosition, {floats, 4}, takes_vertices, gives_vertices},
    {spv::BuiltInFragCoord, {floats, 4}, stage::fragment},
    {spv::BuiltInWorkgroupId, {integers, 3}, stage::workgroups},
    {spv::BuiltInLocalInvocationId, {integers, 3}, stage::workgroups},
    {spv::BuiltInGlobalInvocationId, {integers, 3}, stage::workgroups},
    {spv::BuiltInLocalInvocationIndex, {integers}, stage::workgroups},
    {spv::BuiltInNumWorkgroups, {integers, 3}, stage::workgroups},
    {spv::BuiltInSubgroupId, {integers}, stage::workgroups, 0, spv::CapabilityGroupNonUniform},
    {spv::BuiltInSubgroupSize, {integers}, stage::all, 0, spv::CapabilityGroupNonUniform},
    {spv::BuiltInSubgroupLocalInvocationId, {integers}, stage::all, 0, spv::CapabilityGroupNonUniform},
    {spv::BuiltInPointSize, {floats}, takes_vertices, gives_vertices},
    {spv::BuiltInClipDistance,
     {floats, 1, any_length},
     takes_vertices | stage::fragment,
     gives_vertices,
     spv::CapabilityClipDistance},
    {spv::BuiltInCullDistance,
     {floats, 1, any_length},
     takes_vertices | stage::fragment,
     gives_vertices,
     spv::CapabilityCullDistance},
    {spv::BuiltInVertexIndex, {integers}, stage::vertex},
    {spv::BuiltInInstanceIndex, {integers}, stage::vertex},
    {spv::BuiltInBaseVertex, {integers}, stage::vertex, 0, spv::CapabilityDrawParameters},
    {spv::BuiltInBaseInstance, {integers}, stage::vertex, 0, spv::CapabilityDrawParameters},
    {spv::BuiltInDrawIndex, {integers}, stage::vertex | stage::task | stage::mesh, 0, spv::CapabilityDrawParameters},
    {spv::BuiltInViewIndex, {integers}, stage::graphics & ~stage::task, 0, spv::CapabilityMultiView},
    {spv::BuiltInPrimitiveId,
     {integers},
     takes_vertices | stage::fragment | stage::hits,
     stage::geometry | stage::mesh},
    {spv::BuiltInInvocationId, {integers}, stage::tess_control | stage::geometry},
    {spv::BuiltInLayer, {integers}, stage::fragment, gives_primitives},
    {spv::BuiltInViewportIndex, {integers}, stage::fragment, gives_primitives},
    {spv::BuiltInTessLevelOuter, {floats, 1, 4}, stage::tess_eval, stage::tess_control},
    {spv::BuiltInTessLevelInner, {floats, 1, 2}, stage::tess_eval, stage::tess_control},
    {spv::BuiltInTessCoord, {floats, 3}, stage::tess_eval},
    {spv::BuiltInPatchVertices, {integers}, stage::tessellation},
    {spv::BuiltInPointCoord, {floats, 2}, stage::fragment},
    {spv::BuiltInFrontFacing, {bools}, stage::fragment},
    {spv::BuiltInHelperInvocation, {bools}, stage::fragment},
    {spv::BuiltInSampleId, {integers}, stage::fragment, 0, spv::CapabilitySampleRateShading},
    {spv::BuiltInSamplePosition, {floats, 2}, stage::fragment, 0, spv::CapabilitySampleRateShading},
    {spv::BuiltInSampleMask, {integers, 1, any_length}, stage::fragment, stage::fragment},
    {spv::BuiltInFragDepth, {floats}, 0, stage::fragment},
    {spv::BuiltInFragStencilRefEXT, {integers}, 0, stage::fragment, spv::CapabilityStencilExportEXT},
    {spv::BuiltInFullyCoveredEXT, {bools}, stage::fragment, 0, spv::CapabilityFragmentFullyCoveredEXT},
    {spv::BuiltInBaryCoordKHR, {floats, 3}, stage::fragment, 0, spv::CapabilityFragmentBarycentricKHR},
    {spv::BuiltInBaryCoordNoPerspKHR, {floats, 3}, stage::fragment, 0, spv::CapabilityFragmentBarycentricKHR},
    {spv::BuiltInShadingRateKHR, {integers}, stage::fragment, 0, spv::CapabilityFragmentShadingRateKHR},
    {spv::BuiltInPrimitiveShadingRateKHR,
     {integers},
     0,
     stage::vertex | stage::geometry | stage::mesh,
     spv::CapabilityFragmentShadingRateKHR},
    {spv::BuiltInCullPrimitiveEXT, {bools}, 0, stage::mesh},
    {spv::BuiltInPrimitiveLineIndicesEXT, {integers, 2}, 0, stage::mesh},
    {spv::BuiltInPrimitiveTriangleIndicesEXT, {integers, 3}, 0, stage::mesh},
    {spv::BuiltInLaunchIdKHR, {integers, 3}, stage::rays},
    {spv::BuiltInLaunchSizeKHR, {integers, 3}, stage::rays},
    {spv::BuiltInInstanceId, {integers}, stage::hits},
    {spv::BuiltInInstanceCustomIndexKHR, {integers}, stage::hits},
    {spv::BuiltInRayGeometryIndexKHR, {integers}, stage::hits},
    {spv::BuiltInHitKindKHR, {integers}, stage::any_hit | stage::closest_hit},
    {spv::BuiltInIncomingRayFlagsKHR, {integers}, has_a_ray},
    {spv::BuiltInRayTminKHR, {floats}, has_a_ray},
    {spv::BuiltInRayTmaxKHR, {floats}, has_a_ray},
    {spv::BuiltInWorldRayOriginKHR, {floats, 3}, has_a_ray},
    {spv::BuiltInWorldRayDirectionKHR, {floats, 3}, has_a_ray},
    {spv::BuiltInObjectRayOriginKHR, {floats, 3}, stage::hits},
    {spv::BuiltInObjectRayDirectionKHR, {floats, 3}, stage::hits},
    {spv::BuiltInObjectToWorldKHR, {floats, 3, 4}, stage::hits},
    {spv::BuiltInWorldToObjectKHR, {floats, 3, 4}, stage::hits},
});

bool has_shape(const Type& type, const Shape& shape) {
    if (shape.length != any_length ? type.length != shape.length : type.length == 0) return false;
    // Only the matrices have vectors for elements.
    if (type.length != 0 && (type.op == spv::OpTypeMatrix) != (shape.components > 1)) return false;
    return (type.length != 0 ? *type.element : type).is(shape.holds, shape.holds == bools ? 1 : 32, shape.components);
}

// Layer and ViewportIndex were the geometry shader's first. Other stages got them one by one.
bool can_choose_target(const Module& module, uint32_t stage, Word in_geometry, Word before_geometry) {
    const bool has_it_before = module.has(before_geometry) || module.has(spv::CapabilityShaderViewportIndexLayerEXT);
    if (stage & (stage::vertex | stage::tess_eval)) return has_it_before;
    return module.has(in_geometry) || has_it_before || module.has(spv::CapabilityMeshShadingEXT);
}

}  // namespace

void check_builtin(const Module& module, const EntryPoint& entry, const Decorations& decorations, const Type& type,
                   bool is_output) {
    const Word which = decorations[Decorations::builtin];
    const auto* const row = std::ranges::find(known_builtins, which, &Builtin::builtin);
    expect(row != known_builtins.end() && (is_output ? row->written_in : row->read_in) & entry.stage);
    expect(module.has(row->capability) && has_shape(type, row->shape));

    bool is_of_primitive = false;
    switch (which) {
        case spv::BuiltInFragDepth: expect(entry.replaces_depth); break;
        case spv::BuiltInPrimitiveLineIndicesEXT:
            return expect(entry.output_primitive == spv::ExecutionModeOutputLinesEXT);
        case spv::BuiltInPrimitiveTriangleIndicesEXT:
            return expect(entry.output_primitive == spv::ExecutionModeOutputTrianglesEXT);
        case spv::BuiltInPrimitiveId:
            expect(entry.stage != stage::fragment || module.has(spv::CapabilityGeometry));
            is_of_primitive = true;
            break;
        case spv::BuiltInLayer:
            expect(can_choose_target(module, entry.stage, spv::CapabilityGeometry, spv::CapabilityShaderLayer));
            is_of_primitive = true;
            break;
        case spv::BuiltInViewportIndex:
            expect(can_choose_target(module, entry.stage, spv::CapabilityMultiViewport,
                                     spv::CapabilityShaderViewportIndex));
            is_of_primitive = true;
            break;
        case spv::BuiltInPrimitiveShadingRateKHR:
        case spv::BuiltInCullPrimitiveEXT: is_of_primitive = true; break;
        default: break;
    }
    expect(decorations.has(Decorations::per_primitive) == (is_of_primitive && entry.stage == stage::mesh));
    expect(decorations.has(Decorations::patch) ==
           (which == spv::BuiltInTessLevelOuter || which == spv::BuiltInTessLevelInner));
}

}  // namespace dragoman::check
