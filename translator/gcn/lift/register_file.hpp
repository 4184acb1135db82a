// A wave's registers as SSA variables, as one lane sees them.
//
// A pair of SGPRs may hold an integer or a mask of lanes, and nothing in the code says which. So it has two views, and
// a write to either makes the other lazy:
//
//     its two words                                 what every lane sees alike
//     this lane's own bit, and the idle bits        a boolean, and the bits of the lanes that no invocation runs
//
// Code that keeps to one view never makes the other. What it does make (MaskWord, OwnBit) tells waves::Masks whether
// lanes have to look at each other.
#pragma once

#include "gcn/decoder/flow.hpp"
#include "lower/pair.hpp"

namespace dragoman::gcn {

using ir::BlockId;
using ir::Builder;
using ir::Flags;
using ir::Op;
using ir::Pair;
using ir::Ref;
using ir::Type;
using ir::Value;

// The variables after the scalar registers, which are under their operand codes.
namespace variable {
enum : uint32_t {
    scc = 128,
    vskip,
    alive,                              // the pixel has not been killed
    copied,                             // how many vertices the copy shader has run for
    first_emitted,                      // by stream: its vertices, and in the top bit whether a cut came after the last
    first_own_bit = first_emitted + 4,  // by pair
    first_idle = first_own_bit + 64,    // the same
    v0 = first_idle + 64,
    first_spill = ir::Variables::Set().size(),
};
constexpr uint32_t of_vgpr(uint32_t code) { return code - operand::v0 + v0; }
}  // namespace variable

struct Mask {
    Ref own;
    Ref idle;  // 64 bits
};

// What a register was last given, on the ways that lead here. It chooses between two translations that are both right.
struct Holds {
    bool integer = false;
    bool mask = false;  // 0 and -1 are neither

    Holds operator|(Holds other) const { return {integer || other.integer, mask || other.mask}; }
    bool only_integer() const { return integer && !mask; }
};

// A boolean that is made only if something reads it, as few carries and SCCs are.
struct LazyBit {
    Ref (*make)(Ref x, Ref y, Ref z);
    Value x;
    Value y;
    Value z;
};

class RegisterFile {
public:
    RegisterFile(Builder& builder, const Flow& its_flow);
    RegisterFile(const RegisterFile&) = delete;
    RegisterFile& operator=(const RegisterFile&) = delete;

    Builder& b;
    ir::Program& program;
    const Flow& flow;

    // Around each block.
    void enter_block();
    void leave_block() { holds_after_[b.block()] = holds_; }

    // By operand code. VGPRs are read and written under the builder's guard.
    Ref vgpr(uint32_t code) { return b.read(variable::of_vgpr(code), Type::b32); }
    void set_vgpr(uint32_t code, Value value) { b.write(variable::of_vgpr(code), value); }
    // With the values of the lanes that are off.
    Ref whole_vgpr(uint32_t code) { return get(variable::of_vgpr(code), Type::b32); }
    Ref sgpr(uint32_t code) { return scalar(code, Type::b32); }
    void set_sgpr(uint32_t code, Value value);

    // Of the pair that starts at an even code.
    Holds holds(uint32_t code) const;
    Mask mask(uint32_t code);
    Ref own_bit(uint32_t code);
    void set_mask(uint32_t code, LazyBit own, Ref idle);
    void set_mask(uint32_t code, Mask mask) { set_mask(code, {nullptr, mask.own}, mask.idle); }
    // After both words have been written: the same as a mask.
    void add_mask_view(uint32_t code, Mask mask, Holds given);

    Ref scc() { return b.ref(b.known(scalar(variable::scc, Type::b1))); }
    void set_scc(Value truth) { set(variable::scc, truth); }
    void set_scc(LazyBit truth) { b.variables.write_lazy(variable::scc, b.block(), add_lazy(truth, {})); }

    // Whether VSKIP is set.
    Ref skips() { return flow.may_skip ? get(variable::vskip, Type::b1) : b.boolean(false); }
    // Whether this lane runs vector instructions, and the idle lanes that would.
    const Mask& running() { return running_.own ? running_ : find_running(); }

    // Whatever the guard.
    Ref get(uint32_t variable, Type type) { return b.ref(b.variables.read(variable, type, b.block())); }
    void set(uint32_t variable, Value value) {
        b.variables.write(variable, b.block(), value);
        if (variable == variable::vskip) running_ = {};
    }

private:
    static constexpr uint32_t from_words = 0;  // the lazy value of a mask whose words were written

    struct Lazy {
        LazyBit bit;
        Value idle;
        uint32_t origin;
    };
    struct AllHolds {
        std::bitset<128> integers;
        std::bitset<128> masks;
    };

    Ref scalar(uint32_t variable, Type type);
    bool has_mask_view(uint32_t code) const { return flow.mask_pairs[code / 2]; }
    Holds holds_of(Value word, unsigned depth = 0) const;
    void note(uint32_t code, Holds given);
    uint32_t add_lazy(LazyBit bit, Value idle);
    Value force(uint32_t lazy, uint32_t variable);
    const Mask& find_running();

    PodVector<Lazy> lazies_;
    AllHolds holds_;
    std::vector<AllHolds> holds_after_;  // by block
    Mask running_;
    Value assumed_off_;  // the last idle bits of EXEC that this block has taken for zero
    bool watches_loops_ = false;
};

Mask mask_of(Pair words);
Pair mask_words(Mask mask);
// Whether any of its bits is set.
Ref any_of(Mask mask);

// By block, the variables that it may write.
std::vector<ir::Variables::Set> forecast_writes(const Flow& flow, const ir::Program& program);

}  // namespace dragoman::gcn
