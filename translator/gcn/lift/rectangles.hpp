// A geometry shader for the primitive type that Vulkan lacks: three corners stand for a rectangle.
#pragma once

#include "ir/front_end.hpp"
#include "state/state.hpp"

namespace dragoman::gcn {

class Rectangles final : public ir::FrontEnd {
public:
    // The key "rectangles" says what the stage before writes.
    explicit Rectangles(const Node& given);

    void lift(ir::Program& program, const ir::Plan& plan) override;

private:
    std::vector<uint32_t> locations_;
    uint32_t clip_distances_;
    uint32_t cull_distances_;
};

}  // namespace dragoman::gcn
