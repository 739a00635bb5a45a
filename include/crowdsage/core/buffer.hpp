#pragma once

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

/// Asks for large pages behind a large array. Reading it out of order then takes about half the time.
inline void use_large_pages([[maybe_unused]] void* array, [[maybe_unused]] std::size_t bytes) noexcept {
#if defined(MADV_HUGEPAGE)
    constexpr std::size_t page = std::size_t{1} << 21U;
    if (bytes >= 4 * page && std::align(page, page, array, bytes) != nullptr) {
        madvise(array, bytes / page * page, MADV_HUGEPAGE);  // It is only advice, so a refusal does no harm.
    }
#endif
}

/// Leaves new elements uninitialised, so that the threads that fill a large array are the first to touch it.
template <class Value>
struct UninitializedAllocator : std::allocator<Value> {
    UninitializedAllocator() = default;
    template <class Other>
    explicit UninitializedAllocator(const UninitializedAllocator<Other>& /*other*/) noexcept {}

    [[nodiscard]] Value* allocate(std::size_t count) {
        Value* array = std::allocator<Value>::allocate(count);
        use_large_pages(array, count * sizeof(Value));
        return array;
    }

    template <class Other, class... Arguments>
    void construct(Other* place, Arguments&&... arguments) {
        if constexpr (sizeof...(Arguments) == 0) {
            ::new (static_cast<void*>(place)) Other;
        } else {
            ::new (static_cast<void*>(place)) Other(std::forward<Arguments>(arguments)...);
        }
    }
};

template <class Value>
using Buffer = std::vector<Value, UninitializedAllocator<Value>>;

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

/// After this, `extra` more elements can be pushed without an exception. Growth stays geometric.
template <class Vector>
void make_room(Vector& vector, std::size_t extra) {
    if (vector.size() + extra > vector.capacity()) {
        vector.reserve(std::max(vector.size() + extra, 2 * vector.capacity()));
    }
}

}  // namespace crowdsage::detail
