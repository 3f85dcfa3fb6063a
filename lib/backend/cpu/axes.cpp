// Orders of axes.
#include "backend/cpu/axes.hpp"

namespace tenon::backend::cpu {

Layout permuted(const Layout& layout, const Dims& order) {
    Layout result = layout;
    for (std::size_t i = 0; i < order.rank; ++i) {
        result.dims[i] = layout.dims[order[i]];
        result.strides[i] = layout.strides[order[i]];
    }
    return result;
}

Dims order_of(const Layout& layout) {
    Dims order = Dims::iota(layout.dims.rank);
    const auto counts = [&](std::size_t axis) { return layout.dims[axis] > 1 && layout.strides[axis] > 0; };
    for (std::size_t i = 0; i < order.rank; ++i) {
        for (std::size_t j = i + 1; counts(i) && j < order.rank; ++j) {
            if (counts(j) && layout.strides[order[i]] < layout.strides[order[j]]) std::swap(order[i], order[j]);
        }
    }
    return order;
}

Layout dense_in(const Dims& dims, const Dims& order) {
    Layout result{dims, dims};
    for (std::size_t i = order.rank, stride = 1; i-- > 0; stride *= dims[order[i]]) result.strides[order[i]] = stride;
    return result;
}

Layout compact(Layout layout) {
    for (std::size_t axis = 0; axis < layout.dims.rank; ++axis) {
        if (layout.strides[axis] == 0) layout.dims[axis] = 1;
    }
    return layout;
}

Dims channels_last(std::size_t rank) { return Dims::iota(rank - 3) + Dims{rank - 2, rank - 1, rank - 3}; }

}  // namespace tenon::backend::cpu
