// Compilers use the registers of I and J again. Where that is under EXEC, the lanes that are off keep I or J, so the
// IR has a choice between one of them and a new value. Mostly nothing reads those lanes, and any value will do. If
// something may, the host's barycentrics give the right one, and a host without them refuses the shader.
#include "gcn/barycentrics.hpp"

#include "gcn/liveness.hpp"
#include "passes/passes.hpp"

namespace dragoman::gcn {
namespace {

// None for the pull model, the line stipple and half an interpolation.
Ref from_host(Lifter& l, Value placeholder) {
    enum Point : uint32_t { sample, centre, centroid, other };
    const uint32_t bit = l.detail(placeholder) / 4;
    const uint32_t vertex = 1 + l.detail(placeholder) % 4;
    if (!l.is(placeholder, Guest::barycentric) || bit % 4 == other) return {};
    ir::Builder& b = l.b;
    constexpr Type weights = ir::vector_of(Type::b32, 3);
    const uint32_t input = l.program.builtin(bit < 4 ? ir::Builtin::BaryCoordKHR : ir::Builtin::BaryCoordNoPerspKHR);
    if (bit % 4 == centre) return b.input(input)[vertex];
    if (bit % 4 == centroid) return b.emit(Op::AtCentroid, weights, {Value{}}, input)[vertex];
    return b.emit(Op::AtSample, weights, {Value{}, b.input(ir::Builtin::SampleId)}, input)[vertex];
}

}  // namespace

void lower_barycentrics(Lifter& l) {
    const std::function<bool(Value)> is_left = [&](Value value) { return l.program.is(value, Op::GuestValue); };
    const auto replace_by = [&](auto make) {
        l.b.rewrite([&](Value value) -> Value {
            const Value made = is_left(value) ? make(value) : Ref{};
            return made ? made : l.b.refold(value);
        });
    };
    // Now that masks are lowered, many of the conditions fold.
    l.program.is_dirty = true;
    passes::simplify(l.b);
    passes::eliminate_dead_code(l.program);
    const bool has_barycentrics = l.source.host.has(Feature::fragmentShaderBarycentric);
    if (has_barycentrics && find_use(l.program, is_left, Uses::all))
        replace_by([&](Value value) { return from_host(l, value); });
    if (const std::optional<uint32_t> user = find_use(l.program, is_left, Uses::computed))
        fail_at(*user, "in some lanes this may depend on a register that still holds {}",
                has_barycentrics ? "the pull model's values, the line stipple or half an interpolation"
                                 : "I or J, so it needs fragmentShaderBarycentric, which the device lacks");
    replace_by([&](Value) { return l.b.undef(Type::b32); });
}

}  // namespace dragoman::gcn
