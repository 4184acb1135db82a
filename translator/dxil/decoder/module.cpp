// Reads all of a module but its functions' bodies.
#include <algorithm>

#include "dxil/decoder/reader.hpp"

namespace dragoman::dxil {
namespace {

enum : uint32_t { module_version = 1, module_global = 7, module_function = 8, module_alias = 9 };
enum : uint32_t {
    type_count = 1,
    type_void = 2,
    type_float = 3,
    type_double = 4,
    type_integer = 7,
    type_pointer = 8,
    type_half = 10,
    type_array = 11,
    type_vector = 12,
    type_anonymous_structure = 18,
    type_name = 19,
    type_named_structure = 20,
    type_function = 21
};
enum : uint32_t {
    constant_type = 1,
    constant_null = 2,
    constant_undefined = 3,
    constant_integer = 4,
    constant_float = 6,
    constant_aggregate = 7,
    constant_cast = 11,
    constant_element_pointer = 12,
    constant_inbounds_element_pointer = 20,
    constant_data = 22
};
enum : uint32_t {
    metadata_text = 1,
    metadata_value = 2,
    metadata_node = 3,
    metadata_name = 4,
    metadata_distinct_node = 5,
    metadata_kind = 6,
    metadata_named_node = 10
};
enum : uint32_t { attribute_plain = 0, attribute_number = 1, attribute_key_and_value = 4 };
constexpr uint32_t symbol_of_value = 1;
constexpr size_t most_attribute_groups = 256;  // of those that say something to us

bool spells(std::span<const uint64_t> letters, std::string_view word) {
    return std::ranges::equal(letters, word, {}, {}, [](char letter) { return static_cast<uint64_t>(letter); });
}

}  // namespace

Module read_module(Bytes bitcode) { return Reader(bitcode).read(); }

uint32_t Module::member_type(uint32_t aggregate, uint64_t index) const {
    const Type& type = types[aggregate];
    if (type.kind == Type::Kind::array || type.kind == Type::Kind::vector) return type.element;
    if (type.kind != Type::Kind::structure || index >= type.members.count) corrupt("a type has no such member");
    return list(type.members)[index];
}

Module Reader::read() {
    // Guesses from the size, so that few arrays grow.
    const size_t bytes = std::min<size_t>(stream_.whole().end / 8, 1 << 20);
    module_.types.reserve(96);
    module_.functions.reserve(32);
    module_.metadata.reserve(128);
    module_.letters.reserve(1024);
    module_.blocks.reserve(bytes / 64);
    module_.values.reserve(bytes / 5);
    module_.instructions.reserve(bytes / 5);
    module_.lists.reserve(bytes);

    Cursor top(stream_, stream_.whole());
    do {
        if (top.next() != Cursor::Item::block) corrupt("it has no module");
    } while (top.block.id != module_block);
    read_module_block(top.block);
    return std::move(module_);
}

void Reader::read_module_block(const Block& block) {
    PodVector<Block> bodies;
    Cursor cursor(stream_, block);
    for (Cursor::Item item; (item = cursor.next()) != Cursor::Item::end;) {
        if (item == Cursor::Item::record) {
            const Record& record = cursor.record;
            if (record.code == module_version && record[0] != 1) corrupt("its version is not that of LLVM 3.7");
            if (record.code == module_global) read_global(record);
            if (record.code == module_function) read_prototype(record);
            if (record.code == module_alias) module_.values.push_back({.type = type(record[0])});
            continue;
        }
        switch (cursor.block.id) {
            case block_info_block: stream_.read_block_info(cursor.block); break;
            case attribute_groups_block: read_attribute_groups(cursor.block); break;
            case attributes_block: read_attributes(cursor.block); break;
            case types_block: read_types(cursor.block); break;
            case constants_block: read_constants(cursor.block); break;
            case metadata_block: read_metadata(cursor.block); break;
            case symbols_block: read_symbols(cursor.block); break;
            case function_block: bodies.push_back(cursor.block); break;
            default: break;
        }
    }
    check_values();
    for (const Metadata& node : module_.metadata)
        if (node.kind == Metadata::Kind::node)
            for (const uint32_t entry : module_.list(node.run))
                if (entry != none && entry >= module_.metadata.size()) corrupt("there is no such metadata");

    module_values_ = size32(module_.values);
    auto* body = bodies.begin();
    for (Function& function : module_.functions) {
        if (function.kind != Function::Kind::defined) continue;
        if (body == bodies.end()) corrupt("a function lacks its body");
        read_function(function, *body++);
    }
}

void Reader::read_global(const Record& record) {
    Global global{.type = type(record[0]), .space = saturate(record[1] >> 2), .constant = (record[1] & 1) != 0};
    if (const bool names_contents = record[1] & 2; !names_contents) {
        const Type& pointer = module_.types[global.type];
        global.space = pointer.length;
        global.type = type(pointer.element);
    }
    if (record[2] != 0) global.initializer = value(saturate(record[2] - 1));
    module_.values.push_back({Value::Kind::global, type(pointer_), size32(module_.globals)});
    module_.globals.push_back(global);
}

void Reader::read_prototype(const Record& record) {
    Function function{.type = type(record[0]), .kind = record[2] ? Function::Kind::external : Function::Kind::defined};
    if (module_.types[function.type].kind == Type::Kind::pointer)
        function.type = type(module_.types[function.type].element);
    if (module_.types[function.type].kind != Type::Kind::function) corrupt("a function's type is not a function's");
    if (record[4] > attributes_.size()) corrupt("there are no such attributes");
    if (record[4] != 0) {
        function.denormals = attributes_[record[4] - 1].denormals;
        function.waves_include_helpers = attributes_[record[4] - 1].waves_include_helpers;
    }
    module_.values.push_back({Value::Kind::function, pointer_, size32(module_.functions)});
    module_.functions.push_back(function);
}

void Reader::read_attribute_groups(const Block& block) {
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        const Record& record = cursor.record;
        Attributes group{.group = record[0]};
        uint32_t at = 2;
        const auto word = [&] {
            const uint32_t first = at;
            while (record[at] != 0) ++at;
            return record.from(first).first(at++ - first);
        };
        while (at < record.size) {
            const uint64_t kind = record[at++];
            if (kind == attribute_plain || kind == attribute_number) {
                at += kind == attribute_number ? 2 : 1;
                continue;
            }
            const auto key = word();
            const auto setting = kind == attribute_key_and_value ? word() : key.first(0);
            if (spells(key, "waveops-include-helper-lanes")) group.waves_include_helpers = true;
            if (!spells(key, "fp32-denorm-mode")) continue;
            if (spells(setting, "preserve")) group.denormals = Function::Denormals::preserve;
            if (spells(setting, "ftz")) group.denormals = Function::Denormals::flush;
        }
        if (group.waves_include_helpers || group.denormals != Function::Denormals::any) groups_.push_back(group);
        if (groups_.size() > most_attribute_groups) corrupt("there are too many groups of attributes");
    }
}

