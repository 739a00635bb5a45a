#pragma once

// Memory for large arrays, and other help for loops that wait on it.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace crowdsage::detail {

#if defined(MADV_HUGEPAGE)

/// From four large pages on, most of an array lies in whole ones, wherever it starts.
inline constexpr std::size_t large_array_bytes = std::size_t{8} << 20U;

/// A mapping of its own for a large array, on large pages, where reading it out of order takes about half the time.
/// On the heap the advice would outlive the array, and change how the host's own memory is paged.
inline void* map_array(std::size_t bytes) {
    void* array = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (array == MAP_FAILED) {
        throw std::bad_alloc();
    }
    // The macro changes nothing else, so files that disagree on it can still free each other's arrays.
#ifndef CROWDSAGE_NO_LARGE_PAGES
    ::madvise(array, bytes, MADV_HUGEPAGE);  // It is only advice, so a refusal does no harm.
#endif
    return array;
}

#endif

/// Leaves new elements uninitialised, so that the threads that fill a large array are the first to touch it.
template <class Value>
struct BufferAllocator {
    using value_type = Value;

    BufferAllocator() = default;
    template <class Other>
    explicit BufferAllocator(const BufferAllocator<Other>& /*other*/) noexcept {}

    [[nodiscard]] Value* allocate(std::size_t count) {
#if defined(MADV_HUGEPAGE)
        if (count * sizeof(Value) >= large_array_bytes) {
            return static_cast<Value*>(map_array(count * sizeof(Value)));
        }
#endif
        return std::allocator<Value>().allocate(count);
    }

    void deallocate(Value* array, std::size_t count) noexcept {
#if defined(MADV_HUGEPAGE)
        if (count * sizeof(Value) >= large_array_bytes) {
            ::munmap(array, count * sizeof(Value));
            return;
        }
#endif
        std::allocator<Value>().deallocate(array, count);
    }

    template <class Other, class... Arguments>
    void construct(Other* place, Arguments&&... arguments) {
        if constexpr (sizeof...(Arguments) == 0) {
            ::new (static_cast<void*>(place)) Other;
        } else {
            ::new (static_cast<void*>(place)) Other(std::forward<Arguments>(arguments)...);
        }
    }

    friend bool operator==(const BufferAllocator&, const BufferAllocator&) = default;
};

template <class Value>
using Buffer = std::vector<Value, BufferAllocator<Value>>;

/// One worker's state, on cache lines that no other worker writes.
template <class Value>
struct alignas(128) Padded {
    Value value{};
};

/// Asks for memory that a loop will soon reach out of order.
inline void prefetch([[maybe_unused]] const void* address) noexcept {
#if defined(__GNUC__)
    __builtin_prefetch(address);
    __asm__ volatile("");  // Without a side effect, GCC drops calls to functions that only prefetch.
#endif
}

/// Reserves so that `extra` more elements can be pushed without an exception. Growth stays geometric.
template <class Vector>
void make_room(Vector& vector, std::size_t extra) {
    if (vector.size() + extra > vector.capacity()) {
        vector.reserve(std::max(vector.size() + extra, 2 * vector.capacity()));
    }
}

}  // namespace crowdsage::detail
