// VNN-LIB properties. A file describes the inputs and outputs that must not occur together.
#pragma once

#include <optional>

#include "tenon/files/path.hpp"
#include "tenon/verify/property.hpp"

namespace tenon::vnnlib {

using verify::Constraint;
using verify::Number;
using verify::Property;
using verify::Region;
using verify::Term;

/// Reads VNN-LIB 1.0, or 2.0 with one network, gzipped or not. Every input needs a lower and an upper bound.
Property read(const Path& path);

/// A row of VNN-COMP's instances.csv.
struct Instance {
    std::string network;  ///< As written. A relative name starts from the list's folder.
    std::string property;
    std::optional<double> timeout;
};

/// Reads rows of a network, a property and optionally seconds. Later columns are ignored, as are a title and a header.
std::vector<Instance> read_instances(const Path& path);

}  // namespace tenon::vnnlib
