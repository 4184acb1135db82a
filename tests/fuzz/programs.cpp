// An emulator whose guest has the blob's code, and a state that is mostly plausible and partly noise.
#include <dragoman_emulator.h>

#include <algorithm>
#include <random>

#include "api/targets.hpp"
#include "state/envelope.hpp"
#include "targets.hpp"

namespace dragoman::fuzz {
namespace {

class Guest {
public:
    static constexpr uint64_t code_address = 0x100000;

    Guest(Bytes code, uint32_t seed) : code_(code), seed_(seed) {}

    // The same for the same place, so that a draw sees one state. The seed says how often it is not `usual`.
    uint32_t word(uint64_t place, uint32_t usual) const {
        const Hash noise = Hash{seed_, place}.then(Hash{});
        const auto any = static_cast<uint32_t>(noise.high);
        if (noise.low % 64 >= std::array{0U, 2U, 12U, 64U}[seed_ % 4]) return usual;
        return std::array{any, usual ^ 1U << any % 32, any % 16, 0U}[noise.low / 64 % 4];
    }

    // Apart from the code, every four words can be taken for a pointer, a V# or half a T#.
    bool read(DragomanPurpose purpose, uint64_t address, std::span<uint8_t> bytes) const {
        if (purpose == DRAGOMAN_PURPOSE_CODE) {
            const uint64_t offset = address - code_address;
            if (offset > code_.size() || bytes.size() > code_.size() - offset) return false;
            std::copy_n(&code_.data()[offset], bytes.size(), bytes.begin());
            return true;
        }
        const std::array<uint32_t, 4> usual{code_address, 0, 256, bytes.size() > 16 ? 9U << 28 | 0xfac : 0x77fac};
        for (size_t at = 0; at + 4 <= bytes.size(); at += 4) {
            const uint32_t value = word(address + at, usual[(address + at) / 4 % 4]);
            std::memcpy(&bytes[at], &value, 4);
        }
        return word(~address, 1) != 0;
    }

    uint32_t gcn_register(uint32_t address) const {
        constexpr uint32_t first_rsrc2 = 0x2c0b, compute_rsrc2 = 0x2e13, threads = 0x2e07, colour_format = 0xa1c5;
        const bool is_rsrc2 = address == compute_rsrc2 || (address < threads && address % 0x40 == first_rsrc2 % 0x40);
        return word(address, is_rsrc2 ? 16 << 1 : address - threads < 3 ? 4 : address == colour_format ? 9 : 0);
    }