void Reader::read_attributes(const Block& block) {
    attributes_.reserve(8);
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        Attributes& all = attributes_.emplace_back();
        for (const Attributes& group : groups_) {
            if (std::ranges::count(cursor.record.from(0), group.group) == 0) continue;
            all.denormals = std::max(all.denormals, group.denormals);
            all.waves_include_helpers |= group.waves_include_helpers;
        }
    }
}

uint32_t Reader::add_type(Type added) {
    const auto hold = [&](const Type& part, uint64_t count) {
        added.leaves = saturate(added.leaves + count * part.leaves);
        added.words = saturate(added.words + count * part.words);
        added.widths |= part.widths;
        added.alignment = std::max(added.alignment, part.alignment);
        added.bytes = saturate(part.place_after(added.bytes) + count * part.bytes);
    };
    switch (added.kind) {
        case Type::Kind::integer:
        case Type::Kind::floating:
        case Type::Kind::pointer: {
            const uint8_t size = added.bits == 64 ? 8 : added.bits == 16 ? 2 : 4;
            hold({.leaves = 1,
                  .words = added.bits == 64 ? 2U : 1U,
                  .widths = added.bits,
                  .alignment = size,
                  .bytes = size},
                 1);
            break;
        }
        case Type::Kind::array:
        case Type::Kind::vector: hold(module_.types[added.element], added.length); break;
        case Type::Kind::structure:
            for (const uint32_t member : module_.list(added.members)) hold(module_.types[member], 1);
            added.bytes = saturate(added.place_after(added.bytes));
            break;
        default: break;
    }
    module_.types.push_back(added);
    return size32(module_.types) - 1;
}

