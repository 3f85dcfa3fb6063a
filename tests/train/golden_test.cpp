// Agreement with PyTorch, on the files that tests/golden/training.py writes.
#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using namespace tenon::nn;
using test::Contains;

namespace {

template <std::size_t... Lengths>
using T = Tensor<double, Lengths...>;

const Array& golden(const std::string& name) {
    static const files::NamedArrays all = files::read_safetensors(TENON_TRAINING_GOLDEN "/training.safetensors");
    return all.at(name);
}

template <AnyTensor X>
Array golden_as(const std::string& name) {
    return ir::arithmetic<typename X::value_type>().convert(golden(name));
}

void check_close(std::span<const double> found, const std::string& name) {
    const Array wanted = golden_as<T<>>(name);
    REQUIRE(found.size() == wanted.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        INFO(name, "[", i, "]");
        CHECK(found[i] == doctest::Approx(wanted.data<double>()[i]).epsilon(1e-10));
    }
}

template <AnyTensor Target = T<7>>
void check_loss(const std::string& name, const auto& loss) {
    const auto x = T<7>::from(golden(name + "/x"));
    const auto y = Target::from(golden_as<Target>(name + "/y"));
    check_close(loss(x, y), name + "/value");
    check_close(autograd::grad([&](const auto& at) { return loss(at, y); }, x), name + "/gradient");
}

/// Any optimizer, so that one trainer is compiled for all.
struct Erased {
    optim::Rule held;
    optim::Rule rule() const { return held; }
};

template <AnyModel M>
void check_run(const std::string& name, const M& blank, const optim::Rule& rule, train::Options options = {}) {
    std::vector<Array> state;
    const std::vector<Slot> slots = slots_of(blank.net());
    for (const Slot& slot : slots) state.push_back(golden_as<T<>>(name + "/before/" + slot.name));
    const data::Dataset<typename M::Input, typename M::Output> dataset{
        {golden_as<typename M::Input>(name + "/x"), golden(name + "/y")}};
    options.steps = golden(name + "/losses").size();
    options.samples_per_step = rule.search ? dataset.size() : 4;
    options.shuffle = false;

    const auto trained =
        Trainer{blank.with(typename M::State{state}), loss::Mse{}, Erased{rule}}.train(dataset, options);
    check_close(trained.losses, name + "/losses");
    check_close(trained.model(get<0>(dataset[0])), name + "/evaluated");
    for (std::size_t i = 0; i < slots.size(); ++i) {
        const Array& array = trained.model.state().arrays()[i];
        check_close({array.data<double>(), array.size()}, name + "/after/" + slots[i].name);
    }
}

}  // namespace

TEST_CASE("losses and their gradients") {
    check_loss("mse", mse_loss);
    check_loss("l1", l1_loss);
    check_loss("huber", [](const auto& x, const auto& y) { return huber_loss(x, y, 1.25); });
    check_loss("bce", binary_cross_entropy);
    check_loss("bce_with_logits", binary_cross_entropy_with_logits);
    check_loss<Tensor<int>>("cross_entropy", cross_entropy);
}

TEST_CASE("binary cross-entropy is finite at certainty, and NaN beyond it") {
    const T<2> certain{0, 1};
    CHECK(binary_cross_entropy(certain, T<2>{1, 1}).item() == 50);
    CHECK(autograd::grad([&](auto p) { return binary_cross_entropy(p, certain); }, certain) == T<2>{0.5, -0.5});
    CHECK(std::isnan(binary_cross_entropy(T<>{1.5}, T<>{1}).item()));
    CHECK_THROWS_WITH((void)huber_loss(certain, certain, 0), Contains("must be positive"));
}

TEST_CASE("schedules") {
    const auto factors = [](const optim::Schedule& schedule) { return T<12>::generate(schedule); };
    check_close(factors(optim::StepDecay{.every = 5, .gamma = 0.5}), "step_decay");
    check_close(factors(optim::Cosine{.steps = 12, .warmup = 3, .floor = 0.1}), "cosine");
    check_close(factors(optim::OneCycle{.steps = 12}), "one_cycle");
    CHECK(optim::Cosine{.steps = 12, .floor = 0.1}(99) == 0.1);
    CHECK_THROWS_WITH(optim::Cosine{}(0), Contains("steps is 0"));
}

