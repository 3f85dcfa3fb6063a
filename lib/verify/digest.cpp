// What is hashed, and how.
#include "verify/digest.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <bit>

#include "tenon/ops/dyn.hpp"

namespace tenon::verify {
namespace {

static_assert(std::endian::native == std::endian::little, "digests are of little-endian elements");

void require(bool done) {
    if (!done) fail("libcrypto could not compute SHA-256");
}

}  // namespace

Hash::Hash() : context_{EVP_MD_CTX_new(), EVP_MD_CTX_free} {
    require(context_ != nullptr && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

void Hash::add(std::string_view item) {
    const std::uint64_t length = item.size();
    require(EVP_DigestUpdate(context_.get(), &length, sizeof length) == 1 &&
            EVP_DigestUpdate(context_.get(), item.data(), item.size()) == 1);
}

void Hash::add(const Array& array) {
    add({static_cast<const char*>(array.block().get()), array.size() * array.dtype().bits / 8});
}

std::string Hash::hex() {
    std::array<unsigned char, 32> digest{};
    require(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::pair<std::string, std::string> graph_digests(const Program& program, const std::function<bool(NodeId)>& fixed) {
    Hash graph;
    Hash weights;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        graph.add(fmt::format("{} {} {}", dyn::describe(node.op), node.parents, to_string(node.type)));
        if (!fixed(id)) continue;
        if (node.op.is<source::Constant>()) graph.add(node.value);
        if (node.op.is<source::Parameter>()) weights.add(node.value);
    }
    graph.add(fmt::format("{} {}", program.inputs, program.outputs));
    return {graph.hex(), weights.hex()};
}

}  // namespace tenon::verify
