// How to put each primitive into a random graph.
#include "support/graphs.hpp"

#include "tenon/ir/interpreter.hpp"

namespace tenon::test {
namespace {

class Generator {
public:
    Generator(Random& random, const GraphOptions& options) : random_{random}, options_{options} {
        values_.push_back(builder_.input({options.dtype, shape(random.between(1, 3))}));
    }

    Program finish() {
        std::vector<std::string_view> names = options_.only.empty() ? primitive_names() : std::vector{options_.only};
        if (options_.only.empty())
            names.insert(names.end(), {"add", "add", "add", "sub", "matmul", "matmul", "matmul", "sum"});
        if (options_.conversions) names.insert(names.end(), {"cast", "cast", "cast", "argmax", "argmax"});
        std::erase_if(names, [&](std::string_view name) { return std::ranges::count(options_.never, name) > 0; });
        for (std::size_t step = 0; step < options_.steps; ++step) {
            const std::string_view name = names[random_.below(names.size())];
            prim::All::for_each([&]<class P>(P primitive) {
                if (P::name == name) values_.push_back(recipe(primitive, moderate(values_.back())));
            });
        }
        return builder_.finish(std::array{values_.back()});
    }

private:
    std::size_t length() { return random_.between(1, options_.longest_axis); }
    std::size_t axis(const Value& x) { return random_.below(x.rank()); }

    Dims shape(std::size_t rank) {
        Dims dims;
        while (dims.rank < rank)
            dims.push_back(dims.size() > 8 * options_.longest_axis ? random_.between(1, 2) : length());
        return dims;
    }

    /// `x` with between 1 and 4 axes, and not too many elements.
    Value moderate(const Value& x) {
        const std::size_t most = 16 * options_.longest_axis * options_.longest_axis;
        if (x.rank() >= 1 && x.rank() <= 4 && x.dims().size() <= most) return x;
        return dyn::slice(dyn::reshape(x, {x.dims().size()}), 0, 0, std::min(x.dims().size(), most / 4));
    }

    /// Another operand: a weight, a broadcast weight, an earlier value, or elements picked from one.
    Value other(const Dims& dims) {
        const Value earlier = values_[random_.below(values_.size())];
        const std::size_t kind = random_.below(5);
        if (kind < 2 && earlier.dims().size() == dims.size()) return dyn::reshape(earlier, dims);
        if (kind == 0)
            return dyn::gather(dyn::reshape(earlier, {earlier.dims().size()}), indices(dims, earlier.dims().size()));
        const Dims own = kind == 2 ? dims.sub(random_.below(dims.rank + 1)) : dims;
        return dyn::broadcast_to(builder_.parameter("w", random_.array({options_.dtype, own}, options_.awkward)), dims);
    }

    Value indices(const Dims& dims, std::size_t limit) {
        return builder_.constant(Array::build<int>(dims, [&](int* out) {
            std::generate_n(out, dims.size(), [&] { return static_cast<int>(random_.below(limit)); });
        }));
    }

    /// Operands are often made positive, so that functions with a domain are reached too.
    template <prim::Pointwise P>
    Value recipe(P primitive, const Value& x) {
        std::vector<Value> operands{x};
        while (operands.size() < P::arity) operands.push_back(other(x.dims()));
        std::swap(operands[0], operands[random_.below(P::arity)]);
        for (Value& operand : operands) {
            if (random_.chance(0.3)) operand = abs(operand) + 0.25;
        }
        if (std::same_as<P, prim::Select>)
            operands[0] = random_.chance(0.5) ? less_mask(operands[0], 0.5) : relu(operands[0]);
        return dyn::apply(primitive, operands);
    }

    template <prim::Reducing P>
    Value recipe(P primitive, const Value& x) {
        if constexpr (std::same_as<P, prim::Amax>) primitive.ties = random_.chance(0.5) ? P::shared : P::first_wins;
        primitive.first = axis(x);
        primitive.last = random_.between(primitive.first + 1, x.rank());
        return dyn::apply(primitive, {x});
    }

    static Value recipe(prim::Alias primitive, const Value& x) { return dyn::apply(primitive, {x}); }
    static Value recipe(prim::Detach primitive, const Value& x) { return dyn::apply(primitive, {x}); }

