// AMDGPU HSA code objects of version 5: LLVM's "User Guide for AMDGPU Backend".
#include <algorithm>

#include "gcn/files/module.hpp"
#include "state/tree.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t metadata_note = 32;
constexpr uint32_t most_argument_bytes = 65536;

Tree metadata(const Elf& elf) {
    const auto padded = [](uint64_t size) { return (size + 3) & ~uint64_t{3}; };
    for (const Elf::Section& section : elf.sections)
        for (uint64_t at = 0; section.header.sh_type == SHT_NOTE && at < section.bytes.size();) {
            const auto note = read<Elf64_Nhdr>(section.bytes, at, "a note");
            const uint64_t body_at = at + sizeof note + padded(note.n_namesz);
            const Bytes body = slice(section.bytes, body_at, note.n_descsz, "a note");
            at = body_at + padded(note.n_descsz);
            if (note.n_type != metadata_note) continue;
            return Tree::of_message_pack(body, "the code object's metadata", "metadata");
        }
    fail("the code object has no AMDGPU metadata note");
}

struct KernelDescriptor {
    uint32_t lds_bytes;
    uint32_t scratch_bytes;
    std::array<uint32_t, 2> unused;
    uint64_t entry;
    std::array<uint32_t, 6> reserved;
    uint32_t rsrc1;
    uint32_t rsrc2;
    uint32_t properties;
};

// The code is the same for floats and integers, and so is the metadata: only the state's `images` can tell.
Kernel::Object read_image(Node argument, uint32_t offset, Node numbers) {
    struct Shape {
        std::string_view name;
        ir::Dim dim;
        bool arrayed;
    };
    static constexpr std::array shapes{
        Shape{"image1d_t", ir::Dim::d1, false},       Shape{"image1d_array_t", ir::Dim::d1, true},
        Shape{"image2d_t", ir::Dim::d2, false},       Shape{"image2d_array_t", ir::Dim::d2, true},
        Shape{"image2d_depth_t", ir::Dim::d2, false}, Shape{"image2d_array_depth_t", ir::Dim::d2, true},
        Shape{"image3d_t", ir::Dim::d3, false}};
    const std::string_view type = argument[".type_name"].text();
    const auto* const shape = std::ranges::find(shapes, type, &Shape::name);
    if (shape == shapes.end()) fail("it has an argument of type {}, which is not supported", printable(type));
    const bool is_written = argument[".access"] && argument[".access"].text() != "read_only";
    ir::ImageType image{.dim = shape->dim, .arrayed = shape->arrayed};
    const std::string key = std::to_string(offset);
    if (const Node number = numbers[key]) image.number = static_cast<Number>(number.choice(number_names));
    return {offset, is_written ? Kind::storage_image : Kind::sampled_image, image};
}

void read_arguments(Node list, GuestState& state, Kernel& kernel) {
    constexpr size_t most_objects = 1024;
    for (const Node& argument : list.items()) {
        const std::string_view kind = argument[".value_kind"].text();
        kernel.expects_dynamic_lds |= kind == "hidden_dynamic_lds_size" || kind == "dynamic_shared_pointer";
        if (kind.starts_with("hidden_")) continue;
        const uint32_t offset = argument[".offset"].within(0, most_argument_bytes);
        kernel.argument_bytes =
            std::max(kernel.argument_bytes, offset + argument[".size"].within(0, most_argument_bytes));
        if (kind == "image")
            kernel.objects.push_back(read_image(argument, offset, state.stated("images")));
        else if (kind == "sampler")
            kernel.objects.push_back({offset, Kind::sampler});
        else if (kind == "dynamic_shared_pointer")
            kernel.lds_pointers.push_back(offset);
        else if (kind != "by_value" && kind != "global_buffer")
            fail("it has an argument of kind {}, which is not supported", printable(kind));
        if (kernel.objects.size() + kernel.lds_pointers.size() > most_objects)
            fail("it has more than the limit of {} images, samplers and pointers to LDS", most_objects);
    }
}

using Symbols = std::map<std::string_view, uint64_t>;

