// A root signature's layout as the structures of dragoman_d3d12.h.
#pragma once

#include <dragoman_d3d12.h>

#include "base/root_layout.hpp"

namespace dragoman {

DragomanBlockPlace to_c(const BlockPlace& place);

class RootLayoutView : public DragomanRootLayout {
public:
    explicit RootLayoutView(const RootLayout& from);
    RootLayoutView(const RootLayoutView&) = delete;
    RootLayoutView& operator=(const RootLayoutView&) = delete;

private:
    std::vector<DragomanRootParameter> parameters_;
    std::vector<DragomanRootRange> ranges_;
    std::vector<DragomanStaticSampler> samplers_;
    std::vector<DragomanRootBinding> bindings_;
};

}  // namespace dragoman
