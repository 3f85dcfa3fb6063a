// From a graph and its intervals to layers.
#pragma once

#include "tenon/verify/box.hpp"
#include "verify/enclosure.hpp"
#include "verify/linear/draft.hpp"

namespace tenon::verify::linear {

/// Which nodes matter to one node's bounds, and which of them are worth a sweep of their own.
struct Survey {
    enum Need : std::uint8_t { none, kept, sign, all };  ///< One that is `kept` gets no sweep, but may be split.

    std::vector<bool> needed;
    std::vector<bool> varies;  ///< Whether it is real and depends on the input.
    std::vector<Need> tighten;

    /// Over a box, intervals are exact up to the first product. Over a ball they are not.
    Survey(const Program& program, NodeId target, bool ball, bool splits);
};

/// Linear functions of the input and of the bounded node, whose coefficients lie in intervals.
struct Combinations {
    Ends of_input;  ///< [functions, elements], or empty if they are all zero.
    Ends of_output;
};

/// What a search needs beyond bounds.
struct Extras {
    const Combinations* combinations = nullptr;  ///< They become one more layer.
    bool splits = false;                         ///< Whether neurons get halves.
    bool exact = false;                          ///< Whether to cover the exact network alone.
};

class Lowering {
public:
    /// `local` has the bound of each needed node, with the error that the node itself adds.
    Lowering(const Program& program, const Survey& survey, const Enclosure& enclosure,
             const std::vector<bound::Bound>& local, const Extras& extras);

    std::vector<Draft> layers;
    std::vector<std::size_t> layer_of;  ///< For the nodes that vary.

    /// Adds the layer of combinations of the node `target`.
    void combine(NodeId target, const Combinations& combinations);

private:
    using Operand = std::pair<bound::Bound, std::optional<std::size_t>>;  // with its layer, if it varies

    std::size_t lower(NodeId id);
    std::size_t add(Draft draft);
    std::size_t interval(const bound::Bound& y);
    std::size_t pointwise(const Op& op, const std::vector<Operand>& in, const bound::Bound& y);
    static Draft relaxed(const Op& op, const std::vector<Operand>& in, const bound::Bound& y);
    static Draft sloped(Relaxation relaxation, const std::vector<Operand>& in, const bound::Bound& y);
    void halve(std::size_t layer, const Op& op, const std::vector<Operand>& in);
    std::size_t addition(const std::vector<Operand>& in, const bound::Bound& y);
    std::size_t linked(NodeId id, const std::vector<Operand>& in, const bound::Bound& y, bool moves);
    std::size_t product(NodeId id, std::vector<Operand> in, bound::Bound y, std::size_t terms);
    std::size_t maximum(const Op& op, const Operand& x, const bound::Bound& y);
    std::size_t normalised(const Op& op, const Operand& x, const bound::Bound& y);

    const Program* program_;
    const Survey* survey_;
    const Enclosure* enclosure_;
    const std::vector<bound::Bound>* local_;
    Extras extras_;
};

}  // namespace tenon::verify::linear
