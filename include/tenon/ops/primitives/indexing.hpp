// The primitives that address rows by indices known only at run time.
#pragma once

#include "tenon/ops/primitive.hpp"

namespace tenon::prim {

/// Calls `visit(row, chosen)` for each index, with the row of the table that it names. Fails if one is out of range,
/// unless the caller has `Checked` them, as firmware does, which has no way to fail.
template <bool Checked = false, std::invocable<std::size_t, std::size_t> Visit>
constexpr void for_each_index(Span<const int> indices, std::size_t shared_axes, std::size_t length, Visit visit) {
    const std::size_t per_table = indices.dims.size(shared_axes);
    for (std::size_t row = 0, rows = indices.dims.size(), table = 0; row < rows; ++row) {
        if (row == (table + 1) * per_table) ++table;
        const auto index = static_cast<std::size_t>(indices[row]);
        if constexpr (!Checked) {
            if (index >= length) {
                fail("index or label " + std::to_string(indices[row]) + " is out of range for " +
                     std::to_string(length) + " entries");
            }
        }
        visit(row, table * length + index);
    }
}

/// table [shared..., n, rest...] and indices [shared..., picks...] give [shared..., picks..., rest...].
struct Gather : Base<2> {
    static constexpr std::string_view name = "gather";
    static constexpr bool indexed = true;
    static constexpr bool linear = true;
    static constexpr bool moves = true;
    std::size_t shared_axes = 0;

    std::string attributes() const { return "axis " + std::to_string(shared_axes); }
    constexpr Inferred shape(const Dims& table, const Dims& indices) const {
        if (table.rank <= shared_axes) return {rank_too_low, {table.rank, shared_axes + 1}};
        const Inferred shared = same_shape(table.sub(0, shared_axes), indices.sub(0, shared_axes));
        return shared.ok ? indices + table.sub(shared_axes + 1) : shared;
    }
    template <class T, bool Checked = false>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> table, Span<const int> indices) const {
        const std::size_t width = table.dims.size(shared_axes + 1);
        for_each_index<Checked>(indices, shared_axes, table.dims[shared_axes],
                                [&](std::size_t row, std::size_t chosen) {
                                    std::copy_n(table.data + chosen * width, width, out.data + row * width);
                                });
    }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const {
        return dyn::scatter(cotangent, at.in[1], at.in[0].dims()[shared_axes], shared_axes);
    }
    Value batch(const auto& operands) const {
        if (shared_axes == 0 && !operands.mapped[0]) return dyn::gather(operands.in[0], operands.in[1]);
        return dyn::gather(operands.stretched(0), operands.stretched(1), shared_axes + 1);
    }
};

/// The transpose of `Gather`: adds each row into a table of zeros, in the order of the indices under any policy.
struct Scatter : Base<2> {
    static constexpr std::string_view name = "scatter";
    static constexpr bool indexed = true;
    static constexpr bool linear = true;
    std::size_t length = 0;
    std::size_t shared_axes = 0;

    std::string attributes() const { return "axis " + std::to_string(shared_axes); }
    constexpr Inferred shape(const Dims& rows, const Dims& indices) const {
        if (indices.rank < shared_axes) return {rank_too_low, {indices.rank, shared_axes}};
        const Inferred leading = same_shape(rows.sub(0, indices.rank), indices);
        return leading.ok ? rows.sub(0, shared_axes) + Dims{length} + rows.sub(indices.rank) : leading;
    }
    template <class T, bool Checked = false>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> rows, Span<const int> indices) const {
        const std::size_t width = out.dims.size(shared_axes + 1);
        std::fill_n(out.data, out.dims.size(), T(0));
        for_each_index<Checked>(indices, shared_axes, length, [&](std::size_t row, std::size_t chosen) {
            T* total = out.data + chosen * width;
            for (std::size_t i = 0; i < width; ++i) total[i] = static_cast<T>(total[i] + rows[row * width + i]);
        });
    }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const {
        return dyn::gather(cotangent, at.in[1], shared_axes);
    }
    constexpr Scatter batched(std::size_t /*size*/) const { return {{}, length, shared_axes + 1}; }

    /// The most terms in one element of the result, and their order.
    constexpr std::size_t terms(const Dims& /*rows*/, const Dims& indices) const { return indices.size(shared_axes); }
    static constexpr Order order(const Policy& /*policy*/, const Dims& /*rows*/) { return {}; }
};

}  // namespace tenon::prim
