// Writes one structured program into a module. Each file of this folder but module and typing holds one family of it.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/program.hpp"
#include "spirv/module.hpp"
#include "spirv/typing.hpp"

namespace dragoman::spirv {

class Emitter {
public:
    Emitter(Module& target, const ir::Program& source);
    Reflection run();

private:
    // A few operands of one instruction.
    struct Operands {
        std::array<Word, 16> words;
        size_t count = 0;

        // NOLINTNEXTLINE(google-explicit-constructor,cppcoreguidelines-pro-type-member-init)
        [[gnu::always_inline]] Operands(Words first = {}) {
            for (const Word word : first) add(word);
        }
        void add(Word word) { words[count++] = word; }
        operator std::span<const Word>() const { return {words.data(), count}; }  // NOLINT(google-explicit-constructor)
    };
    struct Declared {
        std::array<Id, 5> variables{};  // by the elements that it is viewed as: see variable_of()
        Id type = 0;                    // of one descriptor
        Id image_type = 0;
        uint64_t reach = 0;  // of a buffer: the bytes up to the last that an index can reach
        bool read = false;
        bool written = false;
        bool compared = false;
    };

    // A pointer or a loaded descriptor that later instructions can use again.
    struct Reusable {
        std::array<Word, 4> key{};
        ir::BlockId block = 0;
        Id id = 0;
    };

    // function.cpp: blocks and values.
    // The place for the result of that key, which is 0 unless one that was made before can be used here.
    // The key starts with a descriptor. `spread` picks the place; it must not come from the numbers of values, which
    // depend on the compiler's order of evaluation.
    Id& reusable(const std::array<Word, 4>& key, Word spread, bool across_blocks);
    static Number number(bool is_float) { return is_float ? Number::floating : Number::uint; }
    Id id(ir::Value value, bool is_float) {
        const Id known = ids[value.id][is_float];
        return known ? known : new_id(value, is_float);
    }
    Id new_id(ir::Value value, bool is_float);
    Id as_uint(ir::Value value) { return id(value, false); }
    Id as_float(ir::Value value) { return id(value, true); }
    Id as_own(ir::Value value) { return id(value, typing.is_float(value)); }
    // With a bitcast for a signed type.
    Id as(ir::Value value, Number wanted);
    Id type_of(ir::Value value) { return module.type(program[value].type, number(typing.is_float(value))); }
    // An instruction whose result is no value of the program.
    Id compute(spv::Op op, Id type, std::span<const Word> operands);
    Id compute(spv::Op op, Id type, Words operands) { return compute(op, type, std::span(operands)); }
    // The instruction that gives the value at hand.
    void define(spv::Op op, std::span<const Word> operands) {
        const bool is_float = typing.is_float(current);
        code.put(op, {module.type(program[current].type, number(is_float)), id(current, is_float)}, operands);
    }
    void define(spv::Op op, Words operands) { define(op, std::span(operands)); }
    // The same, where what it reads is declared as `declared`.
    void define_as(Number declared, spv::Op op, std::span<const Word> operands);
    void emit_function();
    void emit_block(ir::BlockId id);
    void emit_exit(ir::BlockId id);
    bool is_joined(size_t rank) const;
    void emit_value(const ir::Inst& inst, std::span<const ir::Value> args);
    void cast(ir::Value value);
    void cast_if_needed(ir::Value value) {
        if (typing.needs_cast(value)) cast(value);
    }

    // arithmetic.cpp. Each family's function says whether the instruction was its own.
    void emit_body(const ir::List& body);
    bool emit_common(const ir::Inst& inst, ir::Value value);
    void note_float(const ir::Inst& inst, Id result);
    bool emit_arithmetic(const ir::Inst& inst, std::span<const ir::Value> args);
    void emit_float_comparison(const ir::Inst& inst);

