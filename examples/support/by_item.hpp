#pragma once

#include <algorithm>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "support/errors.hpp"
#include "support/file_rows.hpp"
#include "support/large_array.hpp"

// Takes a file's rows item by item, once their keys have become ids.
namespace support {

template <class Row>
[[nodiscard]] bool is_in_item_order(const FileRows<Row>& all) noexcept {
    Key last = 0;
    for (const Block<Row>& block : all.blocks) {
        for (const Row& row : block.rows) {
            if (row.item < std::exchange(last, row.item)) {
                return false;
            }
        }
    }
    return true;
}

/// Calls visit(item, rows) for each run of neighbouring rows that have one item.
template <class Row, class Visit>
void for_each_run(const FileRows<Row>& all, const Visit& visit) {
    std::vector<const Row*> run;
    for (const Block<Row>& block : all.blocks) {
        for (const Row& row : block.rows) {
            if (!run.empty() && run.back()->item != row.item) {
                visit(crowdsage::ItemId{run.back()->item}, run);
                run.clear();
            }
            run.push_back(&row);
        }
    }
    if (!run.empty()) {
        visit(crowdsage::ItemId{run.back()->item}, run);
    }
}

/// Where a run of neighbouring rows with one item starts.
struct RunStart {
    std::uint32_t block;
    std::uint32_t begin;
};

/// A counting sort by item. Files mostly keep an item's rows together, so only the start of each run is sorted.
class RunsByItem {
public:
    template <class Row>
    RunsByItem(const FileRows<Row>& all, std::size_t items) : ends_(items) {
        for_each_start(all, [&](Key item, RunStart /*start*/) { ++ends_[item]; });
        std::uint32_t total = 0;
        for (std::uint32_t& end : ends_) {
            total += std::exchange(end, total);
        }
        starts_ = large_array<RunStart>(total);
        for_each_start(all, [&](Key item, RunStart start) { starts_[ends_[item]++] = start; });
    }

    /// In order of the file.
    [[nodiscard]] std::span<const RunStart> operator[](std::size_t item) const noexcept {
        return {starts_.data() + (item > 0 ? ends_[item - 1] : 0), starts_.data() + ends_[item]};
    }

private:
    template <class Row, class Visit>
    static void for_each_start(const FileRows<Row>& all, const Visit& visit) {
        for (std::uint32_t block = 0; block < all.blocks.size(); ++block) {
            const std::span<const Row> rows = all.blocks[block].rows;
            for (std::uint32_t i = 0; i < rows.size(); ++i) {
                if (i == 0 || rows[i].item != rows[i - 1].item) {
                    visit(rows[i].item, RunStart{block, i});
                }
            }
        }
    }

    std::vector<std::uint32_t> ends_;  // Of each item's part of starts_.
    std::vector<RunStart> starts_;
};

/// Calls visit(item, rows) for each item that has rows, in order of item, with pointers to them in order of the file.
template <class Row, class Visit>
void for_each_item(const FileRows<Row>& all, std::size_t items, const Visit& visit) {
    check_count("rows", all.size());
    if (is_in_item_order(all)) {
        return for_each_run(all, visit);
    }
    const RunsByItem runs(all, items);
    std::vector<const Row*> found;
    for (std::size_t item = 0; item < items; ++item) {
        found.clear();
        for (const RunStart& run : runs[item]) {
            const std::vector<Row>& rows = all.blocks[run.block].rows;
            for (std::size_t i = run.begin; i < rows.size() && rows[i].item == item; ++i) {
                found.push_back(&rows[i]);
            }
        }
        if (!found.empty()) {
            visit(static_cast<crowdsage::ItemId>(item), found);
        }
    }
}

/// Orders rows by one member, keeping the order of the file among equals.
template <class Row>
void sort_rows(std::vector<const Row*>& rows, Key Row::*member) {
    const auto less = [member](const Row* a, const Row* b) { return a->*member < b->*member; };
    if (rows.size() > 32) {
        std::stable_sort(rows.begin(), rows.end(), less);
        return;
    }
    for (std::size_t i = 1; i < rows.size(); ++i) {  // Unlike stable_sort, this allocates nothing.
        for (std::size_t j = i; j > 0 && less(rows[j], rows[j - 1]); --j) {
            std::swap(rows[j], rows[j - 1]);
        }
    }
}

}  // namespace support
