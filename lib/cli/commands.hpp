// The commands of the `tenon` program.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

#include "tenon/backend/executable.hpp"

namespace tenon::cli {

struct Arguments {
    std::string network;
    std::string property;
    std::string certificate;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::string name = "network";
    std::string method = "crown";
    std::string arithmetic = "native";
    std::string execution = "graph";
    std::string semantics = "binary32";
    std::string splitting = "automatic";
    std::string result;
    std::string proof;
    std::optional<double> timeout;
    std::optional<std::array<std::size_t, 2>> axes;
    std::uint64_t seed = 0;
    std::size_t repeat = 0;
    bool no_attack = false;
    bool json = false;
    bool dot = false;
    bool show_backend = false;
    backend::Options backend;
};

/// What a command found, for people and for programs.
struct Outcome {
    std::string text;
    nlohmann::ordered_json json = nlohmann::ordered_json::object();  ///< Null on a rank that prints nothing.
    int status = 0;
    bool abandons = false;  ///< Whether a thread is still at work, so that the program must end without cleaning up.

    static Outcome rejected(const Error& error) {
        return {std::string{"rejected\n"} + error.what() + '\n', {{"accepted", false}, {"reason", error.what()}}, 1};
    }

    /// Adds the kernel audit of `program`, if it was asked for.
    void add_backend(const Arguments& arguments, const Program& program);

    /// Calls `work` once; and with --repeat, that many times more, to report the median.
    void time(const Arguments& arguments, const std::function<void()>& work);
};

/// `text` with no character that could steer a terminal. Names come from files.
std::string printable(std::string text, bool keep_lines = false);

Outcome info(const Arguments& arguments);
Outcome run(const Arguments& arguments);
Outcome emit(const Arguments& arguments);
Outcome bound(const Arguments& arguments);
Outcome certify(const Arguments& arguments);
Outcome report(const Arguments& arguments);
Outcome decide(const Arguments& arguments);
Outcome decide_list(const Arguments& arguments);
Outcome check_proof(const Arguments& arguments);
Outcome check(const Arguments& arguments);

}  // namespace tenon::cli
