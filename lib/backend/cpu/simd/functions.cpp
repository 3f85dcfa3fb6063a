// The instructions of elementwise chains for one instruction set. Like target.cpp, it is compiled once for each.
#include "tenon/ops/functions.hpp"

#include "backend/cpu/simd/chain.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {
namespace {

template <class T, class... Ps>
const Opcodes* opcodes(prim::List<Ps...> /*functions*/) {
    static const Opcodes all[]{opcodes_of<T, Ps>()...};
    return all;
}

}  // namespace

template <class T>
const ChainKernels& chain_kernels() {
    static const ChainKernels kernels{
        opcodes<T>(prim::Functions{}), {opcode_of<T, Load<false>>(), opcode_of<T, Load<true>>()},
        opcode_of<T, Store<false>>(),  opcode_of<T, Store<true>>(),
        opcode_of<T, Stop>(),          run_chain<T>};
    return kernels;
}

template const ChainKernels& chain_kernels<float>();
template const ChainKernels& chain_kernels<double>();

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
