// Loads, stores and atomics.
#include "maxwell/lift/memory.hpp"

#include "lower/memory.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// What one instruction does, in whatever memory its address turns out to lie.
struct Transfer {
    enum Kind : uint8_t { load, store, atomic };

    Kind kind;
    Size size;
    bool is_coherent = false;
    Atomic how{};

    Results run(Builder& b, Ref memory, Ref offset, std::span<const Ref> data) const {
        Results words;
        if (!memory) {
            std::fill_n(words.begin(), kind == store ? 0 : size.words(), b.u32(0));
            return words;
        }
        Resource& resource = b.program.resources[b.program[memory].imm];
        if (kind != load && resource.kind == ResourceKind::uniform_buffer)
            fail_at(b.origin, "it stores to a uniform buffer");
        resource.coherent |= is_coherent;
        if (kind == atomic) return words_of(ir::atomic(b, memory, offset, how.op, data[0], data[1], how.flags));
        const uint32_t bytes = std::min(size.bytes, 4U);
        const Flags flags = is_coherent ? flag::coherent : 0;
        if (is_coherent && size.bytes >= 8 && resource.kind == ResourceKind::global)
            return in_pairs(b, memory, offset, data);
        for (uint32_t i = 0; i < size.words(); ++i) {
            if (kind == load) words[i] = ir::load(b, memory, offset + 4 * i, bytes, flags);
            if (kind == store) ir::store(b, memory, offset + 4 * i, data[i], bytes, flags);
        }
        return words;
    }

    // Blocks hand each other a flag and a value in one access, so its words must not be seen apart.
    Results in_pairs(Builder& b, Ref memory, Ref address, std::span<const Ref> data) const {
        Results words;
        for (uint32_t i = 0; i < size.words(); i += 2) {
            const Ref at = (address + 4 * i) & ~uint64_t{7};
            if (kind == store) {
                b.emit(Op::Store, Type::none, {memory, at, b.pack(data[i], data[i + 1])}, 0, flag::coherent);
            } else {
                const Ref both = b.emit(Op::Load, Type::b64, {memory, at}, 0, flag::coherent);
                words[i] = both.half(0);
                words[i + 1] = both.half(1);
            }
        }
        return words;
    }
};
using Data = std::array<Ref, 4>;

Data stored_words(Lifter& l, const Input& first, Size size) {
    Data data;
    for (uint32_t i = 0; i < size.words(); ++i) data[i] = l.get(first.value + i);
    return data;
}

Results in_shared(Lifter& l, Ref offset, const Transfer& transfer, const Data& data = {}) {
    // Dynamic shared memory starts where the static ends.
    const auto base = static_cast<int32_t>(split_offset(l.b.program, offset).constant);
    if (l.shader.has_dynamic_shared && std::cmp_greater_equal(std::max(base, 0), l.shader.shared_size))
        l.descriptors.expect_dynamic_shared(l.b);
    return transfer.run(l.b, l.descriptors.unbound(l.b, ResourceKind::shared), offset, data);
}

// The high part of local memory lies at the top of its 24-bit addresses.
Results in_local(Lifter& l, Ref address, const Transfer& transfer, const Data& data = {}) {
    const Ref memory = l.descriptors.unbound(l.b, ResourceKind::scratch);
    if (l.shader.high_local_size == 0) return transfer.run(l.b, memory, address, data);
    const Ref offset = address.field(0, 24, true);
    return transfer.run(l.b, memory, offset + offset.slt(0).select(l.shader.local_size + l.shader.high_local_size, 0),
                        data);
}

Results in_global(Lifter& l, Address address, bool is_long, const Transfer& transfer, const Data& data = {}) {
    const auto device_address = [=](Ref base, Ref high) {
        Builder& b = *base.builder;
        return is_long ? b.pack(base, high) + sign_extend(address.offset, 32) : b.pack(base + address.offset, b.u32(0));
    };
    const Ref base = l.get(address.reg);
    const Ref high = is_long ? l.get(address.reg + 1) : l.zero;
    // A kernel's pointers are all device addresses, but for those to its file's variables.
    if (l.shader.cubin && l.shader.cubin->variables.empty()) {
        const Ref memory = l.descriptors.unbound(l.b, ResourceKind::global);
        return transfer.run(l.b, memory, device_address(base, high), data);
    }
    const bool writes = transfer.kind != Transfer::load;
    const Ref handle = raw_handle(l.b, HandleUse{HandleUse::address}.encoded(), std::array<Value, 1>{high});
    const RawAccess access(
        l.b, writes ? Op::RawWrite : Op::RawRead,
        std::array<Value, 6>{handle, base, data[0], data[1], data[2], data[3]},
        [=, &banks = l.banks](Builder& b, std::span<const Bound> bound, std::span<const Ref> operands) {
            const Ref low = operands[0];
            return banks.at_address(
                b, bound[0], low + address.offset, writes,
                [&] { return device_address(low, b.ref(b.program.operand(bound[0].handle, 0))); },
                [&](Ref memory, Ref offset) { return transfer.run(b, memory, offset, operands.subspan(1)); });
        });
    return results_of(access, transfer.kind == Transfer::store ? 0 : transfer.size.words());
}

