// What the handlers of instructions work with. Each family of instructions.inc has its handler in a file of its own.
#pragma once

#include "gcn/lift/attributes.hpp"
#include "gcn/lift/operands.hpp"
#include "gcn/lift/spills.hpp"
#include "gcn/lift/tables.hpp"

namespace dragoman::gcn {

using ir::add;
using ir::add_carrying;
using ir::subtract_borrowing;
using ir::Sum;

struct Lifter : Operands {
    Lifter(Builder& builder, const Flow& its_flow, Tables& its_tables)
        : Operands(builder, its_flow), shader(its_tables.shader), tables(its_tables), attributes(shader) {}

    bool has_whole_waves() const { return program.modes.exec_form != ir::ExecForm::one_lane; }
    // What a store or an atomic gives to memory, and what a load or an atomic gets back.
    Words read_data(uint32_t code, Access how);
    void write_result(Access how, const Words& words);

    const Shader& shader;
    Tables& tables;
    Attributes attributes;
    Spills spills;
    std::array<std::optional<uint32_t>, 32> vertex_inputs;  // varyings, by Location
    std::array<std::optional<uint32_t>, 32> outputs;
    Value helper = ir::no;          // this lane only serves its quad
    Value jump_target;              // of the instruction that ends the block
    uint32_t cuts = 0;              // a geometry shader's resource that says which of its vertices start a strip
    bool has_stage_memory = false;  // there is work for lower_stage_memory()
};

void start_wave(Lifter& l);
// What a wave and a copy shader both start with. `runs` is this lane's bit of EXEC.
void start_running(Lifter& l, uint32_t rsrc1, Ref runs);
// Gives points the size 1, unless the code exports one.
void size_points(Lifter& l);
void end_wave(Lifter& l);

// The families.
void lift_scalar(Lifter& l);
void lift_scalar_compare(Lifter& l);
void lift_mask(Lifter& l);
void lift_flow(Lifter& l);
void lift_system(Lifter& l);
void lift_scalar_load(Lifter& l);
void lift_relative(Lifter& l);
void lift_lanes(Lifter& l);
void lift_integer(Lifter& l);
void lift_float(Lifter& l);
void lift_pro_integer(Lifter& l);
void lift_packed(Lifter& l);
void lift_convert(Lifter& l);
void lift_division(Lifter& l);
void lift_cube(Lifter& l);
void lift_compare(Lifter& l);
void lift_interpolate(Lifter& l);
void lift_export(Lifter& l);
void lift_lds(Lifter& l);
void lift_buffer(Lifter& l);
void lift_flat(Lifter& l);
void lift_image(Lifter& l);
void lift_sample(Lifter& l);

// What several families share.
void export_vertex(Lifter& l);
Ref bitwise(Action action, Ref x, Ref y);
Ref whole_quads(Ref word);
Ref first_from_top(Ref x, bool is_signed);
// `count` ones from bit `first` on. Only the low five bits of each count.
Ref bit_mask(Ref count, Ref first);
Ref masked_field(Ref x, Ref first, Ref count, bool is_signed);
Ref scale_by_power(Ref x, Ref exponent, Flags flags);
Ref float_result(Lifter& l);
// Lifts an instruction on 32-bit integers whose clamp bit saturates it. False for one on which the bit has no effect.
bool lift_saturating(Lifter& l);
Ref has_thread(Builder& b);
Ref quad_any(Lifter& l, Ref truth);
Ref read_first_lane(Lifter& l, Ref value);
Ref lds_of(Lifter& l);
Ref read_lds_direct(Lifter& l);
// A flat access at an address that the instruction has worked out.
Words flat_access(Lifter& l, Pair address, Access how, const Words& data);
void load_scalar_buffer(Lifter& l, Ref offset);
Ref derivative_in(Ref minuend, Ref subtrahend);
Ref lower_quad(Ref value, uint32_t pattern);
Ref lower_cube(Ref x, Ref y, Ref z, uint32_t which);
// The direction of a point on a cube's face. With `major` 0, the direction's change for a change in s and t.
std::array<Ref, 3> cube_direction(Ref face, Ref sc, Ref tc, Ref major);

}  // namespace dragoman::gcn
