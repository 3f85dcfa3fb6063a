// ONNX's matrix products and normalisations.
#include "exchange/onnx/call.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/ops/primitives/rows.hpp"

namespace tenon::onnx {
namespace {

Value matmul(const Value& a, const Value& b) {
    if (a.rank() == 0 || b.rank() == 0) fail("its inputs need at least one axis");
    if (b.rank() == 2) return dyn::matmul(a, b);
    if (b.rank() == 1)
        return dyn::reshape(dyn::matmul(a, dyn::reshape(b, b.dims() + Dims{1})), a.dims().sub(0, a.rank() - 1));
    const Value left = a.rank() == 1 ? dyn::reshape(a, Dims{1} + a.dims()) : a;
    const Dims batch = broadcast_shape(left.dims().sub(0, left.rank() - 2), b.dims().sub(0, b.rank() - 2));
    const Value right = stretch(b, batch + b.dims().sub(b.rank() - 2));
    const Value product = dyn::matmul(stretch(left, batch + left.dims().sub(left.rank() - 2)), right);
    return a.rank() == 1 ? dyn::reshape(product, batch + Dims{b.dims().back()}) : product;
}

Value scaled(const Value& x, float factor) { return factor == 1 ? x : x * factor; }

Results gemm(Call& call) {
    if (call.real(0).rank() != 2 || call.real(1).rank() != 2) fail("it takes two matrices");
    const Value a = call.flag("transA") ? dyn::transpose(call.real(0)) : call.real(0);
    const Value product =
        scaled(call.flag("transB") ? dyn::matmul_transposed(a, call.real(1)) : dyn::matmul(a, call.real(1)),
               call.number("alpha", 1));
    const float beta = call.number("beta", 1);
    return call.has(2) && beta != 0 ? product + stretch(scaled(call.real(2), beta), product.dims()) : product;
}

/// One value for each channel of `x`, at every element.
Value per_channel(const Value& each, const Value& x) {
    if (x.rank() < 2) fail("its input needs a batch axis and a channel axis");
    return stretch(dyn::reshape(each, Dims{x.dims()[1]} + Dims::filled(x.rank() - 2, 1)), x.dims());
}

/// x s - mean s + bias, as ONNX Runtime has it. The three are one sum, so bounds charge their rounding to the operands'
/// magnitudes, which also covers (x - mean) s + bias.
Results batch_norm(Call& call) {
    call.number("momentum", 0);
    if (call.flag("training_mode") || call.wanted > 1 || !call.flag("spatial", true))
        fail("only inference with one statistic a channel is supported");
    const Value& x = call.real(0);
    const Value scale = call.real(1) * inv(sqrt(call.real(4) + call.number("epsilon", 1e-5F)));
    const Value bias = per_channel(call.real(2), x);
    const Value shift = per_channel(call.real(3) * scale, x);
    return x * per_channel(scale, x) - shift + bias;
}

/// Standardises all axes from `axis` on as one.
Value standardize(Call& call, std::size_t axis) {
    const Value& x = call.real(0);
    const auto primitive = prim::Standardize::with(call.number("epsilon", 1e-5F), prim::Standardize::one_pass_too);
    return dyn::reshape(dyn::apply(primitive, {dyn::reshape(x, x.dims().sub(0, axis) + Dims{x.dims().size(axis)})}),
                        x.dims());
}

Results layer_norm(Call& call) {
    if (call.integer("stash_type", 1) != 1 || call.wanted > 1)
        fail("only its first output, with the default stash type, is supported");
    Value y = standardize(call, axis_of(call.integer("axis", -1), call.real(0).rank()));
    if (call.has(1)) y = y * stretch(call.real(1), y.dims());
    return call.has(2) ? y + stretch(call.real(2), y.dims()) : y;
}

}  // namespace

void add_layers(Converters& table) {
    table["MatMul"] = [](Call& call) { return matmul(call.real(0), call.real(1)); };
    table["Gemm"] = gemm;
    table["BatchNormalization"] = batch_norm;
    table["LayerNormalization"] = layer_norm;
    table["InstanceNormalization"] = [](Call& call) {
        const Value y = standardize(call, 2);
        const Value bias = per_channel(call.real(2), y);
        return y * per_channel(call.real(1), y) + bias;
    };
}

}  // namespace tenon::onnx
