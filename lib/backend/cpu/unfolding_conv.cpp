// Convolutions with few channels, or groups of several. Each unit unfolds the windows of one image into its thread's
// scratch space.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// What one task unfolds at a time should stay in the second-level cache.
constexpr std::size_t unfolded_budget = std::size_t{256} << 10;

template <Native T>
class ConvStep : public Step {
public:
    ConvStep(const Kernels& kernels, const prim::Conv& conv, const View& a, const View& b, const View& out,
             std::size_t threads)
        : kernels_{&kernels},
          conv_{conv},
          size_{conv.sizes(a.layout.dims, b.layout.dims)},
          offsets_{a.layout.offset, b.layout.offset},
          positions_{size_.taps.positions()},
          depth_{size_.in * size_.taps.count()} {
        const std::size_t axes = conv.form == prim::Conv::weights ? 0 : a.layout.dims.rank - 3;
        reads = {a.use(axes), b.use(0)};
        writes = {out.use(axes)};
        const std::size_t images = size_.batch * conv.groups;
        cycles = images * depth_ * positions_ * (size_.out + 8) / 16;
        const std::size_t wanted =
            cycles < parallel_cycles ? 1 : divide_up(threads, conv.form == prim::Conv::weights ? conv.groups : images);

        if (conv.form == prim::Conv::forward) {
            // Parts are bands of rows of the result.
            const std::size_t rows = conv.window.rows.positions(conv.height);
            part_ = divide_up(rows, std::max(wanted, divide_up(depth_ * positions_ * sizeof(T), unfolded_budget)));
            parts_ = divide_up(rows, part_);
            packed_at_ = round_up(depth_ * part_ * (positions_ / rows), line_bytes);
            scratch_bytes = (packed_at_ + depth_ * round_up(part_ * (positions_ / rows), kernels.panel)) * sizeof(T);
        } else {
            // Parts are runs of the rows (channel, tap) of the unfolded image: whole channels, if they are added back.
            const std::size_t unit = conv.form == prim::Conv::transposed ? size_.taps.count() : 1;
            part_ = round_up(
                divide_up(depth_, std::max(wanted, divide_up(depth_ * positions_ * sizeof(T), unfolded_budget))), unit);
            parts_ = divide_up(depth_, part_);
            packed_at_ = round_up(part_ * positions_, line_bytes);
            scratch_bytes =
                (packed_at_ + round_up(size_.out, kernels.panel) * round_up(positions_, kernels.panel)) * sizeof(T);
        }
        units = (conv.form == prim::Conv::weights ? conv.groups : images) * parts_;
    }

    void run(const Frame& frame, std::size_t first_unit, std::size_t last_unit) const override {
        const Memory memory{reinterpret_cast<T*>(frame.buffers[writes[0].buffer]),
                            reinterpret_cast<T*>(frame.buffers[reads[0].buffer]) + offsets_[0],
                            reinterpret_cast<T*>(frame.buffers[reads[1].buffer]) + offsets_[1],
                            reinterpret_cast<T*>(frame.scratch)};
        for (std::size_t unit = first_unit; unit < last_unit; ++unit) {
            const std::size_t first = unit % parts_ * part_;
            if (conv_.form == prim::Conv::forward) forward(memory, unit / parts_, first);
            if (conv_.form == prim::Conv::transposed)
                transposed(memory, unit / parts_, first, std::min(part_, depth_ - first));
            if (conv_.form == prim::Conv::weights)
                weights(memory, unit / parts_, first, std::min(part_, depth_ - first));
        }
    }

private:
    struct Memory {
        T* out;
        T* a;
        T* b;
        T* unfolded;
    };

    static Tile tile(T* data, std::size_t row_stride, std::size_t column_stride) {
        return {reinterpret_cast<std::byte*>(data), row_stride, column_stride};
    }

    /// Packs a matrix [k, n] behind the unfolded rows.
    Panels pack(const Memory& memory, const Tile& from, std::size_t k, std::size_t n) const {
        T* packed = memory.unfolded + packed_at_;
        const std::size_t width = std::min(round_up(n, kernels_->lanes), kernels_->panel);
        for (std::size_t column = 0; column < n; column += width) {
            kernels_->copy(tile(packed + column * k, width, 1),
                           {from.data + column * from.column_stride * sizeof(T), from.row_stride, from.column_stride},
                           k, std::min(width, n - column));
        }
        return {reinterpret_cast<std::byte*>(packed), width, k * width};
    }

