#include "passes/passes.hpp"

namespace dragoman::passes {

void fit_floats(ir::Builder&, const Host&) {}

}  // namespace dragoman::passes
