// Special registers, and what the lanes of a warp or a workgroup do together.
#include "lower/memory.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// Which chip this is, where on it the warp runs, and its counters. Games read these, and nothing that they draw depends
// on the answer. A kernel may use its place to index memory that no other warp has.
bool describes_the_chip(std::string_view name, Driver driver) {
    if (name == "VIRTID" || name == "VIRTCFG") return driver != Driver::cuda;
    return name == "AFFINITY" || name == "SHADER_TYPE" || name == "HWTASKID" || name == "REGALLOC" ||
           name.starts_with("MACHINE_ID") || name.starts_with("PM") || name.starts_with("DIRECTCBEWRITE") ||
           name.find("ERRORSTATUS") != std::string_view::npos;
}

}  // namespace

// In tessellation the lane's number serves as a vertex's handle, so a patch starts at lane 0.
Ref Lifter::lane() {
    if (shader.stage == Stage::tess_control) return b.input(Builtin::InvocationId);
    return shader.stage == Stage::tess_eval ? zero : b.emit(Op::LaneId, Type::b32);
}

Ref Lifter::quad_lane() { return b.emit(Op::LaneId, Type::b32) & 3; }

Ref Lifter::special(uint32_t number) {
    const Stage stage = shader.stage;
    const auto of_workgroup = [&](Builtin which, uint32_t axis) {
        require_stage(stage == Stage::compute);
        const bool is_flat = which == Builtin::LocalInvocationId && shader.modes.workgroup_size[axis] == 1;
        return is_flat ? zero : b.input(which)[axis];
    };
    const auto input_vertices = [&] {
        if (stage == Stage::tess_control || stage == Stage::tess_eval) return b.input(Builtin::PatchVertices) & 0xff;
        return b.u32(stage == Stage::geometry ? vertices_of(shader.modes.input_primitive) : 1);
    };
    const auto from_lane = [&](uint32_t mask) { return b.u32(mask) << b.emit(Op::LaneId, Type::b32); };
    const std::string_view name = special_register_name(number);
    if (name == "LANEID") return lane();
    if (name.starts_with("TID.")) return of_workgroup(Builtin::LocalInvocationId, number - 0x21);
    if (name.starts_with("CTAID.")) return of_workgroup(Builtin::WorkgroupId, number - 0x25);
    if (name == "TID") {
        Ref all = zero;
        for (uint32_t axis = 0; axis < 3; ++axis)
            all = all | of_workgroup(Builtin::LocalInvocationId, axis) << std::array{0, 16, 26}[axis];
        return all;
    }
    if (name == "NTID") {
        Ref all = b.u32(1);
        for (uint32_t axis = 0; axis < 3; ++axis) all = all * of_workgroup(Builtin::WorkgroupSize, axis);
        return all;
    }
    if (name == "EQMASK") return from_lane(1);
    if (name == "LTMASK") return ~from_lane(~0U);
    if (name == "LEMASK") return ~from_lane(~1U);
    if (name == "GTMASK") return from_lane(~1U);
    if (name == "GEMASK") return from_lane(~0U);
    if (name == "INVOCATION_ID")
        return stage == Stage::tess_control || (stage == Stage::geometry && !shader.passthrough)
                   ? b.input(Builtin::InvocationId)
                   : zero;
    // Byte 0 would be the primitive's place among those of the warp, which the code multiplies by byte 2.
    if (name == "INVOCATION_INFO") return input_vertices() << 16;
    if (name == "PRIM_TYPE") return input_vertices() << 8;
    if (name == "Y_DIRECTION") return b.f32(shader.y_direction);
    if (name == "THREAD_KILL") return stage == Stage::fragment ? b.emit(Op::IsHelper, Type::b1).select(~0U, 0) : zero;
    if (name.starts_with("WSCALEFACTOR")) return b.f32(1);
    if (name == "SWINLO") return b.u32(shared_window);
    if (name == "LWINLO") return b.u32(local_window);
    if (name == "SWINSZ" || name == "LWINSZ") return b.u32(1 << 24);
    if (name == "SMEMSZ") return b.u32(shader.shared_size);
    if (name == "SMEMBANKS") return b.u32(32);
    if (name == "LMEMLOSZ") return b.u32(shader.local_size);
    if (name == "LMEMHIOFF") return b.u32((1 << 24) - shader.high_local_size);
    if (name.starts_with("CLOCK")) return b.emit(Op::Clock, vector_of(Type::b32, 2))[name == "CLOCKHI"];
    if (describes_the_chip(name, shader.driver)) return zero;
    refuse("this register describes the guest's own hardware or driver");
}

