// A blob, opened: its code, and what the container and the state say about it.
#pragma once

#include <memory>
#include <set>

#include "base/draw_options.hpp"
#include "base/pipeline_state.hpp"
#include "container/elf.hpp"
#include "gcn/files/patch_layout.hpp"
#include "gcn/files/registers.hpp"
#include "gcn/files/resources.hpp"
#include "lower/module_variables.hpp"
#include "state/source.hpp"

namespace dragoman::gcn {

inline constexpr size_t most_image_bytes = size_t{16} << 20;
inline constexpr uint32_t footer_bytes = 28;
// How far past a program's end an emulator is asked for its constants.
inline constexpr uint32_t most_trailing_bytes = 1 << 16;

// The high words of the addresses that are not the device's. They fit a V#'s 16 bits, and lie in the half of that range
// where drivers place nothing without setting the bits above too.
namespace aperture {
inline constexpr uint32_t image = 0xfd80, arguments = 0xfd90, packet = 0xfda0, lds = 0xfdb0, scratch = 0xfdc0,
                          queue = 0xfdd0;
inline constexpr std::array all{image, arguments, packet, lds, scratch, queue};
}  // namespace aperture

// Where a vertex shader's call goes when its inputs are the host's vertex attributes.
inline constexpr uint32_t attribute_fetch = 0xfffffff0;

struct VertexInput {
    uint8_t semantic;
    uint8_t vgpr;
    uint8_t components;
    uint8_t unused;
};

struct Kernel {
    // An image or a sampler. Its argument points to a descriptor, which is an entry at the path [offset, 0].
    struct Object {
        uint32_t offset;
        Kind kind;
        ir::ImageType image;
    };

    uint32_t argument_bytes = 0;  // the explicit ones
    uint32_t user_sgprs = 0;      // the descriptor's enable bits
    std::vector<Object> objects;
    std::vector<uint32_t> lds_pointers;  // the offsets of those arguments
    uint32_t dynamic_lds_parts = 0;      // one for each of them, or for HIP's `extern __shared__`
    bool expects_dynamic_lds = false;    // else it only may have some
    bool has_unknown_stack = false;      // its descriptor leaves out the frames of what it calls

    // The one whose argument has that byte.
    const Object* object_at(uint32_t offset) const {
        const auto found = std::ranges::find_if(objects, [&](const Object& one) { return offset - one.offset < 8; });
        return found == objects.end() ? nullptr : &*found;
    }

    uint32_t first_hidden_argument() const { return (argument_bytes + 7) & ~7U; }
    // The aperture whose high word the driver puts at that offset in the arguments or the queue, or 0.
    uint32_t aperture_at(uint32_t table, uint32_t offset) const {
        if (table == aperture::queue) return offset == 64 ? aperture::lds : offset == 68 ? aperture::scratch : 0;
        const uint32_t hidden = offset - first_hidden_argument();
        return hidden == 192 ? aperture::scratch : hidden == 196 ? aperture::lds : 0;
    }
};

struct Shader {
    std::string name = "main";
    Stage stage{};
    uint32_t entry = 0;
    Registers registers;
    std::optional<uint32_t> lds_bytes;  // where a container says it, and not a register
    std::optional<uint32_t> scratch_bytes;
    std::optional<Kernel> kernel;
    std::optional<Error> refusal;  // of this kernel alone
    std::optional<std::vector<VertexInput>> inputs;
    bool formats_follow_exports = false;  // no header says what the colour exports hold
    std::optional<BlockPlace> user_data;  // where the state says
    PatchLayout patch_layout;
    std::optional<uint32_t> copy_entry;  // of a geometry shader's copy shader, which the code ends with
    uint32_t copy_end = 0;
    // From the pipeline.
    std::optional<Primitive> primitive;
    std::optional<float> point_size;

    bool is_in_copy_shader(uint32_t offset) const { return copy_entry && offset >= *copy_entry && offset < copy_end; }
};

struct Module {
    struct Range {
        uint32_t first;
        uint32_t end;
    };

    std::vector<uint8_t> image;  // code and constants, by address
    std::vector<Range> code;
    std::vector<Range> data;
    std::vector<Shader> shaders;
    Resources resources;
    bool has_pointers = false;               // in its data, to itself
    std::set<std::pair<Place, Kind>> asked;  // of the emulator
    uint32_t reserved_end = 0;               // a fetch shader goes after this, if constants may still be asked for
    // A code object's writable sections are not in `image`. Their buffer starts at this address.
    uint32_t variables_start = 0;
    bool is_hip = false;
    std::shared_ptr<ir::ModuleVariables> variables;  // none if there are none
    RunTime run_time;
    uint32_t table_length = 0;
    bool fetches_attributes = false;

    // Up to four bytes of the image; 0 past its end.
    uint32_t read(uint64_t at, uint32_t size) const {
        uint32_t word = 0;
        if (at + size <= image.size()) std::memcpy(&word, &image[at], size);
        return word;
    }
};

Module open_hsa(const Source& source);
// Loads a code object's sections and variables, and relocates them. `host_variables` is the state's list.
void load_sections(const Elf& elf, const Node& host_variables, Module& module);
// The scratch V#, and the descriptors of its images and samplers.
Resources resources_of(const Kernel& kernel);

// Fills in the shader and the usage slots, and gives the code with what follows it. The state's stage counts over a
// footer's.
Bytes open_orbis(Bytes file, std::optional<Stage> stage, Shader& shader, Module& module);

}  // namespace dragoman::gcn
