#include "gcn/lift/addresses.hpp"

#include <algorithm>

#include "lower/dynamic_shared.hpp"
#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

using ir::ResourceKind;

// A word of what an HSA driver would supply: the hidden arguments, the dispatch packet or the queue.
Ref supplied_word(Tables& tables, uint32_t which, Ref offset) {
    Builder& b = *offset.builder;
    const auto size = [&](unsigned i) { return b.input(ir::Builtin::WorkgroupSize)[i]; };
    const auto groups = [&](unsigned i) { return b.input(ir::Builtin::NumWorkgroups)[i]; };
    Ref result = b.u32(0);
    const auto at = [&](uint32_t place, auto value) {
        if (const Ref hit = (offset >> 2).eq(place / 4); hit != ir::no) result = hit.select(value(), result);
    };
    const auto sizes_at = [&](uint32_t place) {
        at(place, [&] { return size(0).with(Op::Or, size(1) << 16); });
        at(place + 4, [&] { return size(2); });
    };
    const auto threads = [&](unsigned i) { return size(i).with(Op::IMul, groups(i)); };
    const auto dimensions = [&] {
        const Ref flat = threads(1).ugt(1).select(2, 1);
        return threads(2).ugt(1).select(3, flat);
    };
    const Kernel& kernel = *tables.shader.kernel;
    const auto apertures_at = [&](uint32_t first) {
        for (const uint32_t place : {first, first + 4})
            at(place, [&] { return b.u32(kernel.aperture_at(which, place)); });
    };
    if (which == aperture::queue) {
        apertures_at(64);
    } else if (which == aperture::packet) {
        constexpr uint32_t kernel_dispatch = 2;
        at(0, [&] { return dimensions() << 16 | kernel_dispatch; });
        sizes_at(4);
        for (unsigned i = 0; i < 3; ++i) at(12 + 4 * i, [&] { return threads(i); });
        at(24, [&] { return b.u32(tables.descriptors.size_of(ResourceKind::scratch)); });
        at(28, [&] { return tables.descriptors.lds_size(b); });
    } else {
        const uint32_t given = kernel.argument_bytes;
        const uint32_t hidden = kernel.first_hidden_argument();
        for (unsigned i = 0; i < 3; ++i) at(hidden + 4 * i, [&] { return groups(i); });
        sizes_at(hidden + 12);
        at(hidden + 64, dimensions);
        apertures_at(hidden + 192);
        if (const Ref is_given = offset.ult((given + 3) & ~3U); is_given != ir::no) {
            const Ref arguments = tables.descriptors.unbound(b, ResourceKind::uniform_buffer);
            result = is_given.select(ir::load(b, arguments, is_given.select(offset, 0)), result);
        }
        for (uint32_t part = 0; part < kernel.lds_pointers.size(); ++part)
            at(kernel.lds_pointers[part], [&] { return tables.descriptors.lds_part(b, part); });
        if (kernel.dynamic_lds_parts != 0)
            at(hidden + 120, [&] {
                tables.descriptors.unbound(b, ResourceKind::shared);
                return ir::part_size(b, 0);
            });
    }
    return result;
}

Words read_supplied(Tables& tables, uint32_t which, Ref offset, Access how) {
    Words words;
    const Ref first = (offset & 3) << 3;
    for (uint32_t i = 0; 4 * i < how.bytes; ++i) {
        words[i] = supplied_word(tables, which, offset + 4 * i);
        if (first.constant() != 0)
            words[i] = funnel(supplied_word(tables, which, offset + (4 * i + 4)), words[i], first);
    }
    if (how.bytes < 4) words[0] = words[0] & low_mask(8 * how.bytes);
    return words;
}

// The variables that an access at this address in the module may reach.
ir::ModuleVariables::Numbers variables_at(const Module& module, Ref address, Access how) {
    const ir::Program& program = address.builder->program;
    const auto [base, rest] = ir::split_offset(program, address);
    // An index that is added to an address among the constants does not leave them.
    const auto holds_base = [&, at = base](Module::Range range) { return at >= range.first && at < range.end; };
    const bool is_choice = rest && (program.is(rest, Op::Phi) || program.is(rest, Op::Select));
    if (!writes_memory(how.action) && !is_choice && std::ranges::any_of(module.data, holds_base)) return {};
    const uint64_t end = uint64_t{base} + (rest ? program[rest].nonzero_bits : 0) + how.bytes;
    const auto in_buffer = [&](uint64_t at) { return at - std::min<uint64_t>(at, module.variables_start); };
    return module.variables->within(end > UINT32_MAX ? 0 : in_buffer(base), in_buffer(end));
}

// Its constants, and after them its variables.
Words access_module(Tables& tables, Ref address, Access how, const Words& data) {
    Builder& b = *address.builder;
    const Module& module = tables.module;
    const auto numbers = module.variables ? variables_at(module, address, how) : ir::ModuleVariables::Numbers{};
    if (numbers.empty()) return access_code(tables, address, how);
    // HIP's `__constant__` variables lie among the others. One that starts as zeros is of no use unless the host fills
    // it.
    if (const uint32_t base = ir::split_offset(b.program, address).constant;
        module.is_hip && base >= module.variables_start)
        module.variables->share_if_zeros(base - module.variables_start);
    const Ref is_constant = address.ult(module.variables_start);
    return words_from(ir::for_each_case(b, std::array{is_constant, ~is_constant}, false, [&](size_t which) {
        if (which == 0) return results_of(access_code(tables, address, how));
        const auto [memory, first] = module.variables->view(b, numbers, writes_memory(how.action));
        return results_of(access(memory, address - (module.variables_start + first), {}, how, data));
    }));
}

