// The messages of a shared search.
#include "verify/search/partners.hpp"

#include <numeric>

#include "verify/proof/tree.hpp"

namespace tenon::verify {
namespace {

/// A rank with fewer domains than this may run dry before the next meeting.
constexpr std::size_t few = 128;
constexpr std::size_t parcel_bytes = std::size_t{16} << 20;

std::string text_in(TreeReader& reader) {
    const std::vector<char> text = reader.list<char>();
    return {text.begin(), text.end()};
}

std::string to_bytes(const Standing& own) {
    TreeWriter out;
    out.put(own.waiting, own.taken, own.finding.domains, own.finding.proved, own.finding.moved, own.finding.moved_bytes,
            own.over, own.finding.status, own.failed, own.lost);
    for (const std::string* text : {&own.finding.reason, &own.doubt}) out.put(std::vector(text->begin(), text->end()));
    out.put(own.witness.has_value());
    for (const auto part : {&Witness::input, &Witness::output}) out.put(own.witness.value_or(Witness{}).*part);
    return out.bytes;
}

Standing standing_in(const std::string& bytes) {
    TreeReader in{bytes};
    Standing other;
    in.get(other.waiting, other.taken, other.finding.domains, other.finding.proved, other.finding.moved,
           other.finding.moved_bytes, other.over, other.finding.status, other.failed, other.lost);
    for (std::string* text : {&other.finding.reason, &other.doubt}) *text = text_in(in);
    if (in.get<bool>()) other.witness = {in.list<float>(), in.list<float>()};
    return other;
}

}  // namespace

bool Partners::meet() {
    Standing own = frontier_.standing();
    own.finding.moved = sent_;
    own.finding.moved_bytes = sent_bytes_;
    std::vector<Standing> all;
    for (const std::string& bytes : team_.meet("a search", to_bytes(own))) all.push_back(standing_in(bytes));

    Standing joint;
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
        const Standing& other = all[rank];
        if (other.failed && !own.failed) fail("rank " + std::to_string(rank) + " failed: " + other.finding.reason);
        joint.waiting += other.waiting + other.taken;
        joint.finding.domains += other.finding.domains;
        joint.finding.proved += other.finding.proved;
        joint.finding.moved += other.finding.moved;
        joint.finding.moved_bytes += other.finding.moved_bytes;
        joint.lost = joint.lost || other.lost;
        if (joint.doubt.empty()) joint.doubt = other.doubt;
        if (!joint.witness) joint.witness = other.witness;
        if (!other.over || std::exchange(joint.over, true)) continue;
        joint.finding.status = other.finding.status;
        joint.finding.reason = other.finding.reason;
    }
    progress_ = joint.finding;
    if (!joint.over && joint.waiting > 0) {
        balance(all);
        return false;
    }
    frontier_.conclude(joint);
    return true;
}

/// The richest rank gives to the poorest, the next to the next, and so on.
void Partners::balance(const std::vector<Standing>& all) {
    std::vector<std::size_t> ranks(all.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::ranges::sort(ranks, {}, [&](std::size_t rank) { return std::pair{all[rank].waiting, rank}; });
    for (std::size_t i = 0; 2 * i + 1 < ranks.size(); ++i) {
        const std::size_t poor = ranks[i];
        const std::size_t rich = ranks[ranks.size() - 1 - i];
        if (all[poor].waiting >= few || all[rich].waiting <= 2 * all[poor].waiting) break;
        const std::size_t count = std::min((all[rich].waiting - all[poor].waiting + 1) / 2, 2 * few);
        if (team_.rank() == rich) team_.send(poor, packed(frontier_.give(count, parcel_bytes)));
        if (team_.rank() == poor) frontier_.accept(unpacked(team_.receive(rich)));
    }
}

std::string Partners::packed(const std::vector<Task>& tasks) {
    TreeWriter out;
    const Frame* previous = nullptr;
    for (const Task& task : tasks) {
        const Domain& domain = task.domain;
        if (!task.stale) shared_frame_ = domain.frame;
        const bool fresh = std::exchange(previous, domain.frame.get()) != domain.frame.get();
        out.put(task.id, task.depth, task.share, task.priority, task.stale, domain.region, fresh);
        if (fresh) {
            out.put(domain.frame->ends);
            out.put(std::vector(domain.frame->failure.begin(), domain.frame->failure.end()));
        }
        out.put(domain.open);
        for (const std::vector<Split>* splits : {&domain.trims, &domain.splits}) {
            out.put(static_cast<std::uint32_t>(splits->size()));
            for (const Split& split : *splits)
                out.put(split.place, split.element, split.pivot, split.below, split.pace);
        }
        out.put(static_cast<std::uint32_t>(task.hints.size()));
        for (const Argument& hint : task.hints) out.put(hint);
    }
    sent_ += tasks.size();
    sent_bytes_ += out.bytes.size();
    return out.bytes;
}

std::vector<Task> Partners::unpacked(const std::string& bytes) {
    std::vector<Task> tasks;
    std::shared_ptr<const Frame> frame;
    for (TreeReader in{bytes}; !in.done();) {
        Task& task = tasks.emplace_back();
        Domain& domain = task.domain;
        in.get(task.id, task.depth, task.share, task.priority, task.stale, domain.region);
        if (in.get<bool>()) {
            frame = std::make_shared<const Frame>(Frame{in.list<float>(), text_in(in)});
            if (shared_frame_ && *shared_frame_ == *frame) frame = shared_frame_;
        }
        domain.frame = frame;
        if (!task.stale) shared_frame_ = frame;
        domain.open = in.list<std::uint32_t>();
        for (std::vector<Split>* splits : {&domain.trims, &domain.splits}) {
            splits->resize(in.get<std::uint32_t>());
            for (Split& split : *splits) in.get(split.place, split.element, split.pivot, split.below, split.pace);
        }
        for (auto hints = in.get<std::uint32_t>(); hints > 0; --hints) task.hints.push_back(in.argument(domain));
    }
    return tasks;
}

void Partners::collect_records() {
    if (team_.size() == 1) return;
    std::vector<Record>& records = frontier_.records();
    TreeWriter out;
    for (std::size_t i = 0; !team_.leads() && i < records.size(); ++i) {
        out.put(records[i].id, records[i].first_child, records[i].children);
        out.put(std::vector(records[i].steps.begin(), records[i].steps.end()));
    }
    if (out.bytes.size() > backend::Team::message_limit) fail("a rank's part of the proof is above the limit of 2 GiB");
    team_.meet("the end of a search", {});
    if (!team_.leads()) return team_.send(0, out.bytes);
    for (std::size_t rank = 1; rank < team_.size(); ++rank) {
        const std::string bytes = team_.receive(rank);
        for (TreeReader in{bytes}; !in.done();) {
            Record& record = records.emplace_back();
            in.get(record.id, record.first_child, record.children);
            record.steps = text_in(in);
        }
    }
}

}  // namespace tenon::verify
