// Certificates: their sources, contracts, audits and files, and what the checker refuses.
#include <nlohmann/json.hpp>

#include "cert/compare.hpp"
#include "support/checks.hpp"
#include "support/primitives.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::Contains;

namespace {

constexpr auto net = nn::Sequential{nn::Linear<2, 8>{}, nn::ReLU{}, nn::Linear<8, 1>{}};
constexpr verify::Box region{Tensor<float, 2>{-1, -1}, Tensor<float, 2>{1, 1}};
constexpr auto profile = backend::Profile::checked_cpu();

auto guide_graph(std::uint64_t seed = 2026) { return lower(nn::build<float, 2>(net, seed)); }

using Pair = Tensor<float, 2>;

/// The same kind of value, but another.
nlohmann::json changed(const nlohmann::json& value) {
    if (value.is_boolean()) return !value.get<bool>();
    if (value.is_string()) return value == "tested" ? "defining" : value.get<std::string>() + "x";
    if (value.is_number_integer()) return value.get<int>() + 1;
    return value == 0 ? -value.get<float>() : std::nextafter(value.get<float>(), INFINITY);
}

Array with_bit_flipped(const Array& array, std::size_t element, std::size_t bit) {
    return Array::build<float>(array.dims(), [&](float* out) {
        std::copy_n(array.data<float>(), array.size(), out);
        out[element] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(out[element]) ^ 1U << bit);
    });
}

}  // namespace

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

TEST_CASE("a change to any one field of the file is refused") {
    const auto graph = guide_graph();
    cert::generate(graph, region, profile).save(test::scratch("guide.json"));
    const nlohmann::json fields = nlohmann::json::parse(files::read_bytes(test::scratch("guide.json"))).flatten();
    CHECK(fields.size() > 150);
    for (const auto& field : fields.items()) {
        CAPTURE(field.key());
        nlohmann::json edited = fields;
        edited[field.key()] = changed(field.value());
        const std::string path = test::scratch_file("edited.json", edited.unflatten().dump());
        const bool unreadable = field.key() == "/format" || field.key() == "/version";
        CHECK_THROWS_WITH((void)cert::check(cert::Certificate::load(path), graph, region, profile),
                          Contains(unreadable ? "edited.json: " : "the certificate is rejected: it "));
    }
}

TEST_CASE("a change to any one bit of a weight, or to any end of the region, is refused") {
    const Program program = guide_graph().program();
    const std::array box{verify::Ends::of(region)};
    const cert::Certificate honest = cert::generate(program, box, profile);
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        for (std::size_t bit = 0; node.has_value() && bit < 32 * node.value.size(); ++bit) {
            Program other = program;
            other.nodes[id].value = with_bit_flipped(node.value, bit / 32, bit % 32);
            CHECK_THROWS_WITH((void)cert::check(honest, other, box, profile), Contains("other weights"));
        }
    }
    for (std::size_t end = 0; end < 4; ++end) {
        auto other = box;
        Array& side = end < 2 ? other[0].lower : other[0].upper;
        side = with_bit_flipped(side, end % 2, 0);
        CHECK_THROWS_WITH((void)cert::check(honest, program, other, profile), Contains("another region"));
    }
}

TEST_CASE("a certificate of the first rules names the reference kernel for pooling, and passes") {
    using Image = Tensor<float, 1, 2, 2>;
    const auto graph = trace<Image>([](auto x) { return max_pool2d<2>(x); });
    const verify::Box box{Image::zeros(), Image::ones()};
    cert::Certificate old = cert::generate(graph, box, profile);
    backend::AuditRow& row = old.audit.at(0);
    row = {row.node, row.op, "reference", row.order, row.fused};
    CHECK_THROWS_WITH((void)cert::check(old, graph, box, profile), Contains("the audit's kernel"));
    old.rules = 1;
    CHECK(cert::check(old, graph, box, profile).range().hi == 1);
}

