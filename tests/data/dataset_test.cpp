// Datasets, their loaders, and batches.
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

#include "data/batches.hpp"
#include "support/checks.hpp"
#include "tenon/data/loaders.hpp"

using namespace tenon;
using namespace std::string_literals;
using test::Contains;

TEST_CASE("a dataset is a random-access view") {
    const auto dataset = data::from_tensors(Tensor<float, 3, 2>{{1, 2}, {3, 4}, {5, 6}}, Tensor<int, 3>{7, 8, 9});
    static_assert(ranges::random_access_range<decltype(dataset)>);
    CHECK(get<0>(dataset[1]) == Tensor<float, 2>{3, 4});
    const auto label = [](const auto& sample) { return get<1>(sample).item(); };
    CHECK((dataset | ranges::views::reverse | ranges::views::transform(label) | ranges::to_vector) ==
          std::vector{9, 8, 7});
    CHECK_THROWS_WITH((void)dataset[3], "the dataset has no sample 3");
}

TEST_CASE("IDX images and labels are checked once, at the loader") {
    const std::string images = test::scratch_file("images", "\0\0\x08\3\0\0\0\1\0\0\0\2\0\0\0\2\0\xff\x33\0"s);
    const std::string labels = test::scratch_file("labels", "\0\0\x08\1\0\0\0\1\5"s);
    CHECK(data::from_idx<Tensor<float, 4>>(images, labels)[0] ==
          std::tuple{Tensor<float, 4>{0, 1, 0.2F, 0}, Tensor<int>{5}});
    CHECK(data::from_idx<Tensor<double, 1, 2, 2>>(images, labels).size() == 1);
    CHECK_THROWS_WITH((data::from_idx<Tensor<float, 3, 3>>(images, labels)), Contains("shape [2, 2], but [3, 3]"));
    const std::string two = test::scratch_file("two", "\0\0\x08\1\0\0\0\2\5\6"s);
    CHECK_THROWS_WITH((data::from_idx<Tensor<float, 4>>(images, two)), Contains("has 2 labels"));
}

TEST_CASE("an epoch holds each sample once, in an order of its own") {
    const auto dataset = data::from_tensors(Tensor<int, 10>::generate(std::identity{}));
    data::Batches batches{dataset.columns(), 4, true, 1};
    const auto epoch = [&](std::size_t number) {
        std::vector<int> seen;
        for (std::size_t batch = 3 * number; batch < 3 * number + 3; ++batch) {
            std::array<const void*, 1> field{};
            batches.draw(batch, field);
            std::copy_n(static_cast<const int*>(field[0]), batches.size_of(batch), std::back_inserter(seen));
        }
        return seen;
    };
    const std::vector<int> first = epoch(0);
    CHECK(std::ranges::is_permutation(first, std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
    CHECK(epoch(1) != first);
    CHECK(epoch(0) == first);
}
