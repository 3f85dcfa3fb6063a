// Built as firmware is: one header, no library, no exceptions and no RTTI. The names of C and POSIX stay usable.
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#include <tenon/tensor.hpp>

using namespace tenon;

constexpr Tensor<float, 2, 3> weights{{1, 2, 3}, {4, 5, 6}};
static_assert(einsum<"out in, in -> out">(weights, Tensor<float, 3>::ones()) == sum<1>(weights));
static_assert(concat(weights, identity<float, 3>()).at({4, 2}) == 1.0F);

int main() {
    const float sensor[3] = {1, 0, -1};
    float actuator[2] = {};
    view_as<2>(actuator).assign(clamp(matvec(weights, view_as<3>(sensor)) * Tensor<float, 2>{1, -1}, -1, 3));

    const auto large = init::uniform<Tensor<double, 40, 40>>(1);
    const bool right = actuator[0] == -1 && actuator[1] == 2 && matmul(large, identity<double, 40>()) == large;
    if (argmax(select(less(weights, 6), weights, 0)).item() != 4) return 1;
    timeval no_wait{};
    const bool posix = exp(0.0) == 1 && tanh(0.0F) == 0 && erf(0.0) == 0 && abs(-1) == 1 &&
                       index("ab", 'b') != nullptr && select(0, nullptr, nullptr, nullptr, &no_wait) == 0;
    return right && posix ? 0 : 1;
}
