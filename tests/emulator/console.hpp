// A small emulator: the guest's state behind a DragomanReader, and a job that is bound by the reflection alone.
#pragma once

#include <dragoman_vulkan.h>

#include "support/job.hpp"

namespace dragoman::test {

using Words = std::vector<uint32_t>;
using Floats = std::vector<float>;
using Program = std::unique_ptr<DragomanProgram, void (*)(DragomanProgram*)>;

class Console {
public:
    static constexpr uint32_t memory_size = 1 << 20;

    Console();

    // Copies to guest memory, and gives the address.
    uint32_t put(uint32_t address, Bytes bytes);
    Words words_at(uint32_t address, size_t count) const;
    // Puts the code at an address of its own, unless the info has one. A stage's values lie at 0, or at 64 for pixels.
    DragomanProgramInfo info_for(DragomanIsa isa, Stage stage, Bytes code, DragomanProgramInfo info = {});
    Program open(DragomanIsa isa, Stage stage, Bytes code, DragomanProgramInfo info = {});
    // Throws the reason for a refusal.
    const DragomanShader& find(const Program& program);
    // Binds the resources and pushes the values, as the guest has them now.
    void bind(const DragomanEntryPoint& entry);
    // Finds, binds and sets the job's shader.
    const DragomanEntryPoint& use(const Program& program);

    Job job;
    Buffer memory;
    DragomanReader reader;
    DragomanMaxwellState maxwell{.struct_size = sizeof maxwell, .texture_bank = 2, .block{1, 1, 1}};
    // Bank n is at `bank_address(n)`. A Maxwell handle's low bits, and a T#'s first word, are a key of `images`.
    static constexpr uint32_t bank_address(uint32_t bank) { return 0x80000 + 0x1000 * bank; }
    std::map<uint32_t, Image> images;
    std::map<uint32_t, std::array<uint32_t, 4>> swizzles;  // the guest's, which the views do not have
    std::map<uint32_t, VkSampler> samplers;                // by a handle's high bits
    std::array<uint32_t, 16> user_data{};
    std::map<uint32_t, uint32_t> registers;
    std::vector<std::pair<DragomanPurpose, uint64_t>> reads;  // of memory and of banks, by address

private:
    Descriptor descriptor_for(const DragomanDescriptor& descriptor, const DragomanGuestResource& guest,
                              uint32_t element);

    std::unique_ptr<DragomanTarget, void (*)(DragomanTarget*)> target_;
    uint32_t next_code_ = 0xa0000;
};

}  // namespace dragoman::test
