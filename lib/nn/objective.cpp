// Tracing one sample's loss.
#include "tenon/nn/objective.hpp"

namespace tenon::nn {
namespace {

struct Inputs {
    Builder builder;
    std::vector<Value> state;
    std::vector<Value> fields;

    explicit Inputs(const Problem& problem) {
        for (const Slot& slot : problem.slots) state.push_back(builder.input({problem.dtype, slot.dims}, slot.name));
        for (const Type& type : problem.fields)
            fields.push_back(builder.input(type, "field " + std::to_string(fields.size())));
    }
};

}  // namespace

Program Problem::evaluation() const {
    const Inputs in{*this};
    return in.builder.finish(std::array{loss(in.state.data(), Mode{}, in.fields)});
}

Program Problem::training() const {
    const Inputs in{*this};
    Training step{in.state, in.state, in.builder.input({dtype_of<int>, {2}}), in.builder.input({dtype, {}}),
                  in.builder.input({dtype, {}})};
    std::vector<Value> results{loss(in.state.data(), Mode{&step}, in.fields)};
    for (std::size_t i = 0; i < slots.size(); ++i) {
        if (slots[i].role == Role::parameter && !step.updated[i].is(in.state[i]))
            fail("a layer updated '" + slots[i].name + "', which is a parameter and not a buffer");
        results.push_back(step.updated[i]);
    }
    return in.builder.finish(results);
}

}  // namespace tenon::nn
