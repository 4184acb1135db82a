// The 3D engine's registers, as a guest's driver writes them.
#include <dragoman_emulator.h>
#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <vector>

namespace {

using testing::ElementsAre;

class MaxwellRegisters : public testing::Test {
protected:
    static constexpr uint32_t points = 0, triangle_strip = 5, patches = 14;

    uint32_t& at(uint32_t method) { return registers[method / 4]; }
    const DragomanMaxwellState& read(uint32_t topology = triangle_strip) {
        EXPECT_EQ(dragoman_read_maxwell_registers(registers.data(), topology, &state, feedback.data()),
                  DRAGOMAN_SUCCESS);
        return state;
    }

    std::array<uint32_t, DRAGOMAN_MAXWELL_REGISTERS> registers{};
    std::array<DragomanFeedback, DRAGOMAN_MAXWELL_FEEDBACK_ENTRIES> feedback{};
    DragomanMaxwellState state{.struct_size = sizeof state};
};

TEST_F(MaxwellRegisters, GiveTheKindsOfNumbers) {
    at(0x1160) = 7 << 27;
    at(0x1164) = 3 << 27;
    at(0x1168) = 1 << 6;
    at(0x11dc) = 4 << 27;
    // Three outputs go to the targets 2, 0 and 5: R16_UINT, RGBA8_UNORM and RG32_SINT.
    at(0x121c) = 3 | 0502 << 4;
    at(0x890) = 0xf1;
    at(0x810) = 0xd5;
    at(0x950) = 0xcc;
    read();
    EXPECT_THAT((std::array{state.sint_inputs, state.absent_inputs, state.uint_inputs}), ElementsAre(2, 4, 1U << 31));
    EXPECT_THAT((std::array{state.uint_outputs, state.sint_outputs, state.colour_targets}), ElementsAre(1, 4, 3));
}

TEST_F(MaxwellRegisters, AGeometryShaderGetsWhatTheTessellatorMakes) {
    std::vector<uint32_t> primitives;
    for (uint32_t topology = 0; topology < patches; ++topology) primitives.push_back(read(topology).primitive);
    EXPECT_THAT(primitives, ElementsAre(0, 1, 1, 1, 3, 3, 3, 3, 3, 3, 2, 2, 4, 4));
    for (const auto& [mode, primitive] :
         {std::pair(0x002U, DRAGOMAN_PRIMITIVE_POINTS), std::pair(0x100U, DRAGOMAN_PRIMITIVE_LINES),
          std::pair(0x322U, DRAGOMAN_PRIMITIVE_TRIANGLES)}) {
        at(0x320) = mode;
        EXPECT_EQ(read(patches).primitive, primitive);
    }
    EXPECT_THAT((std::array{state.domain, state.spacing, state.tessellated}), ElementsAre(2, 2, 3));
}

TEST_F(MaxwellRegisters, ThePointSizeCountsOnlyWherePointsCanBeDrawn) {
    at(0x1518) = std::bit_cast<uint32_t>(4.0F);
    EXPECT_EQ(read().point_size, 0);
    EXPECT_EQ(read(points).point_size, 4);
    at(0xdb0) = 0x1b00;
    EXPECT_EQ(read().point_size, 4);
}

TEST_F(MaxwellRegisters, TakeTheNumbersOfBothApis) {
    for (const auto& [greater, flat] : {std::pair(5U, 1U), std::pair(0x204U, 0x1d00U)}) {
        at(0x1314) = greater;
        at(0x12d4) = flat;
        read();
        EXPECT_THAT((std::array{state.alpha_compare, state.flat_colours}), ElementsAre(4, 1));
    }
}

TEST_F(MaxwellRegisters, EachDistanceHasItsOperation) {
    at(0x1510) = 0x85;
    at(0x1940) = 0x10000001;
    read();
    EXPECT_THAT((std::array{state.clip_distances, state.cull_distances}), ElementsAre(0x85, 0x81));
}

TEST_F(MaxwellRegisters, CapturedWordsAreJoinedIntoVectors) {
    // Buffer 1 takes the position and the next attribute's first word, skips a word, and takes two more.
    at(0x710) = 2;
    at(0x714) = 8;
    at(0x718) = 48;
    at(0x2880) = 0x1f1e1d1c;
    at(0x2884) = 0x2221ff20;
    EXPECT_EQ(read().feedback_count, 0U);
    at(0x744) = 1;
    std::vector<std::array<uint32_t, 6>> entries(read().feedback_count);
    for (size_t i = 0; i < entries.size(); ++i) entries[i] = std::bit_cast<std::array<uint32_t, 6>>(state.feedback[i]);
    EXPECT_THAT(entries, ElementsAre(ElementsAre(0x70, 4, 1, 0, 48, 2), ElementsAre(0x80, 1, 1, 16, 48, 2),
                                     ElementsAre(0x84, 2, 1, 24, 48, 2)));
    EXPECT_EQ(dragoman_read_maxwell_registers(registers.data(), points, &state, nullptr),
              DRAGOMAN_ERROR_INVALID_ARGUMENT);
}

TEST_F(MaxwellRegisters, NoValuesOverrunTheRoomForFeedback) {
    registers.fill(0xfefefeff);
    EXPECT_EQ(read(~0U).feedback_count, 384U);
}

}  // namespace
