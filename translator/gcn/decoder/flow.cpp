#include "gcn/decoder/flow.hpp"

#include <algorithm>

#include "flow/post_dominators.hpp"

namespace dragoman::gcn {
namespace {

constexpr size_t most_instructions = size_t{1} << 20;
constexpr uint32_t deepest_call = 64;

uint64_t key(uint32_t context, uint32_t offset) { return uint64_t{context} << 32 | offset; }

bool needs_quad(const Instruction& in) {
    return in.row().family == Family::sample ? SampleForm(in.row().opcode).takes_derivatives()
                                             : in.name == Name::ds_swizzle_b32;
}

}  // namespace

Flow::Flow(const Module& module, const Shader& shader, const ir::Plan& plan, ir::Program& program)
    : module_(module), shader_(shader), plan_(plan), contexts_{{}} {
    mask_pairs.set(operand::vcc / 2).set(operand::exec / 2);
    if (shader.inputs) addresses_.fill(attribute_fetch);
    for (uint32_t sgpr = 0; sgpr < 16; ++sgpr)
        if (const Entry* fetch = module.resources.find({0, 4 * sgpr}, Kind::code)) addresses_[sgpr] = fetch->words[0];
    has_addresses_ = std::ranges::any_of(std::span(addresses_).first(16), &std::optional<uint32_t>::has_value);
    code.reserve(std::min(module.image.size() / 4, size_t{1} << (module.shaders.size() == 1 ? 18 : 12)));
    blocks.reserve(32);
    // The entry block is empty, so that no branch leads to it.
    blocks.push_back({0, shader.entry});
    block_at({0, shader.entry});
    if (shader.copy_entry) block_at({0, *shader.copy_entry});
    for (size_t next = 1; next < blocks.size(); ++next) scan({blocks[next].context, blocks[next].offset});
    link(program);
    if (shader.copy_entry) add_copy_loop(program);
    has_quads = shader.stage == Stage::fragment && !quad_users_.empty();
    if (has_quads && blocks.size() > 2) find_quad_branches(program);
}

ir::BlockId Flow::block_at(Start start) {
    const auto [at, is_new] = starts_.try_emplace(key(start.context, start.offset), size32(blocks));
    if (is_new) blocks.push_back({start.context, start.offset});
    return at->second;
}

// Decodes up to the next branch, or to where another run has been.
void Flow::scan(Start start) {
    const auto later = runs_.upper_bound(key(start.context, start.offset));
    if (later != runs_.begin()) {
        const auto& [where, run] = *std::prev(later);
        if (where >> 32 == start.context && start.offset < code[run.end - 1].next()) return;
    }
    const uint64_t stop = later == runs_.end() ? ~uint64_t{0} : later->first;
    const auto range = std::ranges::find_if(
        module_.code, [&](const Module::Range& r) { return r.first <= start.offset && start.offset < r.end; });
    if (range == module_.code.end()) fail("the code goes on at {:#x}, where there is none", start.offset);
    const Bytes bytes = Bytes(module_.image).first(range->end);
    const uint32_t first = size32(code);
    const uint64_t end = stop - key(start.context, 0);
    uint32_t highest = operand::v0;
    for (uint32_t next = start.offset; next < end;) {
        const uint32_t offset = next;
        if (code.size() == most_instructions)
            fail("with its calls inlined, the shader has more than the limit of {} instructions", most_instructions);
        Instruction& in = code.push_back({});
        if (!decode(bytes, offset, in))
            fail_at(offset, "{}",
                    offset + 4 > bytes.size() ? "the code ends without s_endpgm"
                                              : "unknown or truncated instruction, or one with reserved bits set");
        next += in.size;
        highest = std::max<uint32_t>(highest, in.result);
        if (in.row().is_arithmetic && !in.wide) continue;
        note(in);
        if (in.row().family != Family::flow) continue;
        if (is_indirect(in.name)) {
            const auto& targets = jumps_[key(start.context, offset)] = targets_of(start.context, in);
            for (const uint32_t target : targets) block_at(follow(start.context, in, target));
            addresses_[in.name == Name::s_swappc_b64 ? in.result : operand::exec].reset();
        } else if (is_conditional(in.name) || in.name == Name::s_branch) {
            if (in.target() >= module_.image.size()) fail_at(offset, "the branch leaves the code");
            block_at({start.context, in.target()});
        } else if (in.name != Name::s_endpgm) {
            continue;
        }
        if (falls_through(in.name)) block_at({start.context, in.next()});
        break;
    }
    vgprs = std::max(vgprs, highest - operand::v0 + 1);
    runs_.emplace(key(start.context, start.offset), Run{first, size32(code)});
}

void Flow::note(const Instruction& in) {
    const OpcodeInfo& row = in.row();
    if (in.name == Name::s_wqm_b64) quad_users_.push_back(size32(code) - 1);
    if (row.family == Family::mask || row.family == Family::compare) mask_pairs.set(in.result / 2 % 64);
    if (row.action == Action::carry) mask_pairs.set(in.flag / 2);
    may_skip |= in.name == Name::s_setvskip ||
                (row.family == Family::system && row.shape[1] == 'k' && HardwareRegister(in).holds_vskip());
    if (row.encoding <= Encoding::smrd) return guess_addresses(in);
    if (row.shape[0] == 's' && in.result < addresses_.size()) addresses_[in.result].reset();
    parks_lanes |= in.name == Name::v_writelane_b32;
    if (row.encoding < Encoding::ds) return;
    has_atomics |= is_atomic(row.action);
    if (needs_quad(in)) quad_users_.push_back(size32(code) - 1);
}

// Follows code addresses through the few instructions that compilers make them with. Every guess is checked, and the
// targets that none finds are worked out from the program; a good guess only saves a lifting.
void Flow::guess_addresses(const Instruction& in) {
    has_addresses_ |= in.name == Name::s_getpc_b64;
    if (!has_addresses_) return;
    const uint32_t first = in.result;
    const uint32_t count = result_words(in);
    if (count == 0 || in.name == Name::s_swappc_b64) return;
    const auto known = [&](size_t index) {
        return in.source[index] < addresses_.size() ? addresses_[in.source[index]] : std::nullopt;
    };
    std::optional<uint32_t> address;
    if (in.name == Name::s_getpc_b64) address = in.next();
    if (in.name == Name::s_mov_b64 || in.name == Name::s_mov_b32) address = known(0);
    for (size_t i = 0; i < 2 && in.name == Name::s_add_u32; ++i)
        if (const auto base = known(i); base && in.source[1 - i] == operand::literal) address = *base + in.literal;
    for (uint32_t at = first; at < std::min<size_t>(first + count, addresses_.size()); ++at) addresses_[at].reset();
    addresses_[first] = address;
}

std::vector<uint32_t> Flow::targets_of(uint32_t context, const Instruction& in) const {
    if (const auto known = plan_.targets.find({contexts_[context].hash, in.offset}); known != plan_.targets.end())
        return {known->second.begin(), known->second.end()};
    if (in.name == Name::s_setpc_b64 && context != 0) return {contexts_[context].returns_to};
    const uint32_t source = in.source[in.name == Name::s_cbranch_g_fork ? 1 : 0];
    if (source >= addresses_.size() || !addresses_[source]) return {};
    const uint32_t guess = *addresses_[source];
    if (guess == attribute_fetch && in.name == Name::s_swappc_b64) return {guess};
    // A guess that led into data would be an error that the real target is not.
    const auto is_code = [&](const Module::Range& range) { return guess >= range.first && guess < range.end; };
    if (std::ranges::any_of(module_.code, is_code) && decode(module_.image, guess)) return {guess};
    return {};
}

Flow::Start Flow::follow(uint32_t context, const Instruction& in, uint32_t target) {
    if (in.name != Name::s_swappc_b64) {
        const bool returns = context != 0 && target == contexts_[context].returns_to;
        return {returns ? contexts_[context].parent : context, target};
    }
    if (target == attribute_fetch) return {context, in.next()};
    const auto [at, is_new] = callees_.try_emplace({context, in.next()}, size32(contexts_));
    if (is_new) {
        for (uint32_t caller = context; caller != 0; caller = contexts_[caller].parent)
            if (contexts_[caller].returns_to == in.next()) fail_at(in.offset, "recursion is not supported");
        const Context& caller = contexts_[context];
        if (caller.depth == deepest_call) fail_at(in.offset, "calls nest deeper than the limit of {}", deepest_call);
        contexts_.push_back({(caller.hash + in.next()) * 0x9e3779b97f4a7c15, context, in.next(), caller.depth + 1});
    }
    return {at->second, target};
}

void Flow::link(ir::Program& program) {
    for (size_t id = 0; id < blocks.size(); ++id) program.add_block();
    program.blocks[0].exit = ir::Exit::jump;
    program.link(0, 1);
    std::vector<uint32_t> firsts{size32(code)};
    firsts.reserve(blocks.size());
    for (Block& block : std::span(blocks).subspan(1)) {
        const Run run = std::prev(runs_.upper_bound(key(block.context, block.offset)))->second;
        const auto within = std::span(code).subspan(run.first, run.end - run.first);
        const auto found = std::ranges::lower_bound(within, block.offset, {}, &Instruction::offset);
        if (found == within.end() || found->offset != block.offset)
            fail("a branch leads to {:#x}, which is inside an instruction", block.offset);
        block.first = run.first + static_cast<uint32_t>(found - within.begin());
        block.end = run.end;
        firsts.push_back(block.first);
    }
    std::ranges::sort(firsts);
    for (ir::BlockId id = 1; id < blocks.size(); ++id) {
        Block& block = blocks[id];
        block.end = std::min(block.end, *std::ranges::upper_bound(firsts, block.first));
        const Instruction& last = code[block.end - 1];
        const auto add = [&](Start start) {
            const auto found = starts_.find(key(start.context, start.offset));
            if (found == starts_.end()) fail_at(last.offset, "a branch leads into this instruction");
            program.link(id, found->second);
        };
        if (is_indirect(last.name)) {
            block.targets = jumps_.at(key(block.context, last.offset));
            if (last.name == Name::s_cbranch_g_fork) add({block.context, last.next()});
            for (const uint32_t target : block.targets) add(follow(block.context, last, target));
        } else {
            if (is_conditional(last.name) || last.name == Name::s_branch) add({block.context, last.target()});
            if (falls_through(last.name) && !(is_conditional(last.name) && last.target() == last.next()))
                add({block.context, last.next()});
        }
        ir::Block& made = program.blocks[id];
        made.exit = made.successors.empty()       ? ir::Exit::return_
                    : made.successors.size() == 1 ? ir::Exit::jump
                    : is_indirect(last.name)      ? ir::Exit::switch_
                                                  : ir::Exit::branch;
    }
}

void Flow::add_copy_loop(ir::Program& program) {
    const uint32_t copy_entry = shader_.copy_entry.value_or(0);
    const ir::BlockId end_of_code = size32(blocks);
    const auto add = [&](Role role) {
        blocks.push_back({.offset = copy_entry, .role = role});
        return program.add_block();
    };
    const auto jump = [&](ir::BlockId from, ir::BlockId to) {
        program.blocks[from].exit = ir::Exit::jump;
        program.link(from, to);
    };
    const ir::BlockId next_vertex = add(Role::next_vertex);
    const ir::BlockId before_copy = add(Role::before_copy);
    const ir::BlockId after_copy = add(Role::after_copy);
    const ir::BlockId finished = add(Role::finished);
    for (ir::BlockId id = 1; id < end_of_code; ++id)
        if (code_of(id).back().name == Name::s_endpgm)
            jump(id, shader_.is_in_copy_shader(blocks[id].offset) ? after_copy : next_vertex);
    program.blocks[next_vertex].exit = ir::Exit::branch;
    program.link(next_vertex, before_copy);
    program.link(next_vertex, finished);
    jump(before_copy, block_at({0, copy_entry}));
    jump(after_copy, next_vertex);
}

void Flow::find_quad_branches(const ir::Program& program) {
    std::vector<bool> uses_quad(blocks.size());
    for (ir::BlockId id = 0; id < blocks.size(); ++id) {
        const auto user = std::ranges::lower_bound(quad_users_, blocks[id].first);
        uses_quad[id] = user != quad_users_.end() && *user < blocks[id].end;
    }
    const flow::Graph graph = program.graph();
    const std::vector<bool> steers = flow::PostDominators(graph).controllers_of(graph, std::move(uses_quad));
    for (ir::BlockId id = 0; id < blocks.size(); ++id) blocks[id].steers_quads = steers[id];
}

}  // namespace dragoman::gcn
