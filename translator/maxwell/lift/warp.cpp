// Special registers, and what the lanes of a warp or a workgroup do together.
#include "lower/memory.hpp"
#include "maxwell/lift/lifter.hpp"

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

Ref special(Lifter& l, uint32_t number) {
    Builder& b = l.b;
    const Shader& shader = l.shader;
    const Ref zero = l.zero;
    const Stage stage = shader.stage;
    const auto of_workgroup = [&](Builtin which, uint32_t axis) {
        l.require_stage(stage == Stage::compute);
        const bool is_flat = which == Builtin::LocalInvocationId && shader.modes.workgroup_size[axis] == 1;
        return is_flat ? zero : b.input(which)[axis];
    };
    const auto input_vertices = [&] {
        if (stage == Stage::tess_control || stage == Stage::tess_eval) return b.input(Builtin::PatchVertices) & 0xff;
        return b.u32(stage == Stage::geometry ? vertices_of(shader.modes.input_primitive) : 1);
    };
    const auto from_lane = [&](uint32_t mask) { return b.u32(mask) << b.emit(Op::LaneId, Type::b32); };
    const std::string_view name = special_register_name(number);
    // In tessellation the lane's number serves as a vertex's handle, so a patch starts at lane 0.
    if (name == "LANEID" && stage == Stage::tess_control) return b.input(Builtin::InvocationId);
    if (name == "LANEID") return stage == Stage::tess_eval ? zero : b.emit(Op::LaneId, Type::b32);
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
    if (name == "Y_DIRECTION") return b.f32(y_direction_of(shader));
    if (name == "THREAD_KILL") return stage == Stage::fragment ? b.emit(Op::IsHelper, Type::b1).select(~0U, 0) : zero;
    if (name.starts_with("WSCALEFACTOR")) return b.f32(1);
    if (name == "SWINLO") return b.u32(shared_window);
    if (name == "LWINLO") return b.u32(local_window);
    if (name == "SWINSZ" || name == "LWINSZ") return b.u32(1 << 24);
    if (name == "SMEMSZ") return l.descriptors.shared_size(b);
    if (name == "SMEMBANKS") return b.u32(32);
    if (name == "LMEMLOSZ") return b.u32(shader.local_size);
    if (name == "LMEMHIOFF") return b.u32((1 << 24) - shader.high_local_size);
    if (name.starts_with("CLOCK")) return b.emit(Op::Clock, vector_of(Type::b32, 2))[name == "CLOCKHI"];
    if (describes_the_chip(name, shader.driver)) return zero;
    l.refuse("this register describes the guest's own hardware or driver");
}

// A word of our own counts the lanes for which the predicate holds, and above them those for which it does not.
void reduce_at_barrier(Lifter& l, const op::BAR& in, const std::function<void()>& wait_for_all) {
    Builder& b = l.b;
    if (!l.tally) l.tally = b.program.add({.kind = ResourceKind::shared, .size = 4});
    const Ref word = b.descriptor(*l.tally);
    wait_for_all();
    atomic(b, word, l.zero, AtomicOp::exchange, l.zero);
    wait_for_all();
    atomic(b, word, l.zero, AtomicOp::add, l.get(in.a).select(1, 0x10000));
    wait_for_all();
    const Ref counts = load(b, word, l.zero);
    const Ref truth = in.reduction == op::BAR::all ? counts.ult(0x10000) : (counts & 0xffff).ne(0);
    b.write(variable::barrier_truth, truth);
    b.write(variable::barrier_count, in.reduction == op::BAR::count ? counts & 0xffff : truth.select(~0U, 0));
}

}  // namespace

Ref quad_lane(Builder& b) { return b.emit(Op::LaneId, Type::b32) & 3; }

void lift(Lifter& l, const op::S2R& in) { l.set(in.to.reg, special(l, in.which)); }

void lift(Lifter& l, const op::CS2R& in) { l.set(in.to.reg, special(l, in.which)); }

