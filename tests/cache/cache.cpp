#include "cache/cache.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "cache/eviction.hpp"
#include "cache/files.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr uint64_t plenty = 1 << 24;

// A different shader for each number.
Blob numbered(uint32_t number) { return envelope(as_json(bare_loops_state(1000 + number)), bare_loops()); }

Outcome::Origin origin(ShaderCache& cache, const Request& request, const Target& target = Target()) {
    const Outcome outcome = cache.get(request, target);
    EXPECT_EQ(outcome.shader->error, "");
    return outcome.origin;
}

Oracle oracle_with(uint32_t binding) {
    return [state = bare_loops_state(binding)](std::string_view key, std::string_view question) {
        const auto found = state.find(std::string(key));
        return found == state.end() || !question.empty() ? "" : found->second;
    };
}

TEST(Hash, IsWhatXxhsumPrints) { EXPECT_EQ(hash_of({}).text(), "99aa06d3014798d86001c324468d497f"); }

TEST(MemoryCache, KeysOnCodeStateAndTarget) {
    ShaderCache cache({.memory_bytes = plenty});
    const Blob code = maxwell_sample.code();
    EXPECT_EQ(origin(cache, {code}), Outcome::translator);
    EXPECT_EQ(origin(cache, {Blob(code)}), Outcome::memory);
    EXPECT_EQ(origin(cache, {code, R"({"stage": "compute"})"}), Outcome::translator);
    EXPECT_EQ(origin(cache, {code}, Target({.subgroup_size = 64})), Outcome::translator);
    EXPECT_EQ(origin(cache, {code}, Target({}, true)), Outcome::translator);
}

// A large blob is found by a sample of its bytes, which these have in common.
TEST(MemoryCache, TellsLargeBlobsApartByAnyByte) {
    const auto large = [](uint32_t number) {
        Blob code = bare_loops();
        code.resize(16 << 10);
        return envelope(as_json(bare_loops_state(1000 + number)), code);
    };
    constexpr uint64_t budget = 100 << 10;
    ShaderCache cache({.memory_bytes = budget});
    for (uint32_t number = 0; number < 12; ++number) {
        const Blob blob = large(number);
        EXPECT_EQ(origin(cache, {blob}), Outcome::translator);
        const Outcome again = cache.get({blob}, Target());
        EXPECT_EQ(again.origin, Outcome::memory);
        EXPECT_EQ(again.shader->translation.spirv, translate(blob, {}).spirv);
        EXPECT_EQ(origin(cache, {large(std::max(number, 1U) - 1)}), Outcome::memory);
        EXPECT_LE(cache.memory_bytes(), budget);
    }
    EXPECT_EQ(origin(cache, {large(0)}), Outcome::translator);
}

TEST(MemoryCache, StaysWithinItsBudgetAndKeepsWhatIsUsed) {
    constexpr uint64_t budget = 32 << 10;
    ShaderCache cache({.memory_bytes = budget});
    origin(cache, {numbered(0)});
    for (uint32_t number = 1; number < 40; ++number) {
        EXPECT_EQ(origin(cache, {numbered(number)}), Outcome::translator);
        EXPECT_EQ(origin(cache, {numbered(0)}), Outcome::memory);
        EXPECT_LE(cache.memory_bytes(), budget);
    }
    EXPECT_GT(cache.memory_bytes(), budget / 2);
    EXPECT_EQ(origin(cache, {numbered(1)}), Outcome::translator);
}

TEST(Variants, AreToldApartByTheirAnswersInMemoryAndOnDisk) {
    const Folder folder;
    const Blob code = bare_loops();
    const auto expect = [&](ShaderCache& cache, Outcome::Origin from) {
        for (const uint32_t binding : {1U, 2U, 3U}) {
            const Outcome outcome = cache.get({code, {}, oracle_with(binding)}, Target());
            ASSERT_EQ(outcome.shader->error, "");
            EXPECT_EQ(outcome.origin, from);
            EXPECT_THAT(outcome.shader->translation.entry_points.at(0).descriptors,
                        Contains(testing::Field(&Reflection::Descriptor::binding, binding)));
        }
    };
    ShaderCache first({plenty, folder.path(), plenty});
    expect(first, Outcome::translator);
    expect(first, Outcome::memory);
    ShaderCache second({plenty, folder.path(), plenty});
    expect(second, Outcome::disk);
}

TEST(Variants, AskEachQuestionOnce) {
    ShaderCache cache({.memory_bytes = plenty});
    for (const uint32_t binding : {1U, 2U, 2U}) {
        std::set<std::string> asked;
        origin(cache, {bare_loops(), {}, [&](std::string_view key, std::string_view question) {
                           EXPECT_TRUE(asked.insert(fmt::format("{} {}", key, question)).second) << key;
                           return oracle_with(binding)(key, question);
                       }});
        EXPECT_TRUE(asked.contains("resources "));
    }
}

