// A tensor whose shape and element type are known only at run time.
#pragma once

#include "tenon/scalar/dtype.hpp"
#include "tenon/shape/dims.hpp"
#include "tenon/tensor/storage.hpp"

namespace tenon {

/// The element type and shape of a value.
struct Type {
    DType dtype;
    Dims dims;

    friend constexpr bool operator==(const Type&, const Type&) = default;
};

/// Such as "float32[2, 3]".
inline std::string to_string(const Type& type) { return to_string(type.dtype) + to_string(type.dims); }

/// Fails unless a value of type `found` is what `what` should be.
inline void require_type(const Type& found, const Type& wanted, const std::string& what) {
    if (found != wanted) fail(what + " is " + to_string(found) + ", but " + to_string(wanted) + " is expected");
}

/// Immutable, row-major, and cheap to copy. Graphs, files and datasets hold these; `Tensor` is the checked view.
class Array {
public:
    Array() = default;

    /// Shares `block`, which holds elements of `type`.
    Array(const Type& type, std::shared_ptr<const void> block) : type_{type}, block_{std::move(block)} {}

    /// A new array, whose elements `fill` writes through the pointer that it is given.
    template <Element T, std::invocable<T*> Fill>
    static Array build(const Dims& dims, Fill fill) {
        auto block = detail::allocate<T>(dims.size());
        fill(block.get());
        return {{dtype_of<T>, dims}, std::move(block)};
    }

    const Type& type() const { return type_; }
    const Dims& dims() const { return type_.dims; }
    DType dtype() const { return type_.dtype; }
    std::size_t size() const { return type_.dims.size(); }
    const std::shared_ptr<const void>& block() const { return block_; }

    /// The elements, which must be of type `T`.
    template <Element T>
    const T* data() const {
        if (dtype() != dtype_of<T>)
            fail("an array of " + to_string(dtype()) + " was read as " + to_string(dtype_of<T>));
        return static_cast<const T*>(block_.get());
    }

private:
    Type type_;
    std::shared_ptr<const void> block_;
};

}  // namespace tenon
