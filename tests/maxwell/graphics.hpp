// What the tests of the graphics stages share.
#pragma once

#include "assembler.hpp"

namespace dragoman::maxwell {

// Fields of the program header.
inline constexpr std::pair<uint32_t, uint32_t> own_colours{14, 1}, colour_0{576, 15};
constexpr uint32_t reads(uint32_t address) { return 160 + address / 4; }
constexpr uint32_t writes(uint32_t address) { return 400 + address / 4; }

// A triangle that covers the target, at depth 0.
inline constexpr std::string_view covering =
    R"(ALD R8, a[0x2fc]; R2P PR, R8, 3; MOV32I R9, 0xbf800000; MOV32I R10, 0x40400000;
    SEL R4, R10, R9, P0; SEL R5, R10, R9, P1; MOV R6, RZ; MOV32I R7, 0x3f800000; AST.128 a[0x70], R4;)";

inline Blob showing_location_0() {
    return test::glsl(Stage::fragment,
                      "layout(location = 0) in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; }");
}

inline std::vector<float> drawn(test::Job& job, const test::Draw& draw = {}, const test::ImageInfo& info = {}) {
    const test::Image target = job.target(info);
    job.draw(draw);
    return job.read<float>(target);
}

}  // namespace dragoman::maxwell
