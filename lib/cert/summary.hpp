// A certificate in a few numbers, and numbers in a few digits.
#pragma once

#include "tenon/cert/certificate.hpp"

namespace tenon::cert {

/// The range of all of the graph's outputs, and the most round-off at any of them.
Range output_range(const Certificate& certificate, const Program& program);
float output_round_off(const Certificate& certificate, const Program& program);

/// The end of an interval in so many digits, rounded down if `direction` is -1 and up if it is 1.
std::string outward(double end, int direction, int digits = 9);

}  // namespace tenon::cert
