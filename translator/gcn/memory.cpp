// Loads, stores and atomics on any kind of memory, with the guest's range checks.
#include "ir/memory.hpp"

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

using ir::ResourceKind;

constexpr uint32_t most_scratch_bytes = 1U << 18;
constexpr uint32_t most_lds_bytes = 1U << 16;

// The data is the value and then the comparand.
Words atomic(Lifter& l, Value memory, Ref offset, Access how, const Words& data) {
    const bool wide = how.bytes == 8;
    Ref value = wide ? l.b.pack(data[0], data[1]) : data[0];
    const Ref comparand = !has_comparand(how.action) ? Ref{} : wide ? l.b.pack(data[2], data[3]) : data[1];
    if (how.action == Action::sub) value = -value;
    const Ref old = ir::atomic(l.b, memory, offset, atomic_op(how.action), value, comparand);
    return wide ? Words{old.half(0), old.half(1)} : Words{old};
}

}  // namespace

ir::AtomicOp atomic_op(Action action) {
    using ir::AtomicOp;
    constexpr std::array ops{AtomicOp::exchange,
                             AtomicOp::compare_exchange,
                             AtomicOp::add,
                             AtomicOp::add,
                             AtomicOp::smin,
                             AtomicOp::umin,
                             AtomicOp::smax,
                             AtomicOp::umax,
                             AtomicOp::bit_and,
                             AtomicOp::bit_or,
                             AtomicOp::bit_xor,
                             AtomicOp::reverse_subtract,
                             AtomicOp::increment,
                             AtomicOp::decrement,
                             AtomicOp::compare_exchange_float,
                             AtomicOp::fmin,
                             AtomicOp::fmax,
                             AtomicOp::clear_and_set,
                             AtomicOp::wrap};
    return ops[static_cast<size_t>(action) - static_cast<size_t>(Action::swap)];
}

uint32_t Lifter::size_of(ResourceKind kind) const {
    const Registers& registers = shader.registers;
    if (kind == ResourceKind::push_constants) return 64;
    if (kind == ResourceKind::uniform_buffer) return (shader.kernel->argument_bytes + 15) & ~15U;
    if (kind == ResourceKind::global) return 0;
    const bool is_lds = kind == ResourceKind::shared;
    if (is_lds && shader.stage != Stage::compute) return 0;
    const uint32_t size = is_lds ? shader.lds_bytes.value_or(512 * field(registers[Register::rsrc2], 15, 9))
                          : registers.has(Register::tmpring_size)
                              ? 16 * field(registers[Register::tmpring_size], 12, 13)
                              : shader.scratch_bytes.value_or(0);
    if (const uint32_t most = is_lds ? most_lds_bytes : most_scratch_bytes; size > most)
        fail("{} bytes of {} are more than the limit of {}", size, is_lds ? "LDS" : "scratch", most);
    return (size + 7) & ~7U;
}

Ref Lifter::unbound(ResourceKind kind) {
    const bool is_arguments = kind == ResourceKind::uniform_buffer;
    auto& id = unbound_[static_cast<size_t>(is_arguments ? ResourceKind::constant_data : kind) -
                        static_cast<size_t>(ResourceKind::push_constants)];
    const uint32_t first = kind == ResourceKind::push_constants && shader.stage == Stage::fragment ? 64 : 0;
    if (!id) id = program.add(ir::Resource{.kind = kind, .binding = first, .size = size_of(kind)});
    return b.descriptor(*id);
}

Words Lifter::access(Value memory, Ref offset, Ref limit, Access how, const Words& data) {
    const bool is_atomic = how.action >= Action::swap;
    const uint32_t count = (how.bytes + 3U) / 4;
    Words result;
    // Each word is inside or outside by itself, but those of an aligned access are all alike.
    const uint32_t low_bits = std::bit_ceil(uint32_t{how.bytes}) - 1;
    if (limit && !is_atomic && count > 1 && ((program[offset].ones | program[limit].ones) & low_bits) != 0) {
        for (uint32_t i = 0; i < count; ++i)
            result[i] = access(memory, offset + 4 * i, limit, {how.action, 4, how.coherent}, {data[i]})[0];
        return result;
    }
    return access_if(limit ? offset.ult(limit) : b.boolean(true), memory, offset, how, data);
}