void read_kernel(Node node, const Symbols& symbols, const Module& module, GuestState& state, Shader& shader) {
    const auto symbol = symbols.find(node[".symbol"].text());
    if (symbol == symbols.end()) fail("the kernel has no descriptor");
    const auto descriptor = read<KernelDescriptor>(module.image, symbol->second, "a kernel descriptor");
    shader.entry = static_cast<uint32_t>(symbol->second + descriptor.entry);
    shader.registers.set(Register::rsrc1, descriptor.rsrc1);
    shader.registers.set(Register::rsrc2, descriptor.rsrc2);
    shader.lds_bytes = descriptor.lds_bytes;
    const Node stack = state.stated("local_size");
    shader.scratch_bytes = std::min(stack.u32(descriptor.scratch_bytes), 1U << 30);
    constexpr uint32_t unknown_stack = 1U << 11;
    Kernel& kernel =
        shader.kernel.emplace(Kernel{.user_sgprs = descriptor.properties,
                                     .has_unknown_stack = !stack && (descriptor.properties & unknown_stack) != 0});
    read_arguments(node[".args"], state, kernel);
    // Only a kernel that reads its hidden arguments says that it has `extern __shared__`. So any of HIP's may, and one
    // does that uses LDS without having any.
    const bool is_hip = module.is_hip || !node[".language"];
    kernel.expects_dynamic_lds |= is_hip && descriptor.lds_bytes == 0;
    kernel.dynamic_lds_parts = std::max(size32(kernel.lds_pointers), uint32_t{is_hip || kernel.expects_dynamic_lds});
}

// All that the translation reads of a T#, whose size and format are the view's. The stand-in for its address tells it
// from the others, since code whose lanes choose among images compares their T#s.
std::array<uint32_t, 8> words_of_image(const ir::ImageType& image, uint32_t offset) {
    constexpr uint32_t unknown_format = 63, as_they_lie = 07654;
    constexpr std::array<uint32_t, 3> number_formats{7, 4, 5};  // by Number
    constexpr uint32_t first_type = 8, first_array_type = 12;
    const uint32_t type = (image.arrayed ? first_array_type : first_type) + static_cast<uint32_t>(image.dim);
    return {offset + 1, unknown_format << 20 | number_formats[static_cast<size_t>(image.number)] << 26, 0,
            type << 28 | as_they_lie};
}

}  // namespace

Module open_hsa(const Source& source) {
    constexpr uint32_t gfx700 = 0x22;
    constexpr uint32_t gfx704 = 0x26;
    constexpr uint32_t gfx705 = 0x3b;
    constexpr uint32_t version_5 = 3;
    const Elf elf(source.code);
    if (const uint32_t chip = field(elf.header.e_flags, 0, 8); (chip < gfx700 || chip > gfx704) && chip != gfx705)
        fail("the code object is for the processor {:#x}, not for gfx7", chip);
    if (const uint32_t version = elf.header.e_ident[EI_ABIVERSION]; version != version_5 && version != version_5 + 1)
        fail("the code object has version {}, not 5 or 6", version + 2);
    if (elf.header.e_type != ET_DYN) fail("the code object is not linked: make it with ld.lld -shared");
    if (source.stage && source.stage != Stage::compute) fail("the state's \"stage\" must be compute for a code object");
    if (!source.state.asks_for_entries() &&
        !(source.state.get("registers").members().empty() && source.state.get("resources").items().empty()))
        fail("a code object takes no \"registers\" or \"resources\"");

    Module module;
    load_sections(elf, source.state.stated("host_variables"), module);
    Symbols symbols;
    if (const Elf::Section* table = elf.find(".dynsym"))
        for (const Elf::Symbol& symbol : elf.symbols(*table)) symbols.emplace(symbol.name, symbol.entry.st_value);
    const auto marker = symbols.lower_bound("__hip_cuid_");
    module.is_hip = marker != symbols.end() && marker->first.starts_with("__hip_cuid_");
    const Tree tree = metadata(elf);
    for (const Node& kernel : tree.root()["amdhsa.kernels"].items()) {
        Shader& shader =
            module.shaders.emplace_back(Shader{.name = std::string(kernel[".name"].text()), .stage = Stage::compute});
        try {
            read_kernel(kernel, symbols, module, source.state, shader);
        } catch (const Error& error) {
            shader.refusal = error;
        }
    }
    if (module.shaders.empty()) fail("the code object has no kernel");
    return module;
}

Resources resources_of(const Kernel& kernel) {
    Resources resources;
    resources.add(Entry{.kind = Kind::scratch, .size = 2, .words{0, 1U << 31}});
    for (const auto& [offset, kind, image] : kernel.objects) {
        const Place place{resources.table_at({0, 4 * offset}), 0};
        resources.add(kind == Kind::sampler
                          ? Entry{.kind = kind, .place = place}
                          : Entry{.kind = kind, .place = place, .size = 8, .words = words_of_image(image, offset)});
    }
    return resources;
}

}  // namespace dragoman::gcn
