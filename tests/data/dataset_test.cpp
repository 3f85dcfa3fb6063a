// Datasets, their loaders, and batches.
#include <filesystem>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

#include "data/batches.hpp"
#include "support/checks.hpp"
#include "tenon/tenon.hpp"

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

TEST_CASE("shuffling, splitting and batching keep samples whole") {
    const auto dataset = data::from_tensors(Tensor<int, 10>::generate(std::identity{}),
                                            Tensor<double, 10, 1>::generate(std::identity{}));
    const auto ids = [](const auto& part) {
        std::vector<int> found;
        for (const auto& [id, twin] : part) {
            found.push_back(id.item());
            CHECK(twin[0] == id.item());
        }
        return found;
    };
    const auto shuffled = data::shuffle(dataset, 1);
    CHECK(std::ranges::is_permutation(ids(shuffled), ids(dataset)));
    CHECK(ids(shuffled) == ids(data::shuffle(dataset, 1)));
    CHECK(ids(shuffled) != ids(data::shuffle(dataset, 2)));

    const auto [most, rest] = data::split(dataset, 0.7);
    CHECK(ids(rest) == std::vector{7, 8, 9});
    CHECK((data::batches(most, 3) | ranges::views::transform(ids) | ranges::to_vector) ==
          std::vector<std::vector<int>>{{0, 1, 2}, {3, 4, 5}, {6}});
    CHECK(get<1>(data::to_tensors<3>(rest)) == Tensor<double, 3, 1>{{7}, {8}, {9}});
    CHECK_THROWS_WITH((void)data::to_tensors<2>(rest), Contains("int32[3], but int32[2] is expected"));
    CHECK_THROWS_WITH((void)data::split(dataset, 70), Contains("leaves one part empty"));
    CHECK_THROWS_WITH((void)data::slice(dataset, 8, 3), Contains("the dataset has 10"));
    CHECK_THROWS_WITH((void)data::batches(dataset, 0), Contains("at least one sample"));
}

TEST_CASE("CSV and NPY fill typed fields") {
    using Pair = Tensor<float, 2>;
    const std::string table = test::scratch_file("t.csv", "class,u,v\n1,2.5,3\n0,4,1e60\n");
    CHECK(data::from_csv<Tensor<int>, Tensor<double, 2>>(table)[0] ==
          std::tuple{Tensor<int>{1}, Tensor<double, 2>{2.5, 3}});
    CHECK(data::from_csv<Pair>(table, {"u", "class"}, {.separator = ','})[1] == std::tuple{Pair{4, 0}});
    CHECK(data::from_csv<Tensor<double, 3>>(table, {.decimal = '.'}).size() == 2);
    CHECK_THROWS_WITH((data::from_csv<Pair>(table, {"u", "v"})),
                      Contains("sample 1 holds 1e+60, which does not fit float32"));
    CHECK_THROWS_WITH((data::from_csv<Tensor<int>>(table, {"u"})), Contains("sample 0 holds 2.5"));
    CHECK_THROWS_WITH((data::from_csv<Pair>(table, {"u"})), Contains("2 elements, but 1 columns"));

    const auto npy = [](const std::string& name, const auto& tensor) {
        files::write_npy(test::scratch(name), tensor.array());
        return test::scratch(name);
    };
    const std::string x = npy("x.npy", Tensor<std::uint8_t, 1, 2>{{3, 255}});
    CHECK(data::from_npy<Pair, Tensor<int>>(x, npy("y.npy", Tensor<std::int64_t, 1>{7}))[0] ==
          std::tuple{Pair{3, 255}, Tensor<int>{7}});
    CHECK_THROWS_WITH((data::from_npy<Pair, Tensor<int>>(x, npy("y.npy", Tensor<int, 2>{}))),
                      Contains("has 1 samples, but"));
    CHECK_THROWS_WITH((data::from_npy<Tensor<int>>(npy("y.npy", Tensor<std::int64_t, 1>{1L << 40}))),
                      Contains("does not fit int32"));
}

