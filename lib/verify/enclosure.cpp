// The walk that applies each primitive's interval rule.
#include "verify/enclosure.hpp"

#include "ir/rewrite.hpp"
#include "ops/discrete.hpp"
#include "tenon/ops/primitives.hpp"
#include "verify/rows.hpp"
#include "verify/sums.hpp"

namespace tenon::verify {

using bound::Bound;

namespace {

bool is_addition(const Node& node) { return node.op.is<prim::Add, prim::Sub>(); }

/// A runtime can fuse a product with an addition through these.
bool is_relabelling(const Node& node) { return node.op.is<prim::Alias, prim::Detach, prim::Reshape, prim::Permute>(); }

/// The number of products and quotients in a row that end at the node. A runtime may apply their factors after a
/// matrix product instead.
std::size_t scalings(const Program& program, NodeId id) {
    const Node& node = program.nodes[id];
    if (is_relabelling(node)) return scalings(program, node.parents[0]);
    if (!node.op.is<prim::Mul, prim::Div>()) return 0;
    const auto is_fixed = [&](NodeId parent) {
        return program.nodes[parent].has_value() || program.nodes[parent].op.is<prim::Broadcast>();
    };
    return 1 + scalings(program, node.parents[is_fixed(node.parents[0]) ? 1 : 0]);
}

/// The number of terms in each result of a primitive that sums, or 0.
std::size_t own_terms(const Program& program, const Node& node) {
    return prim::All::visit<std::size_t>(node.op, [&]<class P>(const P& primitive) -> std::size_t {
        if constexpr (requires { &P::terms; } && (P::linear || prim::Bilinear<P>)) {
            return prim::with_operands<P>(
                [&](std::size_t i) -> const Dims& { return program.nodes[node.parents[i]].type.dims; },
                [&](const auto&... dims) { return std::max<std::size_t>(primitive.terms(dims...), 1); });
        } else {
            return 0;
        }
    });
}

Bound widened(const Bound& x, const Value& by) {
    return {bound::below(x.lower - by), bound::above(x.upper + by), bound::add_up(x.error, by)};
}

bool has_subnormal(const Array& array) {
    const auto* first = array.data<float>();
    std::size_t count = 0;
    for (const float x : std::span{first, array.size()})
        count += x != 0 && std::abs(x) < std::numeric_limits<float>::min() ? 1U : 0U;
    return count > 0;
}

}  // namespace

Value largest(const Value& x) { return x.dims().size() == 0 ? x.builder().number(0, x.dtype()) : dyn::amax(x); }

Bound source_bound(const Value& lower, const Value& upper) {
    const auto outward = [](const Value& x) {
        return where(less_mask(abs(x), bound::least_normal), where(less_mask(x, 0), -bound::least_normal, 0), x);
    };
    return {outward(lower), -outward(-upper), dyn::full_like(lower, 0)};
}

void require_finite(const Program& program, NodeId node, const float* values, std::size_t count) {
    if (std::all_of(values, values + count, [](float x) { return std::isfinite(x); })) return;
    fail(program.label(node) +
         " has no finite bound over the region: it may overflow, or an operand may leave its domain");
}

Enclosure::Enclosure(const Program& program, const Builder& builder, std::span<const Bound> inputs,
                     std::optional<Policy> policy, Refine refine, Override given)
    : program_{&program},
      builder_{builder},
      policy_{policy},
      refine_{std::move(refine)},
      given_{std::move(given)},
      terms_(program.nodes.size()),
      varies_(program.nodes.size()),
      absorbed_(program.nodes.size()) {
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        if (node.type.dtype.is_real() && node.type.dtype != dtype_of<float>)
            fail(program.label(id) + " is " + to_string(node.type.dtype) + ", but bounds are for float32 graphs");
    }
    find_sums();
    bounds_.resize(program.nodes.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) bounds_[program.inputs.at(i)] = inputs[i];
    ir::walk(program, inputs, [&](NodeId id, const std::vector<Bound>& in) {
        try {
            return bounds_[id] = enclose(id, in);
        } catch (const Error& error) {
            fail(program.label(id) + ": " + error.what());
        }
    });
}

