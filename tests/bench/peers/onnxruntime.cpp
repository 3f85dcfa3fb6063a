// usage: onnxruntime NET...    The networks of inference.cpp in ONNX Runtime's C++ interface. compare.py builds it.
#include <onnxruntime_cxx_api.h>

#include <filesystem>
#include <random>
#include <span>

#include "../timing.hpp"

namespace {

constexpr std::size_t turns = 16;

Ort::Value tensor_for(const Ort::TypeInfo& type) {
    std::vector<std::int64_t> shape = type.GetTensorTypeAndShapeInfo().GetShape();
    for (std::int64_t& length : shape) length = std::max<std::int64_t>(length, 1);
    return Ort::Value::CreateTensor<float>(Ort::AllocatorWithDefaultOptions{}, shape.data(), shape.size());
}

void time_network(const Ort::Env& environment, const std::filesystem::path& file) {
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1);
    Ort::Session session{environment, file.c_str(), options};
    std::mt19937 generator;
    std::vector<Ort::Value> inputs;
    while (inputs.size() < turns) {
        Ort::Value& input = inputs.emplace_back(tensor_for(session.GetInputTypeInfo(0)));
        std::generate_n(input.GetTensorMutableData<float>(), input.GetTensorTypeAndShapeInfo().GetElementCount(),
                        [&] { return std::uniform_real_distribution<float>{}(generator); });
    }
    Ort::Value output = tensor_for(session.GetOutputTypeInfo(0));
    const std::array names{session.GetInputNames()[0], session.GetOutputNames()[0]};
    const std::array texts{names[0].c_str(), names[1].c_str()};
    const Ort::RunOptions run;
    std::size_t turn = 0;
    bench::time(
        file.stem(), [&] { session.Run(run, &texts[0], &inputs[++turn % turns], 1, &texts[1], &output, 1); },
        "onnxruntime-c++");
}

}  // namespace

int main(int argc, char** argv) {
    const Ort::Env environment{ORT_LOGGING_LEVEL_ERROR};
    for (const char* file : std::span{argv + 1, argv + argc}) time_network(environment, file);
}
