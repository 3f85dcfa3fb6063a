// Sliding windows over the last two axes: their geometry, and the primitives that pooling is made of.
#pragma once

#include "tenon/ops/primitives/views.hpp"

namespace tenon {

inline constexpr Cause window_too_large{"the window spans {}, but the padded input has only {}"};
inline constexpr Cause window_is_empty{"a window's size, stride and dilation are at least 1"};
inline constexpr Cause window_outside_input{"a window lies wholly in the padding"};

/// How a window slides along one axis. Position p sees, at tap t, the input at p stride + t dilation - before.
struct Slide {
    std::size_t taps = 1;
    std::size_t stride = 1;
    std::size_t dilation = 1;
    std::size_t before = 0;  ///< Padding.
    std::size_t after = 0;

    constexpr std::size_t span() const { return (taps - 1) * dilation + 1; }
    constexpr std::size_t positions(std::size_t length) const {
        return (before + length + after - span()) / stride + 1;
    }
    constexpr std::size_t source(std::size_t position, std::size_t tap) const {
        return position * stride + tap * dilation - before;
    }

    /// The positions [first, last) at which `tap` lies inside the input.
    constexpr std::pair<std::size_t, std::size_t> inside(std::size_t tap, std::size_t length) const {
        const auto reaching = [&](std::size_t index) {
            return index <= tap * dilation
                       ? 0
                       : std::min((index - tap * dilation + stride - 1) / stride, positions(length));
        };
        return {reaching(before), reaching(before + length)};
    }

    /// The source of the nearest tap of the same window that lies inside the input, or else an index past its end.
    constexpr std::size_t nearest(std::size_t position, std::size_t tap, std::size_t length) const {
        while (tap + 1 < taps && position * stride + tap * dilation < before) ++tap;
        while (tap > 0 && position * stride + tap * dilation >= before + length) --tap;
        return source(position, tap);
    }
};

/// A window over [height, width].
struct Window {
    Slide rows;
    Slide columns;

    constexpr std::size_t taps() const { return rows.taps * columns.taps; }

    /// The shape [rows, columns] of its positions on the last two axes of `x`.
    constexpr Inferred positions(const Dims& x) const {
        if (x.rank < 2) return {rank_too_low, {x.rank, 2}};
        Dims result;
        for (const Slide& slide : {rows, columns}) {
            const std::size_t length = x[x.rank - 2 + result.rank];
            if (slide.taps == 0 || slide.stride == 0 || slide.dilation == 0) return {window_is_empty, {}};
            const std::size_t padded = slide.before + length + slide.after;
            if (slide.span() > padded) return {window_too_large, {slide.span(), padded}};
            result.push_back(slide.positions(length));
        }
        return result;
    }

    std::string text() const {
        return "window " + to_string({rows.taps, columns.taps}) + " stride " +
               to_string({rows.stride, columns.stride}) + " dilation " + to_string({rows.dilation, columns.dilation}) +
               " padding " + to_string({rows.before, columns.before, rows.after, columns.after});
    }
};

namespace prim {

/// What a tap outside the input sees: zero, or the nearest element of its own window, which leaves a maximum as it is.
enum class Outside : std::size_t { zero, nearest };

/// The taps of a window on one plane [height, width], as rows [taps, positions].
class Taps {
public:
    constexpr Taps(const Window& window, std::size_t height, std::size_t width, Outside outside = Outside::zero)
        : window_{window},
          height_{height},
          width_{width},
          rows_{window.rows.positions(height)},
          columns_{window.columns.positions(width)},
          outside_{outside} {}

    constexpr std::size_t count() const { return window_.taps(); }
    constexpr std::size_t positions() const { return rows_ * columns_; }
    constexpr std::size_t plane() const { return height_ * width_; }

    /// Calls `visit(position, source, count, step)` for each run of positions whose `tap` sees elements `step` apart.
    /// Positions that see zero are left out.
    constexpr void for_each_run(std::size_t tap, auto visit) const {
        const std::size_t down = tap / window_.columns.taps;
        const std::size_t across = tap % window_.columns.taps;
        const bool all = outside_ == Outside::nearest;
        const auto [top, bottom] =
            all ? std::pair<std::size_t, std::size_t>{0, rows_} : window_.rows.inside(down, height_);
        const auto [left, right] = window_.columns.inside(across, width_);
        for (std::size_t row = top; row < bottom; ++row) {
            const std::size_t line =
                (all ? window_.rows.nearest(row, down, height_) : window_.rows.source(row, down)) * width_;
            const auto edge = [&](std::size_t first, std::size_t last) {
                for (; all && first < last; ++first)
                    visit(row * columns_ + first, line + window_.columns.nearest(first, across, width_), 1U, 1U);
            };
            edge(0, left);
            if (left < right)
                visit(row * columns_ + left, line + window_.columns.source(left, across), right - left,
                      window_.columns.stride);
            edge(right, columns_);
        }
    }

