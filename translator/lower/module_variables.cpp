#include "lower/module_variables.hpp"

#include <algorithm>

namespace dragoman::ir {
namespace {

// A constant array is one SPIR-V instruction, which has at most 65,535 words.
constexpr uint32_t most_built_in_bytes = 255 << 10;
constexpr uint64_t most_zeros_with_pointers = 256 << 20;

// Finds or adds it. Its place in the buffer tells each from the others.
template <class Make>
Ref variables_descriptor(Builder& b, const GuestResource& guest, const Make& make) {
    std::vector<Resource>& resources = b.program.resources;
    const auto index = static_cast<uint32_t>(std::ranges::find(resources, guest, &Resource::guest) - resources.begin());
    if (index == resources.size()) resources[b.program.add(make())].guest = guest;
    return b.descriptor(index);
}

}  // namespace

void ModuleVariables::add(std::string_view name, uint64_t offset, uint64_t size, Bytes data) {
    if (offset > most_bytes || size > most_bytes - offset)
        fail("the module's variables are larger than the limit of {} bytes", most_bytes);
    if (size == 0) return;
    if (!all_.empty() && offset < all_.back().offset + all_.back().size)
        fail("corrupt ELF file: the variable \"{}\" overlaps another", printable(name));
    Variable& added =
        all_.emplace_back(Variable{{std::string(name), static_cast<uint32_t>(offset), static_cast<uint32_t>(size)}});
    if (std::ranges::any_of(data, std::identity())) added.data.assign(data.begin(), data.end());
}

ModuleVariables::Numbers ModuleVariables::within(uint64_t first, uint64_t end) const {
    Numbers numbers;
    auto at =
        std::ranges::upper_bound(all_, first, {}, [](const Variable& one) { return uint64_t{one.offset} + one.size; });
    for (; at != all_.end() && at->offset < end; ++at) numbers.push_back(static_cast<uint32_t>(at - all_.begin()));
    return numbers;
}

uint32_t ModuleVariables::holder_of(uint64_t offset, uint32_t size) const {
    const Numbers numbers = within(offset, offset + 1);
    if (numbers.empty() || offset + size > all_[numbers[0]].offset + all_[numbers[0]].size)
        fail("corrupt ELF file: a relocation is for no variable");
    return numbers[0];
}

void ModuleVariables::store_pointer(uint64_t offset, uint64_t address, const Numbers& targets) {
    Variable& holder = all_[holder_of(offset, sizeof address)];
    // Zeros take no room in the file, so its size does not bound what we make of them.
    if (holder.data.empty() && (zeros_with_pointers_ += holder.size) > most_zeros_with_pointers)
        fail("the variables that hold pointers are larger than the limit of {} bytes", most_zeros_with_pointers);
    holder.data.resize(holder.size);
    std::memcpy(&holder.data[offset - holder.offset], &address, sizeof address);
    holder.targets.insert(holder.targets.end(), targets.begin(), targets.end());
}

void ModuleVariables::spoil(uint64_t offset, const std::string& reason) { all_[holder_of(offset, 1)].fault = reason; }

bool ModuleVariables::share_with_host(std::string_view name) {
    bool is_found = false;
    for (Variable& one : all_)
        if (one.name == name) is_found = one.may_change = true;
    return is_found;
}

void ModuleVariables::share_if_zeros(uint64_t offset) {
    for (const uint32_t number : within(offset, offset + 1)) all_[number].may_change |= all_[number].data.empty();
}

void ModuleVariables::note_escape(const Numbers& numbers) {
    for (Numbers work = numbers; !work.empty();) {
        const uint32_t number = work.back();
        work.pop_back();
        if (std::exchange(all_[number].has_escaped, true)) continue;
        escaped_.insert(std::ranges::upper_bound(escaped_, number), number);
        work.insert(work.end(), all_[number].targets.begin(), all_[number].targets.end());
    }
}

// What a round folds, it takes for constant. If a later kernel turns out to change that, code may come alive, with
// stores of its own.
void ModuleVariables::survey_once() {
    constexpr int most_rounds = 4;
    if (phase_ != Phase::before || all_.empty()) return;
    phase_ = Phase::surveying;
    bool is_settled = false;
    for (int round = 0; round < most_rounds && !is_settled; ++round) {
        const size_t escaped_before = escaped_.size();
        if (!survey()) break;
        is_settled = escaped_.size() == escaped_before;
        for (Variable& one : all_) is_settled &= !(std::exchange(one.is_built_in, false) && is_bound(one));
    }
    for (uint32_t number = 0; number < count() && !is_settled; ++number) {
        all_[number].is_built_in = false;
        all_[number].may_change = true;
        note_escape({number});
    }
    phase_ = Phase::after;
}

// It would have come from a constant or from memory, and on its way nothing would have scaled it, as an index is.
bool ModuleVariables::may_hold_stand_in(Ref high) {
    constexpr size_t most_steps = 256;
    const Program& program = high.builder->program;
    std::vector<Value> seen{high};
    for (size_t next = 0; next < seen.size(); ++next) {
        const Inst& inst = program[program.resolve(seen[next])];
        if (seen.size() > most_steps) return true;
        if (inst.type == Type::b1 || (inst.type == Type::b32 && inst.nonzero_bits < 0x8000)) continue;
        switch (inst.op) {
            case Op::Const:
                if (inst.type != Type::b32 || static_cast<int32_t>(inst.constant()) >= 0x8000) return true;
                continue;
            case Op::Undef:
            case Op::LoadRow:  // an argument
            case Op::IMul:
            case Op::Shl:
            case Op::Shr:
            case Op::Sar: continue;
            case Op::TableWord:
                if (inst.imm != 0) return true;
                continue;
            default:
                if (!inst.is_pure()) return true;
        }
        for (const Value operand : program.operands(inst))
            if (operand && std::ranges::count(seen, operand) == 0) seen.push_back(operand);
    }
    return false;
}

ModuleVariables::Numbers ModuleVariables::escaped(bool writes) {
    survey_once();
    has_untraced_write_ |= writes;
    return escaped_;
}

ModuleVariables::View ModuleVariables::view(Builder& b, const Numbers& numbers, bool writes) {
    survey_once();
    bool needs_buffer = false;
    uint32_t first = most_bytes;  // and `end`, of those that are not zeros
    uint32_t end = 0;
    for (const uint32_t number : numbers) {
        Variable& one = all_[number];
        if (!one.fault.empty()) fail("the variable \"{}\" {}", printable(one.name), one.fault);
        one.may_change |= writes;
        needs_buffer |= is_bound(one);
        note_escape(one.targets);
        if (one.data.empty()) continue;
        first = std::min(first, one.offset & ~3U);
        end = one.offset + one.size;
    }
    first = std::min(first, end);
    if (needs_buffer || end - first > most_built_in_bytes)
        return {variables_descriptor(b, {.kind = GuestResource::Kind::variables}, [] {
            return Resource{.kind = ResourceKind::storage_buffer, .binding = binding};
        })};
    for (const uint32_t number : numbers) all_[number].is_built_in = true;
    const auto table = [&] {
        std::vector<uint32_t> words((end - first + 3) / 4);
        const std::span<std::byte> bytes = std::as_writable_bytes(std::span(words));
        for (const uint32_t number : within(first, end))
            if (const Variable& one = all_[number]; !one.data.empty()) {
                const uint32_t before = first - std::min(first, one.offset);
                std::memcpy(&bytes[one.offset + before - first], &one.data[before], one.size - before);
            }
        return Resource{.kind = ResourceKind::constant_data, .data = std::move(words)};
    };
    return {variables_descriptor(b, {.kind = GuestResource::Kind::variables, .at{first, end}}, table), first};
}

ModuleMemory ModuleVariables::describe() const {
    ModuleMemory memory{.bytes = all_.empty() ? 0 : (all_.back().offset + all_.back().size + 15) & ~15U};
    for (const ModuleVariable& one : all_)
        if (!one.name.empty() || !one.data.empty()) memory.variables.push_back(one);
    return memory;
}

}  // namespace dragoman::ir
