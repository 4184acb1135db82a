// The variables of a file of kernels, and which of them need memory.
//
// All have their place in one storage buffer, and code sees a stand-in for an address in it. A variable that nothing
// can change is built into each kernel that reads it. Whether anything can is a question about the whole file. So the
// first access starts a survey, in which all kernels are lifted for their stores, and for the addresses that they let
// escape.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

class ModuleVariables {
public:
    using Numbers = std::vector<uint32_t>;  // of variables, in order
    // Memory in which the buffer's byte `first` comes first.
    struct View {
        Ref memory;
        uint32_t first = 0;
    };

    static constexpr uint32_t binding = 770;  // in set 0
    static constexpr uint32_t most_bytes = 1U << 31;

    // While the file is read. Variables are added in the order of their offsets, and have their index as their number.
    void add(std::string_view name, uint64_t offset, uint64_t size, Bytes data);
    // Puts the stand-in for an address into the first contents.
    void store_pointer(uint64_t offset, uint64_t address, const Numbers& targets);
    // Refuses the kernels that use the variable.
    void spoil(uint64_t offset, const std::string& reason);
    // For one that the host reads or writes. False if there is none of that name.
    bool share_with_host(std::string_view name);
    // The same for the one at that offset, if it starts as zeros.
    void share_if_zeros(uint64_t offset);

    bool empty() const { return all_.empty(); }
    uint32_t count() const { return size32(all_); }
    // Those that have any of the bytes from `first` up to `end`.
    Numbers within(uint64_t first, uint64_t end) const;

    // Lifts all of the file's kernels. False if it cannot.
    std::function<bool()> survey;
    bool is_surveying() const { return phase_ == Phase::surveying; }
    void note_escape(const Numbers& numbers);
    // For an address that could not be traced: whether a stand-in can be in its high word at all, and the variables
    // that it then may lead to.
    static bool may_hold_stand_in(Ref high);
    Numbers escaped(bool writes);
    // Where an access to any of these goes.
    View view(Builder& b, const Numbers& numbers, bool writes);

    ModuleMemory describe() const;

private:
    enum class Phase : uint8_t { before, surveying, after };
    struct Variable : ModuleVariable {
        Numbers targets;  // of the pointers in its first contents
        std::string fault;
        bool may_change = false;
        bool has_escaped = false;
    };

    void survey_once();
    bool is_bound(const Variable& one) const { return one.may_change || (one.has_escaped && has_untraced_write_); }
    uint32_t holder_of(uint64_t offset, uint32_t size) const;

    std::vector<Variable> all_;
    Numbers escaped_;
    uint64_t zeros_with_pointers_ = 0;  // bytes
    Phase phase_ = Phase::before;
    bool has_untraced_write_ = false;
};

}  // namespace dragoman::ir
