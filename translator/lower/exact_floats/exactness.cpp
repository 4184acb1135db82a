// One backward walk from the effects. Each instruction passes a demand on to its operands, and a value has all
// that its users pass.
#include "lower/exact_floats/exactness.hpp"

#include <algorithm>

#include "lower/exact_floats/format.hpp"

namespace dragoman::floats {
namespace {

using namespace ir;

// Guests take a float's sign and cut its fraction with integer logic. The result is still that float.
bool only_masks_float(const Program& program, const Inst& inst) {
    if (inst.type != Type::b32) return false;
    constexpr Format format(Type::b32);
    const auto is_sign = [&](Value value) { return program[value].nonzero_bits == format.sign; };
    if (inst.op == Op::Or || inst.op == Op::Xor) return is_sign(inst.args[0]) || is_sign(inst.args[1]);
    const auto mask = inst.op == Op::And ? program.constant(inst.args[1]) : std::nullopt;
    return mask && (*mask == format.sign || (*mask & format.infinity) == format.infinity);
}

// Whether the operand's value goes on into the result as a float, rounded or merely moved.
bool carries_float(const Program& program, const Inst& inst, size_t operand) {
    const OpInfo& op = info(inst.op);
    if (op.operand(operand) == 'x' || op.operand(operand) == '*' || inst.op == Op::UnpackHalves) return true;
    return op.operand(operand) == 'f' ? op.result == 'f' || op.result == 'b' : only_masks_float(program, inst);
}

// What a float operation asks of its operands.
Demand on_float(Demand wanted) { return is_exact(wanted) ? demand::bits : demand::colour; }

class DemandFinder {
public:
    explicit DemandFinder(const Program& source)
        : program(source), demands(source.insts.size()), cells(source.resources.size() + source.varyings.size()) {}

    std::vector<Demand> run() {
        demands[0] = demand::colour;  // an absent operand
        for (const BlockId id : program.order)
            for (const Value value : program.each(program.blocks[id].body)) {
                const Inst& inst = program[value];
                if (inst.has_side_effect()) add_effect(value);
                if (!info(inst.op).is_float_arithmetic) continue;
                // Most of a shader is these, and they reach only colours. Taken as alive, they need no walk.
                demands[value.id] |= demand::colour;
                const auto [x, y, z] = inst.args;
                if (!(demands[x.id] & demands[y.id] & demands[z.id] & demand::colour))
                    for (const Value arg : {x, y, z}) raise(arg, demand::colour);
            }
        // Which branch decides which store is not worked out. Few shaders have both stores and colours.
        for (const BlockId id : program.order)
            raise(program.blocks[id].condition, keeps_data ? demand::data : demand::colour);
        for (const Value guard : discards) raise(guard, keeps_data ? demand::data : demand::colour);
        while (!work.empty()) {
            const Value value = work.back();
            work.pop_back();
            pass_on(program[value], demands[value.id]);
        }
        return std::move(demands);
    }

private:
    // Memory or an output that the shader can read back. Its stores matter as much as its loads.
    struct Cell {
        Demand wanted = demand::colour;
        std::vector<Value> stores;
    };

    Cell* cell_of(const Inst& inst) {
        if (inst.op == Op::StoreOutput || inst.op == Op::LoadOutput) return &cells[program.resources.size() + inst.imm];
        if (inst.op != Op::Store && inst.op != Op::Load && inst.op != Op::Atomic) return nullptr;
        const uint32_t resource = program[program.resolve(program.operands(inst)[0])].imm;
        const ResourceKind kind = program.resources[resource].kind;
        return kind == ResourceKind::shared || kind == ResourceKind::scratch ? &cells[resource] : nullptr;
    }

    bool is_data(const Inst& inst) const {
        switch (inst.op) {
            case Op::StoreOutput:
                return program.varyings[inst.imm].number != Number::floating || program.varyings[inst.imm].feedback;
            case Op::ImageWrite: {
                const ImageType& image = program.resource_of(program.resolve(program.operands(inst)[0])).image;
                return image.number != Number::floating || image.dim == Dim::buffer;
            }
            case Op::Demote:
            case Op::EmitVertex:
            case Op::EndPrimitive: return false;
            default: return inst.effect() != Effect::barrier;
        }
    }

    void add_effect(Value value) {
        const Inst& inst = program[value];
        Cell* const cell = cell_of(inst);
        if (cell) cell->stores.push_back(value);
        if (inst.op == Op::Demote) discards.push_back(value);
        const bool is_kept = !(cell && inst.op == Op::Store) && is_data(inst);
        keeps_data |= is_kept;
        raise(value, is_kept ? demand::data : demand::colour);
    }

    void raise(Value value, Demand wanted) {
        if ((wanted & ~demands[value.id]) != 0) raise_anew(value, wanted);
    }

    void raise_anew(Value value, Demand wanted) {
        value = program.resolve(value);
        if (!value || (wanted & ~demands[value.id]) == 0) return;
        demands[value.id] |= wanted;
        if (program[value].count != 0) work.push_back(value);
    }

