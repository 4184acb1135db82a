// The constant banks as the code sees them, and the resources that its handles and addresses name.
//
// A bound buffer has no address on the host. So the code sees a stand-in: 0 for the low word, which makes whatever it
// adds the offset in the buffer, and for the high word a tag that no host's addresses have. The tag tells the buffer
// again if the address has gone where it cannot be traced.
#pragma once

#include <set>

#include "maxwell/decoder/fields.hpp"
#include "maxwell/lift/descriptors.hpp"

namespace dragoman::maxwell {

// The immediates of Guest operations.
enum class Guest : uint32_t {
    undescribed,    // a word that has no value on the host: the bank, the offset
    perspective,    // see Inputs::without_perspective()
    own_viewports,  // see Outputs
    serves_viewport,
    store_viewport,
};
inline Ref guest_value(Builder& b, Guest which, Type type, std::initializer_list<Value> operands) {
    return b.emit(Op::GuestValue, type, operands, static_cast<uint32_t>(which));
}

// A handle has the texture's number in its low bits, and the sampler's above them.
inline constexpr int sampler_shift = 20;
inline constexpr uint32_t texture_bits = (1U << sampler_shift) - 1;

// What an instruction wants of a handle.
struct HandleUse {
    enum Kind : uint8_t { address, sampled, fetched, surface, queried };

    Kind kind;
    std::optional<ir::ImageType> shape;  // only its dimensions count

    uint32_t encoded() const;
    static HandleUse decoded(uint32_t bits);
};

// A texture or a storage image that an access is expanded for.
struct Image {
    const Slot* slot;                          // none for one from a heap
    Ref index;                                 // in the slot's array; for a heap, the handle
    std::optional<ir::ImageType> first_shape;  // of the first instruction on it that has one
};

class Banks final : public ir::Binder {
public:
    Banks(const Shader& shader, Slots& slots, Descriptors& descriptors, const Host& host)
        : shader_(shader), slots_(slots), descriptors_(descriptors), host_(host) {}

    Slots& slots() { return slots_; }

    // While lifting (banks.cpp). `if_bound` is for a bank that the code chooses at run time: it reads as 0 unless the
    // state lists it or the code names it elsewhere.
    Ref read(Builder& b, Place place);
    Ref read(Builder& b, uint32_t bank, Ref offset, bool if_bound = false);
    // Of these banks, a bit each, whether the state lists any, or fills it with constants.
    bool lists_any(uint32_t banks, uint32_t offset);
    // The words that an indirect branch's target is made of have to be constants.
    void note_branch(const ir::Program& program, Value target, unsigned depth = 0);
    void require_any_bound(uint32_t banks, uint32_t origin) { choices_.emplace_back(banks, origin); }

    // For expansions (handles.cpp).
    Image image_of(Builder& b, const ir::Bound& bound);
    // Calls `access` with the descriptor and the offset, or with global memory and `address`.
    using Access = std::function<ir::Results(Ref memory, Ref offset)>;
    ir::Results at_address(Builder& b, const ir::Bound& bound, Ref low, bool writes,
                           const std::function<Ref()>& address, const Access& access);

    void bind(uint32_t kind, ir::Origin origin, const ir::PossibleValues& values,
              std::vector<ir::Candidate>& candidates) override;
    void bind_indexed(Value word, const ir::Term& term, const ir::PossibleValues& values) override;
    void note_escape(const ir::Word& word) override;
    bool wants_all_escapes() const override { return shader_.cubin && shader_.cubin->variables.is_surveying(); }
    Value expand_word(Builder& b, Value word) override;

    // Refuses the words without a value that the program still uses.
    void check(const ir::Program& program) const;

private:
    static constexpr uint32_t optional_bank = 32;  // added to its number, as a table

    // What a candidate stands for: an element of a slot, or with no slot a heap or a device address.
    struct Meaning {
        const Slot* slot;
        uint32_t offset;  // from the slot's place, before the index is added
        // Of a kernel's address: the variable that it is in, or whether it may be in any that has escaped.
        std::optional<uint32_t> variable;
        bool is_untraced = false;

        auto operator<=>(const Meaning&) const = default;
    };
    // A word at an offset that is known only at run time, but is one of these.
    struct IndexedRead {
        std::vector<uint32_t> offsets;
        std::vector<uint8_t> constants;  // from the first offset on, if all hold constants
    };
    struct Handle {
        ir::Term texture;
        std::optional<ir::Term> sampler;
        bool has_own_sampler;  // the code has masked it off, or put in a constant
    };

    static uint32_t tag_of(Place low_word) { return 0x7d000000 + (low_word.table << 14 | low_word.offset / 4); }
    bool is_bound(uint32_t bank) const { return slots_.is_listed(bank) || named_banks_ >> bank & 1; }
    const Slot* slot_at(Place place);
    Ref bank_descriptor(Builder& b, uint32_t bank);
    Ref fixed_word(Builder& b, Place place);
    Ref buffer_word(Builder& b, const Slot& slot, uint32_t word, Ref from_place);
    Ref kernel_word(Builder& b, uint32_t offset);
    Ref indexed_word(Builder& b, Value word, uint32_t bank);
    static std::vector<uint32_t> offsets_of(const ir::Term& term, const ir::PossibleValues& values);
    std::optional<Slot> common_view(Slot like, uint32_t bank, std::span<const uint32_t> offsets);

    // kernels.cpp
    bool may_read_host_constants(Ref offset) const;
    std::optional<uint32_t> variable_of(uint32_t high_word) const;
    void bind_kernel_address(const ir::Word& high, std::vector<ir::Candidate>& candidates);
    ir::Results at_kernel_address(Builder& b, const ir::Bound& bound, Ref low, bool writes,
                                  const std::function<Ref()>& address, const Access& access);

    uint32_t number_of(Meaning meaning);
    const Slot& found(Slot slot);
    using SlotAt = std::function<const Slot*(Place)>;
    bool bind_term(const ir::Term& term, const ir::PossibleValues& values, const SlotAt& known, const Slot& like,
                   std::vector<ir::Candidate>& candidates);
    void bind_address(const ir::Word& high, const ir::PossibleValues& values, std::vector<ir::Candidate>& candidates);
    std::optional<Handle> parse_handle(const ir::Word& word);
    const Slot* described_image(const Handle& handle, Place place, HandleUse use);
    void bind_image(const ir::Word& word, HandleUse use, const ir::PossibleValues& values,
                    std::vector<ir::Candidate>& candidates);

    const Shader& shader_;
    Slots& slots_;
    Descriptors& descriptors_;
    const Host& host_;
    std::deque<Slot> found_;
    std::array<const Slot*, bank_count> whole_banks_{};
    uint32_t named_banks_ = 0;                            // a bit for each that the code names
    uint32_t banks_with_buffers_ = 0;                     // that were found
    std::vector<std::pair<uint32_t, uint32_t>> choices_;  // among banks, with the instruction's offset
    std::vector<Meaning> meanings_;                       // by candidate
    std::map<Meaning, uint32_t> numbers_;
    std::map<Value, IndexedRead> indexed_reads_;
    std::map<Place, ir::ImageType> first_shapes_;
    std::map<const Slot*, std::optional<Place>> samplers_;  // that each slot without one has been used with
    std::set<const Slot*> only_queried_;
    std::set<Place> branch_tables_;
    std::set<Place> escaped_;  // high words; an indexed one stands for its whole bank, at `bank_size`
};

}  // namespace dragoman::maxwell
