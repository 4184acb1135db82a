// To a guest, memory is memory. Vulkan takes two bindings to be apart, and a buffer to be the invocation's own, unless
// they are decorated. This finds the resources that need it.
#include <algorithm>

#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

bool may_change(const Resource& resource, bool is_written) {
    const bool is_memory = resource.kind == ResourceKind::storage_buffer || resource.kind == ResourceKind::image ||
                           resource.kind == ResourceKind::global;
    return is_memory && (is_written || !resource.is_constant);
}

// The resource, if the instruction reads or writes one that may change.
Resource* accessed_by(Program& program, const Inst& inst) {
    const bool is_access = inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::Atomic ||
                           inst.op == Op::ImageRead || inst.op == Op::ImageWrite || inst.op == Op::ImageAtomic;
    Resource* const resource = is_access ? &program.resources[program[program.operands(inst)[0]].imm] : nullptr;
    return resource && may_change(*resource, inst.has_side_effect()) ? resource : nullptr;
}

// Whether some path has a write, then a barrier for such memory, then a read.
bool hands_over_at_barriers(Program& program) {
    enum Progress : uint8_t { nothing, written, fenced };
    std::vector<Progress> on_entry(program.blocks.size(), nothing);
    std::vector<BlockId> work(program.order.rbegin(), program.order.rend());
    while (!work.empty()) {
        const Block& block = program.blocks[work.back()];
        Progress progress = on_entry[work.back()];
        work.pop_back();
        for (const Value value : program.each(block.body)) {
            const Inst& inst = program[value];
            if (inst.op == Op::Barrier && inst.imm & (buffers | images) && progress == written) progress = fenced;
            if (!accessed_by(program, inst)) continue;
            if (inst.has_side_effect()) progress = std::max(progress, written);
            if (inst.effect() == Effect::reads && progress == fenced) return true;
        }
        for (const BlockId next : block.successors)
            if (on_entry[next] < progress) {
                on_entry[next] = progress;
                work.push_back(next);
            }
    }
    return false;
}

}  // namespace

void find_shared_writes(Program& program) {
    const OpSummary& summary = program.summary();
    if (!summary.has(Op::Store) && !summary.has(Op::Atomic) && !summary.has(Op::ImageWrite) &&
        !summary.has(Op::ImageAtomic))
        return;
    std::vector<Resource*> used;
    bool writes = false;
    for (const BlockId id : program.order)
        for (const Value value : program.each(program.blocks[id].body))
            if (Resource* const resource = accessed_by(program, program[value])) {
                if (used.empty() || used.back() != resource) used.push_back(resource);
                writes |= program[value].has_side_effect();
            }
    if (!writes) return;
    const bool are_several =
        std::ranges::any_of(used, [&](const Resource* each) { return each != used[0] || each->count != 1; });
    const bool is_handed_over = summary.has(Op::Barrier) && hands_over_at_barriers(program);
    for (Resource* const resource : used) {
        resource->aliased = are_several;
        resource->coherent |= is_handed_over;
    }
}

}  // namespace dragoman::passes
