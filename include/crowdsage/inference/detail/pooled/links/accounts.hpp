#pragma once

#include <algorithm>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <vector>

// Groups of accounts that may be one person. search.hpp finds them.
namespace crowdsage::detail::pooled {

/// An account, and the lowest id in its group.
struct Link {
    AnnotatorId account;
    AnnotatorId leader;
};

/// Disjoint groups of two or more accounts.
struct AccountGroups {
    std::vector<Link> links;  ///< Ordered by account. A leader has one too.

    [[nodiscard]] bool has(AnnotatorId account) const noexcept {
        return std::ranges::binary_search(links, account, {}, &Link::account);
    }

    /// The lowest id in an account's group, or its own if it is in none.
    [[nodiscard]] AnnotatorId leader(AnnotatorId account) const noexcept {
        const auto link = std::ranges::lower_bound(links, account, {}, &Link::account);
        return link != links.end() && link->account == account ? link->leader : account;
    }

    /// Makes one group of two accounts and those that they are with.
    void join(AnnotatorId one, AnnotatorId other) {
        const auto [kept, dropped] = std::minmax({leader(one), leader(other)});
        if (kept == dropped) {
            return;
        }
        for (const AnnotatorId account : {one, other}) {
            if (!has(account)) {
                links.insert(std::ranges::lower_bound(links, account, {}, &Link::account), {account, account});
            }
        }
        for (Link& link : links) {
            link.leader = link.leader == dropped ? kept : link.leader;
        }
    }

    /// The groups in the order of their leaders, each in rising order.
    [[nodiscard]] std::vector<std::vector<AnnotatorId>> lists() const {
        std::vector<Link> sorted = links;
        std::ranges::stable_sort(sorted, {}, &Link::leader);
        std::vector<std::vector<AnnotatorId>> groups;
        for (std::size_t position = 0; position < sorted.size(); ++position) {
            if (position == 0 || sorted[position].leader != sorted[position - 1].leader) {
                groups.emplace_back();
            }
            groups.back().push_back(sorted[position].account);
        }
        return groups;
    }
};

struct Accounts {
    AccountGroups linked;  ///< Each group is one annotator to the model, under its leader's id.
    AccountGroups twins;   ///< Annotators who may be one person or flawless experts. They stay apart, but are doubted.
};

}  // namespace crowdsage::detail::pooled
