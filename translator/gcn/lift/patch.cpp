#include "gcn/lift/patch.hpp"

namespace dragoman::gcn {
namespace {

// VGT_TF_PARAM's fields.
enum TessellatorDomain : uint32_t { isolines, triangles, quads };
enum Partitioning : uint32_t { integer, power_of_two, fractional_odd, fractional_even };
enum Topology : uint32_t { points, lines, clockwise, counter_clockwise };

constexpr uint32_t most_points = 32;  // and the length of an array of input points in Vulkan

}  // namespace

Patch::Patch(Builder& b, const Shader& shader) : shader_(shader) {
    if (shader.stage == Stage::vertex)
        records_.emplace_back(b.program, shader.patch_layout.input, 1, ir::Varying{.output = true});
    if (shader.stage == Stage::tess_control) declare_control(b);
    if (shader.stage == Stage::tess_eval) declare_evaluation(b.program);
}

uint32_t Patch::count_of(uint32_t first_bit, std::string_view what) const {
    const uint32_t count = field(shader_.registers[Register::patch_config], first_bit, 6);
    if (count == 0 || count > most_points)
        fail("VGT_LS_HS_CONFIG gives a patch {} {} points, not 1 to {}", count, what, most_points);
    return count;
}

uint32_t Patch::output_points() const { return passes_through() ? count_of(8, "input") : count_of(14, "output"); }

void Patch::declare_control(Builder& b) {
    const PatchLayout& layout = shader_.patch_layout;
    const uint32_t points = b.program.modes.output_vertices = output_points();
    const Record input(b.program, layout.input, count_of(8, "input"), {.vertices = most_points});
    const Record output(b.program, layout.output.value_or(layout.input), points, {.output = true, .vertices = points});
    if (passes_through()) output.copy_own_point(b, input);
    records_.push_back(input);
    if (!passes_through()) records_.push_back(output);
    records_.emplace_back(b.program, layout.patch, 1,
                          ir::Varying{.output = true, .location = output.layout.locations(), .patch = true});
}

void Patch::declare_evaluation(ir::Program& program) {
    const PatchLayout& layout = shader_.patch_layout;
    const RecordLayout& output = layout.output ? *layout.output : layout.input;
    records_.emplace_back(program, output, output_points(), ir::Varying{.vertices = most_points});
    records_.emplace_back(program, layout.patch, 1, ir::Varying{.location = output.locations(), .patch = true});

    const uint32_t parameters = shader_.registers[Register::tessellator];
    const uint32_t domain = field(parameters, 0, 2), partitioning = field(parameters, 2, 3),
                   topology = field(parameters, 5, 3);
    if (domain > quads || partitioning > fractional_even || topology > counter_clockwise)
        fail("VGT_TF_PARAM has the reserved value {:#x}", parameters);
    using enum ir::Spacing;
    program.modes.domain = std::array{ir::Domain::isolines, ir::Domain::triangles, ir::Domain::quads}[domain];
    program.modes.spacing =
        std::array{equal, equal, ir::Spacing::fractional_odd, ir::Spacing::fractional_even}[partitioning];
    program.modes.winding = topology == clockwise ? ir::Winding::cw : ir::Winding::ccw;
    program.modes.point_mode = topology == points;
}

// Vulkan has an invocation for each point that is passed through, and the guest only one.
Ref Patch::runs(Builder& b) const {
    return shader_.stage == Stage::tess_control && passes_through() ? b.input(ir::Builtin::InvocationId).eq(0)
                                                                    : b.boolean(true);
}

Ref Patch::invocation(Builder& b) const {
    if (passes_through() || output_points() == 1) return b.u32(0);
    const Ref id = b.input(ir::Builtin::InvocationId);
    b.program[id].nonzero_bits = std::bit_ceil(output_points()) - 1;
    return id;
}

Ref Patch::load(Memory memory, Ref address) const {
    Ref value;
    for (const Record& record : records_) {
        const auto& place = memory == Memory::lds ? record.layout.lds : record.layout.off_chip;
        if (!place) continue;
        const Record::Word word = record.word_at(*place, Address(address));
        if (word.inside == ir::no) continue;
        const Ref own = record.load(word);
        value = value ? word.inside.select(own, value) : own;
    }
    return value ? value : address.builder->undef(Type::b32);
}

void Patch::store(Memory memory, Ref address, Ref value) const {
    for (const Record& record : records_) {
        const auto& place = memory == Memory::lds ? record.layout.lds : record.layout.off_chip;
        if (!place) continue;
        const Record::Word word = record.word_at(*place, Address(address));
        if (word.inside == ir::yes && !record.is_output)
            fail_at(value.builder->origin,
                    "it stores to what an earlier stage has written, which Vulkan only lets it read");
        if (word.inside != ir::no && record.is_output) record.store(word, value);
    }
}

void Patch::store_factor(Ref address, Ref value) const {
    Builder& b = *value.builder;
    if (shader_.stage != Stage::tess_control) fail("only a hull shader has the ring of factors");
    const uint32_t parameters = shader_.registers[Register::tessellator];
    const uint32_t domain = std::min<uint32_t>(field(parameters, 0, 2), quads);
    const uint32_t outer = 2 + domain, inner = domain;
    // With DYNAMIC_HS, a control word comes first.
    const uint32_t first = 4 * field(shader_.registers[Register::stages], 8, 1);
    // Vulkan cannot round up to a power of two, which for a float is to clear its fraction.
    if (field(parameters, 2, 3) == power_of_two) value = (value + 0x7fffff) & 0xff800000;
    const Ref guard = b.guard();
    for (uint32_t i = 0; i < outer + inner; ++i) {
        const Ref is_meant = address.eq(first + 4 * i);
        if (is_meant == ir::no) continue;
        const uint32_t levels =
            b.program.builtin(i < outer ? ir::Builtin::TessLevelOuter : ir::Builtin::TessLevelInner, true);
        b.program.varyings[levels].patch = true;
        b.set_guard(guard & is_meant);
        b.output(levels, value, {}, b.u32(domain == isolines ? 1 - i : i % outer));
        b.set_guard(guard);
    }
}

}  // namespace dragoman::gcn
