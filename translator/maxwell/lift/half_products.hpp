// XMAD, which multiplies 16-bit halves. Maxwell has no fast 32-bit product, so compilers make one of up to three:
//
//     x * y = xl * yl + (xh * yl << 16) + (xl * yh << 16)        modulo 2^32
//
// Each result remembers which of these terms it holds, in whatever order they come, and the one that completes them is
// a plain product again. The others are lazy values, which are made only if something else reads them.
#pragma once

#include <unordered_map>

#include "maxwell/decoder/instructions.hpp"
#include "maxwell/lift/registers.hpp"

namespace dragoman::maxwell {

class HalfProducts {
public:
    explicit HalfProducts(Registers& registers) : l(registers), b(registers.b) {}

    void lift(const op::XMAD& in);
    // The result of an earlier one, by its number.
    Ref make(uint32_t number);

private:
    static constexpr uint32_t no_product = ~0U;

    // An operand: a value, or the result of another XMAD that may not have been made.
    struct Factor {
        Value value;
        uint32_t product = no_product;
    };
    struct Product {
        op::XMAD in;
        uint32_t origin;
        ir::BlockId block;
        Value x;
        Factor y;
        Factor z;
        Value result;  // once it is made
        // It is `base` plus some of the three terms of x * factor.
        uint32_t terms = 0;
        Value factor;
        Value base;
        bool is_merged = false;  // it is XMAD.MRG of x and y.H1
    };

    Factor operand(const Input& source);
    Ref value_of(Factor given) { return given.value ? b.ref(given.value) : make(given.product); }
    void add_terms(Product& product, Value factor, uint32_t terms);
    void find_terms(Product& product);

    Registers& l;
    Builder& b;
    std::vector<Product> products_;
    std::unordered_map<uint32_t, uint32_t> by_result_;
};

}  // namespace dragoman::maxwell
