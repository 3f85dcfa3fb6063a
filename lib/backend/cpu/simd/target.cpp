// The kernel table of one instruction set. The build compiles this file once for each, with that set's flags, and
// names the table by TENON_TARGET. No function here may share a symbol with other files; a test checks that.
#include "backend/cpu/simd/map.hpp"
#include "backend/cpu/simd/product.hpp"
#include "backend/cpu/simd/reduce.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/ops/primitives/reductions.hpp"

namespace tenon::backend::cpu {
namespace {

using namespace HWY_NAMESPACE;

template <class T, class... Ps>
constexpr MapKernel map_kernels[] = {map<Ps, T>...};

template <class T, class... Ps>
constexpr Kernels kernels(prim::List<Ps...> /*functions*/) {
    return {sizeof(T),
            Lanes<T>::count,
            product_vectors * Lanes<T>::count,
            map_kernels<T, Ps...>,
            copy<T>,
            accumulate<T>,
            {down_columns<prim::Sum, T>, along_rows<prim::Sum, T>},
            {down_columns<prim::Amax, T>, along_rows<prim::Amax, T>},
            product<T>};
}

}  // namespace

extern const Target TENON_TARGET;
constinit const Target TENON_TARGET{TENON_TARGET_NAME, kernels<float>(prim::Functions{}),
                                    kernels<double>(prim::Functions{})};

}  // namespace tenon::backend::cpu
