// One program, with what its container and the guest state say about it.
#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/draw_options.hpp"
#include "ir/interface.hpp"
#include "lower/module_variables.hpp"
#include "maxwell/files/attributes.hpp"
#include "state/source.hpp"

namespace dragoman::maxwell {

// How a fragment shader's input is interpolated, as its header says it.
enum class Interpolated : uint8_t { unused, flat, perspective, linear };

// NVIDIA's "Shader Program Header", before a graphics program's code.
struct Header {
    std::array<uint32_t, 20> words{};

    uint32_t bits(uint32_t first, uint32_t count) const { return field(words[first / 32], first % 32, count); }

    // Its fields that are read in several places.
    uint32_t type() const { return bits(10, 4); }  // one more than the Stage
    bool is_passthrough() const { return bits(24, 1); }
    uint32_t patch_words() const { return bits(56, 8); }
    // Of the stages before rasterization, which have a bit for each attribute.
    uint32_t input_bits(uint32_t word, uint32_t count) const { return bits(160 + word, count); }
    uint32_t output_bits(uint32_t word, uint32_t count) const { return bits(400 + word, count); }
    bool writes(uint32_t word) const { return word < 240 && output_bits(word, 1); }
    // Of a fragment shader. Without several targets, its first colour goes to all of them.
    bool has_several_targets() const { return bits(14, 1); }
    bool writes_target(uint32_t target) const { return bits(576 + 4 * target, 4) != 0; }
    // Of a fragment shader's input that has a Location, or is a distance.
    Interpolated interpolation(uint32_t word) const;
};

struct Constants {
    uint32_t bank;
    uint32_t offset;
    std::vector<uint8_t> bytes;
    bool is_answer = false;   // to a question about one word, and so perhaps not all that the bank holds
    bool is_default = false;  // a cubin's, in a bank that the state may bind instead

    // At an offset in the bank that it covers. Past its end are zeros.
    uint32_t word_at(uint32_t place) const {
        uint32_t word = 0;
        std::memcpy(&word, &bytes[place - offset], std::min(sizeof word, bytes.size() - (place - offset)));
        return word;
    }
};

// What fills the banks that the state does not describe.
enum class Driver : uint8_t { none, deko3d, cuda };

struct Feedback {
    uint32_t first;  // attribute
    uint32_t count;
    uint32_t stream;
    ir::Varying::Feedback place;
};

// A stretch of Shader::code, and where the GPU has it in its code region. Absolute branches count from there.
struct Segment {
    uint32_t address;
    uint32_t offset;
    uint32_t size;
};

// What the kernels of a cubin share.
struct Cubin {
    ir::ModuleVariables variables;
    std::vector<ModuleVariable> constants;        // in `constant_bank`, by offset
    ir::ModuleVariables::Numbers from_constants;  // the variables that those point to
    std::map<uint32_t, std::string> externals;    // the driver's functions, by the addresses that we give them

    bool has_host_constants() const { return !std::ranges::all_of(constants, &ModuleVariable::is_built_in); }
};

struct Shader {
    std::string name = "main";
    Stage stage{};
    Driver driver = Driver::none;
    Header header;
    Bytes code;
    uint32_t address = 0;  // of its first byte, in the code region
    // A VertexA program and libraries are put after the program's own code, in `joined`.
    std::vector<uint8_t> joined;
    uint32_t prologue = 0;          // where VertexA starts
    std::vector<Segment> segments;  // of two that overlap, the later one counts

    ir::Modes modes;
    uint32_t shared_size = 0;
    uint32_t local_size = 0;
    uint32_t high_local_size = 0;  // at the top of the 24-bit addresses
    std::deque<Constants> constants;
    uint32_t texture_bank = 2;
    uint32_t arguments_offset = 0;  // a kernel's, in bank 0
    uint32_t arguments_size = 0;
    uint32_t static_shared_size = 0;
    bool has_dynamic_shared = false;  // the launch may add to `shared_size`
    bool has_stated_stack = false;
    std::shared_ptr<Cubin> cubin;
    std::optional<Error> refusal;  // of this program alone

