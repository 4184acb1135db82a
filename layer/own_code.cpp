#include "own_code.hpp"

#include <algorithm>
#include <cstring>

#include "spirv_view.hpp"

namespace dragoman {
namespace {

constexpr uint32_t most_locations = 256;

bool bears_on_varyings(SpirvInstruction each) {
    const auto is_wanted = [](uint32_t decoration) {
        return decoration == spv::DecorationLocation || decoration == spv::DecorationComponent ||
               decoration == spv::DecorationBuiltIn || decoration == spv::DecorationPatch ||
               decoration == spv::DecorationSpecId || decoration == spv::DecorationPerVertexKHR;
    };
    switch (each.op()) {
        case spv::OpEntryPoint:
        case spv::OpExecutionMode:
        case spv::OpTypeInt:
        case spv::OpTypeFloat:
        case spv::OpTypeVector:
        case spv::OpTypeMatrix:
        case spv::OpTypeArray:
        case spv::OpTypeStruct:
        case spv::OpSpecConstant: return true;
        case spv::OpConstant: return each[3] <= most_locations;
        case spv::OpDecorate: return is_wanted(each[2]);
        case spv::OpMemberDecorate: return is_wanted(each[3]);
        case spv::OpTypePointer: return each[2] == spv::StorageClassInput || each[2] == spv::StorageClassOutput;
        case spv::OpVariable: return each[3] == spv::StorageClassInput || each[3] == spv::StorageClassOutput;
        default: return false;
    }
}

// Assigns Locations as Vulkan's chapter on shader interfaces does.
class VaryingReader {
public:
    explicit VaryingReader(const OwnStage& own) : own_(own) {
        each_instruction(*own.words, [&](SpirvInstruction each) {
            if (bears_on_varyings(each)) note(each);
            return each.op() != spv::OpFunction;
        });
    }

    Varyings read(bool outputs) {
        for (const uint32_t id : interface_) {
            const auto variable = definitions_.find(id);
            const uint32_t wanted = outputs ? spv::StorageClassOutput : spv::StorageClassInput;
            if (variable == definitions_.end() || variable->second[3] != wanted) continue;
            const uint32_t type = definition(variable->second[1])[3];
            is_patch_ = decoration(id, whole, spv::DecorationPatch) || has_patch_members(type);
            if (decoration(id, whole, spv::DecorationBuiltIn)) continue;
            location_ = decoration(id, whole, spv::DecorationLocation);
            add(is_per_vertex(id, outputs) ? definition(type)[2] : type,
                decoration(id, whole, spv::DecorationComponent).value_or(0), 0);
        }
        return std::move(result_);
    }

private:
    static constexpr uint32_t whole = UINT32_MAX;  // in place of a member's number

    void note(SpirvInstruction each) {
        switch (each.op()) {
            case spv::OpEntryPoint:
                if (const SpirvEntryPoint entry(each); entry.stage == own_.stage && entry.name == own_.entry)
                    interface_ = entry.interface;
                break;
            case spv::OpExecutionMode: break;
            case spv::OpDecorate: decorations_[{each[1], whole, each[2]}] = each[3]; break;
            case spv::OpMemberDecorate: decorations_[{each[1], each[2], each[3]}] = each[4]; break;
            case spv::OpConstant:
            case spv::OpSpecConstant:
            case spv::OpVariable: definitions_[each[2]] = each; break;
            default: definitions_[each[1]] = each; break;
        }
    }

    [[noreturn]] void refuse(std::string_view why) const {
        fail("the varyings of the application's own stage \"{}\" beside it cannot be read: {}", printable(own_.entry),
             why);
    }

    SpirvInstruction definition(uint32_t id) const {
        const auto found = definitions_.find(id);
        if (found == definitions_.end())
            refuse("one has a type that is unusual, or an array's length that is computed");
        return found->second;
    }

    std::optional<uint32_t> decoration(uint32_t id, uint32_t member, spv::Decoration which) const {
        const auto found = decorations_.find({id, member, which});
        return found == decorations_.end() ? std::nullopt : std::optional(found->second);
    }

    bool has_patch_members(uint32_t type) const {
        const uint32_t block = definition(type).op() == spv::OpTypeArray ? definition(type)[2] : type;
        return decoration(block, 0, spv::DecorationPatch).has_value();
    }

    // Then its outermost array takes no Locations.
    bool is_per_vertex(uint32_t variable, bool output) const {
        switch (own_.stage) {
            case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT: return !is_patch_;
            case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT:
            case VK_SHADER_STAGE_GEOMETRY_BIT: return !is_patch_ && !output;
            case VK_SHADER_STAGE_MESH_BIT_EXT: return true;
            default: return decoration(variable, whole, spv::DecorationPerVertexKHR).has_value();
        }
    }

