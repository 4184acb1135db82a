// Reads a function's body.
#include <algorithm>
#include <utility>

#include "dxil/decoder/reader.hpp"

namespace dragoman::dxil {
namespace {

enum : uint32_t {
    declare_blocks = 1,
    binary_record = 2,
    cast_record = 3,
    extract_element_record = 6,
    insert_element_record = 7,
    shuffle_record = 8,
    return_record = 10,
    branch_record = 11,
    switch_record = 12,
    unreachable_record = 15,
    phi_record = 16,
    alloca_record = 19,
    load_record = 20,
    extract_value_record = 26,
    insert_value_record = 27,
    compare_record = 28,
    select_record = 29,
    same_debug_location = 33,
    call_record = 34,
    debug_location = 35,
    fence_record = 36,
    atomic_record = 38,
    atomic_load_record = 41,
    element_pointer_record = 43,
    store_record = 44,
    atomic_store_record = 45,
    compare_exchange_record = 46
};
constexpr uint64_t fast_math_flag = 1;
constexpr uint64_t call_names_type = 1 << 15;
constexpr uint64_t alloca_names_contents = 1 << 6;
constexpr auto last_binary = static_cast<uint8_t>(Binary::bit_xor);
constexpr uint32_t most_parameters = 256;

uint8_t up_to(uint64_t number, uint8_t last) {
    if (number > last) corrupt("an instruction has no such variant");
    return static_cast<uint8_t>(number);
}

}  // namespace

// Operands count back from the next value's number, in 32 bits that wrap around for a value to come.
[[gnu::always_inline]] inline uint32_t Reader::relative(uint64_t distance) {
    const uint32_t number = next_number_ - static_cast<uint32_t>(distance);
    return number >= next_number_ ? value(number) : number < module_values_ ? number : number + skipped_values_;
}

[[gnu::always_inline]] inline void Reader::add_relative(uint64_t distance) {
    module_.lists.push_back(relative(distance));
}

// Returns the operand's type, which follows it in the record if the value is yet to come.
[[gnu::always_inline]] inline uint32_t Reader::add_typed(const Record& record, uint32_t& at) {
    const uint64_t distance = record[at++];
    add_relative(distance);
    const bool is_known = static_cast<uint32_t>(distance) - 1 < next_number_;
    return is_known ? module_.values[module_.lists.back()].type : type(record[at++]);
}

inline void Reader::add_label(uint64_t label) {
    if (label >= block_count_) corrupt("there is no such block");
    module_.lists.push_back(static_cast<uint32_t>(label));
}

// Also reads a comparison, whose record has the same form. Returns the operands' type.
uint32_t Reader::read_binary(const Record& record, Instruction& instruction) {
    uint32_t at = 0;
    const uint32_t operand = add_typed(record, at);
    add_relative(record[at]);
    instruction.detail = up_to(record[at + 1], record.code == binary_record ? last_binary : UINT8_MAX);
    instruction.precise = record.size <= at + 2 || !(record[at + 2] & fast_math_flag);
    instruction.on_floats = module_.types[operand].kind == Type::Kind::floating;
    return operand;
}

// Most of a shader is binary instructions on earlier values, which this reads in far fewer steps.
[[gnu::always_inline]] inline bool Reader::read_plain_binary(const Record& record) {
    const uint64_t* const fields = record.operands;
    const uint32_t next = next_number_;
    if (record.code != binary_record || record.size < 3 || fields[0] - 1 >= next || fields[1] - 1 >= next ||
        fields[2] > last_binary)
        return false;
    const auto earlier = [&](uint64_t distance) {
        const uint32_t number = next - static_cast<uint32_t>(distance);
        return number < module_values_ ? number : number + skipped_values_;
    };
    const uint32_t left = earlier(fields[0]);
    const uint32_t right = earlier(fields[1]);
    const Value result{Value::Kind::result, module_.values[left].type, size32(module_.instructions)};
    const Instruction instruction{.detail = static_cast<uint8_t>(fields[2]),
                                  .precise = record.size == 3 || !(fields[3] & fast_math_flag),
                                  .on_floats = module_.types[result.type].kind == Type::Kind::floating,
                                  .result = next + skipped_values_,
                                  .operands = {size32(module_.lists), 2}};
    next_number_ = next + 1;
    uint32_t* const operands = module_.lists.extend(2);
    operands[0] = left;
    operands[1] = right;
    module_.values.push_back(result);
    module_.instructions.push_back(instruction);
    return true;
}

void Reader::read_function(Function& function, const Block& block) {
    function.values.first = size32(module_.values);
    function.blocks.first = size32(module_.blocks);
    skipped_values_ = function.values.first - module_values_;
    block_count_ = 0;
    const Run parameters = module_.types[function.type].members;
    if (parameters.count > most_parameters) fail("a function has more than {} parameters", most_parameters);
    for (uint32_t i = 0; i < parameters.count; ++i)
        module_.values.push_back({Value::Kind::parameter, module_.list(parameters)[i], i});

    const uint32_t first_instruction = size32(module_.instructions);
    uint32_t block_start = first_instruction;
    next_number_ = size32(module_.values) - skipped_values_;
    Cursor cursor(stream_, block);
    for (Cursor::Item item; (item = cursor.next()) != Cursor::Item::end;) {
        if (item == Cursor::Item::block) {
            if (cursor.block.id == constants_block) read_constants(cursor.block);
            next_number_ = size32(module_.values) - skipped_values_;
            if (cursor.block.id == attachments_block) read_attachments(cursor.block, first_instruction);
            continue;
        }
        const Record& record = cursor.record;
        if (read_plain_binary(record)) continue;
        if (record.code == debug_location || record.code == same_debug_location) continue;
        if (record.code == declare_blocks) {
            if (block_count_ != 0 || record[0] >= none) corrupt("a function's count of blocks is wrong");
            block_count_ = static_cast<uint32_t>(record[0]);
            continue;
        }
        const uint32_t position = size32(module_.instructions);
        Instruction& instruction = module_.instructions.push_back({});
        instruction.operands.first = size32(module_.lists);
        const uint32_t result_type = read_instruction(record, instruction);
        instruction.operands.count = size32(module_.lists) - instruction.operands.first;
        if (result_type != none) {
            instruction.result = next_number_++ + skipped_values_;
            module_.values.push_back({Value::Kind::result, result_type, position});
        } else if (instruction.code >= Code::branch) {
            module_.blocks.push_back({block_start, position + 1 - block_start});
            block_start = position + 1;
        }
    }
    check_values();
    // The record of an atomic gives no type, and its operand may have been a value to come.
    for (const uint32_t position : atomics_) {
        const Instruction& atomic = module_.instructions[position];
        module_.values[atomic.result].type = module_.values[module_.list(atomic.operands)[1]].type;
    }
    atomics_.clear();
    function.values.count = size32(module_.values) - function.values.first;
    function.blocks.count = size32(module_.blocks) - function.blocks.first;
    if (block_count_ == 0 || function.blocks.count != block_count_ || block_start != module_.instructions.size())
        corrupt("a function's count of blocks is wrong");
}

// Adds its operands to the pool, and returns its result's type or `none`.
uint32_t Reader::read_instruction(const Record& record, Instruction& instruction) {
    uint32_t at = 0;
    switch (record.code) {
        case binary_record: return read_binary(record, instruction);
        case compare_record: {
            const uint32_t operand = read_binary(record, instruction);
            instruction.code = Code::compare;
            const Type& compared = module_.types[operand];
            return compared.kind == Type::Kind::vector ? add_type({Type::Kind::vector, 0, boolean_, compared.length})
                                                       : boolean_;
        }
        case cast_record:
            instruction.code = Code::cast;
            add_typed(record, at);
            instruction.detail = up_to(record[at + 1], static_cast<uint8_t>(Cast::addrspacecast));
            return type(record[at]);
        case select_record: {
            instruction.code = Code::select;
            const uint32_t chosen = add_typed(record, at);
            add_relative(record[at++]);
            add_typed(record, at);
            std::rotate(module_.lists.end() - 3, module_.lists.end() - 1, module_.lists.end());
            return chosen;
        }
        case phi_record:
            instruction.code = Code::phi;
            for (at = 1; at < record.size; at += 2) {
                add_relative(unfold_sign(record[at]));
                add_label(record[at + 1]);
            }
            return type(record[0]);
        case call_record: return read_call(record, instruction);
        case extract_value_record:
        case insert_value_record:
        case extract_element_record:
        case insert_element_record:
        case shuffle_record: return read_aggregate_access(record, instruction);
        case return_record:
        case branch_record:
        case switch_record:
        case unreachable_record: read_terminator(record, instruction); return none;
        default: return read_memory_access(record, instruction);
    }
}

uint32_t Reader::read_call(const Record& record, Instruction& instruction) {
    instruction.code = Code::call;
    uint32_t at = record[1] & call_names_type ? 3 : 2;
    const uint32_t callee = next_number_ - static_cast<uint32_t>(record[at++]);
    if (callee >= module_values_ || module_.values[callee].kind != Value::Kind::function)
        corrupt("a call's target is not a function");
    module_.lists.push_back(module_.values[callee].index);
    const Function& function = module_.functions[module_.values[callee].index];
    const Type& signature = module_.types[function.type];
    if (record.size - at != signature.members.count) corrupt("a call has the wrong number of arguments");
    if (function.kind != Function::Kind::ignored) {
        uint32_t* out = module_.lists.extend(record.size - at);
        for (const uint64_t argument : record.from(at)) *out++ = relative(argument);
    }
    return module_.types[signature.element].kind == Type::Kind::nothing ? none : signature.element;
}

uint32_t Reader::read_aggregate_access(const Record& record, Instruction& instruction) {
    uint32_t at = 0;
    const uint32_t whole = add_typed(record, at);
    if (record.code == extract_value_record || record.code == insert_value_record) {
        const bool inserts = record.code == insert_value_record;
        instruction.code = inserts ? Code::insert_value : Code::extract_value;
        if (inserts) add_typed(record, at);
        uint32_t part = whole;
        for (const uint64_t index : record.from(at)) {
            part = module_.member_type(part, index);
            module_.lists.push_back(saturate(index));
        }
        return inserts ? whole : part;
    }
    if (module_.types[whole].kind != Type::Kind::vector) corrupt("a vector instruction has no vector");
    const uint32_t element = module_.types[whole].element;
    if (record.code != extract_element_record) add_relative(record[at++]);
    const uint32_t last = add_typed(record, at);
    if (record.code == shuffle_record) {
        instruction.code = Code::shuffle;
        return add_type({Type::Kind::vector, 0, element, module_.types[last].length});
    }
    instruction.code = record.code == extract_element_record ? Code::extract_element : Code::insert_element;
    return record.code == extract_element_record ? element : whole;
}

uint32_t Reader::read_memory_access(const Record& record, Instruction& instruction) {
    uint32_t at = 0;
    switch (record.code) {
        case alloca_record:
            instruction.code = Code::allocate;
            module_.lists.push_back(
                type(record[3] & alloca_names_contents ? record[0] : module_.types[type(record[0])].element));
            module_.lists.push_back(value(static_cast<uint32_t>(record[2])));
            return pointer_;
        case element_pointer_record:
            instruction.code = Code::element_pointer;
            module_.lists.push_back(type(record[1]));
            at = 2;
            do add_typed(record, at);
            while (at < record.size);
            return pointer_;
        case load_record:
        case atomic_load_record:
            instruction.code = Code::load;
            add_typed(record, at);
            return type(record[at]);
        case store_record:
        case atomic_store_record:
            instruction.code = Code::store;
            add_typed(record, at);
            add_typed(record, at);
            return none;
        case atomic_record:
            instruction.code = Code::atomic;
            add_typed(record, at);
            add_relative(record[at]);
            instruction.detail = up_to(record[at + 1], UINT8_MAX);
            atomics_.push_back(size32(module_.instructions) - 1);
            return module_.lists.back() < module_.values.size() ? module_.values[module_.lists.back()].type : boolean_;
        case compare_exchange_record: {
            instruction.code = Code::compare_exchange;
            add_typed(record, at);
            const uint32_t old = add_typed(record, at);
            add_relative(record[at]);
            return module_.types[old].bits == 64 ? exchange_pairs_[1] : exchange_pairs_[0];
        }
        case fence_record: instruction.code = Code::fence; return none;
        default: fail("the bitcode has an instruction that DXIL does not allow (record {})", record.code);
    }
}

void Reader::read_terminator(const Record& record, Instruction& instruction) {
    if (record.code == branch_record) {
        instruction.code = Code::branch;
        if (record.size > 1) add_relative(record[2]);
        add_label(record[0]);
        if (record.size > 1) add_label(record[1]);
    } else if (record.code == switch_record) {
        instruction.code = Code::switch_;
        add_relative(record[1]);
        add_label(record[2]);
        for (uint32_t at = 3; at < record.size; at += 2) {
            module_.lists.push_back(value(static_cast<uint32_t>(record[at])));
            add_label(record[at + 1]);
        }
    } else if (record.code == return_record) {
        instruction.code = Code::return_;
        if (record.size > 0) add_relative(record[0]);
    } else {
        instruction.code = Code::unreachable;
    }
}

void Reader::read_attachments(const Block& block, uint32_t first_instruction) {
    if (kinds_) read_kinds(*std::exchange(kinds_, std::nullopt));
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        const Record& record = cursor.record;
        if (const bool of_function = record.size % 2 == 0; of_function) continue;
        if (record[0] >= module_.instructions.size() - first_instruction) corrupt("there is no such instruction");
        Instruction& instruction = module_.instructions[first_instruction + record[0]];
        for (uint32_t at = 1; at < record.size; at += 2) {
            if (record[at] == precise_kind_) instruction.precise = true;
            if (record[at] != branch_hint_kind_ && record[at] != loop_kind_) continue;
            if (record[at + 1] >= module_.metadata.size()) corrupt("there is no such metadata");
            const Hint hint = hint_of(static_cast<uint32_t>(record[at + 1]), record[at] == loop_kind_);
            instruction.hint = std::max(instruction.hint, hint);
        }
    }
}

