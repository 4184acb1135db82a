#include "gcn/files/emulator.hpp"

#include <algorithm>

namespace dragoman::gcn {
namespace {

Place element_of(const Entry& entry, uint32_t element, uint32_t word = 0) {
    return {entry.place.table, entry.place.offset + element * entry.stride + 4 * word};
}

bool is_empty_slot(const Entry& entry, const std::array<uint32_t, 8>& summary) {
    return (entry.kind == Kind::sampled_image || entry.kind == Kind::storage_image) && summary[3] == 0;
}

}  // namespace

std::array<uint32_t, 8> Emulator::summary_at(Place place, const Entry& like) const {
    const Question::Use use{kind_names[static_cast<size_t>(like.kind)], module_.resources.steps_to(place)};
    const std::vector<Node> items = state_.ask({"descriptor", use}).items();
    std::array<uint32_t, 8> words{};
    for (size_t i = 0; i < std::min<size_t>(items.size(), like.extent() / 4); ++i) words[i] = items[i].u32();
    return words;
}

bool Emulator::summarise(Entry& entry) const {
    if (!state_.asks_by_use() || entry.kind > Kind::sampler) return true;
    entry.is_summary = true;
    entry.words = summary_at(entry.place, entry);
    for (uint32_t element = 1; element < entry.count; ++element) {
        const auto summary = summary_at(element_of(entry, element), entry);
        if (is_empty_slot(entry, entry.words)) entry.words = summary;
        if (summary != entry.words && !is_empty_slot(entry, summary)) return false;
    }
    return true;
}

Kind Emulator::kind_of_buffer(const Entry& entry, const Shader& shader) const {
    if (!entry.is_summary || entry.kind != Kind::buffer || entry.place.table != module_.resources.drivers_table)
        return entry.kind;
    const HardwareStage stage = shader.registers.hardware_stage;
    const bool is_swizzled = field(entry.words[1], 31, 1);
    const bool stores_to_ring = stage == HardwareStage::es || stage == HardwareStage::gs;
    if (is_swizzled && !stores_to_ring) return Kind::scratch;
    if (is_swizzled && shader.registers[Register::rsrc2] & 1)
        fail("the V# at {} may be a ring's or that of scratch: the state needs to list it",
             module_.resources.path(entry.place));
    if (is_swizzled) return stage == HardwareStage::es ? Kind::esgs_ring : Kind::gsvs_ring;
    if (stage == HardwareStage::gs) return Kind::esgs_ring;
    if (shader.stage != Stage::tess_control && shader.stage != Stage::tess_eval) return Kind::buffer;
    const bool has_factors =
        state_.ask({"factor_ring", Question::Use{"buffer", module_.resources.steps_to(entry.place)}}).flag();
    return has_factors ? Kind::factor_ring : Kind::offchip_ring;
}

uint32_t Emulator::summary_mask(const Entry& entry, uint32_t word) const {
    if (!entry.is_summary || word >= 4) return 0;
    if (entry.kind == Kind::sampler) return sampler_summary[word];
    return entry.kind != Kind::buffer || (word == 2 && module_.run_time.buffers) ? 0 : buffer_summary[word];
}

std::optional<uint32_t> Emulator::bits_of(const Entry& entry, uint32_t word, uint32_t mask) const {
    if (!entry.is_summary) return entry.size ? std::optional(entry.words[word] & mask) : std::nullopt;
    mask &= bits_beside_address(entry.kind, word);
    if ((mask & ~summary_mask(entry, word)) == 0 || 4 * word >= entry.extent()) return entry.words[word] & mask;
    std::optional<uint32_t> common;
    for (uint32_t element = 0; element < entry.count; ++element) {
        if (entry.count > 1 && is_empty_slot(entry, summary_at(element_of(entry, element), entry))) continue;
        const Question::Use use{"descriptor", module_.resources.steps_to(element_of(entry, element, word)), mask};
        const uint32_t bits = state_.ask({"word", use}).u32(0) & mask;
        if (common.value_or(bits) != bits)
            fail(
                "the code chooses among the descriptors from {} on, and depends on bits {:#x} of word {}, in which "
                "they differ",
                module_.resources.path(entry.place), mask, word);
        common = bits;
    }
    return common.value_or(0);
}

bool Emulator::read_fetch_shader(Place pointer) const {
    const Node words = state_.ask({"fetch_shader", Question::Use{"code", module_.resources.steps_to(pointer)}});
    if (!words) return false;
    Entry entry{.kind = Kind::code, .place = pointer};
    place_code(entry, words.items(), module_);
    module_.resources.add(entry);
    return true;
}

void Emulator::read_constants(Module::Range range) const {
    if (module_.reserved_end == 0) return;
    uint32_t& known_end = module_.data[0].end;
    if (range.first >= module_.reserved_end)
        fail("the code reads constants at {:#x}, which is before it or more than the limit of {} bytes after it",
             range.first, most_trailing_bytes);
    const uint32_t end = std::min(range.end, module_.reserved_end);
    if (end <= known_end) return;
    const Node answer = state_.ask({"code", Question::Use{"constants", {known_end, end - known_end}}});
    std::vector<uint8_t> bytes = answer ? answer.base64() : std::vector<uint8_t>{};
    bytes.resize(end - known_end);
    module_.image.resize(std::max(end, size32(module_.image)));
    std::ranges::copy(bytes, module_.image.begin() + std::exchange(known_end, end));
}

}  // namespace dragoman::gcn
