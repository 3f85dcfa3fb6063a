// The compiled parts of the test helpers.
#include "support/checks.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

namespace tenon::test {

bool same_bits(const Array& a, const Array& b) {
    bool same = false;
    visit_builtin(a.dtype(), [&]<class T>(T) {
        same = a.type() == b.type() && std::equal(a.data<T>(), a.data<T>() + a.size(), b.data<T>(), [](T x, T y) {
                   return (x == y && std::signbit(x) == std::signbit(y)) || (std::isnan(x) && std::isnan(y));
               });
    });
    return same;
}

std::string scratch(const std::string& name) {
    struct Folder {
        std::filesystem::path path =
            std::filesystem::temp_directory_path() / ("tenon-test-" + std::to_string(std::random_device{}()));
        Folder() { std::filesystem::create_directory(path); }
        ~Folder() {
            std::error_code ignored;
            std::filesystem::remove_all(path, ignored);
        }
    };
    static const Folder folder;
    return folder.path / name;
}

std::string scratch_file(const std::string& name, std::string_view bytes) {
    std::ofstream{scratch(name), std::ios::binary} << bytes;
    return scratch(name);
}

std::string shared_data(const std::string& name) {
    const char* root = std::getenv("TENON_SHARED");  // NOLINT(concurrency-mt-unsafe)
    return std::string{root != nullptr ? root : "../shared"} + "/data/" + name;
}

bool has_shared_data(const std::string& name) { return std::filesystem::exists(shared_data(name)); }

}  // namespace tenon::test
