// Comparing a claimed certificate with a rebuilt one. Each function fails, naming the first difference.
#pragma once

#include "tenon/cert/certificate.hpp"

namespace tenon::cert {

/// The version of the rules, the names, the digests and the audit.
void compare_headings(const Certificate& claimed, const Certificate& actual, const Program& program);

/// The sources and the rows: bit for bit under the same rules, and by implication if the claimed rules are older.
void compare_rows(const Certificate& claimed, const Certificate& actual, const Program& program);

}  // namespace tenon::cert
