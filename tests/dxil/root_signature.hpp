// Serializes root signatures.
#pragma once

#include "shaders.hpp"
#include "state/json.hpp"

namespace dragoman::test {

struct RootSignature {
    enum Class : uint32_t { t, u, b, s };
    static constexpr uint32_t unbounded = ~0U, appended = ~0U;
    struct Range {
        Class type;
        uint32_t first;
        uint32_t count = 1;
        uint32_t offset = appended;
    };
    struct Parameter {
        RootLayout::ParameterType type;
        uint32_t first = 0;  // the register of what is no table
        uint32_t words = 0;  // of constants; the flags of a descriptor
        std::vector<Range> ranges;
        uint32_t visibility = 0;
    };

    std::vector<Parameter> parameters;
    std::vector<Words> samplers;  // each with the 14 words of version 1.2
    uint32_t flags = 0;
    uint32_t version = 2;  // 1.1

    Blob serialized() const {
        Words words{version, size32(parameters), 24, size32(samplers), 0, flags};
        words.resize(words.size() + 3 * parameters.size());
        for (size_t i = 0; i < parameters.size(); ++i) {
            const Parameter& one = parameters[i];
            std::ranges::copy(Words{one.type, one.visibility, 4 * size32(words)}, &words[6 + 3 * i]);
            if (one.type != RootLayout::table) words.insert(words.end(), {one.first, 0, one.words});
            if (one.type == RootLayout::table) words.insert(words.end(), {size32(one.ranges), 4 * size32(words) + 8});
            for (const Range& range : one.ranges) {
                words.insert(words.end(), {range.type, range.count, range.first, 0});
                if (version > 1) words.push_back(0);
                words.push_back(range.offset);
            }
        }
        words[4] = 4 * size32(words);
        for (const Words& one : samplers) words.insert(words.end(), one.begin(), one.end() - (version < 3 ? 1 : 0));
        return container("RTS0", blob(words));
    }

    std::string as_json() const { return json::base64(serialized()); }
    // `keys` are more members of the state, each after a comma.
    Blob around(Bytes code, std::string_view keys = "") const {
        return envelope(fmt::format(R"({{"root_signature": {}{}}})", as_json(), keys), code);
    }
};

}  // namespace dragoman::test
