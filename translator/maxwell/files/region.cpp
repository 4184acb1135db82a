// The code region: the memory that holds all programs, from whose start JMP, JMX, JCAL and LEPC count.
#include "maxwell/files/shader.hpp"

namespace dragoman::maxwell {

uint32_t add_segment(Shader& shader, Bytes code, uint32_t address) {
    if (shader.joined.empty()) shader.joined.assign(shader.code.begin(), shader.code.end());
    // It starts with a scheduling word, as each 32 bytes do.
    const uint32_t offset = size32(shader.joined) / 32 * 32 + 32;
    shader.joined.resize(offset);
    shader.joined.insert(shader.joined.end(), code.begin(), code.end());
    shader.code = shader.joined;
    shader.segments.push_back({address, offset, size32(code)});
    return offset;
}

std::optional<uint32_t> offset_of_address(const Shader& shader, uint32_t address) {
    for (auto it = shader.segments.rbegin(); it != shader.segments.rend(); ++it)
        if (address - it->address < it->size) return it->offset + (address - it->address);
    const uint32_t offset = address - shader.address;
    const size_t own_size = shader.segments.empty() ? shader.code.size() : shader.segments[0].offset;
    return offset < own_size ? std::optional(offset) : std::nullopt;
}

uint32_t address_of_offset(const Shader& shader, uint32_t offset) {
    for (const Segment& segment : shader.segments)
        if (offset - segment.offset < segment.size) return segment.address + (offset - segment.offset);
    return shader.address + offset;
}

}  // namespace dragoman::maxwell
