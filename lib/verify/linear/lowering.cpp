// A layer for each node that varies. Whatever has no linear relaxation becomes its interval.
#include "verify/linear/lowering.hpp"

#include "ir/constant_part.hpp"
#include "tenon/ir/interpreter.hpp"
#include "verify/linear/jacobians.hpp"
#include "verify/sums.hpp"

namespace tenon::verify::linear {

using namespace bound;

namespace {

Relaxation intercepts(const Value& lower, const Value& upper, const Value& slack = {}) {
    return {{Family{{{lower, {}}}}, Family{{{upper, {}}}}}, slack};
}

Draft as_interval_layer(const Bound& y) {
    return {{y.lower, y.upper, dyn::full_like(y.lower, 0)}, {}, intercepts(y.lower, y.upper)};
}

/// The size of an operand, so large that one rounding of it also pays for a reader that flushes it.
Value charged_size(const Bound& x) { return max(magnitude(x), least_normal / unit_roundoff); }

Value plus(const Value& total, const Value& part) { return total ? add_up(total, part) : part; }

/// The value of a node of the graph of bounds, if it depends on no input.
std::optional<Array> known(const Value& value) {
    const std::optional<Program> part = ir::constant_part(value);
    if (!part) return std::nullopt;
    return ir::evaluate(*part, ir::arithmetic<float>(), {}, {})[part->outputs[0]];
}

}  // namespace

Lowering::Lowering(const Program& program, const Survey& survey, const Enclosure& enclosure,
                   const std::vector<Bound>& local, const Extras& extras)
    : layer_of(program.nodes.size()),
      program_{&program},
      survey_{&survey},
      enclosure_{&enclosure},
      local_{&local},
      extras_{extras} {
    interval(enclosure[program.inputs[0]]);
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        if (survey.needed[id] && survey.varies[id] && id != program.inputs[0]) layer_of[id] = lower(id);
    }
}

std::size_t Lowering::add(Draft draft) {
    layers.push_back(std::move(draft));
    return layers.size() - 1;
}

std::size_t Lowering::interval(const Bound& y) { return add(as_interval_layer(y)); }

std::size_t Lowering::lower(NodeId id) {
    const Node& node = program_->nodes[id];
    const Bound& y = (*local_)[id];
    std::vector<Operand> in;
    std::vector<Dims> dims;
    for (const NodeId parent : node.parents) {
        in.emplace_back((*enclosure_)[parent],
                        survey_->varies[parent] ? std::optional{layer_of[parent]} : std::nullopt);
        dims.push_back(program_->nodes[parent].type.dims);
    }
    if (y.lower.dims().size() == 0 || std::ranges::any_of(dims, [](const Dims& d) { return d.size() == 0; }))
        return interval(y);
    return prim::All::visit<std::size_t>(node.op, [&]<class P>(const P& primitive) {
        if constexpr (std::same_as<P, prim::Add>) {
            return addition(in, y);
        } else if constexpr (prim::Pointwise<P>) {
            if (std::same_as<P, prim::Sub> && !in[1].second)
                return addition({in[0], {prim::Neg::enclose(in[1].first), std::nullopt}}, y);
            return pointwise(node.op, in, y);
        } else if constexpr (P::moves || P::linear) {
            return linked(id, in, y, P::moves);
        } else if constexpr (prim::Bilinear<P>) {
            return product(id, in, y, primitive.terms(dims[0], dims[1]));
        } else if constexpr (std::same_as<P, prim::Amax>) {
            return maximum(node.op, in[0], y);
        } else if constexpr (prim::Expanding<P>) {
            return normalised(node.op, in[0], y);
        } else {
            return interval(y);
        }
    });
}

std::size_t Lowering::pointwise(const Op& op, const std::vector<Operand>& in, const Bound& y) {
    if (op.is<prim::Div>()) {
        const Bound inverse = prim::Inv::enclose(in[1].first);
        const auto layer = in[1].second ? std::optional{pointwise(prim::Inv{}, {in[1]}, inverse)} : std::nullopt;
        return pointwise(prim::Mul{}, {in[0], {inverse, layer}}, y);
    }
    const std::size_t layer = add(relaxed(op, in, y));
    if (op.is<prim::Relu>()) layers[layer].size_bound = y.upper;
    if (extras_.combinations != nullptr && op.is<prim::Sin, prim::Cos>())
        layers[layer].free = in[0].first.upper - in[0].first.lower;  // one plane a side, but worth a split
    if (extras_.splits && layers[layer].edges.size() == 1) halve(layer, op, in);
    return layer;
}

