// The guest's flow graph: what is reachable, with calls inlined, and its loops.
#pragma once

#include <bit>
#include <set>
#include <unordered_map>

#include "gcn/isa.hpp"
#include "gcn/module.hpp"
#include "ir/program.hpp"

namespace dragoman::gcn {

// Where the lifter keeps a register. Scalar registers are under their operand codes.
namespace slot {
inline constexpr uint32_t scc = 128, mode = 129, vskip = 130, alive = 131, v0 = 132, spills = v0 + 256;
constexpr uint32_t of(uint32_t code) { return code < operand::v0 ? code : code - operand::v0 + v0; }
// Past any state for a code that is no register's.
inline constexpr auto by_code = [] {
    std::array<uint16_t, operand::end + 1> slots{};
    for (uint32_t code = 0; code < slots.size(); ++code) {
        const bool is_vector = code >= operand::v0 && code < operand::end;
        slots[code] = static_cast<uint16_t>(is_vector || operand::is_scalar_register(code) ? of(code) : UINT16_MAX);
    }
    return slots;
}();
constexpr bool is_boolean(uint32_t slot) { return slot == scc || slot == vskip || slot == alive; }
// The wave has one value of these.
constexpr bool is_scalar(uint32_t slot) { return slot < alive; }
}  // namespace slot

// A set of the slots of registers.
class Slots {
public:
    void add(uint32_t slot) { words_[slot / 64] |= uint64_t{1} << slot % 64; }
    // Up to 16 in a row.
    void add(uint32_t first, uint32_t count) {
        if (first >= slot::spills) return;
        const uint64_t bits = (uint64_t{1} << std::min(count, slot::spills - first)) - 1;
        words_[first / 64] |= bits << first % 64;
        if (first % 64 + count > 64) words_[first / 64 + 1] |= bits >> (64 - first % 64);
    }
    bool has(uint32_t slot) const { return slot < slot::spills && (words_[slot / 64] >> slot % 64 & 1) != 0; }
    void add(const Slots& others) {
        for (size_t index = 0; index < words_.size(); ++index) words_[index] |= others.words_[index];
    }
    template <class Visit>
    void each(Visit visit) const {
        for (uint32_t index = 0; index < words_.size(); ++index)
            for (uint64_t bits = words_[index]; bits != 0; bits &= bits - 1)
                visit(64 * index + static_cast<uint32_t>(std::countr_zero(bits)));
    }

private:
    std::array<uint64_t, slot::spills / 64 + 1> words_{};
};

// An instruction in one chain of calls, which is named by a hash of its return addresses.
using Site = std::pair<uint64_t, uint32_t>;

// What the rounds of lifting have learned. A round takes for granted whatever is not disproved here, checks it at the
// end, and is repeated if it was wrong. Most shaders take one.
struct Plan {
    // What a loop is taken to leave alone: the registers that it does not write, all until disproved, or the former
    // and nothing more.
    enum class Loops : uint8_t { guessed, proved, given_up };

    bool whole_waves = false;        // lanes look at each other: masks are integers and branches are the wave's
    bool idle_lanes = false;         // outside a workgroup: also at those that no invocation holds
    bool rereads_constants = false;  // the shader writes a buffer that it reads with scalar loads
    Loops loops = Loops::guessed;
    bool has_guessed_loops = false;
    bool trusts_all_masks = false;  // to stay masks round a loop, even where it also puts integers into their SGPRs
    std::set<std::tuple<Site, uint32_t, uint32_t>> changing;  // by a loop's header, slot and aspect
    std::map<Site, std::vector<uint32_t>> targets;            // of indirect jumps and calls
    uint32_t split_locations = 0;                             // inputs whose components are interpolated differently
    std::set<std::pair<uint32_t, uint32_t>> atomic_images;    // by set and binding
    std::set<std::string> asked;                              // of the emulator
    std::map<uint32_t, uint32_t> spill_slots;                 // by address in scratch
    uint32_t corrections = 0;
    uint64_t work = 0;
};

class Flow {
public:
    struct Block {
        uint32_t context;
        uint32_t offset;
        uint32_t first = 0;  // in `code`
        uint32_t end = 0;
        uint32_t loop = flow::nowhere;  // the innermost that it is in
        bool is_header = false;
        bool steers_quads = false;      // its branch decides whether something runs that needs the whole quad
        std::vector<uint32_t> targets;  // of an indirect jump, in the order of its successors
    };
    struct Loop {
        ir::BlockId header;
        uint32_t parent = flow::nowhere;
        uint32_t outermost = 0;  // that holds it, or itself
        uint32_t exits = 0;      // edges that leave it from its own blocks
        Slots written;
        Slots given_integers;  // by instructions that make no mask
    };

    // Adds the blocks and their edges to the program.
    Flow(const Module& module, const Shader& shader, const Plan& plan, ir::Program& program);
    // Needs the program's dominators.
    void find_loops(const ir::Program& program);

    Site site(ir::BlockId block, uint32_t offset) const { return {contexts_[blocks[block].context].hash, offset}; }
    bool contains(uint32_t loop, ir::BlockId block) const {
        return blocks[block].loop != flow::nowhere && nesting_.dominates(loop + 1, blocks[block].loop + 1);
    }

    PodVector<Instruction> code;
    std::vector<Block> blocks;
    std::vector<Loop> loops;
    uint32_t vgprs = 4;  // up to the last that is named
    bool has_quads = false;
    bool has_atomics = false;
    bool has_calls = false;
    bool parks_lanes = false;
    bool is_irreducible = false;

private:
    struct Context {
        uint64_t hash;
        uint32_t parent;
        uint32_t returns_to;
        uint32_t depth;
    };
    struct Start {
        uint32_t context;
        uint32_t offset;
    };

    void scan(Start start);
    void note(const Instruction& in);
    void guess_addresses(const Instruction& in);
    std::vector<uint32_t> targets_of(uint32_t context, const Instruction& in) const;
    Start follow(uint32_t context, const Instruction& in, uint32_t target);
    ir::BlockId block_at(Start start);
    void link(ir::Program& program);
    void find_quad_branches(const ir::Program& program);

    const Module& module_;
    const Shader& shader_;
    const Plan& plan_;
    std::vector<Context> contexts_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> callees_;  // by context and return address
    std::pmr::monotonic_buffer_resource arena_{4096};
    std::pmr::unordered_map<uint64_t, ir::BlockId> starts_{64, &arena_};
    std::unordered_map<uint64_t, std::vector<uint32_t>> jumps_;
    // Stretches of `code` that were decoded in one go, by context and first offset.
    struct Run {
        uint32_t first;
        uint32_t end;
    };
    std::pmr::map<uint64_t, Run> runs_{&arena_};
    std::array<std::optional<uint32_t>, 128> addresses_;  // a guess at the code address in each SGPR
    bool has_addresses_ = false;
    std::vector<uint32_t> quad_users_;  // in `code`
    flow::Dominators nesting_;          // of the loops, which are numbered from 1
};

// Where the instruction may write, as a first slot and a count. Masks beside the result are not in it.
inline std::pair<uint32_t, uint32_t> written_by(const Instruction& in) {
    const OpcodeInfo& row = in.row();
    if (row.action == Action::store) return {};
    if (row.encoding < Encoding::mubuf) return {slot::of(in.result), row.result_words};
    return {slot::of(in.result), row.encoding == Encoding::exp ? 0 : data_words(in)};
}

}  // namespace dragoman::gcn