TEST_CASE("an image folder") {
    using Image = Tensor<float, 3, 1, 2>;
    for (const char* folder : {"pets/dog/old", "pets/cat", "pets/.cache"})
        std::filesystem::create_directories(test::scratch(folder));
    test::scratch_file("pets/dog/old/a.PPM", "P6 2 1 255\n\xff\0\0\0\x33\xff"s);
    test::scratch_file("pets/cat/b.pgm", "P5 2 1 255\n\0\xff"s);
    test::scratch_file("pets/cat/notes.txt", "not a picture");
    const auto load = [] { return data::from_image_folder<Image>(test::scratch("pets")); };
    const auto [dataset, classes] = load();
    CHECK(classes == std::vector{"cat"s, "dog"s});
    REQUIRE(dataset.size() == 2);
    CHECK(dataset[0] == std::tuple{Image{{{0, 1}}, {{0, 1}}, {{0, 1}}}, Tensor<int>{0}});
    CHECK(dataset[1] == std::tuple{Image{{{1, 0}}, {{0, 0.2F}}, {{0, 1}}}, Tensor<int>{1}});

    test::scratch_file("pets/cat/c.pgm", "P5 1 1 255\n\0"s);
    CHECK_THROWS_WITH(load(), Contains("c.pgm: it is 1 pixels wide and 1 high, but 2 and 1"));
    test::scratch_file("pets/cat/c.pgm", "P5 60000 60000 255\n");
    CHECK_THROWS_WITH(load(), Contains("above the limit"));
    test::scratch_file("pets/cat/a.webp", "RIFF");
    CHECK_THROWS_WITH(load(), Contains("a.webp: not a PNG"));
    CHECK_THROWS_WITH((void)data::from_image_folder<Image>(test::scratch("none")), Contains("No such file"));
}

TEST_CASE("a token stream") {
    const std::string text = "b\u00e9aba b";
    const data::Alphabet alphabet{text};
    const std::vector<int> tokens = alphabet.encode(text);
    CHECK(tokens == std::vector{2, 3, 1, 2, 1, 0, 2});
    CHECK(alphabet.decode(tokens) == text);
    CHECK_THROWS_WITH((void)alphabet.encode("az"), Contains("character 1 of the text, 'z'"));
    CHECK_THROWS_WITH((void)alphabet.decode(std::array{4}), Contains("token 4 is out of range"));

    CHECK(data::from_tokens<3>(tokens).size() == 2);
    CHECK(data::from_tokens<3>(tokens, 1)[3] == std::tuple{Tensor<int, 3>{2, 1, 0}, Tensor<int, 3>{1, 0, 2}});
    CHECK_THROWS_WITH((void)data::from_tokens<7>(tokens), Contains("take 8 tokens, but the stream has 7"));
    files::write_npy(test::scratch("tokens.npy"), Tensor<std::uint16_t, 2>{50000, 1}.array());
    CHECK(data::read_tokens(test::scratch("tokens.npy")) == std::vector{50000, 1});
}

TEST_CASE("the digits classifier" * doctest::skip(!test::has_shared_data("digits"))) {
    const auto digits = data::from_npy<Tensor<float, 64>, Tensor<int>>(test::shared_data("digits/x.npy"),
                                                                       test::shared_data("digits/labels.npy"));
    const auto model = nn::build<float, 64>(nn::Sequential{nn::Linear<64, 10>{}}, 0)
                           .load(test::shared_data("digits/linear.safetensors"));
    CHECK(train::accuracy(model, digits) == 349.0 / 360);

    const auto graph = lower(model);
    const verify::Perturbation by{.epsilon = 0.02, .least = 0, .most = 1};
    const verify::Robustness margins = verify::robustness(graph, digits, by);
    CHECK(margins.correct == 349);
    CHECK(margins.certified == 331);

    const auto certified_on_logits = [&](const auto& sample) {
        const auto bounds = verify::ibp(graph, verify::ball(get<0>(sample), by));
        const float least = bounds.lower(get<1>(sample).item());
        return std::ranges::count_if(bounds.upper, [&](float upper) { return upper < least; }) == 9;
    };
    CHECK(std::count_if(digits.begin(), digits.end(), certified_on_logits) == 318);
}
