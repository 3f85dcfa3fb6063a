// A reduction, whose units are its results.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

class ReduceStep : public Step {
public:
    ReduceStep(const Kernels& kernels, ReduceKernel kernel, bool along_rows, const View& in, std::size_t run,
               BufferId out)
        : kernel_{kernel},
          along_rows_{along_rows},
          bytes_{kernels.element_bytes},
          offset_{in.layout.offset},
          count_{in.layout.dims[1]},
          inner_{in.layout.dims[2]},
          run_{run},
          runs_{divide_up(count_, run)} {
        units = in.layout.dims[0] * runs_ * inner_;
        grain = along_rows ? (units >= 16 * kernels.lanes ? kernels.lanes : 1) : std::min(inner_, kernels.panel);
        reads = {in.use(1)};
        writes = {{out, units}};
        cycles = in.layout.dims.size() / 4 + (along_rows ? 8 * units : 0);
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        std::byte* out = frame.buffers[writes[0].buffer];
        std::byte* in = frame.buffers[reads[0].buffer] + offset_ * bytes_;
        if (along_rows_ && runs_ == 1) {
            kernel_(out + first * bytes_, {in + first * count_ * bytes_, count_, 1}, last - first, count_);
            return;
        }
        for_each_row(first, last, inner_, [&](std::size_t i, std::size_t begin, std::size_t end) {
            const std::size_t term = runs_ == 1 ? 0 : i % runs_ * run_;
            const std::size_t terms = std::min(run_, count_ - term);
            const Tile from{in + (((runs_ == 1 ? i : i / runs_) * count_ + term) * inner_ + begin) * bytes_, inner_, 1};
            kernel_(out + (i * inner_ + begin) * bytes_, from, along_rows_ ? 1 : terms,
                    along_rows_ ? terms : end - begin);
        });
    }

private:
    ReduceKernel kernel_;
    bool along_rows_;
    std::size_t bytes_;
    std::size_t offset_;
    std::size_t count_;
    std::size_t inner_;
    std::size_t run_;
    std::size_t runs_;
};

}  // namespace

std::unique_ptr<Step> reduce_step(const Kernels& kernels, ReduceKernel kernel, bool along_rows, const View& in,
                                  std::size_t run, BufferId out) {
    return std::make_unique<ReduceStep>(kernels, kernel, along_rows, in, run, out);
}

}  // namespace tenon::backend::cpu
