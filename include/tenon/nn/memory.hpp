// What layers carry from one step of a sequence to the next.
//
// A sequence is the leading axis of a sample. A layer that looks back along it has:
//   memory_size(length)          how many numbers it carries, in a model of sequences of that length
//   step(memory, x, parts...)    `forward` for one entry, which has a leading axis of length 1
//   most_steps                   optional: the longest sequence that it can step through
// Any other layer is stepped by its `forward`, so it must treat the entries apart.
#pragma once

#include "tenon/nn/dense.hpp"

namespace tenon {

inline constexpr Cause sequence_is_empty{"the sequence is empty"};

namespace nn {

/// One vector, of which layers take their parts in the order in which they run. It is zero before the first step.
template <Real T, std::size_t Length>
class Memory {
public:
    /// That of the model's sequences.
    static constexpr std::size_t length = Length;

    explicit Memory(Value before) : before_{std::move(before)} {}

    /// Replaces the next part by `next(its value)`, and returns that.
    template <std::size_t... Lengths, std::invocable<Var<T, Lengths...>> Next>
    Var<T, Lengths...> update(Shape<Lengths...> shape, const Next& next) {
        using Part = Var<T, Lengths...>;
        if (used_ + shape.size > before_.dims()[0]) fail("the layers use more memory than their memory_size says");
        const Value old = dyn::slice(before_, 0, std::exchange(used_, used_ + shape.size), shape.size);
        const std::size_t place = parts_.size();
        parts_.emplace_back();
        Part part = next(Part{dyn::reshape(old, shape.dims)});
        parts_[place] = dyn::reshape(part.value(), {shape.size});
        return part;
    }

    /// The whole vector after the step.
    Value after() const {
        return parts_.empty() ? before_ : dyn::embed(dyn::concat(parts_, 0), 0, 0, before_.dims()[0]);
    }

private:
    Value before_;
    std::vector<Value> parts_;
    std::size_t used_ = 0;
};

/// The shape rule of a layer from sequences [length, `in`] to [length, `out`].
constexpr Inferred sequence_of(const Dims& x, std::size_t in, std::size_t out) {
    if (x.rank != 2) return {ranks_differ, {x.rank, 2}};
    if (x[0] == 0) return {sequence_is_empty, {}};
    return with_width(x, in, out);
}

}  // namespace nn
}  // namespace tenon
