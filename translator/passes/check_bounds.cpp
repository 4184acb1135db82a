// No access may leave its array, buffer or image, whatever the application enabled. Out of range, a load gives zeros
// and a store or an atomic does nothing. An index that has to name something is clamped, or, for a descriptor, 0.
//
// A check is left out where the index is known to be in range, and where the host's robustness does the same.
#include <algorithm>

#include "ir/ranges.hpp"
#include "lower/dynamic_shared.hpp"
#include "lower/images.hpp"
#include "lower/memory.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

constexpr uint32_t largest_uniform_buffer = 65536;  // of any guest
constexpr uint32_t row_past_any_buffer = UINT32_MAX / 16;

class Checker {
public:
    Checker(Builder& builder, const Host& target)
        : b(builder), program(builder.program), host(target), ranges(program) {}

    void run() {
        // The ranges come first, since they need the program's graph as it is.
        std::vector<Value> unsafe;
        std::vector<Op> ops;
        for (const BlockId id : program.order)
            for (const Value value : program.each(program.blocks[id].body)) {
                const Inst& each = program[value];
                if (info(each.op).is_arithmetic || each.op == Op::Extract || each.op == Op::Select || !is_unsafe(each))
                    continue;
                unsafe.push_back(value);
                if (std::ranges::count(ops, each.op) == 0) ops.push_back(each.op);
            }
        for (Resource* const buffer : read_past_the_end) buffer->size = largest_uniform_buffer;
        if (unsafe.empty()) return;
        std::ranges::sort(unsafe);
        b.replace_all(ops,
                      [&](Value value) { return std::ranges::binary_search(unsafe, value) ? checked(value) : value; });
        for (const auto& [scratch, size] : spare_ends) scratch->size = size;
    }

private:
    // An operand, and how many elements there are for it to choose from.
    struct Index {
        size_t operand = 0;
        uint32_t count = 0;  // 0 for no such operand
    };
    using Indices = std::array<Index, 2>;

    Resource& resource_of(const Inst& inst) const {
        return program.resources[program[program.resolve(program.operands(inst)[0])].imm];
    }

    static uint32_t bytes_of(Type type) { return width(type) / 8 * components(type); }

    // Those of its indices whose arrays have a length that is known here.
    Indices indices_of(const Inst& inst) const {
        switch (inst.op) {
            case Op::ExtractAt: return {{{1, components(program[inst.args[0]].type)}}};
            case Op::Descriptor: {
                const uint32_t count = program.resources[inst.imm].count;
                return {{{0, count > 1 ? count : 0}}};
            }
            case Op::AtCentroid:
            case Op::AtSample:
            case Op::AtOffset: return {{{0, program.varyings[inst.imm].elements}}};
            case Op::LoadInput:
            case Op::ReloadInput:
            case Op::LoadOutput:
            case Op::StoreOutput: {
                const Varying& varying = program.varyings[inst.imm];
                // Vulkan wants the very InvocationId there.
                const bool is_own_vertex = inst.op == Op::StoreOutput && program.stage == Stage::tess_control;
                return {{{0, is_own_vertex ? 0 : varying.vertices}, {1, varying.elements}}};
            }
            case Op::LoadRow:
            case Op::LoadConstant:
            case Op::Load:
            case Op::Store:
            case Op::Atomic: {
                const Resource& resource = resource_of(inst);
                if (resource.kind == ResourceKind::storage_buffer || resource.kind == ResourceKind::global) return {};
                return {{{1, resource.length(bytes_of(element_type(program, inst)))}}};
            }
            default: return {};
        }
    }

    bool may_leave(const Inst& inst, const Index& index) {
        if (index.count == 0) return false;
        const Value value = program.resolve(program.operands(inst)[index.operand]);
        return value && program[value].nonzero_bits >= index.count &&
               ranges.upper_bound(value, inst.block, program.guard_of(inst)) >= index.count;
    }

    static bool takes_texel(Op op) {
        return op == Op::Fetch || op == Op::ImageRead || op == Op::ImageWrite || op == Op::ImageAtomic;
    }

    bool is_unsafe(const Inst& inst) {
        if (inst.is_in_bounds()) return false;
        if (takes_texel(inst.op))
            return !host.has(resource_of(inst).image.dim == Dim::buffer ? Feature::robustBufferAccess2
                                                                        : Feature::robustImageAccess2);
        const bool is_memory = inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::Atomic;
        if (is_memory && resource_of(inst).kind == ResourceKind::storage_buffer)
            return !host_checks_storage(program.resources, host) &&
                   !(has_unknown_length(resource_of(inst), host) && host.has(Feature::robustBufferAccess));
        if (std::ranges::none_of(indices_of(inst), [&](const Index& index) { return may_leave(inst, index); }))
            return false;
        // Games read past the part of a buffer that they declared, and get what is bound there. A shader cannot ask
        // how much that is, so only a host that checks can allow it.
        if (inst.op != Op::LoadRow || !host_checks_rows() || resource_of(inst).size >= largest_uniform_buffer)
            return true;
        read_past_the_end.push_back(&resource_of(inst));
        return program.constant(program.resolve(inst.args[1])).value_or(0) >= largest_uniform_buffer / 16;
    }

