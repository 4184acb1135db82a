// Walks an entry point's blocks: phis, calls and exits are done here, all else by its family.
#include <algorithm>
#include <utility>

#include "dxil/decoder/bitstream.hpp"
#include "dxil/dxil.hpp"
#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

constexpr uint32_t first_result_variable = 4;  // those below are a task shader's

constexpr Stage stage_of(ShaderKind kind) {
    constexpr Stage stages[] = {Stage::fragment,     Stage::vertex,  Stage::geometry,    Stage::tess_control,
                                Stage::tess_eval,    Stage::compute, Stage::compute,     Stage::ray_generation,
                                Stage::intersection, Stage::any_hit, Stage::closest_hit, Stage::miss,
                                Stage::callable,     Stage::mesh,    Stage::task,        Stage::compute};
    return stages[static_cast<size_t>(kind)];
}

class Walker {
public:
    explicit Walker(Lifter& lifter)
        : l_(lifter),
          b_(lifter.b),
          module_(lifter.module),
          plan_(lifter.plan),
          result_variables_(plan_.frames.size()) {}

    void run() {
        for (const ir::BlockId block : b_.program.order) {
            b_.enter(block);
            l_.enter(block);
            lift_segment(plan_.segments[block]);
            l_.signatures.flush();
        }
        positions_.resize(plan_.segments.size());
        for (const Phi& phi : phis_) complete(phi);
        b_.finish();
    }

private:
    struct Phi {
        ir::BlockId block;
        uint32_t at;
    };

    void move_to(uint32_t at) {
        b_.origin = at;
        l_.instruction = &module_.instructions[at];
        l_.operands = module_.list(l_.instruction->operands);
    }

    void lift_segment(const Segment& segment) {
        l_.shift = plan_.frames[segment.frame].shift;
        if (b_.block() == 0) begin_stage(l_);
        if (segment.role == Segment::Role::pass_through) return l_.signatures.pass_through();
        if (segment.role == Segment::Role::end) return end_stage(l_);
        if (segment.role == Segment::Role::patch_gate) return begin_patch_phase();
        if (segment.returned != none) take_result(segment.returned);
        for (uint32_t at = segment.instructions.first, end = at + segment.instructions.count; at < end; ++at) {
            const Code code = module_.instructions[at].code;
            if (code == Code::binary && module_.instructions[at].on_floats) {
                at = lift_float_binaries(l_, at, end) - 1;
                continue;
            }
            move_to(at);
            if (code <= Code::select)
                lift_arithmetic(l_);
            else if (code == Code::call)
                lift_call();
            else if (code == Code::phi)
                begin_phi(segment, at);
            else if (code <= Code::shuffle)
                lift_aggregate(l_);
            else if (code <= Code::fence)
                lift_memory(l_);
            else
                lift_exit(segment.frame);
        }
    }

    // In Direct3D the two phases are separate invocations, so static variables start afresh.
    void begin_patch_phase() {
        b_.emit(Op::Barrier, ir::Type::none, {}, ir::wait);
        b_.set_condition(b_.input(ir::Builtin::InvocationId).eq(0));
        for (uint32_t value = 0; value < plan_.module_values; ++value) l_.slot_of(value) = {};
    }

    void lift_call() {
        const Function& callee = module_.functions[l_.operands[0]];
        switch (callee.kind) {
            case Function::Kind::operation: return lift_operation();
            case Function::Kind::defined: return pass_arguments(callee);
            case Function::Kind::ignored: return;
            case Function::Kind::external:
                fail("the function {} is not in this module: link the library first",
                     printable(unmangled(module_.text(callee.name))));
        }
    }

    void lift_operation() {
        const Operation* operation = operation_of(module_, *l_.instruction);
        if (!operation) fail("this is no operation of shader models 6.0 to 6.9");
        l_.opcode = operation->opcode;
        l_.operands = l_.operands.subspan(2);
        if (operation->family >= Family::temporary) fail("{}", refusal(operation->family));
        if (l_.operands.size() != operation->operands)
            fail("{} takes {} operands", operation->name, operation->operands);
        if (!(operation->stages >> static_cast<unsigned>(l_.entry.kind) & 1))
            fail("{} is not allowed in a {} shader", operation->name,
                 stage_names[static_cast<size_t>(b_.program.stage)]);
        switch (operation->family) {
            case Family::floating: return on_numbers(lift_float);
            case Family::integer: return on_numbers(lift_integer);
            case Family::handle: return l_.bindings.lift();
            case Family::buffer: return lift_buffer(l_);
            case Family::texture: return lift_texture(l_);
            case Family::signature: return l_.signatures.lift();
            case Family::wave: return on_numbers(lift_wave);
            case Family::ray_query: return lift_ray_query(l_);
            case Family::ray_tracing: return lift_ray_tracing(l_);
            default: return lift_stage(l_);
        }
    }

