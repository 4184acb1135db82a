// Chooses the cheapest form of the guest's wave that is exact on the host. docs/reference/waves.md has the reasons.
#include <algorithm>

#include "passes/passes.hpp"
#include "waves/lockstep.hpp"
#include "waves/patterns.hpp"
#include "waves/waves.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;
using Form = Waves::Form;

class WaveFitter {
public:
    WaveFitter(Builder& builder, const Host& target)
        : b(builder), program(builder.program), modes(program.modes), host(target), lanes(modes.wave_size) {}

    void run() {
        if (modes.is_one_wave && lanes == 0) order_small_group();
        const bool is_workgroup = program.stage == Stage::compute && lanes != 0;
        const OpSummary& summary = program.summary();
        if (summary.has(Op::LaneId) || summary.has(Op::HasThread) || summary.has<Effect::lanes>() ||
            (lacks_quads() && (summary.has(Op::QuadSwap) || summary.has(Op::QuadBroadcast))) ||
            (is_workgroup && (summary.has(Op::Atomic) || summary.has(Op::ImageAtomic))))
            survey();
        modes.waves.lanes = lanes;
        is_workgroup ? fit_workgroup() : fit_loose_waves();
        if (modes.waves.form == Form::none) modes.waves = {};
        if (lanes == 0) fit_lane_count();
        if (moves_in_quads && lacks_quads() && program.stage != Stage::fragment) waves::quads_by_shuffles(b);
    }

private:
    bool has_subgroups() const { return host.subgroup_stages >> static_cast<unsigned>(program.stage) & 1; }
    bool lacks_quads() const { return !has_subgroups() || !host.has(Feature::VK_SUBGROUP_FEATURE_QUAD_BIT); }

    // Barriers for the whole group do, if all its threads come to them. Otherwise it has to run as one wave here too.
    void order_small_group() {
        constexpr uint32_t smallest_guest_wave = 32;
        eliminate_dead_code(program);
        modes.wave_size = smallest_guest_wave;
        waves::Lockstep lockstep(program);
        lockstep.allow_simulation();
        if (!lockstep.order_workgroup()) {
            // Code that asks for the size of its waves does not count on one.
            if (host.min_subgroup_size >= thread_count(modes) || counts_lanes())
                lockstep.order_waves();
            else
                lanes = smallest_guest_wave;
        }
        modes.wave_size = lanes;
    }

    bool counts_lanes() const {
        return std::ranges::count(program.varyings, Builtin::SubgroupSize, &Varying::builtin) != 0;
    }

    // A driver that has several sizes may report its usual one and run a smaller: ANV says 32 and runs 16. In a
    // workgroup that shows, since code divides its threads by the count to get its waves.
    void fit_lane_count() {
        if (host.min_subgroup_size == host.max_subgroup_size || !counts_lanes()) return;
        if (program.stage == Stage::compute && host.has(Feature::subgroupSizeControl))
            require(Form::subgroup, host.subgroup_size);
        else if (program.stage >= Stage::compute && program.stage <= Stage::mesh)
            waves::measure_subgroup(b);
    }

    void survey() {
        eliminate_dead_code(program);
        for (const BlockId id : program.order)
            for (const Value value : program.each(program.blocks[id].body)) {
                const Inst& inst = program[value];
                if (inst.effect() == Effect::lanes) crossings.push_back(value);
                numbers_lanes |= inst.op == Op::LaneId;
                has_idle_lanes |= inst.op == Op::HasThread;
                has_quads |= inst.effect() == Effect::derivative;
                moves_in_quads |= inst.op == Op::QuadSwap || inst.op == Op::QuadBroadcast;
            }
    }

    // Of the lanes below `readers`, how many a shuffle is known to keep within their stretch of `size` lanes.
    std::optional<uint32_t> near_reads(Value value, uint32_t size, uint32_t readers) const {
        if (!program.is(value, Op::Shuffle)) return {};
        const std::vector<uint32_t> sources = waves::source_lanes(program, program.operand(value, 1), lanes);
        if (sources.empty()) return {};
        uint32_t count = 0;
        for (uint32_t lane = 0; lane < readers; ++lane) count += (sources[lane] ^ lane) < size;
        return count;
    }