    Value checked(Value value) {
        inst = program[value];
        const auto given = program.unguarded(program[value]);
        args.assign(given.begin(), given.end());
        if (takes_texel(inst.op)) return checked_texel();
        if (inst.op == Op::LoadRow && host.has(Feature::robustBufferAccess2)) return checked_row();

        Ref inside = b.boolean(true);
        const bool is_memory = info(inst.op).operand(0) == 'd';
        if (is_memory && resource_of(inst).kind == ResourceKind::storage_buffer) {
            const Type view = element_type(program, inst);
            inside = b.ref(args[1]).ult(
                b.emit(Op::BufferWords, Type::b32, {args[0]}, view == Type::b32 ? 0 : static_cast<uint32_t>(view)));
            // A range may be too short for even its first vector.
            return bytes_of(view) > 4 ? only_if(inside) : access(inside, {1});
        }
        for (const auto [operand, count] : indices_of(inst)) {
            if (count == 0 || !args[operand]) continue;
            const Ref index = b.ref(args[operand]);
            if (is_memory && resource_of(inst).dynamic_parts != 0) {
                inside = index.ult(shared_size(b, resource_of(inst)) >>
                                   std::countr_zero(bytes_of(element_type(program, inst))));
            } else if (inst.op == Op::Store && resource_of(inst).kind == ResourceKind::scratch) {
                // It needs no branch: a stray one goes to an element that is added past the end, and never read.
                args[operand] = index.with(Op::UMin, count);
                spare_ends[&resource_of(inst)] = (count + 1) * bytes_of(element_type(program, inst));
            } else if (is_memory || inst.op == Op::StoreOutput) {
                inside = inside & index.ult(count);
            } else if (inst.op == Op::Descriptor) {
                // An array may be bound only in part, and then its first element is the likeliest to be there.
                args[operand] = index.ult(count).select(index, 0);
            } else {
                args[operand] = index.with(Op::UMin, count - 1);
            }
        }
        return inside == yes ? again() : access(inside, {1});
    }

    bool host_checks_rows() const {
        return host.has(Feature::robustBufferAccess2) || host.has(Feature::robustBufferAccess) ||
               host.has(Trait::checks_uniform_buffers);
    }

    // The host gives the zeros. But the bound range may be longer than the guest's buffer.
    Value checked_row() {
        const Ref row = b.ref(args[1]);
        args[1] = row.ult(largest_uniform_buffer / 16).select(row, row_past_any_buffer);
        if (program.is(args[1], Op::Const)) return b.constant(inst.type, 0);
        return again();
    }

    Value checked_texel() {
        const bool has_all_operands = inst.op == Op::Fetch || inst.op == Op::ImageRead;
        const size_t coordinates = has_all_operands ? image_operand::coordinates : 1;
        const size_t sample = has_all_operands ? image_operand::sample : 2;
        const size_t lod = image_operand::lod;
        const Value image = args[0];
        const ImageType type = program.resource_of(image).image;

        Ref inside = b.boolean(true);
        const auto check = [&](Ref index, const auto& count) {
            if (index.constant() != 0) inside = inside & index.ult(count());
        };
        if (args[sample]) check(b.ref(args[sample]), [&] { return b.emit(Op::ImageSamples, Type::b32, {image}); });
        const bool has_level = has_all_operands && args[lod];
        if (has_level) {
            check(b.ref(args[lod]), [&] { return b.emit(Op::ImageLevels, Type::b32, {image}); });
            args[lod] = inside.select(args[lod], 0);
        }
        // The first level's size is the same in all lanes, which not every driver can do without.
        const Ref size = image_size(b, image);
        const Ref place = b.ref(args[coordinates]);
        for (unsigned i = 0; i < components(place.type()); ++i)
            check(place[i], [&] {
                if (type.dim == Dim::cube && i == 2) return type.arrayed ? size[i] * 6 : b.u32(6);
                const bool shrinks = has_level && i < dimensions(type.dim) && b.ref(args[lod]).constant() != 0;
                return shrinks ? (size[i] >> args[lod]).with(Op::UMax, 1) : size[i];
            });
        return access(inside, {coordinates, sample});
    }

    Ref again() { return b.emit(inst.op, inst.type, args, inst.imm, inst.own_flags()); }

    Value only_if(Ref inside) {
        b.set_guard(b.guard() & inside);
        const Ref result = again();
        return inst.type == Type::none ? Value{} : inside.select(result, b.constant(inst.type, 0));
    }

    // A load needs no branch: it can read the first element instead.
    Value access(Ref inside, std::initializer_list<size_t> indices) {
        if (inst.has_side_effect()) return only_if(inside);
        for (const size_t operand : indices)
            if (args[operand]) args[operand] = inside.select(args[operand], b.constant(program[args[operand]].type, 0));
        const Ref result = again();
        return inst.family() == Family::image && inst.flags & flag::residency
                   ? result
                   : inside.select(result, b.constant(inst.type, 0));
    }

    Builder& b;
    Program& program;
    const Host& host;
    Ranges ranges;
    std::vector<Resource*> read_past_the_end;  // uniform buffers
    std::map<Resource*, uint32_t> spare_ends;
    // The instruction in hand, without its guard.
    Inst inst;
    std::vector<Value> args;
};

}  // namespace

void check_bounds(Builder& b, const Host& host) { Checker(b, host).run(); }

}  // namespace dragoman::passes
