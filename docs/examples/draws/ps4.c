/* A PS4 emulator's draw loop. The game moves its vertices and its constants in every frame, and one pipeline serves
 * them all.
 *
 *     example_ps4 */
#include <stdio.h>
#include <string.h>

#include "renderer.h"

/* The registers that the command processor has been sent, by their addresses. */
enum {
    SPI_SHADER_PGM_LO_PS = 0x2c08, /* RSRC1, RSRC2 and the user SGPRs lie at the same distances in every stage */
    SPI_SHADER_PGM_LO_VS = 0x2c48,
    to_rsrc1 = 2,
    to_rsrc2 = 3,
    to_user_data = 4,
    CB_SHADER_MASK = 0xa08f,
    SPI_SHADER_COL_FORMAT = 0xa1c5,
};
static uint32_t registers[0x10000];
static const uint32_t stage_registers[2] = {SPI_SHADER_PGM_LO_VS, SPI_SHADER_PGM_LO_PS};

/* clang-format off */
static const uint32_t vertex_shader[] = {
    0xbe802100,             /* s_swappc_b64 s[0:1], s[0:1] */
    0xf80008cf, 0x07060504, /* exp pos0 v4, v5, v6, v7 done */
    0xbf810000};            /* s_endpgm */
static const uint32_t fetch_shader[] = {
    0xc0840300,             /* s_load_dwordx4 s[8:11], s[2:3], 0 */
    0xbf8c007f,             /* s_waitcnt lgkmcnt(0) */
    0xe00c2000, 0x80020400, /* buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen */
    0xbf8c0f70,             /* s_waitcnt vmcnt(0) */
    0xbe802000};            /* s_setpc_b64 s[0:1] */
static const uint32_t pixel_shader[] = {
    0xc2840100,             /* s_buffer_load_dwordx4 s[8:11], s[0:3], 0 */
    0xbf8c007f,             /* s_waitcnt lgkmcnt(0) */
    0x7e000208, 0x7e020209, /* v_mov_b32 v0, s8; v_mov_b32 v1, s9 */
    0x7e04020a, 0x7e06020b, /* v_mov_b32 v2, s10; v_mov_b32 v3, s11 */
    0xf800180f, 0x03020100, /* exp mrt0 v0, v1, v2, v3 done vm */
    0xbf810000};            /* s_endpgm */
/* clang-format on */

static uint32_t put(uint32_t address, const void* bytes, size_t size) {
    memcpy(guest_memory + address, bytes, size);
    return address;
}

/* Stands in for the game: it writes code, data and descriptors to memory, and sets the registers. */
static void run_game(uint32_t frame) {
    const uint32_t four_floats = 0x77fac, stride_16 = 16 << 16;
    const float vertices[3][4] = {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}};
    const float colour[4] = {0.2F * (float)frame, 0, 1, 1};
    const uint32_t vertex_buffer[4] = {put(0x10000 + 48 * frame, vertices, sizeof vertices), stride_16, 3 + frame,
                                       four_floats};
    const uint32_t user_data[2][4] = {
        {put(0x3000, fetch_shader, sizeof fetch_shader), 0, put(0x4000 + 16 * frame, vertex_buffer, 16), 0},
        {put(0x20000 + 20 * frame, colour, sizeof colour), stride_16, 1 + frame, four_floats}};
    registers[SPI_SHADER_PGM_LO_VS] = put(0x1000, vertex_shader, sizeof vertex_shader) >> 8;
    registers[SPI_SHADER_PGM_LO_PS] = put(0x2000, pixel_shader, sizeof pixel_shader) >> 8;
    for (int stage = 0; stage < 2; ++stage) {
        registers[stage_registers[stage] + to_rsrc1] = 0x2c0000;
        registers[stage_registers[stage] + to_rsrc2] = 4 << 1;
        memcpy(&registers[stage_registers[stage] + to_user_data], user_data[stage], sizeof user_data[stage]);
    }
    registers[SPI_SHADER_COL_FORMAT] = 9;
    registers[CB_SHADER_MASK] = 15;
}

