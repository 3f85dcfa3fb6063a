// What is hashed, and how.
#include "cert/digest.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <bit>

#include "cert/sources.hpp"
#include "tenon/ops/dyn.hpp"

namespace tenon::cert {
namespace {

static_assert(std::endian::native == std::endian::little, "digests are of little-endian elements");

/// SHA-256 of a list of items, each after its length, so that no two lists give the same bytes.
class Hash {
public:
    Hash() { require(context_ != nullptr && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1); }

    void add(std::string_view item) {
        const std::uint64_t length = item.size();
        require(EVP_DigestUpdate(context_.get(), &length, sizeof length) == 1 &&
                EVP_DigestUpdate(context_.get(), item.data(), item.size()) == 1);
    }
    void add(const Array& array) {
        add({static_cast<const char*>(array.block().get()), array.size() * array.dtype().bits / 8});
    }

    std::string hex() {
        std::array<unsigned char, 32> digest{};
        require(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
        return fmt::format("{:02x}", fmt::join(digest, ""));
    }

private:
    static void require(bool done) {
        if (!done) fail("libcrypto could not compute SHA-256");
    }

    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

Digests digests_of(const Program& program, const Sources& sources) {
    Hash graph;
    Hash weights;
    Hash region;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        graph.add(fmt::format("{} {} {}", dyn::describe(node.op), node.parents, to_string(node.type)));
        if (range_of(sources, id) != nullptr) continue;
        if (node.op.is<source::Constant>()) graph.add(node.value);
        if (node.op.is<source::Parameter>()) weights.add(node.value);
    }
    graph.add(fmt::format("{} {}", program.inputs, program.outputs));
    for (const auto& [node, ends] : sources) {
        region.add(std::to_string(node));
        region.add(ends.lower);
        region.add(ends.upper);
    }
    return {graph.hex(), weights.hex(), region.hex()};
}

}  // namespace tenon::cert
