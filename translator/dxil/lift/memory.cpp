// LLVM's memory: allocas, static and groupshared variables, constant tables and payloads.
#include "lower/memory.hpp"

#include "dxil/decoder/bitstream.hpp"
#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

constexpr uint32_t group_shared_space = 3;
constexpr uint32_t most_words = 1 << 18;

Slot add_object(Lifter& l, const Object& object) {
    l.objects.push_back(object);
    return {.kind = Slot::Kind::pointer, .object = size32(l.objects) - 1, .value = l.b.u32(0)};
}

uint32_t cells_of(const Lifter& l, const Object& object, uint32_t type) {
    if (object.range == none) return object.cell == b64 ? l.module.types[type].leaves : l.module.types[type].words;
    uint32_t count = 1;
    for (unsigned depth = 0; l.module.types[type].kind == Type::Kind::array; ++depth) {
        if (depth == 32) fail("an array of resources has more than 32 dimensions");
        count *= l.module.types[type].length;
        type = l.module.types[type].element;
    }
    return count;
}

// One number in memory.
class Cell {
public:
    Cell(Lifter& l, const Slot& pointer) : b_(l.b), object_(l.objects[pointer.object]), index_(l.use(pointer.value)) {
        if (object_.resource == none) Lifter::mistyped();
        memory_ = b_.descriptor(object_.resource);
    }

    // Each moves on to the next number.
    Ref load(ir::Type type) {
        check(type);
        const Ref low = load_cell();
        if (type == object_.cell) return low;
        if (type == b64) return b_.pack(low, load_cell());
        return type == b1 ? low.ne(0) : low.resize(type);
    }

    void store(Ref value) {
        check(value.type());
        if (kind() == ir::ResourceKind::constant_data) fail("a constant cannot be written");
        if (value.type() == object_.cell) return store_cell(value);
        if (value.type() != b64) return store_cell(value.resize(b32));
        store_cell(value.half(0));
        store_cell(value.half(1));
    }

    Ref atomic(ir::AtomicOp op, Ref value, ir::Value comparand = {}) {
        if (kind() != ir::ResourceKind::shared && kind() != ir::ResourceKind::task_payload)
            fail("an atomic operation needs groupshared memory");
        if (value.type() != object_.cell || value.type() == b16)
            fail("a 64-bit atomic operation needs a variable that holds only 64-bit numbers, and none has 16 bits");
        return b_.emit(Op::Atomic, value.type(), {memory_, index_, value, comparand}, static_cast<uint32_t>(op));
    }

private:
    ir::ResourceKind kind() const { return b_.program.resources[object_.resource].kind; }

    // A cast pointer may read floats as integers, or two words as one number, but not cut numbers apart.
    void check(ir::Type type) const {
        const bool fits = object_.cell != b32 ? type == object_.cell
                          : type == b64       ? (object_.widths & 64) || object_.widths == 32
                          : type == b32       ? object_.widths != 64
                                              : (object_.widths & ir::width(type)) != 0;
        if (!fits) fail("a variable is accessed with another width than it was declared with");
    }

    Ref advance() { return passed_++ == 0 ? index_ : index_ + (passed_ - 1); }

    Ref load_cell() {
        if (kind() == ir::ResourceKind::constant_data) return ir::load(b_, memory_, advance() << 2);
        return b_.emit(Op::Load, object_.cell, {memory_, advance()});
    }

    void store_cell(Ref value) { b_.emit(Op::Store, ir::Type::none, {memory_, advance(), value}); }

    ir::Builder& b_;
    Object object_;
    Ref index_;
    uint32_t passed_ = 0;
    ir::Value memory_;
};

void lift_load(Lifter& l) {
    const Slot pointer = l.get(l.operands[0], Slot::Kind::pointer);
    const Object object = l.objects[pointer.object];
    if (object.range != none) return l.give(l.bindings.handle_in_range(object.range, l.use(pointer.value), true));
    // DXC branches on this constant to keep a wave operation inside its loop, so the structurizer must not see through.
    if (object.is_break_condition) return l.give(l.b.emit(Op::Opaque, b32, {l.b.u32(0)}));
    Cell cell(l, pointer);
    if (l.result_type().bits != 0) return l.give(cell.load(l.scalar_type(l.result_type())));
    std::vector<ir::Value> parts;
    for (const Leaf& leaf : l.flatten(l.module.values[l.instruction->result].type))
        parts.push_back(cell.load(leaf.type));
    l.give(parts);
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
    l.give(Cell(l, l.get(l.operands[0], Slot::Kind::pointer)).atomic(ops[which], which == subtract ? -value : value));
}

}  // namespace

Slot new_object(Lifter& l, ir::ResourceKind kind, uint32_t type) {
    const Type& contents = l.module.types[type];
    if (contents.words > most_words) fail("a variable is larger than the limit of {} bytes", 4 * most_words);
    Object object{.widths = contents.widths};
    uint32_t size = 4 * std::max(contents.words, 1U);
    if (kind == ir::ResourceKind::shared && contents.widths == 64 && contents.words > 0) object.cell = b64;
    if (kind == ir::ResourceKind::shared && contents.widths == 16 && l.shader.program.native_16_bits) {
        object.cell = b16;
        size /= 2;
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
    if (global.space != 0) fail("address space {} is not one of a shader's", global.space);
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
            l.spend(index.bits);
            for (const uint32_t member : l.module.list(whole.members).first(index.bits))
                fixed += cells_of(l, object, member);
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
    Cell source(l, from);
    Cell target(l, to);
    for (const Leaf& leaf : l.flatten(type)) target.store(source.load(leaf.type));
}

void lift_memory(Lifter& l) {
    switch (l.instruction->code) {
        case Code::allocate:
            if (l.literal(1) != 1) fail("DXIL allocates one variable at a time");
            return l.give(new_object(l, ir::ResourceKind::scratch, l.operands[0]));
        case Code::element_pointer: return l.give(element_pointer(l, l.operands));
        case Code::load: return lift_load(l);
        case Code::store: {
            const Slot pointer = l.get(l.operands[0], Slot::Kind::pointer);
            if (!l.given(1)) return;
            Cell cell(l, pointer);
            const uint32_t count = l.module.type_of(l.operands[1]).leaves;
            for (uint32_t i = 0; i < count; ++i) cell.store(l.leaf(l.operands[1], i));
            return;
        }
        case Code::atomic: return lift_atomic(l);
        case Code::compare_exchange: {
            const Ref expected = l.number(1);
            const Ref old = Cell(l, l.get(l.operands[0], Slot::Kind::pointer))
                                .atomic(ir::AtomicOp::compare_exchange, l.arg(2, expected.type()), expected);
            return l.give({old, old.eq(expected)});
        }
        default: fail("DXIL has barriers, not fences");
    }
}

}  // namespace dragoman::dxil
