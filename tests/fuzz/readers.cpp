// libFuzzer's entry point for the reader that TENON_READER names. A reader returns or throws `Error`, and nothing else.
#include "support/checks.hpp"
#include "tenon/tenon.hpp"
#include "verify/proof/file.hpp"

using namespace tenon;

namespace {

/// What imports must be valid, and if it is small it must run.
void read_model(const Path& path) {
    const Program program = onnx::read(path);
    try {
        ir::validate(program);
    } catch (const Error&) {
        std::terminate();
    }
    std::vector<Array> zeros;
    std::vector<const void*> addresses;
    std::size_t elements = 0;
    for (const Node& node : program.nodes) elements += node.type.dims.size() + 1;
    if (elements > 2000) return;
    for (const NodeId id : program.inputs) {
        const Type& type = program.nodes[id].type;
        zeros.push_back(Array::build<double>(type.dims, [&](double* out) { std::fill_n(out, type.dims.size(), 0); }));
        addresses.push_back(zeros.back().block().get());
    }
    backend::Executable{program, {.threads = 1}}.run(addresses);
}

void read_table(const Path& path) {
    try {
        files::read_csv(path, {"a", "b"});
    } catch (const Error&) {
        files::read_csv(path, 2, {.header = false});
    }
}

/// seeds.py has the network, whose output is 0. Under any heading, no tree may prove that it is below -0.001.
void read_proof(const Path& path) {
    static const Program program = onnx::read("onnx/small");
    static const verify::Property holds = vnnlib::read("vnnlib/box");
    static const verify::Property broken = vnnlib::read("vnnlib/broken");
    const verify::Proof proof = verify::Proof::load(path);
    verify::Proof forged = proof;
    forged.property = verify::blank_proof(program, broken).property;
    try {
        verify::check(forged, program, broken, verify::Semantics::real);
        std::terminate();
    } catch (const Error&) {
        verify::check(proof, program, holds, verify::Semantics::real);
    }
}

const std::map<std::string, void (*)(const Path&)> readers{
    {"onnx", read_model},
    {"vnnlib", [](const Path& path) { vnnlib::read(path); }},
    {"npy", [](const Path& path) { files::read_npy(path); }},
    {"safetensors", [](const Path& path) { files::read_safetensors(path); }},
    {"csv", read_table},
    {"proof", read_proof},
    {"idx", [](const Path& path) { files::read_idx(path); }},
    {"certificate", [](const Path& path) { cert::Certificate::load(path); }},
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    static const auto read = readers.at(std::getenv("TENON_READER"));  // NOLINT(concurrency-mt-unsafe)
    try {
        read(test::scratch_file("input", {bytes, size}));
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
