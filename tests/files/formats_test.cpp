// Safetensors and NPY.
#include <limits>

#include "support/checks.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/files/npy.hpp"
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

Array npy(const std::string& descr, const std::string& fortran, const std::string& shape, const std::string& body) {
    const std::string header = "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
    const std::string version_2{2, 0, static_cast<char>(header.size()), 0, 0, 0};
    return files::read_npy(scratch_file("a.npy", "\x93NUMPY" + version_2 + header + body));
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

TEST_CASE("NPY in either order and either byte order") {
    using Cube = Tensor<std::uint8_t, 2, 3, 2>;
    CHECK(Cube::from(npy("'|u1'", "True", "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13"s)) ==
          Cube::generate(std::identity{}));
    CHECK(Tensor<std::int16_t, 2>::from(npy("'>i2'", "False", "(2,)", "\1\0\xff\xfe"s)) ==
          Tensor<std::int16_t, 2>{256, -2});
    CHECK(Tensor<float>::from(npy("'>f2'", "False", "()", "\x3e\0"s)).item() == 1.5F);
    CHECK(Tensor<bool, 2>::from(npy("'|b1'", "False", "(2L,)", "\0\1"s)) == Tensor<bool, 2>{false, true});
    CHECK(npy("'<f8'", "True", "(0, 3)", "").type() == Tensor<double, 0, 3>::type);

    CHECK_THROWS_WITH(npy("'|O'", "False", "(1,)", "x"), Contains("it holds '|O'"));
    CHECK_THROWS_WITH(npy("[('a', '<f4')]", "False", "(1,)", "abcd"), Contains("it holds records"));
    CHECK_THROWS_WITH(npy("'<f4'", "False", "(2,)", "abcd"), Contains("takes 8 bytes, but the file has 4"));
    CHECK_THROWS_WITH(npy("'<f4'", "False", "(-1,)", ""), Contains("shape in the NPY header is damaged"));
    CHECK_THROWS_WITH(npy("'<f4'", "False", "(1,1,1,1,1,1,1,1,1)", "abcd"), Contains("limit of 8"));
    CHECK_THROWS_WITH((void)files::read_npy(scratch_file("a.npz", "PK\3\4")), Contains("NPZ"));
}

TEST_CASE("NPY is written as NumPy writes it") {
    files::write_npy(scratch("b.npy"), Tensor<std::int16_t, 2>{1, -2}.array());
    CHECK(files::read_bytes(scratch("b.npy")) ==
          "\x93NUMPY\1\0\x76\0{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }"s + std::string(60, ' ') +
              "\n\1\0\xfe\xff"s);
    for (const Array& array : {Tensor<double>{0.1}.array(), Tensor<float, 2, 1>{{1}, {2}}.array()}) {
        files::write_npy(scratch("b.npy"), array);
        CHECK(test::same_bits(files::read_npy(scratch("b.npy")), array));
    }
}
