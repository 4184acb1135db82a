// A SPIR-V module in the making: its sections, ids, types and constants.
#pragma once

#include <initializer_list>
#include <spirv/unified1/spirv.hpp>
#include <vector>

#include "base/host.hpp"
#include "base/listing.hpp"
#include "base/pod_vector.hpp"
#include "ir/inst.hpp"
#include "ir/interface.hpp"
#include "spirv/section.hpp"

namespace dragoman::spirv {

class Module {
public:
    explicit Module(const Host& target);

    const Host& host;
    Features features;  // that it needs so far
    Section entry_points;
    Section modes;
    Section decorations;
    Section globals;
    Section code;

    Id fresh() { return bound_++; }

    // Each refuses what the host lacks.
    void need(Feature feature);
    void need(spv::Capability capability);
    void need_extension(std::string_view name);

    Id type(ir::Type of, Number number) {
        const Id known = plain_types_[static_cast<size_t>(number)][static_cast<size_t>(of)];
        return known ? known : declare_type(of, number);
    }
    Id uint_type() { return type(ir::Type::b32, Number::uint); }
    // A type that is declared once for these operands.
    Id type(spv::Op op, Words operands) { return cached(op, operands, 0).first; }
    Id pointer(spv::StorageClass storage, Id pointee) { return type(spv::OpTypePointer, {storage, pointee}); }
    // A runtime array for length 0. A stride gives it an explicit layout.
    Id array(Id element, uint32_t length, uint32_t stride = 0);
    // A Block with one member.
    Id block(Id member, uint32_t offset, std::optional<spv::Decoration> of_member = {});
    // One whose member is a built-in output for each primitive.
    Id block_per_primitive(Id member, spv::BuiltIn which);

    Id u32(uint32_t number);
    Id constant(ir::Type of, Number number, uint64_t bits);
    // An instruction with a type and a result among the globals.
    Id global(spv::Op op, Id result_type, std::span<const Word> operands);
    Id global(spv::Op op, Id result_type, Words operands) { return global(op, result_type, std::span(operands)); }
    void decorate(Id target, spv::Decoration decoration, Words operands = {});
    Id glsl();
    // workgroup.cpp. Specialization constants 0 to 2, and an entry point whose workgroup they give.
    std::span<const Id, 3> specialized_workgroup_size();
    void add_kernel(Id function, WorkgroupRow row) { kernels_.emplace_back(function, row); }
    // Refuses a kernel whose workgroup the host cannot have in one module with those before it.
    void require_row(WorkgroupRow row) {
        if (!kernels_.empty() && kernels_[0].second != row) need(Feature::maintenance4);
    }

    // Makes the guest's code the module's source.
    void embed(const std::vector<Listing>& listings);
    bool has_source() const { return source_file_ != 0; }
    void mark_line(std::string_view entry, uint32_t offset);

    std::vector<uint32_t> finish();

private:
    struct Cached {
        std::array<Word, 9> key;
        Id id;
        uint32_t older = 0;  // with the same hash, plus 1
    };
    struct SourceLines {
        std::string entry;
        uint32_t first;
        std::vector<uint32_t> offsets;
    };

    std::array<Id, 3> workgroup_of(WorkgroupRow row);
    void declare_workgroups();
    Id declare_type(ir::Type of, Number number);
    // The type, and whether it is new.
    std::pair<Id, bool> cached(spv::Op op, Words operands, Word variant);

    Id bound_ = 1;
    Id glsl_ = 0;
    Id float_zero_ = 0;
    Id float_one_ = 0;
    std::array<Id, 3> workgroup_size_{};
    std::vector<std::pair<Id, WorkgroupRow>> kernels_;
    Id source_file_ = 0;
    std::vector<spv::Capability> capabilities_;
    std::vector<std::string_view> extensions_;
    std::array<std::array<Id, 32>, 3> plain_types_{};
    std::array<std::pair<uint32_t, Id>, 128 + 61> numbers_{};  // all small ones, and the latest of the others
    PodVector<Cached> types_;
    std::array<uint32_t, 61> newest_types_{};  // by hash, plus 1
    Section source_;
    std::vector<SourceLines> source_lines_;
};

}  // namespace dragoman::spirv
