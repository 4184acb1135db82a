// count LANES warm|cold FILE...
//
// Translates each file for a host with subgroups of LANES, so that a tool around this program can count what measured()
// costs. Prints the guest's instructions, the words of SPIR-V, the processor time in microseconds and the peak memory
// in KiB.
//
// `cold` measures one first call of dragoman_translate(), and leaves out the guest's instructions. `warm` first fills
// the tables that are made at first use. It then measures that call, and the validation within it by itself.
#include <dragoman.h>

#include <ctime>
#include <fstream>
#include <functional>
#include <iterator>

#include "check/validate.hpp"
#include "translate/translate.hpp"

// getrusage() would count the parent's memory too.
static uint64_t peak_memory() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) continue;
    return *std::istream_iterator<uint64_t>(status);
}

extern "C" void measured(const std::function<void()>& call) {
    call();
    asm volatile("");  // no tail call
}
// Through this, the compiler can neither inline it nor call a copy under another name.
static auto* const volatile measure = measured;

static void count_one(const std::vector<uint8_t>& code, const DragomanTarget* target, bool is_warm) {
    using namespace dragoman;
    const DragomanTranslateInfo info{
        .struct_size = sizeof info, .code = code.data(), .code_size = code.size(), .target = target};
    const DragomanShader* shader = nullptr;
    const auto call = [&] {
        if (dragoman_translate(&info, &shader) != DRAGOMAN_SUCCESS) fail("{}", dragoman_get_error());
    };
    size_t instructions = 0;
    if (is_warm) {
        for (const Listing& listing : disassemble(code)) instructions += listing.lines.size();
        call();
        dragoman_destroy_shader(shader);
    }
    const std::clock_t start = std::clock();
    measure(call);
    const auto microseconds = (std::clock() - start) * 1'000'000 / CLOCKS_PER_SEC;
    const std::span spirv(shader->spirv, shader->spirv_size / 4);
    if (is_warm) measure([&] { validate(spirv, Validation::linear); });
    fmt::print("{} {} {} {}\n", instructions, spirv.size(), microseconds, peak_memory());
    dragoman_destroy_shader(shader);
}

int main(int count, char** arguments) try {
    if (count < 3) return 2;
    const DragomanHost host{.struct_size = sizeof host,
                            .subgroup_size = static_cast<uint32_t>(std::stoul(arguments[1]))};
    DragomanTarget* target = nullptr;
    if (dragoman_create_target(&host, &target) != DRAGOMAN_SUCCESS) return 2;
    for (const char* path : std::span(arguments, static_cast<size_t>(count)).subspan(3)) {
        std::ifstream file(path, std::ios::binary);
        count_one({std::istreambuf_iterator<char>(file), {}}, target, arguments[2] == std::string_view("warm"));
    }
    dragoman_destroy_target(target);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
