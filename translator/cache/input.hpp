// All that a translation reads of the guest, in one form however it was handed over; and the same as an envelope.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/host.hpp"
#include "cache/hash.hpp"
#include "state/json.hpp"

namespace dragoman {

// What the oracle said to one question; empty for nothing.
struct Answer {
    std::string key;
    std::string question;
    std::string text;
};
using Answers = std::vector<Answer>;

// All that a translation depends on besides the guest.
class Target {
public:
    // An Error for a host that cannot exist.
    explicit Target(const Host& for_host = {}, bool with_debug_info = false);

    const Host& host() const { return host_; }
    bool debug_info() const { return debug_info_; }
    // Of these, and of the translator's source.
    Hash hash() const { return hash_; }

private:
    Host host_;
    bool debug_info_;
    Hash hash_;
};

struct Input {
    std::vector<uint8_t> blob;  // a container, or an envelope whose JSON has one spelling
    Hash blob_hash;
    std::optional<Answers> answers;           // absent where there was no oracle
    std::optional<Target> target;             // what a dump was translated for
    std::vector<std::string> ignored;         // a sentence for each feature or limit of that host that we do not know
    std::set<std::string, std::less<>> keys;  // of the envelope in `blob`
    std::shared_ptr<const Stated> stated;     // the same with their values, until a cache keeps this

    // Whether the envelope or the oracle gave the key.
    bool has(std::string_view key) const { return keys.contains(key) || !recall(key, {}).empty(); }
    // Names the shader in logs, dumps and replacements.
    Hash name() const;
    // What `answers` holds for a question, as an Oracle would give it.
    std::string recall(std::string_view key, std::string_view question) const;
    // Empty without `answers`. It refers to this object.
    Oracle recorded() const;
    // `blob`, with the answers for whole keys put into its state: enough to disassemble it.
    std::vector<uint8_t> self_contained() const;
    // `defaults` are for the keys that it does not have.
    std::vector<uint8_t> envelope(const Target* made_for = nullptr, const json::Members& defaults = {}) const;
};

inline constexpr size_t most_blob_bytes = 64 << 20;

// `state` is JSON that overrides the envelope's. With that or with an oracle, `blob` may be bare code.
Input open_input(Bytes blob, std::string_view state = {}, bool has_oracle = false);

inline constexpr std::array<std::string_view, 3> exact_floats_names{"kernels", "always", "never"};

}  // namespace dragoman
