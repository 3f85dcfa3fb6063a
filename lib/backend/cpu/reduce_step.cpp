// A reduction, whose units are its results.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

class ReduceStep : public Step {
public:
    ReduceStep(const Kernels& kernels, ReduceKernel kernel, bool along_rows, std::span<const View> in, std::size_t run,
               BufferId out)
        : kernel_{kernel},
          along_rows_{along_rows},
          centres_{in.back().layout.dims != in.front().layout.dims},
          bytes_{kernels.element_bytes},
          offsets_{in.front().layout.offset, in.back().layout.offset},
          count_{in[0].layout.dims[1]},
          inner_{in[0].layout.dims[2]},
          run_{run},
          runs_{divide_up(count_, run)} {
        units = in[0].layout.dims[0] * runs_ * inner_;
        grain = along_rows ? (units >= 16 * kernels.lanes ? kernels.lanes : 1) : std::min(inner_, kernels.panel);
        for (const View& view : in) reads.push_back(view.use(1));
        writes = {{out, units}};
        cycles = in[0].layout.dims.size() / 4 + (along_rows ? 8 * units : 0);
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        std::byte* out = frame.buffers[writes[0].buffer];
        const auto from = [&](std::size_t position, std::size_t stride) {
            const std::size_t second = centres_ ? position / count_ : position;
            return Folded{frame.buffers[reads.front().buffer] + (offsets_[0] + position) * bytes_,
                          frame.buffers[reads.back().buffer] + (offsets_[1] + second) * bytes_, stride};
        };
        if (along_rows_ && runs_ == 1)
            return kernel_(out + first * bytes_, from(first * count_, count_), last - first, count_);
        for_each_row(first, last, inner_, [&](std::size_t i, std::size_t begin, std::size_t end) {
            const std::size_t term = runs_ == 1 ? 0 : i % runs_ * run_;
            const std::size_t terms = std::min(run_, count_ - term);
            const std::size_t position = ((runs_ == 1 ? i : i / runs_) * count_ + term) * inner_ + begin;
            kernel_(out + (i * inner_ + begin) * bytes_, from(position, inner_), along_rows_ ? 1 : terms,
                    along_rows_ ? terms : end - begin);
        });
    }

private:
    ReduceKernel kernel_;
    bool along_rows_;
    bool centres_;  ///< Whether the second operand has one element a row.
    std::size_t bytes_;
    std::array<std::size_t, 2> offsets_;
    std::size_t count_;
    std::size_t inner_;
    std::size_t run_;
    std::size_t runs_;
};

}  // namespace

std::unique_ptr<Step> reduce_step(const Kernels& kernels, ReduceKernel kernel, bool along_rows,
                                  std::span<const View> in, std::size_t run, BufferId out) {
    return std::make_unique<ReduceStep>(kernels, kernel, along_rows, in, run, out);
}

}  // namespace tenon::backend::cpu
