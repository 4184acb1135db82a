// A stage's results. They are variables until a vertex is complete, but for tess control, whose lanes share them.
#pragma once

#include "maxwell/lift/inputs.hpp"
#include "maxwell/lift/registers.hpp"

namespace dragoman::maxwell {

// Transform feedback. Vulkan captures whole outputs, each to one place. An entry of the state that is just one varying
// marks that varying; any other gets an output of its own, at a Location that is free.
struct Captured {
    attribute::Vector words;
    uint32_t varying;
};
std::vector<Captured> plan_feedback(ir::Program& program, const Shader& shader, Varyings& varyings, const Host& host);

class Outputs {
public:
    Outputs(Registers& registers, const Shader& lifted, Varyings& homes, Inputs& given, const Host& target)
        : l(registers), b(registers.b), shader(lifted), varyings(homes), inputs(given), host(target) {}

    void start();
    Ref read(uint32_t word, Ref vertex, bool patch);
    void write(uint32_t word, Ref value, bool patch);
    void store_vertex(uint32_t stream);
    // At an EXIT.
    void finish();

    // What the viewport mask needs is known once all its writes have been seen, so its uses are placeholders till then.
    bool has_placeholders() const { return varyings.outputs[attribute::viewport_mask]; }
    Value lower_viewport(Builder& later, const ir::Inst& placeholder) const;

private:
    // What the mask can select for a primitive, if it selects anything.
    enum class Viewports : uint8_t { first, any_one, several };

    // An attribute as it leaves the stage.
    Ref get(uint32_t word);
    Ref for_target(uint32_t location, Ref channel);
    void note_viewport_mask(Ref mask);
    Ref viewport_mask();
    void store_feedback(uint32_t stream);
    void pass_through();
    void store_fragment();

    Registers& l;
    Builder& b;
    const Shader& shader;
    Varyings& varyings;
    Inputs& inputs;
    const Host& host;
    std::vector<Captured> captured;  // the outputs that only transform feedback has
    Viewports viewports = Viewports::first;
};

}  // namespace dragoman::maxwell
