// Attacking, probing corners, and examining single points.
#include "verify/search/hunter.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "verify/search/arguments.hpp"

namespace tenon::verify {

void Hunter::aim(const Brief& brief) {
    brief_ = &brief;
    nearest_ = HUGE_VAL;
    rounding_ = 0;
    wants_precision_ = false;
}

void Hunter::judge(Lead& lead, std::span<const std::uint32_t> cases, bool anyway) {
    if (!judge_) judge_.emplace(brief_->program, brief_->options);
    const Region& region = brief_->goal.property->regions[lead.region];
    std::tie(lead.margin, lead.which) = judge_->margin(lead.point, region, cases);
    if (lead.margin > 0 && !anyway) return;
    if (std::optional<Witness> witness = judge_->confirm(lead.point, region, lead.which, brief_->frontier.stop()))
        brief_->frontier.found(std::move(*witness));
}

void Hunter::attack() {
    const Goal& goal = brief_->goal;
    if (!attack_ || attack_->longest_case() < Attack::longest_case(goal))
        attack_.emplace(brief_->program, goal, brief_->options);
    std::vector<Lead> leads = brief_->frontier.take_leads();
    leads.resize(std::min(leads.size(), attack_->batch() / 2));
    Lead best = attack_->round(goal, leads, brief_->frontier.stop());
    if (best.margin <= 0) judge(best, std::array{best.which}, false);
}

Lead Hunter::probe(const Domain& domain, const InputBox& box, std::span<const Argument* const> arguments, bool centre) {
    Lead best;
    const auto attempt = [&](const Argument* argument) {
        Lead lead{domain.region, 0, std::vector<float>(box.lower.size())};
        for (std::size_t i = 0; i < lead.point.size(); ++i) {
            const float slope = argument != nullptr ? argument->input[i] : 0;
            lead.point[i] = slope > 0   ? box.lower[i]
                            : slope < 0 ? box.upper[i]
                                        : std::midpoint(box.lower[i], box.upper[i]);
        }
        judge(lead, domain.open, false);
        if (best.point.empty() || lead.margin < best.margin) best = std::move(lead);
    };
    std::ranges::for_each(arguments, attempt);
    if (centre || arguments.empty()) attempt(nullptr);
    return best;
}

bool Hunter::is_notable(const Lead& lead, double bound) {
    return lead.margin < std::exchange(nearest_, std::min(nearest_, lead.margin)) || bound > -3 * rounding_ ||
           leads_++ % 64 == 0;
}

bool Hunter::examine(Bounder& bounder, const Lead& lead, double bound) {
    Task task{Bounder::whole(brief_->goal, lead.region)};
    Domain& point = task.domain;
    point.open = {lead.which};
    for (std::uint32_t i = 0; i < lead.point.size(); ++i)
        point.trims.insert(point.trims.end(), {{0, i, lead.point[i], true}, {0, i, lead.point[i], false}});
    bounder.tighten(point, 0);
    std::vector<Argument> arguments;
    if (point.frame->failure.empty()) arguments = arguments_for(brief_->goal, task, true);
    bounder.argue(arguments, 0, false);
    const double at_point = arguments.empty() ? -HUGE_VAL : std::ranges::max(arguments, {}, &Argument::bound).bound;
    const bool stuck = !point.open.empty() && !(at_point > 0);
    if (stuck && brief_->options.semantics == Semantics::real) {
        bounder.enclose(point);
        wants_precision_ = wants_precision_ || point.open.empty();
        if (point.open.empty()) return false;
        Lead again = lead;
        judge(again, point.open, true);
    }
    const double rounding = std::isfinite(lead.margin - at_point) ? lead.margin - at_point : rounding_;
    if (stuck) rounding_ = std::max(rounding_, rounding);
    const bool hopeless = rounding_ > 0 && bound > -3 * std::min(rounding, rounding_);
    if (stuck || hopeless) doubt(point, lead.point, hopeless);
    return hopeless;
}

void Hunter::doubt(const Domain& domain, const std::vector<float>& point, bool lost) const {
    const std::string where = point.size() <= 8 ? fmt::format("the input {}", point) : "some input";
    brief_->frontier.doubt(!domain.frame->failure.empty() ? domain.frame->failure
                           : !has_point(brief_->goal.property->regions[domain.region])
                               ? "no binary32 point lies in the region, so none can be a witness"
                               : "near " + where + " the outputs are within rounding of breaking the property",
                           lost);
}

}  // namespace tenon::verify
