// The operations on quads, for a stage in which the device has none.
#include "waves/waves.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;

// A fine derivative is the difference between two neighbours' values. That of two 16-bit integers is exact in a float,
// so the neighbour's bits can be had from it.
class PixelQuad {
public:
    explicit PixelQuad(Builder& builder) : b(builder) {}

    // Quads start at even coordinates.
    Ref coordinate(uint32_t axis) { return b(Op::FToU, {b.input(Builtin::FragCoord)[axis]}) & 1; }

    Ref lane() {
        const Ref x = coordinate(0);
        return x | coordinate(1) << 1;
    }

    Ref swap(Ref value, uint32_t flip) {
        for (uint32_t axis = 0; axis < 2; ++axis)
            if (flip >> axis & 1) value = neighbour(value, axis);
        return value;
    }

    Ref broadcast(Ref value, Ref source) {
        for (uint32_t axis = 0; axis < 2; ++axis) {
            const Ref other = neighbour(value, axis);
            const Ref wanted = source >> axis & 1;
            value = coordinate(axis).eq(wanted).select(value, other);
        }
        return value;
    }

private:
    // Of a number below 2^16.
    Ref small_neighbour(Ref number, uint32_t axis) {
        constexpr uint32_t fine = 2;
        const Ref change = b(Op::FToS, {b.emit(Op::Derivative, Type::b32, {b(Op::UToF, {number})}, fine | axis)});
        const Ref after = number + change;
        const Ref before = number - change;
        return coordinate(axis).eq(0).select(after, before);
    }

    Ref neighbour(Ref value, uint32_t axis) {
        if (const unsigned count = components(value.type()); count > 1) {
            std::array<Value, 4> parts;
            for (unsigned i = 0; i < count; ++i) parts[i] = neighbour(value[i], axis);
            return b.vector(std::span(parts).first(count));
        }
        switch (value.type()) {
            case Type::b1: return small_neighbour(value.select(1, 0), axis).ne(0);
            case Type::b16: return small_neighbour(value.resize(Type::b32), axis).resize(Type::b16);
            case Type::b32: {
                const Ref low = small_neighbour(value & 0xffff, axis);
                return low | small_neighbour(value >> 16, axis) << 16;
            }
            default: {
                const Ref low = neighbour(value.half(0), axis);
                return b.pack(low, neighbour(value.half(1), axis));
            }
        }
    }

    Builder& b;
};

}  // namespace

void quads_by_derivatives(Builder& b) {
    PixelQuad quad(b);
    b.rewrite([&](Value value) -> Value {
        const Inst inst = b.program[value];
        b.set_guard(yes);
        if (inst.op == Op::QuadSwap) return quad.swap(b.ref(inst.args[0]), inst.imm);
        if (inst.op == Op::QuadBroadcast) return quad.broadcast(b.ref(inst.args[0]), b.ref(inst.args[1]));
        return reads_builtin(b.program, value, Builtin::SubgroupLocalInvocationId) ? quad.lane() : value;
    });
}

void quads_by_shuffles(Builder& b) {
    b.rewrite([&](Value value) -> Value {
        const Inst inst = b.program[value];
        if (inst.op != Op::QuadSwap && inst.op != Op::QuadBroadcast) return value;
        const Ref lane = b.input(Builtin::SubgroupLocalInvocationId);
        return b(Op::Shuffle, {inst.args[0], inst.op == Op::QuadSwap ? lane ^ inst.imm : (lane & ~3U) | inst.args[1]});
    });
}

}  // namespace dragoman::waves
