// What the checker knows of a module so far.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "base/pod_vector.hpp"
#include "check/linear/reader.hpp"

namespace dragoman::check {

inline constexpr Word version_1_3 = 0x10300, version_1_4 = 0x10400, version_1_5 = 0x10500;

// Sets of execution models.
namespace stage {
inline constexpr uint32_t vertex = 1 << 0, tess_control = 1 << 1, tess_eval = 1 << 2, geometry = 1 << 3,
                          fragment = 1 << 4, compute = 1 << 5, task = 1 << 6, mesh = 1 << 7, ray_generation = 1 << 8,
                          intersection = 1 << 9, any_hit = 1 << 10, closest_hit = 1 << 11, miss = 1 << 12,
                          callable = 1 << 13;
inline constexpr uint32_t tessellation = tess_control | tess_eval;
inline constexpr uint32_t workgroups = compute | task | mesh;
inline constexpr uint32_t graphics = vertex | tessellation | geometry | fragment | task | mesh;
inline constexpr uint32_t hits = intersection | any_hit | closest_hit;
inline constexpr uint32_t rays = hits | ray_generation | miss | callable;
inline constexpr uint32_t all = graphics | compute | rays;
}  // namespace stage

// What a scalar or a vector holds, as a bit, so that a rule can name several.
enum Holds : uint8_t {
    nothing = 0,
    bools = 1,
    uints = 2,
    sints = 4,
    floats = 8,
    integers = uints | sints,
    numbers = integers | floats,
    data = numbers | bools,
};

// Types are compared by their addresses.
struct Type {
    struct Image {
        spv::Dim dim{};
        bool arrayed = false;
        bool multisampled = false;
        bool is_storage = false;
        Word format = 0;

        bool operator==(const Image&) const = default;
    };

    spv::Op op{};
    Holds holds = nothing;
    uint8_t width = 0;
    uint8_t components = 0;
    // A component, a column, an element, a first member, a pointee, a texel's component or a sampled image's image.
    const Type* element = nullptr;
    const Type* second = nullptr;  // of a structure that holds the two results of an instruction
    uint32_t length = 0;           // of an array or a matrix; 0 if only the pipeline or the draw knows it
    uint32_t stride = 0;           // of an array with a layout
    uint32_t offset = 0;           // of a block's one member
    bool is_block = false;         // a structure with a layout
    bool is_builtin = false;       // a structure whose member is a primitive's shading rate
    spv::StorageClass storage{};   // of a pointer
    uint32_t stages = 0;           // that may use a pointer
    Image image;

    bool operator==(const Type&) const = default;
    bool is(Holds kind, unsigned bits, unsigned count = 1) const {
        return holds & kind && width == bits && components == count;
    }
    bool is_scalar(Holds kind) const { return holds & kind && components == 1; }
    bool is_array() const { return op == spv::OpTypeArray || op == spv::OpTypeRuntimeArray; }
    const Type& scalar() const { return components > 1 ? *element : *this; }
};

// What decorates one variable, type or constant.
struct Decorations {
    enum Name : uint8_t {
        // These have an operand.
        builtin,
        location,
        component,
        index,
        stream,
        xfb_buffer,
        xfb_stride,
        offset,
        set,
        binding,
        array_stride,
        spec_id,
        // These have none.
        block,
        flat,
        no_perspective,
        centroid,
        sample,
        patch,
        per_primitive,
        per_vertex,
        invariant,
        volatile_,
        non_writable,
        non_readable,
        coherent,
        aliased,
    };
    static constexpr uint32_t bits(std::initializer_list<Name> names) {
        uint32_t all = 0;
        for (const Name name : names) all |= 1U << name;
        return all;
    }

    uint32_t own = 0;        // a bit for each Name
    uint32_t of_member = 0;  // those of a structure's first member
    std::array<Word, block> operands{};

