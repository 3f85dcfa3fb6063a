// The steps that use no SIMD kernel.
#include <numeric>

#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

class ReferenceStep : public Step {
public:
    ReferenceStep(Op op, ir::Arithmetic::Kernel kernel, const Policy& policy, std::vector<Operand> in, const View& out,
                  std::size_t free_axes)
        : op_{std::move(op)}, kernel_{kernel}, policy_{policy}, in_{std::move(in)}, out_{out} {
        for (const Operand& operand : in_) reads.push_back(operand.view.buffer);
        writes = {out.buffer};
        if (free_axes == 0) return;
        cycles = 2 * std::max(out.layout.dims.size(), in_[0].view.layout.dims.size());
        const std::size_t count = out.layout.dims.size(0, free_axes);
        tasks = std::gcd(count, std::size_t{48});
        for (Dims* dims : {&out_.layout.dims, &in_[0].view.layout.dims})
            *dims = Dims{count / tasks} + dims->sub(free_axes);
    }

    void run(const Frame& frame, std::size_t task) const override {
        const std::size_t skipped = task * out_.layout.dims.size() * in_[0].element_bytes;
        ir::Operands operands{frame.buffers[out_.buffer] + skipped, &out_.layout.dims, {}, {}};
        for (std::size_t i = 0; i < in_.size(); ++i) {
            const Layout& layout = in_[i].view.layout;
            operands.in[i] =
                frame.buffers[reads[i]] + (layout.offset + task * layout.dims.size()) * in_[i].element_bytes;
            operands.in_dims[i] = &layout.dims;
        }
        kernel_(op_, policy_, operands);
    }

private:
    Op op_;
    ir::Arithmetic::Kernel kernel_;
    Policy policy_;
    std::vector<Operand> in_;
    View out_;
};

class BytesStep : public Step {
public:
    BytesStep(BufferId from, std::size_t offset, BufferId to, std::size_t bytes) : offset_{offset}, bytes_{bytes} {
        reads = {from};
        writes = {to};
    }

    void run(const Frame& frame, std::size_t /*task*/) const override {
        std::copy_n(frame.buffers[reads[0]] + offset_, bytes_, frame.buffers[writes[0]]);
    }

private:
    std::size_t offset_;
    std::size_t bytes_;
};

}  // namespace

std::unique_ptr<Step> reference_step(const Op& op, ir::Arithmetic::Kernel kernel, const Policy& policy,
                                     std::vector<Operand> in, const View& out, std::size_t free_axes) {
    return std::make_unique<ReferenceStep>(op, kernel, policy, std::move(in), out, free_axes);
}

std::unique_ptr<Step> bytes_step(BufferId from, std::size_t offset, BufferId to, std::size_t bytes) {
    return std::make_unique<BytesStep>(from, offset, to, bytes);
}

}  // namespace tenon::backend::cpu
