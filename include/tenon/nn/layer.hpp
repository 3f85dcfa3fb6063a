// What a layer is, and how its state is found.
//
// A layer is a small constexpr struct over one sample. It has:
//   forward(x, parts...)   generic, so that it runs on tensors and traces on variables
//   parts()                optional: `nn::parts(...)` of its `Parameter`s, `Buffer`s and `Child`ren, in the order of
//   its
//                          state, and a `Mode` if it acts otherwise in training. `forward` receives a tensor or
//                          variable for each parameter and buffer, a callable for each child, and the mode.
//   output(dims)           optional: a static shape rule, for short errors. Without it `forward` gives the shape.
//   name()                 optional: its line in a summary
//   takes_tokens           optional: true if its input holds `int`s
#pragma once

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/unpack.hpp>

#include "tenon/nn/mode.hpp"
#include "tenon/tensor/init.hpp"

namespace tenon::nn {

namespace hana = boost::hana;

/// What a tensor of the state is for. A counter is a buffer that files hold as an integer.
enum class Role : std::uint8_t { parameter, buffer, counter };

/// A trained tensor of a layer.
template <std::size_t... Lengths>
struct Parameter {
    using shape = Shape<Lengths...>;
    static constexpr Role role = Role::parameter;
    std::string_view name;
    init::Scheme init;
};

/// A tensor of a layer that the optimizer leaves alone. The layer may change it; see `Mode::update`.
template <std::size_t... Lengths>
struct Buffer {
    using shape = Shape<Lengths...>;
    std::string_view name;
    init::Scheme init;
    Role role = Role::buffer;
};

/// A layer inside a layer. Without a name it goes by its position.
template <class L>
struct Child {
    std::string_view name;
    L layer;
};
template <class L>
Child(std::string_view, L) -> Child<L>;

template <class... Parts>
constexpr hana::basic_tuple<Parts...> parts(const Parts&... all) {
    return hana::basic_tuple<Parts...>{all...};
}

/// Checked more closely where it meets an input; see `Accepts`.
template <class L>
concept Layer = std::is_class_v<L> && std::copyable<L> && !Operand<L>;

template <class L>
concept TakesTokens = L::takes_tokens;

/// The element type of the input of a layer that computes in `T`.
template <Layer L, Real T>
using InputElement = std::conditional_t<TakesTokens<L>, int, T>;

/// A tensor of the state, with its name from the root, such as "0.weight".
struct Slot {
    std::string name;
    Dims dims;
    init::Scheme init;
    Role role = Role::parameter;
};

namespace detail {

template <Layer L>
constexpr auto parts_of(const L& layer) {
    if constexpr (requires { layer.parts(); }) {
        return layer.parts();
    } else {
        return parts();
    }
}

template <Layer L>
using PartsOf = decltype(parts_of(std::declval<L>()));

/// A list of shapes, joined by `+`.
template <class... Ss>
struct Shapes {
    static constexpr std::size_t count = sizeof...(Ss);
    static constexpr std::size_t elements = (Ss::size + ... + 0);

