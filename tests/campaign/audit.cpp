#include "campaign/frozen.hpp"
#include "campaign/scene.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

/// Item i is of the class i % 4, and the later ones are less sure.
Campaign<> with_scored_items(std::uint32_t items) {
    auto campaign = scene();
    for (std::uint32_t id = 0; id < items; ++id) {
        campaign.add_item(Distribution<double>(scene_classes, {{ClassId{id % 4}, 0.98 - 0.4 * id / items}}));
    }
    return campaign;
}

void answer_audit(Campaign<>& campaign, const AuditOptions& options) {
    for (const auto& [item, chance] : campaign.draw_audit(options)) {
        campaign.set_expert_label(item, static_cast<ClassId>(index(item) % 4), 0);
    }
}

}  // namespace

TEST_CASE("A campaign's audit holds while play goes on, and restores exactly", "[audit]") {
    auto campaign = with_scored_items(400);
    answer_audit(campaign, {60, 0.9});
    const std::vector<ItemId> claimed = claim_precision(campaign.audit(), 0.9).items;
    REQUIRE(claimed.size() > 40);

    // The least sure items become the surest, and one claimed label is overturned.
    teach(campaign, {ann, bob, cat}, {oak, elm, ash, yew, ClassId{7}});
    for (const AnnotatorId voter : {ann, bob, cat}) {
        campaign.vote(claimed[0], voter, ClassId{7}, 0);
        for (std::uint32_t id = 350; id < 400; ++id) {
            campaign.vote(ItemId{id}, voter, ClassId{id % 4}, 0);
        }
    }
    campaign.add_item();
    campaign.refit(0);
    CHECK(claim_precision(campaign.audit(), 0.9).items == std::vector(claimed.begin() + 1, claimed.end()));
    CHECK_THROWS_WITH(campaign.draw_audit({60, 0.8}), says("is for the precision 0.9"));

    for (const auto& restored :
         {Campaign<>::restore(campaign.snapshot(), {}), Campaign<>::restore({}, campaign.take_records())}) {
        CHECK(claim_precision(restored.audit(), 0.9) == claim_precision(campaign.audit(), 0.9));
        CHECK(restored.drawn_audit().precision == 0.9);
    }
    campaign.end_audit();
    CHECK((campaign.drawn_audit().drawn.empty() && claim_precision(campaign.audit(), 0.9).items.empty()));
}

TEST_CASE("A campaign's counts have intervals after a round for counts, and follow merges and removals", "[audit]") {
    auto campaign = with_scored_items(400);
    CHECK_FALSE(campaign.count_taxa().at(0).low);
    answer_audit(campaign, {100});
    campaign.merge_classes(elm, oak, 0);
    campaign.remove_item(ItemId{0}, 0);
    const TaxonCount oaks = campaign.count_taxa().at(0);
    CHECK((oaks.low <= 199 && oaks.low > 170 && oaks.high >= 199 && oaks.high < 230));
    while (campaign.sizes().items < 420) {
        campaign.add_item();
    }
    CHECK_FALSE(campaign.count_taxa().at(0).low);
}

TEST_CASE("Records of version 6 keep an audit", "[records]") {
    const std::string log = frozen_text("campaign_6_audit_log");
    CHECK(std::ranges::includes(tags_in(log), std::set{61U, 62U, 63U, 64U}));
    const auto campaign = Campaign<>::restore({}, frozen_records(log));
    const auto& [blind, drawn, precision] = campaign.drawn_audit();
    CHECK((blind.items() == 3 && blind[ItemId{2}].top().label == elm && drawn.size() == 2 && precision == 0.75));
}
