#include "gcn/lift/entry_point.hpp"

#include <algorithm>

#include "gcn/lift/barycentrics.hpp"
#include "gcn/lift/geometry.hpp"
#include "gcn/lift/stack.hpp"
#include "gcn/lift/stage_lds.hpp"
#include "lower/floats.hpp"

namespace dragoman::gcn {
namespace {

void dispatch(Lifter& l) {
    const OpcodeInfo& row = l.in->row();
    switch (row.family) {
        case Family::scalar: return lift_scalar(l);
        case Family::scalar_compare: return lift_scalar_compare(l);
        case Family::mask: return lift_mask(l);
        case Family::flow: return lift_flow(l);
        case Family::system: return lift_system(l);
        case Family::scalar_load: return lift_scalar_load(l);
        case Family::hint: return;
        case Family::relative: return lift_relative(l);
        case Family::lanes: return lift_lanes(l);
        case Family::integer: return lift_integer(l);
        case Family::floating: return lift_float(l);
        case Family::pro_integer: return lift_pro_integer(l);
        case Family::packed: return lift_packed(l);
        case Family::convert: return lift_convert(l);
        case Family::division: return lift_division(l);
        case Family::cube: return lift_cube(l);
        case Family::compare: return lift_compare(l);
        case Family::interpolate: return lift_interpolate(l);
        case Family::export_: return lift_export(l);
        case Family::lds:
        case Family::lds_pair:
        case Family::lds_pair64: return lift_lds(l);
        case Family::buffer:
        case Family::formatted: return lift_buffer(l);
        case Family::flat: return lift_flat(l);
        case Family::image: return lift_image(l);
        case Family::sample: return lift_sample(l);
        case Family::refused:
            l.refuse("{}", row.action == Action::gds ? "Vulkan cannot make one wave wait for another, or order them"
                                                     : "Vulkan has no traps and no halts");
    }
}

Ref fork_condition(Lifter& l) {
    if (l.has_whole_waves()) l.refuse("a fork is not supported in a shader whose lanes look at each other");
    // With no lane on, the jump is taken.
    const Ref is_off = ~l.own_bit(operand::exec);
    return l.read_own_bit(l.in->source[0]) | is_off;
}

// Where each invocation is a wave of its own, a branch on whether any lane has a bit is one on this lane's.
Ref branch_condition(Lifter& l) {
    const Name name = l.in->name;
    if (name == Name::s_cbranch_i_fork) return fork_condition(l);
    const bool on_exec = name == Name::s_cbranch_execz || name == Name::s_cbranch_execnz;
    const bool on_scc = name == Name::s_cbranch_scc0 || name == Name::s_cbranch_scc1;
    Ref truth = on_scc ? l.scc() : l.any(on_exec ? operand::exec : operand::vcc);
    if (is(truth, Op::Vote) && !l.has_whole_waves()) {
        const Ref own = l.b.ref(l.b.known(arg(truth, 0)));
        const Ref is_on = l.own_bit(operand::exec);
        // In a workgroup the wave is a given. A lane may still go its own way where the branch only skips what no lane
        // runs, or asks after the lanes that are waiting; anything else stays a vote.
        if (l.shader.stage != Stage::compute || own == is_on || own == ir::no || is_on == ir::no ||
            l.b.implies(own, is_on, false))
            truth = l.flow.blocks[l.b.block()].steers_quads ? quad_any(l, own) : own;
    }
    const bool if_zero = name == Name::s_cbranch_scc0 || name == Name::s_cbranch_vccz || name == Name::s_cbranch_execz;
    return l.b.ref(l.b.known(if_zero ? ~truth : truth));
}

Value lower_guest_value(Ref value) {
    switch (kind_of(inst_of(value))) {
        case Guest::quad: return lower_quad(arg(value, 0), detail(value));
        case Guest::cube: return lower_cube(arg(value, 0), arg(value, 1), arg(value, 2), detail(value));
        case Guest::halves: {
            const Ref low = ir::to_half(arg(value, 0), ir::flag::to_zero);
            return low | ir::to_half(arg(value, 1), ir::flag::to_zero) << 16;
        }
        case Guest::copy_data:
            fail_at(value.builder->origin, "the copy shader uses its user SGPRs for more than to reach its ring");
        default: return value;
    }
}

}  // namespace

// One lifting: the walk over the blocks, and what it leaves for the steps after it.
class EntryPoint::Walk {
public:
    Walk(Module& module, const Shader& shader, const Source& source, ir::Program& program, const ir::Plan& plan)
        : tables(module, shader, source),
          flow(module, shader, plan, program),
          b(prepared(program)),
          l(b, flow, tables),
          modes(flow.blocks.size()) {}

    void run() {
        if (tables.shader.kernel && tables.shader.kernel->has_unknown_stack)
            tables.descriptors.scratch_bytes = stack.emplace(flow, tables.descriptors.scratch_bytes).size();
        l.lds_direct = [this] { return read_lds_direct(l); };
        for (const BlockId id : b.program.order) {
            if (!b.enter_if_reached(id)) continue;
            b.origin = flow.blocks[id].offset;
            l.enter_block();
            id == 0 ? start_wave(l) : lift_block(id);
            l.leave_block();
        }
        b.finish();
    }