Draft Lowering::relaxed(const Op& op, const std::vector<Operand>& in, const Bound& y) {
    std::vector<Bound> bounds;
    std::vector<bool> varies;
    for (const auto& [operand, layer] : in) {
        bounds.push_back(operand);
        varies.push_back(layer.has_value());
    }
    std::optional<Relaxation> relaxation = relax(op, bounds, varies, y);
    return relaxation ? sloped(std::move(*relaxation), in, y) : as_interval_layer(y);
}

/// The result's bound over the whole interval holds over each half too.
void Lowering::halve(std::size_t layer, const Op& op, const std::vector<Operand>& in) {
    if (!is_splittable(op)) return;
    const std::size_t varying = in[0].second ? 0 : 1;
    const Bound& x = in[varying].first;
    const Value natural = in.size() == 2         ? in[1 - varying].first.lower
                          : has_kink_at_zero(op) ? dyn::full_like(x.lower, 0)
                                                 : Ball{x}.centre;
    Draft& draft = layers[layer];
    draft.pivot = min(max(natural, x.lower), x.upper);
    for (const Bound& half : {source_bound(x.lower, draft.pivot), source_bound(draft.pivot, x.upper)}) {
        std::vector<Operand> operands = in;
        operands[varying].first = half;
        draft.halves.push_back(relaxed(op, operands, draft.bound));
    }
}

void Lowering::combine(NodeId target, const Combinations& combinations) {
    const Bound output = (*enclosure_)[target];
    const std::size_t output_layer = survey_->varies[target] ? layer_of[target] : interval(output);
    const Builder& builder = output.lower.builder();
    const Op times = prim::Matmul{{}, true};
    Draft draft;
    Value slack;
    for (const auto& [ends, x, parent] : {std::tuple{combinations.of_output, output, output_layer},
                                          std::tuple{combinations.of_input, layers[0].bound, std::size_t{0}}}) {
        if (!ends.lower.block()) continue;
        const Value lower = builder.constant(ends.lower);
        const Value upper = builder.constant(ends.upper);
        const std::size_t terms = lower.dims().back();
        const Value size = dyn::reshape(charged_size(x), {terms});
        draft.edges.push_back(
            {Edge::weighted, parent, product_connections(times, size.dims(), lower.dims(), 0), lower});
        draft.mass = plus(draft.mass, product_above(times, size, max(abs(lower), abs(upper)), terms));
        slack = plus(slack, product_above(times, size, upper - lower, terms));  // neighbours differ exactly
    }
    const Value zero = dyn::full_like(slack, 0);
    draft.bound = {-draft.mass, draft.mass, zero};
    draft.relaxation = intercepts(zero, zero, slack);
    add(std::move(draft));
}

/// An edge for each varying operand that has slopes. The others go into the intercepts.
Draft Lowering::sloped(Relaxation relaxation, const std::vector<Operand>& in, const Bound& y) {
    Draft draft{y};
    draft.mass = magnitude(y);
    for (std::size_t i = in.size(); i-- > 0;) {
        const auto& [x, layer] = in[i];
        Value steepest;
        for (std::size_t side = 0; side < 2; ++side) {
            for (Affine& plane : relaxation.sides[side].planes) {
                const Value slope = plane.slopes[i];
                if (!slope || !layer) plane.slopes.erase(plane.slopes.begin() + static_cast<std::ptrdiff_t>(i));
                if (!slope) continue;
                steepest = steepest ? max(steepest, abs(slope)) : abs(slope);
                if (!layer)
                    plane.intercept = plane.intercept + (side == 0 ? min(slope * x.lower, slope * x.upper)
                                                                   : max(slope * x.lower, slope * x.upper));
            }
        }
        if (!steepest) continue;
        draft.mass = add_up(draft.mass, mul_up(above(steepest), charged_size(x)));
        if (layer) draft.edges.insert(draft.edges.begin(), {.kind = Edge::sloped, .parent = *layer, .operand = x});
    }
    if (draft.edges.empty()) return as_interval_layer(y);
    draft.relaxation = std::move(relaxation);
    return draft;
}

