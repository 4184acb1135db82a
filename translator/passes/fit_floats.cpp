// Gives the guest's bits for every float whose bits can matter. The host's float controls come first; `floats/` has
// what is done where they do not reach.
#include <algorithm>

#include "lower/exact_floats/region.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;
using floats::Demand;

// Direct3D's ordinary arithmetic asks for nothing.
bool asks_anything(Program& program) {
    const OpSummary& summary = program.summary();
    if (summary.has(Op::UnpackHalves)) return true;
    for (auto number = static_cast<unsigned>(Op::FAdd); number <= static_cast<unsigned>(Op::ToHalf); ++number) {
        const auto op = static_cast<Op>(number);
        const bool has_no_denormals = op == Op::UToF || op == Op::SToF || op == Op::FToU || op == Op::FToS;
        for (uint32_t sets = summary.flag_sets(op); sets != 0; sets &= sets - 1) {
            const auto flags = static_cast<Flags>(std::countr_zero(sets));
            if (flags & flag::rounding || !(has_no_denormals || flags & flag::any_denormals)) return true;
        }
    }
    return false;
}

std::vector<Demand> demands_for(Program& program, const Host& host) {
    std::vector<Demand> demands = floats::find_demands(program);
    if (host.exact_floats == ExactFloats::data) {
        if (!host.fuses_fma) floats::separate_position(program, demands);
        return demands;
    }
    for (Demand& demand : demands)
        if (demand != 0)
            demand = host.exact_floats == ExactFloats::always ? floats::demand::data : floats::demand::colour;
    return demands;
}

class Fitter {
public:
    Fitter(Builder& builder, const Host& target)
        : b(builder),
          program(builder.program),
          host(target),
          demands(demands_for(program, host)),
          grains(program),
          is_read_as_bits(demands.size()),
          lowering(b, host, units, grains),
          region(b, lowering, grains, demands) {}

    void run() {
        for (const BlockId id : program.order)
            for (const List& list : {program.blocks[id].phis, program.blocks[id].body})
                for (const Value value : program.each(list)) survey(value);
        units = floats::choose_units(program, host, demands, grains);
        if (!has_work) return;
        b.rewrite_blocks([&](BlockId id) {
            each_live(program.blocks[id].phis, [&](Value phi) { program.append(program.blocks[id].phis, id, phi); });
            each_live(program.blocks[id].body, [&](Value value) { visit(value); });
            region.close();
        });
    }

private:
    // Empties the list, for `take` to fill it again.
    template <class Take>
    void each_live(List& list, Take take) {
        for (Value value = std::exchange(list, {}).first, next; value; value = next) {
            next = program[value].next;
            if (demands[value.id] != 0) take(value);
        }
    }

    void survey(Value value) {
        const Inst& inst = program[value];
        const bool exact = floats::is_exact(demands[value.id]);
        has_work |= demands[value.id] != 0 && lowering.may_change(inst, exact);
        if (!exact) return;
        resolve_operands(value);
        grains.update(value);
        const auto args = program.operands(inst);
        for (size_t i = 0; i < args.size(); ++i)
            if (info(inst.op).operand(i) != 'f') is_read_as_bits[args[i].id] = true;
    }

    void resolve_operands(Value value) {
        for (Value& arg : program.operands(program[value])) arg = program.resolve(arg);
    }

    // A host that flushes denormals may do so even when it only changes a sign.
    void spell_out_sign(Value value) {
        const Inst inst = program[value];
        if ((inst.op != Op::FNeg && inst.op != Op::FAbs) || inst.flags & flag::any_denormals) return;
        if (!is_read_as_bits[value.id] || grains.is_normal(value) || units.of(inst.type).keeps_denormals()) return;
        const uint64_t sign = floats::Format(inst.type).sign;
        const Ref mask = b.constant(inst.type, inst.op == Op::FNeg ? sign : sign - 1);
        Inst& edited = program[value];
        edited.op = inst.op == Op::FNeg ? Op::Xor : Op::And;
        edited.args[edited.count++] = mask;
    }

    void visit(Value value) {
        const bool exact = floats::is_exact(demands[value.id]);
        if (region.is_empty() && !lowering.may_change(program[value], exact))
            return program.append(program.blocks[b.block()].body, b.block(), value);
        resolve_operands(value);
        spell_out_sign(value);
        if (Inst& inst = program[value]; inst.op == Op::FFma)
            inst.imm = exact && !(inst.flags & flag::reorder) && units.of(inst.type).fuses;
        const bool is_step = exact && lowering.needs_region(program[value]);
        if (is_step || region.feeds(program[value])) {
            if (region.take(value, is_step)) return;
            resolve_operands(value);
        }
        const Inst inst = program[value];
        b.origin = inst.origin;
        if (inst.count <= inst.args.size())
            if (const Value lowered = lowering.lower(inst, std::span(inst.args).first(inst.count), exact)) {
                grains.hand_on(value, lowered);
                return program.replace(value, lowered);
            }
        program.append(program.blocks[b.block()].body, b.block(), value);
    }

    Builder& b;
    Program& program;
    const Host& host;
    std::vector<Demand> demands;
    floats::Grains grains;
    std::vector<bool> is_read_as_bits;  // by value
    floats::Units units;
    floats::Lowering lowering;
    floats::Region region;
    bool has_work = false;
};

}  // namespace

void fit_floats(Builder& b, const Host& host) {
    if (asks_anything(b.program)) Fitter(b, host).run();
}

}  // namespace dragoman::passes