    Tables tables;
    std::optional<Stack> stack;  // where the file does not size it

private:
    ir::Program& prepared(ir::Program& program) const {
        program.modes.has_fixed_lanes = program.stage == Stage::compute || flow.has_quads;
        program.expect(2 * flow.code.size() + 128);
        return program;
    }

    void lift_block(BlockId id) {
        if (id == 1) modes[1] = l.float_mode;
        l.float_mode = modes[id].value_or(FloatMode());
        if (const Flow::Role role = flow.blocks[id].role; role != Flow::Role::code) {
            lift_copy_loop(l, role);
            if (role == Flow::Role::before_copy) pass_mode_to(b.program.blocks[id].successors[0]);
            return;
        }
        const bool copies = l.shader.is_in_copy_shader(flow.blocks[id].offset);
        for (const Instruction& in : flow.code_of(id)) {
            l.begin(in);
            if (!copies || !lift_in_copy_shader(l)) dispatch(l);
        }
        b.set_guard(ir::yes);
        if (l.jump_target) lift_jump(id, b.ref(std::exchange(l.jump_target, {})));
        if (b.program.blocks[id].exit == ir::Exit::branch) b.branch_on(branch_condition(l));
        for (const BlockId next : b.program.blocks[id].successors) pass_mode_to(next);
    }

    void pass_mode_to(BlockId next) {
        std::optional<FloatMode>& mode = modes[next];
        if (!b.program.is_back_edge(b.block(), next)) {
            mode = mode.value_or(l.float_mode) == l.float_mode ? l.float_mode : FloatMode();
        } else if (mode && mode->bits() && *mode != l.float_mode) {
            l.refuse("the loop changes the float mode, which then depends on values known only at run time");
        }
    }

    void lift_jump(BlockId id, Ref target) {
        const std::vector<uint32_t>& targets = flow.blocks[id].targets;
        if (!target.constant() || !std::ranges::binary_search(targets, *target.constant())) {
            b.emit(Op::IndirectTarget, Type::none, {target}, size32(b.program.indirect_branches));
            b.program.indirect_branches.push_back({flow.site(id, l.in->offset), targets});
        }
        if (b.program.blocks[id].exit != ir::Exit::switch_) return;
        // The first successor is the default: a fork's next instruction, or else the first target.
        const bool is_fork = l.in->name == Name::s_cbranch_g_fork;
        b.program.blocks[id].cases.assign(targets.begin() + (is_fork ? 0 : 1), targets.end());
        b.set_condition(is_fork ? fork_condition(l).select(target, 1) : target);
    }

    Flow flow;
    Builder b;

public:
    Lifter l;

private:
    std::vector<std::optional<FloatMode>> modes;  // on the way into each block
};

EntryPoint::EntryPoint(Module& module, const Shader& shader, const Source& source)
    : module_(module), shader_(shader), source_(source) {}

EntryPoint::~EntryPoint() = default;

void EntryPoint::lift(ir::Program& program, const ir::Plan& plan) {
    if (shader_.refusal) throw Error(*shader_.refusal);
    if (shader_.kernel) module_.resources = resources_of(*shader_.kernel);
    program.stage = shader_.stage;
    program.modes.wave_size = 64;
    program.modes.exec_form = plan.exec_form;
    walk_ = std::make_unique<Walk>(module_, shader_, source_, program, plan);
    walk_->run();
}

ir::Binder* EntryPoint::binder() { return &walk_->tables; }

void EntryPoint::lower(Builder& b) {
    if (walk_->l.has_stage_memory || shader_.copy_entry) lower_stage_memory(b, walk_->tables);
    walk_->l.attributes.lower(b, source_.host);
}

void EntryPoint::finish(Builder& b) {
    bool has_barycentrics = false;
    bool has_others = false;
    bool has_undescribed = false;
    for (uint32_t id = 0; id < b.program.insts.size(); ++id) {
        const Ref value = b.ref({id});
        if (!is(value, Op::GuestValue) || inst_of(value).uses == 0) continue;
        has_undescribed |= is(value, Guest::undescribed);
        (is(value, Guest::barycentric) || is(value, Guest::partial) ? has_barycentrics : has_others) = true;
    }
    walk_->tables.finish(b);
    if (walk_->stack) walk_->stack->trim(b.program);
    if (has_undescribed)
        b.replace_all({Op::GuestValue}, [&](Value value) -> Value {
            return is(b.ref(value), Guest::undescribed) ? walk_->tables.describe(b.ref(value)) : value;
        });
    if (has_barycentrics) refuse_computing_with_barycentrics(b, source_.host);
    if (has_others) b.replace_all({Op::GuestValue}, [&](Value value) { return lower_guest_value(b.ref(value)); });
    if (has_barycentrics) lower_barycentrics(b, source_.host);
}

}  // namespace dragoman::gcn
