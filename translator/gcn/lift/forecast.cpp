// What each block may write, from its instructions' fields alone. A loop gets no phi for any other variable.
#include "gcn/lift/geometry.hpp"

namespace dragoman::gcn {
namespace {

void add_registers(ir::Variables::Set& written, uint32_t first, uint32_t count) {
    for (uint32_t code = first; code < std::min<uint32_t>(first + count, operand::end); ++code) {
        if (code >= operand::v0) {
            written[variable::of_vgpr(code)] = true;
        } else if (code < variable::scc) {
            written[code] = written[variable::first_own_bit + code / 2] = written[variable::first_idle + code / 2] =
                true;
        }
    }
}

void add_writes(ir::Variables::Set& written, const Instruction& in) {
    const OpcodeInfo& row = in.row();
    add_registers(written, in.result, result_words(in));
    if (row.action == Action::carry) add_registers(written, in.flag, 2);
    if (row.encoding <= Encoding::sopc) written[variable::scc] = true;
    switch (row.family) {
        case Family::compare: return add_registers(written, operand::exec, writes_exec(row) ? 2 : 0);
        case Family::mask: return add_registers(written, operand::exec, saves_exec(row) ? 2 : 0);
        case Family::relative: return add_registers(written, in.result, writes_relative(in.name) ? 256 : 0);
        // The call may be that of a fetch shader, which the vertex attributes stand for.
        case Family::flow: return add_registers(written, operand::v0, in.name == Name::s_swappc_b64 ? 256 : 0);
        case Family::system:
            written[in.name == Name::s_sendmsg ? variable::first_emitted + Message(in).stream : variable::vskip] = true;
            return;
        case Family::export_: written[variable::alive] = true; return;
        default: return;
    }
}

}  // namespace

std::vector<ir::Variables::Set> forecast_writes(const Flow& flow, const ir::Program& program) {
    std::vector<ir::Variables::Set> writes(flow.blocks.size());
    for (const BlockId block : program.order)
        if (program.loops().loop_of[block] != 0)
            for (const Instruction& in : flow.code_of(block)) add_writes(writes[block], in);
    for (const BlockId block : program.order)
        if (flow.blocks[block].role != Flow::Role::code) writes[block].set();
    return writes;
}

}  // namespace dragoman::gcn
