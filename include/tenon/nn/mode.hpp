// Training and evaluation modes. A model evaluates, unless a training step traces it.
#pragma once

#include "tenon/graph/var.hpp"

namespace tenon::nn {

/// What layers share while one sample of a training step is traced.
struct Training {
    std::span<const Value> state;  ///< Before the step.
    std::vector<Value> updated;    ///< The same, with the buffers as the step leaves them.
    Value key;                     ///< `int` [2]: a function of the run's seed, the step and the sample's place.
    Value batch_size;              ///< At rank 0, in the model's element type.
    Value steps_done;              ///< Likewise.
    std::size_t streams = 0;       ///< The noise streams taken so far.

    /// The entry of `updated` for a tensor of the state.
    Value& latest(const Value& buffer);
};

/// The part of a layer that acts otherwise in training. `forward` receives a `Mode` in its place.
class Mode {
public:
    constexpr Mode() = default;
    constexpr explicit Mode(Training* training) : training_{training} {}

    bool training() const { return training_ != nullptr; }

    // The members below fail in evaluation.

    /// Uniform on [0, 1) in the shape of `x`, drawn anew for each call, sample and step.
    template <AnyVar X>
    X noise(const X& x) const {
        return X{noise(x.value())};
    }

    /// The mean of `x` over the samples of the batch.
    template <AnyVar X>
    X batch_mean(const X& x) const {
        return X{batch_mean(x.value())};
    }

    /// The number of samples in the batch.
    template <Real T>
    Var<T> batch_size() const {
        return Var<T>{step().batch_size};
    }

    /// The number of steps that the run has taken before this one.
    template <Real T>
    Var<T> steps_done() const {
        return Var<T>{step().steps_done};
    }

    /// Sets a buffer, for later steps, to the batch's mean of `next(its latest value)`.
    template <AnyVar X, std::invocable<X> Next>
    void update(const X& buffer, const Next& next) const {
        Value& latest = step().latest(buffer.value());
        latest = batch_mean(X{next(X{latest})}.value());
    }

private:
    Training& step() const;
    Value noise(const Value& x) const;
    Value batch_mean(const Value& x) const;

    Training* training_ = nullptr;
};

}  // namespace tenon::nn
