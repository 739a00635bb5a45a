#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <vector>

// A list whose copies share all that they do not change, so that an update need not copy a whole model.
namespace crowdsage::detail::pooled {

/// The elements lie in pages, and a page is copied when it is first changed. One that was never changed takes no room.
/// Threads may change different pages at once. The list that a copy was made from must live while the copy changes.
template <class Element, std::size_t PageSize = 64>
class SharedList {
public:
    static constexpr std::size_t page_size = PageSize;

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    void grow(std::size_t size) {
        size_ = std::max(size_, size);
        pages_.resize((size_ + PageSize - 1) / PageSize);
    }

    /// Past the end it gives an empty element.
    [[nodiscard]] const Element& operator[](std::size_t position) const noexcept {
        const Page* const page = position < size_ ? pages_[position / PageSize].get() : nullptr;
        return page != nullptr ? (*page)[position % PageSize] : empty_element;
    }

    [[nodiscard]] Element& edit(std::size_t position) {
        std::shared_ptr<Page>& page = pages_[position / PageSize];
        if (page.use_count() != 1) {
            page = page ? std::make_shared<Page>(*page) : std::make_shared<Page>();
        }
        return (*page)[position % PageSize];
    }

    void push_back(const Element& element) {
        grow(size_ + 1);
        edit(size_ - 1) = element;
    }

private:
    using Page = std::array<Element, PageSize>;

    static inline const Element empty_element{};
    std::vector<std::shared_ptr<Page>> pages_;
    std::size_t size_ = 0;
};

}  // namespace crowdsage::detail::pooled
