#include "api/emulator/draw.hpp"

namespace dragoman::emulator {
namespace {

uint64_t pointer_from(uint32_t low, uint32_t high) { return low | uint64_t{high & 0xffff} << 32; }

}  // namespace

ReadMemory code_reader(DragomanReadMemory read_memory, void* user) {
    return [=](uint64_t address, std::span<uint8_t> bytes) {
        return read_memory(user, DRAGOMAN_PURPOSE_CODE, address, bytes.data(), bytes.size()) != 0;
    };
}

// NOLINTNEXTLINE(*-member-init)
Draw::Draw(const DragomanReader* given) : reader(adopt(given, "the reader")) {
    if (reader.maxwell) maxwell = adopt(reader.maxwell, "Maxwell's state");
}

void Draw::require(Isa isa) const {
    if (isa == Isa::maxwell && !(reader.maxwell && reader.read_bank && reader.describe_texture))
        fail("a reader for Maxwell needs maxwell, read_bank and describe_texture");
    if (isa == Isa::gcn && !(reader.user_data && reader.read_register && reader.read_memory))
        fail("a reader for GCN needs user_data, read_register and read_memory");
}

void Draw::read_table(DragomanPurpose purpose, Path path, std::span<uint32_t> words, uint32_t past) const {
    constexpr uint32_t user_sgprs = 16;
    const auto sgpr = [&](uint32_t index) { return index < user_sgprs ? reader.user_data[index] : 0; };
    if (path.size() == 1) {
        for (uint32_t i = 0; i < words.size(); ++i) words[i] = sgpr(path[0] + past / 4 + i);
        return;
    }
    // Most paths are this short.
    const uint64_t table =
        path.size() == 2 ? pointer_from(sgpr(path[0]), sgpr(path[0] + 1)) : address_at(path.first(path.size() - 1));
    const uint64_t address = table + static_cast<uint32_t>(path.back() + past);
    if (table != 0 && read_memory(purpose, address, words)) return;
    // A T# of four words may be the last thing that the guest has there.
    std::ranges::fill(words, 0);
    if (table != 0 && words.size() == 8 && !read_memory(purpose, address, words.first(4))) std::ranges::fill(words, 0);
}

uint64_t Draw::address_at(Path path, uint32_t past) const {
    std::array<uint32_t, 2> words;
    read_table(DRAGOMAN_PURPOSE_POINTER, path, words, past);
    return pointer_from(words[0], words[1]);
}

}  // namespace dragoman::emulator
