// Digests that tie a stored claim to its graph and weights.
#pragma once

#include <openssl/types.h>

#include <functional>

#include "tenon/graph/program.hpp"

namespace tenon::verify {

/// SHA-256 of a list of items, each after its length, so that no two lists give the same bytes.
class Hash {
public:
    Hash();

    void add(std::string_view item);
    void add(const Array& array);
    std::string hex();

private:
    std::shared_ptr<EVP_MD_CTX> context_;
};

/// That of the graph with its constants, and that of its weights. A stored value counts only if it is `fixed`.
std::pair<std::string, std::string> graph_digests(const Program& program, const std::function<bool(NodeId)>& fixed);

}  // namespace tenon::verify