static uint32_t read_register(void* user, uint32_t address) {
    (void)user;
    return registers[address];
}

/* Once for each program. An emulator keeps them by address, and closes one when its code ranges are written to. */
static DragomanProgram* open_program(int stage) {
    const DragomanProgramInfo info = {sizeof info,
                                      DRAGOMAN_ISA_GCN,
                                      stage == 0 ? DRAGOMAN_STAGE_VERTEX : DRAGOMAN_STAGE_FRAGMENT,
                                      read_guest_memory,
                                      .address = (uint64_t)registers[stage_registers[stage]] << 8,
                                      .target = target,
                                      .flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS | DRAGOMAN_PROGRAM_FETCH_ATTRIBUTES |
                                               DRAGOMAN_PROGRAM_NUMBER_BINDINGS,
                                      .values_place = {.offset = stage == 0 ? 0 : push_size / 2},
                                      .buffer_alignment = buffer_alignment};
    DragomanProgram* program;
    if (dragoman_open_program(&info, &program) != DRAGOMAN_SUCCESS) fprintf(stderr, "%s\n", dragoman_get_error());
    return program;
}

typedef struct Buffer {
    uint64_t address;
    uint32_t stride;
    uint32_t records;
} Buffer;

static Buffer buffer_at(const DragomanGuestResource* guest, const DragomanReader* reader) {
    uint32_t words[8];
    dragoman_read_resource(guest, 0, reader, words);
    return (Buffer){words[0] | (uint64_t)(words[1] & 0xffff) << 32, words[1] >> 16 & 0x3fff, words[2]};
}

static void add_resources(Draw* draw, const DragomanEntryPoint* entry, const DragomanReader* reader) {
    for (uint32_t n = 0; n < entry->descriptor_count; ++n) {
        const Buffer buffer = buffer_at(entry->guest_resources[n], reader);
        draw->buffers[draw->buffer_count].descriptor = entry->descriptors[n];
        draw->buffers[draw->buffer_count].address = buffer.address;
        draw->buffers[draw->buffer_count++].size = (uint64_t)buffer.records * (buffer.stride ? buffer.stride : 1);
    }
    for (uint32_t n = 0; n < entry->attribute_count; ++n, ++draw->attribute_count) {
        const DragomanAttribute* attribute = &entry->attributes[n];
        const Buffer buffer = buffer_at(attribute->guest, reader);
        draw->attributes[n].location = attribute->location;
        draw->attributes[n].format = (VkFormat)attribute->format;
        draw->attributes[n].address = buffer.address + attribute->offset;
        draw->attributes[n].stride = buffer.stride;
    }
}

/* For every draw. */
static void draw_triangle(DragomanProgram* programs[2]) {
    Draw draw = {0};
    DragomanReader reader = {sizeof reader, .read_register = read_register, .read_memory = read_guest_memory};
    for (int stage = 0; stage < 2; ++stage) {
        reader.user_data = &registers[stage_registers[stage] + to_user_data];
        reader.first_binding = draw.buffer_count;
        draw.stages[stage] = variant_of(programs[stage], &reader);
        const DragomanEntryPoint* entry = reader.previous = draw.stages[stage]->entry_points[0];
        add_resources(&draw, entry, &reader);
        dragoman_fill_values(entry, &reader, draw.push + entry->values_place.offset);
    }
    submit(&draw);
}

int main(void) {
    open_renderer();
    DragomanProgram* programs[2] = {NULL, NULL};
    for (uint32_t frame = 0; frame < 4; ++frame) {
        run_game(frame);
        for (int stage = 0; stage < 2; ++stage)
            if (!programs[stage]) programs[stage] = open_program(stage);
        draw_triangle(programs);
    }
    for (int stage = 0; stage < 2; ++stage) dragoman_close_program(programs[stage]);
    close_renderer();
    return 0;
}
