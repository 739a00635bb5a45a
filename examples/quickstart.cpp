#include <array>
#include <crowdsage/crowdsage.hpp>
#include <cstdio>

int main() {
    using namespace crowdsage;
    const std::array names{"snowdrop", "snowflake", "crocus"};
    const ClassId snowdrop{0}, snowflake{1}, crocus{2};
    const ItemId first{0}, second{1};
    const AnnotatorId ann{0}, bo{1}, cy{2};
    Evidence<double> evidence({.classes = 3, .items = 2, .annotators = 3});

    // A classifier's leading classes. The others share what is left.
    evidence.set_prior(first, {{snowdrop, 0.55}, {snowflake, 0.4}});
    evidence.set_prior(second, {{crocus, 0.9}});

    // In training Ann told the two look-alikes apart, and Bo did not.
    for (const ClassId shown : {snowdrop, snowflake, snowdrop, snowflake}) {
        evidence.add_quiz_answer({ann, shown, {shown}, {snowdrop, snowflake}});
        evidence.add_quiz_answer({bo, shown, {snowdrop}, {snowdrop, snowflake}});
    }

    evidence.add_vote(first, ann, snowflake);
    evidence.add_vote(first, bo, snowdrop);
    evidence.add_vote(second, ann, crocus);
    evidence.add_vote(second, cy, crocus);

    const auto result = infer_pooled(evidence);
    for (const ItemId item : {first, second}) {
        const auto [label, probability] = result.posterior[item].top();
        std::printf("item %zu: %s, probability %.2f\n", index(item), names[index(label)], probability);
    }
}
