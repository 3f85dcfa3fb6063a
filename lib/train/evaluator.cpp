// One pass over a dataset, in its own order.
#include "train/evaluator.hpp"

#include <fmt/core.h>

#include "tenon/train/evaluate.hpp"
#include "train/memory.hpp"
#include "train/step_graph.hpp"

namespace tenon::train {

Evaluator::Evaluator(const nn::Problem& problem, const std::vector<data::Column>& columns, const Options& options,
                     backend::Team& team)
    : batches_{columns, options.samples_per_step, false, 0},
      fields_{columns.size()},
      total_{zeros({problem.dtype, {}})} {
    for (const std::size_t size : {batches_.size_of(0), batches_.size_of(batches_.per_epoch() - 1)}) {
        const Engine::Batch batch{&team, size, [&](std::size_t own) { return loss_graph(problem, own); }};
        if (!engines_.contains(size))
            engines_.try_emplace(size, batch.graph_for(size), options, std::span<const backend::Update>{}, batch);
    }
}

double Evaluator::operator()(std::span<const Array> state, std::string_view when) {
    std::vector<const void*> inputs(state.size() + fields_);
    std::ranges::transform(state, inputs.begin(), address);
    double total = 0;
    for (std::size_t batch = 0; batch < batches_.per_epoch(); ++batch) {
        Engine& engine = engines_.at(batches_.size_of(batch));
        batches_.draw(batch, std::span{inputs}.last(fields_));
        engine.run(inputs, std::array{address(total_)});
        if (!is_finite(total_))
            fail(fmt::format("the loss is {} {}: {}", spelled(item(total_)), when, engine.culprit(inputs)));
        total += item(total_);
    }
    return total / static_cast<double>(batches_.samples());
}

double detail::mean_loss(const nn::Problem& problem, const std::vector<data::Column>& columns, const Options& options) {
    const StandardArithmetic standard;
    return Evaluator{problem, columns, options, backend::Team::of(false)}(problem.state, "in evaluation");
}

}  // namespace tenon::train
