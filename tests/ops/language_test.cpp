// The typed operations against index formulas, both computed and recorded.
#include "support/checks.hpp"
#include "tenon/ir/interpreter.hpp"
#include "tenon/tensor.hpp"

using namespace tenon;
using std::size_t;

namespace {

template <size_t... Lengths>
using T = Tensor<double, Lengths...>;

/// Small integers, so that every sum is exact in any order.
template <size_t... Lengths>
T<Lengths...> integers(std::uint64_t seed) {
    return T<Lengths...>::generate([&](size_t i) { return static_cast<int>(rng::bits(seed, i) % 19) - 9; });
}

/// The tensor whose element at (i, j, ...) is `formula(i, j, ...)`.
template <size_t... Lengths>
T<Lengths...> tabulate(const auto& formula) {
    constexpr Dims dims{Lengths...};
    return [&]<size_t... Axes>(std::index_sequence<Axes...>) {
        return T<Lengths...>::generate([&](size_t i) { return formula(i / dims.size(Axes + 1) % dims[Axes]...); });
    }(std::make_index_sequence<dims.rank>{});
}

double total(size_t count, const auto& term) {
    double result = 0;
    for (size_t i = 0; i < count; ++i) result += term(i);
    return result;
}

/// `function(args...)`, after checking that its graph gives the same.
template <class... Args>
auto both(const auto& function, const Args&... args) {
    const auto eager = function(args...);
    CHECK(ir::Interpreter<double>{Policy::checked_cpu()}.eval(trace<Args...>(function), args...) == eager);
    return eager;
}

const auto x = integers<2, 3, 4>(1);
const auto m = integers<3, 4>(2);
const auto u = integers<4>(3);

}  // namespace

TEST_CASE("reductions over chosen axes") {
    CHECK(both([](auto a) { return sum<1>(a); }, x) ==
          tabulate<2, 4>([](size_t i, size_t k) { return total(3, [&](size_t j) { return x(i, j, k); }); }));
    const auto outer = tabulate<3>([](size_t j) { return total(8, [&](size_t n) { return x(n / 4, j, n % 4); }); });
    CHECK(both([](auto a) { return sum<2, 0>(a); }, x) == outer);
    CHECK(both([](auto a) { return mean<0, 2>(a); }, x) == outer / 8);
    CHECK(both([](auto a) { return amax<0>(a); }, x) == max(x[0], x[1]));
    CHECK(both([](auto a) { return amin<0>(a); }, x) == min(x[0], x[1]));
    CHECK(both([](auto a) { return amin(a); }, x).item() == *std::min_element(x.begin(), x.end()));
    CHECK(amin(Tensor<unsigned, 3>{5, 0, 2}).item() == 0);
    CHECK(amin(Tensor<int, 2>{0, std::numeric_limits<int>::min()}).item() == std::numeric_limits<int>::min());
    CHECK(std::isnan(amin(T<2>{1, std::nan("")}).item()));
}

TEST_CASE("softmax along any axis") {
    const auto expected = tabulate<2, 3, 4>([](size_t i, size_t j, size_t k) {
        return std::exp(x(i, j, k)) / total(3, [&](size_t n) { return std::exp(x(i, n, k)); });
    });
    CHECK(amax(abs(both([](auto a) { return softmax<1>(a + 1000); }, x) - expected)).item() < 1e-15);
    CHECK(amax(abs(both([](auto a) { return log_softmax<1>(a + 1000); }, x) - log(expected))).item() < 1e-14);
    CHECK(softmax(x) == softmax<2>(x));
    CHECK(log_softmax(T<2>{0, -2000}) == T<2>{0, -2000});
}

TEST_CASE("foldl goes in row-major order") {
    const auto digits = [](const auto& a) {
        return foldl(a, 0, [](auto sofar, auto digit) { return 10 * sofar + digit; });
    };
    const T<2, 2> square{{1, 2}, {3, 4.5}};
    CHECK(digits(square) == 1234.5);
    CHECK(ir::Interpreter<double>{}.eval(trace<T<2, 2>>(digits), square).item() == 1234.5);
}

TEST_CASE("indexing a variable") {
    CHECK(both([](auto a) { return a[1][2] * a(0, 1, 3); }, x) == x[1][2] * x(0, 1, 3));
    CHECK_THROWS_WITH(trace<T<4>>([](auto a) { return a[4]; }), "index 4 is out of range for an axis of length 4");
    CHECK_THROWS_WITH((trace<T<3, 4>>([](auto a) { return a(3, 0); })),
                      "index 3 is out of range for an axis of length 3");
}

