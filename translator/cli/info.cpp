
#include <nlohmann/json.hpp>

#include "base/base64.hpp"
#include "direct3d.hpp"
#include "load.hpp"
#include "state/pipeline.hpp"

namespace dragoman::cli {
namespace {

using Ordered = nlohmann::ordered_json;

template <class Enum, size_t count>
std::string_view name_in(const std::array<std::string_view, count>& names, Enum value) {
    return names.at(static_cast<size_t>(value));
}

Ordered to_json(const std::vector<Reflection::Location>& locations) {
    Ordered list = Ordered::array();
    for (const Reflection::Location& at : locations)
        list.push_back({{"location", at.location},
                        {"component", at.component},
                        {"components", at.components},
                        {"type", name_in(number_names, at.number)},
                        {"patch", at.patch}});
    return list;
}

void add_members(Ordered& object, const GuestResource::BankWord& word) {
    object["bank"] = word.bank;
    if (word.offset != GuestResource::absent) object["offset"] = word.offset;
    if (word.shift != 0) object["shift"] = word.shift;
    if (word.mask != ~0U) object["mask"] = word.mask;
}

// With the keys of an envelope's `resources`.
Ordered to_json(const GuestResource& guest, uint32_t count) {
    const std::string_view kind = name_in(GuestResource::kind_names, guest.kind);
    if (guest.is_in_registers())
        return {{"class", kind}, {"space", guest.space}, {"register", guest.first_register}, {"count", count}};
    Ordered object{{"kind", kind}};
    if (guest.word.bank != GuestResource::absent) add_members(object, guest.word);
    if (guest.sampler.bank != GuestResource::absent) add_members(object["sampler"], guest.sampler);
    if (!guest.at.empty()) object["at"] = guest.at;
    if (!guest.words.empty()) object["words"] = guest.words;
    if (guest.stride != 0) object.update({{"count", count}, {"stride", guest.stride}});
    return object;
}

bool is_image(DescriptorType type) { return type > DescriptorType::sampler && type < DescriptorType::uniform_buffer; }

Ordered to_json(const RunTimeValue& value) {
    Ordered object{
        {"kind", name_in(RunTimeValue::kind_names, value.kind)}, {"offset", value.offset}, {"index", value.index}};
    if (value.guest.kind != GuestResource::Kind::none) object["guest"] = to_json(value.guest, value.count);
    return object;
}

Ordered to_json(const FetchedAttribute& attribute) {
    const auto& [location, guest, offset, format, per_instance] = attribute;
    return {{"location", location},
            {"guest", to_json(guest, 1)},
            {"offset", offset},
            {"format", format},
            {"per_instance", per_instance}};
}

Ordered to_json(const Reflection::Descriptor& descriptor) {
    Ordered object{{"set", descriptor.set},
                   {"binding", descriptor.binding},
                   {"type", name_in(descriptor_names, descriptor.type)},
                   {"count", descriptor.count},
                   {"written", descriptor.written}};
    object["read"] = descriptor.read;
    if (is_image(descriptor.type))
        object.update({{"view", name_in(view_names, descriptor.view)},
                       {"number", name_in(number_names, descriptor.number)},
                       {"multisampled", descriptor.multisampled}});
    if (descriptor.compared) object["compared"] = true;
    if (descriptor.bytes != 0) object["bytes"] = descriptor.bytes;
    if (descriptor.guest.kind != GuestResource::Kind::none)
        object["guest"] = to_json(descriptor.guest, descriptor.count);
    return object;
}

Ordered to_json(const DynamicShared& part) {
    Ordered object{{"constant", part.constant}, {"default_bytes", part.default_bytes}};
    if (part.argument != GuestResource::absent) object["argument"] = part.argument;
    return object;
}

Ordered to_json(const ModuleVariable& variable) {
    const auto& [name, offset, size, is_constant, is_built_in, data] = variable;
    Ordered object{
        {"name", name}, {"offset", offset}, {"size", size}, {"constant", is_constant}, {"built_in", is_built_in}};
    if (!data.empty()) object["data"] = to_base64(data);
    return object;
}

template <class T>
Ordered list_of(const std::vector<T>& items) {
    Ordered list = Ordered::array();
    for (const T& item : items) list.push_back(to_json(item));
    return list;
}

Ordered to_json(const Reflection& entry) {
    Ordered object{{"name", entry.name},
                   {"stage", name_in(stage_names, entry.stage)},
                   {"descriptors", list_of(entry.descriptors)},
                   {"push_constants", {{"offset", entry.push_constant_offset}, {"size", entry.push_constant_size}}},
                   {"inputs", to_json(entry.inputs)},
                   {"outputs", to_json(entry.outputs)},
                   {"builtin_inputs", entry.builtin_inputs},
                   {"builtin_outputs", entry.builtin_outputs},
                   {"clip_distances", entry.clip_distances},
                   {"cull_distances", entry.cull_distances},
                   {"attributes", list_of(entry.attributes)},
                   {"values", list_of(entry.values)},
                   {"shared_bytes", entry.shared_bytes},
                   {"dynamic_shared", list_of(entry.dynamic_shared)},
                   {"workgroup_size", entry.workgroup_size},
                   {"waves",
                    {{"form", name_in(Waves::form_names, entry.waves.form)},
                     {"lanes", entry.waves.lanes},
                     {"subgroup_size", entry.waves.subgroup_size},
                     {"full_subgroups", entry.waves.full_subgroups}}},
                   {"features", names_of(entry.features)}};
    if (entry.off_distances.bits != 0) object["off_distances"] = Ordered::parse(dragoman::to_json(entry.off_distances));
    object.update(describe_direct3d(entry.direct3d));
    return object;
}

void print(std::string_view direction, const std::vector<Reflection::Location>& locations) {
    for (const Reflection::Location& at : locations)
        fmt::print("  {:<16}location {}.{}: {}{}\n", direction, at.location,
                   std::string_view("xyzw").substr(at.component, at.components), name_in(number_names, at.number),
                   at.patch ? ", per patch" : "");
}

void print(const Reflection::Descriptor& one) {
    std::string text(name_in(descriptor_names, one.type));
    if (one.count != 1) text += one.count == 0 ? "[]" : fmt::format("[{}]", one.count);
    if (is_image(one.type))
        text += fmt::format(", {} of {}", name_in(view_names, one.view), name_in(number_names, one.number));
    if (one.compared) text += ", compared";
    if (one.written) text += ", written";
    if (one.bytes != 0) text += fmt::format(", {} bytes", one.bytes);
    fmt::print("  descriptor      set {}, binding {}: {}\n", one.set, one.binding, text);
    if (one.guest.kind != GuestResource::Kind::none)
        fmt::print("    the guest's   {}\n", to_json(one.guest, one.count).dump());
}

void print(const RootLayout& layout) {
    const Ordered described = describe_direct3d({.root_layouts{layout}}).front();
    if (layout.is_local)
        fmt::print("  local signature {} bytes in the shader record\n", layout.size);
    else
        fmt::print("  root signature  {} bytes at {}\n", layout.size, described["root_data"].dump());
    for (const auto& [key, label] :
         {std::pair{"parameters", "parameter"}, {"static_samplers", "sampler"}, {"bindings", "binding"}})
        for (const Ordered& one : described.value(key, Ordered::array()))
            fmt::print("    {:<14}{}\n", label, one.dump());
}

void print(const Reflection& entry) {
    fmt::print("{} shader \"{}\"\n", name_in(stage_names, entry.stage), printable(entry.name));
    if (const auto& [x, y, z] = entry.workgroup_size; x != 0)
        fmt::print("  workgroup size  {} x {} x {}\n", x, y, z);
    else if (entry.stage == Stage::compute)
        fmt::print("  workgroup size  specialization constants 0, 1 and 2\n");
    if (entry.waves.form != Waves::Form::none) fmt::print("  waves           {}\n", entry.waves.describe());
    if (entry.shared_bytes != 0) fmt::print("  shared memory   {} bytes\n", entry.shared_bytes);
    for (const auto [constant, bytes, argument] : entry.dynamic_shared)
        fmt::print("  shared memory   specialization constant {}, by default {} bytes{}\n", constant, bytes,
                   argument == GuestResource::absent ? "" : fmt::format(", for the argument at {}", argument));
    for (const Reflection::Descriptor& descriptor : entry.descriptors) print(descriptor);
    for (const RunTimeValue& value : entry.values) fmt::print("  value           {}\n", to_json(value).dump());
    if (entry.push_constant_size != 0)
        fmt::print("  push constants  {} bytes at {}\n", entry.push_constant_size, entry.push_constant_offset);
    print("input", entry.inputs);
    print("output", entry.outputs);
    for (const Semantic& one : entry.direct3d.semantics)
        fmt::print("  semantic        {}: {} at location {}\n", printable(one.name), one.output ? "output" : "input",
                   one.location);
    for (const RootLayout& layout : entry.direct3d.root_layouts) print(layout);
    for (const std::string& name : entry.builtin_inputs) fmt::print("  input           {}\n", name);
    for (const std::string& name : entry.builtin_outputs) fmt::print("  output          {}\n", name);
    for (const std::string_view feature : names_of(entry.features)) fmt::print("  feature         {}\n", feature);
}

void print(const ModuleMemory& memory) {
    if (!memory.variables.empty()) fmt::print("variables, with a buffer of {} bytes\n", memory.bytes);
    for (const ModuleVariable& one : memory.variables)
        fmt::print("  \"{}\": {} bytes at {}{}{}\n", printable(one.name), one.size, one.offset,
                   one.is_constant ? " in bank 3" : "", one.is_built_in ? ", built in" : "");
}

void print_reflection(const Input& input, bool as_json) {
    const Translation translation = translate_input(input);
    const size_t size = bytes_of(translation.spirv).size();
    if (as_json) {
        Ordered all{{"hash", input.name().text()}, {"spirv_size", size}, {"entry_points", Ordered::array()}};
        for (const Reflection& entry : translation.entry_points) all["entry_points"].push_back(to_json(entry));
        for (const auto& [name, error] : translation.refused)
            all["refused"].push_back({{"name", name}, {"error", error}});
        if (const auto& [variables, bytes] = translation.memory; !variables.empty())
            all.update({{"variable_bytes", bytes}, {"variables", list_of(variables)}});
        fmt::print("{}\n", all.dump(2, ' ', true, Ordered::error_handler_t::replace));
    } else {
        fmt::print("shader {}: {} bytes of SPIR-V\n", input.name().text(), size);
        for (const Reflection& entry : translation.entry_points) print(entry);
        print(translation.memory);
        for (const auto& [name, error] : translation.refused)
            fmt::print("refused \"{}\"\n  {}\n", printable(name), error);
    }
}

}  // namespace

void info(const Arguments& arguments) {
    with_input(arguments, [&](const Input& input) { print_reflection(input, arguments.json); });
}

}  // namespace dragoman::cli
