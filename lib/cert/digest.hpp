// Tying a certificate to its graph, weights and region.
#pragma once

#include <span>

#include "tenon/cert/certificate.hpp"
#include "tenon/verify/box.hpp"

namespace tenon::cert {

Digests digests_of(const Program& program, std::span<const verify::Ends> regions);

}  // namespace tenon::cert
