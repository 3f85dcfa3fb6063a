// Certificates: what they bound, their files, and what the checker refuses.
#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "support/oracles.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::Contains;

namespace {

constexpr auto net = nn::Sequential{nn::Linear<2, 8>{}, nn::ReLU{}, nn::Linear<8, 1>{}};
constexpr verify::Box region{Tensor<float, 2>{-1, -1}, Tensor<float, 2>{1, 1}};
constexpr auto profile = backend::Profile::checked_cpu();

auto guide_graph(std::uint64_t seed = 2026) { return lower(nn::build<float, 2>(net, seed)); }

}  // namespace

TEST_CASE("every row holds for exact and computed values of random graphs") {
    std::size_t checked = 0;
    for (std::uint64_t seed = 0; seed < 800; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool awkward = seed % 2 == 1;
        const backend::Profile chosen = seed % 4 < 2 ? profile : backend::Profile::reference();
        const Program program = test::random_graph(random, {.awkward = awkward, .never = {"step_down"}});
        const std::array box{test::random_region(random, test::input_type(program).dims, awkward)};
        cert::Certificate certificate;
        try {
            certificate = cert::generate(program, box, chosen);
        } catch (const Error& error) {
            REQUIRE(doctest::String{error.what()} == Contains("no finite bound"));
            continue;
        }
        ++checked;
        INFO(ir::to_text(program));
        const std::vector x{test::random_point(random, box[0])};
        const test::ExactRun exact{program, x};
        const std::vector<Array> computed = ir::evaluate(program, ir::arithmetic<float>(), chosen, x);
        for (const cert::Row& row : certificate.ranges) {
            CAPTURE(row.node);
            const verify::Ends ends{Tensor<float>{row.enclosure.lo}.array(), Tensor<float>{row.enclosure.hi}.array()};
            REQUIRE(exact.within(row.node, ends));
            REQUIRE(test::within(ir::arithmetic<float>().convert(computed[row.node]), ends));
            REQUIRE(exact.near(row.node, computed[row.node], row.round_off));
        }
    }
    CHECK(checked > 500);
}

TEST_CASE("the checker names what differs") {
    const auto graph = guide_graph();
    const cert::Certificate honest = cert::generate(graph, region, profile);
    const cert::Checked checked = cert::check(honest, graph, region, profile);
    CHECK(checked.round_off() > 0);
    CHECK(checked.round_off() < 3e-6);
    CHECK(honest.audit == compile(graph).audit());

    const auto tampered = [&](auto change) {
        cert::Certificate raw = honest;
        change(raw);
        (void)cert::check(raw, graph, region, profile);
    };
    CHECK_THROWS_WITH(tampered([](auto& raw) { raw.ranges.back().enclosure.hi *= 0.5F; }),
                      Contains("the upper end of node"));
    CHECK_THROWS_WITH(tampered([](auto& raw) { raw.ranges.back().round_off = 0; }), Contains("the round-off of node"));
    CHECK_THROWS_WITH(tampered([](auto& raw) { raw.ranges.pop_back(); }), Contains("the number of nodes"));
    CHECK_THROWS_WITH(tampered([](auto& raw) { raw.audit[0].fused = false; }), Contains("audit"));
    CHECK_THROWS_WITH((void)cert::check(honest, guide_graph(1), region, profile), Contains("other weights"));
    CHECK_THROWS_WITH((void)cert::check(honest, graph, verify::Box{region.upper, region.upper}, profile),
                      Contains("another region"));
    CHECK_THROWS_WITH((void)cert::check(honest, graph, region, backend::Profile::reference()), Contains("the profile"));
    const auto negated = trace<Tensor<float, 2>>([&](auto x) { return -graph(x); });
    CHECK_THROWS_WITH((void)cert::check(honest, negated, region, profile), Contains("another graph"));
}

TEST_CASE("a certificate survives its file, and a damaged file is refused") {
    const auto graph = guide_graph();
    cert::generate(graph, region, profile).save(test::scratch("guide.json"));
    CHECK_NOTHROW((void)cert::check(cert::Certificate::load(test::scratch("guide.json")), graph, region, profile));

    const std::string saved = files::read_bytes(test::scratch("guide.json"));
    const auto edited = [&](const std::string& from, const std::string& to) {
        (void)cert::Certificate::load(
            test::scratch_file("edited.json", std::string{saved}.replace(saved.find(from), from.size(), to)));
    };
    CHECK_THROWS_WITH(edited("\"version\": 1", "\"version\": 2"), Contains("format version is 2"));
    CHECK_THROWS_WITH(edited("\"hi\": 1.0", "\"hi\": 0.9999999999"), Contains("/ranges/0/enclosure/hi"));
    CHECK_THROWS_WITH(edited("\"rules\"", "\"safe\": true, \"rules\""), Contains("/safe"));
    CHECK_THROWS_WITH(edited("\"digests\"", "\"hashes\""), Contains("digests"));
    CHECK_THROWS_WITH(edited("tenon-certificate", "other"), Contains("not a Tenon certificate"));
    CHECK_THROWS_WITH(edited("{", std::string(100'000, '[')), Contains("nests deeper"));
}
