// Tying a certificate to its graph, weights and region.
#pragma once

#include "tenon/cert/certificate.hpp"
#include "tenon/cert/sources.hpp"

namespace tenon::cert {

/// For canonical sources. A stored value that has a range is left out, so the whole family has one digest.
Digests digests_of(const Program& program, const Sources& sources);

}  // namespace tenon::cert
