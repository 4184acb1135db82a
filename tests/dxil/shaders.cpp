#include "shaders.hpp"

#include <sstream>

namespace dragoman::test {
namespace {

std::string tags(uint32_t shape, uint32_t tag) {
    return shape == raw_buffer
               ? "null"
               : fmt::format("{{ {} {} }}", shape == structured_buffer ? 1 : 0, shape == acceleration ? 4 : tag);
}

// `put 4 %x f32` becomes a store; the type is i32 unless it is given.
std::string expand(std::string line, unsigned number) {
    for (size_t at; (at = line.find(" Handle ")) != std::string::npos;) line.replace(at + 1, 6, "{ *i8 }");
    for (size_t at; (at = line.find("Four<")) != std::string::npos;)
        line.replace(at, 9, fmt::format("{{ {0} {0} {0} {0} i32 }}", line.substr(at + 5, 3)));
    std::istringstream words(line);
    std::string first, offset, value, type = "i32";
    words >> first >> offset >> value >> type;
    if (first != "put") return line;
    return fmt::format(
        "%at{0} i32 add %base {1}\nRawBufferStore %out %at{0} i32:undef {2} {3}:undef {3}:undef {3}:undef i8:1 4",
        number, offset, value, type);
}

}  // namespace

std::string srv(uint32_t id, uint32_t shape, uint32_t tag, const std::string& symbol) {
    return fmt::format(R"({{ {0} {1} "" 0 {0} 1 {2} 0 {3} }})", id, symbol, shape, tags(shape, tag));
}

std::string uav(uint32_t id, uint32_t shape, uint32_t tag, const std::string& symbol, uint32_t count, bool ordered) {
    return fmt::format(R"({{ {0} {1} "" 0 {0} {2} {3} i1:0 i1:0 i1:{4:d} {5} }})", id, symbol, count, shape, ordered,
                       tags(shape, tag));
}

std::string cbuffer(uint32_t id, uint32_t size) {
    return fmt::format(R"({{ {0} null "" 0 {0} 1 {1} null }})", id, size);
}

std::string sampler(uint32_t id) { return fmt::format(R"({{ {0} null "" 0 {0} 1 0 null }})", id); }

std::string resources(const std::string& srvs, const std::string& uavs, const std::string& cbuffers,
                      const std::string& samplers) {
    return fmt::format("meta dx.resources {{ {{ {} }} {{ {} }} {{ {} }} {{ {} }} }}\n", srvs, uavs, cbuffers, samplers);
}

std::string signature(const std::vector<Element>& elements) {
    std::string text = "{ ";
    for (size_t id = 0; id < elements.size(); ++id) {
        const Element& element = elements[id];
        text += fmt::format(R"({{ {} "{}" i8:{} i8:{} {{ {} }} i8:{} {} i8:{} {} i8:{} null }} )", id, element.semantic,
                            element.type, element.system_value, element.index, element.interpolation, element.rows,
                            element.columns, element.row, element.column);
    }
    return text + "}";
}

Blob shader(ShaderKind kind, const std::string& text, uint32_t minor) {
    std::string expanded;
    std::istringstream lines(text);
    unsigned number = 0;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream statements(line);
        for (std::string statement; std::getline(statements, statement, ';');)
            expanded += expand(statement, ++number) + "\n";
    }
    return assemble(kind, minor, expanded);
}

Blob Compute::code() const {
    return shader(ShaderKind::compute,
                  before + "\nfunction @main void ( ) " + attribute + R"(
        entry:
        %in Handle CreateHandle i8:0 0 0 i1:0; %out Handle CreateHandle i8:1 0 0 i1:0
        %i i32 FlattenedThreadIdInGroup; %base i32 shl %i 4
        %words Four<i32> RawBufferLoad %in %base i32:undef i8:15 4
        %a i32 extractvalue %words 0; %b i32 extractvalue %words 1
        %c i32 extractvalue %words 2; %d i32 extractvalue %words 3
        )" + body + "\nret\n" +
                      all_resources +
                      fmt::format(R"(meta dx.entryPoints {{ @main "main" null null {{ 0 i64:{} 4 {{ {} }} {} }} }})",
                                  native_16_bits << 23, threads, properties));
}

Words Compute::run(Words inputs, Job& job) const {
    const size_t count = inputs.size();
    inputs.resize(4 * 64);
    job.shader(Stage::compute, code());
    job.storage(0, 128, blob(inputs));
    const Buffer out = job.storage(0, 256, Blob(4 * inputs.size()));
    job.dispatch();
    Words results = out.read<uint32_t>();
    results.resize(count);
    return results;
}

Blob pixel_shader(const std::string& body, const std::string& all_resources, const std::string& attribute) {
    return shader(
        ShaderKind::pixel, "function @main void ( ) " + attribute + R"(
        entry:
        %out Handle CreateHandle i8:1 0 0 i1:0
        %fx f32 LoadInput 0 0 i8:0 i32:undef; %fy f32 LoadInput 0 0 i8:1 i32:undef
        %x i32 fptoui %fx; %y i32 fptoui %fy
        )" + body + "\nret\n" + all_resources +
                               fmt::format(R"(meta dx.entryPoints {{ @main "main" {{ {} {} null }} null null }})",
                                           signature({{"SV_Position", 3}}), signature({{"SV_Target", 16}})));
}

}  // namespace dragoman::test
