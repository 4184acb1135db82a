// Only the values that the code still uses get a word of the block, since push constants are scarce.

#include "lower/memory.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void place_values(Builder& b, const BlockPlace& place) {
    Program& program = b.program;
    eliminate_dead_code(program);
    std::vector<bool> is_used(program.values.size());
    bool has_pushed_words = false;
    for (const Inst& inst : program.insts) {
        if (inst.uses == 0) continue;
        if (inst.op == Op::RunTime) is_used[inst.imm] = true;
        has_pushed_words |=
            inst.op == Op::Descriptor && program.resources[inst.imm].kind == ResourceKind::push_constants;
    }
    std::vector<RunTimeValue> placed;
    uint32_t size = 0;
    for (size_t i = 0; i < is_used.size(); ++i) {
        if (!is_used[i]) continue;
        program.values[i].offset = std::exchange(size, size + 4 * program.values[i].count);
        placed.push_back(program.values[i]);
    }
    if (size != 0) {
        if (has_pushed_words && place.set == BlockPlace::pushed)
            fail(
                "\"user_data\" and \"run_time\" cannot both be push constants: without the first, the second has both");
        const uint32_t block = program.add(block_resource(place, size));
        b.replace_all({Op::RunTime}, [&](Value value) {
            const Ref element = b.ref(program[value].args[0]);
            const uint32_t first = program.values[program[value].imm].offset;
            const Ref offset = in_block(place, element ? (element << 2) + first : b.u32(first));
            return load(b, b.descriptor(block), offset);
        });
    }
    program.values = std::move(placed);
    program.values_place = place;
}

}  // namespace dragoman::passes
