#include "maxwell/maxwell.hpp"

#include "maxwell/decoder/isa.hpp"
#include "maxwell/lift/entry_point.hpp"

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

void lift(const Source& source, const ir::EntryPointSink& sink) {
    std::vector<Shader> shaders = read_shaders(source);
    Cubin* const cubin = shaders.empty() ? nullptr : shaders[0].cubin.get();
    const auto survey_one = [&](Shader copy) {
        EntryPoint entry_point(copy, source);
        return sink.survey(entry_point);
    };
    if (cubin) cubin->variables.survey = [&] { return std::ranges::all_of(shaders, survey_one); };
    for (Shader& shader : shaders) {
        EntryPoint entry_point(shader, source);
        sink(shader.name, entry_point);
    }
    if (!cubin) return;
    sink.memory = cubin->variables.describe();
    sink.memory.variables.insert(sink.memory.variables.end(), cubin->constants.begin(), cubin->constants.end());
}

}  // namespace dragoman::maxwell
