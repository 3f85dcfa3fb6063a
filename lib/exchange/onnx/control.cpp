// ONNX's If and Loop, where the path that they take is known when loading.
#include "exchange/onnx/call.hpp"

namespace tenon::onnx {
namespace {

bool holds(Call& call, const Item& condition) {
    if (!call.scope.is_known(condition.value) || condition.value.dims().size() != 1)
        fail("its condition must be one constant, and not depend on the model's inputs");
    return call.scope.numbers(condition.value)[0] != 0;
}

Body body(Call& call, const std::string& name) {
    const auto found = call.find<Body>(name);
    if (!found) fail("its attribute '" + name + "' is missing");
    return *found;
}

Results branch(Call& call) {
    const std::array branches{body(call, "else_branch"), body(call, "then_branch")};
    return branches[holds(call, call.item(0)) ? 1 : 0]({});
}

/// The body takes (step, condition, carried values...), and gives (condition, carried values..., values to stack...).
Results loop(Call& call) {
    const Body step = body(call, "body");
    const Ints most = call.has(0) ? call.ints(0) : Ints{step_limit + 1};
    if (most.size() != 1) fail("its trip count is not one number");
    const Item always{call.scope.constant({1}, {}), Item::boolean};
    std::vector<Item> state{{}, call.has(1) ? call.item(1) : always};
    for (std::size_t i = 2; i < call.count(); ++i) state.push_back(call.item(i));

    std::vector<std::vector<Item>> stacks;
    for (std::int64_t done = 0; done < most[0] && (!call.has(1) || holds(call, state[1])); ++done) {
        if (done == step_limit)
            fail("a loop of more than " + std::to_string(step_limit) + " steps is too long to unroll");
        state[0] = {call.scope.constant({static_cast<double>(done)}, {}), Item::integer};
        const std::vector<Item> results = step(state);
        if (results.size() + 1 < state.size()) fail("its body has too few outputs");
        std::copy_n(results.begin(), state.size() - 1, state.begin() + 1);
        stacks.resize(results.size() + 1 - state.size());
        for (std::size_t i = 0; i < stacks.size(); ++i) stacks[i].push_back(results[state.size() - 1 + i]);
    }

    Results results{std::vector<Item>{state.begin() + 2, state.end()}};
    for (const std::vector<Item>& items : stacks) {
        std::vector<Value> values;
        for (const Item& item : items) values.push_back(item.value);
        results.emplace_back(stack(values, 0), items[0].kind);
    }
    return results;
}

}  // namespace

void add_control(Converters& table) {
    table["If"] = branch;
    table["Loop"] = loop;
}

}  // namespace tenon::onnx
