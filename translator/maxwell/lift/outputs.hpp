// A stage's results. They are variables until a vertex is complete, but for tess control, whose lanes share them.
#pragma once

#include "maxwell/lift/inputs.hpp"
#include "maxwell/lift/registers.hpp"
#include "maxwell/lift/spare_outputs.hpp"

namespace dragoman::maxwell {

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
    void store_spare_outputs(uint32_t stream);
    void pass_through();
    void store_fragment();

    Registers& l;
    Builder& b;
    const Shader& shader;
    Varyings& varyings;
    Inputs& inputs;
    const Host& host;
    std::vector<SpareOutput> spare_outputs;
    Viewports viewports = Viewports::first;
};

}  // namespace dragoman::maxwell
