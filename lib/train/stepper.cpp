// Laying out a run's memory, and feeding the graph of a step.
#include "train/stepper.hpp"

#include "train/memory.hpp"
#include "train/settings.hpp"
#include "train/step_graph.hpp"

namespace tenon::train {
namespace {

void flatten(std::span<const Array> arrays, double* out) {
    for (const Array& array : arrays) read(array, std::exchange(out, out + array.size()));
}

void unflatten(const double* from, std::span<const Array> arrays) {
    for (const Array& array : arrays) write(std::exchange(from, from + array.size()), array);
}

}  // namespace

Stepper::Stepper(const nn::Problem& problem, const std::vector<data::Column>& columns, const optim::Rule& optimizer,
                 const Options& options)
    : optimizer_{optimizer},
      options_{options},
      batches_{columns, options.samples_per_step, options.shuffle, options.seed},
      keys_(2 * batches_.size_of(0)),
      exact_coefficients_(optimizer.coefficients),
      coefficients_{zeros({problem.dtype, {optimizer.coefficients}})},
      done_{zeros({problem.dtype, {}})},
      total_{zeros({problem.dtype, {}})} {
    if (optimizer.search && (options.clip_value || options.clip_norm))
        fail("an optimizer that searches, such as L-BFGS, needs the true gradient; leave out clip_value and clip_norm");

    // The order of inputs and outputs is that of `step_graph`.
    for (const nn::Slot& slot : problem.slots) {
        keep({problem.dtype, slot.dims});
        if (!optimizer.search || slot.role != nn::Role::parameter) continue;
        parameters_.push_back(memory_.back());
        gradients_.push_back(zeros(memory_.back().type()));
        outputs_.back() = address(gradients_.back());
        updates_.pop_back();
        point_.resize(point_.size() + slot.dims.size());
    }
    overwrite(problem.state, memory_);
    inputs_.resize(inputs_.size() + columns.size());
    const std::size_t key_input = inputs_.size();
    inputs_.push_back(keys_.data());
    inputs_.push_back(address(done_));
    for (const nn::Slot& slot : problem.slots) {
        if (slot.role != nn::Role::parameter) continue;
        for (const std::string& moment : optimizer.moments) {
            keep({problem.dtype, slot.dims});
            names_.push_back(slot.name + "." + moment);
        }
    }
    with_elements(coefficients_, [&](auto all) {
        for (const auto& coefficient : all) inputs_.push_back(&coefficient);
    });
    outputs_.push_back(address(total_));
    fields_ = std::span{inputs_}.subspan(problem.slots.size(), columns.size());

    if (optimizer.search) {
        search_ = optimizer.search(point_.size());
        memory_.push_back(zeros({dtype_of<double>, {search_.memory}}));
        names_.emplace_back("search");
    }

    const std::size_t last = options.steps >= batches_.per_epoch() ? batches_.per_epoch() - 1 : 0;
    for (const std::size_t size : {batches_.size_of(0), batches_.size_of(last)}) {
        if (engines_.contains(size)) continue;
        const Engine::Batch batch{&backend::Team::of(options.share), size,
                                  [&](std::size_t own) { return step_graph(problem, own, optimizer, options); }};
        Program program = batch.graph_for(size);
        noisy_ = program.use_counts()[program.inputs[key_input]] > 0;
        engines_.try_emplace(size, std::move(program), options, updates_, batch);
    }
}

void Stepper::keep(const Type& type) {
    memory_.push_back(zeros(type));
    updates_.push_back({inputs_.size(), outputs_.size()});
    inputs_.push_back(address(memory_.back()));
    outputs_.push_back(address(memory_.back()));
}

void Stepper::draw(std::size_t done) {
    size_ = batches_.size_of(done);
    batches_.draw(done, fields_);
    const auto count = static_cast<double>(done);
    write(&count, done_);
    if (!noisy_) return;
    const std::uint64_t stream = rng::split(rng::mix(~options_.seed), done);  // apart from the streams of the order
    for (std::size_t i = 0; i < 2 * size_; ++i) keys_[i] = static_cast<int>(rng::bits(stream, i));
}

double Stepper::run() {
    Engine& engine = engines_.at(size_);
    if (culprit_ && culprit_->empty()) culprit_ = engine.culprit(inputs_);
    engine.run(inputs_, outputs_);
    return item(total_) / static_cast<double>(size_);
}

double Stepper::search(double factor) {
    const optim::Landscape landscape = [this](std::span<const double> point, std::span<double> gradient) {
        unflatten(point.data(), parameters_);
        const double loss = run();
        flatten(gradients_, gradient.data());
        return loss;
    };
    flatten(parameters_, point_.data());
    const double loss =
        search_.step(landscape, factor, point_, {static_cast<double*>(address(memory_.back())), search_.memory});
    unflatten(point_.data(), parameters_);
    return loss;
}

double Stepper::step(std::size_t done) {
    draw(done);
    const double factor = options_.schedule ? options_.schedule(done) : 1;
    optim::require_setting("the schedule's factor", factor);
    if (search_.step) return search(factor);
    if (optimizer_.prepare) optimizer_.prepare(done + 1, factor, exact_coefficients_);
    write(exact_coefficients_.data(), coefficients_);
    return run();
}

std::string Stepper::culprit(std::size_t done) {
    culprit_.emplace();
    step(done);
    return *std::exchange(culprit_, std::nullopt);
}

}  // namespace tenon::train
