#include "gcn/lift/fetch.hpp"

#include "gcn/lift/channels.hpp"

namespace dragoman::gcn {
namespace {

// 0 for none. VkFormat lists the number formats of one layout in a row, and in the hardware's order.
uint32_t vulkan_format(uint32_t data_format, uint32_t number_format) {
    struct Layout {
        uint32_t channel_bits;
        uint32_t first;  // its UNORM format, or with 32 bits its UINT
    };
    constexpr std::array<Layout, 16> layouts{{{},
                                              {8, 9},
                                              {16, 70},
                                              {8, 16},
                                              {32, 98},
                                              {16, 77},
                                              {},
                                              {},
                                              {},
                                              {10, 64},
                                              {8, 37},
                                              {32, 101},
                                              {16, 91},
                                              {32, 104},
                                              {32, 107},
                                              {}}};
    const auto [bits, first] = layouts[data_format];
    if (bits == 0 || number_format == 6 || (number_format == float_format && bits < 16)) return 0;
    const uint32_t column = std::min(number_format, 6U);
    return bits != 32 ? first + column : column >= uint_format ? first + column - uint_format : 0;
}

}  // namespace

std::optional<Words> fetch_as_attribute(const Tables& tables, const Entry& entry, uint32_t formats, Ref index,
                                        Ref offset) {
    constexpr uint32_t most_offset = 2047;  // that every device takes
    Builder& b = *index.builder;
    const ir::Builtin source =
        is(index, Op::LoadInput) ? b.program.varyings[inst_of(index).imm].builtin : ir::Builtin::none;
    const uint32_t number_format = field(formats, 12, 3);
    FetchedAttribute wanted{.guest = tables.descriptors.guest_of(entry),
                            .offset = static_cast<uint32_t>(offset.constant().value_or(~0U)),
                            .format = vulkan_format(field(formats, 15, 4), number_format),
                            .per_instance = source == ir::Builtin::InstanceIndex};
    if ((source != ir::Builtin::VertexIndex && !wanted.per_instance) || wanted.offset > most_offset ||
        wanted.format == 0)
        return {};
    if (b.program.attributes.size() >=
        std::min<size_t>(32, static_cast<size_t>(tables.host.limits[Limit::maxVertexInputAttributes])))
        return {};
    wanted.location = size32(b.program.attributes);
    b.program.attributes.push_back(wanted);
    const Number number = number_read_from(number_format);
    const Ref channels = b.input(
        b.program.add(ir::Varying{.location = wanted.location, .number = number, .type = ir::vector_of(Type::b32, 4)}));
    return Words{channels[0], channels[1], channels[2], channels[3]};
}

}  // namespace dragoman::gcn
