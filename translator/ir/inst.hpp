// Values, their types, and the instructions that make them.
#pragma once

#include <array>
#include <cstdint>

#include "ir/op.hpp"

namespace dragoman::ir {

// A handle on an instruction and its result. The default is no value.
struct Value {
    uint32_t id = 0;

    explicit operator bool() const { return id != 0; }
    friend auto operator<=>(Value, Value) = default;
};
inline constexpr Value no{1};
inline constexpr Value yes{2};

// A value is bits of a width, or a vector of up to four such. How they are read is up to each operation.
enum class Type : uint8_t { none, b1, b16, b32, b64, descriptor };

constexpr Type vector_of(Type scalar, unsigned count) {
    return static_cast<Type>(static_cast<unsigned>(scalar) | (count - 1) << 3);
}
constexpr Type scalar_of(Type type) { return static_cast<Type>(static_cast<unsigned>(type) & 7); }
constexpr unsigned components(Type type) { return (static_cast<unsigned>(type) >> 3) + 1; }
constexpr unsigned width(Type type) {
    return static_cast<unsigned>(0x00'40'20'10'01'00 >> 8 * static_cast<unsigned>(scalar_of(type)) & 0xff);
}

using Flags = uint8_t;
namespace flag {
// Float operations. Without flags they round to nearest even and keep denormals.
inline constexpr Flags down = 1, up = 2, to_zero = 3, rounding = 3;
inline constexpr Flags flush = 4;           // denormal operands and results count as zero
inline constexpr Flags reorder = 8;         // the host may fuse, split and reorder
inline constexpr Flags any_denormals = 16;  // it may keep or flush them, and take either zero for the lesser
inline constexpr Flags relaxed = reorder | any_denormals;
inline constexpr Flags half_precision = 32;  // the host may compute it in 16 bits

inline constexpr Flags uniform = 1;      // Phi: the guest holds it once for a whole wave, as Op::Uniform says
inline constexpr Flags non_uniform = 1;  // Descriptor: the index differs between lanes
inline constexpr Flags coherent = 1;     // Load, Store: others may look while this runs
inline constexpr Flags residency = 1;    // image reads: the result is the residency code, not the texel
// Load, Fetch, ImageRead, ImageWrite: the front end has checked it, or it is at a fixed place that the state vouches
// for.
inline constexpr Flags in_bounds = 2;
inline constexpr Flags aligned = 4;  // Load from global memory: a vector lies at a multiple of its size

inline constexpr Flags guarded = 128;  // it has a further, last operand, and runs only where that is true
}  // namespace flag

// The immediate of FFma.
enum Fusion : uint32_t {
    fused,        // it rounds once, unless its flags allow more
    host_fuses,   // the same, and fit_floats counts on the host for that
    rounds_twice  // fit_floats splits it, where its last bit matters
};

// A comparison is the set of outcomes for which it holds.
enum Relation : uint32_t {
    less = 1,
    equal = 2,
    greater = 4,
    unordered = 8,  // floats
    is_signed = 8,  // integers
};

// The Relation that holds when the two operands change places.
constexpr uint32_t with_operands_swapped(uint32_t relation) {
    return (relation & ~uint32_t{less | greater}) | (relation & less) << 2 | (relation & greater) >> 2;
}

enum class AtomicOp : uint8_t {
    add,
    umin,
    smin,
    umax,
    smax,
    bit_and,
    bit_or,
    bit_xor,
    exchange,
    compare_exchange,
    // A pass makes loops of the rest.
    increment,  // old >= value ? 0 : old + 1
    decrement,  // old == 0 || old > value ? value : old - 1
    fadd,
    fmin,
    fmax,
    reverse_subtract,        // value - old
    clear_and_set,           // old & ~comparand | value
    wrap,                    // old >= comparand ? old - comparand : old + value
    compare_exchange_float,  // compares as floats
    add_halves,              // on both halves of a word
    min_halves,
    max_halves,
};

// What a Barrier does.
enum Fence : uint32_t {
    wait = 1,  // for the workgroup, or the patch
    shared_memory = 2,
    buffers = 4,
    images = 8,
    device_wide = 16,  // the memory is ordered for the whole device, not the workgroup
    wave_only = 32,    // it waits for the lanes of the wave that are together
};

enum class Combine : uint8_t {
    add,
    multiply,
    umin,
    smin,
    umax,
    smax,
    bit_and,
    bit_or,
    bit_xor
};  // umin and umax for floats
enum class Scan : uint8_t { total, inclusive, exclusive };
constexpr uint32_t reduction(Combine combine, Scan scan) {
    return static_cast<uint32_t>(combine) | static_cast<uint32_t>(scan) << 8;
}

using BlockId = uint32_t;
class Program;

struct Inst {
    // These make an instruction's identity, as value numbering sees it.
    Op op = Op::Undef;
    Type type = Type::none;
    Flags flags = 0;
    uint8_t epoch = 0;  // no part of it: Program::epoch, once the builder has come by here
    uint32_t imm = 0;
    uint32_t count = 0;           // of operands
    std::array<Value, 3> args{};  // the first three operands, if there are no more; a constant's two words

    uint32_t pool = 0;  // where its operands start in Program::pool, if there are more
    BlockId block = 0;
    Value next;                   // in its block
    uint32_t origin = 0;          // the offset of the guest instruction that it came from
    uint32_t uses = 0;            // as of the last eliminate_dead_code()
    uint32_t nonzero_bits = ~0U;  // the bits that a 32-bit value may have set

    uint64_t constant() const { return args[0].id | uint64_t{args[1].id} << 32; }
    // Those that say nothing of a guard.
    Flags own_flags() const { return flags & static_cast<Flags>(~flag::guarded); }
    bool is_in_bounds() const {
        return flags & flag::in_bounds &&
               (op == Op::Load || op == Op::Fetch || op == Op::ImageRead || op == Op::ImageWrite);
    }
    Effect effect() const { return info(op).effect; }
    Family family() const { return info(op).family; }
    bool is_pure() const { return info(op).is_pure; }
    bool is_function() const { return info(op).is_function; }
    bool has_side_effect() const { return info(op).has_side_effect; }
};

}  // namespace dragoman::ir
