#include "targets.hpp"

#include <algorithm>

#include "cache/cache.hpp"
#include "cache/record.hpp"
#include "cache/settings.hpp"
#include "check/linear.hpp"
#include "container/magic.hpp"
#include "ir/text/text.hpp"
#include "point_size.hpp"
#include "state/envelope.hpp"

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

// A refusal is no fault, unless it blames us.
template <class Work>
std::string fault_of(Bytes blob, Work work) try {
    work();
    return {};
} catch (const Error& error) {
    return is_our_fault(error.what(), blob) ? error.what() : "";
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
    std::string fault = fault_of(blob, [&] {
        const Input input = open_input(blob);
        target = input.target.value_or(target);
        // A refusal at an offset disassembles anyway, and this is slow.
        if (blob.back() >= 224) disassemble(input.self_contained());
    });
    if (!fault.empty()) return fault;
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

std::string try_signature(Bytes blob) {
    return fault_of(blob, [&] {
        const Envelope parts = identify(blob) == Format::envelope ? open_envelope(blob) : Envelope{"{}", blob};
        lay_out_root_signature(find_root_signature(parts.code), parts.state, {});
    });
}

std::string try_spirv(Bytes blob) {
    std::vector<uint32_t> module(blob.size() / 4);
    std::copy_n(blob.begin(), 4 * module.size(), reinterpret_cast<uint8_t*>(module.data()));
    find_doubt(module);
    for (const bool is_whole : {false, true}) {
        const OwnWords kept = keep_own_code(module, is_whole);
        for (uint32_t stage = VK_SHADER_STAGE_VERTEX_BIT; kept && stage <= VK_SHADER_STAGE_FRAGMENT_BIT; stage *= 2) {
            const OwnStage own{kept, static_cast<VkShaderStageFlagBits>(stage), "main", {{0, 3}}};
            read_output_primitive(*kept, own.stage, own.entry);
            if (is_whole) with_point_size(own);
            std::string fault = fault_of(blob, [&] { read_varyings(own, is_whole); });
            if (!fault.empty()) return fault;
        }
    }
    return {};
}

std::string try_ir(Bytes text) {
    std::string printed;
    try {
        printed = ir::print(*ir::parse(as_text(text)));
    } catch (const Error&) {
        return {};  // the verifier calls wrong IR our fault, but here it is the text's
    }
    try {
        ir::parse(printed);
    } catch (const Error& error) {
        return fmt::format("what was printed cannot be read: {}", error.what());
    }
    return {};
}

std::string try_settings(Bytes text) {
    std::vector<std::string> complaints;
    try {
        complaints = read_settings(settings_in_text(as_text(text), "settings")).complaints;
    } catch (const Error& error) {
        complaints = {error.what()};
    }
    const auto is_control = [](unsigned char letter) { return letter < ' '; };
    for (const std::string& complaint : complaints)
        if (std::ranges::any_of(complaint, is_control)) return "a complaint is not one line of text";
    return {};
}

}  // namespace dragoman::fuzz