/// Without a policy, a product or a sum and the additions after it are one sum, as far as each value has one use.
/// A sum with a product in it also takes in constant factors and divisors, as when a runtime folds a batch norm into
/// a convolution's weights; each counts as two more terms.
void Enclosure::find_sums() {
    const std::vector<std::size_t> uses = program_->use_counts();
    std::vector<bool> has_product(terms_.size());
    for (NodeId id = 0; id < terms_.size(); ++id) {
        const Node& node = program_->nodes[id];
        varies_[id] = node.op.is<source::Input>() ||
                      std::ranges::any_of(node.parents, [&](NodeId parent) { return varies_[parent]; });
        if (node.is_source() || !node.type.dtype.is_real()) continue;
        terms_[id] = own_terms(*program_, node);
        if (policy_) continue;
        if (node.op.is<prim::Matmul, prim::Conv>()) {
            has_product[id] = true;
            for (const NodeId parent : node.parents) terms_[id] += 4 * scalings(*program_, parent);
        } else if (node.op.is<prim::Mul, prim::Div>()) {
            const std::size_t side = node.op.is<prim::Mul>() && !varies_[node.parents[0]] ? 1 : 0;
            const NodeId sum = node.parents[side];
            if (varies_[node.parents[1 - side]] || !has_product[sum] || uses[sum] != 1) continue;
            has_product[id] = absorbed_[sum] = true;
            terms_[id] = terms_[sum] + 2;
        } else if (is_addition(node) || is_relabelling(node)) {
            for (const NodeId parent : node.parents) {
                absorbed_[parent] = terms_[parent] > 0 && uses[parent] == 1;
                has_product[id] = has_product[id] || (absorbed_[parent] && has_product[parent]);
                terms_[id] += absorbed_[parent] ? terms_[parent] : is_addition(node) ? 1 : 0;
            }
        }
    }
    for (NodeId id = terms_.size(); id-- > 0;) {
        for (const NodeId parent : program_->nodes[id].parents) {
            if (absorbed_[parent]) terms_[parent] = terms_[id];
        }
    }
}

void Enclosure::guard(NodeId id, const Value& size, double factor) {
    guards_.push_back({id, factor == 1 ? largest(size) : bound::mul_up(largest(size), factor)});
}

Bound Enclosure::enclose(NodeId id, std::vector<Bound> in) {
    const Node& node = program_->nodes[id];
    if (const std::optional<Bound> given = given_ ? given_(id, in) : std::nullopt)
        return settle(id, vetted(id, *given));
    if (node.has_value()) {
        const Value value = builder_.append(node);
        if (!node.type.dtype.is_real()) return Bound::point(value);
        guard(id, abs(value));
        return has_subnormal(node.value) ? source_bound(value, value) : Bound::point(value);
    }
    const auto [moves, indexed] = prim::All::visit<std::pair<bool, bool>>(
        node.op, []<class P>(const P&) { return std::pair{P::moves, P::indexed}; });
    const auto applied_to = [&](Value Bound::* part) {
        std::vector<Value> operands;
        for (const Bound& operand : in)
            operands.push_back(operand.lower.dtype().is_real() ? operand.*part : operand.lower);
        return dyn::apply(node.op, operands);
    };
    const auto is_known = [&](NodeId parent) {
        return bounds_[parent].is_point() && bounds_[parent].lower.dtype() == program_->nodes[parent].type.dtype;
    };
    const bool real = node.type.dtype.is_real();
    if ((moves || !real) && std::ranges::all_of(node.parents, is_known)) return Bound::point(applied_to(&Bound::lower));

    for (std::size_t i = 0; i < in.size() - (indexed ? 1 : 0); ++i) in[i] = bound::as_interval(in[i]);
    if (moves && (!indexed || is_known(node.parents.back())))
        return {applied_to(&Bound::lower), applied_to(&Bound::upper), applied_to(&Bound::error)};

    const Bound result =
        prim::All::visit<Bound>(node.op, [&](const auto& primitive) { return enclose_primitive(id, primitive, in); });
    const bool typed = real || moves || node.op.is<prim::Cast, prim::Argmax>();
    return settle(id, typed ? result : bound::in_type(result, node.type.dtype));
}

Bound Enclosure::vetted(NodeId id, const Bound& given) const {
    for (const Value& part : {given.lower, given.upper, given.error}) {
        builder_.require_own(part);
        require_type(part.type(), {dtype_of<float>, program_->nodes[id].type.dims}, "the bound from its rule");
    }
    Bound result = source_bound(given.lower, given.upper);
    result.error = given.error;
    return bound::only_where(1 - max(less_mask(given.upper, given.lower), less_mask(given.error, 0)), result);
}

Bound Enclosure::settle(NodeId id, Bound result) {
    guard(id, bound::magnitude(result));
    if (refine_ && program_->nodes[id].type.dtype.is_real()) return refine_(id, result);

    // The exact and the computed value both lie in the interval. The comparison also drops a NaN error.
    const Value width = where(equal_mask(result.lower, result.upper), 0, bound::above(result.upper - result.lower));
    result.error = where(less_mask(result.error, width), result.error, width);
    return result;
}

