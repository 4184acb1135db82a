#include "cache/input.hpp"

#include <algorithm>
#include <bit>

#include "base/spelling.hpp"
#include "container/magic.hpp"
#include "state/envelope.hpp"

namespace dragoman {

const char* source_digest();

namespace {

std::string to_json(const Target& target) {
    // Named one by one, so that a new member cannot stay out of dumps and keys.
    const auto& [features, traits, limits, version, size, least, most, stages, fuses, kept, exact] = target.host();
    std::vector<std::string> names;
    for (const std::string_view name : names_of(features)) names.push_back(json::string(name));
    for (const std::string_view name : names_of(traits)) names.push_back(json::string(name));
    json::Members unusual_limits;
    const Limits usual;
    for (size_t index = 0; index < static_cast<size_t>(Limit::count); ++index)
        if (const auto limit = static_cast<Limit>(index); limits[limit] != usual[limit])
            unusual_limits.emplace(name_of(limit), std::to_string(limits[limit]));
    return json::object({{"features", json::list(names)},
                         {"limits", json::object(unusual_limits)},
                         {"spirv_version", std::to_string(version)},
                         {"subgroup_size", std::to_string(size)},
                         {"min_subgroup_size", std::to_string(least)},
                         {"max_subgroup_size", std::to_string(most)},
                         {"subgroup_stages", std::to_string(stages)},
                         {"fuses_fma", fmt::format("{}", fuses)},
                         {"kept_denormals", std::to_string(kept)},
                         {"exact_floats", json::string(exact_floats_names[static_cast<size_t>(exact)])},
                         {"debug_info", fmt::format("{}", target.debug_info())}});
}

// An unknown name is no error, as a caller may well list all that its device has.
template <class Enum>
void note_unknown(std::string_view name, const Node& place, std::vector<std::string>& ignored) {
    constexpr size_t most_notes = 64;
    if (ignored.size() == most_notes) return;
    EnumSet<Enum> all;
    all.set();
    ignored.push_back(fmt::format("\"{}\" in the state's \"{}\" is ignored, as no translation depends on it{}",
                                  printable(name), place.path(), suggestion(name, names_of(all))));
}

Target read_target(Node node, std::vector<std::string>& ignored) {
    node.allow({"features", "limits", "spirv_version", "subgroup_size", "min_subgroup_size", "max_subgroup_size",
                "subgroup_stages", "descriptor_sets", "fuses_fma", "kept_denormals", "exact_floats", "debug_info"});
    Host host;
    if (node["features"]) {
        host.features.reset();
        host.traits.reset();
    }
    for (const Node& name : node["features"].items())
        if (!host.add(name.text())) note_unknown<Feature>(name.text(), node["features"], ignored);
    if (const Node sets = node["descriptor_sets"]) host.limits[Limit::maxBoundDescriptorSets] = sets.u32();
    for (const Node& value : node["limits"].members())
        if (const auto limit = named<Limit>(value.key()))
            host.limits[*limit] = static_cast<int64_t>(std::clamp(value.number(), -0x1p32, 0x1p32));
        else
            note_unknown<Limit>(value.key(), node["limits"], ignored);
    host.spirv_version = node["spirv_version"].u32(host.spirv_version);
    host.subgroup_size = node["subgroup_size"].u32(host.subgroup_size);
    host.min_subgroup_size = node["min_subgroup_size"].u32(host.subgroup_size);
    host.max_subgroup_size = node["max_subgroup_size"].u32(host.subgroup_size);
    host.subgroup_stages = node["subgroup_stages"].u32(host.subgroup_stages);
    if (const Node fuses = node["fuses_fma"]) host.fuses_fma = fuses.flag();
    host.kept_denormals = node["kept_denormals"].u32(host.kept_denormals);
    if (const Node exact = node["exact_floats"]) host.exact_floats = ExactFloats(exact.choice(exact_floats_names));
    return Target(host, node["debug_info"].flag());
}

Answers read_answers(Node list) {
    Answers answers;
    for (const Node& item : list.items()) {
        item.allow({"key", "question", "answer"});
        answers.push_back({std::string(item["key"].text()), std::string(item["question"].text()),
                           std::string(item["answer"].text())});
    }
    return answers;
}

Envelope as_envelope(Bytes blob) {
    return identify(blob) == Format::envelope ? open_envelope(blob) : Envelope{{}, blob};
}

// A container counts as an envelope that says only what it is.
std::pair<json::Members, Bytes> unwrap(Bytes blob) {
    const Envelope envelope = as_envelope(blob);
    json::Members state = json::members_of(envelope.state);
    if (const std::string_view isa = isa_of(identify(envelope.code)); !isa.empty())
        state.emplace("isa", json::string(isa));
    return {std::move(state), envelope.code};
}

std::vector<uint8_t> wrap(const json::Members& state, Bytes code) {
    return write_envelope({json::object(state), code});
}

}  // namespace

Target::Target(const Host& for_host, bool with_debug_info) : host_(for_host), debug_info_(with_debug_info) {
    for (const uint32_t lanes : {host_.subgroup_size, host_.min_subgroup_size, host_.max_subgroup_size})
        if (!std::has_single_bit(lanes) || lanes > 128) fail("a host's subgroups cannot have {} lanes", lanes);
    if (host_.spirv_version < 0x10000 || host_.spirv_version > 0x10500 || host_.spirv_version % 0x100 != 0)
        fail("a host's SPIR-V version cannot be {:#x}", host_.spirv_version);
    hash_ = Hash().then(source_digest()).then(to_json(*this));
}

Hash Input::name() const {
    Hash hash = blob_hash;
    if (!answers) return hash;
    for (const Answer& answer : *answers)
        if (!answer.text.empty()) hash = hash.then(answer.key).then(answer.question).then(answer.text);
    return hash;
}

std::string Input::recall(std::string_view key, std::string_view question) const {
    if (!answers) return {};
    const auto found = std::ranges::find_if(
        *answers, [&](const Answer& answer) { return answer.key == key && answer.question == question; });
    return found == answers->end() ? "" : found->text;
}

Oracle Input::recorded() const {
    if (!answers) return {};
    return [this](std::string_view key, std::string_view question) { return recall(key, question); };
}

std::vector<uint8_t> Input::self_contained() const {
    if (!answers) return blob;
    auto [state, code] = unwrap(blob);
    for (const Answer& answer : *answers)
        if (answer.question.empty() && !answer.text.empty())
            state.emplace(answer.key, json::respelled(answer.text, "an answer"));
    return wrap(state, code);
}

std::vector<uint8_t> Input::envelope(const Target* made_for, const json::Members& defaults) const {
    auto [state, code] = unwrap(blob);
    for (const auto& [key, value] : defaults)
        if (recall(key, {}).empty()) state.emplace(key, value);
    if (answers) {
        std::vector<std::string> list;
        for (const Answer& answer : *answers)
            if (!answer.text.empty())
                list.push_back(json::object({{"key", json::string(answer.key)},
                                             {"question", json::string(answer.question)},
                                             {"answer", json::string(answer.text)}}));
        state["answers"] = json::list(list);
    }
    if (made_for) state["host"] = to_json(*made_for);
    return wrap(state, code);
}

Input open_input(Bytes blob, std::string_view more, bool has_oracle) {
    const Format format = identify(blob);
    if (format == Format::spirv) fail("this is SPIR-V already");
    if (blob.size() > most_blob_bytes) fail("the code is larger than the limit of {} bytes", most_blob_bytes);
    if (format == Format::unknown && more.empty() && !has_oracle)
        fail("this is neither SPIR-V nor a guest's shader: it seems to be {}", describe_foreign(blob));

    const Envelope envelope = as_envelope(blob);
    const auto stated = std::make_shared<Stated>(envelope.state);
    stated->add(more);
    Input input{.stated = stated};
    if (const Node host = stated->take("host")) input.target = read_target(host, input.ignored);
    if (const Node answers = stated->take("answers")) input.answers = read_answers(answers);
    if (input.answers && has_oracle) fail("a state with \"answers\" cannot have a callback as well");
    for (const auto& [key, value] : stated->members()) input.keys.emplace(key);

    const Bytes code = envelope.code;
    const std::string_view isa = isa_of(identify(code));
    json::Members state = json::members_of(*stated);
    if (!isa.empty()) state.emplace("isa", json::string(isa));
    const bool says_nothing = !isa.empty() && state.size() == 1 && state["isa"] == json::string(isa);
    input.blob = says_nothing ? std::vector(code.begin(), code.end()) : wrap(state, code);
    input.blob_hash = hash_of(input.blob);
    return input;
}

}  // namespace dragoman
