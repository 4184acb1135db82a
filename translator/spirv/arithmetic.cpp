#include "lower/floats.hpp"
#include "spirv/emitter.hpp"

namespace dragoman::spirv {

using namespace ir;

// How emit_common() writes an operation.
enum class Form : uint8_t { other, core, extended, logic, integer_test, float_test, select, extract };

// An operation that is one instruction on the same operands.
struct Simple {
    uint16_t opcode = 0;  // or its number in GLSL.std.450
    Form form = Form::other;
    bool gives_float = false;
    bool takes_floats = false;
    uint16_t on_booleans = 0;
};

namespace {

constexpr auto simple_ops = [] {
    std::array<Simple, op_table.size()> table{};
    const auto core = [&](Op op, spv::Op opcode) {
        table[static_cast<size_t>(op)] = {static_cast<uint16_t>(opcode), Form::core};
    };
    const auto glsl = [&](Op op, GLSLstd450 number) {
        table[static_cast<size_t>(op)] = {static_cast<uint16_t>(number), Form::extended};
    };
    const auto logic = [&](Op op, spv::Op bitwise, spv::Op logical) {
        table[static_cast<size_t>(op)] = {.opcode = static_cast<uint16_t>(bitwise),
                                          .form = Form::logic,
                                          .on_booleans = static_cast<uint16_t>(logical)};
    };
    table[static_cast<size_t>(Op::ICmp)].form = Form::integer_test;
    table[static_cast<size_t>(Op::FCmp)].form = Form::float_test;
    table[static_cast<size_t>(Op::Select)].form = Form::select;
    table[static_cast<size_t>(Op::Extract)].form = Form::extract;
    logic(Op::And, spv::OpBitwiseAnd, spv::OpLogicalAnd);
    logic(Op::Or, spv::OpBitwiseOr, spv::OpLogicalOr);
    logic(Op::Xor, spv::OpBitwiseXor, spv::OpLogicalNotEqual);
    core(Op::IAdd, spv::OpIAdd);
    core(Op::ISub, spv::OpISub);
    core(Op::IMul, spv::OpIMul);
    core(Op::UDiv, spv::OpUDiv);
    core(Op::URem, spv::OpUMod);
    core(Op::SDiv, spv::OpSDiv);
    core(Op::Shl, spv::OpShiftLeftLogical);
    core(Op::Shr, spv::OpShiftRightLogical);
    core(Op::Sar, spv::OpShiftRightArithmetic);
    core(Op::ZeroExtend, spv::OpUConvert);
    core(Op::SignExtend, spv::OpSConvert);
    core(Op::UField, spv::OpBitFieldUExtract);
    core(Op::SField, spv::OpBitFieldSExtract);
    core(Op::BitReverse, spv::OpBitReverse);
    core(Op::BitCount, spv::OpBitCount);
    core(Op::FAdd, spv::OpFAdd);
    core(Op::FSub, spv::OpFSub);
    core(Op::FMul, spv::OpFMul);
    core(Op::FDiv, spv::OpFDiv);
    core(Op::FDot, spv::OpDot);
    core(Op::FRem, spv::OpFRem);
    core(Op::FNeg, spv::OpFNegate);
    core(Op::FConvert, spv::OpFConvert);
    core(Op::UToF, spv::OpConvertUToF);
    core(Op::SToF, spv::OpConvertSToF);
    core(Op::FToU, spv::OpConvertFToU);
    core(Op::FToS, spv::OpConvertFToS);
    core(Op::Resident, spv::OpImageSparseTexelsResident);
    glsl(Op::IAbs, GLSLstd450SAbs);
    glsl(Op::UMin, GLSLstd450UMin);
    glsl(Op::UMax, GLSLstd450UMax);
    glsl(Op::SMin, GLSLstd450SMin);
    glsl(Op::SMax, GLSLstd450SMax);
    glsl(Op::LowestBit, GLSLstd450FindILsb);
    glsl(Op::HighestBit, GLSLstd450FindUMsb);
    glsl(Op::HighestSigned, GLSLstd450FindSMsb);
    glsl(Op::FFma, GLSLstd450Fma);
    glsl(Op::FAbs, GLSLstd450FAbs);
    glsl(Op::FMin, GLSLstd450NMin);
    glsl(Op::FMax, GLSLstd450NMax);
    glsl(Op::FRound, GLSLstd450RoundEven);
    glsl(Op::FFloor, GLSLstd450Floor);
    glsl(Op::FCeil, GLSLstd450Ceil);
    glsl(Op::FTrunc, GLSLstd450Trunc);
    glsl(Op::FFract, GLSLstd450Fract);
    glsl(Op::FSqrt, GLSLstd450Sqrt);
    glsl(Op::FRsqrt, GLSLstd450InverseSqrt);
    glsl(Op::FExp2, GLSLstd450Exp2);
    glsl(Op::FLog2, GLSLstd450Log2);
    glsl(Op::FSin, GLSLstd450Sin);
    glsl(Op::FCos, GLSLstd450Cos);
    glsl(Op::FTan, GLSLstd450Tan);
    glsl(Op::FAsin, GLSLstd450Asin);
    glsl(Op::FAcos, GLSLstd450Acos);
    glsl(Op::FAtan, GLSLstd450Atan);
    glsl(Op::FSinh, GLSLstd450Sinh);
    glsl(Op::FCosh, GLSLstd450Cosh);
    glsl(Op::FTanh, GLSLstd450Tanh);
    glsl(Op::PackHalves, GLSLstd450PackHalf2x16);
    glsl(Op::UnpackHalves, GLSLstd450UnpackHalf2x16);
    for (size_t op = 0; op < table.size(); ++op) {
        table[op].gives_float = op_table[op].result == 'f';
        table[op].takes_floats = op_table[op].operands[0] == 'f';
    }
    return table;
}();

// By Relation.
constexpr std::array integer_comparisons{spv::OpNop,
                                         spv::OpULessThan,
                                         spv::OpIEqual,
                                         spv::OpULessThanEqual,
                                         spv::OpUGreaterThan,
                                         spv::OpINotEqual,
                                         spv::OpUGreaterThanEqual,
                                         spv::OpNop,
                                         spv::OpNop,
                                         spv::OpSLessThan,
                                         spv::OpIEqual,
                                         spv::OpSLessThanEqual,
                                         spv::OpSGreaterThan,
                                         spv::OpINotEqual,
                                         spv::OpSGreaterThanEqual};
constexpr std::array float_comparisons{spv::OpNop,
                                       spv::OpFOrdLessThan,
                                       spv::OpFOrdEqual,
                                       spv::OpFOrdLessThanEqual,
                                       spv::OpFOrdGreaterThan,
                                       spv::OpFOrdNotEqual,
                                       spv::OpFOrdGreaterThanEqual,
                                       spv::OpNop,
                                       spv::OpNop,
                                       spv::OpFUnordLessThan,
                                       spv::OpFUnordEqual,
                                       spv::OpFUnordLessThanEqual,
                                       spv::OpFUnordGreaterThan,
                                       spv::OpFUnordNotEqual,
                                       spv::OpFUnordGreaterThanEqual};

}  // namespace

// Drivers do not only fuse. They also cancel Exp2 against Log2, and a conversion against its inverse.
inline void Emitter::note_float(const Inst& inst, Id result) {
    if (inst.op == Op::FNeg || inst.op == Op::FAbs) return;
    float_widths |= width(inst.type);
    if (inst.flags & flag::half_precision) module.decorate(result, spv::DecorationRelaxedPrecision);
    // A decoration group would be smaller, but crashes the validation layer 1.3.239.
    if (!(inst.flags & flag::reorder)) module.decorations.put(spv::OpDecorate, {result, spv::DecorationNoContraction});
}

// Most of a shader goes through here.
[[gnu::always_inline]] inline bool Emitter::emit_common(const Inst& inst, Value value) {
    const Simple& simple = simple_ops[static_cast<size_t>(inst.op)];
    auto* const known = ids.data();
    const auto operand = [&](size_t index, bool is_float) {
        const Id found = known[inst.args[index].id][is_float];
        return found ? found : new_id(inst.args[index], is_float);
    };
    // Gives the place after the type and the result.
    const auto begin = [&](Word opcode, size_t more, bool is_float) __attribute__((always_inline)) {
        Word* const at = code.start(static_cast<spv::Op>(opcode), 2 + more);
        at[0] = module.type(inst.type, number(is_float));
        Id& own = known[value.id][is_float];
        at[1] = own = own ? own : module.fresh();
        return at + 2;
    };
    const auto binary = [&](Word opcode, bool takes_floats) __attribute__((always_inline)) {
        Word* const at = begin(opcode, 2, false);
        at[0] = operand(0, takes_floats);
        at[1] = operand(1, takes_floats);
        return true;
    };
    const auto plain = [&](Word* at) __attribute__((always_inline)) {
        at[0] = operand(0, simple.takes_floats);
        if (inst.count > 1) at[1] = operand(1, simple.takes_floats);
        if (inst.count > 2) at[2] = operand(2, simple.takes_floats);
        if (simple.gives_float) note_float(inst, known[value.id][1]);
        return true;
    };
    if (simple.form == Form::core) [[likely]]
        return plain(begin(simple.opcode, inst.count % 4, simple.gives_float));
    switch (simple.form) {
        case Form::extended: {
            if (inst.imm == host_fuses && !module.host.fuses_fma &&
                module.host.has(fma_features[width(inst.type) / 32]))
                return false;
            Word* const at = begin(spv::OpExtInst, 2 + inst.count % 4, simple.gives_float);
            at[0] = module.glsl();
            at[1] = simple.opcode;
            return plain(at + 2);
        }
        case Form::logic: return binary(inst.type == Type::b1 ? simple.on_booleans : simple.opcode, false);
        case Form::integer_test: return binary(integer_comparisons[inst.imm], false);
        case Form::float_test:
            float_widths |= width(program[inst.args[0]].type);
            return float_comparisons[inst.imm] != spv::OpNop && binary(float_comparisons[inst.imm], true);
        case Form::select: {
            if (components(inst.type) > 1) return false;
            const bool is_float = typing.is_float(value);
            Word* const at = begin(spv::OpSelect, 3, is_float);
            at[0] = operand(0, false);
            at[1] = operand(1, is_float);
            at[2] = operand(2, is_float);
            return true;
        }
        case Form::extract: {
            if (program[inst.args[0]].uses == 1 && is_lone_component(inst.args[0])) return false;
            const bool is_float = typing.is_float(value);
            Word* const at = begin(spv::OpCompositeExtract, 2, is_float);
            at[0] = operand(0, is_float);
            at[1] = inst.imm;
            return true;
        }
        default: return false;
    }
}

void Emitter::emit_body(const List& body) {
    const bool has_source = module.has_source();
    uint32_t line = flow::nowhere;
    const Inst* const insts = program.insts.data();
    for (Value value = body.first; value; value = insts[value.id].next) {
        const Inst& inst = insts[value.id];
        current = value;
        if (has_source && std::exchange(line, inst.origin) != inst.origin) module.mark_line(program.name, line);
        if (!emit_common(inst, value)) emit_value(inst, program.operands(inst));
        cast_if_needed(value);
    }
}

// Those that ask only whether an operand is a NaN.
void Emitter::emit_float_comparison(const Inst& inst) {
    const Id x = as_float(inst.args[0]);
    const Id y = as_float(inst.args[1]);
    if (x == y) return inst.imm == unordered ? define(spv::OpIsNan, {x}) : define(spv::OpFOrdEqual, {x, x});
    const Id truth = type_of(current);
    const Operands either{compute(spv::OpIsNan, truth, {x}), compute(spv::OpIsNan, truth, {y})};
    if (inst.imm == unordered) return define(spv::OpLogicalOr, either);
    define(spv::OpLogicalNot, {compute(spv::OpLogicalOr, truth, either)});
}

bool Emitter::emit_arithmetic(const Inst& inst, std::span<const Value> args) {
    switch (inst.op) {
        case Op::Not:
            // One that only guarded has lost its uses to a branch.
            if (inst.uses != 0) define(inst.type == Type::b1 ? spv::OpLogicalNot : spv::OpNot, {as_uint(args[0])});
            break;
        case Op::Opaque: define(spv::OpCopyObject, {id(args[0], typing.is_float(current))}); break;
        case Op::Vector: {
            const bool is_float = typing.is_float(current);
            Word* at = code.start(spv::OpCompositeConstruct, 2 + args.size());
            *at++ = module.type(inst.type, number(is_float));
            *at++ = id(current, is_float);
            for (const Value part : args) *at++ = id(part, is_float);
            break;
        }
        case Op::ExtractAt:
            define(spv::OpVectorExtractDynamic, {id(args[0], typing.is_float(current)), as_uint(args[1])});
            break;
        case Op::Insert:
            define(spv::OpBitFieldInsert, {as_uint(args[0]), as_uint(args[1]), as_uint(args[2]), as_uint(args[3])});
            break;
        case Op::FFma:
            module.need(fma_features[width(inst.type) / 32]);
            module.need(static_cast<spv::Capability>(fma_capability));
            module.need_extension("SPV_KHR_fma");
            module.glsl();  // for the Fma that validate() puts in its place
            define(static_cast<spv::Op>(fma_opcode), {as_float(args[0]), as_float(args[1]), as_float(args[2])});
            note_float(inst, as_float(current));
            break;
        case Op::FCmp: emit_float_comparison(inst); break;
        case Op::Select: {
            const bool is_float = typing.is_float(current);
            const unsigned count = components(inst.type);
            const Id one = as_uint(args[0]);
            const std::array each{one, one, one, one};
            const Id condition =
                compute(spv::OpCompositeConstruct, module.type(vector_of(Type::b1, count), Number::uint),
                        std::span(each).first(count));
            define(spv::OpSelect, {condition, id(args[1], is_float), id(args[2], is_float)});
            break;
        }
        case Op::Extract: {
            const Inst& row = program[args[0]];
            define(spv::OpLoad, {element_pointer(row.args[0], row.args[1], Type::b32, module.u32(inst.imm))});
            break;
        }
        case Op::Pack: {
            const Type half = program[args[0]].type;
            const bool is_float = half == Type::b16;
            const Id both = module.type(vector_of(half, 2), number(is_float));
            define(spv::OpBitcast,
                   {compute(spv::OpCompositeConstruct, both, {id(args[0], is_float), id(args[1], is_float)})});
            break;
        }
        case Op::Unpack: define(spv::OpBitcast, {as_own(args[0])}); break;
        case Op::UMulHigh:
        case Op::SMulHigh: {
            const Id both = module.type(spv::OpTypeStruct, {type_of(current), type_of(current)});
            const spv::Op op = inst.op == Op::UMulHigh ? spv::OpUMulExtended : spv::OpSMulExtended;
            define(spv::OpCompositeExtract, {compute(op, both, {as_uint(args[0]), as_uint(args[1])}), 1});
            break;
        }
        case Op::UDotBytes:
        case Op::SDotBytes:
            module.need(spv::CapabilityDotProduct);
            module.need(spv::CapabilityDotProductInput4x8BitPacked);
            define(inst.op == Op::UDotBytes ? spv::OpUDot : spv::OpSDot,
                   {as_uint(args[0]), as_uint(args[1]), spv::PackedVectorFormatPackedVectorFormat4x8Bit});
            break;
        case Op::SRem: {
            // Vulkan leaves OpSRem open for negative operands.
            const Id type = type_of(current);
            const Id quotient = compute(spv::OpSDiv, type, {as_uint(args[0]), as_uint(args[1])});
            define(spv::OpISub, {as_uint(args[0]), compute(spv::OpIMul, type, {quotient, as_uint(args[1])})});
            break;
        }
        case Op::Specialized: {
            define(spv::OpCopyObject, {specialization(inst.imm, program[args[0]].args[0].id)});
            break;
        }
        case Op::FSaturate: {
            auto& [zero, one] = unit_range[width(inst.type) / 32];
            if (!zero) {
                zero = module.constant(inst.type, Number::floating, 0);
                one = module.constant(
                    inst.type, Number::floating,
                    std::array<uint64_t, 3>{0x3c00, 0x3f800000, 0x3ff0ULL << 48}[width(inst.type) / 32]);
            }
            define(spv::OpExtInst, {module.glsl(), GLSLstd450NClamp, as_float(args[0]), zero, one});
            note_float(inst, as_float(current));
            break;
        }
        default: return false;
    }
    return true;
}

}  // namespace dragoman::spirv
