// Gives the guest's bits for every float whose bits can matter. The host's float controls come first;
// lower/exact_floats has what is done where they do not reach.

#include "lower/exact_floats/region.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;
using floats::Demand;

bool converts_integer(Op op) { return op == Op::UToF || op == Op::SToF || op == Op::FToU || op == Op::FToS; }

// Direct3D's ordinary arithmetic asks for nothing.
bool asks_anything(Program& program) {
    bool asks = false;
    program.summary().each_float([&](Op op, Flags flags) {
        asks |= op == Op::UnpackHalves || flags & flag::rounding ||
                !(op == Op::PackHalves || converts_integer(op) || flags & flag::any_denormals);
    });
    return asks;
}

// So it is in most graphics shaders, and there is nothing to lower.
bool has_only_colours(Program& program, std::span<const Demand> demands) {
    const OpSummary& summary = program.summary();
    bool is_plain = true;
    summary.each_float([&](Op op, Flags flags) {
        is_plain &= !(flags & flag::rounding) && (info(op).is_float_arithmetic || converts_integer(op)) &&
                    !summary.has(op, Type::b16) && !summary.has(op, Type::b64);
    });
    for (uint32_t id = 0; id < demands.size(); ++id)
        if (floats::is_exact(demands[id]) && info(program[Value{id}].op).is_float_arithmetic) return false;
    return is_plain;
}

// Makes a product and a sum of each multiply-add that rounds twice, where that can be seen. The others stay one
// operation, which is all that most GPUs have.
void split_multiply_adds(Program& program, std::vector<Demand>& demands) {
    const auto splits = [&](Value value) {
        return floats::is_exact(demands[value.id]) && program.is(value, Op::FFma) && program[value].imm == rounds_twice;
    };
    for (const BlockId id : program.order) {
        Value before;
        for (const Value value : program.each(program.blocks[id].body)) {
            if (splits(value)) {
                Inst product = program[value];
                const Value addend = std::exchange(product.args[2], {});
                product.op = Op::FMul;
                product.imm = 0;
                product.count = 2;
                product.next = value;
                const Value made = program.make(product);
                (before ? program[before].next : program.blocks[id].body.first) = made;
                demands.resize(program.insts.size(), demands[value.id]);
                Inst& sum = program[value];
                sum.op = Op::FAdd;
                sum.imm = 0;
                sum.count = 2;
                sum.args = {made, addend};
            }
            before = value;
        }
    }
}

std::vector<Demand> demands_for(Program& program, const Host& host) {
    std::vector<Demand> demands = floats::find_demands(program);
    if (host.exact_floats == ExactFloats::data) {
        floats::separate_position(program, demands, host.fuses_fma);
    } else {
        for (Demand& demand : demands)
            if (demand != 0)
                demand = host.exact_floats == ExactFloats::always ? floats::demand::data : floats::demand::colour;
    }
    return demands;
}

class Fitter {
public:
    Fitter(Builder& builder, const Host& target, std::vector<Demand> found)
        : b(builder),
          program(builder.program),
          host(target),
          demands(std::move(found)),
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
            inst.imm = exact && !(inst.flags & flag::reorder) && units.of(inst.type).fuses ? host_fuses : fused;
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
    Program& program = b.program;
    if (!asks_anything(program)) return;
    std::vector<Demand> demands = demands_for(program, host);
    if (has_only_colours(program, demands)) return floats::choose_modes_for_colours(program, host);
    split_multiply_adds(program, demands);
    Fitter(b, host, std::move(demands)).run();
}

}  // namespace dragoman::passes
