// `tenon verify` on a list of instances. Each rank takes the next one when it is free, and rank 0 keeps the results.
#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <future>
#include <iostream>
#include <map>

#include "backend/team.hpp"
#include "cli/results.hpp"
#include "cli/verdict.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/exchange/vnnlib.hpp"
#include "tenon/files/bytes.hpp"
#include "verify/digest.hpp"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// A network's weights may lie in other files, so those of one that is `imported` count too.
std::string digest_of(const std::string& file, bool imported) {
    verify::Hash hash;
    hash.add(files::read_contents(file).bytes);
    try {
        for (const Node& node : imported ? onnx::read(file).nodes : std::vector<Node>{}) {
            if (node.has_value()) hash.add(node.value);
        }
    } catch (const Error& error) {
        hash.add(error.what());  // its instances will report it
    }
    return hash.hex();
}

class List {
public:
    explicit List(const Arguments& arguments)
        : arguments_{arguments},
          instances_{vnnlib::read_instances(arguments.network)},
          results_{team_.leads() ? arguments.result : ""} {
        // Every file is read before any search starts, so that a wrong name costs no time.
        std::map<std::string, std::string> digests;
        for (const vnnlib::Instance& instance : instances_) {
            verify::Hash key;
            for (const std::string& name : {instance.network, instance.property}) {
                const auto [place, fresh] = digests.try_emplace(name);
                if (fresh)
                    place->second = digest_of(path_of(name), name == instance.network && !arguments.result.empty());
                key.add(name + place->second);
            }
            key.add(arguments.semantics + (arguments.proof.empty() ? "" : " with evidence"));
            keys_.push_back(key.hex());
        }
        team_.agree("the list or its files", fmt::to_string(fmt::join(keys_, "")));
        if (!arguments.proof.empty()) fs::create_directories(arguments.proof);
    }

    Outcome run() {
        const bool whole = work_through(left_to_do());
        if (!team_.leads()) return {.text = {}, .json = nullptr};
        for (const auto& [verdict, count] : counts_) outcome_.text += fmt::format("{} {}, ", count, verdict);
        outcome_.text += fmt::format("{:.1f} s{}\n", seconds_, whole ? "" : ", interrupted");
        outcome_.status = !whole ? interrupted_status : counts_.contains("error") ? 2 : 0;
        return outcome_;
    }

private:
    std::string path_of(const std::string& name) const { return fs::path{arguments_.network}.parent_path() / name; }
    double timeout(std::size_t i) const {
        return arguments_.timeout.value_or(instances_[i].timeout.value_or(verify::ProveOptions{}.timeout));
    }

    std::deque<std::size_t> left_to_do() {
        std::deque<std::size_t> left;
        for (std::size_t i = 0; i < instances_.size(); ++i) {
            const Result* earlier = results_.find(keys_[i], timeout(i));
            earlier != nullptr ? show(*earlier) : left.push_back(i);
        }
        return json::parse(team_.meet("a list", json(left).dump())[0]).get<std::deque<std::size_t>>();
    }

    /// Returns whether no rank was interrupted. All ranks keep the same account of who has which instance.
    bool work_through(std::deque<std::size_t> left) {
        std::vector<std::optional<std::size_t>> taken(team_.size());
        std::future<std::optional<Result>> own;
        const std::shared_ptr<void> on_error{nullptr, [&](void* /*nothing*/) { own.valid() ? interrupt() : void(); }};
        bool whole = true;
        do {
            json news{{"interrupted", is_interrupted()}};
            if (own.valid() && own.wait_for(std::chrono::milliseconds{5}) == std::future_status::ready) {
                const std::optional<Result> result = own.get();
                news["done"] = result ? json{result->verdict, result->seconds} : json{};
            }
            for (std::size_t rank = 0; const std::string& bytes : team_.meet("a list", news.dump())) {
                const json other = json::parse(bytes);
                std::optional<std::size_t>& index = taken[rank++];
                whole = whole && other["interrupted"] == false;
                if (!other.contains("done")) continue;
                const std::size_t i = *std::exchange(index, std::nullopt);
                whole = whole && !other["done"].is_null();
                if (other["done"].is_null() || !team_.leads()) continue;
                const Result result{instances_[i].network, instances_[i].property, other["done"][0], other["done"][1],
                                    keys_[i]};
                results_.add(result);
                show(result);
            }
            for (std::size_t rank = 0; whole && rank < taken.size() && !left.empty(); ++rank) {
                if (taken[rank]) continue;
                taken[rank] = left.front();
                if (rank == team_.rank()) own = std::async(std::launch::async, &List::decide, this, left.front());
                left.pop_front();
            }
        } while (std::ranges::any_of(taken, [](const auto& index) { return index.has_value(); }));
        return whole;
    }

    /// Nothing, if it was interrupted.
    std::optional<Result> decide(std::size_t i) const {
        const vnnlib::Instance& instance = instances_[i];
        Result result{instance.network, instance.property, "error", 0, keys_[i]};
        try {
            const verify::Verdict<> verdict =
                decide_files(arguments_, path_of(instance.network), path_of(instance.property), timeout(i), false);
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
    backend::Team& team_ = backend::Team::of(true);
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