Words access_aperture(Tables& tables, uint32_t which, Pair address, Access how, const Words& data) {
    Builder& b = *address.low.builder;
    switch (which) {
        case aperture::image: return access_module(tables, address.low, how, data);
        case aperture::lds:
        case aperture::scratch: {
            const ResourceKind kind = which == aperture::lds ? ResourceKind::shared : ResourceKind::scratch;
            how.unaligned = false;
            const Ref size =
                which == aperture::lds ? tables.descriptors.lds_size(b) : b.u32(tables.descriptors.size_of(kind));
            return access(tables.descriptors.unbound(b, kind), address.low, size, how, data);
        }
        case aperture::arguments:
        case aperture::packet:
        case aperture::queue: return read_supplied(tables, which, address.low, how);
        default:
            how.unaligned &= (inst_of(address.low).nonzero_bits & 3) != 0;
            const Ref anywhere = tables.descriptors.unbound(b, ResourceKind::global);
            return access(anywhere, address.packed(), {}, how, data);
    }
}

}  // namespace

// Only the bytes that a run-time offset can reach go into the output.
Words access_code(Tables& tables, Ref offset, Access how, std::optional<Module::Range> range) {
    Builder& b = *offset.builder;
    const Module& module = tables.module;
    const auto fixed = offset.constant();
    const uint32_t size = std::min<uint32_t>(how.bytes, 4);
    Words result;
    if (fixed)
        tables.emulator.read_constants({static_cast<uint32_t>(*fixed), static_cast<uint32_t>(*fixed) + how.bytes});
    for (uint32_t i = 0; 4 * i < how.bytes; ++i) {
        const uint64_t at = (fixed.value_or(0) & (how.unaligned ? ~0U : ~(size - 1))) + uint64_t{4} * i;
        const bool is_inside = fixed && (!range || (at >= range->first && at < range->end));
        result[i] = b.u32(is_inside ? module.read(at, size) : 0);
    }
    if (fixed || writes_memory(how.action)) return result;
    const bool has_base = is(offset, Op::IAdd) && arg(offset, 1).constant() &&
                          *arg(offset, 1).constant() + inst_of(arg(offset, 0)).nonzero_bits < INT32_MAX;
    const uint32_t base = has_base ? static_cast<uint32_t>(*arg(offset, 1).constant()) : 0;
    const Ref rest = has_base ? arg(offset, 0) : offset;
    const uint32_t ones = inst_of(rest).nonzero_bits;
    const uint32_t end = has_base ? base + ones + how.bytes : UINT32_MAX;
    tables.emulator.read_constants({range ? range->first : base, std::min(end, range ? range->end : end)});
    for (const Module::Range part : range ? std::span(&*range, 1) : std::span(module.data)) {
        const Module::Range reach{std::max(part.first, base) & ~3U, std::min({part.end, end, size32(module.image)})};
        if (reach.first >= reach.end) continue;
        // In a table of records, each word of the access reads a column of its own.
        const int shift = std::countr_zero(ones);
        const bool has_columns = has_base && size == 4 && reach.first == base && shift > 2 && shift < 16;
        const Ref place = has_columns ? rest >> (shift - 2) : offset - reach.first;
        const Words whole = has_columns ? Words{} : access(tables.descriptors.window(b, reach, 4), place, {}, how);
        for (uint32_t i = 0; 4 * i < how.bytes; ++i)
            result[i] =
                result[i] |
                (has_columns ? ir::load(b, tables.descriptors.window(b, {base + 4 * i, reach.end}, 1U << shift), place)
                             : whole[i]);
    }
    return result;
}

Words access_address(Tables& tables, const Target& target, Pair address, Access how, const Words& data) {
    if (!target.is_untraced) return access_aperture(tables, target.aperture, address, how, data);
    std::set<uint32_t> escaped = tables.escaped();
    if (ir::ModuleVariables* const variables = tables.module.variables.get()) {
        if (!ir::ModuleVariables::may_hold_stand_in(address.high))
            escaped.erase(aperture::image);
        else if (!variables->escaped(writes_memory(how.action)).empty())
            escaped.insert(aperture::image);  // perhaps from another kernel
    }
    if (escaped.empty()) return access_aperture(tables, target.aperture, address, how, data);
    Builder& b = *address.low.builder;
    std::vector<uint32_t> apertures(escaped.begin(), escaped.end());
    std::vector<Ref> conditions;
    Ref elsewhere = b.boolean(true);
    for (const uint32_t which : apertures) elsewhere = elsewhere & ~conditions.emplace_back(address.high.eq(which));
    apertures.push_back(0);
    conditions.push_back(elsewhere);
    return words_from(ir::for_each_case(b, conditions, false, [&](size_t index) {
        return results_of(access_aperture(tables, apertures[index], address, how, data));
    }));
}

}  // namespace dragoman::gcn
