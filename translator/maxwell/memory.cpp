// Loads, stores and atomics. A size field is 0 to 3 for U8, S8, U16 and S16, then 4 to 6 for one, two and four words.
#include "lower/memory.hpp"

#include <algorithm>

#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

uint32_t words_of(uint32_t size) { return size <= 4 ? 1 : size == 5 ? 2 : 4; }
uint32_t bytes_of(uint32_t size) { return size < 4 ? 1 + size / 2 : 4; }

// .CG, and .CV or .WT, go past the cache that other processors do not see.
bool is_coherent(uint32_t cache) { return cache % 2 == 1; }

constexpr uint32_t compare_and_swap = 15;

}  // namespace

// None for memory of size 0, which code may name on a path that it never takes.
Ref Lifter::unbound(ResourceKind kind) {
    const auto found =
        std::ranges::find_if(declared, [&](const Declared& one) { return !one.source && one.kind == kind; });
    if (found != declared.end()) return b.descriptor(static_cast<uint32_t>(found - declared.begin()));
    const uint32_t size = kind == ResourceKind::shared    ? shader.shared_size
                          : kind == ResourceKind::scratch ? shader.local_size + shader.high_local_size
                                                          : 1;
    if (size == 0 && kind == ResourceKind::shared && shader.driver == Driver::cuda)
        refuse("the kernel's shared memory is sized at its launch: the state needs \"shared_size\"");
    if (size == 0) return {};
    declared.push_back({nullptr, kind, {}});
    return b.descriptor(program.add({.kind = kind, .size = size}));
}

Ref Lifter::local_offset(Ref address) {
    if (shader.high_local_size == 0) return address;
    const Ref offset = address.field(0, 24, true);
    return offset + offset.slt(0).select(shader.local_size + shader.high_local_size, 0);
}

Lifter::Words Lifter::at_address(bool is_wide, uint32_t offset, bool is_generic, const Access& access) {
    const Ref base = reg(8);
    const Ref high = is_wide ? get(bits(8, 8) + 1) : zero;
    const Ref low = base + offset;
    const auto in_global_memory = [&] {
        const std::vector<Candidate> all = shader.driver == Driver::cuda
                                               ? std::vector<Candidate>{{nullptr, zero, b.boolean(true)}}
                                               : candidates(high, true);
        return for_each(all, [&](const Candidate& one) {
            if (one.slot) return access(descriptor_of(*one.slot, one.index), low);
            const Ref address = is_wide ? b.pack(base, high) + sign_extend(offset, 32) : b.pack(low, zero);
            return access(unbound(ResourceKind::global), address);
        });
    };
    if (!is_generic) return in_global_memory();

    // The index stands for the window here.
    std::vector<Candidate> spaces;
    Ref elsewhere = b.boolean(true);
    for (const auto& [window, size] : {std::pair(shared_window, shader.shared_size),
                                       std::pair(local_window, shader.local_size + shader.high_local_size)}) {
        if (size == 0) continue;
        const Ref is_low = high.eq(0);
        spaces.push_back({nullptr, b.u32(window), is_low & (low >> 24).eq(window >> 24)});
        elsewhere = elsewhere & ~spaces.back().chosen;
    }
    spaces.push_back({nullptr, zero, elsewhere});
    return for_each(spaces, [&](const Candidate& space) {
        if (space.index == zero) return in_global_memory();
        const Ref within = low & 0xffffff;
        if (space.index.constant() == shared_window) return access(unbound(ResourceKind::shared), within);
        const Ref memory = unbound(ResourceKind::scratch);
        return access(memory, local_offset(within));
    });
}

Lifter::Words Lifter::load_words(Ref memory, Ref offset, uint32_t size, bool coherent) {
    if (!memory) return {zero, zero, zero, zero};
    if (coherent) program.resources[program[memory].imm].coherent = true;
    Words words;
    for (uint32_t i = 0; i < words_of(size); ++i)
        words[i] = load(b, memory, offset + 4 * i, bytes_of(size), coherent ? flag::coherent : 0);
    return words;
}

Lifter::Words Lifter::store_words(Ref memory, Ref offset, uint32_t size, bool coherent) {
    if (!memory) return {};
    if (program.resource_of(memory).kind == ResourceKind::uniform_buffer) refuse("it stores to a uniform buffer");
    if (coherent) program.resources[program[memory].imm].coherent = true;
    for (uint32_t i = 0; i < words_of(size); ++i) {
        const Ref value = get(bits(0, 8) + i);
        store(b, memory, offset + 4 * i, value, bytes_of(size), coherent ? flag::coherent : 0);
    }
    return {};
}

// The predicate's number is inverted. Vulkan's buffers have no faults to report.
void Lifter::report_fault(unsigned first, Value fault) {
    if (bits(first, 3) != 0) b.write(first_predicate + (bits(first, 3) ^ 7), fault);
}

