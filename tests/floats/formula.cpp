#include "formula.hpp"

#include "lower/memory.hpp"

namespace dragoman::test {

using namespace ir;

Translation translate_formula(Type type, const Host& host, const Formula& formula) {
    return translate_built(Stage::compute, host, [&](Builder& b) {
        const Ref input = b.descriptor(b.program.add({.kind = ResourceKind::storage_buffer, .binding = 0}));
        const Ref output = b.descriptor(b.program.add({.kind = ResourceKind::storage_buffer, .binding = 1}));
        const Ref index = b.input(Builtin::GlobalInvocationId)[0];
        std::array<Ref, 3> operands;
        for (uint32_t i = 0; i < operands.size(); ++i) {
            std::array<Ref, 2> words;
            load_words(b, input, index * 24 + 8 * i, words);
            operands[i] = type == Type::b64   ? b.pack(words[0], words[1])
                          : type == Type::b32 ? words[0]
                                              : words[0].half(0);
        }
        const Ref result = formula(operands[0], operands[1], operands[2]);
        std::array words{result, b.u32(0)};
        if (result.type() == Type::b64) words = {result.half(0), result.half(1)};
        if (result.type() == Type::b16) words[0] = b.pack(result, b.constant(Type::b16, 0));
        if (result.type() == Type::b1) words[0] = result.select(1, 0);
        store_words(b, output, index * 8, words);
    });
}

std::vector<uint64_t> run_formula(Type type, const Host& host, const Formula& formula, std::vector<Triple> inputs) {
    const size_t count = inputs.size();
    inputs.resize((count + 63) / 64 * 64);
    Job job;
    job.shader(Stage::compute, blob(translate_formula(type, host, formula).spirv));
    job.storage(0, 0, bytes_of(inputs));
    const Buffer output = job.storage(0, 1, Blob(8 * inputs.size()));
    job.dispatch(size32(inputs) / 64);
    std::vector<uint64_t> results = output.read<uint64_t>();
    results.resize(count);
    return results;
}

std::vector<Host> hosts_to_try() {
    const Host own = host_of(gpu());
    Host poor = own;
    poor.fuses_fma = false;
    poor.kept_denormals = 0;
    for (const Trait virtue : {Trait::flushes_denormals, Trait::orders_zeros, Trait::fuses_double_fma})
        poor.traits.remove(virtue);
    for (const Feature feature : {Feature::shaderInt64, Feature::shaderFloat16, Feature::shaderRoundingModeRTEFloat16})
        poor.features.remove(feature);
    return {own, poor};
}

}  // namespace dragoman::test