class Disk : public testing::Test {
protected:
    // As a new process would.
    Outcome get(Bytes code, uint64_t budget = plenty, Validation validation = Validation::linear) const {
        Outcome outcome = ShaderCache({0, folder.path(), budget, validation}).get({code}, Target());
        EXPECT_EQ(outcome.shader->error, "");
        return outcome;
    }

    template <class Work>
    static pid_t in_child(Work&& work) {
        const pid_t child = fork();
        if (child != 0) return child;
        work();
        _exit(HasFailure());
    }

    static int status_of(pid_t child) {
        int status = 0;
        waitpid(child, &status, 0);
        return status;
    }

    Folder folder;
    Blob code = maxwell_sample.code();
};

TEST_F(Disk, GivesBackTheWholeTranslation) {
    for (const Sample& sample : samples) {
        const Blob shader = sample.code("taa.frag");
        const Outcome made = get(shader);
        const Outcome loaded = get(shader);
        ASSERT_EQ(loaded.origin, Outcome::disk);
        EXPECT_EQ(loaded.shader->name, made.shader->name);
        EXPECT_EQ(loaded.shader->translation.spirv, made.shader->translation.spirv);
        const Reflection& before = made.shader->translation.entry_points.at(0);
        const Reflection& after = loaded.shader->translation.entry_points.at(0);
        EXPECT_EQ(after.name, "main");
        EXPECT_EQ(after.stage, Stage::fragment);
        EXPECT_EQ(after.features, before.features);
        EXPECT_EQ(after.descriptors.back().binding, before.descriptors.back().binding);
        EXPECT_EQ(after.outputs.back().components, before.outputs.back().components);
    }
}

TEST_F(Disk, IgnoresHowTheStateIsSpelled) {
    const Outcome clean = get(envelope(R"({"isa":"maxwell","stage":"compute"})", code));
    Blob saved = envelope("\xEF\xBB\xBF{\r\n\t\"stage\" : \"compute\",\r\n\t\"isa\": \"maxwell\"\r\n}\r\n", code);
    saved.resize(saved.size() + 100, 0xCD);
    const Outcome untidy = get(saved);
    EXPECT_EQ(untidy.origin, Outcome::disk);
    EXPECT_EQ(untidy.shader->name, clean.shader->name);
}

TEST_F(Disk, ADamagedEntryCostsOneMiss) {
    const std::vector<uint32_t> spirv = get(code).shader->translation.spirv;
    const std::string path = folder.files(".shader").at(0);
    const Blob whole = read_file(path);
    for (size_t at = 0; at < whole.size(); at += whole.size() / 7) {
        Blob flipped = whole;
        flipped[at] ^= 1;
        for (const Blob& damaged : {flipped, blob(std::span(whole).first(at))}) {
            write_file(path, damaged);
            EXPECT_EQ(get(code).origin, Outcome::translator);
            EXPECT_EQ(get(code).origin, Outcome::disk);
            EXPECT_EQ(get(code).shader->translation.spirv, spirv);
        }
    }
}

TEST_F(Disk, DoesNotTakeAnotherKeysEntry) {
    get(numbered(1));
    get(numbered(2));
    const std::vector<std::string> paths = folder.files(".shader");
    const Blob first = read_file(paths.at(0));
    write_file(paths[0], read_file(paths.at(1)));
    write_file(paths[1], first);
    EXPECT_EQ(get(numbered(1)).origin, Outcome::translator);
    EXPECT_EQ(get(numbered(2)).origin, Outcome::translator);
}

TEST_F(Disk, ValidatesWhatWasStoredWithoutValidation) {
    get(code, plenty, Validation::none);
    EXPECT_EQ(get(code).origin, Outcome::translator);
    EXPECT_EQ(get(code, plenty, Validation::none).origin, Outcome::disk);
}

TEST_F(Disk, StaysWithinItsBudgetAndSparesOtherFiles) {
    constexpr uint64_t budget = 64 << 10;
    write_file(folder / "notes.shader", Blob(2 * budget));
    for (uint32_t number = 0; number < 60; ++number) {
        get(numbered(number), budget);
        EXPECT_EQ(get(numbered(0), budget).origin, Outcome::disk) << "it was the last to be used";
        uint64_t total = 0;
        for (const std::string& path : folder.files(".shader")) total += std::filesystem::file_size(path);
        EXPECT_LE(total, 3 * budget);
    }
    EXPECT_EQ(get(numbered(1), budget).origin, Outcome::translator);
    EXPECT_THAT(read_file(folder / "notes.shader"), SizeIs(2 * budget));
}

// A folder of many entries, as many as its budget holds. The first were used the longest ago.
class FullDisk : public Disk {
protected:
    static constexpr uint32_t entries = 2000;
    static constexpr uint64_t budget = entries * 4096;

