// The guest's flow graph: the code that is reachable, with calls inlined.
#pragma once

#include <bitset>
#include <unordered_map>

#include "gcn/decoder/isa.hpp"
#include "gcn/files/module.hpp"
#include "ir/front_end.hpp"

namespace dragoman::gcn {

class Flow {
public:
    // A geometry shader ends in a loop of our own around its copy shader:
    //
    //     s_endpgm -> next_vertex -> before_copy -> the copy shader -> after_copy
    //                   |    ^------------------------------------------'
    //                   '-> finished
    enum class Role : uint8_t { code, next_vertex, before_copy, after_copy, finished };

    struct Block {
        uint32_t context;  // the chain of calls that it is in
        uint32_t offset;
        uint32_t first = 0;  // in `code`
        uint32_t end = 0;
        bool steers_quads = false;      // its branch decides whether something runs that needs the whole quad
        std::vector<uint32_t> targets;  // of an indirect jump, in the order of its successors
        Role role = Role::code;
    };

    // Adds the blocks and their edges to the program.
    Flow(const Module& module, const Shader& shader, const ir::Plan& plan, ir::Program& program);

    std::span<const Instruction> code_of(ir::BlockId block) const {
        return std::span(code).subspan(blocks[block].first, blocks[block].end - blocks[block].first);
    }
    ir::Site site(ir::BlockId block, uint32_t offset) const { return {contexts_[blocks[block].context].hash, offset}; }

    // A context is numbered after its caller's.
    uint32_t context_count() const { return size32(contexts_); }
    uint32_t caller_of(uint32_t context) const { return contexts_[context].parent; }

    PodVector<Instruction> code;
    std::vector<Block> blocks;

    // What the code has anywhere.
    uint32_t vgprs = 4;          // up to the last that is named
    std::bitset<64> mask_pairs;  // the pairs of SGPRs that may be given a mask
    bool has_quads = false;
    bool has_atomics = false;
    bool parks_lanes = false;  // scalars are written to lanes
    bool may_skip = false;     // VSKIP is written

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
    // A stretch of `code` that was decoded in one go.
    struct Run {
        uint32_t first;
        uint32_t end;
    };

    void scan(Start start);
    void note(const Instruction& in);
    void guess_addresses(const Instruction& in);
    std::vector<uint32_t> targets_of(uint32_t context, const Instruction& in) const;
    Start follow(uint32_t context, const Instruction& in, uint32_t target);
    ir::BlockId block_at(Start start);
    void link(ir::Program& program);
    void add_copy_loop(ir::Program& program);
    void find_quad_branches(const ir::Program& program);

    const Module& module_;
    const Shader& shader_;
    const ir::Plan& plan_;
    std::vector<Context> contexts_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> callees_;  // by context and return address
    // These three are by context and offset.
    std::unordered_map<uint64_t, ir::BlockId> starts_;
    std::unordered_map<uint64_t, std::vector<uint32_t>> jumps_;
    std::map<uint64_t, Run> runs_;
    std::array<std::optional<uint32_t>, 128> addresses_;  // a guess at the code address in each SGPR
    bool has_addresses_ = false;
    std::vector<uint32_t> quad_users_;  // in `code`
};

}  // namespace dragoman::gcn
