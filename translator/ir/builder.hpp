// Makes instructions, folding and sharing them as it goes.
//
// A front end adds and links all blocks and sets their exits, makes a Builder, and then for each block of
// Program::order calls enter(), builds, and for a branch calls set_condition(). Last it calls finish(). A pass calls
// rewrite() or replace_all().
#pragma once

#include <bit>
#include <concepts>
#include <initializer_list>
#include <unordered_map>

#include "ir/program.hpp"
#include "ir/ssa.hpp"

namespace dragoman::ir {

// A value, or a number that becomes a constant as wide as the value beside it.
struct Operand {
    Operand(Value given) : value(given) {}  // NOLINT(google-explicit-constructor)
    template <std::integral T>
    Operand(T number) : bits(static_cast<uint64_t>(number)) {}  // NOLINT(google-explicit-constructor)

    Value value;
    uint64_t bits = 0;
};

// An empty Ref has no builder. Computing with one is our fault, which must refuse the shader and spare the application.
class CheckedBuilder {
public:
    CheckedBuilder(Builder* builder = nullptr) : builder_(builder) {}  // NOLINT(google-explicit-constructor)
    Builder& operator*() const {
        if (!builder_) missing();
        return *builder_;
    }
    Builder* operator->() const { return &**this; }

private:
    [[noreturn, gnu::cold]] static void missing();

    Builder* builder_;
};

// A value that knows its builder, so that integer and boolean arithmetic can be written as such.
struct Ref : Value {
    CheckedBuilder builder;

    Type type() const;
    std::optional<uint64_t> constant() const;
    Ref with(Op op, Operand other) const;

    Ref operator+(Operand other) const { return with(Op::IAdd, other); }
    Ref operator-(Operand other) const { return with(Op::ISub, other); }
    Ref operator*(Operand other) const { return with(Op::IMul, other); }
    Ref operator&(Operand other) const { return with(Op::And, other); }
    Ref operator|(Operand other) const { return with(Op::Or, other); }
    Ref operator^(Operand other) const { return with(Op::Xor, other); }
    Ref operator<<(Operand other) const { return with(Op::Shl, other); }
    Ref operator>>(Operand other) const { return with(Op::Shr, other); }
    Ref sar(Operand other) const { return with(Op::Sar, other); }
    Ref operator~() const;
    Ref operator-() const;

    Ref compare(uint32_t relation, Operand other) const;
    Ref eq(Operand other) const { return compare(equal, other); }
    Ref ne(Operand other) const { return compare(less | greater, other); }
    Ref ult(Operand other) const { return compare(less, other); }
    Ref ugt(Operand other) const { return compare(greater, other); }
    Ref slt(Operand other) const { return compare(less | is_signed, other); }
    Ref sgt(Operand other) const { return compare(greater | is_signed, other); }

    // Of a boolean. Two numbers make 32 bits.
    Ref select(Operand if_true, Operand if_false) const;
    Ref field(Operand first, Operand count, bool is_signed = false) const;
    Ref insert(Operand field, Operand first, Operand count) const;
    Ref resize(Type type, bool is_signed = false) const;
    // A vector's component. A scalar is its own component 0.
    Ref operator[](unsigned index) const;
    // 0 for the low half of its bits, 1 for the high.
    Ref half(unsigned index) const;
};

// What an access gives, word by word.
struct Results : std::array<Ref, 16> {};

// What one of an access's handles is bound to: see ir/binder.hpp.
struct Bound {
    uint32_t candidate = 0;
    Ref index;     // the candidate's, as it is at the access
    Value handle;  // its operands are the words as the code has them
};

struct Rule;

class Builder {
public:
    explicit Builder(Program& target);

    Program& program;
    uint32_t origin = 0;  // given to new instructions

    Ref ref(Value value) { return {value, this}; }
    Ref constant(Type type, uint64_t bits) { return ref(number(type, bits)); }
    Ref u32(uint32_t bits) {
        const Value small = bits < program.small_numbers.size() ? program.small_numbers[bits] : Value{};
        return ref(small ? small : word(bits));
    }
    Ref u64(uint64_t bits) { return constant(Type::b64, bits); }
    Ref f32(float number) { return u32(std::bit_cast<uint32_t>(number)); }
    Ref boolean(bool truth) { return ref(truth ? yes : no); }
    // A float of any width; the number has to fit a half exactly.
    Ref float_constant(Type type, double number);
    Ref undef(Type type) { return ref(leaf(Op::Undef, type, 0)); }
    Ref operand(Operand given, Type type) { return given.value ? ref(given.value) : constant(type, given.bits); }

