// The words of the text form, stated once for the printer and the parser.
#pragma once

#include "ir/program.hpp"

namespace dragoman::ir {

// The names of the numbers from 0 on, with spaces between them. A number whose name is `-` is not written.
class Words {
public:
    constexpr Words(const char* all = "") : all_(all) {}  // NOLINT(google-explicit-constructor)

    // Empty for a number that has none.
    std::string_view of(uint32_t number) const;
    std::optional<uint32_t> find(std::string_view word) const;

private:
    std::string_view all_;
};

// Some bits of an immediate or of the flags.
struct NamedBits {
    uint8_t first;
    uint8_t count;
    Words words;
};
std::span<const NamedBits> named_bits(Immediate kind);
std::span<const NamedBits> named_bits(FlagSet set);

std::string name_of(Type type);

constexpr Words words_for(Exit) { return "return unreachable jump branch switch"; }
constexpr Words words_for(Hint) { return "none flatten branch unroll loop"; }
constexpr Words words_for(Number) { return "float uint sint"; }
constexpr Words words_for(Encoding) { return "unorm snorm uscaled sscaled uint sint float srgb symmetric"; }
constexpr Words words_for(Dim) { return "1d 2d 3d cube buffer"; }
constexpr Words words_for(Interpolation) { return "smooth flat linear"; }
constexpr Words words_for(Sampling) { return "centre centroid sample"; }
constexpr Words words_for(Domain) { return "none isolines triangles quads"; }
constexpr Words words_for(Spacing) { return "none equal fractional_odd fractional_even"; }
constexpr Words words_for(Winding) { return "none ccw cw"; }
constexpr Words words_for(DepthPromise) { return "none greater less"; }
constexpr Words words_for(Denormals) { return "any keep flush"; }
constexpr Words words_for(Rounding) { return "any nearest to_zero"; }
constexpr Words words_for(ExecForm) { return "one_lane whole_wave all_lanes"; }
constexpr Words words_for(ResourceKind) {
    return "uniform_buffer storage_buffer sampler texture combined image acceleration_structure push_constants "
           "shader_record constant_data shared scratch global addressed_structure ray_query task_payload ray_payload "
           "incoming_ray_payload callable_data incoming_callable_data hit_attributes";
}
constexpr Words words_for(Builtin) {
    return "none"
#define BUILTIN(name, ...) " " #name
#include "ir/builtins.inc"
#undef BUILTIN
        ;
}
Words words_for(Stage);
Words words_for(Primitive);
Words words_for(Waves::Form);
Words words_for(GuestResource::Kind);

// Each calls `visit(name, member)` for the members that are written as `name=value`, where they differ from a new
// object's. Structured bindings make one that is left out a compile error.
template <class Visit>
void each_member(Modes& modes, Visit&& visit) {
    auto& [workgroup_size, input_primitive, output_primitive, output_vertices, output_primitives, invocations,
           has_streams, off_distances, domain, spacing, winding, point_mode, early_fragment_tests, post_depth_coverage,
           per_sample, depth, derivative_groups, wave_size, exec_form, has_fixed_lanes, is_one_wave, waves, row,
           floats] = modes;
#define MEMBER(name) visit(#name, name)
    MEMBER(workgroup_size), MEMBER(input_primitive), MEMBER(output_primitive), MEMBER(output_vertices);
    MEMBER(output_primitives), MEMBER(invocations), MEMBER(has_streams), MEMBER(domain), MEMBER(spacing);
    MEMBER(winding), MEMBER(point_mode), MEMBER(early_fragment_tests), MEMBER(post_depth_coverage), MEMBER(per_sample);
    MEMBER(depth), MEMBER(derivative_groups), MEMBER(wave_size), MEMBER(exec_form), MEMBER(has_fixed_lanes);
    MEMBER(waves.form), MEMBER(waves.lanes), MEMBER(waves.subgroup_size), MEMBER(waves.full_subgroups);
    MEMBER(is_one_wave), MEMBER(row.threads), MEMBER(row.invocations);
    MEMBER(off_distances.bits), MEMBER(off_distances.locations);
    auto& [f16, f32, f64] = floats;
    MEMBER(f16.denormals), MEMBER(f16.rounding), MEMBER(f32.denormals), MEMBER(f32.rounding);
    MEMBER(f64.denormals), MEMBER(f64.rounding);
}

template <class Visit>
void each_member(Resource& resource, Visit&& visit) {
    auto& [kind, set, binding, count, size, image, is_constant, aliased, coherent, ordered, guest, data, dynamic_parts,
           part_bytes] = resource;
    auto& [dim, arrayed, multisampled, number, scalar, format] = image;
    MEMBER(set), MEMBER(binding), MEMBER(count), MEMBER(size), MEMBER(is_constant), MEMBER(aliased), MEMBER(coherent);
    MEMBER(ordered), MEMBER(dim), MEMBER(arrayed), MEMBER(multisampled), MEMBER(number), MEMBER(scalar);
    MEMBER(format.bits), MEMBER(format.encoding), MEMBER(format.blue_first);
    auto& [bank, offset, shift, mask] = guest.word;
    auto& [guest_kind, word, sampler, stride, at, words, space, first_register] = guest;
    visit("guest", guest_kind);
    MEMBER(bank), MEMBER(offset), MEMBER(shift), MEMBER(mask);
    MEMBER(sampler.bank), MEMBER(sampler.offset), MEMBER(sampler.shift), MEMBER(sampler.mask);
    MEMBER(stride), MEMBER(at), MEMBER(words), MEMBER(space), MEMBER(first_register), MEMBER(data);
    MEMBER(dynamic_parts), MEMBER(part_bytes);
}

template <class Visit>
void each_member(Varying& varying, Visit&& visit) {
    auto& [output, builtin, location, component, number, type, elements, vertices, interpolation, sampling, patch,
           per_primitive, always, is_spare, blend_index, stream, feedback, default_ones] = varying;
    MEMBER(builtin), MEMBER(location), MEMBER(component), MEMBER(number), MEMBER(type), MEMBER(elements);
    MEMBER(vertices), MEMBER(interpolation), MEMBER(sampling), MEMBER(patch), MEMBER(per_primitive), MEMBER(always);
    MEMBER(is_spare), MEMBER(blend_index), MEMBER(stream), MEMBER(feedback), MEMBER(default_ones);
}

// Of a block, those that are neither its instructions nor its edges.
template <class Visit>
void each_member(Block& block, Visit&& visit) {
    visit("hint", block.hint);
    visit("pending_joins", block.pending_joins);
    visit("guarded_work", block.guarded_work);
    visit("merge", block.merge);
    visit("continue", block.continue_target);
}
#undef MEMBER

// The bits that an instruction's operands allow it, which the text need not say.
uint32_t implied_bits(const Program& program, const Inst& inst);

}  // namespace dragoman::ir
