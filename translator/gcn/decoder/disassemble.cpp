#include <algorithm>

#include "gcn/decoder/isa.hpp"

namespace dragoman::gcn {
namespace {

std::string range(std::string_view file, uint32_t first, uint32_t count) {
    return count == 1 ? fmt::format("{}{}", file, first) : fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

std::string operand_text(uint32_t code, uint32_t words, uint32_t literal = 0) {
    using namespace operand;
    constexpr uint32_t first_temporary = 112;
    constexpr std::array floats{"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"};
    constexpr std::array pairs{"flat_scratch", "vcc", "tba", "tma"};
    constexpr std::array conditions{"src_vccz", "src_execz", "src_scc", "src_lds_direct"};
    const char* part = words > 1 ? "" : code % 2 ? "_hi" : "_lo";
    if (code >= v0) return range("v", code - v0, words);
    if (code < sgprs) return range("s", code, words);
    if (code < first_temporary) return fmt::format("{}{}", pairs[(code - sgprs) / 2], part);
    if (code < m0) return range("ttmp", code - first_temporary, words);
    if (code == m0) return "m0";
    if (code / 2 == exec / 2) return fmt::format("exec{}", part);
    if (code >= zero && code <= last_positive) return fmt::format("{}", code - zero);
    if (code > last_positive && code <= last_negative) return fmt::format("-{}", code - last_positive);
    if (is_inline_float(code)) return floats[code - one_half];
    if (code >= vccz && code <= lds_direct) return conditions[code - vccz];
    return code == operand::literal ? fmt::format("{:#x}", literal) : fmt::format("reserved{}", code);
}

class Printer {
public:
    explicit Printer(const Instruction& in) : in_(in), row_(in.row()), text_(row_.text) {}

    std::string run() {
        switch (row_.encoding) {
            case Encoding::smrd: scalar_memory(); break;
            case Encoding::vintrp: interpolation(); break;
            case Encoding::ds: lds(); break;
            case Encoding::mubuf:
            case Encoding::mtbuf: buffer(); break;
            case Encoding::mimg: image(); break;
            case Encoding::flat: flat(); break;
            case Encoding::exp: export_(); break;
            default: arithmetic();
        }
        return text_;
    }

private:
    void add(std::string_view text) {
        text_ += operands_++ ? ", " : " ";
        text_ += text;
    }
    void add(uint32_t code, uint32_t words) {
        if (words) add(operand_text(code, words, in_.literal));
    }
    void flag(bool set, std::string_view name) {
        if (set) text_ += fmt::format(" {}", name);
    }
    void number(uint32_t value, std::string_view name) {
        if (value) text_ += fmt::format(" {}:{}", name, value);
    }

    void source(size_t index) {
        const char letter = row_.shape[index + 1];
        if (letter == 'k') return add(fmt::format("{:#x}", field(in_.bits, 0, 16)));
        if (letter == 'j') return add(fmt::format("{} /* {:#x} */", sign_extend(in_.bits, 16), in_.target()));
        std::string text = operand_text(in_.source[index], words_of(letter), in_.literal);
        if (in_.sdwa && index < 2 && SdwaFields(in_).is_signed[index]) text = fmt::format("sext({})", text);
        if (in_.abs >> index & 1) text = fmt::format("|{}|", text);
        // A minus before a constant would be read as its sign.
        const bool constant = in_.source[index] >= operand::zero && in_.source[index] < operand::v0;
        if (in_.neg >> index & 1 && row_.family != Family::packed)
            text = constant ? fmt::format("neg({})", text) : "-" + text;
        add(text);
    }

    void arithmetic() {
        if (in_.wide && row_.encoding < Encoding::vop3) text_ += in_.sdwa ? "_sdwa" : "_e64";
        add(in_.result, words_of(row_.shape[0]));
        if (row_.action == Action::carry) add(in_.flag, 2);
        unsigned sources = 0;
        while (sources < 3 && row_.shape[sources + 1]) source(sources++);
        if (in_.op_sel || row_.encoding == Encoding::vop3p) halves(sources);
        flag(in_.clamp, "clamp");
        flag(in_.omod != 0, std::array{"", "mul:2", "mul:4", "div:2"}[in_.omod]);
        if (in_.sdwa) parts();
    }

    void halves(unsigned sources) {
        const auto list = [&](std::string_view name, uint32_t bits, unsigned count) {
            text_ += fmt::format(" {}:[{}", name, bits & 1);
            for (unsigned index = 1; index < count; ++index) text_ += fmt::format(",{}", bits >> index & 1);
            text_ += "]";
        };
        const uint32_t of_sources = field(in_.op_sel, 0, sources);
        if (row_.encoding != Encoding::vop3p)
            return list("op_sel", of_sources | field(in_.op_sel, Instruction::result_bit, 1) << sources, sources + 1);
        if (of_sources) list("op_sel", of_sources, sources);
        list("op_sel_hi", in_.op_sel_hi, sources);
        if (row_.family != Family::packed) return;
        if (in_.neg) list("neg_lo", in_.neg, sources);
        if (in_.neg_hi) list("neg_hi", in_.neg_hi, sources);
    }

    void parts() {
        constexpr std::array names{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
        constexpr std::array rests{"PAD", "SEXT", "PRESERVE"};
        const SdwaFields fields(in_);
        if (row_.encoding != Encoding::vopc)
            text_ += fmt::format(" dst_sel:{} dst_unused:UNUSED_{}", names[fields.result.selector], rests[fields.rest]);
        for (size_t index = 0; index < 2 && row_.shape[index + 1]; ++index)
            text_ += fmt::format(" src{}_sel:{}", index, names[fields.source[index].selector]);
    }

    void scalar_memory() {
        add(in_.result, words_of(row_.shape[0]));
        if (row_.family != Family::scalar_load) return;
        add(in_.source[0], words_of(row_.shape[1]));
        add(in_.source[1], 1);
    }

    void interpolation() {
        add(in_.result, 1);
        if (in_.name == Name::v_interp_mov_f32)
            add(std::array{"p10", "p20", "p0"}[field(in_.bits, 0, 8)]);
        else
            add(in_.source[0], 1);
        add(fmt::format("attr{}.{}", field(in_.bits, 10, 6), "xyzw"[field(in_.bits, 8, 2)]));
    }

    void lds() {
        if (in_.name == Name::ds_nop) return;
        add(in_.result, words_of(row_.shape[0]));
        constexpr std::array no_address{Name::ds_gws_sema_release_all, Name::ds_gws_sema_v, Name::ds_gws_sema_p,
                                        Name::ds_consume, Name::ds_append};
        if (std::ranges::find(no_address, in_.name) == no_address.end()) add(in_.source[0], 1);
        add(in_.source[1], words_of(row_.shape[1]));
        add(in_.source[2], words_of(row_.shape[2]));
        if (row_.family == Family::lds_pair || row_.family == Family::lds_pair64) {
            number(field(in_.bits, 0, 8), "offset0");
            number(field(in_.bits, 8, 8), "offset1");
        } else {
            number(field(in_.bits, 0, 16), "offset");
        }
        flag(in_.bit(ds_gds_bit), "gds");
    }

    void buffer() {
        if (row_.family == Family::system) return;
        const BufferFields fields(in_);
        if (!fields.lds) add(in_.result, data_words(in_));
        const uint32_t address = fields.addr64 ? 2 : uint32_t{fields.offen} + fields.idxen;
        add(address ? operand_text(in_.source[0], address) : "off");
        add(in_.source[1], 4);
        add(in_.source[2], 1);
        if (row_.encoding == Encoding::mtbuf)
            text_ += fmt::format(" format:{}", fields.data_format | fields.number_format << 4);
        flag(fields.idxen, "idxen");
        flag(fields.offen, "offen");
        flag(fields.addr64, "addr64");
        number(fields.offset, "offset");
        flag(fields.glc, "glc");
        flag(fields.slc, "slc");
        flag(fields.lds, "lds");
        flag(fields.tfe, "tfe");
    }

    // The encoding does not say how many address registers there are: this is the fewest that the opcode takes.
    void image() {
        const ImageFields fields(in_);
        uint32_t address = 1;
        if (row_.family == Family::sample) {
            const SampleForm form(row_.opcode);
            address += uint32_t{form.offsets} + form.bias + form.compare + 2 * uint32_t{form.gradients};
        }
        // LLVM's syntax does not show the word of status that LWE alone asks for.
        add(in_.result, data_words(in_) - (fields.lwe && !fields.tfe ? 1 : 0));
        add(in_.source[0], address);
        add(in_.source[1], 8);
        if (row_.family == Family::sample) add(in_.source[2], 4);
        text_ += fmt::format(" dmask:{:#x}", fields.dmask);
        flag(fields.unorm, "unorm");
        flag(fields.glc, "glc");
        flag(fields.slc, "slc");
        flag(fields.r128, "r128");
        flag(fields.tfe, "tfe");
        flag(fields.lwe, "lwe");
        flag(fields.da, "da");
    }

    void flat() {
        const uint32_t words = words_of(row_.shape[0]);
        const bool compares = has_comparand(row_.action);
        if (row_.action < Action::store || (row_.action > Action::store && in_.bit(flat_glc_bit)))
            add(in_.result, words);
        add(in_.source[0], 2);
        if (row_.action >= Action::store) add(in_.source[1], compares ? 2 * words : words);
        flag(in_.bit(flat_glc_bit), "glc");
        flag(in_.bit(flat_slc_bit), "slc");
    }

    void export_() {
        const ExportFields fields(in_);
        const uint32_t target = fields.target;
        text_ += target >= ExportFields::parameter  ? fmt::format(" param{}", target - ExportFields::parameter)
                 : target >= ExportFields::position ? fmt::format(" pos{}", target - ExportFields::position)
                 : target == ExportFields::null     ? " null"
                 : target == ExportFields::depth    ? " mrtz"
                                                    : fmt::format(" mrt{}", target);
        for (uint32_t channel = 0; channel < 4; ++channel)
            add(fields.enabled >> channel & 1 ? operand_text(fields.source(channel), 1) : "off");
        flag(fields.done, "done");
        flag(fields.compressed, "compr");
        flag(fields.valid_mask, "vm");
    }

    const Instruction& in_;
    const OpcodeInfo& row_;
    std::string text_;
    uint32_t operands_ = 0;
};

}  // namespace

std::string to_text(const Instruction& in) { return Printer(in).run(); }

}  // namespace dragoman::gcn
