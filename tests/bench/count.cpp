// count LANES warm|cold FILE...
//
// Translates each file for a host with subgroups of LANES, so that a tool around this program can count what measured()
// costs. Prints the guest's instructions, the words of SPIR-V, the processor time in microseconds and the peak memory
// in KiB. `warm` translates once before, which fills the tables that are made at first use; `cold` leaves out that and
// the guest's instructions.
#include <ctime>
#include <fstream>
#include <iterator>

#include "translate/translate.hpp"

// getrusage() would count the parent's memory too.
static uint64_t peak_memory() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) continue;
    return *std::istream_iterator<uint64_t>(status);
}

extern "C" [[gnu::noinline]] size_t measured(const std::vector<uint8_t>& code, const dragoman::Host& host) {
    return dragoman::translate(code, host).spirv.size();
}

int main(int count, char** arguments) try {
    if (count < 3) return 2;
    dragoman::Host host;
    host.subgroup_size = host.min_subgroup_size = host.max_subgroup_size =
        static_cast<uint32_t>(std::stoul(arguments[1]));
    for (const char* path : std::span(arguments, static_cast<size_t>(count)).subspan(3)) {
        std::ifstream file(path, std::ios::binary);
        const std::vector<uint8_t> code(std::istreambuf_iterator<char>(file), {});
        size_t instructions = 0;
        if (arguments[2] == std::string_view("warm")) {
            for (const dragoman::Listing& listing : dragoman::disassemble(code)) instructions += listing.lines.size();
            dragoman::translate(code, host);
        }
        const std::clock_t start = std::clock();
        const size_t words = measured(code, host);
        const auto microseconds = (std::clock() - start) * 1'000'000 / CLOCKS_PER_SEC;
        fmt::print("{} {} {} {}\n", instructions, words, microseconds, peak_memory());
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
