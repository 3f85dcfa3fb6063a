// Emits the two headers that docs/deployment.md calls.
#include <tenon/tenon.hpp>

using namespace tenon;

int main() {
    firmware::emit(lower(nn::build<float, 1, 18>(nn::Linear<18, 4>{}, 1)), "policy.hpp", {.name = "policy"});
    firmware::emit(lower_step(nn::build<float, 8, 1>(nn::GRU<1, 1>{}, 1)), "filter.hpp", {.name = "filter"});
}
