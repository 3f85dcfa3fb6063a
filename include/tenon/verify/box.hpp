// Boxes: a lower and an upper end for each element.
#pragma once

#include <limits>

#include "tenon/tensor/tensor.hpp"

namespace tenon::verify {

/// The tensors that bounds are computed for.
template <class X>
concept Float32Tensor = AnyTensor<X> && std::same_as<typename X::value_type, float>;

template <Float32Tensor X>
struct Box {
    X lower;
    X upper;

    /// Whether each element lies between its ends.
    constexpr bool contains(const X& x) const {
        for (std::size_t i = 0; i < X::size(); ++i) {
            if (!(lower.data()[i] <= x.data()[i] && x.data()[i] <= upper.data()[i])) return false;
        }
        return true;
    }
};
template <class X>
Box(X, X) -> Box<X>;

/// A box of any shape.
struct Ends {
    Array lower;
    Array upper;

    template <class X>
    static Ends of(const Box<X>& box) {
        return {box.lower.array(), box.upper.array()};
    }
    template <class X>
    Box<X> as() const {
        return {X::from(lower), X::from(upper)};
    }
};

/// Fails unless the box has this shape, and ends that are finite and in order.
void require_region(const Ends& region, const Dims& dims);

/// How far each element may move, and the range that it stays in.
struct Perturbation {
    double epsilon = 0;
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
};

namespace detail {

void write_ball(const float* centre, std::size_t size, const Perturbation& by, float* lower, float* upper);

}  // namespace detail

/// The points within `epsilon` of `centre` in each element and inside the range, rounded outward.
template <Float32Tensor X>
Box<X> ball(const X& centre, const Perturbation& by) {
    X upper;
    const X lower = X::build([&](float* low) {
        upper = X::build([&](float* high) { detail::write_ball(centre.data(), X::size(), by, low, high); });
    });
    return {lower, upper};
}

}  // namespace tenon::verify