std::size_t Lowering::addition(const std::vector<Operand>& in, const Bound& y) {
    const Value zero = dyn::full_like(y.lower, 0);
    Draft draft{y, {}, intercepts(zero, zero)};
    for (const auto& [x, layer] : in) {
        if (layer) draft.edges.push_back({Edge::identity, *layer});
        if (layer) draft.mass = plus(draft.mass, magnitude(x));
        if (!layer) draft.relaxation = intercepts(x.lower, x.upper);
    }
    return add(std::move(draft));
}

std::size_t Lowering::linked(NodeId id, const std::vector<Operand>& in, const Bound& y, bool moves) {
    const Node& node = program_->nodes[id];
    std::vector<Type> types;
    std::vector<Array> indices(in.size());
    for (std::size_t i = 0; i < in.size(); ++i) {
        types.push_back(program_->nodes[node.parents[i]].type);
        if (types[i].dtype.is_real()) continue;
        const auto value = in[i].first.is_point() ? known(in[i].first.lower) : std::nullopt;
        if (!value) return interval(y);
        indices[i] = ir::arithmetic<int>().convert(*value);
    }
    // The primitive on one part of each operand: `of_varying` where it varies, and `of_fixed` elsewhere.
    const auto applied = [&](auto of_varying, auto of_fixed) {
        std::vector<Value> operands;
        for (std::size_t i = 0; i < in.size(); ++i) {
            const Bound& x = in[i].first;
            operands.push_back(indices[i].block() ? y.lower.builder().constant(indices[i])
                               : in[i].second     ? of_varying(x)
                                                  : of_fixed(x));
        }
        return dyn::apply(node.op, operands);
    };
    const auto zero = [](const Bound& x) { return dyn::full_like(x.lower, 0); };

    Draft draft{y};
    for (std::size_t i = 0; i < in.size(); ++i) {
        if (!in[i].second) continue;
        Connections connections = link_connections(node.op, types, indices, i);
        const Edge::Kind kind = connections.kind(draft.size(), types[i].dims.size());
        if (kind == Edge::identity && moves) return *in[i].second;
        if (kind == Edge::identity) connections.pairs.clear();
        draft.edges.push_back({kind, *in[i].second, std::move(connections)});
    }
    draft.mass = moves ? magnitude(y) : mul_up(applied(magnitude, zero), 1 + 2 * gamma(enclosure_->roundings(id)));
    if (!moves || (draft.edges.size() < in.size() && !indices.back().block())) {
        draft.relaxation =
            intercepts(applied(zero, std::mem_fn(&Bound::lower)), applied(zero, std::mem_fn(&Bound::upper)));
    }
    return add(std::move(draft));
}

/// With centres c, d and radii r, s: ab = a d + c b - cd, give or take rs. A fixed operand has only its centre's term.
std::size_t Lowering::product(NodeId id, std::vector<Operand> in, Bound y, std::size_t terms) {
    const Op& op = program_->nodes[id].op;
    const std::size_t roundings = enclosure_->roundings(id);
    if (op.is<prim::Conv>()) in[1].second.reset();
    if ((!in[0].second && !in[1].second) || (op.is<prim::Conv>() && op.as<prim::Conv>().form == prim::Conv::weights))
        return interval(y);
    const bool both = in[0].second && in[1].second;
    const std::array balls{Ball{in[0].first}, Ball{in[1].first}};
    const auto size_of = [](const Operand& x) { return x.second ? charged_size(x.first) : magnitude(x.first); };
    const std::array sizes{size_of(in[0]), size_of(in[1])};

    const Value mass = product_above(op, sizes[0], sizes[1], terms);
    y.error = add_up(mul_up(mass, gamma(roundings)), underflow_loss(roundings));
    if (const Value lost = enclosure_->moved_loss(id)) y.error = add_up(y.error, lost);
    const Value zero = dyn::full_like(y.lower, 0);
    Draft draft{y, {}, intercepts(zero, zero), both ? mass + mass : mass};
    for (std::size_t i = 0; i < 2; ++i) {
        if (!in[i].second) continue;
        draft.edges.push_back({Edge::weighted, *in[i].second,
                               product_connections(op, sizes[0].dims(), sizes[1].dims(), i), balls[1 - i].centre});
        if (!both && balls[1 - i].radius)
            draft.relaxation.slack =
                product_above(op, i == 0 ? sizes[0] : balls[0].radius, i == 1 ? sizes[1] : balls[1].radius, terms);
    }
    if (both) {
        const Bound centres =
            enclose_product(op, Bound::point(balls[0].centre), Bound::point(balls[1].centre), terms, 0);
        draft.relaxation =
            intercepts(-centres.upper, -centres.lower, product_above(op, balls[0].radius, balls[1].radius, terms));
    }
    return add(std::move(draft));
}

