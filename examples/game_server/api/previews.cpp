// What a ban or a merge would change, from trying it on a copy of the project.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

/// Counts what change() does to the items' labels.
Json effects_of(Campaign<Scalar>& campaign, const auto& change) {
    std::vector<Taxon> labels;
    for (std::uint32_t id = 0; id < campaign.sizes().items; ++id) {
        labels.push_back(settled_as(campaign, ItemId{id}));
    }
    change();
    std::size_t reopened = 0;
    std::size_t settled = 0;
    std::size_t relabelled = 0;
    for (std::uint32_t id = 0; id < labels.size(); ++id) {
        if (const Taxon after = settled_as(campaign, ItemId{id}); after != labels[id]) {
            ++(after.empty() ? reopened : (labels[id].empty() ? settled : relabelled));
        }
    }
    return {{"reopened", reopened}, {"settled", settled}, {"relabelled", relabelled}};
}

}  // namespace

Reply preview_ban(Call& call) {
    const AnnotatorId id = path_account(call, call.host.store.tables()).id;
    return call.host.store.on_copy([id](Campaign<Scalar>& campaign) {
        const AnnotatorStanding before = campaign.annotator(id);
        Json effects = effects_of(campaign, [&] {
            before.status == AccountStatus::banned ? campaign.lift_ban(id, now()) : campaign.ban(id, now());
        });
        effects["votes"] = std::max(before.votes, campaign.annotator(id).votes);
        return effects;
    });
}

Reply preview_merge(Call& call) {
    const std::optional<std::uint32_t> into = query_number(call, "into");
    const Merge merge =
        call.host.store.read([&](const View& view) { return Merge(call, view, into ? Json(*into) : Json()); });
    return call.host.store.on_copy([merge](Campaign<Scalar>& campaign) {
        std::ptrdiff_t votes = 0;
        for (std::uint32_t id = 0; id < campaign.sizes().items; ++id) {
            votes += std::ranges::count(campaign.votes(ItemId{id}), merge.from, &Vote::label);
        }
        Json effects = effects_of(campaign, [&] { campaign.merge_classes(merge.from, merge.into, now()); });
        effects["votes"] = votes;
        return effects;
    });
}

}  // namespace game