void Lifter::loaded(const Words& words, uint32_t size) {
    for (uint32_t i = 0; i < words_of(size); ++i)
        put(bits(0, 8) + i, size == 1 || size == 3 ? words[i].field(0, 8 * bytes_of(size), true) : words[i]);
}

void Lifter::load_constant() {
    const uint32_t size = bits(48, 3);
    const uint32_t base = at.displacement(20, 16);
    const Ref index = reg(8);
    const uint32_t mode = bits(44, 2);
    // .IL lets the sum run on into later banks. With .IS and .ISL, the register's high half is added to the bank.
    const Ref offset = mode == 0 ? index + base : mode == 1 ? (index + base) & 0xffff : (index & 0xffff) + base;
    const Ref later = mode == 0 ? zero : (mode == 1 ? index + base : index) >> 16;
    const uint32_t first_bank = bits(36, 5);
    const uint32_t end_bank = mode == 0 ? first_bank + 1 : mode == 3 ? 14 : bank_count;
    // A bank that the register names at run time, and the state does not, is not bound and reads as 0.
    bool has_other_bank = false;
    for (uint32_t bank = first_bank + 1; bank < end_bank && !later.constant(); ++bank) {
        slots.ask({bank, base & ~3U});
        has_other_bank |= slots.is_listed(bank);
    }
    if (!later.constant() && !has_other_bank && shader.driver == Driver::deko3d)
        refuse(
            "it chooses a uniform buffer at run time: the state needs to list those that are bound in \"resources\"");
    Words words{zero, zero};
    for (uint32_t bank = first_bank; bank == first_bank || bank < end_bank; ++bank) {
        const Ref chosen = later.eq(bank - first_bank);
        if (chosen == no || (chosen != yes && bank != first_bank && !slots.is_listed(bank))) continue;
        for (uint32_t i = 0; i < words_of(size); ++i)
            words[i] = chosen.select(read_bank(bank, offset + 4 * i, base + 4 * i), words[i]);
    }
    if (size < 4) words[0] = words[0].field((offset & (4 - bytes_of(size))) << 3, 8 * bytes_of(size));
    loaded(words, size);
}

void Lifter::load_local() {
    const Ref memory = unbound(ResourceKind::scratch);
    loaded(load_words(memory, local_offset(reg(8) + at.displacement(20, 24)), bits(48, 3), false), bits(48, 3));
}

void Lifter::store_local() {
    const Ref memory = unbound(ResourceKind::scratch);
    store_words(memory, local_offset(reg(8) + at.displacement(20, 24)), bits(48, 3), false);
}

void Lifter::load_shared() {
    const Ref memory = unbound(ResourceKind::shared);
    loaded(load_words(memory, reg(8) + at.displacement(20, 24), bits(48, 3), false), bits(48, 3));
}

void Lifter::store_shared() {
    const Ref memory = unbound(ResourceKind::shared);
    store_words(memory, reg(8) + at.displacement(20, 24), bits(48, 3), false);
}

void Lifter::load_global() {
    const bool is_sparse = at.opcode == Opcode::LDG_p;
    loaded(at_address(bit(45), at.displacement(20, is_sparse ? 20 : 24), false,
                      [&](Ref memory, Ref offset) {
                          return load_words(memory, offset, bits(48, 3), is_coherent(bits(46, 2)));
                      }),
           bits(48, 3));
    if (is_sparse) report_fault(41, no);
}

void Lifter::store_global() {
    at_address(bit(45), at.displacement(20, 24), false, [&](Ref memory, Ref offset) {
        return store_words(memory, offset, bits(48, 3), is_coherent(bits(46, 2)));
    });
}

void Lifter::load_generic() {
    loaded(at_address(bit(52), bits(20, 32), true,
                      [&](Ref memory, Ref offset) {
                          return load_words(memory, offset, bits(53, 3), is_coherent(bits(56, 2)));
                      }),
           bits(53, 3));
}

void Lifter::store_generic() {
    at_address(bit(52), bits(20, 32), true, [&](Ref memory, Ref offset) {
        return store_words(memory, offset, bits(53, 3), is_coherent(bits(56, 2)));
    });
}

// The types are U32, S32, U64, F32, F16x2 and S64.
Lifter::AtomicKind Lifter::atomic_kind(uint32_t operation, uint32_t type) const {
    using enum AtomicOp;
    const bool is_wide = type == 2 || type == 5;
    if (operation == compare_and_swap) return {compare_exchange, is_wide, 0};
    if (operation > 8 || type > 5) refuse("what this kind of atomic does is not documented");
    if ((type == 3 || type == 4) && operation < 3)
        return {(type == 3 ? std::array{fadd, fmin, fmax} : std::array{add_halves, min_halves, max_halves})[operation],
                false, flag::flush};
    const bool is_signed = type == 1 || type == 5;
    return {std::array{AtomicOp::add, is_signed ? smin : umin, is_signed ? smax : umax, increment, decrement, bit_and,
                       bit_or, bit_xor, exchange}[operation],
            is_wide, 0};
}

