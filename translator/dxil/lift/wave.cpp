// Wave and quad operations. A wave is the host's subgroup, unless the shader has a size for it.
//
// Direct3D leaves a pixel shader's helper lanes out of wave operations, and Vulkan may count them in, so they are made
// neutral here. A helper gets the other lanes' result; where only helpers are left, one that lets it leave its loop.
#include <algorithm>

#include "dxil/lift/lifter.hpp"
#include "lower/lanes.hpp"

namespace dragoman::dxil {
namespace {

using ir::Combine;
using ir::Scan;

Ref same_bits(Ref x, Ref y) { return x.type() == b1 ? ~(x ^ y) : x.eq(y); }

class Wave {
public:
    explicit Wave(Lifter& l)
        : l_(l),
          b_(l.b),
          size_(b_.program.modes.wave_size),
          words_(std::clamp(((size_ ? size_ : l.shader.host.max_subgroup_size) + 31) / 32, 1U, 4U)),
          counts_(l.waves_exclude_helpers() ? ~b_.emit(Op::IsHelper, b1) : b_.boolean(true)) {}

    void lift() {
        switch (l_.opcode) {
            case Opcode::WaveActiveBallot: return give_mask(ballot(l_.arg(0, b1)));
            case Opcode::WaveMatch: return give_mask(ballot(take_turn()));
            default: return l_.give(compute());
        }
    }

private:
    Ref lane() { return b_.emit(Op::LaneId, b32); }
    Ref ballot(Ref condition) { return b_.emit(Op::Ballot, ir::vector_of(b32, 4), {condition & counts_}); }
    Ref all(Ref condition) { return b_(Op::All, {condition | ~counts_}); }

    void give_mask(Ref mask) {
        std::array<ir::Value, 4> members;
        for (unsigned i = 0; i < members.size(); ++i) members[i] = i < words_ ? mask[i] : b_.u32(0);
        l_.give(members);
    }

    // All ones if only helpers are here.
    Ref first_lane() { return ir::lowest_lane(ballot(counts_), 32 * words_); }

    Ref read_first(Ref value) {
        if (counts_ == ir::yes) return b_(Op::ReadFirst, {value});
        if (!first_) first_ = first_lane();
        const Ref alone = first_.eq(none);
        return alone.select(value, b_(Op::Shuffle, {value, alone.select(lane(), first_)}));
    }

    Ref count(Ref condition, bool only_below) {
        const Ref mask = ballot(condition);
        Ref sum = b_.u32(0);
        for (unsigned i = 0; i < words_; ++i) {
            Ref word = mask[i];
            if (only_below) {
                const Ref below = words_ == 1 ? lane() : (lane() - 32 * i).with(Op::SMax, 0).with(Op::SMin, 32);
                word = word.field(0, below);
            }
            sum = sum + b_(Op::BitCount, {word});
        }
        return sum;
    }

    Ref reduce(Combine combine, Scan scan, Ref takes_part) {
        const bool is_float = l_.module.number_type(l_.operands[0]).kind == Type::Kind::floating;
        const Ref value = combine >= Combine::bit_and ? l_.arg(0) : l_.number(0);
        if (is_float && combine >= Combine::bit_and) Lifter::mistyped();
        const Ref share = (takes_part & counts_).select(value, ir::neutral(b_, combine, value.type(), is_float));
        return b_.emit(is_float ? Op::FReduce : Op::IReduce, value.type(), {share}, ir::reduction(combine, scan));
    }

    Combine arithmetic() {
        const bool is_signed =
            l_.literal(2, 1) == 0 && l_.module.number_type(l_.operands[0]).kind != Type::Kind::floating;
        const std::array kinds{Combine::add, Combine::multiply, is_signed ? Combine::smin : Combine::umin,
                               is_signed ? Combine::smax : Combine::umax};
        return kinds[l_.literal(1, 3)];
    }

    // The block is a loop of its own. Each time round, the lanes whose key equals the first lane's have their turn,
    // and then leave; no operation stands on the way out, so nothing depends on where lanes rejoin.
    Ref take_turn() {
        Ref same = b_.boolean(true);
        for (uint32_t i = 0; i < l_.module.type_of(l_.operands[0]).leaves; ++i) {
            const Ref key = l_.leaf(l_.operands[0], i);
            same = same & same_bits(key, read_first(key));
        }
        b_.set_condition(same | ~counts_);
        return same;
    }

    Ref quad_read() {
        const Ref value = l_.arg(0);
        if (l_.opcode == Opcode::QuadOp) return b_.emit(Op::QuadSwap, value.type(), {value}, l_.literal(1, 2) + 1);
        const Ref index = l_.word(1) & 3;
        if (index.constant()) return b_(Op::QuadBroadcast, {value, index});
        return b_(Op::Shuffle, {value, (lane() & ~3U) | index});
    }

