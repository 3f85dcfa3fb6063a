// Derivatives up to order 4, and their pullbacks, against nested dual numbers in binary128.
#include "autograd/dual.hpp"
#include "support/checks.hpp"
#include "tenon/scalars.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using oracle::Quad;

namespace {

/// Every smooth function that the network lacks, on three numbers.
struct Mixer {
    static auto forward(const auto& h) {
        return sin(h) / (2 + cos(h)) + softplus(h) * inv(sqrt(1 + square(h))) + log(1 + sigmoid(h)) * exp(-h);
    }
};

constexpr auto net = nn::Sequential{nn::Linear<2, 3>{},       nn::Tanh{},    Mixer{},
                                    nn::LayerNorm<3, 0.25>{}, nn::Softmax{}, nn::Linear<3, 2>{}};
constexpr std::size_t state_size = 9 + 6 + 8;

/// The same network, from its state and then its input as one list of numbers.
template <class D>
std::array<D, 2> network(const std::vector<D>& numbers) {
    const D* x = &numbers[state_size];
    std::array<D, 3> h;
    for (std::size_t i = 0; i < 3; ++i) {
        const D t = oracle::hyperbolic_tangent<D>(numbers[2 * i] * x[0] + numbers[2 * i + 1] * x[1] + numbers[6 + i]);
        h[i] = sin(t) / (2 + cos(t)) + log(1 + exp(t)) / oracle::root<D>(1 + t * t) +
               log(1 + oracle::logistic(t)) / exp(t);
    }
    const D centre = (h[0] + h[1] + h[2]) / 3;
    for (D& each : h) each = each - centre;
    const D deviation = oracle::root<D>((h[0] * h[0] + h[1] * h[1] + h[2] * h[2]) / 3 + 0.25);
    for (std::size_t i = 0; i < 3; ++i) h[i] = exp(h[i] / deviation * numbers[9 + i] + numbers[12 + i]);
    std::array<D, 2> y;
    for (std::size_t i = 0; i < 2; ++i) {
        const D* row = &numbers[15 + 3 * i];
        y[i] = (row[0] * h[0] + row[1] * h[1] + row[2] * h[2]) / (h[0] + h[1] + h[2]) + numbers[21 + i];
    }
    return y;
}

using Pair = std::array<double, 2>;
constexpr Pair cotangent{0.75, -1.25};

double number(std::size_t i) { return 2 * rng::unit(7, i) - 1; }

/// The network's derivative along the directions and then, if `Depth` has room, in number `last`.
template <std::size_t Depth>
std::array<Quad, 2> differentiate(const std::vector<Pair>& directions, std::size_t last = 0) {
    std::vector<typename oracle::Nested<Depth>::type> numbers;
    for (std::size_t i = 0; i < state_size + 2; ++i) {
        std::array<double, 5> slopes{};
        for (std::size_t level = 0; level < directions.size() && i >= state_size; ++level)
            slopes[level] = directions[level][i - state_size];
        slopes[directions.size()] = i == last ? 1 : 0;
        numbers.push_back(oracle::seeded<Depth>(number(i), slopes));
    }
    const auto y = network(numbers);
    return {oracle::mixed(y[0]), oracle::mixed(y[1])};
}

/// The derivative's two elements, and then the pullback to each number.
template <std::size_t Order>
std::vector<Quad> expected(const std::vector<Pair>& directions) {
    const auto y = differentiate<Order>(directions);
    std::vector<Quad> results{y.begin(), y.end()};
    for (std::size_t i = 0; i < state_size + 2; ++i) {
        const auto partial = differentiate<Order + 1>(directions, i);
        results.push_back(partial[0] * cotangent[0] + partial[1] * cotangent[1]);
    }
    return results;
}

/// The same from Tenon, in `T`.
template <class T>
std::vector<Quad> actual(const std::vector<Pair>& directions) {
    using X = Tensor<T, 2>;
    using M = decltype(nn::build<T, 2>(net, 0));
    std::size_t used = 0;
    std::vector<Array> state;
    for (const Dims& dims : M::State::shapes()) {
        state.push_back(Array::build<T>(
            dims, [&](T* out) { std::generate_n(out, dims.size(), [&] { return T(number(used++)); }); }));
    }
    const M model{net, typename M::State{state}};
    const X x{number(state_size), number(state_size + 1)};
    std::vector<X> along;
    for (const Pair& direction : directions) along.push_back(X::from(direction));

    const auto pullback = autograd::derivative_vjp(model, x, along, X::from(cotangent));
    std::vector<Array> arrays = pullback.state.arrays();
    arrays.insert(arrays.begin(), autograd::derivative(model, x, along).array());
    arrays.push_back(pullback.input.array());
    std::vector<Quad> results;
    for (const Array& array : arrays) {
        for (const T& element : std::span{array.data<T>(), array.size()}) {
            const auto high = static_cast<double>(element);
            results.push_back(Quad{high} + static_cast<double>(element - T(high)));
        }
    }
    return results;
}

/// The largest error, relative to the largest element.
double error(const std::vector<Quad>& found, const std::vector<Quad>& wanted) {
    REQUIRE(found.size() == wanted.size());
    Quad worst = 0;
    Quad scale = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        REQUIRE(isfinite(found[i]));
        worst = std::max<Quad>(worst, abs(found[i] - wanted[i]));
        scale = std::max<Quad>(scale, abs(wanted[i]));
    }
    return static_cast<double>(worst / scale);
}

template <std::size_t Order>
void check(const std::vector<Pair>& directions) {
    CAPTURE(Order);
    const std::vector<Quad> wanted = expected<Order>(directions);
    CHECK(error(actual<double>(directions), wanted) < 1e-13);
    CHECK(error(actual<Binary128>(directions), wanted) < 1e-30);
}

}  // namespace

TEST_CASE("derivatives and pullbacks agree with nested dual numbers") {
    constexpr Pair a{1, 0};
    constexpr Pair b{-0.5, 0.75};
    constexpr Pair c{0.25, 1.5};
    check<0>({});
    check<1>({b});
    check<2>({b, b});
    check<2>({a, c});
    check<3>({c, a, b});
    check<4>({b, b, b, b});
    check<4>({b, c, b, a});
}
