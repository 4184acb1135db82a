// A guest has up to 64 KiB of shared memory, and a host may have 32 or 16. Each workgroup then gets a slice of a
// buffer.
#include <algorithm>

#include "lower/memory.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

constexpr uint32_t spill_binding = 768;
// For what later passes keep in shared memory.
constexpr uint32_t spare_bytes = 1024;

Ref workgroup_number(Builder& b) {
    const Ref id = b.input(Builtin::WorkgroupId);
    const Ref count = b.input(Builtin::NumWorkgroups);
    Ref number = id[2];
    for (const unsigned axis : {1U, 0U}) {
        number = number * count[axis];
        number = number + id[axis];
    }
    return number;
}

}  // namespace

void spill_shared_memory(Builder& b, const Host& host) {
    Program& program = b.program;
    const auto largest = std::ranges::max_element(
        program.resources, {}, [](const Resource& one) { return one.kind == ResourceKind::shared ? one.size : 0; });
    if (largest == program.resources.end() || largest->kind != ResourceKind::shared ||
        largest->size + spare_bytes <= host.limits[Limit::maxComputeSharedMemorySize])
        return;
    const auto spilled = static_cast<uint32_t>(largest - program.resources.begin());
    const uint32_t slice = (largest->size + 15) & ~15U;
    *largest = {.kind = ResourceKind::storage_buffer,
                .binding = spill_binding,
                .coherent = true,
                .guest{.kind = GuestResource::Kind::shared, .stride = slice}};

    b.replace_all({Op::Load, Op::Store, Op::Atomic, Op::Barrier}, [&](Value value) -> Value {
        const Inst inst = program[value];
        if (inst.op == Op::Barrier && inst.imm & shared_memory) program[value].imm |= buffers;
        const auto given = program.unguarded(inst);
        if (inst.op == Op::Barrier || program[given[0]].imm != spilled) return value;
        std::vector<Value> args(given.begin(), given.end());
        const Type element = element_type(program, inst);
        const uint32_t count = slice / (width(element) / 8 * components(element));
        const Ref inside = b.ref(args[1]).ult(count);
        args[1] = workgroup_number(b) * count + args[1];
        b.set_guard(b.guard() & inside);
        const Ref result =
            b.emit(inst.op, inst.type, args, inst.imm, inst.op == Op::Atomic ? inst.own_flags() : Flags{});
        return inst.type == Type::none ? Value{} : inside.select(result, b.constant(inst.type, 0));
    });
}

}  // namespace dragoman::passes
