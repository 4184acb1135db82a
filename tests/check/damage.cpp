#include "damage.hpp"

#include <algorithm>
#include <spirv/unified1/spirv.hpp>

#include "cache/cache.hpp"

namespace dragoman::test {
namespace {

std::vector<Target> many_hosts() {
    Host oldest;
    oldest.spirv_version = 0x10300;
    oldest.subgroup_size = oldest.min_subgroup_size = oldest.max_subgroup_size = 8;
    oldest.fuses_fma = false;
    for (const Feature feature : {Feature::shaderInt64, Feature::shaderInt16, Feature::shaderFloat16})
        oldest.features.remove(feature);
    Host newest;
    newest.features.set();
    newest.fuses_fma = false;
    newest.spirv_version = 0x10400;
    return {Target(), Target(oldest), Target(newest, true)};
}

using Instruction = std::vector<uint32_t>;

class Damage {
public:
    Damage(const Spirv& module, std::mt19937& random) : header_(module.begin(), module.begin() + 5), random_(random) {
        for (auto at = module.begin() + 5; at != module.end(); at += *at >> 16)
            code_.emplace_back(at, at + (*at >> 16));
    }

    void change(Damage& donor) {
        const size_t at = place();
        Instruction& own = code_[at];
        const auto position = [&](size_t index) { return code_.begin() + static_cast<ptrdiff_t>(index); };
        switch (below(12)) {
            case 0: code_.erase(position(at)); break;
            case 1: code_.insert(position(at), Instruction(like(own))); break;
            case 2: std::swap(own, code_[near(at)]); break;
            case 3: own[0] = below(2) ? own[0] + below(9) - 4 : donor.code_[donor.place()][0]; break;
            case 4: below(2) || own.size() == 1 ? own.push_back(below(header_[3])) : own.pop_back(); break;
            case 5: {
                // A capability, a mode or a decoration that this module may not have, perhaps for a target that it has.
                Instruction foreign = donor.like(own);
                if (foreign.size() > 2 && own.size() > 1) foreign[1] = own[1];
                below(2) ? void(own = foreign) : void(code_.insert(position(at), foreign));
                break;
            }
            case 6:
                if (below(8) == 0) {
                    header_[1] = 0x10300 + (below(3) << 8);
                } else {
                    const Instruction moved = own;
                    code_.erase(position(at));
                    code_.insert(position(below(code_.size())), moved);
                }
                break;
            default:
                if (own.size() > 1) change_operand(own, 1 + below(own.size() - 1), donor);
        }
    }

    Spirv words() const {
        Spirv all = header_;
        for (const Instruction& one : code_) {
            all.push_back(size32(one) << 16 | opcode_of(one));
            all.insert(all.end(), one.begin() + 1, one.end());
        }
        return all;
    }

private:
    static uint32_t opcode_of(const Instruction& one) { return one[0] & spv::OpCodeMask; }

    uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
    size_t near(size_t at) { return std::min(code_.size() - 1, std::max<size_t>(at + below(9), 4) - 4); }

    // Half of the time each opcode is as likely as another, or the rare ones would hardly be touched.
    size_t place() {
        if (below(2)) return below(code_.size());
        std::vector<uint32_t> opcodes(code_.size());
        std::ranges::transform(code_, opcodes.begin(), opcode_of);
        std::ranges::sort(opcodes);
        opcodes.erase(std::unique(opcodes.begin(), opcodes.end()), opcodes.end());
        return find(opcodes[below(opcodes.size())]);
    }

    // One with that opcode, if there is any.
    size_t find(uint32_t opcode) {
        std::vector<size_t> all;
        for (size_t i = 0; i < code_.size(); ++i)
            if (opcode_of(code_[i]) == opcode) all.push_back(i);
        return all.empty() ? below(code_.size()) : all[below(all.size())];
    }
    const Instruction& like(const Instruction& one) { return code_[find(opcode_of(one))]; }

    void change_operand(Instruction& own, size_t index, Damage& donor) {
        const auto same_operand = [&](const Instruction& other) { return other[std::min(index, other.size() - 1)]; };
        uint32_t& word = own[index];
        switch (below(8)) {
            case 0: word = below(header_[3] + 1); break;
            case 1: word += below(7) - 3; break;
            case 2: word ^= 1U << below(below(4) ? 8 : 32); break;
            case 3: word = below(17); break;
            case 4: word = same_operand(donor.like(own)); break;
            case 5: word = same_operand(like(own)); break;
            case 6: word = code_[find(spv::OpLabel)].back(); break;
            default: {
                const Instruction& other = code_[find(below(2) ? spv::OpConstant : spv::OpVariable)];
                word = other[std::min<size_t>(2, other.size() - 1)];
            }
        }
    }

    Spirv header_;
    std::vector<Instruction> code_;
    std::mt19937& random_;
};

}  // namespace

std::vector<Spirv> modules_for_many_hosts(Bytes blob) {
    static const std::vector<Target> targets = many_hosts();
    std::vector<Spirv> modules;
    for (const Target& target : targets) {
        const ShaderPtr shader = ShaderCache({.validation = Validation::none}).get({blob}, target).shader;
        if (shader->error.empty()) modules.push_back(shader->translation.spirv);
    }
    return modules;
}

Spirv damaged(const Spirv& module, const Spirv& donor, std::mt19937& random) {
    Damage own(module, random);
    Damage other(donor, random);
    for (auto count = random() % 2 ? 1 : 2 + random() % 2; count > 0; --count) own.change(other);
    return own.words();
}

}  // namespace dragoman::test
