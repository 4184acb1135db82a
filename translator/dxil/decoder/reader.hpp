// Turns the records of LLVM 3.7 bitcode into a Module. Private to module.cpp and function.cpp.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "dxil/decoder/bitstream.hpp"
#include "dxil/decoder/module.hpp"

namespace dragoman::dxil {

enum BlockId : uint32_t {
    block_info_block = 0,
    module_block = 8,
    attributes_block = 9,
    attribute_groups_block = 10,
    constants_block = 11,
    function_block = 12,
    symbols_block = 14,
    metadata_block = 15,
    attachments_block = 16,
    types_block = 17
};

// Signed numbers have their sign in the lowest bit.
constexpr uint64_t unfold_sign(uint64_t number) {
    return !(number & 1) ? number >> 1 : number == 1 ? uint64_t{1} << 63 : -(number >> 1);
}

constexpr uint32_t saturate(uint64_t number) { return static_cast<uint32_t>(std::min<uint64_t>(number, none)); }

class Reader {
public:
    explicit Reader(Bytes bitcode) : stream_(bitcode) {}
    Module read();

private:
    using Block = Bitstream::Block;
    using Cursor = Bitstream::Cursor;
    struct Attributes {
        uint64_t group;
        Function::Denormals denormals;
        bool waves_include_helpers;
    };

    // module.cpp
    void read_module_block(const Block& block);
    void read_global(const Record& record);
    void read_prototype(const Record& record);
    void read_attribute_groups(const Block& block);
    void read_attributes(const Block& block);
    void read_types(const Block& block);
    uint32_t add_type(Type type);
    void read_constants(const Block& block);
    Value read_constant(const Record& record, uint32_t type);
    void read_metadata(const Block& block);
    void read_kinds(const Block& block);
    void read_symbols(const Block& block);
    Run add_text(std::span<const uint64_t> letters);

    // function.cpp
    void read_function(Function& function, const Block& block);
    uint32_t read_instruction(const Record& record, Instruction& instruction);
    bool read_plain_binary(const Record& record);
    uint32_t read_binary(const Record& record, Instruction& instruction);
    uint32_t read_call(const Record& record, Instruction& instruction);
    uint32_t read_memory_access(const Record& record, Instruction& instruction);
    uint32_t read_aggregate_access(const Record& record, Instruction& instruction);
    void read_terminator(const Record& record, Instruction& instruction);
    void read_attachments(const Block& block, uint32_t first_instruction);
    Hint hint_of(uint32_t node, bool of_loop) const;
    uint32_t relative(uint64_t distance);
    void add_relative(uint64_t distance);
    uint32_t add_typed(const Record& record, uint32_t& at);
    void add_label(uint64_t label);

    uint32_t type(uint64_t number) const {
        if (number >= module_.types.size()) corrupt("there is no such type");
        return static_cast<uint32_t>(number);
    }

    // From the bitcode's numbering, in which each function's values follow the module's. It may be a value to come.
    uint32_t value(uint32_t number) {
        const uint64_t index = number < module_values_ ? number : uint64_t{number} + skipped_values_;
        values_needed_ = std::max(values_needed_, index + 1);
        return static_cast<uint32_t>(index);
    }

    void check_values() const {
        if (values_needed_ > module_.values.size()) corrupt("there is no such value");
    }

    Bitstream stream_;
    Module module_;
    std::vector<Attributes> groups_;
    std::vector<Attributes> attributes_;
    std::vector<uint32_t> atomics_;
    uint32_t module_values_ = none;
    uint32_t skipped_values_ = 0;  // of earlier functions
    uint64_t values_needed_ = 0;
    uint32_t block_count_ = 0;
    uint32_t next_number_ = 0;
    // Types that instructions yield without naming them.
    uint32_t boolean_ = 0;
    uint32_t pointer_ = 0;
    uint32_t exchange_pairs_[2]{};  // of 32 and 64 bits
    // Kinds of attachment, whose block is read when the first is met.
    std::optional<Block> kinds_;
    uint64_t precise_kind_ = none;
    uint64_t branch_hint_kind_ = none;
    uint64_t loop_kind_ = none;
};

}  // namespace dragoman::dxil
