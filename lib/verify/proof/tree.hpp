// The bytes of a search tree. docs/proofs.md describes them.
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "tenon/shape/error.hpp"
#include "verify/proof/domain.hpp"

namespace tenon::verify {

static_assert(std::endian::native == std::endian::little, "a tree holds little-endian numbers");

/// A node is some of the first four, and then one of the last three. Its subtrees follow it, in order.
enum class Step : std::uint8_t { tighten, rule_out, clip, enclose, fork, split, leaf };

/// The most splits on the way to a leaf.
inline constexpr std::size_t depth_limit = 2000;

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

struct TreeWriter {
    std::string bytes;

    template <Plain... Ts>
    void put(const Ts&... values) {
        (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    }
    template <Plain T>
    void put(const std::vector<T>& values) {
        put(static_cast<std::uint32_t>(values.size()));
        bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    }
    void put(const Argument& argument) {
        put(argument.against);
        put(argument.multipliers);
        put(argument.shifts);
    }
};

/// Each member fails if the bytes run out.
class TreeReader {
public:
    explicit TreeReader(std::string_view bytes) : rest_{bytes} {}

    bool done() const { return rest_.empty(); }

    template <Plain T>
    T get() {
        T value{};
        take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }
    template <Plain First, Plain... Rest>
    void get(First& first, Rest&... rest) {
        first = get<First>();
        ((rest = get<Rest>()), ...);
    }
    template <Plain T>
    std::vector<T> list() {
        const std::string_view bytes = take(get<std::uint32_t>() * sizeof(T));
        std::vector<T> values(bytes.size() / sizeof(T));
        std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
        return values;
    }
    Argument argument(const Domain& domain) {
        return {&domain, get<std::uint32_t>(), list<float>(), list<std::int8_t>()};
    }

private:
    std::string_view take(std::size_t size) {
        if (size > rest_.size()) fail("the tree ends before its leaves cover the region");
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }

    std::string_view rest_;
};

}  // namespace tenon::verify
