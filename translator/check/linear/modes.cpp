// Execution modes.
#include "base/host.hpp"
#include "check/linear/module.hpp"

namespace dragoman::check {
namespace {

// An entry point has at most one mode of a group.
enum Group : uint8_t {
    origin,
    early_tests,
    depth_replacing,
    depth_promise,
    stencil_replacing,
    post_depth_coverage,
    interlock,
    input_primitive,  // or the domain
    spacing,
    winding,
    point_mode,
    output_primitive,
    output_vertices,
    output_primitives,
    instances,
    feedback,
    workgroup_size,
    derivative_groups,
    reconvergence,
    // Each of these is three groups, for the three widths.
    denormals,
    special_values = denormals + 3,
    rounding = special_values + 3,
};

struct Mode {
    Word mode;
    Group group;
    uint32_t stages;
    Word capability = spv::CapabilityShader;
};

constexpr std::array known_modes = std::to_array<Mode>({
    {spv::ExecutionModeOriginUpperLeft, origin, stage::fragment},
    {spv::ExecutionModeLocalSize, workgroup_size, stage::workgroups},
    {spv::ExecutionModeLocalSizeId, workgroup_size, stage::compute},
    {spv::ExecutionModeSignedZeroInfNanPreserve, special_values, stage::all, spv::CapabilitySignedZeroInfNanPreserve},
    {spv::ExecutionModeDenormPreserve, denormals, stage::all, spv::CapabilityDenormPreserve},
    {spv::ExecutionModeDenormFlushToZero, denormals, stage::all, spv::CapabilityDenormFlushToZero},
    {spv::ExecutionModeRoundingModeRTE, rounding, stage::all, spv::CapabilityRoundingModeRTE},
    {spv::ExecutionModeRoundingModeRTZ, rounding, stage::all, spv::CapabilityRoundingModeRTZ},
    {spv::ExecutionModeEarlyFragmentTests, early_tests, stage::fragment},
    {spv::ExecutionModeDepthReplacing, depth_replacing, stage::fragment},
    {spv::ExecutionModeDepthLess, depth_promise, stage::fragment},
    {spv::ExecutionModeDepthGreater, depth_promise, stage::fragment},
    {spv::ExecutionModeStencilRefReplacingEXT, stencil_replacing, stage::fragment, spv::CapabilityStencilExportEXT},
    {spv::ExecutionModePostDepthCoverage, post_depth_coverage, stage::fragment,
     spv::CapabilitySampleMaskPostDepthCoverage},
    {spv::ExecutionModePixelInterlockOrderedEXT, interlock, stage::fragment,
     spv::CapabilityFragmentShaderPixelInterlockEXT},
    {spv::ExecutionModeSampleInterlockOrderedEXT, interlock, stage::fragment,
     spv::CapabilityFragmentShaderSampleInterlockEXT},
    {spv::ExecutionModeIsolines, input_primitive, stage::tessellation},
    {spv::ExecutionModeTriangles, input_primitive, stage::tessellation | stage::geometry},
    {spv::ExecutionModeQuads, input_primitive, stage::tessellation},
    {spv::ExecutionModeSpacingEqual, spacing, stage::tessellation},
    {spv::ExecutionModeSpacingFractionalEven, spacing, stage::tessellation},
    {spv::ExecutionModeSpacingFractionalOdd, spacing, stage::tessellation},
    {spv::ExecutionModeVertexOrderCw, winding, stage::tessellation},
    {spv::ExecutionModeVertexOrderCcw, winding, stage::tessellation},
    {spv::ExecutionModePointMode, point_mode, stage::tessellation},
    {spv::ExecutionModeInputPoints, input_primitive, stage::geometry},
    {spv::ExecutionModeInputLines, input_primitive, stage::geometry},
    {spv::ExecutionModeInputLinesAdjacency, input_primitive, stage::geometry},
    {spv::ExecutionModeInputTrianglesAdjacency, input_primitive, stage::geometry},
    {spv::ExecutionModeOutputPoints, output_primitive, stage::geometry | stage::mesh},
    {spv::ExecutionModeOutputLineStrip, output_primitive, stage::geometry},
    {spv::ExecutionModeOutputTriangleStrip, output_primitive, stage::geometry},
    {spv::ExecutionModeOutputLinesEXT, output_primitive, stage::mesh},
    {spv::ExecutionModeOutputTrianglesEXT, output_primitive, stage::mesh},
    {spv::ExecutionModeOutputVertices, output_vertices, stage::tess_control | stage::geometry | stage::mesh},
    {spv::ExecutionModeOutputPrimitivesEXT, output_primitives, stage::mesh},
    {spv::ExecutionModeInvocations, instances, stage::geometry},
    {spv::ExecutionModeXfb, feedback, stage::vertex | stage::tess_eval | stage::geometry,
     spv::CapabilityTransformFeedback},
    {spv::ExecutionModeDerivativeGroupLinearNV, derivative_groups, stage::workgroups,
     spv::CapabilityComputeDerivativeGroupLinearNV},
    {maximal_reconvergence_mode, reconvergence, stage::all},
});

}  // namespace

void read_mode(Module& module, Operands& in, bool takes_ids) {
    const Id function = in.next();
    const auto entry = std::ranges::lower_bound(module.entry_points, function, {}, &EntryPoint::function);
    expect(entry != module.entry_points.end() && entry->function == function);
    const auto* const row = std::ranges::find(known_modes, in.next(), &Mode::mode);
    expect(row != known_modes.end() && row->stages & entry->stage && module.has(row->capability));
    expect(takes_ids == (row->mode == spv::ExecutionModeLocalSizeId));

    const auto count = [&] {
        const Word word = in.next();
        expect(word >= 1 && word <= 0xffff);
        return word;
    };
    unsigned group = row->group;
    switch (row->group) {
        case denormals:
        case special_values:
        case rounding: {
            const Word width = in.next();
            expect(width == 16 || width == 32 || width == 64);
            group += width / 32;
            break;
        }
        case workgroup_size:
            if (takes_ids) {
                expect(in.size() == 3);
                entry->workgroup_size = in.rest();
            } else {
                entry->invocations = uint64_t{count()} * count() * count();
            }
            break;
        case instances: count(); break;
        case output_vertices: entry->output_vertices = count(); break;
        case output_primitives: entry->output_primitives = count(); break;
        case output_primitive: entry->output_primitive = row->mode; break;
        case depth_replacing: entry->replaces_depth = true; break;
        case derivative_groups: entry->has_derivatives = true; break;
        case interlock: entry->has_interlock = true; break;
        case reconvergence: expect(module.has_extension("SPV_KHR_maximal_reconvergence")); break;
        default: break;
    }
    expect(!(entry->mode_groups >> group & 1));
    entry->mode_groups |= uint64_t{1} << group;
}

void check_modes(Module& module, const EntryPoint& entry) {
    const auto require = [&](uint32_t stages, Group group) {
        expect(!(entry.stage & stages) || entry.mode_groups >> group & 1);
    };
    require(stage::fragment, origin);
    require(stage::workgroups, workgroup_size);
    require(stage::geometry, input_primitive);
    require(stage::geometry | stage::mesh, output_primitive);
    require(stage::geometry | stage::mesh, output_vertices);
    require(stage::mesh, output_primitives);
    expect(!entry.has_derivatives || (entry.invocations != 0 && entry.invocations % 4 == 0));
    for (const Id id : entry.workgroup_size) {
        const Definition& size = module.value(id);
        expect(size.type->is(uints, 32) && (size.kind == Definition::specialized || module.number(id) != 0));
    }
}

}  // namespace dragoman::check
