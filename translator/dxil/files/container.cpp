#include "dxil/files/container.hpp"

#include <optional>

#include "dxil/dxil.hpp"

namespace dragoman::dxil {
namespace {

constexpr uint32_t newest_minor = 9;
constexpr unsigned typed_loads_feature = 11;

void read_program(Bytes part, Container& container) {
    const auto version = read<uint32_t>(part, 0, "the program's header");
    container.kind = shader_kind(version >> 16);
    container.minor = field(version, 0, 4);
    if (field(version, 4, 4) != 6 || container.minor > newest_minor)
        fail("shader model {}.{} is not supported, only 6.0 to 6.{}", field(version, 4, 4), container.minor,
             newest_minor);
    if (as_text(slice(part, 8, 4, "the program's header")) != "DXIL") fail("the program's header lacks its magic");
    container.bitcode = slice(part, uint64_t{8} + read<uint32_t>(part, 16, "the program's header"),
                              read<uint32_t>(part, 20, "the program's header"), "the bitcode");
}

bool is_container(Bytes blob) { return as_text(blob).starts_with("DXBC"); }

template <class Visit>
void each_part(Bytes blob, const Visit& visit) {
    if (!is_container(blob)) fail("the code is not a DXBC container");
    blob = slice(blob, 0, read<uint32_t>(blob, 24, "the container's header"), "the container");
    const auto count = read<uint32_t>(blob, 28, "the container's header");
    const Bytes offsets = slice(blob, 32, uint64_t{4} * count, "the table of parts");
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t offset = read<uint32_t>(offsets, 4 * i, "the table of parts");
        const std::string_view name = as_text(slice(blob, offset, 4, "a part's name"));
        visit(name, slice(blob, offset + 8, read<uint32_t>(blob, offset + 4, "a part's size"), "a part"));
    }
}

}  // namespace

ShaderKind shader_kind(uint32_t number) {
    if (number > static_cast<uint32_t>(ShaderKind::node)) fail("unknown kind of shader {}", number);
    return static_cast<ShaderKind>(number);
}

Container read_container(Bytes blob) {
    Container container;
    std::optional<Bytes> program;
    bool has_older_code = false;
    each_part(blob, [&](std::string_view name, Bytes part) {
        if (name == "DXIL") program = part;
        if (name == "SFI0") container.loads_any_format = field(read<uint32_t>(part, 0, name), typed_loads_feature, 1);
        has_older_code |= name == "SHEX" || name == "SHDR";
    });
    if (!program && has_older_code)
        fail("this is Direct3D 11 bytecode (shader model 4 or 5), not DXIL: compile it with DXC for model 6");
    if (!program) fail("the container has no DXIL part");
    read_program(*program, container);
    return container;
}

Bytes find_root_signature(Bytes blob) {
    if (!is_container(blob)) return blob;
    std::optional<Bytes> found;
    each_part(blob, [&](std::string_view name, Bytes part) {
        if (name == "RTS0") found = part;
    });
    if (!found) fail("the container has no root signature");
    return *found;
}

}  // namespace dragoman::dxil
