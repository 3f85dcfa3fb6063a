// A reduction, whose units are its results.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

class ReduceStep : public Step {
public:
    ReduceStep(const Kernels& kernels, const Reducer& reducer, bool in_lanes, const View& in, BufferId out)
        : bytes_{kernels.element_bytes},
          offset_{in.layout.offset},
          count_{in.layout.dims[1]},
          inner_{in.layout.dims[2]},
          kernel_{inner_ == 1 ? reducer.along_rows
                  : in_lanes  ? reducer.down_columns_in_lanes
                              : reducer.down_columns} {
        units = in.layout.dims[0] * inner_;
        grain = inner_ == 1 ? (units >= 16 * kernels.lanes ? kernels.lanes : 1) : std::min(inner_, kernels.panel);
        reads = {in.use(1)};
        writes = {{out, units}};
        cycles = in.layout.dims.size() / 4 + (inner_ == 1 ? 8 * units : 0);
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        std::byte* out = frame.buffers[writes[0].buffer];
        std::byte* in = frame.buffers[reads[0].buffer] + offset_ * bytes_;
        if (inner_ == 1) {
            kernel_(out + first * bytes_, {in + first * count_ * bytes_, count_, 1}, last - first, count_);
            return;
        }
        for_each_row(first, last, inner_, [&](std::size_t i, std::size_t begin, std::size_t end) {
            kernel_(out + (i * inner_ + begin) * bytes_, {in + (i * count_ * inner_ + begin) * bytes_, inner_, 1},
                    count_, end - begin);
        });
    }

private:
    std::size_t bytes_;
    std::size_t offset_;
    std::size_t count_;
    std::size_t inner_;
    ReduceKernel kernel_;
};

}  // namespace

std::unique_ptr<Step> reduce_step(const Kernels& kernels, const Reducer& reducer, bool in_lanes, const View& in,
                                  BufferId out) {
    return std::make_unique<ReduceStep>(kernels, reducer, in_lanes, in, out);
}

}  // namespace tenon::backend::cpu
