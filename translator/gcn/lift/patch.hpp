// Tessellation. The hardware runs many patches in a wave, and their stages meet in LDS and in two rings. Here each
// invocation takes its patch for the first of the group, so an address tells which of that patch's words is meant:
//
//     LS --input points--> HS --output points, constants--> evaluation
//                           '---factors--> the tessellator
#pragma once

#include "gcn/lift/records.hpp"

namespace dragoman::gcn {

class Patch {
public:
    enum class Memory : uint8_t { lds, off_chip };

    // Declares the stage's varyings and modes.
    Patch(Builder& b, const Shader& shader);

    // Whether this invocation runs the code, and its number as the code sees it.
    Ref runs(Builder& b) const;
    Ref invocation(Builder& b) const;

    // Outside all records, a load gives any value and a store does nothing.
    Ref load(Memory memory, Ref address) const;
    void store(Memory memory, Ref address, Ref value) const;
    void store_factor(Ref address, Ref value) const;

private:
    void declare_control(Builder& b);
    void declare_evaluation(ir::Program& program);
    uint32_t count_of(uint32_t first_bit, std::string_view what) const;
    uint32_t output_points() const;
    bool passes_through() const { return !shader_.patch_layout.output; }

    const Shader& shader_;
    std::vector<Record> records_;
};

}  // namespace dragoman::gcn