// A generic address may also lie in the window of shared or of local memory.
Results in_any(Lifter& l, Address address, bool is_long, const Transfer& transfer, const Data& data = {}) {
    const Ref low = l.sum_of(address);
    const Ref is_low = is_long ? l.get(address.reg + 1).eq(0) : l.b.boolean(true);
    const auto is_in = [&](uint32_t window, uint32_t size) {
        return size == 0 ? l.b.boolean(false) : is_low & (low >> 24).eq(window >> 24);
    };
    const Ref is_shared = is_in(shared_window, l.shader.shared_size + l.shader.has_dynamic_shared);
    const Ref is_local = is_in(local_window, l.shader.local_size + l.shader.high_local_size);
    const Ref not_shared = ~is_shared;
    return for_each_case(l.b, std::array{is_shared, is_local, not_shared & ~is_local}, false, [&](size_t which) {
        if (which == 2) return in_global(l, address, is_long, transfer, data);
        return (which == 0 ? in_shared : in_local)(l, low & 0xffffff, transfer, data);
    });
}

// An operation that global memory does not have for the type gives the old value and changes nothing.
Results global_atomic(Lifter& l, Address address, bool is_long, AtomicName name, AtomicType type,
                      AtomicOperands first) {
    // By type, a bit for each of ADD, MIN, MAX, INC, DEC, AND, OR, XOR and EXCH, from the lowest up.
    static constexpr std::array<uint32_t, 6> operations{0b1'111'11'111, 0b1'111'00'111, 0b1'111'00'111,
                                                        0b1'000'00'001, 0b1'000'00'111, 0b1'000'00'110};
    Atomic how = atomic_of(l.b, name, type);
    if (name != AtomicName::cas && !(operations[static_cast<size_t>(type)] >> static_cast<uint32_t>(name) & 1)) {
        how = {AtomicOp::bit_or, how.is_wide};
        first = {};
    }
    const auto [value, comparand] = atomic_operands(l, name, type, first);
    return in_global(l, address, is_long, {Transfer::atomic, size_of(type), false, how}, {value, comparand});
}

}  // namespace

Atomic atomic_of(const Builder& b, AtomicName name, AtomicType type) {
    using enum AtomicOp;
    const auto index = static_cast<size_t>(name);
    if (name == AtomicName::cas) return {compare_exchange, is_wide(type)};
    if (name == AtomicName::safeadd) fail_at(b.origin, "what this kind of atomic does is not documented");
    if (type == AtomicType::f32 && index < 3) return {std::array{fadd, fmin, fmax}[index], false, flag::flush};
    if (type == AtomicType::f16x2 && index < 3)
        return {std::array{add_halves, min_halves, max_halves}[index], false, flag::flush};
    const bool has_sign = type == AtomicType::s32 || type == AtomicType::s64;
    return {std::array{AtomicOp::add, has_sign ? smin : umin, has_sign ? smax : umax, increment, decrement, bit_and,
                       bit_or, bit_xor, exchange}[index],
            is_wide(type)};
}

std::array<Ref, 2> atomic_operands(Lifter& l, AtomicName name, AtomicType type, AtomicOperands first) {
    const auto operand = [&](uint32_t number) { return is_wide(type) ? l.get_pair(number) : l.get(number); };
    return {operand(first.value), name == AtomicName::cas ? operand(first.comparand) : Ref{}};
}

Results results_of(const RawAccess& access, uint32_t count) {
    Results words;
    for (uint32_t i = 0; i < count; ++i) words[i] = access.result(i);
    return words;
}

void set_loaded(Lifter& l, Dest to, Size size, const Results& words) {
    for (uint32_t i = 0; i < size.words(); ++i)
        l.set(to.reg + i, size.is_signed ? words[i].field(0, 8 * size.bytes, true) : words[i]);
}

// .IL lets the sum run on into later banks. With .IS and .ISL, the register's high half is added to the bank.
void lift(Lifter& l, const op::LDC& in) {
    const auto [first_bank, address] = in.from;
    const Ref index = l.get(address.reg);
    const bool is_segmented = in.mode == op::LDC::segmented || in.mode == op::LDC::segmented_low;
    const Ref sum = (is_segmented ? index & 0xffff : index) + address.offset;
    const Ref offset = in.mode == op::LDC::linear ? sum & 0xffff : sum;
    const Ref later = in.mode == op::LDC::in_bank ? l.zero : (is_segmented ? index : sum) >> 16;
    const uint32_t end_bank = std::max(in.mode == op::LDC::segmented_low ? 14 : bank_count, first_bank + 1);

    // Which other banks are bound is said by the state. If it is silent, they are all that the code can reach; but
    // deko3d's programs bind few of theirs, and there the code has to bound its choice or to name the banks elsewhere.
    uint32_t others = 0;
    for (uint32_t bank = first_bank + 1; bank < end_bank && !later.constant(); ++bank)
        if (later.eq(bank - first_bank) != no) others |= 1U << bank;
    const bool is_listed = others != 0 && l.banks.lists_any(others | 1U << first_bank, address.offset);
    const bool is_open =
        others != 0 && l.shader.driver != Driver::none && l.b.program[later].nonzero_bits >= bank_count;
    if (is_open && !is_listed) l.banks.require_any_bound(others, l.b.origin);

    Results words{{l.zero, l.zero}};
    for (uint32_t bank = first_bank; bank < end_bank; ++bank) {
        const Ref chosen = later.eq(bank - first_bank);
        if (chosen == no) continue;
        const bool if_bound = others >> bank & 1 && (is_listed || is_open);
        for (uint32_t i = 0; i < in.moved.words(); ++i)
            words[i] = chosen.select(l.banks.read(l.b, bank, offset + 4 * i, if_bound), words[i]);
        if (chosen == yes) break;
    }
    if (const uint32_t bytes = in.moved.bytes; bytes < 4)
        words[0] = words[0].field((offset & (4 - bytes)) << 3, 8 * bytes);
    set_loaded(l, in.to, in.moved, words);
}

