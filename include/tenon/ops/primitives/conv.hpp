// Two-dimensional convolution, with its two transposes.
#pragma once

#include "tenon/ops/primitives/matmul.hpp"
#include "tenon/ops/primitives/windows.hpp"

namespace tenon {

inline constexpr Cause channels_differ{"the weights take {} channels, but are given {}"};
inline constexpr Cause groups_do_not_divide{"{} groups do not divide {} channels"};

namespace prim {

/// The trilinear form in x [batch..., in, height, width], w [out, in / groups, taps down, taps across] and
/// y [batch..., out, rows, columns], solved for any one of them from the other two. So its derivatives are itself.
struct Conv : Base<2> {
    static constexpr std::string_view name = "conv";
    static constexpr bool bilinear = true;

    /// y from (x, w); x from (y, w), which is the transposed convolution; or w from (x, y).
    enum Form : std::size_t { forward, transposed, weights } form = forward;
    Window window;
    std::size_t groups = 1;
    std::size_t height = 0;  ///< Of x.
    std::size_t width = 0;

    /// The sizes of one group.
    struct Sizes {
        std::size_t batch;
        std::size_t in;
        std::size_t out;
        Taps taps;
    };
    constexpr Sizes sizes(const Dims& a, const Dims& b) const {
        const std::size_t axis = a.rank - 3;
        return {a.size(0, axis),
                form == transposed ? b[1] : a[axis] / groups,
                (form == weights ? b[axis] : b[0]) / groups,
                {window, height, width}};
    }

    std::string attributes() const {
        return std::string{form == forward      ? ""
                           : form == transposed ? "transposed "
                                                : "weights "} +
               window.text() + " groups " + std::to_string(groups);
    }

    constexpr Inferred shape(const Dims& a, const Dims& b) const {
        if (a.rank < 3) return {rank_too_low, {a.rank, 3}};
        if (const std::size_t rank = form == weights ? a.rank : 4; b.rank != rank)
            return {ranks_differ, {b.rank, rank}};
        const Inferred positions = window.positions({height, width});
        if (!positions.ok) return positions;
        const std::size_t axis = a.rank - 3;
        const std::size_t in = form == weights ? a[axis] : b[1] * groups;
        const std::size_t out = form == weights ? b[axis] : b[0];
        for (const std::size_t channels : {in, out}) {
            if (groups == 0 || channels % groups != 0) return {groups_do_not_divide, {groups, channels}};
        }
        if (const std::size_t taken = form == transposed ? out : in; a[axis] != taken)
            return {channels_differ, {taken, a[axis]}};

        const Dims x = a.sub(0, axis) + Dims{in, height, width};
        const Dims w{out, in / groups, window.rows.taps, window.columns.taps};
        const Dims y = a.sub(0, axis) + Dims{out} + positions.dims;
        if (const Inferred first = same_shape(a, form == transposed ? y : x); !first.ok) return first;
        if (const Inferred second = same_shape(b, form == weights ? y : w); !second.ok) return second;
        return form == forward ? y : form == transposed ? x : w;
    }

    template <class T>
    constexpr void run(const Policy& policy, Span<T> out, Span<const T> a, Span<const T> b) const {
        const Sizes size = sizes(a.dims, b.dims);
        if (form == forward) run_forward(policy, size, out.data, a.data, b.data);
        if (form == transposed) run_transposed(policy, size, out.data, a.data, b.data);
        if (form == weights) run_weights(policy, size, out.data, a.data, b.data);
    }

    Value push(const auto& at, std::size_t i, const Value& tangent) const {
        return dyn::apply(*this, {i == 0 ? tangent : at.in[0], i == 1 ? tangent : at.in[1]});
    }
    Value pull(const auto& at, std::size_t i, const Value& cotangent) const {
        const Value& x = form == transposed ? cotangent : at.in[0];
        const Value& w = form == weights ? cotangent : at.in[1];
        const Value& y = form == forward ? cotangent : at.in[form == transposed ? 0 : 1];
        const Form wanted =
            i == 0 ? (form == transposed ? forward : transposed) : (form == weights ? forward : weights);
        return dyn::apply(Conv{{}, wanted, window, groups, height, width},
                          {wanted == transposed ? y : x, wanted == weights ? y : w});
    }

