// Formatted loads that the host's vertex input can do in the shader's place.
#pragma once

#include "gcn/lift/tables.hpp"

namespace dragoman::gcn {

// The four channels at a byte of a record. None unless the index is the vertex's or the instance's, the offset is
// constant, and Vulkan has the format.
std::optional<Words> fetch_as_attribute(const Tables& tables, const Entry& entry, uint32_t formats, Ref index,
                                        Ref offset);

}  // namespace dragoman::gcn
