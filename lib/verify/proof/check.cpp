// Replaying a search tree. Each split's two halves cover their parent, so the leaves cover the region.
#include <fmt/core.h>

#include <cmath>
#include <deque>

#include "tenon/scalar/environment.hpp"
#include "verify/proof/bounder.hpp"
#include "verify/proof/file.hpp"
#include "verify/proof/tree.hpp"

namespace tenon::verify {
namespace {

constexpr std::size_t waiting_limit = 1'000'000;
constexpr std::size_t clip_limit = 4096;

class Checker {
public:
    Checker(const Proof& proof, const Program& program, const Goal& goal)
        : proof_{proof},
          goal_{goal},
          bounder_{program, goal, proof.semantics, proof.splits_neurons, {}},
          tree_{proof.tree} {}

    ProofSize run() {
        for (std::uint32_t region = 0; region < goal_.cases.size(); ++region) {
            waiting_.emplace_back(Bounder::whole(goal_, region), 0);
            while (!waiting_.empty()) {
                auto [domain, depth] = std::move(waiting_.back());
                waiting_.pop_back();
                if (depth > depth_limit || waiting_.size() > waiting_limit) fail("the tree is too deep");
                while (step(domain, depth)) {
                }
            }
        }
        settle();
        if (!tree_.done()) fail("the tree goes on after its last leaf");
        return size_;
    }

private:
    /// Returns whether the node has more steps.
    bool step(Domain& domain, std::size_t depth) {
        const auto kind = tree_.get<Step>();
        if (domain.open.empty() && kind != Step::leaf) fail("the tree goes on in a domain that is closed");
        switch (kind) {
            case Step::tighten:
                settle();
                bounder_.tighten(domain, tree_.get<std::uint8_t>());
                return true;
            case Step::rule_out: rule_out(domain); return true;
            case Step::clip: clip(domain); return true;
            case Step::enclose:
                if (proof_.semantics != Semantics::real) fail("a step covers the exact network alone");
                bounder_.enclose(domain);
                return true;
            case Step::fork: fork(domain, depth); return false;
            case Step::split: split(domain, depth); return false;
            case Step::leaf:
                if (!domain.open.empty())
                    fail(fmt::format("leaf {} leaves case {} open", size_.leaves, domain.open[0]));
                ++size_.leaves;
                return false;
        }
        fail("the tree has a step of no known kind");
    }

    Argument argument(const Domain& domain) {
        Argument read = tree_.argument(domain);
        if (!std::ranges::binary_search(domain.open, read.against)) fail("a bound is for a case that is not open");
        if (domain.frame != frame_) settle();
        bounder_.load(frame_ = domain.frame);
        if (read.multipliers.size() != goal_.cases[domain.region][read.against].size() + domain.splits.size() ||
            read.shifts.size() != bounder_.frees().size())
            fail("a bound has too many or too few multipliers or slopes");
        if (!std::ranges::all_of(read.multipliers, [](float x) { return x >= 0 && std::isfinite(x); }))
            fail("a multiplier is negative or not finite");
        ++size_.bounds;
        return read;
    }

    /// The bound waits for others in its frame, so that they fill the SIMD lanes.
    void rule_out(Domain& domain) {
        Argument claim = argument(domain);
        std::erase(domain.open, claim.against);
        claim.domain = &claimed_in_.emplace_back(Domain{domain.region, domain.frame, {}, domain.splits});
        claims_.push_back(std::move(claim));
        if (claims_.size() == bounder_.lanes()) settle();
    }

    void settle() {
        bounder_.argue(claims_, 0, false);
        for (const Argument& claim : claims_) {
            if (!(claim.bound > 0))
                fail(fmt::format("a bound for case {} is {}, which is not positive", claim.against, claim.bound));
        }
        claims_.clear();
        claimed_in_.clear();
    }

    void clip(Domain& domain) {
        const auto count = tree_.get<std::uint32_t>();
        if (count > clip_limit) fail("a step has too many bounds");
        std::vector<Argument> arguments;
        while (arguments.size() < count) arguments.push_back(argument(domain));
        bounder_.argue(arguments, 0, true);
        bounder_.clip(domain, arguments);
    }

    void fork(const Domain& domain, std::size_t depth) {
        const auto size = tree_.get<std::uint32_t>();
        if (size == 0) fail("a fork has no cases");
        std::vector<Domain> parts = domain.forks(size);
        for (; !parts.empty(); parts.pop_back()) waiting_.emplace_back(std::move(parts.back()), depth + 1);
    }

    void split(const Domain& domain, std::size_t depth) {
        Split at{tree_.get<std::uint32_t>(), tree_.get<std::uint32_t>(), tree_.get<float>()};
        if (at.place >= bounder_.places() || at.element >= bounder_.bounds().size(at.place) || !std::isfinite(at.pivot))
            fail("a split is of no element, or at no number");
        // A NaN lies in neither half, so a neuron must be known to be finite.
        if (at.place > 0 && !domain.frame->failure.empty()) fail("a neuron without bounds is split");
        for (const bool below : {false, true}) {
            at.below = below;
            waiting_.emplace_back(domain.half(at), depth + 1);
        }
    }

    const Proof& proof_;
    const Goal& goal_;
    Bounder bounder_;
    TreeReader tree_;
    ProofSize size_;
    std::vector<std::pair<Domain, std::size_t>> waiting_;

    std::shared_ptr<const Frame> frame_;  // of the claims
    std::vector<Argument> claims_;
    std::deque<Domain> claimed_in_;
};

}  // namespace

ProofSize check(const Proof& proof, const Program& program, const Property& property, Semantics semantics) {
    return StandardArithmetic::run([&] {
        const Program graph = linear::returning(program);
        const Goal goal{graph, property};
        const Proof expected = blank_proof(graph, property);
        if (proof.graph != expected.graph) fail("the proof is for another graph");
        if (proof.weights != expected.weights) fail("the proof is for other weights");
        if (proof.property != expected.property) fail("the proof is for another property");
        if (proof.semantics == Semantics::real && semantics != Semantics::real)
            fail("the proof covers the exact network alone, and no binary32 execution");
        return Checker{proof, graph, goal}.run();
    });
}

}  // namespace tenon::verify
