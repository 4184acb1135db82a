// LLVM's memory: allocas, static and groupshared variables, constant tables and payloads.
#include "dxil/decoder/bitstream.hpp"
#include "dxil/lift/cells.hpp"

namespace dragoman::dxil {
namespace {

// The last has the immediate constant buffer of a shader that was converted from Direct3D 11's bytecode.
enum AddressSpace : uint32_t { private_space = 0, group_shared_space = 3, immediate_space = 5 };
constexpr uint32_t most_words = 1 << 18;

Slot add_object(Lifter& l, const Object& object) {
    l.objects.push_back(object);
    return {.kind = Slot::Kind::pointer, .object = size32(l.objects) - 1, .value = l.b.u32(0)};
}

void set_wide_numbers_apart(Lifter& l, Object& object, uint32_t type) {
    std::vector<Leaf> leaves = l.flatten(type);
    std::erase_if(leaves, [](const Leaf& leaf) { return leaf.type != b64; });
    if (leaves.empty()) return;
    object.first_wide_byte = leaves.front().byte;
    object.wide_resource = l.b.program.add(
        ir::Resource{.kind = ir::ResourceKind::shared, .size = leaves.back().byte + 8 - leaves.front().byte});
}

uint32_t cells_of(const Lifter& l, const Object& object, uint32_t type) {
    if (object.is_packed) return l.module.types[type].bytes;
    if (object.range == none) return object.cell == b64 ? l.module.types[type].leaves : l.module.types[type].words;
    uint32_t count = 1;
    for (unsigned depth = 0; l.module.types[type].kind == Type::Kind::array; ++depth) {
        if (depth == 32) fail("an array of resources has more than 32 dimensions");
        count *= l.module.types[type].length;
        type = l.module.types[type].element;
    }
    return count;
}

// Where a structure's member starts.
uint32_t cells_before(Lifter& l, const Object& object, const Type& structure, uint64_t index) {
    l.spend(index);
    const auto members = l.module.list(structure.members);
    uint64_t cells = 0;
    for (size_t i = 0; i < index; ++i) {
        cells += cells_of(l, object, members[i]);
        if (object.is_packed) cells = l.module.types[members[i + 1]].place_after(cells);
    }
    return static_cast<uint32_t>(cells);
}

bool is_handle(const Module& module, const Type& type) {
    return type.kind == Type::Kind::structure && type.members.count == 1 &&
           module.types[module.list(type.members)[0]].kind == Type::Kind::pointer;
}

void lift_load(Lifter& l) {
    const Slot pointer = l.get(l.operands[0], Slot::Kind::pointer);
    const Object object = l.objects[pointer.object];
    if (object.range != none) return l.give(l.bindings.handle_in_range(object.range, l.use(pointer.value), true));
    // DXC branches on this constant to keep a wave operation inside its loop, so the structurizer must not see through.
    if (object.is_break_condition) return l.give(l.b.emit(Op::Opaque, b32, {l.b.u32(0)}));
    Cells cells(l, pointer);
    if (l.result_type().bits != 0) return l.give(cells.load(l.scalar_type(l.result_type())));
    // A handle from memory counts as non-uniform, since each lane may have stored another.
    if (is_handle(l.module, l.result_type())) {
        const uint32_t binding = *(l.objects[pointer.object].binding = object.binding.value_or(Bindings::untyped));
        return l.give(Slot{Slot::Kind::handle, true, binding, cells.load(b32)});
    }
    std::vector<ir::Value> parts;
    for (const Leaf& leaf : l.flatten(l.module.values[l.instruction->result].type))
        parts.push_back(cells.load(leaf.type, leaf.byte));
    l.give(parts);
}

void lift_store(Lifter& l) {
    const Slot pointer = l.get(l.operands[0], Slot::Kind::pointer);
    if (!l.given(1)) return;
    Cells cells(l, pointer);
    const Slot stored = l.get(l.operands[1]);
    if (stored.kind == Slot::Kind::scalar) return cells.store(l.arg(1));
    if (stored.kind == Slot::Kind::handle) {
        const uint32_t binding = l.bindings.is_in_heap(stored) ? Bindings::untyped : stored.object;
        if (std::exchange(l.objects[pointer.object].binding, binding).value_or(binding) != binding)
            Lifter::mixes_objects();
        return cells.store(l.use(stored.value));
    }
    uint32_t index = 0;
    for (const Leaf& leaf : l.flatten(l.module.values[l.operands[1]].type))
        cells.store(l.leaf(l.operands[1], index++), leaf.byte);
}

void lift_atomic(Lifter& l) {
    using ir::AtomicOp;
    constexpr unsigned subtract = 2;
    constexpr unsigned nand = 4;
    constexpr AtomicOp ops[] = {AtomicOp::exchange, AtomicOp::add,    AtomicOp::add,     AtomicOp::bit_and,
                                AtomicOp::bit_and,  AtomicOp::bit_or, AtomicOp::bit_xor, AtomicOp::smax,
                                AtomicOp::smin,     AtomicOp::umax,   AtomicOp::umin};
    const unsigned which = l.instruction->detail;
    if (which >= std::size(ops) || which == nand) fail("DXIL has no such atomic operation");
    const Ref value = l.number(1);
    l.give(Cells(l, l.get(l.operands[0], Slot::Kind::pointer)).atomic(ops[which], which == subtract ? -value : value));
}

}  // namespace

// Groupshared structures are payloads, since DXC takes all others apart. Minimum precision takes whole words anyway.
bool is_packed(const Lifter& l, ir::ResourceKind kind, uint32_t type) {
    const uint8_t widths = l.module.types[type].widths;
    const bool has_structure = l.module.types[type].kind == Type::Kind::structure || std::popcount(widths) > 1;
    const bool is_handed_on =
        kind >= ir::ResourceKind::task_payload || (kind == ir::ResourceKind::shared && has_structure);
    return is_handed_on && (widths & 16 ? l.shader.program.native_16_bits : (widths & 64) && widths != 64);
}

uint32_t size_of_object(const Lifter& l, ir::ResourceKind kind, uint32_t type) {
    const Type& contents = l.module.types[type];
    if (contents.words > most_words) fail("a variable is larger than the limit of {} bytes", 4 * most_words);
    return std::max(is_packed(l, kind, type) ? (contents.bytes + 3) & ~3U : 4 * contents.words, 4U);
}

Slot new_object(Lifter& l, ir::ResourceKind kind, uint32_t type) {
    const Type& contents = l.module.types[type];
    Object object{.widths = contents.widths, .is_packed = is_packed(l, kind, type)};
    uint32_t size = size_of_object(l, kind, type);
    if (kind == ir::ResourceKind::shared) {
        constexpr uint32_t smallest_wave = 32;
        const auto [x, y, z] = l.entry.threads;
        l.b.program.modes.is_one_wave =
            l.entry.kind == ShaderKind::compute && l.b.program.modes.wave_size == 0 && x * y * z <= smallest_wave;
        if (object.is_packed) {
            if (l.plan.has_wide_shared_atomics) set_wide_numbers_apart(l, object, type);
        } else if (contents.widths == 64 && contents.words > 0) {
            object.cell = b64;
        } else if (contents.widths == 16 && l.shader.program.native_16_bits) {
            object.cell = b16;
            size /= 2;
        }
    }
    object.resource = l.b.program.add(ir::Resource{.kind = kind, .size = size});
    return add_object(l, object);
}

Slot global_pointer(Lifter& l, uint32_t id) {
    const Global& global = l.module.globals[id];
    const std::vector<Range>& ranges = l.shader.program.ranges;
    for (uint32_t range = 0; range < ranges.size(); ++range)
        if (ranges[range].global == id) return add_object(l, {.range = range});
    if (l.module.text(global.name) == "dx.break.cond") return add_object(l, {.is_break_condition = true});
    if (global.space == group_shared_space) {
        if (l.entry.threads[0] == 0) fail("this stage has no groupshared memory");
        return new_object(l, ir::ResourceKind::shared, global.type);
    }
    if (global.space != private_space && global.space != immediate_space)
        fail("address space {} is not one of a shader's", global.space);
    if (global.initializer == none)
        fail("the variable {} is not in this module", printable(l.module.text(global.name)));

    const Slot pointer =
        new_object(l, global.constant ? ir::ResourceKind::constant_data : ir::ResourceKind::scratch, global.type);
    if (!global.constant && l.module.values[global.initializer].kind == Value::Kind::undefined) return pointer;
    ir::Resource& resource = l.b.program.resources.back();
    for (const Leaf& leaf : l.flatten(global.type, global.initializer)) {
        resource.data.push_back(static_cast<uint32_t>(leaf.bits));
        if (leaf.type == b64) resource.data.push_back(static_cast<uint32_t>(leaf.bits >> 32));
    }
    resource.data.resize(resource.size / 4);
    return pointer;
}

Slot element_pointer(Lifter& l, std::span<const uint32_t> operands) {
    Slot pointer = l.get(operands[1], Slot::Kind::pointer);
    const Object object = l.objects[pointer.object];
    Ref offset = l.use(pointer.value);
    uint32_t fixed = 0;
    uint32_t type = operands[0];
    for (size_t position = 2; position < operands.size(); ++position) {
        const Value& index = l.module.values[operands[position]];
        const Type& whole = l.module.types[type];
        if (position > 2) type = l.module.member_type(type, index.bits);
        if (position > 2 && whole.kind == Type::Kind::structure) {
            if (index.kind != Value::Kind::number) corrupt("a structure's member is not chosen by a constant");
            fixed += cells_before(l, object, whole, index.bits);
        } else if (index.kind == Value::Kind::number) {
            fixed += static_cast<uint32_t>(sign_extend(index.bits, l.module.types[index.type].bits)) *
                     cells_of(l, object, type);
        } else {
            const Ref steps = l.scalar(operands[position]);
            const uint32_t stride = cells_of(l, object, type);
            const Ref distance = stride == 1 ? steps.resize(b32, true) : steps.resize(b32, true) * stride;
            offset = offset.constant() == 0 ? distance : offset + distance;
        }
    }
    pointer.value = fixed == 0 ? offset : offset + fixed;
    return pointer;
}

uint32_t pointee(const Lifter& l, uint32_t pointer_type) {
    const Type& pointer = l.module.types[pointer_type];
    if (pointer.kind != Type::Kind::pointer || pointer.element >= l.module.types.size()) Lifter::mistyped();
    return pointer.element;
}

uint32_t pointee_of_operand(const Lifter& l, size_t index) {
    const Function& callee = l.module.functions[l.module.list(l.instruction->operands)[0]];
    return pointee(l, l.module.list(l.module.types[callee.type].members)[index + 1]);
}

void copy(Lifter& l, const Slot& to, const Slot& from, uint32_t type) {
    Cells source(l, from);
    Cells target(l, to);
    for (const Leaf& leaf : l.flatten(type)) target.store(source.load(leaf.type, leaf.byte), leaf.byte);
}

void lift_memory(Lifter& l) {
    switch (l.instruction->code) {
        case Code::allocate:
            if (l.literal(1) != 1) fail("DXIL allocates one variable at a time");
            return l.give(new_object(l, ir::ResourceKind::scratch, l.operands[0]));
        case Code::element_pointer: return l.give(element_pointer(l, l.operands));
        case Code::load: return lift_load(l);
        case Code::store: return lift_store(l);
        case Code::atomic: return lift_atomic(l);
        case Code::compare_exchange: {
            const Ref expected = l.number(1);
            const Ref old = Cells(l, l.get(l.operands[0], Slot::Kind::pointer))
                                .atomic(ir::AtomicOp::compare_exchange, l.arg(2, expected.type()), expected);
            return l.give({old, old.eq(expected)});
        }
        default: fail("DXIL has barriers, not fences");
    }
}

}  // namespace dragoman::dxil