    // resources.cpp
    static spv::StorageClass storage_of(ir::ResourceKind kind);
    Id add_variable(spv::StorageClass storage, Id type, Id initializer = 0);
    Id variable_of(uint32_t resource, ir::Type view);
    Id descriptor_type(uint32_t resource, ir::Type view);
    Number contents_of(uint32_t resource, ir::Type view) const;
    Id image_type(const ir::Resource& resource);
    // The variable, and its index if it is an array.
    Operands descriptor_chain(ir::Value descriptor, ir::Type view = ir::Type::b32);
    Id descriptor_pointer(ir::Value descriptor, ir::Type view = ir::Type::b32);
    void mark_non_uniform(ir::Value descriptor, Id result);
    void count_on_robustness(ir::Value descriptor);
    void note_write(ir::Value descriptor);
    void need_format(ir::Value image, spv::Capability without);
    void finish_resources();
    // workgroup.cpp. The default counts only the first time.
    Id specialization(uint32_t number, uint32_t default_value);
    void declare_dynamic_shared();
    Id dynamic_array(const ir::Resource& shared, Id element, uint32_t element_bytes);

    // memory.cpp
    bool emit_memory(const ir::Inst& inst, std::span<const ir::Value> args);
    Id element_pointer(ir::Value descriptor, ir::Value index, ir::Type type, Id component = 0);
    bool is_lone_component(ir::Value row) const;
    void emit_atomic(const ir::Inst& inst, Id pointer, spv::Scope scope, Number declared,
                     std::span<const ir::Value> values);
    void emit_barrier(uint32_t fence);

    // images.cpp
    bool emit_image(const ir::Inst& inst, std::span<const ir::Value> args);
    Id load_descriptor(ir::Value descriptor);
    Id image_of(ir::Value image);
    Id sampled_image(ir::Value image, ir::Value sampler);
    Id constant_offset(ir::Value offset);
    void emit_access(const ir::Inst& inst, std::span<const ir::Value> args);

    // varyings.cpp
    bool emit_varying(const ir::Inst& inst, std::span<const ir::Value> args);
    Id variable_of_varying(uint32_t index);
    void decorate_builtin(Id variable, const ir::Varying& varying);
    Id varying_pointer(uint32_t index, ir::Value vertex, ir::Value element, ir::Value component);

    // lanes.cpp
    bool emit_lanes(const ir::Inst& inst, std::span<const ir::Value> args);
    Id subgroup(spv::Capability capability);

    // rays.cpp
    bool emit_rays(const ir::Inst& inst, std::span<const ir::Value> args);
    Id acceleration_structure(ir::Value descriptor);
    void emit_ray_question(const ir::Inst& inst);

    // limits.cpp
    void check_descriptor_limits() const;
    void check_memory_limits() const;
    void check_workgroup_limits(const std::array<uint32_t, 3>& size) const;
    void check_interface_limits() const;

    // entry.cpp
    void mode(spv::ExecutionMode which, Words operands = {}) {
        module.modes.put(spv::OpExecutionMode, {function, which}, operands);
    }
    void declare_entry_point();
    void declare_stage_modes();
    void declare_float_modes();
    void declare_wave_modes();

    Module& module;
    Section& code;
    const ir::Program& program;
    Typing typing;
    Reflection reflection;
    Id function;
    ir::Value current;
    PodVector<std::array<Id, 2>> ids;  // by value: as an integer, and as a float
    PodVector<Id> labels;              // by block
    PodVector<Id> locals;              // by the program's variable
    std::vector<Declared> resources;
    std::vector<Id> varyings;
    PodVector<Id> entry_interface;
    PodVector<Word> scratch;
    std::array<Reusable, 64> recent{};
    std::array<std::pair<Id, Id>, 3> unit_range{};     // 0 and 1 in each width
    std::vector<std::pair<uint32_t, Id>> specialized;  // constants, by their numbers
    bool has_feedback = false;
    bool has_ended = false;     // the block at hand, by an operation that ends the shader
    unsigned float_widths = 0;  // of the operations on floats, ored
    bool has_subgroup_work = false;
};

}  // namespace dragoman::spirv
