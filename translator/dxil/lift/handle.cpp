// The operations that make handles.
#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

constexpr uint32_t amd_intrinsics_space = 0x7fff0ade;
constexpr size_t most_heap_types = 4096;

uint32_t literal_member(Lifter& l, size_t operand, uint32_t index) {
    const Value& whole = l.module.values[l.operands[operand]];
    if (whole.kind == Value::Kind::zero) return 0;
    if (whole.kind == Value::Kind::aggregate && index < whole.run().count) {
        const Value& member = l.module.values[l.module.list(whole.run())[index]];
        if (member.kind == Value::Kind::number) return static_cast<uint32_t>(member.bits);
    }
    fail("operand {} must be a constant", operand + 1);
}

template <class Matches>
uint32_t find_range(const Lifter& l, uint32_t kind, const Matches& matches) {
    const std::vector<Range>& ranges = l.shader.program.ranges;
    for (uint32_t range = 0; range < ranges.size(); ++range)
        if (static_cast<uint32_t>(ranges[range].type.kind) == kind && matches(ranges[range])) return range;
    fail("the metadata declares no such resource");
}

// Each vendor has a buffer on which atomics and stores stand for other instructions.
void refuse_intrinsics(const Module& module, const Range& range) {
    const bool is_amds = range.space == amd_intrinsics_space;
    if (is_amds || is_for_intrinsics(range)) refuse_intrinsics_of(is_amds ? "AMD" : module.vendor);
}

}  // namespace

bool is_for_intrinsics(const Range& range) {
    return range.name.starts_with("g_NvidiaExt") || range.name.starts_with("g_IntelExt");
}

void refuse_intrinsics_of(std::string_view vendor) {
    fail("the shader uses {}'s vendor intrinsics, which have no portable form in Vulkan", vendor);
}

Slot Bindings::handle_in_range(uint32_t range, Ref index, bool non_uniform) {
    if (of_range_.empty()) {
        of_range_.resize(l_.shader.program.ranges.size(), none);
        bindings_.reserve(of_range_.size() + bindings_.size());
    }
    if (of_range_[range] == none) {
        const Range& declared = l_.shader.program.ranges[range];
        refuse_intrinsics(l_.module, declared);
        of_range_[range] = size32(bindings_);
        bindings_.push_back(
            {declared.type, range, place_of(range, false), declared.count == none ? 0 : declared.count});
    }
    return {Slot::Kind::handle, non_uniform && !index.constant(), of_range_[range], index};
}

Slot Bindings::handle_in_heap(const ResourceType& wanted, const Slot& index) {
    Slot typed = index;
    for (const uint32_t known : in_heaps_) {
        typed.object = known;
        if (bindings_[known].type == wanted) return typed;
    }
    if (in_heaps_.size() == most_heap_types) fail("the heaps are used as more than {} types", most_heap_types);
    typed.object = in_heaps_.emplace_back(size32(bindings_));
    bindings_.push_back({.type = wanted});
    return typed;
}

Slot Bindings::handle(size_t operand) const {
    const Slot slot = l_.get(l_.operands[operand], Slot::Kind::handle);
    if (slot.object == untyped) fail("a handle from a heap is used before it is annotated");
    return slot;
}

const ResourceType& Bindings::type(const Slot& of) const { return bindings_[of.object].type; }

bool Bindings::is_in_heap(const Slot& of) const { return of.object == untyped || bindings_[of.object].range == none; }

Slot Bindings::with_two_words(const Slot& of) {
    ResourceType wide = type(of);
    if (l_.plan.wide_heap_indices.empty() || wide.kind != ResourceClass::uav || !wide.has_one_component) return of;
    wide.has_wide_atomics = true;
    return handle_in_heap(wide, of);
}

void Bindings::lift() {
    const auto by_register = [&](uint32_t range, size_t index) {
        const Range& declared = l_.shader.program.ranges[range];
        const Ref position = declared.count == 1 ? l_.b.u32(0) : l_.word(index) - declared.first;
        l_.give(handle_in_range(range, position, l_.literal(index + 1) != 0));
    };
    switch (l_.opcode) {
        case Opcode::CreateHandle: {
            const uint32_t id = l_.literal(1);
            return by_register(find_range(l_, l_.literal(0), [&](const Range& range) { return range.id == id; }), 2);
        }
        case Opcode::CreateHandleFromBinding: {
            const uint32_t first = literal_member(l_, 0, 0);
            const uint32_t last = literal_member(l_, 0, 1);
            const uint32_t space = literal_member(l_, 0, 2);
            const auto matches = [&](const Range& range) {
                return range.space == space && range.first == first &&
                       (range.count == none || range.count == last - first + 1);
            };
            return by_register(find_range(l_, literal_member(l_, 0, 3), matches), 1);
        }
        case Opcode::CreateHandleFromHeap: {
            const uint32_t flag = l_.literal(1) ? root_flag::indexes_samplers : root_flag::indexes_resources;
            if (const auto& root = l_.shader.settings.root; root && !(root->flags & flag))
                fail("the root signature lacks the flag that lets a shader index this heap");
            if (l_.plan.wide_heap_indices.contains(l_.operands[0])) wide_indices_.insert(ir::Value{l_.word(0)}.id);
            return l_.give(Slot{Slot::Kind::handle, l_.literal(2) != 0, untyped, l_.word(0)});
        }
        case Opcode::CreateHandleForLib: return l_.give(handle(0));
        default: {
            const Slot annotated = l_.get(l_.operands[0], Slot::Kind::handle);
            if (annotated.object != untyped) return l_.give(annotated);
            const uint32_t first = literal_member(l_, 1, 0);
            const Slot typed =
                handle_in_heap(ResourceType::from_properties(first, literal_member(l_, 1, 1)), annotated);
            return l_.give(wide_indices_.contains(annotated.value.id) ? with_two_words(typed) : typed);
        }
    }
}

}  // namespace dragoman::dxil
