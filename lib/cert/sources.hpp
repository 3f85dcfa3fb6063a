// The checks on sources, and on values against ranges.
#pragma once

#include "tenon/cert/sources.hpp"

namespace tenon::cert {

/// Whether a node may have a `Source`.
bool takes_source(const Node& node);

/// The sources in graph order. Fails, naming the node, if one is malformed, repeated, missing or not a source.
Sources canonical(const Program& program, std::span<const Source> sources);

/// The range that canonical sources give a node, or null.
const verify::Ends* range_of(const Sources& sources, NodeId node);

/// Fails, naming `what` the range is, unless each element lies between its ends. Ends of rank 0 serve all elements.
void require_inside(const Program& program, NodeId node, const Array& value, const verify::Ends& range,
                    std::string_view what);

}  // namespace tenon::cert
