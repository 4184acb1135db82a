// The exports of the last stage before rasterization.
#include "gcn/lift/lifter.hpp"
#include "lower/floats.hpp"

namespace dragoman::gcn {
namespace {

class VertexExport {
public:
    explicit VertexExport(Lifter& lifter)
        : l(lifter), b(lifter.b), fields(*l.in), control(l.shader.registers[Register::vs_out_cntl]) {}

    void parameter();
    void position();

private:
    Ref channel(uint32_t index) {
        if (!fields.has(index)) return b.f32(index == 3 ? 1 : 0);
        const Ref word = l.read(fields.source(index));
        return fields.compressed ? ir::from_half(word, index % 2) : word;
    }
    Ref all() { return b.vector({channel(0), channel(1), channel(2), channel(3)}); }
    void builtin(ir::Builtin which, Value value, Value element = {}) {
        b.output(l.program.builtin(which, true), value, {}, element);
    }
    void distances(uint32_t first);

    Lifter& l;
    Builder& b;
    ExportFields fields;
    uint32_t control;  // PA_CL_VS_OUT_CNTL
};

void VertexExport::parameter() {
    const uint32_t location = fields.target - ExportFields::parameter;
    const Ref value = all();
    std::optional<uint32_t>& id = l.outputs[location];
    const bool is_first = !id;
    if (is_first) id = l.program.add(ir::Varying{.output = true, .location = location, .type = value.type()});
    if (fields.enabled == 15 || is_first) return b.output(*id, value);
    for (uint32_t i = 0; i < 4; ++i)
        if (fields.has(i)) b.output(*id, value[i], {}, {}, b.u32(i));
}

// The host's arrays have no gaps.
void VertexExport::distances(uint32_t first) {
    const uint32_t exported = (field(control, 22, 1) ? 0x0fU : 0) | (field(control, 23, 1) ? 0xf0U : 0);
    const uint32_t clips = control & exported;
    for (const auto& [which, enabled] : {std::pair(ir::Builtin::ClipDistance, clips),
                                         std::pair(ir::Builtin::CullDistance, control >> 8 & exported & ~clips)})
        for (uint32_t i = 0; i < 4; ++i) {
            if (!fields.has(i) || !field(enabled, first + i, 1)) continue;
            l.program.varyings[l.program.builtin(which, true)].elements = static_cast<uint32_t>(std::popcount(enabled));
            builtin(which, channel(i), b.u32(static_cast<uint32_t>(std::popcount(field(enabled, 0, first + i)))));
        }
}

// After the first, they are those of the vectors that the register enables.
void VertexExport::position() {
    if (fields.target - ExportFields::position > 3) l.refuse("a vertex shader has no such export");
    uint32_t later = fields.target - ExportFields::position;
    if (later == 0) return builtin(ir::Builtin::Position, all());
    uint32_t bit = 21;
    while (bit < 24 && !(field(control, bit, 1) && --later == 0)) ++bit;
    if (bit == 24) l.refuse("PA_CL_VS_OUT_CNTL does not enable this export");
    if (bit > 21) return distances(4 * (bit - 22));
    if (fields.has(0) && field(control, 16, 1)) builtin(ir::Builtin::PointSize, channel(0));
    if (fields.has(2) && field(control, 18, 1)) builtin(ir::Builtin::Layer, channel(2));
    if (fields.has(3) && field(control, 19, 1)) builtin(ir::Builtin::ViewportIndex, channel(3));
}

}  // namespace

void export_vertex(Lifter& l) {
    if (l.shader.registers.hardware_stage != HardwareStage::vs && !l.shader.is_in_copy_shader(l.in->offset))
        l.refuse("by VGT_SHADER_STAGES_EN this shader is no VS, and so has no exports");
    VertexExport exported(l);
    ExportFields(*l.in).target >= ExportFields::parameter ? exported.parameter() : exported.position();
}

}  // namespace dragoman::gcn
