// Fitting the arrays in files to a dataset's fields.
#pragma once

#include "tenon/data/dataset.hpp"

namespace tenon::data {

/// Fails, naming `source`, if `samples` of a field would pass `memory_limit`.
void require_room(const std::string& source, std::size_t samples, const Type& field);

/// `array` as samples of the type `field`, whose shape may differ from the file's by axes of length 1, or where one of
/// the two is flat. Fails, naming `source`, if the shape or an element does not fit.
Array as_field(const std::string& source, const Array& array, const Type& field);

/// The same, with unsigned bytes divided by 255.
Array as_pixels(const std::string& source, const Array& array, const Type& field);

}  // namespace tenon::data
