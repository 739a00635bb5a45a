#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// Leaves new elements uninitialised, so that the threads that fill a large array are the first to touch it.
template <class Value>
struct UninitializedAllocator : std::allocator<Value> {
    UninitializedAllocator() = default;
    template <class Other>
    explicit UninitializedAllocator(const UninitializedAllocator<Other>& /*other*/) noexcept {}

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
