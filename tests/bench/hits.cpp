// hits FILE...
//
// Makes calls that find what is cached, each once within measured(), so that a tool around this program can count what
// they cost. Prints a line for each: its name, a tab, and how often it allocated. The files are for
// dragoman_translate().
#include <dragoman_emulator.h>

#include <algorithm>
#include <functional>

#include "base/host.hpp"
#include "cache/files.hpp"

namespace {

using namespace dragoman;

size_t allocations = 0;

}  // namespace

extern "C" void* __libc_malloc(size_t size);  // NOLINT(*-reserved-identifier, *-identifier-naming)

extern "C" [[gnu::visibility("default")]] void* malloc(size_t size) noexcept {
    ++allocations;
    return __libc_malloc(size);
}

extern "C" [[gnu::noinline]] DragomanResult measured(const std::function<DragomanResult()>& call) {
    const volatile DragomanResult result = call();
    return result;
}

namespace {

void count(std::string_view name, const std::function<DragomanResult()>& call) {
    if (call() != DRAGOMAN_SUCCESS) fail("{} fails", name);
    const size_t before = allocations;
    measured(call);
    fmt::print("{}\t{}\n", name, allocations - before);
}

std::array<uint32_t, 1024> memory;

uint32_t read_memory(void*, DragomanPurpose, uint64_t address, void* bytes, size_t size) {
    if (address + size > sizeof memory) return 0;
    std::memcpy(bytes, &memory[address / 4], size);
    return 1;
}

void count_variant(std::string_view name, DragomanIsa isa, std::span<const uint32_t> code,
                   const DragomanReader& reader) {
    std::ranges::copy(code, &memory[512]);
    const DragomanProgramInfo info{.struct_size = sizeof info,
                                   .isa = isa,
                                   .stage = DRAGOMAN_STAGE_FRAGMENT,
                                   .read_memory = read_memory,
                                   .address = 2048,
                                   .flags = DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS | DRAGOMAN_PROGRAM_NUMBER_BINDINGS};
    DragomanProgram* program = nullptr;
    const DragomanShader* shader = nullptr;
    if (dragoman_open_program(&info, &program) != DRAGOMAN_SUCCESS) fail("{}", dragoman_get_error());
    count(name, [&] { return dragoman_find_variant(program, &reader, &shader); });
    if (shader->entry_points[0]->descriptor_count != 9)
        fail("{} has {} descriptors", name, shader->entry_points[0]->descriptor_count);
    dragoman_close_program(program);
}

// A pixel shader that adds up three buffers and three textures, whose descriptors lie in the table at s[0:1].
void count_gcn() {
    std::vector<uint32_t> code;
    for (uint32_t first = 0; first < 48; first += 16) {
        code.insert(code.end(), {0xc1080100 | first,      // s_load_dwordx16 s[16:31], s[0:1], first
                                 0xc2041d00,              // s_buffer_load_dword s8, s[28:31], 0
                                 0xf0800100, 0x00c40200,  // image_sample v2, v[0:1], s[16:23], s[24:27] dmask:1
                                 0x06000408});            // v_add_f32 v0, s8, v2
        std::ranges::copy(
            std::array{1U, 10U << 20, 0U, 9U << 28, 0U, 0U, 0U, 0U, 0U, 0U, 0U, 0U, 64U, 16U << 16, 4U, 0x77facU},
            &memory[64 + first]);
    }
    code.insert(code.end(), {0xf800180f, 0, 0xbf810000});  // exp mrt0 v0, v0, v0, v0 done vm; s_endpgm
    const std::array<uint32_t, 16> user_data{256};
    static std::array<uint32_t, 0x10000> registers;
    registers[0x2c0b] = 2 << 1;
    registers[0xa1b3] = registers[0xa1b4] = 3 << 8;
    registers[0xa1c5] = 9;
    count_variant("GCN, a variant", DRAGOMAN_ISA_GCN, code,
                  {.struct_size = sizeof(DragomanReader),
                   .user_data = user_data.data(),
                   .read_register = [](void*, uint32_t address) { return registers[address]; },
                   .read_memory = read_memory});
}

// A fragment shader that takes each of nine textures at what the one before gave.
void count_maxwell() {
    std::vector<uint32_t> code(20);
    code[0] = 0x5462;
    code[18] = 15;
    for (uint32_t i = 0; i < 10; ++i) {
        if (i % 3 == 0) code.insert(code.end(), {0, 0});
        if (i < 9) code.insert(code.end(), {0xaff70000, 0xc0380001 | (8 + i) << 4});  // TEX R0, R0, 8 + i, 2D, 0x3
    }
    code.insert(code.end(), {0x0007000f, 0xe3000000});  // EXIT
    const DragomanMaxwellState state{.struct_size = sizeof state, .texture_bank = 2};
    count_variant("Maxwell, a variant", DRAGOMAN_ISA_MAXWELL, code,
                  {.struct_size = sizeof(DragomanReader),
                   .maxwell = &state,
                   .read_bank = [](void*, DragomanPurpose, uint32_t, uint32_t offset) { return memory[offset / 4]; },
                   .describe_texture =
                       [](void*, DragomanPurpose, uint32_t, DragomanTexture* texture) {
                           *texture = {DRAGOMAN_VIEW_2D, 37};
                           return 1U;
                       }});
}

void count_translate(const std::vector<uint8_t>& code) {
    const DragomanCacheInfo settings{.struct_size = sizeof settings, .skip_validation = 1};
    DragomanTranslateInfo info{.struct_size = sizeof info, .code = code.data(), .code_size = code.size()};
    dragoman_create_cache(&settings, &info.cache);
    std::vector<const char*> features;
    for (const std::string_view name : names_of(Host().features)) features.push_back(name.data());
    const DragomanHost host{sizeof host, features.data(), size32(features)};
    DragomanTarget* target = nullptr;
    dragoman_create_target(&host, &target);
    const auto call = [&] {
        const DragomanShader* shader = nullptr;
        const DragomanResult result = dragoman_translate(&info, &shader);
        dragoman_destroy_shader(shader);
        return result;
    };
    count("a blob", call);
    info.host = &host;
    count("a blob, with a host", call);
    info.host = nullptr;
    info.target = target;
    count("a blob, with a target", call);
    dragoman_destroy_target(target);
    dragoman_destroy_cache(info.cache);
}

}  // namespace

int main(int count, char** arguments) try {
    count_gcn();
    count_maxwell();
    for (const char* path : std::span(arguments, static_cast<size_t>(count)).subspan(1))
        count_translate(read_file(path));
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
