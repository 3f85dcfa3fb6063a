// usage: inference FOLDER NET...
// One sample at a time on one thread: through each ONNX file, and through small models, which it also emits in FOLDER.
#include <filesystem>
#include <tenon/tenon.hpp>

#include "timing.hpp"

using namespace tenon;
using namespace tenon::nn;

namespace {

/// Inputs take turns, so that the processor cannot learn which units are active.
constexpr std::size_t turns = 16;

void time_network(const std::filesystem::path& file) {
    const Program program = onnx::read(file);
    backend::Executable plan{program, {.threads = 1}};
    const std::size_t size = program.nodes[program.inputs[0]].type.dims.size();
    std::vector<float> inputs(turns * size);
    init::Scheme::uniform(0, 1).fill(inputs.data(), {inputs.size()}, 1);
    std::vector<float> output(program.nodes[program.outputs[0]].type.dims.size());
    std::size_t turn = 0;
    bench::time(file.stem(), [&] {
        plan.run(std::array<const void*, 1>{&inputs[++turn % turns * size]}, std::array<void*, 1>{output.data()});
    });
}

template <std::size_t Width>
void time_small(const std::filesystem::path& folder) {
    const std::string width = std::to_string(Width);
    const auto x = init::uniform<Tensor<float, Width>>(2, -1, 1);
    const auto dense = lower(build<float, Width>(Linear<Width, Width>{}, 1));
    const auto gru = build<float, 1, Width>(GRU<Width, Width>{}, 1);
    bench::time("plan/dense/" + width, [&, plan = compile(dense)]() mutable { return plan(x); });
    bench::time("plan/gru/" + width, [&, stream = Stream{gru}]() mutable { return stream(x); });
    firmware::emit(dense, folder / ("dense" + width + ".hpp"), {"dense" + width});
    firmware::emit(lower_step(gru), folder / ("gru" + width + ".hpp"), {"gru" + width});
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 2) return 2;
    for (const char* file : std::span{argv + 2, argv + argc}) time_network(file);
    time_small<8>(argv[1]);
    time_small<16>(argv[1]);
    time_small<32>(argv[1]);
    time_small<64>(argv[1]);
}
