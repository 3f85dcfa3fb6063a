// Checking shapes, and converting elements without a silent loss.
#include "data/fields.hpp"

#include <fmt/core.h>

#include <cmath>
#include <range/v3/algorithm/equal.hpp>
#include <range/v3/view/remove.hpp>

#include "tenon/scalar/environment.hpp"

namespace tenon::data {
namespace {

Dims fitted_shape(const std::string& source, const Array& array, const Dims& sample) {
    if (array.dims().rank == 0) fail(source + ": it holds one number, but an axis of samples is expected");
    const Dims stored = array.dims().sub(1);
    const bool flat = (sample.rank == 1 || stored.rank == 1) && sample.size() == stored.size();
    if (!flat && !ranges::equal(stored | ranges::views::remove(1U), sample | ranges::views::remove(1U))) {
        fail(fmt::format("{}: its samples have shape {}, but {} is expected", source, to_string(stored),
                         to_string(sample)));
    }
    return Dims{array.dims()[0]} + sample;
}

template <class T>
bool holds(double x) {
    if constexpr (std::same_as<T, int>) {
        return x >= std::numeric_limits<int>::min() && x <= std::numeric_limits<int>::max() && x == std::trunc(x);
    } else {
        return std::isfinite(static_cast<T>(x)) || !std::isfinite(x);
    }
}

template <class T>
Array converted(const std::string& source, const Array& array, const Dims& dims, T divisor) {
    if (array.dtype() == dtype_of<T>) return {{dtype_of<T>, dims}, array.block()};
    return Array::build<T>(dims, [&](T* out) {
        visit_builtin(array.dtype(), [&]<class From>(From /*zero*/) {
            const From* from = array.data<From>();
            for (std::size_t i = 0, size = array.size(); i < size; ++i) {
                if ((sizeof(From) > 2) && !holds<T>(static_cast<double>(from[i]))) {
                    fail(fmt::format("{}: sample {} holds {}, which does not fit {}", source, i / dims.size(1),
                                     static_cast<double>(from[i]), to_string(dtype_of<T>)));
                }
                out[i] = static_cast<T>(from[i]) / divisor;  // NOLINT(bugprone-signed-char-misuse)
            }
        });
    });
}

Array fitted(const std::string& source, const Array& array, const Type& field, std::uint8_t divisor) {
    const StandardArithmetic standard;
    const Dims dims = fitted_shape(source, array, field.dims);
    require_room(source, dims[0], field);
    if (field.dtype == dtype_of<float>) return converted<float>(source, array, dims, divisor);
    if (field.dtype == dtype_of<double>) return converted<double>(source, array, dims, divisor);
    return converted<int>(source, array, dims, divisor);
}

}  // namespace

void require_room(const std::string& source, std::size_t samples, const Type& field) {
    if (samples > memory_limit / std::max<std::size_t>(field.dims.size() * (field.dtype.bits / 8), 1)) {
        fail(fmt::format("{}: {} samples of {} take more than the limit of {} bytes", source, samples, to_string(field),
                         memory_limit));
    }
}

Array as_field(const std::string& source, const Array& array, const Type& field) {
    return fitted(source, array, field, 1);
}

Array as_pixels(const std::string& source, const Array& array, const Type& field) {
    return fitted(source, array, field, array.dtype() == dtype_of<std::uint8_t> ? 255 : 1);
}

}  // namespace tenon::data
