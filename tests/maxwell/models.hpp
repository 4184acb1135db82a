// Checks an instruction on every triple of some edge values against a model in plain C++.
#pragma once

#include <functional>

#include "assembler.hpp"

namespace dragoman::maxwell {

// The code finds the operands in R1, R2 and R3, and leaves its result in R0.
struct Model {
    const char* code;
    std::function<uint32_t(uint32_t, uint32_t, uint32_t)> result;
};
#define MODEL(code, ...)                                                                                  \
    Model {                                                                                               \
        code, []([[maybe_unused]] uint32_t a, [[maybe_unused]] uint32_t b, [[maybe_unused]] uint32_t c) { \
            return static_cast<uint32_t>(__VA_ARGS__);                                                    \
        }                                                                                                 \
    }

// `same` may take two results as equal.
inline void check(const std::vector<Model>& models, const Words& edges,
                  const std::function<bool(uint32_t, uint32_t)>& same = std::equal_to<>()) {
    std::vector<Words> rows;
    for (const uint32_t a : edges)
        for (const uint32_t b : edges)
            for (const uint32_t c : edges) rows.push_back({0, a, b, c});
    for (const Model& model : models) {
        test::Job job;
        const std::vector<Words> results = run(job, kernel(model.code), rows);
        for (size_t i = 0; i < rows.size(); ++i) {
            const uint32_t expected = model.result(rows[i][1], rows[i][2], rows[i][3]);
            if (same(results[i][0], expected)) continue;
            ADD_FAILURE() << fmt::format("{} of {:#x}, {:#x}, {:#x} is {:#x}, not {:#x}", model.code, rows[i][1],
                                         rows[i][2], rows[i][3], results[i][0], expected);
            break;
        }
    }
}

}  // namespace dragoman::maxwell
