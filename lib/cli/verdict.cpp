// `tenon verify` on one instance, and `tenon check` on its proof.
#include "cli/verdict.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <future>

#include "tenon/backend/ranks.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/exchange/vnnlib.hpp"
#include "tenon/files/bytes.hpp"

namespace tenon::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// How long a search that was told to stop is waited for. Loading and compiling cannot be told.
/// Rank 0 gives up first, since it speaks for all.
Seconds grace() { return Seconds{backend::rank() == 0 ? 0.3 : 2}; }

std::atomic<bool> interrupted = false;

verify::Semantics semantics_of(const Arguments& arguments) {
    return arguments.semantics == "real" ? verify::Semantics::real : verify::Semantics::binary32;
}

void erase_progress() {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K");
}

/// Nothing, if the work does not end by itself soon after it should.
std::optional<verify::Verdict<>> decide_in_time(const Arguments& arguments, double timeout) {
    std::packaged_task task{
        [=] { return decide_files(arguments, arguments.network, arguments.property, timeout, true); }};
    std::future verdict = task.get_future();
    std::thread thread{std::move(task)};
    const Clock::time_point start = Clock::now();
    for (Seconds last = Seconds{timeout} + grace(); verdict.wait_for(Seconds{0.02}) != std::future_status::ready;) {
        const Seconds now = Clock::now() - start;
        if (is_interrupted()) last = std::min(last, now + grace());
        if (now < last) continue;
        thread.detach();
        erase_progress();
        return std::nullopt;
    }
    thread.join();
    return verdict.get();
}

}  // namespace

void catch_interrupts() {
    for (const int signal : {SIGINT, SIGTERM}) (void)std::signal(signal, [](int /*signal*/) { interrupt(); });
}

void interrupt() { interrupted = true; }
bool is_interrupted() { return interrupted; }

verify::Verdict<> decide_files(const Arguments& arguments, const std::string& network, const std::string& property,
                               double timeout, bool share) {
    const Clock::time_point start = Clock::now();
    const auto spent = [&] { return Seconds{Clock::now() - start}.count(); };
    const auto watch = [&](const verify::Progress& progress) {
        if (isatty(STDERR_FILENO) != 0)
            fmt::print(stderr, "\r{:.0f} s  {} domains  {:.2f}% proved\x1b[K", spent(), progress.domains,
                       100 * progress.proved);
        return !is_interrupted();
    };
    verify::Prover prover{onnx::read(network),
                          {.attack = !arguments.no_attack,
                           .semantics = semantics_of(arguments),
                           .proof = !arguments.proof.empty(),
                           .splitting = arguments.splitting == "inputs"    ? verify::Splitting::inputs
                                        : arguments.splitting == "neurons" ? verify::Splitting::neurons
                                                                           : verify::Splitting::automatic,
                           .seed = arguments.seed,
                           .watch = watch,
                           .backend = arguments.backend,
                           .share = share}};
    const verify::Property read = vnnlib::read(property);
    verify::Verdict<> verdict = prover(read, std::max(0.0, timeout - spent()));
    erase_progress();
    verdict.seconds = spent();
    return verdict;
}

std::string word_for(verify::Status status) {
    return std::array{"unsat", "sat", "unknown", "timeout"}.at(static_cast<std::size_t>(status));
}

std::string result_text(const verify::Verdict<>& verdict) {
    std::string text = word_for(verdict.status) + '\n';
    if (!verdict.counterexample) return text;
    // All digits are written, so that a reader of any precision gets the same number.
    const char* before = "(";
    for (const auto& [letter, values] : {std::pair{'X', *verdict.counterexample}, std::pair{'Y', *verdict.outputs}}) {
        for (std::size_t i = 0; i < values.size(); ++i)
            text += fmt::format("{}({}_{} {:.120g})", std::exchange(before, "\n "), letter, i,
                                double{values.data<float>()[i]});
    }
    return text + ")\n";
}

Outcome decide(const Arguments& arguments) {
    const bool leads = backend::rank() == 0;
    catch_interrupts();
    if (arguments.property.empty()) return decide_list(arguments);
    for (const std::string& file : {arguments.result, arguments.proof}) {
        if (leads && !file.empty() && !is_directory(absolute(std::filesystem::path{file}).parent_path()))
            fail("cannot write " + file + ": there is no such folder");
    }
    // If this run fails, an earlier `unsat` must not pass for its verdict.
    if (leads && std::filesystem::is_regular_file(arguments.result) && files::read_bytes(arguments.result) == "unsat\n")
        files::write_bytes(arguments.result, "error\n");
    const double timeout = arguments.timeout.value_or(verify::ProveOptions{}.timeout);
    const std::optional<verify::Verdict<>> ended = decide_in_time(arguments, timeout);
    if (!leads) return {.text = {}, .json = nullptr, .abandons = !ended};
    const verify::Verdict<> verdict =
        ended.value_or(verify::Verdict<>{{{timeout},
                                          is_interrupted() ? verify::Status::unknown : verify::Status::timeout,
                                          std::string{is_interrupted() ? "interrupted" : "out of time"} +
                                              " in a step that cannot be cut short, such as loading or compiling"}});

    Outcome outcome{result_text(verdict),
                    {{"verdict", word_for(verdict.status)},
                     {"seconds", verdict.seconds},
                     {"domains", verdict.domains},
                     {"proved", verdict.proved}}};
    outcome.abandons = !ended;
    if (backend::rank_count() > 1)
        outcome.json.update({{"moved", verdict.moved}, {"moved_bytes", verdict.moved_bytes}});
    if (verdict.proof) verdict.proof->save(arguments.proof);
    if (!arguments.result.empty()) files::write_bytes(arguments.result, outcome.text);
    if (!verdict.reason.empty()) {
        outcome.text += verdict.reason + '\n';
        outcome.json["reason"] = verdict.reason;
        outcome.status = is_interrupted() ? interrupted_status : 0;
    }
    for (const auto& [name, values] :
         {std::pair{"input", verdict.counterexample}, std::pair{"output", verdict.outputs}}) {
        if (values) outcome.json[name] = std::vector(values->data<float>(), values->data<float>() + values->size());
    }
    if (arguments.show_backend) outcome.add_backend(arguments, onnx::read(arguments.network));
    return outcome;
}

Outcome check_proof(const Arguments& arguments) {
    const Program program = onnx::read(arguments.network);
    const verify::Property property = vnnlib::read(arguments.property);
    const verify::Proof proof = verify::Proof::load(arguments.certificate);
    try {
        const verify::ProofSize size = verify::check(proof, program, property, semantics_of(arguments));
        return {fmt::format("accepted\nunsat, by {} bounds in {} leaves\n", size.bounds, size.leaves),
                {{"accepted", true}, {"kind", "proof"}, {"leaves", size.leaves}, {"bounds", size.bounds}}};
    } catch (const Error& error) {
        return Outcome::rejected(error);
    }
}

}  // namespace tenon::cli
