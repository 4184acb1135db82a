// Runs a pass on the IR's text.
#pragma once

#include <functional>

#include "passes/passes.hpp"

namespace dragoman::test {

using Pass = std::function<void(ir::Builder&)>;

// Dead code is removed after the pass. The names of values and blocks need not be the same as in `after`.
void expect_rewrite(const Pass& pass, std::string_view before, std::string_view after);
inline void expect_unchanged(const Pass& pass, std::string_view text) { expect_rewrite(pass, text, text); }

// A pass that takes a host, on the usual one without these features.
Pass on_host(void (*pass)(ir::Builder&, const Host&), std::initializer_list<Feature> without = {});

}  // namespace dragoman::test
