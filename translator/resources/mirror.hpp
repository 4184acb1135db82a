// Tells at run time which way a handle has come. Beside each instruction that chose or moved the handle, a copy is put
// that does the same to a number:
//
//     handle = phi(a, b)          number = phi(0, 1)
//     store local[i], handle      store shadow[i], number
#pragma once

#include "resources/trace.hpp"

namespace dragoman::resources {

// A value that, wherever the traced handle is used, is `at_leaf` of the leaf that it has come from.
ir::Value mirror(ir::Builder& b, const Order& order, const Tracer::Loads& loads, const Trace& trace,
                 const std::function<ir::Value(uint32_t leaf)>& at_leaf);

}  // namespace dragoman::resources
