#include "waves/slices.hpp"

#include <algorithm>

#include "lower/lanes.hpp"

namespace dragoman::waves {

using namespace ir;

Ref Crossing::any(const Slices& truth) {
    Ref either = b.boolean(false);
    for (const Ref part : truth) either = either | part;
    return b(Op::Any, {either});
}

Ref Crossing::ballot(const Slices& truth) {
    std::array<Value, 4> words;
    words.fill(b.u32(0));
    for (uint32_t slice = 0; slice < truth.size(); ++slice) {
        const Ref part = truth[slice];
        const Ref bits = part.constant() ? Ref{} : b.emit(Op::Ballot, vector_of(Type::b32, 4), {part});
        for (uint32_t first = 0; first < width; first += 32) {
            const Ref word = bits ? bits[first / 32] : part.select(low_mask(std::min(width, 32U)), 0);
            const uint32_t lane = slice * width + first;
            words[lane / 32] = b.ref(words[lane / 32]) | word << lane % 32;
        }
    }
    return b.vector(words);
}

Ref Crossing::first_lane(const Slices& active) {
    return active[0] == yes ? b.u32(0) : lowest_lane(ballot(active), size32(active) * width);
}

Ref Crossing::fetch(Ref value, Ref invocation) {
    if (invocation == own()) return value;
    for (const auto& [source, from, result] : fetched)
        if (source == value && from == invocation) return result;
    return fetched.emplace_back(std::array{value, invocation, b(Op::Shuffle, {value, invocation})})[2];
}

Ref Crossing::read(const Slices& value, Ref lane) {
    fetched.clear();
    const Ref wanted = slice_of(lane, value.size());
    Ref chosen = value[0];
    for (uint32_t slice = 1; slice < value.size(); ++slice) chosen = wanted.eq(slice).select(value[slice], chosen);
    return fetch(chosen, lane & (width - 1));
}

Slices Crossing::shuffle(const Slices& value, const Slices& lane) {
    Slices result;
    for (const Ref source : lane) {
        fetched.clear();
        const Ref wanted = slice_of(source, value.size());
        Ref chosen = fetch(value[0], source & (width - 1));
        for (uint32_t slice = 1; slice < value.size(); ++slice)
            if (const Ref hit = wanted.eq(slice); hit != no)
                chosen = hit.select(fetch(value[slice], source & (width - 1)), chosen);
        result.push_back(chosen);
    }
    return result;
}

// For the invocations that read from the slice, the one that they read. Slices with the same rule share the work.
Ref Crossing::simplest(std::span<const uint32_t> sources, uint32_t slice, Ref given) {
    const auto common = [&](auto rule) {
        std::optional<uint32_t> found;
        for (uint32_t n = 0; n < width; ++n) {
            if (sources[n] / width != slice) continue;
            const uint32_t constant = rule(sources[n], n) % width;
            if (found && found != constant) return std::optional<uint32_t>();
            found = constant;
        }
        return found;
    };
    if (const auto step = common(std::minus{})) return (own() + *step) & (width - 1);
    if (const auto flip = common(std::bit_xor{})) return own() ^ *flip;
    if (const auto fixed = common([](uint32_t source, uint32_t) { return source; })) return b.u32(*fixed);
    return given & (width - 1);
}

Ref Crossing::is_among(uint64_t invocations) {
    if (std::has_single_bit(invocations + 1)) return own().ult(std::popcount(invocations));
    const Ref word = own().ult(32).select(static_cast<uint32_t>(invocations), static_cast<uint32_t>(invocations >> 32));
    return (word >> (own() & 31) & 1).ne(0);
}

Slices Crossing::shuffle(const Slices& value, const Slices& lane, std::span<const uint32_t> sources) {
    fetched.clear();
    Slices result(value.size());
    for (uint32_t slice = 0; slice < value.size(); ++slice) {
        const auto wanted = sources.subspan(size_t{slice} * width, width);
        std::vector<uint64_t> readers(value.size());
        for (uint32_t n = 0; n < width; ++n) readers[wanted[n] / width] |= uint64_t{1} << n;
        for (auto from = size32(value); from-- > 0;) {
            if (readers[from] == 0) continue;
            const Ref part = fetch(value[from], simplest(wanted, from, lane[slice]));
            result[slice] = result[slice] ? is_among(readers[from]).select(part, result[slice]) : part;
        }
    }
    return result;
}

Slices Crossing::reduce(const Inst& inst, const Slices& value, const Slices& active) {
    const Combine combine = combine_of(inst);
    const Scan scan = scan_of(inst);
    const bool is_float = inst.op == Op::FReduce;
    const Ref nothing = neutral(b, combine, inst.type, is_float);
    Slices result;
    Ref before;
    const auto after = [&](Ref more) { return before ? combined(combine, before, more, is_float) : more; };
    for (size_t slice = 0; slice < value.size(); ++slice) {
        const Ref share = active[slice].select(value[slice], nothing);
        if (scan == Scan::total) {
            before = after(share);
            continue;
        }
        result.push_back(after(b.emit(inst.op, inst.type, {share}, inst.imm)));
        const Ref inclusive =
            scan == Scan::inclusive ? result.back() : combined(combine, result.back(), share, is_float);
        before = b(Op::Shuffle, {inclusive, b.u32(width - 1)});
    }
    if (scan == Scan::total) result.assign(value.size(), b.emit(inst.op, inst.type, {before}, inst.imm));
    return result;
}

}  // namespace dragoman::waves
