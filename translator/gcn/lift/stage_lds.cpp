#include "gcn/lift/stage_lds.hpp"

#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t lds_size = 1 << 16;

bool is_lds(const ir::Inst& inst) {
    return (inst.op == Op::GuestRead || inst.op == Op::GuestEffect) && kind_of(inst) == Guest::lds;
}

// Private memory in place of a wave's LDS. That is exact where each invocation is a wave of its own. Where a quad has
// to share a wave, it is if each lane keeps to its column: all addresses are one value plus whole rows of 64 words.
class PrivateLds {
public:
    explicit PrivateLds(Builder& builder) : b(builder) {
        std::vector<std::pair<Address, uint32_t>> all;  // with their origins
        for (const BlockId block : b.program.order)
            for (const Value value : b.program.each(b.program.blocks[block].body)) {
                if (!is_lds(b.program[value])) continue;
                const Builder::Detour there(b, block);
                all.emplace_back(Address(b.ref(b.program.resolve(b.program.operand(value, 0)))),
                                 b.program[value].origin);
            }
        uint32_t size = 0;
        for (const auto& [address, origin] : all) {
            const Address& first = all[0].first;
            const bool is_in_column =
                address.rest && address.rest == first.rest && (address.constant - first.constant) % 256 == 0;
            if (b.program.modes.has_fixed_lanes && !is_in_column)
                fail_at(origin, "pixels may read each other's words of LDS, which Vulkan cannot express");
            is_packed &= !address.rest || b.program.modes.has_fixed_lanes;
            slots.try_emplace(address.constant / 4, size32(slots));
            size = std::max(size, std::min(address.most, lds_size - 4) + 4);
        }
        resource = b.program.add(
            ir::Resource{.kind = ir::ResourceKind::scratch, .size = is_packed ? 4 * size32(slots) : size});
    }

    // Stores the value, if there is one.
    Ref access(Ref address, Ref value) const {
        if (is_packed) address = b.u32(4 * slot_of(address));
        if (!value) return ir::load(b, b.descriptor(resource), address);
        ir::store(b, b.descriptor(resource), address, value);
        return {};
    }

private:
    uint32_t slot_of(Ref address) const {
        const auto slot = slots.find(ir::split_offset(b.program, address).constant / 4);
        if (slot == slots.end()) fail_at(b.origin, "an address in LDS that is itself kept in LDS is not supported");
        return slot->second;
    }

    Builder& b;
    uint32_t resource = 0;
    bool is_packed = true;               // only the words that are named exist
    std::map<uint32_t, uint32_t> slots;  // by the address's constant part, in words
};

}  // namespace

Words access_stage_lds(Ref address, Access how, const Words& data) {
    Builder& b = *address.builder;
    constexpr auto kind = static_cast<uint32_t>(Guest::lds);
    return access_words(
        address, how, data, [&](Ref at) { return b.emit(Op::GuestRead, Type::b32, {at}, kind); },
        [&](Ref at, Ref value) { b.emit(Op::GuestEffect, Type::none, {at, value}, kind); });
}

void lower_stage_memory(Builder& b, Tables& tables) {
    const std::optional<Patch>& patch = tables.rings.patch;
    for (ir::Varying& varying : b.program.varyings)
        if (varying.output && !varying.feedback) varying.stream = tables.stream_out.rasterized_stream();
    std::optional<PrivateLds> own;
    if (!patch) own.emplace(b);
    b.replace_all({Op::GuestRead, Op::GuestEffect}, [&](Value given) -> Value {
        const Ref address = arg(b.ref(given), 0);
        const Ref value = b.program.is(given, Op::GuestEffect) ? arg(b.ref(given), 1) : Ref{};
        if (b.guard() == ir::no) return value ? Value{} : Value{b.undef(Type::b32)};
        if (!is_lds(b.program[given])) {
            tables.stream_out.store(address, value);
        } else if (own) {
            return own->access(address, value);
        } else if (value) {
            patch->store(Patch::Memory::lds, address, value);
        } else {
            return patch->load(Patch::Memory::lds, address);
        }
        return {};
    });
}

}  // namespace dragoman::gcn
