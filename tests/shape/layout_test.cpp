// Strided layouts.
#include "tenon/shape/layout.hpp"

#include <vector>

#include "support/checks.hpp"
#include "support/random.hpp"

using namespace tenon;

namespace {

std::vector<std::size_t> positions(const Layout& layout) {
    std::vector<std::size_t> all;
    layout.for_each([&](std::size_t /*index*/, std::size_t position) { all.push_back(position); });
    return all;
}

}  // namespace

TEST_CASE("a layout visits its elements in row-major order") {
    CHECK(positions({{2, 3}, {1, 2}, 10}) == std::vector<std::size_t>{10, 12, 14, 11, 13, 15});
    CHECK(positions(Layout::dense({}, 4)) == std::vector<std::size_t>{4});
    CHECK(positions(Layout::dense({2, 0})).empty());
}

TEST_CASE("a reshaped layout has the same elements in the same order") {
    test::Random random{1};
    std::size_t strided = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        Layout from = Layout::dense({random.between(1, 4), random.between(1, 4), random.between(1, 4)}, 7);
        from.strides[random.below(3)] *= random.below(3);
        Dims to;
        for (std::size_t rest = from.dims.size(); rest > 1 && to.rank < 8;) {
            const std::size_t factor = to.rank == 7 ? rest : random.between(1, 4);
            if (rest % factor != 0) continue;
            to.push_back(factor);
            rest /= factor;
        }
        if (const auto reshaped = from.reshaped(to)) {
            REQUIRE(positions(*reshaped) == positions(from));
            strided += from.is_dense() ? 0U : 1U;
        }
    }
    CHECK(strided > 300);
}
