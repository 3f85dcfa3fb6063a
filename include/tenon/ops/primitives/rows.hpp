// The primitives that normalise along the last axis. They are whole because bounds need them whole; a Plan runs
// their `expand`, which gives the same bits.
#pragma once

#include "tenon/ops/primitives/reductions.hpp"
#include "tenon/scalar/exp_log.hpp"

namespace tenon::prim {

/// `Self` has `run_row(order, out, in, count)`, `expand(x)`, and `along(site, factor)` for its symmetric Jacobian.
template <class Self>
struct Rowwise : Base<1> {
    static constexpr bool normalises = true;

    static constexpr Inferred shape(const Dims& x) {
        if (x.rank == 0) return {rank_too_low, {0, 1}};
        if (x.back() == 0) return {nothing_to_reduce, {}};
        return x;
    }
    template <class T>
    constexpr void run(const Policy& policy, Span<T> out, Span<const T> x) const {
        for (std::size_t first = 0, size = x.dims.size(); first < size; first += x.dims.back()) {
            self().run_row(policy.along, out.data + first, x.data + first, x.dims.back());
        }
    }
    Value push(const auto& at, std::size_t /*i*/, const Value& tangent) const { return self().along(at, tangent); }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const { return self().along(at, cotangent); }
    constexpr Self batched(std::size_t /*size*/) const { return self(); }
    static constexpr Order order(const Policy& policy, const Dims& /*x*/) { return policy.along; }

protected:
    constexpr const Self& self() const { return static_cast<const Self&>(*this); }

    template <class P, class T>
    static constexpr T fold(const Order& order, std::size_t count, auto term) {
        const auto merge = [](const T& a, const T& b) { return P::Merge::value(a, b); };
        return order.fold(
            count, P::start(term(0)), [&](const T& partial, std::size_t i) { return merge(partial, term(i)); }, merge);
    }
};

/// The sum, the maximum or the mean of each row, and a value for each row repeated along the rows of `like`.
inline Value row_sum(const Value& x) { return dyn::sum(x, x.rank() - 1, x.rank()); }
inline Value row_max(const Value& x) { return dyn::amax(x, x.rank() - 1, x.rank()); }
inline Value row_mean(const Value& x) { return row_sum(x) / x.dims().back(); }
inline Value along_rows(const Value& each, const Value& like) {
    return dyn::spread(each, each.rank(), like.rank(), like.dims());
}

/// exp(x - max x), divided by its sum.
struct Softmax : Rowwise<Softmax> {
    static constexpr std::string_view name = "softmax";
    template <class T>
    static constexpr bool computes = num::Transcendental<T>;

    template <class T>
    static constexpr void run_row(const Order& order, T* out, const T* x, std::size_t count) {
        const T largest = fold<Amax, T>(order, count, [&](std::size_t i) { return x[i]; });
        for (std::size_t i = 0; i < count; ++i) out[i] = num::exp<T>(x[i] - largest);
        const T total = fold<Sum, T>(order, count, [&](std::size_t i) { return out[i]; });
        for (std::size_t i = 0; i < count; ++i) out[i] = num::div(out[i], total);
    }
    static Value expand(const auto& x) {
        const auto powers = exp(x - along_rows(row_max(x), x));
        return powers / along_rows(row_sum(powers), x);
    }
    static Value along(const Site& at, const auto& factor) {
        return at.out * (factor - along_rows(row_sum(at.out * factor), factor));
    }
};

/// (x - mean) / sqrt(variance + epsilon), in two passes: layer norm without its scale and shift.
struct Standardize : Rowwise<Standardize> {
    static constexpr std::string_view name = "standardize";
    template <class T>
    static constexpr bool computes = num::HasSqrt<T>;
    std::uint64_t epsilon_bits = 0;
    /// Whether bounds also cover a runtime that takes the variance as mean(x^2) - mean(x)^2. Tenon never does.
    enum Covers : std::uint64_t { two_passes, one_pass_too } covers = two_passes;

    /// `epsilon` is rounded to the element type.
    static constexpr Standardize with(double epsilon, Covers formulas = two_passes) {
        return {{}, std::bit_cast<std::uint64_t>(epsilon), formulas};
    }
    constexpr double epsilon() const { return std::bit_cast<double>(epsilon_bits); }
    std::string attributes() const {
        return "epsilon " + dyn::shortest(epsilon()) + (covers == one_pass_too ? " any variance" : "");
    }

    template <class T>
    constexpr void run_row(const Order& order, T* out, const T* x, std::size_t count) const {
        const auto length = static_cast<T>(static_cast<double>(count));
        const T mean = num::div(fold<Sum, T>(order, count, [&](std::size_t i) { return x[i]; }), length);
        for (std::size_t i = 0; i < count; ++i) out[i] = x[i] - mean;
        const T variance =
            num::div(fold<Sum, T>(order, count, [&](std::size_t i) { return num::mul(out[i], out[i]); }), length);
        const T deviation = num::sqrt<T>(variance + static_cast<T>(epsilon()));
        for (std::size_t i = 0; i < count; ++i) out[i] = num::div(out[i], deviation);
    }
    Value expand(const auto& x) const { return centred(x) / deviation(x); }
    Value along(const auto& at, const auto& factor) const {
        return (centred(factor) - at.out * along_rows(row_mean(at.out * factor), factor)) / deviation(at.in[0]);
    }

private:
    static auto centred(const auto& x) { return x - along_rows(row_mean(x), x); }
    template <class V>
    Value deviation(const V& x) const {
        return along_rows(sqrt(V{row_mean(square(centred(x)))} + epsilon()), x);
    }
};

/// A primitive that a tuned Plan replaces by other primitives.
template <class P>
concept Expanding = std::derived_from<P, Rowwise<P>>;

}  // namespace tenon::prim
