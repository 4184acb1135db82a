#include "spirv/module.hpp"

#include <algorithm>

namespace dragoman::spirv {

using ir::Type;

Module::Module(const Host& target) : host(target) {
    capabilities_.reserve(8);
    capabilities_.push_back(spv::CapabilityShader);
    types_.reserve(22);
}

Id Module::declare_type(Type of, Number number) {
    const unsigned bits = ir::width(of);
    Id id = 0;
    if (bits <= 1 && number != Number::uint) {
        id = type(of, Number::uint);
    } else if (ir::components(of) > 1) {
        const Id scalar = type(ir::scalar_of(of), number);
        globals.put(spv::OpTypeVector, {id = fresh(), scalar, ir::components(of)});
    } else if (bits <= 1) {
        globals.put(bits == 0 ? spv::OpTypeVoid : spv::OpTypeBool, {id = fresh()});
    } else if (number == Number::floating) {
        if (bits != 32) need(bits == 16 ? spv::CapabilityFloat16 : spv::CapabilityFloat64);
        globals.put(spv::OpTypeFloat, {id = fresh(), bits});
    } else {
        if (bits != 32) need(bits == 16 ? spv::CapabilityInt16 : spv::CapabilityInt64);
        globals.put(spv::OpTypeInt, {id = fresh(), bits, number == Number::sint});
    }
    return plain_types_[static_cast<size_t>(number)][static_cast<size_t>(of)] = id;
}

std::pair<Id, bool> Module::cached(spv::Op op, Words operands, Word variant) {
    Cached entry{{op, variant}, 0};
    Word hash = op;
    size_t at = 2;
    for (const Word word : operands) hash = hash * 7 + (entry.key[at++] = word);
    uint32_t& newest = newest_types_[hash % newest_types_.size()];
    for (uint32_t link = newest; link != 0; link = types_[link - 1].older)
        if (const Cached& known = types_[link - 1]; known.key[3] == entry.key[3] && known.key == entry.key)
            return {known.id, false};
    entry.id = fresh();
    entry.older = std::exchange(newest, size32(types_) + 1);
    globals.put(op, {entry.id}, operands);
    types_.push_back(entry);
    return {entry.id, true};
}

Id Module::array(Id element, uint32_t length, uint32_t stride) {
    const auto [id, is_new] = length == 0 ? cached(spv::OpTypeRuntimeArray, {element}, stride)
                                          : cached(spv::OpTypeArray, {element, u32(length)}, stride);
    if (is_new && stride != 0) decorate(id, spv::DecorationArrayStride, {stride});
    return id;
}

Id Module::block(Id member, uint32_t offset, std::optional<spv::Decoration> of_member) {
    const auto [id, is_new] =
        cached(spv::OpTypeStruct, {member}, offset + 1 + (of_member ? Word{*of_member} << 24 : 0));
    if (!is_new) return id;
    decorate(id, spv::DecorationBlock);
    decorations.put(spv::OpMemberDecorate, {id, 0, spv::DecorationOffset, offset});
    if (of_member) decorations.put(spv::OpMemberDecorate, {id, 0, *of_member});
    return id;
}

Id Module::block_per_primitive(Id member, spv::BuiltIn which) {
    const auto [id, is_new] = cached(spv::OpTypeStruct, {member}, ~Word{which});
    if (!is_new) return id;
    decorate(id, spv::DecorationBlock);
    decorations.put(spv::OpMemberDecorate, {id, 0, spv::DecorationBuiltIn, which});
    decorations.put(spv::OpMemberDecorate, {id, 0, spv::DecorationPerPrimitiveEXT});
    return id;
}

Id Module::u32(uint32_t number) {
    auto& [known, id] = numbers_[number < 128 ? number : 128 + number % 61];
    if (!id || known != number) globals.put(spv::OpConstant, {uint_type(), id = fresh(), known = number});
    return id;
}

Id Module::constant(Type of, Number number, uint64_t bits) {
    const auto low = static_cast<Word>(bits);
    if (of == Type::b32 && number == Number::uint) return u32(low);
    const Id result_type = type(of, number);
    if (of == Type::b32 && number == Number::floating) {
        // The builder shares equal constants, but saturation asks for 0 and 1 as well, so those two are remembered.
        Id other = 0;
        Id& id = low == 0 ? float_zero_ : low == 0x3f800000 ? float_one_ : other;
        if (!id) globals.put(spv::OpConstant, {result_type, id = fresh(), low});
        return id;
    }
    if (ir::components(of) > 1) return global(spv::OpConstantNull, result_type, {});
    if (of == Type::b1) return global(bits ? spv::OpConstantTrue : spv::OpConstantFalse, result_type, {});
    if (of == Type::b64) return global(spv::OpConstant, result_type, {low, static_cast<Word>(bits >> 32)});
    return global(spv::OpConstant, result_type, {low});
}

Id Module::global(spv::Op op, Id result_type, std::span<const Word> operands) {
    const Id id = fresh();
    globals.put(op, {result_type, id}, operands);
    return id;
}

void Module::decorate(Id target, spv::Decoration decoration, Words operands) {
    decorations.put(spv::OpDecorate, {target, decoration}, operands);
}

Id Module::glsl() { return glsl_ ? glsl_ : glsl_ = fresh(); }

void Module::embed(const std::vector<Listing>& listings) {
    std::string text;
    uint32_t lines = 0;
    for (const Listing& listing : listings) {
        text += fmt::format("{}:\n", printable(listing.entry));
        source_lines_.push_back({listing.entry, lines + 2, {}});
        for (const Listing::Line& line : listing.lines) {
            text += fmt::format("{:04x}  {}\n", line.offset, printable(line.text));
            source_lines_.back().offsets.push_back(line.offset);
        }
        lines += size32(listing.lines) + 1;
    }
    constexpr size_t piece = 200'000;
    source_.put(spv::OpString, {source_file_ = fresh()}, "guest");
    source_.put(spv::OpSource, {spv::SourceLanguageUnknown, 0, source_file_}, std::string_view(text).substr(0, piece));
    for (size_t at = piece; at < text.size(); at += piece)
        source_.put(spv::OpSourceContinued, {}, std::string_view(text).substr(at, piece));
}

void Module::mark_line(std::string_view entry, uint32_t offset) {
    const auto lines = std::ranges::find(source_lines_, entry, &SourceLines::entry);
    if (lines == source_lines_.end()) return;
    const auto index = std::ranges::upper_bound(lines->offsets, offset) - lines->offsets.begin();
    code.put(spv::OpLine, {source_file_, lines->first + static_cast<Word>(index) - 1, 0});
}

std::vector<uint32_t> Module::finish() {
    declare_workgroups();
    constexpr Id most_ids = 0x3fffff;  // SPIR-V's
    if (bound_ > most_ids) fail("the module passes the limit of {} ids", most_ids);
    Section head;
    for (const spv::Capability capability : capabilities_) head.put(spv::OpCapability, {capability});
    for (const std::string_view name : extensions_) head.put(spv::OpExtension, {}, name);
    if (glsl_) head.put(spv::OpExtInstImport, {glsl_}, "GLSL.std.450");
    const bool has_addresses = features.has(Feature::bufferDeviceAddress);
    head.put(spv::OpMemoryModel,
             {has_addresses ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical,
              spv::MemoryModelGLSL450});

    const std::array sections{&head, &entry_points, &modes, &source_, &decorations, &globals, &code};
    size_t size = 5;
    for (const Section* section : sections) size += section->words().size();
    std::vector<uint32_t> words;
    words.reserve(size);
    words.assign({spv::MagicNumber, host.spirv_version, 0, bound_, 0});
    for (const Section* section : sections) words.insert(words.end(), section->words().begin(), section->words().end());
    return words;
}

}  // namespace dragoman::spirv
