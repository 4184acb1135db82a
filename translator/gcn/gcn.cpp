#include "gcn/gcn.hpp"

#include "gcn/decoder/isa.hpp"
#include "gcn/lift/entry_point.hpp"
#include "gcn/lift/rectangles.hpp"
#include "state/draw_options.hpp"

namespace dragoman::gcn {
namespace {

void read_state(GuestState& state, Shader& shader, Module& module) {
    if (state.asks_by_use()) module.reserved_end = size32(module.image) + most_trailing_bytes;
    shader.registers.read(state, shader.stage);
    module.resources.read(state.get("resources"), module);
    module.run_time = read_run_time(state);
    module.table_length = read_table_length(state);
    module.fetches_attributes = state.stated("fetch_attributes").flag();
    if (const Node place = state.get("user_data")) {
        place.allow({"push", "set", "binding", "offset"});
        shader.user_data = read_block_place(place);
    }
}

// What the stages around this one bring.
void read_neighbours(GuestState& state, Shader& shader, Module& module) {
    if (shader.registers.hardware_stage == HardwareStage::ls || shader.stage == Stage::tess_control ||
        shader.stage == Stage::tess_eval)
        shader.patch_layout = read_patch_layout(state.get("patch_layout"));
    if (const Node size = state.stated("point_size")) shader.point_size = size.f32();
    if (shader.stage != Stage::geometry) return;
    if (const Node primitive = state.stated("primitive"))
        shader.primitive = static_cast<Primitive>(primitive.choice(primitive_names));
    const std::vector<Node> words = state.get("copy_shader").items();
    if (words.empty()) fail("a geometry shader needs the state's \"copy_shader\"");
    shader.copy_entry = append_code(words, module);
    shader.copy_end = size32(module.image);
}

Module open(const Source& source) {
    if (source.format == Format::hsa) return open_hsa(source);
    for (const char* key : {"host_variables", "images", "local_size"})
        if (source.state.stated(key)) fail("the state's \"{}\" is only for a code object", key);
    Module module;
    Shader& shader = module.shaders.emplace_back();
    const Bytes code =
        source.format == Format::orbis ? open_orbis(source.code, source.stage, shader, module) : source.code;
    if (source.format != Format::orbis) {
        if (!source.stage && !source.is_for_listing) fail("the state lacks \"stage\", which bare code needs");
        shader.stage = source.stage.value_or(Stage::compute);
    }
    if (source.stage && source.stage != shader.stage)
        fail("the state says that this is a {} shader, but its container says {}",
             stage_names[static_cast<size_t>(*source.stage)], stage_names[static_cast<size_t>(shader.stage)]);
    if (shader.stage > Stage::compute)
        fail("the hardware has no {} stage", stage_names[static_cast<size_t>(shader.stage)]);
    if (code.size() > most_image_bytes) fail("the code is larger than the limit of {} bytes", most_image_bytes);
    module.image.assign(code.begin(), code.end());
    if (module.code.empty()) module.code.push_back({0, size32(code)});
    module.data.push_back({0, size32(code)});
    read_state(source.state, shader, module);
    if (!source.is_for_listing || source.state.stated("copy_shader")) read_neighbours(source.state, shader, module);
    return module;
}

// Whether there is no guest's code, and the state asks for the stage that draws a list of rectangles.
bool is_for_rectangles(const Source& source) {
    source.state.allow({"registers", "resources", "user_data", "fetch_attributes", "rectangles", "patch_layout",
                        "copy_shader", "primitive", "point_size", "host_variables", "images", "local_size"},
                       source.format != Format::hsa);
    return source.code.empty() && source.stage == Stage::geometry;
}

}  // namespace

std::vector<Listing> disassemble(const Source& source) {
    if (is_for_rectangles(source)) return {{"main", {}}};
    const Module module = open(source);
    Listing listing{"main", {}};
    for (const auto& [first, end] : module.code)
        for (uint32_t offset = first; end - offset >= 4;) {
            const auto in = decode(Bytes(module.image).first(end), offset);
            if (source.lists(offset))
                listing.lines.push_back(
                    {offset,
                     in ? to_text(*in) : fmt::format(".long {:#010x}", read<uint32_t>(module.image, offset, "code"))});
            offset += in ? in->size : 4;
        }
    // Kernels share their functions, so each is listed with all the code.
    std::vector<Listing> listings;
    if (module.shaders.size() * listing.lines.size() > most_image_bytes) fail("the listing would be too long");
    for (const Shader& shader : module.shaders) listings.push_back({shader.name, listing.lines});
    return listings;
}

void lift(const Source& source, const ir::EntryPointSink& sink) {
    if (is_for_rectangles(source)) {
        Rectangles rectangles(source.state.get("rectangles"));
        return sink("main", rectangles);
    }
    Module module = open(source);
    // The survey starts in the middle of a kernel, so it needs a module of its own.
    if (module.variables)
        module.variables->survey = [&] {
            Module other = open(source);
            other.variables = module.variables;
            return std::ranges::all_of(other.shaders, [&](const Shader& shader) {
                EntryPoint entry_point(other, shader, source);
                return sink.survey(entry_point);
            });
        };
    for (const Shader& shader : module.shaders) {
        EntryPoint entry_point(module, shader, source);
        sink(shader.name, entry_point);
    }
    if (module.variables) sink.memory = module.variables->describe();
}

}  // namespace dragoman::gcn
