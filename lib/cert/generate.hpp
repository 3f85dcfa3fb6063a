// The two halves of making a certificate, for a valid graph and canonical sources.
#pragma once

#include "tenon/cert/certificate.hpp"
#include "tenon/cert/registry.hpp"
#include "tenon/cert/sources.hpp"

namespace tenon::cert {

/// What the certificate is about: its names, digests and audit.
Certificate heading(const Program& program, const Sources& sources, const backend::Profile& profile,
                    const Registry& registry);

/// What it says: fills in `sources` and `ranges`.
void derive_rows(Certificate& certificate, const Program& program, const Sources& sources, const Policy& policy,
                 const Registry& registry);

}  // namespace tenon::cert
