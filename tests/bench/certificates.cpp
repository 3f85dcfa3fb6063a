// Making, checking and replaying certificates of two sizes.
#include <tenon/tenon.hpp>

#include "timing.hpp"

using namespace tenon;

namespace {

template <std::size_t Hidden>
void time_certificate(const std::string& size) {
    const auto graph = lower(
        nn::build<float, 784>(nn::Sequential{nn::Linear<784, Hidden>{}, nn::ReLU{}, nn::Linear<Hidden, 10>{}}, 1));
    const auto x = init::uniform<Tensor<float, 784>>(2);
    const auto region = verify::ball(x, {0.01});
    constexpr auto profile = backend::Profile::checked_cpu();

    const cert::Certificate certificate = cert::generate(graph, region, profile);
    const cert::Checked checked = cert::check(certificate, graph, region, profile);
    bench::time("generate/" + size, [&] { return cert::generate(graph, region, profile); });
    bench::time("check/" + size, [&] { return cert::check(certificate, graph, region, profile); });
    bench::time("software-replay/" + size, [&] { return cert::replay(checked, x); });
}

}  // namespace

int main() {
    time_certificate<256>("1x");
    time_certificate<2560>("10x");
}
