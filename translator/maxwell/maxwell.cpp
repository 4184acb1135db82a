#include "maxwell/maxwell.hpp"

#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {

std::vector<Listing> disassemble(const Source& source) {
    std::vector<Listing> listings;
    for (const Shader& shader : read_shaders(source)) {
        size_t end = shader.code.size() / 8 * 8;
        while (end > 0 && read<uint64_t>(shader.code, end - 8, "padding") == 0) end -= 8;
        Listing& listing = listings.emplace_back(Listing{shader.name, {}});
        for (uint32_t offset = 8; offset < end; offset = skip_schedule(offset + 8))
            if (source.lists(offset))
                listing.lines.push_back(
                    {offset, text_of(decode(read<uint64_t>(shader.code, offset, "an instruction"), offset))});
    }
    return listings;
}

void lift(const Source& source, ir::Sink& sink) {
    constexpr int most_rounds = 64;
    for (Shader& shader : read_shaders(source)) {
        sink.begin(shader.name);
        Slots slots(shader, source.state, source.host);
        Findings findings;
        for (int round = 0;; ++round) {
            if (round == most_rounds) fail("indirect branches lead to others more than {} deep", most_rounds);
            ir::Program program;
            program.optimises = sink.optimises;
            if (!Lifter(source, shader, slots, findings, program).run()) continue;
            sink.add(program);
            break;
        }
    }
}

}  // namespace dragoman::maxwell
