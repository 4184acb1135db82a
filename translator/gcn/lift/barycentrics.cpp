// Compilers use the registers of I and J again. Where that is under EXEC, the lanes that are off keep I or J, so the
// IR has a choice between one of them and a new value. Mostly nothing reads those lanes, and any value will do. If
// something may, the host's barycentrics give the right one, and a host without them refuses the shader.
#include "gcn/lift/barycentrics.hpp"

#include "gcn/lift/liveness.hpp"

namespace dragoman::gcn {
namespace {

bool is_line_stipple(Ref placeholder) { return detail(placeholder) / 4 == 7; }

// None for the line stipple and half an interpolation.
Ref from_host(Ref placeholder) {
    enum Point : uint32_t { sample, centre, centroid, pull_model };
    const uint32_t bit = detail(placeholder) / 4;
    const uint32_t vertex = 1 + detail(placeholder) % 4;
    if (!is(placeholder, Guest::barycentric) || is_line_stipple(placeholder)) return {};
    Builder& b = *placeholder.builder;
    // It has I / W, J / W and 1 / W, which are linear on the screen.
    if (bit == pull_model) {
        const Ref over_w = b.input(ir::Builtin::FragCoord)[3];
        if (vertex == 3) return over_w;
        return b(Op::FMul, {b.input(ir::Builtin::BaryCoordKHR)[vertex], over_w}, ir::flag::any_denormals);
    }
    constexpr Type weights = ir::vector_of(Type::b32, 3);
    const uint32_t input = b.program.builtin(bit < 4 ? ir::Builtin::BaryCoordKHR : ir::Builtin::BaryCoordNoPerspKHR);
    if (bit % 4 == centre) return b.input(input)[vertex];
    if (bit % 4 == centroid) return b.emit(Op::AtCentroid, weights, {Value{}}, input)[vertex];
    return b.emit(Op::AtSample, weights, {Value{}, b.input(ir::Builtin::SampleId)}, input)[vertex];
}

}  // namespace

void refuse_computing_with_barycentrics(Builder& b, const Host& host) {
    const auto is_raw = [&](Ref value) { return is(value, Guest::barycentric) || is(value, Guest::partial); };
    for (const BlockId block : b.program.order)
        for (const Value user : b.program.each(b.program.blocks[block].body)) {
            if (is_raw(b.ref(user)) || b.program.is(user, Op::Select)) continue;
            for (const Value operand : b.program.operands(b.program[user])) {
                if (!is(b.ref(operand), Guest::barycentric)) continue;
                if (is_line_stipple(b.ref(operand)))
                    fail_at(b.program[user].origin, "Vulkan has no line stipple to read");
                if (!host.has(Feature::fragmentShaderBarycentric))
                    fail_at(b.program[user].origin,
                            "computing with I, J or the pull model needs fragmentShaderBarycentric, which the device "
                            "lacks");
            }
        }
}

void lower_barycentrics(Builder& b, const Host& host) {
    const bool has_barycentrics = host.has(Feature::fragmentShaderBarycentric);
    const bool may_be_read = !has_barycentrics || find_use(b.program, Op::GuestValue, Uses::all);
    if (has_barycentrics && may_be_read)
        b.replace_all({Op::GuestValue}, [&](Value value) -> Value {
            const Ref made = from_host(b.ref(value));
            return made ? Value{made} : value;
        });
    if (const auto user = may_be_read ? find_use(b.program, Op::GuestValue, Uses::computed) : std::nullopt)
        fail_at(*user, "in some lanes this may depend on a register that still holds {}",
                has_barycentrics ? "the line stipple or half an interpolation"
                                 : "I or J, so it needs fragmentShaderBarycentric, which the device lacks");
    b.replace_all({Op::GuestValue}, [&](Value) { return b.undef(Type::b32); });
}

}  // namespace dragoman::gcn
