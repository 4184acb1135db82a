// Vulkan wants one critical section, which every path enters and leaves once. Such places are the blocks that dominate
// the exit and lie on no cycle: the section runs from the last one before the ordered accesses to the first one after.
#include <algorithm>
#include <utility>

#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

bool is_ordered(const Program& program, Value value) {
    const Inst& inst = program[value];
    if (inst.count == 0 || info(inst.op).operand(0) != 'd' || inst.is_function()) return false;
    return program.resource_of(program.resolve(program.operand(value, 0))).ordered;
}

// At the start of the block if `previous` is absent.
void insert_after(Program& program, BlockId block, Value previous, Op op) {
    const Value made = program.make({.op = op, .block = block}, {});
    List& body = program.blocks[block].body;
    program[made].next = std::exchange(previous ? program[previous].next : body.first, made);
    if (body.last == previous) body.last = made;
}

// The dominators of the one block that leaves, the entry first.
std::vector<BlockId> spine_of(const Program& program) {
    std::vector<BlockId> spine;
    for (const BlockId id : program.order)
        if (program.blocks[id].exit == Exit::return_) spine.push_back(id);
    if (spine.size() != 1) fail("a shader with ordered accesses must end, and in one place");
    while (spine.back() != 0) spine.push_back(program.dominators.parent(spine.back()));
    std::ranges::reverse(spine);
    return spine;
}

}  // namespace

void place_interlock(Program& program) {
    if (std::ranges::none_of(program.resources, &Resource::ordered)) return;
    const std::vector<BlockId> spine = spine_of(program);
    // A block's zone is the nearest block of the spine that dominates it.
    std::vector<uint32_t> zones(program.blocks.size(), flow::nowhere);
    for (uint32_t zone = 0; zone < spine.size(); ++zone) zones[spine[zone]] = zone;
    for (const BlockId id : program.order)
        if (zones[id] == flow::nowhere) zones[id] = zones[program.dominators.parent(id)];

    uint32_t first = flow::nowhere;
    uint32_t last = 0;
    std::vector<int> cycles(spine.size() + 1);  // how many start at each zone, less those that ended before it
    for (const BlockId id : program.order) {
        const uint32_t zone = zones[id];
        for (const BlockId target : program.blocks[id].successors) {
            if (zones[target] > zone || (zones[target] == zone && target != spine[zone])) continue;
            ++cycles[zones[target] + (target == spine[zones[target]] ? 0 : 1)];
            --cycles[zone + 1];
        }
        for (const Value value : program.each(program.blocks[id].body)) {
            if (!is_ordered(program, value)) continue;
            first = std::min(first, zone);
            last = std::max(last, id == spine[zone] ? zone : zone + 1);
        }
    }
    if (first == flow::nowhere) return;
    for (size_t zone = 1; zone < cycles.size(); ++zone) cycles[zone] += cycles[zone - 1];
    while (cycles[first] != 0) --first;
    while (cycles[last] != 0) ++last;

    Value before;
    for (const Value value : program.each(program.blocks[spine[first]].body)) {
        if (is_ordered(program, value)) break;
        before = value;
    }
    insert_after(program, spine[first], before, Op::BeginInterlock);
    Value after;
    for (const Value value : program.each(program.blocks[spine[last]].body))
        if (is_ordered(program, value) || program.is(value, Op::BeginInterlock)) after = value;
    insert_after(program, spine[last], after, Op::EndInterlock);
}

}  // namespace dragoman::passes