    template <class... More>
    Shapes<Ss..., More...> operator+(Shapes<More...>) const;
};

template <class Part>
struct StateShapes {
    using type = Shapes<typename Part::shape>;
};
template <>
struct StateShapes<Mode> {
    using type = Shapes<>;
};
template <class... Parts>
struct StateShapes<hana::basic_tuple<Parts...>> {
    using type = decltype((Shapes<>{} + ... + typename StateShapes<Parts>::type{}));
};
template <class L>
struct StateShapes<Child<L>> : StateShapes<PartsOf<L>> {};

/// The shapes of all parameters and buffers in a layer or in one of its parts, in order.
template <Layer L>
using StateOfLayer = typename StateShapes<PartsOf<L>>::type;
template <class Part>
using StateOfPart = typename StateShapes<Part>::type;

/// The number of trained elements in a part.
template <class Part>
inline constexpr std::size_t trained_elements = 0;
template <std::size_t... Lengths>
inline constexpr std::size_t trained_elements<Parameter<Lengths...>> = Shape<Lengths...>::size;
template <class... Parts>
inline constexpr std::size_t trained_elements<hana::basic_tuple<Parts...>> = (trained_elements<Parts> + ... + 0);
template <class L>
inline constexpr std::size_t trained_elements<Child<L>> = trained_elements<PartsOf<L>>;

/// `prefix` and the name of a part.
std::string part_name(const std::string& prefix, std::string_view name, std::size_t position);

/// Such as "Linear(2, 8)".
std::string with_sizes(std::string_view name, std::initializer_list<std::size_t> sizes);

void add_slot(std::vector<Slot>& slots, const std::string& prefix, std::string_view name, std::size_t position,
              const Dims& dims, const init::Scheme& init, Role role);

template <Layer L>
[[gnu::noinline]] void collect_slots(const L& layer, const std::string& prefix, std::vector<Slot>& slots) {
    hana::fold_left(parts_of(layer), std::size_t{0}, [&]<class Part>(std::size_t position, const Part& part) {
        if constexpr (requires { part.init; }) {
            add_slot(slots, prefix, part.name, position, Part::shape::dims, part.init, part.role);
        } else if constexpr (StateOfPart<Part>::count > 0) {
            collect_slots(part.layer, part_name(prefix, part.name, position), slots);
        }
        return position + 1;
    });
}

}  // namespace detail

/// Every parameter and buffer of `layer`, in the order of its state.
template <Layer L>
std::vector<Slot> slots_of(const L& layer) {
    std::vector<Slot> slots;
    detail::collect_slots(layer, {}, slots);
    return slots;
}

/// A layer with its state, ready to call. `Entry` is `Array` to compute, and `Value` to trace. It borrows the state.
template <Layer L, Real T, class Entry>
    requires std::same_as<Entry, Array> || std::same_as<Entry, Value>
class Bound {
public:
    Bound(const L& layer, const Entry* state, Mode mode = {}) : layer_{layer}, state_{state}, mode_{mode} {}

    /// For an objective that acts otherwise in training.
    Mode mode() const { return mode_; }

    template <class... Args>
    [[gnu::noinline]] auto operator()(const Args&... args) const {
        return hana::unpack(detail::parts_of(layer_), [&]<class... Parts>(const Parts&... part) {
            [[maybe_unused]] const Entry* next = state_;
            // Braces evaluate from left to right.
            return hana::unpack(hana::basic_tuple<decltype(bind(part, next))...>{bind(part, next)...},
                                [&](const auto&... bound) { return layer_.forward(args..., bound...); });
        });
    }

private:
    template <template <std::size_t...> class Part, std::size_t... Lengths>
    static auto bind(const Part<Lengths...>& /*part*/, const Entry*& next) {
        if constexpr (std::same_as<Entry, Array>) {
            return Tensor<T, Lengths...>::from(*next++);
        } else {
            return Var<T, Lengths...>{*next++};
        }
    }

    template <class Inner>
    Bound<Inner, T, Entry> bind(const Child<Inner>& part, const Entry*& next) const {
        return {part.layer, std::exchange(next, next + detail::StateOfLayer<Inner>::count), mode_};
    }

    Mode bind(const Mode& /*part*/, const Entry*& /*next*/) const { return mode_; }

    L layer_;
    const Entry* state_;
    Mode mode_;
};

namespace detail {

template <class L, class In>
constexpr Inferred infer_output() {
    if constexpr (requires { L::output(In::dims); }) {
        return L::output(In::dims);
    } else if constexpr (requires { L::template output<In>(); }) {
        return L::template output<In>();
    } else {
        return std::invoke_result_t<Bound<L, float, Value>, VarOf<InputElement<L, float>, In>>::shape::dims;
    }
}

}  // namespace detail

/// The shape of the layer's result for one sample of shape `In`, or the fault.
template <Layer L, AnyShape In>
inline constexpr Inferred output_of = detail::infer_output<std::remove_const_t<L>, In>();

/// Whether a sample of shape `In` fits the layer, and each layer inside it the next.
template <class L, class In>
concept Accepts = Layer<std::remove_const_t<L>> && output_of<std::remove_const_t<L>, In>.ok;

template <class L, AnyShape In>
    requires Accepts<L, In>
using Output = ShapeFrom<output_of<std::remove_const_t<L>, In>.dims>;

}  // namespace tenon::nn
