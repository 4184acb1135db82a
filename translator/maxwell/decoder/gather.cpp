// Finds how much of the guest's memory a program takes, by following its branches.
#include <set>

#include "maxwell/decoder/flow.hpp"
#include "maxwell/maxwell.hpp"

namespace dragoman::maxwell {
namespace {

constexpr size_t most_parts = 64;

class Gatherer {
public:
    Gatherer(const ReadMemory& reader, uint64_t its_region) : read(reader), region(its_region) {}

    // The code starts `first` bytes into the part. What is wrong with it is left for the translation to report.
    void scan(CodePart& part, uint32_t first, uint32_t entry) {
        std::set<uint32_t> seen;
        // An indirect branch's targets are not known yet, so after one the code counts up to its end mark.
        bool runs_on = false;
        for (std::vector<uint32_t> starts{entry}; !starts.empty();) {
            uint32_t offset = skip_schedule(starts.back());
            starts.pop_back();
            for (; offset % 8 == 0 && seen.insert(offset).second; offset = skip_schedule(offset + 8)) {
                const size_t known = part.bytes.size();
                if (!part.extend(read, uint64_t{first} + offset + 8)) break;
                const Instruction in = decode(dragoman::read<uint64_t>(part.bytes, first + offset, "code"), offset);
                if (in.opcode == Opcode::invalid && runs_on) part.bytes.resize(known);
                if (in.opcode == Opcode::invalid) break;
                is_placed |= in.opcode == Opcode::LEPC;
                if (in.info().support != Support::control) continue;
                const Control control = control_of(in);
                const bool is_direct = control.action != Control::Action::pop && !control.target.is_indirect;
                const uint32_t given = control.target.place.address.offset;
                is_placed |= control.target.is_absolute;
                runs_on |= control.target.is_indirect;
                if (is_direct && control.target.is_absolute) libraries.insert(region + given);
                if (is_direct && !control.target.is_absolute && in.opcode != Opcode::BPT)
                    starts.push_back(offset + 8 + given);
                const bool is_end_mark = in.opcode == Opcode::BRA && given == 0U - 8;
                const bool leaves = control.action == Control::Action::jump || control.action == Control::Action::pop;
                const bool is_certain =
                    in.predicate().number == pt && !in.predicate().negated && control.test == always;
                if (is_end_mark || (leaves && is_certain && !runs_on)) break;
            }
        }
    }

    std::set<uint64_t> libraries;  // their entries
    bool is_placed = false;

private:
    const ReadMemory& read;
    uint64_t region;
};

}  // namespace

GatheredCode gather_code(const ReadMemory& read, uint64_t address, uint64_t region, bool has_header) {
    Gatherer gatherer(read, region);
    std::vector<CodePart> parts{{address}};
    gatherer.scan(parts[0], has_header ? sizeof(Header) : 0, 8);
    std::set<uint64_t> done;
    while (!gatherer.libraries.empty() && done.size() < most_parts) {
        const uint64_t entry = gatherer.libraries.extract(gatherer.libraries.begin()).value();
        if (!done.insert(entry).second) continue;
        const auto within = static_cast<uint32_t>((entry - region) % 32);
        gatherer.scan(parts.emplace_back(CodePart{entry - within}), 0, within);
    }
    return {std::move(parts), gatherer.is_placed};
}

}  // namespace dragoman::maxwell