// An operation that global memory does not have for the type gives the old value and changes nothing.
Lifter::AtomicKind Lifter::global_atomic_kind(uint32_t operation, uint32_t type) const {
    // By type, a bit for each of ADD, MIN, MAX, INC, DEC, AND, OR, XOR and EXCH, from the lowest up.
    static constexpr std::array<uint32_t, 6> operations{0b1'111'11'111, 0b1'111'00'111, 0b1'111'00'111,
                                                        0b1'000'00'001, 0b1'000'00'111, 0b1'000'00'110};
    const AtomicKind kind = atomic_kind(operation, type);
    return operations[type] >> operation & 1 ? kind : AtomicKind{AtomicOp::bit_or, kind.is_wide, 0, true};
}

// The value and the comparand, from the registers that start at `first`.
std::pair<Ref, Ref> Lifter::atomic_operands(AtomicKind kind, uint32_t first) {
    const auto operand = [&](uint32_t index) {
        return kind.is_wide ? get_pair(first + 2 * index) : get(first + index);
    };
    if (kind.only_reads) return {b.constant(kind.is_wide ? Type::b64 : Type::b32, 0), {}};
    if (kind.op != AtomicOp::compare_exchange) return {operand(0), {}};
    // ATOM and ATOMS can take zero for either.
    const uint32_t zeroed = at.row().mnemonic() == "ATOM"    ? bits(50, 2)
                            : at.row().mnemonic() == "ATOMS" ? bits(28, 2)
                                                             : 0;
    const Ref given = operand(0);
    const Ref other = zeroed == 0 ? operand(1) : b.constant(given.type(), 0);
    return zeroed == 2 ? std::pair(given, other) : std::pair(other, given);
}

Lifter::Words Lifter::atomic_at(Ref memory, Ref offset, AtomicKind kind, uint32_t first) {
    if (!memory) return {zero, zero};
    if (program.resource_of(memory).kind == ResourceKind::uniform_buffer) refuse("it stores to a uniform buffer");
    const auto [value, comparand] = atomic_operands(kind, first);
    const Ref old = atomic(b, memory, offset, kind.op, value, comparand, kind.flags);
    return kind.is_wide ? Words{old.half(0), old.half(1)} : Words{old};
}

void Lifter::atomic_global() {
    const bool is_sparse = at.opcode == Opcode::ATOM_p || at.opcode == Opcode::ATOM_cas_p;
    const bool swaps = at.opcode == Opcode::ATOM_cas || at.opcode == Opcode::ATOM_cas_p;
    const AtomicKind kind = swaps ? atomic_kind(compare_and_swap, 2 * bits(49, 1))
                                  : global_atomic_kind(bits(is_sparse ? 44 : 52, 4), bits(49, 3));
    loaded(at_address(bit(48), is_sparse ? 0 : at.displacement(28, 20), false,
                      [&](Ref memory, Ref offset) { return atomic_at(memory, offset, kind, bits(20, 8)); }),
           kind.is_wide ? 5 : 4);
    if (is_sparse) report_fault(41, no);
}

void Lifter::reduce_global() {
    const AtomicKind kind = global_atomic_kind(bits(23, 3), bits(20, 3));
    at_address(bit(48), at.displacement(28, 20), false,
               [&](Ref memory, Ref offset) { return atomic_at(memory, offset, kind, bits(0, 8)); });
}

void Lifter::atomic_shared() {
    const bool swaps = at.opcode != Opcode::ATOMS;
    const AtomicKind kind = swaps ? atomic_kind(compare_and_swap, 2 * bits(52, 1))
                                  : atomic_kind(bits(52, 4), bits(28, 2) == 3 ? 5 : bits(28, 2));
    const Ref memory = unbound(ResourceKind::shared);
    const Words old = atomic_at(memory, reg(8) + 4 * at.displacement(30, 22), kind, bits(20, 8));
    if (at.opcode != Opcode::ATOMS_cast) return loaded(old, kind.is_wide ? 5 : 4);
    // .CAST says whether it stored.
    const Ref expected = atomic_operands(kind, bits(20, 8)).second;
    result((kind.is_wide ? b.pack(old[0], old[1]) : old[0]).eq(expected).select(1, 0));
}

void Lifter::memory_barrier() {
    shares_memory = true;
    b.emit(Op::Barrier, Type::none, {}, shared_memory | buffers | images | (bits(8, 2) == 0 ? 0U : device_wide));
}

// Code invalidates a line in order to see what others wrote.
void Lifter::control_cache() {
    if (bits(0, 4) == 0) refuse("the host's caches cannot be queried");
    shares_memory |= bits(0, 4) >= 4;
}

}  // namespace dragoman::maxwell