template <class P>
Bound Enclosure::enclose_primitive(NodeId id, const P& primitive, const std::vector<Bound>& in) {
    const Node& node = program_->nodes[id];
    if constexpr (requires { &P::terms; } && (P::linear || prim::Bilinear<P>)) {
        const std::size_t terms = own_terms(*program_, node);
        const std::size_t roundings = policy_ ? primitive.order(*policy_, in[0].lower.dims()).depth(terms) : terms_[id];
        // No partial sum overflows if no term is above 1 / (2 n) of the largest number.
        const auto headroom = static_cast<double>(2 * terms_[id]);
        if constexpr (prim::Bilinear<P>) {
            guard(id, bound::mul_up(largest(bound::magnitude(in[0])), largest(bound::magnitude(in[1]))), headroom);
            Bound result = enclose_product(node.op, in[0], in[1], terms, roundings);
            if constexpr (std::same_as<P, prim::Matmul>) {
                if (!in[0].is_point() && !in[1].is_point())
                    result = within_hulls(primitive, in[0], in[1], roundings, result);
            }
            const Value lost = moved_loss(id);
            if (lost) guard(id, largest_part(id), headroom);
            return lost ? widened(result, lost) : result;
        } else {
            guard(id, bound::magnitude(in[0]), headroom);
            if constexpr (std::same_as<P, prim::Scatter>) {
                if (in[1].lower.dtype().is_real()) return enclose_scatter(primitive, in[0], in[1], roundings);
            }
            std::vector<Value> rest;
            for (std::size_t i = 1; i < in.size(); ++i) rest.push_back(in[i].lower);
            return enclose_sum(node.op, in[0], rest, terms, roundings);
        }
    } else if constexpr (prim::Expanding<P>) {
        const std::size_t terms = node.type.dims.back();
        P covered = primitive;
        if constexpr (std::same_as<P, prim::Standardize>) covered.covers = policy_ ? P::two_passes : primitive.covers;
        return enclose_row(covered, in[0], policy_ ? policy_->along.depth(terms) : terms);
    } else if constexpr (std::same_as<P, prim::Mul> || std::same_as<P, prim::Div>) {
        return terms_[id] > 0 ? distribute(id, in) : P::enclose(in[0], in[1]);
    } else if constexpr (std::same_as<P, prim::Add> || std::same_as<P, prim::Sub>) {
        const bool alone = terms_[id] <= 2 && !absorbed_[node.parents[0]] && !absorbed_[node.parents[1]];
        return alone ? P::enclose(in[0], in[1]) : P::enclose(share(id, 0, in[0]), share(id, 1, in[1]));
    } else if constexpr (std::same_as<P, prim::Gather>) {
        return bound::enclose_gather(primitive, in[0], in[1]);
    } else if constexpr (prim::Converting<P>) {
        return bound::enclose_conversion(primitive, in[0]);
    } else if constexpr (prim::UserDefined<P>) {
        return vetted(id, prim::enclose_as<P>(node.op, in));
    } else if constexpr (prim::Enclosing<P>) {
        return prim::enclose_as<P>(node.op, in);
    } else {
        fail("it has no interval rule");
    }
}

Value Enclosure::moved_scale(NodeId id) const {
    const Node& node = program_->nodes[id];
    if (is_relabelling(node)) return moved_scale(node.parents[0]);
    if (!node.op.is<prim::Mul, prim::Div>()) return {};
    const auto origin = [&](NodeId at) {
        while (program_->nodes[at].op.is<prim::Broadcast, prim::Reshape>()) at = program_->nodes[at].parents[0];
        return at;
    };
    const auto is_factor = [&](NodeId at) { return !varies_[at] && program_->nodes[origin(at)].type.dims.size() == 1; };
    const std::size_t side = node.op.is<prim::Mul>() && is_factor(node.parents[0]) ? 0 : 1;
    if (!is_factor(node.parents[side])) return {};

    const Bound& factor = bounds_[origin(node.parents[side])];
    const Value most = bound::magnitude(factor);
    const Value own = dyn::reshape(where(most, max(most, bound::above(1 / bound::mignitude(factor))), 1), {});
    const Value earlier = moved_scale(node.parents[1 - side]);
    return earlier ? bound::mul_up(own, earlier) : own;
}

