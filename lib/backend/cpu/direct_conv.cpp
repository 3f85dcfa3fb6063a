// Convolutions as products that read the images where they lie, through lists of offsets.
#include <atomic>
#include <thread>

#include "backend/cpu/axes.hpp"
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// The rows of an image that receive one tap after another should stay in the first-level cache.
constexpr std::size_t band_budget = std::size_t{16} << 10;

std::vector<std::size_t> offsets_of(const Layout& layout) {
    std::vector<std::size_t> offsets(layout.dims.size());
    layout.for_each([&](std::size_t i, std::size_t position) { offsets[i] = position; });
    return offsets;
}

/// Where a window's positions [rows, columns] begin in a padded image, and where its terms [channels, taps down,
/// taps across] lie from there.
Layout positions_in(const Layout& image, const Window& window) {
    const std::size_t axis = image.dims.rank - 2;
    const auto count = [](const Slide& slide, std::size_t length) {
        return (length - slide.span()) / slide.stride + 1;
    };
    return {{count(window.rows, image.dims[axis]), count(window.columns, image.dims.back())},
            {image.strides[axis] * window.rows.stride, image.strides.back() * window.columns.stride}};
}
Layout terms_in(const Layout& image, const Window& window, bool depthwise) {
    const std::size_t axis = image.dims.rank - 3;
    return {{depthwise ? 1 : image.dims[axis], window.rows.taps, window.columns.taps},
            {image.strides[axis], image.strides[axis + 1] * window.rows.dilation,
             image.strides.back() * window.columns.dilation}};
}

/// Each tap is a product that is added to the pixels which it sees. The units are the rows of the images of x.
class TransposedStep : public Step {
public:
    TransposedStep(const Kernels& kernels, const Window& window, const View& y, const Right& filters, const View& x,
                   bool depthwise)
        : kernels_{&kernels},
          multiply_{depthwise ? kernels.lanewise_product : kernels.product},
          y_{y},
          filters_{filters},
          axis_{x.layout.dims.rank - 3},
          height_{x.layout.dims[axis_ + 1]},
          row_bytes_{x.layout.dims[axis_] * x.layout.dims.back() * kernels.element_bytes},
          band_{std::max<std::size_t>(band_budget / row_bytes_, 4)} {
        units = x.layout.dims.size(0, axis_) * height_;
        grain = units >= 16 * height_ ? height_ : 1;
        cycles =
            y.layout.dims.size() * window.taps() * (depthwise ? 4 : round_up(filters.columns(), kernels.lanes)) / 16;
        reads = {y.use(axis_), filters.view.use(0)};
        writes = {{x.buffer, units}};
        for (std::size_t tap = 0; tap < window.taps(); ++tap) list(window, tap, x.layout.dims.back());
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        const std::size_t bytes = kernels_->element_bytes;
        for_each_row(first, last, height_, [&](std::size_t image, std::size_t begin, std::size_t end) {
            std::byte* x = frame.buffers[writes[0].buffer] + image * height_ * row_bytes_;
            const Tile y{frame.buffers[y_.buffer] + y_.layout.locate(image, axis_) * bytes, 0,
                         y_.layout.strides[axis_]};
            for (std::size_t top = begin; top < end; top += band_) {
                const std::size_t bottom = std::min(top + band_, end);
                std::fill_n(x + top * row_bytes_, (bottom - top) * row_bytes_, std::byte{});
                for (std::size_t tap = 0; tap < starts_.size(); ++tap) {
                    const std::size_t start = starts_[tap][top];
                    multiply_({.c = {x, 0, 1},
                               .a = y,
                               .b = filters_.at(frame, bytes, tap),
                               .m = starts_[tap][bottom] - start,
                               .n = filters_.columns(),
                               .k = filters_.terms(),
                               .block = filters_.terms(),
                               .adds = true,
                               .offsets = {.a_rows = positions_.data() + start, .c_rows = pixels_.data() + start}});
                }
            }
        });
    }

private:
    void list(const Window& window, std::size_t tap, std::size_t width) {
        const std::size_t down = tap / window.columns.taps;
        const std::size_t across = tap % window.columns.taps;
        const auto [top, bottom] = window.rows.inside(down, height_);
        const auto [left, right] = window.columns.inside(across, width);
        std::vector<std::size_t>& starts = starts_.emplace_back();
        for (std::size_t row = top; row < bottom; ++row) {
            const std::size_t line = window.rows.source(row, down);
            starts.resize(line + 1, pixels_.size());
            for (std::size_t column = left; column < right; ++column) {
                positions_.push_back(row * y_.layout.strides[axis_ + 1] + column * y_.layout.strides.back());
                pixels_.push_back((line * width + window.columns.source(column, across)) * filters_.columns());
            }
        }
        starts.resize(height_ + 1, pixels_.size());
    }

    const Kernels* kernels_;
    ProductKernel multiply_;
    View y_;
    Right filters_;
    std::size_t axis_;
    std::size_t height_;
    std::size_t row_bytes_;
    std::size_t band_;
    std::vector<std::size_t> positions_;  ///< In y, of each tap in turn, and the pixels of x that it sees there.
    std::vector<std::size_t> pixels_;
    std::vector<std::vector<std::size_t>> starts_;  ///< Into those, by tap and by row of x.
};