void Lifter::special_register() { result(special(bits(20, 8))); }

// The last operand has the lanes' bound in its low bits, and from bit 8 on the bits of a lane's number that stay.
void Lifter::shuffle() {
    enum Mode : uint32_t { indexed, up, down, butterfly };
    const uint32_t mode = bits(30, 2);
    const Ref value = reg(8);
    const Ref step = (bit(28) ? b.u32(bits(20, 5)) : reg(20)) & 31;
    const Ref control = bit(29) ? b.u32(bits(34, 13)) : reg(39);
    const auto known = step.constant();
    if (shader.stage == Stage::fragment && control.constant() == 0x1c03 && known && *known < 4 &&
        (mode == indexed || mode == butterfly)) {
        const auto distance = static_cast<uint32_t>(*known);
        result(mode == indexed ? b(Op::QuadBroadcast, {value, step})
               : distance == 0 ? value
                               : b.emit(Op::QuadSwap, Type::b32, {value}, distance));
        return set_predicate(48, yes);
    }
    const Ref own = b.emit(Op::LaneId, Type::b32);
    const Ref fixed = control.field(8, 5);
    const Ref first = own & fixed;
    const Ref moving = fixed ^ 31;
    const Ref bound = first | (control & moving);
    const Ref wanted = mode == indexed ? first | (step & moving)
                       : mode == up    ? own - step
                       : mode == down  ? own + step
                                       : own ^ step;
    const Ref inside = wanted.compare((mode == up ? greater : less) | equal | is_signed, bound);
    result(b(Op::Shuffle, {value, inside.select(wanted, own)}));
    set_predicate(48, inside);
}

void Lifter::vote() {
    const Ref truth = predicate(39);
    if (bits(0, 8) != rz) result(b.emit(Op::Ballot, vector_of(Type::b32, 4), {truth})[0]);
    if (bits(45, 3) == pt) return;
    const Ref outcome = b(bits(48, 2) == 1 ? Op::Any : Op::All, {truth});
    set_predicate(45, bits(48, 2) == 2 ? outcome | ~b(Op::Any, {truth}) : outcome);
}

// They turn a quad's idle lanes on and off. A fragment shader's are on already.
void Lifter::whole_quads() { require_stage(shader.stage == Stage::fragment); }

void Lifter::barrier() {
    enum Mode : uint32_t { sync, arrive, reduce, scan };
    const uint32_t mode = bits(32, 3);
    if (shader.stage == Stage::tess_control && mode == sync) return;  // see passes::order_patch()
    require_stage(shader.stage == Stage::compute);
    const auto& size = shader.modes.workgroup_size;
    // Mesa's NAK leaves the count's field empty, which reads as `BAR.SYNC RZ, R0`. The hardware pays no heed to R0.
    const bool has_no_count = !bit(44) && bits(8, 8) == rz && bits(20, 12) == 0;
    const auto threads = (bit(43) || has_no_count ? b.u32(bits(20, 12)) : reg(20) & 0xfff).constant();
    const bool is_for_all =
        threads == 0 || (threads && size[0] != 0 && *threads >= uint64_t{size[0]} * size[1] * size[2]);
    if ((mode != sync && mode != reduce) || !is_for_all)
        refuse("Vulkan's barriers are for the whole workgroup, and always wait");
    shares_memory = true;
    const auto wait_for_all = [&] { b.emit(Op::Barrier, Type::none, {}, wait | shared_memory | buffers | images); };
    if (mode == sync) return wait_for_all();

    // A word of our own counts the lanes for which the predicate holds, and above them those for which it does not.
    if (!tally) {
        declared.push_back({&tally, ResourceKind::shared, {}});
        tally = program.add({.kind = ResourceKind::shared, .size = 4});
    }
    const Ref word = b.descriptor(*tally);
    wait_for_all();
    atomic(b, word, zero, AtomicOp::exchange, zero);
    wait_for_all();
    atomic(b, word, zero, AtomicOp::add, predicate(39).select(1, 0x10000));
    wait_for_all();
    const Ref counts = load(b, word, zero);
    const Ref truth = bits(35, 2) == 1 ? counts.ult(0x10000) : (counts & 0xffff).ne(0);
    b.write(barrier_truth, truth);
    b.write(barrier_count, bits(35, 2) == 0 ? counts & 0xffff : truth.select(~0U, 0));
}

void Lifter::barrier_result() {
    if (bits(32, 2) != 1) refuse("it saves barriers for the driver's context switch");
    result(b.read(barrier_count, Type::b32));
    set_predicate(45, test_flag(barrier_truth));
}

}  // namespace dragoman::maxwell
