// The sweeps of one instruction set. The build compiles this file once for each.
#include "verify/linear/lagrangian.hpp"
#include "verify/linear/rows.hpp"
#include "verify/linear/spread.hpp"

namespace tenon::verify::linear {
namespace {

using namespace HWY_NAMESPACE;

std::size_t workspace_bytes(const Sweep& sweep) {
    return Workspace{sweep, sweep.iterations == 0 ? 0 : Lagrangian<1>::states}.bytes;
}

void run(const Sweep& sweep) {
    const std::size_t vectors = (2 * sweep.rows + V::count - 1) / V::count;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        ((vectors == I + 1 ? Rows<I + 1>{sweep}.run() : void()), ...);
    }(std::make_index_sequence<most_vectors>{});
}

void argue(const Sweep& sweep, const Duals& duals) {
    duals.lanes.size() <= V::count ? Lagrangian<1>{sweep, duals}.run() : Lagrangian<most_vectors>{sweep, duals}.run();
}

void spread(const Sweep& sweep, const Tangents& tangents) { Spread{sweep}.run(tangents); }

}  // namespace

extern const SweepKernel TENON_TARGET;
constinit const SweepKernel TENON_TARGET{V::count, most_vectors* V::count / 2, workspace_bytes, run, argue, spread};

}  // namespace tenon::verify::linear
