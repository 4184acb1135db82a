#include "maxwell/lift/entry_point.hpp"

#include "maxwell/decoder/flow.hpp"
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {

namespace {

template <class Structure, Support support>
void lift_as(Lifter& l, const Instruction& instruction) {
    if constexpr (support == Support::translated) lift(l, fields_of<Structure>(instruction));
    if constexpr (support == Support::refused) l.refuse("{}", instruction.info().why);
}

// By Opcode.
constexpr std::array handlers{
    lift_as<void, Support::refused>,
#define ROW(name, encodings, support, ...) lift_as<op::name, Support::support>,
#include "maxwell/decoder/instructions.inc"
};

}  // namespace

// One lifting: the walk over the blocks, and what it leaves for the steps after it.
class EntryPoint::Walk {
public:
    Walk(const Shader& shader, Slots& slots, const Host& host, ir::Program& program, const ir::Plan& given)
        : descriptors(shader, slots, host),
          banks(shader, slots, descriptors, host),
          checks_stack(shader.cubin && !shader.has_stated_stack),
          plan(given),
          graph(find_flow(shader, plan, program)),
          b(program),
          l(b, banks, descriptors, shader, host) {}

    void run() {
        b.variables.force = [this](uint32_t lazy, uint32_t) { return l.products.make(lazy); };
        if (b.program.optimises && b.program.has_loops()) b.variables.forecast(forecast_writes(graph));
        for (const ir::BlockId id : b.program.order)
            if (b.enter_if_reached(id)) lift_block(id);
        b.finish();
    }

    Descriptors descriptors;
    Banks banks;

private:
    // R1 is the stack pointer, from when the code loads it. The file's size for the stack counts only the constants
    // that are taken off it.
    void check_stack_pointer(const Instruction& instruction) {
        constexpr uint32_t stack_pointer = 1;
        const auto covers = [](Run run) { return stack_pointer - run.first < run.count; };
        if (std::ranges::none_of(instruction.written, covers)) return;
        const Value rest = ir::split_offset(b.program, l.get(stack_pointer)).rest;
        if (!rest) return;
        const ir::Inst& base = b.program[rest];
        has_stack_pointer |=
            base.op == Op::TableWord && base.imm == 0 && b.program.constant(base.args[0]) == first_stack_pointer;
        if (has_stack_pointer && (base.op == Op::IAdd || base.op == Op::ISub))
            l.refuse("the kernel allocates on its stack at run time: the state needs \"local_size\"");
    }

    void lift_block(ir::BlockId id) {
        const FlowBlock& block = graph.blocks[id];
        if (id == 0) l.outputs.start();
        const std::span<const Instruction> code = graph.code_of(block);
        for (const Instruction& instruction : code) {
            b.origin = instruction.offset;
            b.set_guard(l.get(instruction.predicate()));
            if (b.guard() != ir::no) handlers[static_cast<size_t>(instruction.opcode)](l, instruction);
            if (checks_stack && b.guard() != ir::no) check_stack_pointer(instruction);
            b.set_guard(ir::yes);
        }
        if (block.end == FlowBlock::End::exit) l.outputs.finish();
        if (block.end == FlowBlock::End::indirect) lift_indirect(code.back(), block.stack);
        if (block.end != FlowBlock::End::conditional) return;
        const Control control = control_of(code.back());
        const Ref guard = l.get(code.back().predicate());
        const Ref taken = guard & l.test_flags(control.test);
        b.branch_on(control.is_uniform ? b(Op::All, {taken}) : taken);
    }

    void lift_indirect(const Instruction& branch, uint64_t stack) {
        const Target given = control_of(branch).target;
        const Ref sum = l.sum_of(given.place.address);
        const Ref target = (given.is_in_bank ? banks.read(b, given.place.bank, sum) : sum) +
                           (given.is_absolute ? 0 : branch.offset + 8);
        banks.note_branch(b.program, target);
        ir::IndirectBranch known{{stack, branch.offset}};
        if (const auto found = plan.targets.find(known.site); found != plan.targets.end()) {
            known.targets.assign(found->second.begin(), found->second.end());
            // The first target needs no case.
            b.program.blocks[b.block()].cases.assign(known.targets.begin() + 1, known.targets.end());
            b.set_condition(target);
        }
        b.emit(Op::IndirectTarget, Type::none, {target}, size32(b.program.indirect_branches));
        b.program.indirect_branches.push_back(std::move(known));
    }

    bool checks_stack;
    bool has_stack_pointer = false;
    const ir::Plan& plan;
    Flow graph;
    Builder b;

public:
    Lifter l;
};

EntryPoint::EntryPoint(Shader& shader, const Source& source)
    : shader_(shader), host_(source.host), slots_(shader, source.state, source.host) {}

EntryPoint::~EntryPoint() = default;

void EntryPoint::lift(ir::Program& program, const ir::Plan& plan) {
    if (shader_.refusal) throw Error(*shader_.refusal);
    program.stage = shader_.stage;
    program.modes = shader_.modes;
    if (program.modes.per_sample) program.builtin(ir::Builtin::SampleId);
    walk_ = std::make_unique<Walk>(shader_, slots_, host_, program, plan);
    walk_->run();
}

ir::Binder* EntryPoint::binder() { return &walk_->banks; }

void EntryPoint::lower(Builder& b) {
    Lifter& l = walk_->l;
    if (!l.inputs.has_placeholders() && !l.outputs.has_placeholders()) return;
    b.replace_all({Op::GuestValue, Op::GuestEffect}, [&](Value value) -> Value {
        const ir::Inst inst = b.program[value];
        switch (static_cast<Guest>(inst.imm)) {
            case Guest::undescribed: return value;
            case Guest::perspective: return Inputs::lower_perspective(b, inst);
            default: return l.outputs.lower_viewport(b, inst);
        }
    });
}

void EntryPoint::finish(Builder& b) {
    walk_->banks.check(b.program);
    walk_->l.varyings.trim();
    walk_->descriptors.bind_found(b.program);
    for (ir::Resource& resource : b.program.resources) resource.coherent |= walk_->l.shares_memory;
}

}  // namespace dragoman::maxwell
