#include "damage.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>
#include "bitcode.hpp"
#include "container/magic.hpp"
#include "state/envelope.hpp"
#include "state/json.hpp"

namespace dragoman::fuzz {
namespace {

using Json = nlohmann::json;
using Blob = std::vector<uint8_t>;
using Random = std::mt19937_64;

uint32_t edge_number(Random& random) {
    const uint32_t power = 1U << random() % 32;
    const auto small = static_cast<uint32_t>(random() % 20);
    return std::array{power, power - 1, 0 - power, small, small, 0 - small}[random() % 6];
}

void damage_bytes(Blob& blob, Bytes donor, Random& random) {
    // The guests' instructions have four or eight bytes.
    const size_t unit = size_t{4} << random() % 2;
    if (blob.size() < unit || donor.size() < unit) return blob.push_back(static_cast<uint8_t>(random()));
    const size_t at = random() % blob.size();
    const size_t aligned = random() % (blob.size() / unit) * unit;
    const auto put = [&](uint64_t bits, size_t size) { std::memcpy(&blob[aligned], &bits, size); };
    const uint64_t kind = random() % 32;
    if (kind < 14) {
        blob[at] ^= static_cast<uint8_t>(1U << random() % 8);
    } else if (kind < 17) {
        blob[at] = static_cast<uint8_t>(random());
    } else if (kind < 20) {
        put(random(), unit);
    } else if (kind < 22) {
        put(edge_number(random), 4);
    } else if (kind < 31) {
        const Bytes source = kind < 25 ? Bytes(blob) : donor;
        const size_t from = random() % (source.size() / unit) * unit;
        const size_t size = std::min({unit << random() % 3, source.size() - from, blob.size() - aligned});
        std::memmove(&blob[aligned], &source[from], size);
    } else {
        blob.resize(at);
    }
}

// The way from the root to one of its parts, at any depth.
Json::json_pointer any_part(const Json& root, Random& random) {
    Json::json_pointer path;
    for (const Json* part = &root; part->is_structured() && !part->empty() && (path.empty() || random() % 4 != 0);) {
        const auto index = static_cast<std::ptrdiff_t>(random() % part->size());
        const auto item = std::next(part->begin(), index);
        path /= part->is_object() ? item.key() : std::to_string(index);
        part = &*item;
    }
    return path;
}

void damage_state(Json& state, const Json& donor, Random& random) try {
    const Json::json_pointer path = any_part(state, random);
    const Json::json_pointer theirs = any_part(donor, random);
    Json& part = state[path];
    const uint64_t kind = random() % 8;
    if (kind < 3 && part.is_number_unsigned()) {
        part = kind == 0 ? edge_number(random) : part.get<uint64_t>() ^ 1U << random() % 32 / kind;
    } else if (kind < 3 && part.is_boolean()) {
        part = !part.get<bool>();
    } else if (kind == 3) {
        state.patch_inplace({{{"op", "remove"}, {"path", path.to_string()}}});
    } else if (kind == 4 && part.is_array() && !part.empty()) {
        part.push_back(Json(part.back()));
    } else if (kind == 5) {
        part = donor[theirs];
    } else {
        state[theirs] = donor[theirs];
    }
} catch (const Json::exception&) {
    return;  // the two states have different shapes
}

std::pair<Json, Blob> opened(Bytes blob) {
    const Envelope parts = identify(blob) == Format::envelope ? open_envelope(blob) : Envelope{{}, blob};
    return {Json::parse(json::object(json::members_of(parts.state))), {parts.code.begin(), parts.code.end()}};
}

}  // namespace

Blob damaged(Bytes original, Bytes donor, Random& random) {
    const uint64_t changes = 1 + random() % 4 / 2 * (random() % 4);
    Blob blob(original.begin(), original.end());
    try {
        auto [state, code] = opened(original);
        const auto [their_state, their_code] = opened(donor);
        for (uint64_t i = 0; i < changes; ++i) {
            const bool of_state = !(state.empty() && their_state.empty()) && random() % 5 == 0;
            if (of_state)
                damage_state(state, their_state, random);
            else if (as_text(code).starts_with("DXBC") && random() % 2 == 0)
                code = with_damaged_record(code, random);
            else
                damage_bytes(code, their_code, random);
        }
        blob =
            state.empty() ? code : write_envelope({state.dump(-1, ' ', false, Json::error_handler_t::replace), code});
        if (random() % 16 == 0) damage_bytes(blob, donor, random);
    } catch (const Error&) {
        damage_bytes(blob, donor, random);
    }
    // A word at the end chooses the host.
    const bool keeps_host = !original.empty() && !blob.empty() && blob.back() == original.back() && random() % 2 == 0;
    if (!keeps_host) blob.insert(blob.end(), 4, static_cast<uint8_t>(random()));
    return blob;
}

Blob damaged_text(Bytes original, Bytes donor, Random& random) {
    const char* const separators = random() % 4 == 0 ? "\n" : " \n,:=<>[]{}.";
    const auto any_piece = [&](std::string_view text) {
        const size_t first = text.find_last_of(separators, random() % (text.size() + 1)) + 1;
        return text.substr(first, text.find_first_of(separators, first) - first);
    };
    std::string text(as_text(original));
    const std::string_view old = any_piece(text);
    const uint64_t kind = random() % 8;
    const std::string piece = kind == 0   ? ""
                              : kind == 1 ? std::to_string(edge_number(random))
                                          : std::string(any_piece(as_text(kind < 5 ? original : donor)));
    text.replace(static_cast<size_t>(old.data() - text.data()), old.size(), piece);
    return {text.begin(), text.end()};
}

}  // namespace dragoman::fuzz
