// The exact oracle, on Boost's rationals. It shares no arithmetic with the library's own types.
#include <boost/multiprecision/gmp.hpp>
#include <boost/multiprecision/mpfr.hpp>

#include "support/oracles.hpp"
#include "tenon/ir/interpreter.hpp"

namespace tenon {
namespace {

namespace mp = boost::multiprecision;

struct Exact {
    mp::number<mp::gmp_rational, mp::et_off> value;

    Exact() = default;
    explicit Exact(decltype(value) rational) : value{std::move(rational)} {}
    template <class T>
        requires std::is_arithmetic_v<T>
    explicit Exact(T number) : value{static_cast<double>(number)} {}

    /// Toward zero, and saturating: only casts to integers and to bool use it.
    template <class T>
        requires std::is_arithmetic_v<T>
    explicit operator T() const {
        if constexpr (std::same_as<T, bool>) return value != 0;
        const mp::mpz_int whole = numerator(value) / denominator(value);
        const mp::mpz_int least{std::numeric_limits<T>::lowest()};
        return static_cast<T>(std::clamp(whole, least, mp::mpz_int{std::numeric_limits<T>::max()}));
    }

    Exact operator-() const { return Exact{-value}; }
    Exact operator+(const Exact& other) const { return Exact{value + other.value}; }
    Exact operator-(const Exact& other) const { return Exact{value - other.value}; }
    Exact operator*(const Exact& other) const { return Exact{value * other.value}; }
    Exact operator/(const Exact& other) const { return Exact{value / other.value}; }
    bool operator<(const Exact& other) const { return value < other.value; }
    bool operator<=(const Exact& other) const { return value <= other.value; }
    bool operator==(const Exact& other) const { return value == other.value; }

    static Exact sqrt(const Exact& x) { return x.through(mpfr_sqrt); }
    static Exact exp(const Exact& x) { return Exact{std::max(x.value, decltype(value){-2000})}.through(mpfr_exp); }
    static Exact log(const Exact& x) { return x.through(mpfr_log); }
    static Exact sin(const Exact& x) { return x.through(mpfr_sin); }
    static Exact cos(const Exact& x) { return x.through(mpfr_cos); }
    static Exact tanh(const Exact& x) { return x.through(mpfr_tanh); }
    static Exact erf(const Exact& x) { return x.through(mpfr_erf); }

    Exact through(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) const {
        mp::mpfr_float_backend<125> wide;
        mpfr_set_q(wide.data(), value.backend().data(), MPFR_RNDN);
        function(wide.data(), wide.data(), MPFR_RNDN);
        if (mpfr_number_p(wide.data()) == 0) fail("the exact value does not exist");
        Exact result;
        mpfr_get_q(result.value.backend().data(), wide.data());
        return result;
    }
};

bool between(const Exact& x, const verify::Ends& ends, std::size_t i) {
    const std::size_t at = ends.lower.size() == 1 ? 0 : i;
    return Exact{ends.lower.data<float>()[at]} <= x && x <= Exact{ends.upper.data<float>()[at]};
}

}  // namespace

template <>
struct ElementTraits<Exact> {
    static constexpr DType dtype{DType::Kind::custom};
};

namespace test {

ExactRun::ExactRun(const Program& program, const std::vector<Array>& arguments)
    : values_{ir::evaluate(program, ir::arithmetic<Exact>(), Policy::reference(), arguments)} {
    for (Array& value : values_) value = ir::arithmetic<Exact>().convert(value);
}

bool ExactRun::within(NodeId node, const verify::Ends& ends) const {
    for (std::size_t i = 0; i < values_[node].size(); ++i) {
        if (!between(values_[node].data<Exact>()[i], ends, i)) return false;
    }
    return true;
}

bool ExactRun::combination_within(NodeId node, const Array& weights, const verify::Ends& ends) const {
    const std::size_t size = values_[node].size();
    for (std::size_t row = 0; row < weights.dims()[0]; ++row) {
        Exact total;
        for (std::size_t i = 0; i < size; ++i)
            total = total + Exact{weights.data<float>()[row * size + i]} * values_[node].data<Exact>()[i];
        if (!between(total, ends, row)) return false;
    }
    return true;
}

bool ExactRun::near(NodeId node, const Array& computed, float distance) const {
    const Array converted = ir::arithmetic<Exact>().convert(computed);
    for (std::size_t i = 0; i < computed.size(); ++i) {
        if (Exact{distance} < num::abs(converted.data<Exact>()[i] - values_[node].data<Exact>()[i])) return false;
    }
    return true;
}

}  // namespace test
}  // namespace tenon
