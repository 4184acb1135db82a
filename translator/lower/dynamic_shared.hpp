// Shared memory whose size is given when a kernel's pipeline is made. The parts follow the static size, each at the
// next multiple of DynamicShared::alignment.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

// Makes the parts' default sizes equal shares of what the guest and the host both have left.
void share_out_the_rest(Resource& shared, const Host& host, uint32_t guest_bytes);

// Each in bytes.
Ref part_size(Builder& b, uint32_t part);
Ref part_start(Builder& b, const Resource& shared, uint32_t part);
// Of all of it, rounded up to 8.
Ref shared_size(Builder& b, const Resource& shared);

}  // namespace dragoman::ir
