// Building the graph of a training step, and running it.
#include "tenon/train/fit.hpp"

#include <fmt/core.h>

#include <map>

#include "data/batches.hpp"
#include "tenon/autograd/transform.hpp"
#include "tenon/ir/arithmetic.hpp"
#include "tenon/ir/passes.hpp"
#include "train/progress.hpp"

namespace tenon::train {
namespace {

/// Inputs for the state and for `size` samples, and the sum of those samples' losses.
struct BatchLoss {
    Builder builder;
    std::vector<Value> state;
    Value total;

    BatchLoss(const Program& loss, std::size_t tensors, std::size_t size) {
        std::vector<Value> arguments;
        for (const NodeId id : loss.inputs) {
            const Type& type = loss.nodes[id].type;
            arguments.push_back(
                builder.input({type.dtype, arguments.size() < tensors ? type.dims : Dims{size} + type.dims}));
        }
        state.assign(arguments.begin(), arguments.begin() + static_cast<std::ptrdiff_t>(tensors));
        total = dyn::sum(ir::call_batched(loss, builder, arguments, size)[0]);
    }
};

/// One run in the element type `T`. It owns the memory that its Plans update in place.
template <Native T>
class Run {
public:
    Run(const Program& loss, const std::vector<Array>& state, const std::vector<data::Column>& columns,
        const optim::Rule& optimizer, const Options& options)
        : loss_{loss},
          columns_{columns},
          optimizer_{optimizer},
          options_{options},
          tensors_{state.size()},
          exact_coefficients_(optimizer.coefficients),
          coefficients_(optimizer.coefficients) {
        // Inputs: state, fields, moments, coefficients. Outputs: state, moments, loss.
        for (const Array& array : state) {
            keep(Array::build<T>(array.dims(), [&](T* out) { std::copy_n(array.data<T>(), array.size(), out); }));
        }
        inputs_.resize(tensors_ + columns.size());
        for (const Array& array : state) {
            for (std::size_t i = 0; i < optimizer.moments; ++i)
                keep(Array::build<T>(array.dims(), [&](T* out) { std::fill_n(out, array.size(), T{0}); }));
        }
        for (const T& coefficient : coefficients_) inputs_.push_back(&coefficient);
        outputs_.push_back(&total_);
    }

    Report run(std::vector<Array>& state) {
        data::Batches batches{columns_, options_.samples_per_step, options_.shuffle, options_.seed};
        Report report{.loss_before = mean_loss(batches.size_of(0)), .backend = step_plan(batches.size_of(0)).summary()};
        if (options_.steps >= batches.per_epoch()) step_plan(batches.size_of(batches.per_epoch() - 1));

        Progress progress{options_.progress, options_.steps};
        for (std::size_t step = 0; step < options_.steps; ++step) {
            const std::size_t size = batches.size_of(step);
            batches.draw(step, fields());
            optimizer_.schedule(step + 1, exact_coefficients_);
            std::ranges::transform(exact_coefficients_, coefficients_.begin(),
                                   [](double x) { return static_cast<T>(x); });
            step_plan(size).run(inputs_, outputs_);
            if (!std::isfinite(total_)) fail(fmt::format("the loss is {} at step {}", total_, step + 1));
            progress.update(step + 1, total_ / static_cast<double>(size));
        }

        report.loss_after = mean_loss(batches.size_of(0));
        if (!std::isfinite(report.loss_after))
            fail(fmt::format("the loss is {} after step {}", report.loss_after, options_.steps));
        std::copy_n(kept_.begin(), tensors_, state.begin());
        return report;
    }

private:
    std::span<const void*> fields() { return std::span{inputs_}.subspan(tensors_, columns_.size()); }

    void keep(const Array& array) {
        updates_.push_back({inputs_.size(), outputs_.size()});
        inputs_.push_back(array.block().get());
        outputs_.push_back(const_cast<void*>(array.block().get()));
        kept_.push_back(array);
    }

    backend::Executable& step_plan(std::size_t size) {
        if (const auto found = step_plans_.find(size); found != step_plans_.end()) return found->second;
        const BatchLoss loss{loss_, tensors_, size};
        const std::vector<Value> gradients = autograd::gradients(loss.total / size, loss.state);
        std::vector<Value> results = loss.state;
        for (std::size_t i = tensors_; i < kept_.size(); ++i) results.push_back(loss.builder.input(kept_[i].type()));
        std::vector<Value> coefficients(coefficients_.size());
        for (Value& coefficient : coefficients) coefficient = loss.builder.input({dtype_of<T>, {}});
        for (std::size_t i = 0; i < tensors_; ++i) {
            optimizer_.update(results[i], gradients[i],
                              std::span{results}.subspan(tensors_ + i * optimizer_.moments, optimizer_.moments),
                              coefficients);
        }
        results.push_back(loss.total);
        return step_plans_.try_emplace(size, loss.builder.finish(results), options_.backend, updates_).first->second;
    }

    double mean_loss(std::size_t batch_size) {
        data::Batches batches{columns_, batch_size, false, 0};
        double total = 0;
        for (std::size_t batch = 0; batch < batches.per_epoch(); ++batch) {
            const std::size_t size = batches.size_of(batch);
            if (!loss_plans_.contains(size)) {
                const BatchLoss loss{loss_, tensors_, size};
                loss_plans_.try_emplace(size, loss.builder.finish(std::array{loss.total}), options_.backend);
            }
            batches.draw(batch, fields());
            loss_plans_.at(size).run(std::span{inputs_}.first(tensors_ + columns_.size()), std::span{outputs_}.last(1));
            total += total_;
        }
        return total / static_cast<double>(columns_[0].array.dims()[0]);
    }

    const Program& loss_;
    const std::vector<data::Column>& columns_;
    const optim::Rule& optimizer_;
    const Options& options_;
    std::size_t tensors_;

    std::vector<Array> kept_;
    std::vector<double> exact_coefficients_;
    std::vector<T> coefficients_;
    T total_ = 0;
    std::vector<const void*> inputs_;
    std::vector<void*> outputs_;
    std::vector<backend::Update> updates_;
    std::map<std::size_t, backend::Executable> step_plans_;  // by batch size
    std::map<std::size_t, backend::Executable> loss_plans_;
};

}  // namespace

Report fit(const Program& loss, std::vector<Array>& state, const std::vector<data::Column>& columns,
           const optim::Rule& optimizer, const Options& options) {
    const StandardArithmetic standard;
    const DType dtype = loss.nodes[loss.outputs.at(0)].type.dtype;
    if (dtype == dtype_of<float>) return Run<float>{loss, state, columns, optimizer, options}.run(state);
    if (dtype == dtype_of<double>) return Run<double>{loss, state, columns, optimizer, options}.run(state);
    fail("the trainer takes a loss in float32 or float64, not in " + to_string(dtype));
}

}  // namespace tenon::train
