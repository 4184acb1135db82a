#include "dxil/lift/lifter.hpp"

#include <algorithm>
#include <cmath>

#include "dxil/decoder/bitstream.hpp"

namespace dragoman::dxil {
namespace {

constexpr uint32_t most_leaves = 1 << 18;  // of one constant or variable
constexpr uint64_t most_work = 1 << 24;
constexpr unsigned deepest_expression = 16;

bool is_half(const Type& type) { return type.kind == Type::Kind::floating && type.bits == 16; }

}  // namespace

Lifter::Lifter(const Shader& lifted, const EntryPoint& entry_point, const Plan& planned, ir::Builder& builder)
    : shader(lifted),
      module(lifted.module),
      entry(entry_point),
      plan(planned),
      b(builder),
      bindings(*this),
      signatures(*this),
      slots_(planned.slots, {}) {
    const Function& function = module.functions[entry.function != none ? entry.function : entry.patch_function];
    strict_denormals_ = function.denormals != Function::Denormals::any;
    denormal_flags_ = function.denormals == Function::Denormals::flush ? ir::flag::flush : 0;
    waves_exclude_helpers_ = entry.kind == ShaderKind::pixel && !function.waves_include_helpers;
    leaves.reserve(256);
    has_minimum_precision_ = !shader.program.native_16_bits && std::ranges::any_of(module.types, is_half);
}

bool Lifter::gives_minimum_precision() const {
    return !instruction->precise && instruction->result != none && is_half(module.number_type(instruction->result));
}

void Lifter::mistyped() { fail("an operand or the result has the wrong type"); }

void Lifter::mixes_objects() { fail("a choice between different resources or variables is not allowed"); }

void Lifter::not_computed() { fail("an operand is not computed on every path that leads here"); }

void Lifter::spend(uint64_t work) {
    work_ += work;
    if (work_ > most_work) fail("the shader's aggregates are past the limit of {} members in all", most_work);
}

ir::Type Lifter::other_scalar_type(const Type& type) const {
    switch (type.bits) {
        case 1: return b1;
        case 16: return type.kind == Type::Kind::floating && !shader.program.native_16_bits ? b32 : b16;
        case 64: return b64;
        case 0:
            if (!is_on_members || type.kind != Type::Kind::vector) mistyped();
            return scalar_type(module.types[type.element]);
        default: fail("DXIL has no arithmetic on integers of {} bits", type.bits);
    }
}

uint64_t Lifter::constant_bits(const Type& type, uint64_t bits) const {
    return type.bits == 16 && scalar_type(type) == b32 ? widen_half(bits) : bits & low_mask(type.bits);
}

std::vector<Leaf> Lifter::flatten(uint32_t type, uint32_t constant) {
    if (module.types[type].leaves > most_leaves) fail("an aggregate has more than {} members", most_leaves);
    std::vector<Leaf> result;
    result.reserve(module.types[type].leaves);
    struct Part {
        uint32_t type;
        uint32_t constant;
        uint32_t byte;
    };
    std::vector<Part> pending{{type, constant, 0}};
    while (!pending.empty()) {
        const auto [part, id, byte] = pending.back();
        pending.pop_back();
        const Type& of = module.types[part];
        const Value value = id == none ? Value{Value::Kind::zero, part} : module.values[id];
        if (value.type != part || value.kind == Value::Kind::result || value.kind > Value::Kind::data)
            fail("a constant is not made of plain numbers");
        if (of.leaves == 0) continue;
        if (of.kind == Type::Kind::pointer) {
            result.push_back({b32, 0, byte});  // in a handle, which we keep as its index
            continue;
        }
        if (of.bits != 0) {
            result.push_back(
                {scalar_type(of), constant_bits(of, value.kind == Value::Kind::number ? value.bits : 0), byte});
            continue;
        }
        const uint32_t count = of.kind == Type::Kind::structure ? of.members.count : of.length;
        if (value.kind >= Value::Kind::aggregate && value.run().count != count)
            corrupt("a constant has the wrong length");
        spend(count);
        if (value.kind == Value::Kind::data) {
            const Type& element = module.types[module.member_type(part, 0)];
            if (of.kind == Type::Kind::structure) corrupt("a structure is given as an array");
            for (uint32_t i = 0; i < count; ++i)
                result.push_back({scalar_type(element), constant_bits(element, module.data[value.index + i]),
                                  byte + i * element.bytes});
            continue;
        }
        for (uint32_t i = 0, end = byte; i < count; ++i) {
            const uint32_t member = module.member_type(part, i);
            const auto start = static_cast<uint32_t>(module.types[member].place_after(end));
            pending.push_back(
                {member, value.kind == Value::Kind::aggregate ? module.list(value.run())[i] : none, start});
            end = start + module.types[member].bytes;
        }
        std::reverse(pending.end() - count, pending.end());
    }
    return result;
}

Slot Lifter::new_aggregate(uint32_t count) {
    spend(count);
    leaves.resize(leaves.size() + count);
    return {.kind = Slot::Kind::aggregate, .object = size32(leaves) - count};
}

const Slot& Lifter::make_constant(uint32_t id) {
    const Value& value = module.values[id];
    const Type& type = module.types[value.type];
    Slot slot{.kind = Slot::Kind::scalar};
    if (value.kind == Value::Kind::number) {
        slot.value = b.constant(scalar_type(type), constant_bits(type, value.bits));
    } else if (value.kind == Value::Kind::undefined && type.bits != 0) {
        slot.value = b.undef(scalar_type(type));
    } else if (value.kind == Value::Kind::global) {
        slot = global_pointer(*this, value.index);
    } else if (value.kind == Value::Kind::expression) {
        if (++expression_depth_ > deepest_expression)
            fail("constant expressions nest deeper than {}", deepest_expression);
        const Instruction& expression = module.expressions[value.index];
        const auto parts = module.list(expression.operands);
        if (expression.code != Code::cast)
            for (const uint32_t index : parts.subspan(2))
                if (module.values[index].kind != Value::Kind::number) mistyped();
        slot = expression.code == Code::cast ? get(parts[0], Slot::Kind::pointer) : element_pointer(*this, parts);
        if (type.kind != Type::Kind::pointer || !b.program.constant(slot.value)) mistyped();
        --expression_depth_;
    } else if (value.kind == Value::Kind::result || value.kind == Value::Kind::parameter) {
        not_computed();
    } else {
        const std::vector<Leaf> parts = flatten(value.type, id);
        if (type.bits != 0) mistyped();
        slot = new_aggregate(size32(parts));
        for (size_t i = 0; i < parts.size(); ++i) leaves[slot.object + i] = b.constant(parts[i].type, parts[i].bits);
    }
    return slot_of(id) = slot;
}

[[gnu::noinline]] const Slot& Lifter::get_slowly(uint32_t value, Slot::Kind kind) {
    const Slot& slot = get(value);
    if (slot.kind != kind) mistyped();
    return slot;
}

Ref Lifter::leaf(uint32_t value, uint32_t index) {
    const Slot& slot = get(value);
    if (slot.kind == Slot::Kind::scalar && index == 0) return use(slot.value);
    if (slot.kind != Slot::Kind::aggregate || index >= module.type_of(value).leaves) mistyped();
    return use(leaves[slot.object + index]);
}

Ref Lifter::words(size_t first, unsigned count) {
    std::array<ir::Value, 4> parts;
    for (unsigned i = 0; i < count; ++i) parts[i] = word(first + i);
    return b.vector(std::span(parts).first(count));
}

uint32_t Lifter::literal(size_t index, uint32_t most) const {
    const Value& value = module.values[operands[index]];
    if (value.kind != Value::Kind::number) fail("operand {} must be a constant", index + 1);
    if (value.bits > most) fail("operand {} is {}, and may be {} at most", index + 1, value.bits, most);
    return static_cast<uint32_t>(value.bits);
}

const Type& Lifter::overload() const {
    const Type& type = result_type();
    if (type.bits != 0) return type;
    const Type& first = module.types[module.member_type(module.values[instruction->result].type, 0)];
    return first.kind == Type::Kind::vector ? module.types[first.element] : first;
}

void Lifter::give(const Slot& slot) {
    if (slot.kind == Slot::Kind::scalar) return give(slot.value);
    if (result_type().bits != 0) mistyped();
    slot_of(instruction->result) = slot;
}

void Lifter::give(std::span<const ir::Value> members) {
    if (result_type().leaves != members.size() || result_type().bits != 0) mistyped();
    spend(members.size());
    slot_of(instruction->result) = {.kind = Slot::Kind::aggregate, .object = size32(leaves)};
    leaves.append(members);
}

Ref Lifter::narrow(Ref value, const Type& type) {
    const ir::Type to = scalar_type(type);
    if (to == b32) return value;
    if (to == b1) return value.ne(0);
    if (to == b64) mistyped();
    return type.kind == Type::Kind::floating ? b.emit(Op::FConvert, to, {value}, 0, ir::flag::relaxed)
                                             : value.resize(to);
}

Ref Lifter::widen(Ref value, const Type& type, bool is_signed) {
    if (value.type() == b32) return value;
    if (value.type() == b1) return value.resize(b32);
    if (value.type() == b64) mistyped();
    return type.kind == Type::Kind::floating ? b.emit(Op::FConvert, b32, {value}) : value.resize(b32, is_signed);
}

}  // namespace dragoman::dxil
