// The graph of one step, and where its points start.
#include "verify/search/attack.hpp"

#include "tenon/autograd/transform.hpp"
#include "tenon/ops/functions.hpp"
#include "verify/search/judge.hpp"

namespace tenon::verify {
namespace {

/// Of a case's constraints, those that guide the descent.
constexpr std::size_t most_constraints = 64;
constexpr float far = 1e30F;

/// Enough points to fill the kernels, and more where they are cheap.
std::size_t batch_for(const Program& program) {
    std::size_t elements = 1;
    for (const Node& node : program.nodes) elements += node.type.dims.size();
    return std::clamp<std::size_t>(std::bit_floor((std::size_t{1} << 22) / elements), 16, 128);
}

/// From a point, its momentum, its box, a rate and a case, to the next point and momentum and this point's margin.
Program step_graph(const Program& program, std::size_t constraints, bool names_inputs) {
    const Dims& dims = program.nodes[program.inputs[0]].type.dims;
    const std::size_t outputs = program.nodes[program.outputs[0]].type.dims.size();
    const Builder builder;
    const auto input = [&](const Dims& shape) { return builder.input({dtype_of<float>, shape}); };
    const Value x = input({dims.size()});
    const Value momentum = input(x.dims());
    const Value lower = input(x.dims());
    const Value upper = input(x.dims());
    const Value rate = input({});
    const auto sums = [&](const Value& weights, const Value& values) {
        return dyn::sum(weights * dyn::broadcast_to(values, weights.dims()), 1, 2);
    };
    const Value y = dyn::reshape(ir::call(program, builder, std::array{dyn::reshape(x, dims)})[0], {outputs});
    Value excess = sums(input({constraints, outputs}), y);
    const Value of_input = input({names_inputs ? constraints : 1, dims.size()});
    if (names_inputs) excess = excess + sums(of_input, x);
    const Value margin = dyn::amax(excess - input({constraints}));

    const Value width = upper - lower;
    const Value slope = autograd::gradients(margin, std::array{x})[0] * width;
    const Value next = 0.6 * momentum + slope * (1 / (dyn::sum(abs(slope)) + 1e-30));
    const Value step = rate * width * (less_mask(next, 0) - less_mask(0, next));
    return builder.finish(std::array{min(max(x + step, lower), upper), next, margin});
}

}  // namespace

std::size_t Attack::longest_case(const Goal& goal) {
    std::size_t longest = 1;
    for (const std::vector<Case>& cases : goal.cases) {
        for (const Case& limits : cases) longest = std::max(longest, limits.size());
    }
    return std::min(longest, most_constraints);
}

Attack::Attack(const Program& program, const Goal& goal, const ProveOptions& options)
    : inputs_{goal.property->inputs},
      outputs_{goal.combinations.of_output.lower.dims()[1]},
      constraints_{longest_case(goal)},
      batch_{batch_for(program)},
      names_inputs_{goal.combinations.of_input.lower.block() != nullptr},
      step_{ir::batch(step_graph(program, constraints_, names_inputs_), batch_),
            {.threads = 1, .simd = options.backend.simd}},
      seed_{options.seed},
      points_(batch_ * inputs_),
      momenta_(points_.size()),
      lower_(points_.size()),
      upper_(points_.size()),
      rates_(batch_),
      of_output_(batch_ * constraints_ * outputs_),
      of_input_(batch_ * (names_inputs_ ? constraints_ : 1) * inputs_),
      limits_(batch_ * constraints_) {}

void Attack::start(const Goal& goal, std::size_t sample, const Lead& lead) {
    const Ends& box = goal.property->regions[lead.region].inner;
    const auto* lower = box.lower.data<float>();
    const auto* upper = box.upper.data<float>();
    for (std::size_t i = 0, at = sample * inputs_; i < inputs_; ++i, ++at) {
        // Violations favour the faces of a box, so a random point often starts on some.
        const double x = lead.point.empty() ? std::lerp(double{lower[i]}, double{upper[i]},
                                                        std::clamp(1.5 * random() - 0.25, 0.0, 1.0))
                                            : lead.point[i];
        points_[at] = static_cast<float>(x);
        momenta_[at] = 0;
        lower_[at] = lower[i];
        upper_[at] = upper[i];
    }
    rates_[sample] =
        static_cast<float>(std::exp2(lead.point.empty() ? -1 - 4 * random() * random() : -2 - 8 * random()));

    const Case& limits = goal.cases[lead.region][lead.which];
    for (std::size_t k = 0, at = sample * constraints_; k < constraints_; ++k, ++at) {
        const Limit limit = k < limits.size() ? limits[k] : Limit{0, far};
        limits_[at] = limit.limit;
        std::copy_n(goal.combinations.of_output.lower.data<float>() + limit.row * outputs_, outputs_,
                    &of_output_[at * outputs_]);
        if (names_inputs_)
            std::copy_n(goal.combinations.of_input.lower.data<float>() + limit.row * inputs_, inputs_,
                        &of_input_[at * inputs_]);
    }
}

Lead Attack::round(const Goal& goal, std::span<const Lead> leads, const std::atomic<bool>& stop) {
    std::vector<Lead> cases;
    for (std::uint32_t region = 0; region < goal.cases.size(); ++region) {
        const std::size_t count = has_point(goal.property->regions[region]) ? goal.cases[region].size() : 0;
        for (std::uint32_t which = 0; which < count; ++which) cases.push_back({region, which});
    }
    Lead best;
    if (cases.empty()) return best;
    std::vector<const Lead*> starts;
    for (std::size_t sample = 0; sample < batch_; ++sample) {
        starts.push_back(sample < leads.size() ? &leads[sample] : &cases[turn_++ % cases.size()]);
        start(goal, sample, *starts.back());
    }

    const std::size_t steps = rounds_++ == 0 ? 20 : 60;
    const auto decay = static_cast<float>(std::pow(0.02, 1.0 / static_cast<double>(steps)));
    std::vector<float> next(points_.size());
    std::vector<float> next_momenta(points_.size());
    std::vector<float> margins(batch_);
    // A few steps after the first violation take it clear of the edge, where another runtime might disagree.
    for (std::size_t step = 0, beyond = 0; (step < steps || beyond > 0) && beyond < 5 && !stop; ++step) {
        step_.run(std::array<const void*, 8>{points_.data(), momenta_.data(), lower_.data(), upper_.data(),
                                             rates_.data(), of_output_.data(), of_input_.data(), limits_.data()},
                  std::array<void*, 3>{next.data(), next_momenta.data(), margins.data()});
        for (std::size_t sample = 0; sample < batch_; ++sample) {
            rates_[sample] *= decay;
            if (!(margins[sample] < best.margin)) continue;
            const float* point = &points_[sample * inputs_];
            best = {starts[sample]->region, starts[sample]->which, {point, point + inputs_}, margins[sample]};
        }
        points_.swap(next);
        momenta_.swap(next_momenta);
        beyond += best.margin <= 0 ? 1 : 0;
    }
    return best;
}

}  // namespace tenon::verify
