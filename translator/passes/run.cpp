#include "passes/passes.hpp"

namespace dragoman::passes {

void run(ir::Program& program, const Host& host, const DrawOptions& draw,
         const std::function<void(std::string_view)>& after) {
    ir::Builder b(program);
    simplify(b);
    after("simplify");
    add_fixed_function(b, draw);
    if (draw.run_time.scale) scale_resolution(b);
    if (draw.has_shared_buffer) spill_shared_memory(b, host);
    if (draw.run_time.place) place_values(b, *draw.run_time.place);
    after("fit_draw");
    converge_barriers(b);
    order_patch(b);
    after("place_barriers");
    fit_lanes(b, host);
    after("fit_lanes");
    fit_offsets(b, host);
    after("fit_offsets");
    check_bounds(b, host);
    after("check_bounds");
    expand_atomics(b);
    after("expand_atomics");
    spread_addresses(b, host);
    after("spread_addresses");
    lower_demote(b, host);
    after("lower_demote");
    unroll_descriptors(b, host);
    serialize_descriptors(b, host);
    after("serialize_descriptors");
    fit_floats(b, host);
    after("fit_floats");
    lower_widths(b, host);
    after("lower_widths");
    eliminate_dead_code(program);
    after("prune");
    if (draw.numbering) number_bindings(program, *draw.numbering);
    find_shared_writes(program);
    place_interlock(program);
    form_branches(b);
    after("form_branches");
    structurize(b, host);
    after("structurize");
}

}  // namespace dragoman::passes