Words Lifter::access_if(Ref inside, Value memory, Ref offset, Access how, const Words& data) {
    const uint32_t count = (how.bytes + 3U) / 4;
    const Flags flags = how.coherent ? ir::flag::coherent : 0;
    const Ref guard = b.guard();
    Words result;
    if (inside == ir::no) {
        result.fill(b.u32(0));
    } else if (how.action < Action::store) {
        // A load that is out of range reads the start in its place, which costs less than a branch.
        const auto words = std::span(result).first(count);
        const Ref at = inside.pick(offset, 0);
        if (how.unaligned)
            ir::load_unaligned(b, memory, at, how.bytes, words, flags);
        else if (how.bytes < 4)
            result[0] = ir::load(b, memory, at, how.bytes, flags);
        else
            ir::load_words(b, memory, at, words, flags);
    } else {
        b.set_guard(guard & inside);
        is_written_.resize(program.resources.size());
        is_written_[program[memory].imm] = true;
        if (how.action != Action::store)
            result = atomic(*this, memory, offset, how, data);
        else if (how.unaligned)
            ir::store_unaligned(b, memory, offset, how.bytes, std::span(data).first(count), flags);
        else if (how.bytes < 4)
            ir::store(b, memory, offset, data[0], how.bytes, flags);
        else
            ir::store_words(b, memory, offset, std::span(data).first(count), flags);
        b.set_guard(guard);
    }
    for (uint32_t i = 0; i < count && how.action != Action::store; ++i) result[i] = inside.pick(result[i], 0);
    return result;
}

// Each is loaded once, and before any loop.
Ref Lifter::constant_word(uint32_t resource, uint64_t offset, std::optional<uint64_t> size) {
    if (offset >= size.value_or(UINT32_MAX)) return b.u32(0);
    const BlockId here = b.block();
    Value& known = constants_[{resource, offset, size.has_value()}];
    if (known && program.dominators.dominates(program[known].block, here)) return b.ref(known);
    const Ref guard = b.guard();
    if (const uint32_t loop = flow.blocks[here].loop; loop != flow::nowhere && !flow.is_irreducible)
        b.move_to(program.dominators.parent(flow.loops[flow.loops[loop].outermost].header));
    b.set_guard(ir::yes);
    const Ref memory = b.descriptor(resource);
    const Ref limit = size ? Ref{} : b.emit(Op::BufferWords, Type::b32, {memory}) << 2;
    known = access(memory, b.u32(static_cast<uint32_t>(offset)), limit, {Action::load, 4})[0];
    b.set_guard(guard);
    b.move_to(here);
    return b.ref(known);
}

// Reads the module's own bytes. Only the parts that a run-time offset can reach go into the output.
Words Lifter::access_image(Ref offset, Access how, std::optional<Module::Range> range) {
    const auto fixed = offset.constant();
    Words result;
    for (uint32_t i = 0; 4 * i < how.bytes; ++i) {
        uint32_t word = 0;
        const uint32_t size = std::min<uint32_t>(how.bytes, 4);
        const uint64_t at = (fixed.value_or(0) & (how.unaligned ? ~0U : ~(size - 1))) + 4 * i;
        if (fixed && at + size <= module.image.size() && (!range || (at >= range->first && at < range->end)))
            std::memcpy(&word, &module.image[at], size);
        result[i] = b.u32(word);
    }
    if (fixed || how.action >= Action::store) return result;
    Module::Range reach{0, UINT32_MAX};
    if (program.is(offset, Op::IAdd) && arg(offset, 1).constant()) {
        const uint64_t base = *arg(offset, 1).constant();
        const uint64_t end = base + program[arg(offset, 0)].ones + how.bytes;
        if (end <= UINT32_MAX) reach = {static_cast<uint32_t>(base), static_cast<uint32_t>(end)};
    }
    for (Module::Range window : range ? std::span(&*range, 1) : std::span(module.data)) {
        window = {std::max(window.first, reach.first) & ~3U, std::min({window.end, reach.end, size32(module.image)})};
        if (window.first >= window.end) continue;
        const auto [at, is_new] = windows_.try_emplace({window.first, window.end}, size32(program.resources));
        if (is_new) {
            if ((window_bytes_ += window.end - window.first) > most_image_bytes)
                refuse("the constants that the code can reach are more than the limit of {} bytes", most_image_bytes);
            std::vector<uint32_t> words((window.end - window.first + 3) / 4);
            std::memcpy(words.data(), &module.image[window.first], window.end - window.first);
            program.add(
                ir::Resource{.kind = ResourceKind::constant_data, .size = 4 * size32(words), .data = std::move(words)});
        }
        const Words own = access(b.descriptor(at->second), offset - window.first, {}, how);
        for (uint32_t i = 0; 4 * i < how.bytes; ++i) result[i] = result[i] | own[i];
    }
    return result;
}

Words Lifter::gather_data(uint32_t code, Access how) {
    Words data;
    const uint32_t count = how.action < Action::store ? 0 : (how.bytes + 3U) / 4 * (has_comparand(how.action) ? 2 : 1);
    for (uint32_t i = 0; i < count; ++i) data[i] = read(code + i);
    return data;
}

void Lifter::scatter_result(Access how, const Words& words) {
    if (how.action == Action::load_signed) return write(in->result, words[0].field(0, 8 * how.bytes, true));
    for (uint32_t i = 0; 4 * i < how.bytes && how.action != Action::store; ++i) write(in->result + i, words[i]);
}

}  // namespace dragoman::gcn
