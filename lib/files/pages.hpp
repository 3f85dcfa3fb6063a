// Blocks that lie wholly in large pages.
#pragma once

#include <cstddef>
#include <memory>

#include "tenon/tensor/storage.hpp"

namespace tenon::files {

/// Memory that is not initialised, in large pages if it fills half of one and the system takes the hint.
inline std::shared_ptr<std::byte> allocate_pages(std::size_t bytes) {
    using tenon::detail::large_page;
    if (bytes < large_page / 2) return tenon::detail::allocate<std::byte>(bytes);
    bytes = (bytes + large_page - 1) / large_page * large_page;
    // An allocator that is asked to align so much maps fresh pages each time.
    std::size_t room = bytes + large_page;
    const auto block = std::shared_ptr<std::byte[]>{new std::byte[room]};
    void* first = block.get();
    tenon::detail::prefer_large_pages(std::align(large_page, bytes, first, room), bytes);
    return {block, static_cast<std::byte*>(first)};
}

}  // namespace tenon::files
