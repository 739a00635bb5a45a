#pragma once

#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/inference/item_evidence.hpp>
#include <cstddef>
#include <vector>

// What an update reads of the evidence, so that the rest need not be copied.
namespace crowdsage::detail::pooled {

/// A copy of some items' evidence, in the order in which they were added.
template <class Scalar>
class Excerpt {
public:
    /// The item's taxonomy is not kept. `known` may be no_class.
    void push_back(ItemId id, const ItemEvidence<Scalar>& given, ClassId known) {
        priors_.grow(size() + 1, given.prior.classes());
        priors_.set(static_cast<ItemId>(size()), given.prior);
        for (std::size_t vote = 0; vote < given.contexts.size(); ++vote) {
            contexts_.append(votes_.values.size() + vote, 1, given.contexts[vote]);
        }
        votes_.values.insert(votes_.values.end(), given.votes.begin(), given.votes.end());
        votes_.close();
        group_votes_.values.insert(group_votes_.values.end(), given.group_votes.begin(), given.group_votes.end());
        group_votes_.close();
        items_.push_back({id, known, given.known_group, given.calibrated});
    }

    [[nodiscard]] std::size_t size() const noexcept { return items_.size(); }
    [[nodiscard]] ItemId id(std::size_t position) const noexcept { return items_[position].id; }
    [[nodiscard]] ClassId known(std::size_t position) const noexcept { return items_[position].known; }

    /// `contexts` is scratch space that the result borrows.
    [[nodiscard]] ItemEvidence<Scalar> evidence(std::size_t position, const Taxonomy& taxonomy,
                                                std::vector<VoteContext>& contexts) const {
        contexts_.read(votes_.offsets[position], votes_[position].size(), contexts);
        return {priors_[static_cast<ItemId>(position)],
                votes_[position],
                contexts,
                group_votes_[position],
                items_[position].known_group,
                &taxonomy,
                items_[position].calibrated};
    }

private:
    struct Facts {
        ItemId id;
        ClassId known;
        GroupId known_group;
        bool calibrated;
    };

    std::vector<Facts> items_;
    DistributionTable<Scalar> priors_;
    Groups<Vote> votes_;
    ContextTable contexts_;
    Groups<GroupVote> group_votes_;
};

}  // namespace crowdsage::detail::pooled
