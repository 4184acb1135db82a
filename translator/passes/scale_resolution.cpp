// An emulator may make the target, and any 2D image, larger than the guest's by a factor. Normalized coordinates do not
// notice. What counts in pixels is divided by the factor on its way in, and multiplied on its way out.
#include "lower/images.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

class Scaler {
public:
    explicit Scaler(Builder& builder) : b(builder), program(builder.program) {}

    Value visit(Value value) {
        const Inst inst = program[value];
        const auto given = program.unguarded(inst);
        std::vector<Value> args(given.begin(), given.end());
        if (inst.op == Op::LoadInput) {
            if (program.varyings[inst.imm].builtin != Builtin::FragCoord) return value;
            return with_x_and_y(b.input(inst.imm), [&](Ref x, unsigned) { return in_guest_pixels(x); });
        }
        if (inst.op == Op::StoreOutput) {
            if (program.varyings[inst.imm].builtin != Builtin::PointSize) return value;
            args[3] = b(Op::FMul, {args[3], target_scale()}, any);
            b.emit(inst.op, inst.type, args, inst.imm);
            return {};
        }
        const Ref scale = scale_of(args[0]);
        if (!scale) return value;
        if (inst.op == Op::ImageSize) return guest_size(args[0], b.ref(args[1]), scale);
        const bool is_read = inst.op == Op::Fetch || inst.op == Op::ImageRead;
        Value& coordinates = args[is_read ? image_operand::coordinates : 1];
        coordinates = with_x_and_y(b.ref(coordinates), [&](Ref x, unsigned axis) { return texel(x, axis, scale); });
        // The front end's check was against the guest's size, which is rounded.
        const Flags flags = inst.op == Op::ImageAtomic ? inst.own_flags() : inst.own_flags() & flag::residency;
        const Ref result = b.emit(inst.op, inst.type, args, inst.imm, flags);
        return inst.type == Type::none ? Value{} : Value{result};
    }

private:
    static constexpr Flags any = flag::relaxed;

    Ref target_scale() { return b.run_time({RunTimeValue::Kind::target_scale}); }
    Ref in_guest_pixels(Ref x) { return b(Op::FDiv, {x, target_scale()}, any); }

    // None for an image that is never scaled.
    Ref scale_of(Value descriptor) {
        const Resource& image = program.resource_of(descriptor);
        if (image.image.dim != Dim::d2 || image.count == 0) return {};
        return b.run_time({.kind = RunTimeValue::Kind::image_scale, .guest = image.guest, .count = image.count},
                          b.ref(program[descriptor].args[0]));
    }

    template <class Change>
    Ref with_x_and_y(Ref vector, const Change& change) {
        std::array<Value, 4> parts;
        const unsigned count = components(vector.type());
        for (unsigned i = 0; i < count; ++i) parts[i] = i < 2 ? change(vector[i], i) : vector[i];
        return b.vector(std::span(parts).first(count));
    }

    // A level's size follows from the first's, since halving and scaling round differently.
    Ref guest_size(Value image, Ref level, Ref scale) {
        return with_x_and_y(image_size(b, image), [&](Ref side, unsigned) {
            const Ref quotient = b(Op::FDiv, {b(Op::UToF, {side}), scale}, any);
            const Ref first = b(Op::FToU, {b(Op::FRound, {quotient}, any)});
            return (level ? first >> level : first).with(Op::UMax, 1);
        });
    }

    // A pixel takes the texel that lies within the guest's as it does itself, so that a copy keeps all the detail.
    Ref texel(Ref x, unsigned axis, Ref scale) {
        Ref place = b(Op::SToF, {x.with(Op::SMax, -1).with(Op::SMin, 1 << 16)});
        if (program.stage == Stage::fragment) {
            const Ref pixel = in_guest_pixels(b.input(Builtin::FragCoord)[axis]);
            const Ref within = b(Op::FFract, {pixel}, any);
            place = b(Op::FAdd, {place, b(Op::FMin, {within, b.f32(0.99F)}, any)}, any);
        }
        return b(Op::FToS, {b(Op::FFloor, {b(Op::FMul, {place, scale}, any)}, any)});
    }

    Builder& b;
    Program& program;
};

}  // namespace

void scale_resolution(Builder& b) {
    using enum Op;
    Scaler scaler(b);
    b.rewrite([&](Value value) {
        const Op op = b.program[value].op;
        const bool counts_pixels = op == LoadInput || op == StoreOutput || op == ImageSize || op == Fetch ||
                                   op == ImageRead || op == ImageWrite || op == ImageAtomic;
        return counts_pixels ? scaler.visit(value) : value;
    });
}

}  // namespace dragoman::passes