    FullDisk() {
        const auto now = std::filesystem::file_time_type::clock::now();
        for (uint32_t number = 0; number < entries; ++number) {
            write_file(old_entry(number), Blob(1));
            std::filesystem::last_write_time(old_entry(number), now - std::chrono::minutes(entries - number));
        }
        write_file(folder / "dragoman.ledger", Blob(entries));
    }

    std::string old_entry(uint32_t number) const { return folder / fmt::format("{:032x}.shader", number); }
    size_t count_entries() const { return folder.files(".shader").size(); }

    // Each by a cache of its own, as short-lived processes would.
    void store_new_entries(uint32_t count, uint64_t within = budget) {
        while (count-- > 0) DiskCache(folder.path(), within).store_bytes({++stored, 1}, Blob(1));
    }

    uint32_t stored = 0;
};

TEST_F(FullDisk, OneStoreExaminesAndEvictsOnlyAFewFiles) {
    // With no ledger, what it then says is what the store has seen.
    std::filesystem::remove(folder / "dragoman.ledger");
    store_new_entries(1);
    EXPECT_LE(std::filesystem::file_size(folder / "dragoman.ledger"), most_files_examined + 1);

    for (int round = 0; round < 8; ++round) {
        const size_t before = count_entries();
        store_new_entries(1, 4096);
        EXPECT_THAT(before - count_entries(), testing::AllOf(testing::Gt(0U), testing::Le(most_files_evicted)));
    }
}

TEST_F(FullDisk, TheOldestEntriesGoFromAllOverTheFolder) {
    store_new_entries(entries / 4);
    EXPECT_THAT(count_entries(), testing::AllOf(testing::Gt(entries * 3 / 4), testing::Le(entries)));
    for (uint32_t number = 0; number < entries / 20; ++number) {
        EXPECT_FALSE(std::filesystem::exists(old_entry(number))) << number;
        EXPECT_TRUE(std::filesystem::exists(old_entry(entries - 1 - number))) << number;
    }
    for (uint32_t number = 1; number <= stored; ++number)
        EXPECT_THAT(DiskCache(folder.path(), budget).load_bytes({number, 1}), SizeIs(1));
}

TEST_F(FullDisk, AWrongLedgerOrSweepIsCorrected) {
    write_file(folder / "dragoman.sweep", Blob(24, 0x55));
    write_file(folder / "dragoman.ledger", {});
    store_new_entries(200);
    EXPECT_LE(count_entries(), entries);

    for (const std::string& path : folder.files(".shader")) std::filesystem::remove(path);
    store_new_entries(100);
    EXPECT_GE(count_entries(), 98U);
}

TEST_F(FullDisk, ShrinksToALowerBudget) {
    store_new_entries(200, budget / 10);
    EXPECT_THAT(count_entries(), testing::AllOf(testing::Gt(entries / 20), testing::Le(entries / 10)));
}

TEST_F(Disk, AFolderThatCannotBeWrittenOnlyMisses) {
    write_file(folder / "file", {});
    const Outcome outcome = ShaderCache({0, folder / "file/cache", plenty}).get({code}, Target());
    EXPECT_EQ(outcome.shader->error, "");
    EXPECT_THAT(outcome.disk_error, HasSubstr("Not a directory"));
}

TEST_F(Disk, AFullDiskOrAKillInMidWriteCostsOneMiss) {
    // The limit on a file's size fails the write if its signal is ignored, and otherwise kills the writer.
    for (const auto handler : {SIG_IGN, SIG_DFL}) {
        const int status = status_of(in_child([&] {
            const rlimit little{512, 512};
            const rlimit none{};
            setrlimit(RLIMIT_FSIZE, &little);
            setrlimit(RLIMIT_CORE, &none);
            std::signal(SIGXFSZ, handler);
            EXPECT_THAT(get(code).disk_error, HasSubstr("too large"));
            EXPECT_THAT(folder.files(".tmp"), IsEmpty());
        }));
        EXPECT_EQ(WIFSIGNALED(status) ? WTERMSIG(status) : status, handler == SIG_IGN ? 0 : SIGXFSZ);
        EXPECT_THAT(folder.files(".shader"), IsEmpty());
    }
    EXPECT_EQ(get(code).origin, Outcome::translator);
    EXPECT_EQ(get(code).origin, Outcome::disk);
}

TEST_F(Disk, IsSharedByProcessesThatEvictEachOthersEntries) {
    std::vector<std::vector<uint32_t>> expected;
    for (uint32_t number = 0; number < 12; ++number) expected.push_back(translate(numbered(number), {}).spirv);
    std::vector<pid_t> children;
    for (uint32_t stride : {1U, 5U, 7U, 11U})
        children.push_back(in_child([&] {
            for (uint32_t turn = 0; turn < 36; ++turn) {
                const uint32_t number = turn * stride % 12;
                EXPECT_EQ(get(numbered(number), 32 << 10).shader->translation.spirv, expected[number]);
            }
        }));
    for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
}

}  // namespace
}  // namespace dragoman::test
