#include "ir/text/words.hpp"

#include <fmt/ranges.h>

#include "ir/fold.hpp"

namespace dragoman::ir {
namespace {

// For names that the reflection has too.
template <const auto& names>
Words joined() {
    static const std::string all = fmt::format("{}", fmt::join(names, " "));
    return all.c_str();
}

std::string_view take_word(std::string_view& rest) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    return word;
}

}  // namespace

std::string_view Words::of(uint32_t number) const {
    std::string_view rest = all_;
    for (; number != 0 && !rest.empty(); --number) take_word(rest);
    return take_word(rest);
}

std::optional<uint32_t> Words::find(std::string_view word) const {
    std::string_view rest = all_;
    for (uint32_t number = 0; !rest.empty(); ++number)
        if (take_word(rest) == word) return number;
    return {};
}

Words words_for(Stage) { return joined<stage_names>(); }
Words words_for(Primitive) { return joined<primitive_names>(); }
Words words_for(Waves::Form) { return joined<Waves::form_names>(); }
Words words_for(GuestResource::Kind) { return joined<GuestResource::kind_names>(); }

std::span<const NamedBits> named_bits(Immediate kind) {
    static constexpr NamedBits icmp[] = {
        {0, 4, "never ult eq ule ugt ne uge always snever slt seq sle sgt sne sge salways"}};
    static constexpr NamedBits fcmp[] = {
        {0, 4, "never lt eq le gt ne ge ordered unordered ult ueq ule ugt une uge always"}};
    static constexpr NamedBits atomic[] = {
        {0, 8,
         "add umin smin umax smax and or xor exchange compare_exchange increment decrement fadd fmin fmax "
         "reverse_subtract clear_and_set wrap compare_exchange_float add_halves min_halves max_halves"}};
    static constexpr NamedBits type[] = {{0, 3, "- b1 b16 b32 b64"}, {3, 2, "- x2 x3 x4"}};
    static constexpr NamedBits fence[] = {{0, 1, "- wait"},   {1, 1, "- shared"},      {2, 1, "- buffers"},
                                          {3, 1, "- images"}, {4, 1, "- device_wide"}, {5, 1, "- wave_only"}};
    static constexpr NamedBits axis[] = {{0, 1, "x y"}, {1, 1, "- fine"}};
    static constexpr NamedBits reduction[] = {{0, 8, "add multiply umin smin umax smax and or xor"},
                                              {8, 8, "- inclusive exclusive"}};
    static constexpr NamedBits ray[] = {
        {0, 8,
         "flags least_distance origin direction box_is_opaque kind distance custom_index instance record_offset "
         "geometry primitive barycentrics front_face object_origin object_direction object_to_world world_to_object"},
        {8, 1, "- committed"},
        {16, 2, "- column1 column2 column3"}};
    switch (kind) {
        case Immediate::icmp: return icmp;
        case Immediate::fcmp: return fcmp;
        case Immediate::atomic: return atomic;
        case Immediate::type: return type;
        case Immediate::fence: return fence;
        case Immediate::axis: return axis;
        case Immediate::reduction: return reduction;
        case Immediate::ray: return ray;
        default: return {};
    }
}

std::span<const NamedBits> named_bits(FlagSet set) {
    static constexpr NamedBits floats[] = {{0, 2, "- down up to_zero"},
                                           {2, 1, "- flush"},
                                           {3, 2, "- reorder any_denormals relaxed"},
                                           {5, 1, "- half_precision"}};
    static constexpr NamedBits index[] = {{0, 1, "- non_uniform"}};
    static constexpr NamedBits memory[] = {{0, 1, "- coherent"}, {1, 1, "- in_bounds"}, {2, 1, "- aligned"}};
    static constexpr NamedBits image[] = {{0, 1, "- residency"}, {1, 1, "- in_bounds"}};
    static constexpr NamedBits phi[] = {{0, 1, "- uniform"}};
    switch (set) {
        case FlagSet::floats: return floats;
        case FlagSet::index: return index;
        case FlagSet::memory: return memory;
        case FlagSet::image: return image;
        case FlagSet::phi: return phi;
        default: return {};
    }
}

std::string name_of(Type type) {
    if (type == Type::descriptor) return "descriptor";
    return components(type) > 1 ? fmt::format("b{}x{}", width(type), components(type))
                                : fmt::format("b{}", width(type));
}

uint32_t implied_bits(const Program& program, const Inst& inst) {
    const auto rule = rules(program.optimises)[static_cast<size_t>(inst.op)].nonzero_bits;
    if (!rule || inst.type != Type::b32 || inst.count > 3) return ~0U;
    return rule(program, Head::of(inst), program.resolve(inst.args[0]), program.resolve(inst.args[1]),
                program.resolve(inst.args[2]));
}

}  // namespace dragoman::ir
