// The envelope's keys.
#include <charconv>

#include "maxwell/files/shader.hpp"
#include "state/draw_options.hpp"

namespace dragoman::maxwell {
namespace {

void read_numbers(const Node& object, std::span<Number> numbers) {
    for (const Node& member : object.members()) {
        const std::string_view key = member.key();
        size_t location = numbers.size();
        if (std::from_chars(key.data(), key.data() + key.size(), location).ptr != key.data() + key.size() ||
            location >= numbers.size())
            fail("the key \"{}\" in the state's \"{}\" is no Location below {}", printable(key), object.path(),
                 numbers.size());
        numbers[location] = static_cast<Number>(member.choice(number_names));
    }
}

uint32_t attribute_at(const Node& address) {
    const uint32_t bytes = address.within(0, 4 * attribute::end - 4);
    if (bytes % 4 != 0) fail("the state's \"{}\" has the address {}, which is no multiple of 4", address.path(), bytes);
    return bytes / 4;
}

void read_compute(Shader& shader, GuestState& state) {
    auto& size = shader.modes.workgroup_size;
    if (const Node block = state.get("block"); block || shader.driver == Driver::none) {
        const std::vector<Node> sides = block.items();
        if (sides.size() != 3) fail("a compute shader's state needs \"block\", a list of three numbers");
        for (size_t i = 0; i < 3; ++i) size[i] = sides[i].within(1, 1024);
    }
    const bool is_given = shader.driver != Driver::cuda || size[0] != 0;
    if (is_given &&
        (size[0] - 1 >= 1024 || size[1] - 1 >= 1024 || size[2] - 1 >= 64 || size[0] * size[1] * size[2] > 1024))
        fail("a block of {} x {} x {} is more than the GPU has, or empty", size[0], size[1], size[2]);
    if (const Node given = state.get("shared_size")) {
        shader.shared_size = given.u32();
        shader.has_dynamic_shared = false;
    }
}

void read_fragment(Shader& shader, GuestState& state) {
    const bool goes_to_all = !shader.header.has_several_targets();
    uint32_t written = goes_to_all ? 0xff : 0;
    for (uint32_t target = 0; target < 8; ++target) written |= uint32_t{shader.header.writes_target(target)} << target;
    read_numbers(state.get("outputs", written), shader.outputs);
    if (const Node count = state.get("colour_targets", goes_to_all)) shader.colour_targets = count.within(1, 8);
    if (const Node saturate = state.get("saturate", written)) {
        saturate.allow({"targets", "signed"});
        shader.saturated_targets = saturate["targets"].within(0, 255);
        shader.signed_targets = saturate["signed"].u32(0);
    }
    const bool reads_colours = shader.header.bits(448, 16) != 0;
    shader.has_flat_colours = state.get("flat_colours", reads_colours).flag();
    shader.is_two_sided = state.get("two_sided", reads_colours).flag();
    ir::Modes& modes = shader.modes;
    for (const auto& [key, flag] :
         {std::pair("early_fragment_tests", &modes.early_fragment_tests),
          std::pair("post_depth_coverage", &modes.post_depth_coverage), std::pair("per_sample", &modes.per_sample)})
        if (const Node given = state.get(key)) *flag = given.flag();
    if (const Node test = state.get("alpha_test")) {
        test.allow({"compare", "reference"});
        const uint32_t holds = test["compare"].choice(compare_names);
        shader.alpha_relation = holds == 5 || holds == 7 ? holds | ir::unordered : holds;
        shader.alpha_reference = shader.run_time.fixed_function ? 0 : test["reference"].f32();
    }
}

void read_tessellation(ir::Modes& modes, const Node& given) {
    if (!given && modes.domain != ir::Domain::none) return;
    if (!given) fail("a tess_eval shader's state needs \"tessellation\"");
    given.allow({"domain", "spacing", "output"});
    modes.domain = static_cast<ir::Domain>(1 + given["domain"].choice({"isolines", "triangles", "quads"}));
    modes.spacing =
        static_cast<ir::Spacing>(1 + given["spacing"].choice({"equal", "fractional_odd", "fractional_even"}));
    const uint32_t output = given["output"].choice({"points", "lines", "ccw", "cw"});
    modes.point_mode = output == 0;
    modes.winding = output == 3 ? ir::Winding::cw : ir::Winding::ccw;
}

void read_geometry(Shader& shader, GuestState& state) {
    ir::Modes& modes = shader.modes;
    if (const Node primitive = state.get("primitive"))
        modes.input_primitive = static_cast<ir::Primitive>(primitive.choice(primitive_names));
    if (!shader.header.is_passthrough()) return;
    using enum ir::Primitive;
    modes.output_primitive =
        std::array{points, lines, lines, triangles, triangles}[static_cast<size_t>(modes.input_primitive)];
    modes.output_vertices = ir::vertices_of(modes.output_primitive);
    std::vector<uint32_t>& forwarded = shader.passthrough.emplace();
    const Node given = state.get("passthrough");
    for (const Node& address : given.items()) forwarded.push_back(attribute_at(address));
    for (uint32_t word = 0; !given && word < attribute::end; ++word)
        if (attribute::is_position(word) || (attribute::has_location(word) && shader.reads(word)))
            forwarded.push_back(word);
}

// For the stages that can be the last before rasterization.
void read_vertex_results(Shader& shader, GuestState& state) {
    if (const Node range = state.get("depth_range"))
        shader.converts_depth = range.choice({"zero_to_one", "minus_one_to_one"}) == 1;
    const uint32_t distances = shader.header.output_bits(attribute::distance, 8);
    if (const Node enabled = state.get("clip_distances", distances)) shader.clip_distances = enabled.within(0, 255);
    shader.clamps_colours = state.get("clamps_colours", shader.header.output_bits(attribute::colour, 16)).flag();
    if (const Node size = state.get("point_size")) shader.point_size = size.f32();
    for (const Node& entry : state.get("transform_feedback").items()) {
        entry.allow({"address", "components", "buffer", "offset", "stride", "stream"});
        const uint32_t first = attribute_at(entry["address"]);
        const uint32_t count = entry["components"].within(1, attribute::end - first);
        const uint32_t offset = entry["offset"].within(0, 2048);
        const uint32_t stride = entry["stride"].within(offset + 4 * count, 4096);
        if ((offset | stride) % 4 != 0) fail("a transform feedback's offset and stride must be multiples of 4");
        shader.feedback.push_back({first,
                                   count,
                                   entry["stream"] ? entry["stream"].within(0, 3) : 0,
                                   {entry["buffer"].within(0, 3), offset, stride}});
    }
}

// The attributes that are not generic share the generic ones' Locations, from the top down, in the order of how often
// they are used. Location 24 is the last that the 116 components of some devices leave beside all built-ins.
void read_locations(Shader& shader, const Node& given) {
    uint32_t next = 24;
    for (uint32_t i = 0; i < 4; ++i) shader.locations[attribute::colour + 4 * i] = next--;
    shader.locations[attribute::fog] = next--;
    for (uint32_t i = 0; i < 10; ++i) shader.locations[attribute::texture_coordinate + 4 * i] = next--;
    // Half way between those of the vertices, which go up, and the patch's, which go down.
    shader.locations[attribute::patch_data] = 14;
    for (const Node& entry : given.items()) {
        entry.allow({"address", "location"});
        const uint32_t word = attribute_at(entry["address"]);
        if (!shader.locations.contains(word) && !(attribute::is_generic(word) && word % 4 == 0))
            fail("the state's \"locations\" has the address {}, where no attribute starts that can be moved",
                 entry["address"].u32());
        shader.locations[word] = entry["location"].within(0, 31);
    }
}

void read_off_distances(Shader& shader, const Node& given) {
    if (!given) return;
    given.allow({"bits", "first_location", "second_location"});
    shader.off_distances.bits = given["bits"].within(0, 255);
    for (uint32_t half = 0; half < 2; ++half) {
        const Node stated = given[half == 0 ? "first_location" : "second_location"];
        if (!stated) continue;
        const uint32_t location = shader.off_distances.locations[half] = stated.within(0, 31);
        // The stage before took it because it has no attribute there.
        for (uint32_t i = 0; i < 4; ++i) shader.unwritten.set(4 * location + i);
    }
}

void read_graphics(Shader& shader, GuestState& state) {
    read_locations(shader, state.get("locations"));
    uint32_t distances = shader.stage == Stage::fragment ? 0 : shader.header.output_bits(attribute::distance, 8);
    for (uint32_t i = 0; i < 8; ++i) distances |= uint32_t{shader.reads(attribute::distance + i)} << i;
    if (const Node culling = state.get("cull_distances", distances)) {
        shader.cull_distances = culling.within(0, 255);
    } else if (const Node first = state.get("cull_from", distances)) {
        shader.cull_distances = 0xffU << first.within(0, 8) & 0xff;
    }
    if (state.stated("y_direction")) y_direction_of(shader);
    uint32_t attributes = 0;  // a bit for each Location that a vertex shader reads
    for (uint32_t i = 0; i < 32 && shader.stage == Stage::vertex; ++i)
        attributes |= uint32_t{shader.header.input_bits(attribute::generic + 4 * i, 4) != 0} << i;
    for (const Node& component : state.get("unwritten", attributes).items())
        shader.unwritten.set(component.within(0, 127));
    if (shader.stage == Stage::fragment) {
        read_off_distances(shader, state.get("off_distances", distances));
        return read_fragment(shader, state);
    }
    if (shader.stage == Stage::vertex) read_numbers(state.get("inputs", attributes), shader.inputs);
    if (shader.stage == Stage::tess_eval) read_tessellation(shader.modes, state.get("tessellation"));
    if (shader.stage == Stage::geometry) read_geometry(shader, state);
    if (shader.stage != Stage::tess_control) read_vertex_results(shader, state);
}

void read_code_region(Shader& shader, GuestState& state) {
    if (const Node address = state.get("address")) {
        shader.address = address.u32() + (shader.stage == Stage::compute ? 0 : uint32_t{sizeof(Header)});
        for (Segment& prologue : shader.segments) prologue.address += shader.address;
    }
    for (const Node& library : state.get("libraries").items()) {
        library.allow({"address", "data"});
        const uint32_t address = library["address"].u32();
        if (address % 32 != 0) fail("a library must start at a multiple of 32, not at {}", address);
        add_segment(shader, library["data"].base64(), address);
    }
}

void read_state(Shader& shader, const Source& source) {
    GuestState& state = source.state;
    if (source.stage && *source.stage != shader.stage)
        fail("the state's \"stage\" is {}, but the file holds a {} shader",
             stage_names[static_cast<size_t>(*source.stage)], stage_names[static_cast<size_t>(shader.stage)]);
    shader.modes.wave_size = 32;
    shader.state = &state;
    shader.run_time = read_run_time(state);
    shader.table_length = read_table_length(state);
    if (const Node bank = state.get("texture_bank")) shader.texture_bank = bank.within(0, bank_count - 1);
    for (const Node& entry : state.get("constants").items()) shader.constants.push_back(read_constants(entry));
    read_code_region(shader, state);
    const Node stack = state.get("local_size");
    shader.local_size = stack.u32(shader.local_size);
    shader.has_stated_stack = static_cast<bool>(stack);
    if (shader.stage == Stage::compute) {
        read_compute(shader, state);
    } else {
        read_graphics(shader, state);
    }
    if (std::max({shader.shared_size, shader.local_size, shader.high_local_size}) > most_memory)
        shader.refusal = shader.refusal.value_or(Error(
            fmt::format("the shader asks for more than the limit of {} bytes of shared or local memory", most_memory)));
}

Shader read_bare(const Source& source) {
    if (source.stage ? *source.stage > Stage::compute : !has_program_header(source.code))
        fail(
            "code without a program header needs the \"stage\" compute. If it is a graphics program's, as yuzu's dumps "
            "are, it can only be disassembled");
    Shader shader{.stage = source.stage ? *source.stage : stage_in_header(source.code)};
    read_program(shader, source.code);
    if (const Node first = source.state.get("vertex_a")) {
        slice(source.code, first.u32(), sizeof(Header), "the VertexA program");
        add_prologue(shader, source.code.subspan(first.u32()), first.u32());
    }
    return shader;
}

}  // namespace

float y_direction_of(const Shader& shader) {
    const Node given = shader.state->get("y_direction");
    if (given && given.number() != 1 && given.number() != -1) fail("the state's \"y_direction\" must be 1 or -1");
    return given ? static_cast<float>(given.number()) : 1;
}

Constants read_constants(const Node& entry) {
    entry.allow({"bank", "offset", "data"});
    Constants constants{entry["bank"].within(0, bank_count - 1), entry["offset"].within(0, bank_size - 1),
                        entry["data"].base64()};
    if (constants.offset % 4 != 0) fail("constants must start at a multiple of 4, not at {}", constants.offset);
    return constants;
}

std::vector<Shader> read_shaders(const Source& source) {
    source.state.allow({"resources",
                        "heaps",
                        "texture_bank",
                        "constants",
                        "builtins",
                        "inputs",
                        "outputs",
                        "unwritten",
                        "locations",
                        "flat_colours",
                        "two_sided",
                        "primitive",
                        "tessellation",
                        "cull_from",
                        "cull_distances",
                        "clamps_colours",
                        "saturate",
                        "clip_distances",
                        "off_distances",
                        "colour_targets",
                        "block",
                        "shared_size",
                        "local_size",
                        "early_fragment_tests",
                        "vertex_a",
                        "address",
                        "libraries",
                        "passthrough",
                        "per_sample",
                        "post_depth_coverage",
                        "y_direction",
                        "depth_range",
                        "point_size",
                        "alpha_test",
                        "transform_feedback",
                        "host_variables",
                        "variation"},
                       true);
    std::vector<Shader> shaders;
    switch (source.format) {
        case Format::cubin: shaders = read_cubin(source.code, source.state.stated("host_variables")); break;
        case Format::nvn: shaders = read_nvn(source.code); break;
        case Format::bnsh: shaders = read_bnsh(source.code, source.state.get("variation").u32(0)); break;
        case Format::dksh: shaders.push_back(read_dksh(source.code)); break;
        default:
            if (source.is_for_listing && !has_program_header(source.code)) return {Shader{.code = source.code}};
            shaders.push_back(read_bare(source));
    }
    // Of a file with several stages, the state may choose one.
    if (source.stage && std::ranges::count(shaders, *source.stage, &Shader::stage) != 0)
        std::erase_if(shaders, [&](const Shader& shader) { return shader.stage != source.stage; });
    if (source.is_for_listing && shaders.size() == 1 && !source.state.stated("vertex_a") &&
        !source.state.stated("libraries"))
        return shaders;
    for (Shader& shader : shaders) read_state(shader, source);
    return shaders;
}

}  // namespace dragoman::maxwell
