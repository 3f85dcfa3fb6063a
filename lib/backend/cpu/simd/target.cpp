// The kernel table of one instruction set. The build compiles this file once for each, with that set's flags, and
// names the table by TENON_TARGET. No function here may share a symbol with other files; a test checks that.
#include "backend/cpu/simd/narrow.hpp"
#include "backend/cpu/simd/reduce.hpp"
#include "tenon/ops/primitives/reductions.hpp"

namespace tenon::backend::cpu {
namespace HWY_NAMESPACE {

/// In functions.cpp.
template <class T>
const ChainKernels& chain_kernels();

}  // namespace HWY_NAMESPACE
namespace {

using namespace HWY_NAMESPACE;

template <class P, class From>
constexpr Reducer reducer{down_columns<P, From, Policy::checked_cpu().across>, down_columns<P, From, along>,
                          down_columns<P, From, Order{}>, along_rows<P, From>};

template <class T>
constexpr Kernels kernels{sizeof(T),
                          Lanes<T>::count,
                          product_vectors* Lanes<T>::count,
                          chain_kernels<T>,
                          copy<T>,
                          accumulate<T>,
                          reducer<prim::Sum, Source<T, Summand::element>>,
                          reducer<prim::Amax, Source<T, Summand::element>>,
                          reducer<prim::Sum, Source<T, Summand::product>>,
                          along_rows<prim::Sum, Source<T, Summand::squared_deviation>>,
                          product<T>,
                          sparse_product<T>,
                          transposed_product<T>,
                          lanewise_product<T>};

}  // namespace

extern const Target TENON_TARGET;
constinit const Target TENON_TARGET{TENON_TARGET_NAME, kernels<float>, kernels<double>};

}  // namespace tenon::backend::cpu
