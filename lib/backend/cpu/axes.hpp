// The order in which a value's axes lie in memory. An order lists the axes from the outermost to the innermost.
#pragma once

#include "tenon/shape/layout.hpp"

namespace tenon::backend::cpu {

/// Axis i of the result is axis `order[i]`.
Layout permuted(const Layout& layout, const Dims& order);

/// The order of falling strides. Axes that are broadcast or of length 1 keep their places.
Dims order_of(const Layout& layout);

/// The layout without gaps whose axes lie in that order.
Layout dense_in(const Dims& dims, const Dims& order);

/// `layout` with length 1 on its broadcast axes.
Layout compact(Layout layout);

/// The order for [batch..., channels, rows, columns] that has the channels innermost.
Dims channels_last(std::size_t rank);

}  // namespace tenon::backend::cpu
