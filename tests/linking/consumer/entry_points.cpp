// Calls each main part of the library. It is linked and never run: the point is that no definition is missing.

#include <crowdsage/crowdsage.hpp>
#include <crowdsage/simulation/simulate.hpp>
#include <vector>

void use_entry_points(const crowdsage::Evidence<float>& evidence, crowdsage::Random& random) {
    using namespace crowdsage;
    const auto result = infer(evidence);

    const Distribution<float> item(2, {{ClassId{0}, 0.6F}, {ClassId{1}, 0.4F}});
    const auto session = make_session(item, Examples(2), random);

    const std::vector<OpenItem<float>> items{{.item = ItemId{0}, .probabilities = item}};
    const std::vector<AvailableAnnotator> annotators{{AnnotatorId{0}}};
    const auto assigned = assign(items, annotators, Skills<float>({.classes = 2, .annotators = 1}));

    auto campaign = Campaign<float>::restore({}, std::vector<Record>{});
    campaign.apply(campaign.begin_refit().fit(), 0);

    const auto simulated = simulate(World<float>({.items = 10, .classes = 10}), {});
}
