// Writing a property in C++: linear comparisons of inputs and outputs, joined by `&&`, `||` and `!`.
// Each number is the exact value of its `double`.
#pragma once

#include "tenon/ir/graph.hpp"
#include "tenon/verify/property.hpp"

namespace tenon::verify {

struct Linear;
class Quantity;

class Condition {
public:
    Condition(bool truth);

    friend Condition operator&&(const Condition& a, const Condition& b) { return a.joined(b, true); }
    friend Condition operator||(const Condition& a, const Condition& b) { return a.joined(b, false); }
    Condition operator!() const;

    /// The property that it holds throughout `region`.
    Property over(const Ends& region, std::size_t outputs) const;

    struct Tree;

private:
    friend class Quantity;
    explicit Condition(Tree tree);
    Condition joined(const Condition& other, bool all) const;

    std::shared_ptr<const Tree> tree_;
};

/// A number plus multiples of inputs and outputs.
class Quantity {
public:
    /// Fails unless it is finite.
    Quantity(double number);
    static Quantity variable(bool output, std::size_t index);

    friend Quantity operator+(const Quantity& a, const Quantity& b) { return a.plus(b, 1); }
    friend Quantity operator-(const Quantity& a, const Quantity& b) { return a.plus(b, -1); }
    friend Quantity operator*(double factor, const Quantity& a) { return Quantity{0}.plus(a, factor); }
    friend Quantity operator*(const Quantity& a, double factor) { return factor * a; }
    Quantity operator-() const { return -1 * *this; }
    Quantity operator/(double divisor) const;

    friend Condition operator<=(const Quantity& a, const Quantity& b) { return a.at_most(b, false); }
    friend Condition operator<(const Quantity& a, const Quantity& b) { return a.at_most(b, true); }
    friend Condition operator>=(const Quantity& a, const Quantity& b) { return b <= a; }
    friend Condition operator>(const Quantity& a, const Quantity& b) { return b < a; }

private:
    explicit Quantity(const Linear& form);
    Quantity plus(const Quantity& other, double factor) const;
    Condition at_most(const Quantity& other, bool strict) const;

    std::shared_ptr<const Linear> form_;
};

/// The inputs or the outputs of a graph, in row-major order.
class Variables {
public:
    Variables(bool output, std::size_t size) : output_{output}, size_{size} {}

    std::size_t size() const { return size_; }
    /// Fails if the index is out of range.
    Quantity operator[](std::size_t index) const;

    /// That each is at least `least` and at most `most`.
    Condition within(double least, double most) const;
    /// That this one is above all others.
    Condition is_largest(std::size_t index) const;

private:
    bool output_;
    std::size_t size_;
};

/// A function from the outputs, or from the inputs and the outputs, to a `Condition`.
template <class F>
concept Claim = std::is_invocable_r_v<Condition, const F&, Variables> ||
                std::is_invocable_r_v<Condition, const F&, Variables, Variables>;

/// The property that `claim` holds for `graph` throughout `region`.
template <Float32Tensor Out, Float32Tensor In, Claim F>
Property property_of(const Graph<Out(In)>& /*graph*/, const Box<In>& region, const F& claim) {
    const Variables outputs{true, Out::size()};
    if constexpr (std::invocable<const F&, Variables>) {
        return Condition{claim(outputs)}.over(Ends::of(region), Out::size());
    } else {
        return Condition{claim(Variables{false, In::size()}, outputs)}.over(Ends::of(region), Out::size());
    }
}

}  // namespace tenon::verify