// A type is made of earlier types only, so none contains itself. A pointer's target is checked where it is used.
void Reader::read_types(const Block& block) {
    if (!module_.types.empty()) corrupt("it has two tables of types");
    using Kind = Type::Kind;
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        const Record& record = cursor.record;
        const auto members = [&](uint32_t first) {
            const Run run{size32(module_.lists), size32(record.from(first))};
            for (const uint64_t member : record.from(first)) module_.lists.push_back(type(member));
            return run;
        };
        switch (record.code) {
            case type_count: break;
            case type_name:
                if (spells(record.from(0), "struct.NvShaderExtnStruct")) module_.vendor = "NVIDIA";
                if (spells(record.from(0), "struct.IntelExtensionStruct")) module_.vendor = "Intel";
                break;
            case type_void: add_type({Kind::nothing}); break;
            case type_half: add_type({Kind::floating, 16}); break;
            case type_float: add_type({Kind::floating, 32}); break;
            case type_double: add_type({Kind::floating, 64}); break;
            case type_integer:
                add_type(record[0] - 1 < 64 ? Type{Kind::integer, static_cast<uint8_t>(record[0])} : Type{});
                break;
            case type_pointer:
                add_type({Kind::pointer, 0, saturate(record[0]), record.size > 1 ? saturate(record[1]) : 0});
                break;
            case type_array: add_type({Kind::array, 0, type(record[1]), saturate(record[0])}); break;
            case type_vector: add_type({Kind::vector, 0, type(record[1]), saturate(record[0])}); break;
            case type_anonymous_structure:
            case type_named_structure: add_type({.kind = Kind::structure, .members = members(1)}); break;
            case type_function:
                add_type({.kind = Kind::function, .element = type(record[1]), .members = members(2)});
                break;
            default: add_type({}); break;
        }
    }
    boolean_ = add_type({Kind::integer, 1});
    pointer_ = add_type({Kind::pointer});
    for (const bool wide : {false, true}) {
        module_.lists.push_back(add_type({Kind::integer, static_cast<uint8_t>(wide ? 64 : 32)}));
        module_.lists.push_back(boolean_);
        exchange_pairs_[wide] = add_type({.kind = Kind::structure, .members = {size32(module_.lists) - 2, 2}});
    }
}

void Reader::read_constants(const Block& block) {
    uint32_t current = none;
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        if (cursor.record.code == constant_type)
            current = type(cursor.record[0]);
        else
            module_.values.push_back(read_constant(cursor.record, type(current)));
    }
}

[[gnu::always_inline]] inline Value Reader::read_constant(const Record& record, uint32_t of) {
    using Kind = Value::Kind;
    const uint8_t bits = module_.types[of].bits;
    const uint32_t first = size32(module_.lists);
    const auto expression = [&](Code code, uint64_t detail) -> Value {
        module_.expressions.push_back({.code = code,
                                       .detail = static_cast<uint8_t>(detail),
                                       .result = size32(module_.values),
                                       .operands = {first, size32(module_.lists) - first}});
        return {Kind::expression, of, size32(module_.expressions) - 1};
    };
    switch (record.code) {
        case constant_null: return {bits ? Kind::number : Kind::zero, of};
        case constant_undefined: return {Kind::undefined, of};
        case constant_integer:
        case constant_float:
            if (!bits) return {Kind::other, of};
            return {Kind::number, of, 0,
                    (record.code == constant_integer ? unfold_sign(record[0]) : record[0]) & low_mask(bits)};
        case constant_aggregate:
            for (const uint64_t member : record.from(0)) module_.lists.push_back(value(saturate(member)));
            return {Kind::aggregate, of, first, record.size};
        case constant_data:
            module_.data.append(record.from(0));
            return {Kind::data, of, size32(module_.data) - record.size, record.size};
        case constant_cast:
            if (record[0] > static_cast<uint8_t>(Cast::addrspacecast)) corrupt("there is no such cast");
            module_.lists.push_back(value(saturate(record[2])));
            return expression(Code::cast, record[0]);
        case constant_element_pointer:
        case constant_inbounds_element_pointer:
            if (record.size < 2) corrupt("a record is too short");
            module_.lists.push_back(type(record.size % 2 ? record[0] : module_.types[type(record[0])].element));
            for (uint32_t at = record.size % 2 + 1; at < record.size; at += 2)
                module_.lists.push_back(value(saturate(record[at])));
            return expression(Code::element_pointer, 0);
        default: return {Kind::other, of};
    }
}

