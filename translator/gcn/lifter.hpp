// One round of lifting: the guest's registers as SSA values, block by block. docs/gcn.md explains the design.
#pragma once

#include <functional>

#include "gcn/flow.hpp"
#include "lower/pair.hpp"

namespace dragoman::gcn {

using ir::add;
using ir::add_carrying;
using ir::BlockId;
using ir::Flags;
using ir::Op;
using ir::Pair;
using ir::Ref;
using ir::subtract_borrowing;
using ir::Sum;
using ir::Type;
using ir::Value;

// Our placeholders in the IR, with their operands and, after a semicolon, their detail. lower.cpp rewrites those that
// are still used at the end.
enum class Guest : uint8_t {
    half,         // a word of a mask: this lane's bit, the bits of the lanes that no invocation holds; which word
    vote,         // whether a boolean is true in any lane
    wave_value,   // a scalar that is only right for a wave of one
    lane_value,   // a value that differs between lanes, although it does not look so
    parked,       // a VGPR with a scalar in one lane: the VGPR, the scalar; the lane
    lane,         // a VGPR's value in a lane: the VGPR, the lane
    word,         // of a table: the constant offset, [a further offset]; the table
    aperture,     // an address's high word; its value
    access,       // of memory by address: low word, high word, data; the Access
    target,       // keeps an indirect jump's target in use: the target
    barycentric,  // ; the bit of SPI_PS_INPUT_ENA that it is for, times 4, plus its component
    partial,      // what v_interp_p1_f32 gives: I; the attribute, times 4, plus the channel
    quad,         // a value from within the quad: the value; the lane for each lane, in two bits
    quad_any,     // whether a boolean is true in any lane of the quad
    cube,         // x, y, z; the opcode's two low bits
    halves,       // two floats, packed toward zero
};

// What is asked of a value besides its bits: its lane 0 to 63, or one of these.
namespace aspect {
inline constexpr uint32_t mine = 64, idle = 65, bits = 66;
// Of a phi, given how the branch before it went.
inline constexpr uint32_t if_true = 67, if_false = 68;
}  // namespace aspect

// A mask of lanes: this invocation's bit, and the 64 bits for the lanes that no invocation holds.
struct Mask {
    Ref mine;
    Pair idle;
};

struct Access {
    Action action;
    uint8_t bytes;
    bool coherent = false;
    bool unaligned = false;
};
using Words = std::array<Ref, 4>;

// A place that a descriptor or a pointer can have come from.
struct Origin {
    Place place;
    Ref further;  // a run-time offset from the place, if any
    Ref when;
};
struct Bound {
    Ref descriptor;
    const Entry* entry;  // none if only a usage slot accounts for it
    const uint32_t* words() const { return entry && entry->size ? entry->words.data() : nullptr; }
};

// A buffer that scalar loads read. Without a size, it is as large as the bound range.
struct Constants {
    uint32_t resource;
    std::optional<uint64_t> size;
};

class Lifter {
    std::pmr::monotonic_buffer_resource arena_{4096};

public:
    Lifter(Module& opened, const Shader& lifted, const Source& given, Plan& learned, Flow& graph, ir::Program& target);
    // False if the plan has changed, and another round is needed.
    bool run();

    Module& module;
    const Shader& shader;
    const Source& source;
    Plan& plan;
    Flow& flow;
    ir::Program& program;
    ir::Builder b;
    const Instruction* in = nullptr;

