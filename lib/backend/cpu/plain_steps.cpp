// The steps that use no SIMD kernel and no threads.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

class ReferenceStep : public Step {
public:
    ReferenceStep(Op op, ir::Arithmetic::Kernel kernel, const Policy& policy, std::vector<Operand> in, const View& out)
        : op_{std::move(op)}, kernel_{kernel}, policy_{policy}, in_{std::move(in)}, out_{out} {
        for (const Operand& operand : in_) reads.push_back(operand.view.buffer);
        writes = {out.buffer};
    }

    void run(const Frame& frame, std::size_t /*task*/) const override {
        ir::Operands operands{frame.buffers[out_.buffer], &out_.layout.dims, {}, {}};
        for (std::size_t i = 0; i < in_.size(); ++i) {
            const View& view = in_[i].view;
            operands.in[i] = frame.buffers[view.buffer] + view.layout.offset * in_[i].element_bytes;
            operands.in_dims[i] = &view.layout.dims;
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
                                     std::vector<Operand> in, const View& out) {
    return std::make_unique<ReferenceStep>(op, kernel, policy, std::move(in), out);
}

std::unique_ptr<Step> bytes_step(BufferId from, std::size_t offset, BufferId to, std::size_t bytes) {
    return std::make_unique<BytesStep>(from, offset, to, bytes);
}

}  // namespace tenon::backend::cpu
