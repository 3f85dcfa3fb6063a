// A whole workflow gives the same bytes whatever modes and locale its host has set.
#include <cfenv>
#include <filesystem>
#include <locale>

#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::scratch;

namespace {

using Pair = Tensor<float, 2>;
using Transcript = std::map<std::string, std::string>;

template <class X>
std::string bytes(const X& x) {
    return {reinterpret_cast<const char*>(x.data()), x.size() * sizeof(*x.data())};
}

/// This file's own arithmetic is under the host's modes, so it does none.
Transcript workflow() {
    Transcript seen;
    const auto table = data::from_csv<Pair, Pair>(
        test::scratch_file("table.csv", "a,b,c,d\n0.1,1e-40,0.3,1\n0.7,-0.9,0.2,0.1\n1.1,0.6,-0.4,1e-39\n"));
    const auto model = nn::build<float, 2>(nn::Sequential{nn::Linear<2, 1200>{}, nn::Tanh{}, nn::Linear<1200, 2>{}}, 1);
    const auto trained = Trainer{model, loss::Huber{}, optim::AdamW{.lr = 0.003}}.train(
        table, {.steps = 12, .schedule = optim::Cosine{.steps = 12}, .clip_norm = 0.7, .checkpoint = scratch("run")});
    train::save_curve(trained, scratch("loss.svg"));
    train::save_curve(trained, scratch("loss.csv"));
    seen["summaries"] = trained.summary() + test::text(model.summary());

    const Pair tiny{1e-40F, 0.3F};
    seen["printed"] = test::text(trained.model(tiny)) + test::text(trace<Pair>([](auto x) { return x * 1e-40 + 0.1; }));
    seen["eager"] = bytes(softmax(tiny) * tiny / 3 + tiny * 0.1) + bytes(init::normal<Pair>(3));
    seen["gradient"] = bytes(autograd::grad([&](auto x) { return sum(gelu(trained.model(x))); }, tiny));
    seen["shuffled"] = bytes(std::get<0>(data::split(data::shuffle(table, 1), 0.7).first[0]));

    onnx::save(trace<Pair>([&](auto x) { return trained.model(x) * tiny; }), scratch("net.onnx"));
    const Program program = onnx::read(scratch("net.onnx"));
    const vnnlib::Property property = vnnlib::read(test::scratch_file("property", R"(
        (declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) (declare-const Y_1 Real)
        (assert (<= 1e-41 X_0 3e-41)) (assert (<= 0.1 X_1 0.3)) (assert (> Y_1 1000.1)))"));
    const verify::Ends box = verify::hull(verify::boxes_of(property, program));
    const Graph<Pair(Pair)> graph{program};
    for (const auto& bounds : {verify::ibp(graph, box.as<Pair>()), verify::alpha_crown(graph, box.as<Pair>()),
                               verify::crown(graph, verify::ball(tiny, {.epsilon = 1e-41}))})
        seen["bounds"] += bytes(bounds.lower) + bytes(bounds.upper);

    constexpr auto profile = backend::Profile::checked_cpu();
    cert::generate(program, std::array{box}, profile).save(scratch("cert"));
    const cert::Checked checked =
        cert::check(cert::Certificate::load(scratch("cert")), program, std::array{box}, profile);
    seen["checked"] = bytes(std::array{checked.range().lo, checked.range().hi, checked.round_off()});
    verify::Prover{program, {.proof = true}}(property).proof.value().save(scratch("proof"));
    CHECK(verify::check(verify::Proof::load(scratch("proof")), program, property).leaves > 0);
    firmware::emit(program, scratch("net.hpp"));
    report::write(program, property, scratch("page"));

    for (const char* name : {"run", "loss.svg", "loss.csv", "net.onnx", "cert", "proof", "net.hpp", "page"})
        seen[name] = files::read_bytes(scratch(name));
    return seen;
}

void check_same(const Transcript& seen, const Transcript& usual) {
    for (const auto& entry : usual) CHECK_MESSAGE((seen.at(entry.first) == entry.second), entry.first);
}

}  // namespace

TEST_CASE("rounding modes and flush-to-zero change nothing, and are restored") {
    const Transcript usual = workflow();
    for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
        CAPTURE(mode);
        std::fesetround(mode);
        if (mode == FE_TONEAREST || mode == FE_DOWNWARD) {
#if defined(__x86_64__)
            __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
            __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1U << 24);
#endif
        }
        const Transcript seen = workflow();
        CHECK((!StandardArithmetic::active() && std::fegetround() == mode));
        std::fesetenv(FE_DFL_ENV);
        check_same(seen, usual);
    }
}

// NOLINTBEGIN(concurrency-mt-unsafe)
TEST_CASE("a decimal comma changes nothing" *
          doctest::skip(!std::filesystem::exists("/usr/share/i18n/locales/de_DE"))) {
    const Transcript usual = workflow();
    REQUIRE(std::system(("localedef -i de_DE -f ISO-8859-1 '" + scratch("de_DE") + "'").c_str()) == 0);
    setenv("LOCPATH", scratch("").c_str(), 1);
    std::locale::global(std::locale{"de_DE"});
    REQUIRE((std::to_string(0.5) == "0,500000" && test::text(1200) == "1.200"));
    const Transcript seen = workflow();
    std::locale::global(std::locale::classic());
    check_same(seen, usual);
}
// NOLINTEND(concurrency-mt-unsafe)
