// Tying a proof to its graph, weights and property.
#pragma once

#include "tenon/verify/proof.hpp"

namespace tenon::verify {

/// A proof with the three digests, and nothing else.
Proof blank_proof(const Program& program, const Property& property);

}  // namespace tenon::verify
