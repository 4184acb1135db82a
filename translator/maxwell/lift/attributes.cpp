// The instructions on attributes, and the others that only a graphics stage has.
#include <algorithm>

#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {

using namespace ir;

namespace {

bool makes_vertices(Stage stage) { return stage != Stage::fragment && stage != Stage::compute; }

}  // namespace

void lift(Lifter& l, const op::ALD& in) {
    const Stage stage = l.shader.stage;
    const bool of_outputs = in.of_outputs && stage != Stage::tess_eval;
    l.require_stage(in.patch ? stage == (of_outputs ? Stage::tess_control : Stage::tess_eval) : makes_vertices(stage));
    const Ref address = l.sum_of(in.from);
    const Ref vertex = l.bits(in.vertex);
    for (uint32_t i = 0; i < in.count; ++i)
        l.set(in.to.reg + i, l.varyings.each_attribute(address + 4 * i, of_outputs, in.patch, [&](uint32_t word) {
            if (of_outputs) return l.outputs.read(word, vertex, in.patch);
            return in.patch ? l.inputs.read_patch(word) : l.inputs.read(word, vertex);
        }));
}

void lift(Lifter& l, const op::AST& in) {
    l.require_stage(in.patch ? l.shader.stage == Stage::tess_control : makes_vertices(l.shader.stage));
    const Ref address = l.sum_of(in.to);
    for (uint32_t i = 0; i < in.count; ++i) {
        const Ref value = l.get(in.data.value + i);
        l.varyings.each_attribute(address + 4 * i, true, in.patch, [&](uint32_t word) {
            l.outputs.write(word, value, in.patch);
            return Ref{};
        });
    }
}

// A physical address is the attribute's own here, and a vertex's handle its number.
void lift(Lifter& l, const op::AL2P& in) {
    l.set(in.to.reg, l.bits(in.index) + in.offset);
    l.set_predicate(in.is_valid_to, yes);
}

void lift(Lifter& l, const op::ISBERD& in) {
    if (in.of_outputs || in.table != 0 || in.skews || in.moved != 0)
        l.refuse("it reads the hardware's stage buffer, whose layout the host does not have");
    l.set(in.to.reg, l.sum_of(in.from));
}

void lift(Lifter& l, const op::IPA& in) {
    Builder& b = l.b;
    l.require_stage(l.shader.stage == Stage::fragment);
    const Ref address = l.sum_of(in.from);
    Value offset;
    if (const Ref packed = in.where == op::IPA::at_offset ? l.bits(in.offset) : Ref{};
        packed && (packed != l.zero || l.shader.modes.per_sample)) {
        // In 4096ths of a pixel. Code may keep other data above the 12 bits of each half.
        const auto part = [&](uint32_t first) {
            return b(Op::FMul, {b(Op::SToF, {packed.field(first, 12, true)}), b.f32(1.0F / 4096)}, flag::relaxed);
        };
        offset = b.vector({part(0), part(16)});
    }
    const Ref factor = in.how == op::IPA::multiply || in.how == op::IPA::by_shade_model ? l.bits(in.factor) : Ref{};
    const auto interpolated = [&](uint32_t word) { return l.inputs.interpolated(word, in, factor, offset); };
    l.set_float(in.to, l.varyings.each_attribute(address, false, false, interpolated), in.saturates);
}

void lift(Lifter& l, const op::PIXLD& in) {
    Builder& b = l.b;
    l.require_stage(l.shader.stage == Stage::fragment);
    const auto coverage = [&] { return b.input(b.program.builtin(Builtin::SampleMask), {}, l.zero); };
    Ref truth = b.boolean(true);
    if (in.query == op::PIXLD::coverage) {
        l.set(in.to.reg, coverage());
    } else if (in.query == op::PIXLD::is_covered) {
        const Ref sample = l.sum_of(in.sample);
        truth = (coverage() >> sample & 1).ne(0);
        l.set(in.to.reg, truth.select(~0U, 0));
    } else if (in.query == op::PIXLD::own_sample) {
        // Without per-sample invocation, an invocation has no sample of its own.
        truth = b.boolean(l.shader.modes.per_sample);
        l.set(in.to.reg, l.shader.modes.per_sample ? b.input(Builtin::SampleId) : l.zero);
    } else {
        l.refuse("Vulkan does not show a shader the number or the positions of the samples");
    }
    l.set_predicate(in.truth, truth);
}

void lift(Lifter& l, const op::OUT& in) {
    Builder& b = l.b;
    const Shader& shader = l.shader;
    l.require_stage(shader.stage == Stage::geometry);
    const Ref chosen = l.bits(in.stream) & 3;
    const Ref guard = b.guard();
    // Compilers set all of the header's bits for streams, so only the code tells which are in use. Lines and
    // triangles have one stream.
    const uint32_t streams = shader.passthrough ? 0 : shader.modes.output_primitive == Primitive::points ? 4 : 1;
    if (streams == 1 && chosen != l.zero && std::ranges::any_of(shader.feedback, &Feedback::stream))
        l.refuse("only points can be captured from several streams");
    for (uint32_t stream = 0; stream < streams; ++stream) {
        b.set_guard(guard & chosen.eq(stream));
        if (b.guard() == no) continue;
        b.program.modes.has_streams |= stream != 0;
        if (in.emits) {
            l.outputs.store_vertex(stream);
            b.emit(Op::EmitVertex, Type::none, {}, stream);
        }
        if (in.cuts) b.emit(Op::EndPrimitive, Type::none, {}, stream);
    }
    b.set_guard(guard);
    l.set(in.to.reg, l.zero);
}

void lift(Lifter& l, const op::KIL& in) {
    l.require_stage(l.shader.stage == Stage::fragment);
    const Ref test = l.test_flags(in.test);
    l.b.set_guard(l.b.guard() & test);
    l.b.emit(Op::Demote, Type::none);
}

}  // namespace dragoman::maxwell
