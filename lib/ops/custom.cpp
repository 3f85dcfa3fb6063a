// Calling the rules of a user's primitive.
#include "tenon/ops/primitives/custom.hpp"

#include <fmt/core.h>

namespace tenon::prim {

std::string Definition::describe(const Op& op) const {
    std::string text = "custom";
    if (const std::string own = attributes(op); !own.empty()) text += " " + own;
    if (attribute_bytes > 0) text += " #";  // certificates hash this text, so it shows every byte
    for (const char byte : op.bytes().substr(0, attribute_bytes))
        text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return text;
}

Value Definition::derive(Derivative rule, const Op& op, const Site& at, std::size_t i, const Value& factor) const {
    const std::string label = fmt::format("node {} ('{}')", at.out.id(), name);
    if (rule == nullptr)
        fail(label + " has no derivative rule; give it " + (pointwise ? "`chain`" : "`push` and `pull`"));
    Value result = rule(op, at, i, factor);
    if (result) require_type(result.type(), (rule == push ? at.out : at.in[i]).type(), "the derivative of " + label);
    return result;
}

bound::Bound Definition::bound_of(const Op& op, std::span<const bound::Bound> operands) const {
    if (enclose == nullptr) fail("it has no interval rule; give it `enclose`");
    return enclose(op, operands);
}

Value Definition::batch(const Op& op, const Batch& operands) const {
    std::vector<Value> in;
    for (std::size_t i = 0; i < operands.in.size(); ++i) in.push_back(operands.stretched(i));
    if (pointwise) return dyn::apply(op, in);

    std::vector<Value> results;
    for (std::size_t sample = 0; sample < operands.size; ++sample) {
        std::vector<Value> own;
        for (const Value& x : in) own.push_back(dyn::reshape(dyn::slice(x, 0, sample, 1), x.dims().sub(1)));
        const Value result = dyn::apply(op, own);
        results.push_back(dyn::reshape(result, Dims{1} + result.dims()));
    }
    return dyn::concat(results, 0);
}

}  // namespace tenon::prim