    Ref emit(Op op, Type type, std::span<const Value> args, uint32_t imm = 0, Flags flags = 0) {
        return ref(build({op, type, flags, imm}, args));
    }
    [[gnu::always_inline]] Ref emit(Op op, Type type, std::initializer_list<Value> args = {}, uint32_t imm = 0,
                                    Flags flags = 0) {
        const size_t count = args.size();
        if (count > 3) return emit(op, type, std::span(args.begin(), count), imm, flags);
        const Value* const given = args.begin();
        return ref(build({op, type, flags, imm}, count > 0 ? given[0] : Value{}, count > 1 ? given[1] : Value{},
                         count > 2 ? given[2] : Value{}, size32(args)));
    }
    // The result is a boolean, or of the first operand's type.
    [[gnu::always_inline]] Ref operator()(Op op, std::initializer_list<Value> args, Flags flags = 0) {
        return emit(op, info(op).result == 'b' ? Type::b1 : program[*args.begin()].type, args, 0, flags);
    }
    Ref fcmp(uint32_t relation, Value a, Value b, Flags flags = 0) {
        return emit(Op::FCmp, Type::b1, {a, b}, relation, flags);
    }
    Ref select(Value condition, Value a, Value b) { return emit(Op::Select, program[a].type, {condition, a, b}); }
    Ref pack(Value low, Value high);
    // Of one component, that component.
    Ref vector(std::span<const Value> parts);
    Ref vector(std::initializer_list<Value> parts) { return vector(std::span(parts.begin(), parts.size())); }
    Ref descriptor(uint32_t resource, Value index = {}, Flags flags = 0) {
        return emit(Op::Descriptor, Type::descriptor, {index}, resource, flags);
    }
    // `element` counts only for an array.
    Ref run_time(const RunTimeValue& value, Ref element = {});
    Ref input(uint32_t varying, Value vertex = {}, Value element = {});
    // One that is no array.
    Ref input(Builtin which) { return input(program.builtin(which)); }
    void output(uint32_t varying, Value value, Value vertex = {}, Value element = {}, Value component = {}) {
        emit(Op::StoreOutput, Type::none, {vertex, element, component, value}, varying);
    }

    // What is built from now on counts only where the condition is true: see Effect, and write().
    void set_guard(Value condition) { guard_ = condition; }
    Ref guard() { return ref(guard_); }

    BlockId block() const { return block_; }
    // Also ends the guard.
    void enter(BlockId block);
    void set_condition(Value condition) { program.blocks[block_].condition = condition; }
    // For machine code, which has branches that are decided already. The first gives false for a block that no edge
    // leads to any more, and that is to be left empty. The second drops the edge that is never taken.
    bool enter_if_reached(BlockId block);
    void branch_on(Value condition);
    // For a front end that has its own: it fills in the operands before finish().
    Ref phi(Type type, BlockId block) { return ref(add_phi(program, block, type, origin)); }

    // While it lives, the builder adds to the end of another block, without a guard.
    class Detour {
    public:
        Detour(Builder& b, BlockId block)
            : b_(b), block_(std::exchange(b.block_, block)), guard_(std::exchange(b.guard_, yes)), origin_(b.origin) {}
        Detour(const Detour&) = delete;
        Detour& operator=(const Detour&) = delete;
        ~Detour() {
            b_.block_ = block_;
            b_.guard_ = guard_;
            b_.origin = origin_;
        }

    private:
        Builder& b_;
        BlockId block_;
        Value guard_;
        uint32_t origin_;
    };

    // `yes` or `no` if the branches that lead to the current block decide a boolean, else the value itself.
    Value known(Value value) const { return known(value, block_, flow::nowhere); }
    // The same on the way from one block to another.
    Value known(Value value, BlockId from, BlockId to) const;
    // Whether the condition is seen to have that truth wherever the premise holds.
    bool implies(Value premise, Value condition, bool truth, unsigned depth = 0) const;
    bool are_opposite(Value x, Value y) const;
    // The condition without what the premise and the branches say of it, here or on the way to a successor.
    Value decide(Value condition, Value premise, BlockId to = flow::nowhere) const;
    // A simpler value that is the same where the premise holds, likewise.
    Value narrow(Value value, Value premise, BlockId to = flow::nowhere, unsigned depth = 0);
    // A phi's operand, narrowed by its edge.
    Value on_edge(Value value, BlockId from, BlockId to);
    // One boolean that is all of these on their edges into the block, if there is one. It spares a phi.
    Value join_booleans(BlockId block, std::span<const Value> incoming);

    // Variables are the guest's registers, under small numbers of the front end's choice. One that was not written is
    // Undef. The value read is right where the guard is true.
    Ref read(uint32_t variable, Type type) {
        Value value = variables.read_guarded(variable, type, block_);
        if (program.is(value, Op::Select) || program.is(value, Op::Phi)) value = narrow(value, guard_);
        return ref(type == Type::b1 ? known(value) : value);
    }
    // Where the guard is false, the variable keeps its value.
    void write(uint32_t variable, Value value) {
        if (guard_ == yes) return variables.write(variable, block_, value);
        if (guard_ != no) variables.write_guarded(variable, block_, value, guard_);
    }
    // Completes the phis of loops.
    void finish() { variables.finish(); }
    Variables variables{*this};

