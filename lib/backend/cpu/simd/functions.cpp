// The instructions of elementwise chains for one instruction set. Like target.cpp, it is compiled once for each.
#include "backend/cpu/compounds.hpp"
#include "backend/cpu/simd/chain.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {
namespace {

template <class T, class... Ps, class... Cs>
const Opcodes* opcodes(prim::List<Ps...> /*functions*/, std::tuple<Cs...> /*compounds*/) {
    static const Opcodes all[]{opcodes_of<T, Ps>()..., opcodes_of<T, Cs>()...};
    return all;
}

}  // namespace

template <class T>
const ChainKernels& chain_kernels() {
    static const ChainKernels kernels{opcodes<T>(prim::Functions{}, Compounds{}),
                                      {opcode_of<T, Load<false>>(), opcode_of<T, Load<true>>()},
                                      opcode_of<T, Store<false>>(),
                                      opcode_of<T, Store<true>>(),
                                      opcode_of<T, Finish>(),
                                      run_chain<T>};
    return kernels;
}

template const ChainKernels& chain_kernels<float>();
template const ChainKernels& chain_kernels<double>();

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
