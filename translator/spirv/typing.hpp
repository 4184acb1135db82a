// Type recovery: whether each value is declared as an integer or as a float, for the fewest bitcasts.
//
// Most operations say. Memory has one type for each resource, chosen by how its contents are made and used. Phis,
// selects and their kin form classes with each other, and each class takes the type of most of its neighbours.
#pragma once

#include "ir/program.hpp"

namespace dragoman::spirv {

class Typing {
public:
    explicit Typing(const ir::Program& program);

    bool is_float(ir::Value value) const { return is_float_node(node_of_[value.id]); }
    // Whether it is also used as the other type.
    bool needs_cast(ir::Value value) const { return needs_cast_[value.id]; }
    bool is_float_resource(uint32_t resource) const { return is_float_node(first_resource + resource); }
    bool is_float_variable(uint32_t variable) const { return is_float_node(first_free_ + variable); }

private:
    // Constants have no node, and take any type. The numbers are such that several can be checked at once, as bits.
    static constexpr uint32_t integer = 1, floating = 2, first_resource = 4;

    struct Node {
        uint32_t parent;
        int32_t votes;  // for a float
    };
    struct Use {
        ir::Value value;
        uint32_t own;
        uint32_t wanted;
    };

    bool is_float_node(uint32_t node) const { return nodes_[node].votes > 0; }
    uint32_t add_node(ir::Type type);
    void note_body(const ir::List& body);
    uint32_t root(uint32_t node);
    uint32_t declared(const ir::Inst& inst) const;
    uint32_t result_node(const ir::Inst& inst);
    void note_use(ir::Value value, uint32_t wanted);
    void note_uses(const ir::Inst& inst, uint32_t own);
    void decide();

    const ir::Program& program_;
    uint32_t first_free_;
    PodVector<Node> nodes_;
    PodVector<uint32_t> node_of_;  // by value
    PodVector<uint8_t> needs_cast_;
    PodVector<Use> uses_;  // only those that join two nodes
};

}  // namespace dragoman::spirv