    std::array<Number, 32> inputs{};
    std::array<Number, 8> outputs{};
    std::bitset<128> unwritten;              // inputs, by 4 * Location + component
    std::map<uint32_t, uint32_t> locations;  // by first word: of those that are not generic, or are moved
    bool has_flat_colours = false;
    bool is_two_sided = false;       // back faces get the back colours
    bool clamps_colours = false;     // the colour attributes that it puts out, to [0, 1]
    uint32_t saturated_targets = 0;  // a bit for each colour output that is clamped to [0, 1]
    uint32_t signed_targets = 0;     // those of them that are clamped to [-1, 1] instead
    uint32_t cull_distances = 0;     // a bit for each distance that culls. The others clip
    std::optional<std::vector<uint32_t>> passthrough;
    uint32_t clip_distances = 0xff;  // a bit for each that is enabled
    OffDistances off_distances;      // of the stage before a fragment shader
    uint32_t colour_targets = 8;     // that a colour for all targets goes to
    bool converts_depth = false;
    std::optional<float> point_size;
    uint32_t alpha_relation = 15;  // an ir::Relation
    float alpha_reference = 0;
    std::vector<Feedback> feedback;
    RunTime run_time;
    uint32_t table_length = 0;
    GuestState* state = nullptr;  // for what few programs ask

    // Whether the header lists the attribute as an input.
    bool reads(uint32_t word) const;
    // As the header says, unless the state overrules it.
    Interpolated interpolation(uint32_t word) const;
    uint32_t enabled_distances() const { return clip_distances | cull_distances; }
};

// 1 or -1.
float y_direction_of(const Shader& shader);

Stage stage_in_header(Bytes program);
// Takes the header off a graphics program, and notes what it says.
void read_program(Shader& shader, Bytes program);
// `distance` is from the shader's header to that of this program.
void add_prologue(Shader& shader, Bytes program, uint32_t distance);
// Gives the offset at which it starts in the shader's code.
uint32_t add_segment(Shader& shader, Bytes code, uint32_t address);
// Between offsets in the shader's code and addresses in the code region.
std::optional<uint32_t> offset_of_address(const Shader& shader, uint32_t address);
uint32_t address_of_offset(const Shader& shader, uint32_t offset);

// DKSH and NVN's files number the stages alike, put a program's constants in bank 1, and list the same sizes for a
// compute program.
inline constexpr std::array stages_in_files{Stage::vertex,       Stage::fragment,  Stage::geometry,
                                            Stage::tess_control, Stage::tess_eval, Stage::compute};

inline void add_constants(Shader& shader, Bytes data) {
    shader.constants.push_back({1, 0, {data.begin(), data.end()}});
}

inline void read_compute_sizes(Shader& shader, std::span<const uint32_t, 6> words) {
    shader.modes.workgroup_size = {words[0], words[1], words[2]};
    shader.shared_size = words[3];
    shader.local_size = words[4];
    shader.high_local_size = words[5];
}

Shader read_dksh(Bytes file);
std::vector<Shader> read_nvn(Bytes file);
std::vector<Shader> read_bnsh(Bytes file, uint32_t variation);
std::vector<Shader> read_cubin(Bytes file, const Node& host_variables);
// Of any source. The state's `resources` and `builtins` are left to Slots.
std::vector<Shader> read_shaders(const Source& source);

Constants read_constants(const Node& entry);

inline constexpr uint32_t bank_count = 18;
inline constexpr uint32_t bank_size = 0x10000;
// Where generic addresses have shared and local memory.
inline constexpr uint32_t shared_window = 1 << 24;
inline constexpr uint32_t local_window = 2 << 24;
inline constexpr uint32_t first_stack_pointer = 0x20;  // in a cubin's bank 0
inline constexpr uint32_t constant_bank = 3;           // a cubin's, for `__constant__` variables
// The stand-in for a variable's address has its offset in the low word. The high word says which it is, also after a
// carry or a borrow.
inline constexpr uint32_t first_variable_tag = 0x7c400000;
constexpr uint32_t variable_tag(uint32_t number) { return first_variable_tag + 4 * number + 2; }
inline constexpr uint32_t most_memory = 1 << 20;  // shared, or local

}  // namespace dragoman::maxwell
