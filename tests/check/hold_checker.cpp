// hold_checker LIBRARY FOLDER COUNT SEED
//
// Holds the linear checker against LIBRARY, a shared SPIRV-Tools. It translates the guests' files in FOLDER, counts the
// modules that the checker decides, and then damages modules COUNT times. One that only the checker accepts is written
// to the current folder, and makes the status 1.
#include <dlfcn.h>
#include <spirv-tools/libspirv.h>

#include <filesystem>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>

#include "cache/files.hpp"
#include "cache/hash.hpp"
#include "check/effort.hpp"
#include "check/linear.hpp"
#include "damage.hpp"

namespace dragoman::test {
namespace {

class Tools {
public:
    explicit Tools(const char* path) : library_(dlopen(path, RTLD_NOW | RTLD_DEEPBIND)) {
        if (!library_) fail("{}", dlerror());
        options_ = find<decltype(spvValidatorOptionsCreate)>("spvValidatorOptionsCreate")();
        find<decltype(spvValidatorOptionsSetAllowLocalSizeId)>("spvValidatorOptionsSetAllowLocalSizeId")(options_,
                                                                                                         true);
        find<decltype(spvValidatorOptionsSetFriendlyNames)>("spvValidatorOptionsSetFriendlyNames")(options_, false);
        const auto create = find<decltype(spvContextCreate)>("spvContextCreate");
        contexts_ = {{0x10300, create(SPV_ENV_VULKAN_1_1)},
                     {0x10400, create(SPV_ENV_VULKAN_1_1_SPIRV_1_4)},
                     {0x10500, create(SPV_ENV_VULKAN_1_2)}};
    }

    // Empty if it is valid.
    std::string complaint(const Spirv& module) const {
        spv_const_binary_t binary{module.data(), module.size()};
        spv_diagnostic diagnostic = nullptr;
        const auto validate = find<decltype(spvValidateWithOptions)>("spvValidateWithOptions");
        const bool is_valid = validate(contexts_.at(module[1]), options_, &binary, &diagnostic) == SPV_SUCCESS;
        std::string text = is_valid ? "" : diagnostic ? diagnostic->error : "invalid";
        find<decltype(spvDiagnosticDestroy)>("spvDiagnosticDestroy")(diagnostic);
        return text;
    }

private:
    template <class Function>
    Function* find(const char* name) const {
        void* const found = dlsym(library_, name);
        if (!found) fail("{}", dlerror());
        return reinterpret_cast<Function*>(found);
    }

    void* library_;
    spv_validator_options options_;
    std::map<uint32_t, spv_context> contexts_;
};

void keep(const Spirv& module, std::string_view why) {
    const std::string name = hash_of(bytes_of(module)).text() + ".spv";
    write_file(name, bytes_of(module));
    fmt::print("{}: {}\n", name, why.substr(0, why.find('\n')));
}

// The modules that have each opcode, capability, stage, mode, decoration and built-in. Choosing among these first gets
// a rare thing damaged as often as a common one.
using Kinds = std::map<std::pair<uint32_t, uint32_t>, std::vector<const Spirv*>>;

void add(Kinds& kinds, const Spirv& module) {
    for (size_t at = 5; at < module.size(); at += module[at] >> 16) {
        const uint32_t opcode = module[at] & spv::OpCodeMask;
        uint32_t detail = 0;
        if (opcode == spv::OpCapability || opcode == spv::OpEntryPoint) detail = module[at + 1];
        if (opcode == spv::OpExecutionMode || opcode == spv::OpDecorate) detail = module[at + 2];
        if (opcode == spv::OpDecorate && detail == spv::DecorationBuiltIn) detail = ~module[at + 3];
        std::vector<const Spirv*>& some = kinds[{opcode, detail}];
        if (some.empty() || some.back() != &module) some.push_back(&module);
    }
}

int run(const Tools& tools, const std::filesystem::path& folder, size_t count, uint32_t seed) {
    constexpr size_t longest_to_damage = 3000;  // words
    constexpr uint64_t most_effort = 1 << 22;
    const std::set<std::filesystem::path> paths{std::filesystem::directory_iterator(folder), {}};
    std::set<Spirv> modules;
    for (const std::filesystem::path& path : paths)
        for (Spirv& module : modules_for_many_hosts(read_file(path))) modules.insert(std::move(module));

    size_t wrong = 0;
    const auto confirm = [&](const Spirv& module) {
        const std::string complaint = validation_effort(module) > most_effort ? "" : tools.complaint(module);
        if (!complaint.empty()) keep(module, complaint);
        wrong += !complaint.empty();
        return complaint.empty();
    };
    std::map<std::string, size_t> doubts;
    size_t decided = 0;
    Kinds kinds;
    for (const Spirv& module : modules) {
        if (const auto doubt = find_doubt(module)) {
            const std::string rule = fmt::format("doubted at {}:{}", doubt->file_name(), doubt->line());
            if (doubts[rule]++ == 0) keep(module, rule);
            continue;
        }
        ++decided;
        if (confirm(module) && module.size() <= longest_to_damage) add(kinds, module);
    }
    for (const auto& [rule, times] : doubts) fmt::print("{} {}\n", times, rule);
    fmt::print("The checker decides {} of {} modules.\n", decided, modules.size());

    std::mt19937 random(seed);
    std::vector<const std::vector<const Spirv*>*> choices;
    for (const auto& [kind, some] : kinds) choices.push_back(&some);
    const auto any = [&]() -> const Spirv& {
        const std::vector<const Spirv*>& some = *choices.at(random() % choices.size());
        return *some[random() % some.size()];
    };
    size_t accepted = 0;
    for (size_t done = 0; done < count;) {
        const Spirv& original = any();
        const Spirv module = damaged(original, any(), random);
        if (module == original) continue;
        ++done;
        if (find_doubt(module)) continue;
        ++accepted;
        confirm(module);
    }
    fmt::print("It accepts {} of {} damaged ones. SPIRV-Tools refuses {} of all that it accepts.\n", accepted, count,
               wrong);
    return wrong != 0 || 100 * decided < 99 * modules.size();
}

}  // namespace
}  // namespace dragoman::test

int main(int count, char** arguments) try {
    if (count != 5) dragoman::fail("usage: hold_checker LIBRARY FOLDER COUNT SEED");
    return dragoman::test::run(dragoman::test::Tools(arguments[1]), arguments[2], std::stoul(arguments[3]),
                               static_cast<uint32_t>(std::stoul(arguments[4])));
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
