// Attributes by address, counted in words, as ALD, AST and IPA name them.
#pragma once

#include <cstdint>

namespace dragoman::maxwell::attribute {

inline constexpr uint32_t primitive_id = 0x060 / 4, layer = 0x064 / 4, viewport = 0x068 / 4, point_size = 0x06c / 4;
inline constexpr uint32_t position = 0x070 / 4, generic = 0x080 / 4, generic_end = 0x280 / 4, distance = 0x2c0 / 4;
inline constexpr uint32_t point_coordinate = 0x2e0 / 4, tess_coordinate = 0x2f0 / 4;
inline constexpr uint32_t instance_id = 0x2f8 / 4, vertex_id = 0x2fc / 4, viewport_mask = 0x3a0 / 4;
inline constexpr uint32_t front_face = 0x3fc / 4, end = 0x400 / 4;

// Those of OpenGL's fixed function: two colours for each face, fog and ten texture coordinates.
inline constexpr uint32_t colour = 0x280 / 4, back_colour = 0x2a0 / 4, fog = 0x2e8 / 4, texture_coordinate = 0x300 / 4;

// Those of a patch. Two words of data fill the room after the tessellation levels.
inline constexpr uint32_t inner_levels = 0x010 / 4, patch_data = 0x018 / 4, patch_generic = 0x020 / 4;
inline constexpr uint32_t patch_end = 0x200 / 4;

constexpr bool is_position(uint32_t word) { return word - position < 4; }
constexpr bool is_generic(uint32_t word) { return word >= generic && word < generic_end; }
constexpr bool is_colour(uint32_t word) { return word - colour < 16; }
constexpr bool is_distance(uint32_t word) { return word - distance < 8; }
constexpr bool is_texture_coordinate(uint32_t word) { return word - texture_coordinate < 40; }

// Whether it is an ordinary varying on the host, and no built-in.
constexpr bool has_location(uint32_t word) {
    return is_generic(word) || is_colour(word) || word == fog || is_texture_coordinate(word);
}
constexpr bool is_in_vector(uint32_t word) { return is_position(word) || has_location(word); }

// The words that go into one varying.
struct Vector {
    uint32_t first;
    uint32_t count;
};
constexpr Vector vector_of(uint32_t word) { return word == fog ? Vector{fog, 1} : Vector{word & ~3U, 4}; }

}  // namespace dragoman::maxwell::attribute