    bool has(Name name) const { return own >> name & 1; }
    bool has_only(uint32_t allowed) const { return (own & ~allowed) == 0 && of_member == 0; }
    Word operator[](Name name) const { return operands[name]; }
};

// A value may be used while its scope is open. Each block is a scope, which is open in the blocks that it dominates.
using Scope = uint32_t;
inline constexpr Scope closed_scope = 0, global_scope = 1;

// What an id stands for.
struct Definition {
    enum Kind : uint8_t { none, type_name, constant, specialized, variable, result, label, import, string, other };

    const Type* type = nullptr;
    Scope scope = closed_scope;
    // The low word of a scalar constant, or the block of a label. Otherwise the index of its Decorations, if any.
    Word detail = 0;
    Kind kind = none;
    uint8_t marks = 0;  // a bit for each decoration that only an instruction's result can have
};

struct EntryPoint {
    uint32_t stage = 0;
    Id function = 0;
    std::string_view name;
    std::span<const Word> interface;

    // From its execution modes.
    uint64_t mode_groups = 0;  // a bit for each group of modes that exclude each other
    Word output_primitive = 0;
    uint32_t output_vertices = 0;
    uint32_t output_primitives = 0;
    uint64_t invocations = 0;            // of a workgroup
    std::span<const Id> workgroup_size;  // if ids give it
    bool replaces_depth = false;
    bool has_derivatives = false;
    bool has_interlock = false;
};

struct Module {
    explicit Module(std::span<const Word> words);

    bool has(Word capability) const { return std::ranges::find(capabilities, capability) != capabilities.end(); }
    bool has_extension(std::string_view name) const { return std::ranges::count(extensions, name) != 0; }

    Definition& operator[](Id id) {
        expect(id < ids.size());
        return ids[id];
    }
    const Type& type(Id id) {
        const Definition& found = (*this)[id];
        expect(found.kind == Definition::type_name);
        return *found.type;
    }
    // A value that may be used here.
    const Definition& value(Id id) {
        const Definition& found = (*this)[id];
        expect(is_open[found.scope]);
        return found;
    }
    // What a 32-bit unsigned constant holds.
    Word number(Id id) {
        const Definition& found = value(id);
        expect(found.kind == Definition::constant && found.type->is(uints, 32));
        return found.detail;
    }

    // The definition of a new id that is no instruction's result. Its decorations are the caller's to check.
    Definition& define(Id id, Definition::Kind kind) {
        Definition& made = (*this)[id];
        expect(made.kind == Definition::none && made.marks == 0);
        unclaimed -= made.detail != 0;
        made.kind = kind;
        return made;
    }
    Definition& define_plain(Id id, Definition::Kind kind) {
        expect((*this)[id].detail == 0);
        return define(id, kind);
    }
    const Decorations& decorations_of(const Definition& definition) const { return decorations[definition.detail]; }

    Word version = 0;
    bool has_addresses = false;
    std::vector<Word> capabilities;
    std::vector<std::string_view> extensions;
    std::vector<EntryPoint> entry_points;
    PodVector<Definition> ids;
    PodVector<bool> is_open;  // by Scope
    std::deque<Type> types;
    PodVector<Decorations> decorations;  // the first is empty
    // Both must come to 0: the decorations whose target is not defined, and the inputs and outputs that no entry point
    // has.
    size_t unclaimed = 0;
    size_t unlisted_varyings = 0;
};

// The sections, in their order.
void read_preamble(Module& module, Reader& reader);
void read_decorations(Module& module, Reader& reader);
void read_globals(Module& module, Reader& reader);

// modes.cpp. For the operands of OpExecutionMode or OpExecutionModeId, and for an entry point that has all of those.
void read_mode(Module& module, Operands& operands, bool takes_ids);
void check_modes(Module& module, const EntryPoint& entry);

// interface.cpp. Checks an entry point's variables and brings them into scope, and takes them out of it again.
void open_interface(Module& module, const EntryPoint& entry);
void close_interface(Module& module, const EntryPoint& entry);

// builtins.cpp. `type` is the variable's.
void check_builtin(const Module& module, const EntryPoint& entry, const Decorations& decorations, const Type& type,
                   bool is_output);

}  // namespace dragoman::check
