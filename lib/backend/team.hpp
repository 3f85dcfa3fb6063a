// Messages among ranks. Each exchange opens with a meeting, so a rank that has failed or left gives the others an error
// and not a hang. A rank that is killed ends the whole job, by `mpirun`.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tenon::backend {

/// One thread at a time may use it.
class Team {
public:
    /// All ranks if `shared`, and else this one alone. Fails under `mpirun` in a build without MPI.
    static Team& of(bool shared);

    std::size_t rank() const { return rank_; }
    std::size_t size() const { return size_; }
    bool leads() const { return rank_ == 0; }

    /// Every rank's `bytes`. It sleeps while it waits, and fails unless all ranks have come about this `topic`.
    std::vector<std::string> meet(std::string_view topic, std::string_view bytes);
    /// Fails, saying that the ranks differ in `what`, unless all give the same bytes.
    void agree(std::string_view what, std::string_view bytes);
    /// A meeting with no bytes, at which it spins.
    void align(std::string_view topic);

    // Those below must follow a meeting, with nothing between that can fail.

    void send(std::size_t to, std::span<const std::byte> bytes);
    void receive(std::size_t from, std::span<std::byte> bytes);
    /// A message of any length.
    void send(std::size_t to, std::string_view text) { send(to, std::as_bytes(std::span{text})); }
    std::string receive(std::size_t from);
    void broadcast(std::size_t from, std::span<std::byte> bytes);
    /// Each rank has filled its own part of `whole`, and receives the others.
    void complete(std::byte* whole, std::span<const int> starts, std::span<const int> sizes);

    /// The most bytes of one message.
    static constexpr std::size_t message_limit = (std::size_t{1} << 31) - 1;

private:
    struct Header {
        std::uint64_t topic;
        std::uint64_t bytes;
    };

    Team() = default;
    void join();
    void leave();
    /// Returns the first rank with another topic, or `size()`.
    std::size_t swap_headers(std::string_view topic, std::size_t bytes, bool sleeps);
    void open(std::string_view topic, std::size_t bytes, bool sleeps);

    std::size_t rank_ = 0;
    std::size_t size_ = 1;
    std::vector<Header> headers_;
};

}  // namespace tenon::backend
