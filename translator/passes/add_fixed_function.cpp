// What the guest's fixed function does and Vulkan's cannot.

#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

// Target 1 becomes the second source of target 0, and there are no further targets.
void blend_two_sources(Builder& b) {
    b.replace_all({Op::StoreOutput}, [&](Value store) {
        const Varying& target = b.program.varyings[b.program[store].imm];
        return target.builtin == Builtin::none && target.location > 1 ? Value{} : store;
    });
    for (Varying& target : b.program.varyings)
        if (target.output && target.builtin == Builtin::none && target.location == 1)
            target.blend_index = std::exchange(target.location, 0);
}

class PositionStore {
public:
    PositionStore(Builder& builder, const DrawOptions& state) : b(builder), draw(state) {}

    // The planes' distances come after any that the code writes itself.
    void add_distances() {
        const size_t known = b.program.varyings.size();
        distances = b.program.builtin(Builtin::ClipDistance, true);
        first_distance = distances < known ? b.program.varyings[distances].elements : 0;
        b.program.varyings[distances].elements = first_distance + size32(draw.clip_planes);
    }

    Value visit(Value store) {
        const Inst inst = b.program[store];
        if (b.program.varyings[inst.imm].builtin != Builtin::Position) return store;
        const Ref position = b.ref(b.program.operand(store, 3));
        uint32_t element = first_distance;
        for (const auto& [index, plane] : draw.clip_planes) {
            Ref distance = b.f32(0);
            for (uint32_t i = 0; i < 4; ++i) {
                const Ref factor = number(RunTimeValue::Kind::clip_plane, 4 * index + i, plane[i]);
                distance = b(Op::FFma, {position[i], factor, distance}, flag::relaxed);
            }
            b.output(distances, distance, {}, b.u32(element++));
        }
        if (!draw.viewport) return store;
        std::array<Value, 4> moved{position[0], position[1], position[2], position[3]};
        for (uint32_t i = 0; i < 2; ++i) {
            const Ref scale = number(RunTimeValue::Kind::viewport, i, (*draw.viewport)[i]);
            const Ref offset = number(RunTimeValue::Kind::viewport, 2 + i, (*draw.viewport)[2 + i]);
            const Ref shift = b(Op::FMul, {offset, moved[3]}, flag::any_denormals);
            moved[i] = b(Op::FFma, {moved[i], scale, shift}, flag::any_denormals);
        }
        b.output(inst.imm, b.vector(moved));
        return {};
    }

private:
    Ref number(RunTimeValue::Kind kind, uint32_t index, float stated) {
        return draw.run_time.fixed_function ? b.run_time({kind, index}) : b.f32(stated);
    }

    Builder& b;
    const DrawOptions& draw;
    uint32_t distances = 0;  // the varying
    uint32_t first_distance = 0;
};

}  // namespace

void add_fixed_function(Builder& b, const DrawOptions& draw) {
    if (draw.dual_source_blending) blend_two_sources(b);
    if (!draw.viewport && draw.clip_planes.empty()) return;
    PositionStore position(b, draw);
    if (!draw.clip_planes.empty()) position.add_distances();
    b.replace_all({Op::StoreOutput}, [&](Value store) { return position.visit(store); });
}

}  // namespace dragoman::passes
