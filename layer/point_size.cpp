#include "point_size.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "spirv_view.hpp"

namespace dragoman {
namespace {

class PointSizeWriter {
public:
    explicit PointSizeWriter(const OwnStage& own)
        : own_(own),
          is_geometry_(own.stage == VK_SHADER_STAGE_GEOMETRY_BIT),
          capability_(is_geometry_ ? spv::CapabilityGeometryPointSize : spv::CapabilityTessellationPointSize),
          out_(own.words->begin(), own.words->begin() + spirv_header_words) {}

    std::vector<uint32_t> run() {
        each_instruction(*own_.words, [&](SpirvInstruction each) {
            study(each);
            return each.op() != spv::OpFunction;
        });
        if (has_capability_ || function_ == 0) return {};
        is_declared_ = variable_ != 0;
        if (!is_declared_) variable_ = new_id();
        put(spv::OpCapability, {capability_});
        each_instruction(*own_.words, [&](SpirvInstruction each) {
            copy(each);
            return true;
        });
        return std::move(out_);
    }

private:
    uint32_t new_id() { return out_[3]++; }

    void put(spv::Op op, std::initializer_list<uint32_t> operands) {
        out_.push_back((size32(operands) + 1) << spv::WordCountShift | op);
        out_.insert(out_.end(), operands);
    }

    // GLSL compilers declare PointSize, as a member of gl_PerVertex, even where nothing writes it.
    void study(SpirvInstruction each) {
        const spv::Op op = each.op();
        if (op == spv::OpCapability) has_capability_ |= each[1] == capability_;
        if (op == spv::OpEntryPoint) {
            const SpirvEntryPoint entry(each);
            if (entry.stage != own_.stage || entry.name != own_.entry) return;
            function_ = entry.function;
            interface_ = entry.interface;
        }
        if (op == spv::OpDecorate && each[2] == spv::DecorationBuiltIn && each[3] == spv::BuiltInPointSize)
            loose_sizes_.insert(each[1]);
        if (op == spv::OpMemberDecorate && each[3] == spv::DecorationBuiltIn && each[4] == spv::BuiltInPointSize)
            size_members_[each[1]] = each[2];
        if (op == spv::OpTypePointer && size_members_.contains(each[3]))
            size_members_[each[1]] = size_members_[each[3]];
        if (op == spv::OpTypeFloat && each[2] == 32) float_ = each[1];
        if (op == spv::OpTypeInt && each[2] == 32) integer_ = each[1];
        if (op != spv::OpVariable || each[3] != spv::StorageClassOutput || !std::ranges::count(interface_, each[2]))
            return;
        if (size_members_.contains(each[1])) member_ = size_members_[each[1]];
        if (size_members_.contains(each[1]) || loose_sizes_.contains(each[2])) variable_ = each[2];
    }

    void declare() {
        if (!float_) put(spv::OpTypeFloat, {float_ = new_id(), 32});
        put(spv::OpConstant, {float_, one_ = new_id(), std::bit_cast<uint32_t>(1.0F)});
        put(spv::OpTypePointer, {pointer_ = new_id(), spv::StorageClassOutput, float_});
        if (!is_declared_) put(spv::OpVariable, {pointer_, variable_, spv::StorageClassOutput});
        if (!member_) return;
        if (!integer_) put(spv::OpTypeInt, {integer_ = new_id(), 32, 0});
        put(spv::OpConstant, {integer_, member_index_ = new_id(), *member_});
    }

    void store() {
        uint32_t place = variable_;
        if (member_) put(spv::OpAccessChain, {pointer_, place = new_id(), variable_, member_index_});
        put(spv::OpStore, {place, one_});
    }

    void copy(SpirvInstruction each) {
        const spv::Op op = each.op();
        // Decorations end where the first type stands, and every module has one.
        if (op >= spv::OpTypeVoid && op <= spv::OpTypeForwardPointer && !std::exchange(has_types_, true) &&
            !is_declared_)
            put(spv::OpDecorate, {variable_, spv::DecorationBuiltIn, spv::BuiltInPointSize});
        if (op == spv::OpFunction && !one_) declare();
        if (op == spv::OpFunction) is_in_entry_ = each[2] == function_;
        // Emitting a vertex makes all outputs undefined.
        const bool emits = op == spv::OpEmitVertex || op == spv::OpEmitStreamVertex;
        if (is_geometry_ ? emits : is_in_entry_ && op == spv::OpReturn) store();

        const size_t start = out_.size();
        out_.insert(out_.end(), each.words.begin(), each.words.end());
        // Other geometry entry points emit too, so they need it as well.
        const bool stores = op == spv::OpEntryPoint &&
                            (each[2] == function_ || (is_geometry_ && SpirvEntryPoint(each).stage == own_.stage));
        if (!stores || std::ranges::count(SpirvEntryPoint(each).interface, variable_)) return;
        out_.push_back(variable_);
        out_[start] += 1 << spv::WordCountShift;
    }

    const OwnStage& own_;
    const bool is_geometry_;
    const uint32_t capability_;
    std::vector<uint32_t> out_;

    bool has_capability_ = false;
    uint32_t function_ = 0;
    std::span<const uint32_t> interface_;
    std::set<uint32_t> loose_sizes_;             // variables that are PointSize
    std::map<uint32_t, uint32_t> size_members_;  // which member it is, by a block's type or a pointer's to that
    uint32_t variable_ = 0;
    std::optional<uint32_t> member_;
    bool is_declared_ = false;

    uint32_t float_ = 0, integer_ = 0, pointer_ = 0, one_ = 0, member_index_ = 0;  // IDs
    bool has_types_ = false;
    bool is_in_entry_ = false;
};

}  // namespace

std::vector<uint32_t> with_point_size(const OwnStage& own) { return PointSizeWriter(own).run(); }

}  // namespace dragoman
