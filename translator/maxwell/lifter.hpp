// Lifts one program into the IR. Each file of this folder from lifter.cpp on holds one family of its handlers.
#pragma once

#include <functional>
#include <unordered_map>

#include "ir/builder.hpp"
#include "lower/images.hpp"
#include "maxwell/flow.hpp"
#include "maxwell/slots.hpp"

namespace dragoman::maxwell {

using ir::Flags;
using ir::Op;
using ir::Ref;
using ir::Type;
using ir::Value;

// What only data flow can tell. A lifting that lacks some of it leaves questions, and is done again with their answers.
struct Findings {
    struct Tags {
        std::set<uint32_t> tags;
        bool other = false;
    };

    IndirectTargets targets;
    std::map<uint32_t, Tags> handles;                      // by instruction: those that reach it
    std::map<uint32_t, std::set<uint32_t>> table_reads;    // by instruction: the offsets that it reads
    std::array<uint8_t, 4 * attribute::end> components{};  // by varying with a Location: how many are used
    // What the viewport mask can select for a primitive, if it selects anything.
    enum class Viewports : uint8_t { first, any_one, several } viewports = Viewports::first;
    bool has_wrong_forecast = false;
    bool is_crowded = false;  // varyings get only the components that are used
};

class Lifter {
public:
    Lifter(const Source& source, Shader& lifted, Slots& places, Findings& known, ir::Program& target);

    // Whether the program is complete. If not, the findings have grown.
    bool run();

private:
    enum Variable : uint32_t {
        first_predicate = 256,
        zero_flag = first_predicate + 7,
        sign_flag,
        carry_flag,
        overflow_flag,
        barrier_count,
        barrier_truth,
        first_output,  // by attribute
    };
    // The immediates of Guest operations.
    enum Guest : uint32_t { target_question, handle_question, table_question, unknown, perspective };
    static constexpr uint32_t shared_window = 1 << 24;
    static constexpr uint32_t local_window = 2 << 24;

