// A stage's inputs, and their interpolation.
#pragma once

#include "maxwell/decoder/instructions.hpp"
#include "maxwell/lift/banks.hpp"
#include "maxwell/lift/varyings.hpp"

namespace dragoman::maxwell {

class Inputs {
public:
    Inputs(Builder& builder, const Shader& lifted, Varyings& homes) : b(builder), shader(lifted), varyings(homes) {}

    Ref read(uint32_t word, Ref vertex);
    Ref read_patch(uint32_t word);
    // `offset` is from the pixel's centre, if there is one.
    Ref interpolated(uint32_t word, const op::IPA& in, Ref factor, Value offset);

    bool has_placeholders() const { return has_placeholders_; }
    static Ref lower_perspective(Builder& b, const ir::Inst& placeholder);

private:
    Ref at_place(uint32_t word, bool at_centroid, Value offset);
    Ref moved_by(Ref value, Value offset);
    Ref without_perspective(Ref value, Ref inverse, Ref factor);

    Builder& b;
    const Shader& shader;
    Varyings& varyings;
    bool has_placeholders_ = false;
};

}  // namespace dragoman::maxwell
