// Gathering rows, and relaying folds.
#include "train/exchange.hpp"

#include "backend/cpu/kernels.hpp"
#include "train/memory.hpp"

namespace tenon::train {
namespace {

std::span<std::byte> bytes_of(const Array& array) {
    return {static_cast<std::byte*>(address(array)), bytes_in(array.type())};
}

template <class T>
void add_to(T* sums, const T* terms, std::size_t count) {
    static const backend::cpu::Target& target = backend::cpu::find_target("");
    const auto row = [&](const T* first) {
        return backend::cpu::Tile{reinterpret_cast<std::byte*>(const_cast<T*>(first)), count, 1};
    };
    (std::same_as<T, float> ? target.binary32 : target.binary64).accumulate(row(sums), row(terms), 1, count);
}

}  // namespace

Exchange::Places Exchange::add(const Type& rows, const Type& result, const std::optional<Fold>& fold) {
    if (2 * bytes_in(result) > backend::Team::message_limit) fail("ranks cannot share a value of more than 1 GiB");
    if (fold) {
        const std::size_t width = result.dims.size();
        const std::size_t count = rows.dims.size() / width * share_.count / share_.size();
        const Relay& relay = relays_.emplace_back(
            Relay{zeros(rows), zeros({result.dtype, {count > fold->block ? 2 * width : width}}), width, *fold});
        return {address(relay.rows), address(relay.sums)};
    }
    Gather& gather = gathers_.emplace_back(Gather{zeros(result), {}, {}});
    const std::size_t sample_bytes = bytes_in(result) / share_.count;
    for (std::size_t rank = 0; rank < team_->size(); ++rank) {
        const Share share = Share::of(rank, team_->size(), share_.count);
        gather.starts.push_back(static_cast<int>(share.first * sample_bytes));
        gather.sizes.push_back(static_cast<int>(share.size() * sample_bytes));
    }
    return {bytes_of(gather.whole).data() + share_.first * sample_bytes, address(gather.whole)};
}

/// This rank's turn at `Order::fold`.
template <class T>
void Exchange::add_rows(const Relay& relay, std::span<T> sums) const {
    const std::size_t width = relay.width;
    const std::size_t count = relay.rows.size() / width;
    const std::size_t first = count * share_.first / share_.size();
    constexpr std::size_t band = 4096;  // of columns, whose sums stay in the first-level cache
    for (std::size_t column = 0; column < width; column += band) {
        const std::size_t columns = std::min(band, width - column);
        T* run = sums.data() + column;
        const T* row = relay.rows.data<T>() + column;
        for (std::size_t i = first; i < first + count; ++i, row += width) {
            if (i % relay.fold.block == 0) {
                if (i > 0)
                    i == relay.fold.block ? void(std::copy_n(run, columns, run + width))
                                          : add_to(run + width, run, columns);
                std::fill_n(run, columns, static_cast<T>(relay.fold.start));
            }
            add_to(run, row, columns);
        }
        if (share_.last == share_.count && sums.size() > width) add_to(run, run + width, columns);
    }
}

void Exchange::run() {
    const std::size_t rank = team_->rank();
    const std::size_t last = team_->size() - 1;
    team_->align("a training step");
    for (const Relay& relay : relays_) {
        if (rank > 0) team_->receive(rank - 1, bytes_of(relay.sums));
        with_elements(relay.sums, [&](auto sums) { add_rows(relay, sums); });
        if (rank < last) team_->send(rank + 1, bytes_of(relay.sums));
    }
    for (const Relay& relay : relays_)
        team_->broadcast(last, bytes_of(relay.sums).first(bytes_in({relay.sums.dtype(), {relay.width}})));
    for (const Gather& gather : gathers_) team_->complete(bytes_of(gather.whole).data(), gather.starts, gather.sizes);
}

std::size_t Exchange::bytes() const {
    std::size_t sum = 0;
    for (const Relay& relay : relays_)
        sum += bytes_in(relay.sums.type()) + bytes_in({relay.sums.dtype(), {relay.width}});
    for (const Gather& gather : gathers_)
        sum += bytes_in(gather.whole.type()) - static_cast<std::size_t>(gather.sizes[0]);
    return sum;
}

}  // namespace tenon::train