    // Outside a workgroup nothing says which invocations share a wave, or that it is full.
    void fit_loose_waves() {
        const bool has_only_derivatives = program.stage == Stage::fragment && !has_subgroups();
        if (crossings.empty() && !numbers_lanes && !has_idle_lanes && !(moves_in_quads && has_only_derivatives)) return;
        const auto is_shuffle = [&](Value value) { return program.is(value, Op::Shuffle); };
        Form form = Form::subgroup;
        if (modes.runs_idle_lanes()) {
            emulate(has_quads ? 4 : 1);
            has_quads ? waves::use_quad(b) : waves::use_invocation(b);
            form = Form::emulated;
        } else if (has_only_derivatives && (has_quads || numbers_lanes || std::ranges::any_of(crossings, is_shuffle))) {
            make_quad_the_wave();
            form = Form::partial;
        } else if (!has_subgroups()) {
            waves::use_invocation(b);
            form = Form::partial;
        } else if (lanes != 0 && host.max_subgroup_size > lanes) {
            waves::split_subgroup(b, host.max_subgroup_size);
            form = Form::split;
        } else {
            if (host.subgroup_size < lanes) refuse_blind_reads(host.subgroup_size);
            waves::use_subgroup(b);
            form = host.subgroup_size < lanes ? Form::partial : form;
        }
        modes.waves.form = crossings.empty() && !modes.runs_idle_lanes() ? Form::none : form;
        if (has_only_derivatives) waves::quads_by_derivatives(b);
    }

    // A pixel's quad is always in its wave, and derivatives reach that far. They need all four lanes to be there, so
    // branches become masks.
    void make_quad_the_wave() {
        if (lanes != 0) refuse_blind_reads(4);
        if (!crossings.empty() || moves_in_quads) {
            modes.waves.lanes = 4;
            emulate(4);
            modes.waves.lanes = lanes;
        }
        waves::use_quad(b);
    }

    // Code that takes no ballot cannot know that the lanes which it reads are missing.
    void refuse_blind_reads(uint32_t size) const {
        if (std::ranges::any_of(crossings, [&](Value value) { return program.is(value, Op::Ballot); })) return;
        for (const Value value : crossings)
            if (near_reads(value, size, size) == 0)
                fail_at(program[value].origin,
                        "this needs a full wave of {} lanes, which only a compute shader gets on subgroups of {}",
                        lanes, size);
    }

    void fit_workgroup() {
        const uint32_t size = host.subgroup_size_near(lanes);
        const uint32_t threads = thread_count(modes);
        const uint32_t busy = threads != 0 && !has_idle_lanes ? std::min(threads, lanes) : lanes;
        waves::Lockstep lockstep(program);
        if (size >= busy) {
            if (!lockstep.order_waves() && crossings.empty()) return in_stretches(Form::none, size);
            arrange(size > lanes ? Form::split : Form::subgroup, size);
            if (!crossings.empty() || numbers_lanes)
                size > lanes ? waves::split_subgroup(b, size) : waves::use_subgroup(b);
            return;
        }
        lockstep.allow_simulation();
        const auto is_near = [&](Value value) { return near_reads(value, size, lanes) == lanes; };
        if (std::ranges::all_of(crossings, is_near))
            if (const std::optional<bool> waits = lockstep.order_workgroup())
                return in_stretches(*waits || !crossings.empty() ? Form::spread : Form::none, size);
        lockstep.order_waves();
        modes.row = {lanes, size};
        require(Form::emulated, size);
        waves::lay_out(b, true);
        emulate(size);
        waves::use_subgroup(b);
    }

    // No lane looks past its subgroup, so a wave is any run of threads.
    void in_stretches(Form form, uint32_t size) {
        if (!crossings.empty() || has_idle_lanes) arrange(form, size);
        modes.waves.form = form;
        if (!crossings.empty() || numbers_lanes) waves::use_stretches(b, size);
    }

    // With an invocation for each lane.
    void arrange(Form form, uint32_t size) {
        if (has_idle_lanes)
            modes.row = {lanes, lanes};
        else if (thread_count(modes) != modes.workgroup_size[0])
            modes.row = {1, 1};
        require(form, size);
        if (modes.row.threads != 0) waves::lay_out(b, false);
    }

    void require(Form form, uint32_t size) {
        const uint32_t row = modes.row.invocations_for(thread_count(modes));
        const bool is_whole = (row != 0 ? row : modes.row.invocations) % size == 0 && (row | modes.row.threads) != 0;
        modes.waves = {form, lanes, size, is_whole && host.has(Feature::computeFullSubgroups)};
    }

    void emulate(uint32_t width) {
        const auto tidy = [&] {
            simplify(b);
            eliminate_dead_code(program);
        };
        tidy();
        if (waves::Divergence(program, waves::Divergence::Among::wave).splits_lanes()) {
            waves::mask_flow(program);
            program.is_dirty = true;
            tidy();
        }
        waves::widen(program, width);
        tidy();
    }

    Builder& b;
    Program& program;
    Modes& modes;
    const Host& host;
    uint32_t lanes;
    std::vector<Value> crossings;
    bool numbers_lanes = false;
    bool has_idle_lanes = false;
    bool has_quads = false;
    bool moves_in_quads = false;
};

}  // namespace

void fit_lanes(Builder& b, const Host& host) { WaveFitter(b, host).run(); }

}  // namespace dragoman::passes
