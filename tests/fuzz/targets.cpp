#include "targets.hpp"

#include <algorithm>

#include "cache/cache.hpp"
#include "cache/record.hpp"

namespace dragoman::fuzz {
namespace {

Target target_for(uint8_t choice) {
    Host host;
    host.subgroup_size = host.min_subgroup_size = host.max_subgroup_size = std::array{32U, 8U, 64U, 4U}[choice & 3];
    if (choice & 4) host.exact_floats = ExactFloats::always;
    host.fuses_fma = !(choice & 8);
    switch (choice >> 4 & 7) {
        case 1: host.spirv_version = 0x10300; break;
        case 2: host.spirv_version = 0x10400; break;
        case 3: host.subgroup_stages = 1U << static_cast<unsigned>(Stage::compute); break;
        case 4: host.features.set(); break;
        case 5:
            for (const Feature feature : {Feature::shaderInt64, Feature::shaderInt16, Feature::shaderFloat16,
                                          Feature::shaderSampledImageArrayNonUniformIndexing,
                                          Feature::shaderStorageBufferArrayNonUniformIndexing})
                host.features.remove(feature);
            break;
        case 6: host.features.reset(); break;
        default: break;
    }
    return Target(host, choice >= 240);
}

}  // namespace

bool is_our_fault(std::string_view error, Bytes blob) {
    return std::ranges::any_of(
        std::array{"the SPIR-V is not valid", ": internal: ", "a fault in Dragoman"},
        [&](const char* sign) {  // A refusal may quote the blob, and libFuzzer learns the words that we look for.
            return error.find(sign) != std::string_view::npos && as_text(blob).find(sign) == std::string_view::npos;
        });
}

std::string try_shader(Bytes blob) {
    static const std::vector<Target> targets = [] {
        std::vector<Target> all;
        for (unsigned choice = 0; choice < 256; ++choice) all.push_back(target_for(static_cast<uint8_t>(choice)));
        return all;
    }();
    Target target = targets[blob.empty() ? 0 : blob.back()];
    try {
        const Input input = open_input(blob);
        target = input.target.value_or(target);
        // A refusal at an offset disassembles anyway, and this is slow.
        if (blob.back() >= 224) disassemble(input.self_contained());
    } catch (const Error& error) {
        if (is_our_fault(error.what(), blob)) return error.what();
    }
    const ShaderPtr shader =
        ShaderCache(CacheSettings{.validation = Validation::full, .verify = true}).get({blob}, target).shader;
    return is_our_fault(shader->error, blob) ? shader->error : "";
}

std::string try_record(Bytes record) {
    std::vector<uint8_t> sealed(record.begin(), record.end());
    if (sealed.size() >= sizeof(Hash)) {
        const Hash sum = Hash().then(hash_of(record.subspan(sizeof(Hash))));
        std::memcpy(sealed.data(), &sum, sizeof sum);
    }
    for (const Bytes bytes : {record, Bytes(sealed)}) try {
            const CachedShader shader = read_record({}, bytes);
            if (!std::ranges::equal(bytes, sealed)) return "a record with a wrong checksum is read";
            const std::vector<uint8_t> again = write_record({}, shader);
            if (again.size() > bytes.size() ||
                !std::equal(again.begin() + sizeof(Hash), again.end(), bytes.begin() + sizeof(Hash)))
                return "a record is not written back as it was read";
        } catch (const Error&) {
            continue;  // a miss
        }
    return {};
}

}  // namespace dragoman::fuzz
