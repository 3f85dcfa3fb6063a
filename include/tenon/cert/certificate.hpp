// A numerical certificate as plain data. Nothing in it is trusted until `check` has rebuilt it.
#pragma once

#include "tenon/backend/profile.hpp"
#include "tenon/files/path.hpp"

namespace tenon::cert {

/// The version of the JSON layout, and that of the bound rules.
inline constexpr int format_version = 1;
inline constexpr int rules_version = 2;

struct Range {
    float lo = 0;
    float hi = 0;
};

/// What is assumed of one input, parameter, constant or noise. The digests fix it element by element.
struct SourceRow {
    NodeId node = 0;
    std::string kind;
    bool exact = false;  ///< Whether it is the value that the graph stores, and no other.
    Range enclosure;
};

/// What holds for every element of one node, over the whole region.
struct Row {
    NodeId node = 0;
    std::string op;
    std::string type;
    std::string rule;     ///< The name of its contract.
    Range enclosure;      ///< Holds the exact value and the computed one.
    float round_off = 0;  ///< At least |computed - exact|.
};

/// SHA-256, in hexadecimal, of what the certificate is about.
struct Digests {
    std::string graph;    ///< Operations, shapes, wiring and constants.
    std::string weights;  ///< The values of the exact parameters.
    std::string region;   ///< The ranges of the other sources.
};

struct Certificate {
    int rules = rules_version;
    std::string profile_name{};
    std::string registry_name{};
    Digests digests{};
    std::vector<SourceRow> sources{};
    std::vector<Row> ranges{};  ///< One for each node.
    std::vector<backend::AuditRow> audit{};

    /// Writes JSON, replacing the file in one step.
    void save(const Path& path) const;
    /// Fails, naming the cause, unless the file is a certificate in a known format.
    static Certificate load(const Path& path);
};

}  // namespace tenon::cert
