// The state of lifting one entry point, which the families of operations share.
#pragma once

#include "base/host.hpp"
#include "dxil/decoder/operations.hpp"
#include "dxil/lift/bindings.hpp"
#include "dxil/lift/plan.hpp"
#include "dxil/lift/signature.hpp"
#include "ir/builder.hpp"

namespace dragoman::dxil {

using ir::Op;
using ir::Ref;
inline constexpr ir::Type b1 = ir::Type::b1, b16 = ir::Type::b16, b32 = ir::Type::b32, b64 = ir::Type::b64;

// What an entry point is lifted with.
struct Shader {
    const Container& container;
    const Module& module;
    const Program& program;
    const Settings& settings;
    const Host& host;
    const RootLayout* local_root = nullptr;
};

// What one of LLVM's values has become.
struct Slot {
    enum class Kind : uint8_t {
        unset,
        scalar,     // `object` is the block that computes it
        aggregate,  // `object` is its first leaf
        pointer,    // `value` counts the cells of an Object
        handle      // `value` is the index in a Binding
    };

    Kind kind{};
    bool non_uniform = false;
    uint32_t object = 0;
    ir::Value value;
};

// What a pointer leads into. Memory is an array of cells; a number takes one, or two of 32 bits for its 64.
struct Object {
    uint32_t resource = none;
    uint32_t range = none;  // or a library's resource, whose cells are descriptors
    ir::Type cell = b32;
    uint8_t widths = 0;
    bool is_break_condition = false;
    // It has Direct3D's layout, since its size is limited or another shader sees it. Its pointers count bytes.
    bool is_packed = false;
    // Vulkan has 64-bit atomics only on a variable of such numbers. So they may lie in a second one, from this byte on.
    uint32_t wide_resource = none;
    uint32_t first_wide_byte = 0;
    std::optional<uint32_t> binding;  // of the handles that have been stored in it
};

// A number within an aggregate.
struct Leaf {
    ir::Type type;
    uint64_t bits;  // of a constant
    uint32_t byte;  // in Direct3D's layout
};

class Lifter {
public:
    Lifter(const Shader& lifted, const EntryPoint& entry_point, const Plan& planned, ir::Builder& builder);

    const Shader& shader;
    const Module& module;
    const EntryPoint& entry;
    const Plan& plan;
    ir::Builder& b;
    Bindings bindings;
    Signatures signatures;

    // The instruction at hand.
    const Instruction* instruction = nullptr;
    std::span<const uint32_t> operands;  // of an operation, without its function and number
    Opcode opcode{};
    uint32_t shift = 0;  // of its frame

    PodVector<ir::Value> leaves;
    std::vector<Object> objects;
    uint32_t ray_queries = none;  // their resource
    uint32_t allocated_queries = 0;
    uint32_t sample_patterns = none;  // their resource
    ir::Value position_at_centroid;   // of a pixel shader that asks for that
    uint32_t hit_attributes = none;   // their resource
    Slot task_payload;
    bool is_on_members = false;  // an operation on vectors is being lifted for one member at a time

    // Minimum precision floats are computed in 32 bits.
    ir::Type scalar_type(const Type& type) const { return type.bits == 32 ? b32 : other_scalar_type(type); }
    // A constant's numbers, or with `none` only their types.
    std::vector<Leaf> flatten(uint32_t type, uint32_t constant = none);
    // Fails when hostile input has made us work too long.
    void spend(uint64_t work);

    Slot& slot_of(uint32_t value) { return slots_[value < plan.module_values ? value : value + shift]; }
    const Slot& get(uint32_t value) {
        const Slot& slot = slot_of(value);
        return slot.kind != Slot::Kind::unset ? slot : make_constant(value);
    }
    // Of a slot or a leaf, checked for being computed on every path to here.
    Ref use(ir::Value value) const {
        const ir::BlockId home = b.program[value].block;
        if (!value || !b.program.dominators.dominates(home, user_)) [[unlikely]]
            not_computed();
        return b.ref(value);
    }
    void enter(ir::BlockId block) { user_ = block; }
    const Slot& get(uint32_t value, Slot::Kind kind) {
        const Slot& slot = slot_of(value);
        return slot.kind == kind ? slot : get_slowly(value, kind);
    }
    [[gnu::always_inline]] Ref scalar(uint32_t value) {
        const Slot& slot = get(value, Slot::Kind::scalar);
        if (slot.object != user_ && slot.object != 0 && !b.program.dominators.dominates(slot.object, user_))
            [[unlikely]]
            not_computed();
        return b.ref(slot.value);
    }
    // A scalar is its own leaf 0.
    Ref leaf(uint32_t value, uint32_t index);
    // Makes room for an aggregate's leaves, which are absent at first.
    Slot new_aggregate(uint32_t count);

    // Operands, by position.
    Ref arg(size_t index) { return scalar(operands[index]); }
    Ref arg(size_t index, ir::Type type) { return typed(arg(index), type); }
    Ref word(size_t index) { return arg(index, b32); }
    Ref words(size_t first, unsigned count);
    bool given(size_t index) const { return module.values[operands[index]].kind != Value::Kind::undefined; }
    uint32_t literal(size_t index, uint32_t most = none) const;
    Ref typed(Ref value, ir::Type type) const {
        if (value.type() != type) [[unlikely]]
            mistyped();
        return value;
    }
    // An operand that is no boolean.
    Ref number(size_t index) {
        const Ref value = arg(index);
        if (value.type() == b1) mistyped();
        return value;
    }

