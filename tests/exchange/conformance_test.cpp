// ONNX's own cases, from Debian's libonnx-testdata: each gives the right values, or is refused with an `Error`.
#include <filesystem>
#include <iostream>

#include "exchange/onnx/tensors.hpp"
#include "support/checks.hpp"
#include "tenon/backend/executable.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/ir/arithmetic.hpp"

namespace fs = std::filesystem;
using tenon::Array;

namespace {

constexpr const char* root = "/usr/share/libonnx-testdata/data";

tenon::onnx::Stored read_tensor(const fs::path& folder, const std::string& what, std::size_t i) {
    onnx::TensorProto tensor;
    const bool parsed =
        tensor.ParseFromString(tenon::files::read_bytes(folder / (what + "_" + std::to_string(i) + ".pb")));
    REQUIRE(parsed);
    tenon::onnx::Folder beside{folder};
    return tenon::onnx::decode(tensor, beside);
}

bool close(const Array& actual, const Array& expected) {
    const Array a = tenon::ir::arithmetic<double>().convert(actual);
    const Array b = tenon::ir::arithmetic<double>().convert(expected);
    return a.dims() == b.dims() &&
           std::equal(a.data<double>(), a.data<double>() + a.size(), b.data<double>(), [](double x, double y) {
               return x == y || (std::isnan(x) && std::isnan(y)) || std::abs(x - y) <= 1e-5 + 1e-3 * std::abs(y);
           });
}

/// Integer and boolean inputs are mostly shapes and axes, so they are held at the case's values.
bool gives_expected_values(const fs::path& folder) {
    const fs::path data = folder / "test_data_set_0";
    onnx::ModelProto model;
    model.ParseFromString(tenon::files::read_bytes(folder / "model.onnx"));
    tenon::onnx::Options options;
    std::vector<Array> inputs;
    std::size_t count = 0;
    for (const auto& input : model.graph().input()) {
        if (std::ranges::any_of(model.graph().initializer(),
                                [&](const auto& tensor) { return tensor.name() == input.name(); }))
            continue;
        if (!input.type().has_tensor_type()) break;
        const auto [array, kind] = read_tensor(data, "input", count++);
        if (kind == tenon::onnx::Item::real) {
            options.shapes.push_back(inputs.emplace_back(array).dims());
        } else {
            const tenon::DType dtype =
                kind == tenon::onnx::Item::boolean ? tenon::dtype_of<bool> : tenon::dtype_of<std::int64_t>;
            options.fixed[input.name()] = tenon::ir::builtin_arithmetic(dtype)->convert(array);
        }
    }

    tenon::backend::Executable plan{tenon::onnx::read(folder / "model.onnx", options)};
    std::vector<const void*> addresses;
    for (const Array& input : inputs) addresses.push_back(input.block().get());
    count = 0;
    return std::ranges::all_of(plan.run(addresses), [&](const Array& result) {
        return close(result, read_tensor(data, "output", count++).array);
    });
}

}  // namespace

TEST_CASE("no case gives a wrong value" * doctest::skip(!fs::exists(root))) {
    const bool verbose = std::getenv("TENON_SHOW_REFUSALS") != nullptr;  // NOLINT(concurrency-mt-unsafe)
    std::size_t passed = 0;
    std::size_t refused = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{root}) {
        if (entry.path().filename() != "model.onnx") continue;
        try {
            const bool right = gives_expected_values(entry.path().parent_path());
            CHECK_MESSAGE(right, entry.path().string());
            ++passed;
        } catch (const tenon::Error& error) {
            if (verbose) std::cout << entry.path().parent_path().filename() << ": " << error.what() << '\n';
            ++refused;
        }
    }
    MESSAGE(passed, " cases pass, and ", refused, " are refused");
    CHECK(passed >= 450);
}
