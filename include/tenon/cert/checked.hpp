// A certificate that the checker has rebuilt, and replaying executions against it.
#pragma once

#include "tenon/backend/executable.hpp"
#include "tenon/cert/certificate.hpp"
#include "tenon/cert/registry.hpp"
#include "tenon/cert/sources.hpp"

namespace tenon::cert {

/// Only `check` makes one. It keeps what the certificate is about.
class Checked {
public:
    /// The rebuilt certificate, under today's rules.
    const Certificate& certificate() const { return certificate_; }
    const Program& program() const { return program_; }
    /// In graph order.
    const Sources& sources() const { return sources_; }
    backend::Profile profile() const;

    /// The range of all outputs, and a bound on |computed - exact| at any of them.
    Range range() const;
    float round_off() const;
    /// That bound for each node.
    std::vector<float> error_trace() const;

private:
    friend Checked check(const Certificate&, const Program&, std::span<const Source>, const backend::Profile&,
                         const Registry&);

    Checked(Certificate certificate, Program program, Sources sources, const backend::Profile& profile)
        : certificate_{std::move(certificate)},
          program_{std::move(program)},
          sources_{std::move(sources)},
          profile_{profile} {}

    Certificate certificate_;
    Program program_;
    Sources sources_;
    backend::Profile profile_;
};

/// An execution whose every value lies in its row.
struct Replay {
    std::vector<Array> values;  ///< Of every node, in the node's type.
    std::vector<Array> results;
};

/// Takes the values of every node from anywhere. Fails, naming the node and the element, if one leaves its source's
/// range or its row.
Replay replay_values(const Checked& checked, std::vector<Array> values);

/// Takes them from the interpreter in software binary32, under the certificate's profile.
Replay replay(const Checked& checked, std::span<const Array> arguments);

/// Takes them from a Plan, whose audit must be the certificate's. The profile in `options` is not used.
Replay replay_native(const Checked& checked, std::span<const Array> arguments, backend::Options options = {});

template <AnyTensor... Args>
Replay replay(const Checked& checked, const Args&... arguments) {
    return replay(checked, std::vector<Array>{arguments.array()...});
}

template <AnyTensor... Args>
Replay replay_native(const Checked& checked, const Args&... arguments) {
    return replay_native(checked, std::vector<Array>{arguments.array()...});
}

}  // namespace tenon::cert
