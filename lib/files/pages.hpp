// Large pages for large blocks: the system then spends far less on their first use.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace tenon::files {

inline constexpr std::size_t large_page = std::size_t{2} << 20;

/// Asks for them wherever one lies wholly inside the block. It is only a hint.
inline void prefer_large_pages(void* block, std::size_t bytes) {
    if (std::align(large_page, large_page, block, bytes) != nullptr)
        madvise(block, bytes - bytes % large_page, MADV_HUGEPAGE);
}

}  // namespace tenon::files