// `bounds` has the last lane in its low bits, and from bit 8 on the bits of a lane's number that stay.
void lift(Lifter& l, const op::SHFL& in) {
    using enum op::SHFL::Mode;
    constexpr uint32_t within_quad = 0x1c03;
    Builder& b = l.b;
    const Ref value = l.bits(in.a);
    const Ref step = l.bits(in.step) & 31;
    const Ref control = l.bits(in.bounds);
    const auto known = step.constant();
    if (l.shader.stage == Stage::fragment && control.constant() == within_quad && known && *known < 4 &&
        (in.mode == indexed || in.mode == butterfly)) {
        const auto distance = static_cast<uint32_t>(*known);
        l.set(in.to.reg, in.mode == indexed ? b(Op::QuadBroadcast, {value, step})
                         : distance == 0    ? value
                                            : b.emit(Op::QuadSwap, Type::b32, {value}, distance));
        return l.set_predicate(in.is_inside, yes);
    }
    const Ref own = b.emit(Op::LaneId, Type::b32);
    const Ref fixed = control.field(8, 5);
    const Ref first = own & fixed;
    const Ref moving = fixed ^ 31;
    const Ref bound = first | (control & moving);
    const Ref wanted = in.mode == indexed ? first | (step & moving)
                       : in.mode == up    ? own - step
                       : in.mode == down  ? own + step
                                          : own ^ step;
    const Ref inside = wanted.compare((in.mode == up ? greater : less) | equal | is_signed, bound);
    l.set(in.to.reg, b(Op::Shuffle, {value, inside.select(wanted, own)}));
    l.set_predicate(in.is_inside, inside);
}

void lift(Lifter& l, const op::VOTE& in) {
    Builder& b = l.b;
    const Ref truth = l.get(in.a);
    if (in.ballot.reg != rz) l.set(in.ballot.reg, b.emit(Op::Ballot, vector_of(Type::b32, 4), {truth})[0]);
    if (in.outcome == pt) return;
    const Ref outcome = b(in.mode == op::VOTE::any ? Op::Any : Op::All, {truth});
    l.set_predicate(in.outcome, in.mode == op::VOTE::equal ? outcome | ~b(Op::Any, {truth}) : outcome);
}

// They turn a quad's idle lanes on and off. A fragment shader's are on already.
void lift(Lifter& l, const op::SAM&) { l.require_stage(l.shader.stage == Stage::fragment); }

void lift(Lifter& l, const op::RAM&) { l.require_stage(l.shader.stage == Stage::fragment); }

void lift(Lifter& l, const op::BAR& in) {
    if (l.shader.stage == Stage::tess_control && in.mode == op::BAR::sync) return;  // see passes::order_patch()
    l.require_stage(l.shader.stage == Stage::compute);
    const auto& size = l.shader.modes.workgroup_size;
    // Mesa's NAK leaves the count's field empty, which reads as `BAR.SYNC RZ, R0`. The hardware pays no heed to R0.
    const bool has_no_count = in.name.kind == Input::Kind::reg && in.name.value == rz && in.count_field == 0;
    const auto threads = has_no_count ? 0 : (l.bits(in.threads) & 0xfff).constant();
    const bool is_for_all =
        threads == 0 || (threads && size[0] != 0 && *threads >= uint64_t{size[0]} * size[1] * size[2]);
    if ((in.mode != op::BAR::sync && in.mode != op::BAR::reduce) || !is_for_all)
        l.refuse("Vulkan's barriers are for the whole workgroup, and always wait");
    l.shares_memory = true;
    const auto wait_for_all = [&] { l.b.emit(Op::Barrier, Type::none, {}, wait | shared_memory | buffers | images); };
    in.mode == op::BAR::sync ? wait_for_all() : reduce_at_barrier(l, in, wait_for_all);
}

void lift(Lifter& l, const op::B2R& in) {
    if (in.mode != op::B2R::result) l.refuse("it saves barriers for the driver's context switch");
    l.set(in.to.reg, l.b.read(variable::barrier_count, Type::b32));
    l.set_predicate(in.truth, l.flag(variable::barrier_truth));
}

}  // namespace dragoman::maxwell
