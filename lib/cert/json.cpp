// The file format of certificates.
#include <fmt/core.h>

#include "files/json.hpp"
#include "tenon/cert/certificate.hpp"
#include "tenon/files/text.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon {
namespace backend {

NLOHMANN_JSON_SERIALIZE_ENUM(Trust,
                             {{Trust::assumed, "assumed"}, {Trust::tested, "tested"}, {Trust::defining, "defining"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AuditRow, node, op, kernel, provider, device, trust, evidence, rounding, subnormals,
                                   fused, order)

}  // namespace backend

namespace cert {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, lo, hi)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceRow, node, kind, exact, enclosure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, node, op, type, rule, enclosure, round_off)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Digests, graph, weights, region)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Certificate, rules, profile_name, registry_name, digests, sources, ranges, audit)

namespace {

using nlohmann::json;

constexpr std::string_view format_name = "tenon-certificate";
constexpr std::size_t file_limit = std::size_t{256} << 20;

json document_of(const Certificate& certificate) {
    json document = certificate;
    document["format"] = format_name;
    document["version"] = format_version;
    return document;
}

Certificate parse(const std::string& text) {
    const json document = files::parse_json(text);
    if (!document.is_object() || document.value("format", "") != format_name) fail("it is not a Tenon certificate");
    if (document.at("version") != format_version) {
        fail(fmt::format("its format version is {}, but this release reads version {}", document.at("version").dump(),
                         format_version));
    }
    auto certificate = document.get<Certificate>();
    // What is checked must be all that the file says: no extra field, and no number that was rounded to fit.
    if (const json changes = json::diff(document, document_of(certificate)); !changes.empty()) {
        fail(fmt::format("{} is not a field, or holds a value that the field cannot",
                         changes[0].at("path").get<std::string>()));
    }
    return certificate;
}

}  // namespace

void Certificate::save(const Path& path) const {
    const StandardArithmetic standard;
    files::write_bytes(path, document_of(*this).dump(1) + '\n');
}

Certificate Certificate::load(const Path& path) {
    const StandardArithmetic standard;
    const std::string text = files::read_text(path, {}, file_limit);
    try {
        return parse(text);
    } catch (const json::exception& error) {
        fail(fmt::format("{}: it is not a valid certificate: {}", path.text, error.what()));
    } catch (const Error& error) {
        fail(fmt::format("{}: {}", path.text, error.what()));
    }
}

}  // namespace cert
}  // namespace tenon
