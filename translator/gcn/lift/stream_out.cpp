#include "gcn/lift/stream_out.hpp"

namespace dragoman::gcn {

StreamOut::StreamOut(const Shader& shader, const Host& host)
    : shader_(shader),
      host_(host),
      rsrc2_(shader.stage == Stage::geometry                        ? shader.registers[Register::copy_rsrc2]
             : shader.registers.hardware_stage == HardwareStage::vs ? shader.registers[Register::rsrc2]
                                                                    : 0) {}

// VGT_STRMOUT_BUFFER_CONFIG has four bits for each stream, one for each buffer.
uint32_t StreamOut::stream_of(uint32_t buffer) const {
    const uint32_t streams = shader_.registers[Register::stream_buffers] >> buffer & 0x1111;
    return streams == 0 || shader_.stage != Stage::geometry ? 0 : static_cast<uint32_t>(std::countr_zero(streams)) / 4;
}

uint32_t StreamOut::rasterized_stream() const {
    return is_on() && shader_.stage == Stage::geometry ? field(shader_.registers[Register::stream_config], 4, 2) : 0;
}

uint32_t StreamOut::count_streams() const {
    uint32_t count = rasterized_stream() + 1;
    for (uint32_t buffer = 0; buffer < 4 && is_on(); ++buffer) count = std::max(count, stream_of(buffer) + 1);
    return count;
}

std::vector<Ref> StreamOut::sgprs(Ref stream) const {
    if (!is_on()) return {};
    Builder& b = *stream.builder;
    // A game turns stream-out off without changing its shader. Then no lane may write.
    const bool is_enabled =
        !shader_.registers.has(Register::stream_config) || field(shader_.registers[Register::stream_config], 0, 4) != 0;
    std::vector<Ref> words{stream << 24 | uint32_t{is_enabled} << 16, b.u32(0)};
    for (uint32_t buffer = 0; buffer < 4; ++buffer)
        if (field(rsrc2_, 8 + buffer, 1)) words.push_back(b.u32((first_tag + buffer * tag_step) / 4));
    return words;
}

bool StreamOut::is_tagged(Ref address) const {
    return is_on() && ir::split_offset(address.builder->program, address).constant - first_tag < 4 * tag_step;
}

uint32_t StreamOut::varying_for(ir::Program& program, uint32_t buffer, uint32_t offset) {
    const uint32_t address = buffer * tag_step + offset;
    if (const auto known = varyings_.find(address); known != varyings_.end()) return known->second;
    const uint32_t stride = 4 * shader_.registers[Register::stream_stride_0 + buffer];
    if (offset >= stride)
        fail("it streams out byte {} of a vertex, and VGT_STRMOUT_VTX_STRIDE_{} makes that {} long", offset, buffer,
             stride);
    if (!spare_) {
        uint32_t taken = 0;
        for (const ir::Varying& other : program.varyings)
            if (other.output && other.builtin == ir::Builtin::none) taken |= 1U << other.location;
        spare_.emplace(shader_.stage, host_, taken, field(shader_.registers[Register::vs_out_cntl], 22, 2) != 0);
    }
    const auto [location, is_new] = locations_.try_emplace(address / 16);
    if (is_new) location->second = spare_->take_for_feedback();
    return varyings_[address] = program.add(ir::Varying{.output = true,
                                                        .location = location->second,
                                                        .component = offset / 4 % 4,
                                                        .is_spare = true,
                                                        .stream = stream_of(buffer),
                                                        .feedback{{buffer, offset, stride}}});
}

void StreamOut::store(Ref address, Ref value) {
    Builder& b = *value.builder;
    if (!is_tagged(address) || !address.constant())
        fail_at(b.origin, "stream-out can only store to a fixed place in the lane's own vertex");
    const auto place = static_cast<uint32_t>(address.constant().value_or(0)) - first_tag;
    b.output(varying_for(b.program, place / tag_step, place % tag_step & ~3U), value);
}

}  // namespace dragoman::gcn
