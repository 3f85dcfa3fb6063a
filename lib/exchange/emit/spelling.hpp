// Types, values and primitives as C++ source that means the same on 32-bit and 64-bit targets.
#pragma once

#include "tenon/graph/program.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::firmware {

/// Such as "float". Fails unless the type is built in.
std::string spell(DType dtype);
/// Such as "2, 3".
std::string spell(const Dims& dims);
std::string spell(const Policy& policy);
/// The type of an elementwise primitive, or the value of any other.
std::string spell(const Op& op);

/// The definition of a `constexpr` array that holds exactly these elements.
std::string define_array(const std::string& name, const Array& array);

/// A string literal in printable ASCII. It is safe in a comment too.
std::string quoted(std::string_view text);

/// Fails unless `name` can name a namespace.
void require_identifier(const std::string& name);

}  // namespace tenon::firmware