Value Enclosure::moved_loss(NodeId id) const {
    const Node& node = program_->nodes[id];
    if (policy_ || !node.op.is<prim::Matmul>() || (!moved_scale(node.parents[0]) && !moved_scale(node.parents[1])))
        return {};
    return bound::mul_up(largest_part(id), underflow_loss(terms_[id]));
}

Value Enclosure::largest_part(NodeId id) const {
    const Node& node = program_->nodes[id];
    std::vector<Value> sizes;
    for (const NodeId parent : node.parents) {
        const Bound& operand = bounds_[parent];
        if (!operand.lower.dtype().is_real()) continue;
        const bool divisor = node.op.is<prim::Div>() && !absorbed_[parent];
        const Value size = absorbed_[parent] ? largest_part(parent)
                                             : largest(divisor ? bound::above(1 / bound::mignitude(operand))
                                                               : bound::magnitude(operand));
        const Value scale = node.op.is<prim::Matmul>() ? moved_scale(parent) : Value{};
        sizes.push_back(scale ? bound::mul_up(max(size, 1), scale) : max(size, 1));
    }
    return sizes.size() == 1   ? sizes[0]
           : is_addition(node) ? max(sizes[0], sizes[1])
                               : bound::mul_up(sizes[0], sizes[1]);
}

Bound Enclosure::distribute(NodeId id, const std::vector<Bound>& in) {
    const Bound scaled =
        program_->nodes[id].op.is<prim::Mul>() ? prim::Mul::enclose(in[0], in[1]) : prim::Div::enclose(in[0], in[1]);
    // A scaled weight can overflow or underflow where the weight itself does not.
    const Value part = largest_part(id);
    guard(id, part, static_cast<double>(2 * terms_[id]));
    return widened(scaled, bound::mul_up(part, underflow_loss(terms_[id])));
}

Bound Enclosure::share(NodeId id, std::size_t i, const Bound& operand) {
    if (absorbed_[program_->nodes[id].parents[i]]) return operand;
    guard(id, bound::magnitude(operand), static_cast<double>(2 * terms_[id]));
    return as_term(operand, terms_[id]);
}

Bound Enclosure::combine(NodeId id, const Value& weights) {
    const Node& node = program_->nodes[id];
    const std::size_t size = node.type.dims.size();
    const Bound c = source_bound(weights, weights);
    const Op times_rows = prim::Matmul{{}, true};
    const auto flat = [&](const Bound& x) { return reshaped(x, {size}); };
    Bound result = enclose_product(times_rows, flat(bound::as_interval(bounds_[id])), c, size, 0);

    // An affine layer is y = W h + rest, where the rest is the other addend and the rounding of the product.
    const auto is_layer = [&](NodeId other) {
        const Node& product = program_->nodes[other];
        return product.op.is<prim::Matmul>() && product.type.dtype.is_real() &&
               product.type.dims.size() == product.type.dims.back() && bounds_[product.parents[1]].lower.rank() == 2;
    };
    const bool added = node.op.is<prim::Add>() && std::ranges::any_of(node.parents, [&](NodeId parent) {
                           return absorbed_[parent] && is_layer(parent);
                       });
    if (!policy_ && (added || is_layer(id))) {
        const std::size_t side = added && !(absorbed_[node.parents[0]] && is_layer(node.parents[0])) ? 1 : 0;
        const Node& product = program_->nodes[added ? node.parents[side] : id];
        const Bound& input = bounds_[product.parents[0]];
        const Bound& w = bounds_[product.parents[1]];
        const std::size_t k = input.lower.dims().back();
        const Bound h = reshaped(input, {k});

        const Value scaled = bound::mul_up(bound::magnitude(h), gamma(terms_[id]));
        const Value noise = bound::add_up(product_above(product.op, scaled, bound::magnitude(w), k), underflow_loss(k));
        Bound rest{-noise, noise, noise};
        if (const Value lost = moved_loss(added ? node.parents[side] : id)) rest = widened(rest, lost);
        if (added) rest = prim::Add::enclose(rest, flat(share(id, 1 - side, bounds_[node.parents[1 - side]])));
        const Bound folded =
            enclose_product(prim::Matmul{{}, !product.op.as<prim::Matmul>().transposed}, c, w, size, 0);
        const Bound whole = prim::Add::enclose(enclose_product(times_rows, h, folded, k, 0),
                                               enclose_product(times_rows, rest, c, size, 0));
        guard(id, bound::magnitude(whole));
        guard(id, bound::magnitude(result));
        return {max(result.lower, whole.lower), min(result.upper, whole.upper), result.error};
    }
    guard(id, bound::magnitude(result));
    return result;
}

}  // namespace tenon::verify
