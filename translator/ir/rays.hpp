// What a ray query can be asked.
#pragma once

#include "base/reflection.hpp"
#include "ir/inst.hpp"

namespace dragoman::ir {

enum class RayProperty : uint8_t {
    // Of the ray.
    flags,
    least_distance,
    origin,
    direction,
    box_is_opaque,  // of the candidate
    // Of the candidate or the committed intersection.
    kind,
    distance,
    custom_index,
    instance,
    record_offset,
    geometry,
    primitive,
    barycentrics,
    front_face,
    object_origin,
    object_direction,
    object_to_world,  // one column
    world_to_object,
};

constexpr Type type_of(RayProperty property) {
    using enum RayProperty;
    if (property == box_is_opaque || property == front_face) return Type::b1;
    const bool is_point = property == origin || property == direction || property >= object_origin;
    return vector_of(Type::b32, is_point ? 3 : property == barycentrics ? 2 : 1);
}

constexpr Number number_of(RayProperty property) {
    using enum RayProperty;
    const bool is_float = components(type_of(property)) > 1 || property == least_distance || property == distance;
    return is_float ? Number::floating : Number::uint;
}

constexpr uint32_t ray_question(RayProperty property, bool committed, uint32_t column) {
    return static_cast<uint32_t>(property) | (committed ? 1U : 0U) << 8 | column << 16;
}

}  // namespace dragoman::ir
