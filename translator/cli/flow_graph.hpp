// The printed IR's blocks as a drawing.
#pragma once

#include <span>
#include <string>

namespace dragoman::cli {

// Graphviz text for one printed program of each entry point. The node of block 3 of the first has the id "NAME-0-B3".
std::string flow_graph(std::string_view name, std::span<const std::string> programs);

// Has Graphviz lay such a text out, and returns the <svg> element.
std::string lay_out(const std::string& graph);

}  // namespace dragoman::cli
