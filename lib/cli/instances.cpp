// `tenon verify` on a list of instances.
#include <fmt/core.h>

#include <filesystem>
#include <iostream>
#include <map>

#include "cli/results.hpp"
#include "cli/verdict.hpp"
#include "tenon/exchange/vnnlib.hpp"
#include "tenon/files/bytes.hpp"
#include "verify/digest.hpp"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;

class List {
public:
    explicit List(const Arguments& arguments)
        : arguments_{arguments}, instances_{vnnlib::read_instances(arguments.network)}, results_{arguments.result} {
        // Every file is read before any search starts, so that a wrong name costs no time.
        std::map<std::string, std::string> digests;
        for (const vnnlib::Instance& instance : instances_) {
            verify::Hash key;
            for (const std::string& name : {instance.network, instance.property}) {
                const auto [place, fresh] = digests.try_emplace(name);
                if (fresh) {
                    verify::Hash contents;
                    contents.add(files::read_bytes(path_of(name)));
                    place->second = contents.hex();
                }
                key.add(name + place->second);
            }
            key.add(arguments.semantics + (arguments.proof.empty() ? "" : " with evidence"));
            keys_.push_back(key.hex());
        }
        if (!arguments.proof.empty()) fs::create_directories(arguments.proof);
    }

    Outcome run() {
        for (std::size_t i = 0; i < instances_.size() && !is_interrupted(); ++i) {
            if (const Result* earlier = results_.find(keys_[i], timeout(i))) {
                show(*earlier);
            } else if (const std::optional<Result> result = decide(i)) {
                results_.add(*result);
                show(*result);
            }
        }
        for (const auto& [verdict, count] : counts_) outcome_.text += fmt::format("{} {}, ", count, verdict);
        outcome_.text += fmt::format("{:.1f} s{}\n", seconds_, is_interrupted() ? ", interrupted" : "");
        outcome_.status = is_interrupted() ? interrupted_status : counts_.contains("error") ? 2 : 0;
        return outcome_;
    }

private:
    std::string path_of(const std::string& name) const { return fs::path{arguments_.network}.parent_path() / name; }
    double timeout(std::size_t i) const {
        return arguments_.timeout.value_or(instances_[i].timeout.value_or(verify::ProveOptions{}.timeout));
    }

    /// Nothing, if it was interrupted.
    std::optional<Result> decide(std::size_t i) const {
        const vnnlib::Instance& instance = instances_[i];
        Result result{instance.network, instance.property, "error", 0, keys_[i]};
        try {
            const verify::Verdict<> verdict =
                decide_files(arguments_, path_of(instance.network), path_of(instance.property), timeout(i));
            if (is_interrupted() && verdict.status == verify::Status::unknown) return std::nullopt;
            const std::string stem = fs::path{arguments_.proof} / std::to_string(i + 1);
            if (verdict.proof) verdict.proof->save(stem + ".proof");
            if (verdict.counterexample && !arguments_.proof.empty())
                files::write_bytes(stem + ".witness", result_text(verdict));
            result.verdict = word_for(verdict.status);
            result.seconds = verdict.seconds;
            if (verdict.status == verify::Status::unknown)
                std::cerr << fmt::format("instance {}: {}\n", i + 1, verdict.reason);
        } catch (const Error& error) {
            std::cerr << fmt::format("tenon: instance {}: {}\n", i + 1, error.what());
        }
        return result;
    }

    void show(const Result& result) {
        ++counts_[result.verdict];
        seconds_ += result.seconds;
        outcome_.json["results"].push_back({{"network", result.network},
                                            {"property", result.property},
                                            {"verdict", result.verdict},
                                            {"seconds", result.seconds}});
        if (!arguments_.json) std::cout << result.line() << '\n' << std::flush;
    }

    const Arguments& arguments_;
    std::vector<vnnlib::Instance> instances_;
    std::vector<std::string> keys_;
    Results results_;

    Outcome outcome_;
    std::map<std::string, std::size_t> counts_;
    double seconds_ = 0;
};

}  // namespace

Outcome decide_list(const Arguments& arguments) { return List{arguments}.run(); }

}  // namespace tenon::cli