    void next_draw() { seed_ += 4; }

private:
    Bytes code_;
    uint32_t seed_;
};

const Guest& guest_of(void* user) { return *static_cast<const Guest*>(user); }

uint32_t read_memory(void* user, DragomanPurpose purpose, uint64_t address, void* bytes, size_t size) {
    return guest_of(user).read(purpose, address, {static_cast<uint8_t*>(bytes), size});
}

uint32_t describe_texture(void* user, DragomanPurpose, uint32_t handle, DragomanTexture* texture) {
    const Guest& guest = guest_of(user);
    texture->view = static_cast<DragomanView>(guest.word(handle, DRAGOMAN_VIEW_2D) % (DRAGOMAN_VIEW_BUFFER + 1));
    texture->format = guest.word(handle + 1, VK_FORMAT_R8G8B8A8_UNORM) % 256;
    texture->unnormalized = guest.word(handle + 2, 0);
    for (uint32_t i = 0; i < 4; ++i) texture->swizzle[i] = guest.word(handle + 3 + i, 0);
    return guest.word(handle + 7, 1);
}

// Gives the refusal, or nothing.
std::string draw(DragomanProgram* program, Guest& guest) {
    std::vector<uint32_t> engine(DRAGOMAN_MAXWELL_REGISTERS);
    // Hashing for each of them would take longer than the translation.
    std::minstd_rand places(guest.word(0, 0));
    for (uint32_t i = 0; i < 256; ++i) engine[places() % engine.size()] = guest.word(i, 0);
    DragomanMaxwellState maxwell{.struct_size = sizeof maxwell};
    std::vector<DragomanFeedback> feedback(DRAGOMAN_MAXWELL_FEEDBACK_ENTRIES);
    dragoman_read_maxwell_registers(engine.data(), guest.word(1, 4), &maxwell, feedback.data());
    for (uint32_t i = 0; i < 3; ++i) maxwell.block[i] = guest.word(2 + i, 4);
    maxwell.shared_size = guest.word(5, 1024);
    maxwell.local_size = guest.word(6, 256);
    maxwell.bound_banks = guest.word(7, 0xf);

    std::array<uint32_t, 16> user_data{};
    guest.read(DRAGOMAN_PURPOSE_DESCRIPTOR, 0, {reinterpret_cast<uint8_t*>(user_data.data()), sizeof user_data});
    std::array<uint32_t, 9> patch_constants{16, 16, 1, 0, 0, 48, 48};
    for (uint32_t i = 0; i < patch_constants.size(); ++i) patch_constants[i] = guest.word(8 + i, patch_constants[i]);
    constexpr std::array<float, 4> viewport{1, 1, 0, 0};
    const DragomanReader reader{
        .struct_size = sizeof reader,
        .user = &guest,
        .maxwell = &maxwell,
        .read_bank = [](void* user, DragomanPurpose, uint32_t bank,
                        uint32_t offset) { return guest_of(user).word(bank << 16 | offset, offset); },
        .describe_texture = describe_texture,
        .user_data = user_data.data(),
        .read_register = [](void* user, uint32_t address) { return guest_of(user).gcn_register(address); },
        .read_memory = read_memory,
        .patch_constants = patch_constants.data(),
        .has_next_stage = guest.word(17, 0) % 2,
        .first_binding = guest.word(18, 0) % 64,
        .dual_source_blending = guest.word(19, 0) % 2,
        .viewport = guest.word(20, 0) ? viewport.data() : nullptr};

    const DragomanShader *shader = nullptr, *again = nullptr;
    dragoman_find_variant(program, &reader, &shader);
    dragoman_find_variant(program, &reader, &again);
    if (!shader) return dragoman_get_error();
    if (again != shader) return "a fault in Dragoman: one state has two variants";
    if (shader->error) return shader->error;
    const DragomanEntryPoint& entry = *shader->entry_points[0];
    std::vector<uint8_t> values(entry.values_size);
    dragoman_fill_values(&entry, &reader, values.data());
    std::array<uint32_t, 8> words{};
    for (uint32_t i = 0; i < entry.descriptor_count; ++i)
        dragoman_read_resource(entry.guest_resources[i], 0, &reader, words.data());
    return {};
}

}  // namespace

std::string try_program(Bytes blob) {
    DragomanCache cache(CacheSettings{.validation = Validation::full, .verify = true});
    DragomanProgramInfo info{
        .struct_size = sizeof info, .read_memory = read_memory, .address = Guest::code_address, .cache = &cache};
    Bytes code;
    try {
        const Envelope parts = open_envelope(blob);
        const Stated state(parts.state);
        code = parts.code;
        const auto isa = static_cast<Isa>(state["isa"].choice(isa_names));
        if (isa == Isa::dxil) return {};  // it is never opened by address
        info.isa = static_cast<DragomanIsa>(isa);
        info.stage = static_cast<DragomanStage>(stage_flag(static_cast<Stage>(state["stage"].choice(stage_names))));
    } catch (const Error&) {
        return {};
    }
    const auto seed = read<uint32_t>(blob, blob.size() - 4, "the seed");
    Guest guest(code, seed);
    info.user = &guest;
    info.flags = seed / 4 % DRAGOMAN_PROGRAM_RECTANGLES;
    info.second_address = guest.word(21, 0) % 2 * Guest::code_address;
    info.code_region = Guest::code_address;
    info.table_length = guest.word(22, 0) % 16;

    DragomanProgram* opened = nullptr;
    if (dragoman_open_program(&info, &opened) != DRAGOMAN_SUCCESS) return {};
    const std::unique_ptr<DragomanProgram, void (*)(DragomanProgram*)> program(opened, dragoman_close_program);
    for (int draws = 0; draws < 2; ++draws, guest.next_draw())
        if (std::string refusal = draw(opened, guest); is_our_fault(refusal, blob)) return refusal;
    return {};
}

}  // namespace dragoman::fuzz