TEST_CASE("older rules pass where today's imply their claims") {
    const auto graph = guide_graph();
    const cert::Certificate old = cert::generate(graph, region, profile);
    const auto against_later_rules = [&](auto change) {
        cert::Certificate later = old;
        ++later.rules;
        change(later);
        cert::compare_headings(old, later, graph.program());
        cert::compare_rows(old, later, graph.program());
    };
    CHECK_NOTHROW(against_later_rules([](auto& later) {
        later.ranges.back().rule = "a tighter one";
        later.ranges.back().enclosure.hi -= 0.125F;
        later.ranges.back().round_off /= 2;
    }));
    CHECK_THROWS_WITH(against_later_rules([](auto& later) { later.ranges.back().round_off *= 2; }),
                      Contains("regenerate"));
    CHECK_THROWS_WITH(against_later_rules([](auto& later) { later.ranges.back().enclosure.lo = -99; }),
                      Contains("regenerate"));
    CHECK_THROWS_WITH(against_later_rules([](auto& later) { later.sources[0].enclosure.hi = 0; }), Contains("source"));
    for (const int unknown : {0, cert::rules_version + 1}) {
        cert::Certificate raw = old;
        raw.rules = unknown;
        CHECK_THROWS_WITH((void)cert::check(raw, graph, region, profile), Contains("version of the rules"));
    }
}

TEST_CASE("sources that are malformed, repeated, missing or not sources are refused") {
    const auto graph = guide_graph();
    const cert::Source input = cert::input_sources(graph, region)[0];
    const auto from = [&](const cert::Sources& sources) { (void)cert::generate(graph, sources, profile); };
    CHECK_THROWS_WITH(from({}), "node 0 ('input') has no source");
    CHECK_THROWS_WITH(from({input, input}), "node 0 ('input') has two sources");
    CHECK_THROWS_WITH(from({input, {99, input.range}}), Contains("does not have"));
    CHECK_THROWS_WITH(from({input, {graph.program().outputs[0], input.range}}), Contains("computed from other nodes"));
    CHECK_THROWS_WITH(from({{0, {input.range.upper, input.range.lower}}}), Contains("finite and in order"));
    CHECK_THROWS_WITH(from({{0, {input.range.lower, Pair{1, INFINITY}.array()}}}), Contains("finite and in order"));
    CHECK_THROWS_WITH(from({input, {1, input.range}}), Contains("the source of node 1 ('parameter'"));
}

TEST_CASE("one certificate covers a family of weights") {
    const auto graph = guide_graph();
    const cert::Sources family = cert::with_parameters(cert::input_sources(graph, region), graph.program(), 0.01);
    const cert::Certificate certificate = cert::generate(graph, family, profile);
    CHECK(std::ranges::none_of(certificate.sources, &cert::SourceRow::exact));
    CHECK(certificate.ranges.back().enclosure.hi > cert::generate(graph, region, profile).ranges.back().enclosure.hi);

    Program member = graph.program();
    for (const cert::Source& source : family) {
        if (member.nodes[source.node].has_value()) member.nodes[source.node].value = source.range.upper;
    }
    CHECK_NOTHROW((void)cert::replay(cert::check(certificate, member, family, profile), region.upper));
    CHECK_THROWS_WITH((void)cert::check(certificate, guide_graph(1), family, profile), Contains("its source's range"));
}

TEST_CASE("noise and integer inputs are sources") {
    const Builder builder;
    const Value x = builder.input(Pair::type);
    const Value noise = dyn::apply(prim::Noise{}, {x, builder.input({dtype_of<int>, {2}})});
    const Program program = builder.finish(std::array{x * noise});
    cert::Sources sources =
        cert::input_sources(program, std::array{verify::Ends::of(region), verify::Ends::of(region)});
    const auto checked = [&] {
        return cert::check(cert::generate(program, sources, profile), program, sources, profile);
    };
    CHECK(checked().certificate().sources.at(2).kind == "noise");
    CHECK(checked().range().hi == doctest::Approx(1));
    CHECK_NOTHROW((void)cert::replay(checked(), Pair{1, 1}, Tensor<int, 2>{0, 1}));
    CHECK_THROWS_WITH((void)cert::replay(checked(), Pair{1, 1}, Tensor<int, 2>{0, 2}), Contains("element 1 of node 1"));

    sources.push_back({noise.id(), {Pair{}.array(), Pair{0x1p-20F, 0x1p-20F}.array()}});
    CHECK(checked().range().hi < 1e-6);
    CHECK_THROWS_WITH((void)cert::replay(checked(), Pair{1, 1}, Tensor<int, 2>{0, 1}), Contains("node 2 ('noise')"));
}

