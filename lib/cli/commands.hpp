// The commands of the `tenon` program.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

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
    std::size_t repeat = 0;
    bool dot = false;
    bool show_backend = false;
    backend::Options backend;
};

/// What a command found, for people and for programs.
struct Outcome {
    std::string text;
    nlohmann::ordered_json json = nlohmann::ordered_json::object();
    int status = 0;

    /// Adds the kernel audit of `program`, if it was asked for.
    void add_backend(const Arguments& arguments, const Program& program);

    /// Calls `work` once; and with --repeat, that many times more, to report the median.
    void time(const Arguments& arguments, const std::function<void()>& work);
};

Outcome info(const Arguments& arguments);
Outcome run(const Arguments& arguments);
Outcome emit(const Arguments& arguments);
Outcome bound(const Arguments& arguments);
Outcome certify(const Arguments& arguments);
Outcome check(const Arguments& arguments);

}  // namespace tenon::cli
