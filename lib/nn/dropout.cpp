// Dropout's line in a summary.
#include "tenon/nn/dropout.hpp"

#include <fmt/core.h>

namespace tenon::nn {

std::string detail::dropout_name(double p) { return fmt::format("Dropout({})", p); }

}  // namespace tenon::nn
