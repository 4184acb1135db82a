// One formula on three floats, as a kernel.
#pragma once

#include "support/built.hpp"

namespace dragoman::test {

// Each holds one number, of any width, in its low bits.
using Triple = std::array<uint64_t, 3>;
using Formula = std::function<ir::Ref(ir::Ref x, ir::Ref y, ir::Ref z)>;

// A kernel that computes the formula for one triple of that type in each invocation.
Translation translate_formula(ir::Type type, const Host& host, const Formula& formula);
std::vector<uint64_t> run_formula(ir::Type type, const Host& host, const Formula& formula, std::vector<Triple> inputs);

// The device at hand, and the same as if it gave nothing by itself: every emulation must be right on both.
std::vector<Host> hosts_to_try();

}  // namespace dragoman::test
