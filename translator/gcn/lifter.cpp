// The walk over the blocks, and the registers at their joins.
#include "gcn/lifter.hpp"

#include <algorithm>

namespace dragoman::gcn {
namespace {

constexpr uint32_t most_corrections = 6;
constexpr uint64_t most_work = uint64_t{1} << 22;

Value at(const std::vector<Value>& state, uint32_t slot) { return slot < state.size() ? state[slot] : Value{}; }

bool is_boolean(uint32_t slot) { return slot == slot::scc || slot == slot::vskip || slot == slot::alive; }

// The wave has one value of these.
bool is_scalar(uint32_t slot) { return slot < slot::alive; }

}  // namespace

Lifter::Lifter(Module& opened, const Shader& lifted, const Source& given, Plan& learned, Flow& graph,
               ir::Program& target)
    : module(opened), shader(lifted), source(given), plan(learned), flow(graph), program(target), b(target) {}

bool Lifter::wants_exact_floats() const {
    return source.host.exact_floats == ExactFloats::always ||
           (source.host.exact_floats == ExactFloats::kernels && shader.kernel);
}

bool Lifter::run() try {
    plan.work += flow.code.size() + 64;
    if (plan.work > most_work)
        fail("finding the shader's indirect targets takes more than the limit of {} steps", most_work);
    flow.find_loops(program);
    blocks_.resize(program.blocks.size());
    b.origin = shader.entry;
    b.enter(0);
    state_.resize(slot::v0 + flow.vgprs);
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
    for (const Flow::Loop& loop : flow.loops) close_loop(loop.header);
    finish_aspects();
    for (const auto& [key, value] : constants_)
        if (const uint32_t resource = std::get<0>(key); resource < is_written_.size() && is_written_[resource])
            is_wrong_ = plan.rereads_constants = true;
    if (is_wrong_) {
        if (++plan.corrections >= most_corrections * (plan.whole_waves ? 2 : 1)) plan.loops = Plan::Loops::given_up;
        return false;
    }
    check_origins();
    return lower();
} catch (const Again&) {
    return false;
}

void Lifter::lift_instruction() {
    const Row& row = in->row();
    if (row.encoding >= Encoding::vop2) {
        const std::array now{state_[operand::exec], state_[operand::exec + 1], state_[slot::vskip]};
        if (now != guard_of_) {
            b.set_guard(ir::yes);
            guard_ = own_bit(read_pair(operand::exec)) & ~get(slot::vskip);
            guard_of_ = now;
        }
        b.set_guard(guard_);
    } else {
        b.set_guard(ir::yes);
    }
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
        case Family::real: return lift_real(*this);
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

bool Lifter::is_taken(BlockId from, BlockId to) const {
    const ir::Block& block = program.blocks[from];
    return blocks_[from].is_live && (block.exit != ir::Exit::jump || block.successors[0] == to);
}

bool Lifter::may_assume(BlockId header, uint32_t slot, uint32_t which) const {
    return plan.changing.empty() ||
           !plan.changing.contains({flow.site(header, flow.blocks[header].offset), slot, which});
}

void Lifter::disprove(BlockId header, uint32_t slot, uint32_t which) {
    plan.changing.emplace(flow.site(header, flow.blocks[header].offset), slot, which);
    is_wrong_ = true;
}

// False if no way leads here.
bool Lifter::enter(BlockId block) {
    auto& sources = program.blocks[block].predecessors;
    const bool was_join = sources.size() > 1;
    const auto is_forward = [&](BlockId from) { return !is_back_edge(from, block); };
    std::erase_if(sources, [&](BlockId from) { return is_forward(from) && !is_taken(from, block); });
    const auto first = std::ranges::find_if(sources, is_forward);
    if (first == sources.end()) return false;
    const BlockId from = *first;
    b.enter(block);
    guard_of_ = {};

    const bool watches = shader.stage == Stage::compute && !plan.whole_waves;
    const bool diverged = watches && find_region(block);
    if (sources.size() > 1) {
        state_ = blocks_[from].exit;
        merge(block, diverged);
    } else if (blocks_[from].readers == 1) {
        state_ = std::move(blocks_[from].exit);
    } else {
        state_ = blocks_[from].exit;
    }
    // What the builder knew in the one way here, it does not know in a block that it takes for a join.
    for (uint32_t slot = 0; was_join && sources.size() == 1 && slot < slot::scc; ++slot) {
        const Value word = state_[slot];
        if (!is(word, Guest::half)) continue;
        if (const Value known = b.known(arg(word, 0), from, block); known != arg(word, 0))
            state_[slot] = guest(Guest::half, Type::b32, {known, arg(word, 1)}, detail(word));
    }
    for (const BlockId other : sources) {
        if (!is_forward(other)) continue;
        if (watches && !flow.blocks[block].is_header) mark_lane_values(other, block);
        if (--blocks_[other].readers == 0) blocks_[other].exit = std::vector<Value>();
    }
    if (flow.blocks[block].is_header) blocks_[block].entry = state_;
    return true;
}

// Whether lanes come together here that a real wave would have taken along both ways.
bool Lifter::find_region(BlockId block) {
    std::optional<uint32_t> region;
    bool differ = false;
    for (const BlockId from : program.blocks[block].predecessors) {
        if (is_back_edge(from, block)) continue;
        const bool is_second = program.blocks[from].successors[0] != block;
        const uint32_t own = blocks_[from].splits ? 2 * from + is_second : blocks_[from].region;
        differ |= region && region != own;
        region = own;
    }
    BlockId above = program.dominators.parent(block);
    bool rejoins = differ;
    for (uint32_t loop = flow.blocks[above].loop; loop != flow::nowhere && !flow.contains(loop, block);
         loop = flow.loops[loop].parent) {
        above = flow.loops[loop].header;
        rejoins |= flow.loops[loop].exits == 1;
    }
    blocks_[block].region = rejoins ? blocks_[above].region : *region;
    return differ;
}

// Where lanes leave a loop one by one, each takes along what the loop had written by then.
void Lifter::mark_lane_values(BlockId from, BlockId block) {
    uint32_t left = flow::nowhere;
    for (uint32_t loop = flow.blocks[from].loop; loop != flow::nowhere && !flow.contains(loop, block);
         loop = flow.loops[loop].parent)
        left = loop;
    if (left == flow::nowhere) return;
    if (!blocks_[from].splits && blocks_[from].region == blocks_[flow.loops[left].header].region) return;
    for (uint32_t slot = 0; slot < state_.size(); ++slot) {
        const Value value = state_[slot];
        if (!value || program.is(value, Op::Const) || !flow.contains(left, program[value].block)) continue;
        if (is_scalar(slot) ? use_of(value) == Use::mask : !is_uniform(value)) continue;
        state_[slot] = guest(is_scalar(slot) ? Guest::wave_value : Guest::lane_value, program[value].type, {value});
    }
}

Value Lifter::make_phi(BlockId block, uint32_t slot) {
    const Type type = is_boolean(slot) ? Type::b1 : Type::b32;
    const Value phi = b.phi(type, block);
    const auto& sources = program.blocks[block].predecessors;
    Use use = Use::either;
    for (size_t edge = 0; edge < sources.size(); ++edge) {
        Value value = is_back_edge(sources[edge], block) ? Value{} : at(blocks_[sources[edge]].exit, slot);
        if (!value) value = b.undef(type);
        if (is_scalar(slot)) {
            use = std::max(use, use_of(value));
        } else if (is_merged(value) && !flow.parks_lanes) {
            b.move_to(sources[edge]);
            value = narrow(value, ir::yes, block);
            b.move_to(block);
        }
        program.operands(program[phi])[edge] = value;
    }
    note(phi) = {.slot = static_cast<uint16_t>(slot), .use = use, .uniform = is_scalar(slot)};
    return phi;
}

void Lifter::merge(BlockId block, bool diverged) {
    const auto& sources = program.blocks[block].predecessors;
    std::vector<uint8_t> differs(slot::spills + plan.spill_slots.size());
    for (const BlockId from : sources) {
        if (is_back_edge(from, block)) continue;
        const std::vector<Value>& other = blocks_[from].exit;
        state_.resize(std::max(state_.size(), other.size()));
        for (size_t slot = 0; slot < other.size(); ++slot) differs[slot] |= other[slot] != state_[slot];
        for (size_t slot = other.size(); slot < state_.size(); ++slot) differs[slot] |= state_[slot] != Value{};
    }
    if (flow.blocks[block].is_header) {
        const auto& written = flow.loops[flow.blocks[block].loop].written;
        const bool has_given_up = plan.loops == Plan::Loops::given_up;
        // Callees restore the SGPRs that they write.
        const bool guesses = has_given_up || (plan.loops == Plan::Loops::guessed && !flow.has_calls);
        plan.has_guessed_loops |= guesses;
        for (uint32_t slot = guesses ? 0 : slot::v0; slot < std::min(size32(state_), slot::spills); ++slot)
            differs[slot] |= written[slot];
        const Site site = flow.site(block, flow.blocks[block].offset);
        for (auto it = plan.changing.lower_bound({site, 0, 0}); it != plan.changing.end() && std::get<0>(*it) == site;
             ++it) {
            const uint32_t slot = std::get<1>(*it);
            if (std::get<2>(*it) != aspect::bits) continue;
            state_.resize(std::max<size_t>(state_.size(), slot + 1));
            differs.resize(std::max(differs.size(), state_.size()));
            differs[slot] = 1;
        }
    }
    for (uint32_t slot = 0; slot < state_.size(); ++slot) {
        if (!differs[slot]) continue;
        Value phi = make_phi(block, slot);
        if (diverged && is_scalar(slot) && note(phi).use != Use::mask) {
            const auto is_defined = [&](Value value) { return !program.is(value, Op::Undef); };
            if (std::ranges::count_if(program.operands(program[phi]), is_defined) > 1)
                phi = guest(Guest::wave_value, program[phi].type, {phi});
        }
        state_[slot] = phi;
    }
}

void Lifter::close_loop(BlockId header) {
    const auto& sources = program.blocks[header].predecessors;
    for (size_t edge = 0; edge < sources.size() && blocks_[header].is_live; ++edge) {
        if (!is_back_edge(sources[edge], header) || !is_taken(sources[edge], header)) continue;
        const std::vector<Value>& entry = blocks_[header].entry;
        const std::vector<Value>& exit = blocks_[sources[edge]].exit;
        for (uint32_t slot = 0; slot < exit.size(); ++slot) {
            const Value before = at(entry, slot);
            Value phi = before;
            if (is(phi, Guest::wave_value)) phi = arg(phi, 0);
            if (program.is(phi, Op::Phi) && program[phi].block == header) {
                if (exit[slot]) program.operands(program[phi])[edge] = exit[slot];
            } else if (exit[slot] != before) {
                disprove(header, slot, aspect::bits);
            }
        }
    }
}

Value Lifter::branch_condition(BlockId block) {
    const Name name = in->name;
    if (name == Name::s_cbranch_i_fork || name == Name::s_cbranch_g_fork) {
        if (plan.whole_waves) refuse("a fork is not supported in a shader whose lanes look at each other");
        // With no lane on, the jump is taken.
        const Ref taken = own_bit(src_pair(0)) | ~exec().mine;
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
    if (made.exit == ir::Exit::choose) {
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
