/* A Switch emulator's draw loop. The game changes the alpha reference in every frame, and one pipeline serves them all.
 *
 *     example_switch tests/fixtures/scenes/maxwell/tint.vert.dksh tests/fixtures/scenes/maxwell/tint.frag.dksh */
#include <stdio.h>
#include <string.h>

#include "renderer.h"

/* What the game has written to the engine's registers. */
typedef struct Shader {
    uint64_t program;
    struct {
        uint64_t address;
        uint32_t size;
    } banks[18];
} Shader;
static Shader shaders[2];
static uint32_t registers[DRAGOMAN_MAXWELL_REGISTERS];
enum { alpha_test = 0x4bb, alpha_reference = 0x4c4, alpha_compare = 0x4c5, depth_range = 0x35f };
static const uint64_t vertex_buffer = 0x80000;
static const uint32_t vertex_stride = 32;

/* Stands in for a game that uses deko3d: it loads a file into GPU memory, and points the registers at its parts. */
static int load_shader(const char* path, uint64_t address, Shader* shader) {
    FILE* file = fopen(path, "rb");
    if (!file) return 0;
    const size_t size = fread(guest_memory + address, 1, 0x20000, file);
    fclose(file);
    const uint32_t* header = (const uint32_t*)(guest_memory + address);
    if (size < 256 || memcmp(header, "DKSH", 4) != 0 || header[4] > 192) return 0;
    const uint32_t* record = header + header[4] / 4;
    shader->program = address + header[2] + record[1];
    for (int bank = 0; bank < 18; ++bank) shader->banks[bank].size = 256;
    shader->banks[1].address = address + header[2] + record[3];
    shader->banks[1].size += record[4];
    return 1;
}

static uint32_t read_bank(void* user, DragomanPurpose purpose, uint32_t bank, uint32_t offset) {
    const Shader* shader = user;
    uint32_t word = 0;
    if (offset < shader->banks[bank].size)
        read_guest_memory(NULL, purpose, shader->banks[bank].address + offset, &word, 4);
    return word;
}

/* A real emulator looks the handle's low 20 bits up in its pool of texture headers. This game has none. */
static uint32_t describe_texture(void* user, DragomanPurpose purpose, uint32_t handle, DragomanTexture* texture) {
    (void)user, (void)purpose, (void)handle, (void)texture;
    return 0;
}

/* Once for each program. An emulator keeps them by address, and closes one when its code ranges are written to. */
static DragomanProgram* open_program(int stage) {
    const DragomanProgramInfo info = {sizeof info,
                                      DRAGOMAN_ISA_MAXWELL,
                                      stage == 0 ? DRAGOMAN_STAGE_VERTEX : DRAGOMAN_STAGE_FRAGMENT,
                                      read_guest_memory,
                                      .address = shaders[stage].program,
                                      .target = target,
                                      .flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS |
                                               DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION |
                                               DRAGOMAN_PROGRAM_NUMBER_BINDINGS,
                                      .values_place = {.offset = stage == 0 ? 0 : push_size / 2},
                                      .buffer_alignment = buffer_alignment};
    DragomanProgram* program;
    if (dragoman_open_program(&info, &program) != DRAGOMAN_SUCCESS) fprintf(stderr, "%s\n", dragoman_get_error());
    return program;
}

static void add_buffers(Draw* draw, const DragomanEntryPoint* entry, const DragomanReader* reader) {
    const Shader* shader = reader->user;
    for (uint32_t n = 0; n < entry->descriptor_count && draw->buffer_count < most_items; ++n) {
        const DragomanGuestResource* guest = entry->guest_resources[n];
        uint32_t words[8];
        dragoman_read_resource(guest, 0, reader, words);
        const int is_bank = guest->kind == DRAGOMAN_GUEST_MAXWELL_UNIFORM;
        draw->buffers[draw->buffer_count].descriptor = entry->descriptors[n];
        draw->buffers[draw->buffer_count].address =
            is_bank ? shader->banks[guest->word.bank].address : words[0] | (uint64_t)words[1] << 32;
        draw->buffers[draw->buffer_count++].size = is_bank ? shader->banks[guest->word.bank].size : words[2];
    }
}

/* For every draw. */
static void draw_triangle(DragomanProgram* programs[2]) {
    const uint32_t triangles = 4;
    static DragomanFeedback feedback[DRAGOMAN_MAXWELL_FEEDBACK_ENTRIES];
    DragomanMaxwellState engine = {.struct_size = sizeof engine};
    dragoman_read_maxwell_registers(registers, triangles, &engine, feedback);

    Draw draw = {0};
    DragomanReader reader = {sizeof reader, .maxwell = &engine, .read_bank = read_bank,
                             .describe_texture = describe_texture};
    for (int stage = 0; stage < 2; ++stage) {
        reader.user = &shaders[stage];
        reader.first_binding = draw.buffer_count;
        draw.stages[stage] = variant_of(programs[stage], &reader);
        const DragomanEntryPoint* entry = reader.previous = draw.stages[stage]->entry_points[0];
        add_buffers(&draw, entry, &reader);
        dragoman_fill_values(entry, &reader, draw.push + entry->values_place.offset);
    }
    for (uint32_t n = 0; n < 2; ++n, ++draw.attribute_count) {
        draw.attributes[n].location = n;
        draw.attributes[n].format = VK_FORMAT_R32G32B32A32_SFLOAT;
        draw.attributes[n].address = vertex_buffer + (uint64_t)16 * n;
        draw.attributes[n].stride = vertex_stride;
    }
    submit(&draw);
}

int main(int count, char** arguments) {
    open_renderer();
    if (count != 3 || !load_shader(arguments[1], 0x10000, &shaders[0]) ||
        !load_shader(arguments[2], 0x40000, &shaders[1])) {
        fprintf(stderr, "usage: example_switch VERTEX.dksh FRAGMENT.dksh\n");
        return 2;
    }
    const float vertices[3][8] = {
        {-1, -1, 0, 1, 1, 0, 0, 0.6F}, {3, -1, 0, 1, 1, 0, 0, 0.6F}, {-1, 3, 0, 1, 1, 0, 0, 0.6F}};
    memcpy(guest_memory + vertex_buffer, vertices, sizeof vertices);
    registers[depth_range] = 1; /* from 0 to 1 */
    registers[alpha_test] = 1;
    registers[alpha_compare] = 0x204; /* GL_GREATER */

    DragomanProgram* programs[2] = {open_program(0), open_program(1)};
    for (int frame = 0; frame < 4; ++frame) {
        const float reference = 0.25F * (float)frame;
        memcpy(&registers[alpha_reference], &reference, sizeof reference);
        draw_triangle(programs);
    }
    for (int stage = 0; stage < 2; ++stage) dragoman_close_program(programs[stage]);
    close_renderer();
    return 0;
}
