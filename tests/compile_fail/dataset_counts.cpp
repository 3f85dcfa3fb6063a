// Four inputs with three targets.
// expect: because<sample_counts_differ, 4, 3>
#include <tenon/tenon.hpp>

using namespace tenon;

template <class Targets>
concept Pairs = requires(Tensor<float, 4, 2> xs, Targets ys) { data::from_tensors(xs, ys); };
static_assert(Pairs<Tensor<float, 4, 1>> && !Pairs<Tensor<float, 3, 1>>);

void pair(const Tensor<float, 4, 2>& xs) {
#ifdef WRONG
    data::from_tensors(xs, Tensor<float, 3, 1>{});
#else
    data::from_tensors(xs, Tensor<float, 4, 1>{});
#endif
}
