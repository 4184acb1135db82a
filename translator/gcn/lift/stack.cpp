// By the calling convention, s32 is the stack pointer, and counts the bytes of all 64 lanes. A function that makes
// calls copies it to the frame pointer and adds its frame's size. One that makes none leaves it alone, and uses what
// lies above it. If such a function computes an address there, nothing in the file says where its frame ends. On the
// guest it is then the launch that sizes the stack: ROCm gives 1 KiB unless the application asks for more. We give the
// 16 KiB that LLVM assumes for a callee that it cannot see.
#include "gcn/lift/stack.hpp"

#include <algorithm>

#include "ir/ranges.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint16_t stack_pointer = 32, frame_pointer = 33, base_pointer = 34;
constexpr uint32_t lanes_in_a_wave = 64;
constexpr uint32_t largest_stack = 128 << 10;  // COMPUTE_TMPRING_SIZE has 13 bits, for KiB of a wave
constexpr uint32_t open_frame_bytes = 16 << 10;

// In bytes of a thread.
struct StackFrame {
    uint64_t size = 0;     // that is added to the stack pointer
    uint64_t above = 0;    // that is used above it
    bool is_open = false;  // it has no known end, or lies above one that has none

    void note(const Instruction& in, bool is_kernel) {
        const auto add = [&](int64_t bytes) {
            size += static_cast<uint64_t>(std::max<int64_t>(bytes, 0)) / lanes_in_a_wave;
        };
        const bool reads = std::ranges::count(in.source, stack_pointer) != 0;
        const bool writes = in.result == stack_pointer;
        const bool adds_literal =
            (in.name == Name::s_add_i32 || in.name == Name::s_add_u32) && reads && in.source[1] == operand::literal;
        if (writes && in.name == Name::s_addk_i32) return add(sign_extend(in.literal, 16));
        if (writes && adds_literal) return add(sign_extend(in.literal, 32));
        if (writes && in.name == Name::s_movk_i32) return;  // the kernel's own frame
        if (!reads) return;
        if (in.row().family == Family::buffer && in.source[2] == stack_pointer && !BufferFields(in).offen) {
            above = std::max<uint64_t>(above, BufferFields(in).offset + 16);
            return;
        }
        const bool starts_frame =
            !is_kernel && ((in.result == frame_pointer && adds_literal) ||
                           ((in.result == frame_pointer || in.result == base_pointer) && in.name == Name::s_mov_b32));
        is_open |= !starts_frame;
    }
};

}  // namespace

Stack::Stack(const Flow& flow, uint32_t own_bytes) {
    std::vector<StackFrame> frames(flow.context_count());
    for (ir::BlockId id = 0; id < flow.blocks.size(); ++id)
        for (const Instruction& in : flow.code_of(id))
            frames[flow.blocks[id].context].note(in, flow.blocks[id].context == 0);
    std::vector<uint64_t> tops(frames.size());
    for (uint32_t context = 0; context < frames.size(); ++context) {
        tops[context] = (context == 0 ? (own_bytes + 15) & ~15U : tops[flow.caller_of(context)]) + frames[context].size;
        if (tops[context] > largest_stack)
            fail("the stack needs {} bytes for a thread, and the GPU has {}", tops[context], largest_stack);
        known_bytes_ = std::max(known_bytes_, static_cast<uint32_t>(tops[context] + frames[context].above));
        frames[context].is_open |= frames[flow.caller_of(context)].is_open;
    }
    for (ir::BlockId id = 0; id < flow.blocks.size(); ++id)
        if (frames[flow.blocks[id].context].is_open)
            for (const Instruction& in : flow.code_of(id)) open_code_.insert(in.offset);
}

uint32_t Stack::size() const {
    return open_code_.empty() ? known_bytes_ : std::min(known_bytes_ + open_frame_bytes, largest_stack);
}

void Stack::trim(ir::Program& program) const {
    uint64_t reach = known_bytes_;
    ir::Resource* stack = nullptr;
    ir::Ranges ranges(program);
    for (const ir::BlockId id : program.order)
        for (const ir::Value value : program.each(program.blocks[id].body)) {
            const ir::Inst& inst = program[value];
            if (inst.op != ir::Op::Load && inst.op != ir::Op::Store) continue;
            ir::Resource& resource = program.resources[program[program.operand(value, 0)].imm];
            if (resource.kind != ir::ResourceKind::scratch) continue;
            stack = &resource;
            if (!open_code_.contains(inst.origin)) continue;
            const uint64_t word = ranges.upper_bound(program.operand(value, 1), id, program.guard_of(inst));
            reach = std::max(reach, 4 * (word + 1));
        }
    if (stack) stack->size = static_cast<uint32_t>(std::min<uint64_t>(stack->size, reach));
}

}  // namespace dragoman::gcn
