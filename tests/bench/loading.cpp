// usage: loading FOLDER    Reading and writing the files that peers/wide.py has made there, in two sizes.
#include <tenon/tenon.hpp>

#include "timing.hpp"

using namespace tenon;

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    for (const std::string size : {"1x", "10x"}) {
        const std::string stem = argv[1] + ("/" + size);
        bench::time("csv/" + size, [&] { return files::read_csv(stem + ".csv", 37); });
        bench::time("npy/" + size, [&] { return files::read_npy(stem + ".npy"); });
        bench::time("idx/" + size, [&] { return files::read_idx(stem + ".idx.gz"); });
        bench::time("onnx/" + size, [&] { return backend::Executable{onnx::read(stem + ".onnx"), {.threads = 1}}; });
        bench::time("vnnlib/" + size, [&] { return vnnlib::read(stem + ".vnnlib"); });
        bench::time("checkpoint-load/" + size, [&] { return files::read_safetensors(stem + ".safetensors"); });
        const files::NamedArrays state = files::read_safetensors(stem + ".safetensors");
        bench::time("checkpoint-save/" + size, [&] { files::write_safetensors(stem + ".saved", state); });
    }
}
