// Executions in shuffled orders, and the regions and points that they run on.
#include "support/oracles.hpp"
#include "tenon/ir/interpreter.hpp"

namespace tenon::test {
namespace {

/// A term that has not been multiplied out.
struct Product {
    float a;
    float b = 1;
};

/// An element as the terms that are still to be added. The reference kernels run on these unchanged, and so collect
/// the terms of each result.
struct Terms {
    std::vector<Product> list;

    Terms() = default;
    explicit Terms(int /*zero*/) {}
    explicit Terms(Product term) : list{term} {}

    Terms operator+(Terms other) const {
        other.list.insert(other.list.end(), list.begin(), list.end());
        return other;
    }
    Terms operator-(Terms other) const {
        for (Product& term : other.list) term.a = -term.a;
        return *this + other;
    }
    Terms operator*(const Terms& other) const {
        return Terms{Product{list.empty() ? 0 : list[0].a, other.list.empty() ? 0 : other.list[0].a}};
    }
};

class Execution {
public:
    Execution(const Program& program, Random& random)
        : program_{program},
          random_{random},
          flushes_{random.chance(0.5)},
          uses_{program.use_counts()},
          open_(uses_.size()) {}

    std::vector<Array> run(const Array& argument) {
        for (NodeId id = 0; id < program_.nodes.size(); ++id) {
            const Node& node = program_.nodes[id];
            const Array value =
                node.has_value() ? node.value
                : node.is_source()
                    ? argument
                    : prim::All::visit<Array>(node.op, [&](const auto& primitive) { return compute(id, primitive); });
            values_.push_back(
                value.dtype() != dtype_of<float> ? value : Array::build<float>(value.dims(), [&](float* out) {
                    std::transform(value.data<float>(), value.data<float>() + value.size(), out,
                                   [&](float x) { return flush(x); });
                }));
        }
        return values_;
    }

private:
    float flush(float x) const { return flushes_ && std::abs(x) < std::numeric_limits<float>::min() ? 0 : x; }

    template <class P>
    Array compute(NodeId id, const P& primitive) {
        const Node& node = program_.nodes[id];
        constexpr bool adds = std::same_as<P, prim::Add> || std::same_as<P, prim::Sub>;
        constexpr bool relabels =
            std::same_as<P, prim::Reshape> || std::same_as<P, prim::Permute> || std::same_as<P, prim::Alias>;
        if constexpr (adds || relabels || prim::Bilinear<P> || std::same_as<P, prim::Sum>) {
            if (node.type.dtype == dtype_of<float>) {
                std::vector<std::vector<Terms>> in;
                for (const NodeId parent : node.parents)
                    in.push_back((adds || relabels) && uses_[parent] == 1 && !open_[parent].empty() ? open_[parent]
                                                                                                    : closed(parent));
                ir::Operands operands = operands_of(node);
                for (std::size_t i = 0; i < in.size(); ++i) operands.in[i] = in[i].data();
                open_[id].resize(node.type.dims.size());
                operands.out = open_[id].data();
                prim::run_reference<P, Terms>(primitive, Policy::reference(), operands);
                return Array::build<float>(node.type.dims, [&](float* out) {
                    for (const Terms& terms : open_[id]) *out++ = total(terms.list);
                });
            }
        }
        const ir::Arithmetic& arithmetic = *ir::builtin_arithmetic(node.type.dtype);
        const auto block = arithmetic.allocate(node.type.dims.size());
        ir::Operands operands = operands_of(node);
        operands.out = block.get();
        arithmetic.kernel(node.op)(node.op, random_.chance(0.5) ? Policy::reference() : Policy::checked_cpu(),
                                   operands);
        return {node.type, block};
    }

    ir::Operands operands_of(const Node& node) const {
        ir::Operands operands{nullptr, &node.type.dims, {}, {}};
        for (std::size_t i = 0; i < node.parents.size(); ++i) {
            operands.in[i] = values_[node.parents[i]].block().get();
            operands.in_dims[i] = &values_[node.parents[i]].dims();
        }
        return operands;
    }

    std::vector<Terms> closed(NodeId id) const {
        std::vector<Terms> elements;
        for (const float x : std::span{values_[id].data<float>(), values_[id].size()})
            elements.emplace_back(Product{x});
        return elements;
    }

    /// Adds in a random tree, or in a chain from the largest term down, where rounding loses most.
    float total(std::vector<Product> terms) {
        const bool chain = random_.chance(0.5);
        if (chain) std::ranges::sort(terms, {}, [](Product term) { return std::abs(double{term.a} * term.b); });
        const auto take = [&] {
            if (!chain) std::swap(terms.back(), terms[random_.below(terms.size())]);
            const Product term = terms.back();
            terms.pop_back();
            return term;
        };
        while (terms.size() > 1) {
            const Product first = take();
            const Product second = take();
            const float partial = flush(first.a * first.b);
            terms.push_back({flush(random_.chance(0.5) ? std::fma(second.a, second.b, partial)
                                                       : flush(second.a * second.b) + partial)});
        }
        return terms.empty() ? 0 : flush(terms[0].a * terms[0].b);
    }

    const Program& program_;
    Random& random_;
    bool flushes_;
    std::vector<std::size_t> uses_;
    std::vector<std::vector<Terms>> open_;
    std::vector<Array> values_;
};

}  // namespace

std::vector<Array> shuffled_run(const Program& program, const Array& argument, Random& random) {
    return Execution{program, random}.run(argument);
}

bool within(const Array& values, const verify::Ends& ends) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t at = ends.lower.size() == 1 ? 0 : i;
        const float x = values.data<float>()[i];
        if (!(ends.lower.data<float>()[at] <= x && x <= ends.upper.data<float>()[at])) return false;
    }
    return true;
}

verify::Ends random_region(Random& random, const Dims& dims, bool awkward) {
    const Array lower = random.array({dtype_of<float>, dims}, awkward);
    const double width = std::array{0.0, 0.0, 1e-6, 0.1, 2.0}[random.below(5)];
    return {lower, Array::build<float>(dims, [&](float* out) {
                for (const float low : std::span{lower.data<float>(), lower.size()}) {
                    *out++ =
                        low + static_cast<float>(width * std::abs(awkward ? random.awkward() : random.uniform(0, 1)));
                }
            })};
}

Array random_point(Random& random, const verify::Ends& region) {
    const bool corner = random.chance(0.6);
    return Array::build<float>(region.lower.dims(), [&](float* out) {
        for (std::size_t i = 0; i < region.lower.size(); ++i) {
            const float low = region.lower.data<float>()[i];
            const float high = region.upper.data<float>()[i];
            out[i] = !corner              ? std::clamp(static_cast<float>(random.uniform(low, high)), low, high)
                     : random.chance(0.5) ? low
                                          : high;
        }
    });
}

}  // namespace tenon::test