    uint32_t length_of(uint32_t constant) const {
        const auto id = decoration(constant, whole, spv::DecorationSpecId);
        return id && own_.constants.contains(*id) ? own_.constants.at(*id) : definition(constant)[3];
    }

    void add_vector(SpirvInstruction scalar, uint32_t component, uint32_t count) {
        if (!location_ || *location_ >= most_locations) refuse("one has no Location, or too high a one");
        const uint32_t bits = scalar[2];
        const Number number = scalar.op() == spv::OpTypeFloat ? Number::floating
                              : scalar[3]                     ? Number::sint
                                                              : Number::uint;
        if (bits == 32) result_.list.push_back({*location_, component % 4, std::min(count, 4U), number, is_patch_});
        for (int taken = bits == 64 && count > 2 ? 2 : 1; taken > 0; --taken, ++*location_)
            if (bits != 32) result_.not_32_bits.push_back(*location_);
    }

    void add(uint32_t id, uint32_t component, unsigned depth) {
        if (++depth > 32 || ++steps_ > 64 * most_locations) refuse("their types are too large");
        const SpirvInstruction type = definition(id);
        switch (type.op()) {
            case spv::OpTypeVector: return add_vector(definition(type[2]), component, type[3]);
            case spv::OpTypeMatrix:
            case spv::OpTypeArray:
                for (uint32_t left = type.op() == spv::OpTypeArray ? length_of(type[3]) : type[3]; left > 0; --left)
                    add(type[2], component, depth);
                return;
            case spv::OpTypeStruct:
                for (uint32_t member = 0; member + 2 < type.words.size(); ++member) {
                    if (decoration(id, member, spv::DecorationBuiltIn)) continue;
                    if (const auto own = decoration(id, member, spv::DecorationLocation)) location_ = own;
                    add(type[2 + member], decoration(id, member, spv::DecorationComponent).value_or(0), depth);
                }
                return;
            default: return add_vector(type, component, 1);
        }
    }

    const OwnStage& own_;
    std::span<const uint32_t> interface_;
    std::map<uint32_t, SpirvInstruction> definitions_;
    std::map<std::array<uint32_t, 3>, uint32_t> decorations_;  // by ID, member and decoration

    std::optional<uint32_t> location_;  // the next
    bool is_patch_ = false;
    uint32_t steps_ = 0;
    Varyings result_;
};

}  // namespace

OwnWords keep_own_code(std::span<const uint32_t> module, bool must_size_points) {
    if (module.size() < spirv_header_words || module[0] != spv::MagicNumber) return {};
    VkShaderStageFlags stages = 0;
    each_instruction(module, [&](SpirvInstruction each) {
        if (each.op() == spv::OpEntryPoint) stages |= SpirvEntryPoint(each).stage;
        return each.op() != spv::OpDecorate && each.op() != spv::OpFunction;
    });
    if (stages == 0) return {};
    if (must_size_points && stages & (VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT | VK_SHADER_STAGE_GEOMETRY_BIT))
        return std::make_shared<std::vector<uint32_t>>(module.begin(), module.end());

    const auto kept = std::make_shared<std::vector<uint32_t>>(module.begin(), module.begin() + spirv_header_words);
    each_instruction(module, [&](SpirvInstruction each) {
        if (bears_on_varyings(each)) kept->insert(kept->end(), each.words.begin(), each.words.end());
        return each.op() != spv::OpFunction;
    });
    return kept;
}

Specialization read_specialization(const VkSpecializationInfo* info) {
    Specialization values;
    if (!info) return values;
    for (const auto& [id, offset, size] : std::span(info->pMapEntries, info->mapEntryCount))
        if (size == sizeof(uint32_t) && offset + size <= info->dataSize)
            std::memcpy(&values[id], static_cast<const char*>(info->pData) + offset, size);
    return values;
}

Varyings read_varyings(const OwnStage& own, bool outputs) { return VaryingReader(own).read(outputs); }

OutputPrimitive read_output_primitive(std::span<const uint32_t> module, VkShaderStageFlagBits stage,
                                      std::string_view name) {
    uint32_t function = 0;
    auto primitive = OutputPrimitive::triangles;
    each_instruction(module, [&](SpirvInstruction each) {
        if (each.op() == spv::OpEntryPoint) {
            if (const SpirvEntryPoint entry(each); entry.stage == stage && entry.name == name)
                function = entry.function;
        } else if (each.op() == spv::OpExecutionMode && each[1] == function) {
            if (each[2] == spv::ExecutionModePointMode || each[2] == spv::ExecutionModeOutputPoints)
                primitive = OutputPrimitive::points;
            if (each[2] == spv::ExecutionModeIsolines) primitive = std::max(primitive, OutputPrimitive::lines);
        }
        return each.op() != spv::OpFunction;
    });
    return primitive;
}

}  // namespace dragoman
