// Boolean functions as reduced ordered binary decision diagrams (Bryant 1986): equal functions are the same node, so
// a condition that can never hold is `never`.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace dragoman::ir {

class Bdd {
public:
    using Node = uint32_t;
    static constexpr Node never = 0, always = 1;
    // Thrown past a fixed amount of work, since a diagram can grow exponentially.
    struct TooLarge {};

    // A variable's number is above 0. The highest is at the root.
    Node variable(uint32_t number) { return make({number, never, always}); }
    Node select(Node condition, Node if_true, Node if_false);
    Node both(Node x, Node y) { return select(x, y, never); }
    Node either(Node x, Node y) { return select(x, always, y); }
    Node negation(Node x) { return select(x, never, always); }
    // Holds where `x` does for some value of the variable.
    Node exists(uint32_t number, Node x);
    // With functions in place of these variables, all at once.
    Node substitute(Node x, const std::map<uint32_t, Node>& functions);
    // Counts a step of the caller's own against the same amount of work.
    void spend(uint32_t steps = 1);

private:
    struct Decision {
        uint32_t variable;
        Node if_false;
        Node if_true;
    };

    Node make(Decision decision);
    Node substitute(Node x, const std::map<uint32_t, Node>& functions, std::map<Node, Node>& done);

    std::vector<Decision> nodes_{{0, never, never}, {0, always, always}};
    std::vector<uint16_t> depths_{0, 0};  // by node; they bound our recursion
    std::map<std::array<uint32_t, 3>, Node> unique_;
    std::map<std::array<Node, 3>, Node> selections_;
    uint32_t steps_left_ = 1 << 22;
};

}  // namespace dragoman::ir
