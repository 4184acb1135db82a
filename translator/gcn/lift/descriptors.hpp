// The program's resources: one for each binding and view of it, and one for each kind of memory that is not bound.
#pragma once

#include "gcn/lift/access.hpp"
#include "lower/stages.hpp"

namespace dragoman::gcn {

// What an instruction wants of a handle. It is the immediate of the RawHandle.
struct HandleUse {
    enum What : uint8_t {
        pointer,  // two words, for a scalar load
        flat,     // the same, for a vector access
        generic,  // the high word of a kernel's address
        code,     // two words, for a call
        buffer,
        sampled,  // the next four are T#s
        loaded,
        stored,
        measured,
        sampler,
    };

    What what;
    Action action = Action::load;
    bool by_vector = false;
    bool is_short = false;   // a T# of four words
    bool has_level = false;  // the address of a texel includes one
    // Of a kernel's image, which each lane has chosen in VGPRs. What else they may hold is left over, in lanes that are
    // off.
    bool is_by_lane = false;

    // Handles are shared by the actions that a descriptor cannot tell apart.
    uint32_t encoded() const {
        const Action alike = is_atomic(action) ? Action::swap : writes_memory(action) ? Action::store : Action::load;
        return what | static_cast<uint32_t>(alike) << 8 | uint32_t{by_vector} << 16 | uint32_t{is_short} << 17 |
               uint32_t{has_level} << 18 | uint32_t{is_by_lane} << 19;
    }
    static HandleUse decoded(uint32_t bits) {
        return {static_cast<What>(field(bits, 0, 8)),
                static_cast<Action>(field(bits, 8, 8)),
                field(bits, 16, 1) != 0,
                field(bits, 17, 1) != 0,
                field(bits, 18, 1) != 0,
                field(bits, 19, 1) != 0};
    }
};

class Descriptors {
public:
    // An entry without a table.
    static constexpr Place in_the_code{~0U, 0};

    Descriptors(const Module& module, const Shader& shader, const Host& host)
        : scratch_bytes(shader.scratch_bytes.value_or(0)),
          module_(module),
          shader_(shader),
          host_(host),
          own_set_(ir::set_of_stage(shader.stage, host)) {}

    uint32_t scratch_bytes;  // of a thread, unless a register says

    // All uses are noted before the first descriptor is made. Entries that share a binding share their uses.
    void note_use(const Entry& entry, HandleUse use);
    bool is_written(const Entry& entry) { return binding_of(entry).is_written; }
    bool has_atomics(const Entry& entry) { return binding_of(entry).has_atomics; }
    bool is_addressed_by_level(const Entry& entry) const { return by_level_.contains(entry.place); }

    // `element` counts only for an array.
    Ref of_entry(Builder& b, const Entry& entry, Ref element = {}, const ir::ImageType& image = {});
    // With a `count` that is not the entry's, the elements are the views of a storage image's levels.
    Ref element_of(Builder& b, const Entry& entry, uint32_t count, Ref element, const ir::ImageType& image);
    GuestResource guest_of(const Entry& entry) const;
    // A descriptor that the code has made from constants, or from another. It has a binding of its own.
    const Entry& made_by_code(const Entry& entry);
    // The user SGPRs (as push constants, wherever they are), a kernel's arguments, LDS, scratch or the device's memory.
    Ref unbound(Builder& b, ir::ResourceKind kind);
    // The global data share, and the contents of an entry of constants.
    Ref gds(Builder& b);
    Ref constants(Builder& b, const Entry& entry);
    uint32_t size_of(ir::ResourceKind kind) const;
    // With what a kernel's launch adds, in bytes; and where a part of that starts.
    Ref lds_size(Builder& b);
    Ref lds_part(Builder& b, uint32_t part);
    // The words at every `step` bytes of a part of the module, as constant data.
    Ref window(Builder& b, Module::Range range, uint32_t step);

    // For a program with counted uses. `listed` is shown each entry that is in use and has no binding, and may give the
    // state's for it. The others take the free bindings of their kinds, in the order of their places.
    void bind_found(ir::Program& program, const std::function<const Entry*(const Entry&)>& listed) const;

private:
    struct Binding {
        const Entry* entry;  // the first that has it
        std::vector<uint32_t> resources;
        uint32_t first_use = ~0U;  // an offset in the code
        bool is_made_by_code = false;
        bool by_vector = false;
        bool is_written = false;
        bool has_atomics = false;
    };

    ir::Resource lds() const;
    Binding& binding_of(const Entry& entry);
    uint32_t set_of(const Entry& entry) const { return entry.set.value_or(own_set_.set); }
    std::optional<uint32_t> number_of(const Entry& entry) const;
    ir::Resource declare(const Binding& binding, const ir::ImageType& image) const;
    static uint32_t first_binding(const Binding& binding);

    const Module& module_;
    const Shader& shader_;
    const Host& host_;
    const ir::StageSet own_set_;
    std::optional<uint32_t> gds_;
    std::map<const Entry*, uint32_t> constants_;
    std::deque<Binding> bindings_;
    std::map<const Entry*, Binding*> by_entry_;
    std::map<std::pair<uint32_t, uint32_t>, Binding*> by_number_;  // with the set
    std::map<std::tuple<Place, Kind, std::array<uint32_t, 8>>, Entry> made_by_code_;
    std::map<ir::ResourceKind, uint32_t> unbound_;
    std::map<std::array<uint32_t, 3>, uint32_t> windows_;
    std::set<Place> by_level_;
    size_t window_bytes_ = 0;
};

}  // namespace dragoman::gcn
