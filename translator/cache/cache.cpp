#include "cache/cache.hpp"

#include <algorithm>
#include <chrono>

#include "base/float_environment.hpp"

namespace dragoman {
namespace {

template <class Work>
double milliseconds(Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

// Puts each question to an oracle once, and remembers the answers in order.
class ShaderCache::QueryLog {
public:
    explicit QueryLog(const Oracle& oracle) : oracle_(oracle) {}

    const std::string& ask(std::string_view key, std::string_view question) {
        for (const Answer& answer : answers_)
            if (answer.key == key && answer.question == question) return answer.text;
        answers_.push_back({std::string(key), std::string(question), oracle_(key, question)});
        return answers_.back().text;
    }

    Oracle as_oracle() {
        if (!oracle_) return {};
        return [this](std::string_view key, std::string_view question) { return ask(key, question); };
    }

    std::optional<Answers> answers() const { return oracle_ ? std::optional(answers_) : std::nullopt; }

    // The variants of a shader form a tree. We put a variant's questions again, and at the first other answer go on to
    // a key made of the answers so far. So the oracle hears only questions that a translation would ask it.
    // Leaves `key` where the search ended.
    template <class Fetch>
    auto search(Hash& key, Fetch&& fetch) {
        key = key.then(Hash{oracle_ ? 1U : 0U});
        for (;;) {
            auto shader = fetch(key);
            if (!shader || !oracle_ || !shader->input.answers) return shader;
            Hash path = key;
            const auto same = [&](const Answer& old) {
                const std::string& text = ask(old.key, old.question);
                path = path.then(text);
                return text == old.text;
            };
            if (std::ranges::all_of(*shader->input.answers, same)) return shader;
            key = path;
        }
    }

private:
    const Oracle& oracle_;
    Answers answers_;
};

Outcome ShaderCache::get(const Request& request, const Target& target) {
    Outcome outcome;
    QueryLog live(request.oracle);
    const HashedBlob source = memory_.hash(request.blob);
    Hash key = hash_of(bytes_of(std::array{source.hash, target.hash(), hash_of(bytes_of(request.state)),
                                           Hash{request.takes_dumped_host ? 1U : 0U}}));
    outcome.shader = live.search(key, [&](Hash variant) {
        return memory_.get(variant, source, [&] { return load_or_translate(request, target, live, outcome); });
    });
    return outcome;
}

ShaderPtr ShaderCache::load_or_translate(const Request& request, const Target& given, QueryLog& live,
                                         Outcome& outcome) const {
    const DefaultFloatEnvironment environment;  // for the numbers in the state
    auto shader = std::make_shared<CachedShader>();
    Input& input = shader->input;
    Oracle recorded;
    QueryLog replay(recorded);
    QueryLog* queries = &live;
    outcome.origin = Outcome::translator;
    Hash key;
    try {
        input = open_input(request.blob, request.state, static_cast<bool>(request.oracle));
        std::optional<Target> dumped = request.takes_dumped_host ? input.target : std::nullopt;
        if (dumped && given.debug_info()) dumped = Target(dumped->host(), true);
        const Target& target = dumped ? *dumped : given;
        if (target.host().spirv_version < 0x10300) fail("guest shaders need SPIR-V 1.3, and so a Vulkan 1.1 device");
        recorded = input.recorded();
        if (recorded) queries = &replay;
        key = input.blob_hash.then(target.hash());
        const auto stored = queries->search(key, [&](Hash variant) { return disk_.load(variant); });
        if (stored && stored->validation >= validation_) {
            outcome.origin = Outcome::disk;
            shader->translation = std::move(stored->translation);
            shader->validation = stored->validation;
        } else {
            const Options options{.verify = verify_,
                                  .debug_info = target.debug_info(),
                                  .oracle = queries->as_oracle(),
                                  .stated = input.stated.get()};
            outcome.translation_ms =
                milliseconds([&] { shader->translation = translate(input.blob, target.host(), options); });
            shader->translation.spirv.shrink_to_fit();
            outcome.validation_ms = milliseconds([&] { validate(shader->translation.spirv, validation_); });
            shader->validation = validation_;
        }
    } catch (const Error& error) {
        shader->error = error.what();
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        shader->error = fmt::format("a fault in Dragoman: {}", error.what());
    }
    input.stated = nullptr;
    input.answers = queries->answers();
    shader->name = input.blob.empty() ? hash_of(request.blob) : input.name();
    if (outcome.origin == Outcome::translator && shader->error.empty()) outcome.disk_error = disk_.store(key, *shader);
    return shader;
}

}  // namespace dragoman
