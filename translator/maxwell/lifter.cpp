#include "maxwell/lifter.hpp"

#include "ir/trace.hpp"
#include "passes/passes.hpp"

namespace dragoman::maxwell {
namespace {

constexpr size_t most_targets = 4096;

bool has_loop(const ir::Program& program) {
    for (const ir::BlockId id : program.order)
        for (const ir::BlockId target : program.edges[id])
            if (program.dominators.rank(target) <= program.dominators.rank(id)) return true;
    return false;
}

}  // namespace

Lifter::Lifter(const Source& source, Shader& lifted, Slots& places, Findings& known, ir::Program& target)
    : host(source.host),
      shader(lifted),
      slots(places),
      findings(known),
      program(target),
      graph(find_flow(lifted, known.targets, target)),
      b(target),
      zero(b.u32(0)) {
    program.stage = shader.stage;
    program.modes = shader.modes;
    if (program.modes.per_sample) program.builtin(ir::Builtin::SampleId);
}

bool Lifter::run() {
    b.variables.redeem = [this](uint32_t ticket) { return make_product(ticket); };
    if (program.optimises && !findings.has_wrong_forecast && has_loop(program))
        b.variables.forecast(forecast_writes(graph));
    try {
        for (const ir::BlockId id : program.order) lift_block(id);
    } catch (const Error&) {
        // It may come of a wrong forecast. But the emulator is asked once, so its bad answer would not fail again.
        if (!b.variables.has_forecast() || slots.can_ask()) throw;
        findings.has_wrong_forecast = true;
        return false;
    }
    if (!b.finish()) {
        findings.has_wrong_forecast = true;
        return false;
    }
    if (shares_memory)
        for (ir::Resource& resource : program.resources) resource.coherent = true;
    if (is_crowded() && !std::exchange(findings.is_crowded, true)) return false;
    if (!has_questions && !has_placeholders) return !is_outdated;
    passes::simplify(b);
    if (answer_questions() || is_outdated) return false;
    b.rewrite([&](Value value) -> Value {
        const ir::Inst inst = program[value];
        if (inst.op == Op::GuestEffect) return {};
        if (inst.op != Op::GuestValue) return value;
        if (inst.imm == unknown) return b.undef(inst.type);  // its question went with the code that never runs
        return without_perspective(b.ref(inst.args[0]), b.ref(inst.args[1]), b.ref(inst.args[2]), true);
    });
    return true;
}

void Lifter::lift_block(ir::BlockId id) {
    const FlowBlock& block = graph.blocks[id];
    b.enter(id);
    if (id == 0) start_outputs();
    for (const Instruction& instruction : graph.code_of(block)) {
        at = instruction;
        b.origin = at.offset;
        if (bits(16, 4) != pt && at.has_predicate()) {
            const Value guard = predicate(16);
            if (guard == ir::no) continue;
            b.set_guard(guard);
        }
        dispatch();
        b.set_guard(ir::yes);
    }
    if (block.end == FlowBlock::End::exit) finish_outputs();
    if (block.end == FlowBlock::End::indirect) lift_indirect(block);
    if (block.end != FlowBlock::End::conditional) return;
    const Ref guard = predicate(16);
    Ref taken = guard & flags_test(bits(0, 5));
    // .U branches only if all of the warp would.
    if ((at.opcode == Opcode::BRA || at.opcode == Opcode::JMP) && bit(7)) taken = b(Op::All, {taken});
    b.set_condition(taken);
}

void Lifter::dispatch() {
    switch (at.opcode) {
#define FORMS(name, handler, ...) \
    case Opcode::name: return handler();
#define PLAIN(name, handler, ...) FORMS(name, handler, )
#define IGNORED(name, ...) \
    case Opcode::name: return;
#define REFUSED(...)
#include "maxwell/instructions.inc"  // NOLINT(bugprone-branch-clone)
        default: refuse("{}", at.row().why);
    }
}

void Lifter::lift_indirect(const FlowBlock& block) {
    const bool is_absolute = at.is_absolute();
    const Ref index = at.opcode == Opcode::BRX || at.opcode == Opcode::JMX ? reg(8) : zero;
    const uint32_t base = at.signed_bits(20, bit(5) ? 16 : is_absolute ? 32 : 24);
    const Ref target =
        (bit(5) ? read_bank(bits(36, 5), index + base, base) : index + base) + (is_absolute ? 0 : at.offset + 8);
    ask(target_question, target);
    // The first target needs no case.
    const std::set<uint32_t>& known = findings.targets[{at.offset, block.stack}];
    if (known.empty()) return;
    program.blocks[b.block()].cases.assign(std::next(known.begin()), known.end());
    b.set_condition(target);
}

void Lifter::ask(Guest question, Value about) {
    has_questions = true;
    b.emit(Op::GuestEffect, Type::none, {about}, question);
}

bool Lifter::answer_questions() {
    std::optional<ir::Tracer> tracer;
    bool has_grown = false;
    std::optional<uint32_t> lost_branch;
    for (const ir::BlockId id : program.order)
        for (const Value value : program.each(program.blocks[id].body)) {
            const ir::Inst& question = program[value];
            if (question.op != Op::GuestEffect) continue;
            const Value about = question.args[0];
            if (question.imm == handle_question) {
                if (!tracer) tracer.emplace(program, [](const ir::Inst& inst) { return inst.op == Op::Opaque; });
                const auto [entry, is_new] = findings.handles.try_emplace(question.origin);
                has_grown |= is_new || ((*tracer)(about).other && !entry->second.other);
                entry->second.other |= (*tracer)(about).other;
                for (const Value mark : (*tracer)(about).marked)
                    has_grown |=
                        entry->second.tags.insert(static_cast<uint32_t>(program[program[mark].args[0]].constant()))
                            .second;
                continue;
            }
            const auto values = ir::possible_values(program, about, id, most_targets);
            const bool is_branch = question.imm == target_question;
            if (!values && is_branch) lost_branch = question.origin;
            has_grown |= !is_branch && !findings.table_reads.contains(question.origin);
            auto& known = is_branch ? findings.targets[{question.origin, graph.blocks[id].stack}]
                                    : findings.table_reads[question.origin];
            for (const uint64_t found : values.value_or(std::vector<uint64_t>{}))
                has_grown |= known.insert(static_cast<uint32_t>(found)).second;
        }
    if (lost_branch && !has_grown)
        fail_at(*lost_branch,
                "the branch's targets cannot be found: its table needs to be in \"constants\", with an index that the "
                "code bounds to {} or less",
                most_targets);
    return has_grown;
}

void Lifter::require_stage(bool holds) const {
    if (!holds) refuse("this has no meaning in a {} shader", stage_names[static_cast<size_t>(shader.stage)]);
}

Ref Lifter::get_pair(uint32_t number) {
    const Ref low = get(number);
    return b.pack(low, get(number + 1));
}

void Lifter::put_pair(uint32_t number, Ref value) {
    put(number, value.half(0));
    put(number + 1, value.half(1));
}

Ref Lifter::predicate_number(uint32_t number) {
    return number == pt ? b.boolean(true) : b.read(first_predicate + number, Type::b1);
}

Ref Lifter::predicate(unsigned first) {
    if (bits(first, 3) == pt) return b.boolean(!bit(first + 3));
    const Ref plain = predicate_number(bits(first, 3));
    return bit(first + 3) ? ~plain : plain;
}

void Lifter::set_predicate(unsigned first, Value value) {
    if (bits(first, 3) != pt) b.write(first_predicate + bits(first, 3), value);
}

Ref Lifter::other_b() {
    switch (at.form) {
        case Form::bank: return bank_operand();
        case Form::immediate: return b.u32(static_cast<uint32_t>(sign_extend(at.immediate(), 20)));
        default: return reg(39);
    }
}

Ref Lifter::double_b() {
    if (at.form == Form::immediate) return b.u64(uint64_t{at.immediate()} << 44);
    return at.form == Form::bank ? bank_pair() : get_pair(bits(at.form == Form::reg ? 20 : 39, 8));
}

// At an odd word, that word is the high one, and the low one is 0.
Ref Lifter::bank_pair() {
    const Ref first = bank_operand();
    return bit(20) ? b.pack(zero, first) : b.pack(first, bank_operand(1));
}

Ref Lifter::double_c() { return at.form == Form::c_in_bank ? bank_pair() : get_pair(bits(39, 8)); }

Ref Lifter::unary(Op op, Value value) { return b.emit(op, program[value].type, {value}); }

}  // namespace dragoman::maxwell
