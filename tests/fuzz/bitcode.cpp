#include "bitcode.hpp"

#include "../dxil/writer.hpp"
#include "dxil/decoder/bitstream.hpp"

namespace dragoman::fuzz {
namespace {

using dxil::Bitstream;
using Kind = Bitstream::Cursor::Item;

// A record, or the start or end of a block.
struct Entry {
    Kind kind;
    uint64_t code = 0;
    test::Numbers operands;
};

void read_entries(Bitstream& stream, const Bitstream::Block& block, std::vector<Entry>& entries, int depth) {
    if (depth > 8) fail("the blocks nest too deeply");
    Bitstream::Cursor cursor(stream, block);
    for (Kind kind = cursor.next(); kind != Kind::end; kind = cursor.next()) {
        if (kind == Kind::record) {
            const auto operands = cursor.record.from(0);
            entries.push_back({kind, cursor.record.code, {operands.begin(), operands.end()}});
        } else if (cursor.block.id == 0) {
            stream.read_block_info(cursor.block);
        } else {
            entries.push_back({kind, cursor.block.id});
            read_entries(stream, cursor.block, entries, depth + 1);
            entries.push_back({Kind::end, cursor.block.id});
            if (depth == 0) return;  // nothing ends the file
        }
    }
}

std::vector<uint8_t> written(const std::vector<Entry>& entries) {
    std::vector<test::Writer> open(1);
    open[0].words({0xdec04342});
    for (const Entry& entry : entries) {
        if (entry.kind == Kind::record) open.back().record(entry.code, entry.operands);
        if (entry.kind == Kind::block) open.emplace_back();
        if (entry.kind != Kind::end) continue;
        open[open.size() - 2].block(entry.code, open.back());
        open.pop_back();
    }
    return open[0].bytes;
}

void damage(Entry& record, const Entry& other, std::mt19937_64& random) {
    const uint64_t kind = random() % 16;
    if (kind == 0 || record.operands.empty()) return record.operands.push_back(random() % 8);
    const size_t index = random() % record.operands.size();
    uint64_t& operand = record.operands[index];
    if (kind == 1) record.operands.pop_back();
    if (kind == 2) record.code = other.code;
    if (kind == 3) operand = (uint64_t{1} << random() % 64) - random() % 2;
    if (kind == 4) operand = random() % 512;
    if (kind >= 5 && kind < 8) operand = random() % 16;
    if (kind >= 8 && kind < 13) operand += random() % 9 - 4;
    if (kind >= 13 && index < other.operands.size()) operand = other.operands[index];
}

}  // namespace

std::vector<uint8_t> with_damaged_record(Bytes container, std::mt19937_64& random) {
    const dxil::Container parts = dxil::read_container(container);
    Bitstream stream(parts.bitcode);
    std::vector<Entry> entries;
    read_entries(stream, stream.whole(), entries, 0);
    std::vector<size_t> records;
    for (size_t index = 0; index < entries.size(); ++index)
        if (entries[index].kind == Kind::record) records.push_back(index);
    if (records.empty()) fail("there is no record");

    const size_t choice = random() % records.size();
    const auto at = entries.begin() + static_cast<ptrdiff_t>(records[choice]);
    Entry& neighbour = entries[records[(choice + random() % 16) % records.size()]];
    switch (random() % 16) {
        case 0: entries.erase(at); break;
        case 1: entries.insert(at, Entry(neighbour)); break;
        case 2: std::swap(*at, neighbour); break;
        case 3: *at = Entry(neighbour); break;
        default: damage(*at, neighbour, random);
    }
    const auto kind = random() % 64 == 0 ? dxil::shader_kind(random() % 16) : parts.kind;
    return test::program_container(kind, parts.minor, written(entries));
}

}  // namespace dragoman::fuzz
