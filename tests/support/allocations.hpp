// Counting allocations. It replaces `operator new`, so only one file of a program may include it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace tenon::test {

inline std::atomic<std::size_t> allocations{0};

std::size_t allocations_in(const auto& work) {
    const std::size_t before = allocations;
    work();
    return allocations - before;
}

}  // namespace tenon::test

// The other forms of `new` and `delete` call these.
// NOLINTBEGIN(misc-new-delete-overloads, misc-definitions-in-headers)
void* operator new(std::size_t bytes, std::align_val_t alignment) {
    ++tenon::test::allocations;
    const auto unit = static_cast<std::size_t>(alignment);
    return std::aligned_alloc(unit, (bytes / unit + 1) * unit);
}
void* operator new(std::size_t bytes) { return operator new(bytes, std::align_val_t{alignof(std::max_align_t)}); }
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
    operator delete(block);
}
// NOLINTEND(misc-new-delete-overloads, misc-definitions-in-headers)