    /// Writes what `tap` sees of `plane` at each position.
    template <class T>
    constexpr void read(std::size_t tap, T* seen, const T* plane) const {
        if (outside_ == Outside::zero) std::fill_n(seen, positions(), T(0));
        for_each_run(tap, [&](std::size_t position, std::size_t source, std::size_t length, std::size_t step) {
            for (std::size_t i = 0; i < length; ++i) seen[position + i] = plane[source + i * step];
        });
    }

    /// The transpose: adds `seen(position)` to the element that `tap` sees there.
    template <class T>
    constexpr void add(std::size_t tap, T* plane, auto seen) const {
        for_each_run(tap, [&](std::size_t position, std::size_t source, std::size_t length, std::size_t step) {
            for (std::size_t i = 0; i < length; ++i)
                plane[source + i * step] = static_cast<T>(plane[source + i * step] + seen(position + i));
        });
    }

private:
    Window window_;
    std::size_t height_;
    std::size_t width_;
    std::size_t rows_;
    std::size_t columns_;
    Outside outside_;
};

/// The attributes of `Windows` and of its transpose.
struct Windowed : Base<1> {
    static constexpr bool linear = true;
    Window window;
    Outside outside = Outside::zero;

    std::string attributes() const { return window.text() + (outside == Outside::nearest ? " nearest" : ""); }

    constexpr Inferred unfolded(const Dims& x) const {
        const Inferred positions = window.positions(x);
        if (!positions.ok) return positions;
        for (std::size_t axis = 0; axis < 2 && outside == Outside::nearest; ++axis) {
            const Slide& slide = axis == 0 ? window.rows : window.columns;
            const std::size_t length = x[x.rank - 2 + axis];
            for (std::size_t position = 0; position < positions.dims[axis]; ++position) {
                if (slide.nearest(position, 0, length) >= length) return {window_outside_input, {}};
            }
        }
        return x.sub(0, x.rank - 2) + Dims{window.taps()} + positions.dims;
    }
};

/// [..., taps, rows, columns] added back into planes [..., height, width], tap by tap under any policy.
struct Overlap : Windowed {
    static constexpr std::string_view name = "overlap";
    std::size_t height = 0;
    std::size_t width = 0;

    constexpr Inferred shape(const Dims& x) const {
        if (x.rank < 3) return {rank_too_low, {x.rank, 3}};
        const Dims planes = x.sub(0, x.rank - 3) + Dims{height, width};
        Inferred fits = unfolded(planes);
        if (fits.ok) fits = same_shape(x, fits.dims);
        return fits.ok ? planes : fits;
    }
    template <class T>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> x) const {
        const Taps taps{window, height, width, outside};
        const T* seen = x.data;
        for (T* plane = out.data; plane != out.data + out.dims.size(); plane += taps.plane()) {
            std::fill_n(plane, taps.plane(), T(0));
            for (std::size_t tap = 0; tap < taps.count(); ++tap, seen += taps.positions()) {
                taps.add(tap, plane, [&](std::size_t position) -> const T& { return seen[position]; });
            }
        }
    }
    Value pull(const Site& at, std::size_t i, const Value& cotangent) const;
    constexpr Overlap batched(std::size_t /*size*/) const { return *this; }

    /// The most terms in one element of the result, and their order. Through one tap an element is seen from one
    /// position, or as the nearest element from as many as there are taps.
    constexpr std::size_t terms(const Dims& /*x*/) const {
        return window.taps() * (outside == Outside::zero ? 1 : window.taps());
    }
    static constexpr Order order(const Policy& /*policy*/, const Dims& /*x*/) { return {}; }
};

/// [..., height, width] as [..., taps, rows, columns]: what each tap sees at each position of the window.
struct Windows : Windowed {
    static constexpr std::string_view name = "windows";
    static constexpr bool moves = true;

    constexpr Inferred shape(const Dims& x) const { return unfolded(x); }
    template <class T>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> x) const {
        const Taps taps{window, x.dims[x.dims.rank - 2], x.dims.back(), outside};
        T* seen = out.data;
        for (std::size_t plane = 0, planes = x.dims.size(0, x.dims.rank - 2); plane < planes; ++plane) {
            for (std::size_t tap = 0; tap < taps.count(); ++tap, seen += taps.positions())
                taps.read(tap, seen, x.data + plane * taps.plane());
        }
    }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const {
        const Dims& x = at.in[0].dims();
        return dyn::apply(Overlap{*this, x[x.rank - 2], x.back()}, {cotangent});
    }
    constexpr Windows batched(std::size_t /*size*/) const { return *this; }
};

inline Value Overlap::pull(const Site& /*at*/, std::size_t /*i*/, const Value& cotangent) const {
    return dyn::apply(Windows{*this}, {cotangent});
}

}  // namespace prim
}  // namespace tenon
