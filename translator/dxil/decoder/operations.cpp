#include "dxil/decoder/operations.hpp"

#include <array>

#include "dxil/files/container.hpp"

namespace dragoman::dxil {
namespace {

constexpr uint16_t bit(ShaderKind kind) { return static_cast<uint16_t>(1 << static_cast<int>(kind)); }

constexpr uint16_t vs = bit(ShaderKind::vertex);
constexpr uint16_t hs = bit(ShaderKind::hull);
constexpr uint16_t ds = bit(ShaderKind::domain);
constexpr uint16_t gs = bit(ShaderKind::geometry);
constexpr uint16_t ps = bit(ShaderKind::pixel);
constexpr uint16_t ms = bit(ShaderKind::mesh);
constexpr uint16_t as = bit(ShaderKind::amplification);
constexpr uint16_t rgen = bit(ShaderKind::ray_generation);
constexpr uint16_t isect = bit(ShaderKind::intersection);
constexpr uint16_t ahit = bit(ShaderKind::any_hit);
constexpr uint16_t chit = bit(ShaderKind::closest_hit);
constexpr uint16_t miss = bit(ShaderKind::miss);
constexpr uint16_t call = bit(ShaderKind::callable);
constexpr uint16_t groups = bit(ShaderKind::compute) | ms | as;
constexpr uint16_t quads = groups | ps;
constexpr uint16_t hits = isect | ahit | chit;
constexpr uint16_t rays = hits | rgen | miss | call;
constexpr uint16_t all = 0xffff;

constexpr auto table = [] {
    std::array<Operation, 312> rows{};
#define OPERATION(number, name, operands, family, stages) \
    rows[number] = {#name, Opcode::name, operands, Family::family, stages};
#include "dxil/decoder/operations.inc"
#undef OPERATION
    return rows;
}();

}  // namespace

bool Operation::needs_quads() const { return stages == quads; }

std::span<const Operation> operations() { return table; }

const Operation* operation_of(const Module& module, const Instruction& instruction) {
    if (instruction.operands.count < 2) return nullptr;
    const Value& number = module.values[module.list(instruction.operands)[1]];
    const bool known = number.kind == Value::Kind::number && number.bits < table.size();
    return known && !table[number.bits].name.empty() ? &table[number.bits] : nullptr;
}

std::string_view refusal(Family family) {
    switch (family) {
        case Family::temporary: return "temporary registers are not part of finished DXIL";
        case Family::feedback: return "sampler feedback has no form in Vulkan";
        case Family::work_graph: return "work graphs have no portable form in Vulkan";
        case Family::hit_object: return "hit objects have no portable form in Vulkan";
        default: return {};
    }
}

}  // namespace dragoman::dxil