Run Reader::add_text(std::span<const uint64_t> letters) {
    const Run run{size32(module_.letters), size32(letters)};
    char* out = module_.letters.extend(letters.size());
    for (const uint64_t letter : letters) *out++ = static_cast<char>(letter);
    return run;
}

void Reader::read_metadata(const Block& block) {
    using Kind = Metadata::Kind;
    Run* named = nullptr;
    const size_t before = module_.metadata.size();
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        const Record& record = cursor.record;
        const Run list{size32(module_.lists), record.size};
        switch (record.code) {
            case metadata_text: module_.metadata.push_back({Kind::text, add_text(record.from(0))}); break;
            case metadata_value: module_.metadata.push_back({Kind::value, {value(saturate(record[1]))}}); break;
            case metadata_node:
            case metadata_distinct_node:
                for (const uint64_t entry : record.from(0)) module_.lists.push_back(saturate(entry) - 1);
                module_.metadata.push_back({Kind::node, list});
                break;
            case metadata_name:
                named = spells(record.from(0), "dx.entryPoints") ? &module_.entry_points
                        : spells(record.from(0), "dx.resources") ? &module_.resources
                                                                 : nullptr;
                break;
            case metadata_named_node:
                if (!named) break;
                for (const uint64_t node : record.from(0)) {
                    if (node >= module_.metadata.size()) corrupt("there is no such metadata");
                    module_.lists.push_back(static_cast<uint32_t>(node));
                }
                *named = list;
                break;
            case metadata_kind:
                kinds_ = block;
                if (module_.metadata.size() == before && module_.entry_points.count > 0) return;
                break;
            default: module_.metadata.push_back({}); break;  // debug information
        }
    }
}

void Reader::read_kinds(const Block& block) {
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        const Record& record = cursor.record;
        if (record.code != metadata_kind) continue;
        if (spells(record.from(1), "dx.precise")) precise_kind_ = record[0];
        if (spells(record.from(1), "dx.controlflow.hints")) branch_hint_kind_ = record[0];
        if (spells(record.from(1), "llvm.loop")) loop_kind_ = record[0];
    }
}

void Reader::read_symbols(const Block& block) {
    for (Cursor cursor(stream_, block); cursor.next_record();) {
        const Record& record = cursor.record;
        if (record.code != symbol_of_value) continue;
        if (record[0] >= module_.values.size()) corrupt("a symbol names no value");
        const Value& named = module_.values[record[0]];
        const Run name = add_text(record.from(1));
        if (named.kind == Value::Kind::global) module_.globals[named.index].name = name;
        if (named.kind != Value::Kind::function) continue;
        Function& function = module_.functions[named.index];
        function.name = name;
        if (function.kind == Function::Kind::defined) continue;
        const std::string_view text = module_.text(name);
        if (text.starts_with("dx.op."))
            function.kind = Function::Kind::operation;
        else if (text.starts_with("llvm.lifetime.") || text.starts_with("llvm.dbg.") || text == "llvm.donothing")
            function.kind = Function::Kind::ignored;
    }
}

}  // namespace dragoman::dxil