    /// Shared weights just see one more batch axis. Otherwise each sample becomes groups of its own.
    Value batch(const auto& operands) const {
        if (form != weights && !operands.mapped[1]) return dyn::apply(*this, operands.in);
        const std::size_t size = operands.size;
        const std::size_t axis = operands.stretched(0).rank() - 4;
        const auto into_channels = [&](const Value& v) {
            const Value moved =
                dyn::permute(v, Dims::iota(axis + 1).sub(1) + Dims{0} + Dims::iota(v.rank()).sub(axis + 1));
            return dyn::reshape(moved, moved.dims().sub(0, axis) + Dims{moved.dims().size(axis, axis + 2)} +
                                           moved.dims().sub(axis + 2));
        };
        const Value b = operands.stretched(1);
        const Value result = dyn::apply(
            Conv{{}, form, window, groups * size, height, width},
            {into_channels(operands.stretched(0)),
             form == weights ? into_channels(b) : dyn::reshape(b, Dims{b.dims().size(0, 2)} + b.dims().sub(2))});
        const Dims& dims = result.dims();
        const std::size_t at = form == weights ? 0 : axis;
        const Value split = dyn::reshape(result, dims.sub(0, at) + Dims{size, dims[at] / size} + dims.sub(at + 1));
        return dyn::permute(split, Dims{at} + Dims::iota(at) + Dims::iota(split.rank()).sub(at + 1));
    }

    /// The number of terms in one element of the result, and their order. The transposed form folds the channels of
    /// each tap and then the taps; the weight form folds each image and then the images.
    constexpr std::size_t terms(const Dims& a, const Dims& b) const {
        const Sizes size = sizes(a, b);
        return form == weights ? size.batch * size.taps.positions()
                               : (form == forward ? size.in : size.out) * window.taps();
    }
    constexpr Order order(const Policy& policy, const Dims& a) const {
        if (form == forward) return policy.across;
        return {std::max<std::size_t>(
            form == transposed ? a[a.rank - 3] / groups : Taps{window, height, width}.positions(), 1)};
    }

private:
    /// What `tap` sees of `plane` at one position.
    template <class T>
    constexpr T seen(const T* plane, std::size_t tap, std::size_t position) const {
        const std::size_t columns = window.columns.positions(width);
        const std::size_t row = window.rows.source(position / columns, tap / window.columns.taps);
        const std::size_t column = window.columns.source(position % columns, tap % window.columns.taps);
        return row < height && column < width ? plane[row * width + column] : T(0);
    }

    template <class T>
    constexpr void run_forward(const Policy& policy, const Sizes& size, T* y, const T* x, const T* w) const {
        const std::size_t taps = window.taps();
        for (std::size_t channel = 0; channel < size.batch * groups * size.out; ++channel) {
            const T* planes = x + channel / size.out * size.in * size.taps.plane();
            const T* filter = w + channel % (groups * size.out) * size.in * taps;
            for (std::size_t position = 0; position < size.taps.positions(); ++position) {
                *y++ = sum_of_products<T>(
                    policy, size.in * taps, [&](std::size_t k) -> const T& { return filter[k]; },
                    [&](std::size_t k) { return seen(planes + k / taps * size.taps.plane(), k % taps, position); });
            }
        }
    }

    template <class T>
    constexpr void run_transposed(const Policy& policy, const Sizes& size, T* x, const T* y, const T* w) const {
        const Policy whole{policy.fused, {}, {}};
        const std::size_t taps = window.taps();
        for (std::size_t channel = 0; channel < size.batch * groups * size.in; ++channel, x += size.taps.plane()) {
            const T* planes = y + channel / size.in * size.out * size.taps.positions();
            const T* filters = w + (channel / size.in % groups * size.out * size.in + channel % size.in) * taps;
            std::fill_n(x, size.taps.plane(), T(0));
            for (std::size_t tap = 0; tap < taps; ++tap) {
                size.taps.add(tap, x, [&](std::size_t position) {
                    return sum_of_products<T>(
                        whole, size.out, [&](std::size_t k) -> const T& { return filters[k * size.in * taps + tap]; },
                        [&](std::size_t k) -> const T& { return planes[k * size.taps.positions() + position]; });
                });
            }
        }
    }

    template <class T>
    constexpr void run_weights(const Policy& policy, const Sizes& size, T* w, const T* x, const T* y) const {
        const std::size_t positions = size.taps.positions();
        const Policy by_image{policy.fused, {positions}, {}};
        for (std::size_t out = 0; out < groups * size.out; ++out) {
            for (std::size_t i = 0; i < size.in * window.taps(); ++i) {
                const std::size_t in = out / size.out * size.in + i / window.taps();
                *w++ = sum_of_products<T>(
                    by_image, size.batch * positions,
                    [&](std::size_t k) {
                        return seen(x + (k / positions * groups * size.in + in) * size.taps.plane(), i % window.taps(),
                                    k % positions);
                    },
                    [&](std::size_t k) -> const T& {
                        return y[(k / positions * groups * size.out + out) * positions + k % positions];
                    });
            }
        }
    }
};

}  // namespace prim
}  // namespace tenon