void lift(Lifter& l, const op::LDL& in) {
    set_loaded(l, in.to, in.moved, in_local(l, l.sum_of(in.from), {Transfer::load, in.moved}));
}

void lift(Lifter& l, const op::STL& in) {
    const Ref address = l.sum_of(in.to);
    in_local(l, address, {Transfer::store, in.moved}, stored_words(l, in.data, in.moved));
}

void lift(Lifter& l, const op::LDS& in) {
    set_loaded(l, in.to, in.moved, in_shared(l, l.sum_of(in.from), {Transfer::load, in.moved}));
}

void lift(Lifter& l, const op::STS& in) {
    const Ref address = l.sum_of(in.to);
    in_shared(l, address, {Transfer::store, in.moved}, stored_words(l, in.data, in.moved));
}

// Here and below: Vulkan's buffers have no faults to report.
void lift(Lifter& l, const op::LDG& in) {
    set_loaded(l, in.to, in.moved, in_global(l, in.from, in.is_long, {Transfer::load, in.moved, in.is_coherent}));
    l.set_predicate(in.fault, no);
}

void lift(Lifter& l, const op::STG& in) {
    in_global(l, in.to, in.is_long, {Transfer::store, in.moved, in.is_coherent}, stored_words(l, in.data, in.moved));
}

void lift(Lifter& l, const op::LD& in) {
    set_loaded(l, in.to, in.moved, in_any(l, in.from, in.is_long, {Transfer::load, in.moved, in.is_coherent}));
}

void lift(Lifter& l, const op::ST& in) {
    in_any(l, in.to, in.is_long, {Transfer::store, in.moved, in.is_coherent}, stored_words(l, in.data, in.moved));
}

void lift(Lifter& l, const op::ATOM& in) {
    set_loaded(l, in.to, size_of(in.type), global_atomic(l, in.at, in.is_long, in.name, in.type, in.data));
    l.set_predicate(in.fault, no);
}

void lift(Lifter& l, const op::ATOM_cas& in) {
    set_loaded(l, in.to, size_of(in.type), global_atomic(l, in.at, in.is_long, AtomicName::cas, in.type, in.data));
    l.set_predicate(in.fault, no);
}

void lift(Lifter& l, const op::RED& in) { global_atomic(l, in.at, in.is_long, in.name, in.type, in.data); }

void lift(Lifter& l, const op::ATOMS& in) {
    const Transfer transfer{Transfer::atomic, size_of(in.type), false, atomic_of(l.b, in.name, in.type)};
    const Ref value = atomic_operands(l, in.name, in.type, in.data)[0];
    set_loaded(l, in.to, transfer.size, in_shared(l, l.sum_of(in.at), transfer, {value}));
}

void lift(Lifter& l, const op::ATOMS_cas& in) {
    const Transfer transfer{Transfer::atomic, size_of(in.type), false, atomic_of(l.b, AtomicName::cas, in.type)};
    const auto [value, comparand] = atomic_operands(l, AtomicName::cas, in.type, in.data);
    const Results old = in_shared(l, l.sum_of(in.at), transfer, {value, comparand});
    if (in.gives_old) return set_loaded(l, in.to, transfer.size, old);
    // .CAST says whether it stored.
    l.set(in.to.reg, (is_wide(in.type) ? l.b.pack(old[0], old[1]) : old[0]).eq(comparand).select(1, 0));
}

void lift(Lifter& l, const op::MEMBAR& in) {
    l.shares_memory = true;
    l.b.emit(Op::Barrier, Type::none, {},
             shared_memory | buffers | images | (in.is_device_wide ? uint32_t{device_wide} : 0));
}

// Code invalidates a line in order to see what others wrote.
void lift(Lifter& l, const op::CCTL& in) {
    if (in.operation == op::CCTL::query) l.refuse("the host's caches cannot be queried");
    l.shares_memory |= in.operation >= op::CCTL::write_back;
}

}  // namespace dragoman::maxwell