/// Let x be the element with the highest lower end, and u the highest upper end of the others: x <= y <= max(x, u).
std::size_t Lowering::maximum(const Op& op, const Operand& x, const Bound& y) {
    auto amax = op.as<prim::Amax>();
    amax.ties = prim::Amax::first_wins;
    const Bound& ends = x.first;
    const Value zero = dyn::full_like(ends.lower, 0);
    if (amax.terms(zero.dims()) > std::size_t{1} << 24) return interval(y);
    const Value best =
        amax.pull(prim::Site{std::array{ends.lower}, dyn::apply(amax, {ends.lower})}, 0, dyn::full_like(y.lower, 1));
    const Value others =
        dyn::spread(dyn::apply(amax, {where(best, ends.lower, ends.upper)}), amax.first, amax.last, zero.dims());

    const std::vector<Operand> in{x, {Bound::point(others), std::nullopt}};
    const Bound kept{where(best, ends.lower, 0), where(best, max(ends.upper, others), 0), zero};
    Relaxation relaxation = relax(prim::Max{}, std::array{ends, in[1].first}, {true, false}, kept).value();
    relaxation.sides[0] = {{{zero, {best, zero}}}};
    Affine& upper = relaxation.sides[1].planes[0];
    upper = {where(best, upper.intercept, 0), {where(best, upper.slopes[0], 0), where(best, upper.slopes[1], 0)}};
    const std::size_t chosen = add(sloped(std::move(relaxation), in, kept));

    const Connections connections =
        link_connections(prim::Sum{{{}, amax.first, amax.last}}, std::array{zero.type()}, std::array<Array, 1>{}, 0);
    return add({y, {{Edge::links, chosen, connections}}, {}, dyn::apply(amax, {magnitude(kept)})});
}

/// By the mean value theorem y(x) is y(c) + J (x - c), give or take the radius of the Jacobian times that of x.
/// An element for which that is wider than its interval takes the interval.
std::size_t Lowering::normalised(const Op& op, const Operand& x, const Bound& y) {
    const Dims& dims = y.lower.dims();
    const std::size_t n = dims.back();
    if (dims.size() * n > std::size_t{1} << 24) return interval(y);
    const Dims rows{dims.size() / n, 1, n};
    const Bound in = reshaped(x.first, rows);
    const Bound out = reshaped(y, rows);
    const Ball ball{in};
    const Expansion expansion = expand_about(op, in, ball.centre, out);
    const Ball jacobian{expansion.jacobian};

    const Op times = prim::Matmul{{}, true};
    const Value remainder = add_up(product_above(times, ball.radius, jacobian.radius, n), out.error);
    const Value narrow = less_mask(remainder + remainder, out.upper - out.lower);
    const Value weights = where(dyn::transpose(dyn::broadcast_to(narrow, jacobian.centre.dims())), jacobian.centre, 0);
    const Bound offset = prim::Sub::enclose(
        expansion.value, enclose_product(times, Bound::point(ball.centre), Bound::point(weights), n, 0));
    return add({{out.lower, out.upper, dyn::full_like(out.lower, 0)},
                {{Edge::weighted, *x.second, product_connections(times, rows, weights.dims(), 0), weights}},
                intercepts(where(narrow, offset.lower, out.lower), where(narrow, offset.upper, out.upper),
                           where(narrow, remainder, 0)),
                product_above(times, magnitude(in), abs(weights), n)});
}

}  // namespace tenon::verify::linear