    void on_numbers(void (*lift)(Lifter&)) {
        l_.result_type().kind == Type::Kind::vector ? lift_members(l_, lift) : lift(l_);
    }

    void pass_arguments(const Function& callee) {
        const Frame& frame = plan_.frames[plan_.segments[b_.program.blocks[b_.block()].successors[0]].frame];
        const uint32_t caller = l_.shift;
        for (uint32_t i = 1; i < l_.operands.size(); ++i) {
            const uint32_t parameter = callee.values.first + i - 1;
            const Slot argument = l_.get(l_.operands[i]);
            if (argument.kind <= Slot::Kind::aggregate &&
                module_.type_of(parameter).leaves != module_.type_of(l_.operands[i]).leaves)
                Lifter::mistyped();
            l_.shift = frame.shift;
            l_.slot_of(parameter) = argument;
            l_.shift = caller;
        }
    }

    // A function's result goes through variables, as it may return in several places.
    void give_result(uint32_t frame) {
        const uint32_t result = module_.instructions[plan_.frames[frame].call].result;
        if (result == none) return;
        if (l_.operands.empty()) Lifter::mistyped();
        const std::vector<Leaf> parts = l_.flatten(module_.values[result].type);
        uint32_t& first = result_variables_[frame];
        if (first == 0) first = std::exchange(next_variable_, next_variable_ + size32(parts));
        for (uint32_t i = 0; i < parts.size(); ++i)
            b_.write(first + i, l_.typed(l_.leaf(l_.operands[0], i), parts[i].type));
    }

    void take_result(uint32_t frame) {
        move_to(plan_.frames[frame].call);
        if (l_.instruction->result == none) return;
        std::vector<ir::Value> parts;
        for (const Leaf& leaf : l_.flatten(module_.values[l_.instruction->result].type))
            parts.push_back(b_.read(result_variables_[frame] + size32(parts), leaf.type));
        l_.result_type().bits != 0 ? l_.give(parts[0]) : l_.give(parts);
    }

    void lift_exit(uint32_t frame) {
        const ir::Exit exit = b_.program.blocks[b_.block()].exit;
        if (exit == ir::Exit::branch) b_.set_condition(l_.arg(0, b1));
        if (exit == ir::Exit::switch_) lift_switch();
        if (l_.instruction->code == Code::return_ && plan_.frames[frame].call != none) give_result(frame);
    }

    // The IR's selectors have 32 bits, so a wider one is replaced by its case's number.
    void lift_switch() {
        const Ref selector = l_.arg(0);
        Ref chosen = selector.type() == b64 ? b_.u32(none) : l_.widen(selector, {}, false);
        std::vector<uint64_t> seen;
        for (size_t position = 2; position < l_.operands.size(); position += 2) {
            const std::optional<uint64_t> value = l_.arg(position, selector.type()).constant();
            if (!value) corrupt("a case is no constant");
            if (selector.type() == b64) chosen = selector.eq(*value).select(seen.size(), chosen);
            b_.program.blocks[b_.block()].cases.push_back(
                static_cast<uint32_t>(selector.type() == b64 ? seen.size() : *value));
            seen.push_back(*value);
        }
        std::ranges::sort(seen);
        if (std::ranges::adjacent_find(seen) != seen.end()) corrupt("a switch has the same case twice");
        b_.set_condition(chosen);
    }

    // A pointer or handle keeps to one object, which an operand from an earlier block tells.
    void begin_phi(const Segment& segment, uint32_t at) {
        const ir::BlockId block = b_.block();
        if (segment.label == 0 || block != plan_.frames[segment.frame].entry + segment.label)
            corrupt("a phi is not at the start of a block that is branched to");
        phis_.push_back({block, at});
        const Type& type = l_.result_type();
        if (type.bits != 0) return l_.give(b_.phi(l_.scalar_type(type), block));
        for (size_t position = 0; position < l_.operands.size(); position += 2) {
            const uint32_t operand = l_.operands[position];
            const Value::Kind kind = module_.values[operand].kind;
            Slot slot =
                kind == Value::Kind::global || kind == Value::Kind::expression ? l_.get(operand) : l_.slot_of(operand);
            if (slot.kind < Slot::Kind::pointer) continue;
            slot.value = b_.phi(b32, block);
            return l_.give(slot);
        }
        std::vector<ir::Value> parts;
        for (const Leaf& leaf : l_.flatten(module_.values[l_.instruction->result].type))
            parts.push_back(b_.phi(leaf.type, block));
        l_.give(parts);
    }

