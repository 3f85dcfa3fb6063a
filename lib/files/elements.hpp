// Between the bytes of a file and the elements of an array.
#pragma once

#include <bit>
#include <string_view>

#include "tenon/tensor/array.hpp"

namespace tenon::files {

/// How a file stores one element.
struct Encoding {
    /// The 16-bit formats that are read as float32, which holds their values exactly.
    enum class Narrow : std::uint8_t { no, binary16, bfloat16 };

    DType dtype;
    Narrow narrow = Narrow::no;
    std::endian order = std::endian::little;
};

/// Fails, naming `source`, if a shape read from it has more than `max_rank` axes.
void require_rank(const std::string& source, std::size_t rank);

/// Fails, naming `source`, unless `body` holds exactly the elements of the shape `dims`.
/// Elements that need no conversion stay where they lie, if the `owner` of `body` is given.
Array decode(const std::string& source, std::string_view body, const Encoding& encoding, const Dims& dims,
             const std::shared_ptr<const void>& owner = {});

/// The little-endian bytes of an array of a built-in type. They live as long as the array does.
std::string_view bytes_of(const Array& array);

}  // namespace tenon::files
