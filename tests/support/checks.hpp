// Small helpers that most tests use.
#pragma once

#include <doctest/doctest.h>

#include <sstream>

#include "tenon/tensor/array.hpp"

namespace tenon::test {

using doctest::Contains;

std::string text(const auto& value) {
    std::ostringstream out;
    out << value;
    return out.str();
}

/// Whether two arrays of a built-in type have the same bits, with all NaNs taken as one.
bool same_bits(const Array& a, const Array& b);

/// A path in a new folder that is removed when the program ends.
std::string scratch(const std::string& name);

/// The same, holding `bytes`.
std::string scratch_file(const std::string& name, std::string_view bytes);

/// A path under ../shared/data, and whether it exists. Tests that need one are skipped without it.
std::string shared_data(const std::string& name);
bool has_shared_data(const std::string& name);

}  // namespace tenon::test
