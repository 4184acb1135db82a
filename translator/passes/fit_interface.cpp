// Values in the IR have no numeric type, so a new type changes only the declaration. An input with unwritten
// components is declared again as one variable for each run of written ones, since Vulkan wants a writer for every
// component that is declared.
#include <algorithm>

#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

class InterfaceFitter {
public:
    InterfaceFitter(ir::Program& target, const Interface& wanted) : program(target), interface(wanted), b(target) {}

    void run() {
        for (uint32_t index = 0, count = size32(program.varyings); index < count; ++index) {
            ir::Varying& varying = program.varyings[index];
            if (varying.builtin != ir::Builtin::none || varying.is_spare) continue;
            const auto& numbers = varying.output ? interface.outputs : interface.inputs;
            if (numbers.contains(varying.location)) varying.number = numbers.at(varying.location);
            if (!varying.output) split(index);
        }
        for (const Interface::Copy& copy : interface.copies) place(copy);
        b.rewrite([&](ir::Value value) { return visit(value); });
    }

private:
    // Where a component of an input comes from now.
    struct Piece {
        std::optional<uint32_t> varying;  // none for an unwritten one
        uint32_t component = 0;
    };

    void split(uint32_t index) {
        const ir::Varying whole = program.varyings[index];
        const uint32_t count = ir::components(whole.type);
        const uint32_t first = 4 * whole.location + whole.component;
        const auto is_written = [&](uint32_t component) { return !interface.unwritten.contains(first + component); };
        const auto next_unwritten = interface.unwritten.lower_bound(first);
        const uint32_t extent = whole.elements > 1 ? 4 * whole.elements : count;
        if (next_unwritten == interface.unwritten.end() || *next_unwritten - first >= extent) return;
        if (whole.elements > 1 || ir::scalar_of(whole.type) != ir::Type::b32)
            fail("the input at Location {} is an array or not of 32 bits, and cannot be left unwritten",
                 whole.location);

        program.varyings[index].always = false;
        std::vector<Piece>& list = pieces[index];
        list.resize(count);
        for (uint32_t start = 0, end = 0; start < count; start = end + 1) {
            for (end = start; end < count && is_written(end);) ++end;
            if (end == start) continue;
            ir::Varying run = whole;
            run.component += start;
            run.type = ir::vector_of(ir::Type::b32, end - start);
            const uint32_t added = program.add(run);
            for (uint32_t component = start; component < end; ++component) list[component] = {added, component - start};
        }
    }

    void place(const Interface::Copy& copy) {
        const bool reads = program.stage == Stage::fragment;
        for (uint32_t index = 0, count = size32(program.varyings); index < count; ++index) {
            ir::Varying varying = program.varyings[index];
            const uint32_t start = 4 * varying.location + varying.component;
            const uint32_t first = std::max(start, copy.first);
            const uint32_t end = std::min(start + ir::components(varying.type), copy.first + copy.count);
            if (varying.builtin != ir::Builtin::none || varying.output == reads || first >= end) continue;
            if (reads) {
                program.varyings[index].location = copy.location;
                continue;
            }
            if (varying.elements != 0 || varying.vertices != 0 || ir::scalar_of(varying.type) != ir::Type::b32)
                fail("the output at Location {} is an array or not of 32 bits, and cannot be copied", varying.location);
            varying.location = copy.location;
            varying.component = first % 4;
            varying.type = ir::vector_of(ir::Type::b32, end - first);
            varying.feedback.reset();
            copied.emplace(index, program.add(varying));
        }
    }

    void store_copies(const ir::Inst& store) {
        const auto given = program.unguarded(store);
        const ir::Ref component = b.ref(given[2]);
        const ir::Ref value = b.ref(given[3]);
        for (auto [it, end] = copied.equal_range(store.imm); it != end; ++it) {
            if (component) fail("an output that is stored a component at a time cannot be copied");
            const ir::Varying& copy = program.varyings[it->second];
            std::vector<ir::Value> parts(ir::components(copy.type));
            for (uint32_t i = 0; i < parts.size(); ++i)
                parts[i] = value[copy.component - program.varyings[store.imm].component + i];
            b.output(it->second, b.vector(parts));
        }
    }

    // What the instruction would give for another varying. Integers are not interpolated.
    ir::Ref read(const ir::Inst& inst, std::span<const ir::Value> args, uint32_t index) {
        const ir::Varying& varying = program.varyings[index];
        if (is_interpolation(inst.op) && varying.number != Number::floating) return b.input(index, {}, args[0]);
        return b.emit(inst.op, varying.type, args, index, inst.own_flags());
    }

    static bool is_interpolation(ir::Op op) {
        return op == ir::Op::AtCentroid || op == ir::Op::AtSample || op == ir::Op::AtOffset;
    }

    ir::Value visit(ir::Value value) {
        const ir::Inst inst = program[value];
        if (inst.op == ir::Op::StoreOutput) store_copies(inst);
        if (inst.op != ir::Op::LoadInput && !is_interpolation(inst.op)) return value;
        const auto given = program.unguarded(inst);
        const std::vector<ir::Value> args(given.begin(), given.end());
        const ir::Varying& whole = program.varyings[inst.imm];
        if (!pieces.contains(inst.imm))
            return is_interpolation(inst.op) && whole.number != Number::floating ? read(inst, args, inst.imm) : value;
        std::vector<ir::Value> parts;
        for (const Piece& piece : pieces.at(inst.imm)) {
            const bool is_one = field(whole.default_ones, whole.component + size32(parts), 1) != 0;
            const ir::Ref missing = !is_one ? b.u32(0) : whole.number == Number::floating ? b.f32(1) : b.u32(1);
            parts.push_back(piece.varying ? read(inst, args, *piece.varying)[piece.component] : missing);
        }
        return b.vector(parts);
    }

    ir::Program& program;
    const Interface& interface;
    ir::Builder b;
    std::map<uint32_t, std::vector<Piece>> pieces;  // by the varying that was split
    std::multimap<uint32_t, uint32_t> copied;       // from an output to its copies
};

}  // namespace

void fit_interface(ir::Program& program, const Interface& interface) { InterfaceFitter(program, interface).run(); }

}  // namespace dragoman::passes
