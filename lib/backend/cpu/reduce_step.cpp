// Cutting a reduction into tasks, each with results of its own.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

class ReduceStep : public Step {
public:
    ReduceStep(const Kernels& kernels, const Reducer& reducer, const View& in, BufferId out)
        : reducer_{reducer},
          bytes_{kernels.element_bytes},
          offset_{in.layout.offset},
          outer_{in.layout.dims[0]},
          count_{in.layout.dims[1]},
          inner_{in.layout.dims[2]} {
        reads = {in.buffer};
        writes = {out};
        cycles = in.layout.dims.size() / 3 + (inner_ == 1 ? 16 * outer_ : 0);
        const std::size_t elements = cycles < parallel_cycles ? in.layout.dims.size() : 8192;
        task_inner_ = std::min(inner_, round_up(divide_up(elements, count_), kernels.panel));
        task_outer_ = std::max<std::size_t>(elements / (count_ * inner_), 1);
        inner_tasks_ = divide_up(inner_, task_inner_);
        tasks = divide_up(outer_, task_outer_) * inner_tasks_;
    }

    void run(const Frame& frame, std::size_t task) const override {
        const std::size_t first = task / inner_tasks_ * task_outer_;
        const std::size_t last = std::min(first + task_outer_, outer_);
        const std::size_t column = task % inner_tasks_ * task_inner_;
        const auto out = [&](std::size_t i) { return frame.buffers[writes[0]] + (i * inner_ + column) * bytes_; };
        const auto in = [&](std::size_t i) {
            return frame.buffers[reads[0]] + (offset_ + i * count_ * inner_ + column) * bytes_;
        };
        if (inner_ == 1) {
            reducer_.along_rows(out(first), {in(first), count_, 1}, last - first, count_);
            return;
        }
        for (std::size_t i = first; i < last; ++i) {
            reducer_.down_columns(out(i), {in(i), inner_, 1}, count_, std::min(task_inner_, inner_ - column));
        }
    }

private:
    Reducer reducer_;
    std::size_t bytes_;
    std::size_t offset_;
    std::size_t outer_;
    std::size_t count_;
    std::size_t inner_;
    std::size_t task_outer_;
    std::size_t task_inner_;
    std::size_t inner_tasks_;
};

}  // namespace

std::unique_ptr<Step> reduce_step(const Kernels& kernels, const Reducer& reducer, const View& in, BufferId out) {
    return std::make_unique<ReduceStep>(kernels, reducer, in, out);
}

}  // namespace tenon::backend::cpu