    /// Rows [first, first + count) of the unfolded image, at rows [top, top + rows) of the window's positions.
    void unfold(const Memory& memory, std::size_t image, std::size_t first, std::size_t count, std::size_t top,
                std::size_t rows) const {
        const Window& window = conv_.window;
        const std::size_t columns = window.columns.positions(conv_.width);
        if (window.rows.before + window.rows.after + window.columns.before + window.columns.after > 0) {
            std::fill_n(memory.unfolded, count * rows * columns, T{0});
        }
        for (std::size_t tap = 0; tap < window.taps(); ++tap) {
            const std::size_t down = tap / window.columns.taps;
            const std::size_t across = tap % window.columns.taps;
            const auto [high, low] = window.rows.inside(down, conv_.height);
            const auto [left, right] = window.columns.inside(across, conv_.width);
            const std::size_t begin = std::max(high, top);
            const std::size_t end = std::min(low, top + rows);
            if (begin >= end || left >= right) continue;
            const std::size_t source =
                window.rows.source(begin, down) * conv_.width + window.columns.source(left, across);
            for (std::size_t channel = divide_up(first - std::min(first, tap), window.taps()),
                             row = channel * window.taps() + tap;
                 row < first + count; ++channel, row += window.taps()) {
                kernels_->copy(
                    tile(memory.unfolded + ((row - first) * rows + begin - top) * columns + left, columns, 1),
                    tile(memory.a + (image * size_.in + channel) * size_.taps.plane() + source,
                         window.rows.stride * conv_.width, window.columns.stride),
                    end - begin, right - left);
            }
        }
    }

    /// y = w [out, depth] times the unfolded image [depth, positions].
    void forward(const Memory& memory, std::size_t image, std::size_t top) const {
        const std::size_t columns = conv_.window.columns.positions(conv_.width);
        const std::size_t rows = std::min(part_, positions_ / columns - top);
        unfold(memory, image, 0, depth_, top, rows);
        kernels_->product({tile(memory.out + image * size_.out * positions_ + top * columns, positions_, 1),
                           tile(memory.b + image % conv_.groups * size_.out * depth_, depth_, 1),
                           pack(memory, tile(memory.unfolded, rows * columns, 1), depth_, rows * columns), size_.out,
                           rows * columns, depth_});
    }

    /// The unfolded image is w^T [depth, out] times y [out, positions]; it is then added back, tap by tap.
    void transposed(const Memory& memory, std::size_t image, std::size_t first, std::size_t count) const {
        kernels_->product(
            {tile(memory.unfolded, positions_, 1),
             tile(memory.b + image % conv_.groups * size_.out * depth_ + first, 1, depth_),
             pack(memory, tile(memory.a + image * size_.out * positions_, positions_, 1), size_.out, positions_), count,
             positions_, size_.out, size_.out});
        const Window& window = conv_.window;
        const std::size_t channels = count / window.taps();
        const std::size_t columns = window.columns.positions(conv_.width);
        T* planes = memory.out + (image * size_.in + first / window.taps()) * size_.taps.plane();
        std::fill_n(planes, channels * size_.taps.plane(), T{0});
        for (std::size_t tap = 0; tap < window.taps(); ++tap) {
            const std::size_t down = tap / window.columns.taps;
            const std::size_t across = tap % window.columns.taps;
            const auto [high, low] = window.rows.inside(down, conv_.height);
            const auto [left, right] = window.columns.inside(across, conv_.width);
            if (high >= low || left >= right) continue;
            const std::size_t target =
                window.rows.source(high, down) * conv_.width + window.columns.source(left, across);
            for (std::size_t channel = 0; channel < channels; ++channel) {
                kernels_->accumulate(
                    tile(planes + channel * size_.taps.plane() + target, window.rows.stride * conv_.width,
                         window.columns.stride),
                    tile(memory.unfolded + (channel * window.taps() + tap) * positions_ + high * columns + left,
                         columns, 1),
                    low - high, right - left);
            }
        }
    }

    /// w^T [depth, out] is the sum over images of the unfolded image [depth, positions] times y^T [positions, out].
    void weights(const Memory& memory, std::size_t group, std::size_t first, std::size_t count) const {
        for (std::size_t sample = 0; sample < size_.batch; ++sample) {
            const std::size_t image = sample * conv_.groups + group;
            unfold(memory, image, first, count, 0, conv_.window.rows.positions(conv_.height));
            kernels_->product(
                {tile(memory.out + (group * depth_ + first) * size_.out, size_.out, 1),
                 tile(memory.unfolded, positions_, 1),
                 pack(memory, tile(memory.b + image * size_.out * positions_, 1, positions_), positions_, size_.out),
                 count, size_.out, positions_, positions_, sample > 0});
        }
    }

    const Kernels* kernels_;
    prim::Conv conv_;
    prim::Conv::Sizes size_;
    std::array<std::size_t, 2> offsets_;
    std::size_t positions_;
    std::size_t depth_;
    std::size_t part_ = 0;
    std::size_t parts_ = 0;
    std::size_t packed_at_ = 0;
};

}  // namespace

std::unique_ptr<Step> unfolding_conv_step(const Kernels& kernels, const prim::Conv& conv, const View& a, const View& b,
                                          const View& out, std::size_t threads) {
    if (kernels.element_bytes == sizeof(float))
        return std::make_unique<ConvStep<float>>(kernels, conv, a, b, out, threads);
    return std::make_unique<ConvStep<double>>(kernels, conv, a, b, out, threads);
}

}  // namespace tenon::backend::cpu