    Value recipe(prim::Reshape /*primitive*/, const Value& x) {
        const std::size_t cut = axis(x);
        const Dims& dims = x.dims();
        return dyn::reshape(x, random_.chance(0.5) ? Dims{dims.size(0, cut), dims.size(cut)}
                                                   : Dims{dims.size(cut), 1, dims.size(0, cut)});
    }

    Value recipe(prim::Permute /*primitive*/, const Value& x) {
        Dims axes = Dims::iota(x.rank());
        for (std::size_t i = 1; i < axes.rank; ++i) std::swap(axes[i], axes[random_.below(i + 1)]);
        return dyn::permute(x, axes);
    }

    Value recipe(prim::Broadcast /*primitive*/, const Value& x) {
        const std::size_t at = random_.below(x.rank() + 1);
        return dyn::spread(x, at, at + 1, x.dims().sub(0, at) + Dims{random_.between(1, 3)} + x.dims().sub(at));
    }

    Value recipe(prim::Slice /*primitive*/, const Value& x) {
        const std::size_t along = axis(x);
        const std::size_t start = random_.below(x.dims()[along]);
        const std::size_t step = random_.between(1, 2);
        return dyn::slice(x, along, start, random_.between(1, (x.dims()[along] - start - 1) / step + 1), step);
    }

    Value recipe(prim::Embed /*primitive*/, const Value& x) {
        const std::size_t along = axis(x);
        const std::size_t start = random_.below(3);
        const std::size_t step = random_.between(1, 2);
        return dyn::embed(x, along, start, start + x.dims()[along] * step + random_.below(2), step);
    }

    Value recipe(prim::Concat /*primitive*/, const Value& x) {
        const std::size_t along = axis(x);
        const Value extra = other(x.dims().with(along, random_.between(1, 3)));
        return dyn::concat(random_.chance(0.5) ? std::array{x, extra} : std::array{extra, x}, along);
    }

    Value recipe(prim::Gather /*primitive*/, const Value& x) {
        const std::size_t shared = axis(x);
        const Dims picks = Dims::filled(random_.below(2), 3);
        return dyn::gather(x, indices(x.dims().sub(0, shared) + picks, x.dims()[shared]), shared);
    }

    Value recipe(prim::Scatter /*primitive*/, const Value& x) {
        const std::size_t shared = axis(x);
        return dyn::scatter(x, indices(x.dims().sub(0, shared + 1), 3), 3, shared);
    }

    Value recipe(prim::Matmul primitive, const Value& x) {
        primitive.transposed = random_.chance(0.5);
        const std::size_t rank = x.rank();
        if (rank >= 2 && random_.chance(0.3)) {
            const Dims left =
                x.dims().sub(0, rank - 2) + Dims{length(), x.dims()[rank - (primitive.transposed ? 1 : 2)]};
            return dyn::apply(primitive, {other(left), x});
        }
        const Dims batch = rank > 2 && random_.chance(0.5) ? x.dims().sub(0, rank - 2) : Dims{};
        const std::size_t k = x.dims().back();
        return dyn::apply(primitive,
                          {x, other(batch + (primitive.transposed ? Dims{length(), k} : Dims{k, length()}))});
    }

    Window window(const Dims& x) {
        const auto slide = [&](std::size_t size) {
            Slide along{random_.between(1, 3), random_.between(1, 2), random_.between(1, 2), random_.below(2),
                        random_.below(2)};
            if (along.span() > size)
                along = {std::min<std::size_t>(size, 2), along.stride, 1, size > 1 ? along.before : 0, 0};
            if (along.taps == 1) along.before = along.after = 0;
            return along;
        };
        return {slide(x[x.rank - 2]), slide(x.back())};
    }

    /// `x` with at least three axes.
    static Value planes(const Value& x) {
        return dyn::reshape(x, Dims::filled(3 - std::min<std::size_t>(x.rank(), 3), 1) + x.dims());
    }

    Value recipe(prim::Windows primitive, const Value& x) {
        primitive.window = window(planes(x).dims());
        primitive.outside = random_.chance(0.5) ? prim::Outside::nearest : prim::Outside::zero;
        return dyn::apply(primitive, {planes(x)});
    }