    // The result.
    const Type& result_type() const {
        if (instruction->result == none) mistyped();
        return module.type_of(instruction->result);
    }
    // The type of the result's first number, which is what DXIL overloads an operation on.
    const Type& overload() const;
    bool wants(uint32_t member) const {
        return plan.moves_structures || plan.extracted[instruction->result] >> member & 1;
    }
    void give(ir::Value value) { give_unchecked(typed(b.ref(value), scalar_type(result_type()))); }
    void give_unchecked(ir::Value value) {
        slots_[instruction->result + shift] = {Slot::Kind::scalar, false, user_, value};
    }
    void give(const Slot& slot);
    // Members that are not wanted may be absent.
    void give(std::span<const ir::Value> members);
    void give(std::initializer_list<ir::Value> members) { give(std::span(members.begin(), members.size())); }

    // Direct3D keeps the denormals of halves and doubles, and leaves the others to the host unless the function chose.
    ir::Flags float_flags(ir::Type type) const {
        if (type == b32 && strict_denormals_) return denormal_flags_;
        const ir::Flags flags =
            (instruction->precise ? 0 : ir::flag::reorder) | (type == b32 ? ir::flag::any_denormals : 0);
        return has_minimum_precision_ && gives_minimum_precision() ? flags | ir::flag::half_precision : flags;
    }
    // For what does not round.
    ir::Flags denormal_flags(ir::Type type) const {
        return float_flags(type) & (ir::flag::flush | ir::flag::any_denormals);
    }
    // A float operation on one or two operands of the result's type. DXC has folded and shared these already, so they
    // are put in as they are.
    [[gnu::always_inline]] Ref float_operation(Op op, ir::Type type, ir::Value x, ir::Value y = {}) {
        ir::Program& program = b.program;
        const ir::Value made = program.make_blank();
        ir::Inst& inst = program[made];
        ir::Head{op, type, float_flags(type)}.write(inst, 0);
        inst.count = y ? 2 : 1;
        inst.args = {x, y};
        inst.pool = inst.uses = 0;
        inst.origin = b.origin;
        inst.nonzero_bits = ~0U;
        program.append(program.blocks[user_].body, user_, made);
        return b.ref(made);
    }
    bool waves_exclude_helpers() const { return waves_exclude_helpers_; }
    // Between a number and the 32 bits that stand for it in a signature or a texel.
    Ref narrow(Ref value, const Type& type);
    Ref widen(Ref value, const Type& type, bool is_signed);

    [[noreturn]] static void mistyped();
    // For a pointer or a handle that may lead into more than one object.
    [[noreturn]] static void mixes_objects();

private:
    const Slot& make_constant(uint32_t value);
    // For a slot that is not of that kind: a constant that has not been made yet, or an error.
    const Slot& get_slowly(uint32_t value, Slot::Kind kind);
    ir::Type other_scalar_type(const Type& type) const;
    uint64_t constant_bits(const Type& type, uint64_t bits) const;
    [[noreturn]] static void not_computed();
    bool gives_minimum_precision() const;

    PodVector<Slot> slots_;
    ir::BlockId user_ = 0;
    uint64_t work_ = 0;
    unsigned expression_depth_ = 0;
    bool has_minimum_precision_ = false;
    bool strict_denormals_ = false;
    ir::Flags denormal_flags_ = 0;
    bool waves_exclude_helpers_ = false;
};

// instructions.cpp
// Lifts a run of float arithmetic, and gives the position after it.
uint32_t lift_float_binaries(Lifter& l, uint32_t at, uint32_t end);
void lift_arithmetic(Lifter& l);
void lift_aggregate(Lifter& l);
Ref divide_unsigned(Op op, Ref dividend, Ref divisor);

// memory.cpp
void lift_memory(Lifter& l);
Slot global_pointer(Lifter& l, uint32_t global);
Slot element_pointer(Lifter& l, std::span<const uint32_t> operands);
// A variable whose contents have that type, and a pointer to it.
Slot new_object(Lifter& l, ir::ResourceKind kind, uint32_t type);
bool is_packed(const Lifter& l, ir::ResourceKind kind, uint32_t type);
uint32_t size_of_object(const Lifter& l, ir::ResourceKind kind, uint32_t type);
uint32_t pointee(const Lifter& l, uint32_t pointer_type);
// The type that the operand at that position points to, as the operation's declaration has it.
uint32_t pointee_of_operand(const Lifter& l, size_t index);
void copy(Lifter& l, const Slot& to, const Slot& from, uint32_t type);

// A file each.
void lift_float(Lifter& l);
void lift_integer(Lifter& l);
void lift_buffer(Lifter& l);
void lift_texture(Lifter& l);
void lift_stage(Lifter& l);
void lift_wave(Lifter& l);
void lift_ray_query(Lifter& l);
void lift_ray_tracing(Lifter& l);

// vectors.cpp. Lifts an operation that gives a vector, with a function that knows only scalars.
void lift_members(Lifter& l, void (*lift)(Lifter&));

// wave.cpp. Outside pixel shaders, derivatives are differences between lanes.
Ref derivative(Lifter& l, Ref value, bool along_y, bool fine);

// texture.cpp
void load_texel(Lifter& l, const Slot& handle, Ref coordinates, ir::Value level = {}, ir::Value sample = {});
// The four values are the operands from `first` on.
void store_texel(Lifter& l, const Slot& handle, Ref coordinates, size_t first, ir::Value sample = {});
unsigned coordinate_count(Shape shape);
std::array<ir::Value, 2> sample_position(Lifter& l, Ref count, Ref index);

// stage.cpp
void begin_stage(Lifter& l);
void end_stage(Lifter& l);

// ray_tracing.cpp
void bind_ray_parameters(Lifter& l);
// The operand at that position, which must be an acceleration structure.
Ref acceleration_structure(Lifter& l, size_t index);

}  // namespace dragoman::dxil
