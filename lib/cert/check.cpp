// The checker: it rebuilds a certificate, and compares.
#include "tenon/cert/check.hpp"

#include "cert/compare.hpp"
#include "cert/generate.hpp"
#include "cert/sources.hpp"
#include "cert/summary.hpp"

namespace tenon::cert {

Checked check(const Certificate& claimed, const Program& program, std::span<const Source> sources,
              const backend::Profile& profile, const Registry& registry) {
    ir::validate(program);
    Sources assumed = canonical(program, sources);
    Certificate actual = heading(program, assumed, profile, registry);
    compare_headings(claimed, actual, program);
    derive_rows(actual, program, assumed, profile, registry);
    compare_rows(claimed, actual, program);
    return {std::move(actual), program, std::move(assumed), profile};
}

backend::Profile Checked::profile() const {
    backend::Profile own = profile_;
    own.name = certificate_.profile_name;  // the caller's text may be gone
    return own;
}

Range Checked::range() const { return output_range(certificate_, program_); }
float Checked::round_off() const { return output_round_off(certificate_, program_); }

std::vector<float> Checked::error_trace() const {
    std::vector<float> trace;
    for (const Row& row : certificate_.ranges) trace.push_back(row.round_off);
    return trace;
}

}  // namespace tenon::cert
