// The passes, a file each.
#pragma once

#include <functional>

#include "base/draw_options.hpp"
#include "base/host.hpp"
#include "ir/builder.hpp"

namespace dragoman::passes {

// Removes needless phis and decided branches, and folds and shares what that lays open.
void simplify(ir::Builder& b);

// Removes what no effect depends on, and counts uses.
void eliminate_dead_code(ir::Program& program);

// Makes a stage's varyings agree with what stands before and after it.
void fit_interface(ir::Program& program, const Interface& interface);

// Supplies the second source of blending, a viewport transform and the distances from clip planes.
void add_fixed_function(ir::Builder& b, const DrawOptions& draw);

// Lets the code count in the guest's pixels, where the target and the images are larger by a factor.
void scale_resolution(ir::Builder& b);

// Moves shared memory to a storage buffer, if the device has too little.
void spill_shared_memory(ir::Builder& b, const Host& host);

// Lays out the values that are read at run time, and loads them from their block.
void place_values(ir::Builder& b, const BlockPlace& place);

// Gives the guest's resources that are in use consecutive bindings. Needs counted uses.
void number_bindings(ir::Program& program, const Numbering& numbering);

// Keeps every access within its array, buffer or image.
void check_bounds(ir::Builder& b, const Host& host);

// Adds to the coordinates those texel offsets that the host does not take.
void fit_offsets(ir::Builder& b, const Host& host);

// Discards with OpKill, on a host that cannot make a pixel a helper.
void lower_demote(ir::Builder& b, const Host& host);

// Hides that all lanes load from one device address, from a driver that would then do it for lanes that are off.
void spread_addresses(ir::Builder& b, const Host& host);

// Marks the resources that are aliased or coherent. Needs a program without dead code.
void find_shared_writes(ir::Program& program);

// Makes loops of the atomic operations that Vulkan lacks.
void expand_atomics(ir::Builder& b);

// Repeats an access for each element of a short array of descriptors that the host cannot index at run time.
void unroll_descriptors(ir::Builder& b, const Host& host);

// Makes loops of the accesses through non-uniform descriptors that the host cannot index so.
void serialize_descriptors(ir::Builder& b, const Host& host);

// Moves the barriers that only some of a workgroup's threads may reach to where all of them pass.
void converge_barriers(ir::Builder& b);

// Supplies the barriers that a tess control shader leaves out because its lanes run in step on the guest.
void order_patch(ir::Builder& b);

// Puts the guest's waves onto the host's subgroups, and supplies their lockstep.
void fit_lanes(ir::Builder& b, const Host& host);

// Chooses the host's float controls, and emulates the roundings and denormals that they do not give.
void fit_floats(ir::Builder& b, const Host& host);

// Computes 16-bit and 64-bit values in 32 bits, on a host that lacks their types.
void lower_widths(ir::Builder& b, const Host& host);

// Puts the accesses to `ordered` resources into one critical section.
void place_interlock(ir::Program& program);

// Turns guards into branches, and moves what only they need under them. Needs counted uses.
void form_branches(ir::Builder& b);

// Gives the graph the shape that SPIR-V asks for.
void structurize(ir::Builder& b, const Host& host);

// A step of that for some drivers, after which values may be cut off from their uses.
void add_loop_exits(ir::Builder& b);

// All of them, in order. `after` is called with each one's name.
void run(ir::Program& program, const Host& host, const DrawOptions& draw,
         const std::function<void(std::string_view)>& after);

}  // namespace dragoman::passes
