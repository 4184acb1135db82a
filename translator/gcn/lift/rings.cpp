#include "gcn/lift/rings.hpp"

#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t lanes = 64;
constexpr RecordPlace in_order{.attribute = 16};

}  // namespace

void Rings::declare(Builder& b) {
    const HardwareStage stage = shader_.registers.hardware_stage;
    if (stage == HardwareStage::ls || stage == HardwareStage::hs || shader_.stage == Stage::tess_eval)
        patch.emplace(b, shader_);
    if (stage != HardwareStage::es && stage != HardwareStage::gs) return;

    constexpr uint32_t most_words = 128;
    const uint32_t words = shader_.registers[Register::esgs_words];
    if (words > most_words || !shader_.registers.has(Register::esgs_words))
        fail("the state's \"registers\" must have a VGT_ESGS_RING_ITEMSIZE of up to {}", most_words);
    const bool loads = stage == HardwareStage::gs;
    vertex_.emplace(
        b.program, RecordLayout{4 * words}, 1,
        ir::Varying{.output = !loads, .vertices = loads ? ir::vertices_of(b.program.modes.input_primitive) : 0});
    if (loads)
        emitted_ = b.program.add(ir::Resource{.kind = ir::ResourceKind::scratch,
                                              .size = 4 * field(shader_.registers[Register::gsvs_words], 0, 15)});
}

// The ES has stored each word for 64 lanes in a row, and a vertex's offset is its lane.
Ref Rings::load_vertex(Ref address) const {
    const auto [row, within] = Address(address).divided_by(4 * lanes);
    Record::Word word = vertex_->word_at(in_order, Address(row << 2));
    word.point = within >> 2;
    return word.inside == ir::no ? address.builder->undef(Type::b32) : vertex_->load(word);
}

// Each stream may have a V# of its own, which lies that far past the first one's.
uint32_t Rings::start_of_stream(const Entry& ring) const {
    uint32_t first = ring.words[0];
    for (const Entry& other : resources_.entries()) {
        if (other.kind != Kind::gsvs_ring || &other == &ring) continue;
        if (other.size == 0 || ring.size == 0)
            fail("with a \"gsvs_ring\" for each stream, the state needs their \"words\"");
        first = std::min(first, other.words[0]);
    }
    return ring.words[0] - first;
}

Words Rings::access(const Entry& ring, Ref moved, Ref address, Access how, const Words& data) const {
    Builder& b = *address.builder;
    const HardwareStage stage = shader_.registers.hardware_stage;
    const bool stores = writes_memory(how.action);
    if (ring.kind == Kind::gsvs_ring && stage == HardwareStage::gs) {
        const Ref start = (moved + start_of_stream(ring)) >> std::countr_zero(lanes);
        const Ref emitted = emitted_words(b);
        return gcn::access(emitted, address + start, {}, {how.action, how.bytes}, data);
    }
    if (ring.kind == Kind::esgs_ring && stage == (stores ? HardwareStage::es : HardwareStage::gs))
        return access_words(
            address + moved, how, data, [&](Ref at) { return load_vertex(at); },
            [&](Ref at, Ref value) {
                if (const Record::Word word = vertex_->word_at(in_order, Address(at)); word.inside != ir::no)
                    vertex_->store(word, value);
            });
    if (ring.kind == Kind::factor_ring && patch && stores)
        return access_words(address + moved, how, data, {}, [&](Ref at, Ref value) { patch->store_factor(at, value); });
    if (ring.kind == Kind::offchip_ring && patch)
        return access_words(
            address + moved, how, data, [&](Ref at) { return patch->load(Patch::Memory::off_chip, at); },
            [&](Ref at, Ref value) { patch->store(Patch::Memory::off_chip, at, value); });
    fail("this stage cannot {} the \"{}\"", stores ? "store to" : "load from",
         kind_names[static_cast<size_t>(ring.kind)]);
}

}  // namespace dragoman::gcn