TEST_CASE("optimizers and clipping") {
    using namespace optim;
    const auto mlp = build<double, 3>(Sequential{Linear<3, 4>{}, ReLU{}, Linear<4, 2>{}}, 0);
    check_run("momentum", mlp, Sgd{.lr = 0.1, .momentum = 0.9}.rule());
    check_run("nesterov", mlp, Sgd{.lr = 0.1, .momentum = 0.9, .nesterov = true, .weight_decay = 0.1}.rule());
    check_run("adam", mlp, Adam{.lr = 0.1, .weight_decay = 0.1}.rule());
    check_run("adamw", mlp, AdamW{.lr = 0.1}.rule(), {.schedule = OneCycle{.steps = 12}});
    check_run("rmsprop", mlp, RmsProp{}.rule());
    check_run("centered", mlp, RmsProp{.weight_decay = 0.1, .momentum = 0.5, .centered = true}.rule());
    check_run("clip_norm", mlp, Sgd{.lr = 0.5}.rule(), {.clip_norm = 0.4});
    check_run("clip_value", mlp, Sgd{.lr = 0.5}.rule(), {.clip_value = 0.1});
    check_run("lbfgs", mlp, Lbfgs{.lr = 0.5, .iterations = 4, .history = 3, .line_search = false}.rule());
    check_run("wolfe", mlp, Lbfgs{.iterations = 4, .history = 3}.rule());
}

TEST_CASE("batch norm and embeddings: losses, gradient steps, running statistics and evaluation") {
    const auto around = [](const auto& norm) { return Sequential{Linear<2, 2>{}, norm, Linear<2, 2>{}}; };
    const optim::Rule sgd = optim::Sgd{.lr = 0.5}.rule();
    check_run("norm_vector", build<double, 2>(around(BatchNorm1d<2>{}), 0), sgd);
    check_run("norm_1d", build<double, 3, 2>(around(BatchNorm1d<3>{.eps = 0.01, .momentum = 0.25}), 0), sgd);
    check_run("norm_2d", build<double, 2, 3, 2>(around(BatchNorm2d<2>{}), 0), sgd);
    check_run("embedding", build<double, 4>(Sequential{Embedding<5, 3>{}, Linear<3, 2>{}}, 0), sgd);
    static_assert(!Accepts<BatchNorm2d<2>, Shape<2, 3>> && !Accepts<BatchNorm1d<2>, Shape<3>>);
    static_assert(!Accepts<Sequential<ReLU, Embedding<5, 3>>, Shape<4>>);
}

TEST_CASE("a state_dict comes in and goes out unchanged, and one that does not fit is refused by name") {
    const std::string theirs = TENON_TRAINING_GOLDEN "/training_state.safetensors";
    const auto model = build<float, 2>(Sequential{Linear<2, 3>{}, BatchNorm1d<3>{}}, 0).load(theirs);
    static_assert(decltype(model)::parameter_count == 15 && decltype(model)::state_count == 22);
    CHECK(test::text(model.summary()).starts_with("Sequential: [2] -> [3], layers=2, params=15, state=22\n"));
    CHECK(get<6>(model.state()).item() == 3);

    const std::string ours = test::scratch("state.safetensors");
    model.save(ours);
    files::NamedArrays saved = files::read_safetensors(ours);
    CHECK(saved.size() == 7);
    for (const auto& [name, array] : files::read_safetensors(theirs)) CHECK(test::same_bits(saved.at(name), array));

    saved.erase("0.bias");
    saved["0.weight"] = Tensor<float, 2, 3>{}.array();
    saved["1.bias"] = Tensor<int, 3>{}.array();
    saved["2.weight"] = Tensor<float, 1>{}.array();
    files::write_safetensors(ours, saved);
    CHECK_THROWS_WITH((void)model.load(ours),
                      Contains("'0.weight' has shape [2, 3], but the model's has [3, 2]; '0.bias' is missing; "
                               "'1.bias' holds int32, not real numbers; '2.weight' is not in the model"));
}
