// Loads, stores and atomics on any kind of memory, with the guest's range checks.
#include "lower/memory.hpp"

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
    if (limit && !is_atomic && count > 1 &&
        ((program[offset].nonzero_bits | program[limit].nonzero_bits) & low_bits) != 0) {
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
        const Ref at = inside.select(offset, 0);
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
    for (uint32_t i = 0; i < count && how.action != Action::store; ++i) result[i] = inside.select(result[i], 0);
    return result;
}

uint32_t Lifter::image_word(uint64_t at, uint32_t size, Module::Range range) const {
    uint32_t word = 0;
    if (at >= range.first && at < range.end && at + size <= module.image.size())
        std::memcpy(&word, &module.image[at], size);
    return word;
}

// The words at every `step` bytes of a part of the module, as constant data.
Ref Lifter::window(Module::Range range, uint32_t step) {
    const auto [at, is_new] = windows_.try_emplace({range.first, range.end, step}, size32(program.resources));
    if (is_new) {
        std::vector<uint32_t> words;
        for (uint64_t from = range.first; from < range.end; from += step)
            words.push_back(
                image_word(from, static_cast<uint32_t>(std::min<uint64_t>(4, module.image.size() - from)), range));
        if ((window_bytes_ += 4 * words.size()) > most_image_bytes)
            refuse("the constants that the code can reach are more than the limit of {} bytes", most_image_bytes);
        program.add(
            ir::Resource{.kind = ResourceKind::constant_data, .size = 4 * size32(words), .data = std::move(words)});
    }
    return b.descriptor(at->second);
}

// Reads the module's own bytes. Only those that a run-time offset can reach go into the output.
Words Lifter::access_image(Ref offset, Access how, std::optional<Module::Range> range) {
    const auto fixed = offset.constant();
    const uint32_t size = std::min<uint32_t>(how.bytes, 4);
    Words result;
    for (uint32_t i = 0; 4 * i < how.bytes; ++i) {
        const uint64_t at = (fixed.value_or(0) & (how.unaligned ? ~0U : ~(size - 1))) + uint64_t{4} * i;
        result[i] = b.u32(fixed ? image_word(at, size, range.value_or(Module::Range{0, UINT32_MAX})) : 0);
    }
    if (fixed || how.action >= Action::store) return result;
    const bool has_base = program.is(offset, Op::IAdd) && arg(offset, 1).constant() &&
                          *arg(offset, 1).constant() + program[arg(offset, 0)].nonzero_bits < INT32_MAX;
    const uint32_t base = has_base ? static_cast<uint32_t>(*arg(offset, 1).constant()) : 0;
    const Ref rest = has_base ? arg(offset, 0) : offset;
    const uint32_t ones = program[rest].nonzero_bits;
    const uint32_t end = has_base ? base + ones + how.bytes : UINT32_MAX;
    for (const Module::Range part : range ? std::span(&*range, 1) : std::span(module.data)) {
        const Module::Range reach{std::max(part.first, base) & ~3U, std::min({part.end, end, size32(module.image)})};
        if (reach.first >= reach.end) continue;
        // In a table of records, each word of the access reads a column of its own.
        const int shift = std::countr_zero(ones);
        const bool has_columns = has_base && size == 4 && reach.first == base && shift > 2 && shift < 16;
        const Ref place = has_columns ? rest >> (shift - 2) : offset - reach.first;
        const Words whole = has_columns ? Words{} : access(window(reach, 4), place, {}, how);
        for (uint32_t i = 0; 4 * i < how.bytes; ++i)
            result[i] = result[i] |
                        (has_columns ? ir::load(b, window({base + 4 * i, reach.end}, 1U << shift), place) : whole[i]);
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
