// The rules for casts, argmax and indices that are not known.
#include "ops/discrete.hpp"

#include <fmt/core.h>

#include "tenon/ops/functions.hpp"

namespace tenon::bound {
namespace {

/// Every integer up to this is a binary32 number, and every binary32 number from it on is an integer.
constexpr double exact_limit = 0x1p24;

Value truncated(const Value& x) {
    return where(less_mask(abs(x), exact_limit), dyn::cast(dyn::cast(x, dtype_of<int>), dtype_of<float>), x);
}

Value floor_of(const Value& x) {
    const Value whole = truncated(x);
    return whole - less_mask(x, whole);
}

/// Round-off takes the whole interval wherever `parted` is not zero, and nothing elsewhere.
Bound jumping(const Value& lower, const Value& upper, const Value& parted) {
    return {lower, upper, where(parted, above(upper - lower), 0)};
}

Bound truth(const Bound& x) { return jumping(where(mignitude(x), 1, 0), where(magnitude(x), 1, 0), x.error); }

/// An integer type holds [least, end). Its greatest value lies in [most_below, most_above].
struct Limits {
    double end;
    double least;
    double most_below;
    double most_above;

    explicit Limits(DType dtype)
        : end{std::ldexp(1, static_cast<int>(dtype.bits) - (dtype.kind == DType::Kind::signed_integer ? 1 : 0))},
          least{dtype.kind == DType::Kind::signed_integer ? -end : 0},
          most_below{end > exact_limit ? end * (1 - unit_roundoff) : end - 1},
          most_above{end > exact_limit ? end : end - 1} {}
};

/// 0, 1, ..., length - 1 along `axis` of the shape `dims`.
Value positions(const Builder& builder, const Dims& dims, std::size_t axis) {
    const auto length = static_cast<double>(dims[axis]);
    if (length > exact_limit) fail(fmt::format("an axis of {} is too long to index in binary32", dims[axis]));
    const Dims own = Dims{dims[axis]} + Dims::filled(dims.rank - axis - 1, 1);
    return dyn::broadcast_to(length - dyn::countdown(builder, {dtype_of<float>, own}), dims);
}

}  // namespace

Bound as_interval(const Bound& x) {
    const DType dtype = x.lower.dtype();
    if (dtype.is_real()) return x;
    const Value near = dyn::cast(x.lower, dtype_of<float>);
    if (dtype.bits <= 16) return Bound::point(near);
    const Value exact = less_mask(abs(near), exact_limit);
    return {where(exact, near, below(near)), where(exact, near, above(near)), dyn::full_like(near, 0)};
}

Bound in_type(const Bound& x, DType dtype) {
    // Both runs give integers, so ends move inward to integers, and an error below 1 is none.
    const Bound whole{0 - floor_of(-x.lower), floor_of(x.upper), floor_of(x.error)};
    if (dtype == dtype_of<bool>) return truth(whole);
    const Limits limits{dtype};
    const Value fits = less_mask(whole.upper, limits.end) *
                       max(less_mask(limits.least, whole.lower), equal_mask(limits.least, whole.lower));
    const Bound wrapped =
        jumping(where(fits, whole.lower, limits.least), where(fits, whole.upper, limits.most_above), whole.error);
    return {wrapped.lower, wrapped.upper, where(fits, whole.error, wrapped.error)};
}

Bound enclose_conversion(const prim::Cast& cast, const Bound& x) {
    if (cast.to == dtype_of<bool>) return truth(x);
    if (!cast.from.is_real() && !cast.to.is_real()) return in_type(x, cast.to);
    if (!cast.from.is_real()) {
        // Rounding is monotone, so it stays between binary32 ends. It adds u |x|, but only past 2^24.
        const Value size = magnitude(x);
        return {x.lower, x.upper,
                where(less_mask(exact_limit, size), add_up(x.error, mul_up(size, unit_roundoff)), x.error)};
    }
    if (cast.to.is_real()) return x;
    // Truncation and saturation are monotone.
    const Limits limits{cast.to};
    return jumping(min(max(truncated(x.lower), limits.least), limits.most_below),
                   min(max(truncated(x.upper), limits.least), limits.most_above), x.error);
}

Bound enclose_conversion(const prim::Argmax& argmax, const Bound& x) {
    // An element cannot win if its upper end is below another's lower end.
    const std::size_t axis = argmax.axis;
    const Dims& dims = x.lower.dims();
    const auto most = [&](const Value& v) { return dyn::amax(v, axis, axis + 1); };
    const Value beaten = less_mask(x.upper, dyn::spread(most(x.lower), axis, axis + 1, dims));
    const Value index = positions(x.lower.builder(), dims, axis);
    return jumping(0 - most(where(beaten, -exact_limit, -index)), most(where(beaten, 0, index)), most(x.error));
}

Bound picked(const Bound& indices, std::size_t shared_axes, std::size_t length) {
    const Dims& own = indices.lower.dims();
    const Dims dims{own.size(0, shared_axes), own.size(shared_axes), length};
    const auto spread = [&](const Value& v) { return dyn::broadcast_to(dyn::reshape(v, dims.with(2, 1)), dims); };
    return prim::Equal::enclose(Bound{spread(indices.lower), spread(indices.upper), spread(indices.error)},
                                Bound::point(positions(indices.lower.builder(), dims, 2)));
}

Bound if_in_range(const Bound& indices, std::size_t length, const Bound& y) {
    if (indices.lower.dims().size() == 0) return y;
    const Value inside =
        less_mask(-1, indices.lower) * less_mask(indices.upper, constant_below(static_cast<double>(length)));
    return only_where(dyn::broadcast_to(dyn::amax(-inside), y.lower.dims()), y);
}

Bound enclose_gather(const prim::Gather& gather, const Bound& table, const Bound& indices) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    constexpr std::size_t most_candidates = std::size_t{1}
                                            << 24;  // past it, every row counts as one that can be picked
    const std::size_t shared = gather.shared_axes;
    const Dims& rows = table.lower.dims();
    const Dims result = gather.shape(rows, indices.lower.dims()).dims;
    const Dims all{rows.size(0, shared), indices.lower.dims().size(shared), rows[shared], rows.size(shared + 1)};
    const Value possible =
        all.size() > most_candidates ? Value{} : dyn::spread(picked(indices, shared, rows[shared]).upper, 3, 4, all);
    const auto most = [&](const Value& part) {
        Value candidates = dyn::reshape(part, all.with(1, 1));
        if (possible) candidates = where(possible, dyn::broadcast_to(candidates, all), -infinity);
        return dyn::reshape(dyn::broadcast_to(dyn::amax(candidates, 2, 3), {all[0], all[1], all[3]}), result);
    };
    const Value parted = dyn::spread(indices.error, indices.error.rank(), result.rank, result);
    Bound y = jumping(-most(-table.lower), most(table.upper), parted);
    y.error = where(parted, y.error, most(table.error));
    return if_in_range(indices, rows[shared], y);
}

}  // namespace tenon::bound