    Ref compute() {
        const Ref always = b_.boolean(true);
        switch (l_.opcode) {
            case Opcode::WaveIsFirstLane: {
                if (counts_ == ir::yes) return b_.emit(Op::Elect, b1);
                const Ref first = first_lane();
                const Ref alone = first.eq(none);
                return alone | first.eq(lane());
            }
            case Opcode::WaveGetLaneIndex: return lane();
            case Opcode::WaveGetLaneCount: {
                if (size_) return b_.u32(size_);
                constexpr uint32_t smallest_wave = 4;
                const bool has_subgroups =
                    l_.shader.host.subgroup_stages >> static_cast<unsigned>(b_.program.stage) & 1;
                return has_subgroups ? b_.input(ir::Builtin::SubgroupSize) : b_.u32(smallest_wave);
            }
            case Opcode::WaveAnyTrue: return b_(Op::Any, {l_.arg(0, b1) & counts_});
            case Opcode::WaveAllTrue: return all(l_.arg(0, b1));
            case Opcode::WaveActiveAllEqual: {
                const Ref value = l_.arg(0);
                const Ref first = read_first(value);
                if (l_.module.number_type(l_.operands[0]).kind == Type::Kind::floating)
                    return all(b_.fcmp(ir::equal, value, first));
                return all(same_bits(value, first));
            }
            case Opcode::WaveReadLaneAt: return b_(Op::Shuffle, {l_.arg(0), l_.word(1)});
            case Opcode::WaveReadLaneFirst: return read_first(l_.arg(0));
            case Opcode::WaveActiveOp: return reduce(arithmetic(), Scan::total, always);
            case Opcode::WavePrefixOp: return reduce(arithmetic(), Scan::exclusive, always);
            case Opcode::WaveActiveBit: {
                constexpr Combine kinds[] = {Combine::bit_and, Combine::bit_or, Combine::bit_xor};
                return reduce(kinds[l_.literal(1, 2)], Scan::total, always);
            }
            case Opcode::WaveAllBitCount: return count(l_.arg(0, b1), false);
            case Opcode::WavePrefixBitCount: return count(l_.arg(0, b1), true);
            case Opcode::WaveMultiPrefixOp: {
                constexpr Combine kinds[] = {Combine::add, Combine::bit_and, Combine::bit_or, Combine::bit_xor,
                                             Combine::multiply};
                const Combine kind = kinds[l_.literal(5, 4)];
                return reduce(kind, Scan::exclusive, take_partition());
            }
            case Opcode::WaveMultiPrefixBitCount: {
                const Ref turn = take_partition();
                return count(l_.arg(0, b1) & turn, true);
            }
            case Opcode::QuadVote: {
                const Op op = l_.literal(1, 1) == 1 ? Op::And : Op::Or;
                Ref vote = l_.arg(0, b1);
                for (const uint32_t across : {1U, 2U}) vote = vote.with(op, b_.emit(Op::QuadSwap, b1, {vote}, across));
                return vote;
            }
            default: return quad_read();
        }
    }

    // As take_turn(), for the lanes that the first lane's mask names: bits of inactive lanes may differ between them.
    Ref take_partition() {
        const Ref own = lane();
        Ref word = read_first(l_.word(1));
        for (unsigned i = 1; i < words_; ++i) {
            const Ref next = read_first(l_.word(1 + i));
            word = own.ult(32 * i).select(word, next);
        }
        const Ref named = word.field(own & 31, 1).ne(0);
        const Ref turn = named | read_first(own).eq(own);
        b_.set_condition(turn | ~counts_);
        return turn;
    }

    Lifter& l_;
    ir::Builder& b_;
    uint32_t size_;
    unsigned words_;  // of a mask, on this host
    Ref counts_;      // whether the lane takes part
    Ref first_;
};

}  // namespace

Ref derivative(Lifter& l, Ref value, bool along_y, bool fine) {
    ir::Builder& b = l.b;
    if (value.type() == b64) Lifter::mistyped();
    if (value.type() == b16)
        return b.emit(Op::FConvert, b16, {derivative(l, b.emit(Op::FConvert, b32, {value}), along_y, fine)});
    if (l.entry.kind == ShaderKind::pixel)
        return b.emit(Op::Derivative, b32, {value}, (along_y ? 1U : 0U) | (fine ? 2U : 0U));
    const uint32_t step = along_y ? 2 : 1;
    if (!fine)
        return b(Op::FSub, {b(Op::QuadBroadcast, {value, b.u32(step)}), b(Op::QuadBroadcast, {value, b.u32(0)})});
    const Ref other = b.emit(Op::QuadSwap, b32, {value}, step);
    const Ref is_first = (b.emit(Op::LaneId, b32) & step).eq(0);
    return b(Op::FSub, {is_first.select(other, value), is_first.select(value, other)});
}

void lift_wave(Lifter& l) { Wave(l).lift(); }

}  // namespace dragoman::dxil
