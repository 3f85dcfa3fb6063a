// One ONNX node as its converter sees it. Converters know nothing of protobuf.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <variant>

#include "tenon/ops/dyn.hpp"

namespace tenon::onnx {

using Ints = std::vector<std::int64_t>;

/// The most elements in one value.
inline constexpr std::size_t element_limit = std::size_t{1} << 30;
/// The most steps of a sequence or a loop, and the most nodes that unrolling may lead to.
inline constexpr std::int64_t step_limit = 10'000;
inline constexpr std::size_t node_limit = 2'000'000;
/// The most elements in a value that is computed when loading, and the most work on all such values.
inline constexpr std::size_t table_limit = std::size_t{1} << 24;
inline constexpr std::size_t work_limit = std::size_t{1} << 28;

/// An ONNX value. Integers that are known when loading are held in float64, so that shape arithmetic runs on the
/// ordinary operations; integer inputs are `int`. A boolean is 0 or 1 in any element type.
struct Item {
    enum Kind : std::uint8_t { real, integer, boolean };

    Value value;
    Kind kind = real;

    Item() = default;
    Item(Value node, Kind of = real) : value{std::move(node)}, kind{of} {}
};

/// A tensor of the file: floats as they are, and the rest in float64.
struct Stored {
    Array array;
    Item::Kind kind = Item::real;
};

/// A graph inside a node. Calling it records its nodes on these arguments.
using Body = std::function<std::vector<Item>(const std::vector<Item>&)>;

/// Nothing stands for a kind of attribute that no converter reads.
using Attribute = std::variant<std::monostate, std::int64_t, float, std::string, Ints, std::vector<float>,
                               std::vector<std::string>, Stored, Body>;

/// The graph under construction, and which of its values are known when loading.
class Scope {
public:
    const Builder& builder() const { return builder_; }

    /// Whether it depends on no input, and on no rounding: its computed value is its exact one.
    bool is_known(const Value& x);
    /// The elements of a known value.
    Array elements(const Value& x);
    std::vector<double> numbers(const Value& x);

    Value constant(const std::vector<double>& numbers, const Dims& dims, DType dtype = dtype_of<double>) const;
    /// Whether an integer fits in 32 bits. Only then is arithmetic on it the same at every width, and exact here.
    bool is_narrow(const Value& x);
    /// `x` in another element type.
    Value convert(const Value& x, DType dtype);

    /// Zeros for a converter to fill, at a cost of `each` an element. Fails past the limits.
    std::vector<double> table(std::size_t count, std::size_t each = 1);

private:
    void spend(std::size_t count, std::size_t each);
    /// Charges for computing each node of `part`, at `each` a scalar operation.
    void spend(const Program& part, std::size_t each);
    bool is_exact(const Value& x);

    Builder builder_;
    std::size_t spent_ = 0;
    std::map<NodeId, bool> exact_;
    std::vector<bool> fixed_;  ///< Whether a node depends on no input.
};

class Call {
public:
    Call(Scope& owner, std::int64_t version, std::vector<Item> inputs, std::size_t results,
         std::map<std::string, Attribute> attributes)
        : scope{owner},
          opset{version},
          wanted{results},
          inputs_{std::move(inputs)},
          attributes_{std::move(attributes)} {}

    Scope& scope;
    std::int64_t opset;
    std::size_t wanted;  ///< The number of outputs, up to the last that has a name.

    std::size_t count() const { return inputs_.size(); }
    bool has(std::size_t i) const { return i < count() && inputs_[i].value; }
    const Item& item(std::size_t i) const;
    /// An input that must be floating-point.
    const Value& real(std::size_t i) const;
    /// An input that must be known when loading.
    std::vector<double> numbers(std::size_t i) const;
    Ints ints(std::size_t i) const;
    /// `result`. Fails if it or an input is an integer that is not narrow.
    Item arithmetic(Item result) const;
    /// Inputs from `first` on, in one element type.
    std::vector<Value> unified(std::size_t first = 0) const;

    template <class T>
    std::optional<T> find(const std::string& name) {
        const auto found = attributes_.find(name);
        if (found == attributes_.end()) return std::nullopt;
        if (!std::holds_alternative<T>(found->second)) fail("its attribute '" + name + "' has the wrong type");
        read_.insert(name);
        return std::get<T>(found->second);
    }
    std::int64_t integer(const std::string& name, std::optional<std::int64_t> otherwise = {});
    bool flag(const std::string& name, bool otherwise = false) { return integer(name, otherwise ? 1 : 0) != 0; }
    float number(const std::string& name, float otherwise) { return find<float>(name).value_or(otherwise); }
    std::string text(const std::string& name, const std::string& otherwise) {
        return find<std::string>(name).value_or(otherwise);
    }
    /// A list that older opsets give as an attribute, and newer ones as input i.
    std::optional<Ints> list(const std::string& name, std::size_t i);

    /// Fails if the converter left an attribute unread, since it could change the meaning.
    void require_all_read() const;

private:
    std::vector<Item> inputs_;
    std::map<std::string, Attribute> attributes_;
    std::set<std::string> read_;
};

/// Counts a negative axis from the end. Fails unless it is below `rank`.
std::size_t axis_of(std::int64_t axis, std::size_t rank);
/// Fails if a length is negative, or the size is above the limit.
Dims dims_of(const Ints& lengths);
std::size_t length_of(std::int64_t length);
/// Fails if too many nodes come before `latest`.
void require_within_node_limit(const Value& latest);

/// NumPy's broadcasting.
Dims broadcast_shape(const Dims& a, const Dims& b);
Value stretch(const Value& x, const Dims& to);
std::vector<Value> broadcast_all(std::vector<Value> values);

/// The entries of `x` along `axis` that `int` indices name.
Value take(const Value& x, std::size_t axis, const Value& indices);

/// The parts, side by side along a new axis.
Value stack(std::vector<Value> parts, std::size_t axis);

/// The results of a node, or its only one.
struct Results : std::vector<Item> {
    Results() = default;
    Results(std::vector<Item> items) : vector{std::move(items)} {}
    Results(const Item& only) : vector{only} {}
    Results(const Value& only) : vector{Item{only}} {}
};

/// Certificates number the nodes, and compilers evaluate arguments in different orders. So in a converter, at most one
/// argument of a call may record nodes.
using Converters = std::map<std::string, std::function<Results(Call&)>>;

void add_elementwise(Converters& table);
void add_constants(Converters& table);
void add_arrangements(Converters& table);
void add_reductions(Converters& table);
void add_layers(Converters& table);
void add_windows(Converters& table);
void add_recurrences(Converters& table);
void add_control(Converters& table);

}  // namespace tenon::onnx
