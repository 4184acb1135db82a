#include <algorithm>

#include "spirv/emitter.hpp"

namespace dragoman::spirv {
namespace {

using namespace ir;

// An operation that is one instruction on the same operands.
struct Simple {
    uint16_t opcode = 0;
    uint8_t extended = 0;  // its number in GLSL.std.450
    bool could_fuse = false;
    char result = 0;
    // A bit for each operand.
    uint8_t reals = 0;
    uint8_t like_result = 0;
};

constexpr auto simple_ops = [] {
    std::array<Simple, op_table.size()> table{};
    const auto core = [&](Op op, spv::Op opcode, bool could_fuse = false) {
        table[static_cast<size_t>(op)] = {static_cast<uint16_t>(opcode), 0, could_fuse};
    };
    const auto glsl = [&](Op op, GLSLstd450 number, bool could_fuse = false) {
        table[static_cast<size_t>(op)] = {spv::OpExtInst, static_cast<uint8_t>(number), could_fuse};
    };
    core(Op::Opaque, spv::OpCopyObject);
    core(Op::Vector, spv::OpCompositeConstruct);
    core(Op::ExtractAt, spv::OpVectorExtractDynamic);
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
    core(Op::Insert, spv::OpBitFieldInsert);
    core(Op::BitReverse, spv::OpBitReverse);
    core(Op::BitCount, spv::OpBitCount);
    core(Op::FAdd, spv::OpFAdd, true);
    core(Op::FSub, spv::OpFSub, true);
    core(Op::FMul, spv::OpFMul, true);
    core(Op::FDiv, spv::OpFDiv, true);
    core(Op::FDot, spv::OpDot);
    core(Op::FRem, spv::OpFRem);
    core(Op::FNeg, spv::OpFNegate);
    core(Op::FConvert, spv::OpFConvert, true);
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
    glsl(Op::FFma, GLSLstd450Fma, true);
    glsl(Op::FAbs, GLSLstd450FAbs);
    glsl(Op::FMin, GLSLstd450NMin);
    glsl(Op::FMax, GLSLstd450NMax);
    glsl(Op::FRound, GLSLstd450RoundEven);
    glsl(Op::FFloor, GLSLstd450Floor);
    glsl(Op::FCeil, GLSLstd450Ceil);
    glsl(Op::FTrunc, GLSLstd450Trunc);
    glsl(Op::FFract, GLSLstd450Fract);
    glsl(Op::FLdexp, GLSLstd450Ldexp);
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
        table[op].result = op_table[op].result;
        for (unsigned i = 0; i < 4; ++i) {
            if (op_table[op].operands[i] == 'f') table[op].reals |= static_cast<uint8_t>(1 << i);
            if (op_table[op].operands[i] == 'x') table[op].like_result |= static_cast<uint8_t>(1 << i);
        }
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

[[gnu::always_inline]] inline bool Emitter::emit_simple(const Inst& inst) {
    const Simple simple = simple_ops[static_cast<size_t>(inst.op)];
    if (simple.opcode == 0) return false;
    const bool is_real = simple.result == 'x' ? typing.is_real(current) : simple.result == 'f';
    auto* const known = ids.data();
    Id& own = known[current.id][is_real];
    if (!own) own = module.fresh();
    const Id result = own;
    const Id type = module.type(inst.type, number(is_real));
    const std::span<const Value> args = program.operands(inst);
    Word* at = code.start(static_cast<spv::Op>(simple.opcode), args.size() + (simple.extended ? 4 : 2));
    *at++ = type;
    *at++ = result;
    if (simple.extended) {
        *at++ = module.glsl();
        *at++ = simple.extended;
    }
    unsigned reals = simple.reals | (is_real ? simple.like_result : 0U);
    for (const Value arg : args) {
        const Id operand = known[arg.id][reals & 1];
        *at++ = operand ? operand : new_id(arg, reals & 1);
        reals >>= 1;
    }
    if (inst.flags & flag::relaxed || simple.result != 'f') return true;
    float_widths |= width(inst.type);
    // A decoration group would be smaller, but crashes the validation layer 1.3.239.
    if (simple.could_fuse) module.decorate(result, spv::DecorationNoContraction);
    return true;
}

void Emitter::emit_body(const List& body) {
    const bool has_source = module.has_source();
    uint32_t line = flow::nowhere;
    const Inst* const insts = program.insts.data();
    for (Value value = body.first; value; value = insts[value.id].next) {
        const Inst& inst = insts[value.id];
        current = value;
        if (has_source && std::exchange(line, inst.origin) != inst.origin) module.mark_line(program.name, line);
        if (!emit_simple(inst)) emit_value(inst, program.operands(inst));
        cast_if_needed(value);
    }
}

void Emitter::emit_float_comparison(const Inst& inst) {
    const Id x = as_real(inst.args[0]);
    const Id y = as_real(inst.args[1]);
    if (!(inst.flags & flag::relaxed)) float_widths |= width(program[inst.args[0]].type);
    if (float_comparisons[inst.imm] != spv::OpNop) return define(float_comparisons[inst.imm], {x, y});
    if (x == y) return inst.imm == unordered ? define(spv::OpIsNan, {x}) : define(spv::OpFOrdEqual, {x, x});
    const Id truth = type_of(current);
    const Operands either{compute(spv::OpIsNan, truth, {x}), compute(spv::OpIsNan, truth, {y})};
    if (inst.imm == unordered) return define(spv::OpLogicalOr, either);
    define(spv::OpLogicalNot, {compute(spv::OpLogicalOr, truth, either)});
}

bool Emitter::emit_arithmetic(const Inst& inst, std::span<const Value> args) {
    const bool is_logical = inst.type == Type::b1;
    const auto binary = [&](spv::Op op) { define(op, {as_uint(args[0]), as_uint(args[1])}); };
    switch (inst.op) {
        case Op::And: binary(is_logical ? spv::OpLogicalAnd : spv::OpBitwiseAnd); break;
        case Op::Or: binary(is_logical ? spv::OpLogicalOr : spv::OpBitwiseOr); break;
        case Op::Xor: binary(is_logical ? spv::OpLogicalNotEqual : spv::OpBitwiseXor); break;
        case Op::Not:
            // One that only guarded has lost its uses to a branch.
            if (inst.uses != 0) define(is_logical ? spv::OpLogicalNot : spv::OpNot, {as_uint(args[0])});
            break;
        case Op::ICmp: binary(integer_comparisons[inst.imm]); break;
        case Op::FCmp: emit_float_comparison(inst); break;
        case Op::Select: {
            const bool is_real = typing.is_real(current);
            Id condition = as_uint(args[0]);
            if (const unsigned count = components(inst.type); count > 1) {
                const std::array each{condition, condition, condition, condition};
                condition = compute(spv::OpCompositeConstruct, module.type(vector_of(Type::b1, count), Number::uint),
                                    std::span(each).first(count));
            }
            define(spv::OpSelect, {condition, id(args[1], is_real), id(args[2], is_real)});
            break;
        }
        case Op::Extract:
            if (const Inst& row = program[args[0]]; is_lone_component(args[0])) {
                define(spv::OpLoad, {element_pointer(row.args[0], row.args[1], Type::b32, module.u32(inst.imm))});
            } else {
                define(spv::OpCompositeExtract, {id(args[0], typing.is_real(current)), inst.imm});
            }
            break;
        case Op::Pack: {
            const Type half = program[args[0]].type;
            const bool is_real = half == Type::b16;
            define(spv::OpBitcast, {compute(spv::OpCompositeConstruct, module.type(vector_of(half, 2), number(is_real)),
                                            {id(args[0], is_real), id(args[1], is_real)})});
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
        case Op::SRem: {
            // Vulkan leaves OpSRem open for negative operands.
            const Id quotient = compute(spv::OpSDiv, type_of(current), {as_uint(args[0]), as_uint(args[1])});
            define(spv::OpISub,
                   {as_uint(args[0]), compute(spv::OpIMul, type_of(current), {quotient, as_uint(args[1])})});
            break;
        }
        case Op::Specialized: {
            auto known = std::ranges::find(specialized, inst.imm, &std::pair<uint32_t, Id>::first);
            if (known == specialized.end()) {
                const Id made = module.global(spv::OpSpecConstant, module.uint_type(), {program[args[0]].args[0].id});
                module.decorate(made, spv::DecorationSpecId, {inst.imm});
                known = specialized.insert(known, {inst.imm, made});
            }
            define(spv::OpCopyObject, {known->second});
            break;
        }
        case Op::FSaturate: {
            auto& [zero, one] = unit_range[width(inst.type) / 32];
            if (!zero) {
                zero = module.constant(inst.type, Number::real, 0);
                one = module.constant(
                    inst.type, Number::real,
                    std::array<uint64_t, 3>{0x3c00, 0x3f800000, 0x3ff0ULL << 48}[width(inst.type) / 32]);
            }
            define(spv::OpExtInst, {module.glsl(), GLSLstd450NClamp, as_real(args[0]), zero, one});
            break;
        }
        default: return false;
    }
    return true;
}

}  // namespace dragoman::spirv
