// The primitives that fold a run of neighbouring axes away.
#pragma once

#include "tenon/ops/functions/extrema.hpp"

namespace tenon {

inline constexpr Cause nothing_to_reduce{"there are no elements to reduce"};

namespace prim {

/// A reduction of axes [first, last). `Self::Merge` joins two partial results, which begin as `Self::start(term 0)`.
template <class Self>
struct Reduction : Base<1> {
    std::size_t first = 0;
    std::size_t last = 0;

    std::string attributes() const { return "axes " + to_string(Dims::iota(last).sub(first)); }
    constexpr Inferred shape(const Dims& x) const {
        if (last > x.rank) return {axis_out_of_range, {last - 1, x.rank}};
        if (first > last) return {axis_out_of_range, {first, last}};
        if (terms(x) == 0 && !Self::linear) return {nothing_to_reduce, {}};
        return x.sub(0, first) + x.sub(last);
    }
    template <class T>
    constexpr void run(const Policy& policy, Span<T> out, Span<const T> x) const {
        const std::size_t count = terms(x.dims);
        const std::size_t stride = x.dims.size(last);
        const auto merge = [](const T& a, const T& b) { return Self::Merge::value(a, b); };
        for (std::size_t i = 0, size = out.dims.size(); i < size; ++i) {
            const T* term = x.data + i / stride * count * stride + i % stride;
            const auto step = [&](const T& partial, std::size_t k) { return merge(partial, term[k * stride]); };
            out[i] = count == 0 ? T(0) : policy.order(stride).fold(count, Self::start(*term), step, merge);
        }
    }
    constexpr Self batched(std::size_t /*size*/) const { return {{{}, first + 1, last + 1}}; }

    /// The number of terms in one element of the result, and their order.
    constexpr std::size_t terms(const Dims& x) const { return x.size(first, last); }
    constexpr Order order(const Policy& policy, const Dims& x) const { return policy.order(x.size(last)); }
};

struct Sum : Reduction<Sum> {
    static constexpr std::string_view name = "sum";
    static constexpr bool linear = true;
    using Merge = Add;

    template <class T>
    static constexpr T start(const T& /*term*/) {
        return T(0);
    }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const {
        return dyn::spread(cotangent, first, last, at.in[0].dims());
    }
};

/// The largest element, or NaN if there is one.
struct Amax : Reduction<Amax> {
    static constexpr std::string_view name = "amax";
    using Merge = Max;
    /// Whether ties share the derivative equally, or the first takes it all, as in max pooling.
    enum Ties : std::size_t { shared, first_wins } ties = shared;

    constexpr Amax batched(std::size_t /*size*/) const { return {{{}, first + 1, last + 1}, ties}; }

    template <class T>
    static constexpr T start(const T& term) {
        return term;
    }
    Value push(const auto& at, std::size_t /*i*/, const Value& tangent) const {
        const auto winners = winners_of(at);
        return shared_by(winners, dyn::sum(where(winners, tangent, 0), first, last));
    }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const {
        const auto winners = winners_of(at);
        return where(winners, dyn::spread(shared_by(winners, cotangent), first, last, winners.dims()), 0);
    }
    /// Monotone, exact, and 1-Lipschitz in the maximum norm.
    bound::Bound enclose(const auto& x) const {
        return {dyn::amax(x.lower, first, last), dyn::amax(x.upper, first, last), dyn::amax(x.error, first, last)};
    }

private:
    auto winners_of(const auto& at) const {
        const auto& x = at.in[0];
        auto winners = equal_mask(x, dyn::spread(at.out, first, last, x.dims()));
        if (ties == shared) return winners;
        const Dims places = x.dims().sub(first, last) + Dims::filled(x.rank() - last, 1);
        const decltype(winners) rank{dyn::broadcast_to(dyn::countdown(x.builder(), {x.dtype(), places}), x.dims())};
        const decltype(winners) best{dyn::amax(winners * rank, first, last)};
        return equal_mask(rank, dyn::spread(max(best, 1), first, last, x.dims()));  // beside a NaN, the last
    }

    /// `total`, divided among the winners. There is always one; `max` shows that to interval bounds.
    Value shared_by(const auto& winners, const Value& total) const {
        return ties == shared ? total / max(dyn::sum(winners, first, last), 1) : total;
    }
};

template <class P>
concept Reducing = std::derived_from<P, Reduction<P>>;

}  // namespace prim
}  // namespace tenon
