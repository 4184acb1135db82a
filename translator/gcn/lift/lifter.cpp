#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {

Words Lifter::read_data(uint32_t code, Access how) {
    Words data;
    for (uint32_t i = 0; i < how.data_words(); ++i) data[i] = read(code + i);
    return data;
}

void Lifter::write_result(Access how, const Words& words) {
    if (how.action == Action::load_signed) return write(in->result, words[0].field(0, 8 * how.bytes, true));
    for (uint32_t i = 0; i < how.words() && how.action != Action::store; ++i) write(in->result + i, words[i]);
}

}  // namespace dragoman::gcn
