// Listing the connections of products, convolutions, moves and sums.
#include "verify/linear/patterns.hpp"

#include <numeric>

#include "tenon/ir/interpreter.hpp"

namespace tenon::verify::linear {
namespace {

Place place(std::size_t element, std::size_t weight) {
    return {static_cast<std::uint32_t>(element), static_cast<std::uint32_t>(weight)};
}
Stride stride(std::size_t count, std::size_t element, std::size_t weight) {
    return {static_cast<std::uint32_t>(count), place(element, weight)};
}

void close_group(OwnedPattern& pattern, Place first_result) {
    pattern.groups.push_back({first_result, pattern.groups.empty() ? 0 : pattern.groups.back().last_run,
                              static_cast<std::uint32_t>(pattern.runs.size())});
}

/// Both directions, where each run of the parent's elements feeds one run of the layer's own.
void connect(Connections& connections, Place own, Place parent) {
    connections.forward.runs.push_back(parent);
    close_group(connections.forward, own);
    connections.backward.runs.push_back(own);
    close_group(connections.backward, parent);
}

Connections of_matmul(const prim::Matmul& matmul, const Dims& a, const Dims& b, std::size_t varying) {
    const std::size_t matrices = b.size(0, b.rank - 2);
    const std::size_t m = a.size(b.rank - 2, a.rank - 1);
    const std::size_t k = a.back();
    const std::size_t n = b[b.rank - (matmul.transposed ? 2 : 1)];
    const std::size_t down = matmul.transposed ? 1 : n;
    const std::size_t across = matmul.transposed ? k : 1;

    Connections connections;
    connections.forward.results = varying == 0 ? stride(n, 1, across) : stride(m, n, k);
    connections.forward.terms = varying == 0 ? stride(k, 1, down) : stride(k, down, 1);
    for (std::size_t matrix = 0; matrix < matrices; ++matrix) {
        for (std::size_t row = matrix * m; varying == 0 && row < (matrix + 1) * m; ++row)
            connect(connections, place(row * n, matrix * k * n), place(row * k, 0));
        for (std::size_t j = 0; varying == 1 && j < n; ++j)
            connect(connections, place(matrix * m * n + j, matrix * m * k), place(matrix * k * n + j * across, 0));
    }
    return connections;
}

Connections of_conv(const prim::Conv& conv, const Dims& a, const Dims& b) {
    const prim::Conv::Sizes size = conv.sizes(a, b);
    const std::size_t taps = size.taps.count();
    const std::size_t positions = size.taps.positions();
    // For each position, the pixels that it sees and through which taps; and the same the other way.
    std::vector<std::vector<Place>> sees(positions);
    std::vector<std::vector<Place>> seen_from(size.taps.plane());
    for (std::size_t tap = 0; tap < taps; ++tap) {
        size.taps.for_each_run(tap, [&](std::size_t position, std::size_t pixel, std::size_t count, std::size_t step) {
            for (; count > 0; --count, ++position, pixel += step) {
                sees[position].push_back(place(pixel, tap));
                seen_from[pixel].push_back(place(position, tap));
            }
        });
    }

    Connections connections;
    connections.forward.results = stride(size.out, positions, size.in * taps);
    connections.forward.terms = stride(size.in, size.taps.plane(), taps);
    for (std::size_t image = 0; image < size.batch * conv.groups; ++image) {
        const auto list = [&](OwnedPattern& pattern, const std::vector<std::vector<Place>>& sources,
                              std::size_t first_result, std::size_t first_term) {
            for (std::size_t i = 0; i < sources.size(); ++i) {
                for (const Place& source : sources[i])
                    pattern.runs.push_back(place(first_term + source.element, source.weight));
                close_group(pattern, place(first_result + i, image % conv.groups * size.out * size.in * taps));
            }
        };
        const std::size_t x = image * size.in * size.taps.plane();
        const std::size_t y = image * size.out * positions;
        list(connections.forward, sees, y, x);
        list(connections.backward, seen_from, x, y);
    }
    return connections;
}

Array numbered(const Dims& dims) {
    return Array::build<double>(dims, [&](double* out) { std::iota(out, out + dims.size(), 1); });
}

}  // namespace

Edge::Kind Connections::kind(std::size_t own_size, std::size_t parent_size) const {
    if (!forward.groups.empty()) return Edge::weighted;
    const bool same = own_size == parent_size && pairs.size() == own_size &&
                      std::ranges::all_of(pairs, [](Link link) { return link.own == link.parent; });
    return same ? Edge::identity : Edge::links;
}

Connections product_connections(const Op& op, const Dims& a, const Dims& b, std::size_t varying) {
    Connections connections =
        op.is<prim::Matmul>() ? of_matmul(op.as<prim::Matmul>(), a, b, varying) : of_conv(op.as<prim::Conv>(), a, b);
    connections.backward.results = connections.forward.terms;
    connections.backward.terms = connections.forward.results;
    if (op.is<prim::Conv>() && op.as<prim::Conv>().form == prim::Conv::transposed)
        std::swap(connections.forward, connections.backward);
    for (const Group& group : connections.backward.groups) {
        const std::size_t terms = std::size_t{group.last_run - group.first_run} * connections.backward.terms.count;
        connections.roundings = std::max(connections.roundings, std::min(terms, sum_block) + terms / sum_block + 1);
    }
    return connections;
}

Connections link_connections(const Op& op, std::span<const Type> operands, std::span<const Array> indices,
                             std::size_t varying) {
    // Numbered elements go through a move, or back through a sum, and so show where each one lands.
    const Builder builder;
    std::vector<Value> in;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const Dims& dims = operands[i].dims;
        in.push_back(i == varying         ? builder.constant(numbered(dims))
                     : indices[i].block() ? builder.constant(indices[i])
                                          : dyn::full(builder, {dtype_of<double>, dims}, 0));
    }
    const Value out = dyn::apply(op, in);
    const Value pulled = prim::All::visit<Value>(op, [&]<class P>(const P& primitive) {
        if constexpr (P::linear && !P::moves)
            return primitive.pull(prim::Site{in, out}, varying, builder.constant(numbered(out.dims())));
        return Value{};
    });
    const Program program = builder.finish(std::array{pulled ? pulled : out});
    const Array numbers = ir::evaluate(program, ir::arithmetic<double>(), {}, {})[program.outputs[0]];

    Connections connections;
    std::vector<std::size_t> readers(operands[varying].dims.size());
    for (std::uint32_t i = 0; const double number : std::span{numbers.data<double>(), numbers.size()}) {
        const std::uint32_t index = i++;
        if (number == 0) continue;
        const auto other = static_cast<std::uint32_t>(number - 1);
        connections.pairs.push_back(pulled ? Link{other, index} : Link{index, other});
        connections.roundings = std::max(connections.roundings, ++readers[connections.pairs.back().parent]);
    }
    return connections;
}

}  // namespace tenon::verify::linear
