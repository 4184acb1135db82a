// Compilers use the registers of I and J again. Where that is under EXEC, the lanes that are off keep I or J, so the
// IR has a choice between one of them and a new value. Mostly nothing reads those lanes, and any value will do. If
// something may, the host's barycentrics give the right one, and a host without them refuses the shader.
#include "gcn/lift/barycentrics.hpp"

#include <algorithm>

#include "gcn/lift/liveness.hpp"

namespace dragoman::gcn {
namespace {

// None for the pull model, the line stipple and half an interpolation.
Ref from_host(Ref placeholder) {
    enum Point : uint32_t { sample, centre, centroid, other };
    const uint32_t bit = detail(placeholder) / 4;
    const uint32_t vertex = 1 + detail(placeholder) % 4;
    if (!is(placeholder, Guest::barycentric) || bit % 4 == other) return {};
    Builder& b = *placeholder.builder;
    constexpr Type weights = ir::vector_of(Type::b32, 3);
    const uint32_t input = b.program.builtin(bit < 4 ? ir::Builtin::BaryCoordKHR : ir::Builtin::BaryCoordNoPerspKHR);
    if (bit % 4 == centre) return b.input(input)[vertex];
    if (bit % 4 == centroid) return b.emit(Op::AtCentroid, weights, {Value{}}, input)[vertex];
    return b.emit(Op::AtSample, weights, {Value{}, b.input(ir::Builtin::SampleId)}, input)[vertex];
}

}  // namespace

void refuse_computing_with_barycentrics(Builder& b) {
    const auto is_raw = [&](Value value) {
        return is(b.ref(value), Guest::barycentric) || is(b.ref(value), Guest::partial);
    };
    for (const BlockId block : b.program.order)
        for (const Value user : b.program.each(b.program.blocks[block].body))
            if (!is_raw(user) && !b.program.is(user, Op::Select) &&
                std::ranges::any_of(b.program.operands(b.program[user]), is_raw))
                fail_at(b.program[user].origin,
                        "computing with I, J, the line stipple or half an interpolation is not supported");
}

void lower_barycentrics(Builder& b, const Host& host) {
    const bool has_barycentrics = host.has(Feature::fragmentShaderBarycentric);
    if (has_barycentrics && find_use(b.program, Op::GuestValue, Uses::all))
        b.replace_all({Op::GuestValue}, [&](Value value) -> Value {
            const Ref made = from_host(b.ref(value));
            return made ? Value{made} : value;
        });
    if (const std::optional<uint32_t> user = find_use(b.program, Op::GuestValue, Uses::computed))
        fail_at(*user, "in some lanes this may depend on a register that still holds {}",
                has_barycentrics ? "the pull model's values, the line stipple or half an interpolation"
                                 : "I or J, so it needs fragmentShaderBarycentric, which the device lacks");
    b.replace_all({Op::GuestValue}, [&](Value) { return b.undef(Type::b32); });
}

}  // namespace dragoman::gcn