bool is_depthwise(const View& x, const View& w) { return w.layout.dims[1] != x.layout.dims[x.layout.dims.rank - 3]; }

/// The most that a thread keeps of its images' shares of the weights.
constexpr std::size_t relay_budget = std::size_t{4} << 20;

/// Each image adds one block of terms. The units are the rows (channel, tap) of the result, or else runs of images,
/// which then stay in the cache of the thread that made them. The sum is relayed from run to run, in order.
class WeightsStep : public Step {
public:
    WeightsStep(const Kernels& kernels, const Window& window, const View& padded, const Right& y, const View& w,
                std::size_t threads)
        : kernels_{&kernels},
          multiply_{is_depthwise(padded, w) ? kernels.lanewise_product : kernels.product},
          x_{padded},
          y_{y},
          rows_{offsets_of(permuted(terms_in(padded.layout, window, is_depthwise(padded, w)),
                                    order_of({w.layout.dims.sub(1), w.layout.strides.sub(1)})))},
          terms_{offsets_of(positions_in(padded.layout, window))},
          images_{padded.layout.dims.size(0, y.batch_axes())} {
        const std::size_t kept = divide_up(images_, threads) * w.capacity * kernels.element_bytes;
        relays_ = threads > 1 && images_ >= 2 * threads && kept <= relay_budget &&
                  images_ * w.capacity * threads <= 4 * (padded.capacity + y.view.capacity);
        units = relays_ ? threads : rows_.size();
        grain = divide_up(units, threads);  // each run of rows reads all of y
        cycles = y.view.layout.dims.size() * rows_.size() / 16;
        scratch_bytes = relays_ ? kept : 0;
        reads = {padded.use(0), y.view.use(0)};
        writes = {w.use(0)};
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        std::byte* w = frame.buffers[writes[0].buffer];
        if (relays_) return relay(frame, w, images_ * first / units, images_ * last / units);
        for (std::size_t image = 0; image < images_; ++image) multiply(frame, w, image, image > 0, first, last);
    }

private:
    void multiply(const Frame& frame, std::byte* w, std::size_t image, bool adds, std::size_t first,
                  std::size_t last) const {
        const std::size_t bytes = kernels_->element_bytes;
        multiply_({.c = {w + first * y_.columns() * bytes, y_.columns(), 1},
                   .a = {frame.buffers[x_.buffer] + x_.layout.locate(image, y_.batch_axes()) * bytes, 0, 0},
                   .b = y_.at(frame, bytes, image),
                   .m = last - first,
                   .n = y_.columns(),
                   .k = y_.terms(),
                   .block = y_.terms(),
                   .adds = adds,
                   .offsets = {rows_.data() + first, terms_.data()}});
    }

    /// Until its turn comes, a run keeps its images' shares apart.
    void relay(const Frame& frame, std::byte* w, std::size_t first, std::size_t last) const {
        const std::size_t size = rows_.size() * y_.columns();
        const auto share = [&](std::size_t image) {
            return frame.scratch + (image - first) * size * kernels_->element_bytes;
        };
        const auto has_turn = [&] { return added_.load(std::memory_order_acquire) == first; };
        std::size_t image = first;
        for (; image < last && !has_turn(); ++image) multiply(frame, share(image), image, false, 0, rows_.size());
        while (!has_turn()) std::this_thread::yield();
        for (std::size_t kept = first; kept < image; ++kept)
            kernels_->accumulate({w, size, 1}, {share(kept), size, 1}, 1, size);
        for (; image < last; ++image) multiply(frame, w, image, image > 0, 0, rows_.size());
        added_.store(last % images_, std::memory_order_release);
    }

    const Kernels* kernels_;
    ProductKernel multiply_;
    View x_;
    Right y_;
    std::vector<std::size_t> rows_;
    std::vector<std::size_t> terms_;
    std::size_t images_;
    bool relays_;
    alignas(line_bytes) mutable std::atomic<std::size_t> added_ = 0;  ///< The images that the result has so far.
};

}  // namespace

Left windows_of(const View& padded, const Window& window, bool depthwise) {
    return {padded,
            padded.layout.dims.rank - 3,
            offsets_of(positions_in(padded.layout, window)),
            offsets_of(terms_in(padded.layout, window, depthwise)),
            false,
            depthwise};
}

std::unique_ptr<Step> transposed_conv_step(const Kernels& kernels, const Window& window, const View& y,
                                           const Right& filters, const View& x, bool depthwise) {
    return std::make_unique<TransposedStep>(kernels, window, y, filters, x, depthwise);
}

std::unique_ptr<Step> weights_conv_step(const Kernels& kernels, const Window& window, const View& padded,
                                        const Right& y, const View& w, std::size_t threads) {
    return std::make_unique<WeightsStep>(kernels, window, padded, y, w, threads);
}

}  // namespace tenon::backend::cpu
