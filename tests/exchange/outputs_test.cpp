// Emitted headers, reports and loss curves, as text. tests/firmware compiles and runs the headers.
#include <cstring>
#include <filesystem>

#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::Contains;
using test::scratch;

namespace {

using Pair = Tensor<float, 2>;
constexpr verify::Box square_box{Pair{0, 0}, Pair{1, 1}};

doctest::String contents(const std::string& name) { return files::read_bytes(scratch(name)).c_str(); }

struct Twice : prim::Elementwise<1> {
    static constexpr std::string_view name = "twice";
    template <class T>
    static T value(const T& x) {
        return x + x;
    }
};

}  // namespace

TEST_CASE("a header carries its certificate's digests, and reuses its workspace") {
    constexpr nn::Linear<8, 8> linear;
    const auto graph = lower(nn::build<float, 2>(nn::Sequential{nn::Linear<2, 8>{}, linear, nn::ReLU{}, linear}, 1));
    const firmware::Footprint footprint = firmware::emit(graph, scratch("net.hpp"));
    const cert::Digests digests = cert::generate(graph, square_box, backend::Profile::checked_cpu()).digests;
    CHECK(contents("net.hpp") == Contains(("graph_digest = \"" + digests.graph).c_str()));
    CHECK(contents("net.hpp") == Contains(("weights_digest = \"" + digests.weights).c_str()));
    CHECK(footprint.workspace_bytes == 16 * sizeof(float));
    CHECK(footprint.weight_bytes <= (24 + 2 * 72) * sizeof(float));
}

TEST_CASE("what a header cannot hold is refused, and nothing is written") {
    const auto plain = trace<Pair>([](auto x) { return x; });
    for (const char* name : {"", "2d", "a b", "a{}int x;namespace b", "class", "std"})
        CHECK_THROWS_WITH(firmware::emit(plain, scratch("none"), {.name = name}), Contains("the name"));
    CHECK_THROWS_WITH(firmware::emit(trace<Pair>([](auto x) { return custom<Twice{}>(x); }), scratch("none")),
                      Contains("node 1 ('twice'): a header cannot call a user's primitive"));
    CHECK(!std::filesystem::exists(scratch("none")));
}

TEST_CASE("the map proves the boxes below a line, and refutes those that cross it") {
    const auto graph = trace<Pair>([](auto x) { return relu(matmul(x, Tensor<float, 2, 1>{{1}, {2}})); });
    const auto claim = [](auto y) { return y[0] <= 1.7; };
    CHECK(report::write(graph, square_box, claim, scratch("map.html"), {.timeout = HUGE_VAL}) ==
          verify::Status::violated);

    const std::string page = files::read_bytes(scratch("map.html"));
    double area = 0;
    for (std::size_t at = page.find(": X_0 in"); at != std::string::npos; at = page.find(": X_0 in", at + 1)) {
        std::array<double, 4> ends{};
        char* rest = const_cast<char*>(page.c_str()) + at;
        for (double& end : ends) end = std::strtod(std::strpbrk(rest, &end == &ends[2] ? "[" : "[,") + 1, &rest);
        const bool holds = ends[1] + 2 * ends[3] <= 1.7;
        CHECK(std::string_view{page}.substr(0, at).ends_with(holds ? "proved" : "refuted"));
        area += (ends[1] - ends[0]) * (ends[3] - ends[2]);
    }
    CHECK(area == 1);
    CHECK(contents("map.html") == Contains("cpu.product, blocks of 256"));
    CHECK(contents("map.html") == Contains("α-CROWN"));
    CHECK_THROWS_WITH(report::write(graph, square_box, claim, scratch("none"), {.inputs = {{0, 2}}}),
                      Contains("0 and 2"));
}

TEST_CASE("names stay text in a report, even where there is no bound") {
    const Builder builder;
    const Value x = builder.input(Pair::type, "\"><script>alert(1)</script>");
    const Graph<Pair(Pair)> graph{builder.finish(std::array{exp(x * 1000)})};
    report::write(graph, square_box, [](auto y) { return y[0] >= -1; }, scratch("names.html"),
                  {.title = "</title><script>", .timeout = 1});
    CHECK(contents("names.html") != Contains("<script"));
    CHECK(contents("names.html") == Contains("&#34;&#62;&#60;script&#62;alert(1)"));
    CHECK(contents("names.html") == Contains("There is no certificate"));
}

TEST_CASE("a loss curve keeps every digit as CSV, and its spikes as SVG") {
    train::Report run{.losses = std::vector(100'000, 0.1)};
    run.losses[54'321] = 1e6 / 3;
    train::save_curve(run, scratch("loss.csv"));
    const Array table = files::read_csv(scratch("loss.csv"), {"loss"});
    CHECK(std::ranges::equal(std::span{table.data<double>(), table.size()}, run.losses));
    train::save_curve(run, scratch("loss.svg"));
    CHECK(contents("loss.svg").size() < 50'000);
    CHECK(contents("loss.svg") == Contains(",32.0 "));  // a point at the top of the frame
    train::save_curve({}, scratch("empty.svg"));
    CHECK(contents("empty.svg") != Contains("nan"));
    CHECK_THROWS_WITH(train::save_curve(run, scratch("loss.png")), Contains(".svg or .csv"));
}