// A branch's node holds numbers, a loop's holds nodes that begin with a name. Hints that we lack mean nothing.
Hint Reader::hint_of(uint32_t node, bool of_loop) const {
    constexpr uint32_t most_entries = 8;
    const auto entries = [&](uint32_t index) {
        const Metadata& list = module_.metadata[index];
        return module_.list({list.run.first, std::min(list.run.count, most_entries)});
    };
    if (module_.metadata[node].kind != Metadata::Kind::node) return Hint::absent;
    for (const uint32_t index : entries(node)) {
        if (index == none) continue;
        const Metadata& entry = module_.metadata[index];
        if (!of_loop && entry.kind == Metadata::Kind::value) {
            const uint64_t number = module_.values[entry.run.first].bits;
            if (number == 1 || number == 2) return number == 1 ? Hint::branch : Hint::flatten;
        }
        if (!of_loop || entry.kind != Metadata::Kind::node || entry.run.count == 0 || entries(index)[0] == none)
            continue;
        const Metadata& name = module_.metadata[entries(index)[0]];
        if (name.kind != Metadata::Kind::text) continue;
        if (module_.text(name.run) == "llvm.loop.unroll.disable") return Hint::keep_loop;
        if (module_.text(name.run).starts_with("llvm.loop.unroll.")) return Hint::unroll;
    }
    return Hint::absent;
}

}  // namespace dragoman::dxil
