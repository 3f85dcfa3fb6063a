// Where a tensor keeps its elements: inline when they are few, or else in a shared block on the heap.
#pragma once

#include <array>
#include <memory>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace tenon::detail {

inline constexpr std::size_t inline_bytes = 4096;
inline constexpr std::align_val_t block_alignment{64};

inline constexpr std::size_t large_page = std::size_t{2} << 20;

/// Asks for large pages wherever one lies wholly inside the block. The system then spends far less on their first use.
inline void prefer_large_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__)
    if (std::align(large_page, large_page, block, bytes) != nullptr)
        madvise(block, bytes - bytes % large_page, MADV_HUGEPAGE);
#endif
}

/// `count` default-initialised elements, aligned for any vector unit.
template <class T>
std::shared_ptr<T> allocate(std::size_t count) {
    T* block = static_cast<T*>(::operator new(count * sizeof(T), block_alignment));
    if (count * sizeof(T) >= 2 * large_page) prefer_large_pages(block, count * sizeof(T));
    std::uninitialized_default_construct_n(block, count);
    return {block, [count](T* first) {
                std::destroy_n(first, count);
                ::operator delete(first, block_alignment);
            }};
}

template <class T, std::size_t Size>
struct InlineStorage {
    T elements[Size == 0 ? 1 : Size]{};

    constexpr T* data() { return elements; }
    constexpr const T* data() const { return elements; }
};

/// Copies share the block, which is written only while its first tensor is being built.
template <class T, std::size_t Size>
struct SharedStorage {
    std::shared_ptr<T> block = allocate<T>(Size);

    T* data() { return block.get(); }
    const T* data() const { return block.get(); }
};

template <class T, std::size_t Size>
inline constexpr bool is_inline = Size <= inline_bytes / sizeof(T);

template <class T, std::size_t Size>
using Storage = std::conditional_t<is_inline<T, Size>, InlineStorage<T, Size>, SharedStorage<T, Size>>;

}  // namespace tenon::detail
