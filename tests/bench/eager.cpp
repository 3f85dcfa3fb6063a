// Eager operations, direct calls of a model, and derivatives. peers/wide.py has the same cases.
#include <tenon/tenon.hpp>

#include "timing.hpp"

using namespace tenon;
using namespace tenon::nn;

namespace {

template <class T, std::size_t... Lengths>
auto noise(std::uint64_t seed) {
    return init::uniform<Tensor<T, Lengths...>>(seed, -1, 1);
}

template <class T, std::size_t Rows, std::size_t Width>
void time_operations() {
    const std::string size = "/" + to_string(dtype_of<T>) + "/" + std::to_string(Rows) + "x" + std::to_string(Width);
    const auto x = noise<T, Rows, Width>(1);
    const auto y = noise<T, Rows, Width>(2);
    const auto w = noise<T, Width, Width>(3);
    const auto v = noise<T, Width>(4);
    const auto heads = noise<T, 7, Rows, 37>(5);
    bench::time("add" + size, [&] { return x + y; });
    bench::time("tanh" + size, [&] { return tanh(x); });
    bench::time("sum" + size, [&] { return sum(x); });
    bench::time("sum-columns" + size, [&] { return sum<0>(x); });
    bench::time("softmax" + size, [&] { return softmax(x); });
    bench::time("transpose" + size, [&] { return permute<1, 0>(x); });
    bench::time("matmul" + size, [&] { return matmul(x, w); });
    bench::time("matvec" + size, [&] { return matvec(w, v); });
    bench::time("einsum" + size, [&] { return einsum<"hqd,hkd->hqk">(heads, heads); });
}

template <std::size_t Width>
void time_model() {
    const std::string size = "/" + std::to_string(Width);
    const auto model = build<float, Width>(Sequential{Linear<Width, 100>{}, Tanh{}, Linear<100, Width>{}}, 1);
    const auto x = noise<float, Width>(2);
    bench::time("model" + size, [&] { return model(x); });
    bench::time("jacobian" + size, [&] { return autograd::jacobian(model, x); });
    bench::time("hessian" + size,
                [&] { return autograd::hessian([&](auto at) { return sum(square(model(at))); }, x); });
}

}  // namespace

int main() {
    time_operations<float, 7, 37>();
    time_operations<float, 512, 1000>();
    time_operations<double, 7, 37>();
    time_operations<double, 512, 1000>();
    time_model<37>();
    time_model<1000>();
}
