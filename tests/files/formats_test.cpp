// Safetensors and NPY.
#include <limits>

#include "support/checks.hpp"
#include "tenon/files/safetensors.hpp"
#include "tenon/tensor/tensor.hpp"

using namespace tenon;
using namespace std::string_literals;
using test::Contains;
using test::scratch;
using test::scratch_file;

namespace {

files::NamedArrays safetensors(const std::string& header, const std::string& body) {
    const std::string length{static_cast<char>(header.size()), 0, 0, 0, 0, 0, 0, 0};
    return files::read_safetensors(scratch_file("a.safetensors", length + header + body));
}

Array tensor_t(const std::string& dtype, const std::string& shape, const std::string& offsets,
               const std::string& body) {
    return safetensors(R"({"t":{"dtype":")" + dtype + R"(","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}}",
                       body)
        .at("t");
}

}  // namespace

TEST_CASE("safetensors round-trips arrays and metadata") {
    files::NamedArrays written{{"a", Tensor<std::uint8_t, 3>{1, 2, 3}.array()},
                               {"b", Tensor<float, 2, 1>{{1.5F}, {-0.0F}}.array()},
                               {"c", Tensor<std::int64_t>{-7}.array()},
                               {"empty", Tensor<double, 0, 2>{}.array()}};
    written.metadata["note"] = "kept";
    files::write_safetensors(scratch("b.safetensors"), written);
    const files::NamedArrays read = files::read_safetensors(scratch("b.safetensors"));
    REQUIRE(read.size() == 4);
    for (const auto& [name, array] : written) CHECK(test::same_bits(read.at(name), array));
    CHECK(read.metadata == std::map<std::string, std::string>{{"note", "kept"}, {"tenon.format", "1"}});
}

TEST_CASE("16-bit floats are widened exactly") {
    CHECK(Tensor<float, 4>::from(tensor_t("F16", "[4]", "[0,8]", "\0\xbe\1\0\xff\x7b\0\x7c"s)) ==
          Tensor<float, 4>{-1.5F, 0x1p-24F, 65504, std::numeric_limits<float>::infinity()});
    CHECK(Tensor<float>::from(tensor_t("BF16", "[]", "[0,2]", "\xc0\x3f")).item() == 1.5F);
}

TEST_CASE("a damaged safetensors file is refused by cause") {
    CHECK_THROWS_WITH(tensor_t("F32", "[2]", "[0,8]", "abcd"), Contains("tensor 't': it lies at bytes 0 to 8"));
    CHECK_THROWS_WITH(tensor_t("F32", "[2]", "[0,4]", "abcd"), Contains("float32[2] takes 8 bytes"));
    CHECK_THROWS_WITH(tensor_t("F32", "[4294967296,4294967296]", "[0,0]", ""), Contains("too large"));
    CHECK_THROWS_WITH(tensor_t("F8_E4M3", "[1]", "[0,1]", "a"), Contains("F8_E4M3 is not supported"));
    CHECK_THROWS_WITH(safetensors(R"({"t":{}})", ""), Contains("header is damaged"));
    CHECK_THROWS_WITH(safetensors(R"({"__metadata__":{"tenon.format":"2"}})", ""), Contains("format version is 2"));
    CHECK_THROWS_WITH((void)files::read_safetensors(scratch_file("pickle", "PK\3\4 and so on")),
                      Contains("not a safetensors file"));
}
