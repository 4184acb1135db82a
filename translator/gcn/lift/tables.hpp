// The user SGPRs and the tables that they lead to: what a handle names (handles.cpp), and what the code sees when it
// reads their words (tables.cpp).
//
// Tables are never bound. A word of one is a descriptor's, and then a constant, or else it is plain data, which comes
// from the push constants or from a buffer of kind `memory`. An address has no value on the host. Where the code moves
// one by an amount that is known only at run time, it sees 0 for the low word, which makes the sum an offset.
#pragma once

#include <set>

#include "gcn/files/emulator.hpp"
#include "gcn/lift/descriptors.hpp"
#include "gcn/lift/hoisted_loads.hpp"
#include "gcn/lift/rings.hpp"
#include "gcn/lift/stream_out.hpp"

namespace dragoman::gcn {

// A word of a descriptor as the code hands it to an instruction.
struct Bits {
    uint32_t own = 0;    // the bits that are as the table has them
    uint32_t known = 0;  // those whose value is known, which need not be their own
    uint32_t value = 0;

    auto operator<=>(const Bits&) const = default;
};

// ADD_TID_ENABLE, in a V#'s last word: the lane's number is added to the index.
inline constexpr unsigned adds_lane_bit = 23;
// Of an S#'s first word. Code turns anisotropy off for an image of one level, and has a gather round its coordinates as
// any sample does.
inline constexpr uint32_t harmless_sampler_bits = 7 << 9 | 1 << 27;

// What a handle stands for, on one of the ways in which the code can have made it.
struct Target {
    const Entry* entry = nullptr;  // none for a pointer to a table, and for an address
    std::optional<Place> place;    // of the descriptor or the pointer; for an array, before the index is added
    // An address without a place is in an aperture, or with 0 in the device's memory.
    uint32_t aperture = 0;
    bool is_untraced = false;       // it may be in any aperture that has escaped, too
    std::optional<uint32_t> moved;  // what the code has added to the low word, if that is a constant
    std::array<Bits, 6> words{};    // the last two of a T# mean nothing to the hardware

    auto operator<=>(const Target&) const = default;
};

class Tables final : public ir::Binder {
public:
    Tables(Module& its_module, const Shader& its_shader, const Source& source)
        : module(its_module),
          shader(its_shader),
          host(source.host),
          emulator(its_module, source.state),
          descriptors(its_module, its_shader, source.host),
          rings(its_shader, its_module.resources),
          stream_out(its_shader, source.host),
          state_(source.state) {}

    Module& module;
    const Shader& shader;
    const Host& host;
    Emulator emulator;
    Descriptors descriptors;
    Rings rings;
    StreamOut stream_out;
    HoistedLoads hoisted;

    void bind(uint32_t kind, ir::Origin origin, const ir::PossibleValues& values,
              std::vector<ir::Candidate>& candidates) override;
    std::optional<ir::Contents> contents_of(uint32_t candidate) override;
    void note_escape(const ir::Word& word) override;
    bool wants_all_escapes() const override { return module.variables && module.variables->is_surveying(); }
    Value expand_word(Builder& b, Value word) override;

    // Whether the high word of an address is that of a kernel's image or sampler.
    bool is_object_pointer(Ref high) const;
    // Whether a word of a T# comes from a load through such a pointer in VGPRs.
    bool is_loaded_by_lane(Ref word) const;

    // For expansions.
    const Target& target(const ir::Bound& bound) const { return *targets_[bound.candidate]; }
    Ref descriptor(Builder& b, const ir::Bound& bound, const Entry& entry, const ir::ImageType& image = {});
    // Which of an array's descriptors it is.
    Ref element(Builder& b, const ir::Bound& bound, const Entry& entry) const;
    // How far the guest's address lies past the start of the bound range, and a V#'s records as of the draw.
    Ref misalignment(Builder& b, const Entry& entry, Ref element = {}) const;
    Ref records(Builder& b, const Entry& entry, Ref element = {}) const;
    // The entry of a T# or an S# that the code may have changed in more than the bits that are `harmless`.
    const Entry& as_changed(Builder& b, const ir::Bound& bound, uint32_t harmless = 0);
    // How far the code has moved the address from the one at its place.
    Ref moved(Builder& b, const ir::Bound& bound) const;
    // The apertures that an untraced address may lie in.
    const std::set<uint32_t>& escaped() const { return escaped_; }
    // What the code sees at a place, or there plus an index. None for plain data.
    Ref described_word(Builder& b, Place place, bool is_indexed, bool is_in_buffer = false);
    Ref plain_word(Builder& b, uint32_t table, Ref offset);

    // The resources that are still used get their bindings.
    void finish(Builder& b);
    // What a Guest::undescribed that is used stands for. Only an emulator can tell.
    Ref describe(Ref word) const;

private:
    // The kinds of entry that serve for a use, the best first.
    using Kinds = std::span<const Kind>;
    // A place that a term can stand for, and what is there.
    struct Element {
        Place place;
        const Entry* entry;
        std::optional<uint32_t> at;  // the term's index for it
    };

    // tables.cpp
    bool ask(Place place, Kind kind);
    const Entry* listed(Place place, Kinds kinds) const;
    const Entry* entry_at(Place place, Kinds kinds, const Entry* like);
    std::vector<Element> elements_at(const ir::Term& term, Kinds kinds, const Entry* like,
                                     const ir::PossibleValues& values);
    const Entry* find_array(const Entry& like, uint32_t table, std::span<const uint32_t> offsets);
    const Entry* holder_of(Place place, bool is_indexed) const;
    std::optional<uint32_t> known_word(const ir::Term& term) const;
    const Entry& memory_of(uint32_t table);

    // objects.cpp: a kernel's images and samplers.
    const Kernel::Object* object_of(const ir::Term& argument) const;
    Ref object_word(Builder& b, Place place, bool is_indexed);

    // handles.cpp
    uint32_t number_of(const Target& target);
    Bits bits_of_product(const ir::Word& word, const ir::Term& own, std::optional<uint32_t> given) const;
    Bits bits_of(const ir::Word& word, const ir::Term& own, std::optional<uint32_t> given) const;
    std::optional<ir::Term> base_of(ir::Origin origin) const;
    std::optional<uint32_t> aperture_of(const ir::Word& high) const;
    void add_elements(const ir::Term& first, std::span<const Element> elements, HandleUse use, ir::Origin origin,
                      std::vector<ir::Candidate>& candidates);
    void bind_address(HandleUse use, ir::Origin origin, std::vector<ir::Candidate>& candidates);
    void bind_memory(HandleUse use, ir::Origin origin, const ir::PossibleValues& values,
                     std::vector<ir::Candidate>& candidates);
    void bind_image(HandleUse use, ir::Origin origin, const ir::PossibleValues& values,
                    std::vector<ir::Candidate>& candidates);

    GuestState& state_;
    std::map<Target, uint32_t> numbers_;
    std::vector<const Target*> targets_;          // by candidate
    std::set<std::pair<Place, bool>> stand_ins_;  // the low words that are 0, and whether they are indexed
    std::map<uint32_t, Entry> found_memory_;      // by table
    std::set<Place> ways_into_arrays_;            // before the index is added
    std::set<uint32_t> escaped_;
    bool has_let_variables_escape_ = false;
};

// The tables of a kernel are its arguments and its queue, under the numbers of their apertures.
constexpr uint32_t table_of_aperture(uint32_t which) { return 0xffff0000 | which; }

inline Ref raw_handle(Builder& b, HandleUse use, std::span<const Value> words) {
    return ir::raw_handle(b, use.encoded(), words);
}

}  // namespace dragoman::gcn