TEST_CASE("a user's contract bounds their primitive") {
    const auto graph = trace<Pair>([](auto x) { return custom<test::Rotate{{}, 1}>(custom<test::Cube{}>(x)); });
    const cert::Registry standard = cert::Registry::standard();
    CHECK(cert::coverage(standard, graph).covered == 1);
    CHECK_THROWS_WITH(
        (void)cert::generate(graph, region, profile),
        "registry 'standard' covers 1 of 3 nodes; it has no contract for node 1 ('cube'), node 2 ('rotate')");

    const auto with_rotation = [&](cert::Contract::Rule rule) {
        return standard.extended("mine", {{"cube", "two products"}, {"rotate", "rotation", std::move(rule)}});
    };
    const cert::Registry mine = with_rotation([](const Op& op, std::span<const bound::Bound> x) {
        return bound::Bound{dyn::apply(op, {x[0].lower}), dyn::apply(op, {x[0].upper}), dyn::apply(op, {x[0].error})};
    });
    const verify::Box box{Pair{0, 1}, Pair{1, 2}};
    const cert::Checked checked = cert::check(cert::generate(graph, box, profile, mine), graph, box, profile, mine);
    CHECK(checked.range().hi == doctest::Approx(8));
    CHECK(checked.certificate().ranges.back().rule == "rotation");
    CHECK(checked.certificate().audit.back().trust == backend::Trust::assumed);
    CHECK(Pair::from(cert::replay_native(checked, box.upper).results[0]) == Pair{8, 1});
    CHECK_THROWS_WITH((void)cert::check(checked.certificate(), graph, box, profile, mine.extended("yours", {})),
                      Contains("the registry"));

    const auto under = [&](cert::Contract::Rule rule) {
        return cert::generate(graph, box, profile, with_rotation(rule));
    };
    CHECK_THROWS_WITH((void)under({}), Contains("node 2 ('rotate'): it has no interval rule"));
    CHECK_THROWS_WITH((void)under([](const Op&, auto x) { return bound::Bound::point(dyn::sum(x[0].lower)); }),
                      Contains("the bound from its rule"));
    CHECK_THROWS_WITH((void)under([](const Op&, auto x) { return bound::Bound{x[0].upper, x[0].lower, x[0].error}; }),
                      Contains("node 2 ('rotate') has no finite bound"));
    CHECK_THROWS_WITH((void)standard.extended("twice", {{"exp", "again"}}), Contains("'exp' is given twice"));
}

TEST_CASE("the gate, and the audit of the Plan that runs") {
    const auto graph = guide_graph();
    const cert::Certificate certificate = cert::generate(graph, region, profile);
    const cert::Checked checked = cert::check(certificate, graph, region, profile);
    const std::array x{Pair{0.25F, -0.75F}.array()};
    for (const std::string& simd : backend::simd_targets()) {
        const cert::Replay native = cert::replay_native(checked, x, {.threads = 3, .simd = simd});
        CHECK(std::ranges::equal(native.values, cert::replay(checked, x).values, test::same_bits));
    }
    CHECK(doctest::String{backend::to_text(certificate.audit).c_str()} ==
          Contains("cpu.product: provider tenon.cpu, device cpu, trust tested"));
    CHECK(certificate.audit[0].order == "blocks of 256");
    CHECK(cert::generate(graph, region, backend::Profile::reference()).audit[0].order == "left fold");

    const backend::Profile strict = profile.requiring(backend::Trust::defining);
    CHECK_THROWS_WITH((void)cert::generate(graph, region, strict), Contains("has kernel cpu.product, which is tested"));
    CHECK_THROWS_WITH((void)compile(graph, {.profile = strict}), Contains("asks for defining kernels"));
    CHECK_THROWS_WITH((void)cert::generate(graph, region, {"false_promise", Policy::reference(), true}),
                      Contains("the tuned kernels keep only"));
}

TEST_CASE("a replay names the value that leaves its range") {
    const auto graph = guide_graph();
    const verify::Box narrow{Pair{0, -1}, Pair{1, 0}};
    const cert::Checked checked = cert::check(cert::generate(graph, narrow, profile), graph, narrow, profile);
    CHECK_THROWS_WITH((void)cert::replay(checked, Pair{0.5F, 0.5F}),
                      "element 1 of node 0 ('input') is 0.5, outside its source's range [-1, 0]");
    CHECK_THROWS_WITH((void)cert::replay_native(checked, Tensor<double, 2>{}), Contains("float32[2] is expected"));
    std::vector<Array> values = cert::replay(checked, Pair{}).values;
    values.back() = Tensor<float, 1>{NAN}.array();
    CHECK_THROWS_WITH((void)cert::replay_values(checked, values), Contains("is nan, outside its row"));
}