    // lifter.cpp: blocks, questions and operands.
    void lift_block(ir::BlockId id);
    void lift_indirect(const FlowBlock& block);
    void dispatch();
    void ask(Guest question, Value about);
    bool answer_questions();
    template <class... Arguments>
    [[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        throw_error(at.offset, format, fmt::make_format_args(arguments...));
    }
    void require_stage(bool holds) const;

    uint32_t bits(unsigned first, unsigned count) const { return at.bits(first, count); }
    bool bit(unsigned index) const { return at.bit(index); }
    [[gnu::always_inline]] Ref get(uint32_t number) { return number >= rz ? zero : b.read(number, Type::b32); }
    void put(uint32_t number, Value value) {
        if (number < rz) b.write(number, value);
    }
    Ref get_pair(uint32_t number);
    void put_pair(uint32_t number, Ref value);
    // The register whose number is at this bit.
    [[gnu::always_inline]] Ref reg(unsigned first) { return get(bits(first, 8)); }
    void result(Value value) { put(bits(0, 8), value); }
    Ref predicate_number(uint32_t number);
    // The predicate at this bit, negated by the bit after it.
    Ref predicate(unsigned first);
    void set_predicate(unsigned first, Value value);
    Ref test_flag(Variable which) { return b.read(which, Type::b1); }
    Ref bank_operand(uint32_t word = 0) { return read_bank({bits(34, 5), 4 * (bits(20, 14) + word)}); }
    [[gnu::always_inline]] Ref integer_b() { return at.form == Form::reg ? reg(20) : other_b(); }
    Ref other_b();
    Ref wide_immediate() { return b.u32(bits(20, 32)); }
    [[gnu::always_inline]] Ref float_b() {
        return at.form == Form::immediate ? b.u32(at.immediate() << 12) : integer_b();
    }
    Ref double_b();
    Ref bank_pair();
    [[gnu::always_inline]] Ref operand_c() { return at.form == Form::c_in_bank ? bank_operand() : reg(39); }
    Ref double_c();
    [[gnu::always_inline]] Ref with_sign(Ref value, unsigned negate, unsigned absolute = 64) {
        if (absolute < 64 && bit(absolute)) value = unary(Op::FAbs, value);
        return bit(negate) ? unary(Op::FNeg, value) : value;
    }
    Ref unary(Op op, Value value);

    // predicates.cpp: the condition code and comparisons.
    void set_flags(Value is_zero, Value is_negative, Value carry = ir::no, Value overflow = ir::no);
    // Writes the result, and the condition code if the instruction has this bit.
    void integer_result(Ref value, unsigned cc = 47, bool extends = false);
    Ref flags_test(uint32_t test);
    Ref combined(Ref left, Ref right, uint32_t how);
    void set_both(Ref truth);
    void set_mask(Ref truth, bool as_float);
    Ref integer_test(Ref x, Ref y);
    Ref predicates_test();

    // integer.cpp
    struct Addend {
        Ref value;
        bool negated = false;
    };
    struct SumOptions {
        bool extends = false;
        bool sets_flags = false;
        bool saturates = false;
    };
    // Both negated means plus one.
    Ref sum(Addend x, Addend y, SumOptions options);
    Ref funnel_left(Ref low, Ref high, Ref count);

    // multiply.cpp
    static constexpr uint32_t no_product = ~0U;
    // An XMAD's operand: a value, or the result of another that may not have been made.
    struct Term {
        Value value;
        uint32_t product = no_product;
    };
    // What an XMAD does.
    struct HalfProduct {
        Instruction at;
        ir::BlockId block;
        Value x;
        Term y;
        Term z;
        Value result;  // once it is made
        // It is `base` plus some of the three terms of x * factor that 16-bit multiplications make.
        uint32_t terms = 0;
        Value factor;
        Value base;
        bool is_merged = false;  // it is XMAD.MRG of x and y.H1
    };
    Ref product(Ref x, Ref y, bool x_signed, bool y_signed, bool high);
    Term term_in(uint32_t number);
    Ref value_of(Term term);
    void add_terms(HalfProduct& product, Value factor, uint32_t terms);
    Ref make_product(uint32_t number);

    // bits.cpp
    Ref in_lanes(Ref value, uint32_t quad_mask);
    Ref logic_of(uint32_t how, Ref x, Ref y);
    void set_logic_predicate(Ref value, uint32_t test);

    // real.cpp
    [[gnu::always_inline]] void float_result(Ref value, bool saturates, bool sets_flags) {
        if (saturates || sets_flags || value.type() == Type::b64)
            return rare_float_result(value, saturates, sets_flags);
        result(value);
    }
    void rare_float_result(Ref value, bool saturates, bool sets_flags);
    Ref multiplied(Ref x, Ref y, Value addend, uint32_t zero_mode, Flags rounding);
    Ref float_extreme_of(Ref x, Ref y, Flags flags);

    // convert.cpp
    Ref float_source();
    Ref integer_source(bool is_signed);
    void converted_result(Ref value, Flags flags, bool saturates);

    // half.cpp
    using Halves = std::array<Ref, 2>;
    struct HalfOperands;
    static Ref with_half_nan(Ref number, Ref half);
    Ref packed_halves(Ref low, Ref high);
    HalfOperands half_operands();
    Halves halves(Ref word, uint32_t swizzle, bool negate, bool absolute);
    void half_arithmetic(Op op);
    Halves half_tests(uint32_t relation);

    // video.cpp
    std::pair<Ref, Ref> video_operands(bool is_shift);
    Ref video_operation(Ref x, Ref y);

    // banks.cpp: constants, handles and addresses.
    Ref read_bank(Place place);
    Ref bank_word(Place place);
    Ref read_bank(uint32_t bank, Ref offset, uint32_t base);
    Ref read_table(uint32_t bank, Ref offset, uint32_t base);
    Ref slot_word(Slot& slot, uint32_t word, Ref index);
    Ref kernel_word(uint32_t offset);
    Ref bank_descriptor(uint32_t bank);
    Ref kernel_arguments();
    Ref constants_descriptor(const Constants& constants);
    Ref descriptor_of(const Slot& slot, Ref index, const ir::ImageType& image = {});
    // The resources that a handle or an address's high word may stand for. None while that is an open question.
    std::optional<Findings::Tags> trace(Ref handle);
    struct Candidate {
        Slot* slot;  // none for an address that is not a bound buffer's
        Ref index;
        Ref chosen;
    };
    std::vector<Candidate> candidates(Ref handle, bool of_buffers);
    std::vector<Candidate> images_named(Ref handle, uint32_t immediate);
    // Calls `visit` for each under its condition, and joins the values that they give.
    using Words = std::array<Ref, 5>;  // the last is a boolean: a texel was not resident
    Words for_each(std::span<const Candidate> all, const std::function<Words(const Candidate&)>& visit);

    // memory.cpp
    using Access = std::function<Words(Ref memory, Ref offset)>;
    Ref unbound(ir::ResourceKind kind);
    Ref local_offset(Ref address);
    Words at_address(bool is_wide, uint32_t offset, bool is_generic, const Access& access);
    Words load_words(Ref memory, Ref offset, uint32_t size, bool coherent);
    Words store_words(Ref memory, Ref offset, uint32_t size, bool coherent);
    void report_fault(unsigned first, Value fault);
    void loaded(const Words& words, uint32_t size);
    struct AtomicKind {
        ir::AtomicOp op;
        bool is_wide;
        Flags flags;
        bool only_reads = false;
    };
    AtomicKind atomic_kind(uint32_t operation, uint32_t type) const;
    AtomicKind global_atomic_kind(uint32_t operation, uint32_t type) const;
    std::pair<Ref, Ref> atomic_operands(AtomicKind kind, uint32_t first);
    Words atomic_at(Ref memory, Ref offset, AtomicKind kind, uint32_t first);

    // texture.cpp and surface.cpp
    struct Texturing;
    ir::ImageType shape_of(Slot& slot, std::optional<ir::ImageType> used);
    Ref coordinates_for(const ir::ImageType& image, std::span<const Ref> given, Ref layer);
    void read_operands(Texturing& job, std::span<const uint32_t> first, std::span<const uint32_t> second);
    void texture_long(Texturing job, bool is_bindless);
    void texture_short(Texturing job, bool packs);
    Words texture(const Texturing& job);
    Words texture_from(const Texturing& job, const Candidate& candidate);
    void masked_result(const Words& words);
    struct Surface;
    Words at_surface(bool is_bound, bool by_bytes, const ir::TexelFormat& usual,
                     const std::function<Words(const Surface&)>& access);

    // varyings.cpp
    // The varying that holds an attribute, and where in it.
    struct Home {
        uint32_t varying = 0;
        Value element;
        uint32_t component = 0;
    };
    Home home_of(uint32_t word, bool output, bool patch);
    Home located_home(uint32_t word, bool output, bool patch);
    Home distance_home(uint32_t word, bool output);
    bool is_crowded() const;
    Ref default_attribute(uint32_t word);
    bool is_unwritten(uint32_t word) const;
    uint32_t vertex_locations(bool output) const;
    std::bitset<attribute::end> attributes_in_use(bool output, bool patch) const;

    // inputs.cpp, outputs.cpp and feedback.cpp
    Ref read_attribute(uint32_t word, Ref vertex);
    Ref read_output(uint32_t word, Ref vertex);
    void write_output(uint32_t word, Ref value);
    // Calls `visit` for each attribute that the address may be, under that condition.
    Ref each_attribute(Ref address, bool output, bool patch, const std::function<Ref(uint32_t)>& visit);
    Ref interpolated(uint32_t word);
    Ref at_place(uint32_t word, bool at_centroid, Value offset);
    Ref moved_by(Ref value, Value offset);
    Ref inverse_w(Value offset);
    Ref without_perspective(Ref value, Ref inverse, Ref factor, bool is_final);
    void start_outputs();
    void store_vertex(uint32_t stream);
    void note_viewport_mask(Ref mask);
    Ref viewport_mask();
    void plan_feedback();
    void store_feedback(uint32_t stream);
    void pass_through();
    void store_fragment();
    void finish_outputs();

    // warp.cpp
    Ref lane();
    Ref quad_lane();
    Ref special(uint32_t number);

    // The handlers that instructions.inc names.
    void float_add();
    void float_add_wide();
    void float_multiply();
    void float_multiply_wide();
    void float_fma();
    void float_fma_wide();
    void float_extreme();
    void check_division();
    void reduce_range();
    void function();
    void swizzled_add();
    void double_add();
    void double_multiply();
    void double_fma();
    void double_extreme();
    void half_add();
    void half_multiply();
    void half_fma();
    void half_set();
    void half_set_predicate();
    void float_to_float();
    void float_to_integer();
    void integer_to_float();
    void integer_to_integer();
    void add();
    void add_wide();
    void add_three();
    void scaled_add();
    void scaled_add_wide();
    void address_low();
    void address_high();
    void extreme();
    void multiply();
    void multiply_wide();
    void multiply_add();
    void multiply_add_wide();
    void multiply_add_parts();
    void multiply_halves();
    void move();
    void move_wide();
    void select();
    void logic();
    void logic_wide();
    void logic_three();
    void shift_left();
    void shift_right();
    void funnel_shift();
    void extract_field();
    void insert_field();
    void leading_one();
    void count_ones();
    void permute();
    void integer_set_predicate();
    void integer_set();
    void integer_choose();
    void float_set_predicate();
    void float_set();
    void float_choose();
    void double_set_predicate();
    void double_set();
    void predicates_set_predicate();
    void predicates_set();
    void flags_set_predicate();
    void flags_set();
    void predicates_to_register();
    void register_to_predicates();
    void video();
    void video_set_predicate();
    void video_multiply_add();
    void video_bytes();
    void load_constant();
    void load_local();
    void store_local();
    void load_shared();
    void store_shared();
    void load_global();
    void store_global();
    void load_generic();
    void store_generic();
    void atomic_global();
    void reduce_global();
    void atomic_shared();
    void memory_barrier();
    void control_cache();
    void sample();
    void sample_short();
    void fetch();
    void fetch_short();
    void gather();
    void gather_short();
    void sample_gradients();
    void query_level();
    void query_texture();
    void load_surface();
    void store_surface();
    void atomic_surface();
    void load_attribute();
    void store_attribute();
    void attribute_address();
    void vertex_handle();
    void interpolate();
    void load_pixel();
    void emit_vertex();
    void kill();
    void special_register();
    void shuffle();
    void vote();
    void barrier();
    void barrier_result();
    void whole_quads();
    void own_address();
    void control() {}

    const Host& host;
    Shader& shader;
    Slots& slots;
    Findings& findings;
    ir::Program& program;
    Flow graph;
    ir::Builder b;
    Ref zero;
    Instruction at;
    bool has_questions = false;
    bool has_placeholders = false;
    bool is_outdated = false;    // a finding came after code that needed it
    bool shares_memory = false;  // the code orders its accesses to buffers and images

    struct Declared {
        const void* source;  // a Slot, or Constants' bytes; none for memory that is not bound
        ir::ResourceKind kind;
        ir::ImageType image;
    };
    std::vector<Declared> declared;                     // as the program's resources
    std::array<uint32_t, bank_count> bank_resources{};  // each plus 1
    struct BankWord {
        Place place;
        Value value;
    };
    std::array<BankWord, 64> recent_words{};
    std::optional<uint32_t> tally;  // the resource that BAR.RED counts in
    std::vector<Slot*> guessed_shapes;
    PodVector<HalfProduct> half_products;
    std::unordered_map<uint32_t, uint32_t> made_products;  // by value
    struct Located {
        uint32_t vector;  // the first word of the attribute that it holds, or holds a part of
        uint32_t varying;
    };
    std::vector<Located> located;
    struct Captured {
        attribute::Vector words;
        uint32_t varying;
    };
    std::vector<Captured> captured;  // the outputs that only transform feedback has
    std::bitset<attribute::end> outputs;
    std::array<uint32_t, 4> distance_counts{};  // clip and cull, of inputs and of outputs
};

}  // namespace dragoman::maxwell
