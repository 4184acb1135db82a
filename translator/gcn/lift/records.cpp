#include "gcn/lift/records.hpp"

#include "ir/ranges.hpp"

namespace dragoman::gcn {
namespace {

bool is_multiple(const ir::Program& program, Value value, uint32_t of, unsigned depth = 0) {
    if (!value || of == 1) return true;
    const ir::Inst& inst = program[value];
    if (inst.op == Op::Const) return inst.constant() % of == 0;
    if (std::has_single_bit(of) && (inst.nonzero_bits & (of - 1)) == 0) return true;
    const auto part = [&](size_t index, uint32_t divisor) {
        return depth < 6 && is_multiple(program, inst.args[index], divisor, depth + 1);
    };
    switch (inst.op) {
        case Op::IAdd:
        case Op::ISub: return part(0, of) && part(1, of);
        case Op::Select: return part(1, of) && part(2, of);
        case Op::IMul: return part(0, of) || part(1, of);
        default: return false;
    }
}

}  // namespace

Address::Address(Ref given) : value(given) {
    Builder& b = *given.builder;
    const ir::SplitOffset split = ir::split_offset(b.program, given);
    constant = split.constant;
    rest = split.rest;
    const uint64_t end =
        uint64_t{constant} + (rest ? ir::Ranges(b.program).upper_bound(rest, b.block(), b.guard()) : 0);
    least = end > UINT32_MAX ? 0 : constant;
    most = static_cast<uint32_t>(std::min<uint64_t>(end, UINT32_MAX));
}

std::pair<Ref, Ref> Address::divided_by(uint32_t divisor) const {
    Builder& b = *value.builder;
    if (const uint32_t quotient = least / divisor; quotient == most / divisor)
        return {b.u32(quotient), value - quotient * divisor};
    const Ref quotient =
        std::has_single_bit(divisor) ? value >> std::countr_zero(divisor) : value.with(Op::UDiv, divisor);
    if (!is_multiple(b.program, rest, divisor))
        return {quotient, std::has_single_bit(divisor) ? value & (divisor - 1) : value.with(Op::URem, divisor)};
    const int64_t remainder = int64_t{static_cast<int32_t>(constant)} % divisor;
    return {quotient, b.u32(static_cast<uint32_t>(remainder < 0 ? remainder + divisor : remainder))};
}

Ref Address::is_below(uint64_t end) const {
    return most < end || least >= end ? value.builder->boolean(most < end) : value.ult(end);
}

Record::Record(ir::Program& program, const RecordLayout& its_layout, uint32_t points, const ir::Varying& like)
    : layout(its_layout), is_output(like.output), points_(points) {
    ir::Varying varying = like;
    varying.type = ir::vector_of(Type::b32, 4);
    varying.elements = layout.locations();
    // The next stage declares all of it, whatever this one writes.
    varying.always = is_output && layout.size != 0;
    varying_ = program.add(varying);
}

Record::Word Record::word_at(const RecordPlace& place, const Address& address) const {
    Builder& b = *address.value.builder;
    if (layout.size == 0 || address.most < place.base) return {b.boolean(false)};
    const Address within(address.value - place.base);
    Ref point = b.u32(0);
    Ref location = b.u32(0);
    Ref byte = within.value;
    const auto split_off = [&](Ref& quotient, uint32_t stride) {
        if (stride != 0) std::tie(quotient, byte) = Address(byte).divided_by(stride);
    };
    // The larger stride goes first. Off the chip that is the attribute's.
    const uint32_t attribute = layout.locations() > 1 ? place.attribute : 0;
    if (attribute > place.point) split_off(location, attribute);
    split_off(point, place.point);
    if (attribute <= place.point) split_off(location, attribute);

    Ref inside = Address(point).is_below(points_);
    inside = inside & Address(byte).is_below(16);
    inside = inside & Address(location).is_below(layout.locations());
    if (layout.size % 16 != 0) inside = inside & Address((location << 4) + byte).is_below(layout.size);
    const bool is_aligned = (place.point | attribute) % 16 == 0 && is_multiple(b.program, within.rest, 16);
    // Lavapipe follows the index even in lanes that the guard has turned off.
    if (inside != ir::yes) location = location.with(Op::UMin, layout.locations() - 1);
    return {inside, point, location, is_aligned ? b.u32(within.constant / 4 % 4) : byte.field(2, 2)};
}

Ref Record::load(const Word& word) const {
    Builder& b = *word.inside.builder;
    const Value vertex = b.program.varyings[varying_].vertices != 0 ? Value{word.point} : Value{};
    const Ref vector = is_output
                           ? b.emit(Op::LoadOutput, ir::vector_of(Type::b32, 4), {vertex, word.location}, varying_)
                           : b.input(varying_, vertex, word.location);
    return b.emit(Op::ExtractAt, Type::b32, {vector, word.component});
}

// A component that is chosen at run time would have drivers load and store the whole vector, over what other
// invocations have stored meanwhile.
void Record::store(const Word& word, Ref value) const {
    Builder& b = *value.builder;
    const Value vertex =
        b.program.varyings[varying_].vertices != 0 ? Value{b.input(ir::Builtin::InvocationId)} : Value{};
    const Ref guard = b.guard();
    for (uint32_t component = 0; component < 4; ++component) {
        const Ref is_meant = word.inside & word.component.eq(component);
        b.set_guard(guard & is_meant);
        if (is_meant != ir::no) b.output(varying_, value, vertex, word.location, b.u32(component));
        b.set_guard(guard);
    }
}

void Record::copy_own_point(Builder& b, const Record& from) const {
    const Ref own = b.input(ir::Builtin::InvocationId);
    for (uint32_t location = 0; location < layout.locations(); ++location)
        b.output(varying_, b.input(from.varying_, own, b.u32(location)), own, b.u32(location));
}

Words access_words(Ref address, Access how, const Words& data, const std::function<Ref(Ref)>& load,
                   const std::function<void(Ref, Ref)>& store) {
    if (is_atomic(how.action) || (how.action == Action::store && how.bytes < 4))
        fail_at(
            address.builder->origin,
            "between stages, and in LDS outside a compute shader, only whole words can be stored, and not atomically");
    Words result;
    if (how.bytes < 4) return {load(address & ~3U).field((address & (4U - how.bytes)) << 3, 8 * how.bytes)};
    for (uint32_t i = 0; i < how.words(); ++i)
        if (how.action == Action::store)
            store(address + 4 * i, data[i]);
        else
            result[i] = load(address + 4 * i);
    return result;
}

}  // namespace dragoman::gcn