    // Calls `Value visit(Value)` for each instruction but the phis, in order, with its operands resolved, and with its
    // origin and guard in force for what is built before it. visit returns the instruction to keep it, another value to
    // replace it, or none to drop it.
    template <class Visit>
    void rewrite(Visit visit) {
        rewrite_blocks([&](BlockId id) {
            for (Value value = std::exchange(program.blocks[id].body, {}).first, next; value; value = next) {
                next = program[value].next;
                prepare(value);
                settle(value, visit(value));
            }
        });
    }
    // The same for a pass that handles each block's list itself.
    template <class Visit>
    void rewrite_blocks(Visit visit) {
        begin_rewrite();
        for (const BlockId id : program.order) {
            enter(id);
            visit(id);
            end_block(id);
        }
        end_rewrite();
    }
    // Within rewrite(): the instruction built again from its present operands, or itself if that changes nothing.
    Value refold(Value value);
    // Like rewrite(), but `visit` sees only these operations and splits no block. Of the other instructions, those are
    // refolded that a replacement may bear on.
    void replace_all(std::span<const Op> ops, const std::function<Value(Value)>& visit) {
        refold_users({}, ops, visit);
    }
    void replace_all(std::initializer_list<Op> ops, const std::function<Value(Value)>& visit) {
        refold_users({}, ops, visit);
    }
    // The refolding alone, for values that have been replaced already.
    void refold_users(std::span<const Value> replaced) { refold_users(replaced, {}, {}); }
    // Within rewrite(): goes on in a new block, which takes over the exit of the current one. The caller links the two.
    BlockId split();
    // Within rewrite(): goes on in a block that the caller has added.
    void move_to(BlockId block) { block_ = block; }
    // Within rewrite(): goes on in a new block that is repeated until its condition is true. Gives the block after it.
    BlockId split_by_loop();
    // Within rewrite(): goes on in a new block that runs only if the condition is true. Gives the block after it, whose
    // first predecessor is the branch. The caller links the end of what it builds to that.
    BlockId split_by_branch(Value condition, Hint hint);

private:
    struct Fact {
        BlockId block;
        bool truth;
        uint32_t older;
    };

    friend Ref;

    // These take and give what fits in registers. Absent operands fill up to three.
    Value build(Head head, Value x, Value y, Value z, uint32_t count);
    Value build(Head head, std::span<const Value> args);
    Value binary(Op op, Value x, Operand y);
    Value compare(uint32_t relation, Value x, Operand y);
    Value select_of(Value condition, Operand if_true, Operand if_false);
    Value number(Type type, uint64_t bits);
    Value word(uint32_t bits);
    Value leaf(Op op, Type type, uint64_t bits);
    Value narrow_phi(Value phi, Value premise, BlockId to, unsigned depth);
    Value one_side_of(Value phi, Value condition, bool truth);
    void refold_users(std::span<const Value> replaced, std::span<const Op> ops,
                      const std::function<Value(Value)>& visit);

    Value build_folded(Head head, Value x, Value y, Value z, uint32_t count);
    Value build_many(Head head, std::span<const Value> args, Value existing);
    Value fold(Head head, Value& x, Value& y, Value z);
    Value place(Head head, Value x, Value y, Value z, uint32_t count, Value existing);
    bool is_at_hand(Value value) const;
    void next_epoch();
    void learn(Value condition, bool truth, unsigned depth);
    void begin_rewrite();
    void prepare(Value value);
    void settle(Value value, Value result);
    void end_block(BlockId first);
    void end_rewrite();

    const Rule* rules_;
    BlockId block_ = 0;
    Value guard_ = yes;
    unsigned folding_depth_ = 0;
    PodVector<Fact> facts_;
    PodVector<uint32_t> newest_fact_;            // by value
    std::unordered_map<uint64_t, Value> sides_;  // what one_side_of() has made
    std::vector<BlockId> tails_;                 // by block, where split() moved its exit
};

// The result of an operation on constants, where it does not depend on the host.
std::optional<uint64_t> evaluate(const Inst& inst, Type operand_type, std::span<const uint64_t> operands);

inline Type Ref::type() const { return builder->program[*this].type; }
inline std::optional<uint64_t> Ref::constant() const { return builder->program.constant(*this); }
inline Ref Ref::with(Op op, Operand other) const { return {builder->binary(op, *this, other), builder}; }
inline Ref Ref::compare(uint32_t relation, Operand other) const {
    return {builder->compare(relation, *this, other), builder};
}
inline Ref Ref::select(Operand if_true, Operand if_false) const {
    return {builder->select_of(*this, if_true, if_false), builder};
}

}  // namespace dragoman::ir
