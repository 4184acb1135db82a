#include "state/envelope.hpp"

#include <algorithm>
#include <array>

namespace dragoman {
namespace {

struct Header {
    std::array<char, 4> magic{'D', 'R', 'G', 'M'};
    uint32_t version = 1;
    uint32_t state_size = 0;
    uint32_t code_size = 0;
};

constexpr size_t padded(size_t size) { return (size + 3) / 4 * 4; }

}  // namespace

Envelope open_envelope(Bytes blob) {
    const auto header = read<Header>(blob, 0, "the envelope's header");
    if (header.version != Header{}.version)
        fail("the envelope's version, at offset 0x4, is {}: only version 1 is known", header.version);
    const Bytes state = slice(blob, sizeof header, header.state_size, "the envelope's state");
    return {as_text(state), slice(blob, sizeof header + state.size(), header.code_size, "the envelope's code")};
}

std::vector<uint8_t> write_envelope(Envelope envelope) {
    if (std::max(padded(envelope.state.size()), envelope.code.size()) > UINT32_MAX)
        fail("an envelope's state and code must each be under 4 GiB");
    const Header header{.state_size = static_cast<uint32_t>(padded(envelope.state.size())),
                        .code_size = size32(envelope.code)};
    std::vector<uint8_t> blob(sizeof header + header.state_size + padded(header.code_size));
    std::memcpy(blob.data(), &header, sizeof header);
    uint8_t* const state = blob.data() + sizeof header;
    std::fill(std::ranges::copy(envelope.state, state).out, state + header.state_size, ' ');
    std::ranges::copy(envelope.code, state + header.state_size);
    return blob;
}

}  // namespace dragoman
