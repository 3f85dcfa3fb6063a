// Meetings, and starting and ending MPI.
#include "backend/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>
#include <utility>

#include "tenon/backend/ranks.hpp"
#include "tenon/shape/error.hpp"

#ifdef TENON_MPI
#include <mpi.h>
#endif

namespace tenon::backend {
namespace {

constexpr std::string_view leaving = "leaving";

std::uint64_t code_of(std::string_view topic) { return std::hash<std::string_view>{}(topic); }

/// As Open MPI's launcher and MPICH's say.
bool is_one_of_several() {
    return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}, [](const char* name) {
        const char* size = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
        return size != nullptr && std::string_view{size} != "1";
    });
}

}  // namespace

Team& Team::of(bool shared) {
    static Team alone;
    if (!shared || !is_one_of_several()) return alone;
    static Team& all = *[] {
        auto* team = new Team;  // it outlives the handlers that run at exit
        team->join();
        return team;
    }();
    return all;
}

std::size_t rank() { return Team::of(true).rank(); }
std::size_t rank_count() { return Team::of(true).size(); }

void Team::open(std::string_view topic, std::size_t bytes, bool sleeps) {
    const std::size_t other = swap_headers(topic, bytes, sleeps);
    if (other == size_) return;
    fail(fmt::format("rank {} {} during {}", other,
                     headers_[other].topic == code_of(leaving) ? "failed or left" : "turned to other work", topic));
}

void Team::align(std::string_view topic) {
    if (size_ > 1) open(topic, 0, false);
}

std::vector<std::string> Team::meet(std::string_view topic, std::string_view bytes) {
    if (size_ == 1) return {std::string{bytes}};
    open(topic, bytes.size(), true);
    std::vector<int> starts;
    std::vector<int> sizes;
    std::size_t total = 0;
    for (const Header& header : headers_) {
        starts.push_back(static_cast<int>(std::exchange(total, total + header.bytes)));
        sizes.push_back(static_cast<int>(header.bytes));
    }
    if (total > message_limit) fail(fmt::format("the ranks' messages in {} are above the limit of 2 GiB", topic));
    std::string whole(total, 0);
    std::ranges::copy(bytes, whole.begin() + starts[rank_]);
    complete(reinterpret_cast<std::byte*>(whole.data()), starts, sizes);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < size_; ++i) parts.emplace_back(whole.data() + starts[i], sizes[i]);
    return parts;
}

void Team::agree(std::string_view what, std::string_view bytes) {
    const std::vector<std::string> all = meet(fmt::format("a comparison of {}", what), bytes);
    const auto other = std::ranges::find_if(all, [&](const std::string& part) { return part != all[0]; });
    if (other != all.end()) fail(fmt::format("ranks 0 and {} differ in {}", other - all.begin(), what));
}

#ifdef TENON_MPI

namespace {

MPI_Comm own_channel;  // so that a program's own messages never meet these

int count_of(std::size_t size) { return static_cast<int>(size); }

}  // namespace

void Team::join() {
    int started = 0;
    MPI_Initialized(&started);
    if (int level = 0; started == 0) {
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
        (void)std::atexit([] { MPI_Finalize(); });
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &own_channel);
    int number = 0;
    MPI_Comm_rank(own_channel, &number);
    rank_ = static_cast<std::size_t>(number);
    MPI_Comm_size(own_channel, &number);
    size_ = static_cast<std::size_t>(number);
    headers_.resize(size_);

    // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, whoever calls it.
    const auto on_finalize = [](MPI_Comm /*self*/, int /*key*/, void* team, void* /*extra*/) {
        static_cast<Team*>(team)->leave();
        return MPI_SUCCESS;
    };
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &number, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, number, this);
}

void Team::leave() {
    (void)std::fflush(nullptr);
    while (swap_headers(leaving, 0, true) != size_) {
    }
}

std::size_t Team::swap_headers(std::string_view topic, std::size_t bytes, bool sleeps) {
    const Header own{code_of(topic), bytes};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&own, sizeof own, MPI_BYTE, headers_.data(), sizeof own, MPI_BYTE, own_channel, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
        if (sleeps) std::this_thread::sleep_for(std::chrono::microseconds{200});
    }
    const auto other = std::ranges::find_if(headers_, [&](const Header& header) { return header.topic != own.topic; });
    return static_cast<std::size_t>(other - headers_.begin());
}

void Team::send(std::size_t to, std::span<const std::byte> bytes) {
    MPI_Send(bytes.data(), count_of(bytes.size()), MPI_BYTE, count_of(to), 0, own_channel);
}

void Team::receive(std::size_t from, std::span<std::byte> bytes) {
    MPI_Recv(bytes.data(), count_of(bytes.size()), MPI_BYTE, count_of(from), 0, own_channel, MPI_STATUS_IGNORE);
}

std::string Team::receive(std::size_t from) {
    MPI_Status status;
    MPI_Probe(count_of(from), 0, own_channel, &status);
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string text(static_cast<std::size_t>(size), 0);
    receive(from, std::as_writable_bytes(std::span{text}));
    return text;
}

void Team::broadcast(std::size_t from, std::span<std::byte> bytes) {
    MPI_Bcast(bytes.data(), count_of(bytes.size()), MPI_BYTE, count_of(from), own_channel);
}

void Team::complete(std::byte* whole, std::span<const int> starts, std::span<const int> sizes) {
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, whole, sizes.data(), starts.data(), MPI_BYTE, own_channel);
}

#else

// No team has a second rank, so nothing reaches these but `join`.
namespace {

[[noreturn]] void lacking() { fail("this is one of several MPI ranks, but Tenon was built without MPI"); }

}  // namespace

void Team::join() { lacking(); }
std::size_t Team::swap_headers(std::string_view /*topic*/, std::size_t /*bytes*/, bool /*sleeps*/) { lacking(); }
void Team::send(std::size_t /*to*/, std::span<const std::byte> /*bytes*/) { lacking(); }
void Team::receive(std::size_t /*from*/, std::span<std::byte> /*bytes*/) { lacking(); }
std::string Team::receive(std::size_t /*from*/) { lacking(); }
void Team::broadcast(std::size_t /*from*/, std::span<std::byte> /*bytes*/) { lacking(); }
void Team::complete(std::byte* /*whole*/, std::span<const int> /*starts*/, std::span<const int> /*sizes*/) {
    lacking();
}

#endif

}  // namespace tenon::backend
