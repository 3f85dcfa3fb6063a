// The steps that use no SIMD kernel.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// Its units are the elements, if it is elementwise.
class ReferenceStep : public Step {
public:
    ReferenceStep(Op op, ir::Arithmetic::Kernel kernel, const Policy& policy, std::vector<Operand> in,
                  const Operand& out, bool elementwise)
        : op_{std::move(op)}, kernel_{kernel}, policy_{policy}, in_{std::move(in)}, out_{out} {
        const std::size_t axes = elementwise ? out.view.layout.dims.rank : 0;
        for (const Operand& operand : in_) reads.push_back(operand.view.use(axes));
        writes = {out.view.use(axes)};
        if (elementwise) cycles = units = out.view.layout.dims.size();
        grain = line_bytes;
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        const Dims part{last - first};
        const auto address = [&](const Operand& operand) {
            return frame.buffers[operand.view.buffer] + (operand.view.layout.offset + first) * operand.element_bytes;
        };
        const auto dims = [&](const Operand& operand) { return units > 1 ? &part : &operand.view.layout.dims; };
        ir::Operands operands{address(out_), dims(out_), {}, {}};
        for (std::size_t i = 0; i < in_.size(); ++i) {
            operands.in[i] = address(in_[i]);
            operands.in_dims[i] = dims(in_[i]);
        }
        kernel_(op_, policy_, operands);
    }

private:
    Op op_;
    ir::Arithmetic::Kernel kernel_;
    Policy policy_;
    std::vector<Operand> in_;
    Operand out_;
};

/// Its units are the bytes.
class BytesStep : public Step {
public:
    BytesStep(BufferId from, std::size_t offset, BufferId to, std::size_t bytes) : offset_{offset} {
        units = bytes;
        grain = line_bytes;
        cycles = bytes / 16;
        reads = {{from}};
        writes = {{to}};
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        std::copy_n(frame.buffers[reads[0].buffer] + offset_ + first, last - first,
                    frame.buffers[writes[0].buffer] + first);
    }

private:
    std::size_t offset_;
};

}  // namespace

std::unique_ptr<Step> reference_step(const Op& op, ir::Arithmetic::Kernel kernel, const Policy& policy,
                                     std::vector<Operand> in, const Operand& out, bool elementwise) {
    return std::make_unique<ReferenceStep>(op, kernel, policy, std::move(in), out, elementwise);
}

std::unique_ptr<Step> bytes_step(BufferId from, std::size_t offset, BufferId to, std::size_t bytes) {
    return std::make_unique<BytesStep>(from, offset, to, bytes);
}

}  // namespace tenon::backend::cpu
