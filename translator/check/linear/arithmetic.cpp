// Instructions that only compute, but for the plainest, which function.cpp has. The emitter's integers are unsigned,
// except where memory or an image is not.
#include <spirv/unified1/GLSL.std.450.h>

#include "base/host.hpp"
#include "check/linear/function.hpp"

namespace dragoman::check {

// The result and all operands have one type.
inline void Function::alike(Holds kind, unsigned operands) {
    const Type& type = result(kind);
    for (unsigned i = 0; i < operands; ++i) operand(type);
}

inline void Function::comparison(Holds kind, unsigned operands) {
    const Type& truth = result(bools);
    const Type& type = operand();
    expect(type.holds & kind && type.components == truth.components);
    if (operands == 2) operand(type);
}

void Function::conversion(Holds to, Holds from) {
    const Type& made = result(to);
    const Type& given = operand();
    expect(given.holds & from && given.components == made.components && (to != from || given.width != made.width));
}

// Vulkan has these for 32 bits only.
void Function::bit_field(unsigned values, unsigned scalars) {
    alike(uints, values);
    expect(result_type_->width == 32);
    for (unsigned i = 0; i < scalars; ++i) operand(uints, 32);
}

inline void Function::bitcast() {
    const Type& made = result();
    const Type& given = operand();
    if (made.op == spv::OpTypePointer)
        return expect(made.storage == spv::StorageClassPhysicalStorageBuffer && given.is(uints, 32, 2));
    expect(made.holds & numbers && given.holds & numbers &&
           made.width * made.components == given.width * given.components);
}

inline void Function::composite_extract() {
    const Type& part = result();
    const Type& whole = operand();
    const Word index = in_.next();
    if (whole.second) return expect(index <= 1 && &part == (index == 0 ? whole.element : whole.second));
    expect(&part == whole.element && index < (whole.op == spv::OpTypeMatrix ? whole.length : whole.components));
}

void Function::interpolation(Word function) {
    need(spv::CapabilityInterpolationFunction);
    only_in(stage::fragment);
    const Type& input = pointer();
    expect(input.storage == spv::StorageClassInput && input.element == result_type_);
    expect(result_type_->holds == floats && result_type_->width == 32);
    if (function == GLSLstd450InterpolateAtSample) operand(integers, 32);
    if (function == GLSLstd450InterpolateAtOffset) operand(floats, 32, 2);
}

void Function::extended() {
    const Type& type = result();
    expect(module_[in_.next()].kind == Definition::import);
    const auto on = [&](Holds kind, unsigned operands) {
        expect(type.holds & kind);
        for (unsigned i = 0; i < operands; ++i) operand(type);
    };
    switch (const Word function = in_.next()) {
        case GLSLstd450Fma:
        case GLSLstd450NClamp: return on(floats, 3);
        case GLSLstd450NMin:
        case GLSLstd450NMax: return on(floats, 2);
        case GLSLstd450Sin:
        case GLSLstd450Cos:
        case GLSLstd450Tan:
        case GLSLstd450Asin:
        case GLSLstd450Acos:
        case GLSLstd450Atan:
        case GLSLstd450Sinh:
        case GLSLstd450Cosh:
        case GLSLstd450Tanh:
        case GLSLstd450Exp2:
        case GLSLstd450Log2: expect(type.width <= 32); return on(floats, 1);
        case GLSLstd450FAbs:
        case GLSLstd450RoundEven:
        case GLSLstd450Floor:
        case GLSLstd450Ceil:
        case GLSLstd450Trunc:
        case GLSLstd450Fract:
        case GLSLstd450Sqrt:
        case GLSLstd450InverseSqrt: return on(floats, 1);
        case GLSLstd450UMin:
        case GLSLstd450UMax:
        case GLSLstd450SMin:
        case GLSLstd450SMax: return on(uints, 2);
        case GLSLstd450SAbs: return on(uints, 1);
        case GLSLstd450FindILsb:
        case GLSLstd450FindUMsb:
        case GLSLstd450FindSMsb: expect(type.width == 32); return on(uints, 1);
        case GLSLstd450PackHalf2x16: expect(type.is(uints, 32)); return operand(floats, 32, 2);
        case GLSLstd450UnpackHalf2x16: expect(type.is(floats, 32, 2)); return operand(uints, 32);
        case GLSLstd450InterpolateAtCentroid:
        case GLSLstd450InterpolateAtSample:
        case GLSLstd450InterpolateAtOffset: return interpolation(function);
        default: doubt();
    }
}

inline bool Function::arithmetic(Word opcode) {
    switch (opcode) {
        case spv::OpExtInst: extended(); break;
        case spv::OpBitcast: bitcast(); break;
        case spv::OpCompositeExtract: composite_extract(); break;
        case spv::OpShiftLeftLogical:
        case spv::OpShiftRightLogical:
        case spv::OpShiftRightArithmetic: {
            alike(uints, 1);
            const Type& amount = operand();
            expect(amount.holds == uints && amount.components == result_type_->components);
            break;
        }
        case spv::OpBitCount:
        case spv::OpBitReverse: bit_field(1, 0); break;
        case spv::OpBitFieldUExtract:
        case spv::OpBitFieldSExtract: bit_field(1, 2); break;
        case spv::OpBitFieldInsert: bit_field(2, 2); break;
        case spv::OpIEqual:
        case spv::OpINotEqual:
        case spv::OpULessThan:
        case spv::OpULessThanEqual:
        case spv::OpUGreaterThan:
        case spv::OpUGreaterThanEqual:
        case spv::OpSLessThan:
        case spv::OpSLessThanEqual:
        case spv::OpSGreaterThan:
        case spv::OpSGreaterThanEqual: comparison(uints, 2); break;
        case spv::OpFOrdEqual:
        case spv::OpFOrdNotEqual:
        case spv::OpFOrdLessThan:
        case spv::OpFOrdLessThanEqual:
        case spv::OpFOrdGreaterThan:
        case spv::OpFOrdGreaterThanEqual:
        case spv::OpFUnordEqual:
        case spv::OpFUnordNotEqual:
        case spv::OpFUnordLessThan:
        case spv::OpFUnordLessThanEqual:
        case spv::OpFUnordGreaterThan:
        case spv::OpFUnordGreaterThanEqual: comparison(floats, 2); break;
        case spv::OpIsNan: comparison(floats, 1); break;
        case spv::OpConvertFToU:
        case spv::OpConvertFToS: conversion(uints, floats); break;
        case spv::OpConvertUToF:
        case spv::OpConvertSToF: conversion(floats, uints); break;
        case spv::OpUConvert:
        case spv::OpSConvert: conversion(uints, uints); break;
        case spv::OpFConvert: conversion(floats, floats); break;
        case spv::OpSelect: {
            const Type& type = result(data);
            operand(bools, 1, type.components);
            operand(type);
            operand(type);
            break;
        }
        case spv::OpCompositeConstruct: {
            const Type& vector = result(data);
            expect(vector.components > 1);
            for (unsigned i = 0; i < vector.components; ++i) operand(*vector.element);
            break;
        }
        case spv::OpVectorExtractDynamic: {
            const Type& component = result(data);
            const Type& vector = operand();
            expect(vector.components > 1 && vector.element == &component);
            operand(uints, 32);
            break;
        }
        case spv::OpDot: {
            const Type& sum = result(floats);
            const Type& vector = operand();
            expect(vector.components > 1 && vector.element == &sum);
            operand(vector);
            break;
        }
        case spv::OpUMulExtended:
        case spv::OpSMulExtended: {
            const Type& both = result();
            expect(both.second && both.second == both.element && both.element->holds == uints);
            operand(*both.element);
            operand(*both.element);
            break;
        }
        case spv::OpUDot:
        case spv::OpSDot:
            need(spv::CapabilityDotProduct);
            need(spv::CapabilityDotProductInput4x8BitPacked);
            alike(uints, 2);
            expect(result_type_->is(uints, 32) && in_.next() == spv::PackedVectorFormatPackedVectorFormat4x8Bit);
            break;
        case fma_opcode:
            need(fma_capability);
            alike(floats, 3);
            break;
        case spv::OpLine: expect(module_[in_.next()].kind == Definition::string && in_.rest().size() == 2); break;
        default: return false;
    }
    return true;
}

}  // namespace dragoman::check