    void complete(const Phi& phi) {
        const Frame& frame = plan_.frames[plan_.segments[phi.block].frame];
        l_.shift = frame.shift;
        move_to(phi.at);
        const Slot result = l_.slot_of(l_.instruction->result);
        for (uint32_t position = 1; position < l_.operands.size(); position += 2)
            positions_[frame.entry + l_.operands[position]] = position;
        const auto& sources = b_.program.blocks[phi.block].predecessors;
        for (size_t source = 0; source < sources.size(); ++source) {
            const uint32_t label = plan_.segments[sources[source]].label;
            const uint32_t position = positions_[frame.entry + label];
            if (position == 0 || position >= l_.operands.size() || l_.operands[position] != label)
                corrupt("a phi lacks a value for a predecessor");
            l_.enter(sources[source]);
            const uint32_t operand = l_.operands[position - 1];
            const auto set = [&](ir::Value target, Ref value) {
                b_.program.operands(b_.program[target])[source] = l_.typed(value, b_.program[target].type);
            };
            if (result.kind == Slot::Kind::scalar) {
                set(result.value, l_.scalar(operand));
            } else if (result.kind == Slot::Kind::aggregate) {
                for (uint32_t i = 0; i < l_.result_type().leaves; ++i) {
                    const Ref part = l_.leaf(operand, i);
                    set(l_.leaves[result.object + i], part);
                }
            } else if (!l_.given(position - 1)) {
                set(result.value, b_.u32(0));
            } else {
                const Slot& slot = l_.get(operand, result.kind);
                if (slot.object != result.object) Lifter::mixes_objects();
                set(result.value, l_.use(slot.value));
            }
        }
    }

    Lifter& l_;
    ir::Builder& b_;
    const Module& module_;
    const Plan& plan_;
    PodVector<Phi> phis_;
    std::vector<uint32_t> positions_;         // by block: where the phi at hand names it
    std::vector<uint32_t> result_variables_;  // by frame
    uint32_t next_variable_ = first_result_variable;
};

// DXIL is in SSA already and declares its resources, so nothing is left for later.
class EntryPointLifter final : public ir::FrontEnd {
public:
    EntryPointLifter(const Shader& shader, const EntryPoint& entry) : shader_(shader), entry_(entry) {}

    void lift(ir::Program& program, const ir::Plan&) override {
        if (entry_.refusal) throw Error(*entry_.refusal);
        if (entry_.kind == ShaderKind::node) fail("{}", refusal(Family::work_graph));
        program.stage = stage_of(entry_.kind);
        const Plan plan(shader_.module, entry_, program);
        program.insts.reserve(plan.slots + plan.slots / 4);
        program.expect(plan.slots / 3);  // floats are not numbered
        ir::Builder b(program);
        Lifter lifter(shader_, entry_, plan, b);
        try {
            Walker(lifter).run();
        } catch (Error& error) {
            if (lifter.instruction) error.offset = b.origin;
            throw;
        }
        lifter.bindings.finish();
        semantics_ = lifter.signatures.semantics();
    }

    void reflect(Reflection& reflection) override {
        reflection.direct3d.semantics = std::move(semantics_);
        if (shader_.settings.root) reflection.direct3d.root_layouts.push_back(*shader_.settings.root);
        if (shader_.local_root) reflection.direct3d.root_layouts.push_back(*shader_.local_root);
    }

private:
    const Shader& shader_;
    const EntryPoint& entry_;
    std::vector<Semantic> semantics_;
};

void lift_export(Shader shader, const Export& wanted, const ir::EntryPointSink& sink) {
    const std::vector<EntryPoint>& entries = shader.program.entry_points;
    const auto entry = std::ranges::find(entries, wanted.name, &EntryPoint::name);
    if (entry == entries.end())
        fail("the state exports \"{}\", which is none of the module's shaders", printable(wanted.name));
    if (std::ranges::count(entries, wanted.name, &EntryPoint::name) > 1)
        fail("two entry points are named {}", printable(wanted.name));
    const std::optional<RootLayout>& local_root = wanted.local_root ? wanted.local_root : shader.settings.local_root;
    if (local_root && stage_of(entry->kind) >= Stage::ray_generation) shader.local_root = &*local_root;
    EntryPointLifter lifter(shader, *entry);
    sink(wanted.new_name, lifter);
}

}  // namespace

void lift(const Source& source, const ir::EntryPointSink& sink) {
    const Container container = read_container(source.code);
    const Module module = read_module(container.bitcode);
    const Program program = read_program(module, container.kind);
    // Where the buffer has its name, only the entry points that use it are refused.
    if (!module.vendor.empty() && std::ranges::none_of(program.ranges, is_for_intrinsics))
        refuse_intrinsics_of(module.vendor);
    const Settings settings(source);
    const Shader shader{container, module, program, settings, source.host};
    const Stage stage = stage_of(container.kind);
    if (source.stage && container.kind != ShaderKind::library && *source.stage != stage)
        fail("the state's stage is {}, but the code is a {} shader", stage_names[static_cast<size_t>(*source.stage)],
             stage_names[static_cast<size_t>(stage)]);

    if (settings.exports)
        for (const Export& wanted : *settings.exports) lift_export(shader, wanted, sink);
    else
        for (const EntryPoint& entry : program.entry_points) lift_export(shader, {entry.name, entry.name}, sink);
}

}  // namespace dragoman::dxil
