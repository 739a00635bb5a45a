#pragma once

// Arrays that are large enough for the size of pages to matter.

#include <cstddef>
#include <memory>
#include <vector>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace support {

/// `count` copies of a value, on large pages where the system has them. Reaching them out of order then takes about
/// half the time.
template <class Value>
[[nodiscard]] std::vector<Value> large_array(std::size_t count, const Value& value = {}) {
    std::vector<Value> array;
    array.reserve(count);
#if defined(MADV_HUGEPAGE) && !defined(CROWDSAGE_NO_LARGE_PAGES)
    constexpr std::size_t page = std::size_t{1} << 21U;
    void* start = array.data();
    if (std::size_t bytes = count * sizeof(Value); std::align(page, page, start, bytes) != nullptr) {
        ::madvise(start, bytes / page * page, MADV_HUGEPAGE);
    }
#endif
    array.resize(count, value);
    return array;
}

}  // namespace support
