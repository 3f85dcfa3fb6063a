// Built by both compilers with a consumer's most aggressive flags: inlined header code must still give a Plan's bits.
#include <tenon/tenon.hpp>

using namespace tenon;

int main() {
    using X = Tensor<float, 20, 30>;
    const auto w = init::xavier_uniform<Tensor<float, 30, 30>>(1);
    const auto function = [&](const auto& x) {
        return matmul(x * x + x / 4, w) * 0.3F + log(exp(x) * 3 + 1) - square(x);
    };
    const auto x = init::uniform<X>(2, -3, 3);
    const auto graph = trace<X>(function);
    const auto model = nn::build<float, 30>(nn::Sequential{nn::Linear<30, 4>{}, nn::ReLU{}}, 3);
    const bool same = function(x) == compile(graph)(x) &&
                      function(x) == ir::Interpreter<float>{Policy::checked_cpu()}.eval(graph, x) &&
                      model(x[0]) == relu(matmul_transposed(x[0], get<0>(model.state())));
    return same ? 0 : 1;
}
