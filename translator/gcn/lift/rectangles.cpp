#include "gcn/lift/rectangles.hpp"

#include "base/error.hpp"

namespace dragoman::gcn {
namespace {

// A varying, or an element of one, on its way through.
struct Passed {
    uint32_t input;
    uint32_t output;
    ir::Value element;
};

// The vertex at the right angle is the one opposite the longest edge.
ir::Ref corner_of(ir::Builder& b, uint32_t position) {
    constexpr ir::Flags any = ir::flag::relaxed;
    const auto on_screen = [&](uint32_t vertex, unsigned axis) {
        const ir::Ref clip = b.input(position, b.u32(vertex % 3));
        return b(ir::Op::FDiv, {clip[axis], clip[3]}, any);
    };
    const auto along = [&](uint32_t opposite, unsigned axis) {
        return b(ir::Op::FAbs, {b(ir::Op::FSub, {on_screen(opposite + 1, axis), on_screen(opposite + 2, axis)}, any)});
    };
    std::array<ir::Ref, 3> lengths;
    for (uint32_t i = 0; i < 3; ++i) lengths[i] = b(ir::Op::FAdd, {along(i, 0), along(i, 1)}, any);
    const ir::Ref of_first_two = b.fcmp(ir::less, lengths[0], lengths[1], any).select(1, 0);
    const ir::Ref longer = b(ir::Op::FMax, {lengths[0], lengths[1]}, any);
    return b.fcmp(ir::less, longer, lengths[2], any).select(2, of_first_two);
}

}  // namespace

Rectangles::Rectangles(const Node& given)
    : clip_distances_(given["clip_distances"].u32(0)), cull_distances_(given["cull_distances"].u32(0)) {
    if (!given) fail("a geometry shader without code needs the state's \"rectangles\"");
    given.allow({"locations", "clip_distances", "cull_distances", "layered"});
    if (given["layered"].flag())
        fail(
            "rectangles need a geometry shader, which cannot read the layer or the viewport that the stage before "
            "chose");
    if (uint64_t{clip_distances_} + cull_distances_ > 8) fail("the state's \"rectangles\" has more than 8 distances");
    for (const Node& location : given["locations"].items()) locations_.push_back(location.within(0, 31));
    std::ranges::sort(locations_);
    locations_.erase(std::unique(locations_.begin(), locations_.end()), locations_.end());
}

void Rectangles::lift(ir::Program& program, const ir::Plan&) {
    program.stage = Stage::geometry;
    program.modes.output_vertices = 4;
    program.add_block();
    ir::Builder b(program);
    b.enter(0);

    const uint32_t position = program.builtin(ir::Builtin::Position);
    std::vector<Passed> all{{position, program.builtin(ir::Builtin::Position, true)}};
    for (const uint32_t location : locations_) {
        const ir::Type type = ir::vector_of(ir::Type::b32, 4);
        const uint32_t input = program.add(ir::Varying{.location = location, .type = type});
        all.push_back({input, program.add(ir::Varying{.output = true, .location = location, .type = type})});
    }
    for (const auto& [which, count] :
         {std::pair(ir::Builtin::ClipDistance, clip_distances_), std::pair(ir::Builtin::CullDistance, cull_distances_)})
        for (uint32_t i = 0; i < count; ++i) {
            const uint32_t input = program.builtin(which);
            all.push_back({input, program.builtin(which, true), b.u32(i)});
            program.varyings[input].elements = program.varyings[all.back().output].elements = count;
        }
    for (const Passed& one : all) program.varyings[one.input].vertices = 3;

    // The strip starts at the corner and keeps the order of the vertices, and so their winding.
    const ir::Ref corner = corner_of(b, position);
    const auto read = [&](const Passed& one, uint32_t step) {
        return b.input(one.input, (corner + step).with(ir::Op::URem, 3), one.element);
    };
    const auto opposite = [&](const Passed& one) {
        std::vector<ir::Value> parts(ir::components(program.varyings[one.input].type));
        for (unsigned i = 0; i < parts.size(); ++i) {
            const ir::Ref edge = b(ir::Op::FSub, {read(one, 2)[i], read(one, 0)[i]}, ir::flag::any_denormals);
            parts[i] = b(ir::Op::FAdd, {read(one, 1)[i], edge}, ir::flag::any_denormals);
        }
        return b.vector(parts);
    };
    for (uint32_t step = 0; step < 4; ++step) {
        for (const Passed& one : all) b.output(one.output, step < 3 ? read(one, step) : opposite(one), {}, one.element);
        b.emit(ir::Op::EmitVertex, ir::Type::none);
    }
    b.finish();
}

}  // namespace dragoman::gcn
