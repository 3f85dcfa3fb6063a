// Which patterns and axes are refused, and why. This file only has to compile.
#include <tenon/tensor.hpp>

using namespace tenon;

namespace {

template <std::size_t... Lengths>
using T = Tensor<double, Lengths...>;

template <class Rule, class... Args>
constexpr bool refuses(Operation<Rule> /*operation*/, const Cause& cause, std::string_view axis,
                       const Args&... /*args*/) {
    const Inferred& fault = detail::fit<Rule, Args...>;
    return !std::invocable<Operation<Rule>, Args...> && fault.cause == &cause && fault.axis == axis;
}

constexpr T<2, 3> m{{1, 2, 3}, {4, 5, 6}};
static_assert(einsum<"ij,kj->ik">(m, m) == T<2, 2>{{14, 32}, {32, 77}});
static_assert(reduce<"row col -> col", Reducer::max>(m) == m[1]);

static_assert(refuses(einsum<"ij,jk->ik">, lengths_conflict, "j", m, m));
static_assert(refuses(einsum<"row col -> rwo">, not_in_any_operand, "rwo", m));
static_assert(refuses(einsum<"ij->ii">, named_twice, "i", m));
static_assert(refuses(einsum<"ijk->i">, term_rank_differs, "", m));
static_assert(refuses(einsum<"ij,jk->ik">, operand_counts_differ, "", m));
static_assert(refuses(einsum<"i+j->i">, pattern_is_malformed, "", m));
static_assert(refuses(einsum<"ij->i,j">, pattern_is_malformed, "", m));
static_assert(refuses(einsum<"ij,ij->">, element_types_differ, "", m, Tensor<float, 2, 3>{}));
static_assert(refuses(einsum<"ij -> i j 1 1 1 1 1 1 1">, pattern_has_too_many_axes, "", m));
static_assert(refuses(rearrange<"a b -> a">, not_in_result, "b", m));
static_assert(refuses(rearrange<"a a -> a">, named_twice, "a", T<2, 2>{}));
static_assert(refuses(rearrange<"a (b c) -> a b c">, length_is_unknown, "c", m));
static_assert(refuses(rearrange<"a (b c=2) -> a b c">, length_does_not_divide, "b", m));
static_assert(refuses(rearrange<"a b=4 -> b a">, lengths_conflict, "b", m));
static_assert(refuses(rearrange<"a b -> (a b">, pattern_is_malformed, "", m));
static_assert(refuses(rearrange<"a b -> a b 2">, not_in_any_operand, "2", m));
static_assert(refuses(reduce<"a ->", Reducer::max>, nothing_to_reduce, "", T<0>{}));
static_assert(refuses(reduce<"a ->", Reducer::mean>, elements_are_not_real, "", Tensor<int, 2>{}));

static_assert(refuses(dot, ranks_differ, "", m, m));
static_assert(refuses(matvec, inner_dimensions_differ, "", m, T<2>{}));
static_assert(refuses(flatten_after<Shape<3>>, lengths_differ, "", m));
static_assert(refuses(permute<0, 0>, axis_repeats, "", m));
static_assert(refuses(pad<2, 1, 1>, axis_out_of_range, "", m));
static_assert(refuses(take<0, 3>, slice_past_end, "", m));

template <std::size_t... Axes>
concept Summable = requires { sum<Axes...>(m); };
static_assert(Summable<> && Summable<1, 0> && !Summable<2> && !Summable<1, 1>);

template <class X, std::size_t... Axes>
concept Joinable = requires(X x) { concat<Axes...>(m, x); };
static_assert(Joinable<T<1, 3>> && Joinable<T<2, 1>, 1> && !Joinable<T<2, 1>> && !Joinable<T<2, 3>, 2>);

template <class X>
concept Limit = requires(X x) { clamp(m, 0, x); };
static_assert(Limit<int> && Limit<T<2, 3>> && !Limit<T<3>>);

template <class Memory>
concept Viewable = requires { view_as<2>(std::declval<Memory>()); };
static_assert(Viewable<std::vector<int>&> && Viewable<std::span<int>> && !Viewable<std::vector<int>>);

}  // namespace