    Value recipe(prim::Overlap /*primitive*/, const Value& x) {
        const std::array in{planes(x)};
        const Value taps = recipe(prim::Windows{}, in[0]);
        return taps.node().op.as<prim::Windows>().pull(prim::Site{in, taps}, 0, taps * other(taps.dims()));
    }

    Value recipe(prim::Conv primitive, const Value& x) {
        const Dims dims = planes(x).dims();
        const std::size_t channels = dims[dims.rank - 3];
        primitive = {{},
                     prim::Conv::forward,
                     window(dims),
                     channels % 2 == 0 && random_.chance(0.5) ? 2U : 1U,
                     dims[dims.rank - 2],
                     dims.back()};
        const std::size_t out = primitive.groups * random_.between(1, options_.longest_axis / 2);
        const std::array in{planes(x), other({out, channels / primitive.groups, primitive.window.rows.taps,
                                              primitive.window.columns.taps})};
        const Value y = dyn::apply(primitive, in);
        const std::size_t form = random_.below(4);
        return form >= 2 ? y : primitive.pull(prim::Site{in, y}, form, form == 0 ? y : other(y.dims()));
    }

    static Value recipe(prim::Softmax primitive, const Value& x) { return dyn::apply(primitive, {x}); }
    Value recipe(prim::Standardize /*primitive*/, const Value& x) {
        return dyn::apply(prim::Standardize::with(
                              random_.chance(0.5) ? 0x1p-17 : 0.25,
                              random_.chance(0.5) ? prim::Standardize::two_passes : prim::Standardize::one_pass_too),
                          {x});
    }
    Value recipe(prim::Noise primitive, const Value& x) { return x * dyn::apply(primitive, {x, indices({2}, 1000)}); }
    static Value recipe(prim::BatchMean primitive, const Value& x) { return dyn::apply(primitive, {x}); }

    /// Out to an integer type or bool, one operation there, and back.
    Value recipe(prim::Cast /*primitive*/, const Value& x) {
        constexpr std::array types{dtype_of<bool>,         dtype_of<int>,           dtype_of<std::int8_t>,
                                   dtype_of<std::uint8_t>, dtype_of<std::uint16_t>, dtype_of<std::int64_t>};
        const DType type = types[random_.below(types.size())];
        const Value a = dyn::cast(x * (random_.chance(0.5) ? 3 : 100), type);
        const Value b = dyn::cast(other(x.dims()) * 5, type);
        const std::array results{a,
                                 a + b,
                                 a * b,
                                 -a,
                                 max(a, b),
                                 less_mask(a, b),
                                 dyn::sum(a, 0, 1),
                                 dyn::cast(a, types[random_.below(types.size())])};
        return dyn::cast(results[random_.below(results.size())], x.dtype());
    }

    /// The indices as numbers, or rows that they gather or scatter.
    Value recipe(prim::Argmax /*primitive*/, const Value& x) {
        const std::size_t along = axis(x);
        const Value index = dyn::argmax(x, along);
        const std::size_t shared = random_.below(index.rank() + 1);
        const std::size_t count = x.dims()[along];
        switch (random_.below(3)) {
            case 0: return dyn::cast(index, x.dtype());
            case 1: return dyn::gather(other(index.dims().sub(0, shared) + Dims{count, 2}), index, shared);
            default: return dyn::scatter(other(index.dims() + Dims{2}), index, count, shared);
        }
    }

    /// A user's primitive has tests of its own.
    template <prim::UserDefined P>
    static Value recipe(P /*primitive*/, const Value& x) {
        return x;
    }

    Random& random_;
    const GraphOptions& options_;
    Builder builder_;
    std::vector<Value> values_;
};

}  // namespace

Program random_graph(Random& random, const GraphOptions& options) { return Generator{random, options}.finish(); }

std::vector<std::string_view> primitive_names() {
    std::vector<std::string_view> names;
    prim::All::for_each([&]<class P>(P) {
        if (!prim::Converting<P> && !prim::UserDefined<P>) names.push_back(P::name);
    });
    return names;
}

Array interpret(const Program& program, const std::vector<Array>& arguments, const Policy& policy) {
    return ir::evaluate(program, *ir::builtin_arithmetic(input_type(program).dtype), policy,
                        arguments)[program.outputs[0]];
}

}  // namespace tenon::test
