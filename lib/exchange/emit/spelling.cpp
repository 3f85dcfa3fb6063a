// Writing C++ literals.
#include "exchange/emit/spelling.hpp"

#include <fmt/format.h>

#include <charconv>

#include "tenon/ops/primitives.hpp"

namespace tenon::firmware {
namespace {

using namespace prim;

template <class T>
std::string literal(T x) {
    if constexpr (Native<T>) {
        if (std::isfinite(x)) {
            std::array<char, 32> digits{};  // fmt's hexadecimal floats follow the locale
            std::to_chars(digits.begin(), digits.end(), std::abs(x), std::chars_format::hex);
            return fmt::format("{}0x{}{}", std::signbit(x) ? "-" : "", digits.data(),
                               std::same_as<T, float> ? "F" : "");
        }
        return fmt::format("std::bit_cast<{}>(::tenon::num::Bits<{}>{{{:#x}U}})", spell(dtype_of<T>),
                           spell(dtype_of<T>), std::bit_cast<num::Bits<T>>(x));
    } else if constexpr (std::is_signed_v<T>) {
        return x == std::numeric_limits<T>::min() ? fmt::format("{} - 1", x + 1) : fmt::format("{}", x + 0);
    } else {
        return fmt::format("{}{}", x, std::same_as<T, bool> ? "" : "U");
    }
}

std::string fields(const Slide& s) { return "{" + spell(Dims{s.taps, s.stride, s.dilation, s.before, s.after}) + "}"; }
std::string fields(const Window& w) { return fmt::format("{{{}, {}}}", fields(w.rows), fields(w.columns)); }

// What stands between the braces of each primitive that is neither elementwise nor a view.
std::string fields(const Embed& p) { return "{}, " + spell(Dims{p.axis, p.start, p.length, p.step}); }
std::string fields(const Concat& p) { return "{}, " + spell(Dims{p.axis}); }
std::string fields(const Gather& p) { return "{}, " + spell(Dims{p.shared_axes}); }
std::string fields(const Scatter& p) { return "{}, " + spell(Dims{p.length, p.shared_axes}); }
std::string fields(const Reducing auto& p) { return "{{}, " + spell(Dims{p.first, p.last}) + "}"; }
std::string fields(const Matmul& p) { return p.transposed ? "{}, true" : ""; }
std::string fields(const Conv& p) {
    return fmt::format("{{}}, prim::Conv::{}, {}, {}", std::array{"forward", "transposed", "weights"}[p.form],
                       fields(p.window), spell(Dims{p.groups, p.height, p.width}));
}
std::string fields(const Windowed& p) {
    return fmt::format("{{{{}}, {}, prim::Outside::{}}}", fields(p.window),
                       p.outside == Outside::zero ? "zero" : "nearest");
}
std::string fields(const Overlap& p) {
    return fields(static_cast<const Windowed&>(p)) + ", " + spell(Dims{p.height, p.width});
}
std::string fields(const Softmax& /*p*/) { return {}; }
std::string fields(const Standardize& p) { return fmt::format("{{}}, {:#x}U", p.epsilon_bits); }
std::string fields(const Noise& p) { return "{}, " + literal(p.stream); }
std::string fields(const BatchMean& /*p*/) { return {}; }
std::string fields(const Argmax& p) { return fmt::format("{{}}, ::tenon::dtype_of<{}>, {}", spell(p.from), p.axis); }

/// "prim::BatchMean" for "batch_mean".
std::string class_of(std::string_view name) {
    std::string text = "prim::";
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (name[i] != '_') text += i == 0 || name[i - 1] == '_' ? static_cast<char>(name[i] - 'a' + 'A') : name[i];
    }
    return text;
}

}  // namespace

std::string spell(DType dtype) {
    if (!visit_builtin(dtype, [](auto /*zero*/) {})) fail("a header cannot compute in " + to_string(dtype));
    if (dtype.is_real()) return dtype.bits == 32 ? "float" : "double";
    if (dtype == dtype_of<int>) return "int";
    return dtype == dtype_of<bool> ? "bool" : "std::" + to_string(dtype) + "_t";
}

std::string spell(const Dims& dims) { return fmt::to_string(fmt::join(dims, ", ")); }

std::string spell(const Policy& policy) {
    const auto order = [](const Order& of) {
        return fmt::format("{{{}, {}}}", of.block == Order{}.block ? "SIZE_MAX" : std::to_string(of.block), of.lanes);
    };
    return fmt::format("{{{}, {}, {}}}", policy.fused, order(policy.across), order(policy.along));
}

std::string spell(const Op& op) {
    return All::visit<std::string>(op, [&]<class P>(const P& primitive) -> std::string {
        if constexpr (UserDefined<P> || Viewing<P>) {
            fail("a header cannot call a user's primitive");
        } else if constexpr (std::same_as<P, Cast>) {
            return "fw::Convert<" + spell(primitive.to) + ">";
        } else if constexpr (Pointwise<P>) {
            return class_of(P::name);
        } else {
            return class_of(P::name) + "{" + fields(primitive) + "}";
        }
    });
}

std::string define_array(const std::string& name, const Array& array) {
    constexpr std::size_t per_line = 6;
    std::string text =
        fmt::format("inline constexpr {} {}[{}]{{", spell(array.dtype()), name, std::max<std::size_t>(array.size(), 1));
    visit_builtin(array.dtype(), [&]<class T>(T /*zero*/) {
        for (std::size_t i = 0; i < array.size(); ++i)
            text.append(i % per_line == 0 ? "\n    " : " ").append(literal(array.data<T>()[i])).push_back(',');
    });
    return text + "\n};\n";
}

std::string quoted(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
        result += plain ? std::string{c} : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
    return result + '"';
}

void require_identifier(const std::string& name) {
    constexpr std::string_view taken =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
        " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
        " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline"
        " int long main mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
        " register reinterpret_cast requires return short signed sizeof static static_assert static_cast std struct"
        " switch template tenon this thread_local throw true try typedef typeid typename union unsigned using virtual"
        " void volatile wchar_t while xor xor_eq ";
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const auto may_follow = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; };
    if (name.empty() || !is_letter(name[0]) || !std::ranges::all_of(name, may_follow))
        fail("the name " + quoted(name) + " is not a letter followed by letters, digits and underscores");
    if (taken.find(' ' + name + ' ') != std::string_view::npos)
        fail("the name " + quoted(name) + " is reserved in C++");
}

}  // namespace tenon::firmware
