// The walk over the blocks, and their branches.
#include "gcn/lifter.hpp"

#include <algorithm>

namespace dragoman::gcn {
namespace {

constexpr uint32_t most_corrections = 6;
constexpr uint64_t most_work = uint64_t{1} << 22;

}  // namespace

Lifter::Lifter(Module& opened, const Shader& lifted, const Source& given, Plan& learned, Flow& graph,
               ir::Program& target)
    : module(opened), shader(lifted), source(given), plan(learned), flow(graph), program(target), b(target) {}

bool Lifter::run() try {
    plan.work += flow.code.size() + 64;
    if (plan.work > most_work)
        fail("finding the shader's indirect targets takes more than the limit of {} steps", most_work);
    flow.find_loops(program);
    blocks_.resize(program.blocks.size());
    b.origin = shader.entry;
    b.enter(0);
    constexpr uint32_t widest_result = 5;
    state_.resize(slot::v0 + std::min(flow.vgprs + widest_result - 1, 256U));
    notes_.reserve(program.insts.capacity());
    start_wave(*this);
    leave(0);
    for (const BlockId block : std::span(program.order).subspan(1)) {
        b.origin = flow.blocks[block].offset;
        if (!enter(block)) continue;
        for (uint32_t index = flow.blocks[block].first; index < flow.blocks[block].end; ++index) {
            in = &flow.code[index];
            b.origin = in->offset;
            lift_instruction();
        }
        leave(block);
    }
    close_loops();
    finish_aspects();
    if (writes_constants()) is_wrong_ = plan.rereads_constants = true;
    if (is_wrong_) {
        if (++plan.corrections >= most_corrections * (plan.whole_waves ? 2 : 1)) plan.loops = Plan::Loops::given_up;
        return false;
    }
    check_origins();
    return lower();
} catch (const Again&) {
    return false;
}

[[gnu::always_inline]] inline void Lifter::lift_instruction() {
    const OpcodeInfo& row = in->row();
    if (row.encoding >= Encoding::vop2) {
        const std::array now{state_[operand::exec], state_[operand::exec + 1], state_[slot::vskip]};
        if (now[0] != guard_of_[0] || now[1] != guard_of_[1] || now[2] != guard_of_[2]) {
            b.set_guard(ir::yes);
            const Ref mine = own_bit(read_pair(operand::exec));
            guard_ = now[2] == ir::no ? mine : mine & ~get(slot::vskip);
            guard_of_ = now;
            wakes_idle_lanes_ = may_run_idle_lanes(*this);
            if (wakes_idle_lanes_ && plan.whole_waves) need_idle_lanes(*this);
        }
        b.set_guard(guard_);
    } else {
        b.set_guard(ir::yes);
    }
    if (state_[slot::mode] != mode_.of) note_mode();
    is_plain_ = row.has_only_words && !in->is_modified() && !mode_.flushes_one_side;
    switch (row.family) {
        case Family::scalar: return lift_scalar(*this);
        case Family::scalar_compare: return lift_scalar_compare(*this);
        case Family::mask: return lift_mask(*this);
        case Family::flow: return lift_flow(*this);
        case Family::system: return lift_system(*this);
        case Family::scalar_load: return lift_scalar_load(*this);
        case Family::hint: return;
        case Family::relative: return lift_relative(*this);
        case Family::lanes: return lift_lanes(*this);
        case Family::integer: return lift_integer(*this);
        case Family::floating: return lift_float(*this);
        case Family::convert: return lift_convert(*this);
        case Family::division: return lift_division(*this);
        case Family::cube: return lift_cube(*this);
        case Family::compare: return lift_compare(*this);
        case Family::interpolate: return lift_interpolate(*this);
        case Family::export_: return lift_export(*this);
        case Family::lds:
        case Family::lds_pair:
        case Family::lds_pair64: return lift_lds(*this);
        case Family::buffer:
        case Family::formatted: return lift_buffer(*this);
        case Family::flat: return lift_flat(*this);
        case Family::image: return lift_image(*this);
        case Family::sample: return lift_sample(*this);
        case Family::refused:
            refuse("{} not supported", row.action == Action::gds     ? "the global data share (GDS) is"
                                       : row.action == Action::traps ? "traps and halts are"
                                                                     : "messages, which geometry shaders send, are");
    }
}

Value Lifter::branch_condition(BlockId block) {
    const Name name = in->name;
    if (name == Name::s_cbranch_i_fork || name == Name::s_cbranch_g_fork) {
        if (plan.whole_waves) refuse("a fork is not supported in a shader whose lanes look at each other");
        // With no lane on, the jump is taken.
        const Ref taken = own_bit(src_pair(0)).with(Op::Or, ~exec().mine);
        blocks_[block].splits = !is_uniform(taken);
        return taken;
    }
    const bool on_exec = name >= Name::s_cbranch_execz;
    Ref truth = name <= Name::s_cbranch_scc1 ? scc() : any(read_pair(on_exec ? operand::exec : operand::vcc));
    if (is(truth, Guest::vote) && !plan.whole_waves) {
        const Ref mine = b.ref(b.known(arg(truth, 0)));
        const Ref running = exec().mine;
        // In a compute shader the wave is a given. A lane may still go its own way where the branch only skips what no
        // lane runs, or asks after the lanes that are waiting; anything else is a vote.
        if (shader.stage != Stage::compute || mine == running || (mine & running) == ir::no) {
            truth = flow.blocks[block].steers_quads ? quad_any(mine) : mine;
            blocks_[block].splits = !truth.constant();
        }
    }
    const bool if_zero = name == Name::s_cbranch_scc0 || name == Name::s_cbranch_vccz || name == Name::s_cbranch_execz;
    return b.known(if_zero ? ~truth : truth);
}

void Lifter::leave(BlockId block) {
    b.set_guard(ir::yes);
    ir::Block& made = program.blocks[block];
    const std::vector<uint32_t>& targets = flow.blocks[block].targets;
    if (jump_target) jumps_.push_back({block, jump_target});
    if (made.exit == ir::Exit::switch_) {
        // The first successor is the default: a fork's next instruction, or else the first target.
        const bool is_fork = in->name == Name::s_cbranch_g_fork;
        made.cases.assign(targets.begin() + (is_fork ? 0 : 1), targets.end());
        b.set_condition(is_fork ? b.select(branch_condition(block), jump_target, b.u32(1)) : jump_target);
    } else if (made.exit == ir::Exit::branch) {
        const Value condition = branch_condition(block);
        // In a cycle with two entries, a block without a way in may yet get one from a later block.
        if (program.is(condition, Op::Const) && !flow.is_irreducible) {
            made.successors = {made.successors[condition == ir::yes ? 0 : 1]};
            made.exit = ir::Exit::jump;
        } else {
            b.set_condition(condition);
        }
    }
    jump_target = {};
    BlockState& state = blocks_[block];
    state.is_live = true;
    state.readers = size32(made.successors);  // a loop's header reads last, and does not count down
    if (state.readers) state.exit = std::move(state_);
}

}  // namespace dragoman::gcn