    template <class... Arguments>
    [[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        throw_error(b.origin, format, fmt::make_format_args(arguments...));
    }
    // Ends the round, as something that it took for granted is not so.
    struct Again {};

    Ref guest(Guest kind, Type type, std::initializer_list<Value> args, uint32_t detail = 0) {
        return b.emit(Op::GuestValue, type, args, tag(kind, detail));
    }
    static constexpr uint32_t tag(Guest kind, uint32_t detail) { return static_cast<uint32_t>(kind) | detail << 8; }
    bool is(Value value, Guest kind) const {
        return program.is(value, Op::GuestValue) && (program[value].imm & 0xff) == static_cast<uint32_t>(kind);
    }
    uint32_t detail(Value value) const { return program[value].imm >> 8; }
    Ref arg(Value value, size_t index) { return b.ref(program.operand(value, index)); }

    // deferred.cpp. Most flags, and most registers at a join, are never read. So a register may hold a deferred value,
    // which is made in its own block when it is first read. It serves only to be put into a register.
    using Maker = Ref (*)(Lifter& l, Ref x, Ref y, Ref z);
    Value defer(Maker make, Value x, Value y = {}, Value z = {}) { return add_deferred({make, {x, y, z}}); }

    // operands.cpp. Vector registers are read and written under EXEC, which is the builder's guard.
    Ref get(uint32_t slot) {
        const Value held = slot < state_.size() ? state_[slot] : Value{};
        return held ? b.ref(force(held)) : b.undef(Type::b32);
    }
    void set(uint32_t slot, Value value) {
        if (slot >= state_.size()) state_.resize(slot + 1);
        state_[slot] = value;
    }
    [[gnu::always_inline]] Ref read(uint32_t code) {
        const uint32_t where = slot::by_code[std::min<uint32_t>(code, operand::end)];
        const Value held = where < state_.size() ? state_[where] : Value{};
        return b.ref(static_cast<int32_t>(held.id) > 0 && !is_merged(held) ? held : read_any(code));
    }
    Pair read_pair(uint32_t code, bool is_signed = false);
    // With the values of the lanes that are off, for whatever looks at other lanes.
    Ref read_whole(uint32_t code);
    [[gnu::always_inline]] void write(uint32_t code, Value value) {
        const uint32_t where = slot::by_code[std::min<uint32_t>(code, operand::end)];
        if (where >= state_.size() || (code >= operand::v0 ? b.guard() != ir::yes : state_[slot::vskip] != ir::no))
            return write_any(code, value);
        state_[where] = value;
    }
    void write(uint32_t code, Pair value);
    // The instruction's sources and result, as its shape says, with their modifiers.
    [[gnu::always_inline]] Ref src(size_t index) {
        return is_plain_ ? read(in->source[index]) : modified_source(index);
    }
    Pair src_pair(size_t index, bool is_signed = false) { return read_pair(in->source[index], is_signed); }
    [[gnu::always_inline]] void put(Ref value) { is_plain_ ? write(in->result, value) : put_modified(value); }
    void put(Pair value) { write(in->result, value); }
    uint32_t mode();
    Flags float_flags(Type type) {
        if (!mode_.is_known) mode();
        return mode_.flags[type == Type::b64];
    }
    Ref scc();
    void set_scc(Value value) { state_[slot::scc] = value; }

    // masks.cpp
    Mask mask_of(Pair bits);
    Pair bits_of(const Mask& mask);
    Ref own_bit(Pair bits) {
        const Value mine = is_whole_mask(bits) ? arg(bits.low, 0) : aspect_of(aspect::mine, bits.low, bits.high);
        return b.ref(mine == ir::yes ? mine : b.known(mine));
    }
    Mask exec() { return mask_of(read_pair(operand::exec)); }
    // Of the lanes that run the instruction.
    void write_mask(uint32_t code, Ref truth);
    // The same for the carry of x + y, or the borrow of x - y.
    void write_carry(uint32_t code, Ref x, Ref y, bool is_borrow);
    Ref any(Pair bits);
    Ref quad_any(Ref truth);
    Ref lane_id();

    // uniform.cpp
    bool is_uniform(Value value);
    // The same for a boolean that loops carry round, once they are closed.
    bool stays_uniform(Value user);
    void take_for_uniform(Value value) { note(value) = {.uniform = true}; }

    // narrow.cpp
    bool implies(Value premise, Value condition, bool truth, unsigned depth = 0) const;
    bool is_merged(Value value) const { return program.is(value, Op::Select) || program.is(value, Op::Phi); }
    // A simpler value that is the same where the premise holds, in the current block or on the way from it to another.
    Value narrow(Value value, Value premise, BlockId to = flow::nowhere, unsigned depth = 0);

    // aspects.cpp
    enum class Use : uint8_t { either, integer, mask };
    Use use_of(Value word, unsigned depth = 0);
    Value aspect_of(uint32_t which, Value low, Value high = {}, unsigned depth = 0);

    // descriptors.cpp
    Ref table_word(Place place, Ref further = {});
    Place place_of(Value word) { return {detail(word), static_cast<uint32_t>(*arg(word, 0).constant())}; }
    // Nothing if, on some path, the word is not made from one in a table.
    std::vector<Origin> trace(Value word);
    // How far the code has moved an address from the one at its origin.
    Ref distance(Ref word, const Origin& origin);
    // The first of the kinds that is listed there or has a usage slot.
    Kind kind_at(const Origin& origin, std::initializer_list<Kind> kinds);
    const Entry* entry_at(const Origin& origin, Kind kind) const;
    Bound bind(const Origin& origin, Kind kind, const ir::ImageType& image = {});
    // Asks the emulator, and ends the round if it tells of something new.
    void ask(Place place, Kind kind);
    // Runs `work` for each origin under its condition, and chooses among the results.
    template <class Work>
    Words for_each(const std::vector<Origin>& origins, const Work& work) {
        if (origins.size() != 1) return for_several(origins, std::cref(work));
        const Value guard = b.guard();
        const Words result = work(origins[0]);
        b.set_guard(guard);
        return result;
    }

    // memory.cpp
    Ref unbound(ir::ResourceKind kind);
    uint32_t size_of(ir::ResourceKind kind) const;
    // What lies at or past `limit`, if there is one, reads as 0 and is not written.
    Words access(Value memory, Ref offset, Ref limit, Access how, const Words& data = {});
    Words access_if(Ref inside, Value memory, Ref offset, Access how, const Words& data);
    Words access_image(Ref offset, Access how, std::optional<Module::Range> range = {});
    Words gather_data(uint32_t code, Access how);
    void scatter_result(Access how, const Words& words);

    // constants.cpp. Of a buffer that the shader does not write.
    void load_constants(const Constants& buffer, uint64_t offset, std::span<Ref> words);
    // By the words of their V#; none for a V# that is not that simple.
    std::pmr::map<std::array<uint32_t, 4>, std::optional<Constants>> constant_buffers{&arena_};

    // addresses.cpp
    Ref aperture(uint32_t which);
    bool is_in_image(Value high, unsigned depth = 0);
    Words access_address(Pair address, Access how, const Words& data = {});
    Words access_aperture(uint32_t which, Pair address, Access how, const Words& data);

    // What instruction families keep from one instruction to the next.
    std::array<std::optional<uint32_t>, 32 * 5> inputs;  // varyings, by Location: the whole, then each component
    std::array<std::optional<uint32_t>, 32> outputs;
    bool spills_anywhere = false;  // at an address known only at run time
    Value helper = ir::no;
    Value jump_target;

private:
    struct Note {
        uint32_t aspects = 0;  // the newest of those found, plus one
        uint16_t slot = 0;     // of a phi
        Use use = Use::integer;
        bool uniform : 1 = false;
        bool varies : 1 = false;
        bool joins_evenly : 1 = false;  // of a phi: a wave's lanes come to it by the same way, but for back edges
    };
    struct Aspect {
        uint32_t which;
        Value low;
        Value high;
        Value value;
        uint32_t older;
    };
    struct Deferred {
        Maker make;                 // none for a phi, and for what lanes take out of a loop
        std::array<Value, 3> args;  // a phi has its own in `incoming_`
        Value made;
        BlockId block;
        uint32_t origin;
        uint32_t first;  // in `incoming_`; or the loop that was left
        uint16_t slot;
        bool is_phi;
        bool diverged;
    };
    struct Mode {
        Value of;
        bool is_known = false;
        bool flushes_one_side = false;  // sources or results, but not both
        std::array<Flags, 2> flags{};   // for 32 and for 64 bits
    };
    struct BlockState {
        PodVector<Value> entry;  // kept for a loop's header only
        PodVector<Value> exit;
        // Blocks that lanes reach together have the same region.
        uint32_t region = 0;
        uint32_t readers = 0;
        bool is_live = false;
        bool splits = false;  // its branch sends the lanes of a real wave different ways
    };
    struct Jump {
        BlockId block;
        Value target;
    };

    Note& note(Value value) {
        if (value.id >= notes_.size()) notes_.resize(value.id + 64);
        return notes_[value.id];
    }
    bool is_back_edge(BlockId from, BlockId to) const {
        return program.dominators.rank(from) >= program.dominators.rank(to);
    }
    bool is_taken(BlockId from, BlockId to) const;
    bool may_assume(BlockId header, uint32_t slot, uint32_t which) const;
    void disprove(BlockId header, uint32_t slot, uint32_t which);
    bool enter(BlockId block);
    void merge(BlockId block, bool diverged);
    bool find_region(BlockId block);
    void copy_state(const PodVector<Value>& from, PodVector<Value>& to);
    void mark_lane_values(BlockId from, BlockId block);
    void lift_instruction();
    void leave(BlockId block);
    Value branch_condition(BlockId block);
    void check_loop(BlockId header);
    void close_loops();

    static constexpr uint32_t deferred_bit = 1U << 31;
    static bool is_deferred(Value value) { return (value.id & deferred_bit) != 0; }
    Deferred& deferred(Value value) { return deferred_[value.id - deferred_bit]; }
    Value add_deferred(Deferred entry) {
        if (deferred_.size() == deferred_.capacity()) grow_deferred();
        entry.block = b.block();
        entry.origin = b.origin;
        deferred_.push_back(entry);
        return {deferred_bit + size32(deferred_) - 1};
    }
    void grow_deferred();
    Value force(Value value) {
        if (!is_deferred(value)) return value;
        const Value made = deferred(value).made;
        return made ? made : make_deferred(value);
    }
    Value make_deferred(Value wanted);
    Value make_phi(const Deferred& entry, std::span<const Value> incoming);
    bool is_invariant(Value value, uint32_t loop, unsigned depth = 0) const;
    Value take_out_of_loop(const Deferred& entry, Value value);

    Value read_any(uint32_t code);
    void write_any(uint32_t code, Value value);
    Ref modified_source(size_t index);
    void put_modified(Ref value);
    void note_mode();
    Words for_several(const std::vector<Origin>& origins, const std::function<Words(const Origin&)>& work);

    bool is_whole_mask(Pair bits) const {
        const ir::Inst& low = program[bits.low];
        const ir::Inst& high = program[bits.high];
        return low.op == Op::GuestValue && high.op == Op::GuestValue && low.imm == tag(Guest::half, 0) &&
               high.imm == tag(Guest::half, 1) && low.args[0] == high.args[0];
    }
    Value aspect_of_phi(uint32_t which, Value phi, Value low, Value high, unsigned depth);
    Value aspect_on_edge(const Aspect& aspect, BlockId block, size_t edge, unsigned depth);
    Value narrow_phi(Value phi, Value condition, bool truth, unsigned depth);
    Value decide(Value condition, Value premise, BlockId to);
    Value find_aspect(Value phi, uint32_t which, Value low = {}, Value high = {});
    void add_aspect(Value phi, Aspect aspect);
    Value branch_of(BlockId block, std::span<const Value> incoming);
    void finish_aspects();
    bool trace(Value word, std::vector<Origin>& origins, unsigned depth);
    bool trace_phi(Value phi, std::vector<Origin>& origins, unsigned depth);
    void check_origins();
    enum class Fetch : uint8_t { row, word, checked_word };
    Ref fetch_constant(uint32_t resource, uint32_t offset, Fetch how);
    bool writes_constants() const;
    uint32_t image_word(uint64_t at, uint32_t size, Module::Range range) const;
    Ref window(Module::Range range, uint32_t step);

    // lower.cpp
    bool lower();
    PodVector<Value> find_placeholders() const;
    bool is_harmless(Value placeholder);
    bool check_placeholders(std::span<const Value> placeholders);
    void drop_placeholders(std::span<const Value> placeholders);
    void rewrite_placeholders();
    Value lower(Value value);
    Value lower_word(Value value);
    Value lower_access(Value value, uint32_t reach);
    std::unordered_map<uint32_t, uint32_t> find_reaches();
    bool looks_at_others(Value value);
    bool is_own_lane(Value lane, unsigned depth = 0);
    void check_barycentrics(Value user);
    bool check_jumps();

    PodVector<Value> state_;
    PodVector<Value> empty_state_;
    std::vector<PodVector<Value>> spare_states_;
    PodVector<Deferred> deferred_;
    PodVector<Value> incoming_;
    PodVector<Value> waiting_;
    PodVector<Value> open_phis_;  // of loops' headers, which lack the values of their back edges
    Mode mode_;
    bool is_plain_ = false;  // the instruction's operands are words as the registers hold them
    std::vector<BlockState> blocks_;
    PodVector<Note> notes_;
    PodVector<Value> judging_;
    std::vector<Aspect> aspects_;
    std::vector<std::pair<uint32_t, Value>> open_aspects_;  // each with the phi that it is of
    std::vector<std::pair<Value, Origin>> open_origins_;
    std::vector<Jump> jumps_;
    uint32_t steps_ = 0;  // left to the running trace()
    Value guard_;         // for vector instructions, while EXEC is as `guard_of_` says
    std::array<Value, 3> guard_of_;
    std::array<std::optional<uint32_t>, 5> unbound_;
    std::map<std::array<uint32_t, 3>, uint32_t> windows_;
    std::pmr::multimap<std::pair<uint32_t, uint32_t>, uint32_t> bindings_{&arena_};
    std::pmr::unordered_map<uint64_t, Value> constants_{&arena_};  // by resource, offset and Fetch
    std::vector<bool> is_written_;                                 // by resource
    uint32_t parked_steps_ = 0;
    size_t window_bytes_ = 0;
    bool is_lowering_ = false;
    bool is_wrong_ = false;
    bool wakes_idle_lanes_ = false;  // EXEC, as `guard_of_` has it, may have lanes on that nothing stands for
    bool doubts_masks_ = false;
    bool has_addresses_ = false;
};

// The families of instructions.
void start_wave(Lifter& l);
void end_wave(Lifter& l);
void lift_scalar(Lifter& l);
void lift_scalar_compare(Lifter& l);
void lift_mask(Lifter& l);
void lift_flow(Lifter& l);
void lift_system(Lifter& l);
void lift_scalar_load(Lifter& l);
void lift_relative(Lifter& l);
void lift_lanes(Lifter& l);
void lift_integer(Lifter& l);
void lift_float(Lifter& l);
void lift_convert(Lifter& l);
void lift_division(Lifter& l);
void lift_cube(Lifter& l);
void lift_compare(Lifter& l);
void lift_interpolate(Lifter& l);
void lift_export(Lifter& l);
void lift_lds(Lifter& l);
void lift_buffer(Lifter& l);
void lift_flat(Lifter& l);
void lift_image(Lifter& l);
void lift_sample(Lifter& l);

// What several families share.
Ref bitwise(Action action, Ref x, Ref y);
ir::AtomicOp atomic_op(Action action);
Ref whole_quads(Ref word);
Ref first_from_top(Ref x, bool is_signed);
Ref masked_field(Ref x, Ref first, Ref count, bool is_signed);
Ref scale_by_power(Ref x, Ref exponent, Flags flags);
Ref exponent_field(Ref x);
Ref has_thread(Lifter& l);
bool may_run_idle_lanes(Lifter& l);
void need_idle_lanes(Lifter& l);
Ref read_first_lane(Lifter& l, Ref value);
Ref lds_of(Lifter& l);
Ref read_lds_direct(Lifter& l);
Ref derivative_in(Lifter& l, Ref minuend, Ref subtrahend);
Ref lower_quad(Lifter& l, Ref value, uint32_t pattern);
Ref lower_cube(Ref x, Ref y, Ref z, uint32_t which);
// The direction of a point on a cube's face. With `major` 0, the direction's change for a change in s and t.
std::array<Ref, 3> cube_direction(Ref face, Ref sc, Ref tc, Ref major);
ir::TexelFormat texel_format(Lifter& l, uint32_t data_format, uint32_t number_format);
void load_scalar_buffer(Lifter& l, Ref offset);

}  // namespace dragoman::gcn
