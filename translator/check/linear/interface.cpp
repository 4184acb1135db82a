// The variables that an entry point lists.
#include "check/linear/module.hpp"

namespace dragoman::check {
namespace {

using enum Decorations::Name;

class Varyings {
public:
    Varyings(const Module& module, const EntryPoint& entry) : module_(module), entry_(entry) {}

    void add(const Type& whole, Decorations decorations, bool is_output) {
        expect(decorations.has_only(allowed(is_output)));
        const Type* type = &whole;
        if (const bool is_mesh = in(stage::mesh) && is_output; is_mesh || has_vertices(decorations, is_output)) {
            expect(whole.op == spv::OpTypeArray && whole.length != 0 && whole.stride == 0);
            expect(!is_mesh || whole.length == (is_for_primitives(decorations) ? entry_.output_primitives
                                                                               : entry_.output_vertices));
            type = whole.element;
        }
        if (type->is_builtin) {
            expect(decorations.own == Decorations::bits({per_primitive}) && in(stage::mesh));
            decorations.own |= Decorations::bits({builtin});
            decorations.operands[builtin] = spv::BuiltInPrimitiveShadingRateKHR;
            return add_builtin(decorations, *type->element, is_output);
        }
        expect(type->holds || (type->length != 0 && type->stride == 0));
        const Type& one = type->length != 0 ? *type->element : *type;
        expect(one.holds && one.width <= 32 && (one.width != 16 || module_.has(spv::CapabilityStorageInputOutput16)));
        if (in(stage::fragment) && !is_output) check_interpolation(decorations, one);
        const uint32_t feedback = Decorations::bits({xfb_buffer, xfb_stride, offset});
        expect((decorations.own & feedback) == 0 || (decorations.own & feedback) == feedback);
        if (decorations.has(builtin)) {
            expect(
                !(in(stage::mesh) && decorations[builtin] == spv::BuiltInPrimitiveShadingRateKHR));  // only in a block
            return add_builtin(decorations, *type, is_output);
        }
        expect(one.holds & numbers && type->op != spv::OpTypeMatrix);
        add_locations(decorations, std::max(type->length, 1U), one.components, is_output);
    }

private:
    static constexpr uint32_t locations = 256;

    bool in(uint32_t stages) const { return entry_.stage & stages; }

    uint32_t allowed(bool is_output) const {
        uint32_t bits = Decorations::bits({builtin, location, component});
        const auto add = [&](uint32_t as_input, uint32_t as_output, std::initializer_list<Decorations::Name> names) {
            if (in(is_output ? as_output : as_input)) bits |= Decorations::bits(names);
        };
        add(stage::fragment, 0, {flat, no_perspective, centroid, sample, per_vertex});
        add(stage::fragment, stage::mesh, {per_primitive});
        add(stage::tess_eval, stage::tess_control, {patch});
        add(stage::rays, 0, {volatile_});
        add(0, stage::all, {invariant});
        add(0, stage::fragment, {index});
        add(0, stage::geometry, {stream});
        add(0, stage::vertex | stage::tess_eval | stage::geometry, {xfb_buffer, xfb_stride, offset});
        return bits;
    }

    // Whether it is an array with an element for each vertex.
    bool has_vertices(const Decorations& decorations, bool is_output) const {
        if (decorations.has(per_vertex)) return true;
        if (!in(is_output ? stage::tess_control : stage::tessellation | stage::geometry) || decorations.has(patch))
            return false;
        if (!decorations.has(builtin)) return true;
        const Word which = decorations[builtin];
        return which == spv::BuiltInPosition || which == spv::BuiltInPointSize || which == spv::BuiltInClipDistance ||
               which == spv::BuiltInCullDistance;
    }

    static bool is_for_primitives(const Decorations& decorations) {
        const Word which = decorations[builtin];
        return decorations.has(per_primitive) || which == spv::BuiltInPrimitiveLineIndicesEXT ||
               which == spv::BuiltInPrimitiveTriangleIndicesEXT;
    }

    static void check_interpolation(const Decorations& decorations, const Type& type) {
        expect(!(type.holds & integers) || decorations.has(flat) || decorations.has(per_vertex));
        expect(!(decorations.has(flat) && decorations.has(no_perspective)));
        expect(!(decorations.has(centroid) && decorations.has(sample)));
    }

    void add_builtin(const Decorations& decorations, const Type& type, bool is_output) {
        expect(!(decorations.own & Decorations::bits({location, component, index, per_vertex})));
        check_builtin(module_, entry_, decorations, type, is_output);
        const std::pair<Word, bool> key{decorations[builtin], is_output};
        expect(std::ranges::count(builtins_, key) == 0);
        builtins_.push_back(key);
    }

    void add_locations(const Decorations& decorations, uint32_t length, uint32_t components, bool is_output) {
        expect(in(stage::graphics & ~stage::task) && (is_output || !in(stage::mesh)) && decorations.has(location));
        const Word first = decorations[location];
        expect(first < locations && length <= locations - first && decorations[component] <= 4 - components &&
               decorations[index] <= 1);
        auto& taken = taken_[is_output ? 1 + decorations[index] : 0];
        const auto mask = static_cast<uint8_t>(((1U << components) - 1) << decorations[component]);
        for (uint8_t& row : std::span(taken).subspan(first, length)) {
            expect(!(row & mask));
            row |= mask;
        }
    }

    const Module& module_;
    const EntryPoint& entry_;
    // The components of each location: of inputs, of outputs, and of the second source for blending.
    std::array<std::array<uint8_t, locations>, 3> taken_{};
    std::vector<std::pair<Word, bool>> builtins_;
};

bool is_varying(const Type& pointer) {
    return pointer.storage == spv::StorageClassInput || pointer.storage == spv::StorageClassOutput;
}

// Whether an entry point can have only one variable of the class.
bool is_single(spv::StorageClass storage) {
    return storage == spv::StorageClassPushConstant || storage == spv::StorageClassTaskPayloadWorkgroupEXT ||
           storage == spv::StorageClassIncomingRayPayloadKHR || storage == spv::StorageClassIncomingCallableDataKHR ||
           storage == spv::StorageClassHitAttributeKHR || storage == spv::StorageClassShaderRecordBufferKHR;
}

}  // namespace

void open_interface(Module& module, const EntryPoint& entry) {
    check_modes(module, entry);
    Varyings varyings(module, entry);
    std::vector<spv::StorageClass> singles;
    for (const Id id : entry.interface) {
        Definition& variable = module[id];
        expect(variable.kind == Definition::variable && variable.scope == closed_scope &&
               variable.type->stages & entry.stage);
        variable.scope = global_scope;
        const Type& pointer = *variable.type;
        if (is_varying(pointer)) {
            varyings.add(*pointer.element, module.decorations_of(variable), pointer.storage == spv::StorageClassOutput);
            --module.unlisted_varyings;
        } else if (is_single(pointer.storage)) {
            expect(std::ranges::count(singles, pointer.storage) == 0);
            singles.push_back(pointer.storage);
        }
    }
}

// No other entry point may list the same.
void close_interface(Module& module, const EntryPoint& entry) {
    for (const Id id : entry.interface) {
        module[id].kind = Definition::other;
        module[id].scope = closed_scope;
    }
}

}  // namespace dragoman::check
