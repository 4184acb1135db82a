// The registers at a wave's start.
#include "gcn/lift/geometry.hpp"

namespace dragoman::gcn {
namespace {

using ir::Builtin;

class Start {
public:
    explicit Start(Lifter& lifter)
        : l(lifter), b(lifter.b), registers(lifter.shader.registers), rsrc2(registers[Register::rsrc2]) {}

    void user_data();
    void kernel_data();
    void vertex();
    void control();
    void evaluation();
    void geometry();
    void places_in_memory();
    void pixel();
    void compute();
    // Private memory is each invocation's own, so no wave lies before this one's.
    void scratch_offset() {
        if (rsrc2 & 1) sgpr(b.u32(0));
    }

private:
    void sgpr(Value value) { l.set_sgpr(sgprs++, value); }
    void vgpr(Value value) { l.set_vgpr(operand::v0 + vgprs++, value); }
    Ref user_word(uint32_t number) { return b.emit(Op::TableWord, Type::b32, {b.u32(4 * number)}); }
    Ref pixel_input(uint32_t bit);

    Lifter& l;
    Builder& b;
    const Registers& registers;
    uint32_t rsrc2;
    uint32_t sgprs = 0;
    uint32_t vgprs = 0;
};

void Start::user_data() {
    const uint32_t count = field(rsrc2, 1, 5);
    if (count > 16) fail("RSRC2 gives {} user SGPRs, but the hardware has 16", count);
    while (sgprs < count) sgpr(user_word(sgprs));
}

void Start::kernel_data() {
    const uint32_t enabled = l.shader.kernel->user_sgprs;
    const auto pointer = [&](uint32_t bit, Value high) {
        if (!field(enabled, bit, 1)) return;
        sgpr(b.u32(0));
        sgpr(high);
    };
    if (enabled & 1) {
        constexpr uint32_t lane_words = 0xe00000;  // dwords, 64 lanes, and the lane's number added
        for (const Ref word : {user_word(0), user_word(1), b.u32(~0U), b.u32(lane_words)}) sgpr(word);
    }
    pointer(1, b.u32(aperture::packet));
    pointer(2, b.u32(aperture::queue));
    pointer(3, b.u32(aperture::arguments));
    pointer(4, b.u32(0));  // the dispatch's number
    const Ref scratch_bytes = b.u32(l.tables.descriptors.size_of(ir::ResourceKind::scratch));
    pointer(5, scratch_bytes);
    if (field(enabled, 6, 1)) sgpr(scratch_bytes);
    sgprs = field(rsrc2, 1, 5);
}

// The hardware gives each wave its place in the rings and in LDS. Each invocation is the first of the first wave here.
void Start::places_in_memory() {
    constexpr uint32_t most_offsets = 3;
    if (registers.hardware_stage == HardwareStage::vs)
        for (const Ref word : l.tables.stream_out.sgprs(b.u32(0))) sgpr(word);
    if (registers.hardware_stage == HardwareStage::vs && l.shader.stage == Stage::vertex) return;
    for (uint32_t i = 0; i < most_offsets; ++i) sgpr(b.u32(0));
}

void Start::vertex() {
    const auto instance = [&](uint32_t rate) {
        return rate == 0   ? b.u32(0)
               : rate == 1 ? b.input(Builtin::InstanceIndex)
                           : b.input(Builtin::InstanceIndex).with(Op::UDiv, rate);
    };
    // An LS has its number in the group before those that count instances.
    const uint32_t first_stepped = registers.hardware_stage == HardwareStage::ls ? 2 : 1;
    vgpr(b.input(Builtin::VertexIndex));
    for (uint32_t i = 1; i <= field(registers[Register::rsrc1], 24, 2); ++i)
        vgpr(instance(i < first_stepped ? 0 : i == 3 ? 1 : registers[Register::step_rate_0 + (i - first_stepped)]));
}

void Start::control() {
    vgpr(b.input(Builtin::PrimitiveId));
    if (const std::optional<Patch>& patch = l.tables.rings.patch) vgpr(patch->invocation(b) << 8);
}

void Start::evaluation() {
    const Ref place = b.input(Builtin::TessCoord);
    for (const Ref word : {place[0], place[1], b.u32(0), b.input(Builtin::PrimitiveId)}) vgpr(word);
}

// A vertex's offset in the ring is its number.
void Start::geometry() {
    for (const Ref word : {b.u32(0), b.u32(1), b.input(Builtin::PrimitiveId), b.u32(2), b.u32(3), b.u32(4), b.u32(5),
                           b.input(Builtin::InvocationId)})
        vgpr(word);
}

Ref Start::pixel_input(uint32_t bit) {
    const auto position = [&](unsigned index) { return b.input(Builtin::FragCoord)[index]; };
    switch (bit) {
        case 8:
        case 9:
        case 10: return position(bit - 8);
        case 11: return b(Op::FDiv, {b.f32(1), position(3)}, ir::flag::flush);
        case 12: {
            const Ref is_front = b.input(Builtin::FrontFacing);
            return field(registers[Register::baryc_cntl], 24, 1) ? is_front.select(1, 0)
                                                                 : is_front.select(b.f32(1), b.f32(-1));
        }
        case 13: {
            const Ref sample = (b.input(Builtin::SampleId) & 15) << 8;
            return sample | (b.input(Builtin::Layer) & 0x7ff) << 16;
        }
        case 14: return b.input(l.program.builtin(Builtin::SampleMask), {}, b.u32(0));
        default: {
            const Ref x = b(Op::FToU, {position(0)}) & 0xffff;
            return x | b(Op::FToU, {position(1)}) << 16;
        }
    }
}

void Start::pixel() {
    sgpr(b.u32(0));  // the primitive mask
    for (uint32_t bit = 0; bit < 16; ++bit) {
        if (!field(registers[Register::input_addr], bit, 1)) continue;
        const uint32_t count = bit == 3 ? 3 : bit < 7 ? 2 : 1;
        for (uint32_t i = 0; i < count; ++i)
            vgpr(!field(registers[Register::input_ena], bit, 1) ? b.undef(Type::b32)
                 : bit < 8                                      ? guest_value(b, Guest::barycentric, {}, 4 * bit + i)
                                                                : pixel_input(bit));
    }
    l.program.modes.early_fragment_tests = field(registers[Register::shader_control], 12, 1);
    // The host drops a helper's stores and exports by itself, so for most shaders one is as good as a pixel.
    if (l.flow.has_quads || l.flow.has_atomics) l.helper = b.emit(Op::IsHelper, Type::b1);
}

void Start::compute() {
    auto& size = l.program.modes.workgroup_size;
    for (uint32_t i = 0; i < 3 && !l.shader.kernel; ++i) size[i] = field(registers[Register::num_thread_x + i], 0, 16);
    const uint64_t threads = uint64_t{size[0]} * size[1] * size[2];
    if (!l.shader.kernel && (threads == 0 || threads > 2048))
        fail(
            "COMPUTE_NUM_THREAD_X, _Y and _Z give a workgroup of {} by {} by {}: the header or the state's "
            "\"registers\" must give one of 1 to 2048 threads",
            size[0], size[1], size[2]);
    for (uint32_t i = 0; i < 3; ++i)
        if (field(rsrc2, 7 + i, 1)) sgpr(b.input(Builtin::WorkgroupId)[i]);
    if (field(rsrc2, 10, 1)) {
        const auto along = [&](unsigned i) { return b.input(Builtin::WorkgroupSize)[i]; };
        const Ref count = l.shader.kernel ? along(0).with(Op::IMul, along(1)).with(Op::IMul, along(2))
                                          : b.u32(static_cast<uint32_t>(threads));
        const Ref waves = (count + 63) >> 6;
        const Ref wave = waves.constant() == 1
                             ? b.u32(0)
                             : b.emit(Op::Uniform, Type::b32, {b.input(Builtin::LocalInvocationIndex).field(6, 6)}, 1);
        if (!wave.constant()) l.program[wave].nonzero_bits = 63;
        const Ref is_first = wave.eq(0).select(0x80000000, 0);
        sgpr((waves & 63).with(Op::Or, wave << 6) | is_first);
    }
    for (uint32_t i = 0; i <= std::min(field(rsrc2, 11, 2), 2U); ++i) {
        const Ref id = size[i] == 1 ? b.u32(0) : b.input(Builtin::LocalInvocationId)[i];
        if (!id.constant()) l.program[id].nonzero_bits = std::bit_ceil(size[i] ? size[i] : 2048) - 1;
        vgpr(id);
    }
}

}  // namespace

void start_wave(Lifter& l) {
    const Shader& shader = l.shader;
    Start start(l);
    if (shader.kernel)
        start.kernel_data();
    else
        start.user_data();
    if (shader.stage == Stage::geometry) start_geometry(l);
    l.tables.rings.declare(l.b);
    switch (shader.stage) {
        case Stage::vertex: start.vertex(); break;
        case Stage::tess_control: start.control(); break;
        case Stage::tess_eval: start.evaluation(); break;
        case Stage::geometry: start.geometry(); break;
        case Stage::fragment: start.pixel(); break;
        default: start.compute();
    }
    if (shader.stage < Stage::fragment) start.places_in_memory();
    start.scratch_offset();

    l.set(variable::alive, ir::yes);
    const std::optional<Patch>& patch = l.tables.rings.patch;
    const Ref is_there = patch ? patch->runs(l.b) : has_thread(l.b);
    start_running(l, shader.registers[Register::rsrc1], is_there & ~l.b.ref(l.helper));
    if (shader.registers.hardware_stage == HardwareStage::vs) size_points(l);
}

void start_running(Lifter& l, uint32_t rsrc1, Ref runs) {
    l.float_mode = FloatMode(field(rsrc1, 12, 8) | field(rsrc1, 21, 1) << FloatMode::dx10_clamp_bit |
                             field(rsrc1, 23, 1) << FloatMode::ieee_bit);
    l.set(variable::vskip, ir::no);
    l.set_mask(operand::exec, Mask{runs, l.b.u64(0)});
}

// After a vertex shader, a size is a feature and counts against the limit on outputs. Without the feature it is 1
// anyway.
void size_points(Lifter& l) {
    const ir::Modes& modes = l.program.modes;
    const bool makes_points = modes.point_mode || modes.output_primitive == Primitive::points || l.shader.point_size;
    const bool is_needed = l.shader.stage == Stage::vertex ||
                           (makes_points && l.tables.host.has(Feature::shaderTessellationAndGeometryPointSize));
    if (is_needed && !field(l.shader.registers[Register::vs_out_cntl], 16, 1))
        l.b.output(l.program.builtin(Builtin::PointSize, true), l.b.f32(l.shader.point_size.value_or(1)));
}

}  // namespace dragoman::gcn