    void pass_on(const Inst& inst, Demand wanted) {
        if (info(inst.op).is_float_arithmetic) {
            const Demand on_each = (wanted & demand::data) | on_float(wanted);
            for (const Value arg : program.operands(inst)) raise(arg, on_each);
            return;
        }
        if (inst.family() == Family::move && inst.op != Op::ExtractAt) {
            const Demand on_condition = (wanted & demand::data) | demand::colour;
            for (const Value arg : program.operands(inst))
                raise(arg, program[arg].type == Type::b1 ? on_condition : wanted);
            return;
        }
        Cell* const cell = inst.op == Op::Store || inst.op == Op::StoreOutput ? nullptr : cell_of(inst);
        if (cell && (wanted & ~cell->wanted) != 0) {
            cell->wanted |= wanted;
            for (const Value store : cell->stores) raise(store, wanted);
        }
        const auto args = program.operands(inst);
        for (size_t i = 0; i < args.size(); ++i)
            if (const Value arg = program.resolve(args[i]); program[arg].op == Op::Const)
                demands[arg.id] |= demand::colour;
            else if (arg)
                raise(arg, (wanted & demand::data) | demand_on(inst, i, arg, wanted));
    }

    // Of any other instruction than float arithmetic, and but for `data`, which goes on to every operand.
    Demand demand_on(const Inst& inst, size_t index, Value operand, Demand wanted) const {
        using namespace demand;
        const OpInfo& op = info(inst.op);
        const char kind = op.operand(index);
        if (program[operand].type == Type::b1) return colour;
        if (kind == 'd') return bits;
        if (kind == 'r') return wanted;
        if (carries_float(program, inst, index)) return kind != 'f' ? wanted : on_float(wanted);
        if (op.family == Family::image && inst.op != Op::Resident) return kind == 'f' ? colour : number;
        if (inst.op == Op::FToU || inst.op == Op::FToS) return wanted == number ? colour : bits;
        if (op.family == Family::integer && inst.op != Op::ICmp) return wanted == number ? number : bits;
        const bool ends_number = inst.op == Op::ICmp || inst.op == Op::UToF || inst.op == Op::SToF;
        return ends_number && !is_exact(wanted) ? number : bits;
    }

    const Program& program;
    std::vector<Demand> demands;
    PodVector<Value> work;
    std::vector<Cell> cells;  // the resources, then the varyings
    std::vector<Value> discards;
    bool keeps_data = false;
};

// The stores of the position, and the float arithmetic that leads to them.
std::vector<Value> slice_of_position(const Program& program) {
    std::vector<Value> slice;
    for (const BlockId id : program.order)
        for (const Value value : program.each(program.blocks[id].body))
            if (program.is(value, Op::StoreOutput) && program.varyings[program[value].imm].builtin == Builtin::Position)
                slice.push_back(value);
    std::vector<bool> is_seen(slice.empty() ? 0 : program.insts.size());
    for (size_t next = 0; next < slice.size(); ++next) {
        const Inst& inst = program[slice[next]];
        const auto args = program.operands(inst);
        for (size_t i = 0; i < args.size(); ++i) {
            const Value arg = program.resolve(args[i]);
            const Inst& source = program[arg];
            const bool is_followed = info(inst.op).operand(i) == 'r' || carries_float(program, inst, i);
            const bool computes =
                source.count != 0 && source.is_pure() && (source.op == Op::Select || carries_float(program, source, 0));
            if (!is_followed || !computes || is_seen[arg.id]) continue;
            is_seen[arg.id] = true;
            slice.push_back(arg);
        }
    }
    return slice;
}

}  // namespace

std::vector<Demand> find_demands(const Program& program) { return DemandFinder(program).run(); }

void separate_position(Program& program, std::vector<Demand>& demands, bool host_fuses) {
    if (program.stage == Stage::fragment || program.stage == Stage::compute) return;
    std::vector<Value> slice = slice_of_position(program);
    const auto is_shared = [&](Value value) {
        return is_exact(demands[value.id]) && !program.is(value, Op::StoreOutput);
    };
    const auto differs_from_host = [&](Value value) {
        return program.is(value, Op::FFma) && is_shared(value) && (!host_fuses || program[value].imm == rounds_twice);
    };
    if (std::ranges::none_of(slice, differs_from_host)) return;
    std::vector<Value> copies(program.insts.size());
    for (Value& value : slice) {
        if (!is_shared(value)) continue;
        const auto args = program.operands(program[value]);
        const Value copy = program.make(program[value], std::vector(args.begin(), args.end()));
        Block& block = program.blocks[program[value].block];
        List& list = program.is(value, Op::Phi) ? block.phis : block.body;
        program[value].next = copy;
        if (list.last == value) list.last = copy;
        value = copies[value.id] = copy;
    }
    for (const Value value : slice)
        for (Value& arg : program.operands(program[value]))
            if (const Value copy = copies[program.resolve(arg).id]) arg = copy;
    demands.resize(program.insts.size(), demand::colour);
}

}  // namespace dragoman::floats