TEST_CASE("arranging and joining") {
    CHECK(both(permute<2, 0, 1>, x) == tabulate<4, 2, 3>([](size_t k, size_t i, size_t j) { return x(i, j, k); }));
    CHECK(both([](auto a) { return transpose(a); }, x) == permute<0, 2, 1>(x));
    CHECK(both([](auto a) { return transpose<0, 2>(a); }, x) == permute<2, 1, 0>(x));
    CHECK(both(slice<1, 1, 2, 2>, m) == tabulate<3, 2>([](size_t i, size_t j) { return m(i, 1 + 2 * j); }));
    CHECK(both(flatten_after<Shape<2>>, x) == reshape<2, 12>(x));
    CHECK(both(pad<1, 2, 1>, m) == tabulate<3, 7>([](size_t i, size_t j) { return m.at({i, j - 2}).value_or(0); }));
    CHECK(both([](auto a) { return concat<1>(a, take<1, 1>(a), m); }, m) ==
          tabulate<3, 9>([](size_t i, size_t j) { return m(i, j < 5 ? j % 4 : j - 5); }));
    CHECK(both([](auto a) { return stack_leading<3>([&](size_t i) { return a[2 - i]; }); }, m) ==
          tabulate<3, 4>([](size_t i, size_t j) { return m(2 - i, j); }));
    CHECK(both(repeat_leading<3>, u) == tabulate<3, 4>([](size_t, size_t j) { return u[j]; }));
    CHECK(both([](auto a) { return clamp(a, -2, u); }, -u) ==
          tabulate<4>([](size_t i) { return std::min(std::max(-u[i], -2.0), u[i]); }));
}

TEST_CASE("products") {
    CHECK(both(dot, u, m[0]) == sum(u * m[0]));
    CHECK(both(matvec, m, u) == tabulate<3>([](size_t i) { return dot(m[i], u).item(); }));
    CHECK(both(vecmat, u, transpose(m)) == matvec(m, u));
    const auto y = integers<2, 4, 5>(4);
    CHECK(both(matmul, x, y)[1] == matmul(x[1], y[1]));
}

TEST_CASE("einsum") {
    const auto y = integers<4, 2, 5>(4);
    CHECK(both(einsum<"bij,jbk->kib">, x, y) == tabulate<5, 3, 2>([&](size_t k, size_t i, size_t b) {
              return total(4, [&](size_t j) { return x(b, i, j) * y(j, b, k); });
          }));
    CHECK(both(einsum<"batch row col, row col, col -> batch">, x, m, u) == tabulate<2>([](size_t b) {
              return total(12, [&](size_t n) { return x(b, n / 4, n % 4) * m(n / 4, n % 4) * u[n % 4]; });
          }));
    CHECK(both(einsum<"ij,kl->il">, m, m) == einsum<"i,l->il">(sum<1>(m), sum<0>(m)));
    CHECK(both(einsum<"ij,ij->ji">, m, m) == transpose(m * m));
    CHECK(both(einsum<"...j,kj->...k">, x, m) == matmul_transposed(x, m));
    CHECK(both(einsum<"kj,ji">, m, transpose(x[0])) == transpose(matmul_transposed(m, x[0])));
    CHECK(both(einsum<", i -> i">, T<>{3}, u) == 3 * u);

    const auto cube = integers<3, 2, 3>(5);
    CHECK(both(einsum<"iji->ij">, cube) == tabulate<3, 2>([&](size_t i, size_t j) { return cube(i, j, i); }));
    CHECK(both(einsum<"ii->">, take<1, 3>(m)).item() == m(0, 0) + m(1, 1) + m(2, 2));
}

TEST_CASE("an axis of length 1 broadcasts within a pattern") {
    const auto column = integers<3, 1>(6);
    CHECK(both(einsum<"ij,ij->ij">, column, m) == broadcast_to<3, 4>(column) * m);
    CHECK(both(einsum<"ij,j->i">, column, u) == matvec(broadcast_to<3, 4>(column), u));
    CHECK(both(einsum<"ij->ji">, column) == transpose(column));
}

TEST_CASE("a contraction is one matrix product") {
    const auto graph = trace<T<2, 3, 4>, T<2, 5, 4>>(einsum<"head query d, head key d -> head query key">);
    REQUIRE(graph.program().nodes.size() == 3);
    CHECK(graph.program().nodes[2].op.is<prim::Matmul>());
}

TEST_CASE("rearrange and reduce") {
    CHECK(both(rearrange<"b h (w p=2) -> (p h) 1 (b w)">, x) ==
          tabulate<6, 1, 4>([](size_t i, size_t, size_t j) { return x(j / 2, i % 3, j % 2 * 2 + i / 3); }));
    CHECK(both(rearrange<"b ... -> (...) b">, x) == transpose(reshape<2, 12>(x)));
    CHECK(both(rearrange<"row () -> row">, integers<3, 1>(6)) == integers<3>(6));
    CHECK(both(reduce<"b h w -> w b">, x) == transpose(sum<1>(x)));
    CHECK(both(reduce<"h (w 2) -> h w", Reducer::max>, m) == max(slice<1, 0, 2, 2>(m), slice<1, 1, 2, 2>(m)));
    CHECK(both(reduce<"bhw->h", Reducer::mean>, x) == mean<0, 2>(x));
    CHECK(both(reduce<"h w -> h ()", Reducer::min>, m) == reshape<3, 1>(amin<1>(m)));
}
