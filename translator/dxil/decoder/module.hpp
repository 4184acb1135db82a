// An LLVM module, as much of it as DXIL uses, in dense arrays. Every index in it has been checked against its array;
// whether an operand has the right type is for its user to check.
#pragma once

#include <span>
#include <string_view>

#include "base/bytes.hpp"
#include "base/pod_vector.hpp"

namespace dragoman::dxil {

inline constexpr uint32_t none = ~0U;

// A run in one of the module's pools.
struct Run {
    uint32_t first = 0;
    uint32_t count = 0;
};

struct Type {
    enum class Kind : uint8_t { nothing, integer, floating, pointer, array, vector, structure, function, other };

    Kind kind = Kind::other;
    uint8_t bits = 0;         // of a number
    uint32_t element = none;  // of an array, vector or pointer; a function's result
    uint32_t length = 0;      // of an array or vector; a pointer's address space
    Run members;              // of a structure; a function's parameters
    uint32_t leaves = 0;      // how many numbers and pointers it holds, up to `none`
    uint32_t words = 0;       // the same, with those of 64 bits counted twice
    uint8_t widths = 0;       // the bits of them all, ored
    uint8_t alignment = 1;    // in Direct3D's layout, where each number lies at a multiple of its size
    uint32_t bytes = 0;

    // Where it starts, after that many bytes of others.
    uint64_t place_after(uint64_t end) const { return (end + alignment - 1) & ~uint64_t{alignment - 1U}; }
};

struct Value {
    enum class Kind : uint8_t {
        result,  // `index` is the instruction's
        number,  // `bits`
        zero,    // of an aggregate or pointer
        undefined,
        aggregate,   // `index` and `bits` are a Run of values
        data,        // `index` and `bits` are a Run in Module::data
        expression,  // `index` is in Module::expressions
        global,      // `index` is in Module::globals
        function,    // `index` is in Module::functions
        parameter,   // `index` is its position
        other
    };

    Kind kind = Kind::other;
    uint32_t type = 0;
    uint32_t index = 0;
    uint64_t bits = 0;

    Run run() const { return {index, static_cast<uint32_t>(bits)}; }
};

// Each with its operands, which are values but for those in brackets.
enum class Code : uint8_t {
    binary,            // a, b
    cast,              // a
    compare,           // a, b
    select,            // condition, if true, if false
    phi,               // value, [block], ...
    call,              // [function], arguments
    extract_value,     // aggregate, [indices]
    insert_value,      // aggregate, value, [indices]
    extract_element,   // vector, index
    insert_element,    // vector, value, index
    shuffle,           // a, b, mask
    allocate,          // [type], count
    element_pointer,   // [type], pointer, indices
    load,              // pointer
    store,             // pointer, value
    atomic,            // pointer, value
    compare_exchange,  // pointer, expected, value
    fence,
    // Terminators.
    branch,   // [block], or: condition, [if true], [if false]
    switch_,  // selector, [default], value, [block], ...
    return_,  // nothing, or the result
    unreachable
};

// As LLVM numbers them.
enum class Binary : uint8_t { add, sub, mul, udiv, sdiv, urem, srem, shl, lshr, ashr, bit_and, bit_or, bit_xor };
enum class Cast : uint8_t {
    trunc,
    zext,
    sext,
    fptoui,
    fptosi,
    uitofp,
    sitofp,
    fptrunc,
    fpext,
    ptrtoint,
    inttoptr,
    bitcast,
    addrspacecast
};

enum class Hint : uint8_t { absent, branch, flatten, unroll, keep_loop };

struct Instruction {
    Code code{};
    uint8_t detail = 0;  // Binary, Cast, or LLVM's number for the predicate or the atomic operation
    bool precise : 1 = false;
    bool on_floats : 1 = false;  // of a binary instruction or a comparison
    Hint hint{};
    uint32_t result = none;
    Run operands;
};

struct Global {
    Run name;
    uint32_t type = 0;  // of its contents
    uint32_t space = 0;
    uint32_t initializer = none;
    bool constant = false;
};

struct Function {
    enum class Kind : uint8_t { defined, operation, ignored, external };
    enum class Denormals : uint8_t { any, preserve, flush };

    Run name;
    uint32_t type = 0;
    Kind kind{};
    Denormals denormals{};
    bool waves_include_helpers = false;
    Run values;  // its own, parameters first
    Run blocks;  // in Module::blocks; operands count from the first
};

struct Metadata {
    enum class Kind : uint8_t { other, text, value, node };

    Kind kind{};
    Run run;  // a value is `first`; a node's entries are indices or `none`
};

struct Module {
    PodVector<Type> types;
    PodVector<Value> values;
    PodVector<Global> globals;
    PodVector<Function> functions;
    PodVector<Run> blocks;  // of instructions
    PodVector<Instruction> instructions;
    PodVector<Instruction> expressions;
    PodVector<Metadata> metadata;
    Run entry_points;  // metadata
    Run resources;
    std::string_view vendor;  // whose intrinsics' structure is among the types

    PodVector<uint32_t> lists;
    PodVector<uint64_t> data;
    PodVector<char> letters;

    std::span<const uint32_t> list(Run run) const { return {lists.data() + run.first, run.count}; }
    std::string_view text(Run run) const { return {letters.data() + run.first, run.count}; }
    const Type& type_of(uint32_t value) const { return types[values[value].type]; }
    // The type of a vector's members, or of any other value itself.
    const Type& number_type(uint32_t value) const {
        const Type& type = type_of(value);
        return type.kind == Type::Kind::vector ? types[type.element] : type;
    }
    // The type of an aggregate's member.
    uint32_t member_type(uint32_t aggregate, uint64_t index) const;
};

Module read_module(Bytes bitcode);

}  // namespace dragoman::dxil
