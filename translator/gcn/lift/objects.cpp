// OpenCL's images and samplers. The argument points to a T# or an S#, and AMD's library reads more of that than the
// hardware does: an image's size, and how a sampler filters.
#include "gcn/lift/tables.hpp"
#include "lower/images.hpp"
#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

// From the argument's own value, which is OpenCL C's CLK_ bits.
Ref sampler_word(Ref flags, uint32_t word) {
    constexpr uint32_t normalized_flag = 1, linear_flag = 0x20;
    constexpr uint32_t unnormalized = 1 << 15, linear = 1 << 20 | 1 << 22;
    if (word == 0) return (flags & normalized_flag).eq(0).select(unnormalized, 0);
    return word == 2 ? (flags & linear_flag).ne(0).select(linear, 0) : flags.builder->u32(0);
}

// None for a word that says more than the size.
Ref size_word(Ref size, const ir::ImageType& image, uint32_t word) {
    enum : uint32_t { width_and_height = 2, depth = 4, last_layer = 5, width_again = 10 };
    const unsigned axes = ir::dimensions(image.dim);
    const auto last = [&](unsigned index, bool is_there) { return is_there ? size[index] - 1 : size.builder->u32(0); };
    switch (word) {
        case width_and_height: {
            const Ref width = last(0, true);
            return width | last(1, axes > 1) << 14;
        }
        case depth: return last(image.arrayed ? axes : 2, image.arrayed || axes == 3);
        case last_layer: return last(axes, image.arrayed) << 13;
        case width_again: return size[0];
        default: return {};
    }
}

// Whether choices, sums and moves between lanes lead back to a word of a RawLoad that passes the test.
template <class Test>
bool is_chosen_from_load(Ref value, const Test& test) {
    constexpr size_t most_steps = 256;
    const ir::Program& program = value.builder->program;
    std::vector<Value> seen{value};
    for (size_t next = 0; next < seen.size() && next < most_steps; ++next) {
        const ir::Inst& inst = program[program.resolve(seen[next])];
        if (inst.op == Op::RawResult && program.is(inst.args[0], Op::RawLoad) && test(inst.args[0], inst.imm))
            return true;
        std::span<const Value> sources = program.operands(inst);
        if (inst.op == Op::Select)
            sources = sources.subspan(1);
        else if (inst.op == Op::ReadLane || inst.op == Op::ReadFirst || inst.op == Op::Uniform)
            sources = sources.first(1);
        else if (inst.op != Op::Phi && inst.op != Op::IAdd)
            continue;
        for (const Value source : sources)
            if (source && std::ranges::count(seen, source) == 0) seen.push_back(source);
    }
    return false;
}

}  // namespace

const Kernel::Object* Tables::object_of(const ir::Term& argument) const {
    const bool is_argument = shader.kernel && argument.place.table == table_of_aperture(aperture::arguments);
    return is_argument && !argument.index ? shader.kernel->object_at(argument.place.offset) : nullptr;
}

// A program has no other way to such a pointer than to choose among its arguments.
bool Tables::is_object_pointer(Ref high) const {
    if (!shader.kernel || shader.kernel->objects.empty()) return false;
    const ir::Program& program = high.builder->program;
    return is_chosen_from_load(high, [&](Value load, uint32_t word) {
        const Value pointer = program.operand(load, 0);
        const auto low = program.constant(program.operand(pointer, 0));
        const auto offset = program.constant(program.operand(load, 1));
        return program.constant(program.operand(pointer, 1)) == aperture::arguments && low && offset &&
               shader.kernel->object_at(static_cast<uint32_t>(*low + *offset) + 4 * word);
    });
}

bool Tables::is_loaded_by_lane(Ref word) const {
    if (!shader.kernel) return false;
    const ir::Program& program = word.builder->program;
    return is_chosen_from_load(word, [&](Value load, uint32_t) {
        return HandleUse::decoded(program[program.operand(load, 0)].imm).is_by_lane;
    });
}

Ref Tables::object_word(Builder& b, Place place, bool is_indexed) {
    const Kernel::Object* const object = shader.kernel->object_at(module.resources.pointer_to(place.table).offset / 4);
    const Entry* const entry = module.resources.covering({place.table, 0});
    if (!object || !entry || is_indexed)
        fail("the code reads an image's or a sampler's descriptor at an unknown place");
    const uint32_t word = place.offset / 4;
    if (object->kind == Kind::sampler) {
        const Ref arguments = descriptors.unbound(b, ir::ResourceKind::uniform_buffer);
        return sampler_word(ir::load(b, arguments, b.u32(object->offset)), word);
    }
    const Ref size = ir::image_size(b, descriptors.of_entry(b, *entry, {}, object->image));
    const Ref known = size_word(size, object->image, word);
    if (known) return known;
    // After the T# come the channels' type and order.
    return word < entry->size ? b.u32(entry->words[word])
                              : guest_value(b, Guest::undescribed, {b.u32(place.table), b.u32(0)}, word);
}

}  // namespace dragoman::gcn
